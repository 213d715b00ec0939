//! The keys of drips, events and lightning.

use glam::DVec3;
use welkin_core::color::Rgb;
use welkin_frame::lightning::BoltKind;

use super::{Change, FAR_M, MAX_SEED};
use crate::input::key_type::{choice, section};

section!(Drip {
    /// One end of the line.
    from_m: DVec3 = "[0, 3, -5]", range(-FAR_M, FAR_M);
    /// The other end of the line. Left out, it drips from one point.
    to_m: Option<DVec3>, range(-FAR_M, FAR_M);
    /// The distance between the points that drip.
    spacing_m: f32 = "0.15", range(0.02, 100.0), fixed();
    /// Drops a second from each point, on average. Left out, it follows the rain and the wetness.
    per_second: Option<f32>, range(0.0, 10.0);
});

section!(Events {
    /// Flashes, in any order.
    _lightning: Vec<Flash> = "[]", at_most(4096);
    /// Changes of weather. Of two that overlap, the one that starts later wins.
    _weather: Vec<Change> = "[]", at_most(256);
});

section!(Flash {
    /// The frame of the first bright stroke. It must be given.
    frame: Option<i32>, range(-1e8, 1e8), fixed();
    /// `ground` strikes down, `cloud` runs under the clouds, a `crawler` spreads under them for a quarter of a second, and `hidden` lights them from within.
    kind: BoltKind = "ground";
    /// Where the bolt starts. Left out, it is in the clouds: in view, or above `to_m`.
    from_m: Option<DVec3>, range(-FAR_M, FAR_M), fixed();
    /// Where it ends. Left out, it is on the ground below the start, or off to one side.
    to_m: Option<DVec3>, range(-FAR_M, FAR_M), fixed();
    /// How many times it flickers, about 60 ms apart. Left out, the seed chooses from 1 to 5.
    strokes: Option<u32>, range(1.0, 16.0), fixed();
    /// Multiplies its light.
    energy: f32 = "1", range(0.0, 1000.0), fixed();
    /// Gives a real stroke's light, 25,000 lumen seconds a metre, in place of one that suits the exposure.
    physical: bool = "false";
    /// Only its hue counts. Left out, it is the violet white of hot air.
    color: Option<Rgb>, range(0.0, 1000.0), fixed();
    /// Multiplies the number of branches.
    branching: f32 = "1", range(0.0, 3.0), fixed();
    /// Chooses the shape, the timing, and whatever is left out. Left out, it follows from the frame.
    seed: Option<u32>, range(0.0, MAX_SEED), fixed();
});

choice!(BoltKind { "ground" => Ground, "cloud" => Cloud, "crawler" => Crawler, "hidden" => Hidden });
