// Rays against the set: a top-level BVH over one BVH for each mesh.
// The set's space has the world's axes, and its origin at the camera.

const NO_PART = 0xffffffffu;

// `part` and `triangle` are places in the heap. The barycentrics are those of the second and the third corner.
struct Hit { part: u32, triangle: u32, distance_m: f32, barycentrics: vec2f }

const SEES_ALL = 0u;
const SEES_ALL_BUT_LAMPS = 1u;
const SEES_OBJECTS = 2u;
const SEES_SHOWN = 3u;

fn in_set_space(ray: Ray) -> Ray {
    let turn = surfaces.from_tracing;
    return Ray(turn * (ray.origin - scene.eye), turn * ray.direction, ray.time, ray.limit_m);
}

fn in_tracing_space(point: vec3f) -> vec3f { return point * surfaces.from_tracing + scene.eye; }

fn mesh_from_set(part: Part, time: f32) -> mat4x3f {
    if !HAS_MOTION { return part.now; }
    return part.now + (part.opening - part.now) * max(-2.0 * time, 0.0) + (part.closing - part.now) * max(2.0 * time, 0.0);
}

// Each vertex has three quads: its position and u, its normal and v, and its colour.
fn vertex_value(hit: Hit, vertices: u32, which: u32) -> vec4f {
    let at = vertices + 3u * quad_bits(hit.triangle).xyz + which;
    return quad(at.x) * (1.0 - hit.barycentrics.x - hit.barycentrics.y) + quad(at.y) * hit.barycentrics.x + quad(at.z) * hit.barycentrics.y;
}

fn decal_texel(decal: Decal, at: vec2i, is_colour: bool) -> vec4f {
    let size = vec2i(decal.size);
    let twice = (at % (2 * size) + 2 * size) % (2 * size);
    let mirrored = select(twice % size, min(twice, 2 * size - 1 - twice), decal.wrap == vec2u(WRAP_MIRROR));
    let texel = vec2u(select(mirrored, clamp(at, vec2i(0), size - 1), decal.wrap == vec2u(WRAP_CLAMP)));
    let number = texel.y * decal.size.x + texel.x;
    if decal.is_half { return vec4f(two_halves(word(decal.texels + 2u * number)), two_halves(word(decal.texels + 2u * number + 1u))); }
    let code = unpack4x8unorm(word(decal.texels + number));
    let light = select(pow((code.rgb + 0.055) / 1.055, vec3f(2.4)), code.rgb / 12.92, code.rgb <= vec3f(0.04045));
    return select(code, vec4f(ACES_CG_FROM_SRGB * light, code.a), is_colour);
}

// Of a triangle's corners, in the set that a decal reads.
fn corner_uvs(hit: Hit, part: Part, decal: Decal) -> mat3x2f {
    let vertices = quad_bits(hit.triangle).xyz;
    if decal.uv_set == 1u {
        let at = part.second_uvs + vertices;
        return mat3x2f(quad(at.x).xy, quad(at.y).xy, quad(at.z).xy) * f32(part.second_uvs != 0u);
    }
    let at = part.vertices + 3u * vertices;
    return mat3x2f(quad(at.x).w, quad(at.x + 1u).w, quad(at.y).w, quad(at.y + 1u).w, quad(at.z).w, quad(at.z + 1u).w);
}

// White if there is none.
fn read_decal(at: u32, hit: Hit, part: Part, is_colour: bool) -> vec4f {
    if !HAS_DECALS || at == 0u { return vec4f(1); }
    let decal = load_Decal(at);
    let uv = corner_uvs(hit, part, decal) * vec3f(1.0 - hit.barycentrics.x - hit.barycentrics.y, hit.barycentrics);
    let place = (decal.along_u * uv.x + decal.along_v * uv.y + decal.offset) * vec2f(decal.size) - 0.5;
    let t = select(fract(place), round(fract(place)), decal.is_pixelated);
    var sum = vec4f(0);
    for (var corner = 0; corner < 4; corner++) {
        let side = vec2i(corner & 1, corner >> 1u);
        let shares = select(1.0 - t, t, side == vec2i(1));
        sum += decal_texel(decal, vec2i(floor(place)) + side, is_colour) * shares.x * shares.y;
    }
    return sum;
}

fn corner_points(triangle: u32, part: Part, time: f32) -> mat3x3f {
    let vertices = quad_bits(triangle).xyz;
    let at = part.vertices + 3u * vertices;
    let now = mat3x3f(quad(at.x).xyz, quad(at.y).xyz, quad(at.z).xyz);
    if !HAS_DEFORMATION || part.shutter_positions == 0u { return now; }
    let ends = part.shutter_positions + 2u * vertices + u32(time > 0.0);
    return now + (mat3x3f(quad(ends.x).xyz, quad(ends.y).xyz, quad(ends.z).xyz) - now) * (2.0 * abs(time));
}

fn colour_at(hit: Hit, part: Part) -> vec4f {
    let painted = select(vertex_value(hit, part.vertices, 2u), vec4f(1), part.is_capped_by_vertices);
    let opacity = read_decal(part.opacity_map, hit, part, false).z;
    return part.colour * painted * read_decal(part.colour_map, hit, part, true) * vec4f(1, 1, 1, opacity);
}

// What the glass on the last traversal's ray let through.
var<private> glass: vec3f;

fn intersects_box(at: u32, origin: vec3f, inverse_direction: vec3f, limit_m: f32) -> bool {
    let a = (quad(at).xyz - origin) * inverse_direction;
    let b = (quad(at + 1u).xyz - origin) * inverse_direction;
    let near = min(a, b);
    let far = max(a, b);
    return max(max(near.x, near.y), max(near.z, 0.0)) <= min(min(far.x, far.y), min(far.z, limit_m)) * 1.000001;
}

