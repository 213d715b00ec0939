//! What is to be drawn, and at what size a moving view can keep up.

use std::sync::Arc;

use glam::{DQuat, DVec2};
use welkin_core::math::planet;
use welkin_frame::film::{Layer, Window};
use welkin_frame::{Denoiser, Frame};
use welkin_optics::camera::{Below, Camera, Gate, Pose, Projection};
use welkin_scene::sequence::FreeCamera;

use crate::shot::LoadedShot;

/// Seconds for a moving picture: on a GPU, and on a software driver.
const BUDGETS_S: [f32; 2] = [1.0 / 60.0, 1.0 / 10.0];
/// No moving picture has fewer.
const LEAST_PIXELS: f32 = 192.0 * 108.0;
/// The most budgets that a slow upload may earn the tracing.
const MOST_BUDGETS: f32 = 4.0;
/// Bounds on one picture's spare time over its own, so that one odd picture does not throw the size. Within the second pair the
/// size stays, as a change blurs what the pictures have built up.
const SPARES: [f32; 2] = [0.25, 2.0];
const STEADY_SPARES: [f32; 2] = [0.75, 1.4];
/// The top view looks down from so far above the highest cloud, and from no lower than the second.
const HEADROOM_M: [f32; 2] = [1500.0, 9000.0];

/// A map with north up, unless `location.north_yaw_deg` turns that.
#[derive(Clone, Copy, PartialEq)]
pub struct TopView {
    pub centre_m: DVec2,
    pub width_m: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Eye {
    Shot,
    Free(FreeCamera),
    Top(TopView),
}

impl Eye {
    /// Changes the shot's camera into this one. `frame` is the latest that is known, for its clouds.
    pub fn aim(self, camera: &mut Camera, frame: &Frame) {
        camera.gate.pixel_aspect = 1.0;
        match self {
            Self::Shot => {}
            Self::Free(free) => free.shoot(camera),
            Self::Top(TopView { centre_m, width_m }) => {
                let tops_m = frame.clouds.iter().flat_map(|layer| {
                    let heroes = layer.heroes.iter().map(|hero| hero.raise_m + hero.height_m);
                    heroes.chain([layer.thickness_m]).map(|height_m| layer.base_m + height_m + HEADROOM_M[0])
                });
                let position_m = planet::at_altitude(centre_m, tops_m.fold(HEADROOM_M[1], f32::max).into());
                let pose = Pose {
                    position_m,
                    world_from_camera: DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2),
                    ..camera.poses[1]
                };
                let (projection, gate) =
                    (Projection::Orthographic, Gate { shift: DVec2::ZERO, pixel_aspect: 1.0, widening: 1.0 });
                *camera =
                    Camera { projection, poses: [pose; 3], width_m, lens: None, gate, below: Below::Ground, ..*camera };
            }
        }
    }
}

#[derive(Clone)]
pub struct ViewState {
    pub shot: Arc<LoadedShot>,
    pub number: i32,
    pub eye: Eye,
    /// On the screen.
    pub size: [u32; 2],
    pub layer: Layer,
}

impl PartialEq for ViewState {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shot, &other.shot)
            && (self.number, self.eye, self.size, self.layer) == (other.number, other.eye, other.size, other.layer)
    }
}

impl ViewState {
    /// With this share of its width and height.
    pub fn scaled_size(&self, scale: f32) -> [u32; 2] {
        self.size.map(|side| ((side as f32 * scale).round() as u32).max(1))
    }

    /// From the shot's own frame.
    pub fn framed(&self, mut frame: Frame, scale: f32) -> Frame {
        let (settings, [width, height]) = (&mut frame.settings, self.scaled_size(scale));
        (settings.size, settings.window) = ([width, height], Window { x: 0, y: 0, width, height });
        (settings.layers, settings.denoiser) =
            ([self.layer].into_iter().filter(|&layer| layer != Layer::Beauty).collect(), Denoiser::Builtin);
        settings.layers.extend(matches!(self.layer, Layer::Cloud(_)).then_some(Layer::Clouds));
        let mut neighbours = (self.layer == Layer::Motion).then(|| self.shot.sequence.neighbours_of(self.number));
        let mut camera = frame.camera.clone();
        let cameras = neighbours.iter_mut().flatten().map(|other| &mut other.camera);
        cameras.chain([&mut camera]).for_each(|camera| self.eye.aim(camera, &frame));
        frame.grade.lens.take_if(|_| matches!(self.eye, Eye::Top(_)));
        Frame { camera, neighbours, ..frame }
    }

    pub fn frame(&self, scale: f32) -> Frame {
        self.framed(self.shot.sequence.frame(self.number), scale)
    }
}

/// Makes moving views each as large as the time allows.
pub struct AdaptiveResolution {
    /// `None` holds the full size.
    pixels: Option<f32>,
}

impl AdaptiveResolution {
    pub fn new(adapts: bool) -> Self {
        Self { pixels: adapts.then_some(LEAST_PIXELS) }
    }

    pub fn scale(&self, view: &ViewState) -> f32 {
        self.pixels.map_or(1.0, |pixels| (pixels / (view.size[0] * view.size[1]) as f32).sqrt().min(1.0))
    }

    /// A picture of this size took so long, of which `fixed_s` did not depend on the size.
    pub fn adapt(&mut self, [width, height]: [u32; 2], seconds: f32, fixed_s: f32, is_software: bool) {
        let budget_s = BUDGETS_S[usize::from(is_software)];
        let spare = (budget_s - fixed_s).max(fixed_s.min(MOST_BUDGETS * budget_s)) / (seconds - fixed_s);
        if !(STEADY_SPARES[0]..STEADY_SPARES[1]).contains(&spare) {
            let pixels = (width * height) as f32 * spare.clamp(SPARES[0], SPARES[1]).sqrt();
            self.pixels = self.pixels.map(|_| pixels.max(LEAST_PIXELS));
        }
    }
}
