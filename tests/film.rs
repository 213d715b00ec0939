//! Tracked cameras in, and layers for a compositor out.

mod common;

use std::fs;

use common::{Picture, Shot, mean};
use exr::meta::MetaData;
use exr::meta::attribute::SampleType;
use glam::{DMat4, DQuat, DVec2, DVec3, Mat4};

const DARK: &str = "atmosphere: none\nsun: none\nmoon: none\nstars: none\nground: none\ncamera.ev100: 0";
const NOON: &str = "sun: {azimuth_deg: 180, elevation_deg: 50}\nrender.quality: draft\nrender.size: [64, 36]";

fn header(picture: &Picture) -> exr::meta::header::Header {
    MetaData::read_from_buffered(&picture.file[..], true).unwrap().headers.remove(0)
}

/// Of its light, in pixels from the display window's corner.
fn centroid(picture: &Picture) -> DVec2 {
    let (corner, width) = (header(picture).own_attributes.layer_position, picture.size[0]);
    let place = |i: usize| {
        DVec2::new((i % width) as f64 + f64::from(corner.x()), (i / width) as f64 + f64::from(corner.y())) + 0.5
    };
    let sum: DVec2 = picture.luminance.iter().enumerate().map(|(i, light)| place(i) * *light).sum();
    sum / picture.luminance.iter().sum::<f64>()
}

fn at(picture: &Picture, channel: &str, [x, y]: [usize; 2]) -> f64 {
    picture.channels.get(channel).unwrap_or_else(|| panic!("no {channel}"))[y * picture.size[0] + x]
}

fn bead(point: DVec3) -> String {
    format!("objects: [{{sphere: {{centre_m: {point}, radius_m: 0.25}}, material: {{color: 0, emission_cd_m2: 1}}}}]")
}

#[test]
fn a_point_lands_where_the_headers_matrices_put_it() {
    let point = DVec3::new(3.3, 4.1, -20.0);
    for keys in [
        "camera: {roll_deg: 20, azimuth_deg: 5}",
        "camera: {focal_length_mm: 30, sensor_height_mm: 18, shift_x_mm: 3, shift_y_mm: -2}\nrender.pixel_aspect: 2",
        "camera: {azimuth_deg: -23}\nrender.overscan: 20%",
        "camera: {projection: orthographic, width_m: 20, shift_y_mm: 4}\nrender: {pixel_aspect: 0.9, overscan: 0.1}",
        "camera: {file: track.chan, import: {unit_m: 1 cm, heading_deg: 30, origin_m: [1, 0, 0]}}",
    ] {
        let shot = Shot::new(&format!("{DARK}\n{}\n{keys}", bead(point)));
        fs::write(shot.folder().join("track.chan"), "1 10 150 40 5 25 8 40").unwrap();
        let picture = shot.picture("--size 96x64 --quality reference --samples 512 --set render.filter=film");
        let header = header(&picture);
        let ndc_from_world: DMat4 =
            Mat4::from_cols_array(&header.own_attributes.world_to_normalized_device.unwrap()).as_dmat4();
        let wanted = ndc_from_world.project_point3(point).truncate() * DVec2::new(96.0, 64.0);
        assert!(wanted.distance(centroid(&picture)) < 0.1, "{keys}: {wanted} against {}", centroid(&picture));
        assert_eq!(header.shared_attributes.display_window.size.width(), 96);
        assert_eq!(wanted.x > 96.0, keys.contains("20%"));
    }
}

fn camera_axes(shot: &Shot, flags: &str) -> (DVec3, DVec3, f64) {
    let attributes = header(&shot.picture(&format!("--size 8x4 --quality draft {flags}"))).own_attributes;
    let [view, ndc] = [attributes.world_to_camera, attributes.world_to_normalized_device]
        .map(|matrix| Mat4::from_cols_array(&matrix.unwrap()).as_dmat4());
    let fov_y_deg = 2.0 * libm::atan(-0.5 / (ndc * view.inverse()).y_axis.y).to_degrees();
    (view.inverse().w_axis.truncate(), view.inverse().z_axis.truncate(), fov_y_deg)
}

