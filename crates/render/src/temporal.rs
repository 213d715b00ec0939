//! Temporal upsampling, for a moving view. Each picture traces one pixel of every 2×2, in turn. The others are reprojected from
//! the picture before, and clamped to the new samples around them (Karis, "High-quality temporal supersampling", 2014).

use std::ops::{Add, Mul};

use glam::{DAffine3, DVec3, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use welkin_core::math::{lerp, smoothstep};
use welkin_core::simd::Scalar;
use welkin_optics::camera::{Camera, Projection, View};

/// The order in which a block's pixels are traced.
const TURNS: [UVec2; 4] = [UVec2::ZERO, UVec2::ONE, UVec2::X, UVec2::Y];
/// The share of a pixel that is renewed: if it was traced, and if it is interpolated.
const RENEWED: [f32; 2] = [0.5, 0.05];
/// The differences over the sums, between which a sample goes from noise to a sure change.
const CHANGES: [f32; 2] = [0.08, 0.25];
/// The samples miss the peaks between them, so a pixel may lie outside their range by this share of it.
const SLACK: f32 = 0.5;
/// Where nothing is nearer, parallax is as at this distance.
const FAR_M: f32 = 1e7;

/// Values row by row.
pub struct Raster<T> {
    pub size: [u32; 2],
    pub values: Vec<T>,
}

impl<T: Copy + Add<Output = T> + Mul<f32, Output = T>> Raster<T> {
    fn get(&self, x: i32, y: i32) -> T {
        let [width, height] = self.size.map(|side| side as i32);
        self.values[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize]
    }

    /// Bilinear, with the first pixel's centre at (½, ½). The edges carry on outward.
    pub fn at(&self, at: Vec2) -> T {
        let at = (at - 0.5).clamp(Vec2::ZERO, UVec2::from(self.size).as_vec2());
        let (x, y) = (at.x as i32, at.y as i32);
        let t = at - Vec2::new(x as f32, y as f32);
        let row = |y| self.get(x, y) * (1.0 - t.x) + self.get(x + 1, y) * t.x;
        row(y) * (1.0 - t.y) + row(y + 1) * t.y
    }
}

/// A camera and an image size, in world space.
#[derive(Clone)]
pub struct Viewpoint {
    /// With the camera at the origin.
    view: View,
    eye_m: DVec3,
    size: [u32; 2],
    is_parallel: bool,
}

impl Viewpoint {
    pub fn new(camera: &Camera, size: [u32; 2]) -> Self {
        let (eye_m, is_parallel) = (camera.poses[1].position_m, camera.projection == Projection::Orthographic);
        Self { view: View::new(camera, size, &DAffine3::from_translation(-eye_m)), eye_m, size, is_parallel }
    }

    pub fn extent(&self) -> Vec2 {
        UVec2::from(self.size).as_vec2()
    }

    pub(crate) fn centre(&self, pixel: usize) -> Vec2 {
        UVec2::new(pixel as u32 % self.size[0], pixel as u32 / self.size[0]).as_vec2() + 0.5
    }

    /// The origin and the direction of an image point's ray.
    pub fn ray(&self, at: Vec2) -> (DVec3, DVec3) {
        let (origin, direction) = self.view.ray::<Scalar>(at.x.into(), at.y.into(), 0.0.into());
        (self.eye_m + origin.get().as_dvec3(), direction.get().as_dvec3())
    }

    /// Where a point is seen, and the pixels to a metre there.
    pub fn locate(&self, point_m: DVec3) -> Option<(Vec2, f32)> {
        self.view.locate((point_m - self.eye_m).as_vec3(), 0.0).map(|seen| (seen.at, seen.pixels_per_m2.sqrt()))
    }

    /// Where a direction is seen, and the pixels to a radian there.
    pub fn project(&self, direction: DVec3) -> Option<(Vec2, f32)> {
        self.view.project(direction.as_vec3(), 0.0, Vec2::ZERO).map(|(at, per_sr)| (at, per_sr.sqrt()))
    }

    /// Where this one has what the other sees at an image point, at a distance or else at infinity.
    pub(crate) fn reprojected(&self, other: &Self, at: Vec2, distance_m: Option<f32>) -> Option<Vec2> {
        let (origin, direction) = other.view.ray::<Scalar>(at.x.into(), at.y.into(), 0.0.into());
        let moved = (other.eye_m - self.eye_m).as_vec3() + origin.get();
        let offset = moved + direction.get() * distance_m.unwrap_or(FAR_M).min(FAR_M);
        if self.is_parallel {
            self.view.locate(offset, 0.0).map(|seen| seen.at)
        } else {
            self.view.project(offset.normalize(), 0.0, Vec2::ZERO).map(|seen| seen.0)
        }
    }
}

/// One for each 2×2 pixels.
pub struct Samples {
    /// The light, and the share of open sky.
    pub lights: Raster<Vec4>,
    pub distances_m: Raster<f32>,
}

#[derive(Default)]
pub struct TemporalUpsampler {
    pictures: u32,
    last: Option<(Viewpoint, Raster<Vec4>)>,
}

impl TemporalUpsampler {
    /// How many it has made.
    pub fn pictures(&self) -> u32 {
        self.pictures
    }

    /// The pixel of each block that is to be traced next.
    pub fn turn(&self) -> UVec2 {
        TURNS[self.pictures as usize % TURNS.len()]
    }

    /// With its pixels, as in [`Samples::lights`].
    pub fn picture(&self) -> Option<(&Viewpoint, &[Vec4])> {
        self.last.as_ref().map(|(viewpoint, pixels)| (viewpoint, &pixels.values[..]))
    }

    pub fn add(&mut self, viewpoint: Viewpoint, samples: &Samples) {
        let (turn, size) = (self.turn().as_vec2(), viewpoint.size);
        let before = |centre: Vec2, distance_m: f32| {
            let (before, pixels) = self.last.as_ref()?;
            let at = before.reprojected(&viewpoint, centre, Some(distance_m))?;
            (at.cmpge(Vec2::ZERO) & at.cmple(before.extent())).all().then(|| pixels.at(at))
        };
        // Where a sample is not what its pixel was, the pixels around it have changed too.
        let change = |(number, (new, &distance_m)): (usize, (&Vec4, &f32))| {
            let block = UVec2::new(number as u32 % samples.lights.size[0], number as u32 / samples.lights.size[0]);
            let Some(old) = before((2 * block).as_vec2() + turn + 0.5, distance_m) else { return 1.0 };
            let [new, old] = [*new, old].map(|light| light.truncate().element_sum());
            smoothstep(CHANGES[0], CHANGES[1], (new - old).abs() / (new + old).max(1e-30))
        };
        let changes =
            samples.lights.values.par_iter().zip(&samples.distances_m.values).enumerate().map(change).collect();
        let changes: Raster<f32> = Raster { size: samples.lights.size, values: changes };
        let pixel = |number: usize| {
            let centre = viewpoint.centre(number);
            let place = (centre - turn + 0.5) / 2.0;
            let (new, [x, y]) = (samples.lights.at(place), place.as_ivec2().to_array());
            let Some(old) = before(centre, samples.distances_m.get(x, y)) else { return new };
            let around =
                [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)].map(|(right, down)| samples.lights.get(x + right, y + down));
            let [least, most] = [Vec4::min, Vec4::max].map(|pick| around.into_iter().fold(new, pick));
            let is_traced = place == Vec2::new(x as f32, y as f32) + 0.5;
            let slack = (most - least) * SLACK;
            old.max(least - slack)
                .min(most + slack)
                .lerp(new, lerp(RENEWED[usize::from(!is_traced)], 1.0, changes.at(place)))
        };
        let values = (0..size[0] as usize * size[1] as usize).into_par_iter().map(pixel).collect();
        (self.last, self.pictures) = (Some((viewpoint, Raster { size, values })), self.pictures + 1);
    }
}

