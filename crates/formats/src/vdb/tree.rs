//! Reads the active voxels and tiles of a grid's tree, or reads past it.

use std::io::{Read, Seek};

use glam::{IVec3, Vec3, Vec4};
use rustc_hash::FxHashSet;
use welkin_frame::volume::grid::{BRICK_VOXELS, Blocks, Brick, MAX_BRICKS, Tile, TooLarge, cube_points};
use welkin_frame::volume::velocity::{CELL_VOXELS, VelocityBlock};

use super::input::VdbInput;
use super::{ACTIVE_VALUES, BLOSC, LEAF, LEVELS, VdbError, ZIP, codec, transposed};

/// Leaves room to add to an index without overflow.
const MAX_INDEX: u32 = 1 << 30;

/// How a tree's values are stored.
#[derive(Clone, Copy)]
pub struct Encoding {
    /// Of one number, at any precision.
    pub is_float: bool,
    /// Of three.
    pub is_vector: bool,
    /// Of a value that stands alone, and of one in a node's array, which may have been cut to half floats.
    value_bytes: usize,
    array_bytes: usize,
    /// What follows a leaf's mask, if its values are bits.
    bit_leaf_bytes: Option<u64>,
    compression: u32,
}

impl Encoding {
    /// `kind` is as in `Tree_float_5_4_3_HalfFloat`.
    pub fn new(kind: &str, compression: u32) -> Option<Self> {
        let (values, suffix) = kind.strip_prefix("Tree_")?.split_once("_5_4_3")?;
        let (value_bytes, floats, bit_leaf_bytes) = match values {
            "half" => (2, 1, None),
            "float" => (4, 1, None),
            "double" => (8, 1, None),
            "vec3s" => (12, 3, None),
            "vec3d" => (24, 3, None),
            "int32" => (4, 0, None),
            "int64" => (8, 0, None),
            "vec3i" => (12, 0, None),
            "mask" => (1, 0, Some(12)),
            "bool" => (1, 0, Some(12 + 64)),
            _ => return None,
        };
        let array_bytes = match suffix {
            "_HalfFloat" if floats > 0 => 2 * floats,
            "_HalfFloat" | "" => value_bytes,
            _ => return None,
        };
        Some(Self {
            is_float: floats == 1,
            is_vector: floats == 3,
            value_bytes,
            array_bytes,
            bit_leaf_bytes,
            compression,
        })
    }
}

/// What is made of the values.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Reading {
    /// Negative ones are 0.
    #[default]
    Densities,
    /// 1 for those that are not positive, and 0 for the rest.
    Inside,
    /// Vectors, as the means of small blocks.
    Velocities,
}

#[derive(Default)]
pub struct ActiveValues {
    reading: Reading,
    pub blocks: Blocks,
    pub velocities: Vec<VelocityBlock>,
    pub least: f32,
    pub background: f32,
}

pub fn read(
    input: &mut VdbInput<impl Read + Seek>,
    encoding: Encoding,
    reading: Reading,
) -> Result<ActiveValues, VdbError> {
    let mut reader = TreeReader::new(input, encoding, true);
    reader.values.reading = reading;
    reader.root()
}

pub fn skip(input: &mut VdbInput<impl Read + Seek>, encoding: Encoding) -> Result<(), VdbError> {
    TreeReader::new(input, encoding, false).root().map(drop)
}

struct TreeReader<'a, R> {
    input: &'a mut VdbInput<R>,
    encoding: Encoding,
    keeps_values: bool,
    values: ActiveValues,
    /// Their corners, in the order in which their values follow the topology.
    leaves: Vec<IVec3>,
    packed: Vec<u8>,
    unpacked: Vec<u8>,
}

impl<'a, R: Read + Seek> TreeReader<'a, R> {
    fn new(input: &'a mut VdbInput<R>, encoding: Encoding, keeps_values: bool) -> Self {
        let (values, leaves, packed, unpacked) = Default::default();
        Self { input, encoding, keeps_values, values, leaves, packed, unpacked }
    }

