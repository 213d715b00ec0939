//! The table that `--stats` prints.

use std::time::Instant;

use welkin_job::{ShotRenderer, Timings};

use super::note;

/// Holds the time at which the command began, if statistics were asked for.
pub struct Stats(Option<Instant>);

impl Stats {
    pub fn start(wanted: bool) -> Self {
        Self(wanted.then(Instant::now))
    }

    pub fn print(&self, shot: &ShotRenderer) {
        let Some(start) = self.0 else { return };
        let total = start.elapsed();
        let Timings { evaluate, render, write, ref stages, discarded_nans } = shot.timings;
        // Each row has a name, seconds and bytes.
        let other = total.saturating_sub(evaluate + render + write);
        let before = [("load and other", other.as_secs_f64(), None), ("evaluate", evaluate.as_secs_f64(), None)];
        let stages = stages.iter().map(|stage| (stage.name, stage.seconds, Some(stage.bytes as u64)));
        let after =
            [("write", write.as_secs_f64(), None), ("total, and peak", total.as_secs_f64(), peak_memory_bytes())];
        note(format_args!("{:<24}{:>10}{:>8}{:>10}", "stage", "seconds", "share", "MiB"));
        for (name, seconds, bytes) in before.into_iter().chain(stages).chain(after) {
            let percent = 100.0 * seconds / total.as_secs_f64();
            let mebibytes = bytes.map(|bytes| format!("{:.1}", bytes as f64 / f64::from(1 << 20))).unwrap_or_default();
            note(format!("{name:<24}{seconds:>10.3}{percent:>7.1}%{mebibytes:>10}").trim_end());
        }
        note(format_args!("{:<24}{discarded_nans:>10}", "discarded NaNs"));
    }
}

#[cfg(unix)]
fn peak_memory_bytes() -> Option<u64> {
    use nix::sys::resource::{UsageWho, getrusage};
    let unit_bytes = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    Some(getrusage(UsageWho::RUSAGE_SELF).ok()?.max_rss() as u64 * unit_bytes)
}

#[cfg(not(unix))]
fn peak_memory_bytes() -> Option<u64> {
    None
}
