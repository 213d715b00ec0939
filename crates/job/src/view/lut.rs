//! A view transform as a table over ACEScg, whose knots are even in the logarithm.

use std::convert::Infallible;
use std::sync::LazyLock;

use glam::Vec3;
use rayon::prelude::*;
use welkin_formats::view::srgb_from_scene;

const SIDE: usize = 65;
/// The knots are even in the value itself below the first, and end so many stops above it.
const TOE: f32 = 1.0 / 512.0;
const STOPS: f32 = 17.0;

pub struct ViewLut(Vec<Vec3>);

impl ViewLut {
    /// `transform` takes an image and its width.
    pub(super) fn bake<E>(transform: impl FnOnce(&[Vec3], usize) -> Result<Vec<Vec3>, E>) -> Result<Self, E> {
        let value = |knot: usize| TOE * (libm::exp2f(STOPS * (knot % SIDE) as f32 / (SIDE - 1) as f32) - 1.0);
        let knots: Vec<Vec3> = (0..SIDE.pow(3)).map(|at| [at, at / SIDE, at / SIDE / SIDE].map(value).into()).collect();
        transform(&knots, SIDE * SIDE).map(Self)
    }

    /// Of Welkin's own transform, which it makes several times as fast.
    pub fn builtin() -> &'static Self {
        static TABLE: LazyLock<ViewLut> = LazyLock::new(|| {
            let shown = |&scene: &Vec3| srgb_from_scene(scene.into()).into();
            let Ok(table) = ViewLut::bake(|knots, _| Ok::<_, Infallible>(knots.par_iter().map(shown).collect()));
            table
        });
        &TABLE
    }

    /// Code values from 0 to 1.
    pub fn at(&self, scene: Vec3) -> Vec3 {
        let last = (SIDE - 1) as f32;
        let place = scene.map(|value| (libm::log2f(1.0 + value.max(0.0) / TOE) * (last / STOPS)).min(last));
        let corner = place.floor().min(Vec3::splat(last - 1.0));
        let ([x, y, z], share) = (corner.to_array().map(|knot| knot as usize), place - corner);
        let line = |y: usize, z: usize| {
            let at = (z * SIDE + y) * SIDE + x;
            self.0[at].lerp(self.0[at + 1], share.x)
        };
        let plane = |z: usize| line(y, z).lerp(line(y + 1, z), share.y);
        plane(z).lerp(plane(z + 1), share.z)
    }
}

#[cfg(test)]
mod tests {
    use welkin_core::sampling::Random;

    use super::*;

    #[test]
    fn it_follows_a_film_like_curve_to_one_code_value() {
        let curve = |scene: Vec3| (scene + 0.2 * scene.x).map(|value| value / (value + 0.2));
        let lut = ViewLut::bake(|knots, _| Ok::<_, ()>(knots.iter().copied().map(curve).collect())).unwrap();
        let mut random = Random::keyed([1]);
        for _ in 0..1000 {
            let scene = Vec3::from([(); 3].map(|()| libm::exp2f(random.between(-12.0, 12.0))));
            assert!(lut.at(scene).abs_diff_eq(curve(scene), 1.0 / 255.0), "{scene}");
        }
    }
}