#[test]
fn a_chan_track_has_its_rotation_order_its_units_and_its_zoom() {
    let shot =
        Shot::new(&format!("{DARK}\nframes: 1001-1003\ncamera: {{file: take.chan, import: {{frame_offset: -1000}}}}"));
    let text = "\u{feff}1\t0\t200\t0\t20\t90\t0\t30\r\n3 100 200 0 20 -170 40 50\r\n";
    fs::write(shot.folder().join("take.chan"), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    let (_, forward, fov_deg) = camera_axes(&shot, "--frames 1001");
    assert!(forward.abs_diff_eq(DVec3::new(-0.9397, 0.3420, 0.0), 1e-4) && (fov_deg - 30.0).abs() < 1e-3);
    let (position, forward, fov_deg) =
        camera_axes(&shot, "--frames 1002 --set camera.import.unit_m=0.01 --set camera.import.heading_deg=90");
    // From 90° to −170° the short way passes 140°.
    assert!(
        position.abs_diff_eq(DVec3::new(0.0, 2.0, 0.5), 1e-5) && forward.x < -0.5 && (fov_deg - 40.0).abs() < 1e-3,
        "{position} {forward}"
    );
    let [x, y, z] = [20.0, -170.0, 40.0].map(f64::to_radians);
    let wanted = DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x) * DVec3::NEG_Z;
    assert!(camera_axes(&shot, "--frames 1003 --set camera.import.rotation_order=XYZ").1.abs_diff_eq(wanted, 1e-5));
    fs::write(shot.folder().join("take.chan"), "1 0 2 0 0 0 0\n2 0 2,5 0 0 0 0").unwrap();
    assert!(shot.say("check shot.yaml").unwrap_err().contains("take.chan:2: a number has a comma"));
}

#[test]
fn a_gltf_camera_zooms_by_its_animation_pointer() {
    let shot = Shot::new(&format!("{DARK}\nframes: 1-25\ncamera.file: zoom.gltf"));
    fs::write(shot.folder().join("keys.bin"), [0.0_f32, 1.0, 0.8, 0.4].map(f32::to_le_bytes).concat()).unwrap();
    let accessor = |offset: u32| serde_json::json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 2, "type": "SCALAR"});
    let target = serde_json::json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/cameras/0/perspective/yfov"}}});
    let file = serde_json::json!({
        "asset": {"version": "2.0"}, "extensionsUsed": ["KHR_animation_pointer"],
        "nodes": [{"camera": 0}], "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}],
        "buffers": [{"uri": "keys.bin", "byteLength": 16}], "bufferViews": [{"buffer": 0, "byteLength": 16}],
        "accessors": [accessor(0), accessor(8)],
        "animations": [{"samplers": [{"input": 0, "output": 1}], "channels": [{"sampler": 0, "target": target}]}],
    });
    fs::write(shot.folder().join("zoom.gltf"), file.to_string()).unwrap();
    assert!((camera_axes(&shot, "--frames 13").2.to_radians() - 0.6).abs() < 1e-5);
}

#[test]
fn a_fisheye_is_equidistant_and_black_outside_its_circle() {
    let view = "camera: {projection: fisheye, fov_x_deg: 200, elevation_deg: 90}\nrender.size: [100, 100]";
    let sun = Shot::new(&format!(
        "{}\nsun: {{azimuth_deg: 90, elevation_deg: 30, illuminance_lux: 1000}}\n{view}",
        DARK.replace("sun: none", "")
    ))
    .picture("--set render.filter=film");
    assert!(centroid(&sun).distance(DVec2::new(80.0, 50.0)) < 0.1, "{}", centroid(&sun));
    let steradians = libm::sin(60_f64.to_radians()) / 60_f64.to_radians() * 2_f64.to_radians() * 2_f64.to_radians();
    assert!((sun.luminance.iter().sum::<f64>() * steradians / 1000.0 - 1.0).abs() < 0.01);
    let sky = Shot::new(&format!("{DARK}\nenvironment.luminance_cd_m2: 1\n{view}")).picture("--quality draft");
    assert_eq!([[2, 50], [8, 8]].map(|pixel| at(&sky, "A", pixel)), [1.0, 0.0]);
}

