//! Brings pixels into the range that a file can hold.

use half::f16;
use welkin_frame::film::{Film, Layer, LightGroup, RGB};

use super::header::{Compression, DWAA_MAX, Storage, fits_half};

const HALF_MAX: f32 = f16::MAX.to_f32_const();

/// Returns how many values were NaN or infinite. Left in, each would spread through every blur in a comp.
pub fn zero_non_finite(film: &mut Film) -> usize {
    let values = film.channels.iter_mut().flat_map(|channel| &mut channel.values);
    values.filter(|value| !value.is_finite()).map(|value| *value = 0.0).count()
}

/// Gives each value exactly what the file will hold. A pixel too bright for that is dimmed whole, as clipping its
/// channels one by one would change its hue. Returns the share of the beauty's R + G + B that the dimming removed.
pub fn fit_range(film: &mut Film, storage: Storage) -> f64 {
    let most = match storage {
        Storage { compression: Compression::Dwaa, .. } => DWAA_MAX,
        Storage { half: true, .. } => HALF_MAX,
        _ => return 0.0,
    };
    let (mut beauty, mut total, mut lost) = (film.beauty(), 0.0, 0.0);
    for pixel in &mut beauty {
        let (kept, light) = (most / pixel.max_element().max(most), pixel.abs().as_dvec3().element_sum());
        total += light;
        lost += light * f64::from(1.0 - kept);
        *pixel *= kept;
    }
    if lost > 0.0 {
        // The disc's own layer has floats, and keeps what the beauty loses.
        let disc: Vec<_> = film
            .channels
            .iter()
            .enumerate()
            .filter(|(_, channel)| channel.name.layer == Layer::Light(LightGroup::SunDisc))
            .map(|(at, channel)| (at, channel.clone()))
            .collect();
        film.set_beauty(&beauty, None);
        disc.into_iter().for_each(|(at, channel)| film.channels[at] = channel);
    }
    for channel in &mut film.channels {
        if storage.half && fits_half(channel) {
            channel.values.iter_mut().for_each(|value| *value = f16::from_f32(value.clamp(-most, most)).to_f32());
        } else if storage.compression == Compression::Dwaa
            && channel.name.layer.is_light()
            && RGB.contains(&channel.name.component)
        {
            channel.values.iter_mut().for_each(|value| *value = value.clamp(-most, most));
        }
    }
    if lost > 0.0 { lost / total } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use welkin_frame::film::{Channel, Window};

    const HALF: Storage = Storage { half: true, compression: Compression::Zip };

    fn two_pixels(first: [f32; 3], second: [f32; 3]) -> Film {
        let channels = [0, 1, 2].map(|c| Channel { name: Layer::Beauty.rgb()[c], values: vec![first[c], second[c]] });
        Film {
            window: Window { x: 0, y: 0, width: 2, height: 1 },
            white_luminance: 1.0,
            channels: channels.into(),
            deep: Vec::new(),
        }
    }

    fn pixel(film: &Film, at: usize) -> Vec<f32> {
        film.channels.iter().map(|channel| channel.values[at]).collect()
    }

    #[test]
    fn a_pixel_past_the_top_keeps_its_hue_and_its_loss_is_told() {
        let mut film = two_pixels([4.0 * HALF_MAX, 2.0 * HALF_MAX, HALF_MAX], [0.5, 0.25, 1.0]);
        let lost = fit_range(&mut film, HALF);
        assert_eq!(pixel(&film, 0), [HALF_MAX, HALF_MAX / 2.0, HALF_MAX / 4.0]);
        assert_eq!(pixel(&film, 1), [0.5, 0.25, 1.0]);
        assert!((lost - 0.75).abs() < 1e-4, "{lost}");
        assert_eq!(fit_range(&mut film, HALF), 0.0);
    }

    #[test]
    fn only_non_finite_values_are_zeroed() {
        let mut film = two_pixels([f32::NAN, 1.0, f32::INFINITY], [-1.0, f32::MAX, 0.0]);
        assert_eq!(zero_non_finite(&mut film), 2);
        assert_eq!([pixel(&film, 0), pixel(&film, 1)], [[0.0, 1.0, 0.0], [-1.0, f32::MAX, 0.0]]);
    }
}
