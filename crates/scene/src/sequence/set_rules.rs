//! Rules between the keys of the set.

use glam::{DVec3, Vec3Swizzles};
use welkin_core::math::planet;
use welkin_optics::material::weathering::MaskShape;

use super::section_check::SectionCheck;
use super::{Sequence, rules};
use crate::input::keys::{self, LampKind};
use crate::input::{Diagnostics, Instant, KeySlot, key};

/// Each is weighed at every vertex.
const MOST_LAMPS: usize = 4096;
const MOST_PARTS: usize = 200_000;

impl Sequence {
    pub(super) fn check_set(&self, diagnostics: &mut Diagnostics) {
        let (root, first) = (self.document.root(), Instant::of_frame(self.shot.start));
        for (list, rule) in [
            (key!("objects"), object as fn(&mut SectionCheck)),
            (key!("lamps"), lamp),
            (key!("trails"), trail),
            (key!("masks"), mask),
        ] {
            SectionCheck::each(root, list, diagnostics, rule);
        }
        let mut scene = SectionCheck { path: String::new(), slot: root, diagnostics };
        if !scene.has(key!("ground")) {
            scene.warn_unused(&key!(["terrain", "water"]), "without ground");
        }
        if scene.has(key!("terrain.height_map")) {
            if !scene.has(key!("terrain.height_map.file")) {
                scene.refuse(key!("terrain.height_map"), "it names no image", "give its file");
            }
            scene.warn_unused(&key!(["terrain.scale", "terrain.valley_m"]), "with a height map");
        }
        let ground_m = root.get(key!("ground.altitude_m")).read::<Option<f32>>(first);
        let highest_m = self.maps.elevation.as_ref().and_then(|own| own.range_m).map(|[_, high_m]| high_m);
        if let Some((highest_m, _)) = highest_m.zip(ground_m).filter(|(highest_m, ground_m)| highest_m <= ground_m) {
            let problem = format!("its highest point, at {highest_m:.0} m, is not above the ground, which hides it");
            scene.warn(key!("terrain.height_map.file"), &problem, "lower ground.altitude_m");
        }
        if self.camera_keys(first).0.f_stop.is_none() {
            scene.warn_unused(&key!(["camera.focus_m"]), "without f_stop");
        }

        if scene.has(key!("weather.wetness")) {
            scene.warn_unused(&key!(["weather.start.wetness"]), "when weather.wetness is given");
        }
        if scene.has(key!("weather.snow_cover")) || scene.has(key!("weather.snow_depth_m")) {
            scene.warn_unused(&key!(["weather.start.snow_depth_m"]), "when the snow is given");
        }
        if let Some(frame) =
            [self.frames[0], self.frames[self.frames.len() - 1]].into_iter().find(|&frame| self.is_snowed_in(frame))
        {
            let problem = format!("on frame {frame} the camera is under the snow, unless a roof is over it");
            scene.warn(key!("camera.position_m"), &problem, "raise it, or give a lower weather.snow_depth_m");
        }

        let camera: keys::Camera = root.get(key!("camera")).read(first);
        if camera.file.is_none() && camera.projection == welkin_optics::camera::Projection::Perspective {
            scene.warn_unused(&key!(["camera.width_m", "camera.index"]), "on this camera");
        }
        let found = self.models.camera.as_ref().map(|file| file.model.cameras.len());
        if let Some(found) = found.filter(|&found| camera.index as usize >= found) {
            let problem = format!("there is no camera {}, as the file has {found}", camera.index);
            scene.refuse(key!("camera.file"), &problem, "export it with its cameras, and count camera.index from 0");
        }

        // Lamps and objects have the same `repeat`.
        let copies =
            |item: &KeySlot| item.get(key!(Object, "repeat.count")).read::<Option<u32>>(first).unwrap_or(1) as usize;
        let mut lamps: usize = root.get(key!("lamps")).children().iter().map(copies).sum();
        let (own_lamps, mut parts) = (lamps, 0);
        for (object, file) in root.get(key!("objects")).children().iter().zip(&self.models.objects) {
            parts += copies(object) * file.as_ref().map_or(1, |file| file.model.meshes());
            if object.get(key!(Object, "lamps")).read(first) {
                lamps += copies(object) * file.as_ref().map_or(0, |file| file.model.lights());
            }
        }
        let lamps_key = if own_lamps > MOST_LAMPS { key!("lamps") } else { key!("objects") };
        for (key, count, most, what) in
            [(lamps_key, lamps, MOST_LAMPS, "lamps"), (key!("objects"), parts, MOST_PARTS, "meshes")]
        {
            if count > most {
                scene.refuse(
                    key,
                    &format!("with their copies there are {count} {what}, and the limit is {most}"),
                    "use fewer",
                );
            }
        }
        match camera.file {
            None => self.camera_is_above_terrain(diagnostics),
            Some(_) => self.camera_file_is_above_terrain(diagnostics),
        }
    }

