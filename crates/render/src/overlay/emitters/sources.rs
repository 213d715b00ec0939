//! What glows in a frame, and points drawn on each.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;
use welkin_core::color::Spectrum;
use welkin_core::math::sin_cos_turns;
use welkin_core::sampling::Random;
use welkin_core::simd::{Scalar, V3};
use welkin_frame::Frame;
use welkin_frame::geometry::{Mesh, Part, Role, Showing};
use welkin_frame::volume::Volume;
use welkin_optics::lamp::LampShape;
use welkin_optics::material::Alpha;
use welkin_optics::phase::delta_m::TRUNCATIONS;
use welkin_trace::bvh::top_level::{Hit, Ray};
use welkin_trace::kind;
use welkin_trace::world::World;

use super::EmitterKind;

/// A visibility ray stops this far short, as an emitter may lie flush with a wall.
const GAP_M: f32 = 2e-3;
/// A volume with more optical depth across it is left to the camera rays, and a walk in one ends after so many steps.
const THICKEST_VOLUME: f32 = 1000.0;
const LONGEST_WALK: u32 = 20_000;
/// Across a volume's radius.
const LEAST_STEPS: f32 = 8.0;

#[derive(Clone, Copy)]
pub enum Source {
    Lamp { part: usize, lamp: usize },
    Surface { part: usize },
    Volume { medium: usize, volume: usize },
}

/// In tracing space.
#[derive(Clone, Copy)]
pub struct Emitter {
    pub source: Source,
    /// Of a sphere around it, and how far that moves while the shutter is open.
    pub centre: Vec3,
    pub radius_m: f32,
    pub travel: Vec3,
    /// Its area over its length, which is small for a tube or for scattered windows too.
    pub width_m: f32,
}

/// A point that stands for a whole emitter.
pub struct EmitterPoint {
    pub position: Vec3,
    pub gap_m: f32,
    /// Along the normal, if there is one. Otherwise it is toward the camera.
    intensity_cd: Spectrum,
    normal: Option<Vec3>,
}

impl EmitterPoint {
    pub fn intensity_cd(&self, toward: Vec3) -> Spectrum {
        self.intensity_cd * self.normal.map_or(1.0, |normal| normal.dot(toward).max(0.0))
    }
}

impl Source {
    pub fn kind(self) -> EmitterKind {
        match self {
            Self::Lamp { .. } => EmitterKind::Lamp,
            Self::Surface { .. } => EmitterKind::Surface,
            Self::Volume { .. } => EmitterKind::Volume,
        }
    }

    pub fn traced_share(self, world: &World) -> f32 {
        match self {
            Self::Lamp { part, .. } | Self::Surface { part } => world.set.as_ref().map(|set| set.traced_emission[part]),
            Self::Volume { medium, .. } => world.colours[medium].as_ref().map(|colour| colour.traced_emission),
        }
        .unwrap_or(1.0)
    }

    /// Enough for its energy to within about 1%. Much of a mesh faces away, and a walk in a volume is noisy.
    pub fn least_samples(self) -> f32 {
        match self {
            Self::Lamp { .. } => 64.0,
            Self::Surface { .. } => 2048.0,
            Self::Volume { .. } => 16_384.0,
        }
    }
}

pub fn all<'a>(world: &'a World, frame: &'a Frame) -> impl Iterator<Item = Emitter> + 'a {
    let tracing_from_world = world.world_from_tracing.inverse();
    let placed = move |point_m: DVec3| tracing_from_world.transform_point3(point_m).as_vec3();
    let around = move |source, [low, high]: [DVec3; 2], travel, width_m| Emitter {
        source,
        centre: placed(low.midpoint(high)),
        radius_m: low.distance(high) as f32 / 2.0,
        travel,
        width_m,
    };
    // A mesh's area as seen along each of its axes, from both sides.
    let mut shadows = FxHashMap::<*const Mesh, DVec3>::default();
    let of_part = move |(number, part): (usize, &Part)| {
        let (bounds, axes) = (part.bounds_m(1), part.world_from_mesh[1].matrix3);
        if let Role::Lamp(lamp) = part.role {
            let width_m = axes.x_axis.length().min(axes.z_axis.length()) as f32;
            return Some(around(Source::Lamp { part: number, lamp }, bounds, Vec3::ZERO, width_m));
        } else if part.material.emission_cd_m2 == [0.0; 3] || part.showing != Showing::Shown {
            return None;
        }
        let shadow = *shadows.entry(Arc::as_ptr(&part.mesh)).or_insert_with(|| {
            (0..part.mesh.geometry.triangles.len()).map(|triangle| area(&part.mesh, triangle).abs().as_dvec3()).sum()
        });
        let stretch = [(1, 2), (2, 0), (0, 1)].map(|(a, b)| axes.col(a).cross(axes.col(b)).length());
        let width_m = shadow.dot(stretch.into()) / (2.0 * (bounds[1] - bounds[0]).length());
        let [open, close] = [0, 2].map(|pose| part.bounds_m(pose)).map(|[low, high]| placed(low.midpoint(high)));
        Some(around(Source::Surface { part: number }, bounds, close - open, width_m as f32))
    };
    let of_medium = move |(medium, source): (usize, &usize)| {
        let volume = source.checked_sub(frame.clouds.len() + frame.fog.len())?;
        let bounds = frame.volumes.get(volume).filter(|volume| volume.emission_cd_m2 != [0.0; 3])?.bounds_m();
        let width_m = (bounds[1] - bounds[0]).max_element() as f32;
        let travel = frame.volumes[volume]
            .grid()
            .map_or(Vec3::ZERO, |grid| tracing_from_world.transform_vector3(grid.shutter_drift_m).as_vec3());
        (width_m * world.media[medium].majorants_per_m[0] < THICKEST_VOLUME)
            .then(|| around(Source::Volume { medium, volume }, bounds, travel, width_m))
    };
    let parts = world.set.iter().flat_map(|set| set.bvh.parts.iter().enumerate()).filter_map(of_part);
    parts.chain(world.sources.iter().enumerate().filter_map(of_medium))
}

