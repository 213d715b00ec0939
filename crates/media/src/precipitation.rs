//! A frame's precipitation: a shower for each form, and the particles that are drawn singly near the camera. Dust blows
//! as snow does.

use std::any::Any;
use std::sync::Arc;

use glam::{DVec2, Vec3};
use welkin_clouds::PrecipitationSource;
use welkin_core::bake::Store;
use welkin_core::math::level;
use welkin_core::noise::Noise;
use welkin_core::simd::Scalar;
use welkin_frame::Frame;
use welkin_frame::precipitation::lattice::Reach;
use welkin_frame::precipitation::{Precipitation, PrecipitationForm, Raised};
use welkin_frame::volume::dust::{DUST_G, Dust};
use welkin_frame::volume::{albedo_of_colour, extinction_per_m};
use welkin_optics::phase::delta_m::Scatterer;
use welkin_trace::kind;
use welkin_trace::medium::shell::Shell;
use welkin_trace::medium::{Detail, MediumInstance, MediumProperties, Piecewise};
use welkin_trace::surfaces::objects;
use welkin_trace::world::{NearPrecipitation, World};

use crate::floor::FogFloor;
use crate::roofs::Roofs;
use crate::shower::{Shower, ShowerInputs};
use crate::zone_map::ZoneMap;

/// Rain that no cloud sheds falls from this far above the ground.
const CLOUDLESS_M: f32 = 1500.0;

/// The maps of the roofs and of the land follow the camera in these steps.
const ROOFS_STEP_M: f64 = 4.0;
const LAND_STEP_M: f64 = 64.0;

/// Single particles of each form in a view: for each pixel, and at the least and the most.
const PARTICLES_PER_PIXEL: f32 = 0.2;
const PARTICLES: [f32; 2] = [4000.0, 500_000.0];

/// The asymmetries of the phase functions of snowflakes and hailstones.
const SNOW_G: f32 = 0.45;
const HAIL_G: f32 = 0.25;

fn scatterer(form: PrecipitationForm) -> Scatterer {
    match form {
        PrecipitationForm::Rain => Scatterer::Raindrops,
        PrecipitationForm::Snow => Scatterer::HenyeyGreenstein { g: SNOW_G },
        PrecipitationForm::Hail => Scatterer::HenyeyGreenstein { g: HAIL_G },
    }
}

/// It must come after all other media, as its near particles scatter but are no medium.
pub fn add_precipitation(world: &mut World, frame: &Frame, mut sources: Vec<PrecipitationSource>, store: &mut Store) {
    let falling = &frame.precipitation;
    if falling.cloudless > 0.0 {
        sources.push(PrecipitationSource::cloudless(world.ground_m + CLOUDLESS_M, falling.cloudless));
    }
    let (mut lattices, first) = ([None; 3], world.media.len());
    crate::spray::add_spray(world, store);
    for (shower, form, extinction_per_m, reach) in showers(world, frame, &sources, store) {
        let white = MediumProperties::white(
            scatterer(form),
            extinction_per_m * shower.peak,
            shower.pieces.length_m,
            shower.shell.top_m,
        );
        let properties = MediumProperties { drift_m: level(falling.drift_m), is_haze: true, is_veil: true, ..white };
        let number = world.add_medium(Box::new(Piecewise(shower)), properties, store);
        lattices[form as usize] = lattices[form as usize].or(number.zip(reach));
    }
    world.showers = first..world.media.len();
    for (form, lattice) in PrecipitationForm::ALL.into_iter().zip(lattices) {
        if lattice.is_some()
            || form == PrecipitationForm::Rain && falling.is_dripping() && world.view.steradians().is_some()
        {
            let kind = kind::MEDIUM + world.delta_m.len() as u32;
            world.near_precipitation.push(NearPrecipitation { form, kind, lattice });
            world.add_scatterer(&MediumProperties::white(scatterer(form), 1.0, 0.0, 0.0), store);
        }
    }
}

