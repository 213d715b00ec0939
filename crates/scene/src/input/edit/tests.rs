use crate::input::{Control, Ease, Edit};
use crate::sequence::{Overrides, Sequence};

const TEXT: &str = "\
# A shot.
frames: 1-20
camera: {look_at_m: [0, 5, -9], fov_x_deg: 50} # Wide.
moon: none
weather:
  # Fair.
  intensity: 0.2 # For now.
clouds:
  - type: cumulus # Low.
    coverage: 0.3
objects:
  - {box_m: [[0, 0, 0], [1, 1, 1]], material: &grey {color: 0.3}}
  - {box_m: [[2, 0, 0], [3, 1, 1]], material: *grey}
tracks:
  # It runs.
  cloud_phase: {1: 0, 20: 60}
  clouds[0].base_m:
    - {frame: 1, value: 900, ease: smooth} # First.
    - {frame: 20, value: 1000}
";

fn load(text: &str) -> Sequence {
    Sequence::from_text("shot.yaml", text, &Overrides::default()).unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}

fn edited(text: &str, path: &str, edit: impl Fn(&Control) -> Edit) -> String {
    edit(&load(text).controls().get(path)).apply(text).unwrap()
}

#[test]
fn a_change_touches_only_its_own_words() {
    let cases: [(&str, &[f64], &str, &str); 9] = [
        ("weather.intensity", &[0.5], "0.2 # For", "0.5 # For"),
        ("camera.fov_x_deg", &[35.0], "fov_x_deg: 50", "fov_x_deg: 35"),
        ("camera.azimuth_deg", &[12.5], "look_at_m: [0, 5, -9], fov_x_deg: 50", "fov_x_deg: 50, azimuth_deg: 12.5"),
        ("clouds.0.seed", &[4.0], "0.3\nobjects", "0.3\n    seed: 4\nobjects"),
        ("weather.wind.speed_m_s", &[3.0], "now.\n", "now.\n  wind.speed_m_s: 3\n"),
        ("objects.1.material.roughness", &[0.1], "*grey", "{<<: *grey, roughness: 0.1}"),
        ("cloud_phase", &[7.0], "20: 60", "20: 60, 5: 7"),
        ("clouds.0.base_m", &[950.0], "1000}\n", "1000}\n    - {frame: 5, value: 950}\n"),
        ("time_of_day", &[1775.0], "1000}\n", "1000}\ntime_of_day: \"17:45\"\n"),
    ];
    for (path, numbers, old, new) in cases {
        for ending in ["\n", "\r\n"] {
            let text = edited(&TEXT.replace('\n', ending), path, |control| control.set(5, numbers));
            assert_eq!(text, TEXT.replace(old, new).replace('\n', ending), "{path}");
            assert_eq!(load(&text).controls().get(path).numbers(5).unwrap(), numbers, "{path}");
        }
    }
}

#[test]
fn every_key_that_holds_numbers_can_be_written_back() {
    let sequence = load(TEXT);
    let mut written = 0;
    for control in sequence.controls().all().iter().filter(|control| control.rivals.is_empty()) {
        let Some(numbers) = control.numbers(1) else { continue };
        let keyed = control.key.is_trackable().then(|| control.set_keyframe(1, Some(&numbers)));
        for edit in keyed.into_iter().chain([control.set(1, &numbers)]) {
            let text = edit.apply(TEXT).unwrap();
            // A rule between keys may refuse one that was fine as a default.
            match Sequence::from_text("shot.yaml", &text, &Overrides::default()) {
                Ok(sequence) => {
                    assert_eq!(sequence.controls().get(&control.path).numbers(1).unwrap(), numbers, "{text}")
                }
                Err(errors) => assert!(
                    !["YAML", "twice", "no such"].iter().any(|word| errors.to_string().contains(word)),
                    "{errors}\n{text}"
                ),
            }
            written += 1;
        }
    }
    assert!(written > 150, "{written}");
}

#[test]
fn keyframes_and_items_come_and_go() {
    let plain = "frames: 1-9 # All.\nlamps: []\n";
    let mut text = edited(plain, "weather.intensity", |control| control.set_keyframe(1, Some(&[0.2])));
    text = edited(&text, "weather.intensity", |control| control.set(9, &[0.6]));
    assert_eq!(text, format!("{plain}tracks:\n  weather.intensity: {{1: 0.2, 9: 0.6}}\n"));
    for frame in [1, 9] {
        text = edited(&text, "weather.intensity", |control| control.set_keyframe(frame, None));
    }
    for item in ["{position_m: [0, 3, 0]}", "{position_m: [0, 4, 0]}"] {
        text = edited(&text, "lamps", |control| control.add_item(item));
    }
    let sequence = load(&edited(&text, "lamps.0", |control| control.remove()));
    let controls = sequence.controls();
    assert_eq!((controls.keyed_frames(), controls.get("weather.intensity").numbers(1)), (vec![], Some(vec![0.6])));
    assert_eq!(
        (controls.get("lamps").children().len(), controls.get("lamps.0.position_m").numbers(1).unwrap()[1]),
        (1, 4.0)
    );
}