    fn root(mut self) -> Result<ActiveValues, VdbError> {
        if self.input.u32()? != 1 {
            return Err(VdbError::Damaged("a tree does not have one buffer of values"));
        }
        self.values.background = float(&self.input.bytes(self.encoding.value_bytes)?);
        let (tiles, children, mut seen) = (self.input.u32()?, self.input.u32()?, FxHashSet::default());
        for _ in 0..tiles {
            let (corner, value) = (self.root_corner(&mut seen)?, self.input.bytes(self.encoding.value_bytes)?);
            if self.input.array()? != [0] && self.keeps_values {
                self.values.add_tile(corner, LEVELS[0].side(), &value)?;
            }
        }
        for _ in 0..children {
            let corner = self.root_corner(&mut seen)?;
            self.branch(0, corner)?;
        }
        for corner in std::mem::take(&mut self.leaves) {
            self.leaf(corner)?;
        }
        Ok(self.values)
    }

    fn root_corner(&mut self, seen: &mut FxHashSet<IVec3>) -> Result<IVec3, VdbError> {
        let corner = IVec3::new(self.input.u32()? as i32, self.input.u32()? as i32, self.input.u32()? as i32);
        let is_far = self.keeps_values && corner.to_array().iter().any(|index| index.unsigned_abs() > MAX_INDEX);
        if is_far || corner & (LEVELS[0].side() - 1) != IVec3::ZERO || !seen.insert(corner) {
            return Err(VdbError::Damaged("a node is out of place"));
        }
        Ok(corner)
    }

    fn branch(&mut self, depth: usize, corner: IVec3) -> Result<(), VdbError> {
        let level = LEVELS[depth];
        let (children, active) = (self.input.bytes(level.children() / 8)?, self.input.bytes(level.children() / 8)?);
        if children.iter().zip(&active).any(|(child, active)| child & active != 0) {
            return Err(VdbError::Damaged("a node's child is also a tile"));
        }
        self.array(&active, |values, child, value| {
            values.add_tile(corner + level.offset(child), 1 << level.child_bits, value)
        })?;
        for child in set_bits(&children) {
            if depth == 0 {
                self.branch(1, corner + level.offset(child))?;
            } else if self.keeps_values && self.leaves.len() == MAX_BRICKS {
                return Err(TooLarge::Count.into());
            } else {
                // The leaf's mask comes again with its values.
                self.input.skip(LEAF.children() as u64 / 8)?;
                self.leaves.push(corner + level.offset(child));
            }
        }
        Ok(())
    }

    fn leaf(&mut self, corner: IVec3) -> Result<(), VdbError> {
        let active: [u8; LEAF.children() / 8] = self.input.array()?;
        if let Some(bytes) = self.encoding.bit_leaf_bytes {
            return self.input.skip(bytes);
        }
        if self.values.reading == Reading::Velocities {
            return self.velocity_leaf(corner, &active);
        }
        let mut brick = Brick { corner: corner.into(), values: [0.0; BRICK_VOXELS] };
        self.array(&active, |values, voxel, value| {
            brick.values[transposed(voxel)] = values.density(|| corner + LEAF.offset(voxel), float(value))?;
            Ok(())
        })?;
        Ok(self.values.blocks.add_brick(&brick)?)
    }

    fn velocity_leaf(&mut self, corner: IVec3, active: &[u8]) -> Result<(), VdbError> {
        let mut sums = [Vec4::ZERO; 8];
        self.array(active, |_, voxel, value| {
            let (offset, value) = (LEAF.offset(voxel), vector(corner + LEAF.offset(voxel), value)?);
            sums[(offset / CELL_VOXELS).dot(IVec3::new(1, 2, 4)) as usize] += value.extend(1.0);
            Ok(())
        })?;
        let block = |(step, sum): (IVec3, Vec4)| {
            (sum.w > 0.0).then(|| VelocityBlock {
                corner: corner + step * CELL_VOXELS,
                side: CELL_VOXELS,
                mean: sum.truncate() / sum.w,
            })
        };
        self.values.velocities.extend(cube_points(2).zip(sums).filter_map(block));
        Ok(())
    }