/// It comes in the same gusts as blowing snow.
pub fn add_blowing_dust(world: &mut World, frame: &Frame, dust: &Dust, store: &mut Store) {
    let falling = &Precipitation { variation: 1.0, seed: dust.seed, ..frame.precipitation.clone() };
    let (floor_m, world_from_tracing) = (world.ground_m, world.world_from_tracing);
    let inputs = ShowerInputs { falling, floor_m, noise: Noise::shared(store), roofs: None, world_from_tracing };
    let gusts = inputs.streaming(dust.height_m, dust.motion.downwind_deg, land(world, frame, store));
    let (scatterer, majorant_per_m) =
        (Scatterer::HenyeyGreenstein { g: DUST_G }, extinction_per_m(dust.visibility_m) * gusts.peak);
    let white = MediumProperties::white(scatterer, majorant_per_m, gusts.pieces.length_m, gusts.shell.top_m);
    let properties =
        MediumProperties { albedo: albedo_of_colour(dust.colour, DUST_G), is_haze: true, is_veil: true, ..white };
    world.add_medium(Box::new(Piecewise(gusts)), properties, store);
}

/// The terrain around the camera.
fn land(world: &World, frame: &Frame, store: &mut Store) -> Option<Arc<FogFloor>> {
    let (terrain, centre_m) = (frame.set.terrain.as_ref()?, frame.map_centre_m(LAND_STEP_M));
    Some(store.get(&(centre_m, world.ground_m, terrain), || FogFloor::of_land(centre_m, world.ground_m, Some(terrain))))
}

/// Each with its form, its nominal extinction, and how far from the camera its particles are drawn singly.
fn showers(
    world: &World,
    frame: &Frame,
    sources: &[PrecipitationSource],
    store: &mut Store,
) -> Vec<(Shower, PrecipitationForm, f32, Option<Reach>)> {
    let (falling, set, World { view, world_from_tracing, .. }) = (&frame.precipitation, &frame.set, world);
    let forms: Vec<PrecipitationForm> = PrecipitationForm::ALL
        .into_iter()
        .filter(|&form| !sources.is_empty() && falling.extinction_per_m(form) > 0.0)
        .collect();
    // Spray is thrown up by the rain that lands here, which a shower's edge or a clearing may keep off.
    let overhead = Shell::new([0.0; 2], DVec2::ZERO, world_from_tracing).level::<Scalar>(view.position().into());
    let landing: f32 = sources.iter().map(|source| source.nominal_share(overhead)).sum();
    let raised: Vec<Raised> = falling.raised(landing.min(1.0)).collect();
    if forms.is_empty() && raised.is_empty() {
        return Vec::new();
    }
    let roofs = (!set.parts.is_empty()).then(|| {
        let (objects, centre_m) = (objects(world.level, set, store), frame.map_centre_m(ROOFS_STEP_M));
        store.get(&(centre_m, &set.parts), || Roofs::new(centre_m, &objects))
    });
    let land = if raised.is_empty() { None } else { land(world, frame, store) };
    let inputs = ShowerInputs {
        falling,
        floor_m: world.ground_m,
        noise: Noise::shared(store),
        roofs,
        world_from_tracing: *world_from_tracing,
    };
    let [width, height] = frame.settings.size;
    let count = (PARTICLES_PER_PIXEL * width as f32 * height as f32).clamp(PARTICLES[0], PARTICLES[1]);
    let fallen = forms.into_iter().map(|form| {
        let reach = view.steradians().map(|sr| Reach::new(falling, form, count, sr, view.pixel_radians()));
        let own = |source: &PrecipitationSource| {
            if form == PrecipitationForm::Hail { source.of_hail() } else { source.clone() }
        };
        let mut shower = inputs.falling(
            form,
            &sources.iter().map(own).collect::<Vec<_>>(),
            reach.map(|reach| (view.position(), reach)),
        );
        shower.zone_map =
            falling.zones[form as usize].as_ref().map(|zones| ZoneMap::new(zones, world_from_tracing, store));
        (shower, form, falling.extinction_per_m(form), reach)
    });
    fallen
        .chain(
            raised.iter().map(|raised| {
                (inputs.raised(raised.depth_m, land.clone()), raised.form, raised.extinction_per_m, None)
            }),
        )
        .collect()
}

/// The share of its nominal rate that a shower has in the open at a point of tracing space. It is 0 for any other
/// medium.
pub fn shower_share(medium: &MediumInstance, point: Vec3) -> f32 {
    let shower = (medium.medium.field() as &dyn Any).downcast_ref::<Shower>();
    shower.map_or(0.0, |shower| shower.share::<Scalar>(point.into(), Detail::fine()).get())
}
