//! Passes a film's beauty through Open Image Denoise.

use crate::film::{BACKDROP, Film};
use crate::oidn::{Oidn, OidnError};

const COLOURS: [&str; 3] = ["R", "G", "B"];

/// The network takes stars and a small sun for fireflies, and removes nearly all of their light. So the backdrop is
/// taken out for it, and then put back.
pub fn denoise(oidn: &Oidn, film: &mut Film) -> Result<(), OidnError> {
    let pixels = |names: [&str; 3]| -> Vec<[f32; 3]> {
        let [red, green, blue] = names.map(|name| film.channel(name).expect("the back end made it for this"));
        red.iter().zip(green).zip(blue).map(|((&r, &g), &b)| [r, g, b]).collect()
    };
    let (mut noisy, backdrop) = (pixels(COLOURS), pixels(BACKDROP));
    for (value, backdrop) in noisy.as_flattened_mut().iter_mut().zip(backdrop.as_flattened()) {
        *value = (*value - backdrop).max(0.0);
    }
    oidn.denoise(&mut noisy, film.window.width as usize)?;

    for channel in &mut film.channels {
        if let Some(colour) = COLOURS.iter().position(|name| *name == channel.name) {
            channel.values =
                noisy.iter().zip(&backdrop).map(|(pixel, backdrop)| pixel[colour] + backdrop[colour]).collect();
        }
    }
    Ok(())
}
