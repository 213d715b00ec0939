// Reads a hit's geometry and maps for the generated `shade`, and finds its shelter.

// A surface before it is shaded. Rays leave from `exit` on the side that was seen, and from `far_exit` on the other.
struct BareSurface { point: SurfacePoint, opacity: f32, exit: vec3f, far_exit: vec3f, geometric_normal: vec3f, emission: vec3f }

// The exits are in tracing space, and the directions in the set's.
struct SurfaceInteraction { bsdf: Shading, emission: Spectrum, exit: vec3f, far_exit: vec3f, geometric_normal: vec3f, passed: vec3f, opacity: f32 }

fn bare_ground(ray: Ray, position: vec3f) -> BareSurface {
    let up = up_at(surfaces.origin_m + position);
    let exit = position + up * (3e-4 + 4e-6 * (length(position) + abs(scene.eye.y)));
    return BareSurface(matt_point(select(LAND_SURFACE, WATER_SURFACE, HAS_WATER), position, ray.direction, ray.time, up, surfaces.ground_albedo), 1.0, exit, exit, up, vec3f(0));
}

fn bare_part(ray: Ray, hit: Hit, part: Part) -> BareSurface {
    let space = mesh_from_set(part, ray.time);
    let turn = mat3x3f(space[0], space[1], space[2]);
    let corners = part.vertices + 3u * quad_bits(hit.triangle).xyz;
    let points = corner_points(hit.triangle, part, ray.time);
    let barycentrics = vec3f(1.0 - hit.barycentrics.x - hit.barycentrics.y, hit.barycentrics);
    let own = points * barycentrics;
    let front = unit_or(unit_or(cross(points[1] - points[0], points[2] - points[0]), vec3f(0, 1, 0)) * turn, vec3f(0, 1, 0));
    let is_inside = dot(front, ray.direction) > 0.0;
    let geometric_normal = select(front, -front, is_inside);
    let position = part.from_mesh * (own - space[3]);
    let normals = mat3x3f(quad(corners.x + 1u).xyz, quad(corners.y + 1u).xyz, quad(corners.z + 1u).xyz);
    var normal = unit_or((normals * barycentrics) * turn, geometric_normal);
    normal *= select(1.0, -1.0, dot(normal, geometric_normal) < 0.0);

    let reach_m = length(part.from_mesh * max(max(abs(points[0]), abs(points[1])), abs(points[2]))) + length(part.from_mesh * space[3]);
    let lift_m = 2e-4 + 2e-6 * (reach_m + length(position) + abs(scene.eye.y));
    // Rays leave from the curved surface that the normals describe, or its facets would shade one another.
    let sinks = vec3f(dot(points[0] - own, normals[0]), dot(points[1] - own, normals[1]), dot(points[2] - own, normals[2]));
    let bulge_m = dot(max((geometric_normal * part.from_mesh) * normals * sinks, vec3f(0)), barycentrics) * f32(part.role != TREES);

    let painted = vertex_value(hit, part.vertices, 2u);
    let exit = position + geometric_normal * (lift_m + bulge_m);
    var bare = BareSurface(matt_point(part.kind, position, ray.direction, ray.time, normal, surfaces.ground_albedo), 1.0, exit, position - geometric_normal * lift_m, geometric_normal, vec3f(0));
    bare.point.caps = part.caps * select(vec2f(1), saturate((SRGB_FROM_ACES_CG * painted.rgb).xy), part.is_capped_by_vertices);
    bare.point.is_inside = is_inside;
    bare.point.site = painted;
    if part.role == SNOW {
        bare.point.colour = SNOW_ALBEDO;
    } else if part.role == TREES {
        bare.point.colour = painted.rgb;
    } else if part.role == LAMP {
        bare.point.colour = vec3f(0);
    } else if part.role == OBJECT {
        let scale = vec3f(length(part.from_mesh[0]), length(part.from_mesh[1]), length(part.from_mesh[2]));
        bare.point.own_m = own * scale;
        bare.point.own_normal = (turn * geometric_normal) * scale;
        let colour = colour_at(hit, part);
        let metallic = part.metallic * read_decal(part.metal_map, hit, part, false).z;
        let roughness = part.roughness * read_decal(part.roughness_map, hit, part, false).y;
        if HAS_DECALS && part.normal_map != 0u {
            let decal = load_Decal(part.normal_map);
            let uvs = mat2x2f(decal.along_u, decal.along_v) * corner_uvs(hit, part, decal);
            let first = uvs[1] - uvs[0];
            let second = uvs[2] - uvs[0];
            let side = sign(first.x * second.y - first.y * second.x) * select(1.0, -1.0, is_inside);
            let edges = part.from_mesh * mat2x3f(points[1] - points[0], points[2] - points[0]) * side;
            let right = edges * vec2f(second.y, -first.y);
            let down = edges * vec2f(-second.x, first.x);
            let tilt = read_decal(part.normal_map, hit, part, false).xyz * 2.0 - 1.0;
            let slope = unit_or(right - normal * dot(right, normal), vec3f(0)) * tilt.x - unit_or(down - normal * dot(down, normal), vec3f(0)) * tilt.y;
            normal = unit_or(slope * part.normal_scale + normal * max(tilt.z, 0.01), normal);
        }
        bare.point.colour = colour.rgb;
        bare.point.metallic = metallic;
        bare.point.alpha = roughness * roughness;
        bare.point.ior = part.ior;
        bare.point.transmission = part.transmission;
        bare.point.normal = normal;
        bare.point.porosity = part.porosity;
        bare.point.pattern = part.pattern;
        bare.point.pattern_scale = part.pattern_scale;
        bare.point.is_thin = part.is_thin;
        bare.opacity = select(1.0, saturate(colour.a), part.is_blended);
        bare.emission = part.emission_cd_m2 * read_decal(part.emission_map, hit, part, true).rgb;
    }
    return bare;
}

