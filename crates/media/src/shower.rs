//! Precipitation as a medium: shafts under the clouds that shed it, veils, gusts and virga, and what it raises from
//! the ground. Densities are counted as shares of the nominal rate's, and then scaled by the peak.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec2, DVec3, Vec3};
use smallvec::SmallVec;
use welkin_clouds::PrecipitationSource;
use welkin_core::math::level;
use welkin_core::noise::Noise;
use welkin_core::simd::{F, Scalar, Simd, V3};
use welkin_frame::precipitation::lattice::Reach;
use welkin_frame::precipitation::{Precipitation, PrecipitationForm, evaporation};
use welkin_trace::medium::shell::{Drifting, Shell, world_from_level};
use welkin_trace::medium::{Density, Detail, RaySpan, Segmented};

use crate::floor::FogFloor;
use crate::roofs::Roofs;
use crate::zone_map::ZoneMap;

/// The most that veils and gusts multiply by.
const HEAVIEST: f32 = 2.2;
/// Over which it fades into its cloud.
const BLEND_M: f32 = 300.0;
/// Depths at which a raised haze ends.
const RAISED_DEPTHS: f32 = 5.0;
/// Farther from the camera, gusts are too small to see.
const GUSTS_REACH_M: f32 = 1500.0;
const NEAR_FIELD_NODES: usize = 64;

/// The look-ups of noise. Shafts and their streaks also fray a shower's edges.
const VEILS: usize = 0;
const SHAFTS: usize = 1;
const STREAKS: usize = 2;
const GUSTS: usize = 3;

/// Along x, up and along z. A raised haze's gusts are in its depths.
const VEIL_SIZE_M: [f32; 3] = [3500.0, 1e5, 3500.0];
const SHAFT_SIZE_M: [f32; 3] = [700.0, 12_000.0, 700.0];
const STREAK_SIZE_M: [f32; 3] = [150.0, 3500.0, 150.0];
const GUST_SIZE_M: [f32; 3] = [60.0, 260.0, 60.0];
const RAISED_GUST_SIZE: [f32; 3] = [2.0, 0.9, 2.0];

/// The share of the rate that one standard deviation of each noise adds, at a variation of 1.
const VEIL_STRENGTH: f32 = 0.2;
const SHAFT_STRENGTH: f32 = 0.33;
const STREAK_STRENGTH: f32 = 0.33;
const RAISED_STRENGTHS: [f32; 4] = [0.0, 0.0, 0.3, 0.6];

fn gust_strength(wind_m_s: f32) -> f32 {
    const IN_CALM: f32 = 0.25;
    const PER_M_S: f32 = 0.04;
    const MOST: f32 = 0.85;
    (IN_CALM + PER_M_S * wind_m_s).min(MOST)
}

/// Gusts travel at this share of the wind's speed.
const GUST_PACE: f64 = 0.8;
/// At which the noises sink, for rain, snow and hail: about their terminal velocities.
const FALL_M_S: [f64; 3] = [7.0, 1.2, 12.0];

/// The air is slower low down, so the foot of a shaft lags behind its cloud: by this share of its height for each m/s
/// of wind, and at the most.
const LAG_PER_M_S: f32 = 0.05;
const MOST_LAG: f32 = 0.6;

/// The most that one unit of fraying moves the foot of virga, as a share of the shower's height.
const VIRGA_FRAYING: f32 = 0.3;
/// A raised haze stands higher in a gust: its scale height, in depths, is the gain times the gust's factor plus the
/// floor.
const LOFT_GAIN: f32 = 0.8;
const LOFT_FLOOR: f32 = 0.3;
/// It fades out over the top 1 in so many parts of its height.
const RAISED_FADE: f32 = 4.0;

/// The pieces into which a ray is cut.
#[derive(Clone, Copy)]
pub struct PieceLengths {
    pub length_m: f32,
    /// The share of its distance that a far one grows to.
    growth: f32,
}

const FALLING_PIECES: PieceLengths = PieceLengths { length_m: 200.0, growth: 0.04 };

fn raised_pieces(depth_m: f32) -> PieceLengths {
    const DEPTHS: f32 = 3.0;
    const GROWTH: f32 = 0.25;
    PieceLengths { length_m: DEPTHS * depth_m, growth: GROWTH }
}

