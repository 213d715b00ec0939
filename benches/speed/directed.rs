//! What directed skies and severe weather cost.

use crate::Report;
use crate::common::Shot;

const SCENES: [&str; 13] = [
    "heroes",
    "sun_gap",
    "underlit",
    "painted_clouds",
    "shaped_cloud",
    "contrails",
    "peak_clouds",
    "supercell",
    "mamma",
    "shelf_cloud",
    "tornado",
    "dust_wall",
    "blowing_dust",
];

pub fn against_cumulus(report: &mut Report) {
    let seconds = |name: &str| Shot::example(&format!("scenes/{name}.yaml")).run("--size 960x540").seconds;
    let usual = seconds("cumulus");
    report.note(format!("{usual:.1} s for scenes/cumulus.yaml"));
    SCENES.into_iter().for_each(|name| report.at_most(&format!("cost of {name}"), seconds(name) / usual, 3.0));
}