fn safe_inverse(direction: vec3f) -> vec3f { return 1.0 / select(direction, vec3f(1e-20), abs(direction) < vec3f(1e-20)); }

// The next leaf that a ray meets, from a node on. A node's two quads hold its box, the node after its children, and its
// leaf. Returns the node to go on from and the leaf, which is 0 at the BVH's end.
fn next_leaf(bvh: vec2u, start: u32, origin: vec3f, inverse_direction: vec3f, limit_m: f32) -> vec2u {
    var found = vec2u(start, 0u);
    while found.x < bvh.y && found.y == 0u {
        let at = bvh.x + 2u * found.x;
        found = select(vec2u(quad_bits(at).w, 0u), vec2u(found.x + 1u, quad_bits(at + 1u).w), intersects_box(at, origin, inverse_direction, limit_m));
    }
    return found;
}

// The nearest hit, or for a shadow any that is opaque.
fn traverse_bvh(ray: Ray, sees: u32, is_shadow: bool) -> Hit {
    var hit = Hit(NO_PART, 0u, ray.limit_m, vec2f(0));
    glass = vec3f(1);
    var outer = vec2u(select(surfaces.bvh.y, 0u, ray.limit_m > 0.0), 0u);
    loop {
        outer = next_leaf(surfaces.bvh, outer.x, ray.origin, safe_inverse(ray.direction), hit.distance_m);
        if outer.y == 0u { break; }
        let place = surfaces.parts + (outer.y >> 4u) * Part_QUADS;
        let part = load_Part(place);
        let is_seen = select(part.role == OBJECT || sees == SEES_ALL || (part.role != LAMP && sees != SEES_OBJECTS), !part.is_hidden, sees == SEES_SHOWN);
        let space = mesh_from_set(part, ray.time);
        let origin = space * vec4f(ray.origin, 1);
        let direction = space * vec4f(ray.direction, 0);
        var inner = vec2u(select(part.bvh.y, 0u, is_seen), 0u);
        loop {
            inner = next_leaf(part.bvh, inner.x, origin, safe_inverse(direction), hit.distance_m);
            if inner.y == 0u { break; }
            for (var number = 0u; number < (inner.y & 15u); number++) {
                // Möller and Trumbore's test, a little generous so that no ray slips between two triangles.
                let triangle = part.triangles + (inner.y >> 4u) + number;
                let points = corner_points(triangle, part, ray.time);
                let first = points[0];
                let edges = mat2x3f(points[1] - first, points[2] - first);
                let normal = cross(edges[0], edges[1]);
                let per = -1.0 / dot(normal, direction);
                let turned = cross(origin - first, direction);
                let barycentrics = vec2f(dot(edges[1], turned), -dot(edges[0], turned)) * per;
                let found = Hit(place, triangle, dot(origin - first, normal) * per, barycentrics);
                var is_met = min(min(barycentrics.x, barycentrics.y), 1.0 - barycentrics.x - barycentrics.y) > -2e-6;
                is_met = is_met && found.distance_m > 0.0 && found.distance_m < hit.distance_m;
                if HAS_CLEAR_PARTS && is_met && part.cutoff + part.transmission + f32(part.is_blended) > 0.0 {
                    let colour = colour_at(found, part);
                    let passed = mix(vec3f(1), colour.rgb * (0.92 * part.transmission * (1.0 - part.metallic)), select(1.0, colour.a, part.is_blended));
                    is_met = colour.a >= part.cutoff;
                    if is_met && is_shadow && sees != SEES_OBJECTS {
                        glass *= passed;
                        is_met = mean3(glass) < 1e-4;
                    }
                }
                if is_met { hit = found; }
            }
            if is_shadow && hit.part != NO_PART { return hit; }
        }
    }
    return hit;
}

fn set_transmittance(ray: Ray) -> vec3f {
    let is_open = traverse_bvh(in_set_space(ray), SEES_ALL_BUT_LAMPS, true).part == NO_PART;
    return glass * f32(is_open);
}

// Where a ray ends if no medium stops it. With no part, that is on the planet or else in space.
fn intersect(ray: Ray, sees: u32) -> Hit {
    var ground = Hit(NO_PART, 0u, ground_distance(ray), vec2f(0));
    if HAS_WATER && sees == SEES_SHOWN { ground.distance_m = wave_distance(ray.origin, ray.direction, ray.time); }
    if !HAS_PARTS { return ground; }
    var own = in_set_space(ray);
    // A floor that is laid on the ground wins over it.
    own.limit_m = ground.distance_m + 1e-3 / max(abs(ray.direction.y), 0.01);
    let hit = traverse_bvh(own, sees, false);
    if hit.part == NO_PART { return ground; }
    return hit;
}

// Whether it cuts a hole in the picture, if a camera ray ends on it.
fn is_holdout(hit: Hit) -> bool {
    if !HAS_HOLDOUTS || hit.distance_m >= FAR_M { return false; }
    return select(load_Part(select(hit.part, surfaces.parts, hit.part == NO_PART)).is_holdout, surfaces.is_ground_holdout != 0u, hit.part == NO_PART);
}

// Of finite halves. `unpack2x16float` needs a capability that some adapters lack.
fn two_halves(bits: u32) -> vec2f {
    let halves = vec2u(bits & 0xffffu, bits >> 16u);
    let exponent = vec2i((halves >> vec2u(10u)) & vec2u(31u));
    let mantissa = vec2f(halves & vec2u(1023u)) + select(vec2f(0.0), vec2f(1024.0), exponent > vec2i(0));
    return select(vec2f(1.0), vec2f(-1.0), halves > vec2u(0x7fffu)) * mantissa * exp2(vec2f(max(exponent, vec2i(1)) - 25));
}
