//! The kernels that the shaders share with the CPU.
//!
//! Code that is generic over `Simd` is not written again: it is run once with the [`Recorder`], an instruction set that
//! notes each operation, and the notes are printed as WGSL. So a change to a cloud, a fog, a light or the camera reaches
//! both back ends, provided that its kernel never looks at single lanes.

use std::sync::LazyLock;

use glam::Vec3;
use welkin_core::color::BANDS;
use welkin_core::math::planet::{self, Chord};
use welkin_core::recorder::Recorder;
use welkin_core::sampling::{self, Random};
use welkin_core::simd::V3;
use welkin_lights::aurora::Shells;
use welkin_lights::infinite;
use welkin_optics::atmosphere::{AirDensities, ChordPartition, TOP_M, skylight, sunlight};
use welkin_optics::camera::{Filter, View};
use welkin_optics::light::Disc;
use welkin_optics::phase;
use welkin_optics::phase::delta_m::TRUNCATIONS;
use welkin_trace::kind;
use welkin_trace::medium::{Detail, Integration, MediumInstance, RecordedMarch, Tracking};
use welkin_trace::shutter::ShutterCurve;
use welkin_trace::world::World;

use crate::wgsl_writer::{Float, WgslWriter};

pub fn parts(v: V3<Recorder>) -> [Float; 3] {
    [v.x, v.y, v.z]
}

pub fn joined<const N: usize>(vectors: &[V3<Recorder>]) -> [Float; N] {
    std::array::from_fn(|i| parts(vectors[i / 3])[i % 3])
}

/// Those that no scene changes.
pub static FIXED: LazyLock<String> = LazyLock::new(|| {
    let mut writer = WgslWriter { is_fixed: true, ..WgslWriter::default() };
    writer.function("hash", "u32", |a| [sampling::hash(a.whole()).as_float()]);
    writer.function("unit", "f32", |a| [sampling::unit(a.whole())]);
    writer.function("altitude", "f32", |a| [planet::altitude(a.vector())]);
    writer.function("horizon", "f32", |a| [sunlight::horizon(a.float())]);
    writer.function("deflected", "vec3f", |a| {
        let (axis, [sin, cos], turn) = (a.vector(), a.pair(), a.float());
        parts(axis.deflected(sin, cos, turn))
    });
    writer.function("within_disc", "vec3f", |a| {
        let (centre, sin_radius, [u, turn]) = (a.vector(), a.float(), a.pair());
        parts(Disc::sample(centre, sin_radius, u, turn))
    });
    writer.function("phase_node", "u32", |a| [(phase::place(a.float()) * phase::BINS as f32 + 0.5).int().as_float()]);
    writer.function("air_amounts", "vec3f", |a| AirDensities::at(a.float()).0);
    writer.function("air_crossings", "vec2f", |a| Chord::new(a.vector(), a.vector()).crossings(TOP_M).into());
    writer.function("air_knot", "f32", |a| {
        [ChordPartition::new(Chord::new(a.vector(), a.vector()), 0.0.into(), a.float()).knot(a.float())]
    });
    writer.function("air_columns", "vec3f", |a| {
        AirDensities::none().plus_stretch(Chord::new(a.vector(), a.vector()), a.float(), a.float()).0
    });
    writer.function("skylight_place", "vec2f", |a| {
        let row = skylight::altitude_row(a.float());
        [skylight::sun_column(a.float()), row]
    });
    writer.function("harmonics", "array<f32, SKYLIGHT_TERMS>", |a| skylight::harmonics(a.float(), a.float()));
    writer.function("dome_texel", "u32", |a| [infinite::texel_toward(a.vector()).as_float()]);
    writer.function("aurora_crossings", "mat2x3f", |a| {
        let [low, middle, high] = Shells::crossings(a.vector(), a.vector());
        [low.0.float(), middle.0.float(), high.0.float(), low.1, middle.1, high.1]
    });
    writer.wgsl
});

/// Those of one world. Each medium gets a copy of the march.
pub fn of_world(world: &World, view: &View, filter: Filter, shutter_curve: &ShutterCurve) -> WgslWriter {
    let mut writer = WgslWriter::default();
    for (number, medium) in world.media.iter().enumerate() {
        writer.medium(number, medium);
        writer.wgsl += &include_str!("shaders/march.wgsl").replace("_N", &format!("_{number}"));
    }
    for (verb, kind) in [("sample_distance", "FreeFlight"), ("add_optical_depth", "ShadowRay")] {
        let calls: String = (0..world.media.len()).map(|number| format!("{verb}_{number}(own); ")).collect();
        writer.wgsl += &format!("fn {verb}_in_media(own: ptr<function, {kind}>) {{ {calls}}}\n");
    }
    writer.air(world);
    writer.scattering(world);
    writer.lights(world);
    writer.shading(world);
    writer.function("pixel_offset", "vec2f", |a| a.pair().map(|u| filter.sample(u)));
    writer.function("sample_time", "f32", |a| [shutter_curve.at(a.float())]);
    writer.function("view_ray", "mat2x3f", |a| -> [Float; 6] {
        let ([x, y], time, spot) = (a.pair(), a.float(), a.pair());
        let ray = view.ray(x, y, time);
        let (origin, direction) = view.lens.map_or(ray, |lens| view.thin_lens_ray(lens, ray, spot));
        joined(&[origin, view.lifted(direction)])
    });
    writer.numbers.resize(writer.numbers.len().next_multiple_of(4), 0);
    writer.wgsl += &format!("const NUMBER_QUADS = {};\n", writer.numbers.len() / 4);
    writer
}

