// The path pass: whole paths with delta-M truncation, which find the light that the primary pass only estimates. Each cell
// of 2×2 pixels follows one at a time, and starts the next as soon as it ends. Paths keep their state between dispatches.

// Paths with less throughput than this play Russian roulette, as do all from time to time once they are long.
const ROULETTE_THROUGHPUT = 0.4;
const LONG_PATH_VERTICES = 512u;
const CAUSTIC_ALPHA = 0.25;

// `throughput` starts near 1, and `scale` is the rest of it, which roulette does not watch.
struct Path {
    ray: Ray, throughput: Spectrum, scale: f32, radiance: vec3f, depth: u32, part: u32, started: u32,
    is_alive: bool, is_specular: bool, owes_sky_light: bool,
}

fn load_path(at: u32) -> Path {
    let flags = u32(paths[at + 5u].w);
    let ray = Ray(paths[at].xyz, paths[at + 1u].xyz, paths[at].w, FAR_M);
    let counts = vec3u(paths[at + 5u].xyz);
    let throughput = Spectrum(paths[at + 2u], paths[at + 3u]);
    return Path(ray, throughput, paths[at + 1u].w, paths[at + 4u].xyz, counts.x, counts.y, counts.z, (flags & 1u) != 0u, (flags & 2u) != 0u, (flags & 4u) != 0u);
}

fn store_path(at: u32, path: Path) {
    paths[at] = vec4f(path.ray.origin, path.ray.time);
    paths[at + 1u] = vec4f(path.ray.direction, path.scale);
    paths[at + 2u] = path.throughput[0];
    paths[at + 3u] = path.throughput[1];
    paths[at + 4u] = vec4f(path.radiance, 0);
    let flags = u32(path.is_alive) + 2u * u32(path.is_specular) + 4u * u32(path.owes_sky_light);
    paths[at + 5u] = vec4f(vec4u(path.depth, path.part, path.started, flags));
}

// A cell takes its pixels in turn. At the image's edge it has fewer.
fn start_at(cell: vec2u, number: u32) {
    let size = min(dispatch.size - 2u * cell, vec2u(2));
    let turn = number + hash(cell.x + hash(cell.y)) % 4u;
    start_sample(2u * cell + vec2u(turn, turn / size.x) % size, number / (size.x * size.y));
}

fn add_light(path: ptr<function, Path>, light: Spectrum) { path.radiance += rgb_of(times(path.throughput, light)) * path.scale; }

fn pay_sky_light(path: ptr<function, Path>) {
    if path.owes_sky_light { path.throughput = times(path.throughput, scene.sky_light); }
    path.owes_sky_light = false;
}

