//! A moving view in the preview, against a CPU draft: that of the binary which `WELKIN_BASELINE` names, such as release 0.1.0.

use std::process::Command;

use crate::common::{BINARY, Checked, Run};
use crate::{Report, cumulus};

/// The view keeps its bakes from picture to picture, so the draft's are not counted. Its caches are,
/// which 0.1.0 calls light caches.
const STAGES: [&str; 3] = ["camera paths", "denoising", "backdrop and film"];
/// A software driver's speed swings with the machine's memory, so each figure is the median of so many.
const ROUNDS: usize = 5;

pub fn moving_view(report: &mut Report) {
    let (shot, baseline, mut rounds) = (cumulus(), std::env::var("WELKIN_BASELINE").ok(), Vec::new());
    for _ in 0..ROUNDS {
        let mut draft = Command::new(baseline.as_deref().unwrap_or(BINARY));
        draft.args("render shot.yaml --quality draft --stats --out draft.exr".split(' ')).current_dir(shot.folder());
        let stderr = String::from_utf8(draft.checked().stderr).unwrap();
        let caches = if stderr.contains("light caches") { "light caches" } else { "radiance caches" };
        let draft = Run { frames: Vec::new(), seconds: 0.0, stderr };
        let draft_s: f64 = [caches].iter().chain(&STAGES).map(|stage| draft.stage_seconds(stage)).sum();
        let output = shot.command("preview", "--measure").output().unwrap();
        let Ok(times) = serde_json::from_slice::<serde_json::Value>(&output.stdout) else {
            return report.judge(String::from_utf8_lossy(&output.stderr).trim().into(), false);
        };
        report.note(format!("the draft takes {draft_s:.2} s; {times}"));
        rounds.push(
            ["every_pixel", "full_size", "adapting"].map(|way| draft_s / times[way]["seconds"].as_f64().unwrap()),
        );
    }
    let [every_pixel, full_size, adapting] = [0, 1, 2].map(|way| {
        rounds.sort_by(|a, b| a[way].total_cmp(&b[way]));
        rounds[ROUNDS / 2][way]
    });
    report.note(format!("with every pixel traced in every picture: {every_pixel:.1} times as fast as the draft"));
    if baseline.is_some() {
        report.at_least("times as fast as the baseline's draft, at the same size", full_size, 4.0);
        report.at_least("and at the size that the window chooses", adapting, 20.0);
    } else {
        report.note(format!("{full_size:.1} times as fast at the same size, and {adapting:.1} at the window's own"));
        report.note("set WELKIN_BASELINE to a binary of release 0.1.0 for the targets".into());
    }
}
