//! The voxel grids that a sequence names: which files a frame needs, and where it puts them.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use glam::{DAffine3, DQuat, DVec3, Vec3};
use welkin_formats::pattern::Pattern;
use welkin_formats::{vdb, vol};
use welkin_frame::Frame;
use welkin_frame::volume::velocity::Velocities;
use welkin_frame::volume::{Grid, PlacedGrid, glow, grid};

use super::Sequence;
use super::section_check::SectionCheck;
use crate::input::{Diagnostics, InputErrors, Instant, KeySlot, Mistake, Origin, key, keys};

/// Across the densest voxel. Rays step by the free path there, so far more than this would never finish.
const MAX_VOXEL_DEPTH: f64 = 1e4;

/// A wrong offset makes every frame's file missing, and a few of them show it.
const MAX_FAULTS_SHOWN: usize = 3;

const FIX_FOR_VOL: &str = "name a whole .vdb or .vol file, relative to the file that holds this key";

/// The grids of the latest frame, and no others.
#[derive(Debug, Default)]
pub struct Grids(Mutex<Vec<(GridSource, Arc<GridParts>)>>);

/// A grid in a file.
#[derive(Clone, Debug, PartialEq)]
struct GridSource {
    path: PathBuf,
    name: Option<String>,
    /// That grid's name, and its kelvins for each unit and at 0.
    temperature: Option<(String, [f32; 2])>,
    /// If they are wanted, with that grid's name if one is given.
    velocities: Option<Option<String>>,
}

#[derive(Debug)]
struct GridParts {
    /// Each with its glow in cd/m². One that has no temperature is whole.
    bands: Vec<(Arc<Grid>, Vec3)>,
    velocities: Option<Arc<Velocities>>,
}

/// One of `volumes` that names a file.
struct FileVolume<'a> {
    index: usize,
    slot: &'a KeySlot,
    origin: &'a Origin,
    path: PathBuf,
    /// For a sequence of files.
    pattern: Option<Pattern>,
}

impl Grids {
    /// Reads the first frame's grids, and makes sure that the other frames' files are there.
    pub fn new(root: &KeySlot, frames: &[i32], diagnostics: &mut Diagnostics) -> Self {
        let (grids, volumes) = (Self::default(), root.get(key!("volumes")));
        SectionCheck::each(root, key!("volumes"), diagnostics, keys_have_effect);
        grids.load(volumes, frames[0], diagnostics);
        file_volumes(volumes).for_each(|volume| volume.inspect(frames, diagnostics));
        grids
    }

    /// Returns the frame's grids by their places in `volumes`.
    fn load(&self, volumes: &KeySlot, frame: i32, diagnostics: &mut Diagnostics) -> HashMap<usize, Arc<GridParts>> {
        let wanted: Vec<_> = file_volumes(volumes).map(|volume| (volume.source(frame), volume)).collect();
        let (mut held, mut grids) = (self.0.lock().expect("reading a grid does not panic"), HashMap::new());
        held.retain(|(source, _)| wanted.iter().any(|(other, _)| other == source));
        for (source, volume) in wanted {
            if !held.iter().any(|(own, _)| *own == source) {
                held.extend(volume.read_parts(&source, diagnostics).map(|parts| (source.clone(), Arc::new(parts))));
            }
            if let Some((_, parts)) = held.iter().find(|(own, _)| *own == source) {
                let is_traceable = parts.bands.iter().try_for_each(|(grid, _)| volume.is_traceable(grid, frame));
                grids.extend(
                    diagnostics
                        .check(volume.origin, &volume.key(), is_traceable)
                        .map(|()| (volume.index, parts.clone())),
                );
            }
        }
        grids
    }
}

impl Sequence {
    /// [`Self::frame`], unless one of its grids cannot be read. Only the first frame's were read with the sequence.
    pub fn checked_frame(&self, number: i32) -> Result<Frame, InputErrors> {
        self.read_grids(&[number]).map(|()| self.frame(number))
    }

    /// Reads every frame's grids to their ends.
    pub fn check_grids(&self) -> Result<(), InputErrors> {
        let changes = |volume: FileVolume| volume.pattern.is_some() || !volume.slot.keyed_frames().is_empty();
        if file_volumes(self.volumes()).any(changes) { self.read_grids(&self.frames) } else { Ok(()) }
    }

    fn read_grids(&self, frames: &[i32]) -> Result<(), InputErrors> {
        let mut diagnostics = Diagnostics::default();
        frames.iter().for_each(|&frame| drop(self.grids.load(self.volumes(), frame, &mut diagnostics)));
        diagnostics.finish().map(drop)
    }

