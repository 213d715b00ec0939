//! Flat layers. A ray reads the density once, where it meets the layer, and crosses it in closed form.

use glam::{Affine3A, DAffine3, DVec3};
use welkin_core::bake::Store;
use welkin_core::map::Map;
use welkin_core::math::{level, narrow};
use welkin_core::simd::{F, Level, Simd, V3};
use welkin_frame::cloud::{CloudLayer, StageImage};
use welkin_trace::medium::shell::{Shell, world_from_level};
use welkin_trace::medium::{Analytic, Density, Detail, Homogeneous, MarchSample, MediumProperties, RaySpan};
use welkin_trace::world::World;

use crate::model::{CloudModel, Envelope};
use crate::moisture::{LayerCloud, MoistureField};
use crate::stratiform::Stratiform;
use crate::{properties, shell};

/// The optical depth of an image's white, at a density of 1.
const WHITE_DEPTH: f32 = 5.0;

/// The share of an image's width over which it fades at its edges.
const FRINGE: f32 = 0.02;

struct Flat {
    shell: Shell,
    source: FlatDensity,
}

enum FlatDensity {
    Noise(Box<FlatNoise>),
    Image { map: std::sync::Arc<Map>, image_from_level: Affine3A },
}

pub fn add(world: &mut World, layer: &CloudLayer, store: &mut Store) {
    let space = &world.world_from_tracing;
    let (flat, majorant_per_m) = match &layer.image {
        None => (
            Flat::of_noise(layer, FlatNoise::calibrated(world.level, layer, space, store), space),
            layer.extinction_per_m(),
        ),
        Some(image) => Flat::of_image(layer, image, space),
    };
    let properties =
        MediumProperties { majorant_per_m, ..properties(layer, layer.thickness_m / 2.0, flat.shell.top_m) };
    world.add_medium(Box::new(Analytic(flat)), properties, store);
}

impl Flat {
    fn new(layer: &CloudLayer, source: FlatDensity, world_from_tracing: &DAffine3) -> Self {
        Self { shell: shell(layer, world_from_tracing), source }
    }

    fn of_noise(layer: &CloudLayer, cloud: FlatNoise, world_from_tracing: &DAffine3) -> Self {
        Self::new(layer, FlatDensity::Noise(cloud.into()), world_from_tracing)
    }

    /// With the extinction of its white.
    fn of_image(layer: &CloudLayer, image: &StageImage, world_from_tracing: &DAffine3) -> (Self, f32) {
        let size_m = level(image.size_m()) + DVec3::Y;
        let corner_m = level(image.centre_m) - size_m / 2.0;
        let image_from_stage = DAffine3::from_scale(size_m.recip()) * DAffine3::from_translation(-corner_m);
        let image_from_level =
            image_from_stage * layer.motion.stage_from_world() * world_from_level(world_from_tracing);
        let source = FlatDensity::Image { map: image.map.clone(), image_from_level: narrow(image_from_level) };
        (Self::new(layer, source, world_from_tracing), WHITE_DEPTH * layer.density / layer.thickness_m)
    }

    #[inline(always)]
    fn density<S: Simd>(&self, p: V3<S>) -> F<S> {
        let level = V3 { y: self.shell.bottom_m.into(), ..self.shell.level(p) };
        match &self.source {
            FlatDensity::Noise(cloud) => cloud.density(level),
            FlatDensity::Image { map, image_from_level } => {
                let place = level.transformed(image_from_level);
                let inside = (place.x.min(1.0 - place.x).min(place.z).min(1.0 - place.z) / FRINGE).clamp(0.0, 1.0);
                let opacity = map.gather(place.x, place.z) * (inside * inside * (3.0 - inside * 2.0));
                let white = 1.0 - F::<S>::from(-WHITE_DEPTH).exp();
                (1.0 - opacity * white).ln() * (-1.0 / WHITE_DEPTH)
            }
        }
    }
}

impl Density for Flat {
    #[inline(always)]
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit: F<S>) -> RaySpan<S> {
        self.shell.span(origin, direction, time, limit)
    }

    #[inline(always)]
    fn at<S: Simd, const EXACT: bool>(&self, p: V3<S>, _: Detail<S>) -> (F<S>, F<S>) {
        let level = self.shell.level(p);
        (self.density(p).when(level.y.gt(self.shell.bottom_m), 0.0), 0.0.into())
    }
}

impl Homogeneous for Flat {
    #[inline(always)]
    fn segment<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit: F<S>) -> (RaySpan<S>, F<S>) {
        let mut span = self.shell.span(origin, direction, time, limit);
        // A ray that passes under the layer is done with it.
        let sink = welkin_core::math::planet::Chord::new(span.origin, direction).crossings(self.shell.bottom_m).0;
        span.to = span.to.min(sink).when(sink.gt(span.from), span.to);
        let meets = span.from.lt(span.to);
        if !meets.any() {
            return (span, 0.0.into());
        }
        let density = self.density(span.origin + direction * span.from.when(meets, 0.0));
        (span, density)
    }
}

/// The middle of a sheet, at every height.
#[derive(Clone)]
struct FlatNoise {
    sheet: Stratiform,
    envelope: Envelope,
}

impl FlatNoise {
    #[inline(always)]
    fn density<S: Simd>(&self, level: V3<S>) -> F<S> {
        let (moisture, zero) = (self.sheet.moisture.at(level, level), F::from(0.0));
        self.sheet.eroded(level, self.sheet.fullness(moisture), zero, moisture.weather, zero, Detail::fine())
    }
}

impl LayerCloud for FlatNoise {
    fn new(simd: Level, layer: &CloudLayer, world_from_tracing: &DAffine3, store: &mut Store) -> Self {
        let sheet = Stratiform::new(simd, layer, world_from_tracing, store);
        Self { envelope: Envelope { shell: shell(layer, world_from_tracing), ..sheet.envelope().clone() }, sheet }
    }

    fn moisture(&mut self) -> &mut MoistureField {
        &mut self.sheet.moisture
    }
}

/// For its calibration.
impl CloudModel for FlatNoise {
    #[inline(always)]
    fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    #[inline(always)]
    fn sample<S: Simd, const EXACT: bool>(&self, level: V3<S>, _: F<S>, _: Detail<S>) -> MarchSample<S> {
        let density = self.density(V3 { y: self.shell().bottom_m.into(), ..level });
        MarchSample { density, ..MarchSample::clear_for(0.0.into()) }
    }
}
