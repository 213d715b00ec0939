//! The picture, what lies behind and over it, and what the mouse does there.

mod canvas;
mod handles;
mod navigation;
mod tools;
mod top_view;

use eframe::egui::{self, Color32, Pos2, Rect, Sense, Stroke, Ui, pos2, vec2};
use welkin_core::color::luminance;
use welkin_frame::film::Window;

use crate::app::{App, ViewTexture};
use canvas::Canvas;
pub use handles::{Selection, label};
pub use tools::{Tool, Tools};

impl App<'_> {
    pub fn viewport(&mut self, ui: &mut Ui) {
        let room = ui.available_rect_before_wrap();
        let (room, status) = (room.with_max_y(room.bottom() - 40.0), room.with_min_y(room.bottom() - 20.0));
        let [width, height] = self.shot.sequence.size().map(|side| side as f32);
        let scale = (room.width() / width).min(room.height() / height).max(1e-3);
        let rect = Rect::from_center_size(room.center(), vec2(width, height) * scale);
        // More pixels than the shot has would show what its frames will not.
        let size =
            [width, height].map(|side| ((side * (scale * ui.pixels_per_point()).min(1.0)).round() as u32).max(1));
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        let canvas = self.inspection.as_ref().map(|inspection| Canvas::new(inspection, self.eye(), rect));
        let dragged = canvas.as_ref().and_then(|canvas| self.follow_pointer(ui, &response, canvas));
        self.fly(ui);
        let per_point = size[0] as f32 / rect.width();
        let region = dragged.filter(|_| response.drag_stopped()).and_then(|dragged| {
            let [low, high] = [dragged.min, dragged.max].map(|corner| (corner - rect.min) * per_point);
            let (x, y, right, bottom) =
                (low.x as u32, low.y as u32, (high.x as u32).min(size[0]), (high.y as u32).min(size[1]));
            (right > x && bottom > y).then(|| Window { x, y, width: right - x, height: bottom - y })
        });
        self.request_view(size, region);

        let painter = ui.painter();
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        let draw = |picture: &ViewTexture, area: Rect| {
            let mut opacity = 1.0;
            painter.rect_filled(area, 0.0, Color32::BLACK);
            if let Some(plate) = &self.plate.texture {
                painter.with_clip_rect(area).image(plate.id(), rect, whole, Color32::WHITE);
                opacity = self.plate.opacity;
            }
            painter.image(picture.texture.id(), area, whole, Color32::from_white_alpha((255.0 * opacity) as u8));
        };
        self.picture.iter().for_each(|picture| draw(picture, rect));
        let place = |Window { x, y, width, height }| {
            Rect::from_min_size(
                rect.min + vec2(x as f32, y as f32) / per_point,
                vec2(width as f32, height as f32) / per_point,
            )
        };
        let region = self.region.map(|region| place(region.0));
        let rendered =
            self.region_picture.as_ref().filter(|picture| picture.rendered.answers(self.request_id)).zip(region);
        rendered.inspect(|(picture, region)| draw(picture, *region));
        for outline in dragged.into_iter().chain(region) {
            painter.rect_stroke(outline, 0.0, Stroke::new(1.0, Color32::WHITE), egui::StrokeKind::Outside);
        }

        if let Some(canvas) = &canvas {
            let painter = &painter.with_clip_rect(rect);
            self.draw_top_view(painter, canvas);
            self.draw_handles(painter, canvas, response.hover_pos());
            self.draw_tool(painter, response.hover_pos());
        }

        let mut words = vec![self.adapter.split(" (").next().unwrap_or_default().to_owned()];
        words.push(self.picture.as_ref().map_or("compiling the shader".into(), |picture| {
            let (Window { width, height, .. }, samples) = (picture.rendered.film.window, picture.rendered.samples);
            format!(
                "{width}×{height}, {}",
                if samples < 2 { "estimated light".into() } else { format!("{samples} samples") }
            )
        }));
        words.extend(self.region.filter(|_| rendered.is_none()).map(|region| format!("CPU {:.0}%", 100.0 * region.1)));
        let under = |pointer| {
            rendered.filter(|over| over.1.contains(pointer)).or(self.picture.as_ref().map(|picture| (picture, rect)))
        };
        if let Some((pointer, (picture, area))) =
            response.hover_pos().and_then(|pointer| Some((pointer, under(pointer)?)))
        {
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
        let font = egui::FontId::proportional(12.0);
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
        self.messages(ui, room);
    }

    fn messages(&self, ui: &mut Ui, room: Rect) {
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
