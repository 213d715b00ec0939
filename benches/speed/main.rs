//! Times the real binary against its targets: `cargo bench [-- NAME…]`. Most figures are ratios within one run, so
//! that they hold on any machine that is otherwise idle. It exits 1 if a target is missed.

#[path = "../../tests/common/mod.rs"]
mod common;
mod convergence;
mod directed;
mod film;
mod growth;
mod preview;
mod scaling;
mod sets;
mod storm;
mod weather;

use std::process::ExitCode;
use std::sync::LazyLock;

use common::{Run, Shot};

const VIEW: &str = "\
render: {size: [640, 360]}
ground: {albedo: 0.15}
camera: {azimuth_deg: 70, elevation_deg: 18, fov_x_deg: 70}";
const AFTERNOON: &str = "sun: {azimuth_deg: 180, elevation_deg: 40}";
/// Just out of view, as the disc would outweigh every other pixel.
const SUNSET: &str = "sun: {azimuth_deg: 120, elevation_deg: 2}";
const CUMULUS: &str = "clouds: [{type: cumulus, coverage: 0.4}]";
const OVERCAST: &str = "weather: {intensity: 0.4}";

fn scene(sun: &str, clouds: &str) -> Shot {
    Shot::new(&[VIEW, sun, clouds].join("\n"))
}

fn cumulus() -> Shot {
    scene(AFTERNOON, CUMULUS)
}

/// The cumulus field with default settings, which several benchmarks compare with.
static USUAL: LazyLock<Run> = LazyLock::new(|| cumulus().run(""));

type Bench = fn(&mut Report);

const BENCHES: &[(&str, Bench)] = &[
    ("simd", scaling::simd),
    ("threads", scaling::threads),
    #[cfg(unix)]
    ("serial_share", scaling::serial_share),
    ("convergence_cumulus", |report| convergence::race(report, &cumulus(), Some(&USUAL), 4096)),
    ("convergence_overcast", |report| convergence::race(report, &scene(AFTERNOON, OVERCAST), None, 2048)),
    ("convergence_sunset", |report| convergence::race(report, &scene(SUNSET, CUMULUS), None, 4096)),
    ("night", scaling::night),
    ("set_cost", sets::under_clouds),
    ("sea_and_land", sets::sea_and_land),
    ("lamps", sets::lamps),
    ("triangles", sets::triangles),
    ("storm", storm::rain_and_bolt),
    ("directed", directed::against_cumulus),
    ("year", weather::year),
    ("layers", film::layers),
    ("deep", film::deep),
    ("16k", film::huge_probe),
    ("preview", preview::moving_view),
    ("tenfold", growth::tenfold),
    ("pixels", scaling::pixels),
    ("frame_number", scaling::frame_number),
    ("1080p_draft", |report| scaling::full_hd(report, "draft", "a few seconds")),
    ("1080p_production", |report| scaling::full_hd(report, "production", "30 CPU-seconds")),
];

#[derive(Default)]
struct Report {
    misses: usize,
}

impl Report {
    fn note(&self, line: String) {
        println!("  {line}");
    }

    fn at_least(&mut self, name: &str, figure: f64, target: f64) {
        self.judge(format!("{name}: {figure:.2}, target at least {target}"), figure >= target);
    }

    fn at_most(&mut self, name: &str, figure: f64, target: f64) {
        self.judge(format!("{name}: {figure:.2}, target at most {target}"), figure <= target);
    }

    fn judge(&mut self, line: String, met: bool) {
        self.misses += usize::from(!met);
        self.note(format!("{line}: {}", if met { "met" } else { "MISSED" }));
    }
}

fn main() -> ExitCode {
    let (flags, filters): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    // `cargo test --all-targets` runs this too, without the flag and without full optimisation.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let is_chosen = |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    let chosen: Vec<_> = BENCHES.iter().filter(|(name, _)| is_chosen(name)).collect();
    if chosen.is_empty() {
        eprintln!("no such benchmark; there are {:?}", BENCHES.iter().map(|(name, _)| name).collect::<Vec<_>>());
        return ExitCode::from(2);
    }
    let mut report = Report::default();
    for (name, bench) in chosen {
        println!("{name}");
        bench(&mut report);
    }
    ExitCode::from(u8::from(report.misses > 0))
}