enum ShowerProfile {
    Falling {
        sources: Vec<PrecipitationSource>,
        evaporation: [f32; 2],
        lag_m: Vec3,
    },
    /// The land comes with what takes level coordinates to its own.
    Raised {
        depth_m: f32,
        land: Option<(Arc<FogFloor>, Vec3)>,
    },
}

/// Around the camera, the share that is not drawn as single particles. The medium loses exactly what is drawn.
struct NearField {
    centre: Vec3,
    radius_m: f32,
    left: Vec<f32>,
}

pub struct Shower {
    pub shell: Shell,
    /// The most that [`Self::share`] gives.
    pub peak: f32,
    pub pieces: PieceLengths,
    profile: ShowerProfile,
    floor_m: f32,
    noise: Arc<Noise>,
    texels_from_level: [Affine3A; 4],
    strengths: [f32; 4],
    /// Curtains lean as the drops in them fall: metres back for each of height.
    gust_lean: Vec3,
    roofs: Option<(Arc<Roofs>, Vec3)>,
    near_field: Option<NearField>,
    pub zone_map: Option<ZoneMap>,
}

/// What all the showers of a frame share.
pub struct ShowerInputs<'a> {
    pub falling: &'a Precipitation,
    pub floor_m: f32,
    pub noise: Arc<Noise>,
    pub roofs: Option<Arc<Roofs>>,
    pub world_from_tracing: DAffine3,
}

impl ShowerInputs<'_> {
    /// There is at least one source.
    pub fn falling(
        &self,
        form: PrecipitationForm,
        sources: &[PrecipitationSource],
        near: Option<(Vec3, Reach)>,
    ) -> Shower {
        let falling = self.falling;
        let top_m = sources.iter().map(|cloud| cloud.base_m).fold(self.floor_m, f32::max) + BLEND_M / 2.0;
        let lag_m = (falling.wind_m_s.as_vec3() * LAG_PER_M_S).clamp_length_max(MOST_LAG) * (top_m - self.floor_m);
        let near_field = near.map(|(centre, reach)| {
            let classes: Vec<_> = falling.classes(form).collect();
            let radius_m = classes.iter().map(|class| reach.of(class)).fold(1e-3, f32::max);
            let left = |node: usize| {
                let distance_m = radius_m * (node * node) as f32 / (NEAR_FIELD_NODES * NEAR_FIELD_NODES) as f32;
                let drawn: f32 =
                    classes.iter().map(|class| class.extinction_per_m() * reach.drawn(class, distance_m)).sum();
                (1.0 - drawn / falling.extinction_per_m(form)).max(0.0)
            };
            NearField { centre, radius_m, left: (0..=NEAR_FIELD_NODES + 1).map(left).collect() }
        });
        let profile =
            ShowerProfile::Falling { sources: sources.to_vec(), evaporation: evaporation(falling.virga), lag_m };
        let peak = HEAVIEST * sources.iter().map(|cloud| cloud.weight * cloud.peak()).sum::<f32>();
        Shower { peak, near_field, ..self.shower(profile, top_m, GUST_SIZE_M, FALL_M_S[form as usize]) }
    }

    pub fn raised(&self, depth_m: f32, land: Option<Arc<FogFloor>>) -> Shower {
        let gust_m = RAISED_GUST_SIZE.map(|depths| depths * depth_m);
        let top_m = land.as_ref().map_or(self.floor_m, |land| land.top_m) + RAISED_DEPTHS * depth_m;
        let land = land.map(|land| {
            let offset_m = (world_from_level(&self.world_from_tracing).translation - level(land.centre_m)).as_vec3();
            (land, offset_m)
        });
        let shower = self.shower(ShowerProfile::Raised { depth_m, land }, top_m, gust_m, 0.0);
        let strengths = RAISED_STRENGTHS.map(|strength| strength * self.falling.variation);
        Shower { strengths, pieces: raised_pieces(depth_m), ..shower }
    }

    /// Its gusts are drawn out toward a bearing.
    pub fn streaming(&self, depth_m: f32, downwind_deg: f64, land: Option<Arc<FogFloor>>) -> Shower {
        /// In its depths.
        const STREAMER_SIZE: Vec3 = Vec3::new(14.0, 1.4, 2.4);
        const PIECES: f32 = 1.2;
        const GROWTH: f32 = 0.12;

        let mut shower = self.raised(depth_m, land);
        let from_level =
            DAffine3::from_translation(self.falling.blown_m * -GUST_PACE) * world_from_level(&self.world_from_tracing);
        let space = Drifting { from_level, seed: self.falling.seed }.along(downwind_deg);
        shower.texels_from_level[GUSTS] = space.texels(0, STREAMER_SIZE * depth_m, DVec3::ZERO);
        Shower { pieces: PieceLengths { length_m: PIECES * depth_m, growth: GROWTH }, ..shower }
    }

    fn shower(&self, profile: ShowerProfile, top_m: f32, gust_m: [f32; 3], fall_m_s: f64) -> Shower {
        let (falling, world_from_level) = (self.falling, world_from_level(&self.world_from_tracing));
        let fallen_m = DVec3::NEG_Y * (fall_m_s * falling.time_s);
        let texels = |octave: usize, lump_m: [f32; 3], moved_m: DVec3| {
            let from_level = DAffine3::from_translation(-moved_m - fallen_m) * world_from_level;
            Drifting { from_level, seed: falling.seed }.texels(10 + octave as u32, lump_m.into(), DVec3::ZERO)
        };
        let (drift_m, gustiness) = (level(falling.drift_m), gust_strength(falling.wind_m_s.length() as f32));
        Shower {
            shell: Shell::new([self.floor_m - 1.0, top_m], DVec2::ZERO, &self.world_from_tracing),
            peak: HEAVIEST,
            pieces: FALLING_PIECES,
            profile,
            floor_m: self.floor_m,
            noise: self.noise.clone(),
            texels_from_level: [
                texels(VEILS, VEIL_SIZE_M, drift_m),
                texels(SHAFTS, SHAFT_SIZE_M, drift_m),
                texels(STREAKS, STREAK_SIZE_M, drift_m),
                texels(GUSTS, gust_m, falling.blown_m * GUST_PACE),
            ],
            strengths: [VEIL_STRENGTH, SHAFT_STRENGTH, STREAK_STRENGTH, gustiness]
                .map(|strength| strength * falling.variation),
            gust_lean: if fall_m_s > 0.0 { (falling.steady_wind_m_s * 0.05).clamp_length_max(0.8) } else { Vec3::ZERO },
            roofs: self.roofs.clone().map(|roofs| {
                let offset_m = (world_from_level.translation - level(roofs.centre_m)).as_vec3();
                (roofs, offset_m)
            }),
            near_field: None,
            zone_map: None,
        }
    }
}

