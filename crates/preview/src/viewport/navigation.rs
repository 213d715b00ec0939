//! Moving the view: the free camera, and the top view.

use eframe::egui::{Key, Ui, Vec2};
use glam::{DVec2, DVec3};

use crate::app::App;

const FLYING: [(Key, DVec3); 6] = [
    (Key::W, DVec3::NEG_Z),
    (Key::S, DVec3::Z),
    (Key::A, DVec3::NEG_X),
    (Key::D, DVec3::X),
    (Key::Q, DVec3::NEG_Y),
    (Key::E, DVec3::Y),
];
const TOP_WIDTHS_M: [f64; 2] = [10.0, 600_000.0];

impl App<'_> {
    /// The picture follows a drag of so many of its widths.
    pub(super) fn look(&mut self, widths: Vec2) {
        let widths = DVec2::new(widths.x.into(), widths.y.into());
        if let Some(top) = &mut self.top_view {
            top.centre_m -= widths * top.width_m;
        } else if widths != DVec2::ZERO {
            let camera = self.free_camera();
            camera.azimuth_deg -= widths.x * camera.fov_x_deg;
            camera.elevation_deg = (camera.elevation_deg + widths.y * camera.fov_x_deg).clamp(-90.0, 90.0);
        }
    }

    pub(super) fn zoom(&mut self, scroll: f32) {
        let factor = libm::exp(f64::from(scroll) * -0.002);
        if let Some(top) = &mut self.top_view {
            top.width_m = (top.width_m * factor).clamp(TOP_WIDTHS_M[0], TOP_WIDTHS_M[1]);
        } else {
            let camera = self.free_camera();
            camera.fov_x_deg = (camera.fov_x_deg * factor).clamp(0.1, 170.0);
        }
    }

    pub(super) fn fly(&mut self, ui: &Ui) {
        let (modifiers, seconds) = ui.input(|input| (input.modifiers, input.stable_dt));
        let way: DVec3 =
            FLYING.iter().filter(|(key, _)| ui.input(|input| input.key_down(*key))).map(|flight| flight.1).sum();
        if way != DVec3::ZERO && self.top_view.is_none() && !modifiers.command && !ui.ctx().egui_wants_keyboard_input()
        {
            let distance_m = self.speed_m_s * f64::from(seconds.min(0.2)) * if modifiers.shift { 10.0 } else { 1.0 };
            let camera = self.free_camera();
            camera.position_m += (camera.world_from_camera() * way.with_y(0.0) + way * DVec3::Y) * distance_m;
            ui.ctx().request_repaint();
        }
    }
}
