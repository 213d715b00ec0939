//! Brings a frame's worlds onto the device, with less detail if they would not fit.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use welkin_core::bake::Store;
use welkin_core::recorder::TAPE;
use welkin_core::recorder::heap::{self, Heap};
use welkin_optics::camera::{Camera, Filter, View};
use welkin_render::passes::Pass;
use welkin_trace::shutter::ShutterCurve;

use crate::baker::{BakedFrame, Baker};
use crate::device::Device;
use crate::heap::HeapTexture;
use crate::layout::RecordField;
use crate::program::{BoundWorld, ProgramCache};
use crate::scene::SceneRecord;
use crate::surfaces::{PackedMesh, SetPacker};
use crate::{GpuError, kernels, shaders};

/// The largest uniform that every device takes.
const UNIFORM_BYTES: usize = 1 << 16;

/// How a baked frame is seen, which need not be as it was baked.
pub struct Framing<'a> {
    pub camera: &'a Camera,
    pub size: [u32; 2],
    pub filter: Filter,
}

/// A frame that is ready to trace.
pub struct UploadedFrame {
    pub baked: Arc<BakedFrame>,
    /// One for each light pass.
    pub bound_worlds: Vec<BoundWorld>,
    /// What was left out or made coarser.
    pub notes: BTreeSet<String>,
    _meshes: Vec<Arc<PackedMesh>>,
}

#[derive(Default)]
pub struct Uploader {
    /// Of packed meshes.
    store: Store,
    words: Heap<1>,
    quads: Heap<4>,
    textures: [HeapTexture; 2],
    programs: ProgramCache,
    /// The heaps know its tables by their addresses.
    last: Option<Rc<UploadedFrame>>,
}

/// For a heap with texels of this size.
pub fn room_bytes(device: &Device, texel_bytes: usize) -> usize {
    let rows = device.device.limits().max_texture_dimension_2d as usize;
    device.budget.heap_bytes.min(heap::WIDTH as usize * rows * texel_bytes)
}

impl Uploader {
    pub fn upload(
        &mut self,
        device: &Device,
        baker: &Baker,
        mut baked: Arc<BakedFrame>,
        framing: &Framing,
    ) -> Result<Rc<UploadedFrame>, GpuError> {
        loop {
            let (uploaded, fits) = self.try_to_upload(device, baked, framing);
            let uploaded = self.last.insert(Rc::new(uploaded));
            if fits {
                return Ok(Rc::clone(uploaded));
            }
            baked = baker.bake_less(&uploaded.baked).ok_or(GpuError::NoRoom)?;
        }
    }

    fn try_to_upload(&mut self, device: &Device, baked: Arc<BakedFrame>, framing: &Framing) -> (UploadedFrame, bool) {
        let (BakedFrame { frame, world, passes, .. }, mut notes) = (&*baked, baked.notes.clone());
        let view = View::new(framing.camera, framing.size, &world.world_from_tracing.inverse());
        self.store.start_frame();
        self.words.start_frame(room_bytes(device, 4));
        self.quads.start_frame(room_bytes(device, 16));
        let worlds = || passes.iter().map(|pass| pass.world.as_ref().unwrap_or(world));

        let swap_heap = |words: &mut Heap<1>| TAPE.with_borrow_mut(|tape| std::mem::swap(&mut tape.words, words));
        swap_heap(&mut self.words);
        let steady = ShutterCurve::default();
        let writer = |(world, pass): (_, &Pass)| {
            kernels::of_world(world, &view, framing.filter, pass.shutter_curve.as_ref().unwrap_or(&steady))
        };
        let writers: Vec<_> = worlds().zip(passes).map(writer).collect();
        swap_heap(&mut self.words);

        let (meshes, images) = Default::default();
        let mut packer =
            SetPacker { words: &mut self.words, quads: &mut self.quads, store: &mut self.store, meshes, images };
        // Every pass has the same set.
        let surfaces = world.set.as_ref().map(|set| packer.pack(set)).unwrap_or_default();
        if packer.meshes.values().any(Option::is_none) {
            notes.insert("some meshes do not fit on the GPU, and are left out".into());
        }
        if packer.images.values().any(Option::is_none) {
            notes.insert("some textures do not fit on the GPU, and are left out".into());
        }
        let meshes = packer.meshes.into_values().flatten().map(|mesh| mesh.0).collect();
        let scenes: Vec<SceneRecord> =
            worlds().map(|world| SceneRecord::new(frame, world, &view, &mut self.quads)).collect();

        let is_short = writers.iter().all(|writer| size_of_val(&writer.numbers[..]) <= UNIFORM_BYTES);
        let (fits, mut bound_worlds) =
            (is_short && !self.words.has_overflowed && !self.quads.has_overflowed, Vec::new());
        let heaps =
            [self.textures[0].upload(&mut self.words, device), self.textures[1].upload(&mut self.quads, device)];
        for ((world, writer), scene) in worlds().zip(writers).zip(scenes).filter(|_| fits) {
            let uniforms =
                [&scene.quads(), &surfaces.quads(), writer.numbers.as_chunks().0].map(|quads| device.filled(quads));
            let resources = uniforms
                .iter()
                .map(wgpu::Buffer::as_entire_binding)
                .chain(heaps.iter().map(wgpu::BindingResource::TextureView));
            bound_worlds.push(BoundWorld {
                program: self.programs.get(device, shaders::switches(world, device.is_software) + &writer.wgsl),
                group: device.group(1, resources.collect()),
                is_tabulated: world.is_clear() && world.set.is_none(),
            });
        }
        (UploadedFrame { baked, bound_worlds, notes, _meshes: meshes }, fits)
    }
}
