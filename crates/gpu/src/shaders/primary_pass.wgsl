// The primary pass. Each pixel's camera ray has one vertex in the media, one on the ground and one in the air. Their direct
// light is exact, by next-event estimation, and the light that would come by longer ways is a two-stream estimate.

// Follows the shadow rays deep enough to tell a cloud's base from its middle.
const MAX_OPTICAL_DEPTH = 50.0;
const EQUIANGULAR_SLOT = 3u;

struct VertexLight { exact: Spectrum, estimated: Spectrum }

// The share of a mirror that the ray goes on by. The rest is given the mean of the sky.
fn sharpness(bsdf: Shading) -> f32 { return ramp(0.45, 0.05, bsdf.alpha); }

// The share of diffuse light that gets through this much twice-truncated optical depth, by the two-stream theory.
fn diffused(depth: f32) -> f32 { return 1.0 / (1.0 + 0.75 * depth); }

// The twice-truncated optical depth of the overcast layers above a point.
fn deck_depth(position: vec3f) -> f32 { return scene.deck.z * ramp(scene.deck.y, scene.deck.x, altitude(position)); }

// `scatterers` are those of a vertex in the air, and `equiangular` is the one light sample of a vertex in the haze.
fn shade_vertex(ray: Ray, kind: u32, interaction: SurfaceInteraction, scatterers: AirPoint, equiangular: LightSample, is_haze: bool, is_mirrored: bool) -> VertexLight {
    let properties = properties_of(kind);
    let position = ray.origin;
    let is_medium = kind >= MEDIUM;
    let on_ground = kind == GROUND;
    let in_cloud = is_medium && !properties.is_airy;
    let bsdf = interaction.bsdf;
    let normal = select(up_at(position), bsdf.normal * surfaces.from_tracing, HAS_SET);
    // What it sends back of even light.
    var albedo = scatterers.gas + scatterers.aerosol;
    if is_medium { albedo = ONE * select(0.8, 1.0, in_cloud); }
    if on_ground {
        albedo = scene.ground_albedo;
        if HAS_SET { albedo = filter_of(bsdf.colour * bsdf.base + bsdf.mirrored * (1.0 - sharpness(bsdf))); }
    }

    var light = VertexLight(ZERO, ZERO);
    // The third ray finds how open a surface is to the sky, or how much cloud there is to send light back to a vertex.
    var openness = 1.0;
    var enclosure = 0.0;
    let deck = deck_depth(position);
    let is_under_deck = deck > 0.6 * scene.deck.z && deck > 0.5;
    for (var ray_number = u32(!HAS_DISCS && !HAS_UNTABULATED); ray_number < select(2u, 3u, in_cloud || (HAS_OBJECTS && on_ground)); ray_number += select(1u, 2u - ray_number % 2u, !HAS_LAMPS)) {
        var incident = sample_light(position);
        if HAS_LAMPS && ray_number == 1u {
            let strength = highlight_strength(bsdf) * f32(on_ground);
            let highlight = Highlight(-ray.direction, normal, bsdf.alpha * bsdf.alpha, strength);
            incident = sample_local_light(position, highlight, select(LIGHTNING_CORES.y, LIGHTNING_CORES.w, is_medium && properties.is_haze), false, stratified_1d(LAMP_CHOICE));
            incident.lux *= f32(on_ground || is_medium);
            if is_haze { incident = equiangular; }
        } else if ray_number == 2u {
            let u = stratified_1d(DEFLECTION);
            let inward = select(unit_or(ray.direction - 0.7 * incident.direction, ray.direction), up_at(position), is_under_deck);
            let tilt = select(u, 0.7 * u * f32(dispatch.step_scale == 1.0), in_cloud);
            incident = LightSample(deflected(select(normal, inward, in_cloud), sqrt(vec2f(tilt, 1.0 - tilt)), stratified_1d(TURN)), select(1e3, 1e4, is_under_deck), ONE, 0.0);
        } else if is_haze || ray_number == 1u {
            incident.lux = ZERO;
        }
        let owner = select(NO_PART, properties.owner, is_medium);
        let max_depth = select(MAX_OPTICAL_DEPTH, select(1e-9, select(0.4, 1.0, is_under_deck) * MAX_OPTICAL_DEPTH, in_cloud), ray_number == 2u);
        // A shadow that the camera sees on the ground is sharp.
        let detail = select(2.0, -f32(on_ground), (in_cloud || on_ground) && dispatch.step_scale == 1.0 && ray_number < 2u);
        var shadow = ShadowRay(ray, 1u, detail, owner, 0.0, 0.0, max_depth);
        let lux = trace_shadow_ray(incident, &shadow);
        if ray_number == 2u {
            openness = mix(0.02 + 0.6 * mean(scene.ground_albedo), 1.0, mean(lux));
            enclosure = select(enclosure, 0.0, is_under_deck) + shadow.diffusing;
            continue;
        }
        enclosure = max(enclosure, shadow.diffusing);
        // A mirror has already had the light of the forward peak from its own shadow ray.
        let cosine = min(dot(incident.direction, ray.direction), select(1.0, 0.95, is_mirrored));
        let transmittance = exp(-shadow.depth);
        // Under a deck, light has come from so wide a patch that one ray's depth counts for only half.
        let usual = select(shadow.diffusing, 1.5 * deck, is_under_deck && incident.distance_m == FAR_M);
        let diffuse = sqrt(diffused(shadow.diffusing) * diffused(usual));
        var response = scatterers.gas * phase_eval(RAYLEIGH * TRUNCATIONS, cosine) + scatterers.aerosol * phase_eval(AEROSOL * TRUNCATIONS, cosine);
        var seeping = max(diffuse - transmittance, 0.0) * 0.12;
        if HAS_LAMPS && is_haze {
            response += ONE * haze(position, cosine, transmittance);
        }
        if is_medium {
            // Sunlight that the delta-M peak has spread makes the glow around the sun.
            let unscattered = exp(-shadow.depth * (properties.extinction_ratio - 1.0));
            var colour = ONE;
            if properties.colours != 0u { colour = spectrum(properties.colours + 2u * phase_node(cosine)); }
            response = blend(ONE * spread_phase(kind - MEDIUM, cosine), colour * phase_eval(kind * TRUNCATIONS, cosine), unscattered);
            // The first few scatterings keep to the beam, and go forward as Henyey and Greenstein's lobe of 0.6 does.
            let early = exp(-0.7 * shadow.diffusing) * 0.1 * pow(1.36 - 1.2 * cosine, -1.5);
            seeping = select(seeping + 0.05 * transmittance, 0.2 * diffuse + early, in_cloud);
        }
        if on_ground {
            response = scene.ground_albedo * (max(dot(normal, incident.direction), 0.0) / PI);
            if HAS_SET {
                let toward = surfaces.from_tracing * incident.direction;
                let sparkle = glint(bsdf.crystal, surfaces.from_tracing * -ray.direction, toward);
                response = filter_of(eval_bsdf(bsdf, toward, incident.size2) * (1.0 + sparkle));
            }
            seeping = 2.0 * seeping + 0.01 * transmittance;
        }
        // The haze has a vertex of its own for the lamps' direct light.
        light.exact += times(lux, response) * (transmittance * f32(ray_number == 0u || !is_medium || !properties.is_haze));
        // Light that has diffused falls off with the distance from a lamp, and not with its square.
        if !on_ground { seeping *= incident.distance_m / (incident.distance_m + 0.5 * distance(position, scene.eye) + 1e-6); }
        light.estimated += times(lux, albedo) * seeping;
    }
    // Under a deck, it finds how thick the deck is just here.
    let thinness = sqrt(diffused(enclosure) / diffused(deck));
    if in_cloud { light.estimated *= select(1.3 - 1.27 * diffused(enclosure), thinness, is_under_deck); }
    var sky = times(times(sky_on_ground(position), scene.sky_light), albedo) * select(openness, select(0.7 + 0.6 * diffused(enclosure), thinness, in_cloud && is_under_deck), is_medium);
    if HAS_SKY && !is_medium && !on_ground {
        sky = clear_sky(position, ray.direction, scatterers.gas, scatterers.aerosol) * f32(!is_haze);
    }
    light.estimated += sky * diffused(deck);
    // Over dark ground an overcast is dimmest at the horizon (Moon and Spencer, 1942).
    let gradation = mix(0.7 + 0.9 * max(dot(ray.direction, up_at(position)), -0.3), 1.0, mean(scene.ground_albedo));
    if is_under_deck && !on_ground { light.estimated *= gradation; }
    return light;
}

