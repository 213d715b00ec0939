//! Visibility rays: the transmittance of the air, the media and the set toward a disc or a bolt.

use glam::Vec3;
use welkin_core::color::Spectrum;
use welkin_core::math::planet::FAR_M;
use welkin_core::sampling::{Dimension, Random};
use welkin_core::simd::{M, Scalar};
use welkin_optics::light::Disc;
use welkin_trace::medium::{Detail, Rays, Tracker, Tracking};
use welkin_trace::shadow::{Receiver, Response, Shadows};
use welkin_trace::world::World;

use crate::overlay::lattice_point;

/// The shadow queue's capacity.
pub const MOST_RAYS: u32 = 2048;

/// Russian roulette starts below this. The disc outshines a cloud a hundred thousand times, so it shows through a great
/// depth.
const ROULETTE_TRANSMITTANCE: f32 = 1e-7;

/// A line of sight, and what it adds if nothing is in the way.
pub struct VisibilityRay {
    pub origin: Vec3,
    pub direction: Vec3,
    pub time: f32,
    pub limit_m: f32,
    pub light: Spectrum,
}

#[derive(Default)]
pub struct VisibilityTester {
    shadows: Shadows,
    tracker: Tracker,
}

impl VisibilityTester {
    /// There are at most [`MOST_RAYS`] rays.
    pub fn sum(&mut self, world: &World, rays: &[VisibilityRay], name: u32, exact: bool, receiver: Receiver) -> Vec3 {
        let mut sum = Spectrum::ZERO;
        self.trace(world, rays, name, exact, receiver, &mut |_, light| sum += light);
        sum.rgb()
    }

    /// Calls `each` with the number of each ray that gets through, and what is left of its light.
    pub fn trace(
        &mut self,
        world: &World,
        rays: &[VisibilityRay],
        name: u32,
        exact: bool,
        receiver: Receiver,
        each: &mut dyn FnMut(usize, Spectrum),
    ) {
        self.shadows.are_camera_rays = matches!(receiver, Receiver::Eye);
        for (id, ray) in rays.iter().enumerate() {
            let mut random = Random::keyed([name, id as u32]);
            let lane = Rays::<Scalar> {
                origin: ray.origin.into(),
                direction: ray.direction.into(),
                time: ray.time.into(),
                limit_m: ray.limit_m.into(),
                threshold: random.unit(),
                truncation: 0.into(),
                detail: Detail::fine(),
                key: random.bits(),
            };
            self.shadows.push(
                world,
                M::within(0, 1),
                (id as u32).into(),
                lane,
                ROULETTE_TRANSMITTANCE.into(),
                Response::new(1.0.into(), receiver),
            );
        }
        self.shadows.resolve::<Scalar>(
            world,
            &mut self.tracker,
            if exact { Tracking::Ratio } else { Tracking::March },
            |id, _, transmittance, _| each(id as usize, transmittance * rays[id as usize].light),
        );
    }
}

/// One of a fixed set of directions, spread by the disc's luminance.
pub fn toward(disc: &Disc, index: u32) -> Vec3 {
    let (u, turn) = (lattice_point(0, index, Dimension::Flight), lattice_point(0, index, Dimension::AirDistance));
    Disc::sample(disc.direction.into(), disc.sin_radius.into(), u, turn).get()
}

/// A light's illuminance at the camera, facing it, in colour.
pub fn illuminance_lux(world: &World, disc: &Disc) -> Vec3 {
    // The horizon needs many to cut the disc smoothly, and each is dear among clouds.
    let count = if world.media.is_empty() { 256 } else { 32 };
    let ray = |index| {
        let (direction, flattening) = world.refraction.apparent(toward(disc, index));
        let light = disc.tint * (disc.illuminance_lux * flattening / count as f32);
        VisibilityRay { origin: world.view.position(), direction, time: 0.0, limit_m: FAR_M, light }
    };
    VisibilityTester::default().sum(world, &(0..count).map(ray).collect::<Vec<_>>(), 0, false, Receiver::Other)
}