#[test]
fn the_sun_stands_on_its_pixel_at_any_size_in_spite_of_refraction() {
    let camera =
        "camera: {fov_x_deg: 10, elevation_deg: 2}\ntracks: {camera.azimuth_deg: {1: 0, 3: 2}}\ncamera.shutter_deg: 0";
    let shot = Shot::new(&format!(
        "frames: 1-3\nrender.size: [400, 200]\n{camera}\nsun: {{pixel: {{frame: 2, x: 300, y: 120}}}}"
    ));
    let mut picture = shot.picture("--frames 2 --size 200x100 --quality draft --layers light_sun_disc");
    picture.luminance = picture.layer("light_sun_disc.");
    assert!(centroid(&picture).distance(DVec2::new(150.0, 60.0)) < 0.5, "{}", centroid(&picture));
}

#[test]
fn holdouts_cut_holes_hidden_things_cast_shadows_and_catchers_keep_them() {
    let view = "camera: {projection: orthographic, position_m: [0, 50, 0], elevation_deg: -90, width_m: 16}";
    let set = |ground: &str, roof: &str| {
        let roof = format!("objects: [{{box_m: [[-2, 3, 1], [2, 3.1, 4]], visibility: {roof}}}]");
        Shot::new(&format!("{NOON}\n{view}\nground.visibility: {ground}\n{roof}"))
            .picture("--samples 8 --layers shadow")
    };
    let (on_roof, in_shadow, in_sun) = ([32, 31], [32, 17], [4, 4]);
    let [shown, hidden, held] = ["shown", "hidden", "holdout"].map(|roof| set("shown", roof));
    assert!(
        at(&shown, "G", on_roof) > 3.0 * at(&shown, "G", in_sun)
            && at(&hidden, "G", on_roof) < 1.05 * at(&hidden, "G", in_sun)
    );
    assert!([&hidden, &held].iter().all(|picture| at(picture, "G", in_shadow) < 0.4 * at(picture, "G", in_sun)));
    assert!(
        at(&held, "A", on_roof) == 0.0
            && at(&held, "G", on_roof) < 0.05 * at(&held, "G", in_sun)
            && at(&held, "A", in_sun) == 1.0
    );

    let (caught, plate) = (set("shadow_catcher", "shown"), set("shadow_catcher", "holdout"));
    let real = at(&shown, "G", in_shadow) / at(&shown, "G", in_sun);
    assert!(
        (at(&caught, "shadow.G", in_shadow) - real).abs() < 0.06
            && (at(&caught, "A", in_shadow) - 1.0 + real).abs() < 0.06,
        "{real}"
    );
    assert!(
        at(&caught, "A", in_sun) < 0.01 && at(&caught, "A", on_roof) == 1.0 && at(&plate, "shadow.G", in_shadow) > 0.99
    );
}

const STAGE: &str = "
frames: 1-3
camera: {elevation_deg: 0, fov_x_deg: 90, shutter_deg: 0}
weather: {wetness: 0.8, wind: {speed_m_s: 48}}
objects: [{name: bunny, box_m: [[-4, 0, -11], [0, 4, -10]], material: {color: [0.6, 0.3, 0.1], ior: 1, max_wetness: 0}}]
clouds: [{type: flat, coverage: 1, base_m: 1000, density: 10}]
tracks: {objects.0.position_m: {1: [0, 0, 0], 2: [0, 0, 0], 3: [0, 0.5, 0]}, camera.position_m: {1: [-1, 2, 0], 2: [0, 2, 0]}}";

