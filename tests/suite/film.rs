//! Layers, colour spaces and maps for a compositor.

use std::fs;

use exr::meta::attribute::SampleType;

use crate::cameras::centroid;
use crate::common::tally::Tally;
use crate::common::{Estimate, Picture, Shot, mean};

const NOON: &str = "sun: {azimuth_deg: 180, elevation_deg: 50}\nrender.quality: draft\nrender.size: [64, 36]";

#[test]
fn holdouts_cut_holes_hidden_things_cast_shadows_and_catchers_keep_them() {
    let view = "camera: {projection: orthographic, position_m: [0, 50, 0], elevation_deg: -90, width_m: 16}";
    let set = |ground: &str, roof: &str| {
        let roof = format!("objects: [{{box_m: [[-2, 3, 1], [2, 3.1, 4]], visibility: {roof}}}]");
        Shot::new(&format!("{NOON}\n{view}\nground: {{albedo: 0.06, visibility: {ground}}}\n{roof}"))
            .picture("--samples 8 --layers shadow")
    };
    let (on_roof, in_shadow, in_sun) = ([32, 31], [32, 17], [4, 4]);
    let [shown, hidden, held] = ["shown", "hidden", "holdout"].map(|roof| set("shown", roof));
    assert!(
        shown.at("G", on_roof) > 3.0 * shown.at("G", in_sun) && hidden.at("G", on_roof) < 1.05 * hidden.at("G", in_sun)
    );
    assert!([&hidden, &held].iter().all(|picture| picture.at("G", in_shadow) < 0.4 * picture.at("G", in_sun)));
    assert!(
        held.at("A", on_roof) == 0.0
            && held.at("G", on_roof) < 0.05 * held.at("G", in_sun)
            && held.at("A", in_sun) == 1.0
    );

    let (caught, plate) = (set("shadow_catcher", "shown"), set("shadow_catcher", "holdout"));
    let real = shown.at("G", in_shadow) / shown.at("G", in_sun);
    assert!(
        (caught.at("shadow.G", in_shadow) - real).abs() < 0.06 && (caught.at("A", in_shadow) - 1.0 + real).abs() < 0.06,
        "{real}"
    );
    assert!(caught.at("A", in_sun) < 0.01 && caught.at("A", on_roof) == 1.0 && plate.at("shadow.G", in_shadow) > 0.99);
}

#[test]
fn a_catcher_changes_as_the_ground_itself_does_under_a_lamp_a_flash_or_beside_a_red_wall() {
    const VIEW: &str =
        "camera: {projection: orthographic, position_m: [0, 2.9, 0], elevation_deg: -90, width_m: 2, ev100: 8}
render.size: [8, 8]
atmosphere: none
moon: none";
    const ROOF: &str = "objects: [{box_m: [[-2, 3, -2], [2, 3.1, 2]], material: {color: 0, ior: 1}}]";
    const WALL: &str = "objects: [{box_m: [[-9, 0, -2], [9, 9, -1.5]], material: {color: [0.8, 0.1, 0.1], ior: 1}}]";
    let lamps = "sun: none\nlamps: [{position_m: [0, 9, 0]}, {position_m: [9, 5, 0], flux_lm: 3000}]";
    let flash =
        "sun: none\nclouds: []\nevents.lightning: [{frame: 1, from_m: [0, 900, 0], to_m: [600, 0, 0], seed: 1}]";
    for (light, added) in [(lamps, ROOF), (flash, ROOF), ("sun: {azimuth_deg: 180, elevation_deg: 30}", WALL)] {
        let red = |added: &str, ground: &str, channel: &str| {
            let shot = Shot::new(&format!("{VIEW}\n{light}\n{added}\nground: {{albedo: 0.05, visibility: {ground}}}"));
            mean(shot.picture("--quality reference --samples 256 --layers shadow").channels[channel].iter().copied())
        };
        let (real, caught) =
            (red(added, "shown", "R") / red("", "shown", "R"), red(added, "shadow_catcher", "shadow.R"));
        assert!((real - 1.0).abs() > 0.1 && (caught / real - 1.0).abs() < 0.06, "{light}: {caught} against {real}");
    }
}

#[test]
fn the_moon_goes_to_its_pixel_at_any_size() {
    let moon = &Shot::new("camera: {azimuth_deg: 30, elevation_deg: 20}\nmoon.pixel: {x: 960, y: 540}")
        .probe("--size 64x32")[0]["moon"];
    let off_deg =
        [("azimuth_deg", 30.0), ("elevation_deg", 20.0)].map(|(name, deg)| moon[name].as_f64().unwrap() - deg);
    assert!(off_deg.iter().all(|deg| deg.abs() < 0.1), "{off_deg:?}");
}

