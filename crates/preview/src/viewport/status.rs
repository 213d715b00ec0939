//! The text under the picture, and the errors and notices over it.

use eframe::egui::{self, Color32, Pos2, Rect, Ui, vec2};
use welkin_core::color::luminance;
use welkin_frame::film::Window;

use crate::app::{App, ViewTexture};

impl App<'_> {
    /// The picture is in `rect`, at `scale` points to each of the shot's pixels. `region` is the CPU's, once it is done.
    pub(super) fn status_lines(
        &self,
        ui: &Ui,
        status: Rect,
        rect: Rect,
        scale: f32,
        region: Option<(&ViewTexture, Rect)>,
        pointer: Option<Pos2>,
    ) {
        let mut words = vec![self.adapter.split(" (").next().unwrap_or_default().to_owned()];
        words.push(self.picture.as_ref().map_or("compiling the shader".into(), |picture| {
            let (Window { width, height, .. }, samples) = (picture.rendered.film.window, picture.rendered.samples);
            format!(
                "{width}×{height}, {}",
                if samples < 2 { "estimated light".into() } else { format!("{samples} samples") }
            )
        }));
        words.extend(self.region.filter(|_| region.is_none()).map(|(_, share)| format!("CPU {:.0}%", 100.0 * share)));
        let under = |pointer| {
            region.filter(|over| over.1.contains(pointer)).or(self.picture.as_ref().map(|picture| (picture, rect)))
        };
        if let Some((pointer, (picture, area))) = pointer.and_then(|pointer| Some((pointer, under(pointer)?))) {
            let (film, share, at) =
                (&picture.rendered.film, (pointer - area.min) / area.size(), (pointer - rect.min) / scale);
            let [x, y] = [(share.x, film.window.width), (share.y, film.window.height)]
                .map(|(share, side)| ((share * side as f32) as u32).min(side - 1));
            let pixel = picture.rendered.pixels()((y * film.window.width + x) as usize);
            let cd_m2 = luminance(pixel.truncate()) * film.white_luminance;
            words.push(format!(
                "{}, {}: {:.4} {:.4} {:.4}, alpha {:.2}, {cd_m2:.3e} cd/m²",
                at.x as u32, at.y as u32, pixel.x, pixel.y, pixel.z, pixel.w
            ));
        }
        let (painter, font) = (ui.painter(), egui::FontId::proportional(12.0));
        let above = status.left_center() + vec2(8.0, -status.height());
        painter.text(
            above,
            egui::Align2::LEFT_CENTER,
            self.tools.tool.hint(),
            font.clone(),
            ui.visuals().strong_text_color(),
        );
        painter.text(
            status.left_center() + vec2(8.0, 0.0),
            egui::Align2::LEFT_CENTER,
            words.join("   |   "),
            font,
            ui.visuals().text_color(),
        );
    }

    pub(super) fn messages(&self, ui: &mut Ui, room: Rect) {
        let notes = self.picture.iter().flat_map(|picture| picture.rendered.notes.iter().cloned());
        let warnings = self.shot.sequence.warnings().iter().take(3).map(ToString::to_string);
        let lesser = notes.chain(warnings).chain(self.notices.iter().map(|notice| notice.0.clone()));
        let error = self
            .error
            .iter()
            .chain(&self.gpu_error)
            .map(|error| (error.lines().take(8).collect::<Vec<_>>().join("\n"), Color32::from_rgb(150, 20, 20)));
        let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(room.shrink(8.0)));
        for (text, colour) in error.chain(lesser.map(|text| (text, Color32::from_black_alpha(200)))) {
            egui::Frame::new()
                .fill(colour)
                .inner_margin(6.0)
                .corner_radius(3.0)
                .show(ui, |ui| ui.colored_label(Color32::WHITE, text));
        }
    }
}
