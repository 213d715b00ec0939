//! The things that can be taken hold of in a picture, and the edits that move, size and turn them.

use glam::{DVec2, DVec3, Vec3Swizzles};
use welkin_core::math::{PLANET_RADIUS_M, planet};
use welkin_frame::Frame;
use welkin_frame::cloud::CloudLayer;
use welkin_frame::film::CloudName;
use welkin_frame::geometry::Role;

use super::super::{Sequence, lights, plate};
use super::{AutoValues, nearest_turn_deg};
use crate::input::keys::{LampKind, Scene};
use crate::input::{Edit, Instant};

/// One drag takes a thing no farther than so many times its distance, as the horizon would take it to infinity.
const MOST_DISTANCE_FACTOR: f64 = 12.0;

/// Each has its place in its list, and heroes and gaps have their layer's before that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Sun,
    Moon,
    Layer(usize),
    Hero([usize; 2]),
    Gap([usize; 2]),
    Flash(usize),
    Lamp(usize),
    Object(usize),
    Volume(usize),
}

/// In world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Point(DVec3),
    Direction(DVec3),
}

#[derive(Clone, Copy, Debug)]
pub struct Handle {
    pub subject: Subject,
    /// By which it is moved.
    pub place: Place,
    /// Of its middle, above that.
    pub rise_m: f64,
    /// Half its width and half its height: in metres, or for a direction in radians.
    pub reach: [f64; 2],
}

/// In world space.
#[derive(Clone, Copy, Debug)]
pub struct SightLine {
    pub origin_m: DVec3,
    pub direction: DVec3,
}

impl SightLine {
    /// Where it first comes to an altitude.
    pub fn at_altitude(self, altitude_m: f64) -> Option<DVec3> {
        let (from_centre_m, radius_m) = (self.origin_m + DVec3::Y * PLANET_RADIUS_M, PLANET_RADIUS_M + altitude_m);
        let along_m = from_centre_m.dot(self.direction);
        let half_m = (along_m * along_m + radius_m * radius_m - from_centre_m.length_squared()).sqrt();
        let distance_m = [-along_m - half_m, -along_m + half_m].into_iter().find(|&distance_m| distance_m > 0.0)?;
        Some(self.origin_m + self.direction * distance_m)
    }

    /// Where a point comes to, if it keeps its altitude and follows this line as well as it can.
    fn slid(self, point_m: DVec3) -> DVec2 {
        let farthest_m = MOST_DISTANCE_FACTOR * point_m.distance(self.origin_m);
        let met_m =
            self.at_altitude(planet::altitude_m(point_m)).map_or(farthest_m, |met_m| met_m.distance(self.origin_m));
        (self.origin_m + self.direction * met_m.min(farthest_m)).xz()
    }

    /// The same, if it keeps its depth.
    fn carried(self, point_m: DVec3) -> DVec3 {
        self.origin_m + self.direction * self.direction.dot(point_m - self.origin_m)
    }
}

impl Subject {
    /// Of its keys.
    pub fn path(self) -> String {
        match self {
            Self::Sun => "sun".into(),
            Self::Moon => "moon".into(),
            Self::Layer(number) => format!("clouds.{number}"),
            Self::Hero([layer, number]) => format!("clouds.{layer}.heroes.{number}"),
            Self::Gap([layer, number]) => format!("clouds.{layer}.gaps.{number}"),
            Self::Flash(number) => format!("events.lightning.{number}"),
            Self::Lamp(number) => format!("lamps.{number}"),
            Self::Object(number) => format!("objects.{number}"),
            Self::Volume(number) => format!("volumes.{number}"),
        }
    }

    pub fn layer(self) -> Option<usize> {
        match self {
            Self::Layer(number) | Self::Hero([number, _]) | Self::Gap([number, _]) => Some(number),
            _ => None,
        }
    }

    pub fn has_size(self) -> bool {
        !matches!(self, Self::Flash(_))
    }

    pub fn turns(self) -> bool {
        matches!(self, Self::Layer(_) | Self::Hero(_) | Self::Object(_) | Self::Volume(_))
    }
}

/// For a file: to four digits of the size that matters.
pub(super) fn rounded(number: f64, size: f64) -> f64 {
    let scale = libm::pow(10.0, 3.0 - libm::log10(size.abs().max(1e-3)).floor());
    (number * scale).round() / scale + 0.0
}

