//! Rules between the keys of lightning and precipitation.

use std::collections::BTreeMap;

use super::Sequence;
use super::section_check::SectionCheck;
use crate::input::keys::Flash;
use crate::input::{Diagnostics, Instant, key};
use crate::weather::intensity::OVERCAST;

const MOST_ON_A_FRAME: usize = 16;
const LENGTHS_M: std::ops::RangeInclusive<f64> = 1.0..=1e6;

impl Sequence {
    pub(super) fn check_storm(&self, diagnostics: &mut Diagnostics) {
        let (root, mut counts) = (self.document.root(), BTreeMap::new());
        for (index, slot) in
            root.get(key!("events.lightning")).children().iter().enumerate().filter(|(_, slot)| slot.is_valid())
        {
            let mut item = SectionCheck { path: format!("events.lightning[{index}]"), slot, diagnostics };
            let keys: Flash = slot.read(Instant::ANY);
            if keys.from_m.zip(keys.to_m).is_some_and(|(from_m, to_m)| !LENGTHS_M.contains(&from_m.distance(to_m))) {
                item.refuse(
                    key!(Flash, "to_m"),
                    "a bolt must be from 1 m to 1,000 km long",
                    "move an end, or leave one out",
                );
            }
            if keys.color == Some([0.0; 3]) {
                item.warn(key!(Flash, "color"), "a black flash gives no light", "give it a hue, or remove it");
            }
            let Some(frame) = keys.frame else {
                item.refuse_whole("it has no frame", "give the frame on which it strikes");
                continue;
            };
            let count = counts.entry(frame).or_insert(0);
            *count += 1;
            if *count == MOST_ON_A_FRAME + 1 {
                item.refuse(
                    key!(Flash, "frame"),
                    &format!("frame {frame} has more than {MOST_ON_A_FRAME} flashes"),
                    "spread them over more frames",
                );
            }
            // A leader is on its way before its frame, and later strokes come after it.
            let outside = f64::from(frame) - f64::from(frame.clamp(self.range[0], self.range[1]));
            if root.get(key!("frames")).origin.is_some() && self.shot.duration_s(outside.abs()) > 1.0 {
                let problem = format!(
                    "frame {frame} is outside the shot, which runs from {} to {}",
                    self.range[0], self.range[1]
                );
                item.warn(key!(Flash, "frame"), &problem, "move the flash, or lengthen frames");
            }
        }

        let mut scene = SectionCheck { path: String::new(), slot: root, diagnostics };
        let intensity = root.get(key!("weather.intensity"));
        let may_fall = self.has_own_weather() || scene.has(key!("weather.precipitation.rate_mm_h"));
        if !may_fall
            && intensity.keyed_frames().is_empty()
            && intensity.read::<Option<f64>>(Instant::ANY) <= Some(OVERCAST)
        {
            let keys =
                key!(["weather.precipitation.hail", "weather.precipitation.form", "weather.precipitation.virga"]);
            scene.warn_unused(&keys, "while weather.intensity is 0.4 or less, as nothing falls");
        }
    }
}