    fn is_snowed_in(&self, frame: i32) -> bool {
        let scene = self.scene(frame);
        let height_m =
            scene.ground.0.as_ref().map(|ground| planet::altitude_m(scene.camera.position_m) - ground.altitude_m);
        let depth_m = self.weathering(&scene, Instant::of_frame(frame)).snow_depth_at_m(scene.camera.position_m);
        scene.water.is_none() && depth_m > 0.0 && height_m.is_some_and(|height_m| height_m < depth_m.into())
    }

    fn camera_is_above_terrain(&self, diagnostics: &mut Diagnostics) {
        let paths = key!(["camera.position_m", "terrain", "ground.altitude_m"]);
        rules::on_every_frame(self.document.root(), paths, &self.frames, diagnostics, |[position, ..], instant| {
            let position_m: DVec3 = position.read(instant);
            let depth_m = self.depth_in_terrain_m(position_m, instant)?;
            let fix = format!("raise the y of camera.position_m above {:.1}", position_m.y + depth_m + 0.05);
            Some((format!("the camera is {depth_m:.1} m inside the terrain"), fix))
        });
    }

    /// A track was solved for other land, and may brush this one for a few frames. So it only warns.
    fn camera_file_is_above_terrain(&self, diagnostics: &mut Diagnostics) {
        let mut scene = SectionCheck { path: String::new(), slot: self.document.root(), diagnostics };
        if !key!(["terrain", "ground.altitude_m"])
            .iter()
            .all(|&path| scene.slot.get(path).is_valid() && scene.has(path))
        {
            return;
        }
        let depth_on = |&frame: &i32| {
            let instant = Instant::of_frame(frame);
            Some((frame, self.depth_in_terrain_m(self.camera_pose(instant).position_m, instant)?))
        };
        if let Some((frame, depth_m)) = self.frames.iter().find_map(depth_on) {
            let problem = format!("on frame {frame} the camera is {depth_m:.1} m inside the terrain");
            scene.warn(key!("camera.file"), &problem, "raise it with camera.import.origin_m");
        }
    }

    /// `None` above it.
    fn depth_in_terrain_m(&self, position_m: DVec3, instant: Instant) -> Option<f64> {
        let root = self.document.root();
        let (keys, ground_m): (keys::Terrain, f64) =
            (root.get(key!("terrain")).read(instant), root.get(key!("ground.altitude_m")).read(instant));
        let land_m = f64::from(self.terrain(Some(&keys), ground_m)?.relief(position_m.xz(), 1.0).height_m);
        Some(land_m + ground_m - planet::altitude_m(position_m)).filter(|&depth_m| depth_m > 0.0 && land_m > 0.0)
    }
}

fn object(item: &mut SectionCheck) {
    if item.has(key!(Object, "file")) {
        return;
    }
    if !item.has(key!(Object, "material.texture")) {
        item.warn_unused(&key!(Object, ["material.color_space"]), "without a texture");
    }
    item.warn_unused(&key!(Object, ["animation_s", "loop", "clip", "lamps", "material.vertex_caps"]), "on a shape");
    if !item.slot.get(key!(Object, "parts")).children().is_empty() {
        item.refuse(key!(Object, "parts"), "a shape has no parts", "give the object its own visibility");
    }
    if !key!(Object, ["box_m", "sphere", "plane_m"]).iter().any(|&key| item.has(key)) {
        item.refuse_whole("it has no shape", "give file, box_m, sphere or plane_m");
    }
}

fn lamp(item: &mut SectionCheck) {
    let (lamp, is_still): (keys::Lamp, _) = (item.slot.read(Instant::ANY), item.slot.keyed_frames().is_empty());
    if is_still && lamp.color == [0.0; 3] {
        item.warn(key!(Lamp, "color"), "a black lamp gives no light", "give it a hue, or remove it");
    }
    if is_still && lamp.look_at_m == Some(lamp.position_m) {
        item.warn(
            key!(Lamp, "look_at_m"),
            "the lamp looks at its own position, so it faces down",
            "move it away from position_m",
        );
    }
    match lamp.r#type {
        LampKind::Point => item.warn_unused(&key!(Lamp, ["look_at_m", "size_m", "cone_deg", "softness"]), "on a point"),
        LampKind::Spot => item.warn_unused(&key!(Lamp, ["size_m"]), "on a spot"),
        LampKind::Area => item.warn_unused(&key!(Lamp, ["radius_m", "cone_deg", "softness"]), "on an area"),
    }
}

fn trail(item: &mut SectionCheck) {
    if !item.slot.read::<keys::Trail>(Instant::ANY).points.iter().filter_map(|point| point.frame).is_sorted() {
        item.warn(
            key!(Trail, "points"),
            "its frames run backward, so some points are reached at once",
            "list them in the order of their frames",
        );
    }
    if item.slot.get(key!(Trail, "points")).children().len() < 2 {
        item.refuse_whole("it has no length", "give two points or more");
    }
}

fn mask(item: &mut SectionCheck) {
    if item.slot.get(key!(Mask, "type")).read::<MaskShape>(Instant::ANY) == MaskShape::Gradient {
        item.warn_unused(&key!(Mask, ["softness_m"]), "on a gradient");
    }
}