fn around(subject: Subject, [low, high]: [DVec3; 2]) -> Handle {
    let half = (high - low) / 2.0;
    Handle {
        subject,
        place: Place::Point((low + half).with_y(low.y)),
        rise_m: half.y,
        reach: [half.x.max(half.z), half.y],
    }
}

impl Sequence {
    /// `frame` is one of its own.
    pub fn handles(&self, frame: &Frame) -> Vec<Handle> {
        let (scene, mut handles) = (self.scene(frame.number), Vec::new());
        let eye_m = self.camera_pose(Instant::of_frame(frame.number)).position_m;
        let disc = |subject, way, radius_deg: f64| Handle {
            subject,
            place: Place::Direction(way),
            rise_m: 0.0,
            reach: [radius_deg.to_radians(); 2],
        };
        let (sky, seen) =
            (self.sky(&scene, frame.number), |body| plate::apparent(&scene, eye_m, lights::toward(&scene, body)));
        handles.extend(frame.sun.as_ref().map(|sun| disc(Subject::Sun, seen(sky.sun), sun.angular_diameter_deg / 2.0)));
        handles.extend(
            frame
                .moon
                .as_ref()
                .map(|moon| disc(Subject::Moon, seen(sky.moon), moon.angular_diameter_deg * moon.size / 2.0)),
        );
        for (number, (keys, layer)) in
            scene.clouds.iter().flatten().zip(self.still_layers(&scene, frame.number)).enumerate()
        {
            for (item, hero) in layer.heroes.iter().enumerate() {
                let [width_m, height_m] = [hero.width_m, hero.height_m].map(f64::from);
                let middle_m = f64::from(layer.base_m + hero.raise_m) + height_m / 2.0;
                let place = Place::Point(planet::at_altitude(layer.motion.world_place_m(hero.position_m), middle_m));
                handles.push(Handle {
                    subject: Subject::Hero([number, item]),
                    place,
                    rise_m: 0.0,
                    reach: [width_m / 2.0, height_m / 2.0],
                });
            }
            for (item, gap) in keys.gaps.iter().enumerate() {
                handles.push(disc(
                    Subject::Gap([number, item]),
                    self.gap_direction(&scene, gap, frame.number),
                    gap.radius_deg,
                ));
            }
        }
        for (number, bolt) in self.nearby_bolts(frame.number) {
            let half = (bolt.to_m - bolt.from_m) / 2.0;
            let reach = [half.xz().length().max(0.2 * half.length()), half.y.abs().max(0.2 * half.length())];
            let place = Place::Point(bolt.from_m + half.with_y(0.0));
            handles.push(Handle { subject: Subject::Flash(number), place, rise_m: half.y, reach });
        }
        for (number, keys) in scene.lamps.iter().enumerate() {
            let reach = if keys.r#type == LampKind::Area { (keys.size_m / 2.0).to_array() } else { [keys.radius_m; 2] };
            handles.push(Handle {
                subject: Subject::Lamp(number),
                place: Place::Point(keys.position_m),
                rise_m: 0.0,
                reach,
            });
        }
        let mut bounds = vec![[DVec3::MAX, DVec3::MIN]; scene.objects.len()];
        for part in &frame.set.parts {
            if let (Role::Object(number, _), [low, high]) = (part.role, part.bounds_m(1)) {
                bounds[number] = [bounds[number][0].min(low), bounds[number][1].max(high)];
            }
        }
        let objects = bounds.into_iter().enumerate().filter(|(_, [low, high])| low.x <= high.x);
        handles.extend(objects.map(|(number, bounds)| around(Subject::Object(number), bounds)));
        for (number, keys) in scene.volumes.iter().enumerate() {
            let sphere =
                keys.sphere.as_ref().map(|sphere| [-1.0, 1.0].map(|side| sphere.centre_m + side * sphere.radius_m));
            handles.push(around(Subject::Volume(number), keys.box_m.or(sphere).unwrap_or([keys.position_m; 2])));
        }
        handles
    }

    pub(super) fn still_layers(&self, scene: &Scene, frame: i32) -> Vec<CloudLayer> {
        self.layers(scene, [Instant::of_frame(frame); 3])
    }

