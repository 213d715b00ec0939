// Next-event estimation: sampling a light, and what is left of it at a vertex.

// `lux` is over the pdf, and `size2` is the square of half its angular radius.
struct LightSample { direction: vec3f, distance_m: f32, lux: Spectrum, size2: f32 }
const NO_LIGHT = LightSample(vec3f(0, 1, 0), 0.0, ZERO, 0.0);

// One of the distant or the untabulated lights, chosen by its importance there.
fn sample_light(position: vec3f) -> LightSample {
    var incident = NO_LIGHT;
    var total = 0.0;
    var chosen = 1.0;
    let set_below = select(-2.0, horizon(max(altitude(position) - scene.ground_m, 0.0)), HAS_GROUND);
    for (var number = 0u; HAS_DISCS && number < scene.discs.y; number++) {
        let disc = load_Disc(scene.discs.x + number * Disc_QUADS);
        let importance = disc.lux * f32(dot(up_at(position), disc.direction) + disc.sin_radius > set_below);
        total += importance;
        if random() * total < importance {
            let lux = disc.lux * select(1.0, gobo(position), number == 0u);
            incident = LightSample(disc.direction, FAR_M, disc.tint * lux, 0.25 * disc.sin_radius * disc.sin_radius);
            chosen = importance;
        }
    }
    incident.direction = within_disc(incident.direction, 2.0 * sqrt(incident.size2), vec2f(random(), random()));
    if HAS_UNTABULATED {
        // Its direction and distance, then its light and its number.
        let other = sample_untabulated(position, vec3f(random(), random(), random()));
        total += other[1].x;
        if random() * total < other[1].x {
            incident = LightSample(other[0].xyz, other[0].w, spectrum(scene.untabulated_spectra + 2u * u32(other[1].y)) * other[1].x, 0.0);
            chosen = other[1].x;
        }
    }
    incident.lux *= total / chosen;
    return incident;
}

fn lamp_at(number: u32) -> LocalLight { return load_LocalLight(scene.lamps.x + number * LocalLight_QUADS); }

// Its intensity toward the start of a ray, over that on its axis.
fn lamp_falloff(lamp: LocalLight, direction: vec3f) -> f32 {
    let falloff = saturate(lamp.ramp.y - lamp.ramp.x * dot(direction, lamp.axis));
    return select(falloff * falloff * (3.0 - 2.0 * falloff), falloff, lamp.is_area);
}

// A run of lightning becomes one of its points, whose light is spread through `core` of the run's radius.
fn placed_lamp(number: u32, core: f32) -> LocalLight {
    var lamp = lamp_at(number);
    if scene.lightning != 0u {
        let point = quad(scene.lightning + number * LIGHTNING_RUN + u32(random() * f32(LIGHTNING_RUN)));
        lamp.position = point.xyz;
        lamp.area_m2 = PI * point.w * point.w * core * core;
    }
    return lamp;
}

fn sample_li(lamp: LocalLight, position: vec3f) -> LightSample {
    let radius2 = lamp.area_m2 / PI;
    var offset = lamp.position - position;
    var square = max(dot(offset, offset), radius2);
    if lamp.is_area {
        offset += lamp.side * (random() - 0.5) + lamp.other_side * (random() - 0.5);
        square = dot(offset, offset) + 0.01 * radius2;
    } else if scene.lightning != 0u && square == radius2 {
        square /= 3.0;
    }
    let toward = unit_or(offset, vec3f(0, 1, 0));
    let sin_radius = select(min(sqrt(radius2 / square), 0.9), 0.0, lamp.is_area || scene.lightning != 0u);
    let direction = within_disc(toward, sin_radius, vec2f(random(), random()));
    let distance_m = max(length(offset) * (0.999 - sin_radius) - 1e-3, 0.0);
    let lux = lamp.intensity_cd * lamp_falloff(lamp, toward) / square;
    return LightSample(direction, distance_m, lamp.tint * lux, 0.25 * radius2 / square);
}

// Where a vertex scatters most, as `welkin_trace::light::Highlight` has it.
struct Highlight { view: vec3f, normal: vec3f, width2: f32, strength: f32 }

