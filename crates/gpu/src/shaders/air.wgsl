// The air along a ray, and the sky's tables.

fn air_extinction(amounts: vec3f) -> Spectrum {
    return scene.rayleigh * amounts.x + scene.aerosol_extinction * amounts.y + scene.ozone * amounts.z;
}

// The part of a ray that lies in the air, and the distance to its start.
struct InAir { ray: Ray, skipped_m: f32 }

fn in_air(ray: Ray, distance_m: f32) -> InAir {
    let ends = air_crossings(ray.origin, ray.direction);
    let length_m = max(min(ends.y, distance_m) - max(ends.x, 0.0), 0.0);
    let skipped_m = select(0.0, max(ends.x, 0.0), length_m > 0.0);
    return InAir(Ray(along(ray, skipped_m), ray.direction, ray.time, length_m), skipped_m);
}

fn air_transmittance(whole: Ray, distance_m: f32) -> Spectrum {
    if !HAS_SKY { return ONE; }
    let ray = in_air(whole, distance_m).ray;
    let pieces = select(2u, 6u, ray.limit_m > 10000.0);
    var columns = vec3f(0);
    var near = 0.0;
    for (var piece = 1u; piece <= pieces; piece++) {
        let far = air_knot(ray.origin, ray.direction, ray.limit_m, f32(piece) / f32(pieces));
        columns += air_columns(ray.origin, ray.direction, near, far);
        near = far;
    }
    return beer_lambert(air_extinction(columns));
}

// Roughly the fluence at a point: from lights that are low or have set there, and from all else.
fn air_fluence(position: vec3f) -> vec2f {
    var fluences = vec2f(0, scene.ambient_fluence_lux);
    for (var number = 0u; number < scene.discs.y; number++) {
        let disc = load_Disc(scene.discs.x + number * Disc_QUADS);
        let mu = dot(up_at(position), disc.direction);
        fluences += skylight_fluence(altitude(position) - scene.ground_m, mu) * disc.lux * select(vec2f(0, 1), vec2f(1, 0), mu < LOW);
    }
    if HAS_UNTABULATED { fluences.y += untabulated_fluence(position); }
    return fluences;
}

// A point that is drawn toward wherever the air is lit, and the gas and the aerosol there over its pdf.
struct AirPoint { distance_m: f32, gas: Spectrum, aerosol: Spectrum }

// Only `beyond` of the light gets past `veil_m`.
fn sample_air_distance(whole: Ray, veil_m: f32, beyond: f32, u_choice: f32) -> AirPoint {
    const PIECES = 8u;
    let air = in_air(whole, select(veil_m, whole.limit_m, beyond > 0.0));
    let ray = air.ray;
    let steering = vec2f(scene.rayleigh[1].y, scene.aerosol_extinction[1].y);
    var near = 0.0;
    var near_fluence = 0.0;
    var depth = 0.0;
    var total = 0.0;
    var u = u_choice;
    // The piece's ends, weight and optical depth.
    var chosen = vec4f(0, 0, 1, 0);
    for (var knot = 0u; knot <= PIECES; knot++) {
        let far = air_knot(ray.origin, ray.direction, ray.limit_m, f32(knot) / f32(PIECES));
        let fluence = dot(air_fluence(along(ray, far)), vec2f(1));
        let more = dot(air_amounts(altitude(along(ray, 0.5 * (near + far)))).xy, steering) * (far - near);
        let shown = mix(beyond, 1.0, saturate((veil_m - air.skipped_m - near) / (far - near + 1e-6)));
        let weight = exp(-depth) * opacity_of(more) * (fluence + near_fluence) * sqrt(shown);
        total += weight;
        let probability = weight / (total + 1e-36);
        if u < probability { chosen = vec4f(near, far, weight, more); }
        u = min(select((u - probability) / (1.0 - probability), u / probability, u < probability), 0.999999);
        depth += more;
        near = far;
        near_fluence = fluence;
    }
    // Within the piece, the point falls off exponentially, as the scattered light does from one end to the other.
    let first = dot(air_amounts(altitude(along(ray, chosen.x))).xy, steering) + 1e-20;
    let last = dot(air_amounts(altitude(along(ray, chosen.y))).xy, steering) + 1e-20;
    var fall = clamp(log(first / last) + chosen.w, -3.0, 3.0);
    fall = select(fall, 0.02, abs(fall) < 0.02);
    let drop = 1.0 - exp(-fall);
    let left = 1.0 - drop * u;
    let t = mix(chosen.x, chosen.y, saturate(-log(left) / fall));
    let distance_m = air.skipped_m + t;
    let inverse_pdf = (chosen.y - chosen.x) * (total / chosen.z) * drop / (fall * left) * select(beyond, 1.0, distance_m <= veil_m);
    let amounts = air_amounts(altitude(along(ray, t))) * inverse_pdf;
    return AirPoint(distance_m, scene.rayleigh * amounts.x, scene.aerosol_scattering * amounts.y);
}

