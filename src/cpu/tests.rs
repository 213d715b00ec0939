//! What only the back end's own tests can reach: every instruction set, and the calibration of coverage.

use glam::{DQuat, DVec2, DVec3};

use super::*;
use crate::atmosphere::Atmosphere;
use crate::camera::{Camera, Filter, Pose, Projection};
use crate::cloud::{CloudLayer, Genus, Motion};
use crate::environment::Environment;
use crate::film::Window;
use crate::frame::{Denoiser, Exposure, Ground, Quality, Settings};
use crate::light::{Gobo, Sun};
use crate::volume::fog::{Fog, FogKind, Usual};
use crate::volume::grid::{Blocks, Tile};
use crate::volume::{Erosion, Grid, PlacedGrid, Shape, Volume};

fn layer(genus: Genus, coverage: f32) -> CloudLayer {
    let motion = Motion { shutter_drift_m: DVec2::X, evolution_s: 700.0, downwind_deg: 80.0, ..Motion::default() };
    CloudLayer { coverage, seed: 5, motion, ..CloudLayer::of(genus) }
}

pub fn fog(kind: FogKind) -> Fog {
    let Usual { visibility_m, depth_m, .. } = kind.usual();
    let (drift_m, shutter_drift_m, tint) = (DVec2::ZERO, DVec2::ZERO, [1.0; 3]);
    Fog {
        kind,
        visibility_m,
        floor_m: 0.0,
        depth_m,
        scale: 1.0,
        seed: 1,
        tint,
        patch_m: None,
        drift_m,
        shutter_drift_m,
        evolution_s: 9.0,
    }
}

pub fn cumulus(coverage: f32, pose: Pose, side: u32) -> Frame {
    Frame {
        number: 1,
        settings: Settings {
            size: [side; 2],
            window: Window { x: 0, y: 0, width: side, height: side },
            quality: Quality::Draft,
            samples: Some(4),
            noise: None,
            denoiser: Denoiser::Builtin,
            seed: 0,
            filter: Filter::Film,
        },
        camera: Camera { projection: Projection::Perspective, poses: [pose; 3] },
        exposure: Exposure { ev100: None, compensation_ev: 0.0, metered_ev100: [-40.0, 40.0] },
        sun: None,
        atmosphere: None,
        grade: Default::default(),
        moon: None,
        stars: None,
        aurora: None,
        towns: Vec::new(),
        sky_light: [1.0; 3],
        environment: Environment { uniform_cd_m2: 100.0, map: None, gradient: None },
        ground: Some(Ground { albedo: [0.1, 0.2, 0.1], altitude_m: 0.0 }),
        clouds: vec![layer(Genus::Cumulus, coverage)],
        fog: Vec::new(),
        volumes: Vec::new(),
    }
}

