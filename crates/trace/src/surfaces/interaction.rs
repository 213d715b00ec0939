//! From hits to the way that they scatter. Each one's geometry and maps are read by itself, and then a vector of them is shaded.

use glam::{Vec3, Vec4Swizzles};
use welkin_core::color::Spectrum;
use welkin_core::math::planet;
use welkin_core::simd::{F, MAX_LANES, Record, Scalar, Simd, V3, pack, unpack};
use welkin_frame::geometry::{Part, Role};
use welkin_optics::material::bsdf::SpectralBsdf;
use welkin_optics::material::shader::{Shading, SurfaceKind, SurfacePoint};
use welkin_optics::material::weathering::{RAIN, SNOW};
use welkin_optics::material::{Alpha, BsdfParams, snow};

use super::Surfaces;
use crate::bvh::top_level::{Hit, Ray};

/// GGX's alpha for each radian that the half vector turns across a pixel, and the most that this gives.
pub const PIXEL_ROUGHNESS: f32 = 0.5;
pub const MOST_PIXEL_ROUGHNESS: f32 = 0.5;

/// Where a ray meets a surface, with its BSDF.
#[derive(Clone, Copy, Default)]
pub struct SurfaceInteraction {
    pub bsdf: SpectralBsdf,
    pub emission: Spectrum,
    /// Where rays start that leave on the side that was seen, and on the other.
    pub exits: [Vec3; 2],
    /// Of the true surface, on the side that was seen.
    pub geometric_normal: Vec3,
    /// The share of a ray that goes straight through.
    pub passed: Spectrum,
    pub opacity: f32,
    /// The normal of a crystal of snow.
    pub crystal: Option<Vec3>,
    /// How wet it is, and its cover of snow.
    pub weathered: [f32; 2],
}

/// A surface before it is shaded.
#[derive(Clone, Copy)]
pub struct BareSurface {
    pub(super) point: SurfacePoint<Scalar>,
    pub(super) opacity: f32,
    exits: [Vec3; 2],
    geometric_normal: Vec3,
    emission: Vec3,
}

fn surface_point(kind: SurfaceKind, ray: &Ray, position: Vec3, normal: Vec3, colour: Vec3) -> SurfacePoint<Scalar> {
    SurfacePoint::matt(
        (kind as u32).into(),
        [position.into(), ray.direction.into()],
        ray.time.into(),
        normal.into(),
        colour.into(),
    )
}

pub fn surface_kind(role: Role) -> SurfaceKind {
    match role {
        Role::Object(..) | Role::Lamp(_) => SurfaceKind::Object,
        Role::Land => SurfaceKind::Land,
        Role::Trees => SurfaceKind::Trees,
        Role::Snow => SurfaceKind::Snow,
    }
}

impl Surfaces {
    /// `None` is the planet, at the ray's limit. Its mirror is no sharper than `least_alpha`.
    pub fn bare(&self, ray: &Ray, hit: Option<Hit>, least_alpha: f32) -> BareSurface {
        let mut bare = hit.map_or_else(|| self.bare_ground(ray), |hit| self.bare_part(ray, hit));
        bare.point.least_alpha = least_alpha.into();
        bare
    }

    fn bare_ground(&self, ray: &Ray) -> BareSurface {
        let position = ray.origin + ray.direction * ray.limit_m;
        let up = planet::up(self.bvh.origin_m + position.as_dvec3());
        let kind = if self.set.water.is_some() { SurfaceKind::Water } else { SurfaceKind::Land };
        let exit = position + up * (3e-4 + 2e-6 * (position.length() + self.ground_m.abs()));
        let point = surface_point(kind, ray, position, up, self.ground_albedo);
        BareSurface { point, opacity: 1.0, exits: [exit; 2], geometric_normal: up, emission: Vec3::ZERO }
    }

