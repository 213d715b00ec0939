//! The density of cumulus and cumulonimbus. Where the baked puffs are vigorous, billows stand on them, and the edge is hard.
//! Where they are not, turbulence tears them into thin shreds. Each of three sizes of both is one read of a texture.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DMat3, DVec2, DVec3, Vec3};
use welkin_core::bake::Store;
use welkin_core::math::{level, narrow, wrapped};
use welkin_core::simd::{F, Level, M, Simd, V3};
use welkin_frame::cloud::CloudLayer;
use welkin_trace::medium::shell::{Drifting, Shell};
use welkin_trace::medium::{Detail, MarchSample, RaySpan};

use super::convection::Convection;
use super::grid::{Grid, HEADROOM, RANGE, Voxel};
use crate::curves::{mix, ramp, smooth_max, wave};
use crate::drifting;
use crate::footprint::weight;
use crate::model::{CloudModel, Envelope};
use crate::openings::Openings;
use crate::site;
use crate::synoptic::Synoptic;
use crate::texture::{Billows, PERIOD, Wisps, texels};

/// A quantity on an evaporating surface, and on a vigorous one.
#[derive(Clone, Copy)]
struct ByVigour(f32, f32);

impl ByVigour {
    #[inline(always)]
    fn at<S: Simd>(self, vigour: F<S>) -> F<S> {
        mix([self.0, self.1], vigour)
    }
}

struct Octave {
    billow_width: f32,
    /// How far one unit of the texture moves the surface.
    billow_depth: ByVigour,
    wisp_width: f32,
    wisp_depth: ByVigour,
    /// How far one deviation of its wisps lifts the base.
    base_lift: f32,
}

const OCTAVES: [Octave; 3] = [
    Octave {
        billow_width: 500.0,
        billow_depth: ByVigour(190.0, 350.0),
        wisp_width: 700.0,
        wisp_depth: ByVigour(104.0, 14.0),
        base_lift: 27.0,
    },
    Octave {
        billow_width: 125.0,
        billow_depth: ByVigour(25.0, 112.0),
        wisp_width: 160.0,
        wisp_depth: ByVigour(66.0, 9.0),
        base_lift: 16.0,
    },
    Octave {
        billow_width: 28.0,
        billow_depth: ByVigour(0.0, 22.0),
        wisp_width: 34.0,
        wisp_depth: ByVigour(28.0, 2.5),
        base_lift: 4.0,
    },
];

/// The last octave fades out once a pixel is wider than this.
const FINEST_FOOTPRINT: f32 = 14.0;

/// In units a second, with the thermals. Evaporating air hangs.
const BILLOW_CLIMB: f64 = 1.7;
const WISP_CLIMB: f64 = 0.6;
/// A wisp's size along the wind, up and across, in its widths. Shear draws it out, and stable air flattens it.
const WISP_SHAPE: Vec3 = Vec3::new(1.7, 0.85, 1.0);
/// Wisps lean this many times as far as towers.
const WISP_LEAN: f32 = 2.0;

/// The depth over which the density rises from the surface.
const SOFTNESS: ByVigour = ByVigour(170.0, 9.0);
/// This share of it comes within so small a depth that even a shred has a sharp outline.
const RIM: f32 = 0.17;
const RIM_DEPTH: f32 = 8.0;
/// The most extinction that mixing with dry air leaves, over the genus's.
const DILUTION: ByVigour = ByVigour(0.3, 1.0);
/// The height above the base at which the extinction has its full value. It grows as the two thirds power of the height, as
/// adiabatic water in a fixed number of droplets does, for which a square root stands in.
const ADIABATIC_HEIGHT: f32 = 3000.0;
/// A thinner layer is as dense as one of this height.
const LEAST_ADIABATIC_HEIGHT: f32 = 300.0;

/// How far one unit of the largest billows lifts the base, and the height over which the base fades in.
const BASE_BILLOW: f32 = 60.0;
const BASE_SOFTNESS: f32 = 50.0;
/// The same for each of two long waves, by which neighbouring bases differ.
const BASE_SWELL: f32 = 36.0;
/// Rags hang this far below the base.
const FOOTROOM: f32 = 190.0;

/// No cloud is farther than this outside the puffs.
pub const REACH: f32 = 290.0;
/// The longest marching step that resolves the shapes.
const FEATURE: f32 = 60.0;
/// Wisps that stand out more than this many deviations are cut off, so that rays can skip to them.
const TALLEST_WISP: f32 = 2.2;
/// The density fades in at this rate inside such a bound, or the bound would show as an edge.
const BOUND_FADE_PER_UNIT: f32 = 0.05;

