//! Time and memory at ten times a usual job.

use std::fs;

use crate::Report;
use crate::common::Shot;

const SMALL: &str = "render: {size: [64, 36], quality: draft}\ncamera: {elevation_deg: 5}";

fn listed(count: usize, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(", ")
}

fn frames(count: usize) -> Shot {
    Shot::new(&format!("{SMALL}\nframes: 1-{count}\ntracks: {{time_of_day: {{1: 900, {count}: 1500}}}}"))
}

/// Wetness and drift are integrated over all that came before.
fn keys(count: usize) -> Shot {
    let track = listed(count, |frame| format!("{frame}: 0.{}", frame % 3));
    Shot::new(&format!(
        "{SMALL}\nframes: 1,{count}\ntracks: {{weather.intensity: {{{track}}}, weather.wind.speed_m_s: {{{track}}}}}"
    ))
}

fn events(count: usize) -> Shot {
    let flashes = listed(count, |flash| format!("{{frame: {}}}", 10 * flash));
    Shot::new(&format!("{SMALL}\nframes: 1,{}\nevents: {{lightning: [{flashes}]}}", 10 * count))
}

fn lamps(count: usize) -> Shot {
    let lamps = listed(count, |lamp| format!("{{position_m: [{}, 5, -{}]}}", lamp % 10 * 8, lamp / 10 * 8 + 10));
    Shot::new(&format!("{SMALL}\nsun: {{elevation_deg: -30}}\nlamps: [{lamps}]"))
}

fn voxels(count: usize) -> Shot {
    let shot = Shot::new(&format!("{SMALL}\nvolumes: [{{file: grid.vol, extinction_per_m: 0.05}}]"));
    let header = [1, 100, 100, count as i32 / 10_000, 1].map(i32::to_le_bytes);
    let corners = [-50.0, 0.0, -300.0, 50.0, 100.0, -200.0].map(f32::to_le_bytes);
    let values = (0..count).flat_map(|voxel| ((voxel % 7) as f32 / 7.0).to_le_bytes());
    let bytes = [b"VOL\x03", header.as_flattened(), corners.as_flattened()].concat().into_iter().chain(values);
    fs::write(shot.folder().join("grid.vol"), bytes.collect::<Vec<_>>()).unwrap();
    shot
}

pub fn tenfold(report: &mut Report) {
    let jobs = [
        ("frames", 20, frames as fn(usize) -> Shot),
        ("keys", 5_000, keys),
        ("events", 400, events),
        ("lamps", 100, lamps),
        ("voxels", 10_000_000, voxels),
    ];
    for (name, usual, job) in jobs {
        let [small, large] = [usual, 10 * usual].map(|count| job(count).run(""));
        report.note(format!("{usual} {name}: {:.2} s, {:.2} GiB", small.seconds, small.peak_gib()));
        report.at_most("time for ten times as many", large.seconds / small.seconds, 10.0);
        report.at_most("memory for ten times as many", large.peak_gib() / small.peak_gib(), 10.0);
    }
}
