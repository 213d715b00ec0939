// The resolve: from the sums to a picture. The primary pass's estimate is scaled by the path pass's light over its own,
// pooled in a pyramid as widely as the noise needs: so the picture has its detail at once, and tends to the true one.

// For each pixel in turn: three parts with their variances, three more to filter into, and two guides.
@group(0) @binding(6) var<storage, read_write> planes: array<vec4f>;

const SHARES = 6u; // With the distance to the media.
const SURFACE = 7u; // The normal, and the distance to it.

fn plane_at(plane: u32, pixel: vec2u) -> u32 { return (plane * dispatch.size.y + pixel.y) * dispatch.size.x + pixel.x; }

// What the primary pass would have found on the finest cells' long paths.
@compute @workgroup_size(8, 8)
fn sum_estimates(@builtin(global_invocation_id) thread: vec3u) {
    read_uniforms();
    let id = thread_place(thread);
    if any(id >= dispatch.level.xy) { return; }
    for (var part = 0u; part < 3u; part++) {
        var sum = vec3f(0);
        for (var corner = 0u; corner < 4u; corner++) {
            sum += sums[sums_at(min(2u * id + vec2u(corner & 1u, corner >> 1u), dispatch.size - 1u)) + 2u * part + 1u].rgb;
        }
        let at = cell_at(dispatch.level, id, part) + 1u;
        cells[at] = vec4f(max(sum, vec3f(0)) * (f32(dispatch.paths) / f32(4u * dispatch.samples)), cells[at].w);
    }
}

// From `other`, the level below.
@compute @workgroup_size(8, 8)
fn downsample(@builtin(global_invocation_id) thread: vec3u) {
    read_uniforms();
    let id = thread_place(thread);
    if any(id >= dispatch.level.xy) { return; }
    for (var part = 0u; part < 3u; part++) {
        var sum = mat2x4f();
        for (var corner = 0u; corner < 4u; corner++) {
            let cell = 2u * id + vec2u(corner & 1u, corner >> 1u);
            let at = cell_at(dispatch.other, cell, part);
            if all(cell < dispatch.other.xy) { sum += mat2x4f(cells[at], cells[at + 1u]); }
        }
        cells[cell_at(dispatch.level, id, part)] = sum[0];
        cells[cell_at(dispatch.level, id, part) + 1u] = sum[1];
    }
}

// A level's ratio, and in w a path's relative variance, at one of the cells or pixels below it.
fn ratio_above(level: vec3u, below: vec2u, part: u32) -> vec4f {
    let place = max(vec2f(below) * 0.5 - 0.25, vec2f(0));
    let own = luminance(cells[cell_at(level, min(below / 2u, level.xy - 1u), part) + 1u].rgb);
    var sum = vec4f(0);
    var total = 1e-20;
    for (var corner = 0u; corner < 4u; corner++) {
        let side = vec2u(corner & 1u, corner >> 1u);
        let at = cell_at(level, min(vec2u(place) + side, level.xy - 1u), part);
        let shares = select(1.0 - fract(place), fract(place), side == vec2u(1));
        // A cell whose estimate is next to nothing may have a huge ratio, which must not reach a brighter neighbour.
        let weight = shares.x * shares.y * min((4.0 * luminance(cells[at + 1u].rgb) + 1e-20) / (own + 1e-20), 1.0);
        sum += cells[at + 2u] * weight;
        total += weight;
    }
    return sum / total;
}

// A cell's own ratio, which leans on the one above where the estimate is next to nothing.
fn own_ratio(at: u32, above: vec3f) -> vec3f {
    let floor = 0.02 * luminance(cells[at + 1u].rgb) + 1e-20;
    return min((max(cells[at].rgb, vec3f(0)) + above * floor) / (cells[at + 1u].rgb + floor), above * 1e3);
}

// The relative variance of one of a cell's paths.
fn path_variance(at: u32) -> f32 {
    let light = luminance(cells[at].rgb);
    return select(cells[at + 1u].w, cells[at].w / light * cells[at + 1u].w / light - 0.8, light > 1e-18);
}

// Of a cell's own ratio, over the one above: the square of their difference, and the part of that which is noise.
fn deviation(at: u32, above: vec4f) -> vec2f {
    let ratio = luminance(own_ratio(at, above.rgb)) / (luminance(above.rgb) + 1e-20);
    return vec2f((ratio - 1.0) * (ratio - 1.0), max(ratio * ratio * max(path_variance(at), 1.0), max(above.w, 0.3)) / (cells[at + 1u].w + 1e-3));
}

