//! Small parts that several panels draw.

use eframe::egui::{self, Color32, ColorImage, Id, Rect, Shape, Stroke, Ui, pos2, vec2};

pub const KEYFRAME: Color32 = Color32::from_rgb(240, 180, 60);
pub const SELECTED: Color32 = Color32::from_rgb(255, 140, 50);
/// In texture coordinates.
pub const WHOLE_TEXTURE: Rect = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));

pub fn color_image(picture: image::DynamicImage) -> ColorImage {
    let picture = picture.into_rgb8();
    ColorImage::from_rgb([picture.width() as usize, picture.height() as usize], &picture)
}

/// To so many significant digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// For text over a picture.
pub fn shadowed_text(
    painter: &egui::Painter,
    at: egui::Pos2,
    align: egui::Align2,
    text: &str,
    font: egui::FontId,
    colour: Color32,
) {
    let galley = painter.layout_no_wrap(text.into(), font, colour);
    let rect = align.anchor_size(at, galley.size());
    painter.rect_filled(rect.expand2(vec2(4.0, 1.0)), 3.0, Color32::from_black_alpha(150));
    painter.galley(rect.min, galley, colour);
}

/// The sign of a keyframe.
pub fn diamond(centre: egui::Pos2, colour: Color32, is_filled: bool) -> Shape {
    let corners = [(0.0, -4.0), (4.0, 0.0), (0.0, 4.0), (-4.0, 0.0)].map(|(x, y)| centre + vec2(x, y));
    Shape::convex_polygon(
        corners.into(),
        if is_filled { colour } else { Color32::TRANSPARENT },
        Stroke::new(1.0, colour),
    )
}

/// Returns a changed text, once it is entered.
pub fn text_field(ui: &mut Ui, name: &str, text: &str, hint: &str) -> Option<String> {
    let id = Id::unique(("field", name));
    let mut typed = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| text.into());
    let response =
        ui.add(egui::TextEdit::singleline(&mut typed).id(id.with("edit")).hint_text(hint).desired_width(150.0));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    (response.lost_focus() && typed != text).then(|| typed.trim().into())
}
