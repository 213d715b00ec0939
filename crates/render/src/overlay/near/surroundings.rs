//! The world as particles meet it. Their points count from the camera, along the world's axes, as the BVH's do.

use glam::{DVec3, Mat3, Vec2, Vec3};
use welkin_core::math::planet::{self, Chord};
use welkin_core::simd::Scalar;
use welkin_frame::Frame;
use welkin_frame::geometry::Showing;
use welkin_frame::precipitation::{Particle, ParticleScene, PrecipitationForm, Solids};
use welkin_optics::material::weathering::{SNOW, source};
use welkin_trace::bvh::top_level::{Ray, Sees};
use welkin_trace::world::World;

/// Culling allows for no more of the camera's travel while the shutter is open, which bounds the particles to be tried.
const MOST_TRAVEL_M: f32 = 5.0;
/// Glass that lets less through hides a particle.
const LEAST_TRANSMITTANCE: f32 = 0.1;

pub struct NearScene<'a> {
    pub frame: &'a Frame,
    pub world: &'a World,
    to_tracing: Mat3,
    up: Vec3,
    /// What the view may gain while the shutter is open: in metres, and in metres for each of distance.
    slack: (f32, f32),
}

impl<'a> NearScene<'a> {
    pub fn new(frame: &'a Frame, world: &'a World) -> Self {
        let (view, lens) = (&world.view, world.view.lens.map_or((0.0, 1.0), |lens| (lens.radius_m, lens.focus_m)));
        Self {
            frame,
            world,
            to_tracing: world.world_from_tracing.matrix3.transpose().as_mat3(),
            up: planet::up(planet::at_altitude(frame.set.viewers[0].position_m, 0.0)),
            slack: (view.travel_m().min(MOST_TRAVEL_M) + lens.0, view.turn_radians() + lens.0 / lens.1),
        }
    }

    pub fn traced(&self, point: Vec3) -> Vec3 {
        self.to_tracing * point + self.world.view.position()
    }

    pub fn particles(&self) -> Vec<Particle> {
        let (falling, set) = (&self.frame.precipitation, &self.frame.set);
        let mut particles = falling.drips(&set.parts, self);
        for fall in &self.world.near_precipitation {
            if let Some((_, reach)) = fall.lattice {
                particles.extend(falling.particles(
                    fall.form,
                    reach,
                    source(set.falling[SNOW], SNOW, Vec2::ZERO, self.up),
                    self,
                ));
            }
        }
        particles
    }

    /// Whether the set leaves a point in sight, if only through glass.
    pub fn shows(&self, point: Vec3) -> bool {
        let (direction, limit_m) = point.normalize_and_length();
        self.world.set.as_ref().is_none_or(|set| {
            set.transmittance(&Ray { limit_m, ..Ray::new(Vec3::ZERO, direction) }, &[Showing::Hidden]).mean()
                > LEAST_TRANSMITTANCE
        })
    }
}

impl ParticleScene for NearScene<'_> {
    fn may_see(&self, centre: Vec3, radius_m: f32) -> bool {
        self.world
            .view
            .may_see(self.to_tracing * centre, radius_m + self.slack.0 + self.slack.1 * (centre.length() + radius_m))
    }

    fn share(&self, form: PrecipitationForm, at: Vec3) -> f32 {
        let lattice = self.world.near_precipitation.iter().find(|fall| fall.form == form).and_then(|fall| fall.lattice);
        lattice.map_or(0.0, |(medium, _)| welkin_media::shower_share(&self.world.media[medium], self.traced(at)))
    }
}

impl Solids for NearScene<'_> {
    fn origin_m(&self) -> DVec3 {
        self.frame.camera.poses[1].position_m
    }

    fn up(&self) -> Vec3 {
        self.up
    }

    fn intersect(&self, origin: Vec3, direction: Vec3, limit_m: f32) -> Option<(f32, Vec3)> {
        let chord = Chord::<Scalar>::new(self.traced(origin).into(), (self.to_tracing * direction).into());
        let ground_m = self.frame.ground.as_ref().map(|_| chord.to_surface(self.world.ground_m).get());
        let ground = ground_m.filter(|&distance_m| distance_m < limit_m).map(|distance_m| (distance_m, self.up));
        let ray = Ray { limit_m: ground.map_or(limit_m, |ground| ground.0 + 1e-3), ..Ray::new(origin, direction) };
        let solid = self.world.set.as_ref().and_then(|set| {
            let hit = set.bvh.nearest(&ray, Sees::AllButLamps, 0.0)?;
            let normal = set.bvh.facet_normal(hit, 0.0);
            Some((hit.distance_m, normal * -normal.dot(direction).signum()))
        });
        solid.or(ground)
    }
}
