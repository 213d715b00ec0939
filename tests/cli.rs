//! The real binary, driven in scratch folders as a user would drive it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use exr::meta::attribute::{AttributeValue, IntegerBounds, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Compression, LineOrder, read_first_flat_layer_from_file};
use image::{GenericImageView, RgbImage};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_welkin");

/// Sunlit ground under no air, which renders at once: these tests are about files, not light.
const SHOT: &str = "\
frames: 1-3
render: {size: [32, 20], quality: draft}
location: {latitude_deg: 42.44, longitude_deg: -76.48, date: 2013-05-27, time_zone: America/New_York}
time_of_day: \"17:45\"
atmosphere: none
environment: {luminance_cd_m2: 3000}
ground: {albedo: 0.3}
camera: {position_m: [0, 2, 0], azimuth_deg: 0, elevation_deg: 0, fov_x_deg: 60, ev100: 14}
";

/// A folder that holds `shot.yaml`.
struct Scratch(TempDir);

struct Run {
    stdout: String,
    stderr: String,
}

impl Scratch {
    fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        scratch.write("shot.yaml", SHOT);
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> Run {
        finish(&mut self.command(arguments), status)
    }

    /// Every file in a folder, hidden ones too.
    fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
    }

    fn names(&self, folder: &str) -> Vec<String> {
        self.files(folder).into_keys().collect()
    }

    fn modified(&self, name: &str) -> SystemTime {
        fs::metadata(self.path(name)).unwrap().modified().unwrap()
    }

    fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    fn header(&self, name: &str) -> Header {
        exr::meta::MetaData::read_from_file(self.path(name), true).unwrap().headers.remove(0)
    }

    fn channel(&self, name: &str, channel: &str) -> Vec<f32> {
        let channels = read_first_flat_layer_from_file(self.path(name)).unwrap().layer_data.channel_data.list;
        channels.iter().find(|found| found.name == *channel).unwrap().sample_data.values_as_f32().collect()
    }
}

#[track_caller]
fn finish(command: &mut Command, status: i32) -> Run {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{stdout}{stderr}");
    assert!(!stderr.contains("bug in Welkin"), "{command:?}\n{stderr}");
    Run { stdout, stderr }
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is missing from:\n{text}");
    }
}

fn channel_types(header: &Header) -> Vec<(String, SampleType)> {
    header.channels.list.iter().map(|channel| (channel.name.to_string(), channel.sample_type)).collect()
}

