//! What a click or a drag in the picture does, with each tool.

use eframe::egui::{Color32, CursorIcon, Painter, PointerButton, Pos2, Rect, Response, Shape, Stroke, Ui};
use glam::{Vec2, Vec3Swizzles};
use welkin_render::overlay::Picked;
use welkin_scene::sequence::Brush;

use super::canvas::Canvas;
use super::handles::HandleDrag;
use crate::app::App;

/// In points.
const BRUSH_RADII: [f32; 2] = [4.0, 300.0];
/// Between a stroke's points, over its radius.
const SPACING: f32 = 0.4;
/// The top view adds a gap where the camera sees this height, if the layer has no cloud there to go by.
const USUAL_CLOUD_M: f64 = 2000.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Select,
    Hero,
    Gap,
    Flash,
    PaintIn,
    PaintOut,
}

impl Tool {
    /// With their names and their hints.
    pub const ALL: [(Self, &str, &str); 6] = [
        (
            Self::Select,
            "Select",
            "Click a cloud, the sun or an object, and drag it. Squares size it, and the knob turns it.",
        ),
        (Self::Hero, "Hero", "Click in the sky to put a cloud there."),
        (Self::Gap, "Gap", "Click to open the sky there. A gap on the sun follows it."),
        (Self::Flash, "Flash", "Click the ground or the cloud for a flash on this frame."),
        (Self::PaintIn, "Paint in", "Drag to paint cloud. Scroll to size the brush."),
        (Self::PaintOut, "Paint out", "Drag to clear cloud. Scroll to size the brush."),
    ];

    pub fn hint(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    fn paints(self) -> bool {
        matches!(self, Self::PaintIn | Self::PaintOut)
    }
}

enum Drag {
    Look,
    /// From this corner.
    Region(Pos2),
    Handle(Box<HandleDrag>),
    Stroke(Vec<Pos2>),
}

pub struct Tools {
    pub tool: Tool,
    brush_radius: f32,
    drag: Option<Drag>,
}

impl Default for Tools {
    fn default() -> Self {
        Self { tool: Tool::Select, brush_radius: 45.0, drag: None }
    }
}

impl Tools {
    pub(super) fn handle_drag(&self) -> Option<&HandleDrag> {
        if let Some(Drag::Handle(drag)) = &self.drag { Some(drag) } else { None }
    }
}

impl App<'_> {
    fn selected_layer(&self) -> Option<usize> {
        self.selection.as_ref()?.subject?.layer()
    }

    /// Returns the region that is being dragged out, if one is.
    pub(super) fn follow_pointer(&mut self, ui: &Ui, response: &Response, canvas: &Canvas) -> Option<Rect> {
        let (is_shifted, origin, scroll) =
            ui.input(|input| (input.modifiers.shift, input.pointer.press_origin(), input.smooth_scroll_delta.y));
        let tool = self.tools.tool;
        if tool.paints() && !canvas.is_top {
            // A mask lies over the shot's own picture of one frame.
            (self.camera, self.playing) = (None, None);
            let frame = self.shot.sequence.mask_frame(self.frame, self.selected_layer());
            self.go_to(frame.unwrap_or(self.frame));
        }
        if response.hovered() && scroll != 0.0 {
            match tool.paints() {
                true => {
                    self.tools.brush_radius =
                        (self.tools.brush_radius * libm::expf(scroll * 0.003)).clamp(BRUSH_RADII[0], BRUSH_RADII[1])
                }
                false => self.zoom(scroll),
            }
        }
        if let Some(origin) = origin.filter(|_| response.drag_started()) {
            self.tools.drag = Some(match tool {
                _ if !response.drag_started_by(PointerButton::Primary) => Drag::Look,
                _ if is_shifted => Drag::Region(origin),
                Tool::PaintIn | Tool::PaintOut => Drag::Stroke(vec![origin]),
                Tool::Select => {
                    self.start_handle_drag(canvas, origin).map_or(Drag::Look, |drag| Drag::Handle(drag.into()))
                }
                _ => Drag::Look,
            });
        }
        let (mut drag, mut region) = (self.tools.drag.take(), None);
        let pointer = response.interact_pointer_pos()?;
        match &mut drag {
            Some(Drag::Look) => self.look(response.drag_delta() / canvas.rect.width()),
            Some(Drag::Region(corner)) => region = Some(Rect::from_two_pos(*corner, pointer).intersect(canvas.rect)),
            Some(Drag::Handle(drag)) => self.edit(drag.follow(canvas, pointer).unwrap_or_default()),
            Some(Drag::Stroke(points)) => {
                let is_far =
                    points.last().is_some_and(|last| last.distance(pointer) > SPACING * self.tools.brush_radius);
                points.extend(is_far.then(|| canvas.rect.expand(self.tools.brush_radius).clamp(pointer)));
                if response.drag_stopped() {
                    self.paint(canvas, points);
                }
            }
            None if response.clicked() => self.click(canvas, pointer),
            None => {}
        }
        self.tools.drag = drag.filter(|_| !response.drag_stopped());
        region
    }

