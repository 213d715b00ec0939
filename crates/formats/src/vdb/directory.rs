//! Lists a file's grids, and chooses one.

use std::io::{Read, Seek};

use glam::{DAffine3, DMat4, DVec3};
use welkin_frame::volume::grid;

use super::input::VdbInput;
use super::tree::{self, Encoding};
use super::{DENSITY, MAGIC, VdbError};

/// In an error's list.
const MAX_GRIDS_SHOWN: usize = 24;

/// Comes between a name that several grids have and the number that tells them apart.
const NAME_SEPARATOR: char = '\x1e';

/// A grid that can be read.
pub struct Choice {
    pub name: String,
    pub own_from_index: DAffine3,
    pub is_fog: bool,
    pub is_level_set: bool,
    pub tree_at: u64,
    pub encoding: Encoding,
}

struct GridDescriptor {
    /// With any number in brackets, as OpenVDB's tools show it: `density[1]`.
    name: String,
    /// As in `Tree_float_5_4_3`.
    kind: String,
    /// The grid whose tree this one shares, or nothing.
    parent: String,
    class: String,
    /// `None` for a frustum.
    map: Option<DAffine3>,
    tree_at: u64,
    /// `None` for a tree whose layout is not known.
    encoding: Option<Encoding>,
}

impl GridDescriptor {
    fn is_float(&self) -> bool {
        self.encoding.is_some_and(|encoding| encoding.is_float)
    }

    fn is_called(&self, name: &str) -> bool {
        self.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
    }
}

pub fn choose(input: &mut VdbInput<impl Read + Seek>, name: Option<&str>) -> Result<Choice, VdbError> {
    let wanted = name.unwrap_or(DENSITY);
    let entries = list(input, wanted)?;
    let floats: Vec<&GridDescriptor> = entries.iter().filter(|entry| entry.is_float()).collect();
    let entry = match (floats.iter().find(|entry| entry.is_called(wanted)), &floats[..]) {
        (Some(entry), _) => entry,
        (None, [only]) if name.is_none() => only,
        (None, []) => return Err(VdbError::NoFloatGrid(describe(&entries))),
        (None, _) => return Err(VdbError::NoSuchGrid { wanted: shown(wanted), found: describe(&entries) }),
    };
    chosen(entry, &floats)
}

/// With no `name`, one that solvers give to velocities, if there is one.
pub fn choose_velocities(
    input: &mut VdbInput<impl Read + Seek>,
    name: Option<&str>,
) -> Result<Option<Choice>, VdbError> {
    const USUAL: [&str; 3] = ["vel", "velocity", "v"];

    let entries = list(input, DENSITY)?;
    let vectors: Vec<_> =
        entries.iter().filter(|entry| entry.encoding.is_some_and(|encoding| encoding.is_vector)).collect();
    let names = if name.is_some() { name.as_slice() } else { &USUAL };
    match (vectors.iter().find(|entry| names.iter().any(|name| entry.is_called(name))), name) {
        (Some(entry), _) => chosen(entry, &vectors).map(Some),
        (None, Some(name)) => Err(VdbError::NoVelocities { wanted: shown(name), found: describe(&entries) }),
        (None, None) => Ok(None),
    }
}

/// `peers` are the grids whose tree it may share.
fn chosen(entry: &GridDescriptor, peers: &[&GridDescriptor]) -> Result<Choice, VdbError> {
    let name = shown(&entry.name);
    let own_from_index = entry.map.ok_or_else(|| VdbError::Frustum(name.clone()))?;
    let longest_m = (0..3).map(|axis| own_from_index.matrix3.col(axis).length()).fold(0.0, f64::max);
    let is_solid = own_from_index.is_finite() && own_from_index.matrix3.determinant() != 0.0;
    if !(is_solid && grid::cell_m(&own_from_index) >= 1e-6 && longest_m <= 1e6) {
        return Err(VdbError::VoxelSize);
    }
    let owner = if entry.parent.is_empty() { &entry.name } else { &entry.parent };
    match peers.iter().find(|other| other.name == *owner && other.parent.is_empty()) {
        Some(&&GridDescriptor { tree_at, encoding: Some(encoding), .. }) => {
            let (is_fog, is_level_set) = (entry.class == "fog volume", entry.class == "level set");
            Ok(Choice { name, own_from_index, is_fog, is_level_set, tree_at, encoding })
        }
        _ => Err(VdbError::Damaged("an instance has no grid to share its voxels with")),
    }
}

