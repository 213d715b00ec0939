//! The wetness and the snow under clouds that shed unevenly. Each node of a grid around the camera's first place gets what passes
//! over it, from the first step at which that differs from place to place.

use std::sync::{Arc, Mutex};

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use welkin_core::math::{level, smoothstep};
use welkin_core::simd::Scalar;
use welkin_core::zone::{NodeGrid, Patchwork};
use welkin_frame::cloud::shower::{CORE_RATE, ShowerCell, ShowerModel};
use welkin_frame::cloud::{CloudForm, CloudLayer};

use super::Sequence;
use super::accumulation::{KEPT_EVERY, LEAD_H, WeatherInterval};
use super::drift::DriftSubject;
use super::steps::steps;
use crate::input::Instant;
use crate::weather::{PrecipitationRate, SurfaceAccumulation, SurfaceConditions};

const SHOWER_SIDE: usize = 160;
const FOCUS_M: f32 = 12_000.0;
const REACH_M: f32 = 90_000.0;

/// The steps of each length within the shot, and the steps before it.
const EVEN_STEPS: i64 = 256;
const LEAD_STEPS: u32 = 45;
/// The clouds are looked at again after so many hours, or so many steps.
const STALE_H: f32 = 20.0 / 3600.0;
const STALE_STEPS: u32 = 12;
/// Once this share of the nominal rate falls everywhere, showers within it make no difference that would show.
const EVEN_SHARE: f32 = 0.5;

pub fn shower_grid(middle_m: Vec2) -> NodeGrid {
    NodeGrid::around(middle_m, FOCUS_M, REACH_M, SHOWER_SIDE)
}

/// What sheds during a step. Each layer's `shutter_drift_m` is its drift over that step.
#[derive(Clone)]
struct Shedding {
    cloudless: f32,
    layers: Vec<(CloudLayer, Vec<ShowerCell>)>,
}

pub struct ShowerHistory {
    grid: NodeGrid,
    /// The frame on which each step starts, and which of the sheddings it has, unless that is even.
    steps: Vec<(f64, Option<usize>)>,
    sheddings: Vec<Shedding>,
    kept: Vec<Vec<SurfaceAccumulation>>,
    /// The step that was last asked for, with the nodes at its start. The next frame is most often in that one or the next.
    latest: Mutex<(usize, Arc<[SurfaceAccumulation]>)>,
}

/// The share of the nominal rate that a layer sheds wherever it is, whatever its cells. A broken sheet's gaps are too small to follow.
fn even_share(layer: &CloudLayer) -> f32 {
    let broken = if layer.genus.traits().form == CloudForm::Cumuliform { 0.0 } else { layer.coverage };
    let painted = layer.openings.mask.as_ref().map_or(0.0, |mask| mask.map.mean());
    layer.sheds * layer.evenness().max(broken).max(painted)
}

impl Shedding {
    /// Of the nominal rate, at each node.
    fn shares(&self, grid: NodeGrid) -> Vec<f32> {
        let mut shares = vec![self.cloudless; grid.side * grid.side];
        for (layer, cells) in &self.layers {
            let mut covers = vec![0.0; shares.len()];
            cells.iter().for_each(|cell| add_cell(&mut covers, grid, cell, layer.motion.shutter_drift_m.as_vec2()));
            let (even, showery) = (even_share(layer), layer.sheds * (1.0 - layer.evenness()) * CORE_RATE);
            let stage_from_world = layer.motion.stage_from_world();
            for (node, (share, cover)) in shares.iter_mut().zip(covers).enumerate() {
                let on_stage_m =
                    || stage_from_world.transform_point3(level(grid.node_m(node).as_dvec2())).xz().as_vec2();
                let is_directed = even > 0.0 && !layer.direction.is_empty();
                *share += showery * cover.min(1.0)
                    + even * if is_directed { layer.direction.coverage(1.0, on_stage_m()) } else { 1.0 };
            }
        }
        shares
    }
}

/// As the share of the step for which it is overhead. One that could fall between the nodes is spread over them.
fn add_cell(covers: &mut [f32], grid: NodeGrid, cell: &ShowerCell, sweep_m: Vec2) {
    let place = |at_m: Vec2| [0, 1].map(|axis| grid.place::<Scalar>(axis, at_m[axis].into()).get() as usize);
    let [x, z] = place(cell.centre_m);
    let spacing_m = (grid.node_m((z + 1) * grid.side + x + 1) - grid.node_m(z * grid.side + x)).max_element();
    let (radius_m, softness_m) = (cell.radius_m.max(0.6 * spacing_m), cell.softness_m.max(spacing_m));
    let strength = (cell.radius_m / radius_m) * (cell.radius_m / radius_m) / (1.0 + 0.5 * sweep_m.length() / radius_m);
    let reach_m = sweep_m.abs() / 2.0 + radius_m + softness_m;
    let ([left, top], [right, bottom]) = (place(cell.centre_m - reach_m), place(cell.centre_m + reach_m));
    for node in (top..=bottom + 1).flat_map(|z| (left..=right + 1).map(move |x| z * grid.side + x)) {
        let offset_m = grid.node_m(node) - cell.centre_m;
        let out_m =
            offset_m.distance(sweep_m * (offset_m.dot(sweep_m) / (sweep_m.length_squared() + 1.0)).clamp(-0.5, 0.5));
        covers[node] += strength * smoothstep(radius_m + softness_m / 2.0, radius_m - softness_m / 2.0, out_m);
    }
}

