//! The keys by which one shot carries on from another.

use glam::{DVec2, DVec3};
use welkin_optics::camera::Projection;

use super::Change;
use crate::input::key_type::section;

const FARTHEST: f64 = 1e15;

section!(Carried {
    /// The shot time of all the earlier shots, which drops, gusts, flashes and changes of weather carry on from.
    shot_s: f64 = "0", range(-FARTHEST, FARTHEST), fixed();
    /// How long the generators have run.
    story_s: f64 = "0", range(-FARTHEST, FARTHEST), fixed();
    /// How far the clouds' evolution is ahead of shot time.
    evolution_s: f64 = "0", range(-FARTHEST, FARTHEST), fixed();
    /// The aurora's clock.
    aurora_s: f64 = "0", range(-FARTHEST, FARTHEST), fixed();
    /// How far the wind has carried the air near the ground, the weather's clouds, and each of `clouds`, in that order.
    drifts: Vec<CarriedDrift> = "[]", at_most(18);
    /// The wetness, the puddles and the snow's water in mm, outside any region.
    ground: DVec3 = "[0, 0, 0]", range(0.0, 1e9), fixed();
    /// The slant of the rain that wet the ground: metres upwind, as x and z, for each metre that it fell.
    rain_slant: DVec2 = "[0, 0]", range(-10.0, 10.0), fixed();
    /// The slant of the snow that lies, in the same form as `rain_slant`.
    snow_slant: DVec2 = "[0, 0]", range(-10.0, 10.0), fixed();
    /// The length of the icicles.
    icicles_m: f32 = "0", range(0.0, 3.0), fixed();
    /// What lies in and around the regions or the showers: a box, and `ground` for each of its cells, as little-endian floats in Base64.
    regions: Option<String>;
    /// The changes of weather that had begun.
    _changes: Vec<Change> = "[]", at_most(4096);
});

section!(CarriedDrift {
    /// The drift on the first frame of the first shot.
    first_m: DVec2 = "[0, 0]", range(-FARTHEST, FARTHEST), fixed();
    /// The drift so far.
    now_m: DVec2 = "[0, 0]", range(-FARTHEST, FARTHEST), fixed();
    /// The way that towers lean and streaks lie, clockwise from −Z.
    downwind_deg: f64 = "90", range(-FARTHEST, FARTHEST), fixed();
});

section!(CarriedView {
    /// The camera's projection.
    projection: Projection = "perspective";
    /// The camera's position.
    position_m: DVec3 = "[0, 0, 0]", range(-FARTHEST, FARTHEST), fixed();
    /// The axis about which the camera is turned, times the angle in radians.
    turn: DVec3 = "[0, 0, 0]", range(-7.0, 7.0), fixed();
    /// The camera's horizontal field of view.
    fov_x_deg: f64 = "60", range(1e-6, 360.0), fixed();
    /// The lens shift, rightward and up, in widths of the image.
    shift: DVec2 = "[0, 0]", range(-FARTHEST, FARTHEST), fixed();
    /// A pixel's width over its height.
    pixel_aspect: f64 = "1", range(0.25, 4.0), fixed();
    /// The image's width and height in pixels.
    size: [u32; 2] = "[1920, 1080]", range(1.0, 32_768.0);
    /// How far the layer had drifted since the first frame of the first shot.
    drift_m: DVec2 = "[0, 0]", range(-FARTHEST, FARTHEST), fixed();
    /// The layer's `offset_m` on that frame.
    offset_m: DVec2 = "[0, 0]", range(-FARTHEST, FARTHEST), fixed();
    /// The layer's `rotation_deg` on that frame.
    rotation_deg: f64 = "0", bearing(), fixed();
    /// The layer's `base_m` on that frame.
    base_m: f32 = "0", range(-1e5, 1e5), fixed();
});
