//! From a layer's keys to its gaps and its mask.

use glam::{DVec3, Vec3Swizzles};
use welkin_core::math::{PLANET_RADIUS_M, direction};
use welkin_frame::cloud::CloudLayer;
use welkin_frame::cloud::openings::{Gap, Mask, Openings};

use super::clouds::ground_m;
use super::{Sequence, lights, plate};
use crate::input::Instant;
use crate::input::keys::{self, Body, Scene};

impl Sequence {
    /// The layer has all but its heroes and its openings.
    pub(super) fn openings(&self, scene: &Scene, layer: &CloudLayer, number: usize, frame: i32) -> Openings {
        let keys = &scene.clouds.as_ref().expect("it has this layer")[number];
        if keys.gaps.is_empty() && keys.horizon_gap_deg.is_none() && keys.mask.is_none() || layer.image.is_some() {
            return Openings::default();
        }
        let gap =
            |keys: &keys::Gap| Gap { direction: self.gap_direction(scene, keys, frame), radius_deg: keys.radius_deg };
        let edge_m = |elevation_deg: f64| {
            let sunward = lights::toward(scene, self.sky(scene, frame).sun).xz().normalize_or(glam::DVec2::X);
            sunward * distance_to_base_m(f64::from(layer.base_m - ground_m(scene)), elevation_deg)
        };
        let mask = |keys: &keys::FrameMask| {
            let frame = keys.frame.unwrap_or(self.shot.start);
            let then = self.undirected_layer(&self.scene(frame), number, [Instant::of_frame(frame); 3]);
            let (map, camera) = (self.maps.masks.get(&number)?.clone(), self.still_camera(frame));
            let mask = Mask { map, camera, size: scene.render.size, motion: then.motion, base_m: then.base_m };
            Some(keys.carried.iter().fold(mask, super::carry_directing::with_view))
        };
        Openings {
            eye_m: self.camera_pose(Instant::of_frame(frame)).position_m,
            gaps: keys.gaps.iter().filter(|keys| keys.radius_deg > 0.0).map(gap).collect(),
            edge_m: keys.horizon_gap_deg.map(edge_m),
            mask: keys.mask.as_ref().and_then(mask),
        }
    }

    pub(super) fn gap_direction(&self, scene: &Scene, keys: &keys::Gap, frame: i32) -> DVec3 {
        match (&keys.pixel, keys.azimuth_deg) {
            (Some(pixel), _) => self.pixel_ray(pixel).direction,
            (_, Some(azimuth_deg)) => direction(azimuth_deg + scene.location.north_yaw_deg, keys.elevation_deg),
            _ => {
                let (sky, eye_m) = (self.sky(scene, frame), self.camera_pose(Instant::of_frame(frame)).position_m);
                plate::apparent(
                    scene,
                    eye_m,
                    lights::toward(scene, if keys.toward == Body::Sun { sky.sun } else { sky.moon }),
                )
            }
        }
    }
}

/// Over the ground, to where a base at this height is seen at this elevation.
fn distance_to_base_m(height_m: f64, elevation_deg: f64) -> f64 {
    let rise_m = PLANET_RADIUS_M * libm::tan(elevation_deg.to_radians());
    (rise_m * rise_m + 2.0 * PLANET_RADIUS_M * height_m.max(1.0)).sqrt() - rise_m
}
