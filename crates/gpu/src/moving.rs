//! The pictures of a moving view. Each is traced from the latest bakes with the present camera, so it waits for neither them nor
//! the overlay.

use std::sync::Arc;
use std::time::Instant;

use glam::{UVec2, Vec4};
use welkin_core::progress::Progress;
use welkin_frame::Frame;
use welkin_frame::film::{Channel, Component, Film, Layer, Window};
use welkin_optics::camera::Camera;
use welkin_render::overlay::Overlay;
use welkin_render::temporal::{Samples, TemporalUpsampler, Viewpoint};

use crate::accumulator::{Accumulator, Resolved};
use crate::baker::BakedFrame;
use crate::dispatch::{DispatchRecord, SUM_QUADS};
use crate::fidelity::HURRIED;
use crate::upload::Framing;
use crate::{GpuError, GpuRenderer};

#[derive(Default)]
pub struct MovingView {
    upsampler: TemporalUpsampler,
    /// What the last picture left out or made coarser.
    pub notes: Vec<String>,
}

impl MovingView {
    /// Whether it can show a frame. Layers, holdouts and masked views need the CPU's rays for each pixel.
    pub fn suits(baked: &BakedFrame) -> bool {
        baked.frame.settings.layers.is_empty() && !baked.frame.set.has_holdouts() && !baked.world.view.is_masked()
    }

    /// Returns the seconds that did not depend on the size.
    pub fn trace(
        &mut self,
        renderer: &mut GpuRenderer,
        baked: &Arc<BakedFrame>,
        camera: &Camera,
        size: [u32; 2],
    ) -> Result<f32, GpuError> {
        let (device, framing) = (&renderer.device, Framing { camera, size, filter: baked.frame.settings.filter });
        let blocks = (UVec2::from(size) + 1) / 2;
        if u64::from(blocks.element_product()) * u64::from(16 * SUM_QUADS) > device.budget.buffer_bytes {
            return Err(GpuError::OutOfMemory);
        }
        let start = Instant::now();
        let uploaded = renderer.uploader.upload(device, &renderer.baker, Arc::clone(baked), &framing)?;
        let upload_s = start.elapsed().as_secs_f32();
        let dispatch = DispatchRecord {
            size: blocks,
            span: 2.0,
            shift: self.upsampler.turn().as_vec2() - 0.5,
            // The upsampling is filter enough.
            filter_scale: 0.0,
            seed: self.upsampler.pictures(),
            ..DispatchRecord::default()
        };
        let mut sum: Option<Resolved> = None;
        for (pass, bound) in uploaded.baked.passes.iter().zip(&uploaded.bound_worlds) {
            let mut accumulator = Accumulator::new(device, HURRIED.dispatch(&uploaded.baked, pass, dispatch), &[]);
            accumulator.primary_pass(device, bound, 1, &Progress::new(&|_| true, [0.0, 1.0]))?;
            let own = accumulator.resolve(
                device,
                &renderer.resolve_pipelines,
                HURRIED.filter_rounds(&accumulator.dispatch),
                false,
            )?;
            match &mut sum {
                Some(sum) => sum.light.iter_mut().zip(own.light).for_each(|(sum, more)| *sum += more),
                None => sum = Some(own),
            }
        }
        let Resolved { light, cover, distances_m, .. } = sum.expect("there is a steady pass");
        self.upsampler.add(Viewpoint::new(camera, size), &Samples::new(blocks.into(), &light, &cover, distances_m));
        self.notes = uploaded.notes.iter().cloned().collect();
        Ok(upload_s)
    }

    /// Of the last picture that was traced, if there is one.
    pub fn film(&self, baked: &BakedFrame, overlay: Option<&Overlay>) -> Option<Film> {
        let (viewpoint, pixels) = self.upsampler.picture()?;
        let (mut pixels, [width, height]) = (pixels.to_vec(), viewpoint.extent().as_uvec2().into());
        overlay.inspect(|overlay| overlay.lay_over(&mut pixels, viewpoint));
        let (Frame { environment, .. }, gain) = (&baked.frame, 1.0 / baked.white_cd_m2);
        let unbacked = f32::from(baked.world.sky.is_none() && !environment.is_seen());
        let (scales, offsets) = (Vec4::new(gain, gain, gain, -unbacked).to_array(), Vec4::W.to_array());
        let channel = |(part, component): (usize, Component)| Channel {
            name: Layer::Beauty.channel(component),
            values: pixels.iter().map(|pixel| pixel.as_ref()[part] * scales[part] + offsets[part]).collect(),
        };
        let channels =
            [Component::R, Component::G, Component::B, Component::A].into_iter().enumerate().map(channel).collect();
        Some(Film {
            window: Window { x: 0, y: 0, width, height },
            white_luminance: baked.white_cd_m2,
            channels,
            deep: Vec::new(),
        })
    }
}