/// Along its normal, in the mesh's own space.
fn area(mesh: &Mesh, triangle: usize) -> Vec3 {
    let [a, b, c] = mesh.geometry.corners(triangle);
    (b - a).cross(c - a) / 2.0
}

/// For each glowing mesh, the running sum of its triangles' areas.
pub struct TriangleAreas(FxHashMap<usize, Vec<f64>>);

impl TriangleAreas {
    pub fn new(world: &World, sources: impl Iterator<Item = Source>) -> Self {
        let mut sums = FxHashMap::default();
        for source in sources {
            if let (Source::Surface { part }, Some(set)) = (source, &world.set) {
                let mesh = &set.bvh.parts[part].mesh;
                sums.entry(Arc::as_ptr(mesh).addr()).or_insert_with(|| {
                    let areas =
                        (0..mesh.geometry.triangles.len()).map(|triangle| f64::from(area(mesh, triangle).length()));
                    let add = |sum: &mut f64, area| {
                        *sum += area;
                        Some(*sum)
                    };
                    areas.scan(0.0, add).collect()
                });
            }
        }
        Self(sums)
    }

    /// A triangle in proportion to its area, what is left of `u`, and the area of them all.
    fn sample(&self, mesh: &Arc<Mesh>, u: f32) -> (usize, f32, f32) {
        let sums = &self.0[&Arc::as_ptr(mesh).addr()];
        let total = sums[sums.len() - 1];
        let triangle = sums.partition_point(|&sum| sum <= f64::from(u) * total).min(sums.len() - 1);
        let before = triangle.checked_sub(1).map_or(0.0, |before| sums[before]);
        (triangle, ((f64::from(u) * total - before) / (sums[triangle] - before)) as f32, total as f32)
    }
}

/// What one sample is drawn from.
#[derive(Clone, Copy)]
pub struct EmitterQuery {
    /// From the lens to the emitter's centre.
    pub direction: Vec3,
    pub time: f32,
    pub u: [f32; 2],
    pub index: u32,
}

impl Emitter {
    pub fn sample(
        &self,
        world: &World,
        frame: &Frame,
        areas: &TriangleAreas,
        query: EmitterQuery,
    ) -> Option<EmitterPoint> {
        match self.source {
            Source::Lamp { lamp, .. } => self.on_lamp(world, frame, lamp, query),
            Source::Surface { part } => on_surface(world, areas, part, query),
            Source::Volume { medium, volume } => self.on_volume(world, &frame.volumes[volume], medium, query),
        }
    }

    /// From the centre to a point that lies evenly within a sphere's outline, and how far the sphere bulges toward the camera there.
    fn on_disc(radius_m: f32, EmitterQuery { direction, u: [u, turn], .. }: EmitterQuery) -> (Vec3, f32) {
        let ((across, along), spot) = (direction.any_orthonormal_pair(), sin_cos_turns(turn) * (u.sqrt() * radius_m));
        (across * spot.x + along * spot.y, (1.0 - u).sqrt() * radius_m)
    }