// A lamp or a run of lightning, by its light at a point and by how nearly it lies in the highlight.
fn sample_local_light(position: vec3f, highlight: Highlight, core: f32, is_later_in_cloud: bool, u_choice: f32) -> LightSample {
    var total = 0.0;
    var chosen = vec2f(0, 1);
    var u = u_choice;
    for (var number = 0u; number < scene.lamps.y; number++) {
        let lamp = lamp_at(number);
        let offset = lamp.position - position;
        let nearness = 1.0 / (dot(offset, offset) + lamp.area_m2 / PI);
        let toward = offset * sqrt(nearness);
        let falloff = lamp_falloff(lamp, toward) + nearness * lamp.area_m2;
        let halfway = toward + highlight.view;
        let width2 = highlight.width2 + nearness * lamp.area_m2 / (4.0 * PI) + 1e-12;
        let miss = max(1.0 - pow(abs(dot(halfway, highlight.normal)), 2.0) / (dot(halfway, halfway) + 1e-12), 0.0) + width2;
        let importance = nearness * lamp.intensity_cd * falloff * (1.0 + highlight.strength * width2 / miss / miss);
        total += importance;
        let probability = importance / (total + 1e-36);
        if u < probability { chosen = vec2f(f32(number), importance); }
        u = min(select((u - probability) / (1.0 - probability), u / probability, u < probability), 0.999999);
    }
    let lamp = placed_lamp(u32(chosen.x), core);
    var incident = sample_li(lamp, position);
    // As `Lightning::sample_point`.
    let inward2 = min(incident.distance_m * incident.distance_m * PI / lamp.area_m2, 1.0);
    incident.distance_m *= select(1.0, inward2, is_later_in_cloud && scene.lightning != 0u);
    incident.lux *= total / chosen.y;
    return incident;
}

// Equiangular sampling: a point on a ray, drawn by its angle from a lamp, and that lamp's light there over the pdf.
struct EquiangularSample { distance_m: f32, incident: LightSample }

fn sample_equiangular(ray: Ray, length_m: f32, u: f32) -> EquiangularSample {
    var total = 0.0;
    var chosen = vec2f(0, 1);
    var u_choice = stratified_1d(LAMP_CHOICE);
    for (var number = 0u; number < scene.lamps.y; number++) {
        let lamp = lamp_at(number);
        let passing = pass_lamp(lamp, ray, length_m);
        // Haze scatters forward, so a lamp that shines along the ray counts for more.
        let ahead = lamp_falloff(lamp, ray.direction) * max(passing.x, 0.0) / (passing.y + 0.02 * abs(passing.x));
        let importance = max(passing.w - passing.z, 0.0) / passing.y * lamp.intensity_cd * (0.2 + ahead);
        total += importance;
        let probability = importance / (total + 1e-36);
        if u_choice < probability { chosen = vec2f(f32(number), importance); }
        u_choice = min(select((u_choice - probability) / (1.0 - probability), u_choice / probability, u_choice < probability), 0.999999);
    }
    let lamp = placed_lamp(u32(chosen.x), LIGHTNING_CORES.y);
    let passing = pass_lamp(lamp, ray, length_m);
    let angle = mix(passing.z, passing.w, u * u);
    let stretch = 1.0 / max(1.0 - abs(angle), 1e-6);
    let distance_m = clamp(passing.x + passing.y * angle * stretch, 0.0, length_m);
    var incident = sample_li(lamp, along(ray, distance_m));
    incident.lux *= 2.0 * u * (passing.w - passing.z) * passing.y * stretch * stretch * total / chosen.y;
    return EquiangularSample(distance_m, incident);
}

// As `LocalLight::closest_approach`.
fn pass_lamp(lamp: LocalLight, ray: Ray, length_m: f32) -> vec4f {
    let along_m = dot(lamp.position - ray.origin, ray.direction);
    let aside = lamp.position - along(ray, along_m);
    let miss_m = sqrt(dot(aside, aside) + lamp.area_m2 / PI);
    let ends = vec2f(-along_m, length_m - along_m);
    return vec4f(along_m, miss_m, ends / (abs(ends) + miss_m));
}

// What a ray that has scattered finds in space.
fn ambient(ray: Ray) -> Spectrum {
    if !HAS_AMBIENT { return ZERO; }
    var light = spectrum(scene.dome + 2u * dome_texel(ray.direction));
    if HAS_AURORA && scene.aurora != 0u {
        // The texel on each shell, and its factor.
        let shells = aurora_crossings(ray.origin, ray.direction);
        let at = scene.aurora + 2u * vec3u(shells[0]);
        light += spectrum(at.x) * shells[1].x + spectrum(at.y) * shells[1].y + spectrum(at.z) * shells[1].z;
    }
    return light;
}

// A sample's light past the planet, the set and the air. The media's part is left in `shadow`.
fn trace_shadow_ray(incident: LightSample, shadow: ptr<function, ShadowRay>) -> Spectrum {
    shadow.ray.direction = incident.direction;
    shadow.ray.limit_m = incident.distance_m * f32(mean(incident.lux) > 0.0 && shadow.max_depth > 0.0);
    var lux = incident.lux * f32(ground_distance(shadow.ray) >= incident.distance_m);
    if HAS_PARTS { lux = times(lux, filter_of(set_transmittance(shadow.ray))); }
    shadow.ray.limit_m *= f32(mean(lux) > 0.0);
    add_optical_depth_in_media(shadow);
    if (HAS_LAMPS || HAS_UNTABULATED) && incident.distance_m < FAR_M { return times(lux, air_transmittance(shadow.ray, shadow.ray.limit_m)); }
    return times(lux, sunlight(shadow.ray.origin, incident.direction));
}
