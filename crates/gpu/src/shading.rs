//! The shading of surfaces, recorded from `welkin_optics::material`.

use welkin_core::recorder::Recorder;
use welkin_core::simd::V3;
use welkin_optics::material::bsdf::{Bsdf, BsdfSample};
use welkin_optics::material::shader::{Shader, Shading, SurfacePoint};
use welkin_optics::material::snow;
use welkin_trace::world::World;

use crate::kernels::{joined, parts};
use crate::wgsl_writer::{Float, WgslWriter};

impl WgslWriter {
    /// A world with no set gets functions that nothing calls.
    pub fn shading(&mut self, world: &World) {
        let bare = Shader::default();
        let shader = world.set.as_ref().map_or(&bare, |set| &set.shader);
        self.declare::<SurfacePoint<Recorder>>("SurfacePoint");
        self.declare::<Shading<Recorder>>("Shading");
        self.declare::<BsdfSample<Recorder>>("LobeSample");
        self.record_function("matt_point", "SurfacePoint", |a| {
            SurfacePoint::matt(a.whole(), [a.vector(), a.vector()], a.float(), a.vector(), a.vector())
        });
        self.function("weather_sources", "mat2x3f", |a| -> [Float; 6] { joined(&shader.sources(a.vector())) });
        self.record_function("shade", "Shading", |a| shader.shade(&a.record("SurfacePoint")));
        // A shading has all the fields of its BSDF.
        self.function("straight_share", "f32", |a| [a.record::<Bsdf<Recorder>>("Shading").straight_share()]);
        self.function("highlight_strength", "f32", |a| [a.record::<Bsdf<Recorder>>("Shading").highlight_strength()]);
        self.function("eval_bsdf", "vec3f", |a| {
            let (bsdf, toward, size2): (Bsdf<Recorder>, V3<Recorder>, _) = (a.record("Shading"), a.vector(), a.float());
            parts(bsdf.colour * (bsdf.base * bsdf.eval_diffuse(toward)) + bsdf.eval_specular(toward, size2).0)
        });
        self.record_function("sample_lobe", "LobeSample", |a| {
            a.record::<Bsdf<Recorder>>("Shading").sample(a.whole(), a.pair(), a.float())
        });
        self.function("glint", "f32", |a| [snow::glint(a.vector(), a.vector(), a.vector())]);
    }
}