/// How far one deviation of the weather systems moves the surface.
const SYNOPTIC_DEPTH: f32 = 230.0;
/// More would swell the puffs past the range of their distances.
const MOST_MOISTURE: f32 = 0.7;

/// Shares of a storm's height over which its droplets freeze.
const GLACIATION: [f32; 2] = [0.55, 0.72];
/// Rain has swept most droplets from a storm's core, which leaves it an optical depth of hundreds and not thousands. These are the
/// depths over which its extinction falls, and the share that is left.
const CORE_DEPTHS: [f32; 2] = [30.0, 150.0];
const CORE_EXTINCTION: f32 = 0.1;
/// Of the ice in an anvil, over that of droplets as diluted.
const ICE_EXTINCTION: f32 = 0.075;
/// What freezing adds to the softness.
const ICE_SOFTNESS: f32 = 300.0;
/// A fibre's size along the wind, up and across, in the widths of wisps.
const FIBRE_SHAPE: Vec3 = Vec3::new(5.0, 0.7, 0.9);

/// Puffs that reach this share of the tallest's height rain.
pub const RAINING_HEIGHT: f32 = 0.3;
/// The share of a shower's full footprint under the edge of such a puff, and the distance over which that changes by 1.
const FOOTPRINT_AT_EDGE: f32 = 0.6;
pub const FOOTPRINT_SOFTNESS: f32 = 260.0;

#[derive(Clone)]
pub struct Cumuliform {
    envelope: Envelope,
    grid: Arc<Grid>,
    billows: Arc<Billows>,
    wisps: Arc<Wisps>,
    /// Heroes have none.
    synoptic: Option<Synoptic>,
    openings: Option<Openings>,
    base_m: f32,
    unit_m: f32,
    detail: f32,
    /// The height at which the extinction reaches the majorant.
    adiabatic_height: f32,
    /// The genus's extinction over the majorant.
    per_peak: f32,
    /// The heights between which it freezes, if it does.
    freezing: Option<[f32; 2]>,
    /// To x and z in the grid's tiles.
    tiles_from_level: Affine3A,
    billows_from_level: [Affine3A; 3],
    wisps_from_level: [Affine3A; 3],
    /// In place of the wisps, in the frozen part.
    fibres_from_level: [Affine3A; 3],
}

impl Cumuliform {
    pub fn new(
        simd: Level,
        layer: &CloudLayer,
        convection: Convection,
        grid: Arc<Grid>,
        corner_m: DVec2,
        world_from_tracing: &DAffine3,
        store: &mut Store,
    ) -> Self {
        let (space, unit_m, layout) = (drifting(layer, world_from_tracing), convection.unit_m, grid.layout);
        let leaning = |lean: f32| {
            let Drifting { from_level, seed } = space.along(layer.motion.downwind_deg);
            let upright = DMat3::from_cols(DVec3::X, DVec3::new(-f64::from(lean), 1.0, 0.0), DVec3::Z);
            Drifting { from_level: DAffine3::from_mat3(upright) * from_level, seed }
        };
        let octaves = |first: u32, lean: f32, climb: f64, size: &dyn Fn(&Octave) -> Vec3| {
            std::array::from_fn(|number| {
                let size = size(&OCTAVES[number]);
                let climbed = DVec3::Y * (climb * convection.evolution_s / f64::from(size.y));
                texels(&leaning(lean), first + number as u32, size * unit_m, climbed)
            })
        };
        let tiles = DAffine3::from_scale(DVec3::splat(f64::from(layout.tile() * unit_m).recip()))
            * DAffine3::from_translation(-level(corner_m))
            * space.from_level;
        let bounds = [-FOOTROOM * layer.detail.max(1.0), layout.top + HEADROOM].map(|y| layer.base_m + y * unit_m);
        let (wisps, densest) =
            (Wisps::shared(simd, store), (layout.top * unit_m).clamp(LEAST_ADIABATIC_HEIGHT, ADIABATIC_HEIGHT));
        let wisp_lean = WISP_LEAN * convection.lean();
        let shell = Shell::new(bounds, layer.motion.shutter_drift_m, world_from_tracing);
        let majorant_per_m = layer.extinction_per_m() * (densest / ADIABATIC_HEIGHT).sqrt();
        Self {
            envelope: Envelope::new(shell, majorant_per_m, FEATURE * unit_m),
            billows: Billows::shared(store),
            synoptic: layout.repeats.then(|| Synoptic::new(layer, wisps.clone(), world_from_tracing)),
            openings: Openings::new(simd, layer, world_from_tracing, store)
                .map(|own| own.widened(0.55 * REACH * unit_m)),
            wisps,
            base_m: layer.base_m,
            unit_m,
            detail: layer.detail,
            adiabatic_height: densest / unit_m,
            per_peak: (ADIABATIC_HEIGHT / densest).sqrt(),
            freezing: convection.is_storm.then(|| GLACIATION.map(|share| share * convection.thickness)),
            tiles_from_level: if layout.repeats {
                wrapped(tiles, layout.width() / layout.tile())
            } else {
                narrow(tiles)
            },
            billows_from_level: octaves(0, 0.0, BILLOW_CLIMB, &|octave| Vec3::splat(octave.billow_width)),
            wisps_from_level: octaves(3, wisp_lean, WISP_CLIMB, &|octave| WISP_SHAPE * octave.wisp_width),
            fibres_from_level: octaves(6, wisp_lean, 0.0, &|octave| FIBRE_SHAPE * octave.wisp_width),
            grid,
        }
    }