    fn bare_part(&self, ray: &Ray, hit: Hit) -> BareSurface {
        let (bvh, Part { mesh, material, role, .. }) = (&self.bvh, &self.bvh.parts[hit.part]);
        let (geometry, space) = (&mesh.geometry, bvh.mesh_from_bvh(hit.part, ray.time));
        let (corners, from_mesh) = (geometry.corners_at(hit.triangle, ray.time), space.inverse());
        let own = corners[0] * hit.weights.x + corners[1] * hit.weights.y + corners[2] * hit.weights.z;
        let front = bvh.facet_normal(hit, ray.time);
        let is_inside = front.dot(ray.direction) > 0.0;
        let (geometric_normal, position) = (if is_inside { -front } else { front }, from_mesh.transform_point3(own));
        let smooth =
            bvh.blend(hit, &geometry.normals).and_then(|normal| (space.matrix3.transpose() * normal).try_normalize());
        let normal = smooth.map_or(geometric_normal, |normal| normal * normal.dot(geometric_normal).signum());

        // Rounding grows with every number that the hit was found from.
        let extent = corners.iter().fold(Vec3::ZERO, |most, corner| most.max(corner.abs()));
        let reach =
            (from_mesh.matrix3.abs() * extent + Vec3::from(from_mesh.translation).abs()).dot(geometric_normal.abs());
        let mut lift_m = 1e-4 + 1e-6 * (reach + position.length());
        let exits_behind = position - geometric_normal * lift_m;
        if smooth.is_some() && *role != Role::Trees {
            // Rays leave from the curved surface that the normals describe, or its facets would shade one another.
            let bulge = |corner: usize| {
                let (vertex, offset) = (geometry.triangles[hit.triangle][corner], own - corners[corner]);
                let normal = geometry.normals[vertex as usize];
                from_mesh.transform_vector3(normal * -offset.dot(normal)).dot(geometric_normal).max(0.0)
                    * hit.weights[corner]
            };
            lift_m += bulge(0) + bulge(1) + bulge(2);
        }

        let mut point = surface_point(surface_kind(*role), ray, position, normal, self.ground_albedo);
        (point.caps, point.is_inside) = (bvh.caps(hit).map(F::from), is_inside.into());
        let (mut opacity, mut emission) = (1.0, Vec3::ZERO);
        match role {
            Role::Land => point.site = bvh.blend(hit, &geometry.colours).unwrap_or_default().to_array().map(F::from),
            Role::Snow => point.params.colour = snow::ALBEDO.into(),
            Role::Trees => point.params.colour = bvh.blend(hit, &geometry.colours).unwrap_or_default().xyz().into(),
            Role::Object(..) | Role::Lamp(_) => {
                let scale = Vec3::from([0, 1, 2].map(|axis| from_mesh.matrix3.col(axis).length()));
                point.own_m = (own * scale).into();
                point.own_normal = (space.transform_vector3(geometric_normal) * scale).into();
                let (uvs, colour) = (bvh.uvs(hit), bvh.colour(hit));
                let roughness = material.roughness * material.roughness_map.as_ref().map_or(1.0, |map| map.data(uvs).y);
                let metallic = material.metallic * material.metal_map.as_ref().map_or(1.0, |map| map.data(uvs).z);
                point.params = BsdfParams {
                    metallic: metallic.into(),
                    alpha: (roughness * roughness).into(),
                    ior: material.ior.into(),
                    transmission: material.transmission.into(),
                    porosity: material.porosity.into(),
                    ..BsdfParams::lambertian(colour.xyz(), self.mapped_normal(hit, &from_mesh, normal, is_inside))
                };
                (point.pattern, point.pattern_scale) =
                    ((material.pattern as u32).into(), material.pattern_scale.into());
                point.is_thin = material.is_thin.into();
                opacity = if material.alpha == Alpha::Blend { colour.w.clamp(0.0, 1.0) } else { 1.0 };
                emission = Vec3::from(material.emission_cd_m2)
                    * material.emission_map.as_ref().map_or(Vec3::ONE, |map| map.colour(uvs).xyz());
            }
        }
        BareSurface {
            point,
            opacity,
            exits: [position + geometric_normal * lift_m, exits_behind],
            geometric_normal,
            emission,
        }
    }

    /// The map's red runs along u, and its green up the image.
    fn mapped_normal(&self, hit: Hit, from_mesh: &glam::Affine3A, normal: Vec3, is_inside: bool) -> Vec3 {
        let Part { mesh, material, .. } = &self.bvh.parts[hit.part];
        let Some((map, scale)) = &material.normal_map else { return normal };
        let uvs = &mesh.geometry.uvs[map.uv_set];
        if uvs.is_empty() {
            return normal;
        }
        let [a, b, c] = mesh.geometry.corners(hit.triangle);
        let [ua, ub, uc] = mesh.geometry.triangles[hit.triangle].map(|vertex| uvs[vertex as usize]);
        let (first, second) = (map.from_uv.transform_vector2(ub - ua), map.from_uv.transform_vector2(uc - ua));
        let side = first.perp_dot(second).signum() * if is_inside { -1.0 } else { 1.0 };
        let along =
            |own: Vec3| (from_mesh.transform_vector3(own).reject_from_normalized(normal) * side).normalize_or_zero();
        let (right, down) =
            (along((b - a) * second.y - (c - a) * first.y), along((c - a) * first.x - (b - a) * second.x));
        let tilt = map.data(self.bvh.uvs(hit)).xyz() * 2.0 - 1.0;
        ((right * tilt.x - down * tilt.y) * *scale + normal * tilt.z.max(0.01)).normalize_or(normal)
    }

