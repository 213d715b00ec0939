//! OpenVDB files, of the format versions that OpenVDB 3 to 13 write. The tree is that of Museth, "VDB: high-resolution
//! sparse volumes with dynamic topology", ACM TOG 32 (2013). All numbers are little-endian.
//!
//! A file is a header and its grids. A grid is its names and offsets, its compression, metadata and map, the topology of
//! its tree with the tiles' values, and then the values of its leaves.

mod codec;
mod directory;
mod input;
#[cfg(test)]
mod tests;
mod tree;
mod write;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use glam::IVec3;
use welkin_frame::volume::grid::{Grid, TooLarge};
use welkin_frame::volume::velocity::Velocities;

pub use self::write::encode;
use directory::Choice;
use input::VdbInput;
use tree::Reading;

const MAGIC: u64 = 0x5644_4220;

/// The bits of a grid's compression.
const ZIP: u32 = 1;
const ACTIVE_VALUES: u32 = 2;
const BLOSC: u32 = 4;

/// The name of the grid that is written, and that is read if no other is asked for.
const DENSITY: &str = "density";

/// A kind of node: it has 2^`bits` children along each axis, and each is 2^`child_bits` voxels wide.
#[derive(Clone, Copy)]
struct NodeLevel {
    bits: u32,
    child_bits: u32,
}

/// From the root's children down to the leaves.
const LEVELS: [NodeLevel; 3] =
    [NodeLevel { bits: 5, child_bits: 7 }, NodeLevel { bits: 4, child_bits: 3 }, NodeLevel { bits: 3, child_bits: 0 }];
const LEAF: NodeLevel = LEVELS[2];

impl NodeLevel {
    const fn children(self) -> usize {
        1 << (3 * self.bits)
    }

    const fn side(self) -> i32 {
        1 << (self.bits + self.child_bits)
    }

    /// From a node's corner to a child's. Children run with z fastest.
    fn offset(self, child: usize) -> IVec3 {
        let child = child as i32;
        (IVec3::new(child >> (2 * self.bits), child >> self.bits, child) & ((1 << self.bits) - 1)) << self.child_bits
    }

    /// The child that holds a voxel.
    fn child(self, voxel: IVec3) -> usize {
        let place = (voxel & (self.side() - 1)) >> self.child_bits;
        ((place.x << self.bits | place.y) << self.bits | place.z) as usize
    }
}

/// Exchanges x and z in the number of a leaf's voxel, which turns a leaf's order into a brick's and back.
fn transposed(voxel: usize) -> usize {
    (voxel & 0o7) << 6 | voxel & 0o70 | voxel >> 6
}

/// The message leaves out the path: the caller knows how the user spelt it.
#[derive(Debug, thiserror::Error)]
pub enum VdbError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it does not begin as an OpenVDB file does")]
    NotVdb,
    #[error("it has format version {0}, and only 222 to 225 (OpenVDB 3 to 13) can be read")]
    Version(u32),
    #[error("it is cut short")]
    CutShort,
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    #[error("its blosc blocks use a codec other than LZ4, or shuffle bits")]
    Codec,
    #[error("its grid `{0}` cannot be skipped, as the file was written as a stream")]
    Unskippable(String),
    #[error("it has no float grid: it holds {0}")]
    NoFloatGrid(String),
    #[error("it has no float grid called `{wanted}`: it holds {found}")]
    NoSuchGrid { wanted: String, found: String },
    #[error("it has no vector grid called `{wanted}`: it holds {found}")]
    NoVelocities { wanted: String, found: String },
    #[error("its grid `{0}` is a level set, which holds distances and not densities")]
    LevelSet(String),
    #[error("its grid `{0}` has a frustum map, and only linear maps can be drawn")]
    Frustum(String),
    #[error("its voxels are flat, not finite, or outside the limits of 1 µm to 1,000 km")]
    VoxelSize,
    #[error("its voxel {voxel} is {value}")]
    Value { voxel: IVec3, value: f32 },
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