// Samples the distance to the next vertex, adds its direct light, and scatters there. Returns whether it goes on.
fn extend_path(path: ptr<function, Path>) -> bool {
    let is_first = path.depth == 0u;
    let truncation = truncation_at(path.depth);
    var ray = path.ray;
    var hit = intersect(ray, select(SEES_ALL_BUT_LAMPS, SEES_SHOWN, is_first));
    var kind = select(NOTHING, GROUND, hit.distance_m < FAR_M);
    if is_first && dispatch.particles > 0u {
        hit.distance_m = particle().z;
        kind = u32(particle().w);
    }
    ray.limit_m = hit.distance_m;
    var flight = FreeFlight(ray, truncation, is_first, stratified_1d(FLIGHT), 1.0, FAR_M, NOTHING);
    sample_distance_in_media(&flight);

    var in_medium = flight.transmittance == 0.0;
    var in_air = false;
    // Most flights are a few metres inside a cloud. They see the air only now and then, that much more strongly.
    var air_probability = 1.0;
    if is_first {
        let at = sums_at(sample_pixel);
        let lights = vec3f(luminance(sums[at + 1u].rgb), luminance(sums[at + 3u].rgb), luminance(sums[at + 5u].rgb));
        let shares = vec3f(1.0 - flight.transmittance, flight.transmittance * f32(kind != NOTHING), f32(HAS_SKY));
        let least = vec3f(0.1, select(0.1, 1.0, HAS_CLEAR_PARTS), 0.1) * shares;
        let probability = select(vec3f(0), sqrt(lights / (mean3(lights) + 1e-30)) + least, shares > vec3f(0));
        let total = probability.x + probability.y + probability.z;
        if total <= 0.0 { return false; }
        let u = stratified_1d(LOBE) * total;
        path.part = u32(u >= probability.x) + u32(u >= probability.x + probability.y && probability.z > 0.0);
        path.scale *= shares[path.part] * total / probability[path.part];
        in_medium = path.part == MEDIA_PART;
        in_air = path.part == AIR_PART;
    } else {
        air_probability = min(select(hit.distance_m, flight.distance_m, in_medium) * 2.0 * scene.densest_air_per_m, 1.0);
    }
    var distance_m = select(hit.distance_m, flight.distance_m, in_medium);
    kind = select(kind, flight.kind, in_medium);

    var air = AirPoint(0.0, ZERO, ZERO);
    if HAS_SKY && random() < air_probability {
        var probability = 1.0;
        // The second round is for the way to a point in the air.
        for (var number = u32(in_air); number < 2u; number++) {
            if number == 1u {
                air = sample_air_distance(ray, flight.distance_m, flight.transmittance, select(random(), stratified_1d(AIR_DISTANCE), is_first));
                distance_m = air.distance_m;
            }
            let transmittance = air_transmittance(ray, distance_m);
            if number == 1u {
                path.throughput = times(path.throughput, transmittance) * (1.0 / (probability * air_probability));
                break;
            }
            let left = times(path.throughput, ONE - (ONE - transmittance) * (1.0 / air_probability));
            probability = 1.0 - mean(left) / (mean(path.throughput) + 1e-30);
            // Space is dark, or else may be no brighter than the air.
            if kind == NOTHING { probability = max(probability, select(1.0, 0.4, HAS_AMBIENT)); }
            probability *= f32(!is_first);
            in_air = random() < probability;
            if !in_air {
                path.throughput = left * (1.0 / (1.0 - probability));
                break;
            }
        }
    }
    if in_air {
        kind = RAYLEIGH;
        path.owes_sky_light = path.owes_sky_light && !is_first;
        pay_sky_light(path);
    }
    if kind == NOTHING {
        pay_sky_light(path);
        add_light(path, ambient(ray));
        return false;
    }

    var position = along(ray, distance_m);
    let properties = properties_of(kind);
    var interaction: SurfaceInteraction;
    if kind >= MEDIUM {
        // A path that began in a small volume has its glow drawn over the picture.
        let share = select(1.0, properties.traced_emission, path.part == MEDIA_PART);
        if is_first { path.throughput = times(path.throughput, properties.tint); } else { add_light(path, spectrum(properties.emissions + 2u * truncation) * share); }
        path.throughput = times(path.throughput, spectrum(properties.albedos + 2u * truncation));
    } else if HAS_SET && kind == GROUND {
        if is_first && is_holdout(hit) { return false; }
        interaction = evaluate_material(ray, hit, select(CAUSTIC_ALPHA, 0.0, path.is_specular));
        let pass_probability = mean3(interaction.passed);
        if HAS_CLEAR_PARTS && random() < pass_probability {
            path.throughput = times(path.throughput, filter_of(interaction.passed / pass_probability));
            path.ray.origin = interaction.far_exit;
            return true;
        }
        path.throughput *= interaction.opacity / max(1.0 - pass_probability, 1e-6);
        if !is_first { add_light(path, interaction.emission); }
        position = interaction.exit;
    }

    let up = up_at(position);
    for (var number = u32(!HAS_DISCS && !HAS_UNTABULATED); number <= u32(HAS_LAMPS) && !is_first; number++) {
        var incident = sample_light(position);
        if HAS_LAMPS && number == 1u {
            let in_cloud = kind >= MEDIUM && !properties.is_airy;
            let core = select(select(LIGHTNING_CORES.w, LIGHTNING_CORES.z, in_cloud), LIGHTNING_CORES.y, kind == GROUND);
            incident = sample_local_light(position, Highlight(), core, in_cloud, random());
            // So near a lamp, a vertex in a medium would sparkle.
            let nearness = min(incident.distance_m / (0.1 * distance_m + 1e-9), 1.0);
            incident.lux *= select(nearness * nearness, 1.0, kind == GROUND || scene.lightning != 0u);
        }
        let cosine = dot(incident.direction, ray.direction);
        var response = ONE * phase_eval(kind * TRUNCATIONS + truncation, cosine);
        if in_air { response = air.gas * phase_eval(RAYLEIGH * TRUNCATIONS, cosine) + air.aerosol * phase_eval(AEROSOL * TRUNCATIONS, cosine); }
        if kind == GROUND {
            response = scene.ground_albedo * (max(dot(up, incident.direction), 0.0) / PI);
            if HAS_SET { response = filter_of(eval_bsdf(interaction.bsdf, surfaces.from_tracing * incident.direction, incident.size2 + 0.01)); }
        }
        // A transmittance below the floor counts as the floor or as nothing.
        let floor = min(0.35 / (mean(path.throughput) * select(4.0, 4.0 * PI * mean(response), kind >= MEDIUM) + 1e-20), 1.0);
        let owner = select(NO_PART, properties.owner, kind >= MEDIUM);
        let detail = select(2.0, f32(truncation), kind >= MEDIUM);
        var shadow = ShadowRay(Ray(position, up, ray.time, 0.0), truncation_at(path.depth + 1u), detail, owner, 0.0, 0.0, -log(random() * floor));
        let lux = trace_shadow_ray(incident, &shadow);
        add_light(path, times(lux, response) * (max(exp(-shadow.depth), floor) * f32(shadow.depth < shadow.max_depth)));
    }

    if in_air {
        // Above the clouds in twilight, the sky's tables are right and long paths would be far too noisy.
        let fluences = air_fluence(position);
        if scene.is_clear == 1u || (altitude(position) > scene.ceiling_m && fluences.x > fluences.y) {
            add_light(path, clear_sky(position, ray.direction, air.gas, air.aerosol));
            return false;
        }
        let gas_probability = mean(times(path.throughput, air.gas)) / (mean(times(path.throughput, air.gas + air.aerosol)) + 1e-30);
        kind = select(AEROSOL, RAYLEIGH, random() < gas_probability);
        var onward = air.aerosol * (1.0 / (1.0 - gas_probability));
        if kind == RAYLEIGH { onward = air.gas * (1.0 / gas_probability); }
        path.throughput = times(path.throughput, onward);
    }
    let u = select(vec2f(random(), random()), vec2f(stratified_1d(DEFLECTION), stratified_1d(TURN)), is_first);
    path.ray = Ray(position, deflected(ray.direction, phase_sample(kind * TRUNCATIONS + truncation, u.x), u.y), ray.time, FAR_M);
    var is_specular = false;
    if kind == GROUND {
        var albedo = scene.ground_albedo;
        path.ray.direction = deflected(up, sqrt(vec2f(u.x, 1.0 - u.x)), u.y);
        if HAS_SET {
            let shares = interaction.bsdf.lobe_albedos;
            let sampled = sample_bsdf(interaction.bsdf, select(shares, sqrt(shares), path.is_specular), vec3f(u, random()));
            albedo = filter_of(sampled.weight);
            path.ray = spawn_ray(interaction, sampled, ray.time);
            is_specular = path.is_specular && !sampled.is_diffuse;
        }
        path.throughput = times(path.throughput, albedo);
    }
    path.is_specular = is_specular;
    path.depth++;

    // The first vertex is spared from roulette.
    let mean_throughput = mean(path.throughput);
    if is_first && mean_throughput > 0.0 {
        path.throughput *= 1.0 / mean_throughput;
        path.scale *= mean_throughput;
        return true;
    }
    let is_doubled = path.depth >= LONG_PATH_VERTICES && (path.depth & (path.depth - 1u)) == 0u;
    let probability = min(mean_throughput / ROULETTE_THROUGHPUT, select(1.0, 0.5, is_doubled));
    path.throughput *= 1.0 / probability;
    return random() < probability;
}

