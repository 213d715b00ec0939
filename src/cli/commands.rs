//! What each command does.

use std::path::Path;

use welkin_core::simd::SimdChoice;
use welkin_job::{ContactSheet, JobError, LockFile, Movie};
use welkin_scene::input;

use super::args::{CheckArgs, PreviewArgs, ProbeArgs, RenderArgs, VerifyArgs};
use super::progress::ProgressReporter;
use super::setup::{DEMO_NAME, choose_backend, destination, load, read, start_cpu, start_threads, stem};
use super::stats::Stats;
use super::{CliError, frame_count, note, result};

/// `probe` runs on login nodes, which have many cores and a cap on address space that a thread for each would exhaust.
const MAX_DEFAULT_PROBE_THREADS: usize = 8;

pub fn render(args: RenderArgs) -> Result<(), CliError> {
    if let Some(range) = args.contact_sheet.clone() {
        return contact_sheet(args, &range);
    }
    let stats = Stats::start(args.machine.stats);
    let file = args.file.as_deref();
    let mut shot = load(file, &args.now.added_to(args.shot.overrides(args.out.path)), args.machine.simd()?)?;
    let destination = destination(&shot, file)?;
    start_threads(&args.machine, None)?;
    choose_backend(&mut shot, &args.machine)?;
    let (mut options, progress) = (args.companions.options(args.resume), ProgressReporter::new()?);
    options.png |= file.is_none();
    let movie = args.movie.as_deref().map(|path| Movie::new(&shot.sequence, path)).transpose()?;
    let outcome = match args.band {
        Some(band) => welkin_job::render_band(&mut shot, &destination, band, options, &progress),
        None => welkin_job::render(&mut shot, &destination, options, &progress),
    };
    let outcome = outcome.and_then(|()| movie.map_or(Ok(()), |movie| movie.write(&mut shot, &destination, &progress)));
    stats.print(&shot);
    outcome.map_err(|error| match error {
        JobError::Cancelled(_) => {
            CliError::Failed("interrupted; finished frames are kept, and --resume carries on".into())
        }
        error => error.into(),
    })
}

fn contact_sheet(args: RenderArgs, range: &str) -> Result<(), CliError> {
    let stats = Stats::start(args.machine.stats);
    let file = args.file.as_deref();
    let mut overrides = args.now.added_to(args.shot.overrides(None));
    // First, so that it wins over the files and yields to the user's flags.
    overrides.set.insert(0, "render.quality=draft".into());
    let (out, stem) = (args.out.path.as_ref().map(Path::new), stem(file.unwrap_or(Path::new(DEMO_NAME))));
    let sheet = ContactSheet::new(read(file, &overrides)?, range, overrides.size, out, &stem)?;
    for warning in &sheet.variants.warnings {
        note(format_args!("warning: {warning}"));
    }
    start_threads(&args.machine, None)?;
    let mut shot = sheet.shot(args.machine.simd()?)?;
    choose_backend(&mut shot, &args.machine)?;
    let outcome = sheet.render(&mut shot, &ProgressReporter::new()?);
    stats.print(&shot);
    Ok(outcome?)
}

pub fn check(args: CheckArgs) -> Result<(), CliError> {
    let shot = load(Some(&args.file), &args.shot.overrides(args.out.path), SimdChoice::Auto)?;
    let destination = destination(&shot, Some(&args.file))?;
    shot.sequence.check_grids()?;
    let (frames, (numerator, denominator)) = (shot.sequence.frames(), shot.sequence.fps());
    let fps = if denominator == 1 { numerator.to_string() } else { format!("{numerator}/{denominator}") };
    result(format_args!("{}: no errors; {} at {fps} fps", args.file.display(), frame_count(frames.len())))?;
    // Other tools rewrite an unquoted 18:30 as 1110, so the user needs to see how the time was understood.
    for &number in frames.first().into_iter().chain(frames.iter().skip(1).next_back()) {
        let time = shot.sequence.local_time(number);
        let time = time.strftime("%H:%M:%S on %Y-%m-%d (UTC%:z)");
        result(format_args!("frame {number}: {time}, to {}", destination.exr(number).display()))?;
    }
    Ok(())
}

pub fn probe(args: ProbeArgs) -> Result<(), CliError> {
    let stats = Stats::start(args.machine.stats);
    let mut shot = load(Some(&args.file), &args.now.added_to(args.shot.overrides(None)), args.machine.simd()?)?;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    start_cpu(&args.machine, Some(cores.min(MAX_DEFAULT_PROBE_THREADS)))?;
    for number in shot.sequence.frames().to_vec() {
        let report = welkin_job::probe(&mut shot, number, args.at)?;
        result(serde_json::to_string(&report).expect("a report is plain data"))?;
    }
    stats.print(&shot);
    Ok(())
}

pub fn verify(args: VerifyArgs) -> Result<(), CliError> {
    let stats = Stats::start(args.machine.stats);
    let lock = LockFile::beside(&args.file, args.shot.file.frames.is_some())?;
    let mut shot = load(Some(&args.file), &args.shot.overrides(None), args.machine.simd()?)?;
    start_cpu(&args.machine, None)?;
    if args.update {
        welkin_job::update_lock(&mut shot, &lock, &ProgressReporter::new()?)?;
        stats.print(&shot);
        return Ok(());
    }
    let differing = welkin_job::verify(&mut shot, &lock, &ProgressReporter::new()?)?;
    stats.print(&shot);
    let lock = lock.path.display();
    if differing > 0 {
        let frames = frame_count(differing);
        return Err(CliError::Failed(format!(
            "{frames} did not match {lock}; if that is meant, run again with --update"
        )));
    }
    result(format_args!("{} matched {lock}", frame_count(shot.sequence.frames().len())))
}

#[cfg(feature = "preview")]
pub fn preview(args: PreviewArgs) -> Result<(), CliError> {
    if args.measure {
        return result(welkin_preview::measure(args.file.as_deref(), args.overrides())?);
    }
    Ok(welkin_preview::open(args.file.as_deref(), args.overrides(), args.plate, super::template::gallery())?)
}

#[cfg(not(feature = "preview"))]
pub fn preview(_: PreviewArgs) -> Result<(), CliError> {
    Err(CliError::BadInput("this build has no window; build with the `preview` feature".into()))
}

pub fn schema(reference: bool) -> Result<(), CliError> {
    if reference {
        let pages: Vec<_> = input::reference_pages().into_iter().map(|(_, page)| page).collect();
        result(pages.join("\n").trim_end())
    } else {
        result(format_args!("{:#}", input::json_schema()))
    }
}
