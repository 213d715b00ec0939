//! Where each point of the image looks, and where in the image a point is seen.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3};
use welkin_core::simd::{F, Scalar, Simd, V3};

use super::{Below, Camera, Filter, Gate, Lens, Projection};

/// A camera in tracing space, with an image size. Image points are in pixels from the top left corner, and time
/// runs from −½ to ½ while the shutter is open.
#[derive(Clone, Copy)]
pub struct View {
    projection: Projection,
    size: Vec2,
    /// Where the line of sight meets the image.
    axis: Vec2,
    pixel_aspect: f32,
    /// Half of a fisheye's field of view.
    rim_radians: f32,
    below: Below,
    horizon: f32,
    /// For each pose: the position, then the vectors to the image's right, top and centre. But for a lat-long, the first
    /// two of those are one pixel long.
    poses: [[Vec3; 4]; 3],
    pub lens: Option<Lens>,
}

/// How the camera sees a point.
#[derive(Clone, Copy)]
pub struct ProjectedPoint {
    pub at: Vec2,
    pub direction: Vec3,
    pub distance_m: f32,
    /// Of a surface there that faces it.
    pub pixels_per_m2: f32,
    /// The radius in pixels to which the lens spreads it.
    pub blur: f32,
}

impl View {
    pub fn new(camera: &Camera, size: [u32; 2], tracing_from_world: &DAffine3) -> Self {
        let Gate { shift, pixel_aspect, widening } = camera.gate;
        let width = f64::from(size[0]) / widening;
        let poses = camera.poses.map(|pose| {
            let pixel = match camera.projection {
                Projection::Perspective => 2.0 * libm::tan(pose.fov_x_deg.to_radians() / 2.0) / width,
                Projection::Latlong => 1.0,
                Projection::Orthographic => camera.width_m / width,
                Projection::Fisheye => pose.fov_x_deg.to_radians() / width,
            };
            let axis = |axis: DVec3| tracing_from_world.transform_vector3(pose.world_from_camera * axis);
            let position = tracing_from_world.transform_point3(pose.position_m);
            [position, axis(DVec3::X) * pixel, axis(DVec3::Y) * (pixel / pixel_aspect), axis(DVec3::NEG_Z)]
                .map(|v| v.as_vec3())
        });
        Self {
            projection: camera.projection,
            size: Vec2::new(size[0] as f32, size[1] as f32),
            axis: (DVec2::new(size[0].into(), size[1].into()) / 2.0 + shift * DVec2::new(-width, width * pixel_aspect))
                .as_vec2(),
            pixel_aspect: pixel_aspect as f32,
            rim_radians: camera.poses[1].fov_x_deg.to_radians() as f32 / 2.0,
            below: camera.below,
            horizon: camera.horizon,
            poses,
            lens: camera.lens,
        }
    }

    /// At the frame's own time.
    pub fn position(&self) -> Vec3 {
        self.poses[1][0]
    }

    /// The cosine between a direction and the line of sight. A lat-long faces nowhere.
    pub fn facing(&self, direction: Vec3) -> f32 {
        if self.projection == Projection::Latlong { 0.0 } else { self.poses[1][3].dot(direction) }
    }

    pub fn centre(&self) -> Vec2 {
        self.size / 2.0
    }

    /// Whether the image's left edge joins its right.
    pub fn wraps(&self) -> bool {
        self.projection == Projection::Latlong
    }

    /// A pixel's share of a point of light that is so far from its centre.
    pub fn filter_weight(&self, filter: Filter, centre: Vec2, offset: Vec2) -> f32 {
        let down =
            if self.wraps() { filter.polar_weight(offset.y, centre.y, self.size.y) } else { filter.weight(offset.y) };
        filter.weight(offset.x) * down
    }

    /// In a lat-long, the solid angle of a pixel at one y over that at another. It is 1 in any other view.
    pub fn area_ratio(&self, y: f32, other_y: f32) -> f32 {
        let width = |y: f32| libm::sinf(PI * y / self.size.y).abs();
        if self.wraps() { width(y) / width(other_y) } else { 1.0 }
    }

