//! Rock, scree, grass, fields, woods and lasting snow, by slope and height.
//!
//! Three noises vary it: `broad`, `rough` and `tufts`. A constant named `X_BY_Y` is how far a unit of Y moves X.

use glam::Vec3;
use welkin_core::noise::smooth::{Fbm, NoiseSample};
use welkin_core::simd::{F, Simd, V2, V3};

use super::farmland::{MEADOW, farmland};
use super::{BsdfParams, ShadingPoint};
use crate::span::Span;
use crate::terrain::Terrain;

/// The albedo of the ground, where none is given. The colours here are for that one, and another scales those of plants.
pub const USUAL_ALBEDO: Vec3 = Vec3::new(0.054, 0.059, 0.042);

/// Noise darkens nothing to less than this share.
const DARKEST_SHADE: f32 = 0.3;

#[derive(Clone)]
pub struct Land {
    pub albedo: Vec3,
    /// With none, it is level country.
    pub terrain: Option<Terrain>,
}

/// What a vertex of the land knows.
#[derive(Clone, Copy)]
pub struct LandVertex<S: Simd> {
    pub height_m: F<S>,
    pub spur: F<S>,
    pub woods: F<S>,
}

#[derive(Clone, Copy)]
struct Noises<S: Simd> {
    /// A pixel's, allowing for a grazing view.
    footprint_m: F<S>,
    broad: F<S>,
    rough: NoiseSample<S>,
    tufts: NoiseSample<S>,
}

impl<S: Simd> Noises<S> {
    #[inline(always)]
    fn at(point: &ShadingPoint<S>, height_m: F<S>) -> Self {
        const BROAD: Fbm = Fbm { width_m: 1900.0, octaves: 4, gain: 0.6 };
        const ROUGH: Fbm = Fbm { width_m: 120.0, octaves: 7, gain: 0.66 };
        const TUFTS: Fbm = Fbm { width_m: 13.0, octaves: 9, gain: 0.88 };
        /// Noise leans with height, or a cliff would draw it out into stripes.
        const LEAN: glam::Vec2 = glam::Vec2::new(0.55, 0.35);

        let footprint_m = point.footprint_m / point.view.dot(point.normal).abs().max(0.02).sqrt();
        let place = point.plan_m().moved(V2::from(LEAN) * height_m);
        Self {
            footprint_m,
            broad: BROAD.at(point.plan_m(), footprint_m, 22).value,
            rough: ROUGH.at(place, footprint_m, 21),
            tufts: TUFTS.at(place, footprint_m, 26),
        }
    }

    /// Of the tops of trees, with the shade between them.
    #[inline(always)]
    fn canopy(&self, broadleaf: f32) -> V3<S> {
        const NEEDLES: Vec3 = Vec3::new(0.011, 0.018, 0.010);
        const LEAVES: Vec3 = Vec3::new(0.024, 0.036, 0.014);

        let leafy = Span(-0.4, 0.4).ramp(self.rough.value - self.broad + (1.4 * broadleaf - 0.7));
        V3::from(NEEDLES).lerp(LEAVES, leafy)
            * (self.tufts.value * 1.1 + self.rough.value * 0.3 + 1.0).max(DARKEST_SHADE)
    }
}

