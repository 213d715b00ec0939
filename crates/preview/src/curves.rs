//! The curve editor: it moves a track's keyframes, and sets their easing.

use std::sync::Arc;

use eframe::egui::emath::RectTransform;
use eframe::egui::{self, Align2, Color32, FontId, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, pos2, vec2};
use welkin_scene::input::{Control, DEFAULT_HANDLES, Ease, Edit, Kind, Track, clock_text};

use crate::app::App;
use crate::shot::LoadedShot;
use crate::widgets::{KEYFRAME, SELECTED, diamond, rounded};

const COMPONENTS: [Color32; 3] =
    [Color32::from_rgb(235, 110, 100), Color32::from_rgb(120, 205, 110), Color32::from_rgb(110, 160, 245)];
const EASES: [(Ease, &str); 4] = [
    (Ease::Linear, "Linear"),
    (Ease::Smooth, "Smooth"),
    (Ease::Step, "Step"),
    (Ease::Bezier(DEFAULT_HANDLES), "Bézier"),
];
/// In points.
const REACH: f32 = 10.0;

#[derive(Default)]
pub struct CurveEditor {
    pub is_open: bool,
    /// Of the key that is shown, and the frame of its selected keyframe.
    path: String,
    keyframe: Option<i32>,
    drag: Option<CurveDrag>,
}

/// A keyframe's place in its track, and one of its components.
#[derive(Clone, Copy)]
struct Knob {
    keyframe: usize,
    component: usize,
    /// Of the Bézier curve that leaves it.
    handle: Option<usize>,
}

/// With the shot and the graph as they were when it began.
struct CurveDrag {
    shot: Arc<LoadedShot>,
    graph: Graph,
    knob: Knob,
}

/// From frames and values to the screen. Both are counted from `origin`, to keep them precise.
#[derive(Clone, Copy)]
struct Graph {
    origin: [f64; 2],
    to_screen: RectTransform,
}

impl Graph {
    fn new(track: &Track, [first, last]: [i32; 2], rect: Rect) -> Self {
        let (keyframes, values) =
            (&track.keyframes, || track.keyframes.iter().flat_map(|keyframe| keyframe.value.iter().copied()));
        let (first, last) = (first.min(keyframes[0].frame), last.max(keyframes[keyframes.len() - 1].frame));
        let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        let margin = 0.3 * if most > least { most - least } else { most.abs().max(1.0) };
        let span = Rect::from_min_max(
            pos2(0.0, (most - least + 2.0 * margin) as f32),
            pos2((last - first).max(1) as f32, 0.0),
        );
        Self { origin: [first.into(), least - margin], to_screen: RectTransform::from_to(span, rect) }
    }

    fn at(&self, [frame, value]: [f64; 2]) -> Pos2 {
        self.to_screen * pos2((frame - self.origin[0]) as f32, (value - self.origin[1]) as f32)
    }

    fn read(&self, at: Pos2) -> [f64; 2] {
        let own = self.to_screen.inverse() * at;
        [f64::from(own.x) + self.origin[0], f64::from(own.y) + self.origin[1]]
    }
}

fn ends(track: &Track, Knob { keyframe, component, .. }: Knob) -> [[f64; 2]; 2] {
    [keyframe, (keyframe + 1).min(track.keyframes.len() - 1)]
        .map(|at| [track.keyframes[at].frame.into(), track.keyframes[at].value[component]])
}

/// Each with its frame and its value. Only the selected keyframe shows its handles.
fn knobs(track: &Track, selected: Option<i32>) -> Vec<(Knob, [f64; 2])> {
    let mut knobs = Vec::new();
    for (number, keyframe) in track.keyframes.iter().enumerate() {
        for component in 0..keyframe.value.len() {
            let knob = Knob { keyframe: number, component, handle: None };
            let [from, to] = ends(track, knob);
            knobs.push((knob, from));
            if let (Ease::Bezier(shares), true) = (keyframe.ease, selected == Some(keyframe.frame) && from[1] != to[1])
            {
                let place =
                    |handle: usize| [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * shares[2 * handle + axis]);
                knobs.extend([0, 1].map(|handle| (Knob { handle: Some(handle), ..knob }, place(handle))));
            }
        }
    }
    knobs
}

/// The edits that bring a knob to a frame and a value, and the frame that its keyframe then has.
fn dragged(key: &Control, track: &Track, knob: Knob, place: [f64; 2]) -> (Vec<Edit>, i32) {
    let (keyframe, [from, to]) = (&track.keyframes[knob.keyframe], ends(track, knob));
    if let (Some(handle), Ease::Bezier(mut shares)) = (knob.handle, keyframe.ease) {
        for (axis, [least, most]) in [[0.0, 1.0], [-2.0, 3.0]].into_iter().enumerate() {
            shares[2 * handle + axis] = ((place[axis] - from[axis]) / (to[axis] - from[axis])).clamp(least, most);
        }
        return (vec![key.ease_keyframe(keyframe.frame, Ease::Bezier(shares))], keyframe.frame);
    }
    let earliest = knob.keyframe.checked_sub(1).map_or(i32::MIN, |before| track.keyframes[before].frame + 1);
    let latest = track.keyframes.get(knob.keyframe + 1).map_or(i32::MAX, |after| after.frame - 1);
    let (frame, mut numbers) = ((place[0].round() as i32).clamp(earliest, latest), keyframe.value.clone());
    numbers[knob.component] = rounded(place[1], 4).clamp(key.key.min, key.key.max);
    (vec![key.set_keyframe(keyframe.frame, Some(&numbers)), key.move_keyframe(keyframe.frame, frame)], frame)
}