    /// The place in `clouds` of the layer with this name, and a point of it as [`Self::layer_handle`] takes it. The weather's own
    /// layers have none.
    pub fn layer_point(&self, frame: i32, name: CloudName, point_m: DVec3) -> Option<(usize, DVec3)> {
        let scene = Some(self.scene(frame)).filter(|scene| scene.clouds.is_some())?;
        let (number, layer) =
            self.still_layers(&scene, frame).into_iter().enumerate().find(|(_, layer)| layer.name == name)?;
        let first_m = layer.motion.first_place_m(point_m.xz());
        Some((number, DVec3::new(first_m.x, planet::altitude_m(point_m), first_m.y)))
    }

    /// A layer is held by any point, which drifts with it.
    pub fn layer_handle(&self, frame: &Frame, number: usize, point: DVec3) -> Option<Handle> {
        let name = super::super::clouds::name(self.scene(frame.number).clouds?.get(number)?, number);
        let layer = frame.clouds.iter().find(|layer| layer.name == name)?;
        let place = Place::Point(planet::at_altitude(layer.motion.world_place_m(point.xz()), point.y));
        Some(Handle { subject: Subject::Layer(number), place, rise_m: 0.0, reach: [0.0; 2] })
    }

    /// Puts a handle's place on a line of sight. Clouds and objects keep their altitude.
    pub fn moved(&self, frame: i32, handle: &Handle, line: SightLine) -> Vec<Edit> {
        let (scene, keys) = (self.scene(frame), self.controls().get(&handle.subject.path()));
        let point_m = if let Place::Point(point_m) = handle.place { point_m } else { DVec3::ZERO };
        let (slid_m, distance_m) = (line.slid(point_m), point_m.distance(line.origin_m));
        let put = |name, numbers: &[f64], size| {
            keys.get(name).set(frame, &numbers.iter().map(|&number| rounded(number, size)).collect::<Vec<_>>())
        };
        let shift = |name, by_m: &[f64]| {
            let before = keys.get(name).numbers(frame).unwrap_or_default();
            put(
                name,
                &before.iter().zip(by_m.iter().cycle()).map(|(before, by_m)| before + by_m).collect::<Vec<_>>(),
                distance_m,
            )
        };
        let level_m = slid_m - point_m.xz();
        let (slide_m, carry_m) = ([level_m.x, 0.0, level_m.y], (line.carried(point_m) - point_m).to_array());
        let angles = |[azimuth_deg, elevation_deg]: [f64; 2]| {
            let before_deg = keys.get("azimuth_deg").numbers(frame).map_or(azimuth_deg, |deg| deg[0]);
            let azimuth_deg = nearest_turn_deg(azimuth_deg, before_deg);
            vec![put("azimuth_deg", &[azimuth_deg], 90.0), put("elevation_deg", &[elevation_deg], 90.0)]
        };
        match handle.subject {
            Subject::Sun | Subject::Moon => angles(plate::true_angles_deg(&scene, line.origin_m, line.direction)),
            Subject::Gap(_) => angles(plate::angles_deg(line.direction, scene.location.north_yaw_deg)),
            Subject::Layer(_) => vec![shift("offset_m", &level_m.to_array())],
            Subject::Hero([number, item]) => {
                let layer = &self.still_layers(&scene, frame)[number];
                let is_on_peak = scene.clouds.as_ref().is_some_and(|list| list[number].heroes[item].form.is_on_peak());
                let position_m = if is_on_peak { slid_m } else { layer.motion.first_place_m(slid_m) };
                let mut edits = vec![put("position_m", &position_m.to_array(), distance_m)];
                // What a pixel gave is written out in metres.
                if let Some(placed) = self.placements.get(&[number, item]) {
                    let sizes = [("width_m", placed.width_m), ("height_m", placed.height_m)];
                    let hero = &layer.heroes[item];
                    let is_sized = sizes.iter().any(|size| size.1.is_some());
                    let sizes =
                        [("width_m", hero.width_m), ("height_m", hero.height_m)].into_iter().filter(|_| is_sized);
                    edits.extend(sizes.map(|(name, metres)| put(name, &[metres.into()], metres.into())));
                    if keys.get("distance_m").has_value() {
                        edits.extend([
                            keys.get("distance_m").set_yaml("auto"),
                            shift("raise_m", &[placed.raise_m.into()]),
                        ]);
                    }
                    edits.extend((!is_on_peak).then(|| keys.get("centred").set_yaml("true")));
                }
                edits
            }
            Subject::Flash(number) => {
                let bolts = self.nearby_bolts(frame);
                let ends = bolts.iter().filter(|bolt| bolt.0 == number).flat_map(|(_, bolt)| {
                    // A start that is left out follows the end, and keeps its roots.
                    [("to_m", bolt.to_m), ("from_m", bolt.from_m)].into_iter().take(if bolt.has_roots { 1 } else { 2 })
                });
                let slid =
                    |end_m: DVec3| planet::at_altitude(end_m.xz() + level_m, planet::altitude_m(end_m)).to_array();
                ends.map(|(name, end_m)| put(name, &slid(end_m), distance_m)).collect()
            }
            Subject::Lamp(_) => vec![shift("position_m", &carry_m)],
            Subject::Object(_) => vec![shift("position_m", &slide_m)],
            Subject::Volume(_) if keys.get("box_m").has_value() => vec![shift("box_m", &carry_m)],
            Subject::Volume(_) if keys.get("sphere").has_value() => vec![shift("sphere.centre_m", &carry_m)],
            Subject::Volume(_) => vec![shift("position_m", &carry_m)],
        }
    }