// To space. The planet is left to the caller.
fn sunlight(origin: vec3f, direction: vec3f) -> Spectrum {
    if !HAS_SKY { return ONE; }
    let place = sunlight_place(origin, direction);
    let at = scene.sunlight + 2u * (u32(place.y) * SUNLIGHT_COLUMNS + u32(place.x));
    let above = at + 2u * SUNLIGHT_COLUMNS;
    let t = fract(place);
    return blend(blend(spectrum(at), spectrum(at + 2u), t.x), blend(spectrum(above), spectrum(above + 2u), t.x), t.y);
}

// A node of the skylight's table holds its terms, its irradiance and the logarithm of its brightness.
const NODE_QUADS = 2u * SKYLIGHT_TERMS + 3u;

struct Nodes { at: vec4u, weights: vec4f }

fn skylight_nodes(height_m: f32, mu_sun: f32) -> Nodes {
    let place = skylight_place(height_m, mu_sun);
    let at = scene.skylight + NODE_QUADS * (u32(place.y) * SKYLIGHT_SUNS + u32(place.x) + vec4u(0, 1, SKYLIGHT_SUNS, SKYLIGHT_SUNS + 1u));
    let t = fract(place);
    let weights = vec4f(1.0 - t.x, t.x, 1.0 - t.x, t.x) * vec4f(1.0 - t.yy, t.yy);
    let logs = at + (NODE_QUADS - 1u);
    return Nodes(at, weights * exp(dot(weights, vec4f(quad(logs.x).x, quad(logs.y).x, quad(logs.z).x, quad(logs.w).x))));
}

fn skylight_term(nodes: Nodes, term: u32) -> Spectrum {
    let at = nodes.at + 2u * term;
    let w = nodes.weights;
    return spectrum(at.x) * w.x + spectrum(at.y) * w.y + spectrum(at.z) * w.z + spectrum(at.w) * w.w;
}

// The diffuse light that so much gas and aerosol would send back along a ray with no clouds.
fn clear_sky(position: vec3f, direction: vec3f, gas: Spectrum, aerosol: Spectrum) -> Spectrum {
    let up = up_at(position);
    let height_m = altitude(position) - scene.ground_m;
    let mu = dot(up, direction);
    var sum = (gas + aerosol) * select(0.0, 0.01 * untabulated_fluence(position), HAS_UNTABULATED);
    for (var number = 0u; number < scene.discs.y; number++) {
        let disc = load_Disc(scene.discs.x + number * Disc_QUADS);
        let mu_sun = dot(up, disc.direction);
        let nodes = skylight_nodes(height_m, mu_sun);
        let limit = sqrt(max(1.0 - mu * mu, 0.0));
        let x = clamp((dot(direction, disc.direction) - mu * mu_sun) / sqrt(max(1.0 - mu_sun * mu_sun, 1e-6)), -limit, limit);
        var basis = harmonics(x, mu);
        let even = skylight_term(nodes, 0u) * basis[0];
        var off_gas = even;
        var off_aerosol = even * 0.95;
        for (var term = 1u; term < dispatch.terms; term++) {
            let degree = floor(sqrt(2.0 * f32(term) + 0.3) - 0.5);
            let light = skylight_term(nodes, term) * basis[term];
            off_gas += light * (0.1 * f32(degree == 2.0));
            off_aerosol += light * (pow(abs(scene.aerosol_g) + 1e-9, degree) * select(1.0, sign(scene.aerosol_g), degree % 2.0 == 1.0));
        }
        sum += times(times(gas, off_gas) + times(aerosol, positive(off_aerosol) + even * 0.05), disc.tint) * disc.lux;
    }
    if HAS_AMBIENT {
        let place = min(sqrt(max(height_m, 0.0) / AIR_TOP_M), 0.9999) * f32(AMBIENT_ROWS - 1u);
        var moments: array<Spectrum, 5>;
        for (var moment = 0u; moment < 5u; moment++) {
            let at = scene.ambient_moments + 10u * u32(place) + 2u * moment;
            moments[moment] = blend(spectrum(at), spectrum(at + 10u), fract(place));
        }
        let forward = (moments[1] * direction.x + moments[2] * mu + moments[3] * direction.z) * (3.0 * scene.aerosol_g);
        let zonal = moments[4] * (7.5 * mu * mu - 2.5);
        let lobe = forward + zonal * (scene.aerosol_g * scene.aerosol_g);
        sum += times(gas, moments[0] + zonal * 0.1) + times(aerosol, positive(moments[0] * 0.9 + lobe) + moments[0] * 0.1);
    }
    return sum * f32(HAS_DISCS || HAS_AMBIENT || HAS_UNTABULATED);
}

// The radiance of white ground under a clear sky, with the discs of the lights hidden.
fn sky_on_ground(position: vec3f) -> Spectrum {
    var lux = scene.ambient_irradiance;
    for (var number = 0u; HAS_SKY && number < scene.discs.y; number++) {
        let disc = load_Disc(scene.discs.x + number * Disc_QUADS);
        lux += times(skylight_term(skylight_nodes(0.0, dot(up_at(position), disc.direction)), SKYLIGHT_TERMS), disc.tint) * disc.lux;
    }
    return lux * (1.0 / PI);
}
