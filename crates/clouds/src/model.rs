//! What every cloud that rays step through has in common.

use welkin_core::bake::Store;
use welkin_core::color::{Rgb, Spectrum};
use welkin_core::simd::{F, Simd, V3};
use welkin_frame::cloud::CloudLayer;
use welkin_frame::volume::albedo_of_colour;
use welkin_frame::volume::dust::DUST_G;
use welkin_optics::phase::Particles;
use welkin_optics::phase::delta_m::Scatterer;
use welkin_trace::medium::shell::Shell;
use welkin_trace::medium::{Density, Detail, MarchSample, MediumProperties, RaySpan, Stepped};
use welkin_trace::world::World;

use crate::footprint::Footprint;
use crate::properties;
use crate::site::Site;

/// What the tracker must know of a model before it samples it.
#[derive(Clone)]
pub struct Envelope {
    pub shell: Shell,
    /// Bounds it in x and z, unless it wraps the planet.
    pub site: Option<Site>,
    /// The extinction where the density is 1.
    pub majorant_per_m: f32,
    /// The longest marching step that resolves its shapes.
    pub feature_m: f32,
    /// As in [`MediumProperties`].
    pub is_veil: bool,
}

impl Envelope {
    pub fn new(shell: Shell, majorant_per_m: f32, feature_m: f32) -> Self {
        Self { shell, site: None, majorant_per_m, feature_m, is_veil: false }
    }
}

pub trait CloudModel: Send + Sync + 'static {
    fn envelope(&self) -> &Envelope;

    /// At a point in level coordinates, where a pixel is `footprint_m` wide. Its skip is sure if `EXACT`, or else very likely.
    fn sample<S: Simd, const EXACT: bool>(&self, level: V3<S>, footprint_m: F<S>, detail: Detail<S>) -> MarchSample<S>;

    #[inline(always)]
    fn shell(&self) -> &Shell {
        &self.envelope().shell
    }

    /// Narrows the part of a ray that is within the shell.
    #[inline(always)]
    fn clip<S: Simd>(&self, span: RaySpan<S>) -> RaySpan<S> {
        match &self.envelope().site {
            Some(site) => site.clip(span),
            None => span,
        }
    }
}

/// A model, at the level of detail that one camera calls for.
pub struct InView<M>(pub M, pub Footprint);

/// The media of one layer, which shadow one another in full.
pub struct LayerMedia<'a> {
    pub world: &'a mut World,
    pub store: &'a mut Store,
    pub layer: &'a CloudLayer,
    first: u32,
}

impl<'a> LayerMedia<'a> {
    pub fn new(world: &'a mut World, layer: &'a CloudLayer, store: &'a mut Store) -> Self {
        Self { first: world.media.len() as u32, world, store, layer }
    }

    /// For a part of the layer that has a description of its own.
    pub fn of_part<'b>(&'b mut self, layer: &'b CloudLayer) -> LayerMedia<'b> {
        LayerMedia { world: self.world, store: self.store, layer, first: self.first }
    }

    pub fn add(&mut self, model: impl CloudModel, particles: Particles) {
        self.add_of(model, Scatterer::Cloud(particles), Spectrum::ONE);
    }

    /// `colour` is what it reflects where it is thick.
    pub fn add_dust(&mut self, model: impl CloudModel, colour: Rgb) {
        self.add_of(model, Scatterer::HenyeyGreenstein { g: DUST_G }, albedo_of_colour(colour, DUST_G));
    }

    fn add_of(&mut self, model: impl CloudModel, scatterer: Scatterer, albedo: Spectrum) {
        let &Envelope { majorant_per_m, feature_m, is_veil, .. } = model.envelope();
        let properties = MediumProperties {
            scatterer,
            albedo,
            majorant_per_m,
            is_veil,
            owner: Some(self.first),
            ..properties(self.layer, feature_m, model.shell().top_m)
        };
        let footprint = if self.layer.has_all_detail { Footprint::default() } else { Footprint::of(&self.world.view) };
        let medium = Stepped(InView(model, footprint));
        self.world.add_medium(Box::new(medium), properties, self.store);
    }
}

impl<M: CloudModel> InView<M> {
    /// A ray may dip under the shell, and come up into it again.
    #[inline(always)]
    fn sample<S: Simd, const EXACT: bool>(&self, p: V3<S>, detail: Detail<S>) -> MarchSample<S> {
        let level = self.0.shell().level(p);
        let (sample, below_m) =
            (self.0.sample::<S, EXACT>(level, self.1.at(p), detail), self.0.shell().bottom_m - level.y);
        MarchSample {
            density: sample.density.when(!below_m.gt(0.0), 0.0),
            clear_m: sample.clear_m.max(below_m),
            ..sample
        }
    }
}

impl<M: CloudModel> Density for InView<M> {
    #[inline(always)]
    fn span<S: Simd>(&self, origin: V3<S>, direction: V3<S>, time: F<S>, limit: F<S>) -> RaySpan<S> {
        self.0.clip(self.0.shell().span(origin, direction, time, limit))
    }

    #[inline(always)]
    fn at<S: Simd, const EXACT: bool>(&self, p: V3<S>, detail: Detail<S>) -> (F<S>, F<S>) {
        let sample = self.sample::<S, EXACT>(p, detail);
        (sample.density, sample.clear_m)
    }

    #[inline(always)]
    fn march<S: Simd>(&self, p: V3<S>, detail: Detail<S>) -> MarchSample<S> {
        self.sample::<S, false>(p, detail)
    }
}
