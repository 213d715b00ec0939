//! In a saved state, what was placed by this shot's camera is written as places in the world, as the next shot has another.

use glam::DQuat;
use serde_json::{Value, json};
use welkin_frame::cloud::Motion;
use welkin_frame::cloud::openings::Mask;
use welkin_optics::camera::{Camera, Gate, Pose};

use super::carry::{at_mut, object};
use super::{Sequence, plate};
use crate::input::keys::{CarriedView, Scene};
use crate::input::{Instant, KeyPath, key};

impl Sequence {
    pub(super) fn carry_directing(&self, state: &mut Value, scene: &Scene, frame: i32) {
        let shutter = [Instant::of_frame(frame); 3];
        for (number, (keys, layer)) in scene.clouds.iter().flatten().zip(self.layers(scene, shutter)).enumerate() {
            let saved = &mut at_mut(state, key!("clouds"))[number];
            for (item, (keys, hero)) in keys.heroes.iter().zip(&layer.heroes).enumerate() {
                let Some(placed) = self.placements.get(&[number, item]) else { continue };
                let saved = &mut at_mut(saved, key!(Cloud, "heroes"))[item];
                let values = [
                    json!(placed.position_m),
                    json!(keys.raise_m + placed.raise_m),
                    json!(hero.width_m),
                    json!(hero.height_m),
                    true.into(),
                ];
                let new =
                    key!(Hero, ["position_m", "raise_m", "width_m", "height_m", "centred"]).into_iter().zip(values);
                replace(saved, &key!(Hero, ["pixel", "distance_m", "width_px", "height_px"]), new);
            }
            for (item, keys) in keys.gaps.iter().enumerate().filter(|(_, keys)| keys.pixel.is_some()) {
                let angles = plate::angles_deg(self.gap_direction(scene, keys, frame), scene.location.north_yaw_deg);
                let new = key!(Gap, ["azimuth_deg", "elevation_deg"]).into_iter().zip(angles.map(Value::from));
                replace(&mut at_mut(saved, key!(Cloud, "gaps"))[item], &[key!(Gap, "pixel")], new);
            }
            if let Some(mask) = &layer.openings.mask {
                replace(
                    at_mut(saved, key!(Cloud, "mask")),
                    &[key!(FrameMask, "frame")],
                    [(key!(FrameMask, "carried"), view(mask))],
                );
            }
        }
        for (number, (keys, contrail)) in scene.contrails.iter().zip(self.contrails(scene, shutter)).enumerate() {
            let values = [json!(contrail.points[0].1), json!(super::airborne::speed_m_s(keys))];
            replace(
                &mut at_mut(state, key!("contrails"))[number],
                &[],
                key!(Contrail, ["age_s", "speed_m_s"]).into_iter().zip(values),
            );
        }
    }
}

fn replace(section: &mut Value, old: &[KeyPath], new: impl IntoIterator<Item = (KeyPath, Value)>) {
    section
        .as_object_mut()
        .into_iter()
        .for_each(|keys| keys.retain(|name, _| old.iter().all(|old| old.as_str() != name)));
    new.into_iter().for_each(|(key, value)| *at_mut(section, key) = value);
}

fn view(Mask { camera, size, motion, base_m, .. }: &Mask) -> Value {
    object([
        (key!(CarriedView, "projection"), format!("{:?}", camera.projection).to_lowercase().into()),
        (key!(CarriedView, "position_m"), json!(camera.poses[1].position_m)),
        (key!(CarriedView, "turn"), json!(camera.poses[1].world_from_camera.to_scaled_axis())),
        (key!(CarriedView, "fov_x_deg"), json!(camera.poses[1].fov_x_deg)),
        (key!(CarriedView, "shift"), json!(camera.gate.shift)),
        (key!(CarriedView, "pixel_aspect"), json!(camera.gate.pixel_aspect)),
        (key!(CarriedView, "size"), json!(size)),
        (key!(CarriedView, "drift_m"), json!(motion.later_drift_m)),
        (key!(CarriedView, "offset_m"), json!(motion.offset_m)),
        (key!(CarriedView, "rotation_deg"), json!(motion.rotation_deg)),
        (key!(CarriedView, "base_m"), json!(base_m)),
    ])
}

/// Gives a mask the view that [`view`] has saved.
pub fn with_view(mask: Mask, view: &CarriedView) -> Mask {
    let &CarriedView {
        projection,
        position_m,
        fov_x_deg,
        shift,
        pixel_aspect,
        size,
        offset_m,
        rotation_deg,
        base_m,
        ..
    } = view;
    let pose = Pose { position_m, world_from_camera: DQuat::from_scaled_axis(view.turn), fov_x_deg };
    let camera =
        Camera { projection, poses: [pose; 3], gate: Gate { shift, pixel_aspect, widening: 1.0 }, ..mask.camera };
    Mask {
        camera,
        size,
        motion: Motion { offset_m, rotation_deg, later_drift_m: view.drift_m, ..mask.motion },
        base_m,
        ..mask
    }
}
