//! USD and FBX, and the parts of a file. `imports` has their skins and their cameras' moves.

use std::fs;

use exr::meta::attribute::AttributeValue;

use crate::cameras::DARK;
use crate::common::{Picture, Shot};
use crate::imports::{assert_on_blenders_pixels, complaints, with_fixtures};
use crate::scratch::assert_says;

/// Ten pixels to the metre, from 10 m before the yard's panels.
const YARD: &str = "
frames: 1001-1005
render: {size: [120, 40], quality: draft, samples: 1}
environment: {luminance_cd_m2: 1}
camera.projection: orthographic
camera.position_m: [0, 2, 10]
camera.elevation_deg: 0
camera.width_m: 12
camera.shutter_deg: 0
objects: [{name: yard, file: yard.usda}]";

fn yard() -> Shot {
    with_fixtures(&format!("{DARK}{YARD}"))
}

fn albedo(picture: &Picture, pixel: [usize; 2]) -> [f64; 3] {
    ["albedo.R", "albedo.G", "albedo.B"].map(|name| picture.at(name, pixel))
}

#[test]
fn a_zoom_a_shifted_back_and_a_focus_come_from_the_file_unless_keys_give_them() {
    for file in ["lens.fbx", "lens.usdz"] {
        assert_on_blenders_pixels(file);
        let shot = with_fixtures(&format!("{DARK}\nframes: 1012\ncamera.file: {file}\nobjects: [{{file: {file}}}]"));
        let same = |a: &str, b: &str| {
            let picture = |flags: &str| {
                shot.picture(&format!(
                    "--size 96x54 --quality reference --samples 8 --set camera.shutter_deg=0 {flags}"
                ))
            };
            let [a, b] = [a, b].map(picture);
            a.luminance.iter().zip(&b.luminance).all(|(a, b)| (a - b).abs() < 2e-3)
        };
        // FBX has no f-stop.
        let open = "--set camera.f_stop=0.5";
        assert!(same(open, &format!("{open} --set camera.focus_m=6 --set camera.focal_length_mm=30")), "{file}");
        assert!(!same(open, &format!("{open} --set camera.focus_m=0.6")) && !same("", "--set camera.shift_x_mm=0"));
    }
}

#[test]
fn textures_lie_as_they_do_on_a_box() {
    let seen = |object: &str| {
        let view =
            "camera.position_m: [0, 1, 4]\ncamera.elevation_deg: 0\ncamera.projection: orthographic\ncamera.width_m: 2";
        let shot = with_fixtures(&format!("{DARK}\n{view}\nobjects: [{object}]"));
        shot.picture("--size 16x16 --quality draft --samples 1 --layers albedo")
    };
    let wanted = seen("{box_m: [[-1, 0, -1], [1, 2, 0]], material: {texture: patches.bmp, ior: 1}}");
    for file in ["lens.fbx,", "lens.usdz,", "yard.usda, scale: 2, position_m: [10, -3, 0],"] {
        let found = seen(&format!("{{file: {file} material: {{ior: 1}}}}"));
        for pixel in [[2, 2], [14, 2], [6, 10], [10, 14]] {
            let [found, wanted] = [&found, &wanted].map(|picture| albedo(picture, pixel));
            assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.01), "{file} {found:?} against {wanted:?}");
        }
    }
}

#[test]
fn instances_variants_pivots_and_samples_stand_where_usd_puts_them() {
    let shot = yard();
    assert_eq!(complaints(&shot, ""), "");
    let frames = shot.run("--layers depth").frames;
    let (nothing, middle) = (1e10, 20);
    for (what, frame, pixel, wanted_m) in [
        ("an instance", 0, [10, middle], 10.0),
        ("its variant", 0, [10, 8], nothing),
        ("another variant", 0, [30, 8], 10.0),
        ("a point instance", 0, [50, middle], 10.0),
        ("one that is invisible", 0, [50, 5], nothing),
        ("at rest", 0, [70, middle], 10.0),
        ("half way round its pivot", 2, [70, 5], 10.0),
        ("and gone from its place", 2, [70, middle], nothing),
        ("moving points", 1, [90, middle], 10.5),
        ("a cylinder", 1, [110, middle], 10.0),
        ("once it is invisible", 2, [110, middle], nothing),
    ] {
        let found_m = frames[frame].at("depth.Z", pixel);
        assert!((found_m / wanted_m - 1.0).abs() < 1e-3, "{what}: {found_m}");
    }
}

