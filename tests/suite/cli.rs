//! The real binary, driven in scratch folders as a user would drive it.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::common::{BINARY, Checked, ROOT, assert_no_fault, finish_within};
use crate::scratch::{Run, Scratch, assert_says, finish};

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
fn stats_end_with_the_count_of_discarded_nans() {
    let run = Scratch::new().run("render shot.yaml --stats", 0);
    let last_row: Vec<_> = run.stderr.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(last_row, ["discarded", "NaNs", "0"], "{}", run.stderr);
}

#[test]
#[should_panic(expected = "were not finite")]
fn the_warning_of_a_discarded_nan_fails_a_test() {
    assert_no_fault(b"warning: frame 1: 3 values were not finite and were discarded");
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
fn an_unwritable_output_is_found_before_rendering() {
    let scratch = Scratch::new();
    let days_of_work = "render shot.yaml --out shot.yaml/f.####.exr --size 4000x4000 --samples 60000";
    let output = finish_within(&mut scratch.command(days_of_work), Duration::from_secs(30)).expect("it is rendering");
    assert_eq!(output.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&output.stderr), &["cannot write", "f.0001.exr"]);
}

#[test]
fn two_runs_on_the_same_frames_both_finish() {
    let scratch = Scratch::new();
    let twins = [(); 2].map(|()| scratch.command("render shot.yaml --frames 1-12").spawn().unwrap());
    for output in twins.map(|twin| twin.wait_with_output().unwrap()) {
        assert!(output.status.success());
        assert_no_fault(&output.stderr);
    }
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

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader};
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
            assert_no_fault(&output.stderr);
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
    let root = Path::new(ROOT);
    let entries = ["scenes", "sequences"].iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    for example in entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("yaml".as_ref())) {
        let output = Command::new(BINARY).arg("check").arg(example).checked();
        assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
