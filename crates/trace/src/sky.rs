//! The air, with its tables.

use std::sync::Arc;

use glam::Vec3;
use welkin_core::bake::Store;
use welkin_core::color::{Rgb, Spectrum};
use welkin_core::math::planet::{self, Chord, FAR_M, RADIUS_M};
use welkin_core::simd::{F, Level, Scalar, Simd, V3};
use welkin_optics::atmosphere::skylight::Skylight;
use welkin_optics::atmosphere::sunlight::TransmittanceTable;
use welkin_optics::atmosphere::{Air, AirDensities, Atmosphere, TOP_M};

pub struct Sky {
    pub air: Air,
    pub sunlight: Arc<TransmittanceTable>,
    pub skylight: Arc<Skylight>,
    pub ground_m: f32,
}

impl Sky {
    pub fn new(level: Level, atmosphere: &Atmosphere, ground_m: f32, albedo: Rgb, store: &mut Store) -> Self {
        let air = Air::new(atmosphere);
        let sunlight = store.get(&(&air, ground_m), || TransmittanceTable::new(level, &air, ground_m));
        let solve = || Skylight::new(level, &air, &sunlight, ground_m, Spectrum::reflectance(albedo));
        Self { skylight: store.get(&(&air, ground_m, albedo), solve), air, sunlight, ground_m }
    }

    /// The place in the sunlight table of a ray to space. From above the air, it is where the ray enters.
    #[inline(always)]
    pub fn place<S: Simd>(&self, origin: V3<S>, direction: V3<S>) -> [F<S>; 2] {
        let enter = Chord::new(origin, direction).crossings(TOP_M).0;
        let origin = origin + direction * enter.max(0.0).when(enter.lt(FAR_M), 0.0);
        let altitude = planet::altitude(origin);
        let mu = planet::from_centre(origin).dot(direction) / (altitude + RADIUS_M);
        self.sunlight.place(altitude, mu.when(enter.lt(FAR_M), 1.0))
    }

    /// No band's extinction is higher anywhere.
    pub fn majorant_per_m(&self) -> f32 {
        let densest = AirDensities::<Scalar>::at((self.ground_m - 10.0).into()).0.map(F::get);
        self.air.extinction([densest[0], densest[1], 1.0]).0.into_iter().fold(0.0, f32::max)
    }

    /// Along a ray to space. The planet is left to the caller.
    pub fn transmittance(&self, origin: Vec3, direction: Vec3) -> Spectrum {
        let [x, y] = self.place::<Scalar>(origin.into(), direction.into());
        self.sunlight.read(x.get(), y.get())
    }
}

#[cfg(test)]
mod tests {
    use welkin_core::simd::SimdChoice;

    use super::*;

    #[test]
    fn the_tables_are_baked_again_only_when_the_air_itself_changes() {
        let mut store = Store::default();
        let mut skylight = |ozone_du, airglow, refraction| {
            let atmosphere = Atmosphere {
                aerosol_optical_depth: 0.1,
                angstrom_exponent: 1.0,
                aerosol_albedo: 0.9,
                aerosol_g: 0.7,
                ozone_du,
                refraction,
                airglow,
            };
            Sky::new(SimdChoice::Auto.into(), &atmosphere, 0.0, [0.1; 3], &mut store).skylight
        };
        let first = skylight(300.0, 1.0, 1.0);
        assert!(Arc::ptr_eq(&first, &skylight(300.0, 2.0, 0.5)));
        assert!(!Arc::ptr_eq(&first, &skylight(310.0, 1.0, 1.0)));
    }
}