impl Shower {
    /// In the open, with the particles that are drawn singly.
    #[inline(always)]
    pub fn share<S: Simd>(&self, p: V3<S>, detail: Detail<S>) -> F<S> {
        let (level, fine) = (self.shell.level(p), detail.is_fine());
        let (mut height_m, mut source) = (level.y - self.floor_m, level);
        let mut up = height_m * (1.0 / (self.shell.top_m - self.floor_m));
        if let ShowerProfile::Raised { depth_m, land: Some((land, offset_m)) } = &self.profile {
            height_m = land.distance_m(level + *offset_m);
            up = height_m * (1.0 / (RAISED_DEPTHS * depth_m));
            if !up.lt(1.0).any() {
                return 0.0.into();
            }
        }
        let mut covers = SmallVec::<[F<S>; 4]>::new();
        if let ShowerProfile::Falling { lag_m, sources, .. } = &self.profile {
            source = source + V3::from(*lag_m) * ((1.0 - up) * (1.0 - up));
            let mut widest = F::from(-1.0);
            for cloud in sources {
                covers.push(cloud.footprint(source));
                widest = widest.max(covers[covers.len() - 1]);
            }
            // No fraying reaches so far from a shower.
            let is_even = sources.iter().any(|cloud| cloud.evenness > 0.0);
            if !is_even && !widest.gt(-0.5).any() {
                return 0.0.into();
            }
        }
        let near = fine & (p.x * p.x + p.z * p.z).lt(GUSTS_REACH_M * GUSTS_REACH_M);
        let (mut veils, mut fray) = (F::from(0.0), F::from(0.0));
        for (octave, shown) in [None, None, Some(fine), Some(near)].into_iter().enumerate() {
            if self.strengths[octave] > 0.0 && shown.is_none_or(|shown| shown.any()) {
                let at = if octave == GUSTS { level + V3::from(self.gust_lean) * height_m } else { source };
                let mut noise =
                    self.noise.wisp(at.transformed(&self.texels_from_level[octave])) * self.strengths[octave];
                if let Some(shown) = shown {
                    noise = noise.when(shown, 0.0);
                }
                (veils, fray) =
                    (veils + noise, if octave == SHAFTS || octave == STREAKS { fray + noise } else { fray });
            }
        }
        let veils = (veils + 1.0).clamp(0.0, HEAVIEST);
        let (sources, [gone, whole]) = match &self.profile {
            ShowerProfile::Falling { sources, evaporation, .. } => (sources, evaporation),
            ShowerProfile::Raised { depth_m, .. } => {
                return veils
                    * (height_m.max(0.0) / ((veils + LOFT_FLOOR) * -LOFT_GAIN * *depth_m)).exp()
                    * (RAISED_FADE - up * RAISED_FADE).clamp(0.0, 1.0);
            }
        };
        let mut shed = F::from(0.0);
        for (cloud, cover) in sources.iter().zip(covers) {
            let most = cloud.peak();
            let cover = (cover + fray * (1.0 - (cover - 0.5).abs()).max(0.0)).clamp(0.0, 1.0);
            let below = ((cloud.base_m - level.y) * (1.0 / BLEND_M) + 0.5).clamp(0.0, 1.0);
            shed = shed + (cover * cover * most * (1.0 - cloud.evenness) + cloud.evenness) * below * cloud.weight;
        }
        let left = ((up + fray * up.min(VIRGA_FRAYING) - *gone) * (1.0 / (whole - gone))).clamp(0.0, 1.0);
        if let Some(zone_map) = &self.zone_map {
            shed = shed * zone_map.share(source);
        }
        shed * veils * left * left * (3.0 - left * 2.0)
    }
}

