//! Selecting a thing in the picture, and moving, sizing and turning it.

use std::sync::Arc;

use eframe::egui::{Align2, Color32, CursorIcon, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, Vec2, vec2};
use glam::DVec3;
use welkin_render::overlay::{Picked, pick};
use welkin_scene::input::Edit;
use welkin_scene::sequence::{Handle, Place, Subject};

use super::Tool;
use super::canvas::{Canvas, Outline};
use crate::app::App;
use crate::shot::Inspection;
use crate::widgets::{SELECTED, shadowed_text};

/// In points: how near a grip the pointer must be, and how far above an outline the one that turns it stands.
const GRIP_REACH: f32 = 10.0;
const TURN_RISE: f32 = 22.0;
const DEG_PER_POINT: f64 = 0.5;
/// A thing that fills more of the picture must be selected before it is dragged, or the view could not be turned.
const LARGEST_SHARE: f32 = 0.3;

#[derive(Clone)]
pub struct Selection {
    /// Of its keys.
    pub path: String,
    pub subject: Option<Subject>,
    /// Where a layer was clicked.
    layer_point: Option<DVec3>,
}

impl From<Subject> for Selection {
    fn from(subject: Subject) -> Self {
        Self { path: subject.path(), subject: Some(subject), layer_point: None }
    }
}

impl Selection {
    pub fn of_path(path: String) -> Self {
        let numbers: Vec<usize> = path.split('.').filter_map(|step| step.parse().ok()).collect();
        let (first, both) =
            (numbers.first().copied().unwrap_or(0), <[usize; 2]>::try_from(&numbers[..]).unwrap_or_default());
        let single =
            [Subject::Layer, Subject::Flash, Subject::Lamp, Subject::Object, Subject::Volume].map(|kind| kind(first));
        let mut all = single.into_iter().chain([Subject::Sun, Subject::Moon, Subject::Hero(both), Subject::Gap(both)]);
        Self { subject: all.find(|subject| subject.path() == path), path, layer_point: None }
    }