    /// Multiplies its width and its height. Only a hero's two can differ.
    pub fn resized(&self, frame: i32, handle: &Handle, auto: &AutoValues, [wider, taller]: [f64; 2]) -> Vec<Edit> {
        let keys = self.controls().get(&handle.subject.path());
        let put = |name, change: &dyn Fn(usize, f64) -> f64| {
            let key = keys.get(name);
            let before = key.numbers(frame).or(auto.get(&key.path).map(Vec::from))?;
            let after =
                before.iter().enumerate().map(|(part, &number)| change(part, number).clamp(key.key.min, key.key.max));
            Some(key.set(frame, &after.map(|number| rounded(number, number)).collect::<Vec<_>>()))
        };
        let times = |name, factor: f64| put(name, &|_, number| number * factor);
        let has = |name| keys.get(name).has_value();
        let point_m = if let Place::Point(point_m) = handle.place { point_m } else { DVec3::ZERO };
        let about_handle = |name| put(name, &|part, number| point_m[part % 3] + (number - point_m[part % 3]) * wider);
        let edits = match handle.subject {
            Subject::Sun => vec![times("angular_diameter_deg", wider)],
            Subject::Moon => vec![times("size", wider)],
            Subject::Gap(_) => vec![times("radius_deg", wider)],
            Subject::Layer(_) => vec![times("scale", wider)],
            Subject::Hero(_) => vec![times("width_m", wider), times("height_m", taller)],
            Subject::Flash(_) => Vec::new(),
            Subject::Lamp(number) if self.scene(frame).lamps[number].r#type == LampKind::Area => {
                vec![times("size_m", wider)]
            }
            Subject::Lamp(_) => vec![times("radius_m", wider)],
            Subject::Object(_) => vec![times("scale", wider), about_handle("position_m")],
            Subject::Volume(_) if has("box_m") => vec![about_handle("box_m")],
            Subject::Volume(_) => vec![times(if has("sphere") { "sphere.radius_m" } else { "scale" }, wider)],
        };
        edits.into_iter().flatten().collect()
    }

    /// Clockwise from above, about the handle.
    pub fn turned(&self, frame: i32, handle: &Handle, deg: f64) -> Vec<Edit> {
        let keys = self.controls().get(&handle.subject.path());
        let numbers = |name| keys.get(name).numbers(frame).unwrap_or_default();
        let rotation = match numbers("rotation_deg")[..] {
            [x, y, z] => vec![x, rounded(y - deg, 100.0), z],
            ref bearing => vec![rounded(bearing[0] + deg, 100.0)],
        };
        let mut edits = vec![keys.get("rotation_deg").set(frame, &rotation)];
        if let (Subject::Object(_), Place::Point(point_m)) = (handle.subject, handle.place) {
            let arm_m = DVec3::from_slice(&numbers("position_m")) - point_m;
            let position_m = point_m + glam::DQuat::from_rotation_y(-deg.to_radians()) * arm_m;
            edits.push(keys.get("position_m").set(frame, &position_m.to_array().map(|metres| rounded(metres, 1.0))));
        }
        edits
    }
}
