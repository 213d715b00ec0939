//! Job arrays for Slurm.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use super::FarmPlan;
use crate::JobError;

/// Before the time limit, at which a task puts itself back in the queue.
const WARNING_S: u32 = 60;

/// The smallest number of cores that any node has, and whether Slurm knows their memory.
pub fn nodes(partition: Option<&str>) -> Option<(u32, bool)> {
    let mut command = Command::new("sinfo");
    command.args(["--noheader", "--Node", "--format=%c %m"]).args(partition.map(|name| format!("--partition={name}")));
    let text = String::from_utf8(command.output().ok()?.stdout).ok()?;
    let node = |line: &str| {
        line.split_once(' ').and_then(|(cpus, mib)| Some((cpus.parse::<u32>().ok()?, mib.parse::<u64>().ok()? > 1)))
    };
    text.lines().filter_map(node).reduce(|a, b| (a.0.min(b.0), a.1 || b.1))
}

pub struct Slurm<'a> {
    pub plan: &'a FarmPlan,
    pub retries: u32,
    /// False where the nodes' memory is not configured, as any request would then be refused.
    pub asks_for_memory: bool,
}

fn quoted(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).expect("an argument holds no zero byte")
}

impl Slurm<'_> {
    /// Its `#SBATCH` lines hold only numbers, as Slurm has its own rules for quotes.
    fn script(&self, directives: &str, memory_mib: u64, choice: &str, command: &str) -> String {
        let (cpus, minutes, retries) = (self.plan.request.cpus, self.plan.minutes, self.retries);
        let memory = if self.asks_for_memory { format!("#SBATCH --mem={memory_mib}M\n") } else { String::new() };
        let warning = if retries > 0 && minutes * 60 >= u64::from(3 * WARNING_S) {
            format!("#SBATCH --signal=B:USR1@{WARNING_S}\n")
        } else {
            String::new()
        };
        format!(
            r#"#!/bin/sh
{directives}#SBATCH --cpus-per-task={cpus}
{memory}#SBATCH --time={minutes}
{warning}#SBATCH --requeue
#SBATCH --open-mode=append
{choice}
# Near the time limit the task goes back in the queue, and later carries on from its checkpoint.
# One task of an array has the whole array's job id, so a task is named by its index.
task=$SLURM_JOB_ID
[ -z "$SLURM_ARRAY_JOB_ID" ] || task=${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID
trap 'warned=1; [ "${{SLURM_RESTART_COUNT:-0}}" -lt {retries} ] && scontrol requeue "$task" && tries={retries}' USR1
tries=0
while :; do
    {command} &
    # The warning ends a wait, but not the render.
    while :; do
        warned=
        wait $!
        status=$?
        [ -n "$warned" ] && [ "$status" -gt 128 ] || break
    done
    # 2 is bad input, which no retry mends.
    if [ "$status" -eq 0 ] || [ "$status" -eq 2 ] || [ "$tries" -ge {retries} ]; then
        exit "$status"
    fi
    tries=$((tries + 1))
    echo "welkin ended with status $status; retry $tries of {retries}" >&2
done
"#
        )
    }

    /// That of the array, and that which joins the bands if there are any.
    pub fn scripts(&self) -> (String, Option<String>) {
        let plan = self.plan;
        let case = |(number, task): (usize, &super::Task)| {
            let band = task.band.as_ref().map_or(String::new(), |band| format!(" --band={band}"));
            format!("    {number}) set -- --frames={}{band} ;;\n", task.frames)
        };
        let choice = format!(
            "\ncase $SLURM_ARRAY_TASK_ID in\n{}esac\n",
            plan.tasks.iter().enumerate().map(case).collect::<String>()
        );
        let array = format!("#SBATCH --array=0-{}\n", plan.tasks.len() - 1);
        let render = self.script(&array, plan.memory_mib, &choice, &format!("{} \"$@\"", quoted(&plan.render_words())));
        (render, plan.merge_words().map(|words| self.script("", plan.merge_mib, "", &quoted(&words))))
    }

    /// Returns the jobs' ids. `more` goes to `sbatch`, and the logs go to `logs`.
    pub fn submit(&self, logs: &Path, more: &[String]) -> Result<Vec<String>, JobError> {
        std::fs::create_dir_all(logs).map_err(|cause| JobError::writing(logs, cause))?;
        let submit = |script: String, own: &[String]| {
            let mut command = Command::new("sbatch");
            command
                .current_dir(logs)
                .args(["--parsable", &format!("--job-name={}", self.plan.request.name)])
                .args(own)
                .args(more);
            let failed = |error| {
                JobError::Unfinished(format!("cannot run sbatch ({error}); run this on a login node, or use --dry-run"))
            };
            let mut sbatch =
                command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(failed)?;
            // If it has already refused, its own message says more than a broken pipe.
            let _sent = sbatch.stdin.take().expect("it is piped").write_all(script.as_bytes());
            let output = sbatch.wait_with_output().map_err(failed)?;
            let [id, said] =
                [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).trim().to_owned());
            let id = id.split(';').next().unwrap_or_default().to_owned();
            if output.status.success() {
                Ok(id)
            } else {
                Err(JobError::Unfinished(format!("Slurm refused the job: {said}")))
            }
        };
        let (render, merge) = self.scripts();
        let array = submit(render, &[])?;
        let after = [format!("--dependency=afterok:{array}"), "--kill-on-invalid-dep=yes".into()];
        let merge = merge.map(|script| submit(script, &after)).transpose()?;
        Ok([array].into_iter().chain(merge).collect())
    }
}
