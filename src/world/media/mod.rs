//! Clouds and volumes as rays meet them. Overlapping media are tracked one at a time: the nearest of their
//! collisions is the collision, and their transmittances multiply.

mod crossings;
mod flat;
mod fog;
mod heaps;
mod local;
mod one_ray;
mod rows;
mod sheet;
mod shell;
mod shower;
#[cfg(test)]
mod tests;
mod track;
mod volume;
mod zoned;

use glam::Vec3;

pub use crossings::{Crossings, Sounding, crossings};
pub use flat::Flat;
pub use fog::{Bank, HeightFog};
pub use heaps::Heaps;
pub use local::Local;
pub use rows::Rows;
pub use sheet::{Lenses, Threshold};
pub use shower::{Canopy, Shedder, Shower, Site};
pub use track::{Gait, OPAQUE, Rays, Tracker};
pub use volume::{BoxVolume, GridVolume};
pub use zoned::Zoned;

use crate::bake::optics::FOLDS;
use crate::simd::{F, M, Simd, U, V3};

pub struct Medium {
    pub body: Body,
    /// Where the density is 1, for each fold.
    pub extinction_per_m: [f32; FOLDS],
    /// The longest marching step that resolves its shapes.
    pub feature_m: f32,
    /// Adding this to a point in tracing space gives one that stays put as the medium drifts and the camera moves.
    pub anchor_m: Vec3,
    /// The number of the first medium of the same layer.
    pub owner: u32,
    /// Of its shadow on all but its own layer.
    pub shadow_strength: f32,
}

pub enum Body {
    Heaps(Box<Heaps>),
    Lenses(Box<Lenses>),
    Bank(Box<Bank>),
    Local(Box<Local>),
    Grid(GridVolume),
    Shower(Box<Shower>),
    // Rays cross the rest in closed form.
    Box(BoxVolume),
    Flat(Flat),
    HeightFog(HeightFog),
}

impl Medium {
    #[inline(always)]
    pub fn extinction<S: Simd>(&self, fold: U<S>) -> F<S> {
        let [whole, once, twice] = self.extinction_per_m;
        F::from(whole).when(fold.eq(0), F::from(once).when(fold.eq(1), twice))
    }
}

/// The stretch of a ray that may meet a medium, in that medium's own space. Distances stay in metres.
pub struct Span<S: Simd> {
    pub origin: V3<S>,
    pub direction: V3<S>,
    pub from: F<S>,
    pub to: F<S>,
}

trait Density {
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit: F<S>) -> Span<S>;

    /// The density from 0 to 1, and the metres around `p` that are empty: surely if `EXACT`, or else very likely.
    fn at<S: Simd, const EXACT: bool>(&self, p: V3<S>, detail: Detail<S>) -> (F<S>, F<S>);
}

/// How much of a medium's noise each ray sees. Light that has scattered often cannot show the finest.
#[derive(Clone, Copy)]
pub struct Detail<S: Simd>(pub F<S>);

impl<S: Simd> Detail<S> {
    /// All of it for fold 0, and less for each fold after.
    #[inline(always)]
    pub fn of_fold(fold: U<S>) -> Self {
        Self(fold.float())
    }

    #[inline(always)]
    pub fn fine() -> Self {
        Self(0.0.into())
    }

    /// All of it, and a shadow ray's steps stay short.
    #[inline(always)]
    pub fn sharp() -> Self {
        Self((-1.0).into())
    }

    #[inline(always)]
    fn is_sharp(self) -> M<S> {
        self.0.lt(0.0)
    }

    #[inline(always)]
    fn is_fine(self) -> M<S> {
        self.0.lt(0.5)
    }

    #[inline(always)]
    fn is_fair(self) -> M<S> {
        self.0.lt(1.5)
    }
}

/// How far a ray may leap across a gap, which noise makes steeper than a true distance.
#[derive(Clone, Copy)]
struct Leap {
    share: f32,
    plus: f32,
}

impl Leap {
    const fn new(share: f32, plus: f32) -> Self {
        Self { share, plus }
    }

    #[inline(always)]
    fn over<S: Simd>(self, gap: F<S>) -> F<S> {
        gap * self.share + self.plus
    }
}