#[test]
fn the_comments_of_what_is_taken_out_stay() {
    let text = edited(TEXT, "clouds.0", |control| control.remove());
    assert!(load(&text).controls().get("clouds").children().is_empty());
    let sky = "# Not taken.\nweather: {type: fog} # Nor this.\ncamera: {fov_x_deg: 9}\nclouds:\n  - type: cirrus\n";
    let other = Edit::adopt(&["clouds", "weather", "moon"], sky).apply(TEXT).unwrap();
    for comment in ["# A shot.", "# Wide.", "# Fair.", "# For now.", "# Low.", "# It runs.", "# First."] {
        assert!([&text, &other].iter().all(|text| text.matches(comment).count() == 1), "{comment}\n{text}\n{other}");
    }
    let (sequence, ending) = (load(&other), "clouds:\n  - type: cirrus\n");
    assert!(other.ends_with(ending) && other.contains("weather: {type: fog}\n") && !other.contains("# No"), "{other}");
    let get = |path| sequence.controls().get(path);
    assert!(get("moon").has_value() && !get("clouds.0.base_m").has_value() && get("cloud_phase").track().is_some());
    assert_eq!(get("camera.fov_x_deg").numbers(1), Some(vec![50.0]));
}

#[test]
fn an_items_tracks_go_with_it_when_it_is_copied_or_removed() {
    let text = "lamps: [{flux_lm: 1}, {flux_lm: 2, repeat: {count: 3}}, {}]\nlamps.2.flux_lm: 3\n\
        tracks:\n  lamps.0.radius_m: {1: 1, 9: 2}\n  lamps[1].radius_m: {1: 3, 9: 4}\n";
    let sequence = load(text);
    let copy = sequence.controls().get("lamps").duplicate(1, ".".as_ref());
    let text = copy.iter().fold(text.to_owned(), |text, edit| edit.apply(&text).unwrap());
    let text = edited(&text, "lamps.0", |control| control.remove());
    let sequence = load(&text);
    let lamp = |lamp: &Control| ["flux_lm", "radius_m"].map(|name| lamp.get(name).numbers(9).unwrap()[0]);
    let lamps: Vec<_> = sequence.controls().get("lamps").children().iter().map(lamp).collect();
    assert_eq!(lamps, [[2.0, 4.0], [3.0, 0.05], [2.0, 4.0]], "{text}");
    assert_eq!(sequence.controls().get("lamps.2.repeat.count").numbers(1), Some(vec![3.0]));
}

#[test]
fn a_keyframe_moves_and_eases_in_either_form() {
    let bezier = Ease::Bezier([0.5, 0.0, 0.25, 1.0]);
    for path in ["cloud_phase", "clouds.0.base_m"] {
        let mut text = edited(TEXT, path, |control| control.move_keyframe(1, 4));
        assert_eq!(text.len(), TEXT.len(), "{text}");
        for ease in [bezier, Ease::Step] {
            text = edited(&text, path, |control| control.ease_keyframe(4, ease));
            let sequence = load(&text);
            let keyframes = &sequence.controls().get(path).track().unwrap().keyframes;
            assert_eq!(
                keyframes.iter().map(|key| (key.frame, key.ease)).collect::<Vec<_>>(),
                [(4, ease), (20, Ease::Linear)]
            );
        }
        assert!(text.contains("} # First.") && text.contains("  # It runs."), "{text}");
    }
}

#[test]
fn every_list_takes_a_new_item() {
    let text = "terrain: {}\nclouds: [{type: cumulus, mask: {strokes: [{}]}}]\nobjects: [{plane_m: [1, 1]}]\ntrails: [{points: [{}, {}]}]\n";
    let sequence = load(text);
    // Only a model has parts, and a loop starts from its file.
    for list in
        sequence.controls().all().iter().filter(|list| list.can_add() && !["parts", "loops"].contains(&list.name()))
    {
        let added = list.add_usual_item(1).apply(text).unwrap();
        assert_eq!(load(&added).controls().get(&list.path).children().len(), list.children().len() + 1);
    }
}

#[test]
fn a_list_that_grows_keeps_its_lines_short() {
    for start in [
        "clouds: [{type: cumulus}] # Mine.\n",
        "clouds:\n  - {type: cumulus} # Mine.\n",
        "clouds:\n  - type: cumulus # Mine.\n",
    ] {
        let mut text = start.to_owned();
        for (seed, list) in (0..12).zip(["clouds.0.heroes", "clouds.0.heroes", "clouds.0.clearings"].iter().cycle()) {
            let item = if list.ends_with("heroes") {
                format!("{{position_m: [1234, -5678], centred: true, seed: {seed}}}")
            } else {
                format!("{{radius_m: 1{seed}}}")
            };
            text = edited(&text, list, |control| control.add_item(&item));
        }
        text = edited(&text, "clouds.0.heroes.2", |control| control.remove());
        text = edited(&text, "clouds.0.heroes.5.age", |control| control.set(1, &[0.25]));
        assert!(text.lines().all(|line| line.len() < 150) && text.contains("# Mine."), "{text}");
        assert_eq!(load(&text).controls().get("clouds.0.heroes.5.seed").numbers(1), Some(vec![9.0]));
    }
}

#[test]
fn the_first_line_of_a_block_can_go() {
    let text = "camera:\n  look_at_m: [0, 5, -9]\n  roll_deg: 1\nclouds:\n  - heroes:\n      - pixel: {x: 900, y: 99}\n        seed: 2\n\
        tracks:\n  cloud_phase:\n    1: 0\n    5: 1\n    9: 2\n";
    let text = edited(text, "camera.azimuth_deg", |control| control.set(1, &[5.0]));
    let text = edited(&text, "clouds.0.heroes.0.position_m", |control| control.set(1, &[0.0, -9000.0]));
    let text = edited(&text, "cloud_phase", |control| control.set_keyframe(1, None));
    let expected = "camera:\n  roll_deg: 1\n  azimuth_deg: 5\nclouds:\n  - heroes:\n      - seed: 2\n        position_m: [0, -9000]\n\
        tracks:\n  cloud_phase:\n    5: 1\n    9: 2\n";
    assert_eq!(text, expected);
}
