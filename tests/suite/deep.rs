//! Deep files on disk. `tests/pipeline` reads their samples back with OpenEXR's own library.

use std::fs;

use crate::scratch::{SHOT, Scratch, assert_says};

const DEEP: &str = "out/shot.deep.0001.exr";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "shot.yaml",
        format!("{SHOT}volumes: [{{sphere: {{centre_m: [0, 3, -20], radius_m: 5}}, noise: {{}}}}]"),
    );
    scratch
}

#[test]
fn it_is_the_same_from_any_threads_vectors_or_bands_and_leaves_the_beauty_alone() {
    let scratch = scratch();
    let shot = "shot.yaml --frames 1 --deep";
    scratch.run(&format!("render {shot}"), 0);
    let files = scratch.files("out");
    assert_eq!(scratch.names("out"), ["shot.0001.exr", "shot.deep.0001.exr"]);
    scratch.run("render shot.yaml --frames 1 --out flat.exr", 0);
    assert_eq!(scratch.channel("flat.exr", "G"), scratch.channel("out/shot.0001.exr", "G"));
    assert_eq!(scratch.header("flat.exr").channels, scratch.header("out/shot.0001.exr").channels);

    for band in ["1/2", "2/2"] {
        scratch.run(&format!("render {shot} --band {band} --out bands/"), 0);
    }
    scratch.run(&format!("farm merge {shot} --bands 2 --out bands/"), 0);
    assert!(scratch.files("bands") == files);
    scratch.run(&format!("render {shot} --threads 1 --simd scalar --out scalar/"), 0);
    assert!(scratch.files("scalar") == files);
}

#[test]
fn resume_keeps_a_whole_one_and_makes_any_other_again() {
    let scratch = scratch();
    let render = || scratch.run("render shot.yaml --frames 1 --deep --resume", 0).stdout;
    render();
    let whole = fs::read(scratch.path(DEEP)).unwrap();
    assert_eq!(render(), "");
    let mut flipped = whole.clone();
    flipped[whole.len() - 40] ^= 1;
    for damaged in [&whole[..whole.len() - 9], &whole[..100], &flipped, &[]] {
        scratch.write(DEEP, damaged);
        scratch.run("farm status shot.yaml --frames 1 --deep", 1);
        assert!(render().contains("shot.deep.0001.exr") && fs::read(scratch.path(DEEP)).unwrap() == whole);
    }

    // A crop sets both files aside, and they come back without rendering.
    scratch.run("render shot.yaml --frames 1 --deep --crop 0,0,8,8", 0);
    assert_eq!(render(), "");
    assert!(fs::read(scratch.path(DEEP)).unwrap() == whole);

    fs::write(scratch.path("out/shot.deep.0002.exr"), "a compositor's").unwrap();
    assert_says(&scratch.run("render shot.yaml --deep", 2).stderr, &["shot.deep.0002.exr", "not written by Welkin"]);
}