@compute @workgroup_size(8, 8)
fn path_pass(@builtin(global_invocation_id) thread: vec3u) {
    read_uniforms();
    let id = thread_place(thread);
    let cell = id + dispatch.first;
    if any(cell >= dispatch.level.xy) { return; }
    let at = (cell.y * dispatch.level.x + cell.x) * PATH_QUADS;
    var path = load_path(at);
    if !path.is_alive && path.started >= dispatch.paths { return; }
    for (var count = 0u; count < dispatch.vertices && (path.is_alive || path.started < dispatch.paths); count++) {
        start_at(cell, path.started - u32(path.is_alive));
        if !path.is_alive { path = Path(camera_ray(), ONE, dispatch.per_white, vec3f(0), 0u, AIR_PART, path.started + 1u, true, true, true); }
        stream = hash(hash(stream + path.started) + path.depth * 0x2c1b3c6du + bitcast<u32>(path.ray.origin.y));
        path.is_alive = extend_path(&path);
        if !path.is_alive {
            let radiance = select(vec3f(0), path.radiance, all(abs(path.radiance) < vec3f(1e15)));
            let sum = cell_at(dispatch.level, cell, path.part);
            cells[sum] += vec4f(radiance, luminance(radiance) * luminance(radiance));
            cells[sum + 1u].w += 1.0;
        }
    }
    store_path(at, path);
    if path.is_alive || path.started < dispatch.paths { running = 1u; }
}