    /// Whether it has no plane of projection.
    pub fn is_round(&self) -> bool {
        matches!(self.projection, Projection::Latlong | Projection::Fisheye)
    }

    /// Whether [`Self::shown`] is ever less than 1.
    pub fn is_masked(&self) -> bool {
        self.projection == Projection::Fisheye || self.below == Below::Black
    }

    /// The share of a pixel that is inside a fisheye's circle and above a black horizon.
    pub fn shown(&self, centre: Vec2) -> f32 {
        let out = ((centre - self.axis) * Vec2::new(1.0, 1.0 / self.pixel_aspect)).length();
        let inside = if self.projection == Projection::Fisheye {
            self.rim_radians / self.pixel_radians() - out + 0.5
        } else {
            1.0
        };
        inside.clamp(0.0, 1.0) * if self.below == Below::Black { self.real_share(centre) } else { 1.0 }
    }

    /// The share of a pixel that shows what truly lies that way.
    pub fn real_share(&self, centre: Vec2) -> f32 {
        if self.below == Below::Ground {
            return 1.0;
        }
        let rise = self.ray::<Scalar>(centre.x.into(), centre.y.into(), 0.0.into()).1.y.get() - self.horizon;
        (rise / self.pixel_radians() + 0.5).clamp(0.0, 1.0)
    }

    /// Where a camera ray really goes, if the sky is to continue below the horizon.
    #[inline(always)]
    pub fn lifted<S: Simd>(&self, direction: V3<S>) -> V3<S> {
        /// How fast a ray climbs as the pixel sinks below the horizon. At 1 the sky is mirrored.
        const DRAWN_OUT_PACE: f32 = 0.04;

        let pace = match self.below {
            Below::Ground | Below::Black => return direction,
            Below::Sky => DRAWN_OUT_PACE,
            Below::Mirror => 1.0,
        };
        let (horizon, y) = (self.horizon + 2e-4, direction.y);
        let lifted = ((horizon - y) * pace + horizon).min(1.0).when(y.lt(horizon), y);
        let level = ((1.0 - lifted * lifted).max(0.0) / (1.0 - y * y).max(1e-9)).sqrt();
        V3 { x: direction.x * level, y: lifted, z: direction.z * level }.normalize()
    }

    /// False only if nothing within this angle of a direction is in view at the frame's own time.
    pub fn may_see(&self, direction: Vec3, radians: f32) -> bool {
        let [_, right, up, forward] = self.poses[1];
        let is_within = |axis: Vec3, pixels: f32| {
            let tan = axis.length() * (pixels / 2.0 + 3.0);
            direction.dot(axis).abs() / axis.length() - tan * direction.dot(forward)
                < radians * (1.0 + tan * tan).sqrt()
        };
        let reach = self.size + 2.0 * (self.axis - self.centre()).abs();
        if self.projection == Projection::Fisheye {
            let corner_radians = (right * (reach.x / 2.0 + 3.0) + up * (reach.y / 2.0 + 3.0)).length();
            let (sin, cos) = libm::sincosf(corner_radians);
            return corner_radians > FRAC_PI_2
                || direction.cross(forward).length() * cos - direction.dot(forward) * sin < radians;
        }
        self.wraps() || is_within(right, reach.x) && is_within(up, reach.y)
    }

    /// Roughly the most that the picture of the sky moves while the shutter is open.
    pub fn turn_radians(&self) -> f32 {
        let corner =
            |time: f32, side: f32| self.ray::<Scalar>((side * self.size.x).into(), 0.0.into(), time.into()).1.get();
        let moved =
            |side| corner(-0.5, side).distance(corner(0.0, side)) + corner(0.0, side).distance(corner(0.5, side));
        self.poses[0][3].distance(self.poses[2][3]).max(moved(0.0)).max(moved(1.0))
    }

    /// Pixels per radian where there are so many per steradian. A lat-long is stretched sideways toward its poles.
    pub fn magnification(&self, pixels_per_sr: f32) -> f32 {
        let even = pixels_per_sr.sqrt();
        if self.wraps() { (pixels_per_sr * self.pixel_radians()).min(2.0 * even) } else { even }
    }

