use glam::{DVec3, Vec2};
use serde_json::Value;
use welkin_core::math::direction;

use super::*;
use crate::sequence::Overrides;

const SHOT: &str = "\
frames: 1-50
location: {north_yaw_deg: 20, latitude_deg: 65}
camera: {position_m: [3, 20, 5], azimuth_deg: 10, f_stop: 4}
weather: {type: rain}
aurora: {}
terrain: {type: hills}
water: {}
fog: [{type: valley}]
dust: [{}]
contrails: [{}]
clouds:
  - offset_m: [300, 100]
    rotation_deg: 30
    clearings: [{}]
    gaps: [{}]
    heroes: [{position_m: [0, -9000]}, {pixel: {x: 900, y: 200}, width_px: 300, distance_m: 9000}]
lamps: [{position_m: [2, 9, -30]}]
objects: [{box_m: [[8, 0, -60], [12, 5, -54]]}]
volumes: [{box_m: [[0, 30, -90], [9, 39, -80]]}, {sphere: {centre_m: [0, 40, -70]}}]
events: {lightning: [{frame: 30}]}
";
const FRAME: i32 = 30;
const EYE_M: DVec3 = DVec3::new(3.0, 20.0, 5.0);

fn load(text: &str) -> Sequence {
    Sequence::from_text("shot.yaml", text, &Overrides::default()).unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}

fn after(text: &str, edits: &[Edit]) -> Sequence {
    load(&edits.iter().fold(text.to_owned(), |text, edit| edit.apply(&text).unwrap()))
}

fn handle(sequence: &Sequence, subject: Subject) -> Handle {
    *sequence.handles(&sequence.frame(FRAME)).iter().find(|handle| handle.subject == subject).unwrap()
}

fn seen(handle: &Handle) -> DVec3 {
    match handle.place {
        Place::Point(point_m) => (point_m - EYE_M).normalize(),
        Place::Direction(way) => way.normalize(),
    }
}

#[test]
fn every_handle_follows_the_pointer_and_takes_its_new_size() {
    let sequence = load(SHOT);
    let (handles, auto) = (sequence.handles(&sequence.frame(FRAME)), sequence.auto_values(&sequence.frame(FRAME)));
    assert_eq!(handles.len(), 10);
    for before in handles {
        let line = SightLine { origin_m: EYE_M, direction: (seen(&before) + DVec3::new(0.1, 0.02, 0.0)).normalize() };
        let moved = handle(&after(SHOT, &sequence.moved(FRAME, &before, line)), before.subject);
        assert!(seen(&moved).angle_between(line.direction) < 0.003, "{before:?} {moved:?}");
        assert!((moved.reach[1] / before.reach[1] - 1.0).abs() < 0.02, "{before:?} {moved:?}");
        if before.subject.has_size() {
            let sized = handle(&after(SHOT, &sequence.resized(FRAME, &before, &auto, [1.5; 2])), before.subject);
            assert!((sized.reach[0] / before.reach[0] - 1.5).abs() < 0.02, "{before:?} {sized:?}");
        }
        if before.subject.turns() {
            let turned = after(SHOT, &sequence.turned(FRAME, &before, 90.0));
            let rotation = turned.controls().get(&before.subject.path()).get("rotation_deg").numbers(FRAME).unwrap();
            assert!(rotation == [90.0] || rotation == [0.0, -90.0, 0.0], "{rotation:?}");
            assert!(seen(&handle(&turned, before.subject)).angle_between(seen(&before)) < 0.003, "{before:?}");
        }
    }
}