#[test]
fn an_hdri_faces_its_bearing_and_keeps_a_sun_that_was_placed_by_a_pixel() {
    let shot = Shot::new("camera: {azimuth_deg: 30, elevation_deg: 20}\nsun.pixel: {x: 960, y: 540}\natmosphere: none");
    let sun =
        centroid(&shot.picture("--size 72x36 --quality draft --set render.hdri.bearing_deg=90 --set ground=none"));
    assert!(sun.distance([24.0, 14.0].into()) < 0.3, "{sun}");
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
            (picture.at(channel, pixel) - wanted).abs() <= within,
            "{channel}: {} against {wanted}",
            picture.at(channel, pixel)
        );
    }
    let edge = [19, 22];
    assert!(
        picture.at("CryptoObject00.A", edge) > 0.0
            && picture.at("CryptoObject00.A", edge) + picture.at("CryptoObject00.G", edge) == 1.0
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
            ["", "haze.", "transmittance."].map(|layer| picture.at(&format!("{layer}{colour}"), [32, 18]));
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
        (layers.map(|layer| mean(picture.layer(layer))).sum::<f64>() / mean(&picture.luminance) - 1.0).abs() < 1e-4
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
            ["R", "G", "B"].iter().zip(weights).map(|(name, weight)| weight * other.at(name, [26, 17])).sum();
        assert!(
            (light * other.white_cd_m2 / plain.area(26..27, 17..18)[0] - 1.0).abs() < 0.015
                && other.at("R", [26, 17]) != plain.at("R", [26, 17])
        );
    }
    assert_eq!(picture("--set render.compression=piz").channels, plain.channels);
    let lossy = picture("--set render.compression=dwaa");
    for (name, values) in &lossy.channels {
        let before = plain.channels.iter().find(|own| own.0.eq_ignore_ascii_case(name)).unwrap().1;
        let is_light = ["light_", "cloud_"].iter().any(|prefix| name.starts_with(prefix))
            || ["", "haze.", "precipitation."].contains(&&name[..name.len() - 1]);
        assert!(values == before || is_light && !name.ends_with(['A', 'Z']), "{name}");
    }
    assert!(lossy.channels["G"] != plain.channels["G"] && lossy.file.len() < plain.file.len());
    let channels = plain.header().channels.list;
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
        let path = shot.folder().join(path.trim());
        let image = match path.extension().is_some_and(|extension| extension == "png") {
            true => image::open(path).unwrap().into_rgb32f(),
            false => {
                let blank = |size: exr::math::Vec2<usize>, _: &_| image::Rgb32FImage::new(size.0 as u32, size.1 as u32);
                let put =
                    |image: &mut image::Rgb32FImage, at: exr::math::Vec2<usize>, (r, g, b, _): (f32, f32, f32, f32)| {
                        image.put_pixel(at.0 as u32, at.1 as u32, [r, g, b].into())
                    };
                exr::prelude::read_first_rgba_layer_from_file(path, blank, put).unwrap().layer_data.channel_data.pixels
            }
        };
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

#[test]
fn each_light_has_its_own_layer_and_they_add_up_through_a_grade() {
    let lights = [
        ("light_sun", "sun: {azimuth_deg: 90, elevation_deg: 20, illuminance_lux: 1}", "sun: none"),
        ("light_moon", "moon: {azimuth_deg: 250, elevation_deg: 40, age_days: 14}", "moon: none"),
        ("light_sky", "environment: {luminance_cd_m2: 0.05}", ""),
        ("light_aurora", "aurora: {intensity: 1}", ""),
        ("light_lamps", "lamps: [{position_m: [0, 3, -6], intensity_cd: 9}]", ""),
        (
            "light_emission",
            "objects: [{box_m: [[2, 0, -9], [3, 1, -8]], material: {emission_cd_m2: 1}}]",
            "objects: [{box_m: [[2, 0, -9], [3, 1, -8]]}]",
        ),
        ("light_lightning", "events: {lightning: [{frame: 1}]}", ""),
    ];
    let scene = |only: Option<usize>| {
        let keys = lights
            .iter()
            .enumerate()
            .map(|(index, light)| if only.is_none_or(|only| only == index) { light.1 } else { light.2 });
        let rest = "stars: none\natmosphere: {airglow: 0}\ncamera: {elevation_deg: 0, ev100: -2}\nrender: {size: [48, 32], quality: draft, samples: 16}";
        Shot::new(&keys.chain([rest]).collect::<Vec<_>>().join("\n"))
    };
    let (all, mut tally) = (scene(None).picture("--layers all"), Tally::default());
    for (index, (layer, ..)) in lights.iter().enumerate() {
        let alone = scene(Some(index)).picture("--layers light_bolt");
        let truth = mean(&alone.luminance) - mean(alone.layer("light_bolt."));
        tally.agrees(layer, Estimate::exact(mean(all.layer(&format!("{layer}.")))), truth, 0.1, 1.3 * truth);
    }
    let graded = scene(None).picture("--layers all --set look.bloom.strength=0.2 --set look.contrast=1.3 --set weather.intensity=0.6 --set clouds=[]");
    for colour in [".R", ".G", ".B"] {
        let layers: Vec<_> =
            graded.channels.iter().filter(|(name, _)| name.starts_with("light_") && name.ends_with(colour)).collect();
        let miss =
            |(i, beauty): (usize, &f64)| (layers.iter().map(|layer| layer.1[i]).sum::<f64>() / beauty - 1.0).abs();
        let worst = graded.channels[&colour[1..]].iter().enumerate().map(miss).fold(0.0, f64::max);
        tally.holds(worst < 1e-4 && mean(graded.layer("light_bloom.")) > 0.0, format!("the sum is off by {worst:e}"));
    }
    tally.finish();
}
