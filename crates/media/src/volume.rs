//! The volumes that the user places.

use glam::{DAffine3, DQuat, DVec3};
use welkin_core::bake::Store;
use welkin_core::math::planet::altitude_m;
use welkin_core::noise::Noise;
use welkin_core::simd::{F, Simd, V3};
use welkin_frame::volume::grid::cube_points;
use welkin_frame::volume::{Shape, Volume};
use welkin_optics::phase::delta_m::Scatterer;
use welkin_trace::medium::{
    Analytic, Density, Detail, Homogeneous, Medium, MediumProperties, OrientedBox, RaySpan, Stepped,
};
use welkin_trace::world::World;

use crate::grid::GridVolume;
use crate::primitive::Primitive;
use crate::voxels::Voxels;

/// Two frames' worth of grids would take too much memory.
pub fn drop_unused_grids(volumes: &[Volume], store: &mut Store) {
    store.keep_only::<Voxels>(volumes.iter().filter_map(Volume::grid).map(|placed| &placed.grid));
}

pub fn add_volume(world: &mut World, volume: &Volume, store: &mut Store) {
    let (space, world_from_cube) = (world.world_from_tracing, volume.world_from_cube());
    let mut primitive = |[min_m, max_m]: [DVec3; 2], turn: Option<DQuat>| -> (_, _, Box<dyn Medium>) {
        let middle = DAffine3::from_translation(min_m.midpoint(max_m));
        let space = middle * DAffine3::from_quat(turn.unwrap_or_default().inverse()) * middle.inverse() * space;
        if turn.is_some() && volume.softness_m == 0.0 && volume.erosion.is_none() {
            let feature_m = (max_m - min_m).min_element() as f32 / 4.0;
            return (1.0, feature_m, Box::new(Analytic(SolidBox(OrientedBox::new(min_m, max_m, &space)))));
        }
        let shape = Primitive::new(volume, [min_m, max_m], turn.is_none(), || Noise::shared(store), &space);
        (1.0, shape.feature_m, Box::new(Stepped(shape)))
    };
    let (peak, feature_m, medium) = match &volume.shape {
        &Shape::Box { min_m, max_m, turn } => primitive([min_m, max_m], Some(turn)),
        &Shape::Sphere { centre_m, radius_m } => primitive([centre_m - radius_m, centre_m + radius_m], None),
        Shape::Grid(placed) => {
            let grid = GridVolume::new(placed, store.get(&placed.grid, || Voxels::new(&placed.grid)), &space);
            (placed.grid.peak(), grid.cell_m, Box::new(Stepped(grid)) as _)
        }
    };
    let corners_m = cube_points(2).map(|corner| altitude_m(world_from_cube.transform_point3(corner.as_dvec3())) as f32);
    let (scatterer, top_m) = (Scatterer::HenyeyGreenstein { g: volume.g }, corners_m.fold(f32::MIN, f32::max));
    let properties = MediumProperties {
        albedo: volume.albedo,
        emission_cd_m2: if world.emits { volume.emission_cd_m2 } else { [0.0; 3] },
        drift_m: volume.grid().map_or(DVec3::ZERO, |placed| placed.position_m),
        ..MediumProperties::white(scatterer, volume.extinction_per_m * peak, feature_m, top_m)
    };
    world.add_medium(medium, properties, store);
}

/// A box with hard edges and an even density.
struct SolidBox(OrientedBox);

impl Density for SolidBox {
    #[inline(always)]
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, _: F<S>, limit: F<S>) -> RaySpan<S> {
        self.0.span(origin, direction, limit)
    }

    #[inline(always)]
    fn at<S: Simd, const EXACT: bool>(&self, _: V3<S>, _: Detail<S>) -> (F<S>, F<S>) {
        (1.0.into(), 0.0.into())
    }
}

impl Homogeneous for SolidBox {
    #[inline(always)]
    fn segment<S: Simd>(&self, origin: V3<S>, direction: V3<S>, _: F<S>, limit_m: F<S>) -> (RaySpan<S>, F<S>) {
        (self.0.span(origin, direction, limit_m), 1.0.into())
    }
}
