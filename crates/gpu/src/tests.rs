//! The shaders' functions against the Rust ones, at seeded points. Most need an adapter, if only a software one.

use glam::{UVec2, Vec3, Vec4};
use welkin_core::bake::Store;
use welkin_core::math::planet::{self, Chord};
use welkin_core::recorder::TAPE;
use welkin_core::sampling::Random;
use welkin_core::simd::{F, Scalar, SimdChoice};
use welkin_frame::Frame;
use welkin_optics::atmosphere::skylight::{self, SkyQuery};
use welkin_optics::atmosphere::{AirDensities, ChordPartition};
use welkin_optics::camera::Filter;
use welkin_render::build;
use welkin_scene::sequence::{Overrides, Sequence};
use welkin_trace::bvh::top_level::Sees;
use welkin_trace::shutter::ShutterCurve;
use welkin_trace::world::World;

use crate::accumulator::Accumulator;
use crate::dispatch::DispatchRecord;
use crate::layout::{Quad, RecordField};
use crate::upload::UploadedFrame;
use crate::{GpuError, GpuRenderer, kernels, shaders};

const POINTS: usize = 2048;

fn first_frame(yaml: &str) -> Frame {
    Sequence::from_text("shot.yaml", yaml, &Overrides::default()).unwrap_or_else(|errors| panic!("{errors}")).frame(1)
}

struct Bench {
    renderer: GpuRenderer,
    uploaded: std::rc::Rc<UploadedFrame>,
}

impl Bench {
    fn new(yaml: &str) -> Self {
        let frame = first_frame(yaml);
        let mut renderer = GpuRenderer::new(SimdChoice::Auto, None).unwrap_or_else(|error| panic!("{error}"));
        Self { uploaded: renderer.upload(&frame, Filter::Box).unwrap(), renderer }
    }

    /// `wgsl` makes a `vec4f` of a point `p`, which lies between the corners, and a unit direction `d`. Returns the share of
    /// the points at which the Rust differs by more than a hundredth, and the share at which its first number is not 0.
    fn compare(&self, corners: [[f32; 3]; 2], wgsl: &str, rust: impl Fn(&World, Vec3, Vec3) -> Vec4) -> [f32; 2] {
        let (device, bound, mut random) = (&self.renderer.device, &self.uploaded.bound_worlds[0], Random::keyed([1]));
        let mut within =
            |[low, high]: [[f32; 3]; 2]| Vec3::from([0, 1, 2].map(|axis| random.between(low[axis], high[axis])));
        let rays: Vec<[Vec3; 2]> =
            (0..POINTS).map(|_| [within(corners), within([[-1.0; 3], [1.0; 3]]).normalize()]).collect();
        let entry = format!(
            "@compute @workgroup_size(8, 8) fn test(@builtin(global_invocation_id) id: vec3u) {{
                read_uniforms();
                let at = thread_place(id).x;
                sums[at] = result(particles[2u * at].xyz, particles[2u * at + 1u].xyz);
             }}
             fn result(p: vec3f, d: vec3f) -> vec4f {{ {wgsl} }}"
        );
        let pipeline = device.pipeline(
            &device.module(shaders::trace(&bound.program.world_wgsl, device.is_software) + &entry),
            "test",
            2,
        );
        let dispatch = DispatchRecord {
            size: UVec2::new(POINTS as u32, 1),
            step_scale: 1.0,
            terms: skylight::TERMS as u32,
            ..DispatchRecord::default()
        };
        let accumulator = Accumulator::new(
            device,
            dispatch,
            &rays.as_flattened().iter().flat_map(RecordField::quads).collect::<Vec<Quad>>(),
        );
        device.dispatch(&pipeline, &[&accumulator.group(device, dispatch), &bound.group], dispatch.size);
        let found = device
            .read(&accumulator.buffers[0], 0..POINTS as u32, <[_]>::to_vec)
            .unwrap_or_else(|error| panic!("{error}"));

        let expected: Vec<Vec4> = rays.iter().map(|&[p, d]| rust(&self.uploaded.baked.world, p, d)).collect();
        let floor = expected.iter().map(|value| value.abs()).sum::<Vec4>() * (0.1 / POINTS as f32);
        let differs = |&(&found, &expected): &(&[f32; 4], &Vec4)| {
            !(Vec4::from(found) - expected).abs().cmple((expected.abs() + floor) * 0.01).all()
        };
        for pair in found.iter().zip(&expected).filter(differs).take(8) {
            println!("the GPU has {:?}, and the CPU {}", pair.0, pair.1);
        }
        [found.iter().zip(&expected).filter(differs).count(), expected.iter().filter(|value| value.x != 0.0).count()]
            .map(|count| count as f32 / POINTS as f32)
    }

    /// A point on an edge may fall on either side of it.
    #[track_caller]
    fn agree(&self, corners: [[f32; 3]; 2], wgsl: &str, rust: impl Fn(&World, Vec3, Vec3) -> Vec4) {
        let [differing, telling] = self.compare(corners, wgsl, rust);
        assert!(
            differing < 0.01 && telling > 0.02,
            "{differing} of the points differ, and {telling} are not 0, in: {wgsl}"
        );
    }
}

