//! Tiny scenes, drawn from the whole range of every key, render with no panic, NaN, negative light or hang.
//! `WELKIN_SEEDS=100-300` tries others.

use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::common::{Shot, finish_within, in_shell, mean};

/// For each scene. Unlike the wall clock, this does not depend on how busy the machine is.
const CPU_LIMIT_S: u64 = 60;
/// These name files, decide the cost, or can only be refused.
const SPARED: [&str; 18] = [
    "include",
    "scene",
    "version",
    "frames",
    "handles",
    "tracks",
    "file",
    "texture",
    "out",
    "size",
    "samples",
    "denoiser",
    "color_space",
    "date",
    "time_zone",
    "name",
    "grid",
    "compression",
];

/// SplitMix64 (Steele, Lea and Flood, 2014).
struct Dice(u64);

impl Dice {
    fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = [(30, 0xbf58_476d_1ce4_e5b9_u64), (27, 0x94d0_49bb_1331_11eb)]
            .iter()
            .fold(self.0, |x, (shift, factor)| (x ^ x >> shift).wrapping_mul(*factor));
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn pick<'a>(&mut self, all: &'a [Value]) -> &'a Value {
        &all[(self.unit() * all.len() as f64) as usize]
    }

    /// The ends, anywhere between them, or any order of magnitude.
    fn number(&mut self, low: f64, high: f64) -> f64 {
        match (self.unit() * 6.0) as u32 {
            0 => low,
            1 => high,
            2 => low + (high - low) * self.unit(),
            _ => (libm::exp10(7.0 * self.unit() - 3.0) * if self.unit() < 0.3 { -1.0 } else { 1.0 }).clamp(low, high),
        }
    }

    fn value(&mut self, schema: &Value) -> Option<Value> {
        let has_type = |name: &str| schema["type"] == name || schema["type"][0] == name;
        Some(if let Some(choices) = schema["anyOf"].as_array() {
            let choice = if self.unit() < 0.85 { &choices[0] } else { self.pick(choices) };
            self.value(choice)?
        } else if let Some(words) = schema["enum"].as_array() {
            self.pick(words).clone()
        } else if let (Some(low), Some(high)) = (schema["minimum"].as_f64(), schema["maximum"].as_f64()) {
            if has_type("integer") {
                json!(self.number(low, high).round() as i64)
            } else {
                json!(self.number(low, high))
            }
        } else if let Some(keys) = schema["properties"].as_object() {
            let mut entry = |(name, schema): (&String, _)| {
                (!SPARED.contains(&name.as_str()) && self.unit() < 0.3)
                    .then(|| Some((name.clone(), self.value(schema)?)))?
            };
            keys.iter().filter_map(&mut entry).collect::<Map<_, _>>().into()
        } else if has_type("array") {
            let count = schema["minItems"].as_u64().unwrap_or(1 + (2.0 * self.unit()) as u64);
            (0..count).filter_map(|_| self.value(&schema["items"])).collect()
        } else if has_type("boolean") {
            (self.unit() < 0.5).into()
        } else {
            schema.get("const")?.clone()
        })
    }
}

/// Each section is kept if the scene is still free of errors with it.
fn scene(seed: u64, schema: &Value) -> Value {
    let (mut dice, mut scene) = (Dice(seed), json!({}));
    for (name, schema) in
        schema["properties"].as_object().unwrap().iter().filter(|key| !SPARED.contains(&key.0.as_str()))
    {
        let tries = if dice.unit() < 0.3 { 6 } else { 0 };
        let mut wider = (0..tries).filter_map(|_| dice.value(schema)).map(|value| {
            let mut wider = scene.clone();
            wider[name] = value;
            wider
        });
        let loads =
            |scene: &Value| welkin::Shot::load(Shot::new(&scene.to_string()).folder().join("shot.yaml"), &[]).is_ok();
        scene = wider.find(loads).unwrap_or(scene);
    }
    scene
}

/// The mean of the beauty, or what went wrong.
fn render(scene: &Value, cpu_limit_s: u64, flags: &str) -> Result<f64, String> {
    let shot = Shot::new(&scene.to_string());
    let mut command = shot.command("render", &format!("{flags} --out f.exr"));
    if cfg!(unix) {
        command = in_shell(&format!(r#"ulimit -t {cpu_limit_s}; exec "$@""#), &command);
    }
    // A deadlock uses no CPU time.
    let output = finish_within(&mut command, Duration::from_secs(5 * cpu_limit_s)).ok_or("it hangs")?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{}, with {cpu_limit_s} s of CPU time allowed: {stderr}", output.status));
    }
    let layer = exr::prelude::read_first_flat_layer_from_file(shot.folder().join("f.exr")).unwrap().layer_data;
    let colours = layer.channel_data.list.iter().filter(|channel| !channel.name.to_string().contains('.'));
    let values: Vec<f32> = colours.flat_map(|channel| channel.sample_data.values_as_f32()).collect();
    match values.iter().find(|value| !(0.0..f32::INFINITY).contains(*value)) {
        Some(value) => Err(format!("a pixel of {value}")),
        None => Ok(mean(values.into_iter().map(f64::from))),
    }
}

#[test]
fn any_valid_scene_renders() {
    render_all(&std::env::var("WELKIN_SEEDS").unwrap_or("0-7".into()));
}

#[test]
#[ignore = "slow"]
fn long_more_valid_scenes_render() {
    render_all("8-31");
}

fn render_all(seeds: &str) {
    let (first, last) = seeds.split_once('-').unwrap();
    let schema = serde_json::from_str(&Shot::new("").say("schema").unwrap()).unwrap();
    let (mut faults, mut lit) = (Vec::new(), 0);
    for seed in first.parse().unwrap()..=last.parse().unwrap() {
        let scene = scene(seed, &schema);
        match render(&scene, CPU_LIMIT_S, "--size 6x4 --samples 1") {
            Ok(mean) => lit += u64::from(mean > 0.0),
            Err(fault) => faults.push(format!("seed {seed}: {fault}\n{scene}")),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(lit > 0, "every picture is black");
}

#[cfg(unix)]
#[test]
fn a_scene_that_takes_too_long_is_a_fault() {
    let fault = render(&json!({"clouds": [{"type": "flat"}]}), 1, "--samples 4096").unwrap_err();
    assert!(fault.contains("1 s of CPU time") || fault.contains("hangs"), "{fault}");
}

#[test]
fn a_very_narrow_fisheye_renders() {
    let scene = json!({"camera": {"projection": "fisheye", "fov_x_deg": 0.01}, "clouds": [{"type": "flat"}]});
    assert!(render(&scene, CPU_LIMIT_S, "--size 6x4 --samples 1").unwrap() > 0.0);
}

#[test]
#[ignore = "slow"]
fn long_fog_with_a_visibility_of_centimetres_renders() {
    for kind in ["height", "valley"] {
        render(&json!({"fog": [{"type": kind, "visibility_m": 0.05}]}), CPU_LIMIT_S, "--size 6x4").unwrap();
    }
}
