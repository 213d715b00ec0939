//! `welkin farm`. The doc comments here are the help text.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, value_parser};
use welkin_core::simd::SimdChoice;
use welkin_formats::exr::Fault;
use welkin_job::farm::slurm::{self, Slurm};
use welkin_job::farm::{FarmPlan, FarmRequest, MOST_TASKS, openjd};
use welkin_job::{Destination, Replacer, ShotRenderer};
use welkin_scene::input::{frames_text, yaml_text};
use welkin_scene::sequence::{Inputs, Overrides};

use super::flags::{CompanionFlags, MachineFlags, OutFlag, ShotFlags};
use super::progress::ProgressReporter;
use super::setup::{destination, load, start_cpu, stem};
use super::stats::Stats;
use super::{CliError, frame_count, log, note, result};

const USUAL_CPUS: u32 = 16;

#[derive(Subcommand)]
pub enum Farm {
    /// Submit a shot to Slurm as a job array, and print its id
    #[command(after_help = "\
Examples:
  welkin farm slurm shot.yaml --partition render
  welkin farm slurm still.yaml --size 16384x8192 --bands 32 -- --account=vfx")]
    Slurm {
        #[command(flatten)]
        job: JobArgs,
        #[arg(long, value_name = "NAME")]
        partition: Option<String>,
        /// How often a task that is killed or runs out of time is tried again
        #[arg(long, value_name = "N", default_value = "2")]
        retries: u32,
        /// Print the scripts, and submit nothing
        #[arg(long)]
        dry_run: bool,
        /// Passed on to sbatch
        #[arg(last = true, value_name = "SBATCH_FLAGS")]
        more: Vec<String>,
    },
    /// Write a shot as an Open Job Description template
    #[command(after_help = "\
Examples:
  welkin farm openjd shot.yaml --template shot.job.yaml")]
    Openjd {
        #[command(flatten)]
        job: JobArgs,
        /// [default: stdout]
        #[arg(long, value_name = "PATH")]
        template: Option<PathBuf>,
    },
    /// List the frames that are done, missing, stale and broken. Give it the flags of the render
    #[command(after_help = "\
Examples:
  welkin farm status shot.yaml --out 'renders/shot.####.exr'

Exit status: 0 if all are done, and else 1.")]
    Status {
        #[command(flatten)]
        target: Target,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Join the bands of each frame. A job with --bands does this by itself
    #[command(after_help = "\
Examples:
  welkin render still.yaml --band 1/2; welkin render still.yaml --band 2/2; welkin farm merge still.yaml --bands 2")]
    Merge {
        #[command(flatten)]
        target: Target,
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MOST_TASKS as i64))]
        bands: u32,
        #[command(flatten)]
        companions: CompanionFlags,
        #[command(flatten)]
        machine: MachineFlags,
    },
}

#[derive(Args)]
pub struct Target {
    /// A sequence, or a scene alone
    file: PathBuf,
    #[command(flatten)]
    out: OutFlag,
    #[command(flatten)]
    shot: ShotFlags,
}

#[derive(Args)]
pub struct JobArgs {
    /// Frames in each task [default: about a quarter of an hour's, and at most 10]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    chunk: Option<u32>,
    /// Split each frame into so many crops, which a last task joins
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MOST_TASKS as i64))]
    bands: Option<u32>,
    /// Cores for each task [default: 16, or as many as Slurm's smallest node has]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024))]
    cpus: Option<u32>,
    /// For each task [default: from small renders of three frames]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..1 << 30))]
    memory_mib: Option<u64>,
    /// For each task [default: likewise]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..1 << 20))]
    minutes: Option<u64>,
    /// Welkin's path on the nodes [default: this program's]
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    #[command(flatten)]
    companions: CompanionFlags,
    #[command(flatten)]
    target: Target,
}

impl Target {
    fn load(self, simd: SimdChoice) -> Result<(ShotRenderer, Destination, Overrides), CliError> {
        let overrides = self.shot.overrides(self.out.path);
        let shot = load(Some(&self.file), &overrides, simd)?;
        let destination = destination(&shot, Some(&self.file))?;
        Ok((shot, destination, overrides))
    }
}

fn text(path: std::io::Result<PathBuf>) -> Result<String, CliError> {
    let path = path.map_err(|error| CliError::Failed(format!("cannot find the program or its folder: {error}")))?;
    path.into_os_string()
        .into_string()
        .map_err(|path| CliError::BadInput(format!("{} is not UTF-8; rename it", path.display())))
}