    /// The same but for its puffs.
    pub fn with_grid(&self, grid: Grid) -> Self {
        Self { grid: grid.into(), synoptic: None, ..self.clone() }
    }

    /// As dense at its foot as at its top.
    pub fn evenly_dense(self, majorant_per_m: f32) -> Self {
        Self { envelope: Envelope { majorant_per_m, ..self.envelope }, adiabatic_height: 1.0, per_peak: 1.0, ..self }
    }

    /// Takes away the part that is all ice, and returns it.
    pub fn split_frozen(&mut self) -> Option<Self> {
        let height_m =
            Some(self.base_m + self.freezing?[1] * self.unit_m).filter(|&height_m| height_m < self.shell().top_m)?;
        let mut frozen = Self { wisps_from_level: self.fibres_from_level, ..self.clone() };
        (self.envelope.shell.top_m, frozen.envelope.shell.bottom_m) = (height_m, height_m);
        Some(frozen)
    }

    /// From 0 beside the towers to 1 under their middles, and beyond both.
    #[inline(always)]
    pub fn shower_footprint<S: Simd>(&self, level: V3<S>) -> F<S> {
        FOOTPRINT_AT_EDGE
            - self.puffs(level, (RAINING_HEIGHT * self.grid.layout.top).into()).0 * (1.0 / FOOTPRINT_SOFTNESS)
    }

    /// The distance outside the puffs, where no opening has taken them, and the share of their vigour that its dry air leaves.
    #[inline(always)]
    fn puffs<S: Simd>(&self, level: V3<S>, height: F<S>) -> (F<S>, Voxel<S>, F<S>) {
        const DRYING: f32 = 0.75;

        let (distance, voxel) = self.baked(level, height);
        let is_around = distance.lt(RANGE / 2.0);
        let Some(openings) = self.openings.as_ref().filter(|_| is_around.any()) else {
            return (distance, voxel, 1.0.into());
        };
        let edge = openings.clear(V3 { y: height * self.unit_m + self.base_m, ..level });
        let blend = (edge.width_m * (1.0 / self.unit_m)).min(RANGE);
        // The bays make the edge steeper than a true distance, so it is held to what the grid could give.
        (
            smooth_max(distance, edge.depth_m * (1.0 / self.unit_m), blend).min(RANGE).when(is_around, distance),
            voxel,
            1.0 - edge.share() * DRYING,
        )
    }

    #[inline(always)]
    fn baked<S: Simd>(&self, level: V3<S>, height: F<S>) -> (F<S>, Voxel<S>) {
        let Some(synoptic) = &self.synoptic else {
            let (tiles, layout) = (level.transformed(&self.tiles_from_level), self.grid.layout);
            let (voxel, half) = (self.grid.voxel(V3 { y: height, ..tiles }), 0.5 * layout.width() / layout.tile());
            let outside = ((tiles.x - half).abs().max((tiles.z - half).abs()) - half) * layout.tile();
            let is_outside = outside.gt(if layout.repeats { f32::MAX } else { 0.0 });
            return ((outside + RANGE).when(is_outside, self.grid.distance(voxel)), voxel);
        };
        let (bent, moisture) = (synoptic.bent(level, self.grid.layout.width() * self.unit_m), synoptic.moisture(level));
        let voxel = self.grid.voxel(V3 { y: height, ..bent.transformed(&self.tiles_from_level) });
        (self.grid.distance(voxel) - moisture.min(MOST_MOISTURE) * SYNOPTIC_DEPTH, voxel)
    }