fn render(level: Level, frame: &Frame) -> Film {
    Renderer { level, store: Store::default() }.render(frame, &|_| true).expect("nothing cancels")
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    let pose = Pose { position_m: DVec3::Y * 2.0, world_from_camera: DQuat::from_rotation_x(0.4), fov_x_deg: 70.0 };
    let mut frame = cumulus(0.4, pose, 23);
    frame.sun = Some(Sun {
        tint: [1.0; 3],
        direction: DVec3::new(0.0, 0.6, -0.8),
        illuminance_lux: 1e5,
        angular_diameter_deg: 0.5,
        pattern: Some(Gobo { strength: 0.5, size_m: 50.0, seed: 1, changes: 0.0 }),
    });
    frame.atmosphere = Some(Atmosphere {
        refraction: 1.0,
        airglow: 1.0,
        aerosol_optical_depth: 0.1,
        angstrom_exponent: 1.0,
        aerosol_albedo: 0.9,
        aerosol_g: 0.7,
        ozone_du: 300.0,
    });
    let place = glam::DAffine3::from_scale_rotation_translation(
        DVec3::splat(4.0),
        DQuat::IDENTITY,
        DVec3::new(-30.0, 0.0, -120.0),
    );
    let values: Vec<f32> = (0..4096).map(|i| if i < 1500 { (i % 7) as f32 } else { 0.0 }).collect();
    let (dense, mut sparse) = (Grid::dense([16; 3], place, &values), Blocks::default());
    dense.bricks().iter().for_each(|brick| sparse.add_brick(brick).unwrap());
    sparse.add_tile(Tile { corner: [0, 4096, -8192], side: 128, value: 0.5 }).unwrap();
    let placed = |grid: Grid, position_m| {
        let world_from_index = glam::DAffine3::from_translation(position_m) * place;
        Shape::Grid(PlacedGrid { grid: grid.into(), world_from_index, position_m, shutter_drift_m: position_m * 0.1 })
    };
    let shapes = [
        placed(dense, DVec3::ZERO),
        placed(sparse.finish(place).unwrap(), DVec3::new(-20.0, 50.0, 0.0)),
        Shape::Sphere { centre_m: DVec3::new(0.0, 20.0, -40.0), radius_m: 9.0 },
        Shape::Box { min_m: DVec3::new(5.0, 0.0, -50.0), max_m: DVec3::new(30.0, 9.0, -30.0) },
    ];
    let volume = |shape| {
        let erosion = matches!(shape, Shape::Sphere { .. }).then_some(Erosion {
            amount: 0.5,
            size_m: 3.0,
            seed: 1,
            risen_m: 0.0,
        });
        let (albedo, emission_cd_m2) = ([0.9, 0.8, 0.7], [50.0, 20.0, 0.0]);
        Volume { shape, extinction_per_m: 0.02, albedo, g: 0.6, emission_cd_m2, softness_m: 0.0, erosion }
    };
    frame.volumes = shapes.map(volume).into();
    frame
        .clouds
        .extend([Genus::Cirrus, Genus::Flat].map(|genus| CloudLayer { shadow_strength: 0.5, ..layer(genus, 0.5) }));
    frame.fog = vec![fog(FogKind::Height), Fog { patch_m: Some((DVec2::new(0.0, -9.0), 4.0)), ..fog(FogKind::DryIce) }];
    for quality in [Quality::Draft, Quality::Reference] {
        frame.settings.quality = quality;
        let bits = |level| {
            render(level, &frame)
                .channels
                .iter()
                .flat_map(|channel| &channel.values)
                .map(|value| value.to_bits())
                .collect::<Vec<_>>()
        };
        let scalar = bits(Level::SCALAR);
        for level in Level::available().into_iter().skip(1) {
            assert!(bits(level) == scalar, "{level:?} differs from one lane at {quality:?}");
        }
    }
}

/// Errors in the share of straight-down rays that lose a twentieth of their light, over a field 400 km wide.
fn coverage_errors(genus: Genus, coverages: &[f32]) -> Vec<f32> {
    let down = DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2);
    let mut frame = cumulus(0.0, Pose { position_m: DVec3::Y * 3e6, world_from_camera: down, fov_x_deg: 7.7 }, 80);
    frame.settings.samples = Some(1);
    let error = |&coverage: &f32| {
        frame.clouds = vec![layer(genus, coverage)];
        let film = render(Level::widest(), &frame);
        let opacities = film.channel("clouds.A").expect("every film has it");
        opacities.iter().filter(|&&opacity| opacity > 0.05).count() as f32 / opacities.len() as f32 - coverage
    };
    coverages.iter().map(error).collect()
}

#[test]
fn coverage_is_the_share_of_the_ground_under_cloud() {
    let errors = coverage_errors(Genus::Cumulus, &[0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]);
    assert!(errors.iter().all(|error| error.abs() < 0.035), "{errors:?}");
}

#[test]
fn coverage_holds_for_every_other_genus() {
    use Genus::*;
    let genera = [
        Cumulonimbus,
        Stratus,
        Stratocumulus,
        Nimbostratus,
        Altocumulus,
        Altostratus,
        Cirrus,
        Cirrostratus,
        Cirrocumulus,
        Flat,
    ];
    let errors = genera.map(|genus| (genus, coverage_errors(genus, &[0.05, 0.3, 0.7, 1.0])));
    assert!(errors.iter().flat_map(|(_, errors)| errors).all(|error| error.abs() < 0.06), "{errors:?}");
}
