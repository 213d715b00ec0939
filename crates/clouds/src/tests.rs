use glam::{DAffine3, DVec3, Vec2};
use welkin_core::bake::Store;
use welkin_core::simd::{Level, SimdChoice};
use welkin_frame::cloud::openings::{Gap, Openings};
use welkin_frame::cloud::{CloudForm, CloudLayer, Genus, Species, Variety};
use welkin_trace::medium::skip_errors;

use crate::cirriform::Cirriform;
use crate::model::{CloudModel, InView};
use crate::moisture::LayerCloud;
use crate::stratiform::Stratiform;
use crate::{coverage, cumuliform};

const SPACE: &DAffine3 = &DAffine3::IDENTITY;

fn simd() -> Level {
    SimdChoice::Auto.into()
}

/// Evaluates `$body` with a layer's model.
macro_rules! with_model {
    ($layer:expr, $store:expr, $model:ident => $body:expr) => {
        match $layer.genus.traits().form {
            CloudForm::Cumuliform => {
                let $model = cumuliform::field(simd(), $layer, None, SPACE, $store);
                $body
            }
            CloudForm::Cirriform => {
                let $model = Cirriform::calibrated(simd(), $layer, SPACE, $store);
                $body
            }
            _ => {
                let $model = Stratiform::calibrated(simd(), $layer, SPACE, $store);
                $body
            }
        }
    };
}

#[test]
fn sure_skips_miss_nothing_that_shows_and_likely_ones_little() {
    use Genus::*;
    let layers = [Cumulus, Stratus, Stratocumulus, Altocumulus, Cirrus, Cirrocumulus]
        .map(|genus| CloudLayer { coverage: 0.6, ..CloudLayer::of(genus) });
    let store = &mut Store::default();
    let mut errors = |layer: &CloudLayer| {
        with_model!(layer, store, model => {
            let bounds_m = [model.shell().bottom_m, model.shell().top_m];
            skip_errors(&InView(model, Default::default()), bounds_m)
        })
    };
    let mut found: Vec<_> = layers.iter().map(&mut errors).collect();
    let openings = Openings {
        gaps: vec![Gap { direction: DVec3::new(0.0, 0.28, 0.96), radius_deg: 12.0 }],
        ..Openings::default()
    };
    found.extend(
        [&layers[0], &layers[2]].map(|layer| errors(&CloudLayer { openings: openings.clone(), ..layer.clone() })),
    );
    let holds = |&[mean, sure, likely]: &[f32; 3]| mean > 0.0 && sure <= 1e-4 * mean && likely < 0.03 * mean;
    assert!(found.iter().all(holds) && found.iter().any(|error| error[2] > 0.0), "{found:?}");
}

#[test]
fn every_species_has_its_coverage_in_other_places_than_were_measured() {
    use Genus::*;
    let places_m: Vec<Vec2> =
        (0..64 * 64).map(|at| (Vec2::new((at % 64) as f32, (at / 64) as f32) - 31.3) * 6173.0).collect();
    let (store, mut misses) = (&mut Store::default(), Vec::new());
    for genus in [Cumulus, Cumulonimbus, Stratus, Altocumulus, Cirrus, Cirrostratus] {
        for (&species, seed) in genus.species().iter().zip(3..) {
            let variety = Variety { species: Some(species), ..Variety::default() };
            let thickness_m = genus.usual_thickness_m(Some(species));
            let coverage = if species == Species::Fractus { 0.2 } else { 0.45 };
            let layer = CloudLayer { variety, seed, thickness_m, coverage, ..CloudLayer::of(genus) };
            let cover = with_model!(&layer, store, model => coverage::cover(simd(), &model, &places_m));
            misses.extend(((cover - coverage).abs() > 0.06).then_some((genus, species, cover)));
            store.start_frame();
        }
    }
    assert!(misses.is_empty(), "{misses:?}");
}