    /// How far an octave's billows and wisps may raise the surface.
    #[inline(always)]
    fn bulge<S: Simd>(&self, octave: usize, vigour: F<S>) -> F<S> {
        let Octave { billow_depth, wisp_depth, .. } = OCTAVES[octave];
        let (billows, wisps) = (self.detail * Billows::BULGE, self.detail * TALLEST_WISP);
        ByVigour(billow_depth.0 * billows + wisp_depth.0 * wisps, billow_depth.1 * billows + wisp_depth.1 * wisps)
            .at(vigour)
    }

    /// Adds the two finer octaves, as far as the level of detail has them.
    #[inline(always)]
    fn refined<S: Simd>(
        &self,
        mut point: SurfacePoint<S>,
        near: M<S>,
        footprint: F<S>,
        detail: Detail<S>,
    ) -> SurfacePoint<S> {
        /// Deeper than so many bulges under the soft edge, or than this above the base, an octave changes nothing.
        const SKIN_BULGES: f32 = 1.5;
        const BASE_SKIN: f32 = 110.0;

        let mut skin = near & detail.is_medium();
        for (number, octave) in OCTAVES.iter().enumerate().skip(1) {
            let shown = if number + 1 == OCTAVES.len() { weight(footprint, FINEST_FOOTPRINT) } else { 1.0.into() };
            let (SurfacePoint { level, vigour, .. }, fade) = (point, shown * self.detail);
            let is_shallow = (point.distance + point.softness + self.bulge(number, vigour) * SKIN_BULGES).gt(0.0);
            skin = skin & (is_shallow | point.above_base.lt(BASE_SKIN)) & fade.gt(0.0);
            if !skin.any() {
                break;
            }
            let billow = self.billows.at(level.transformed(&self.billows_from_level[number])) * point.roughness;
            let wisp = self.wisps.at(level.transformed(&self.wisps_from_level[number]));
            let moved = billow * octave.billow_depth.at(vigour) + wisp * octave.wisp_depth.at(vigour);
            point.distance = point.distance + (moved * fade).when(skin, 0.0);
            point.above_base = point.above_base - (wisp * fade * octave.base_lift).when(skin, 0.0);
            skin = skin & detail.is_fine();
        }
        point
    }
}

/// A point, as the octaves so far leave it.
#[derive(Clone, Copy)]
struct SurfacePoint<S: Simd> {
    level: V3<S>,
    /// Outside the surface.
    distance: F<S>,
    above_base: F<S>,
    vigour: F<S>,
    softness: F<S>,
    /// Multiplies the finer billows, so that some domes are clean.
    roughness: F<S>,
}

impl CloudModel for Cumuliform {
    #[inline(always)]
    fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    #[inline(always)]
    fn clip<S: Simd>(&self, span: RaySpan<S>) -> RaySpan<S> {
        let ([least, most], layout) = (self.grid.bounds, self.grid.layout);
        let bounds = [least - RANGE, most + RANGE].map(|corner| corner / layout.tile());
        if layout.repeats { span } else { site::clip(self.shell(), span, &self.tiles_from_level, bounds) }
    }