#[test]
fn the_locked_shots_still_render_the_same_pixels() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let shots = fs::read_dir(root.join("tests/shots")).unwrap().map(|entry| entry.unwrap().path());
    let shots: Vec<_> = shots.filter(|path| path.extension().is_some_and(|extension| extension == "yaml")).collect();
    assert!(!shots.is_empty());
    // From the root, so that the pictures of any differences are left in `out`.
    let failure = |shot: &PathBuf| {
        let output = Command::new(BINARY).arg("verify").arg(shot).current_dir(root).output().unwrap();
        (!output.status.success()).then(|| String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let failures: Vec<String> = shots.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn with_no_file_the_demo_is_rendered_with_pngs() {
    let scratch = Scratch::new();
    scratch.run("render --frames 1 --size 16x9 --quality draft", 0);
    assert_eq!(scratch.names("out"), ["demo.0001.exr", "demo.0001.png"]);
}

#[test]
fn paths_go_to_stdout_and_plain_progress_to_stderr() {
    let run = Scratch::new().run("render shot.yaml --stats", 0);
    assert_eq!(run.stdout.replace('\\', "/"), "out/shot.0001.exr\nout/shot.0002.exr\nout/shot.0003.exr\n");
    assert_says(&run.stderr, &["frame 2 (2 of 3) took", "evaluate", "peak"]);
    assert!(!run.stderr.contains(['\r', '\x1b']) && !run.stderr.contains("warning"), "{}", run.stderr);
}

#[test]
fn frames_are_named_by_their_token() {
    let scratch = Scratch::new();
    scratch.run("render shot.yaml --frames -2--1,10000 --out new/é/f.%04d.exr", 0);
    assert_eq!(scratch.names("new/é"), ["f.-001.exr", "f.-002.exr", "f.10000.exr"]);
    assert_says(&scratch.run("render shot.yaml --frames 7 --out one/f.#.exr", 0).stderr, &["warning", "####"]);
    scratch.run("render shot.yaml --frames 7 --out one/still.exr", 0);
    scratch.run("render shot.yaml --frames 7 --out one/", 0);
    assert_eq!(scratch.names("one"), ["f.7.exr", "shot.0007.exr", "still.exr"]);
}

#[test]
fn bad_usage_exits_2_with_a_fix_and_writes_nothing() {
    let scratch = Scratch::new();
    let cases = [
        ("render shot.yaml --out flat.exr", "flat.####.exr"),
        ("render shot.yaml --out f.####.png", "--png"),
        ("render shot.yaml --layers cloud", "clouds"),
        ("verify shot.yaml --backend gpu", "only `render` can use the GPU"),
        ("render shot.yaml --size 1920", "1920x1080"),
        ("render shot.yaml --size 0x0", "size"),
        ("render shot.yaml --crop -1,0,4,4", "negative"),
        ("render shot.yaml --crop 30,0,4,4", "crop"),
        ("render shot.yaml --samples 0", "samples"),
        ("render shot.yaml --threads 0", "--threads"),
        ("render shot.yaml --qualty draft", "--quality"),
        ("render shot.yaml --contact-sheet render.sed=1..3", "did you mean render.seed?"),
        ("render shot.yaml --contact-sheet clouds.0.seed=1..3", "give clouds first"),
        ("render shot.yaml --contact-sheet ground.altitude_m=0..5", "below the ground"),
        ("render shot.yaml --contact-sheet render.seed=1..3 --resume", "--resume"),
        ("render shot.yaml --contact-sheet render.seed=1..3 --crop 0,0,4,4", "--crop"),
        ("render shot.yaml --contact-sheet render.seed=1..3 --size 9000x9000", "smaller --size"),
        ("render shot.yaml --contact-sheet render.seed=1..3 --out f.exr", ".png"),
        ("render shot.yaml --contact-sheet render.seed=1..3 --out f.####.png", "frame number"),
        ("render gone.yaml", "gone.yaml"),
        ("check shot.yaml --set ground.albedo=7", "ground.albedo"),
        ("check shot.yaml --out flat.exr", "####"),
        ("probe shot.yaml --at 1,nan,3", "three coordinates"),
        ("verify shot.yaml", "--update"),
        ("verify shot.lock --update", "name the shot"),
    ];
    for (arguments, fix) in cases {
        let run = scratch.run(arguments, 2);
        assert_says(&run.stderr, &[fix]);
        assert_eq!(run.stdout, "");
    }
    assert_eq!(scratch.names(""), ["shot.yaml"]);
}

#[test]
fn a_contact_sheet_holds_the_pictures_that_its_labels_give() {
    let scratch = Scratch::new();
    let flags = "--size 48x30 --frames 2,1 --set camera.ev100=13";
    let run = scratch.run(&format!("render shot.yaml {flags} --contact-sheet ground.albedo=0..1x0.5"), 0);
    assert_eq!(run.stdout.replace('\\', "/"), "out/shot.ground.albedo.png\n");
    assert_eq!(scratch.names("out"), ["shot.ground.albedo.png"]);
    let sheet = scratch.picture("out/shot.ground.albedo.png");
    for (albedo, x, y) in [("0", 8, 32), ("0.5", 64, 32), ("1", 8, 94)] {
        scratch.run(&format!("render shot.yaml {flags} --set ground.albedo={albedo} --png"), 0);
        assert!(sheet.view(x, y, 48, 30).to_image() == scratch.picture("out/shot.0002.png"), "{albedo}");
        assert!(sheet.view(x, y + 30, 48, 24).pixels().any(|(_, _, ink)| ink[0] > 128), "{albedo} has no label");
    }

    let run = scratch.run("render shot.yaml --contact-sheet render.seed=1..1 --out out/shot.0002.png", 2);
    assert_says(&run.stderr, &["is the picture of a frame"]);
    for _again in 0..2 {
        scratch.run("render shot.yaml --contact-sheet render.seed=1..1 --samples 1 --out one/", 0);
    }
    assert_eq!(scratch.picture("one/shot.render.seed.png").dimensions(), (384 + 16, 240 + 64));
}

#[test]
fn a_jpeg_shows_what_the_png_does_and_is_mended_on_resume() {
    let scratch = Scratch::new();
    scratch.run("render shot.yaml --png --jpeg", 0);
    let [png, jpeg] = ["png", "jpg"].map(|kind| scratch.picture(&format!("out/shot.0001.{kind}")));
    assert_eq!(png.dimensions(), jpeg.dimensions());
    let errors: Vec<usize> = png.iter().zip(jpeg.iter()).map(|(a, b)| a.abs_diff(*b).into()).collect();
    assert!(errors.iter().all(|&error| error <= 12) && errors.iter().sum::<usize>() < 2 * errors.len());

    let whole = scratch.files("out");
    scratch.write("out/shot.0002.jpg", &whole["shot.0002.jpg"][..100]);
    let run = scratch.run("render shot.yaml --png --jpeg --resume", 0);
    assert_eq!(run.stdout.replace('\\', "/"), "out/shot.0002.jpg\n");
    assert!(scratch.files("out") == whole);
}

#[test]
fn the_header_describes_the_frame() {
    let scratch = Scratch::new();
    scratch.run("render shot.yaml --frames 1001 --set fps=23.976", 0);
    let header = scratch.header("out/shot.1001.exr");
    assert_eq!(channel_types(&header), ["A", "B", "G", "R"].map(|name| (name.into(), SampleType::F16)));
    assert_eq!((header.compression, header.line_order), (Compression::ZIP16, LineOrder::Increasing));

    let (own, shared) = (header.own_attributes, header.shared_attributes);
    let code = shared.time_code.unwrap();
    assert_eq!([code.hours, code.minutes, code.seconds, code.frame], [0, 0, 41, 17]);
    assert_eq!(own.frames_per_second, Some((24000, 1001)));
    assert_eq!(shared.chromaticities.unwrap().white, (0.32168, 0.33767).into());
    assert_eq!(own.other[&b"colorInteropID"[..]], AttributeValue::Text("lin_ap1_scene".into()));
    assert!(own.white_luminance.unwrap() > 0.0);
    assert!(own.capture_date.unwrap().to_string().starts_with("2013:05:27 17:4"));
    assert_eq!(own.utc_offset, Some(4.0 * 3600.0));
    assert_eq!(own.world_to_camera.unwrap()[8..], [0.0, 0.0, -1.0, 0.0, 0.0, -2.0, 0.0, 1.0]);
    assert!(own.world_to_normalized_device.is_some());
}

#[test]
fn a_latlong_is_float_and_has_no_projection_matrix() {
    let scratch = Scratch::new();
    scratch.write("probe.yaml", "atmosphere: none\ncamera: {projection: latlong, ev100: 15}\n");
    scratch.run("render probe.yaml --size 16x8 --quality draft --layers all", 0);
    let header = scratch.header("out/probe.0001.exr");
    assert!(channel_types(&header).contains(&("clouds.A".into(), SampleType::F32)));
    assert_eq!(header.own_attributes.world_to_normalized_device, None);
}

#[test]
fn a_crop_is_a_data_window_with_the_frames_pixels() {
    let scratch = Scratch::new();
    scratch.run("render shot.yaml --frames 1 --out whole.exr", 0);
    scratch.run("render shot.yaml --frames 1 --out crop.exr --crop 5,2,9,17", 0);
    let header = scratch.header("crop.exr");
    assert_eq!(header.data_window(), IntegerBounds::new((5, 2), (9, 17)));
    assert_eq!(header.shared_attributes.display_window, IntegerBounds::from_dimensions((32, 20)));
    let whole = scratch.channel("whole.exr", "G");
    let expected: Vec<f32> = whole.chunks(32).skip(2).take(17).flat_map(|row| &row[5..14]).copied().collect();
    assert_eq!(scratch.channel("crop.exr", "G"), expected);
}

#[test]
fn half_floats_never_overflow_and_the_loss_is_told_once() {
    let scratch = Scratch::new();
    let run = scratch.run("render shot.yaml --set camera.ev100=-8", 0);
    assert_eq!(run.stderr.matches("% of the frame's energy").count(), 1, "{}", run.stderr);
    let values = ["R", "G", "B"].map(|channel| scratch.channel("out/shot.0003.exr", channel)).concat();
    assert_eq!(values.into_iter().fold(0.0, f32::max), 65504.0);
}

#[test]
fn files_are_the_same_bytes_however_they_are_rendered() {
    let scratch = Scratch::new();
    scratch.run("render shot.yaml --png --out a/", 0);
    // Each process orders its hash maps anew, so several runs are needed to catch a header that follows that order.
    for flags in ["--threads 1", "--threads 3", "--simd scalar", "--frames 3,1,2", "", ""] {
        scratch.run(&format!("render shot.yaml --png --out b/ {flags}"), 0);
        assert!(scratch.files("a") == scratch.files("b"), "{flags:?} changed the bytes");
    }
}

#[test]
fn resume_redoes_exactly_the_missing_cut_and_damaged_frames() {
    let scratch = Scratch::new();
    scratch.run("render shot.yaml --frames 1-5", 0);
    let (whole, first_written) = (scratch.files("out"), scratch.modified("out/shot.0001.exr"));
    fs::remove_file(scratch.path("out/shot.0002.exr")).unwrap();
    scratch.write("out/shot.0003.exr", whole["shot.0003.exr"].split_last().unwrap().1);
    let mut damaged = whole["shot.0004.exr"].clone();
    *damaged.iter_mut().nth_back(10).unwrap() ^= 0xff;
    scratch.write("out/shot.0004.exr", damaged);
    scratch.write("out/shot.0005.exr", &whole["shot.0001.exr"]);

    assert_says(&scratch.run("render shot.yaml --frames 1-5 --resume", 0).stderr, &["kept 1 frame; 4 to render"]);
    assert!(scratch.files("out") == whole);
    assert_eq!(scratch.modified("out/shot.0001.exr"), first_written);
}

#[test]
fn resume_redoes_a_frame_when_anything_in_its_file_would_change() {
    let scratch = Scratch::new();
    let rendered =
        |flags: &str| !scratch.run(&format!("render shot.yaml --resume --frames 1 {flags}"), 0).stdout.is_empty();
    for change in
        ["--seed 1", "--set ground.albedo=0.31", "--set fps=25", "--set render.precision=float", "--layers all"]
    {
        assert!(rendered("") && rendered(change), "{change} was not noticed");
    }
    assert!(!rendered("--layers all --threads 1 --simd scalar"));
}

#[test]
fn resume_remakes_missing_cut_and_stale_pngs_without_rendering() {
    let scratch = Scratch::new();
    scratch.run("render shot.yaml --png --crop 3,4,20,10", 0);
    let whole = scratch.files("out");
    fs::remove_file(scratch.path("out/shot.0001.png")).unwrap();
    scratch.write("out/shot.0002.png", &whole["shot.0002.png"][..whole["shot.0002.png"].len() - 20]);
    scratch.write("out/shot.0003.png", &whole["shot.0001.png"]);
    let again = "render shot.yaml --png --crop 3,4,20,10 --resume";
    assert_says(&scratch.run(again, 0).stderr, &["kept 3 frames; 0 to render"]);
    assert!(scratch.files("out") == whole);
    assert_eq!(scratch.run(again, 0).stdout, "");
}

#[test]
fn an_unwritable_output_is_found_before_rendering() {
    let scratch = Scratch::new();
    let days_of_work = "render shot.yaml --out shot.yaml/f.####.exr --size 4000x4000 --samples 60000";
    let (mut child, start) = (scratch.command(days_of_work).spawn().unwrap(), Instant::now());
    while child.try_wait().unwrap().is_none() && start.elapsed() < Duration::from_secs(30) {
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&output.stderr), &["cannot write", "f.0001.exr"]);
}

#[test]
fn two_runs_on_the_same_frames_both_finish() {
    let scratch = Scratch::new();
    let twins = [(); 2].map(|()| scratch.command("render shot.yaml --frames 1-12").spawn().unwrap());
    assert!(twins.map(|twin| twin.wait_with_output().unwrap().status.success()) == [true; 2]);
    assert_eq!(scratch.names("out").len(), 12);
}

#[test]
fn check_shows_the_time_as_understood() {
    let run = Scratch::new().run("check shot.yaml --set time_of_day=1110", 0);
    assert_says(&run.stdout, &["3 frames at 24 fps", "frame 1: 11:06:00 on 2013-05-27 (UTC-04:00)", "frame 3: "]);
}

#[test]
fn probe_prints_a_json_line_for_each_frame() {
    let run = Scratch::new().run("probe shot.yaml --frames -1-1 --at -5,2,-5", 0);
    let reports: Vec<serde_json::Value> = run.stdout.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(reports.iter().map(|report| &report["frame"]).collect::<Vec<_>>(), [-1, 0, 1]);
    assert!(reports[0]["at"].is_object() && reports[0]["sun"]["illuminance_lux"].as_f64().unwrap() > 1e5);
}

#[test]
fn now_prints_the_flags_that_make_the_frame_again() {
    let scratch = Scratch::new();
    let flags = |run: &Run| run.stderr.lines().find_map(|line| line.strip_prefix("--now is ")).unwrap().to_owned();
    let now = scratch.run("probe shot.yaml --now", 0);
    assert_eq!(scratch.run(&format!("probe shot.yaml {}", flags(&now)), 0).stdout, now.stdout);
    let report: serde_json::Value = now.stdout.lines().next().unwrap().parse().unwrap();
    let utc: jiff::Timestamp = report["utc"].as_str().unwrap().parse().unwrap();
    assert!((0..600).contains(&(jiff::Timestamp::now().as_second() - utc.as_second())), "{utc}");

    let now = scratch.run("render shot.yaml --frames 1 --now --out now/", 0);
    scratch.run(&format!("render shot.yaml --frames 1 {} --out again/", flags(&now)), 0);
    assert!(scratch.files("now") == scratch.files("again"));
}

#[test]
fn schema_prints_json_or_the_reference_page() {
    let scratch = Scratch::new();
    let schema: serde_json::Value = scratch.run("schema", 0).stdout.parse().unwrap();
    assert!(schema["properties"]["camera"].is_object());
    assert!(scratch.run("schema --reference", 0).stdout.starts_with('#'));
}

#[test]
fn a_closed_pipe_ends_probe_quietly_and_does_not_end_a_render() {
    let scratch = Scratch::new();
    let closed_pipe = || std::io::pipe().unwrap().1;
    assert_eq!(finish(scratch.command("probe shot.yaml --frames 1-1000").stdout(closed_pipe()), 0).stderr, "");
    finish(scratch.command("render shot.yaml").stdout(closed_pipe()).stderr(closed_pipe()), 0);
    assert_eq!(scratch.names("out").len(), 3);
}

#[test]
fn verify_says_which_frames_differ_and_by_how_much() {
    let scratch = Scratch::new();
    scratch.run("verify shot.yaml --update", 0);
    assert_says(&scratch.run("verify shot.yaml", 0).stdout, &["3 frames matched shot.lock"]);
    assert!(!scratch.path("out").exists());

    let tracked = SHOT.replace("ground: {albedo: 0.3}", "tracks: {ground.albedo: {1: 0.3, 2: 0.15, 3: 0.3}}");
    scratch.write("shot.yaml", tracked);
    let run = scratch.run("verify shot.yaml", 1);
    assert_says(&run.stdout, &["frame 2 differs by ", "% RMS", "shot.difference.0002.png"]);
    assert_says(&run.stderr, &["1 frame did not match shot.lock"]);
    assert_eq!(scratch.names("out"), ["shot.difference.0002.png"]);
    assert_says(&scratch.run("verify shot.yaml --seed 4", 1).stdout, &["seed 0", "seed 4"]);
}

#[test]
fn updating_some_frames_keeps_the_others() {
    let scratch = Scratch::new();
    scratch.run("verify shot.yaml --update", 0);
    let whole = scratch.text("shot.lock");
    fs::remove_file(scratch.path("shot.lock")).unwrap();

    scratch.run("verify shot.yaml --update --frames 3", 0);
    scratch.run("verify shot.yaml --frames 3", 0);
    assert_says(&scratch.run("verify shot.yaml", 1).stdout, &["frame 1 is not in the lock", "frame 2 is not"]);
    scratch.run("verify shot.yaml --update --frames 1-2", 0);
    assert_eq!(scratch.text("shot.lock"), whole);

    scratch.write("shot.yaml", SHOT.replace("1-3", "1-2"));
    assert_says(&scratch.run("verify shot.yaml", 1).stdout, &["frame 3 is in the lock file, but no longer"]);
    scratch.run("verify shot.yaml --update", 0);
    scratch.run("verify shot.yaml", 0);
}

#[test]
fn a_lock_saved_on_windows_is_read_and_a_broken_one_is_explained() {
    let scratch = Scratch::new();
    scratch.run("verify shot.yaml --update", 0);
    let lock = scratch.text("shot.lock");
    scratch.write("shot.lock", format!("\u{feff}{}", lock.replace('\n', "\r\n")));
    scratch.run("verify shot.yaml", 0);

    let cases = [
        ("version: 2\nframes: a new layout\n", "upgrade"),
        ("", "damaged"),
        (&lock[..lock.len() - 10], "damaged"),
        (&lock.replace("  2:", "<<<<<<< HEAD\n  2:"), "damaged"),
    ];
    for (text, problem) in cases {
        scratch.write("shot.lock", text);
        assert_says(&scratch.run("verify shot.yaml", 2).stderr, &["shot.lock", problem]);
        scratch.run("verify shot.yaml --update --frames 1", 2);
        assert_eq!(scratch.text("shot.lock"), text);
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    /// The binary, started by a shell that first runs `setup`.
    fn after(setup: &str, scratch: &Scratch, arguments: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{setup}; exec \"$0\" {arguments}"), BINARY]).current_dir(scratch.path(""));
        command
    }

    #[test]
    fn an_interrupt_leaves_only_whole_frames() {
        for signal in ["INT", "TERM"] {
            let scratch = Scratch::new();
            let mut child = scratch.command("render shot.yaml --frames 1-9999").spawn().unwrap();
            let first_frame = BufReader::new(child.stdout.as_mut().unwrap()).lines().next();
            assert!(first_frame.is_some());
            finish(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]), 0);
            let output = child.wait_with_output().unwrap();
            assert_eq!(output.status.code(), Some(1));
            assert_says(&String::from_utf8_lossy(&output.stderr), &["interrupted", "--resume"]);

            // A temporary file left behind would make this count too high.
            let kept = scratch.names("out").len();
            let run = scratch.run(&format!("render shot.yaml --frames 1-{kept} --resume"), 0);
            assert_says(&run.stderr, &["; 0 to render"]);
        }
    }

    #[test]
    fn a_failed_write_names_the_file_and_keeps_the_old_frames() {
        let scratch = Scratch::new();
        scratch.run("render shot.yaml", 0);
        let before = scratch.files("out");
        let run = finish(&mut after("ulimit -f 1", &scratch, "render shot.yaml --seed 5"), 1);
        assert_says(&run.stderr, &["cannot write out/shot.0001.exr"]);
        assert!(scratch.files("out") == before);
    }

    #[test]
    fn frames_follow_the_umask() {
        let scratch = Scratch::new();
        finish(&mut after("umask 002", &scratch, "render shot.yaml --frames 1"), 0);
        assert_eq!(fs::metadata(scratch.path("out/shot.0001.exr")).unwrap().permissions().mode() & 0o777, 0o664);
    }
}

#[test]
fn every_example_is_valid_and_draws_no_warning() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = ["scenes", "sequences"].iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    for example in entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("yaml".as_ref())) {
        let output = Command::new(BINARY).arg("check").arg(example).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
