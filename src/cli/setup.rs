//! The steps that commands start with: reading the shot, naming its frames, and starting the threads and the back end.

use std::path::Path;

use welkin_core::simd::SimdChoice;
use welkin_job::{Destination, ShotRenderer};
use welkin_scene::sequence::{InputErrors, Overrides, Sequence};

use super::flags::{Backend, MachineFlags};
use super::{CliError, note};

pub const DEMO_NAME: &str = "demo.yaml";
const DEMO: &str = include_str!("../../sequences/demo.yaml");

/// With no file, the demo.
pub fn read(file: Option<&Path>, overrides: &Overrides) -> Result<Sequence, InputErrors> {
    let sequence = match file {
        Some(file) => Sequence::load(file, overrides)?,
        None => Sequence::from_text(DEMO_NAME, DEMO, overrides)?,
    };
    if overrides.now.is_some() {
        note(format_args!("--now is --set {}", sequence.now_assignments().join(" --set ")));
    }
    Ok(welkin_job::with_showers(sequence))
}

pub fn load(file: Option<&Path>, overrides: &Overrides, simd: SimdChoice) -> Result<ShotRenderer, CliError> {
    let sequence = read(file, overrides)?;
    for warning in sequence.warnings() {
        note(format_args!("warning: {warning}"));
    }
    Ok(ShotRenderer::new(sequence, simd))
}

pub fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// With no file, it is the demo's.
pub fn destination(shot: &ShotRenderer, file: Option<&Path>) -> Result<Destination, CliError> {
    let destination = Destination::new(&shot.sequence, file, &stem(file.unwrap_or(Path::new(DEMO_NAME))))?;
    if let Some(warning) = &destination.warning {
        note(format_args!("warning: {warning}"));
    }
    Ok(destination)
}

pub fn start_cpu(flags: &MachineFlags, default_threads: Option<usize>) -> Result<(), CliError> {
    if flags.backend == Backend::Gpu {
        return Err(CliError::BadInput(
            "only `render` can use the GPU, whose results differ between devices; leave out --backend".into(),
        ));
    }
    start_threads(flags, default_threads)
}

pub fn choose_backend(shot: &mut ShotRenderer, flags: &MachineFlags) -> Result<(), CliError> {
    if flags.backend == Backend::Gpu { Ok(shot.use_gpu(flags.simd()?)?) } else { Ok(()) }
}

pub fn start_threads(flags: &MachineFlags, default_threads: Option<usize>) -> Result<(), CliError> {
    // To rayon, 0 means one for each core.
    let threads = flags.threads.map(usize::from).or(default_threads).unwrap_or(0);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build_global()
        .map_err(|error| CliError::Failed(format!("cannot start the threads: {error}; try fewer --threads")))
}