// How much the true ratios around a cell vary from those above, once the noise is taken away (Mihçak et al., 1999).
fn local_variance(cell: vec2u, part: u32) -> f32 {
    var sum = vec2f(0, 1e-20);
    for (var tap = 0; tap < 9; tap++) {
        let wanted = vec2u(vec2i(cell) + vec2i(tap % 3, tap / 3) - 1);
        let near = min(wanted, dispatch.level.xy - 1u);
        let own = deviation(cell_at(dispatch.level, near, part), ratio_above(max(dispatch.other, vec3u(1, 1, 0)), near, part));
        sum += vec2f(own.x - own.y, 1.0) * (f32(all(near == wanted)) / (own.y + 0.1));
    }
    return sum.x / sum.y;
}

// Each cell trusts its own paths over the ratio of `other`, the level above, as far as their noise allows.
@compute @workgroup_size(8, 8)
fn estimate_ratios(@builtin(global_invocation_id) thread: vec3u) {
    read_uniforms();
    let id = thread_place(thread);
    if any(id >= dispatch.level.xy) { return; }
    for (var part = 0u; part < 3u; part++) {
        let at = cell_at(dispatch.level, id, part);
        let count = cells[at + 1u].w;
        let own_variance = path_variance(at);
        let is_top = dispatch.other.x == 0u;
        let above = select(ratio_above(max(dispatch.other, vec3u(1, 1, 0)), id, part), vec4f(1, 1, 1, max(own_variance, 1.0)), is_top);
        let own = own_ratio(at, above.rgb);
        // The ratio is likely to differ from the one above by so much, and most in the media. Neighbours share the variance
        // above, so a lone bright path is spread out and not lost.
        let usual = select(0.3, 1.4, part == MEDIA_PART) / f32(max(dispatch.level.x, dispatch.level.y));
        let effective_samples = count * select(max(usual, 2.0 * local_variance(id, part)), 1.0, is_top) / max(above.w, 0.05);
        // A difference that noise cannot explain is taken in any case (Breiman's garrote, 1995).
        let ratios = vec2f(luminance(own), luminance(above.rgb));
        let own_deviation = deviation(at, above);
        let sure = 1.0 - 9.0 * own_deviation.y / (own_deviation.x + 1e-12);
        let variance = max(mix(above.w, own_variance, count / (count + 20.0 * above.w + 100.0)), own_variance);
        // A hue that spreads from one thing to the next shows sooner than a shade does.
        let tinted = mix(above.rgb * (ratios.x / (ratios.y + 1e-20)), own, effective_samples / (effective_samples + select(3.0, 20.0, part == GROUND_PART)));
        cells[at + 2u] = vec4f(mix(above.rgb, tinted, max(effective_samples / (effective_samples + 1.0), sure)), variance);
    }
}

// The ground is filtered without its albedo, and the media without their cover.
fn filter_scale(at: u32, part: u32) -> vec3f {
    let cover = sums[at + 2u * part].w;
    let scale = select(vec3f(cover), sums[at + ALBEDO_SUM].rgb + 0.02 * cover, part == GROUND_PART) / f32(dispatch.samples);
    return select(scale + 1e-9, vec3f(1), part == AIR_PART);
}

@compute @workgroup_size(8, 8)
fn combine(@builtin(global_invocation_id) thread: vec3u) {
    read_uniforms();
    let id = thread_place(thread);
    if any(id >= dispatch.size) { return; }
    let at = sums_at(id);
    let count = f32(dispatch.samples);
    for (var part = 0u; part < 3u; part++) {
        let exact = sums[at + 2u * part].rgb / count;
        let estimated = sums[at + 2u * part + 1u] / count;
        var ratio = vec3f(1);
        if dispatch.paths > 0u { ratio = ratio_above(dispatch.level, id, part).rgb; }
        let light = (exact + estimated.rgb * ratio) / filter_scale(at, part);
        // The relative variance of the mean. Few samples cannot tell their own, and evenly spread ones beat it.
        let plain = luminance(exact + estimated.rgb) + 1e-18;
        let variance = (max(estimated.w / plain / plain - 1.0, 0.0) * count + dispatch.noise) / pow(count, 2.3);
        // The air has little detail to lose, and the pattern of its samples would show.
        planes[plane_at(part, id)] = vec4f(light, min(variance * select(1.0, 8.0, part == AIR_PART), 1.0));
    }
    let shares = vec3f(sums[at].w, sums[at + 2u].w, sums[at + 4u].w);
    planes[plane_at(SHARES, id)] = vec4f(shares / count, sums[at + ALBEDO_SUM].w / (shares.x + 1e-9));
    planes[plane_at(SURFACE, id)] = sums[at + NORMAL_SUM] / (shares.y + 1e-9);
}