impl Land {
    /// The BSDF's parameters, and the cover of the snow that lies all year.
    #[inline(always)]
    pub fn bsdf_params<S: Simd>(&self, point: &ShadingPoint<S>, site: LandVertex<S>) -> (BsdfParams<S>, F<S>) {
        /// Height is in tree lines.
        const HEIGHT_BY_BROAD: f32 = 0.3;
        /// Fields give out from 9° to 16°, and well below the tree line. They are only grass from half as high or as steep.
        const FARMED_STEEP: Span = Span(0.04, 0.012);
        const FARMED_HEIGHT: Span = Span(0.7, 0.45);
        const GRAZED_STEEP: Span = Span(0.004, 0.02);
        const GRAZED_HEIGHT: Span = Span(0.15, 0.5);
        /// The woods of level country: the noise above which they stand, and how far they keep from the origin.
        const FOREST_NOISE: Span = Span(0.36, 0.4);
        const YARD_M: Span = Span(300.0, 900.0);
        /// Nearer than this, the terrain's hedges are meshes.
        const PAINTED_HEDGES_M: Span = Span(1500.0, 4000.0);
        /// Each noise's height over its width.
        const TURF_BUMP: f32 = 0.012;
        const CANOPY_BUMP: f32 = 0.3;
        const TURF_GRAIN_SLOPE: f32 = 0.45;
        const MOTTLING: Vec3 = Vec3::new(0.3, 0.22, 0.24);

        let noises = Noises::at(point, site.height_m);
        let Noises { broad, rough, tufts, .. } = noises;
        let tree_line_m = self.terrain.as_ref().map_or(f32::MAX, |terrain| terrain.tree_line_m.max(1.0));
        let (height, steep) = (site.height_m * (1.0 / tree_line_m), 1.0 - point.level());
        let highness = height + broad * HEIGHT_BY_BROAD;
        let farmed = FARMED_STEEP.ramp(steep) * FARMED_HEIGHT.ramp(highness) * (1.0 - site.woods);
        let (mut plants, mut woods) = (rough_grazing(&noises, highness, site.spur), site.woods);
        let is_farmed = farmed.gt(0.0);
        if is_farmed.any() {
            let grazed = GRAZED_STEEP.ramp(steep).max(GRAZED_HEIGHT.ramp(height));
            let fields = farmland(point, noises.footprint_m, [rough.value, tufts.value], grazed);
            let mottled = fields.colour.times(V3::splat(1.0) + V3::from(MOTTLING) * (tufts.value * fields.roughness));
            plants = plants.lerp(mottled, farmed).when(is_farmed, plants);
            let painted = match &self.terrain {
                Some(terrain) => {
                    fields.hedge * (PAINTED_HEDGES_M.ramp(point.position_m.length()) * terrain.hedges).max(0.3)
                }
                None => {
                    let forest = FOREST_NOISE
                        .ramp(broad + rough.value * 0.12 + YARD_M.ramp(point.plan_m().rounded().length()) - 1.0);
                    forest.max(fields.copse).max(fields.hedge)
                }
            };
            woods = woods.max(painted * farmed).when(is_farmed, woods);
        }
        let canopy = noises.canopy(self.terrain.as_ref().map_or(0.7, |terrain| terrain.broadleaf));
        let slope = rough.slope * TURF_BUMP + tufts.slope * (woods * CANOPY_BUMP * point.shows(8.0) * 0.3);
        let colour = plants.times(self.albedo / USUAL_ALBEDO).lerp(canopy, woods).clamp(0.0, 1.0);
        let turf = BsdfParams {
            grain: TURF_GRAIN_SLOPE.into(),
            ..BsdfParams::lambertian(colour, (point.normal - slope.level()).normalize())
        };
        match &self.terrain {
            Some(terrain) => stony(turf, terrain, point, site, &noises, highness),
            None => (turf, 0.0.into()),
        }
    }
}

/// Grass that no one tends: lush in the gullies, and dry or heathy on the spurs and high up.
#[inline(always)]
fn rough_grazing<S: Simd>(noises: &Noises<S>, highness: F<S>, spur: F<S>) -> V3<S> {
    const DRY: Vec3 = Vec3::new(0.112, 0.102, 0.052);
    const HEATH: Vec3 = Vec3::new(0.036, 0.04, 0.022);
    const DRYNESS: Span = Span(-0.4, 1.1);
    const SCRUB: Span = Span(0.25, 0.6);

    let (rough, tufts) = (noises.rough.value, noises.tufts.value);
    let dryness = DRYNESS.ramp(noises.broad * 0.7 + rough * 0.55 + highness * 0.4 + spur * 0.6 + tufts * 0.2);
    let scrub = SCRUB.ramp(tufts * 0.55 - rough * 0.7 - spur * 0.45);
    V3::from(MEADOW * 0.9).lerp(DRY, dryness).lerp(HEATH, scrub * 0.8) * (tufts * 0.22 + 1.0).max(DARKEST_SHADE)
}

