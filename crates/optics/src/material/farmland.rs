//! Fields, hedges, lanes and copses, as colours on the ground.

use glam::Vec3;
use welkin_core::noise::smooth::{Fbm, hashes};
use welkin_core::simd::{F, Simd, V2, V3};

use super::ShadingPoint;
use crate::span::Span;
use crate::terrain::fields::Parcel;

/// In ACEScg, from grass to bare soil, and how strongly each shows the tractor's tracks.
static CROPS: [[f32; 4]; 12] = [
    [0.052, 0.074, 0.028, 0.0],
    [0.066, 0.084, 0.034, 0.0],
    [0.046, 0.065, 0.027, 0.1],
    [0.058, 0.072, 0.034, 0.0],
    [0.082, 0.090, 0.042, 0.3],
    [0.038, 0.054, 0.027, 0.6],
    [0.052, 0.072, 0.03, 0.7],
    [0.104, 0.101, 0.050, 0.6],
    [0.145, 0.128, 0.070, 1.0],
    [0.064, 0.070, 0.038, 0.8],
    [0.128, 0.118, 0.075, 0.8],
    [0.082, 0.069, 0.048, 0.5],
];
/// So many of the first are grass.
const GRASSES: f32 = 5.0;
pub const MEADOW: Vec3 = Vec3::new(0.058, 0.076, 0.031);
const ARABLE: Vec3 = Vec3::new(0.082, 0.086, 0.042);

/// What the fields make of a point.
#[derive(Clone, Copy)]
pub struct Farmland<S: Simd> {
    pub colour: V3<S>,
    /// From 0 to 1: the share that hedges hide, and that of copses.
    pub hedge: F<S>,
    pub copse: F<S>,
    /// From a sown crop, which is even, to 1 for old pasture.
    pub roughness: F<S>,
}

/// `footprint_m` allows for a grazing view. `damp` and `tufts` are noises of about 100 m and 10 m, and `grazed` is 1 where there
/// is only grass.
#[inline(always)]
pub fn farmland<S: Simd>(
    point: &ShadingPoint<S>,
    footprint_m: F<S>,
    [damp, tufts]: [F<S>; 2],
    grazed: F<S>,
) -> Farmland<S> {
    /// Some districts are ploughed, some grazed and some wooded.
    const DISTRICTS: Fbm = Fbm { width_m: 7000.0, octaves: 3, gain: 0.75 };
    const PLOUGHED: Span = Span(-0.55, 0.45);
    const COPSE_SHARE: Span = Span(0.22, 0.03);
    /// Fields fade into their mean over these footprints.
    const BLURRED_M: Span = Span(90.0, 260.0);
    /// Fields whose middles are this near to the origin are grass, for a set to stand on.
    const HOME_M: f32 = 330.0;
    const SHADE: Span = Span(0.85, 1.18);
    const TRACK_SPACING_M: f32 = 21.0;
    const TRACK_SHADE: f32 = 0.6;
    const HEADLAND_M: Span = Span(13.0, 10.0);
    const HEDGE_HALF_WIDTH_M: f32 = 1.8;
    const HEDGE_HEIGHT_M: f32 = 3.0;
    const WIDEST_HEDGE_M: f32 = 24.0;
    const LANE: Vec3 = Vec3::new(0.15, 0.135, 0.105);
    const LANE_HALF_WIDTH_M: f32 = 1.7;

    let (parcel, district) = (Parcel::at(point.plan_m()), DISTRICTS.at(point.plan_m(), footprint_m, 25).value);
    let (own, other) = (hashes(parcel.name, 26), hashes(parcel.name, 27));
    let is_away = (point.plan_m().rounded() - parcel.from_middle_m).length().gt(HOME_M);
    let ploughed = PLOUGHED.ramp(district) * (1.0 - grazed) * 0.85;
    let kind = (own.y * (CROPS.len() as f32 - GRASSES) + GRASSES).when(own.x.lt(ploughed) & is_away, own.y * GRASSES);
    let (at, table) = (kind.int() << 2, CROPS.as_flattened());
    let (crop, tracked) =
        (V3::new(F::gather(table, at), F::gather(table, at + 1), F::gather(table, at + 2)), F::gather(table, at + 3));

    // Tracks run the length of a field, and round its edge.
    let (edge_m, blur_m) = (parcel.to_boundary_m.length(), footprint_m.max(0.3));
    let passes = edge_m.when(HEADLAND_M.ramp(edge_m).gt(0.5), parcel.own_m.y.when(other.x.lt(0.7), parcel.own_m.x))
        * (1.0 / TRACK_SPACING_M);
    let track = (1.0 - (passes.fract() - 0.5).abs() * TRACK_SPACING_M / (blur_m + 1.0)).max(0.0) / (blur_m + 0.7);
    let swath = hashes([(passes * 3.0).floor().int(), parcel.name[1]], 28).x - 0.5;
    let worked = (swath * 0.3 * point.shows(7.0) - track * TRACK_SHADE - HEADLAND_M.ramp(edge_m) * 0.08) * tracked;
    // Where the soil is damp, grass is lush and a crop ripens late.
    let crop = crop.lerp(MEADOW * 0.8, Span(0.1, 1.1).ramp(damp + tufts * 0.15) * 0.45);
    let colour = crop
        * (SHADE.mix(own.z) + worked - damp * 0.16 + V2::new(other.y - 0.5, other.z - 0.5).dot(parcel.own_m) * 0.002);
    let lane = (LANE_HALF_WIDTH_M - parcel.lane_m + blur_m * 0.5).min(2.0 * LANE_HALF_WIDTH_M) / blur_m;
    let colour = colour.lerp(LANE, lane.saturate() * is_away.share());

    // A hedge hides the ground behind it, and more of it the lower the view.
    let facing = parcel.to_boundary_m.dot(point.view.xz()).abs() / (edge_m + 1e-3);
    let hidden_m = (facing * (0.5 * HEDGE_HEIGHT_M) / point.view.dot(point.up).max(0.01)).min(WIDEST_HEDGE_M);
    let half_m = (hidden_m + HEDGE_HALF_WIDTH_M) * (tufts * 1.6 + damp + 0.9).max(0.0);
    let hedge = ((half_m - edge_m + blur_m * 0.5).min(half_m * 2.0) / blur_m).saturate();
    let (copses, blurred) = (COPSE_SHARE.mix(PLOUGHED.ramp(district)), BLURRED_M.ramp(footprint_m));
    Farmland {
        colour: colour.lerp(V3::from(MEADOW).lerp(ARABLE, ploughed), blurred),
        hedge: (hedge * is_away.share()).lerp(0.15.into(), blurred),
        copse: (other.z.lt(copses) & is_away).share().lerp(copses, blurred),
        roughness: (other.x * 0.7 + 0.3) * (1.0 - tracked * 0.6),
    }
}
