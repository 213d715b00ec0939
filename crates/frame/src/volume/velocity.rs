//! The velocities of a simulation, which blur its grid while the shutter is open.

use glam::{DAffine3, DVec3, IVec3, Vec3};
use serde::Serialize;

use super::grid::cube_points;

/// Motion is smoother than density, so a cell is at least so many of the file's voxels wide. It is wider if there would be more
/// than so many along a side.
pub const CELL_VOXELS: i32 = 4;
const MOST_CELLS: i32 = 128;
/// Cells by which they are carried on beyond the file's voxels, as smoke moves out into there.
const SPREAD: i32 = 3;

/// The mean of the active voxels in a cube.
pub struct VelocityBlock {
    pub corner: IVec3,
    pub side: i32,
    pub mean: Vec3,
}

/// A dense lattice, in the file's own metres a second.
#[derive(Serialize)]
pub struct Velocities {
    pub own_from_cell: DAffine3,
    pub cells: IVec3,
    pub fastest: f32,
    /// Stands for the values when a frame is hashed.
    digest: [u8; 32],
    /// With x fastest.
    #[serde(skip)]
    pub values: Vec<Vec3>,
}

impl Velocities {
    /// `None` if there are no blocks.
    pub fn new(blocks: &[VelocityBlock], own_from_index: DAffine3) -> Option<Self> {
        let low = blocks.iter().map(|block| block.corner).reduce(IVec3::min)?;
        let span = (blocks.iter().map(|block| block.corner + block.side).reduce(IVec3::max)?).saturating_sub(low);
        let side = CELL_VOXELS * (span.max_element() / (CELL_VOXELS * MOST_CELLS) + 1);
        let cells = (span - 1) / side + 1 + 2 * SPREAD;
        let index = |cell: IVec3| ((cell.z * cells.y + cell.y) * cells.x + cell.x) as usize;
        let all = |size: IVec3| {
            (0..size.element_product())
                .map(move |at| IVec3::new(at % size.x, at / size.x % size.y, at / (size.x * size.y)))
        };
        // Each cell's sum, and its count.
        let mut sums = vec![glam::Vec4::ZERO; cells.element_product() as usize];
        for &VelocityBlock { corner, side: own, mean } in blocks {
            let [first, last] = [corner, corner + (own - 1)].map(|voxel| voxel.saturating_sub(low) / side + SPREAD);
            all(last - first + 1).for_each(|step| sums[index(first + step)] += mean.extend(1.0));
        }
        for _ in 0..SPREAD {
            let around =
                |cell: IVec3| cube_points(3).map(move |step| index((cell + step - 1).clamp(IVec3::ZERO, cells - 1)));
            let spread = |cell: IVec3| match sums[index(cell)] {
                own if own.w > 0.0 => own / own.w,
                _ => around(cell).map(|other| sums[other] / sums[other].w.max(1e-9)).sum(),
            };
            sums = all(cells).map(spread).collect();
        }
        let values: Vec<Vec3> = sums.iter().map(|sum| sum.truncate() / sum.w.max(1e-9)).collect();
        let middle = low.as_dvec3() + f64::from(side) * (0.5 - f64::from(SPREAD)) - 0.5;
        Some(Self {
            own_from_cell: own_from_index
                * DAffine3::from_translation(middle)
                * DAffine3::from_scale(DVec3::splat(side.into())),
            cells,
            fastest: values.iter().map(|value| value.length()).fold(0.0, f32::max),
            digest: blake3::hash(bytemuck::cast_slice(&values)).into(),
            values,
        })
    }
}

impl std::fmt::Debug for Velocities {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Velocities({}, {})", blake3::Hash::from(self.digest), self.own_from_cell)
    }
}