// The cosines to where the rain and the snow came from, or −1 under shelter. Water shows through a pane from either side.
fn weather_facings(bare: BareSurface) -> vec2f {
    let sources = weather_sources(bare.point.position_m);
    var facings = vec2f(-1);
    for (var kind = u32(!HAS_WET); kind <= u32(HAS_SNOW); kind++) {
        let facing = dot(bare.geometric_normal, sources[kind]);
        var is_open = bare.point.caps[kind] > 0.0 && (facing >= 0.0 || (bare.point.is_thin && bare.point.transmission > 0.5));
        if HAS_OBJECTS {
            let ray = Ray(select(bare.exit, bare.far_exit, facing < 0.0), sources[kind], 0.0, FAR_M * f32(is_open));
            is_open = traverse_bvh(ray, SEES_OBJECTS, true).part == NO_PART && is_open;
        }
        facings[kind] = select(-1.0, abs(facing), is_open);
    }
    return facings;
}

// Specular antialiasing, for a camera ray.
fn pixel_roughness(hit: Hit) -> f32 {
    var curvature = 0.0;
    if HAS_OBJECTS && hit.part != NO_PART {
        let part = load_Part(hit.part);
        let corners = part.vertices + 3u * quad_bits(hit.triangle).xyz;
        let sides = part.from_mesh * mat2x3f(quad(corners.y).xyz - quad(corners.x).xyz, quad(corners.z).xyz - quad(corners.x).xyz);
        let turns = mat2x3f(quad(corners.y + 1u).xyz - quad(corners.x + 1u).xyz, quad(corners.z + 1u).xyz - quad(corners.x + 1u).xyz);
        let squared = (dot(turns[0], turns[0]) + dot(turns[1], turns[1])) / (dot(sides[0], sides[0]) + dot(sides[1], sides[1]) + 1e-20);
        curvature = sqrt(squared) * f32(part.role == OBJECT);
    }
    return min(PIXEL_ROUGHNESS * scene.pixel_radians * (0.5 + hit.distance_m * curvature), MOST_PIXEL_ROUGHNESS);
}

// Its mirror is no sharper than `min_alpha`, which regularises caustics.
fn evaluate_material(traced_ray: Ray, hit: Hit, min_alpha: f32) -> SurfaceInteraction {
    let ray = in_set_space(traced_ray);
    let is_planet = !HAS_PARTS || hit.part == NO_PART;
    let part = load_Part(select(hit.part, surfaces.parts, is_planet));
    var bare = bare_ground(ray, along(ray, min(hit.distance_m, 1e8)));
    if !is_planet { bare = bare_part(ray, hit, part); }
    if HAS_WET || HAS_SNOW { bare.point.facings = weather_facings(bare); }
    bare.point.least_alpha = min_alpha;
    let bsdf = shade(bare.point);
    var emission = light_of(bare.emission * ((1.0 - bsdf.weathered.y) * f32(scene.emits)));
    if !is_planet && part.role == LAMP {
        let lamp = lamp_at(part.lamp);
        let falloff = lamp_falloff(lamp, traced_ray.direction);
        let shines = part.lamp < scene.lamps.y && scene.lightning == 0u;
        emission = lamp.tint * select(0.0, lamp.intensity_cd / lamp.area_m2 * select(falloff, f32(falloff > 0.0), lamp.is_area), shines);
    }
    let passed = mix(vec3f(1), bsdf.colour * straight_share(bsdf), bare.opacity);
    return SurfaceInteraction(bsdf, emission, in_tracing_space(bare.exit), in_tracing_space(bare.far_exit), bare.geometric_normal, passed, bare.opacity);
}

struct BsdfSample { direction: vec3f, weight: vec3f, is_transmission: bool, is_diffuse: bool }

// Draws a lobe by its weight, and a direction from it.
fn sample_bsdf(bsdf: Shading, lobe_weights: vec3f, u: vec3f) -> BsdfSample {
    let total = lobe_weights.x + lobe_weights.y + lobe_weights.z + 1e-20;
    let lobe = u32(u.z * total >= lobe_weights.x) + u32(lobe_weights.z > 0.0 && u.z * total >= lobe_weights.x + lobe_weights.y);
    let sampled = sample_lobe(bsdf, lobe, u.xy, random());
    let weight = (bsdf.colour * sampled.coloured + sampled.mirrored) * (total / (lobe_weights[lobe] + 1e-20));
    return BsdfSample(sampled.direction, weight, lobe == TRANSMISSION, lobe == DIFFUSE);
}

// The ray that leaves in a sampled direction.
fn spawn_ray(interaction: SurfaceInteraction, sampled: BsdfSample, time: f32) -> Ray {
    let is_behind = dot(sampled.direction, interaction.geometric_normal) < 0.0;
    // A bump may have sent it into the surface, off which it would bounce again.
    let direction = select(sampled.direction, reflect(sampled.direction, interaction.geometric_normal), is_behind && !sampled.is_transmission);
    let origin = select(interaction.exit, interaction.far_exit, is_behind && sampled.is_transmission);
    return Ray(origin, unit_or(direction * surfaces.from_tracing, vec3f(0, 1, 0)), time, FAR_M);
}