/// In a stream, the list may end early once it holds `wanted`.
fn list(input: &mut VdbInput<impl Read + Seek>, wanted: &str) -> Result<Vec<GridDescriptor>, VdbError> {
    match input.u64() {
        Ok(MAGIC) => {}
        Ok(_) | Err(VdbError::CutShort) => return Err(VdbError::NotVdb),
        Err(error) => return Err(error),
    }
    let version = input.u32()?;
    if !(222..=225).contains(&version) {
        return Err(VdbError::Version(version));
    }
    // The library's version comes before this, and a UUID in text after it.
    input.skip(8)?;
    let has_offsets = input.array()? != [0];
    input.skip(36)?;
    class_in_metadata(input)?;

    let mut entries: Vec<GridDescriptor> = Vec::new();
    for left in (0..input.u32()?).rev() {
        let (name, kind, parent) = (unique_name(input)?, input.name()?, unique_name(input)?);
        let [_start, _leaves, end] = [input.u64()?, input.u64()?, input.u64()?];
        let encoding = Encoding::new(&kind, input.u32()?);
        let (class, map) = (class_in_metadata(input)?, map(input)?);
        let (tree_at, has_tree) = (input.position(), parent.is_empty());
        let is_last = left == 0;
        if has_offsets {
            // Offsets are filled in last, so a writer that was stopped leaves them at 0.
            if end < tree_at {
                return Err(VdbError::Damaged("a grid ends before it starts"));
            }
            input.seek(end)?;
        } else if has_tree && !is_last {
            match encoding {
                Some(encoding) => tree::skip(input, encoding)?,
                None if entries.iter().any(|entry| entry.is_float() && entry.is_called(wanted)) => break,
                None => return Err(VdbError::Unskippable(shown(&name))),
            }
        }
        entries.push(GridDescriptor { name, kind, parent, class, map, tree_at, encoding });
    }
    Ok(entries)
}

fn unique_name(input: &mut VdbInput<impl Read + Seek>) -> Result<String, VdbError> {
    let name = input.name()?;
    Ok(name.split_once(NAME_SEPARATOR).map_or(name.clone(), |(name, number)| format!("{name}[{number}]")))
}

/// Reads past a table of metadata, of which only the class matters.
fn class_in_metadata(input: &mut VdbInput<impl Read + Seek>) -> Result<String, VdbError> {
    let mut class = String::new();
    for _ in 0..input.u32()? {
        let (key, kind) = (input.name()?, input.name()?);
        if key == "class" && kind == "string" {
            class = input.name()?;
        } else {
            let bytes = input.u32()?;
            input.skip(bytes.into())?;
        }
    }
    Ok(class)
}

fn map(input: &mut VdbInput<impl Read + Seek>) -> Result<Option<DAffine3>, VdbError> {
    let kind = input.name()?;
    if kind != "NonlinearFrustumMap" {
        return linear_map(input, &kind).map(Some);
    }
    // Its box, taper and depth, and then the map that places it.
    input.doubles::<8>()?;
    let second = input.name()?;
    linear_map(input, &second)?;
    Ok(None)
}

fn linear_map(input: &mut VdbInput<impl Read + Seek>, kind: &str) -> Result<DAffine3, VdbError> {
    // A scale is followed by four vectors that derive from it.
    let scale =
        |input: &mut VdbInput<_>| input.doubles::<15>().map(|all| DAffine3::from_scale(DVec3::from_slice(&all)));
    let translation = |input: &mut VdbInput<_>| input.doubles().map(|by| DAffine3::from_translation(by.into()));
    match kind {
        "ScaleMap" | "UniformScaleMap" => scale(input),
        "TranslationMap" => translation(input),
        "ScaleTranslateMap" | "UniformScaleTranslateMap" => Ok(translation(input)? * scale(input)?),
        // OpenVDB multiplies row vectors, so its rows are our columns.
        "AffineMap" | "UnitaryMap" => Ok(DAffine3::from_mat4(DMat4::from_cols_array(&input.doubles()?))),
        _ => Err(VdbError::Damaged("a grid's map is of no known kind")),
    }
}

fn describe(entries: &[GridDescriptor]) -> String {
    let one = |entry: &GridDescriptor| {
        let values = entry.kind.split('_').nth(1).unwrap_or(&entry.kind);
        format!("`{}` ({})", shown(&entry.name), shown(values))
    };
    let names = entries.iter().take(MAX_GRIDS_SHOWN).map(one).collect::<Vec<_>>().join(", ");
    match entries.len() {
        0 => "no grids".into(),
        1..=MAX_GRIDS_SHOWN => names,
        count => format!("{names} and {} more", count - MAX_GRIDS_SHOWN),
    }
}

/// Text from the file, made fit for one line of a message.
fn shown(text: &str) -> String {
    text.chars().filter(|c| !c.is_control()).take(80).collect()
}