fn advance(nodes: &mut [SurfaceAccumulation], grid: NodeGrid, interval: &WeatherInterval, shedding: Option<&Shedding>) {
    let shares = shedding.map(|shedding| shedding.shares(grid));
    nodes.par_iter_mut().enumerate().with_min_len(grid.side).for_each(|(node, surface)| {
        let (conditions, share) = (interval.at(grid.node_m(node)), shares.as_ref().map_or(1.0, |shares| shares[node]));
        let fall = PrecipitationRate {
            rain_mm_h: share * conditions.fall.rain_mm_h,
            snow_mm_h: share * conditions.fall.snow_mm_h,
        };
        if fall != PrecipitationRate::default() || !surface.is_dry() {
            *surface = surface.after(interval.hours, &SurfaceConditions { fall, ..conditions });
        }
    });
}

impl Sequence {
    /// Without a model, all that falls is taken to be even.
    pub fn following_showers(self, model: ShowerModel) -> Self {
        Self { shower_model: Some(model), shower_history: Default::default(), ..self }
    }

    /// What lies at the nodes of a grid, and the share of the nominal rate that falls on them. `None` if all has been even so far.
    pub(super) fn shower_accumulation(&self, now: Instant) -> Option<(Vec<SurfaceAccumulation>, Patchwork<1>)> {
        // It is made outside the lock, as a thread that waits for its own tasks may be given one that needs it.
        if self.shower_history.get().is_none() {
            let _ = self.shower_history.set(self.shower_model.and_then(|model| self.shower_history(model)));
        }
        let (ShowerHistory { grid, steps, sheddings, kept, latest }, time) =
            (self.shower_history.get()?.as_ref()?, now.in_frames());
        let last = steps.partition_point(|step| step.0 <= time.max(self.shot.start.into())).checked_sub(1)?;
        let shedding = |step: usize| Some(&sheddings[steps[step].1?]);
        let follow = |nodes: &mut [SurfaceAccumulation], step: usize, to: f64| {
            if to > steps[step].0 {
                advance(nodes, *grid, &self.interval(steps[step].0, to), shedding(step));
            }
        };
        let latest = || latest.lock().expect("nothing panics while it is held");
        let (last_kept, recent) = (last / KEPT_EVERY * KEPT_EVERY, latest().clone());
        let (first, mut nodes) = match (last_kept..=last).contains(&recent.0) {
            true => (recent.0, recent.1.to_vec()),
            false => (last_kept, kept[last / KEPT_EVERY].clone()),
        };
        if first < last {
            (first..last).for_each(|step| follow(&mut nodes, step, steps[step + 1].0));
            *latest() = (last, nodes[..].into());
        }
        follow(&mut nodes, last, time);
        let shares = shedding(last).map_or_else(|| vec![1.0; nodes.len()], |shedding| shedding.shares(*grid));
        Some((nodes, Patchwork { grid: *grid, values: shares.into_iter().map(|share| [share]).collect() }))
    }

    /// Between two times in frames, and without cells yet. `None` if it is even.
    fn shedding(&self, from: f64, to: f64) -> Option<Shedding> {
        let (shutter, scene) = ([from, from, to].map(Instant::between_frames), self.scene(from as i32));
        let (layers, cloudless) = (self.clouds(&scene, shutter), self.cloudless_share(&scene, shutter[0]));
        // A region's clouds are even within it.
        let is_wide = |layer: &&CloudLayer| layer.direction.is_empty() || scene.clouds.is_none();
        let is_even = cloudless + layers.iter().filter(is_wide).map(even_share).sum::<f32>() >= EVEN_SHARE;
        let shedding = layers.into_iter().filter(|layer| layer.sheds > 0.0).map(|layer| (layer, Vec::new()));
        (!is_even).then(|| Shedding { cloudless, layers: shedding.collect() })
    }