#[test]
fn parts_go_by_name_path_or_wildcard_and_cryptomatte_names_each_node() {
    let shot = yard();
    let alphas = |parts: &str| {
        let picture = shot.picture(&format!("--frames 1001 --set objects.0.parts=[{parts}]"));
        [10, 30, 50, 90].map(|x| picture.at("A", [x, 20]))
    };
    assert_eq!(alphas(r#"{"name":"Panel","visibility":"holdout"}"#), [0.0, 0.0, 1.0, 1.0]);
    assert_eq!(alphas(r#"{"name":"/Yard/V*","visibility":"holdout"}"#), [1.0, 0.0, 1.0, 1.0]);
    assert_eq!(alphas(r#"{"name":"Yard","visibility":"holdout"},{"name":"Scatter"}"#), [0.0, 0.0, 1.0, 0.0]);
    assert_says(
        &complaints(&shot, "--set objects.0.parts=[{\"name\":\"Scater\"}]"),
        &["nothing of that name", "did you mean Scatter?"],
    );

    let picture = shot.picture("--frames 1001 --layers cryptomatte");
    let attributes = picture.header().own_attributes.other;
    let Some((_, AttributeValue::Text(text))) = attributes.iter().find(|own| own.0.bytes().ends_with(b"/manifest"))
    else {
        panic!()
    };
    let manifest: serde_json::Value = serde_json::from_slice(text.bytes()).unwrap();
    for (name, x) in [("yard/Yard/Instance/Panel", 10), ("yard/Yard/Variant/Panel", 30), ("yard/Block", 50)] {
        assert_eq!(
            manifest[name],
            format!("{:08x}", (picture.at("CryptoObject00.R", [x, 20]) as f32).to_bits()),
            "{name}"
        );
    }
}

#[test]
fn a_layer_saved_on_windows_is_the_same_and_faults_are_named() {
    let shot = yard();
    let (path, flags) = (shot.folder().join("yard.usda"), "--frames 1002 --layers depth");
    let (text, clean) = (fs::read_to_string(&path).unwrap(), shot.picture(flags));
    fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(shot.picture(flags).channels, clean.channels);
    for (from, to, said) in [
        ("references = </Prop>", "references = @gone.usda@", "gone.usda"),
        ("[0, 1, 2, 3]", "[0, 1, 2, 9]", "names a point that is not there"),
        ("patches.tga", "gone.tga", "gone.tga"),
        ("[0, 0]", "[0, 1]", "a prototype that is not there"),
        ("metersPerUnit = 0.01", "metersPerUnit = 0", "metersPerUnit"),
        ("def Cube", &"def \"A\" {".repeat(100_000), "past the limit"),
        ("def Cube", "def Cube Cube", "line 104 of `yard.usda`"),
    ] {
        fs::write(&path, text.replace(from, to)).unwrap();
        assert_says(&shot.say("check shot.yaml").unwrap_err(), &["shot.yaml:", "cannot read", said]);
    }
    assert_says(&complaints(&shot, "--set objects.0.file=set.abc"), &["Alembic", "usdcat"]);
    for file in ["beads.fbx", "beads.usdc", "lens.usdz"] {
        let bytes = fs::read(shot.folder().join(file)).unwrap();
        fs::write(shot.folder().join(file), &bytes[..bytes.len() / 2]).unwrap();
        assert_says(
            &shot.say(&format!("check shot.yaml --set objects.0.file={file}")).unwrap_err(),
            &["export it again"],
        );
    }
}

#[test]
fn nothing_is_written_over_an_image_that_a_stage_names() {
    let shot = yard();
    let text = fs::read_to_string(shot.folder().join("yard.usda")).unwrap();
    fs::write(shot.folder().join("yard.usda"), text.replace("patches.tga", "patches.exr")).unwrap();
    assert_says(
        &shot.say("render shot.yaml --frames 1001 --force --out patches.exr").unwrap_err(),
        &["is read by the shot"],
    );
}