fn draw(painter: &Painter, key: &Control, track: &Track, graph: &Graph, selected: Option<i32>) {
    let (rect, visuals) = (*graph.to_screen.to(), painter.ctx().global_style().visuals.clone());
    for share in [0.15, 0.5, 0.85] {
        let y = egui::lerp(rect.y_range(), share);
        let value = graph.read(pos2(rect.left(), y))[1];
        let text = match key.key.kind {
            Kind::TimeOfDay => clock_text((value.max(0.0) * 0.6).round() / 0.6),
            _ => rounded(value, 3).to_string(),
        };
        painter.hline(rect.x_range(), y, visuals.widgets.noninteractive.bg_stroke);
        painter.text(
            pos2(rect.left() + 10.0, y),
            Align2::LEFT_BOTTOM,
            text,
            FontId::proportional(10.0),
            visuals.weak_text_color(),
        );
    }
    let count = track.keyframes[0].value.len();
    for component in 0..count {
        let point = |x: i32| {
            let frame = graph.read(pos2(x as f32, 0.0))[0];
            graph.at([frame, track.at(component, frame)])
        };
        let colour = if count == 1 { Color32::LIGHT_GRAY } else { COMPONENTS[component % 3] };
        painter
            .line((rect.left() as i32..=rect.right() as i32).step_by(2).map(point).collect(), Stroke::new(1.5, colour));
    }
    for (knob, place) in knobs(track, selected) {
        let at = graph.at(place);
        if let Some(handle) = knob.handle {
            painter.line_segment([graph.at(ends(track, knob)[handle]), at], Stroke::new(1.0, SELECTED));
            painter.circle_filled(at, 4.0, SELECTED);
        } else {
            if selected == Some(track.keyframes[knob.keyframe].frame) {
                painter.circle_stroke(at, 8.0, Stroke::new(1.5, SELECTED));
            }
            painter.add(diamond(at, KEYFRAME, true));
        }
    }
}

impl App<'_> {
    pub fn curve_editor(&mut self, ui: &mut Ui) {
        let shot = Arc::clone(&self.shot);
        let tracked = shot.sequence.tracked();
        let shown = tracked.iter().find(|key| key.path == self.curves.path).or(tracked.first());
        let Some((key, track)) = shown.and_then(|key| Some((key, key.track()?))) else {
            ui.centered_and_justified(|ui| ui.weak("Nothing has keyframes yet. Click the diamond beside a key."));
            return;
        };
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            egui::ComboBox::from_id_salt("curve").width(220.0).selected_text(&key.path).show_ui(ui, |ui| {
                tracked
                    .iter()
                    .for_each(|key| drop(ui.selectable_value(&mut self.curves.path, key.path.clone(), &key.path)));
            });
            let Some(keyframe) = track.keyframes.iter().find(|keyframe| Some(keyframe.frame) == self.curves.keyframe)
            else {
                ui.weak("Drag a keyframe, or click it to set its easing. Double-click to add one.");
                return;
            };
            ui.label(format!("From frame {}:", keyframe.frame));
            for (ease, name) in EASES {
                if ui
                    .selectable_label(std::mem::discriminant(&ease) == std::mem::discriminant(&keyframe.ease), name)
                    .clicked()
                {
                    self.edit(vec![key.ease_keyframe(keyframe.frame, ease)]);
                }
            }
            if ui.button("Remove").clicked() {
                self.edit(vec![key.set_keyframe(keyframe.frame, None)]);
            }
        });
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        painter.rect_filled(response.rect, 3.0, ui.visuals().extreme_bg_color);
        let fitted = || Graph::new(track, shot.sequence.range(), response.rect.shrink2(vec2(16.0, 0.0)));
        let graph = self.curves.drag.as_ref().map_or_else(fitted, |drag| drag.graph);
        painter.vline(graph.at([self.frame.into(), 0.0]).x, response.rect.y_range(), ui.visuals().selection.stroke);
        draw(&painter, key, track, &graph, self.curves.keyframe);
        self.follow_curve_pointer(&response, key, track, graph);
    }

    fn follow_curve_pointer(&mut self, response: &Response, key: &Control, track: &Track, graph: Graph) {
        let Some(pointer) = response.interact_pointer_pos() else { return self.curves.drag = None };
        if response.drag_started() || response.clicked() {
            let start = response.ctx.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
            let near = knobs(track, self.curves.keyframe)
                .into_iter()
                .map(|(knob, place)| (knob, graph.at(place).distance(start)));
            let knob = near.filter(|near| near.1 < REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|near| near.0);
            self.curves.keyframe = knob.map(|knob| track.keyframes[knob.keyframe].frame);
            self.curves.drag = knob.filter(|_| response.drag_started()).map(|knob| CurveDrag {
                shot: Arc::clone(&self.shot),
                graph,
                knob,
            });
        }
        let place = graph.read(response.rect.clamp(pointer));
        if response.double_clicked() && self.curves.keyframe.is_none() {
            let frame = place[0].round() as i32;
            self.edit(vec![key.set_keyframe(frame, key.numbers(frame).as_deref())]);
            self.curves.keyframe = Some(frame);
        }
        if let Some(drag) = self.curves.drag.as_ref().filter(|_| response.drag_delta() != egui::Vec2::ZERO) {
            let Some((before, track)) =
                drag.shot.sequence.controls().find(&key.path).and_then(|key| Some((key.clone(), key.track()?)))
            else {
                return;
            };
            let (edits, frame) = dragged(&before, track, drag.knob, place);
            self.edit(edits);
            self.curves.keyframe = Some(frame);
        }
    }
}
