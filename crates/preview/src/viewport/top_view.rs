//! What is drawn over the top view: the camera and what it sees, the wind, and a scale.

use eframe::egui::{Align2, Color32, FontId, Painter, Shape, Stroke, Vec2, vec2};
use glam::Vec3Swizzles;
use welkin_core::math::direction;

use super::canvas::Canvas;
use crate::app::App;
use crate::view::TopView;
use crate::widgets::{KEYFRAME, shadowed_text};

/// It starts so wide, and with its middle this share of that ahead of the camera.
const FIRST_WIDTH_M: f64 = 36_000.0;
const AHEAD: f64 = 0.16;

impl App<'_> {
    pub fn first_top_view(&self) -> TopView {
        let camera = self.shot.sequence.free_camera(self.frame);
        TopView {
            centre_m: camera.position_m.xz() + direction(camera.azimuth_deg, 0.0).xz() * (AHEAD * FIRST_WIDTH_M),
            width_m: FIRST_WIDTH_M,
        }
    }

    pub(super) fn draw_top_view(&self, painter: &Painter, canvas: &Canvas) {
        let (Some(top), Some(at)) = (self.top_view, canvas.camera_at()) else { return };
        let text =
            |at, align, text: &str| shadowed_text(painter, at, align, text, FontId::proportional(12.0), Color32::WHITE);
        let strokes = |colour| [Stroke::new(3.5, Color32::from_black_alpha(110)), Stroke::new(1.5, colour)];
        let camera = self.shot.sequence.free_camera(self.frame);
        let side =
            |share: f64| Vec2::angled((camera.azimuth_deg + share * camera.fov_x_deg - 90.0).to_radians() as f32);
        let reach = at.distance(canvas.rect.center()) + canvas.rect.size().length();
        for stroke in strokes(KEYFRAME) {
            painter.add(Shape::line(vec![at + side(-0.5) * reach, at, at + side(0.5) * reach], stroke));
        }
        painter.circle(at, 5.0, KEYFRAME, Stroke::new(1.0, Color32::BLACK));
        text(at - side(0.0) * 22.0, Align2::CENTER_CENTER, "Camera");

        let (wind_m_s, corner) = (self.shot.sequence.wind_m_s(self.frame), canvas.rect.right_top() + vec2(-56.0, 40.0));
        let arrow = Vec2::from(wind_m_s.normalize_or_zero().as_vec2().to_array()) * 44.0;
        strokes(Color32::WHITE).into_iter().for_each(|stroke| painter.arrow(corner - arrow / 2.0, arrow, stroke));
        text(corner + vec2(0.0, 28.0), Align2::CENTER_TOP, &format!("Wind {:.0} m/s", wind_m_s.length()));

        let bar_m = libm::pow(10.0, libm::log10(top.width_m / 3.0).floor());
        let start = canvas.rect.left_bottom() + vec2(14.0, -14.0);
        let end = start + vec2(canvas.rect.width() * (bar_m / top.width_m) as f32, 0.0);
        painter.extend(strokes(Color32::WHITE).map(|stroke| Shape::line_segment([start, end], stroke)));
        text(
            start - vec2(0.0, 4.0),
            Align2::LEFT_BOTTOM,
            &if bar_m < 1e3 { format!("{bar_m} m") } else { format!("{} km", bar_m / 1e3) },
        );
    }
}
