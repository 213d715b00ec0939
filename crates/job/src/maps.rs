//! Maps of the ground as files.

use std::io::Cursor;
use std::path::Path;

use exr::meta::attribute::{AttributeValue, LineOrder};
use exr::prelude::{Encoding, Image, Layer, LayerAttributes, SpecificChannels, Vec2, WritableImage};
use image::{ImageBuffer, ImageFormat, Rgb};
use welkin_formats::exr::BOX_ATTRIBUTE;
use welkin_formats::pattern::Pattern;
use welkin_render::cpu::Overhead;

use crate::destination::DEFAULT_FOLDER;
use crate::files::{has_extension, is_folder};
use crate::replace::check_map;
use crate::{Event, JobError, Observer, ShotRenderer, check_cancelled, check_writable, write};

/// Red, green and blue are from the three shots, or all from the one.
pub fn export_maps(
    shots: &mut [ShotRenderer],
    map: Overhead,
    out: Option<&Path>,
    stem: &str,
    force: bool,
    observer: &dyn Observer,
) -> Result<(), JobError> {
    let frames = shots[0].sequence.frames().to_vec();
    let pattern = match out {
        Some(path) if has_extension(path, "exr") || has_extension(path, "png") => Pattern::parse(path),
        Some(path) if !is_folder(path) => {
            return Err(JobError::Usage(format!("a map cannot be called {}; end it in .exr or .png", path.display())));
        }
        folder => Pattern::numbered(folder.unwrap_or(Path::new(DEFAULT_FOLDER)), stem, "exr"),
    };
    if pattern.digits().is_none() && frames.len() > 1 {
        return Err(JobError::Usage(format!(
            "all {} maps would be written to one file; put #### in its name, or give one of --frames",
            frames.len()
        )));
    }
    let (inputs, paths) = (&shots[0].sequence.inputs().clone(), frames.iter().map(|&number| pattern.path(number)));
    check_writable(inputs, paths.clone())?;
    paths.filter(|_| !force).try_for_each(|path| check_map(&path))?;
    observer.event(Event::Planned { to_render: frames.len(), kept: 0 });
    for number in frames {
        observer.event(Event::Started { frame: number });
        let draw = |shot: &mut ShotRenderer| {
            let frame = shot.evaluate(number)?;
            check_cancelled(observer).map(|()| shot.renderer.overhead(&frame, map))
        };
        let (planes, path) = (shots.iter_mut().map(draw).collect::<Result<Vec<_>, _>>()?, pattern.path(number));
        let [width, height] = map.size;
        let rgb = |x: usize, y: usize| [0, 1, 2].map(|colour| planes[colour % planes.len()][y * width as usize + x]);
        let mut bytes = Cursor::new(Vec::new());
        if has_extension(&path, "png") {
            let image = ImageBuffer::from_fn(width, height, |x, y| {
                Rgb(rgb(x as usize, y as usize).map(|share| (share * 65_535.0).round() as u16))
            });
            write(inputs, &path, image.write_to(&mut bytes, ImageFormat::Png).map(|()| bytes.into_inner()))?;
        } else {
            let [low, high] = map.box_m;
            let corners = AttributeValue::Text(format!("{},{},{},{}", low.x, low.y, high.x, high.y).as_str().into());
            let attributes =
                LayerAttributes { other: [(BOX_ATTRIBUTE.into(), corners)].into(), ..LayerAttributes::default() };
            let encoding = Encoding { line_order: LineOrder::Increasing, ..Encoding::SMALL_LOSSLESS };
            let channels = SpecificChannels::rgb(|Vec2(x, y): Vec2<usize>| <(f32, f32, f32)>::from(rgb(x, y)));
            let image =
                Image::from_layer(Layer::new((width as usize, height as usize), attributes, encoding, channels));
            write(inputs, &path, image.write().non_parallel().to_buffered(&mut bytes).map(|()| bytes.into_inner()))?;
        }
        observer.event(Event::Wrote(&path));
        observer.event(Event::Finished);
    }
    Ok(())
}