    /// The angle across a pixel at the image's centre.
    pub fn pixel_radians(&self) -> f32 {
        match self.projection {
            Projection::Perspective | Projection::Fisheye => self.poses[1][1].length_squared().sqrt(),
            // As if from as far away as the view is wide.
            Projection::Orthographic => 1.0 / self.size.x,
            Projection::Latlong => (TAU / self.size.x).max(PI / self.size.y),
        }
    }

    /// The width of such a pixel at a distance.
    pub fn pixel_m(&self, distance_m: f32) -> f32 {
        if self.projection == Projection::Orthographic {
            self.poses[1][1].length_squared().sqrt()
        } else {
            distance_m * self.pixel_radians()
        }
    }

    #[inline(always)]
    fn part<S: Simd>(&self, part: usize, time: F<S>) -> V3<S> {
        let (open, now, close) = (self.poses[0][part], self.poses[1][part], self.poses[2][part]);
        V3::from(now - open).when(time.lt(0.0), (close - now).into()) * (time * 2.0) + now
    }

    /// The ray's origin and unit direction.
    #[inline(always)]
    pub fn ray<S: Simd>(&self, x: F<S>, y: F<S>, time: F<S>) -> (V3<S>, V3<S>) {
        let (right, up, forward) = (self.part(1, time), self.part(2, time), self.part(3, time));
        let (x, y) = (x - self.axis.x, self.axis.y - y);
        let direction = match self.projection {
            Projection::Perspective => forward + right * x + up * y,
            Projection::Orthographic => return (self.part(0, time) + right * x + up * y, forward.normalize()),
            Projection::Fisheye => {
                let aside = right * x + up * y;
                let radians = aside.length().max(1e-9);
                let (sin, cos) = (radians * (1.0 / TAU)).min(0.4999).sin_cos_turns();
                forward * cos + aside * (sin / radians)
            }
            Projection::Latlong => {
                let (azimuth, elevation) = (x / self.size.x, y / (2.0 * self.size.y));
                let (sideways, ahead) = (azimuth - (azimuth + 0.5).floor()).sin_cos_turns();
                let (rise, level) = elevation.clamp(-0.5, 0.5).sin_cos_turns();
                (forward * ahead + right * sideways) * level + up * rise
            }
        };
        (self.part(0, time), direction.normalize())
    }

    /// The ray from a point of the aperture that meets a pinhole's ray where that is sharp.
    #[inline(always)]
    pub fn thin_lens_ray<S: Simd>(
        &self,
        lens: Lens,
        (origin, direction): (V3<S>, V3<S>),
        [u, turn]: [F<S>; 2],
    ) -> (V3<S>, V3<S>) {
        let ([_, right, up, forward], (sin, cos)) = (self.poses[1], (turn - 0.5).sin_cos_turns());
        let [right, up] = [right, up].map(|axis| axis * axis.length_squared().sqrt().recip());
        let offset = (V3::from(right) * cos + V3::from(up) * sin) * (u.sqrt() * lens.radius_m);
        (origin + offset, (direction * (lens.focus_m / direction.dot(forward)) - offset).normalize())
    }

    /// `None` if it is behind the camera.
    pub fn locate(&self, point: Vec3, time: f32) -> Option<ProjectedPoint> {
        let part = |part: usize| self.part::<Scalar>(part, time.into()).get();
        let offset = point - part(0);
        if self.projection == Projection::Orthographic {
            let (direction, pixels_per_m2) = (part(3).normalize(), 1.0 / part(1).length_squared());
            let aspect = self.pixel_aspect;
            let at = self.axis + Vec2::new(offset.dot(part(1)), -offset.dot(part(2)) * aspect * aspect) * pixels_per_m2;
            let pixels_per_m2 = pixels_per_m2 * aspect;
            let distance_m = offset.dot(direction);
            return (distance_m > 0.0).then_some(ProjectedPoint {
                at,
                direction,
                distance_m,
                pixels_per_m2,
                blur: 0.0,
            });
        }
        let (direction, distance_m) = offset.normalize_and_length();
        let (at, pixels_per_sr) = self.project(direction, time, Vec2::ZERO).filter(|_| distance_m > 1e-3)?;
        let blur = self.lens.map_or(0.0, |lens| {
            lens.radius_m * (1.0 / offset.dot(part(3)) - 1.0 / lens.focus_m).abs() / self.pixel_radians()
        });
        let at = if self.wraps() { at.with_x(at.x.rem_euclid(self.size.x)) } else { at };
        Some(ProjectedPoint {
            at,
            direction,
            distance_m,
            pixels_per_m2: pixels_per_sr / (distance_m * distance_m),
            blur,
        })
    }

