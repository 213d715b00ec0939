//! What rain and lightning cost.

use crate::Report;
use crate::common::Shot;

/// The storm's night, with its heaviest rain and its nearest bolt. Adaptive sampling holds each to the same noise.
const FLAGS: &str = "--frames 440 --size 480x270 --set render.noise=0.1 --set weather.lightning_per_minute=0";
/// The clouds, the lamps and the wet ground stay.
const DRY: &str = "--set weather.precipitation.density=0 --set weather.precipitation.eaves=0 --set drips=[] --set events.lightning=[]";

pub fn rain_and_bolt(report: &mut Report) {
    let shot = Shot::example("sequences/storm.yaml");
    let [dry, stormy] = [DRY, ""].map(|flags| shot.run(&format!("{FLAGS} {flags}")).seconds);
    report.note(format!("{dry:.1} s dry, {stormy:.1} s with heavy rain and a bolt"));
    report.at_most("cost of heavy rain and a bolt", stormy / dry, 2.0);
}
