//! From a point on a surface to the way that it scatters: the material, and then the weather on it.

use glam::{DVec3, Vec3, Vec3Swizzles};
use welkin_core::math::PLANET_RADIUS_M;
use welkin_core::noise::smooth::Place;
use welkin_core::record;
use welkin_core::simd::{F, M, Record, Simd, U, V2, V3};

use super::bsdf::{Behind, Bsdf};
use super::land::{self, Land, LandVertex};
use super::pattern::{self, SurfacePattern};
use super::ripples::ripples;
use super::water::{self, WaterSurface};
use super::weathering::{RAIN, SNOW, Weathering};
use super::{BsdfParams, ShadingPoint, snow, wet};
use crate::span::Span;

/// Glass that is rougher than this is frosted.
pub const CLEAR_ALPHA: f32 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub enum SurfaceKind {
    Object,
    /// The level ground too.
    Land,
    Water,
    Trees,
    /// On an object.
    Snow,
}

record! {
    /// What a back end finds at a hit. Directions are in world space, and normals are on the side that is seen.
    pub struct SurfacePoint {
        /// A [`SurfaceKind`].
        pub kind: U<S>,
        /// From the camera.
        pub position_m: V3<S>,
        /// Toward the viewer.
        pub view: V3<S>,
        pub time: F<S>,
        pub smooth_normal: V3<S>,
        /// On an object: in metres that move with it, and the normal in the same space.
        pub own_m: V3<S>,
        pub own_normal: V3<S>,
        /// On the land: its spur, its woods, the snow's depth, and its height with that.
        pub site: [F<S>; 4],
        /// An object's, before its pattern, which is a [`SurfacePattern`]. Of the ground and of trees, only the colour counts.
        pub params: BsdfParams<S>,
        pub pattern: U<S>,
        pub pattern_scale: F<S>,
        /// The material's caps on wetness and snow.
        pub caps: [F<S>; 2],
        /// The cosines from its true normal to where the rain and the snow came from. They are negative where it is sheltered.
        pub facings: [F<S>; 2],
        pub is_thin: M<S>,
        pub is_inside: M<S>,
        /// Its mirror is no sharper than this.
        pub least_alpha: F<S>,
    }
}

record! {
    pub struct Shading {
        pub bsdf: Bsdf<S>,
        /// The normal of a crystal of snow, or zero.
        pub crystal: V3<S>,
        /// How wet it is, and its cover of snow.
        pub weathered: [F<S>; 2],
    }
}

/// All that shading needs of a frame. The code of whatever it lacks is left out of a GPU's shader.
#[derive(Clone, Default)]
pub struct Shader {
    /// The camera's place, and its altitude above the water.
    pub origin_m: DVec3,
    pub eye_m: f32,
    pub pixel_radians: f32,
    pub weathering: Weathering,
    /// With none, the ground is of one colour.
    pub land: Option<Land>,
    pub water: Option<WaterSurface>,
    pub has_parts: bool,
    pub has_patterns: bool,
    pub has_glass: bool,
    pub has_trees: bool,
}

impl<S: Simd> SurfacePoint<S> {
    /// In the open, at the end of a ray: its place and its direction.
    #[inline(always)]
    pub fn matt(kind: U<S>, [position_m, direction]: [V3<S>; 2], time: F<S>, normal: V3<S>, colour: V3<S>) -> Self {
        Self {
            kind,
            position_m,
            view: -direction,
            time,
            smooth_normal: normal,
            params: BsdfParams::lambertian(colour, normal),
            pattern_scale: 1.0.into(),
            caps: [1.0.into(); 2],
            is_thin: true.into(),
            ..Self::zero()
        }
    }

    #[inline(always)]
    fn is(&self, kind: SurfaceKind) -> M<S> {
        self.kind.eq(kind as u32)
    }
}

impl Shader {
    #[inline(always)]
    fn up<S: Simd>(&self, position_m: V3<S>) -> V3<S> {
        (position_m + (self.origin_m + DVec3::Y * PLANET_RADIUS_M).as_vec3()).normalize()
    }