    /// Where the ray to a point from one place on the aperture starts, and how the image has that ray. It has no blur.
    pub fn locate_through_lens(&self, point: Vec3, time: f32, [u, turn]: [f32; 2]) -> Option<(Vec3, ProjectedPoint)> {
        let pinhole = self.locate(point, time)?;
        let Some(lens) = self.lens else { return Some((self.ray_origin(point, pinhole, time), pinhole)) };
        let (centre, forward) = (self.part::<Scalar>(0, time.into()), self.poses[1][3]);
        let origin = self.thin_lens_ray(lens, (centre, pinhole.direction.into()), [u.into(), turn.into()]).0.get();
        let (direction, distance_m) = (point - origin).normalize_and_length();
        let focused = (origin - centre.get() + direction * (lens.focus_m / direction.dot(forward))).normalize();
        let at = self.project(focused, time, Vec2::ZERO)?.0;
        Some((origin, ProjectedPoint { at, direction, distance_m, blur: 0.0, ..pinhole }))
    }

    fn ray_origin(&self, point: Vec3, seen: ProjectedPoint, time: f32) -> Vec3 {
        let is_parallel = self.projection == Projection::Orthographic;
        if is_parallel { point - seen.direction * seen.distance_m } else { self.part::<Scalar>(0, time.into()).get() }
    }

    /// Roughly, of the whole image. An orthographic view has none.
    pub fn steradians(&self) -> Option<f32> {
        let sines = (self.size * (self.pixel_radians() / 2.0)).map(|tan| tan / (1.0 + tan * tan).sqrt());
        match self.projection {
            Projection::Perspective => Some(4.0 * sines.element_product()),
            Projection::Latlong => Some(4.0 * PI),
            Projection::Fisheye => {
                // 1 − cos would round to 0 in a narrow one.
                let sin = libm::sinf(self.rim_radians / 2.0);
                Some(4.0 * PI * sin * sin)
            }
            Projection::Orthographic => None,
        }
    }

    /// The most that the camera moves from where it is at the frame's own time.
    pub fn travel_m(&self) -> f32 {
        self.position().distance(self.poses[0][0]).max(self.position().distance(self.poses[2][0]))
    }

    /// How far from an image point a direction is seen, and the pixels per steradian there.
    pub fn project(&self, direction: Vec3, time: f32, from: Vec2) -> Option<(Vec2, f32)> {
        let [right, up, forward] = [1, 2, 3].map(|part| self.part::<Scalar>(part, time.into()).get());
        let [x, y, z] = [right, up, forward].map(|axis| direction.dot(axis) / axis.length_squared());
        let centre = self.axis - from;
        match self.projection {
            Projection::Perspective => (z > 1e-4)
                .then(|| (centre + Vec2::new(x, -y) / z, self.pixel_aspect / (z * z * z * right.length_squared()))),
            Projection::Fisheye => {
                let sin = (right * x + up * y).length().max(1e-9);
                let stretch = libm::atan2f(sin, z) / sin;
                (z > -0.9999).then(|| {
                    (centre + Vec2::new(x, -y) * stretch, stretch * self.pixel_aspect / right.length_squared())
                })
            }
            // A point of light is in every pixel or in none.
            Projection::Orthographic => None,
            Projection::Latlong => {
                let (level, per_radian) = ((x * x + z * z).sqrt(), self.size / Vec2::new(TAU, PI));
                let mut offset = centre + Vec2::new(libm::atan2f(x, z), -libm::atan2f(y, level)) * per_radian;
                offset.x -= (offset.x / self.size.x + 0.5).floor() * self.size.x;
                Some((offset, per_radian.x * per_radian.y / level.max(1e-6)))
            }
        }
    }
}
