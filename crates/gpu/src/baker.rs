//! The CPU's part in making a frame ready: its bakes and its worlds. It can run on a thread of its own.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use welkin_core::bake::{Bake, Stage, Store};
use welkin_core::simd::Level;
use welkin_frame::Frame;
use welkin_frame::volume::Shape;
use welkin_frame::volume::grid::Grid;
use welkin_render::overlay::Overlay;
use welkin_render::passes::{self, Pass};
use welkin_render::{build, meter};
use welkin_trace::world::World;

/// What a block of a grid usually takes once it is baked.
const BRICK_BYTES: usize = 3000;
/// A grid with no more blocks than this is not halved again, however little room there is.
const LEAST_BRICKS: usize = 64;

pub struct BakedFrame {
    pub frame: Frame,
    pub world: World,
    pub(crate) passes: Vec<Pass>,
    pub white_cd_m2: f32,
    /// What was left out or made coarser.
    pub notes: BTreeSet<String>,
    pub(crate) stages: Vec<Stage>,
}

impl BakedFrame {
    pub fn overlay(&self) -> Overlay {
        Overlay::new(&self.frame, &self.world, &self.passes, self.white_cd_m2)
    }
}

/// Its clones share their bakes and their room.
#[derive(Clone)]
pub struct Baker {
    level: Level,
    /// On the device, for the media's tables.
    pub(crate) room_bytes: Arc<AtomicUsize>,
    pub(crate) store: Arc<Mutex<Store>>,
}

struct HalvedGrid(Arc<Grid>);

impl Bake for HalvedGrid {
    const NAME: &'static str = "halved grids";
    fn bytes(&self) -> usize {
        size_of_val(self.0.bricks())
    }
}

impl Baker {
    pub(crate) fn new(level: Level, room_bytes: usize) -> Self {
        Self { level, room_bytes: Arc::new(room_bytes.into()), store: Arc::default() }
    }

    pub fn bake(&self, frame: Frame) -> Arc<BakedFrame> {
        self.bake_with_notes(frame, BTreeSet::new())
    }

    fn bake_with_notes(&self, mut frame: Frame, mut notes: BTreeSet<String>) -> Arc<BakedFrame> {
        let store = &mut *self.store.lock().expect("baking does not panic");
        let grids = frame.volumes.iter().filter_map(|volume| volume.grid()).count();
        let room_bytes = self.room_bytes.load(Ordering::Relaxed);
        for volume in &mut frame.volumes {
            let Shape::Grid(placed) = &mut volume.shape else { continue };
            while placed.grid.bricks().len() > (room_bytes / 2 / grids / BRICK_BYTES).max(LEAST_BRICKS) {
                placed.grid = store.get(&placed.grid, || HalvedGrid(placed.grid.halved().into())).0.clone();
                placed.world_from_index *= Grid::WHOLE_FROM_HALVED;
                notes.insert("a grid does not fit on the GPU, and is drawn with larger voxels".into());
            }
        }
        let world = build::world(self.level, &frame, store);
        let white_cd_m2 = meter::white_luminance(&frame, &world);
        let passes = passes::passes(&frame, &world, white_cd_m2, store);
        Arc::new(BakedFrame { frame, world, passes, white_cd_m2, notes, stages: store.stages.clone() })
    }

    /// Without its last medium. `None` if it has none.
    pub(crate) fn bake_less(&self, baked: &BakedFrame) -> Option<Arc<BakedFrame>> {
        let (mut frame, mut notes) = (baked.frame.clone(), baked.notes.clone());
        let dropped = (frame.volumes.pop().map(|_| "volumes"))
            .or_else(|| frame.contrails.pop().map(|_| "contrails"))
            .or_else(|| frame.dust.pop().map(|_| "clouds of dust"))
            .or_else(|| frame.fog.pop().map(|_| "fog"))
            .or_else(|| frame.clouds.pop().map(|_| "cloud layers"))?;
        notes.insert(format!("the last {dropped} do not fit on the GPU, and are left out"));
        Some(self.bake_with_notes(frame, notes))
    }
}