// One round of an à-trous filter (Dammertz et al., 2010), whose weights keep the differences that noise cannot explain.
@compute @workgroup_size(8, 8)
fn atrous(@builtin(global_invocation_id) thread: vec3u) {
    read_uniforms();
    let id = thread_place(thread);
    if any(id >= dispatch.size) { return; }
    let source = 3u * (dispatch.round % 2u);
    let shares = planes[plane_at(SHARES, id)];
    let surface = planes[plane_at(SURFACE, id)];
    let own = mat3x4f(planes[plane_at(source, id)], planes[plane_at(source + 1u, id)], planes[plane_at(source + 2u, id)]);
    let lights = vec3f(luminance(own[0].rgb), luminance(own[1].rgb), luminance(own[2].rgb));
    var sum = mat3x4f();
    var total = vec3f(0);
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2i(tap % 3, tap / 3) - 1;
        let wanted = vec2u(vec2i(id) + offset * i32(1u << dispatch.round));
        let pixel = min(wanted, dispatch.size - 1u);
        let their_shares = planes[plane_at(SHARES, pixel)];
        let their_surface = planes[plane_at(SURFACE, pixel)];
        let theirs = mat3x4f(planes[plane_at(source, pixel)], planes[plane_at(source + 1u, pixel)], planes[plane_at(source + 2u, pixel)]);
        let their_lights = vec3f(luminance(theirs[0].rgb), luminance(theirs[1].rgb), luminance(theirs[2].rgb));
        let variances = vec3f(own[0].w + theirs[0].w, own[1].w + theirs[1].w, own[2].w + theirs[2].w);
        let contrast = 2.0 * (lights - their_lights) / (lights + their_lights + 1e-20);
        let distances = vec2f(shares.w, surface.w);
        let their_distances = vec2f(their_shares.w, their_surface.w);
        let apart = abs(distances - their_distances) / (distances + their_distances + 1e-6) * vec2f(1.0 / (1.0 + dispatch.noise), 1);
        let turned = surface.xyz - their_surface.xyz;
        let veiled = abs(shares.xyz - their_shares.xyz);
        let unlike = vec3f(4.0 * apart.x, 6.0 * apart.y + 8.0 * dot(turned, turned), 4.0 * (veiled.x + veiled.y + veiled.z + apart.x * shares.x + apart.y * shares.y));
        var weights = exp(-contrast * contrast / (3.0 * variances + 1e-9) - unlike) * vec3f(their_shares.xy + 1e-9, 1);
        weights *= f32(all(wanted == pixel)) / f32(1 << u32(dot(offset, offset)));
        for (var part = 0; part < 3; part++) { sum[part] += theirs[part] * vec4f(vec3f(weights[part]), weights[part] * weights[part]); }
        total += weights;
    }
    for (var part = 0u; part < 3u; part++) {
        planes[plane_at(3u - source + part, id)] = sum[part] / vec4f(vec3f(total[part]), total[part] * total[part]);
    }
}

// The media's light, that in front of the ground and the whole light go to the planes before the shares, which makes one piece to read back.
@compute @workgroup_size(8, 8)
fn compose(@builtin(global_invocation_id) thread: vec3u) {
    read_uniforms();
    let id = thread_place(thread);
    if any(id >= dispatch.size) { return; }
    var parts = mat3x3f();
    for (var part = 0u; part < 3u; part++) {
        parts[part] = planes[plane_at(3u * (dispatch.round % 2u) + part, id)].rgb * filter_scale(sums_at(id), part) / dispatch.per_white;
    }
    let front = parts[MEDIA_PART] + parts[AIR_PART];
    let shares = planes[plane_at(SHARES, id)];
    let distance_m = select(select(1e7, planes[plane_at(SURFACE, id)].w, shares.y > 0.5), shares.w, shares.x > 0.3);
    planes[plane_at(SHARES - 3u, id)] = vec4f(parts[MEDIA_PART] + parts[AIR_PART] * shares.x, 0);
    planes[plane_at(SHARES - 2u, id)] = vec4f(front, 0);
    planes[plane_at(SHARES - 1u, id)] = vec4f(front + parts[GROUND_PART], distance_m);
}