    #[inline(always)]
    fn sample<S: Simd, const EXACT: bool>(&self, level: V3<S>, footprint_m: F<S>, detail: Detail<S>) -> MarchSample<S> {
        /// The puffs' vigour is made more decided by this gain and loss. Dry air gets in at the creases and the wisps, which
        /// lose so much more for each unit.
        const VIGOUR_CONTRAST: [f32; 2] = [1.7, 0.15];
        const ENTRAINMENT: [f32; 2] = [0.5, 0.1];
        /// What each deviation of the largest wisps adds to the roughness, and its least.
        const ROUGHNESS: [f32; 2] = [0.25, 0.3];
        /// A step may be this share of the softness long, and have this optical depth.
        const STEP_SOFTNESS: f32 = 0.04;
        const STEP_DEPTH: f32 = 0.8;
        /// It may also be as long as a pixel is wide, up to this.
        const LONGEST_STEP: f32 = 30.0;
        /// The finer wisps lower the base by no more than this.
        const BASE_BULGE: f32 = 45.0;

        let skips = if EXACT { SURE_SKIPS } else { LIKELY_SKIPS };
        let (metres, footprint) = (self.unit_m / self.detail.max(1.0), footprint_m * (1.0 / self.unit_m));
        let height = (level.y - self.base_m) * (1.0 / self.unit_m);
        let (puffs, voxel, spared) = self.puffs(level, height);
        // Each gap is the distance so far, less all that the finer octaves could add.
        let outer_gap = puffs - REACH;
        let (skip, is_around) = (skips[0].over(outer_gap), outer_gap.lt(0.0));
        if !is_around.any() {
            return MarchSample::clear_for(skip * metres);
        }

        let (first, texel) = (&OCTAVES[0], level.transformed(&self.billows_from_level[0]));
        let (billow, swell) = (self.billows.at(texel), wave(texel.x * (1.0 / PERIOD)) + wave(texel.z * (1.0 / PERIOD)));
        let wisp = self.wisps.at(level.transformed(&self.wisps_from_level[0])) * self.detail;
        let vigour = self.grid.vigour(voxel) * spared * VIGOUR_CONTRAST[0] - VIGOUR_CONTRAST[1];
        let vigour = (vigour - billow * ENTRAINMENT[0] - wisp * ENTRAINMENT[1]).clamp(0.0, 1.0);
        let mut point = SurfacePoint {
            level,
            distance: puffs + billow * first.billow_depth.at(vigour) + wisp * first.wisp_depth.at(vigour),
            above_base: height - swell * BASE_SWELL - billow * BASE_BILLOW - wisp * first.base_lift,
            vigour,
            softness: SOFTNESS.at(vigour * (2.0 - vigour)),
            roughness: (wisp * ROUGHNESS[0] + 1.0).clamp(ROUGHNESS[1], 1.0),
        };
        let (mut water, mut rim) = (DILUTION.at(vigour * vigour) * self.per_peak, F::from(RIM));
        let mut core = F::from(1.0);
        if let Some([low, high]) = self.freezing {
            let frozen = ((height - low) * (1.0 / (high - low))).clamp(0.0, 1.0) * (1.0 - vigour * vigour);
            water = water / (frozen * (1.0 / ICE_EXTINCTION - 1.0) + 1.0);
            (point.softness, rim) = (point.softness + frozen * ICE_SOFTNESS, rim * (1.0 - frozen));
            let inward = ramp(CORE_DEPTHS[0], CORE_DEPTHS[1], -point.distance - point.softness.min(SOFTNESS.0) * 0.5);
            core = mix([1.0, CORE_EXTINCTION], inward);
        }
        let gap = (point.distance - self.bulge(1, vigour)).max(-point.above_base - BASE_BULGE);
        let (skip, near) = (skips[1].over(gap).when(is_around, skip), is_around & gap.lt(0.0));
        let densest = water.min(((height.max(0.0) + FOOTROOM) * (1.0 / self.adiabatic_height)).min(1.0).sqrt());
        let longest = (point.softness * STEP_SOFTNESS).max(footprint.min(LONGEST_STEP))
            * (self.unit_m * self.envelope.majorant_per_m);
        let stride = (STEP_DEPTH / densest).min(longest).max(1.0).when(is_around, 1.0) / core;
        if !near.any() {
            return MarchSample { density: 0.0.into(), clear_m: skip * metres, stride };
        }

        let SurfacePoint { distance, above_base, softness, .. } = self.refined(point, near, footprint, detail);
        let inside = (-distance / softness).clamp(0.0, 1.0).lerp((distance * (-1.0 / RIM_DEPTH)).clamp(0.0, 1.0), rim);
        let adiabatic = (above_base * (1.0 / self.adiabatic_height)).min(1.0).sqrt().min(water)
            * (above_base * (1.0 / BASE_SOFTNESS)).clamp(0.0, 1.0);
        let density = inside * adiabatic * core * (gap.max(outer_gap) * -BOUND_FADE_PER_UNIT).min(1.0);
        MarchSample {
            density: density.when(near, 0.0),
            clear_m: skips[2].over(distance).when(near, skip) * metres,
            stride,
        }
    }
}

/// For empty-space skipping: from the puffs, after the largest octave, and after all. A test holds that exact tracking misses
/// nothing with these.
const SURE_SKIPS: [SkipRule; 3] = [SkipRule::new(0.7, 0.0), SkipRule::new(0.15, 0.0), SkipRule::new(0.0, 0.0)];

/// The steepest slopes and the tallest billows are rare, and marching gambles on not meeting them.
const LIKELY_SKIPS: [SkipRule; 3] = [SkipRule::new(1.1, 100.0), SkipRule::new(0.5, 8.0), SkipRule::new(0.28, 0.0)];

/// How far a ray may skip across a gap, which noise makes steeper than a true distance.
#[derive(Clone, Copy)]
struct SkipRule {
    share: f32,
    plus: f32,
}

impl SkipRule {
    const fn new(share: f32, plus: f32) -> Self {
        Self { share, plus }
    }

    #[inline(always)]
    fn over<S: Simd>(self, gap: F<S>) -> F<S> {
        (gap * self.share + self.plus).when(gap.gt(0.0), 0.0)
    }
}