    /// Toward where the rain and the snow came from.
    #[inline(always)]
    pub fn sources<S: Simd>(&self, position_m: V3<S>) -> [V3<S>; 2] {
        self.weathering.sources(Place::new(self.origin_m.xz(), position_m.xz()), self.up(position_m))
    }

    #[inline(always)]
    fn shading_point<S: Simd>(&self, hit: &SurfacePoint<S>) -> ShadingPoint<S> {
        let (up, is_object, own) = (self.up(hit.position_m), hit.is(SurfaceKind::Object), hit.own_m);
        let (x, y, z) = (hit.own_normal.x.abs(), hit.own_normal.y.abs(), hit.own_normal.z.abs());
        let (is_wall, faces_x) = (is_object & x.max(z).gt(y), x.gt(z));
        let on_object = V2::new(own.z.when(faces_x, own.x), own.y).when(is_wall, own.xz());
        let along = up.cross(hit.smooth_normal) * (-hit.own_normal.x).when(faces_x, hit.own_normal.z).signum();
        let offset = on_object.when(is_object, hit.position_m.xz());
        ShadingPoint {
            origin_m: self.origin_m,
            position_m: hit.position_m,
            flat_m: Place { origin: self.origin_m.xz(), has_origin: Some(!is_object), offset },
            flat_axes: [along.when(is_wall, Vec3::X.into()), up.when(is_wall, Vec3::Z.into())],
            normal: hit.smooth_normal,
            up,
            view: hit.view,
            footprint_m: hit.position_m.length() * self.pixel_radians + 1e-5,
        }
    }

    #[inline(always)]
    pub fn shade<S: Simd>(&self, hit: &SurfacePoint<S>) -> Shading<S> {
        let (point, weathering, is_water) = (self.shading_point(hit), &self.weathering, hit.is(SurfaceKind::Water));
        let (mut params, lasting) = self.dry(hit, &point);
        let marks = weathering.trails.marks(self.origin_m, hit.position_m);
        let ripples = ripples(&point, marks.wake, weathering);
        let [rain, snow] = self.reach(hit, lasting);
        let mut wetness = rain * weathering.amounts[RAIN];
        if let Some(water) = &self.water {
            let (p, zenith) = (hit.position_m, self.up(V3::<S>::splat(0.0)));
            let height_m = p.dot((zenith + point.up) * 0.5) + self.eye_m;
            let is_near = is_water | height_m.lt(water.waves.range_m()[1] + 0.05);
            if is_near.any() {
                let sea = water.undulation(&point, hit.time);
                params = water.bsdf_params(&point, sea, ripples).when(is_water, params);
                wetness = wetness.max((water.swash(height_m, &sea.0) * hit.caps[RAIN]).when(is_near & !is_water, 0.0));
            }
        }

        let is_flat = hit.is_thin | !params.transmission.gt(0.0);
        let sheet = U::from(Behind::Sheet as u32).when(params.alpha.gt(CLEAR_ALPHA), Behind::Passed as u32);
        let mut behind = sheet.when(is_flat, U::from(Behind::Air as u32).when(hit.is_inside, Behind::Glass as u32));
        let (is_glass, pressed) =
            (params.transmission.gt(0.5), marks.pressed.when(snow.gt(0.0) | lasting.gt(0.0), 0.0));
        let mut buried = lasting;
        if weathering.amounts[SNOW] > 0.0 {
            let cover = snow * weathering.amounts[SNOW] * snow::grip(point.level()) * (1.0 - pressed.max(0.0));
            buried = snow::patch(&point, cover, params.hollow).max(lasting);
        }
        let puddles = rain * weathering.puddles;
        let is_wet = buried.lt(1.0) & (wetness + puddles).gt(0.0);
        if weathering.amounts[RAIN] + weathering.puddles > 0.0 || self.water.is_some() && self.has_parts {
            let (is_soaked, is_beaded) = (is_wet & !is_glass, is_wet & is_glass);
            if is_soaked.any() {
                params = wet::soaked(params, &point, [wetness, puddles], ripples, weathering).when(is_soaked, params);
            }
            if self.has_glass && is_beaded.any() {
                let (slope, is_on) = wet::bead(&point, wetness, weathering);
                let bead = BsdfParams { normal: point.bumped(point.normal, slope), ior: water::IOR.into(), ..params };
                params = bead.when(is_beaded & is_on, params);
                behind = U::from(Behind::Sheet as u32).when(is_beaded & is_on & hit.is_thin, behind);
            }
        }
        let (is_snowy, mut crystal) = (buried.gt(0.0), V3::splat(0.0));
        if self.may_have_snow() && is_snowy.any() {
            params = snow::buried(params, &point, buried, pressed).when(is_snowy, params);
            crystal = snow::crystal(&point).when(is_snowy & buried.gt(0.9), crystal);
        }
        params.alpha = params.alpha.when(is_glass, params.alpha.max(hit.least_alpha));
        let weathered = [wetness.min(1.0) * (1.0 - buried), buried];
        Shading { bsdf: Bsdf::new(&params, hit.view, behind, point.normal), crystal, weathered }
    }

