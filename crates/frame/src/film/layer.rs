//! The names of layers (AOVs) and of their channels.

use std::fmt;

use arrayvec::ArrayString;
use serde::{Serialize, Serializer};

use crate::matte;

/// The parts that add up to the beauty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LightGroup {
    Sun,
    Moon,
    /// The environment, the stars and the airglow.
    Sky,
    Aurora,
    /// And towns.
    Lamps,
    Emission,
    Lightning,
    // Only the camera sees the rest.
    SunDisc,
    MoonDisc,
    Bolt,
    Bloom,
}

impl LightGroup {
    /// Those that light the scene for as long as the shutter is open.
    pub const STEADY: &[Self] = &[Self::Sun, Self::Moon, Self::Sky, Self::Aurora, Self::Lamps, Self::Emission];
}

/// Letters, digits and underscores, which every compositor takes in a channel's name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct CloudName(ArrayString<{ Self::LONGEST }>);

impl CloudName {
    /// With its prefix and a component, that is the 31 bytes that any reader of EXR allows.
    pub const LONGEST: usize = 23;
    pub const CONTRAILS: &str = "contrails";
    pub const DUST: &str = "dust";

    pub fn new(text: &str) -> Option<Self> {
        let is_plain = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        ArrayString::from(text).ok().filter(|_| is_plain).map(Self)
    }

    pub fn numbered(number: usize) -> Self {
        Self::new(&number.to_string()).expect("it is a few digits")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Beauty,
    Light(LightGroup),
    /// All the light of one of the keyed flashes.
    Flash(usize),
    Precipitation,
    /// Drops and frost on it.
    Lens,
    Clouds,
    /// One layer of cloud. Each comes with the clouds.
    Cloud(CloudName),
    Haze,
    Shadow,
    Depth,
    Normal,
    Albedo,
    Motion,
    Wetness,
    Snow,
    Cryptomatte,
    /// It comes with the haze.
    Transmittance,
    /// The motion's vectors.
    Backward,
    Forward,
    /// A pair of Cryptomatte's ranks.
    MatteRanks(usize),
    /// The part of the beauty that has no noise: discs, stars and the rest of what lies beyond the air. No file holds it.
    Backdrop,
    /// What a deep image is made from. No finished file holds it.
    Deep(DeepPart),
}

/// Parts of the beauty that lie at different depths. The rest of it is from the surfaces, and from space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeepPart {
    /// Its alpha is that of the veils too.
    Clouds,
    /// Rain, dust and the like.
    Veils,
    /// The drops and flakes that are drawn singly.
    Near,
    Air,
    /// It has only an alpha: the share of the pixel where they show.
    Surfaces,
}

impl DeepPart {
    pub const LIT: [Self; 4] = [Self::Clouds, Self::Veils, Self::Near, Self::Air];
}

const CLOUD_PREFIX: &str = "cloud_";
const FLASH_PREFIX: &str = "light_flash_";

impl Layer {
    /// Those that a user can ask for, each with its name.
    pub const CHOICES: [(Self, &str); 23] = [
        (Self::Light(LightGroup::Sun), "light_sun"),
        (Self::Light(LightGroup::Moon), "light_moon"),
        (Self::Light(LightGroup::Sky), "light_sky"),
        (Self::Light(LightGroup::Aurora), "light_aurora"),
        (Self::Light(LightGroup::Lamps), "light_lamps"),
        (Self::Light(LightGroup::Emission), "light_emission"),
        (Self::Light(LightGroup::Lightning), "light_lightning"),
        (Self::Light(LightGroup::SunDisc), "light_sun_disc"),
        (Self::Light(LightGroup::MoonDisc), "light_moon_disc"),
        (Self::Light(LightGroup::Bolt), "light_bolt"),
        (Self::Light(LightGroup::Bloom), "light_bloom"),
        (Self::Precipitation, "precipitation"),
        (Self::Lens, "lens"),
        (Self::Clouds, "clouds"),
        (Self::Haze, "haze"),
        (Self::Shadow, "shadow"),
        (Self::Depth, "depth"),
        (Self::Normal, "normal"),
        (Self::Albedo, "albedo"),
        (Self::Motion, "motion"),
        (Self::Wetness, "wetness"),
        (Self::Snow, "snow"),
        (Self::Cryptomatte, "cryptomatte"),
    ];

