//! Puts the shaders' text together.
//!
//! Records, constants and the kernels of media, lights, surfaces and the camera are generated. The `.wgsl` files hold the
//! integrator, and the reading of meshes and maps.

mod constants;
mod switches;

use crate::dispatch::DispatchRecord;
use crate::kernels;
use crate::scene::{DiscRecord, LocalLightRecord, MediumPropertiesRecord, SceneRecord};
use crate::surfaces::{DecalRecord, PartRecord, SurfacesRecord};
pub use switches::switches;

fn common() -> String {
    [&constants::wgsl(), &DispatchRecord::wgsl()[0], include_str!("common.wgsl")].concat()
}

/// Each has its group, its binding, its name and its type. Mesa's software driver compiles a shader anew for each value of
/// a uniform that it branches on, and can crash in doing so. So it gets copies of storage buffers instead.
fn uniforms(uniforms: &[(u32, u32, &str, &str)], is_software: bool) -> String {
    let (mut declarations, mut copies) = (String::new(), String::new());
    for (group, binding, name, kind) in uniforms {
        declarations += &format!("@group({group}) @binding({binding}) ");
        if is_software {
            declarations += &format!("var<storage> stored_{name}: {kind}; var<private> ");
            copies += &format!("{name} = stored_{name}; ");
        } else {
            declarations += "var<uniform> ";
        }
        declarations += &format!("{name}: {kind};\n");
    }
    declarations + &format!("fn read_uniforms() {{ {copies}}}\n")
}

pub fn resolve(is_software: bool) -> String {
    common() + &uniforms(&[(0, 0, "dispatch", "Dispatch")], is_software) + include_str!("resolve.wgsl")
}

/// `world_wgsl` is the part that differs between worlds.
pub fn trace(world_wgsl: &str, is_software: bool) -> String {
    let records =
        [DiscRecord::wgsl, LocalLightRecord::wgsl, MediumPropertiesRecord::wgsl, PartRecord::wgsl, DecalRecord::wgsl];
    let texts = [
        &common(),
        &uniforms(
            &[
                (0, 0, "dispatch", "Dispatch"),
                (1, 0, "scene", "Scene"),
                (1, 1, "surfaces", "Surfaces"),
                (1, 2, "numbers", "array<vec4u, NUMBER_QUADS>"),
            ],
            is_software,
        ),
        &SceneRecord::wgsl()[0],
        &SurfacesRecord::wgsl()[0],
        &records.map(|wgsl| wgsl().concat()).concat(),
        &*kernels::FIXED,
        include_str!("rays.wgsl"),
        include_str!("air.wgsl"),
        include_str!("lights.wgsl"),
        include_str!("bvh.wgsl"),
        include_str!("interaction.wgsl"),
        include_str!("primary_pass.wgsl"),
        include_str!("path_pass.wgsl"),
        world_wgsl,
    ];
    texts.concat()
}
