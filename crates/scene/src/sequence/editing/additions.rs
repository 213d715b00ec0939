//! The edits that a click or a stroke in a picture makes: a new hero, gap or flash, and painted cloud.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};
use welkin_core::math::planet;
use welkin_frame::cloud::{CloudLayer, Genus};

use super::super::drift::DriftSubject;
use super::super::lightning_placement::USUAL_BASE_M;
use super::super::{Sequence, clouds, lights, plate};
use super::handles::rounded;
use super::{SightLine, Subject};
use crate::input::{Edit, Instant};

/// A gap that is asked for so near the sun follows it.
const SUN_SNAP_DEG: f64 = 3.0;
/// Nothing is added farther away.
const FARTHEST_M: f64 = 150_000.0;
/// What a brush paints in from above, unless the layer has more.
const PAINTED_COVERAGE: f32 = 0.85;
const MOST_POINTS: usize = 64;

pub struct Addition {
    pub edits: Vec<Edit>,
    pub subject: Subject,
    /// Whether the weather's own clouds had to be written out as layers.
    pub fixes_clouds: bool,
}

pub struct Brush {
    pub points: Vec<Vec2>,
    pub radius: f32,
    /// Or else it clears.
    pub adds_cloud: bool,
}

/// The layer that an addition goes to, and the edits that bring it into the file.
struct Target {
    number: usize,
    layer: CloudLayer,
    edits: Vec<Edit>,
    fixes_clouds: bool,
}

fn list(numbers: &[f64], size: f64) -> String {
    format!("[{}]", numbers.iter().map(|&number| rounded(number, size).to_string()).collect::<Vec<_>>().join(", "))
}

impl Brush {
    fn yaml(&self, place: impl Fn(Vec2) -> DVec2) -> String {
        let (count, last) = (self.points.len().min(MOST_POINTS), self.points.len() - 1);
        let point = |number: usize| {
            list(&place(self.points[number * last / (count - 1).max(1)]).to_array(), 10.0 * f64::from(self.radius))
        };
        format!("[{}]", (0..count).map(point).collect::<Vec<_>>().join(", "))
    }
}

impl Sequence {
    /// The one that is wanted, or else the first that can take a hero.
    fn target(&self, frame: i32, wanted: Option<usize>) -> Target {
        let scene = self.scene(frame);
        let (mut layers, mut edits) = (self.still_layers(&scene, frame), Vec::new());
        let add = |edits: &mut Vec<Edit>, item, items| edits.push(Edit::append("clouds".into(), item, items));
        if scene.clouds.is_none() {
            layers.retain(CloudLayer::shows);
            for (number, layer) in layers.iter().enumerate() {
                let genus = format!("{:?}", layer.genus).to_lowercase();
                let [coverage, base_m, thickness_m, sheds] =
                    [layer.coverage, layer.base_m, layer.thickness_m, layer.sheds]
                        .map(|own| rounded(own.into(), own.into()));
                let sheds = if layers.iter().any(|layer| layer.sheds > 0.0) {
                    format!(", sheds: {sheds}")
                } else {
                    String::new()
                };
                let item = format!(
                    "{{type: {genus}, coverage: {coverage}, base_m: {base_m}, thickness_m: {thickness_m}{sheds}}}"
                );
                add(&mut edits, item, number);
            }
        }
        let (fixes_clouds, found) = (!edits.is_empty(), layers.iter().position(|layer| layer.genus != Genus::Flat));
        let number = wanted.filter(|&number| number < layers.len()).or(found).unwrap_or_else(|| {
            add(&mut edits, "{type: cumulus, coverage: 0}".into(), layers.len());
            let usual = CloudLayer::of(Genus::Cumulus);
            let motion = self.motion(&scene, DriftSubject::Clouds, Genus::Cumulus, [Instant::of_frame(frame); 3]);
            layers.push(CloudLayer { base_m: clouds::ground_m(&scene) + usual.base_m, coverage: 0.0, motion, ..usual });
            layers.len() - 1
        });
        Target { number, layer: layers.swap_remove(number), edits, fixes_clouds }
    }

    /// To one of the target's lists. `subject` is given the layer's number and the item's.
    fn add_to(&self, target: Target, list: &str, item: String, subject: fn([usize; 2]) -> Subject) -> Addition {
        let (Target { number, mut edits, fixes_clouds, .. }, path) =
            (target, |number| format!("clouds.{number}.{list}"));
        let items = self.controls().find(&path(number)).map_or(0, |list| list.children().len());
        edits.push(Edit::append(path(number), item, items));
        Addition { edits, subject: subject([number, items]), fixes_clouds }
    }

