//! Between places on the screen and in the world.

use std::sync::Arc;

use eframe::egui::{Pos2, Rect, Vec2, vec2};
use glam::{DVec3, Vec3Swizzles};
use welkin_render::temporal::Viewpoint;
use welkin_scene::sequence::{Handle, Place, SightLine, Subject};

use crate::shot::Inspection;
use crate::view::Eye;

/// In points: the least half size of an outline, and of a layer's, which has no size of its own.
const LEAST_HALF: f32 = 11.0;
const LAYER_HALF: f32 = 30.0;
/// The top view shows a direction so far from the camera, if it is level.
const COMPASS_RADIUS: f32 = 130.0;

pub struct Canvas {
    pub inspection: Arc<Inspection>,
    pub rect: Rect,
    pub is_top: bool,
    viewpoint: Viewpoint,
}

/// A handle on the screen.
#[derive(Clone, Copy)]
pub struct Outline {
    /// Of its place.
    pub anchor: Pos2,
    pub rect: Rect,
}

impl Canvas {
    pub fn new(inspection: &Arc<Inspection>, eye: Eye, rect: Rect) -> Self {
        let Inspection { shot, frame, .. } = &**inspection;
        let mut camera = frame.camera.clone();
        eye.aim(&mut camera, frame);
        let viewpoint = Viewpoint::new(&camera, shot.sequence.size());
        Self { inspection: Arc::clone(inspection), rect, is_top: matches!(eye, Eye::Top(_)), viewpoint }
    }

    /// Points to a pixel.
    fn scale(&self) -> f32 {
        self.rect.width() / self.viewpoint.extent().x
    }

    fn on_screen(&self, (at, pixels): (glam::Vec2, f32)) -> (Pos2, f32) {
        (self.rect.min + vec2(at.x, at.y) * self.scale(), pixels * self.scale())
    }

    /// With the points to a metre there.
    pub fn locate(&self, point_m: DVec3) -> Option<(Pos2, f32)> {
        self.viewpoint.locate(point_m).map(|seen| self.on_screen(seen))
    }

    /// Of the shot's camera.
    pub fn eye_m(&self) -> DVec3 {
        self.inspection.frame.camera.poses[1].position_m
    }

    /// Where the top view has that.
    pub fn camera_at(&self) -> Option<Pos2> {
        Some(self.locate(self.eye_m().with_y(self.eye_m().y.min(0.0)))?.0)
    }

    pub fn line(&self, at: Pos2) -> SightLine {
        let pixel = (at - self.rect.min) / self.scale();
        let (origin_m, direction) = self.viewpoint.ray(glam::Vec2::new(pixel.x, pixel.y));
        SightLine { origin_m, direction }
    }

    /// The line that puts a handle at a place on the screen.
    pub fn line_for(&self, handle: &Handle, at: Pos2) -> SightLine {
        let (Place::Direction(_), Some(camera), true) = (handle.place, self.camera_at(), self.is_top) else {
            return self.line(at);
        };
        let level = (at - camera) / (at - camera).length().max(COMPASS_RADIUS);
        let rise = (1.0 - level.length_sq()).max(0.0).sqrt();
        SightLine { origin_m: self.eye_m(), direction: glam::Vec3::new(level.x, rise, level.y).as_dvec3() }
    }

    /// `None` if it is behind the camera.
    pub fn outline(&self, handle: &Handle) -> Option<Outline> {
        let (anchor, (centre, scale)) = match handle.place {
            Place::Point(point_m) => (self.locate(point_m)?.0, self.locate(point_m + DVec3::Y * handle.rise_m)?),
            Place::Direction(way) if way.y < -0.02 && !matches!(handle.subject, Subject::Sun) => return None,
            Place::Direction(way) if self.is_top => {
                let at = self.camera_at()? + Vec2::from(way.xz().as_vec2().to_array()) * COMPASS_RADIUS;
                (at, (at, COMPASS_RADIUS))
            }
            Place::Direction(way) => {
                self.viewpoint.project(way).map(|seen| self.on_screen(seen)).map(|seen| (seen.0, seen))?
            }
        };
        let half = vec2(handle.reach[0] as f32, handle.reach[usize::from(!self.is_top)] as f32) * scale;
        let least = if matches!(handle.subject, Subject::Layer(_)) { LAYER_HALF } else { LEAST_HALF };
        Some(Outline { anchor, rect: Rect::from_center_size(centre, 2.0 * half.max(Vec2::splat(least))) })
    }
}
