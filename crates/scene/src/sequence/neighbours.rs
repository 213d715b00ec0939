//! Where the camera and all that moves are on the frames before and after, for motion vectors.

use glam::{DAffine3, DVec3};
use welkin_core::math::level;
use welkin_frame::Neighbour;
use welkin_frame::volume::{Shape, Volume};

use super::Sequence;
use super::drift::DriftSubject;
use crate::input::Instant;
use crate::input::keys::Scene;

impl Sequence {
    pub(super) fn neighbours(&self, scene: &Scene, frame: i32) -> [Neighbour; 2] {
        let now = Instant::of_frame(frame);
        let centre_m = |volume: Volume| match volume.shape {
            Shape::Box { min_m, max_m, .. } => min_m.midpoint(max_m),
            Shape::Sphere { centre_m, .. } => centre_m,
            Shape::Grid(placed) => placed.position_m,
        };
        let layers = self.layers(scene, [now; 3]);
        // Just short of the other frame, which keeps to this side of a cut.
        [-1.0 + 1e-9, 1.0 - 1e-9].map(|offset| {
            let then = Instant { frame, offset };
            let keys: Scene = self.document.root().read(then);
            // A shutter from this frame to the other has the drift between them.
            let span = [now, now, then];
            let drifted = self.layers(scene, span).into_iter().zip(self.layers(&keys, [now; 3]));
            let clouds = layers.iter().zip(drifted).filter(|(own, _)| own.shows()).map(|(own, (drifted, keyed))| {
                own.carried_to(&keyed, drifted.motion.shutter_drift_m - (keyed.motion.offset_m - own.motion.offset_m))
            });
            let fog = self.fog(scene, span).into_iter().map(|fog| level(fog.shutter_drift_m));
            let volumes = scene.volumes.iter().zip(&keys.volumes).enumerate().flat_map(|(index, (own, moved))| {
                let moved_m = move |volume| match moved.file {
                    Some(_) => moved.position_m - own.position_m,
                    None => self
                        .volume(index, moved, [then; 3], 0.0)
                        .pop()
                        .map_or(DVec3::ZERO, |moved| centre_m(moved) - centre_m(volume)),
                };
                self.volume(index, own, [now; 3], 0.0).into_iter().map(moved_m)
            });
            let showers = self.drift(DriftSubject::Clouds).across_m(span);
            let parts = (0..scene.objects.len()).flat_map(|index| self.parts(index, span)).flatten();
            Neighbour {
                camera: self.rendered_camera([then; 3]),
                parts: parts
                    .map(|part| (part.world_from_mesh[2], part.mesh.geometry.deforms().then_some(part.mesh)))
                    .collect(),
                moves: clouds.chain(fog.chain(volumes).chain([showers; 3]).map(DAffine3::from_translation)).collect(),
            }
        })
    }
}
