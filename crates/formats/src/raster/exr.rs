//! The picture in an OpenEXR file, among whatever layers and parts it has.

use std::io::Cursor;

use ::exr::block::reader::ChunksReader;
use ::exr::meta::attribute::{AttributeValue, Chromaticities, EnvironmentMap, SampleType};
use ::exr::meta::header::Header;
use ::exr::prelude::{Vec2, f16};

use super::space::{AP0, ImageSpace};
use super::{Raster, SizeLimit, unreadable};
use crate::error::{ReadError, quoted};

/// What programs call the finished picture, best first. The last two are Blender's.
const BEAUTIES: [&str; 7] = ["", "rgba", "rgb", "beauty", "c", "composite.combined", "combined"];

struct Layer {
    part: usize,
    name: String,
    /// For each band, its place among the part's channels.
    channels: Vec<usize>,
}

pub fn decode(bytes: &[u8], limit: SizeLimit) -> Result<Raster, ReadError> {
    let reader = ::exr::block::read(Cursor::new(bytes), false).map_err(unreadable)?;
    let Layer { part, channels, .. } = picture(reader.headers())?;
    let header = reader.headers()[part].clone();
    let window = header.shared_attributes.display_window;
    limit.check([header.layer_size.0, header.layer_size.1])?;
    let [width, height] = limit.check([window.size.0, window.size.1])?;

    // What the data window leaves of the display window is missing, and what lies beyond it is overscan.
    let (bands, corner) = (channels.len(), header.own_attributes.layer_position);
    let mut values = vec![f32::NAN; width * height * bands];
    let wanted = reader.filter_chunks(false, |_, _, block| block.layer == part && block.level == Vec2(0, 0));
    let read = wanted.map_err(unreadable)?.decompress_sequential(false, |_, block| {
        for line in block.lines(&header.channels) {
            let Some(band) = channels.iter().position(|&channel| channel == line.location.channel) else { continue };
            let left = line.location.position.0 as i64 + i64::from(corner.0) - i64::from(window.position.0);
            let y = line.location.position.1 as i64 + i64::from(corner.1) - i64::from(window.position.1);
            let samples: Result<Vec<f32>, _> = match header.channels.list[line.location.channel].sample_type {
                SampleType::F16 => line.read_samples().map(|sample| sample.map(f16::to_f32)).collect(),
                SampleType::F32 => line.read_samples().collect(),
                SampleType::U32 => line.read_samples().map(|sample| sample.map(|whole: u32| whole as f32)).collect(),
            };
            for (x, sample) in (left..).zip(samples?) {
                if (0..width as i64).contains(&x) && (0..height as i64).contains(&y) {
                    values[(y as usize * width + x as usize) * bands + band] = sample;
                }
            }
        }
        Ok(())
    });
    read.map_err(unreadable)?;
    Ok(Raster {
        space: space(&header),
        white_cd_m2: header.own_attributes.white_luminance.filter(|white| white.is_finite() && *white > 0.0),
        is_latlong: header.own_attributes.environment_map.map(|map| map == EnvironmentMap::LatitudeLongitude),
        ..Raster::of_floats([width, height], bands, values)
    })
}

fn space(header: &Header) -> Result<ImageSpace, ReadError> {
    let attribute = |name: &str| {
        let mut all = header.own_attributes.other.iter().chain(&header.shared_attributes.other);
        all.find(|(own, _)| *own == name).map(|(_, value)| value)
    };
    let named = match attribute("colorInteropID") {
        _ if attribute("acesImageContainerFlag") == Some(&AttributeValue::I32(1)) => Some(Ok(ImageSpace::linear(AP0))),
        Some(AttributeValue::Text(id)) => ImageSpace::of_interop_id(&id.to_string()),
        _ => None,
    };
    let of_primaries = |Chromaticities { red, green, blue, white }| {
        ImageSpace::linear([red, green, blue, white].map(|xy| [xy.0, xy.1]))
    };
    named.unwrap_or(Ok(header.shared_attributes.chromaticities.map_or(ImageSpace::REC_709, of_primaries)))
}

/// Each group of channels that is a colour or a grey.
fn layers(part: usize, header: &Header) -> Vec<Layer> {
    let names: Vec<String> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let names: Vec<(&str, &str)> = names.iter().map(|name| name.rsplit_once('.').unwrap_or(("", name))).collect();
    let mut groups = std::collections::BTreeMap::<&str, Vec<usize>>::new();
    names.iter().enumerate().for_each(|(channel, (group, _))| groups.entry(group).or_default().push(channel));
    let layer = |(group, members): (&str, Vec<usize>)| {
        let find = |spellings: &[&str]| {
            members.iter().copied().find(|&at| spellings.iter().any(|own| own.eq_ignore_ascii_case(names[at].1)))
        };
        let alpha = find(&["A", "alpha"]);
        let colour: Option<Vec<usize>> =
            [["R", "red"], ["G", "green"], ["B", "blue"]].iter().map(|own| find(own)).collect();
        let others: Vec<usize> = members.iter().copied().filter(|&channel| Some(channel) != alpha).collect();
        let channels = match (colour, &others[..]) {
            (Some(colour), _) => colour.into_iter().chain(alpha).collect(),
            (None, []) => members.clone(),
            (None, [grey]) => [*grey].into_iter().chain(alpha).collect(),
            _ if find(&["X", "RY"]).is_none() => [find(&["Y"])?].into_iter().chain(alpha).collect(),
            _ => return None,
        };
        let of_part = header.own_attributes.layer_name.as_ref().filter(|_| group.is_empty());
        Some(Layer { part, name: of_part.map_or(group.into(), ToString::to_string), channels })
    };
    groups.into_iter().filter_map(layer).collect()
}

fn picture(headers: &[Header]) -> Result<Layer, ReadError> {
    let flat = headers.iter().enumerate().filter(|(_, header)| !header.deep);
    let mut layers: Vec<Layer> = flat.flat_map(|(part, header)| layers(part, header)).collect();
    let rank = |layer: &Layer| {
        let name = layer.name.to_lowercase();
        let is_called = |beauty: &&str| name == *beauty || name.ends_with(&format!(".{beauty}"));
        let is_bare = layer.part == 0 && !headers[0].channels.list[layer.channels[0]].name.to_string().contains('.');
        (layer.channels.len() < 3, BEAUTIES.iter().position(is_called).unwrap_or(BEAUTIES.len()), !is_bare)
    };
    let best = layers.iter().map(rank).min();
    layers.retain(|layer| Some(rank(layer)) == best);
    let fix = "save the layer that you want alone, as R, G and B or as one channel";
    match &layers[..] {
        [] => Err(ReadError::new("it has no flat layer of red, green and blue, or of one channel", fix)),
        [_] => Ok(layers.remove(0)),
        _ => {
            let names: Vec<String> = layers.iter().take(8).map(|layer| quoted(&layer.name)).collect();
            Err(ReadError::new(format!("any of its layers {} may be the picture", names.join(", ")), fix))
        }
    }
}
