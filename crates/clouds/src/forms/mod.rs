//! Clouds whose shape is a formula: the smooth, the turning and the drawn out. Each is a signed distance in its own space, in
//! metres, which noise displaces.

pub mod anvil;
pub mod contrail;
pub mod lenses;
pub mod mesocyclone;
pub mod shelf;
pub mod tornado;

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec3};
use welkin_core::simd::{F, M, Simd, V3, outlined};
use welkin_trace::medium::shell::Drifting;
use welkin_trace::medium::{Detail, MarchSample};

use crate::model::{CloudModel, Envelope, LayerMedia};
use crate::openings::Openings;
use crate::site::{Site, Stance};
use crate::texture::{Billows, Wisps, texels};

/// Of a likely skip, the share that is sure. A test holds it.
const SURE_SKIP: f32 = 0.25;

/// Rays that have scattered take steps that are this much longer.
const BLURRED_STRIDE: f32 = 3.0;

pub trait Form {
    const IS_VEIL: bool = false;

    fn bounds(&self) -> [Vec3; 2];

    /// The extinction where the density is 1, and the longest marching step that resolves its shapes.
    fn extinction_and_feature(&self) -> [f32; 2];

    /// The density, and the metres that are likely to be clear.
    fn at<S: Simd>(&self, p: V3<S>, textures: &Textures, detail: Detail<S>) -> (F<S>, F<S>);
}

pub struct Textures {
    wisps: Arc<Wisps>,
    billows: Arc<Billows>,
}

/// The way to the texels of a noise, in three sizes.
#[derive(Clone, Copy)]
pub struct Octaves([Affine3A; 3]);

impl Octaves {
    const LACUNARITY: f32 = 4.2;

    /// `carried` takes a point to where its air was at the start. The largest lumps have also drifted so many of their own widths.
    pub fn new(seed: u32, first: u32, lump_m: Vec3, carried: DAffine3, travelled: DVec3) -> Self {
        let space = Drifting { from_level: carried, seed };
        Self([0, 1, 2].map(|octave| {
            let finer = [1.0, Self::LACUNARITY, Self::LACUNARITY * Self::LACUNARITY][octave];
            texels(&space, first + octave as u32, lump_m / finer, travelled * f64::from(finer.sqrt()))
        }))
    }
}

impl Textures {
    /// The largest wisps alone, in standard deviations.
    #[inline(always)]
    pub fn wisp<S: Simd>(&self, octaves: &Octaves, p: V3<S>) -> F<S> {
        self.wisps.at(p.transformed(&octaves.0[0]))
    }

    /// The largest billows alone, in their widths.
    #[inline(always)]
    pub fn billow<S: Simd>(&self, octaves: &Octaves, p: V3<S>) -> F<S> {
        self.billows.at(p.transformed(&octaves.0[0]))
    }

    /// The two finer sizes of wisp, each weaker by `gain`, where a ray can show them.
    #[inline(always)]
    pub fn finer<S: Simd>(&self, octaves: &Octaves, p: V3<S>, gain: f32, near: M<S>, detail: Detail<S>) -> F<S> {
        let (mut sum, mut weight, mut shown) = (F::from(0.0), gain, near & detail.is_medium());
        for texels in &octaves.0[1..] {
            if !shown.any() {
                break;
            }
            sum = sum + (self.wisps.at(p.transformed(texels)) * weight).when(shown, 0.0);
            (weight, shown) = (weight * gain, shown & detail.is_fine());
        }
        sum
    }

    /// The middle size of billow, in its widths.
    #[inline(always)]
    pub fn small_billow<S: Simd>(&self, octaves: &Octaves, p: V3<S>) -> F<S> {
        self.billows.at(p.transformed(&octaves.0[1]))
    }
}

/// The density at a distance outside a surface, which noise may have moved as far as `gap`, where rays skip to. It fades in from
/// there, or that bound would show as an edge.
#[inline(always)]
pub fn skin<S: Simd>(distance: F<S>, softness: impl Into<F<S>>, gap: F<S>) -> F<S> {
    let inside = (-distance.max(gap * 2.0) / softness.into()).clamp(0.0, 1.0);
    inside * (inside * 0.7 + 0.3)
}

/// Turned about y by so many turns.
#[inline(always)]
pub fn turned<S: Simd>(p: V3<S>, turns: F<S>) -> V3<S> {
    let (sin, cos) = (turns - (turns + 0.5).floor()).sin_cos_turns();
    V3 { x: p.x * cos - p.z * sin, y: p.y, z: p.x * sin + p.z * cos }
}

macro_rules! any_form {
    ($($module:ident::$form:ident),+) => {
        /// They all make one type of medium, so the tracking kernels are compiled only once.
        pub enum AnyForm {
            $($form(Box<$module::$form>)),+
        }

        $(impl From<$module::$form> for AnyForm {
            fn from(form: $module::$form) -> Self {
                Self::$form(form.into())
            }
        })+

        impl AnyForm {
            #[inline(always)]
            fn at<S: Simd>(&self, p: V3<S>, textures: &Textures, detail: Detail<S>) -> (F<S>, F<S>) {
                match self {
                    $(Self::$form(form) => outlined::<S, _>(#[inline(always)] || form.at(p, textures, detail))),+
                }
            }
        }
    };
}
any_form!(
    anvil::Anvil,
    contrail::Trail,
    lenses::Lenses,
    mesocyclone::Mesocyclone,
    mesocyclone::WallCloud,
    shelf::Shelf,
    tornado::Debris,
    tornado::Funnel
);

/// A form in its place.
pub struct Placed {
    form: AnyForm,
    envelope: Envelope,
    own_from_level: Affine3A,
    /// As in [`Site::least_scale`].
    least_scale: f32,
    textures: Textures,
    openings: Option<Openings>,
}

impl Placed {
    /// `density` multiplies its extinction.
    pub fn new<T: Form + Into<AnyForm>>(media: &mut LayerMedia, stance: Stance, form: T, density: f32) -> Self {
        let (simd, space) = (media.world.level, &media.world.world_from_tracing);
        let [extinction_per_m, feature_m] = form.extinction_and_feature();
        let site = Site::new(media.layer, stance, form.bounds(), space);
        let envelope = Envelope::new(site.shell.clone(), extinction_per_m * density * media.layer.density, feature_m);
        Self {
            own_from_level: site.own_from_level,
            least_scale: site.least_scale(),
            envelope: Envelope { site: Some(site), is_veil: T::IS_VEIL, ..envelope },
            form: form.into(),
            textures: Textures { wisps: Wisps::shared(simd, media.store), billows: Billows::shared(media.store) },
            openings: Openings::new(simd, media.layer, space, media.store),
        }
    }
}

impl CloudModel for Placed {
    #[inline(always)]
    fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    #[inline(always)]
    fn sample<S: Simd, const EXACT: bool>(&self, level: V3<S>, _: F<S>, detail: Detail<S>) -> MarchSample<S> {
        let (mut density, clear_m) = self.form.at(level.transformed(&self.own_from_level), &self.textures, detail);
        if let Some(openings) = self.openings.as_ref().filter(|_| density.gt(0.0).any()) {
            let left = 1.0 - openings.clear(level).share();
            density = density * left * left * left;
        }
        let share = self.least_scale * if EXACT { SURE_SKIP } else { 1.0 };
        MarchSample {
            density,
            clear_m: clear_m.max(0.0) * share,
            stride: F::from(1.0).when(detail.is_fine(), BLURRED_STRIDE),
        }
    }
}