impl WgslWriter {
    fn medium(&mut self, number: usize, medium: &MediumInstance) {
        let (integration, field) = (medium.medium.integration(), medium.medium.field());
        let (is_analytic, is_piecewise) = (integration == Integration::Analytic, integration == Integration::Piecewise);
        self.wgsl += &format!(
            "const NUMBER_{number} = {number}u; const IS_ANALYTIC_{number} = {is_analytic}; const IS_PIECEWISE_{number} = {is_piecewise};\n"
        );
        let name = |stem: &str| format!("{stem}_{number}");
        self.function(&name("extinction"), "f32", |a| [medium.majorant(a.whole())]);
        self.function(&name("shadow_strength"), "f32", |a| {
            [Float::from(1.0).when(a.whole().eq(medium.owner), medium.shadow_strength)]
        });
        self.function(&name("span"), "mat3x3f", |a| -> [Float; 9] {
            let span = field.record_span([a.vector(), a.vector()], a.float(), a.float());
            joined(&[span.origin, span.direction, V3 { x: span.from, y: span.to, z: span.to }])
        });
        self.function(&name("density"), "vec3f", |a| {
            let sample = field.record_density(a.vector(), Detail(a.float()));
            [sample.density, sample.clear_m, sample.stride]
        });
        self.function(&name("column"), "vec2f", |a| {
            medium.medium.record_column([a.vector(), a.vector()], [a.float(), a.float(), a.float()]).into()
        });
        self.function(&name("step"), "f32", |a| {
            let (t, start, stride, truncation, detail, is_shadow) =
                (a.float(), a.float(), a.float(), a.whole(), Detail(a.float()), a.switch());
            let ray = RecordedMarch { t, start, stride, truncation, detail };
            let [flight, shadow] =
                [Tracking::March, Tracking::ShadowMarch].map(|mode| medium.medium.record_step(medium, mode, &ray));
            [shadow.when(is_shadow, flight)]
        });
    }

    fn air(&mut self, world: &World) {
        self.function("planet_distance", "f32", |a| [Chord::new(a.vector(), a.vector()).to_surface(world.ground_m)]);
        self.function("wave_distance", "f32", |a| [world.ground_distance([a.vector(), a.vector()], a.float(), false)]);
        self.function("sunlight_place", "vec2f", |a| {
            let (origin, direction) = (a.vector(), a.vector());
            world.sky.as_ref().map_or([0.0.into(); 2], |sky| sky.place(origin, direction))
        });
        self.function("skylight_fluence", "f32", |a| {
            let (height_m, mu) = (a.float(), a.float());
            [world.sky.as_ref().map_or(0.0.into(), |sky| sky.skylight.fluence(height_m, mu))]
        });
    }

    fn scattering(&mut self, world: &World) {
        self.function("phase_eval", "f32", |a| [world.phases.eval(a.whole(), a.float())]);
        self.function("phase_sample", "vec2f", |a| world.phases.sample(a.whole(), a.float()).into());
        self.function("spread_phase", "f32", |a| [world.spread_phases.eval(a.whole(), a.float())]);
        // What a metre of the thin media scatters of a light that has come with this transmittance.
        self.function("haze", "f32", |a| {
            let (p, cos, transmittance, mut sum) = (a.vector(), a.float(), a.float(), Float::from(0.0));
            for (number, medium) in (0..).zip(&world.media).filter(|(_, medium)| medium.is_haze) {
                let span = medium.medium.field().record_span([p, Vec3::Y.into()], 0.0.into(), 1.0.into());
                let density =
                    medium.medium.field().record_density(p, Detail::fine()).density.when(span.from.lt(span.to), 0.0);
                let beam = world.phases.eval(((kind::MEDIUM + number) * TRUNCATIONS as u32).into(), cos);
                let unscattered =
                    (transmittance.max(1e-20).ln() * (world.extinction_ratios[number as usize] - 1.0)).exp();
                sum = sum
                    + world.spread_phases.eval(number.into(), cos).lerp(beam, unscattered)
                        * density
                        * medium.majorants_per_m[0];
            }
            [sum]
        });
    }

    fn lights(&mut self, world: &World) {
        let lights = &world.lights.untabulated;
        self.function("gobo", "f32", |a| {
            let p = a.vector();
            [world.gobo.as_ref().map_or(1.0.into(), |gobo| gobo.at(p))]
        });
        self.function("untabulated_fluence", "f32", |a| {
            let p = a.vector();
            [lights.iter().fold(Float::from(0.0), |sum, light| sum + light.record_fluence(p))]
        });
        self.function("untabulated_ground_radiance", "Spectrum", |a| {
            let (p, mut sum) = (a.vector(), [Float::from(0.0); BANDS]);
            for light in lights {
                let luminance = light.record_ground_luminance(p);
                sum = std::array::from_fn(|band| sum[band] + luminance * light.spectrum().0[band]);
            }
            sum
        });
        self.function("sample_untabulated", "mat2x4f", |a| {
            let (p, u, zero) = (a.vector(), a.vector(), Float::from(0.0));
            // Reservoir sampling by illuminance.
            let (mut random, mut total, mut chosen) = (Random(u.z.bits()), zero, [zero; 5]);
            for (number, light) in lights.iter().enumerate() {
                let sample = light.record_sample(p, [u.x, u.y]);
                total = total + sample.lux;
                let ([x, y, z], takes) = (parts(sample.direction), (random.unit() * total).lt(sample.lux));
                let own = [x, y, z, sample.distance_m, Float::from(number as f32)];
                chosen = std::array::from_fn(|part| own[part].when(takes, chosen[part]));
            }
            [chosen[0], chosen[1], chosen[2], chosen[3], total, chosen[4], zero, zero]
        });
    }
}