#[test]
#[ignore = "needs an adapter"]
fn marched_media_have_the_cpus_density_at_each_detail() {
    let bench = Bench::new(
        "clouds: [{type: cumulus, coverage: 0.6, base_m: 100}, {type: stratocumulus, base_m: 100}]
fog: [{type: valley, depth_m: 400}]
volumes: [{sphere: {centre_m: [0, 500, 0], radius_m: 2500}, softness_m: 900, noise: {}}]
weather: {intensity: 0.7}",
    );
    let space = [[-3000.0, 0.0, -3000.0], [3000.0, 900.0, 3000.0]];
    assert!(bench.uploaded.baked.world.media.len() >= 5);
    for number in 0..bench.uploaded.baked.world.media.len() {
        let wgsl = |shift: f32| {
            format!(
                "let q = span_{number}(p + {shift:?}, d, 0.0, 1.0)[0];
                 return vec4f(density_{number}(q, 0.0).xy, density_{number}(q, 1.0).x, density_{number}(q, 2.0).x);"
            )
        };
        let rust = |world: &World, p: Vec3, d: Vec3| {
            let field = world.media[number].medium.field();
            let [fine, fair, coarse] = [0.0, 1.0, 2.0].map(|detail| field.marched_density(p, d, detail));
            [fine.0, fine.1, fair.0, coarse.0].into()
        };
        bench.agree(space, &wgsl(0.0), rust);
        assert!(number > 0 || bench.compare(space, &wgsl(20.0), rust)[0] > 0.1, "clouds that are 20 m off pass too");
    }
}

#[test]
#[ignore = "needs an adapter"]
fn the_air_and_the_skys_tables_are_the_cpus() {
    let bench = Bench::new("sun: {azimuth_deg: 40, elevation_deg: 3}\nmoon: none");
    let space = [[-5e4, 0.0, -5e4], [5e4, 2e4, 5e4]];
    bench.agree(space, "return vec4f(rgb_of(sunlight(p, d)), 0);", |world, p, d| {
        world.sky.as_ref().unwrap().transmittance(p, d).rgb().extend(0.0)
    });
    bench.agree(space, "return vec4f(rgb_of(air_transmittance(Ray(p, abs(d), 0.0, 0.0), 2e4)), 0);", |world, p, d| {
        let chord = Chord::<Scalar>::new(p.into(), d.abs().into());
        let knot = |piece: u8| ChordPartition::new(chord, 0.0.into(), 2e4.into()).knot(f32::from(piece) / 64.0);
        let columns =
            (0..64).fold(AirDensities::none(), |sum, piece| sum.plus_stretch(chord, knot(piece), knot(piece + 1)));
        world.sky.as_ref().unwrap().air.extinction(columns.0.map(F::get)).transmittance().rgb().extend(0.0)
    });
    bench.agree(space, "return vec4f(rgb_of(clear_sky(p, d, ONE, ONE * 2.0)), 0);", |world, p, d| {
        let (sun, up) = (world.lights.distant[0], planet::up(p.as_dvec3()));
        let height_m = planet::altitude::<Scalar>(p.into()).get();
        let sight =
            SkyQuery { height_m, mu: up.dot(d), mu_sun: up.dot(sun.direction), cos_to_sun: d.dot(sun.direction) };
        let [gas, aerosol] = world.sky.as_ref().unwrap().skylight.scattered(sight);
        ((gas + aerosol * 2.0) * sun.tint * sun.illuminance_lux).rgb().extend(0.0)
    });
}

