//! Brings a frame's worlds onto the device, with less detail if they would not fit.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use welkin_core::bake::{Bake, Store};
use welkin_core::recorder::TAPE;
use welkin_core::recorder::heap::{self, Heap};
use welkin_core::simd::Level;
use welkin_frame::Frame;
use welkin_frame::volume::Shape;
use welkin_frame::volume::grid::Grid;
use welkin_optics::camera::Filter;
use welkin_render::passes::{self, Pass};
use welkin_render::{build, meter};
use welkin_trace::shutter::ShutterCurve;
use welkin_trace::world::World;

use crate::device::Device;
use crate::heap::HeapTexture;
use crate::layout::RecordField;
use crate::program::{BoundWorld, ProgramCache};
use crate::scene::SceneRecord;
use crate::surfaces::{PackedMesh, SetPacker};
use crate::{GpuError, kernels, shaders};

/// Each heap's size, unless the device or the user allows less.
const HEAP_BYTES: usize = 1 << 30;
/// The largest uniform that every device takes.
const UNIFORM_BYTES: usize = 1 << 16;
/// What a block of a grid usually takes once it is baked.
const BRICK_BYTES: usize = 3000;
/// A grid with no more blocks than this is not halved again, however little room there is.
const LEAST_BRICKS: usize = 64;

/// A frame that is ready to trace.
pub struct UploadedFrame {
    pub frame: Frame,
    pub world: World,
    pub passes: Vec<Pass>,
    pub white_cd_m2: f32,
    /// One for each light pass.
    pub bound_worlds: Vec<BoundWorld>,
    /// What was left out or made coarser.
    pub notes: BTreeSet<String>,
    _meshes: Vec<Arc<PackedMesh>>,
}

pub struct Uploader {
    level: Level,
    pub store: Store,
    words: Heap<1>,
    quads: Heap<4>,
    textures: [HeapTexture; 2],
    memory_bytes: usize,
    programs: ProgramCache,
    /// The heaps know its tables by their addresses.
    last: Option<Rc<UploadedFrame>>,
}

struct HalvedGrid(Arc<Grid>);

impl Bake for HalvedGrid {
    const NAME: &'static str = "halved grids";
    fn bytes(&self) -> usize {
        size_of_val(self.0.bricks())
    }
}

impl Uploader {
    pub fn new(level: Level, memory_bytes: Option<usize>) -> Self {
        let memory_bytes = memory_bytes.unwrap_or(HEAP_BYTES);
        Self {
            level,
            store: Store::default(),
            words: Heap::default(),
            quads: Heap::default(),
            textures: Default::default(),
            memory_bytes,
            programs: ProgramCache::default(),
            last: None,
        }
    }

    fn room_bytes(&self, device: &Device, texel_bytes: usize) -> usize {
        self.memory_bytes
            .min(heap::WIDTH as usize * device.device.limits().max_texture_dimension_2d as usize * texel_bytes)
    }

    pub fn upload(&mut self, device: &Device, frame: &Frame, filter: Filter) -> Result<Rc<UploadedFrame>, GpuError> {
        let (mut frame, mut notes) = (frame.clone(), BTreeSet::new());
        self.halve_grids(self.room_bytes(device, 4), &mut frame, &mut notes);
        loop {
            let (uploaded, fits) = self.try_to_upload(device, frame.clone(), filter, notes.clone());
            let uploaded = self.last.insert(Rc::new(uploaded));
            if fits {
                return Ok(Rc::clone(uploaded));
            }
            let dropped = (frame.volumes.pop().map(|_| "volumes"))
                .or_else(|| frame.contrails.pop().map(|_| "contrails"))
                .or_else(|| frame.dust.pop().map(|_| "clouds of dust"))
                .or_else(|| frame.fog.pop().map(|_| "fog"))
                .or_else(|| frame.clouds.pop().map(|_| "cloud layers"));
            let dropped =
                dropped.ok_or_else(|| GpuError::Failed("even the bare sky does not fit in its memory".into()))?;
            notes.insert(format!("the last {dropped} do not fit on the GPU, and are left out"));
        }
    }

    fn halve_grids(&mut self, room_bytes: usize, frame: &mut Frame, notes: &mut BTreeSet<String>) {
        let grids = frame.volumes.iter().filter_map(|volume| volume.grid()).count();
        for volume in &mut frame.volumes {
            let Shape::Grid(placed) = &mut volume.shape else { continue };
            while placed.grid.bricks().len() > (room_bytes / 2 / grids / BRICK_BYTES).max(LEAST_BRICKS) {
                placed.grid = self.store.get(&placed.grid, || HalvedGrid(placed.grid.halved().into())).0.clone();
                placed.world_from_index *= Grid::WHOLE_FROM_HALVED;
                notes.insert("a grid does not fit on the GPU, and is drawn with larger voxels".into());
            }
        }
    }

    fn try_to_upload(
        &mut self,
        device: &Device,
        frame: Frame,
        filter: Filter,
        mut notes: BTreeSet<String>,
    ) -> (UploadedFrame, bool) {
        let world = build::world(self.level, &frame, &mut self.store);
        let white_cd_m2 = meter::white_luminance(&frame, &world);
        let passes = passes::passes(&frame, &world, white_cd_m2, &mut self.store);
        self.words.start_frame(self.room_bytes(device, 4));
        self.quads.start_frame(self.room_bytes(device, 16));
        let worlds = || passes.iter().map(|pass| pass.world.as_ref().unwrap_or(&world));

        let swap_heap = |words: &mut Heap<1>| TAPE.with_borrow_mut(|tape| std::mem::swap(&mut tape.words, words));
        swap_heap(&mut self.words);
        let steady = ShutterCurve::default();
        let writer = |(world, pass): (_, &Pass)| {
            kernels::of_world(world, filter, pass.shutter_curve.as_ref().unwrap_or(&steady), shaders::march())
        };
        let writers: Vec<_> = worlds().zip(&passes).map(writer).collect();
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
        let scenes: Vec<SceneRecord> = worlds().map(|world| SceneRecord::new(&frame, world, &mut self.quads)).collect();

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
        (UploadedFrame { frame, world, passes, white_cd_m2, bound_worlds, notes, _meshes: meshes }, fits)
    }
}
