//! Material evaluation. From a hit to the way that it scatters: the material, and then the weather on it.

use glam::{Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use welkin_core::color::Spectrum;
use welkin_core::math::{lerp, planet, smoothstep};
use welkin_frame::geometry::{Part, Role};
use welkin_optics::material::bsdf::{Behind, Bsdf};
use welkin_optics::material::weathering::{RAIN, SNOW};
use welkin_optics::material::{Alpha, BsdfParams, ShadingPoint, land, snow, water, wet};

use super::Surfaces;
use crate::bvh::top_level::{Hit, Ray};

/// Glass that is rougher than this is frosted.
pub const CLEAR_ALPHA: f32 = 0.01;

/// GGX's alpha for each radian that the half vector turns across a pixel, and the most that this gives.
pub const PIXEL_ROUGHNESS: f32 = 0.5;
pub const MOST_PIXEL_ROUGHNESS: f32 = 0.5;

/// Where a ray meets a surface, with its BSDF.
#[derive(Clone, Copy, Default)]
pub struct SurfaceInteraction {
    pub bsdf: Bsdf,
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

/// A surface before the weather.
pub(super) struct DrySurface {
    pub params: BsdfParams,
    pub opacity: f32,
    pub spot: ShadingPoint,
    pub caps: [f32; 2],
    pub exits: [Vec3; 2],
    geometric_normal: Vec3,
    emission: Vec3,
    is_inside: bool,
    /// The cover of snow that is there whatever the shelter.
    snow: f32,
}

impl Surfaces {
    fn spot(&self, position: Vec3, normal: Vec3) -> ShadingPoint {
        let world_m = self.bvh.origin_m + position.as_dvec3();
        let footprint_m = position.length() * self.pixel_radians + 1e-5;
        ShadingPoint { world_m, own_m: world_m, own_normal: Vec3::Y, normal, up: planet::up(world_m), footprint_m }
    }

    /// The ground, or the terrain with what its vertices know.
    fn land(&self, spot: &ShadingPoint, Vec4 { x: spur, y: woods, z: snow_m, w: height_m }: Vec4) -> (BsdfParams, f32) {
        let site = land::LandVertex { height_m: height_m - snow_m, spur, woods };
        let (params, lasting) = match &self.set.terrain {
            Some(terrain) => land::bsdf_params(terrain, self.ground_albedo, spot, site),
            None => (BsdfParams::lambertian(self.ground_albedo, spot.normal), 0.0),
        };
        (
            params,
            lasting.max(if site.height_m > 0.0 { smoothstep(0.005, 0.025, snow_m) } else { f32::from(snow_m > 0.0) }),
        )
    }

    /// Where the ray ends on the planet's sphere.
    pub(super) fn dry_ground(&self, ray: &Ray) -> DrySurface {
        let position = ray.origin + ray.direction * ray.limit_m;
        let up = planet::up(self.bvh.origin_m + position.as_dvec3());
        let spot = self.spot(position, up);
        let ((params, snow), caps) = match &self.set.water {
            Some(water) => {
                let bed = |terrain: &welkin_optics::terrain::Terrain| {
                    -terrain.relief(spot.world_m.xz(), spot.footprint_m.max(8.0)).height_m
                };
                let depth_m = self.set.terrain.as_ref().map(bed);
                ((water.bsdf_params(&spot, -ray.direction, depth_m, &self.set.weathering), 0.0), [0.0; 2])
            }
            None => (self.land(&spot, Vec4::ZERO), [1.0; 2]),
        };
        let exit = position + up * (3e-4 + 2e-6 * (position.length() + self.ground_m.abs() as f32));
        DrySurface {
            params,
            opacity: 1.0,
            spot,
            caps,
            exits: [exit; 2],
            geometric_normal: up,
            emission: Vec3::ZERO,
            is_inside: false,
            snow,
        }
    }

    pub(super) fn dry(&self, ray: &Ray, hit: Hit) -> DrySurface {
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

        let (mut spot, mut opacity, mut emission) = (self.spot(position, normal), 1.0, Vec3::ZERO);
        let (params, snow) = match role {
            Role::Land => self.land(&spot, bvh.blend(hit, &geometry.colours).unwrap_or_default()),
            Role::Snow => (BsdfParams::lambertian(snow::ALBEDO, normal), 1.0),
            Role::Trees => {
                let colour = bvh.blend(hit, &geometry.colours).unwrap_or_default().xyz();
                let boughs =
                    welkin_core::noise::smooth::value_noise_3d(spot.world_m * glam::DVec3::new(2.0, 3.5, 2.0), 71);
                let colour = colour * lerp(1.0, 0.2 + 1.6 * boughs, spot.shows(0.5));
                spot.normal = (normal + spot.up * (boughs - 0.6) * normal.dot(spot.up).signum()).normalize_or(normal);
                (BsdfParams { grain: 0.7, ..BsdfParams::lambertian(colour, spot.normal) }, 0.0)
            }
            Role::Object(_) | Role::Lamp(_) => {
                let scale = Vec3::from([0, 1, 2].map(|axis| from_mesh.matrix3.col(axis).length()));
                spot.own_m = (own * scale).as_dvec3();
                spot.own_normal = space.transform_vector3(geometric_normal) * scale;
                let (uvs, colour) = (bvh.uvs(hit), bvh.colour(hit));
                let roughness = material.roughness * material.roughness_map.as_ref().map_or(1.0, |map| map.data(uvs).y);
                let mut params = BsdfParams {
                    metallic: material.metallic * material.metal_map.as_ref().map_or(1.0, |map| map.data(uvs).z),
                    alpha: roughness * roughness,
                    ior: material.ior,
                    transmission: material.transmission,
                    porosity: material.porosity,
                    ..BsdfParams::lambertian(colour.xyz(), self.mapped_normal(hit, &from_mesh, normal, is_inside))
                };
                material.pattern.apply(&mut params, &spot, material.pattern_scale);
                opacity = if material.alpha == Alpha::Blend { colour.w.clamp(0.0, 1.0) } else { 1.0 };
                emission = Vec3::from(material.emission_cd_m2)
                    * material.emission_map.as_ref().map_or(Vec3::ONE, |map| map.colour(uvs).xyz());
                (params, 0.0)
            }
        };
        let exits = [position + geometric_normal * lift_m, exits_behind];
        DrySurface { params, opacity, spot, caps: bvh.caps(hit), exits, geometric_normal, emission, is_inside, snow }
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
            if geometry.normals.is_empty() || !matches!(role, Role::Object(_)) {
                return 0.0;
            }
            let from_mesh = self.bvh.parts[hit.part].world_from_mesh[1].matrix3.as_mat3();
            let [a, b, c] = geometry.triangles[hit.triangle].map(|vertex| vertex as usize);
            let turn = |to: usize| geometry.normals[to].distance_squared(geometry.normals[a]);
            let length = |to: usize| (from_mesh * (geometry.positions[to] - geometry.positions[a])).length_squared();
            ((turn(b) + turn(c)) / (length(b) + length(c) + 1e-20)).sqrt()
        });
        (PIXEL_ROUGHNESS * self.pixel_radians * (0.5 + ray.origin.length() * curvature)).min(MOST_PIXEL_ROUGHNESS)
    }

    /// `None` is the planet, at the ray's limit. Its mirror is no sharper than `least_width`.
    pub fn interact(&self, ray: &Ray, hit: Option<Hit>, least_width: f32) -> SurfaceInteraction {
        let mut dry = hit.map_or_else(|| self.dry_ground(ray), |hit| self.dry(ray, hit));
        let is_thin = hit.is_none_or(|hit| self.bvh.parts[hit.part].material.is_thin);
        let mut behind = match (is_thin || dry.params.transmission == 0.0, dry.is_inside) {
            (true, _) if dry.params.alpha <= CLEAR_ALPHA => Behind::Passed,
            (true, _) => Behind::Sheet(dry.spot.normal),
            (false, false) => Behind::Glass,
            (false, true) => Behind::Air,
        };
        let (weathering, spot) = (&self.set.weathering, dry.spot);
        let is_glass = dry.params.transmission > 0.5;
        let [rain, snow] = self.reach(&dry, is_glass && is_thin);
        let pressed = if snow > 0.0 || dry.snow > 0.0 { weathering.pressed(spot.world_m) } else { 0.0 };
        let cover = weathering.amounts[SNOW] * snow * snow::grip(spot.level()) * (1.0 - pressed.max(0.0));
        let buried = snow::patch(&spot, cover, dry.params.hollow).max(dry.snow);

        let wetness = weathering.amounts[RAIN] * rain;
        if buried < 1.0 && (wetness > 0.0 || weathering.puddles * rain > 0.0) {
            if !is_glass {
                wet::soak(&mut dry.params, &spot, wetness, weathering.puddles * rain, weathering);
            } else if let Some(slope) = wet::bead(&spot, wetness, weathering) {
                dry.params = BsdfParams { normal: spot.bumped(spot.normal, slope), ior: water::IOR, ..dry.params };
                behind = if is_thin { Behind::Sheet(spot.normal) } else { behind };
            }
        }
        if buried > 0.0 {
            snow::bury(&mut dry.params, &spot, buried, pressed);
        }
        if !is_glass {
            dry.params.alpha = dry.params.alpha.max(least_width);
        }
        let bsdf = Bsdf::new(&dry.params, -ray.direction, behind);
        SurfaceInteraction {
            emission: Spectrum::light(dry.emission * (1.0 - buried)),
            exits: dry.exits,
            geometric_normal: dry.geometric_normal,
            passed: Spectrum::ONE.lerp(bsdf.straight_transmittance(), dry.opacity),
            opacity: dry.opacity,
            crystal: if buried > 0.9 { snow::crystal(&spot) } else { None },
            weathered: [wetness.min(1.0) * (1.0 - buried), buried],
            bsdf,
        }
    }

    /// The shares of the open's rain and snow that a surface has. Water shows through a pane from either side.
    fn reach(&self, dry: &DrySurface, is_pane: bool) -> [f32; 2] {
        let (weathering, spot) = (&self.set.weathering, &dry.spot);
        if weathering.is_dry() || dry.snow >= 1.0 {
            return [0.0; 2];
        }
        let masked = weathering.caps(spot.world_m);
        [RAIN, SNOW].map(|kind| {
            let cap = dry.caps[kind].min(masked[kind]);
            if cap == 0.0 || weathering.amounts[kind] == 0.0 && (kind == SNOW || weathering.puddles == 0.0) {
                return 0.0;
            }
            let source = weathering.source(kind, spot.world_m, spot.up);
            let facing = dry.geometric_normal.dot(source);
            let origin = dry.exits[usize::from(is_pane && facing < 0.0)];
            if facing < 0.0 && !is_pane
                || !self.set.parts.is_empty() && self.bvh.is_sheltered(&Ray::new(origin, source))
            {
                return 0.0;
            }
            let share = lerp(0.45, 1.0, smoothstep(0.0, 0.3, facing.abs()));
            share.min(cap / weathering.amounts[kind].max(1e-3))
        })
    }
}
