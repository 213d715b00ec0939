//! Maps of the ground as seen from above, for other programs.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use welkin_core::color::{Spectrum, luminance};
use welkin_core::math::planet::{self, FAR_M};
use welkin_core::sampling::key;
use welkin_frame::Frame;
use welkin_frame::geometry::Role;
use welkin_frame::geometry::lattice::Viewer;
use welkin_optics::material::weathering::{RAIN, source, strays};
use welkin_trace::bvh::top_level::{Ray, Sees};
use welkin_trace::shadow::Receiver;
use welkin_trace::world::World;

use super::backdrop::{MOST_RAYS, VisibilityRay, VisibilityTester, toward};

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// The share of the sun's beam that the media let through.
    CloudShadow,
    /// The share that the set lets through.
    SunShadow,
    /// The share of the rain that gets past the objects.
    Shelter,
}

#[derive(Clone, Copy)]
pub struct Overhead {
    pub subject: Subject,
    /// The lowest and the highest x and z. The image's top is toward −Z.
    pub box_m: [DVec2; 2],
    pub size: [u32; 2],
    /// Above the ground.
    pub height_m: f64,
}

impl Overhead {
    /// With nothing but what the map is about, and its detail in the map's middle.
    pub(crate) fn staged(&self, frame: &Frame) -> Frame {
        let mut frame = Frame { atmosphere: None, moon: None, stars: None, aurora: None, ..frame.clone() };
        let (centre_m, width_m) = (self.box_m[0].midpoint(self.box_m[1]), (self.box_m[1] - self.box_m[0]).x as f32);
        let ground_m = frame.ground.as_ref().map_or(0.0, |ground| ground.altitude_m);
        frame.camera.poses.iter_mut().for_each(|pose| pose.position_m = planet::at_altitude(centre_m, ground_m + 2.0));
        let pixel_radians = 2.0 / self.size[0] as f32;
        frame.set.viewers = vec![Viewer {
            position_m: centre_m,
            height_m: width_m / 4.0,
            forward: Vec2::ZERO,
            cos_reach: -1.0,
            pixel_radians,
        }];
        (frame.set.weathering, frame.set.lamps) = Default::default();
        if self.subject == Subject::CloudShadow {
            (frame.set.parts, frame.set.terrain) = Default::default();
        } else {
            (frame.clouds, frame.fog, frame.volumes, frame.precipitation) = Default::default();
            (frame.contrails, frame.dust) = Default::default();
        }
        frame
    }

    /// Row by row. `world` is of the staged frame, and `frame` is the shot's own.
    pub(crate) fn draw(&self, frame: &Frame, world: &World) -> Vec<f32> {
        let ([width, height], [low_m, high_m], space) = (self.size, self.box_m, world.world_from_tracing.inverse());
        let rays = if self.subject == Subject::CloudShadow { 2 } else { 16 };
        let point_m = |x: u32, y: u32, stray: Vec2| {
            let place_m = low_m
                + (high_m - low_m) * (DVec2::new(x.into(), y.into()) + 0.5 + 0.5 * stray.as_dvec2())
                    / DVec2::new(width.into(), height.into());
            let land_m =
                frame.set.terrain.as_ref().map_or(0.0, |terrain| terrain.relief(place_m, 1.0).height_m.max(0.0));
            let mut point_m = planet::at_altitude(place_m, f64::from(world.ground_m + land_m));
            // The mesh lies a little above or below the true land.
            if let Some(set) = world.set.as_ref().filter(|set| set.set.terrain.is_some()) {
                let top_m = planet::at_altitude(place_m, set.top_m.into());
                let down = Ray::new((top_m - set.bvh.origin_m).as_vec3(), Vec3::NEG_Y);
                set.bvh.cast(&down, Sees::AllButLamps, &mut |hit, limit_m| {
                    if set.bvh.parts[hit.part].role != Role::Land {
                        return limit_m;
                    }
                    point_m.y = top_m.y - f64::from(hit.distance_m) * (1.0 - 1e-4);
                    hit.distance_m
                });
            }
            point_m + glam::DVec3::Y * (self.height_m + 2e-6 * point_m.xz().distance(low_m))
        };
        let sun = world.lights.distant.first().filter(|_| frame.sun.is_some());
        let row = |tester: &mut VisibilityTester, y: u32| {
            let points: Vec<_> = (0..width).flat_map(|x| strays(rays).map(move |stray| point_m(x, y, stray))).collect();
            let mut values = vec![0.0; width as usize];
            let mut add = |ray: usize, share: f32| values[ray / rays as usize] += share / rays as f32;
            if self.subject == Subject::Shelter {
                for (ray, (point_m, stray)) in
                    points.iter().zip(strays(rays).collect::<Vec<_>>().iter().cycle()).enumerate()
                {
                    let back = source(frame.set.falling[RAIN], RAIN, stray.perp(), planet::up(*point_m));
                    let is_sheltered = world.set.as_ref().is_some_and(|set| {
                        set.bvh.is_sheltered(&Ray::new((*point_m - set.bvh.origin_m).as_vec3(), back))
                    });
                    add(ray, f32::from(!is_sheltered));
                }
            } else if let Some(sun) = sun {
                let visibility_ray = |(ray, point_m): (usize, _)| VisibilityRay {
                    origin: space.transform_point3(point_m).as_vec3(),
                    direction: toward(sun, ray as u32 % rays),
                    time: 0.0,
                    limit_m: FAR_M,
                    light: Spectrum::ONE,
                };
                let visibility_rays: Vec<VisibilityRay> = points.into_iter().enumerate().map(visibility_ray).collect();
                for (batch, visibility_rays) in (0..).zip(visibility_rays.chunks(MOST_RAYS as usize)) {
                    let mut each =
                        |ray, light: Spectrum| add((batch * MOST_RAYS) as usize + ray, luminance(light.rgb()).min(1.0));
                    tester.trace(world, visibility_rays, key([y, batch]), false, Receiver::Other, &mut each);
                }
            }
            values
        };
        (0..height).into_par_iter().map_init(VisibilityTester::default, row).flatten().collect()
    }
}