    fn may_have_snow(&self) -> bool {
        let has_terrain = self.land.as_ref().is_some_and(|land| land.terrain.is_some());
        has_terrain || self.weathering.amounts[SNOW] + self.weathering.snow_depth_m > 0.0
    }

    /// Before the weather, and with the cover of the snow that is there whatever the shelter.
    #[inline(always)]
    fn dry<S: Simd>(&self, hit: &SurfacePoint<S>, point: &ShadingPoint<S>) -> (BsdfParams<S>, F<S>) {
        /// Of the snow on land that has a height of its own.
        const COVERING_M: Span = Span(0.005, 0.025);

        let ([spur, woods, snow_m, top_m], is_land) = (hit.site, hit.is(SurfaceKind::Land));
        let (mut params, site) = (hit.params, LandVertex { height_m: top_m - snow_m, spur, woods });
        let drifted = COVERING_M.ramp(snow_m).when(site.height_m.gt(0.0), snow_m.gt(0.0).share());
        let mut lasting = drifted.when(is_land, hit.is(SurfaceKind::Snow).share());
        let is_bare = is_land & lasting.lt(1.0);
        if let Some(land) = &self.land
            && is_bare.any()
        {
            let (own, snow) = land.bsdf_params(point, site);
            (params, lasting) = (own.when(is_bare, params), lasting.max(snow).when(is_bare, lasting));
        }
        let is_tree = hit.is(SurfaceKind::Trees);
        if self.has_trees && is_tree.any() {
            params = land::foliage(params.colour, point).when(is_tree, params);
        }
        let is_patterned = hit.is(SurfaceKind::Object) & !hit.pattern.eq(SurfacePattern::Plain as u32);
        if self.has_patterns && is_patterned.any() {
            params = pattern::patterned(params, point, hit.pattern, hit.pattern_scale).when(is_patterned, params);
        }
        (params, lasting)
    }

    /// The shares of the open's rain and snow that a surface has.
    #[inline(always)]
    fn reach<S: Simd>(&self, hit: &SurfacePoint<S>, lasting: F<S>) -> [F<S>; 2] {
        /// A face that the fall only grazes gets this share, and all of it from this cosine.
        const GRAZED: Span = Span(0.45, 1.0);
        const FACING: Span = Span(0.0, 0.3);

        let mut shares = [F::from(0.0); 2];
        if self.weathering.is_dry() {
            return shares;
        }
        let (masked, is_open) =
            (self.weathering.caps(self.origin_m, hit.position_m), lasting.lt(1.0) & !hit.is(SurfaceKind::Water));
        for kind in [RAIN, SNOW] {
            let cap = hit.caps[kind].min(masked[kind]) * (1.0 / self.weathering.amounts[kind].max(1e-3));
            shares[kind] =
                GRAZED.mix(FACING.ramp(hit.facings[kind])).min(cap).when(is_open & !hit.facings[kind].lt(0.0), 0.0);
        }
        shares
    }
}
