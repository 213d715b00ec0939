//! The key light in each voxel.

use std::array::from_fn;

use glam::IVec3;
use welkin_core::math::planet::FAR_M;
use welkin_core::noise::cube::unpack;
use welkin_core::simd::{F, M, MAX_LANES, Scalar, Simd, U, V3, chunks};
use welkin_core::with_simd;
use welkin_trace::medium::{Detail, Rays, Tracker, Tracking};
use welkin_trace::shadow::{Receiver, Response, Shadows};
use welkin_trace::world::World;

use super::pyramid::{BrickKey, SIDE, VOXELS, voxel_m};

/// Shadow rays stop at this transmittance.
const DARKEST: f32 = 0.002;
/// The voxels that light crosses before a shadow ray takes over, and the optical depth of those past which none is sent.
const OWN_STEPS: usize = 3;
const DEEPEST: f32 = 6.0;

/// Packs each voxel of a brick with the light on the face that looks most toward the key light. The first part of the light's way is
/// through the voxels themselves, along Bresenham's lines, as the true cloud would shade half of those that stand in the open.
pub fn light(
    world: &World,
    key: BrickKey,
    around: &[Option<&[f32; VOXELS]>; 27],
    (shadows, tracker): &mut (Shadows, Tracker),
    voxels: &mut [u32],
) {
    let depth_at = |place: IVec3| {
        let (brick, inside): (IVec3, IVec3) = ((place >> SIDE.ilog2()) + 1, place & (SIDE as i32 - 1));
        let voxel = inside.dot(IVec3::new(1, SIDE as i32, (SIDE * SIDE) as i32));
        around[brick.dot(IVec3::new(1, 3, 9)) as usize].map_or(0.0, |depths| depths[voxel as usize])
    };
    let depths = around[around.len() / 2].expect("it is filled");
    voxels.iter_mut().zip(depths).for_each(|(voxel, depth)| *voxel = depth.to_bits() & 0xffff_0000);
    let Some(direction) = world.lights.key_direction() else { return };
    let (axis, slope) = (direction.abs().max_position(), direction / direction.abs().max_element());
    let steps: [[IVec3; OWN_STEPS]; SIDE] = from_fn(|slice| {
        let slice = f64::from(key.place[axis]) * SIDE as f64 + slice as f64;
        let line =
            |ahead: usize| (slope.as_dvec3() * (slice * f64::from(slope[axis]) + ahead as f64)).round().as_ivec3();
        from_fn(|step| line(step + 1) - line(0))
    });
    let (mut numbers, mut own_depths) = (Vec::new(), [0.0; VOXELS]);
    for voxel in (0..VOXELS).filter(|&voxel| depths[voxel] > 0.0) {
        let place = unpack(voxel as i32, SIDE as i32);
        own_depths[voxel] =
            steps[place[axis] as usize].iter().map(|&step| depth_at(place + step)).sum::<f32>() / direction[axis].abs();
        numbers.extend((own_depths[voxel] < DEEPEST).then_some(voxel as u32));
    }
    let beyond_m = slope * ((OWN_STEPS as f32 + 0.5) * voxel_m(key.level));
    with_simd!(world.level, S => S::enable(
        #[inline(always)]
        || {
            for at in chunks::<S>(numbers.len()) {
                let lanes: [u32; MAX_LANES] = from_fn(|lane| numbers[(at + lane).min(numbers.len() - 1)]);
                let rays = Rays::<S> {
                    origin: V3::load(&lanes.map(|voxel| key.voxel_middle_m(world, voxel as usize) + beyond_m)),
                    direction: direction.into(),
                    time: 0.0.into(),
                    limit_m: FAR_M.into(),
                    threshold: 1.0.into(),
                    truncation: 2.into(),
                    detail: Detail::medium(),
                    key: Rays::key_of_jitter(0.5.into()),
                };
                let response = Response::new(1.0.into(), Receiver::Eye);
                shadows.push(world, M::within(at, numbers.len()), U::load(&lanes), rays, DARKEST.into(), response);
            }
            shadows.resolve::<S>(world, tracker, Tracking::ShadowMarch, |voxel, _, light, _| {
                let light = light.mean() * F::<Scalar>::from(-own_depths[voxel as usize]).exp().get();
                voxels[voxel as usize] |= light.to_bits() >> 16;
            });
        },
    ));
}