impl JobArgs {
    /// Also returns the folder of the frames, and the shot's inputs.
    fn plan(self, usual_cpus: u32) -> Result<(FarmPlan, PathBuf, Inputs), CliError> {
        let Self { chunk, bands, cpus, memory_mib, minutes, program, companions, target } = self;
        let (name, file) = (format!("welkin {}", stem(&target.file)), text(std::path::absolute(&target.file))?);
        let (mut shot, destination, overrides) = target.load(SimdChoice::Auto)?;
        // What a task would refuse is better refused now.
        Replacer::new(&shot.sequence, &destination, companions.options(true))?;
        let mut words = vec![format!("--directory={}", text(std::env::current_dir())?), file];
        words.extend(
            overrides.flags().into_iter().chain(companions.flags()).chain(log::is_json().then(|| "--log=json".into())),
        );
        let program = text(program.map_or_else(std::env::current_exe, Ok))?;
        let request =
            FarmRequest { name, program, words, chunk, bands, cpus: cpus.unwrap_or(usual_cpus), memory_mib, minutes };
        let plan = FarmPlan::new(&mut shot, request, &ProgressReporter::new()?)?;
        let FarmPlan { tasks, memory_mib, minutes, request, .. } = &plan;
        note(format_args!(
            "{} tasks, each with {} cores, {memory_mib} MiB and {minutes} minutes",
            tasks.len(),
            request.cpus
        ));
        Ok((plan, destination.exr(0).parent().unwrap_or(Path::new("")).into(), shot.sequence.inputs().clone()))
    }
}

pub fn farm(command: Farm) -> Result<(), CliError> {
    match command {
        Farm::Slurm { job, partition, retries, dry_run, mut more } => {
            let (cores, asks_for_memory) = slurm::nodes(partition.as_deref()).unwrap_or((USUAL_CPUS, true));
            let (plan, folder, _) = job.plan(cores.min(USUAL_CPUS))?;
            if !asks_for_memory {
                note(
                    "warning: Slurm does not know its nodes' memory, so none is asked for; give RealMemory in slurm.conf",
                );
            }
            let slurm = Slurm { plan: &plan, retries, asks_for_memory };
            if dry_run {
                let (render, merge) = slurm.scripts();
                return result((render + &merge.map_or(String::new(), |merge| format!("\n{merge}"))).trim_end());
            }
            more.extend(partition.map(|name| format!("--partition={name}")));
            slurm.submit(&folder.join("logs"), &more)?.into_iter().try_for_each(result)
        }
        Farm::Openjd { job, template } => {
            let (plan, _, inputs) = job.plan(USUAL_CPUS)?;
            let text = yaml_text(&openjd::template(&plan)?);
            let Some(path) = template else { return result(text.trim_end()) };
            welkin_job::write_text(&inputs, &path, text)?;
            result(path.display())
        }
        Farm::Status { target, json } => status(target, json),
        Farm::Merge { target, bands, companions, machine } => {
            let stats = Stats::start(machine.stats);
            let (mut shot, destination, _) = target.load(machine.simd()?)?;
            start_cpu(&machine, None)?;
            let outcome =
                welkin_job::merge(&mut shot, &destination, bands, companions.options(true), &ProgressReporter::new()?);
            stats.print(&shot);
            Ok(outcome?)
        }
    }
}

fn status(target: Target, json: bool) -> Result<(), CliError> {
    let (mut shot, destination, _) = target.load(SimdChoice::Auto)?;
    let faults = welkin_job::faults(&mut shot, &destination)?;
    let groups = [None, Some(Fault::Missing), Some(Fault::Stale), Some(Fault::Broken)].map(|kind| {
        (
            kind.map_or("done", Fault::name),
            faults.iter().filter(|frame| frame.1 == kind).map(|frame| frame.0).collect::<Vec<_>>(),
        )
    });
    if json {
        result(groups.iter().cloned().collect::<serde_json::Value>())?;
    } else {
        let line = |(name, frames): &(_, Vec<_>)| format!("{name:<8}{:>7}  {}", frames.len(), frames_text(frames));
        groups.iter().try_for_each(|group| result(line(group).trim_end()))?;
    }
    match faults.len() - groups[0].1.len() {
        0 => Ok(()),
        left => Err(CliError::Failed(format!("{} still to render; submit the job again", frame_count(left)))),
    }
}