    /// Reads a node's values, and calls `each` with the number and the value of those that are active.
    fn array(
        &mut self,
        active: &[u8],
        mut each: impl FnMut(&mut ActiveValues, usize, &[u8]) -> Result<(), VdbError>,
    ) -> Result<(), VdbError> {
        // Inactive values are given by up to two values and a mask that chooses between them, or are in the array.
        let (inactive_values, masks, is_whole) = match self.input.array()? {
            [0 | 1] => (0, 0, false),
            [2] => (1, 0, false),
            [3] => (0, 1, false),
            [4] => (1, 1, false),
            [5] => (2, 1, false),
            [6] => (0, 0, true),
            _ => return Err(VdbError::Damaged("a node's values are stored in no known way")),
        };
        let Encoding { value_bytes, array_bytes, compression, .. } = self.encoding;
        self.input.skip((inactive_values * value_bytes + masks * active.len()) as u64)?;
        let is_whole = is_whole || compression & ACTIVE_VALUES == 0;
        let count =
            if is_whole { 8 * active.len() } else { active.iter().map(|byte| byte.count_ones() as usize).sum() };
        // An empty array of half floats is not written at all, where any other has a length.
        if count > 0 || array_bytes == value_bytes {
            self.unpack(count * array_bytes)?;
        }
        if self.keeps_values {
            for (rank, bit) in set_bits(active).enumerate() {
                let at = if is_whole { bit } else { rank };
                each(&mut self.values, bit, &self.unpacked[at * array_bytes..][..array_bytes])?;
            }
        }
        Ok(())
    }

    fn unpack(&mut self, bytes: usize) -> Result<(), VdbError> {
        let compression = self.encoding.compression;
        // A length that is not positive marks data that would not shrink.
        let length = if compression & (ZIP | BLOSC) == 0 { -(bytes as i64) } else { self.input.u64()? as i64 };
        // No codec adds more than its header and a little for each block.
        if length > 2 * bytes as i64 + 1024 || length <= 0 && length != -(bytes as i64) {
            return Err(VdbError::Damaged("a node's values have the wrong length"));
        }
        if !self.keeps_values || bytes == 0 {
            return self.input.skip(length.unsigned_abs());
        } else if length <= 0 {
            return self.input.fill(&mut self.unpacked, bytes);
        }
        self.input.fill(&mut self.packed, length as usize)?;
        self.unpacked.resize(bytes, 0);
        let decode = if compression & BLOSC == 0 { codec::unzip } else { codec::unblosc };
        decode(&self.packed, &mut self.unpacked)
    }
}

impl ActiveValues {
    fn density(&mut self, voxel: impl FnOnce() -> IVec3, value: f32) -> Result<f32, VdbError> {
        if !value.is_finite() {
            return Err(VdbError::Value { voxel: voxel(), value });
        }
        if value < self.least {
            self.least = value;
        }
        Ok(match self.reading {
            Reading::Inside => f32::from(value <= 0.0),
            _ if value > 0.0 => value,
            _ => 0.0,
        })
    }

    fn add_tile(&mut self, corner: IVec3, side: i32, value: &[u8]) -> Result<(), VdbError> {
        if self.reading == Reading::Velocities {
            self.velocities.push(VelocityBlock { corner, side, mean: vector(corner, value)? });
            return Ok(());
        }
        let value = self.density(|| corner, float(value))?;
        Ok(self.blocks.add_tile(Tile { corner: corner.into(), side, value })?)
    }
}

/// A half, single or double float. Values of other sizes belong to grids that are only skipped.
fn float(bytes: &[u8]) -> f32 {
    match *bytes {
        [a, b] => half::f16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => f32::from_le_bytes([a, b, c, d]),
        _ => bytes.try_into().map_or(0.0, |bytes| f64::from_le_bytes(bytes) as f32),
    }
}

fn vector(voxel: IVec3, bytes: &[u8]) -> Result<Vec3, VdbError> {
    /// Faster than this is no velocity, and a sum of them stays finite.
    const FASTEST: f32 = 1e9;

    let parts = [0, 1, 2].map(|axis| float(&bytes[axis * bytes.len() / 3..][..bytes.len() / 3]));
    let fault = parts.into_iter().find(|part| !(-FASTEST..FASTEST).contains(part));
    fault.map_or(Ok(parts.into()), |value| Err(VdbError::Value { voxel, value }))
}

fn set_bits(mask: &[u8]) -> impl Iterator<Item = usize> {
    mask.as_chunks().0.iter().enumerate().flat_map(|(word, &bytes)| {
        let mut bits = u64::from_le_bytes(bytes);
        std::iter::from_fn(move || {
            let bit = (bits != 0).then(|| 64 * word + bits.trailing_zeros() as usize);
            bits &= bits.wrapping_sub(1);
            bit
        })
    })
}
