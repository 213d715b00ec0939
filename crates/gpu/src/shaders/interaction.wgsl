// Evaluates the material at a hit: a twin of `welkin_trace::surfaces`.

// A surface before the weather. Rays leave from `exit` on the side that was seen, and from `far_exit` on the other.
struct BareSurface {
    params: BsdfParams, spot: ShadingPoint, opacity: f32, caps: vec2f, exit: vec3f, far_exit: vec3f, geometric_normal: vec3f, emission: vec3f,
    is_inside: bool, is_thin: bool, snow: f32,
}

// The exits are in tracing space, and the directions in the set's.
struct SurfaceInteraction {
    bsdf: Bsdf, emission: Spectrum, exit: vec3f, far_exit: vec3f, geometric_normal: vec3f, passed: vec3f, opacity: f32, crystal: vec3f,
}

fn spot_at(position: vec3f, normal: vec3f) -> ShadingPoint {
    let world_m = surfaces.origin_m + position;
    return ShadingPoint(world_m, world_m, vec3f(0, 1, 0), normal, up_at(world_m), length(position) * scene.pixel_radians + 1e-5);
}

fn bare_ground(position: vec3f) -> BareSurface {
    let up = up_at(surfaces.origin_m + position);
    let exit = position + up * (3e-4 + 4e-6 * (length(position) + abs(scene.eye.y)));
    let caps = vec2f(f32(!HAS_WATER));
    return BareSurface(matt(surfaces.ground_albedo, up), spot_at(position, up), 1.0, caps, exit, exit, up, vec3f(0), false, true, 0.0);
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
    let caps = part.caps * select(vec2f(1), saturate((SRGB_FROM_ACES_CG * painted.rgb).xy), part.is_capped_by_vertices);
    let exit = position + geometric_normal * (lift_m + bulge_m);
    var bare = BareSurface(matt(surfaces.ground_albedo, normal), spot_at(position, normal), 1.0, caps, exit, position - geometric_normal * lift_m, geometric_normal, vec3f(0), is_inside, part.is_thin, 0.0);
    if part.role == SNOW {
        bare.params.colour = SNOW_ALBEDO;
        bare.snow = 1.0;
    } else if HAS_TERRAIN && part.role == TREES {
        let boughs = value_noise(bare.spot.world_m * vec3f(2, 3.5, 2), 71u);
        bare.spot.normal = unit_or(normal + bare.spot.up * ((boughs - 0.6) * sign(dot(normal, bare.spot.up))), normal);
        bare.params = matt(painted.rgb * mix(1.0, 0.2 + 1.6 * boughs, shows(bare.spot, 0.5)), bare.spot.normal);
        bare.params.grain = 0.7;
    } else if part.role == OBJECT {
        let scale = vec3f(length(part.from_mesh[0]), length(part.from_mesh[1]), length(part.from_mesh[2]));
        bare.spot.own_m = own * scale;
        bare.spot.own_normal = (turn * geometric_normal) * scale;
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
        var params = BsdfParams(colour.rgb, metallic, roughness * roughness, part.ior, part.transmission, normal, part.porosity, 0.06, 0.0);
        if HAS_PATTERNS && part.pattern != PLAIN { apply_pattern(&params, bare.spot, part); }
        bare.params = params;
        bare.opacity = select(1.0, saturate(colour.a), part.is_blended);
        bare.emission = part.emission_cd_m2 * read_decal(part.emission_map, hit, part, true).rgb;
    }
    return bare;
}