impl Samples {
    /// `cover` is as in a picture.
    pub fn new(size: [u32; 2], light: &[Vec3], cover: &[Vec3], distances_m: Vec<f32>) -> Self {
        let values = light.iter().zip(cover).map(|(light, cover)| light.max(Vec3::ZERO).extend(cover.z)).collect();
        Self { lights: Raster { size, values }, distances_m: Raster { size, values: distances_m } }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, DVec2};
    use welkin_optics::camera::{Below, Gate, Pose};

    use super::*;

    const WALL_M: f64 = 50.0;

    fn viewpoint(x_m: f64) -> Viewpoint {
        let pose = Pose { position_m: DVec3::X * x_m, world_from_camera: DQuat::IDENTITY, fov_x_deg: 40.0 };
        let gate = Gate { shift: DVec2::ZERO, pixel_aspect: 1.0, widening: 1.0 };
        let (projection, below) = (Projection::Perspective, Below::Ground);
        Viewpoint::new(
            &Camera { projection, poses: [pose; 3], width_m: 1.0, lens: None, gate, below, horizon: 0.0 },
            [64, 32],
        )
    }

    /// Of a striped wall: its light, and its distance.
    fn seen(viewpoint: &Viewpoint, at: Vec2, gain: f32) -> (Vec4, f32) {
        let (origin, direction) = viewpoint.ray(at);
        let (distance_m, stripes) = (-WALL_M / direction.z, |metres: f64| libm::sin(1.5 * metres) as f32);
        let point = origin + direction * distance_m;
        (Vec4::splat(gain * (2.0 + stripes(point.x) * stripes(point.y))), distance_m as f32)
    }

    /// Adds a picture, and returns its mean error.
    fn trace(upsampler: &mut TemporalUpsampler, x_m: f64, gain: f32) -> f32 {
        let (viewpoint, size, turn) = (viewpoint(x_m), [32, 16], upsampler.turn());
        let sample = |at: u32| seen(&viewpoint, (UVec2::new(at % 32, at / 32) * 2 + turn).as_vec2() + 0.5, gain);
        let (lights, distances_m) = (0..32 * 16).map(sample).unzip();
        let samples =
            Samples { lights: Raster { size, values: lights }, distances_m: Raster { size, values: distances_m } };
        upsampler.add(viewpoint.clone(), &samples);
        let error = |(at, pixel): (usize, &Vec4)| (pixel.x - seen(&viewpoint, viewpoint.centre(at), gain).0.x).abs();
        upsampler.picture().unwrap().1.iter().enumerate().map(error).sum::<f32>() / (64.0 * 32.0 * gain)
    }

    #[test]
    fn detail_builds_up_under_parallax_and_old_light_does_not_linger() {
        let mut upsampler = TemporalUpsampler::default();
        // Two pixels a picture.
        let errors: Vec<f32> = (0..12).map(|step| trace(&mut upsampler, 1.137 * f64::from(step), 1.0)).collect();
        assert!(errors[11] < 0.7 * errors[0], "{errors:?}");
        let after_a_change = trace(&mut upsampler, 1.137 * 12.0, 0.01);
        assert!(after_a_change < 0.6, "{after_a_change}");
    }
}
