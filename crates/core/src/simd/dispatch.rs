//! Chooses the instruction set at run time.
//!
//! Generic code is compiled in the crate that names its `S`. So each crate dispatches for itself behind functions that
//! take a [`Level`], and an edit to one crate compiles no other's kernels again.

use super::MAX_LANES;

/// False in the `quick` profile, which has only the widest set of the machine that built it.
pub const HAS_EVERY_WIDTH: bool = ONLY_LANES.is_none();

const ONLY_LANES: Option<usize> = cfg_select! {
    only_lanes = "4" => Some(4),
    only_lanes = "8" => Some(8),
    only_lanes = "16" => Some(16),
    _ => None,
};

/// The type for each number of lanes. One that this build lacks stands for another, and so costs no compiling.
#[doc(hidden)]
pub mod isa {
    cfg_select! {
        only_lanes = "4" => {
            pub type Lanes4 = crate::simd::portable::Portable<4>;
            pub use {Lanes4 as Lanes1, Lanes4 as Lanes8, Lanes4 as Lanes16};
        }
        only_lanes = "8" => {
            pub use crate::simd::x86::{Avx2 as Lanes1, Avx2 as Lanes4, Avx2 as Lanes8, Avx2 as Lanes16};
        }
        only_lanes = "16" => {
            pub use crate::simd::x86::{Avx512 as Lanes1, Avx512 as Lanes4, Avx512 as Lanes8, Avx512 as Lanes16};
        }
        _ => {
            pub type Lanes1 = crate::simd::Scalar;
            pub type Lanes4 = crate::simd::portable::Portable<4>;
            #[cfg(target_arch = "x86_64")]
            pub use crate::simd::x86::{Avx2 as Lanes8, Avx512 as Lanes16};
            #[cfg(not(target_arch = "x86_64"))]
            pub use {Lanes4 as Lanes8, Lanes4 as Lanes16};
        }
    }
}

/// Runs part of a kernel as a function of its own, which is compiled once for each width and not at every use. The call costs a few
/// nanoseconds, so it is for parts that are long or seldom run. The closure must be `#[inline(always)]`.
#[inline(never)]
pub fn outlined<S: super::Simd, R>(part: impl FnOnce() -> R) -> R {
    S::enable(part)
}

/// Evaluates `with_simd!(level, S => kernel::<S>(…))` with `S` as that level's [`Simd`](super::Simd). The expression is
/// copied for each width, so it should be one call.
#[macro_export]
macro_rules! with_simd {
    ($level:expr, $simd:ident => $call:expr) => {
        $crate::with_simd!(@arms $level, $simd, $call; 1 Lanes1, 4 Lanes4, 8 Lanes8, 16 Lanes16)
    };
    (@arms $level:expr, $simd:ident, $call:expr; $($lanes:literal $isa:ident),+) => {
        match $crate::simd::Level::lanes($level) {
            $($lanes => {
                type $simd = $crate::simd::isa::$isa;
                $call
            })+
            _ => unreachable!("a level is one of these"),
        }
    };
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    lanes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SimdChoice {
    Auto,
    /// The widest instruction set that has no more lanes than this.
    AtMost(usize),
}

impl From<SimdChoice> for Level {
    fn from(choice: SimdChoice) -> Self {
        let most_lanes = if let SimdChoice::AtMost(lanes) = choice { lanes } else { MAX_LANES };
        let lanes = ONLY_LANES.or([16, 8, 4].into_iter().find(|&lanes| lanes <= most_lanes && is_detected(lanes)));
        assert!(lanes.is_none_or(is_detected), "a `quick` build runs only on a processor like the one that built it");
        Self { lanes: lanes.unwrap_or(1) }
    }
}

impl Level {
    #[inline]
    pub fn lanes(self) -> usize {
        self.lanes
    }
}

fn is_detected(lanes: usize) -> bool {
    match lanes {
        #[cfg(target_arch = "x86_64")]
        16 => super::x86::Avx512::detected(),
        #[cfg(target_arch = "x86_64")]
        8 => super::x86::Avx2::detected(),
        _ => lanes <= 4,
    }
}