#[test]
#[ignore = "needs an adapter"]
fn surfaces_scatter_as_on_the_cpu_in_any_weather() {
    const YARD: &str = "
objects:
  - {box_m: [[-3, 0, -3], [0, 2, 0]], rotation_deg: [0, 20, 0], material: {color: [0.3, 0.2, 0.1], pattern: bricks}}
  - {box_m: [[0, 3, 0], [4, 3.2, 4]], material: {color: 0.4, pattern: planks}}
  - {box_m: [[1, 0, -4], [4, 1, -1]], material: {color: 0.6, metallic: 1, roughness: 0.4}}
camera: {position_m: [0, 2, 10]}
";
    const WGSL: &str = "
        let ray = Ray(p, vec3f(d.x, -abs(d.y), d.z), 0.0, FAR_M);
        let hit = intersect(ray, SEES_SHOWN);
        if hit.distance_m > 2e3 { return vec4f(0); }
        let bsdf = evaluate_material(ray, hit, 0.1).bsdf;
        let response = eval_bsdf(bsdf, normalize(vec3f(1, 2, 1)), 0.0);
        return vec4f(hit.distance_m, mean(filter_of(bsdf.colour * bsdf.base)), bsdf.alpha, mean(filter_of(response)));";
    let (near, far) = ([[-5.0, 0.5, -15.0], [5.0, 5.0, -5.0]], [[-900.0, 300.0, -900.0], [900.0, 400.0, 900.0]]);
    let cases = [
        (YARD, "weather: {intensity: 0.6}", near),
        (YARD, "weather: {temperature_c: -5, snow_cover: 0.6}", near),
        ("terrain: {type: hills, valley_m: 50, height_m: 200, forest: 0}\n", "", far),
        ("camera: {position_m: [0, 300, 0]}\n", "", far),
        ("water: {}\n", "weather: {wind: {speed_m_s: 9}}", near),
        ("water: {type: sea}\ncamera: {position_m: [0, 300, 0]}\n", "weather: {wind: {speed_m_s: 20}}", far),
    ];
    for (set, weather, space) in cases {
        Bench::new(&[set, weather].concat()).agree(space, WGSL, |world, p, d| {
            let (set, d, light) =
                (world.set.as_ref().unwrap(), d.with_y(-d.y.abs()), Vec3::new(1.0, 2.0, 1.0).normalize());
            let ray = set.ray(
                p,
                Vec3::ZERO,
                d,
                0.0,
                world.ground_distance::<Scalar>([p.into(), d.into()], 0.0.into(), false).get(),
            );
            let hit = set.bvh.nearest(
                &welkin_trace::bvh::top_level::Ray { limit_m: ray.limit_m + 1e-3 / d.y.abs().max(0.01), ..ray },
                Sees::All,
                0.0,
            );
            let (distance_m, bsdf) = (hit.map_or(ray.limit_m, |hit| hit.distance_m), set.interact(&ray, hit, 0.1).bsdf);
            let response = bsdf.base() * bsdf.eval_diffuse(light) + bsdf.eval_specular(light).0;
            if distance_m > 2e3 {
                Vec4::ZERO
            } else {
                Vec4::new(distance_m, bsdf.base().mean(), bsdf.highlight().0, response.mean())
            }
        });
    }
}

/// Needs no adapter. It also reads the declarations for real hardware, which a software driver never gets.
#[test]
fn the_whole_shaders_are_valid_with_every_switch_on() {
    use wgpu::naga::{front, valid};
    // With no air and no clouds there is next to nothing to bake.
    let frame = first_frame(
        "atmosphere: none
moon: none
fog: [{type: height}]
volumes: [{sphere: {centre_m: [0, 500, 0], radius_m: 100}}]",
    );
    let world = build::world(SimdChoice::Auto.into(), &frame, &mut Store::default());
    assert_eq!(world.media.len(), 2);
    TAPE.with_borrow_mut(|tape| tape.words.start_frame(64 << 20));
    let kernels = kernels::of_world(&world, &world.view, Filter::Box, &ShutterCurve::default());
    let world_wgsl = shaders::switches(&world, false).replace("false", "true") + &kernels.wgsl;
    for is_software in [false, true] {
        for wgsl in [shaders::trace(&world_wgsl, is_software), shaders::resolve(is_software)] {
            let module =
                front::wgsl::parse_str(&wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)));
            let mut validator = valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::default());
            validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)));
        }
    }
}

#[test]
#[ignore = "needs an adapter"]
fn the_cpus_bakes_outlive_a_lost_device_and_a_full_one() {
    let frame = first_frame("render: {size: [256, 128], quality: draft}\nground: {albedo: 0.2}");
    let mut renderer = GpuRenderer::new(SimdChoice::Auto, None).unwrap();
    let whole = renderer.render(&frame, &|_| true).unwrap().0.beauty();

    renderer.device.device.destroy();
    let error = renderer.render_once(&frame, &|_| true).err();
    assert!(matches!(error, Some(GpuError::Lost)), "{error:?}");
    assert_eq!(renderer.render(&frame, &|_| true).unwrap().0.beauty(), whole);

    // A card that has room for a quarter of the image.
    let most_bytes = 256 * 128 * 16 * u64::from(crate::dispatch::SUM_QUADS) / 3;
    renderer.device.budget.buffer_bytes = 4 * most_bytes;
    let crowded = |renderer: &mut GpuRenderer| match renderer.device.budget.buffer_bytes > most_bytes {
        true => Err(GpuError::OutOfMemory),
        false => renderer.render_once(&frame, &|_| true),
    };
    assert!(renderer.recovering(crowded).unwrap().1[0].contains("1/2 of its size"));

    let always_lost = |renderer: &mut GpuRenderer| {
        renderer.device.device.destroy();
        renderer.render_once(&frame, &|_| true)
    };
    assert!(matches!(renderer.recovering(always_lost), Err(GpuError::Lost)));
}
