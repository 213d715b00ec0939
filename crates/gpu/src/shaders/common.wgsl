// What tracing and the resolve share: the sums, the cells and spectra.
// The constants, records and functions that no file defines are generated from the Rust side.

@group(0) @binding(1) var<storage, read_write> sums: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> cells: array<vec4f>;

// Workgroups run down the image before they run across it. A software driver gives each core an equal run of them, and an image's
// rows differ in cost far more than its columns.
fn thread_place(id: vec3u) -> vec2u { return (id.yx & vec2u(~7u)) + (id.xy & vec2u(7u)); }

const PI = 3.14159265;

// What a camera ray finds is kept in three parts, which are filtered apart.
const MEDIA_PART = 0u;
const GROUND_PART = 1u;
const AIR_PART = 2u;

// A pixel's sums. For each part: its exact light with its cover, then its estimated light with the square of both.
fn sums_at(pixel: vec2u) -> u32 { return (pixel.y * dispatch.size.x + pixel.x) * SUM_QUADS; }
const ALBEDO_SUM = 6u; // With the distance to the media.
const NORMAL_SUM = 7u; // With the distance to the ground.

// For each part of a cell: the long paths' light and its square, the estimate of that and their number, and the ratio.
fn cell_at(level: vec3u, cell: vec2u, part: u32) -> u32 { return (level.z + cell.y * level.x + cell.x) * CELL_QUADS + 3u * part; }

alias Spectrum = mat2x4f;
const ZERO = Spectrum(vec4f(0), vec4f(0));
const ONE = Spectrum(vec4f(1), vec4f(1));

fn times(a: Spectrum, b: Spectrum) -> Spectrum { return Spectrum(a[0] * b[0], a[1] * b[1]); }
fn blend(a: Spectrum, b: Spectrum, t: f32) -> Spectrum { return a + (b - a) * t; }
fn positive(a: Spectrum) -> Spectrum { return Spectrum(max(a[0], vec4f(0)), max(a[1], vec4f(0))); }
fn mean(a: Spectrum) -> f32 { return dot(a[0] + a[1], vec4f(0.125)); }
fn beer_lambert(depth: Spectrum) -> Spectrum { return Spectrum(exp(-depth[0]), exp(-depth[1])); }
fn rgb_of(a: Spectrum) -> vec3f { return RGB_FROM_BLUES * a[0] + RGB_FROM_REDS * a[1]; }
fn light_of(rgb: vec3f) -> Spectrum { return positive(Spectrum(BLUES_FROM_RGB * rgb, REDS_FROM_RGB * rgb)); }
fn filter_of(rgb: vec3f) -> Spectrum { return light_of(rgb * SUNLIGHT_RGB); }
fn luminance(rgb: vec3f) -> f32 { return max(dot(rgb, LUMINANCE), 0.0); }
fn mean3(rgb: vec3f) -> f32 { return (rgb.x + rgb.y + rgb.z) / 3.0; }

// As `smoothstep`, which may not run downward.
fn ramp(low: f32, high: f32, x: f32) -> f32 {
    let t = saturate((x - low) / (high - low));
    return t * t * (3.0 - 2.0 * t);
}

fn opacity_of(depth: f32) -> f32 { return select(1.0 - exp(-depth), depth, depth < 1e-3); }
fn unit_or(v: vec3f, other: vec3f) -> vec3f { return select(other, normalize(v), dot(v, v) > 1e-30); }