    /// The roughness that stands for how much the normal and the view turn within a pixel. A sharper highlight would fall
    /// between camera rays (specular antialiasing, after Kaplanyan et al., HPG 2016).
    pub fn pixel_roughness(&self, ray: &Ray, hit: Option<Hit>) -> f32 {
        let curvature = hit.map_or(0.0, |hit| {
            let Part { mesh, role, .. } = &self.bvh.parts[hit.part];
            let geometry = &mesh.geometry;
            if geometry.normals.is_empty() || !matches!(role, Role::Object(..)) {
                return 0.0;
            }
            let from_mesh = self.bvh.parts[hit.part].world_from_mesh[1].matrix3.as_mat3();
            let [a, b, c] = geometry.triangles[hit.triangle].map(|vertex| vertex as usize);
            let turn = |to: usize| geometry.normals[to].distance_squared(geometry.normals[a]);
            let length = |to: usize| (from_mesh * (geometry.positions[to] - geometry.positions[a])).length_squared();
            ((turn(b) + turn(c)) / (length(b) + length(c) + 1e-20)).sqrt()
        });
        (PIXEL_ROUGHNESS * self.shader.pixel_radians * (0.5 + ray.origin.length() * curvature))
            .min(MOST_PIXEL_ROUGHNESS)
    }

    /// For one hit. [`Self::shade`] does many in little more time.
    pub fn interact(&self, ray: &Ray, hit: Option<Hit>, least_alpha: f32) -> SurfaceInteraction {
        let mut found = SurfaceInteraction::default();
        self.shade(&[self.bare(ray, hit, least_alpha)], &mut |_, interaction| found = interaction);
        found
    }

    /// Calls `each` in order, with the surface's number.
    pub fn shade(&self, surfaces: &[BareSurface], each: &mut dyn FnMut(usize, SurfaceInteraction)) {
        let (lanes, mut points, mut shadings) = (self.lanes, [Record::zero(); MAX_LANES], [Record::zero(); MAX_LANES]);
        for (first, surfaces) in (0..).step_by(lanes).zip(surfaces.chunks(lanes)) {
            points.iter_mut().zip(surfaces).for_each(|(point, bare)| *point = bare.point);
            (self.kernel)(self, surfaces, &mut points[..surfaces.len()], &mut shadings);
            for (number, (bare, &Shading { bsdf, crystal, weathered })) in (first..).zip(surfaces.iter().zip(&shadings))
            {
                let (bsdf, weathered) = (SpectralBsdf::from(bsdf), weathered.map(F::get));
                let emission = bare.emission * (1.0 - weathered[SNOW]);
                let interaction = SurfaceInteraction {
                    emission: if emission == Vec3::ZERO { Spectrum::ZERO } else { Spectrum::light(emission) },
                    exits: bare.exits,
                    geometric_normal: bare.geometric_normal,
                    passed: Spectrum::ONE.lerp(bsdf.straight_transmittance(), bare.opacity),
                    opacity: bare.opacity,
                    crystal: Some(crystal.get()).filter(|&normal| normal != Vec3::ZERO),
                    weathered,
                    bsdf,
                };
                each(number, interaction);
            }
        }
    }

    pub(super) fn kernel<S: Simd>(
        &self,
        surfaces: &[BareSurface],
        points: &mut [SurfacePoint<Scalar>],
        out: &mut [Shading<Scalar>],
    ) {
        S::enable(
            #[inline(always)]
            || {
                if !self.set.weathering.is_dry() {
                    let mut positions = [Vec3::ZERO; MAX_LANES];
                    positions.iter_mut().zip(&*points).for_each(|(position, point)| *position = point.position_m.get());
                    let [rain, snow] = self.shader.sources(V3::<S>::load(&positions));
                    self.find_shelter(surfaces, [rain.lanes(), snow.lanes()], points);
                }
                unpack(self.shader.shade::<S>(&pack(points)), out);
            },
        );
    }

    /// Water shows through a pane from either side.
    #[inline(never)]
    fn find_shelter(
        &self,
        surfaces: &[BareSurface],
        sources: [[Vec3; MAX_LANES]; 2],
        points: &mut [SurfacePoint<Scalar>],
    ) {
        let weathering = &self.set.weathering;
        let amounts = [weathering.amounts[RAIN] + weathering.puddles, weathering.amounts[SNOW]];
        for (lane, (bare, point)) in surfaces.iter().zip(points).enumerate() {
            let is_pane = (point.is_thin & point.params.transmission.gt(0.5)).any();
            for kind in [RAIN, SNOW] {
                let (source, facing) = (sources[kind][lane], bare.geometric_normal.dot(sources[kind][lane]));
                let is_open = amounts[kind] * point.caps[kind].get() > 0.0
                    && (facing >= 0.0 || is_pane)
                    && (self.set.parts.is_empty()
                        || !self.bvh.is_sheltered(&Ray::new(bare.exits[usize::from(facing < 0.0)], source)));
                point.facings[kind] = if is_open { facing.abs() } else { -1.0 }.into();
            }
        }
    }
}