    /// Each with its glow. An empty grid, as the first frames of a simulation often are, has none.
    pub(super) fn placed_grids(&self, index: usize, shutter: [Instant; 3]) -> Vec<(PlacedGrid, Vec3)> {
        let Some(parts) = self.grids.load(self.volumes(), shutter[1].frame, &mut Diagnostics::default()).remove(&index)
        else {
            return Vec::new();
        };
        let [open, now, close]: [keys::Volume; 3] = shutter.map(|at| self.volumes().children()[index].read(at));
        let shutter_s = self.shot.shutter_s(shutter);
        let placed = |grid: &Arc<Grid>| PlacedGrid {
            grid: grid.clone(),
            world_from_index: world_from_own(&now) * grid.own_from_index(),
            position_m: now.position_m,
            shutter_drift_m: close.position_m - open.position_m,
            flow: parts.velocities.clone().map(|velocities| (velocities, shutter_s * now.velocity.scale)),
        };
        parts.bands.iter().filter(|band| band.0.bounds().is_some()).map(|(grid, glow)| (placed(grid), *glow)).collect()
    }

    fn volumes(&self) -> &KeySlot {
        self.document.root().get(key!("volumes"))
    }
}

fn world_from_own(keys: &keys::Volume) -> DAffine3 {
    placement(keys.scale.0, keys.rotation_deg, keys.position_m)
}

/// Stretches, then turns about X, Y and Z, then moves.
pub fn placement(scale: DVec3, rotation_deg: DVec3, position_m: DVec3) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(scale, turn(rotation_deg), position_m)
}

pub fn turn(rotation_deg: DVec3) -> DQuat {
    let [x, y, z] = rotation_deg.to_array().map(f64::to_radians);
    DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x)
}

fn file_volumes(volumes: &KeySlot) -> impl Iterator<Item = FileVolume<'_>> {
    volumes.children().iter().enumerate().filter_map(|(index, slot)| FileVolume::new(index, slot))
}

impl<'a> FileVolume<'a> {
    fn new(index: usize, slot: &'a KeySlot) -> Option<Self> {
        let path = slot.read::<keys::Volume>(Instant::ANY).file?;
        let pattern = frame_pattern(&path);
        Some(Self { index, slot, origin: slot.get(key!(Volume, "file")).origin.as_ref()?, path, pattern })
    }

    fn key(&self) -> String {
        format!("volumes[{}].file", self.index)
    }

    fn source(&self, frame: i32) -> GridSource {
        let keys: keys::Volume = self.slot.read(Instant::of_frame(frame));
        let numbered = self.pattern.as_ref().map(|pattern| pattern.path(frame.saturating_add(keys.frame_offset)));
        GridSource {
            temperature: keys.temperature.map(|keys| (keys.grid, [keys.kelvin_per_unit, keys.cold_kelvin])),
            velocities: (is_vdb(&self.path) && keys.velocity.scale != 0.0).then_some(keys.velocity.grid),
            path: numbered.unwrap_or_else(|| self.path.clone()),
            name: keys.grid,
        }
    }

    fn read_parts(&self, source: &GridSource, diagnostics: &mut Diagnostics) -> Option<GridParts> {
        let (grid, path) = (self.read(source, diagnostics)?, &source.path);
        let read = |name: &Option<String>| vdb::read_velocities(path, name.as_deref());
        let mut velocities = source.velocities.as_ref().map_or(Ok(None), read);
        // The density is still of use without velocities that nobody named.
        if let (Err(error), Some(None)) = (&velocities, &source.velocities) {
            let problem = format!("{} is drawn with no blur of its own: {error}", path.display());
            diagnostics.warn(
                self.origin,
                &self.key(),
                Mistake::new(problem, "mend that grid, or set velocity.scale to 0"),
            );
            velocities = Ok(None);
        }
        let rest = || {
            let bands = match &source.temperature {
                Some((name, [per_unit, cold])) => {
                    let bands =
                        glow::bands(&grid, &vdb::read(path, Some(name))?.grid, |value| cold + per_unit * value)?;
                    bands.into_iter().map(|(grid, glow)| (Arc::new(grid), glow)).collect()
                }
                None => vec![(grid, Vec3::ZERO)],
            };
            Ok(GridParts { bands, velocities: velocities?.map(Arc::new) })
        };
        diagnostics.check(self.origin, &self.key(), rest().map_err(|error| self.unreadable_vdb(path, &error)))
    }

