// The march through one medium, as `welkin_trace::medium` does it. `_N` stands for the medium's number.

// The optical depth, and the distance at which that reached `max_depth`. With a `u_choice` from 0 to 1, the distance is
// drawn in proportion to the light that is stopped there.
fn march_N(ray: Ray, truncation: u32, detail: f32, is_shadow: bool, max_depth: f32, u_choice: f32) -> vec2f {
    let extinction = extinction_N(truncation);
    if IS_ANALYTIC_N {
        let depth = column_N(ray.origin, ray.direction, ray.time, ray.limit_m, FAR_M).x * extinction;
        let wanted = select(max_depth, -log(max(1.0 - u_choice * opacity_of(depth), 1e-9)), u_choice >= 0.0);
        let distance_m = column_N(ray.origin, ray.direction, ray.time, ray.limit_m, wanted / extinction).y;
        return vec2f(depth, min(distance_m, ray.limit_m));
    }
    let span = span_N(ray.origin, ray.direction, ray.time, ray.limit_m);
    let start = span[2].x;
    let end = span[2].y;
    var within = random();
    var t = start;
    var stride = 1.0;
    var depth = 0.0;
    var found = FAR_M;
    var u = u_choice;
    for (var count = 0u; t < end && depth < max_depth && count < MOST_STEPS; count++) {
        var step = step_N(t, start, stride, truncation, detail, is_shadow) * dispatch.step_scale;
        step = max(step, select(dispatch.step_growth.x * t, dispatch.step_growth.y * (t - start), is_shadow));
        if IS_PIECEWISE_N {
            step = min(step, end - t);
            within = fract(within + 0.618034);
        }
        let at = t + step * within;
        let here = density_N(span[0] + span[1] * at, detail);
        let more = select(0.0, here.x * step * extinction, at < end);
        if more > 0.0 {
            if is_shadow || u_choice < 0.0 {
                found = t + step * (max_depth - depth) / more;
            } else {
                let probability = exp(-depth) * opacity_of(more) / opacity_of(depth + more);
                let takes = u < probability;
                u = min(select((u - probability) / (1.0 - probability), u / probability, takes), 0.999999);
                found = select(found, t + step * u / (1.0 + 0.5 * more * (1.0 - u)), takes);
            }
            depth += more;
        }
        t += max(max(step, step * within + here.y * (0.7 + 0.3 * dispatch.step_scale)), t * 3e-7);
        stride = here.z;
    }
    return vec2f(depth, clamp(found, 0.0, max(end, 0.0)));
}

fn sample_distance_N(flight: ptr<function, FreeFlight>) {
    let max_depth = select(-log(random()), OPAQUE_DEPTH / dispatch.step_scale, flight.finds_transmittance);
    let u_choice = select(-1.0, select(random(), flight.u_choice, flight.transmittance == 1.0), flight.finds_transmittance);
    let found = march_N(flight.ray, flight.truncation, f32(flight.truncation), false, max_depth, u_choice);
    let transmittance = select(1.0, exp(-found.x), flight.finds_transmittance) * f32(found.x < max_depth);
    // Of two vertices, the nearer medium's is taken if that medium stops the ray.
    let own = (1.0 - transmittance) * select(flight.transmittance, 1.0, found.y < flight.distance_m);
    if transmittance < 1.0 && random() * (1.0 - transmittance * flight.transmittance) <= own {
        flight.distance_m = found.y;
        flight.kind = MEDIUM + NUMBER_N;
    }
    flight.transmittance *= transmittance;
    flight.ray.limit_m = select(flight.ray.limit_m, flight.distance_m, !flight.finds_transmittance && transmittance == 0.0);
}

fn add_optical_depth_N(shadow: ptr<function, ShadowRay>) {
    let strength = shadow_strength_N(shadow.owner);
    let max_depth = select(7.0, shadow.max_depth - shadow.depth, strength == 1.0);
    var depth = march_N(shadow.ray, shadow.truncation, shadow.detail, true, max_depth, -1.0).x;
    depth = select(-log(max(1.0 - strength * opacity_of(depth), 1e-9)), depth, strength == 1.0);
    shadow.depth += depth;
    shadow.diffusing += depth * extinction_N(2u) / extinction_N(shadow.truncation);
}