impl Density for Shower {
    #[inline(always)]
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit: F<S>) -> RaySpan<S> {
        self.shell.span(origin, direction, time, limit)
    }

    #[inline(always)]
    fn at<S: Simd, const EXACT: bool>(&self, p: V3<S>, detail: Detail<S>) -> (F<S>, F<S>) {
        let mut density = self.share(p, detail) * (1.0 / self.peak);
        if let Some((roofs, offset_m)) = &self.roofs {
            density = density * roofs.openness(self.shell.level(p) + *offset_m);
        }
        if let Some(NearField { centre, radius_m, left }) = &self.near_field {
            let out = ((p - *centre).dot(p - *centre).sqrt() * (1.0 / radius_m)).min(1.0);
            if out.lt(1.0).any() {
                let node = out.sqrt() * NEAR_FIELD_NODES as f32;
                density =
                    density * F::gather(left, node.int()).lerp(F::gather(left, node.int() + 1), node - node.floor());
            }
        }
        (density, 0.0.into())
    }

    fn at_point(&self, p: Vec3) -> f32 {
        density_in_shell(self, &self.shell, p)
    }
}

/// At a point of tracing space, and 0 outside the shell.
pub fn density_in_shell(medium: &impl Density, shell: &Shell, p: Vec3) -> f32 {
    let is_within = (shell.bottom_m..shell.top_m).contains(&shell.level::<Scalar>(p.into()).y.get());
    if is_within { medium.at::<Scalar, true>(p.into(), Detail::fine()).0.get() } else { 0.0 }
}

impl Segmented for Shower {
    #[inline(always)]
    fn piece_m<S: Simd>(&self, t: F<S>, start: F<S>, detail: Detail<S>) -> F<S> {
        /// At the finest level of detail, pieces start at 1 in so many parts of their length and grow by half from there.
        const FIRST_PARTS: f32 = 16.0;
        /// At a coarser one they start at so many lengths.
        const COARSE_LENGTHS: f32 = 2.5;
        let PieceLengths { length_m: piece_m, growth } = self.pieces;
        let fine_m = (t * 0.5 + piece_m / FIRST_PARTS).min((t * growth).max(piece_m));
        fine_m.when(detail.is_fine(), (t - start).max(COARSE_LENGTHS * piece_m)).max(t * 1e-5)
    }
}