fn trace_primary_sample() {
    var exact: array<vec4f, 3>;
    var estimated: array<vec3f, 3>;
    var guides = mat2x4f();
    var ray = camera_ray();
    var throughput = ONE;
    // The share of the pixel that has come this far by straight lines. It is 0 after a mirror.
    var reach = 1.0;
    // A mirror that is seen blurred need not be sharp, and would sparkle.
    var min_alpha = 0.0;
    for (var leg = 0u; leg < select(1u, 4u, HAS_SET) && mean(throughput) > 0.0; leg++) {
        let is_mirrored = reach == 0.0;
        var hit = intersect(ray, select(SEES_SHOWN, SEES_ALL_BUT_LAMPS, is_mirrored));
        let is_hole = !is_mirrored && dispatch.particles == 0u && is_holdout(hit);
        var end_kind = select(NOTHING, GROUND, hit.distance_m < FAR_M);
        if dispatch.particles > 0u {
            hit.distance_m = particle().z;
            end_kind = u32(particle().w);
        }
        ray.limit_m = hit.distance_m;
        var flight = FreeFlight(ray, 0u, true, stratified_1d(FLIGHT), 1.0, FAR_M, NOTHING);
        sample_distance_in_media(&flight);
        var interaction: SurfaceInteraction;
        if HAS_SET && end_kind == GROUND {
            interaction = evaluate_material(ray, hit, select(pixel_roughness(hit), min_alpha, is_mirrored));
            if HAS_PARTS && hit.part != NO_PART && !is_mirrored { interaction.emission *= load_Part(hit.part).traced_emission; }
        }
        let pass_probability = mean3(interaction.passed);
        let passes = HAS_CLEAR_PARTS && !is_hole && stratified_1d(PANE) < pass_probability;
        let air = sample_air_distance(ray, flight.distance_m, flight.transmittance, stratified_1d(AIR_DISTANCE));
        var onward = ZERO;

        for (var slot = 0u; slot < select(3u, 4u, HAS_LAMPS && !is_mirrored); slot++) {
            var kind = select(select(RAYLEIGH, end_kind, slot == GROUND_PART), flight.kind, slot == MEDIA_PART);
            var distance_m = select(select(air.distance_m, hit.distance_m, slot == GROUND_PART), flight.distance_m, slot == MEDIA_PART);
            var share = select(select(f32(HAS_SKY), flight.transmittance, slot == GROUND_PART), 1.0 - flight.transmittance, slot == MEDIA_PART);
            var scatterers = air;
            var equiangular = EquiangularSample(0.0, NO_LIGHT);
            if HAS_LAMPS && slot == EQUIANGULAR_SLOT {
                let length_m = select(flight.distance_m, hit.distance_m, random() < flight.transmittance);
                equiangular = sample_equiangular(ray, min(length_m, 1e6), stratified_1d(WINDOW));
                distance_m = equiangular.distance_m;
                share = 1.0;
                let amounts = air_amounts(altitude(along(ray, distance_m)));
                scatterers = AirPoint(0.0, scene.rayleigh * amounts.x, scene.aerosol_scattering * amounts.y);
            }
            if share <= 0.0 || (is_hole && slot == GROUND_PART) { continue; }
            var vertex_throughput = times(throughput, air_transmittance(ray, distance_m)) * share;
            var light = VertexLight(ZERO, ZERO);
            if slot == GROUND_PART { onward = vertex_throughput; }
            if kind == NOTHING {
                light.exact = scene.environment;
                if HAS_SET && is_mirrored { light.exact = ambient(ray); }
            } else if kind != GROUND || !passes {
                var vertex = Ray(along(ray, distance_m), ray.direction, ray.time, 0.0);
                if HAS_SET && kind == GROUND { vertex.origin = interaction.exit; }
                light = shade_vertex(vertex, kind, interaction, scatterers, equiangular.incident, slot == EQUIANGULAR_SLOT, is_mirrored);
                if kind >= MEDIUM {
                    let properties = properties_of(kind);
                    let albedo = spectrum(properties.albedos);
                    let emission = spectrum(properties.emissions) * select(properties.traced_emission, 1.0, is_mirrored);
                    vertex_throughput = times(vertex_throughput, properties.tint);
                    light = VertexLight(times(light.exact, albedo) + emission, times(light.estimated + emission, albedo));
                } else if kind == GROUND {
                    light.exact += interaction.emission;
                    if HAS_UNTABULATED { light.exact += untabulated_ground_radiance(vertex.origin); }
                    if HAS_CLEAR_PARTS { vertex_throughput *= interaction.opacity / max(1.0 - pass_probability, 1e-6); }
                }
            }
            let part = select(min(slot, AIR_PART), AIR_PART, kind == NOTHING);
            let lights = mat2x3f(rgb_of(times(vertex_throughput, light.exact)), rgb_of(times(vertex_throughput, light.estimated))) * dispatch.per_white;
            if is_mirrored {
                estimated[GROUND_PART] += lights[0] + lights[1];
            } else {
                exact[part] += vec4f(lights[0], 0);
                estimated[part] += lights[1];
            }
        }

        exact[MEDIA_PART].w += reach * (1.0 - flight.transmittance);
        guides[0].w += reach * (1.0 - flight.transmittance) * min(flight.distance_m, 1e7);
        reach *= flight.transmittance;
        if passes {
            throughput = times(onward, filter_of(interaction.passed / pass_probability));
            ray = Ray(interaction.far_exit, ray.direction, ray.time, FAR_M);
            continue;
        }
        let is_solid = end_kind != NOTHING;
        exact[GROUND_PART].w += reach * f32(is_solid);
        exact[AIR_PART].w += reach * f32(!is_solid);
        let bsdf = interaction.bsdf;
        // What glows counts as albedo, so that the filter leaves it where it is.
        let albedo = bsdf.colour * (bsdf.base + bsdf.transmitted) + bsdf.mirrored + rgb_of(interaction.emission) * (4.0 * dispatch.per_white);
        guides[0] += vec4f(select(vec3f(1), albedo, HAS_SET), 0) * (reach * f32(is_solid));
        guides[1] += vec4f(bsdf.normal, min(hit.distance_m, 1e7)) * (reach * f32(is_solid));
        reach = 0.0;
        throughput = ZERO;
        let lobe_weights = bsdf.lobe_albedos * vec3f(0, f32(sharpness(bsdf) > 0.0), 1);
        if HAS_SET && end_kind == GROUND && lobe_weights.y + lobe_weights.z > 0.0 && leg < dispatch.mirrors {
            let sampled = sample_bsdf(bsdf, lobe_weights, vec3f(stratified_1d(DEFLECTION), stratified_1d(TURN), stratified_1d(LOBE)));
            throughput = times(onward, filter_of(sampled.weight * (select(sharpness(bsdf), 1.0, sampled.is_transmission) * interaction.opacity / max(1.0 - pass_probability, 1e-6))));
            ray = spawn_ray(interaction, sampled, ray.time);
            min_alpha = clamp(10.0 * bsdf.alpha, min_alpha, CAUSTIC_ALPHA);
        }
    }

    let at = sums_at(sample_pixel);
    for (var part = 0u; part < 3u; part++) {
        let whole = luminance(exact[part].rgb + estimated[part]);
        // A sample that rounding has spoilt is dropped.
        let is_sound = all(abs(exact[part]) + abs(vec4f(estimated[part], 0)) < vec4f(1e15));
        sums[at + 2u * part] += select(vec4f(0), exact[part], is_sound);
        sums[at + 2u * part + 1u] += select(vec4f(0), vec4f(estimated[part], whole * whole), is_sound);
    }
    sums[at + ALBEDO_SUM] += guides[0];
    sums[at + NORMAL_SUM] += guides[1];
}

@compute @workgroup_size(8, 8)
fn primary_pass(@builtin(global_invocation_id) thread: vec3u) {
    read_uniforms();
    let id = thread_place(thread);
    let pixel = id + dispatch.first;
    if any(pixel >= dispatch.size) { return; }
    start_sample(pixel, dispatch.samples);
    trace_primary_sample();
}