    /// With its middle on a line of sight.
    pub fn add_hero(&self, frame: i32, layer: Option<usize>, line: SightLine) -> Result<Addition, String> {
        let target = self.target(frame, layer);
        let middle_m = f64::from(target.layer.base_m + target.layer.thickness_m / 2.0);
        let point_m = line.at_altitude(middle_m).filter(|point_m| point_m.distance(line.origin_m) < FARTHEST_M);
        let point_m = point_m.ok_or("no cloud of this layer can be seen there; click higher in the sky")?;
        let position_m =
            list(&target.layer.motion.first_place_m(point_m.xz()).to_array(), point_m.distance(line.origin_m));
        let item = format!("{{position_m: {position_m}, centred: true, seed: {}}}", target.layer.heroes.len() + 1);
        Ok(self.add_to(target, "heroes", item, Subject::Hero))
    }

    pub fn add_gap(&self, frame: i32, layer: Option<usize>, way: DVec3) -> Addition {
        let scene = self.scene(frame);
        let sunward = lights::toward(&scene, self.sky(&scene, frame).sun);
        let [azimuth_deg, elevation_deg] =
            plate::angles_deg(way, scene.location.north_yaw_deg).map(|deg| rounded(deg, 100.0));
        let item = match scene.sun.0.is_some() && sunward.angle_between(way).to_degrees() < SUN_SNAP_DEG {
            true => "{toward: sun}".into(),
            false => format!("{{azimuth_deg: {azimuth_deg}, elevation_deg: {elevation_deg}}}"),
        };
        self.add_to(self.target(frame, layer), "gaps", item, Subject::Gap)
    }

    /// It strikes `struck_m`, or else comes down from where the line meets the clouds' base.
    pub fn add_flash(&self, frame: i32, line: SightLine, struck_m: Option<DVec3>) -> Result<Addition, String> {
        let scene = self.scene(frame);
        let thickest = self
            .still_layers(&scene, frame)
            .into_iter()
            .filter(CloudLayer::shows)
            .max_by(|a, b| a.thickness_m.total_cmp(&b.thickness_m));
        let ground_m = f64::from(clouds::ground_m(&scene));
        let above_m = line.at_altitude(thickest.map_or(ground_m + USUAL_BASE_M, |layer| layer.base_m.into()));
        let to_m = struck_m.or(above_m.map(|above_m| planet::at_altitude(above_m.xz(), ground_m)));
        let to_m = to_m
            .filter(|to_m| to_m.distance(line.origin_m) < FARTHEST_M)
            .ok_or("that is too far for a flash; click higher")?;
        let flashes = self.controls().get("events.lightning");
        let item = format!("{{frame: {frame}, to_m: {}}}", list(&to_m.to_array(), to_m.distance(line.origin_m)));
        Ok(Addition {
            edits: vec![flashes.add_item(&item)],
            subject: Subject::Flash(flashes.children().len()),
            fixes_clouds: false,
        })
    }

    /// Of a hero, or else of a layer.
    pub fn reseed(&self, frame: i32, subject: Option<Subject>, seed: u32) -> Addition {
        let Target { number, mut edits, fixes_clouds, .. } = self.target(frame, subject.and_then(Subject::layer));
        let subject = subject.filter(|subject| matches!(subject, Subject::Hero(_))).unwrap_or(Subject::Layer(number));
        edits.push(Edit::value(format!("{}.seed", subject.path()), seed.to_string()));
        Addition { edits, subject, fixes_clouds }
    }

    /// The frame whose picture a layer's mask lies over, if it has one.
    pub fn mask_frame(&self, frame: i32, layer: Option<usize>) -> Option<i32> {
        let mask = self.scene(frame).clouds?.into_iter().nth(self.target(frame, layer).number)?.mask?;
        Some(mask.frame.unwrap_or(self.shot.start))
    }

    /// The brush is in shares of the frame, as in a mask's strokes.
    pub fn paint_frame(&self, frame: i32, layer: Option<usize>, brush: &Brush) -> Addition {
        let mut target = self.target(frame, layer);
        if target.layer.openings.mask.is_none() {
            target.edits.push(Edit::value(format!("clouds.{}.mask", target.number), format!("{{frame: {frame}}}")));
        }
        let (points, radius) = (brush.yaml(|at| at.as_dvec2()), rounded(brush.radius.into(), 1.0));
        let item = format!("{{grey: {}, radius: {radius}, points: {points}}}", u8::from(brush.adds_cloud));
        self.add_to(target, "mask.strokes", item, |[layer, _]| Subject::Layer(layer))
    }

    /// The brush is in metres of the world's x and z.
    pub fn paint_plan(&self, frame: i32, layer: Option<usize>, brush: &Brush) -> Addition {
        let target = self.target(frame, layer);
        let stage = target.layer.motion.stage_from_world();
        let points = brush.yaml(|at| stage.transform_point3(DVec3::new(at.x.into(), 0.0, at.y.into())).xz());
        let coverage = if brush.adds_cloud { PAINTED_COVERAGE.max(target.layer.coverage) } else { 0.0 };
        let item = format!("{{coverage: {coverage}, radius_m: {}, points_m: {points}}}", brush.radius.round().max(1.0));
        self.add_to(target, "strokes", item, |[layer, _]| Subject::Layer(layer))
    }
}