    fn read(&self, source: &GridSource, diagnostics: &mut Diagnostics) -> Option<Arc<Grid>> {
        let (path, key) = (&source.path, self.key());
        if !is_vdb(path) {
            let grid = vol::read(path).map_err(|error| self.unreadable(path, error, FIX_FOR_VOL));
            return diagnostics.check(self.origin, &key, grid).map(Arc::new);
        }
        let contents = vdb::read(path, source.name.as_deref()).map_err(|error| self.unreadable_vdb(path, &error));
        let vdb::Contents { grid, least, background } = diagnostics.check(self.origin, &key, contents)?;
        let mut warn = |problem: String, fix| {
            diagnostics.warn(self.origin, &key, Mistake::new(format!("{} {problem}", path.display()), fix));
        };
        // Solvers overshoot by a little wherever the density falls to 0.
        if least < -0.01 * grid.peak() {
            warn(
                format!("has negative values, down to {least}, which are drawn as 0"),
                "clamp them, or choose another grid",
            );
        }
        if background != 0.0 {
            warn(
                format!("has a background of {background}, but only active voxels are drawn"),
                "export it with a background of 0",
            );
        }
        Some(grid.into())
    }

    /// Reports the later frames' files that are missing or plainly at fault, before any time goes into rendering.
    fn inspect(&self, frames: &[i32], diagnostics: &mut Diagnostics) {
        if self.pattern.is_none() {
            return;
        }
        let mut seen = HashSet::from([self.source(frames[0]).path]);
        let sources = frames.iter().map(|&frame| (frame, self.source(frame)));
        let mut faults =
            sources.filter(|(_, source)| seen.insert(source.path.clone())).filter_map(|(frame, source)| {
                let GridSource { path, name, .. } = &source;
                let fault = if is_vdb(path) {
                    vdb::inspect(path, name.as_deref()).err().map(|error| self.unreadable_vdb(path, &error))
                } else {
                    File::open(path).err().map(|error| self.unreadable(path, error, FIX_FOR_VOL))
                };
                Some((frame, fault?))
            });
        for (_, fault) in faults.by_ref().take(MAX_FAULTS_SHOWN) {
            diagnostics.error(self.origin, &self.key(), fault);
        }
        if let Some((frame, _)) = faults.next() {
            let problem = format!("more of its files cannot be read, from frame {frame} on");
            diagnostics.error(self.origin, &self.key(), Mistake::new(problem, "mend those above first"));
        }
    }

    fn unreadable_vdb(&self, path: &Path, error: &vdb::VdbError) -> Mistake {
        self.unreadable(path, error, error.fix())
    }

    fn unreadable(&self, path: &Path, error: impl std::fmt::Display, fix: &str) -> Mistake {
        let is_gap = self.pattern.is_some() && !path.exists();
        let fix = if is_gap { "supply the file, or change frames or frame_offset" } else { fix };
        Mistake::new(format!("cannot read {}: {error}", path.display()), fix)
    }

    fn is_traceable(&self, grid: &Grid, frame: i32) -> Result<(), Mistake> {
        let keys: keys::Volume = self.slot.read(Instant::of_frame(frame));
        let (peak, voxel_m) = (grid.peak(), grid::cell_m(&(world_from_own(&keys) * grid.own_from_index())));
        let depth = f64::from(peak) * f64::from(keys.extinction_per_m) * voxel_m;
        if depth <= MAX_VOXEL_DEPTH {
            return Ok(());
        }
        let problem = format!(
            "on frame {frame} its largest value, {peak:.2e}, gives one voxel an optical depth of {depth:.2e}, and the \
             limit is {MAX_VOXEL_DEPTH}"
        );
        Err(Mistake::new(problem, "lower extinction_per_m, or clamp the grid's values"))
    }
}

/// `None` for a single file, which may really be called `take #2.vdb`.
fn frame_pattern(path: &Path) -> Option<Pattern> {
    Some(Pattern::parse(path)).filter(|pattern| pattern.digits().is_some() && !path.exists())
}

fn is_vdb(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vdb"))
}

fn keys_have_effect(item: &mut SectionCheck) {
    let Some(path) = item.slot.get(key!(Volume, "file")).read::<Option<PathBuf>>(Instant::ANY) else {
        if item.has(key!(Volume, "sphere")) {
            item.warn_unused(&key!(Volume, ["rotation_deg"]), "on a sphere");
        }
        let names = key!(
            Volume,
            ["grid", "frame_offset", "scale", "position_m", "temperature", "velocity.grid", "velocity.scale"]
        );
        return item.warn_unused(&names, "without file");
    };
    if !is_vdb(&path) {
        item.warn_unused(&key!(Volume, ["grid"]), "on a .vol file, which holds one grid");
        item.warn_unused(&key!(Volume, ["velocity.grid", "velocity.scale"]), "on a .vol file");
    }
    if frame_pattern(&path).is_none() {
        item.warn_unused(&key!(Volume, ["frame_offset"]), "when file has no #### for the frame number");
    }
}
