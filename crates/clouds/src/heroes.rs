//! Chooses the model for each of a layer's heroes.

use glam::{Vec2, Vec3};
use welkin_core::math::{lerp, smoothstep};
use welkin_core::sampling::{Random, key};
use welkin_frame::cloud::direction::Direction;
use welkin_frame::cloud::openings::Openings;
use welkin_frame::cloud::{CloudForm, CloudLayer, Genus, Hero, HeroForm, Motion, Species};
use welkin_optics::phase::Particles;
use welkin_optics::span::Span;

use crate::cirriform::Cirriform;
use crate::cumuliform::{Convection, Cumuliform, Heap, Heaps, Puff};
use crate::forms::Placed;
use crate::forms::lenses::Lenses;
use crate::model::LayerMedia;
use crate::precipitation::{PrecipitationSource, SheddingCloud};
use crate::site::Stance;
use crate::stratiform::Stratiform;
use crate::{add_freezing, storms};

/// The layer as a hero has it: at its own height, and with gaps but no mask.
fn own_layer(layer: &CloudLayer, raise_m: f32) -> CloudLayer {
    let openings = Openings { mask: None, edge_m: None, ..layer.openings.clone() };
    let direction = Direction { strokes: Vec::new(), ..layer.direction.clone() };
    CloudLayer {
        base_m: layer.base_m + raise_m,
        coverage: 0.0,
        heroes: Vec::new(),
        openings,
        direction,
        ..layer.clone()
    }
}

fn is_plain_heap(layer: &CloudLayer, hero: &Hero) -> bool {
    layer.genus.traits().form == CloudForm::Cumuliform && hero.form == HeroForm::Usual && hero.raise_m == 0.0
}

/// The heaps that stand on the layer's own base, which share one grid.
pub fn plain_heaps(media: &mut LayerMedia) -> Option<Cumuliform> {
    let (layer, own) = (media.layer, own_layer(media.layer, 0.0));
    let heroes = layer.heroes.iter().filter(|hero| is_plain_heap(layer, hero));
    let heaps: Vec<Heap> = heroes.map(|hero| Heap::of_hero(layer, hero)).collect();
    (!heaps.is_empty())
        .then(|| Heaps { media: &mut media.of_part(&own), convection: Convection::of(layer) }.body(&heaps))
}

/// Adds all the others, and returns what may fall from them.
pub fn add_others(media: &mut LayerMedia) -> Vec<PrecipitationSource> {
    let layer = media.layer;
    let add = |hero: &Hero| {
        let own = own_layer(layer, hero.raise_m);
        PrecipitationSource::new(&own, add(&mut media.of_part(&own), hero)?)
    };
    layer.heroes.iter().filter(|hero| !is_plain_heap(layer, hero)).filter_map(add).collect()
}

fn add(media: &mut LayerMedia, hero: &Hero) -> Option<SheddingCloud> {
    let (layer, traits, convection) = (media.layer, media.layer.genus.traits(), Convection::of(media.layer));
    let body = match (&hero.form, traits.form) {
        (HeroForm::Supercell(storm), _) => return Some(storms::add_supercell(media, hero, storm)),
        (HeroForm::SquallLine(storm), _) => return Some(storms::add_squall_line(media, hero, storm)),
        (HeroForm::Shape(solid, fidelity), _) => Heaps { media, convection }.shaped(hero, solid, *fidelity),
        (HeroForm::Usual, CloudForm::Cumuliform) => Heaps { media, convection }.body(&[Heap::of_hero(layer, hero)]),
        (HeroForm::Usual, _) if layer.variety.species != Some(Species::Lenticularis) => return add_patch(media, hero),
        (HeroForm::Banner, _) => {
            add_banner(media, hero);
            return None;
        }
        _ => {
            let lenses = Lenses::new(hero, layer.detail, layer.motion.evolution_s);
            let lenses = Placed::new(media, Stance::new(layer, hero, 0.0), lenses, 1.0);
            media.add(lenses, traits.particles);
            return None;
        }
    };
    add_freezing(media, body.clone());
    Some(SheddingCloud::Cumuliform(vec![body]))
}

/// A patch of a sheet, or one tuft of cirrus.
fn add_patch(media: &mut LayerMedia, hero: &Hero) -> Option<SheddingCloud> {
    let (layer, simd, space) = (media.layer, media.world.level, media.world.world_from_tracing);
    let mut own = CloudLayer {
        thickness_m: hero.height_m,
        seed: key([layer.seed, hero.seed]),
        motion: Motion { downwind_deg: layer.motion.downwind_deg + hero.rotation_deg, ..layer.motion },
        ..layer.clone()
    };
    own.variety.axis_deg = Some(layer.variety.axis_deg.unwrap_or(layer.motion.downwind_deg) + hero.rotation_deg);
    if layer.genus.traits().form == CloudForm::Cirriform {
        own.variety.species = layer.variety.species.or((layer.genus == Genus::Cirrus).then_some(Species::Uncinus));
        let cirrus = Cirriform::hero(simd, &own, hero, &space, media.store);
        media.add(cirrus, layer.genus.traits().particles);
        return None;
    }
    let sheet = Stratiform::hero(simd, &own, hero, &space, media.store);
    media.add(sheet.clone(), layer.genus.traits().particles);
    Some(SheddingCloud::Stratiform(sheet.into()))
}

/// Air rises up a peak's lee face, condenses under the summit, and is torn away downwind.
fn add_banner(media: &mut LayerMedia, hero: &Hero) {
    const PUFFS: u32 = 90;
    /// Its height in units, and the seconds in which a puff goes its length.
    const HEIGHT: f32 = 1500.0;
    const PASSAGE_S: f32 = 240.0;
    const EXTINCTION_PER_M: f32 = 0.12;

    // No base cuts it.
    let layer = CloudLayer { base_m: media.layer.base_m - 1.3 * hero.height_m, ..media.layer.clone() };
    let unit_m = hero.height_m / HEIGHT;
    let (convection, length) =
        (Convection { unit_m, is_storm: false, ..Convection::of(&layer) }, hero.width_m / unit_m);
    let puff = |number: u32| {
        let (gone, generation) = convection.cycle(PASSAGE_S, number as f32 / PUFFS as f32);
        let random = &mut Random::keyed([hero.seed, 23, number, generation]);
        let [low, aside] = [random.between(0.0, 1.0), random.between(-1.0, 1.0)];
        let radius = HEIGHT * Span(0.14, 0.3).sample(random) * lerp(1.0, 0.35, gone);
        let height = HEIGHT * (1.45 + 0.4 * gone * (1.0 - gone) - 0.75 * low * (1.0 - 0.75 * gone)) - radius;
        let centre =
            Vec3::new(length * (gone - 0.04) + 0.5 * radius + 0.3 * HEIGHT * low, height, 0.25 * HEIGHT * aside);
        let presence = smoothstep(0.0, 0.04, gone) * smoothstep(1.0, 0.6, gone) * hero.presence();
        Puff { centre, disc: 0.0, radius, vigour: 0.6 * smoothstep(0.7, 0.0, gone) }.faded(presence)
    };
    let heap = Heap {
        stance: Stance::new(&layer, hero, 0.0),
        puffs: (0..PUFFS).map(puff).collect(),
        size: Vec2::splat(1.6 * HEIGHT),
        reach: length + HEIGHT,
    };
    let body = Heaps { media: &mut media.of_part(&layer), convection }.body(&[heap]);
    media.add(body.evenly_dense(EXTINCTION_PER_M * layer.density), Particles::Droplets);
}
