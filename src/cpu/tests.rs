//! What only the back end's own tests can reach: every instruction set, and the calibration of coverage.

use glam::{DQuat, DVec3};

use super::*;
use crate::atmosphere::Atmosphere;
use crate::camera::{Camera, Filter, Pose, Projection};
use crate::cloud::{CloudLayer, Genus};
use crate::film::Window;
use crate::frame::{Exposure, Ground, Quality, Settings};
use crate::light::Sun;
use crate::volume::grid::{Blocks, Tile};
use crate::volume::{Grid, PlacedGrid, Shape, Volume};

fn cumulus(coverage: f32, pose: Pose, side: u32) -> Frame {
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
        exposure: Exposure { ev100: None, compensation_ev: 0.0 },
        sun: None,
        atmosphere: None,
        environment_cd_m2: 100.0,
        ground: Some(Ground { albedo: [0.1, 0.2, 0.1], altitude_m: 0.0 }),
        clouds: vec![CloudLayer {
            genus: Genus::Cumulus,
            coverage,
            base_m: 1200.0,
            thickness_m: 1500.0,
            density: 1.0,
            seed: 5,
            drift_m: DVec3::ZERO,
            shutter_drift_m: DVec3::X,
            evolution_s: 700.0,
        }],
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
    frame.sun = Some(Sun { direction: DVec3::new(0.0, 0.6, -0.8), illuminance_lux: 1e5, angular_diameter_deg: 0.5 });
    frame.atmosphere = Some(Atmosphere {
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
        Shape::Box { min_m: DVec3::new(5.0, 0.0, -50.0), max_m: DVec3::new(30.0, 9.0, -30.0) },
    ];
    frame.volumes = shapes.map(|shape| Volume { shape, extinction_per_m: 0.02, albedo: 0.9, g: 0.6 }).into();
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

#[test]
fn coverage_is_the_share_of_the_ground_under_cloud() {
    let down = DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2);
    let pose = Pose { position_m: DVec3::Y * 1e6, world_from_camera: down, fov_x_deg: 11.7 };
    let errors = [0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0].map(|coverage| {
        let film = render(Level::widest(), &cumulus(coverage, pose, 96));
        film.channel("clouds.A").expect("every film has it").iter().sum::<f32>() / (96.0 * 96.0) - coverage
    });
    assert!(errors.iter().all(|error| error.abs() < 0.035), "{errors:?}");
}
