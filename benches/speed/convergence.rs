//! How much sooner production reaches a given error than reference does. A reference frame that clean takes hours, so
//! it is rendered only in crops, which have the whole frame's pixels.

use rayon::prelude::*;

use crate::Report;
use crate::common::{Estimate, Picture, Run, Shot, mean, mean_square_difference};

const SIZE: [usize; 2] = [640, 360];
/// The RMS error in luminance, over the RMS luminance.
const ERROR: f64 = 0.03;
/// For each pixel of the crops that give reference's noise and speed.
const TIMED_SAMPLES: u32 = 64;
/// Multiplies the samples of the crops that judge production, for a slower and surer figure.
const TRUTH_VARIABLE: &str = "WELKIN_BENCH_TRUTH";
/// What production is tried with, cheapest first.
const EFFORTS: [&str; 2] = ["", "--set render.noise=0.015"];

/// `truth_samples` is for each pixel, and each of two seeds, of the crops that judge production. `usual` is the shot with
/// default settings, if that is already rendered.
pub fn race(report: &mut Report, shot: &Shot, usual: Option<&Run>, truth_samples: u32) {
    let reference_seconds = reference_seconds(report, shot);
    let factor = std::env::var(TRUTH_VARIABLE).map_or(1, |text| text.parse().expect("the factor is a whole number"));
    let truth = reference_crops(shot, 34, 4, truth_samples * factor);
    for effort in EFFORTS {
        let mut fresh = None;
        let run = usual.filter(|_| effort.is_empty()).unwrap_or_else(|| fresh.insert(shot.run(effort)));
        let square = square_error(&run.frames[0], &truth);
        let [low, error, high] =
            [-1.0, 0.0, 1.0].map(|side| 100.0 * (square.mean + side * square.error).max(0.0).sqrt());
        let effort = if effort.is_empty() { "default" } else { effort };
        report.note(format!("production, {effort}: {error:.1}% error ({low:.1} to {high:.1}) in {:.1} s", run.seconds));
        if square.mean <= ERROR * ERROR {
            // Luck must not pass for a result.
            if square.error > ERROR * ERROR / 2.0 {
                let fix = format!("set {TRUTH_VARIABLE} above {factor}");
                report.judge(format!("the reference crops are too noisy to confirm 3% error ({fix})"), false);
            }
            return report.at_least("times sooner to 3% error", reference_seconds / run.seconds, 30.0);
        }
    }
    report.judge("production does not reach 3% error".into(), false);
}

/// Square crops on a Fibonacci lattice, each from two seeds. A crop keeps only one thread busy, so several run at once.
fn reference_crops(shot: &Shot, count: usize, side: usize, samples: u32) -> Vec<[Run; 2]> {
    let crop = |index: usize| {
        let place = [(0.5 + index as f64 * 0.618_034).fract(), (index as f64 + 0.5) / count as f64];
        // On the grid of crops, so that no pixels are traced beyond the edges.
        let [x, y] = [0, 1].map(|axis| (place[axis] * (SIZE[axis] / side) as f64) as usize * side);
        let flags = format!("--quality reference --threads 1 --crop {x},{y},{side},{side} --samples {samples}");
        [1, 2].map(|seed| shot.run(&format!("{flags} --seed {seed}")))
    };
    (0..count).into_par_iter().with_max_len(1).map(crop).collect()
}

/// The true picture's mean square. The product of two seeds is free of their noise.
fn mean_square(crops: &[[Run; 2]]) -> f64 {
    let products =
        |[a, b]: &[Run; 2]| mean(a.frames[0].luminance.iter().zip(&b.frames[0].luminance).map(|(a, b)| a * b));
    mean(crops.iter().map(products))
}

/// Extrapolated with variance as 1/samples. Reference is granted free bakes and perfect use of every core.
fn reference_seconds(report: &Report, shot: &Shot) -> f64 {
    const SIDE: usize = 16;
    let crops = reference_crops(shot, 21, SIDE, TIMED_SAMPLES);
    let variance = mean(crops.iter().map(|[a, b]| mean_square_difference(&a.frames[0], &b.frames[0]) / 2.0));
    let noise = (variance / mean_square(&crops)).sqrt();
    let factor = (noise / ERROR) * (noise / ERROR);
    let crop_seconds = mean(crops.iter().flatten().map(|run| run.stage_seconds("camera paths")));
    let frame_seconds = crop_seconds * (SIZE[0] * SIZE[1]) as f64 / (SIDE * SIDE * rayon::current_num_threads()) as f64;
    report.note(format!(
        "reference: {:.1}% noise at {TIMED_SAMPLES} samples, so 3% takes {:.0} samples and {:.0} s",
        100.0 * noise,
        factor * f64::from(TIMED_SAMPLES),
        factor * frame_seconds
    ));
    factor * frame_seconds
}

/// Relative. With two seeds a and b of the truth, (x − a)(x − b) averages to x's square error, without their noise.
fn square_error(picture: &Picture, truth: &[[Run; 2]]) -> Estimate {
    let scale = mean_square(truth);
    let of_crop = |[a, b]: &[Run; 2]| {
        let pixels = a.frames[0].pixels().zip(&b.frames[0].luminance);
        mean(pixels.map(|(([x, y], a), b)| {
            let ours = picture.luminance[y * SIZE[0] + x];
            (ours - a) * (ours - b) / scale
        }))
    };
    Estimate::of(&truth.iter().map(of_crop).collect::<Vec<_>>())
}
