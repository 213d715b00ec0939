//! Clouds and volumes as rays meet them. Overlapping media are tracked one at a time: the nearest of their
//! collisions is the collision, and their transmittances multiply.

mod layer;
mod rows;
mod track;
mod volume;

use glam::{DAffine3, Vec3};

pub use layer::Layer;
pub use rows::Rows;
pub use track::{Gait, Rays, Tracker};
pub use volume::{BoxVolume, GridVolume};

use crate::simd::{F, Simd, U, V3};

/// How much of the phase function's forward peak a path has folded into the unscattered light: none, the
/// diffraction spike, or most of the lobe. Each fold lengthens the free path and calms the noise.
pub const FOLDS: usize = 3;

pub struct Medium {
    pub body: Body,
    /// Where the density is 1, for each fold.
    pub extinction_per_m: [f32; FOLDS],
    /// The longest marching step that resolves its shapes.
    pub feature_m: f32,
    /// Adding this to a point in tracing space gives one that stays put as the medium drifts and the camera moves.
    pub anchor_m: Vec3,
}

pub enum Body {
    Layer(Box<Layer>),
    Grid(GridVolume),
    Box(BoxVolume),
}

impl Medium {
    #[inline(always)]
    fn extinction<S: Simd>(&self, fold: U<S>) -> F<S> {
        let [whole, once, twice] = self.extinction_per_m;
        F::from(whole).when(fold.eq(0), F::from(once).when(fold.eq(1), twice))
    }
}

/// The stretch of a ray that may meet a medium, in that medium's own space. Distances stay in metres.
struct Span<S: Simd> {
    origin: V3<S>,
    direction: V3<S>,
    from: F<S>,
    to: F<S>,
}

trait Density {
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit: F<S>) -> Span<S>;

    /// The density from 0 to 1, and the metres around `p` that are empty: surely if `EXACT`, or else very likely.
    fn at<S: Simd, const EXACT: bool>(&self, p: V3<S>) -> (F<S>, F<S>);
}

fn narrow(transform: DAffine3) -> glam::Affine3A {
    glam::Affine3A::from_cols_array(&transform.to_cols_array().map(|value| value as f32))
}