/// Lays rock, scree and shingle over the turf.
#[inline(always)]
fn stony<S: Simd>(
    turf: BsdfParams<S>,
    terrain: &Terrain,
    point: &ShadingPoint<S>,
    site: LandVertex<S>,
    noises: &Noises<S>,
    highness: F<S>,
) -> (BsdfParams<S>, F<S>) {
    /// Weathered grey and warmer rock, and the fresher stone of scree.
    const ROCKS: [Vec3; 2] = [Vec3::new(0.125, 0.123, 0.12), Vec3::new(0.19, 0.168, 0.14)];
    const SCREE: Vec3 = Vec3::new(0.2, 0.188, 0.168);
    /// Steepness is 1 less the slope's cosine. At the tree line, rock shows from 37° to 42°. Higher up it shows sooner.
    const ROCK_STEEP: Span = Span(0.2, 0.25);
    const ROCK_BY_HEIGHT: f32 = 0.1;
    const ROCK_HEIGHT_LIMITS: Span = Span(-0.8, 1.2);
    const STEEP_BY_ROUGH: f32 = 0.085;
    const STEEP_BY_TUFTS: f32 = 0.04;
    const STEEP_BY_SPUR: f32 = 0.07;
    /// Scree lies at its angle of repose, and runs down the gullies from above the tree line.
    const SCREE_HEIGHT: Span = Span(1.25, 1.6);
    const SCREE_BY_GULLY: f32 = 1.3;
    const SCREE_STEEP: Span = Span(0.03, 0.1);
    const SHORE_TOP_M: Span = Span(0.9, 0.3);
    /// Joints are where the rough noise crosses 0.
    const JOINT_NOISE: Span = Span(0.12, 0.0);
    const ROCK_BUMP: f32 = 0.085;
    const ROCK_GRAIN_SLOPE: f32 = 0.15;

    /// These count height above the snow line, as a share of the highest peak.
    const SNOW_BY_GULLY: f32 = 0.2;
    const SNOW_BY_BROAD: f32 = 0.08;
    const SNOW_BY_ROUGH: f32 = 0.06;
    const SNOW_EDGE: Span = Span(0.0, 0.02);
    /// The steepest that holds snow at the snow line, and the softness of that limit.
    const SNOW_STEEP: f32 = 0.2;
    const SNOW_STEEP_EDGE: Span = Span(0.0, 0.04);

    let (broad, rough, tufts) = (noises.broad, noises.rough.value, noises.tufts.value);
    let steep = 1.0 - point.level() + rough * STEEP_BY_ROUGH + tufts * STEEP_BY_TUFTS + site.spur * STEEP_BY_SPUR;
    let bare = ROCK_STEEP
        .ramp(steep + (highness - 1.0).clamp(ROCK_HEIGHT_LIMITS.0, ROCK_HEIGHT_LIMITS.1) * ROCK_BY_HEIGHT)
        * (1.0 - site.woods);
    let scree = SCREE_HEIGHT.ramp(highness - site.spur * SCREE_BY_GULLY + rough * 0.3 + tufts * 0.15)
        * SCREE_STEEP.ramp(1.0 - point.level()).max(Span(1.6, 2.2).ramp(highness))
        * (1.0 - site.woods);
    // The level ground is at a height of exactly 0, and is no shore.
    let shore = SHORE_TOP_M.ramp(site.height_m + rough) * site.height_m.abs().gt(0.0).share();

    let joints = JOINT_NOISE.ramp((rough + tufts * 0.2).abs()) * point.shows(25.0);
    let rock = V3::from(ROCKS[0]).lerp(ROCKS[1], Span(-0.6, 0.7).ramp(broad + rough * 0.5))
        * ((rough * 0.3 + tufts * 0.35 + 1.0) * (1.0 - joints * 0.4)).max(DARKEST_SHADE);
    let stones = V3::from(SCREE) * (tufts * 0.2 - broad * 0.25 + 1.0);
    let crags = (point.normal - (noises.rough.slope + noises.tufts.slope * 0.12).level() * ROCK_BUMP).normalize();
    let params = BsdfParams {
        colour: turf.colour.lerp(stones, scree.max(shore * 0.6)).lerp(rock, bare),
        normal: turf.normal.lerp(crags, bare).normalize(),
        grain: turf.grain.lerp(ROCK_GRAIN_SLOPE.into(), bare),
        ..turf
    };
    let above = (site.height_m - terrain.snow_line_m) * (1.0 / terrain.height_m) - site.spur * SNOW_BY_GULLY
        + broad * SNOW_BY_BROAD;
    (params, SNOW_EDGE.ramp(above + rough * SNOW_BY_ROUGH) * SNOW_STEEP_EDGE.ramp(above * 0.5 + SNOW_STEEP - steep))
}

/// A tree's own colour, broken into boughs.
#[inline(always)]
pub fn foliage<S: Simd>(colour: V3<S>, point: &ShadingPoint<S>) -> BsdfParams<S> {
    const BOUGH_M: f32 = 0.5;
    const BOUGHS_PER_M_UP: f32 = 3.5;

    let boughs = point.plan_m().over(BOUGH_M).square().value_noise(point.height_m() * BOUGHS_PER_M_UP, 71);
    let boughs = (boughs - 0.5) * point.shows(BOUGH_M);
    let normal = (point.normal + point.up * ((boughs - 0.1) * point.level().signum())).normalize_or(point.normal);
    BsdfParams { grain: 0.7.into(), ..BsdfParams::lambertian(colour * (boughs * 1.6 + 1.0), normal) }
}
