//! Rules for cameras from files, and for the keys that fit a frame to a plate.

use welkin_core::math::planet;
use welkin_frame::geometry::Showing;
use welkin_optics::camera::{Below, Projection};

use super::section_check::SectionCheck;
use super::{Sequence, camera, rules};
use crate::input::{Diagnostics, Instant, key, keys};

const MOST_FLASH_LAYERS: usize = 64;

impl Sequence {
    pub(super) fn check_plate(&self, diagnostics: &mut Diagnostics) {
        let root = self.document.root();
        let (camera, render): (keys::Camera, keys::Render) =
            (root.get(key!("camera")).read(Instant::ANY), root.get(key!("render")).read(Instant::ANY));
        if camera.projection != Projection::Fisheye {
            rules::on_every_frame(root, [key!("camera.fov_x_deg")], &self.frames, diagnostics, |[fov], now| {
                let fix = "write up to 179, or use `projection: fisheye`";
                (fov.read::<f64>(now) > camera::WIDEST_DEG)
                    .then(|| (format!("{} is out of range", fov.read::<f64>(now)), fix.into()))
            });
        }
        let mut scene = SectionCheck { path: String::new(), slot: root, diagnostics };
        let imports = key!([
            "camera.import.rotation_order",
            "camera.import.frame_column",
            "camera.clip",
            "camera.import.unit_m",
            "camera.import.heading_deg",
            "camera.import.origin_m",
            "camera.import.frame_offset"
        ]);
        match &self.models.chan[..] {
            _ if camera.file.is_none() => scene.warn_unused(&imports, "without camera.file"),
            [] => scene.warn_unused(&imports[..2], "unless the file is a .chan"),
            rows @ [first, ..] => {
                let (last, offset) = (rows[rows.len() - 1], f64::from(camera.import.frame_offset));
                if let Some(frame) = self
                    .span()
                    .into_iter()
                    .find(|&frame| !(first.frame..=last.frame).contains(&(f64::from(frame) + offset)))
                {
                    let problem = format!(
                        "the track runs from {} to {}, so the camera stands still on frame {frame}",
                        first.frame, last.frame
                    );
                    scene.warn(key!("camera.file"), &problem, "change frames, or give camera.import.frame_offset");
                }
                scene.warn_unused(&key!(["camera.index", "camera.clip"]), "on a .chan file");
            }
        }
        let keyed =
            self.models.camera.as_ref().and_then(|file| file.clips.frames()).filter(|[first, last]| last > first);
        if let Some([first, last]) =
            keyed.filter(|&[first, last]| first > self.range[1].into() || last < self.range[0].into())
        {
            let problem = format!("its keys land on frames {first:.0} to {last:.0}, so the camera stands still");
            scene.warn(key!("camera.file"), &problem, "check frames and fps, or give camera.import.frame_offset");
        }
        let ground_m =
            root.get(key!("ground.altitude_m")).read::<Option<f64>>(Instant::ANY).filter(|_| camera.file.is_some());
        let is_buried = |&&frame: &&i32| {
            Some(planet::altitude_m(self.camera_pose(Instant::of_frame(frame)).position_m) + 1e-6) < ground_m
        };
        if let Some(frame) = ground_m.and_then(|_| self.frames.iter().find(is_buried)) {
            scene.refuse(
                key!("camera.file"),
                &format!("on frame {frame} the camera is below the ground"),
                "raise it with camera.import.origin_m",
            );
        }
        if camera.projection == Projection::Latlong || render.hdri.is_some() {
            scene.warn_unused(
                &key!(["render.overscan", "render.pixel_aspect", "camera.shift_x_mm", "camera.shift_y_mm"]),
                "on a lat-long",
            );
        }
        if self.window.pixels() > 1 << 28 {
            scene.refuse(
                key!("render.overscan"),
                "with it the image has more than 268435456 pixels",
                "make one of them smaller",
            );
        }
        if root.get(key!("ground.visibility")).read::<Option<Showing>>(Instant::ANY) == Some(Showing::Hidden) {
            scene.refuse(
                key!("ground.visibility"),
                "the planet cannot be seen through",
                "use `render.below_horizon: sky`, or `ground: none`",
            );
        }
        if matches!(render.below_horizon, Below::Sky | Below::Mirror)
            && (scene.has(key!("terrain")) || self.has_objects())
        {
            let problem =
                "what stands above the horizon is drawn again below it, and nothing that stands below it is seen";
            scene.warn(key!("render.below_horizon"), problem, "render the set in a shot of its own");
        }
        if let Some(view) = &render.view {
            for (key, name) in
                key!(["render.view.display", "render.view.view"]).into_iter().zip([&view.display, &view.view])
            {
                if name.is_none() {
                    scene.refuse(key!("render.view"), &format!("it needs {key}"), "give one that `ociocheck` lists");
                }
            }
        }
        if render.flash_layers && root.get(key!("events.lightning")).children().len() > MOST_FLASH_LAYERS {
            scene.refuse(
                key!("render.flash_layers"),
                &format!("there are more than {MOST_FLASH_LAYERS} flashes"),
                "split the shot, or turn this off",
            );
        }
    }
}
