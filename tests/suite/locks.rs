//! `welkin verify`, and the locked shots of `tests/shots`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::{BINARY, Checked, ROOT};
use crate::scratch::{SHOT, Scratch, assert_says};

fn verify(name: &str) {
    // From the root, so that the pictures of any differences are left in `out`.
    let output = Command::new(BINARY).args(["verify", &format!("tests/shots/{name}.yaml")]).current_dir(ROOT).checked();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

/// A test for each shot, so that they run side by side and fail by name.
macro_rules! locked {
    ($($name:ident)*) => {
        const LOCKED: &[&str] = &[$(stringify!($name)),*];

        mod shots {
            $(
                #[test]
                fn $name() {
                    super::verify(stringify!($name));
                }
            )*
        }
    };
}

locked! {
    aurora blizzard cabin day_to_night directed dry_ice_steps genera imports mountain_lake orbit overcast probe rainbow reference room
    sea severe storm studio sunset wet_street
}

#[test]
fn every_locked_shot_has_a_test() {
    let files = fs::read_dir(Path::new(ROOT).join("tests/shots")).unwrap().map(|entry| entry.unwrap().file_name());
    let names: BTreeSet<String> = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".yaml")?.into())).collect();
    assert_eq!(names, LOCKED.iter().map(ToString::to_string).collect(), "name each shot in `locked!`");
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