    fn on_lamp(&self, world: &World, frame: &Frame, number: usize, query: EmitterQuery) -> Option<EmitterPoint> {
        let lamp = &frame.set.lamps[number];
        let body = (world.world_from_tracing.matrix3.transpose() * lamp.world_from_body.matrix3).as_mat3();
        let (axis, intensity_cd) =
            (body.y_axis.normalize(), *world.lights.local_spectra.get(number)? * lamp.intensity_cd);
        Some(if let LampShape::Area = lamp.beam {
            let position = self.centre + body * Vec3::new(query.u[0] - 0.5, 0.0, query.u[1] - 0.5);
            EmitterPoint { position, gap_m: GAP_M, intensity_cd, normal: Some(axis) }
        } else {
            let intensity_cd = intensity_cd * lamp.beam.falloff(-query.direction.dot(axis));
            let (aside, bulge_m) = Self::on_disc(body.x_axis.length() / 2.0, query);
            EmitterPoint { position: self.centre + aside, gap_m: bulge_m + GAP_M, intensity_cd, normal: None }
        })
    }

    /// A random walk with delta tracking, through this medium alone, gathers what it emits.
    fn on_volume(&self, world: &World, volume: &Volume, medium: usize, query: EmitterQuery) -> Option<EmitterPoint> {
        let (instance, albedo) = (&world.media[medium], volume.albedo);
        let phase = (kind::MEDIUM + medium as u32) * TRUNCATIONS as u32;
        let ((aside, bulge_m), mut random) = (Self::on_disc(self.radius_m, query), Random::keyed([query.index, 7]));
        // Places count from the centre, where f32 is finest.
        let (mut place, mut direction) = (aside - query.direction * bulge_m, query.direction);
        let (mut throughput, mut found, mut unit) = (Spectrum::ONE, Spectrum::ZERO, || random.unit());
        // A thin volume has steps enough to be met, and each gathers its share of the emission.
        let majorant_per_m = instance.majorants_per_m[0].max(LEAST_STEPS / self.radius_m);
        for _ in 0..LONGEST_WALK {
            place += direction * (-(1.0 - unit()).ln().get() / majorant_per_m);
            if place.length() > self.radius_m || throughput.sum() < 1e-4 {
                break;
            }
            let chance = instance.medium.field().at_points(&[self.centre + place])[0] * instance.majorants_per_m[0]
                / majorant_per_m;
            found += throughput * chance;
            if unit().get() < chance {
                let (sin, cos) = world.phases.sample::<Scalar>(phase.into(), unit());
                (throughput, direction) = (throughput * albedo, V3::from(direction).deflected(sin, cos, unit()).get());
            }
        }
        let intensity_cd = Spectrum::light(volume.emission_cd_m2.into()) * found * (PI * self.radius_m * self.radius_m);
        // The walk has had its own medium's transmittance, so the visibility ray stops at the sphere.
        let position = self.centre + aside + self.travel * query.time;
        Some(EmitterPoint { position, gap_m: bulge_m, intensity_cd, normal: None })
    }
}

fn on_surface(world: &World, areas: &TriangleAreas, part: usize, query: EmitterQuery) -> Option<EmitterPoint> {
    let set = world.set.as_ref()?;
    let Part { mesh, material, .. } = &set.bvh.parts[part];
    let (triangle, u, total) = areas.sample(mesh, query.u[0]);
    let weights = Vec3::new(1.0 - u.sqrt(), u.sqrt() * query.u[1], u.sqrt() * (1.0 - query.u[1]));
    let (hit, from_mesh) =
        (Hit { part, triangle, distance_m: 0.0, weights }, set.bvh.mesh_from_bvh(part, query.time).inverse());
    if matches!(material.alpha, Alpha::Mask(cutoff) if set.bvh.colour(hit).w < cutoff) {
        return None;
    }
    // Far away, f32 cannot tell a small mesh's back from its front, except in its own space.
    let toward = from_mesh.inverse().transform_vector3(set.from_tracing * -query.direction);
    if material.alpha == Alpha::Opaque && !set.is_clear(part) && set.bvh.hides_itself(hit, toward) {
        return None;
    }
    let point = from_mesh.transform_point3(set.bvh.blend(hit, &mesh.geometry.positions)?);
    let ray = Ray { origin: point, direction: set.from_tracing * query.direction, time: query.time, limit_m: 0.0 };
    let (interaction, [a, b, c]) = (set.interact(&ray, Some(hit), 0.0), mesh.geometry.corners(triangle));
    let stretch = from_mesh.transform_vector3(b - a).cross(from_mesh.transform_vector3(c - a)).length()
        / (b - a).cross(c - a).length();
    Some(EmitterPoint {
        position: set.traced(interaction.exits[0]).0,
        gap_m: 0.0,
        intensity_cd: interaction.emission * (interaction.opacity * total * stretch),
        normal: Some(set.to_tracing * interaction.geometric_normal),
    })
}
