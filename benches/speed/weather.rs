//! What weather that runs by itself costs to evaluate.

use crate::common::Shot;
use crate::{Report, VIEW};

/// The last frame needs the generator's steps, the drift and the wetness of the whole year.
pub fn year(report: &mut Report) {
    for kind in ["drift", "waves", "seasons"] {
        let year = "frames: 1-8761\ntracks: {time_of_day: {1: 1200, 8761: 877200}}";
        let run = Shot::new(&format!("{VIEW}\n{year}\nweather: {{generator: {{type: {kind}}}}}"))
            .run("--frames 8761 --quality draft");
        let seconds = run.stage_seconds("evaluate") + run.stage_seconds("load and other");
        report.note(format!("{kind}: {seconds:.3} s to load and evaluate, in a draft of {:.1} s", run.seconds));
        report.at_most("share of the draft", seconds / run.seconds, 0.1);
    }
}