// The shares of the open's rain and snow that a surface has.
fn weather_reach(bare: BareSurface, is_pane: bool) -> vec2f {
    let p = bare.spot.world_m;
    let caps = min(bare.caps, mask_caps(p)) * f32(bare.snow < 1.0);
    let stray = (perlin(p.xz / 0.045, 31u).xy + perlin(p.xz / 0.4, 31u).xy) * 0.35;
    var shares = vec2f(0);
    for (var kind = u32(!HAS_WET); kind <= u32(HAS_SNOW); kind++) {
        let back = select(surfaces.slants.xy, surfaces.slants.zw, kind == 1u) + stray * SCATTER[kind];
        let source = normalize(bare.spot.up + vec3f(back.x, 0, back.y));
        let facing = dot(bare.geometric_normal, source);
        var is_reached = caps[kind] > 0.0 && (facing >= 0.0 || is_pane);
        if HAS_OBJECTS {
            let ray = Ray(select(bare.exit, bare.far_exit, facing < 0.0), source, 0.0, FAR_M * f32(is_reached));
            is_reached = traverse_bvh(ray, SEES_OBJECTS, true).part == NO_PART && is_reached;
        }
        shares[kind] = min(mix(0.45, 1.0, ramp(0.0, 0.3, abs(facing))), caps[kind] / max(surfaces.amounts[kind], 1e-3)) * f32(is_reached);
    }
    return shares;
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
    var bare = bare_ground(along(ray, min(hit.distance_m, 1e8)));
    if !is_planet { bare = bare_part(ray, hit, part); }
    let spot = bare.spot;
    var params = bare.params;
    let marks = trail_marks(spot.world_m);
    var rings = vec3f(marks.xy, 0);
    if HAS_WET || HAS_WATER { rings += ripples(spot); }
    if HAS_WATER && is_planet {
        params = water_params(spot, -ray.direction, rings);
    } else if is_planet || part.role == LAND {
        // The spur, the woods, the snow's depth and the height.
        var site = vec4f(0);
        if !is_planet { site = vertex_value(hit, part.vertices, 2u); }
        bare.snow = select(f32(site.z > 0.0), ramp(0.005, 0.025, site.z), site.w > site.z);
        if HAS_TERRAIN { bare.snow = max(bare.snow, apply_land(&params, spot, site.x, site.y, site.w - site.z)); }
    }

    var behind = select(select(GLASS, AIR, bare.is_inside), u32(params.alpha > CLEAR_ALPHA), bare.is_thin || params.transmission == 0.0);
    let is_glass = params.transmission > 0.5;
    var shares = vec2f(0);
    if HAS_WET || HAS_SNOW { shares = weather_reach(bare, is_glass && bare.is_thin); }
    var buried = bare.snow;
    let pressed = marks.z * f32(shares.y > 0.0 || bare.snow > 0.0);
    if HAS_SNOW {
        let cover = surfaces.amounts.y * shares.y * ramp(0.42, 0.77, dot(spot.normal, spot.up)) * (1.0 - max(pressed, 0.0));
        buried = max(snow_patch(spot, cover, params.hollow), buried);
    }
    if HAS_WET && buried < 1.0 && shares.x > 0.0 {
        if !is_glass {
            soak(&params, spot, surfaces.amounts.x * shares.x, surfaces.puddles * shares.x, rings);
        } else if HAS_CLEAR_PARTS {
            let found = bead(spot, surfaces.amounts.x * shares.x);
            if found.z > 0.0 {
                params.normal = bumped(spot, spot.normal, found.xy);
                params.ior = WATER_IOR;
                behind = select(behind, SHEET, bare.is_thin);
            }
        }
    }
    var crystal_normal = vec3f(0);
    if (HAS_SNOW || HAS_TERRAIN) && buried > 0.0 {
        bury(&params, spot, buried, pressed);
        crystal_normal = crystal(spot) * f32(buried > 0.9);
    }
    if !is_glass { params.alpha = max(params.alpha, min_alpha); }
    var emission = light_of(bare.emission * ((1.0 - buried) * f32(scene.emits)));
    if !is_planet && part.role == LAMP {
        let lamp = lamp_at(part.lamp);
        let falloff = lamp_falloff(lamp, traced_ray.direction);
        let shines = part.lamp < scene.lamps.y && scene.lightning == 0u;
        emission = lamp.tint * select(0.0, lamp.intensity_cd / lamp.area_m2 * select(falloff, f32(falloff > 0.0), lamp.is_area), shines);
        params = matt(vec3f(0), params.normal);
    }
    let bsdf = new_bsdf(params, -ray.direction, behind, spot.normal);
    let passed = mix(vec3f(1), bsdf.transmitted * f32(behind == PASSED), bare.opacity);
    return SurfaceInteraction(bsdf, emission, in_tracing_space(bare.exit), in_tracing_space(bare.far_exit), bare.geometric_normal, passed, bare.opacity, crystal_normal);
}

// The ray that leaves in a sampled direction.
fn spawn_ray(interaction: SurfaceInteraction, sampled: BsdfSample, time: f32) -> Ray {
    let is_behind = dot(sampled.direction, interaction.geometric_normal) < 0.0;
    // A bump may have sent it into the surface, off which it would bounce again.
    let direction = select(sampled.direction, reflect(sampled.direction, interaction.geometric_normal), is_behind && !sampled.is_transmission);
    let origin = select(interaction.exit, interaction.far_exit, is_behind && sampled.is_transmission);
    return Ray(origin, unit_or(direction * surfaces.from_tracing, vec3f(0, 1, 0)), time, FAR_M);
}
