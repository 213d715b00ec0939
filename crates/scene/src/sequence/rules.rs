//! Rules between keys. Those that hold for one key alone are in its description.

use glam::DVec3;
use welkin_core::math::PLANET_RADIUS_M;
use welkin_frame::{Denoiser, Quality};
use welkin_optics::camera::Projection;

use super::section_check::SectionCheck;
use crate::input::{Diagnostics, Instant, KeyPath, KeySlot, Mistake, key};

/// Lets a camera stand exactly on the ground, in spite of rounding at the planet's radius.
const TOLERANCE_M: f64 = 1e-6;

pub fn check(root: &KeySlot, frames: &[i32], diagnostics: &mut Diagnostics) {
    // A camera from a file does not stand at `position_m`. It is checked with the plate.
    if !root.get(key!("camera.file")).has_value() {
        camera_is_above_ground(root, frames, diagnostics);
    }
    camera_looks_somewhere(root, frames, diagnostics);

    camera_keys_have_effect(root.get(key!("camera")), diagnostics);
    render_keys_have_effect(root.get(key!("render")), diagnostics);
    clock_suits_place(root, diagnostics);
}

/// Reports the first frame that breaks a rule about the keys at `paths`, at the first of them that a file gives.
pub fn on_every_frame<const N: usize>(
    root: &KeySlot,
    paths: [KeyPath; N],
    frames: &[i32],
    diagnostics: &mut Diagnostics,
    rule: impl Fn([&KeySlot; N], Instant) -> Option<(String, String)>,
) {
    let slots = paths.map(|path| root.get(path));
    if !slots.iter().all(|slot| slot.is_valid() && slot.has_value()) {
        return;
    }
    let is_tracked = slots.iter().any(|slot| !slot.keyed_frames().is_empty());
    let frames = if is_tracked { frames } else { &frames[..1] };
    let breach = frames.iter().find_map(|&frame| Some((frame, rule(slots, Instant::of_frame(frame))?)));
    let given = paths.iter().zip(slots).find_map(|(path, slot)| Some((path, slot.origin.as_ref()?)));
    if let (Some((frame, (problem, fix))), Some((path, origin))) = (breach, given) {
        let when = if is_tracked { format!(" on frame {frame}") } else { String::new() };
        diagnostics.error(origin, path.as_str(), Mistake::new(problem + &when, fix));
    }
}

fn camera_is_above_ground(root: &KeySlot, frames: &[i32], diagnostics: &mut Diagnostics) {
    let paths = key!(["camera.position_m", "ground.altitude_m"]);
    on_every_frame(root, paths, frames, diagnostics, |[position, ground], instant| {
        let (position_m, ground_m): (DVec3, f64) = (position.read(instant), ground.read(instant));
        let depth_m = PLANET_RADIUS_M + ground_m - (position_m + DVec3::Y * PLANET_RADIUS_M).length();
        (depth_m > TOLERANCE_M).then(|| {
            let fix = "raise camera.position_m, whose y counts from sea level, or lower ground.altitude_m";
            (format!("the camera is {depth_m:.3} m below the ground"), fix.into())
        })
    });
}

fn camera_looks_somewhere(root: &KeySlot, frames: &[i32], diagnostics: &mut Diagnostics) {
    let paths = key!(["camera.look_at_m", "camera.position_m"]);
    on_every_frame(root, paths, frames, diagnostics, |[target, position], instant| {
        let distance_m = target.read::<DVec3>(instant).distance(position.read(instant));
        (distance_m < TOLERANCE_M)
            .then(|| ("the camera looks at its own position".into(), "move look_at_m away from position_m".into()))
    });
}

fn camera_keys_have_effect(camera: &KeySlot, diagnostics: &mut Diagnostics) {
    let (idle, reason): (&[KeyPath], _) = match camera.get(key!(Camera, "projection")).read(Instant::ANY) {
        _ if camera.get(key!(Camera, "file")).has_value() => (
            &key!(Camera, ["position_m", "look_at_m", "azimuth_deg", "elevation_deg", "roll_deg"]),
            "on a camera from a file",
        ),
        Projection::Orthographic => (
            &key!(Camera, ["fov_x_deg", "focal_length_mm", "sensor_width_mm", "f_stop", "index"]),
            "on an orthographic view",
        ),
        Projection::Latlong => (
            &key!(
                Camera,
                [
                    "elevation_deg",
                    "roll_deg",
                    "fov_x_deg",
                    "focal_length_mm",
                    "sensor_width_mm",
                    "f_stop",
                    "width_m",
                    "index",
                ]
            ),
            "on a lat-long, which is level and sees all round",
        ),
        Projection::Fisheye => (&key!(Camera, ["f_stop", "width_m"]), "on a fisheye"),
        _ if key!(Camera, ["focal_length_mm", "f_stop", "shift_x_mm", "shift_y_mm"])
            .iter()
            .all(|&name| camera.get(name).origin.is_none()) =>
        {
            (&key!(Camera, ["sensor_width_mm", "sensor_height_mm"]), "without focal_length_mm")
        }
        _ => return,
    };
    SectionCheck { path: "camera".into(), slot: camera, diagnostics }.warn_unused(idle, reason);
}

fn render_keys_have_effect(render: &KeySlot, diagnostics: &mut Diagnostics) {
    let mut warn = |name: KeyPath, problem: &str, fix: &str| {
        let slot = render.get(name);
        if let Some(origin) = slot.origin.as_ref().filter(|_| slot.has_value() && render.is_valid()) {
            diagnostics.warn(origin, &format!("render.{name}"), Mistake::new(problem, fix));
        }
    };
    let quality: Quality = render.get(key!(Render, "quality")).read(Instant::ANY);
    if quality != Quality::Production {
        warn(
            key!(Render, "noise"),
            "no effect, as only production quality samples adaptively",
            "remove it, or use production",
        );
    } else if render.get(key!(Render, "samples")).has_value() {
        warn(key!(Render, "noise"), "no effect when the number of samples is given", "remove it, or remove samples");
    }
    let denoiser: Denoiser = render.get(key!(Render, "denoiser")).read(Instant::ANY);
    if quality == Quality::Reference && denoiser == Denoiser::Builtin {
        warn(key!(Render, "denoiser"), "builtin has no effect at reference quality", "remove it, or use oidn");
    }
}

/// Far from Greenwich, a clock left at UTC puts an afternoon in the dark.
fn clock_suits_place(root: &KeySlot, diagnostics: &mut Diagnostics) {
    let longitude = root.get(key!("location.longitude_deg"));
    let is_far = longitude.read::<f64>(Instant::ANY).abs() > 30.0 && !root.get(key!("day")).has_value();
    if let Some(origin) =
        longitude.origin.as_ref().filter(|_| is_far && root.get(key!("location.time_zone")).origin.is_none())
    {
        let mistake = Mistake::new("the clock is on UTC, hours from this place's own time", "give location.time_zone");
        diagnostics.warn(origin, key!("location.longitude_deg").as_str(), mistake);
    }
}
