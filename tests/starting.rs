//! A new user's first steps, and a program's.

mod common;

use std::fs;

use common::Shot;

#[test]
fn every_template_starts_a_commented_shot_that_needs_no_checkout() {
    let folder = Shot::new("");
    let list = folder.say("new --list").unwrap();
    assert!(list.lines().count() > 50);
    for name in list.lines().filter_map(|line| line.split(' ').next()) {
        folder.say(&format!("new été#{name} --template {name}")).unwrap();
        assert!(
            fs::read_to_string(folder.folder().join(format!("été#{name}.yaml"))).unwrap().contains("#   welkin check")
        );
        folder.say(&format!("check été#{name}.yaml")).unwrap();
    }
    assert!(folder.say("new shot").unwrap_err().contains("shot.yaml is there already"));
    assert!(folder.say("new a --template cumulos").unwrap_err().contains("did you mean cumulus?"));
}

#[test]
fn completions_and_the_manual_have_every_command() {
    let folder = Shot::new("");
    for words in ["completions bash", "completions zsh", "completions fish", "man"] {
        let text = folder.say(words).unwrap();
        assert!(["render", "farm", "audio"].iter().all(|command| text.contains(command)), "{words}");
    }
    folder.say("man --out pages").unwrap();
    assert!(fs::read_to_string(folder.folder().join("pages/welkin-farm-slurm.1")).unwrap().contains("retries"));
}

#[test]
fn the_library_writes_the_commands_bytes() {
    let folder = Shot::new("frames: 4-9\nrender: {size: [16, 8], quality: draft}");
    let path = |name: &str| folder.folder().join(name);
    let mut shot = welkin::Shot::load(path("shot.yaml"), &["sun.elevation_deg=90"]).unwrap();
    let frame = shot.evaluate(shot.frames()[1]).unwrap();
    let image = shot.render(&frame).unwrap();
    assert_eq!((frame.number(), frame.sun_direction().unwrap()[1], image.size()), (5, 1.0, [16, 8]));
    assert_eq!(image.channel("A"), Some(&[1.0; 128][..]));
    image.write_exr(path("own.exr")).and_then(|()| image.write_png(path("own.png"))).unwrap();
    folder.say("render shot.yaml --frames 5 --set sun.elevation_deg=90 --out theirs.exr --png").unwrap();
    for ending in ["exr", "png"] {
        assert!(
            fs::read(path(&format!("own.{ending}"))).unwrap() == fs::read(path(&format!("theirs.{ending}"))).unwrap()
        );
    }
    let error = welkin::Shot::load(path("shot.yaml"), &["fps=-1"]).err().unwrap().to_string();
    assert!(error.contains("fps") && shot.evaluate(i32::MAX).is_err(), "{error}");
}