impl VdbError {
    pub fn fix(&self) -> &'static str {
        match self {
            Self::Io(_) | Self::NotVdb => "name a .vdb file, relative to the file that holds this key",
            Self::Version(_) | Self::Codec => "load it and save it again with OpenVDB 3 to 13",
            Self::CutShort | Self::Damaged(_) => "copy or export it again",
            Self::Unskippable(_) => "export the density alone",
            Self::NoFloatGrid(_) => "export the density as a float grid",
            Self::NoSuchGrid { .. } => "set grid to the name of one of its float grids",
            Self::NoVelocities { .. } => "set velocity.grid to the name of one of its vector grids",
            Self::LevelSet(_) => "make it a hero's mesh, convert it to a fog volume, or set grid to another",
            Self::Frustum(_) => "resample it to a plain grid (in Houdini, VDB Resample)",
            Self::VoxelSize => "export it again with another transform",
            Self::Value { .. } => "replace the values that are not finite, and export it again",
            Self::TooLarge(_) => "resample it with larger voxels, or split it into several volumes",
        }
    }
}

/// A grid's active voxels, and what had to be left out of it.
pub struct Contents {
    pub grid: Grid,
    /// The lowest active value, or 0. Negative values are read as 0.
    pub least: f32,
    /// What OpenVDB gives for inactive voxels, which are read as 0.
    pub background: f32,
}

/// With no `name`, reads `density`, or else the only float grid.
pub fn read(path: &Path, name: Option<&str>) -> Result<Contents, VdbError> {
    decode(open(path)?, name)
}

/// Finds the faults that show without reading any voxels: all but damage inside the tree.
pub fn inspect(path: &Path, name: Option<&str>) -> Result<(), VdbError> {
    let choice = directory::choose(&mut VdbInput::new(open(path)?)?, name)?;
    if choice.is_level_set { Err(VdbError::LevelSet(choice.name)) } else { Ok(()) }
}

/// A grid of densities as it is, or a level set's band of voxels on and inside its surface, as 1.
pub fn read_shape(path: &Path) -> Result<Grid, VdbError> {
    match read(path, None) {
        Err(VdbError::LevelSet(_)) => {
            let mut input = VdbInput::new(open(path)?)?;
            let Choice { own_from_index, tree_at, encoding, .. } = directory::choose(&mut input, None)?;
            input.seek(tree_at)?;
            Ok(tree::read(&mut input, encoding, Reading::Inside)?.blocks.finish(own_from_index)?)
        }
        other => other.map(|contents| contents.grid),
    }
}

/// With no `name`, reads `vel`, `velocity` or `v` if the file has one.
pub fn read_velocities(path: &Path, name: Option<&str>) -> Result<Option<Velocities>, VdbError> {
    decode_velocities(open(path)?, name)
}

pub fn decode_velocities(file: impl Read + Seek, name: Option<&str>) -> Result<Option<Velocities>, VdbError> {
    let mut input = VdbInput::new(file)?;
    let Some(Choice { own_from_index, tree_at, encoding, .. }) = directory::choose_velocities(&mut input, name)? else {
        return Ok(None);
    };
    input.seek(tree_at)?;
    Ok(Velocities::new(&tree::read(&mut input, encoding, Reading::Velocities)?.velocities, own_from_index))
}

fn open(path: &Path) -> io::Result<BufReader<File>> {
    Ok(BufReader::with_capacity(1 << 16, File::open(path)?))
}

pub fn decode(file: impl Read + Seek, name: Option<&str>) -> Result<Contents, VdbError> {
    let mut input = VdbInput::new(file)?;
    let Choice { name, own_from_index, tree_at, encoding, is_fog, is_level_set } = directory::choose(&mut input, name)?;
    if is_level_set {
        return Err(VdbError::LevelSet(name));
    }
    input.seek(tree_at)?;
    let tree::ActiveValues { blocks, least, background, .. } = tree::read(&mut input, encoding, Reading::Densities)?;
    // A narrow band of signed distances, which has lost its label.
    if !is_fog && background > 0.0 && least < 0.0 {
        return Err(VdbError::LevelSet(name));
    }
    Ok(Contents { grid: blocks.finish(own_from_index)?, least, background })
}
