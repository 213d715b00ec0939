//! Times the pictures of a moving view, with no window.

use std::time::Instant;

use welkin_core::simd::SimdChoice;
use welkin_frame::film::Layer;
use welkin_job::{JobError, gpu};
use welkin_scene::sequence::{FreeCamera, Sequence};

use crate::display::display_image;
use crate::rendered_view::RenderedView;
use crate::shot::LoadedShot;
use crate::view::{AdaptiveResolution, ViewState};

/// Pictures in which the shader is compiled and the size settles, and those that are then timed.
const PICTURES: [u32; 2] = [12, 24];

/// The camera pans and climbs. That is timed once with the size adapting, as in the window, and once at the full size.
pub fn measure(sequence: Sequence, simd: SimdChoice) -> Result<serde_json::Value, JobError> {
    let (mut renderer, number, size) = (gpu::start(simd)?, sequence.frames()[0], sequence.size());
    let (start, shot) = (sequence.free_camera(number), LoadedShot::new(sequence));
    let mut time = |mut resolution: AdaptiveResolution, [untimed, timed]: [u32; 2]| {
        let (mut clock, mut traced) = (Instant::now(), size);
        for picture in 0..untimed + timed {
            if picture == untimed {
                clock = Instant::now();
            }
            let step = f64::from(picture);
            let camera = FreeCamera {
                azimuth_deg: start.azimuth_deg + step,
                position_m: start.position_m + glam::DVec3::Y * step,
                ..start
            };
            let (film, notes) = resolution.draw(
                &mut renderer,
                &ViewState { shot: shot.clone(), number, camera: Some(camera), size, layer: Layer::Beauty },
            )?;
            traced = [film.window.width, film.window.height];
            display_image(
                &RenderedView { request_id: 0, film, layer: Layer::Beauty, samples: 0, notes }.into(),
                0.0,
                None,
            );
        }
        Ok::<_, JobError>(
            serde_json::json!({"seconds": clock.elapsed().as_secs_f64() / f64::from(timed), "traced_size": traced}),
        )
    };
    let (adapting, full) =
        (time(AdaptiveResolution::new(true), PICTURES)?, time(AdaptiveResolution::new(false), [1, 4])?);
    Ok(serde_json::json!({"adapter": renderer.adapter(), "adapting": adapting, "full_size": full}))
}
