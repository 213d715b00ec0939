//! The picture, what lies behind and over it, and what the mouse does there.

mod canvas;
mod handles;
mod navigation;
mod status;
mod tools;
mod top_view;

use eframe::egui::{self, Color32, Rect, Sense, Stroke, Ui, vec2};
use welkin_frame::film::Window;

use crate::app::{App, ViewTexture};
use crate::widgets::WHOLE_TEXTURE;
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
        let draw = |picture: &ViewTexture, area: Rect| {
            let mut opacity = 1.0;
            painter.rect_filled(area, 0.0, Color32::BLACK);
            if let Some(plate) = &self.plate.texture {
                painter.with_clip_rect(area).image(plate.id(), rect, WHOLE_TEXTURE, Color32::WHITE);
                opacity = self.plate.opacity;
            }
            painter.image(
                picture.texture.id(),
                area,
                WHOLE_TEXTURE,
                Color32::from_white_alpha((255.0 * opacity) as u8),
            );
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

        self.status_lines(ui, status, rect, scale, rendered, response.hover_pos());
        self.messages(ui, room);
    }
}