#[test]
fn what_is_added_is_where_the_click_was_even_under_the_weathers_own_clouds() {
    let line = SightLine { origin_m: EYE_M, direction: direction(15.0, 25.0) };
    let start = "frames: 1-50\ncamera: {position_m: [3, 20, 5]}\n";
    for text in [SHOT, start, &format!("{start}weather: {{intensity: 0.7}}\n")] {
        let sequence = load(text);
        for addition in [sequence.add_hero(FRAME, None, line).unwrap(), sequence.add_gap(FRAME, None, line.direction)] {
            let added = after(text, &addition.edits);
            assert!(seen(&handle(&added, addition.subject)).angle_between(line.direction) < 0.003, "{text}");
            assert_eq!(addition.fixes_clouds, text.contains("intensity"));
            assert_eq!(added.controls().get("clouds").children().len(), sequence.frame(FRAME).clouds.len().max(1));
        }
        let flash = sequence.add_flash(FRAME, line, Some(DVec3::new(90.0, 0.0, -2000.0))).unwrap();
        assert!(after(text, &flash.edits).frame(FRAME).lightning.iter().any(|bolt| bolt.to_m.x == 90.0));

        let brush =
            |points: [[f32; 2]; 2], radius| Brush { points: points.map(Vec2::from).into(), radius, adds_cloud: true };
        let painted = after(text, &sequence.paint_frame(FRAME, None, &brush([[0.1, 0.2], [0.4, 0.2]], 0.05)).edits);
        let map = painted.frame(FRAME).clouds[0].openings.mask.clone().unwrap().map;
        assert!(map.at(Vec2::new(0.3, 0.25)) > 0.99 && (map.at(Vec2::new(0.3, 0.4)) - 0.5).abs() < 1e-3);
        assert_eq!(painted.mask_frame(1, None), Some(FRAME));
        let painted = after(text, &sequence.paint_plan(FRAME, None, &brush([[0.0, -9e3], [5e3, -9e3]], 1e3)).edits);
        let layer = &painted.frame(FRAME).clouds[0];
        let on_stage = layer.motion.stage_from_world().transform_point3(DVec3::new(4e3, 0.0, -9e3)).as_vec3();
        assert!(layer.direction.coverage(0.0, Vec2::new(on_stage.x, on_stage.z)) > 0.8);
    }
}

fn assert_alike(ours: &Value, theirs: &Value, path: &str) {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            ours.iter().for_each(|(name, ours)| assert_alike(ours, &theirs[name], &format!("{path} {name}")));
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            ours.iter().zip(theirs).for_each(|(ours, theirs)| assert_alike(ours, theirs, path));
        }
        (Value::Number(ours), Value::Number(theirs)) => {
            let [ours, theirs] = [ours, theirs].map(|number| number.as_f64().unwrap());
            assert!((ours - theirs).abs() <= 1e-3 * ours.abs().max(1.0), "{path}: {ours} and {theirs}");
        }
        _ => assert_eq!(ours, theirs, "{path}"),
    }
}

#[test]
fn a_key_that_leaves_auto_keeps_its_value() {
    let sequence = load(SHOT);
    let (frame, mut tried) = (sequence.frame(FRAME), 0);
    let auto = sequence.auto_values(&frame);
    for key in sequence.controls().all().iter().filter(|key| !key.has_value()) {
        let Some(numbers) = auto.get(&key.path) else { continue };
        let given = after(SHOT, &[key.set(FRAME, numbers)]).frame(FRAME);
        // The others also say what stays as it is from then on.
        if [
            "sun.",
            "camera.f",
            "camera.s",
            "fog",
            "dust",
            "terrain",
            "water",
            "objects",
            "clouds.0.base",
            "clouds.0.cov",
        ]
        .iter()
        .any(|start| key.path.starts_with(start) && key.path != "camera.focus_m")
        {
            let parts = |frame: &welkin_frame::Frame| {
                let materials: Vec<_> = frame.set.parts.iter().map(|part| &part.material).collect();
                serde_json::json!([
                    frame.sun,
                    frame.camera,
                    frame.fog,
                    frame.dust,
                    frame.set.water,
                    frame.set.terrain,
                    materials,
                    frame.clouds
                ])
            };
            assert_alike(&parts(&frame), &parts(&given), &key.path);
        }
        let again = after(SHOT, &[key.set(FRAME, numbers)]).auto_values(&given);
        assert_alike(&numbers.into(), &again.get(&key.path).unwrap_or(numbers).into(), &key.path);
        tried += 1;
    }
    assert!(tried > 55, "{tried}");
}

#[test]
fn a_drag_of_a_hundred_points_is_a_useful_change() {
    let sequence = load(SHOT);
    let cases: [(&str, &[f64], [f64; 2]); 6] = [
        ("clouds.0.heroes.0.position_m", &[0.0, -8000.0], [1000.0, 4000.0]),
        ("sun.azimuth_deg", &[164.0], [10.0, 30.0]),
        ("sun.elevation_deg", &[0.0], [5.0, 15.0]),
        ("clouds.0.coverage", &[0.0], [0.2, 0.5]),
        ("clouds.0.base_m", &[1200.0], [400.0, 1200.0]),
        ("lamps.0.position_m", &[0.0, 3.0, 0.0], [1.0, 4.0]),
    ];
    for (path, numbers, [least, most]) in cases {
        assert!((least..=most).contains(&(100.0 * sequence.controls().get(path).drag_speed(numbers))), "{path}");
    }
}
