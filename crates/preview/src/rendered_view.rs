//! A film that a worker has made, and the colours in which its layer is shown.

use glam::{Vec3, Vec4};
use welkin_frame::Frame;
use welkin_frame::film::Component::{A, R, U, V, X, Y, Z};
use welkin_frame::film::{Film, Layer};

/// The scene value of the brightest data, which the view transform shows short of white.
const DATA_WHITE: f32 = 0.7;
/// The depth that is shown at half of that.
const HALF_DEPTH_M: f32 = 300.0;
/// No motion is mid-grey, and this much goes half way to black or to twice that.
const STILL_GREY: f32 = 0.18;
const HALF_MOTION_PIXELS: f32 = 2.0;
/// Divides a byte of a Cryptomatte id, to bring it under `DATA_WHITE`.
const ID_BYTE_SCALE: f32 = 400.0;

pub struct RenderedView {
    /// The id of the request whose camera it has, and whether all else in it is that request's too.
    pub request_id: u64,
    pub is_current: bool,
    pub film: Film,
    pub layer: Layer,
    /// Paths for each pixel. It is 0 in a moving view.
    pub samples: u32,
    pub notes: Vec<String>,
}

impl RenderedView {
    /// Grades the film.
    pub fn new(request_id: u64, frame: &Frame, mut film: Film) -> Self {
        frame.grade.apply(&mut film, frame.camera.projection);
        let layer = frame.settings.layers.first().copied().unwrap_or(Layer::Beauty);
        Self { request_id, is_current: true, film, layer, samples: 0, notes: Vec::new() }
    }

    pub fn answers(&self, request_id: u64) -> bool {
        self.is_current && self.request_id == request_id
    }

    /// Its layer's colour and alpha, by the pixel's number. A layer that has only an alpha is grey.
    pub fn pixels(&self) -> impl Fn(usize) -> Vec4 + Sync {
        let names = match self.layer {
            Layer::Depth => [Layer::Depth.channel(Z); 3],
            Layer::Normal => [X, Y, Z].map(|axis| Layer::Normal.channel(axis)),
            Layer::Motion => [Layer::Forward.channel(U), Layer::Forward.channel(V), Layer::Backward.channel(U)],
            Layer::Cryptomatte => [Layer::MatteRanks(0).channel(R); 3],
            layer => layer.rgb(),
        };
        let alpha = self.film.channel(self.layer.channel(A)).or(self.film.channel(Layer::Beauty.channel(A)));
        let [red, green, blue] = names.map(|name| self.film.channel(name).or(alpha));
        move |at| [red, green, blue, alpha].map(|values| values.map_or(1.0, |values| values[at])).into()
    }

    /// Brings data into the range of a picture.
    pub fn visible(&self, values: Vec3) -> Vec3 {
        match self.layer {
            Layer::Depth => DATA_WHITE * HALF_DEPTH_M / (values + HALF_DEPTH_M),
            Layer::Normal => DATA_WHITE / 2.0 * (values + 1.0),
            Layer::Motion => STILL_GREY * (1.0 + values / (values.abs() + HALF_MOTION_PIXELS)),
            Layer::Cryptomatte => {
                Vec3::from([0, 8, 16].map(|bit| f32::from((values.x.to_bits() >> bit) as u8) / ID_BYTE_SCALE))
            }
            _ => values,
        }
    }
}
