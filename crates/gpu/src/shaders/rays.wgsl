// The heaps, random numbers, the planet, and the camera's rays.

@group(0) @binding(3) var<storage, read_write> paths: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> running: u32;
@group(0) @binding(5) var<storage, read_write> particles: array<vec4f>;
@group(1) @binding(3) var words: texture_2d<u32>;
@group(1) @binding(4) var quads: texture_2d<u32>;

fn word(at: u32) -> u32 { return textureLoad(words, vec2u(at % HEAP_WIDTH, at / HEAP_WIDTH), 0).x; }
fn quad_bits(at: u32) -> vec4u { return textureLoad(quads, vec2u(at % HEAP_WIDTH, at / HEAP_WIDTH), 0); }
fn quad(at: u32) -> vec4f { return bitcast<vec4f>(quad_bits(at)); }
fn spectrum(at: u32) -> Spectrum { return Spectrum(quad(at), quad(at + 1u)); }

// The word that starts at one of the halves of a table.
fn halves(table: u32, at: u32) -> u32 {
    let first = word(table + at / 2u);
    return select(first, (first >> 16u) | (word(table + at / 2u + 1u) << 16u), (at & 1u) == 1u);
}

var<private> stream: u32;
var<private> sample_pixel: vec2u;
var<private> sample_index: u32;

fn random() -> f32 {
    stream += 0x9e3779b9u;
    return unit(hash(stream));
}

fn start_sample(pixel: vec2u, index: u32) {
    sample_pixel = pixel;
    sample_index = index;
    stream = hash(hash(hash(dispatch.seed + pixel.x) + pixel.y) + index);
}

// Multiples of Roberts's R2 sequence in which no near pixels have near values.
const STRIDES = array(1u, 60u, 87u, 89u, 99u, 101u, 105u, 115u);

// Even over a pixel's samples, and over its neighbours too, so that a small blur removes most of the noise.
fn stratified_1d(dimension: u32) -> f32 {
    let place = select(sample_pixel, sample_pixel.yx, dimension % 2u == 1u);
    let shift = (place.x * 0xc13fa9a9u + place.y * 0x91e10da5u) * STRIDES[dimension / 2u] + hash(dispatch.seed + dimension);
    return unit(reverseBits(sample_index) * GENERATORS[dimension] + shift);
}

struct Ray { origin: vec3f, direction: vec3f, time: f32, limit_m: f32 }

fn along(ray: Ray, distance_m: f32) -> vec3f { return ray.origin + ray.direction * distance_m; }
fn up_at(p: vec3f) -> vec3f { return normalize(p + vec3f(0, RADIUS_M, 0)); }

// The particle that a pixel stands for, if the dispatch lights particles: its place in the image, its distance and its kind.
fn particle() -> vec4f { return particles[(sample_pixel.y * dispatch.size.x + sample_pixel.x) % max(dispatch.particles, 1u)]; }

fn camera_ray() -> Ray {
    let offset = pixel_offset(vec2f(stratified_1d(PIXEL_X), stratified_1d(PIXEL_Y)));
    let at = select((vec2f(sample_pixel + dispatch.corner) + 0.5) * dispatch.span + dispatch.shift + offset * dispatch.filter_scale, particle().xy, dispatch.particles > 0u);
    let time = sample_time(stratified_1d(TIME));
    let ray = view_ray(at, time, vec2f(stratified_1d(LENS_RADIUS), stratified_1d(LENS_TURN)));
    return Ray(ray[0], ray[1], time, FAR_M);
}

fn ground_distance(ray: Ray) -> f32 { return select(FAR_M, planet_distance(ray.origin, ray.direction), HAS_GROUND); }

// The delta-M truncation of the flight to a vertex, and of its phase function.
fn truncation_at(depth: u32) -> u32 { return u32(depth > 0u) + u32(depth >= DEEP); }

fn properties_of(kind: u32) -> MediumProperties { return load_MediumProperties(scene.media + (max(kind, MEDIUM) - MEDIUM) * MediumProperties_QUADS); }

// A free flight through the media. If it finds their transmittance, it goes on until they are opaque, and its vertex is
// drawn on the condition that it has one.
struct FreeFlight { ray: Ray, truncation: u32, finds_transmittance: bool, u_choice: f32, transmittance: f32, distance_m: f32, kind: u32 }

// A shadow ray's optical depth, that depth as diffusing light feels it, and the depth at which it gives up.
struct ShadowRay { ray: Ray, truncation: u32, detail: f32, owner: u32, depth: f32, diffusing: f32, max_depth: f32 }
