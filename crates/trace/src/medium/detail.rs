//! Level of detail.

use welkin_core::simd::{F, M, Simd, U};

/// How much of a medium's noise each ray sees. Light that has scattered often cannot show the finest.
#[derive(Clone, Copy)]
pub struct Detail<S: Simd>(pub F<S>);

impl<S: Simd> Detail<S> {
    /// All of it for a ray whose phase function is whole, and all but the finest after that. With any less, the light inside
    /// a tower would be 6% off.
    #[inline(always)]
    pub fn of_truncation(truncation: U<S>) -> Self {
        Self(truncation.float().min(1.0))
    }

    /// All of it, and a shadow ray's steps stay short.
    #[inline(always)]
    pub fn sharp() -> Self {
        Self((-1.0).into())
    }

    #[inline(always)]
    pub fn fine() -> Self {
        Self(0.0.into())
    }

    #[inline(always)]
    pub fn medium() -> Self {
        Self(1.0.into())
    }

    /// Only the largest shapes.
    #[inline(always)]
    pub fn coarse() -> Self {
        Self(2.0.into())
    }

    #[inline(always)]
    pub fn is_sharp(self) -> M<S> {
        self.0.lt(0.0)
    }

    /// Or sharp.
    #[inline(always)]
    pub fn is_fine(self) -> M<S> {
        self.0.lt(0.5)
    }

    /// Or finer.
    #[inline(always)]
    pub fn is_medium(self) -> M<S> {
        self.0.lt(1.5)
    }
}