#[test]
fn data_layers_hold_what_geometry_says() {
    let picture =
        Shot::new(&format!("{NOON}{STAGE}")).picture("--frames 2 --layers all --quality production --samples 8");
    let (wall, ground, cloud) = ([26, 17], [50, 25], [45, 2]);
    for (channel, pixel, wanted, within) in [
        ("depth.Z", wall, 10.0, 1e-3),
        ("depth.Z", ground, 2.0 * 32.0 / 7.5, 1e-2),
        ("depth.Z", cloud, 1e10, 1.0),
        ("clouds.Z", cloud, 1000.0 * 32.0 / 15.5, 40.0),
        ("normal.Z", wall, 1.0, 1e-3),
        ("albedo.G", wall, 0.3, 0.02),
        ("backward.u", wall, 3.2, 1e-2),
        ("forward.v", wall, 1.6, 1e-2),
        ("forward.u", cloud, 2.0 * 15.5 / 1000.0, 2e-3),
        ("wetness.A", ground, 0.8, 1e-3),
        ("wetness.A", wall, 0.0, 0.0),
        ("snow.A", ground, 0.0, 0.0),
        ("CryptoObject00.R", wall, f32::from_bits(0x1385_1a76).into(), 0.0),
        ("CryptoObject00.G", wall, 1.0, 0.0),
    ] {
        assert!(
            (at(&picture, channel, pixel) - wanted).abs() <= within,
            "{channel}: {} against {wanted}",
            at(&picture, channel, pixel)
        );
    }
    let edge = [19, 22];
    assert!(
        at(&picture, "CryptoObject00.A", edge) > 0.0
            && at(&picture, "CryptoObject00.A", edge) + at(&picture, "CryptoObject00.G", edge) == 1.0
    );
    assert!(String::from_utf8_lossy(&picture.file[..6000]).contains(r#""bunny":"13851a76""#));
}

#[test]
fn the_beauty_is_the_surface_times_the_transmittance_plus_the_haze() {
    let wall = "objects: [{box_m: [[-3000, 0, -4001], [3000, 3000, -4000]], material: {color: 0, ior: 1, emission_cd_m2: 9000}}]";
    let picture = Shot::new(&format!("{NOON}\n{wall}\nfog: [{{visibility_m: 9000, depth_m: 900}}]"))
        .picture("--layers haze --samples 64");
    for colour in ["R", "B"] {
        let [beauty, haze, through] =
            ["", "haze.", "transmittance."].map(|layer| at(&picture, &format!("{layer}{colour}"), [32, 18]));
        let surface = (beauty - haze) * picture.white_cd_m2 / through;
        assert!((surface / 9000.0 - 1.0).abs() < 0.03 && haze > 0.3 * beauty && through < 0.5, "{colour}: {surface}");
    }
}

#[test]
fn each_flash_has_a_layer_on_every_frame() {
    let shot = Shot::new(
        "frames: 1-30\ntime_of_day: \"23:30\"\nrender.flash_layers: true\nevents: {lightning: [{frame: 1}, {frame: 1}, {frame: 30}]}",
    );
    let picture = shot.picture("--frames 1 --size 48x27 --quality draft --layers all");
    let layers =
        picture.channels.keys().filter_map(|name| name.strip_suffix('R').filter(|name| name.starts_with("light_")));
    assert!(
        (layers.map(|layer| mean(picture.layer(layer))).sum::<f64>() / mean(picture.luminance.clone()) - 1.0).abs()
            < 1e-4
    );
    assert_eq!(
        ["flash_0", "flash_1", "flash_2", "lightning"].map(|name| mean(picture.layer(&format!("light_{name}."))) > 0.0),
        [true, true, false, false]
    );
}

#[test]
fn every_space_has_the_same_light_and_no_compression_touches_data() {
    let shot = Shot::new(&format!("{NOON}{STAGE}"));
    let picture = |flags: &str| shot.picture(&format!("--frames 2 --layers all --set render.precision=half {flags}"));
    let plain = picture("");
    for (space, weights) in [("rec709", [0.2126, 0.7152, 0.0722]), ("aces2065-1", [0.34397, 0.72817, -0.07213])] {
        let other = picture(&format!("--set render.color_space={space}"));
        let light: f64 =
            ["R", "G", "B"].iter().zip(weights).map(|(name, weight)| weight * at(&other, name, [26, 17])).sum();
        assert!(
            (light * other.white_cd_m2 / plain.area(26..27, 17..18)[0] - 1.0).abs() < 0.015
                && at(&other, "R", [26, 17]) != at(&plain, "R", [26, 17])
        );
    }
    assert_eq!(picture("--set render.compression=piz").channels, plain.channels);
    let lossy = picture("--set render.compression=dwaa");
    for (name, values) in &lossy.channels {
        let before = plain.channels.iter().find(|own| own.0.eq_ignore_ascii_case(name)).unwrap().1;
        let is_light = name.starts_with("light_") || ["", "haze.", "precipitation."].contains(&&name[..name.len() - 1]);
        assert!(values == before || is_light && !name.ends_with('A'), "{name}");
    }
    assert!(lossy.channels["G"] != plain.channels["G"] && lossy.file.len() < plain.file.len());
    let channels = header(&plain).channels.list;
    let is_float =
        |name: &str| channels.iter().any(|channel| channel.name == *name && channel.sample_type == SampleType::F32);
    assert_eq!(["depth.Z", "light_sun_disc.R", "CryptoObject00.R", "R"].map(is_float), [true, true, true, false]);
}

#[test]
fn a_probe_has_a_choice_of_lower_half_and_a_sidecar_that_puts_its_sun_back() {
    let shot =
        Shot::new(&format!("{NOON}\ncamera.projection: latlong\nclouds: [{{type: flat, coverage: 1, density: 0.3}}]"));
    let [ground, sky, mirror, black] = ["ground", "sky", "mirror", "black"]
        .map(|below| shot.picture(&format!("--samples 32 --set render.below_horizon={below}")));
    let row = |picture: &Picture, y: usize| mean(picture.area(16..48, y..y + 1));
    assert!(
        (row(&mirror, 30) / row(&ground, 5) - 1.0).abs() < 0.05
            && (row(&sky, 30) / row(&ground, 17) - 1.0).abs() < 0.15
    );
    assert!(row(&black, 19) == 0.0 && row(&black, 16) == row(&ground, 16) && row(&ground, 30) < 0.5 * row(&sky, 30));

    shot.say("render shot.yaml --set render.sidecar=true").unwrap();
    let sidecar: serde_json::Value =
        serde_json::from_slice(&fs::read(shot.folder().join("out/shot.0001.json")).unwrap()).unwrap();
    let (with, without) = (shot.picture(""), shot.picture("--set render.sun_disc=false"));
    let steradians =
        |y: usize| libm::sin((y as f64 + 0.5) * 5_f64.to_radians()) * 5_f64.to_radians() * 5.625_f64.to_radians();
    let disc_lux: f64 =
        with.pixels().zip(&without.luminance).map(|(([_, y], with), without)| (with - without) * steradians(y)).sum();
    let [lux, elevation_deg] = ["illuminance_lux", "elevation_deg"].map(|name| sidecar["sun"][name].as_f64().unwrap());
    assert!(
        (disc_lux / lux - 1.0).abs() < 0.03 && lux < 80_000.0 && (elevation_deg - 50.0).abs() < 0.05,
        "{disc_lux} against {sidecar}"
    );
}

#[test]
fn maps_show_shelter_and_the_shadows_of_clouds_and_of_three_hours() {
    let sky = "location: {date: 2025-03-20}\ntime_of_day: \"12:07\"\nweather.wind.speed_m_s: 0\nobjects: [{box_m: [[-5, 9.9, -5], [5, 10, 5]]}]";
    let shot = Shot::new(&format!("{sky}\nvolumes: [{{box_m: [[-20, 10, -10], [0, 20, 90]], extinction_per_m: 0.1}}]"));
    let map = |flags: &str| {
        let path = shot.say(&format!("export map shot.yaml --box -30,-30,30,30 --pixels 60 {flags}")).unwrap();
        let image = image::open(shot.folder().join(path.trim())).unwrap().into_rgb32f();
        move |x: i32, z: i32| image.get_pixel((x + 30) as u32, (z + 30) as u32).0.map(|share| (share * 100.0).round())
    };
    let (shelter, hours, cloud) =
        (map("--kind shelter --out s.png"), map("--kind sun-shadows"), map("--kind cloud-shadow"));
    assert_eq!([shelter(0, 0), shelter(8, 0)], [[0.0; 3], [100.0; 3]]);
    assert_eq!(
        [hours(-14, -10), hours(0, -10), hours(14, -10)],
        [[0.0, 100.0, 100.0], [100.0, 0.0, 100.0], [100.0, 100.0, 0.0]]
    );
    assert_eq!([cloud(-10, 0), cloud(3, -10)], [[24.0; 3], [100.0; 3]]);
}