    /// The first frame's clouds, as they would have been during each step before it.
    fn lead_sheddings(&self, first: &Shedding) -> Vec<Shedding> {
        let (start, step_s) = (Instant::of_frame(self.shot.start), f64::from(3600.0 * LEAD_H / LEAD_STEPS as f32));
        let scene = self.scene(self.shot.start);
        let velocity_m_s = |layer: &CloudLayer| {
            let number = (0..)
                .zip(scene.clouds.iter().flatten())
                .find(|&(number, keys)| super::clouds::name(keys, number) == layer.name);
            let drift = self.drift(number.map_or(DriftSubject::Clouds, |(number, _)| DriftSubject::Layer(number)));
            self.shear_of(&drift, layer.genus).applied(drift.velocity_m_s(start)).xz()
        };
        let earlier = |step: u32| {
            let (mut shedding, ago_s) = (first.clone(), step_s * (f64::from(LEAD_STEPS - step) - 0.5));
            for (layer, _) in &mut shedding.layers {
                layer.motion.later_drift_m -= velocity_m_s(layer) * ago_s;
                layer.motion.shutter_drift_m = velocity_m_s(layer) * step_s;
                layer.motion.evolution_s -= ago_s;
            }
            shedding
        };
        (0..LEAD_STEPS).map(earlier).collect()
    }

    fn shower_history(&self, model: ShowerModel) -> Option<ShowerHistory> {
        let (start, before) =
            (f64::from(self.shot.start), self.carried_ground().filter(|before| before.grid.side == SHOWER_SIDE));
        if before.is_none() && self.never_sheds() {
            return None;
        }
        let starts: Vec<f64> = steps(self.shot.start, self.last_frame() + 1, EVEN_STEPS).map(f64::from).collect();
        let (mut steps, mut sheddings, mut fresh) = (Vec::new(), Vec::new(), None);
        for pair in starts.windows(2) {
            let interval = self.interval(pair[0], pair[1]);
            let is_fresh = |&(_, hours, count): &(_, f32, u32)| hours < STALE_H && count < STALE_STEPS;
            fresh = (!interval.is_dry()).then(|| {
                let (number, hours, count) = fresh.filter(is_fresh).unwrap_or_else(|| {
                    let shedding = self.shedding(pair[0], pair[1]);
                    let number = shedding.is_some().then_some(sheddings.len());
                    sheddings.extend(shedding);
                    (number, 0.0, 0)
                });
                (number, hours + interval.hours, count + 1)
            });
            if before.is_some() || !sheddings.is_empty() {
                steps.push((pair[0], fresh.and_then(|fresh| fresh.0)));
            }
        }
        let (first, first_shedding) = *steps.first()?;
        let has_lead = first == start && self.carried.is_none();
        let mut lead =
            first_shedding.filter(|_| has_lead).map_or(Vec::new(), |number| self.lead_sheddings(&sheddings[number]));

        let middle_m = self.camera_pose(Instant::of_frame(self.shot.start)).position_m.xz().as_vec2();
        let grid = before.as_ref().map_or(shower_grid(middle_m), |before| before.grid);
        let layers: Vec<&CloudLayer> =
            lead.iter().chain(&sheddings).flat_map(|own| &own.layers).map(|own| &own.0).collect();
        let cells = model(&layers, grid.box_m[0].midpoint(grid.box_m[1]), REACH_M);
        lead.iter_mut()
            .chain(&mut sheddings)
            .flat_map(|own| &mut own.layers)
            .zip(cells)
            .for_each(|(own, cells)| own.1 = cells);

        let mut nodes = self.first_nodes(grid, first, &lead, before);
        let mut kept = vec![nodes.clone()];
        for (step, pair) in (1..).zip(steps[..(steps.len() - 1) / KEPT_EVERY * KEPT_EVERY + 1].windows(2)) {
            advance(&mut nodes, grid, &self.interval(pair[0].0, pair[1].0), pair[0].1.map(|number| &sheddings[number]));
            kept.extend((step % KEPT_EVERY == 0).then(|| nodes.clone()));
        }
        Some(ShowerHistory { grid, steps, sheddings, latest: Mutex::new((0, kept[0][..].into())), kept })
    }

    /// What the hours before the shot leave, or an earlier shot, or else the even weather up to a time in frames.
    fn first_nodes(
        &self,
        grid: NodeGrid,
        time: f64,
        lead: &[Shedding],
        before: Option<Patchwork<3>>,
    ) -> Vec<SurfaceAccumulation> {
        let now = Instant::between_frames(time);
        let even = self.accumulation(now);
        let stores = before.or_else(|| {
            let (grid, nodes) = self.regional_accumulation(now)?;
            Some(Patchwork { grid, values: nodes.iter().map(|node| node.stores().into()).collect() })
        });
        let node = |place_m: Vec2| match &stores {
            _ if !lead.is_empty() => even.with_stores(Vec3::ZERO),
            Some(stores) => even.with_stores(stores.at(place_m).into()),
            None => even,
        };
        let mut nodes: Vec<SurfaceAccumulation> = grid.nodes_m().map(node).collect();
        let mut interval = self.interval(time, time);
        interval.hours = LEAD_H / LEAD_STEPS as f32;
        lead.iter().for_each(|shedding| advance(&mut nodes, grid, &interval, Some(shedding)));
        if time == f64::from(self.shot.start) {
            self.apply_start_keys(&mut nodes);
        }
        nodes
    }
}
