//! How a frame's cost follows the lanes, the threads, the pixels and its number. Times are of the whole process.

use crate::{Report, USUAL, cumulus};

/// The best time of each set of flags on the cumulus field. They take turns, so that a busy spell slows both.
fn best_seconds(report: &Report, shared: &str, rivals: [&str; 2], rounds: usize) -> [f64; 2] {
    let (shot, mut best) = (cumulus(), [f64::INFINITY; 2]);
    for _ in 0..rounds {
        for (best, flags) in best.iter_mut().zip(rivals) {
            *best = best.min(shot.run(&format!("{shared} {flags}")).seconds);
        }
    }
    report.note(format!("{shared}: {:.2} s with {}, {:.2} s with {}", best[0], rivals[0], best[1], rivals[1]));
    best
}

/// The time with these flags over that with none.
fn relative_cost(report: &Report, flags: &str) -> f64 {
    let (usual, seconds) = (USUAL.seconds, cumulus().run(flags).seconds);
    report.note(format!("{usual:.1} s as it is, {seconds:.1} s with {flags}"));
    seconds / usual
}

pub fn simd(report: &mut Report) {
    let shared = "--quality reference --size 192x108 --samples 64";
    let [scalar, auto] = best_seconds(report, shared, ["--simd scalar", "--simd auto"], 1);
    report.at_least("speed over scalar", scalar / auto, 2.5);
}

pub fn threads(report: &mut Report) {
    let shared = "--quality reference --size 256x144 --samples 48";
    let [one, two] = best_seconds(report, shared, ["--threads 1", "--threads 2"], 2);
    report.at_least("speed of two threads over one", one / two, 1.85);
}

/// While one of two threads works alone the other is idle, so the idle time is the serial time.
#[cfg(unix)]
pub fn serial_share(report: &mut Report) {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let cpu_seconds = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
        (usage.user_time() + usage.system_time()).num_milliseconds() as f64 / 1e3
    };
    let before = cpu_seconds();
    let seconds = cumulus().run("--size 1920x1080 --set render.filter=film --threads 2").seconds;
    let busy = cpu_seconds() - before;
    report.note(format!("{seconds:.1} s on two threads, and {busy:.1} CPU-seconds"));
    report.at_most("per cent of the work that is serial", 100.0 * (2.0 * seconds - busy) / busy, 2.0);
}

pub fn pixels(report: &mut Report) {
    let quarter = relative_cost(report, "--size 320x180");
    report.at_most("cost of four times the pixels", 1.0 / quarter, 4.0);
}

pub fn night(report: &mut Report) {
    let night = "--set sun.elevation_deg=-40 --set aurora.intensity=0.7 --set moon.azimuth_deg=180 \
                 --set moon.elevation_deg=40 --set moon.age_days=11";
    let cost = relative_cost(report, night);
    report.at_most("cost of aurora, moon and stars over the sun", cost, 1.5);
}

pub fn frame_number(report: &mut Report) {
    // So fast a rate keeps the same clouds in view, and other clouds would cost more or less.
    let shared = "--quality draft --size 480x270 --set frames=1-10000 --set fps=10000";
    let [first, late] = best_seconds(report, shared, ["--frames 1", "--frames 10000"], 3);
    report.at_most("cost of frame 10000 over frame 1", late / first, 1.1);
}

pub fn full_hd(report: &mut Report, quality: &str, guide: &str) {
    let run = cumulus().run(&format!("--quality {quality} --size 1920x1080 --set render.filter=film"));
    report.note(format!("time: {:.1} s, guide {guide}", run.seconds));
    report.at_most("peak memory in GiB", run.peak_gib(), 2.0);
}