    const OTHERS: [(Self, &str); 10] = [
        (Self::Beauty, "beauty"),
        (Self::Transmittance, "transmittance"),
        (Self::Backward, "backward"),
        (Self::Forward, "forward"),
        (Self::Backdrop, "backdrop"),
        (Self::Deep(DeepPart::Clouds), "deep_clouds"),
        (Self::Deep(DeepPart::Veils), "deep_veils"),
        (Self::Deep(DeepPart::Near), "deep_near"),
        (Self::Deep(DeepPart::Air), "deep_air"),
        (Self::Deep(DeepPart::Surfaces), "deep_surfaces"),
    ];

    /// Whether it holds light, which a grade changes and which may be stored with loss.
    pub fn is_light(self) -> bool {
        matches!(
            self,
            Self::Beauty
                | Self::Light(_)
                | Self::Flash(_)
                | Self::Cloud(_)
                | Self::Precipitation
                | Self::Lens
                | Self::Haze
                | Self::Backdrop
                | Self::Deep(_)
        )
    }

    pub const fn channel(self, component: Component) -> ChannelName {
        ChannelName { layer: self, component }
    }

    pub fn rgb(self) -> [ChannelName; 3] {
        RGB.map(|component| self.channel(component))
    }

    fn parse(name: &str) -> Option<Self> {
        let number = |prefix| name.strip_prefix(prefix)?.parse().ok();
        let fixed = Self::CHOICES.iter().chain(&Self::OTHERS).find(|named| named.1 == name).map(|named| named.0);
        let cloud = name.strip_prefix(CLOUD_PREFIX).and_then(CloudName::new).map(Self::Cloud);
        fixed.or(cloud).or(number(FLASH_PREFIX).map(Self::Flash)).or(number(matte::LAYER).map(Self::MatteRanks))
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flash(number) => write!(out, "{FLASH_PREFIX}{number}"),
            Self::Cloud(name) => write!(out, "{CLOUD_PREFIX}{}", name.0),
            Self::MatteRanks(pair) => write!(out, "{}{pair:02}", matte::LAYER),
            _ => out.write_str(
                Self::CHOICES.iter().chain(&Self::OTHERS).find(|named| named.0 == *self).expect("it is named").1,
            ),
        }
    }
}

impl Serialize for Layer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Component {
    R,
    G,
    B,
    A,
    X,
    Y,
    Z,
    U,
    V,
}

pub const RGB: [Component; 3] = [Component::R, Component::G, Component::B];

impl Component {
    const ALL: [Self; 9] = [Self::R, Self::G, Self::B, Self::A, Self::X, Self::Y, Self::Z, Self::U, Self::V];

    pub fn letter(self) -> &'static str {
        ["R", "G", "B", "A", "X", "Y", "Z", "u", "v"][self as usize]
    }
}

/// In a file, the beauty's are bare letters, and the rest are `layer.letter`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChannelName {
    pub layer: Layer,
    pub component: Component,
}

impl ChannelName {
    /// The letter may be in either case.
    pub fn parse(name: &str) -> Option<Self> {
        let (layer, letter) =
            name.split_once('.').map_or((Some(Layer::Beauty), name), |(layer, letter)| (Layer::parse(layer), letter));
        Some(layer?.channel(Component::ALL.into_iter().find(|own| own.letter().eq_ignore_ascii_case(letter))?))
    }
}

impl fmt::Display for ChannelName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.layer {
            Layer::Beauty => out.write_str(self.component.letter()),
            layer => write!(out, "{layer}.{}", self.component.letter()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_read_back_and_no_other() {
        let fixed = Layer::CHOICES.iter().chain(&Layer::OTHERS).map(|named| named.0);
        for layer in fixed.chain([Layer::Flash(12), Layer::MatteRanks(2), Layer::Cloud(CloudName::numbered(3))]) {
            for name in Component::ALL.map(|component| layer.channel(component)) {
                assert_eq!(ChannelName::parse(&name.to_string()), Some(name));
            }
        }
        assert_eq!(Layer::MatteRanks(1).channel(Component::A).to_string(), "CryptoObject01.A");
        assert_eq!(["dept.Z", "depth.W", "light_flash_.R"].map(ChannelName::parse), [None; 3]);
    }
}
