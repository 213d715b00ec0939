//! What `probe` prints of layers, contrails and dust.

use serde::Serialize;
use welkin_frame::cloud::openings::Gap;
use welkin_frame::cloud::{CloudLayer, Contrail, Genus, Hero, HeroForm, Species};
use welkin_frame::film::CloudName;
use welkin_frame::volume::dust::{Dust, DustKind};

use super::plate;
use super::report::round_for_report;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CloudReport {
    r#type: Genus,
    #[serde(skip_serializing_if = "Option::is_none")]
    species: Option<Species>,
    pub coverage: f32,
    pub base_m: f32,
    pub thickness_m: f32,
    name: CloudName,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    heroes: Vec<HeroReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gaps: Vec<GapReport>,
}

/// Where it is now, in the world.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct HeroReport {
    position_m: [f64; 2],
    base_m: f32,
    width_m: f32,
    height_m: f32,
    /// Where its tornado meets the ground.
    #[serde(skip_serializing_if = "Option::is_none")]
    tornado_m: Option<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct GapReport {
    azimuth_deg: f64,
    elevation_deg: f64,
    radius_deg: f64,
}

impl CloudReport {
    pub(super) fn new(layer: &CloudLayer, north_yaw_deg: f64) -> Self {
        let &CloudLayer { genus, variety, coverage, base_m, thickness_m, name, .. } = layer;
        let place_m = |first_m| layer.motion.world_place_m(first_m).to_array().map(round_for_report);
        let hero = |hero: &Hero| HeroReport {
            position_m: place_m(hero.position_m),
            base_m: base_m + hero.raise_m,
            width_m: hero.width_m,
            height_m: hero.height_m,
            tornado_m: match hero.form {
                HeroForm::Supercell(storm) => storm.tornado.map(|own| place_m(hero.position_m + own.foot_m.as_dvec2())),
                _ => None,
            },
        };
        let gap = |gap: &Gap| {
            let [azimuth_deg, elevation_deg] = plate::angles_deg(gap.direction, north_yaw_deg).map(round_for_report);
            GapReport { azimuth_deg, elevation_deg, radius_deg: gap.radius_deg }
        };
        let (heroes, gaps) = (layer.heroes.iter().map(hero).collect(), layer.openings.gaps.iter().map(gap).collect());
        Self { r#type: genus, species: variety.species, coverage, base_m, thickness_m, name, heroes, gaps }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ContrailReport {
    /// Of its start and of its end. That is negative until the aircraft gets there.
    ages_s: [f32; 2],
}

impl ContrailReport {
    pub fn new(Contrail { points, .. }: &Contrail) -> Self {
        Self { ages_s: [points[0].1, points[points.len() - 1].1] }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DustReport {
    r#type: DustKind,
    visibility_m: f32,
    height_m: f32,
    /// Of the middle of a wall's foot.
    #[serde(skip_serializing_if = "Option::is_none")]
    position_m: Option<[f64; 2]>,
}

impl DustReport {
    pub fn new(&Dust { kind, visibility_m, height_m, position_m, motion, .. }: &Dust) -> Self {
        let position_m =
            (kind == DustKind::Wall).then(|| motion.world_place_m(position_m).to_array().map(round_for_report));
        Self { r#type: kind, visibility_m, height_m, position_m }
    }
}