    fn handle(&self, Inspection { shot, frame, handles, .. }: &Inspection) -> Option<Handle> {
        match self.subject? {
            Subject::Layer(number) => shot.sequence.layer_handle(frame, number, self.layer_point?),
            subject => handles.iter().find(|handle| handle.subject == subject).copied(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Move,
    /// Whether it changes the width, and the height.
    Size([bool; 2]),
    Turn,
}

/// All that it changes is counted from how things were when it began.
pub struct HandleDrag {
    inspection: Arc<Inspection>,
    handle: Handle,
    outline: Outline,
    grip: Grip,
    start: Pos2,
    pointer: Pos2,
}

fn grips(subject: Subject, rect: Rect, is_top: bool) -> Vec<(Grip, Pos2)> {
    let is_hero = matches!(subject, Subject::Hero(_));
    let all = [
        (subject.has_size(), Grip::Size([true, !(is_hero && is_top)]), rect.right_bottom()),
        (is_hero && !is_top, Grip::Size([true, false]), rect.right_center()),
        (is_hero && !is_top, Grip::Size([false, true]), rect.center_top()),
        (subject.turns(), Grip::Turn, rect.left_top() - Vec2::splat(TURN_RISE) * 0.7),
    ];
    all.into_iter().filter(|grip| grip.0).map(|grip| (grip.1, grip.2)).collect()
}

pub fn label(subject: Subject) -> String {
    match subject {
        Subject::Sun => "Sun".into(),
        Subject::Moon => "Moon".into(),
        Subject::Layer(number) => format!("Layer {number}"),
        Subject::Hero([_, number]) => format!("Hero {number}"),
        Subject::Gap([_, number]) => format!("Gap {number}"),
        Subject::Flash(number) => format!("Flash {number}"),
        Subject::Lamp(number) => format!("Lamp {number}"),
        Subject::Object(number) => format!("Object {number}"),
        Subject::Volume(number) => format!("Volume {number}"),
    }
}

/// The smallest. Objects are found by their own shapes instead.
fn under(canvas: &Canvas, at: Pos2) -> Option<(Handle, Outline)> {
    let handles = canvas.inspection.handles.iter().filter(|handle| !matches!(handle.subject, Subject::Object(_)));
    let outlines = handles.filter_map(|handle| Some((*handle, canvas.outline(handle)?)));
    outlines.filter(|(_, outline)| outline.rect.contains(at)).min_by(|a, b| a.1.rect.area().total_cmp(&b.1.rect.area()))
}

impl HandleDrag {
    fn factors(&self, [widens, heightens]: [bool; 2]) -> Vec2 {
        let [from, to] = [self.start, self.pointer].map(|at| at - self.outline.rect.center());
        let factor = (to.dot(from) / from.length_sq().max(1.0)).max(0.02);
        vec2(if widens { factor } else { 1.0 }, if heightens { factor } else { 1.0 })
    }

    /// `None` if the pointer has not moved.
    pub fn follow(&mut self, canvas: &Canvas, pointer: Pos2) -> Option<Vec<Edit>> {
        if std::mem::replace(&mut self.pointer, pointer) == pointer {
            return None;
        }
        let (Inspection { shot, frame, auto, .. }, handle) = (&*self.inspection, &self.handle);
        Some(match self.grip {
            Grip::Move => shot.sequence.moved(
                frame.number,
                handle,
                canvas.line_for(handle, self.outline.anchor + (pointer - self.start)),
            ),
            Grip::Size(axes) => {
                shot.sequence.resized(frame.number, handle, auto, <[f32; 2]>::from(self.factors(axes)).map(f64::from))
            }
            Grip::Turn => {
                let [from, to] =
                    [self.start, pointer].map(|at| f64::from((at - self.outline.rect.center()).angle().to_degrees()));
                let deg = if canvas.is_top { to - from } else { f64::from(pointer.x - self.start.x) * DEG_PER_POINT };
                shot.sequence.turned(frame.number, handle, deg)
            }
        })
    }

    fn rect(&self) -> Rect {
        let rect = self.outline.rect;
        match self.grip {
            Grip::Move => rect.translate(self.pointer - self.start),
            Grip::Size(axes) => Rect::from_center_size(rect.center(), rect.size() * self.factors(axes)),
            Grip::Turn => rect,
        }
    }
}

impl App<'_> {
    /// The cloud or the surface at a place, and where that is in the world.
    pub(super) fn picked(&self, canvas: &Canvas, at: Pos2) -> Option<(Picked, DVec3)> {
        let (baked, line) = (self.baked.as_ref()?, canvas.line(at));
        pick(&baked.frame, &baked.world, line.origin_m, line.direction)
    }

    /// What a click would select.
    pub(super) fn selectable(&self, canvas: &Canvas, at: Pos2) -> Option<Selection> {
        let Inspection { shot, frame, .. } = &*canvas.inspection;
        let handle = under(canvas, at).map(|found| found.0.subject);
        match (handle, self.picked(canvas, at)) {
            (
                None | Some(Subject::Hero(_) | Subject::Volume(_) | Subject::Gap(_)),
                Some((Picked::Object(number), _)),
            ) => Some(Subject::Object(number).into()),
            (Some(subject), _) => Some(subject.into()),
            (_, Some((Picked::Cloud(name), point_m))) => {
                Some(match shot.sequence.layer_point(frame.number, name, point_m) {
                    Some((number, point)) => Selection { layer_point: Some(point), ..Subject::Layer(number).into() },
                    None => Selection::of_path("weather".into()),
                })
            }
            (_, Some(_)) => {
                let is_there = |name: &&str| shot.sequence.controls().get(name).has_value();
                ["terrain", "water", "ground"].into_iter().find(is_there).map(|name| Selection::of_path(name.into()))
            }
            (_, None) => None,
        }
    }

    fn grip_at(&self, canvas: &Canvas, at: Pos2) -> Option<(Handle, Outline, Grip)> {
        let selected = self.selection.as_ref().and_then(|selection| selection.handle(&canvas.inspection));
        let selected = selected.and_then(|handle| Some((handle, canvas.outline(&handle)?)));
        let grip = selected.and_then(|(handle, outline)| {
            let grips = grips(handle.subject, outline.rect, canvas.is_top).into_iter();
            grips.filter(|grip| grip.1.distance(at) < GRIP_REACH).map(|grip| (handle, outline, grip.0)).next()
        });
        let other = under(canvas, at).filter(|(_, outline)| outline.rect.area() < LARGEST_SHARE * canvas.rect.area());
        let body = selected.filter(|(_, outline)| outline.rect.contains(at)).or(other);
        grip.or(body.map(|(handle, outline)| (handle, outline, Grip::Move)))
    }

    /// Selects what it takes hold of.
    pub(super) fn start_handle_drag(&mut self, canvas: &Canvas, start: Pos2) -> Option<HandleDrag> {
        let (handle, outline, grip) = self.grip_at(canvas, start)?;
        self.select(handle.subject);
        Some(HandleDrag { inspection: Arc::clone(&canvas.inspection), handle, outline, grip, start, pointer: start })
    }

    /// They show only while the pointer is over the picture, which is otherwise left clean.
    pub(super) fn draw_handles(&self, painter: &Painter, canvas: &Canvas, pointer: Option<Pos2>) {
        let outline = |handle: &Handle, rect: Rect, colour| {
            for stroke in [Stroke::new(3.0, Color32::from_black_alpha(90)), Stroke::new(1.2, colour)] {
                match handle.place {
                    Place::Direction(_) => painter.circle_stroke(rect.center(), rect.width() / 2.0, stroke),
                    Place::Point(_) => painter.rect_stroke(rect, 2.0, stroke, StrokeKind::Middle),
                };
            }
            shadowed_text(
                painter,
                rect.center_bottom() + vec2(0.0, 5.0),
                Align2::CENTER_TOP,
                &label(handle.subject),
                FontId::proportional(12.0),
                colour,
            );
        };
        let (dragged, is_selecting) = (self.tools.handle_drag(), self.tools.tool == Tool::Select);
        if canvas.is_top || pointer.is_some() && is_selecting {
            for handle in &canvas.inspection.handles {
                let Some(Outline { rect, .. }) = canvas.outline(handle) else { continue };
                painter.circle(rect.center(), 3.0, Color32::WHITE, Stroke::new(1.0, Color32::from_black_alpha(160)));
                if canvas.is_top && matches!(handle.subject, Subject::Sun) {
                    outline(handle, rect, Color32::WHITE);
                }
            }
        }
        let selected = self.selection.as_ref().and_then(|selection| selection.handle(&canvas.inspection));
        if let Some((handle, Outline { rect, .. }, grip)) =
            pointer.filter(|_| is_selecting && dragged.is_none()).and_then(|at| self.grip_at(canvas, at))
        {
            painter.ctx().set_cursor_icon(match grip {
                Grip::Move => CursorIcon::Move,
                Grip::Size([true, true]) => CursorIcon::ResizeNwSe,
                Grip::Size([false, _]) => CursorIcon::ResizeVertical,
                Grip::Size(_) | Grip::Turn => CursorIcon::ResizeHorizontal,
            });
            outline(&handle, rect, Color32::WHITE);
        }
        let shown = dragged
            .map(|drag| (drag.handle, drag.rect()))
            .or_else(|| Some((selected?, canvas.outline(&selected?)?.rect)));
        let Some((handle, rect)) = shown else { return };
        outline(&handle, rect, SELECTED);
        for (grip, at) in grips(handle.subject, rect, canvas.is_top) {
            let rim = Stroke::new(1.0, Color32::BLACK);
            if grip == Grip::Turn {
                painter.line_segment([at, rect.left_top()], Stroke::new(1.2, SELECTED));
                painter.circle(at, 5.5, SELECTED, rim);
            } else {
                painter.rect(Rect::from_center_size(at, Vec2::splat(8.0)), 0.0, SELECTED, rim, StrokeKind::Outside);
            }
        }
    }
}