    fn click(&mut self, canvas: &Canvas, at: Pos2) {
        let (sequence, line, picked) = (&self.shot.sequence, canvas.line(at), self.picked(canvas, at));
        let clicked = || match picked? {
            (Picked::Cloud(name), point_m) => Some(sequence.layer_point(self.frame, name, point_m)?.0),
            _ => None,
        };
        let addition = match self.tools.tool {
            Tool::Select => return self.selection = self.selectable(canvas, at),
            Tool::PaintIn | Tool::PaintOut => return self.paint(canvas, &[at]),
            Tool::Hero => sequence.add_hero(self.frame, self.selected_layer(), line),
            Tool::Gap => {
                let cloud_m = picked
                    .filter(|picked| picked.0 != Picked::Ground)
                    .map(|picked| picked.1)
                    .or(line.at_altitude(USUAL_CLOUD_M));
                let way = cloud_m
                    .filter(|_| canvas.is_top)
                    .map_or(line.direction, |cloud_m| (cloud_m - canvas.eye_m()).normalize());
                Ok(sequence.add_gap(self.frame, clicked().or(self.selected_layer()), way))
            }
            Tool::Flash => sequence.add_flash(
                self.frame,
                line,
                picked.filter(|picked| !matches!(picked.0, Picked::Cloud(_))).map(|picked| picked.1),
            ),
        };
        match addition {
            Ok(addition) => {
                self.add(addition);
                self.tools.tool = Tool::Select;
            }
            Err(refusal) => self.notice(refusal),
        }
    }

    fn paint(&mut self, canvas: &Canvas, points: &[Pos2]) {
        let (sequence, rect, adds_cloud) = (&self.shot.sequence, canvas.rect, self.tools.tool == Tool::PaintIn);
        let margin = Vec2::from(sequence.overscan_shares());
        let place = |at: Pos2| match canvas.is_top {
            true => canvas.line(at).origin_m.xz().as_vec2(),
            false => {
                (Vec2::new((at.x - rect.left()) / rect.width(), (at.y - rect.top()) / rect.height()) - margin)
                    / (1.0 - 2.0 * margin)
            }
        };
        let radius = place(rect.min + eframe::egui::vec2(self.tools.brush_radius, 0.0)).distance(place(rect.min));
        let (brush, layer) =
            (Brush { points: points.iter().copied().map(place).collect(), radius, adds_cloud }, self.selected_layer());
        let addition = match canvas.is_top {
            true => sequence.paint_plan(self.frame, layer, &brush),
            false => sequence.paint_frame(self.frame, layer, &brush),
        };
        self.add(addition);
    }

    pub(super) fn draw_tool(&self, painter: &Painter, pointer: Option<Pos2>) {
        let Tools { tool, brush_radius, drag } = &self.tools;
        if let Some(Drag::Stroke(points)) = drag {
            let colour = if *tool == Tool::PaintIn {
                Color32::from_white_alpha(50)
            } else {
                Color32::from_rgba_unmultiplied(20, 70, 190, 50)
            };
            painter.extend(points.iter().map(|&at| Shape::circle_filled(at, *brush_radius, colour)));
        }
        let Some(pointer) = pointer.filter(|_| *tool != Tool::Select) else { return };
        painter.ctx().set_cursor_icon(CursorIcon::Crosshair);
        for (width, colour) in
            [(3.0, Color32::from_black_alpha(90)), (1.2, Color32::WHITE)].into_iter().filter(|_| tool.paints())
        {
            painter.circle_stroke(pointer, *brush_radius, Stroke::new(width, colour));
        }
    }
}
