//! The flashes of any frame: those that are keyed, and those that a storm makes by itself.

use glam::{DVec2, DVec3, Vec3Swizzles};
use welkin_core::sampling::{Random, key};
use welkin_core::zone::Outline;
use welkin_frame::film::Layer;
use welkin_frame::lightning::{Bolt, BoltKind, LEAD_S, LIFE_S};

use super::Sequence;
use super::lightning_placement::FlashPlacement;
use crate::input::keys::{Flash, Scene, Weather};
use crate::input::{Instant, key};

/// A storm flashes at most once in each of these.
const SLOT_S: f64 = 0.25;
/// The slots in three days.
const MAX_SLOTS: usize = 1 << 20;
/// A flash takes no time, so a shutter that takes none would never see one.
const LEAST_SHUTTER_DEG: f64 = 10.0;

/// Of a storm's own flashes: the least energy, the most that chance adds, and the share that is put in view.
const MIN_ENERGY: f64 = 0.4;
const ENERGY_SPREAD: f64 = 0.9;
const IN_VIEW_SHARE: f64 = 0.6;
/// A region's flash needs a spot with more than this share of its weather, found within so many tries.
const MIN_REGION_SHARE: f32 = 0.7;
const MAX_SPOT_TRIES: u32 = 64;
/// Equally likely numbers of return strokes. Most real flashes have several.
const STROKE_COUNTS: [u32; 8] = [1, 1, 2, 3, 3, 4, 4, 5];

/// [`Bolt::readable_m`] of each kind, from afar in clear air. They are chosen to show without burning the view out.
const GROUND_READABLE_M: f32 = 520.0;
const CLOUD_READABLE_M: f32 = 300.0;
const HIDDEN_READABLE_M: f32 = 700.0;
/// A bolt is dimmed by this for each radian that it roughly spans. Its length counts up to the first distance, and
/// the second is added to its range, which keeps the angle finite.
const DIMMING_PER_RADIAN: f32 = 1.5;
const MAX_LIGHTING_LENGTH_M: f64 = 3000.0;
const RANGE_PADDING_M: f64 = 300.0;
/// It is also dimmed by the optical depth of so much rain and fog, up to a limit.
const VEIL_LENGTH_M: f32 = 500.0;
const MAX_VEIL_DEPTH: f32 = 1.5;

struct ScheduledFlash {
    /// The frame of its first stroke.
    first: i32,
    keys: Flash,
    placement: FlashPlacement,
    /// Its place among the keyed flashes.
    number: Option<usize>,
}

impl Sequence {
    /// Those that shine while the shutter is open, each with the frame of its first stroke.
    pub(super) fn flashes(&self, scene: &Scene, frame: i32) -> Vec<(i32, Bolt)> {
        let half_s = self.shot.duration_s(scene.camera.shutter_deg.max(LEAST_SHUTTER_DEG) / 720.0);
        let since_s = |first: i32| self.shot.duration_s(f64::from(frame) - f64::from(first));
        let span = [-LIFE_S - half_s, LEAD_S + half_s].map(|s| f64::from(frame) + s / self.shot.duration_s(1.0));
        let shining = |strike: ScheduledFlash| {
            let bolt = self.bolt(&strike, [since_s(strike.first) - half_s, since_s(strike.first) + half_s]);
            (bolt.shone(1.0) > 0.0).then_some((strike.first, bolt))
        };
        self.strikes(span).into_iter().filter_map(shining).collect()
    }

    /// Those whose first strokes fall between two times in frames, in order, each over its whole life.
    pub fn bolts(&self, span: [f64; 2]) -> Vec<(i32, Bolt)> {
        let mut bolts: Vec<_> =
            self.strikes(span).iter().map(|strike| (strike.first, self.bolt(strike, [-LEAD_S, LIFE_S]))).collect();
        bolts.sort_by_key(|bolt| bolt.0);
        bolts
    }

    /// Those of `events.lightning` that are near enough to a frame to have a handle, each with its place in that list.
    #[cfg(feature = "editing")]
    pub(super) fn nearby_bolts(&self, frame: i32) -> Vec<(usize, Bolt)> {
        const REACH_FRAMES: f64 = 12.0;

        self.strikes([-REACH_FRAMES, REACH_FRAMES].map(|side| f64::from(frame) + side))
            .iter()
            .filter_map(|strike| Some((strike.number?, self.bolt(strike, [-LEAD_S, LIFE_S]))))
            .collect()
    }

    /// The frames of the first strokes between two times in frames, in order.
    pub fn flash_frames(&self, span: [f64; 2]) -> Vec<i32> {
        let mut frames: Vec<i32> = self.strikes(span).iter().map(|strike| strike.first).collect();
        frames.sort_unstable();
        frames
    }

    fn strikes(&self, [from, to]: [f64; 2]) -> Vec<ScheduledFlash> {
        let (root, now, mut strikes) = (self.document.root(), Instant::ANY, Vec::<ScheduledFlash>::new());
        let is_within = |first: &i32| (from..=to).contains(&f64::from(*first));
        for (number, slot) in root.get(key!("events.lightning")).children().iter().enumerate() {
            if let Some(first) = slot.get(key!(Flash, "frame")).read::<Option<i32>>(now).filter(is_within) {
                // Flashes on one frame differ, and those on other frames can come and go.
                let twins = strikes.iter().filter(|strike| strike.first == first).count() as u32;
                let keys: Flash = slot.read(now);
                let keys = Flash { seed: keys.seed.or(Some(key([first as u32, twins]))), ..keys };
                strikes.push(ScheduledFlash { first, keys, placement: FlashPlacement::InView, number: Some(number) });
            }
        }
        if self.has_own_weather() || root.get(key!("weather.lightning_per_minute")).has_value() {
            let slot = |time: f64| (self.shot.weather_s(Instant::between_frames(time)) / SLOT_S).floor() as i64;
            let seed = root.get(key!("weather")).read::<Weather>(now).lightning_seed;
            for slot in (slot(from - 0.5)..=slot(to + 0.5)).take(MAX_SLOTS) {
                let places = 0..=self.timeline.regions.len();
                strikes.extend(
                    places
                        .filter_map(|place| self.unkeyed(slot, seed, place))
                        .filter(|strike| is_within(&strike.first)),
                );
            }
        }
        strikes
    }

    /// Place 0 is around the camera, and the others are the regions.
    fn unkeyed(&self, slot: i64, seed: u32, place: usize) -> Option<ScheduledFlash> {
        let name = key([seed, slot as u32]).wrapping_add(place as u32);
        let mut random = Random::keyed([name, 4]);
        let mut unit = || f64::from(random.between(0.0, 1.0));
        let first = self.shot.frames_at((slot as f64 + unit()) * SLOT_S).round().clamp(-2e8, 2e8) as i32;
        let weather_field = self.weather_field(Instant::of_frame(first));
        if unit() >= weather_field.states().nth(place)?.lightning_per_minute * SLOT_S / 60.0 {
            return None;
        }
        // Three in four stay in the cloud (Boccippio et al., Mon. Weather Rev. 129, 2001).
        let kind = [BoltKind::Ground, BoltKind::Ground, BoltKind::Cloud]
            .get((8.0 * unit()) as usize)
            .copied()
            .unwrap_or(BoltKind::Hidden);
        let keys = Flash {
            frame: Some(first),
            kind,
            from_m: None,
            to_m: None,
            strokes: None,
            energy: (MIN_ENERGY + ENERGY_SPREAD * unit()) as f32,
            physical: false,
            color: None,
            branching: 1.0,
            seed: Some(name),
        };
        let mut placement = if unit() < IN_VIEW_SHARE { FlashPlacement::InView } else { FlashPlacement::Around };
        if let Some((outline, _)) = place.checked_sub(1).map(|region| &weather_field.regions[region]) {
            let [low, high] = outline.bounds_m(0.0).map(|corner| corner.as_dvec2());
            let mut spots = (0..MAX_SPOT_TRIES).map(|_| low + (high - low) * DVec2::new(unit(), unit()));
            placement = FlashPlacement::Over(spots.find(|spot_m| outline.share(spot_m.as_vec2()) > MIN_REGION_SHARE)?);
        }
        // A region that lies over the spot has its own.
        let is_covered = |(outline, _): &(Outline, _)| {
            let [from_m, to_m] = self.ends_m(first, &keys, placement);
            outline.share(from_m.midpoint(to_m).xz().as_vec2()) > 0.5
        };
        (!weather_field.regions[place..].iter().any(is_covered)).then_some(ScheduledFlash {
            first,
            keys,
            placement,
            number: None,
        })
    }

    fn bolt(
        &self,
        &ScheduledFlash { first, ref keys, placement, number }: &ScheduledFlash,
        shutter_s: [f64; 2],
    ) -> Bolt {
        let seed = keys.seed.unwrap_or_default();
        let [from_m, to_m] = match (keys.from_m, keys.to_m) {
            (Some(from_m), Some(to_m)) => [from_m, to_m],
            _ => self.ends_m(first, keys, placement),
        };
        Bolt {
            kind: keys.kind,
            from_m,
            to_m,
            has_roots: keys.kind == BoltKind::Ground && keys.from_m.is_none(),
            branching: keys.branching,
            seed,
            strokes: keys.strokes.unwrap_or(STROKE_COUNTS[key([seed, 5]) as usize % STROKE_COUNTS.len()]),
            energy: keys.energy,
            readable_m: (!keys.physical).then(|| self.readable_m(first, keys.kind, [from_m, to_m])),
            colour: keys.color,
            shutter_s,
            layer: number.map(Layer::Flash).filter(|layer| self.output.layers.contains(layer)),
        }
    }

    /// A bolt lights more of the view the nearer and the longer it is, and the thicker the rain.
    fn readable_m(&self, first: i32, kind: BoltKind, [from_m, to_m]: [DVec3; 2]) -> f32 {
        let scene = self.scene(first);
        let eye_m = self.camera_pose(Instant::of_frame(first)).position_m;
        let nearness = (from_m.distance(to_m).min(MAX_LIGHTING_LENGTH_M)
            / (eye_m.distance(from_m.midpoint(to_m)) + RANGE_PADDING_M)) as f32;
        let veil = (VEIL_LENGTH_M * self.extinction_per_m(&scene, first)).min(MAX_VEIL_DEPTH);
        let usual_m = match kind {
            BoltKind::Ground => GROUND_READABLE_M,
            BoltKind::Cloud | BoltKind::Crawler => CLOUD_READABLE_M,
            BoltKind::Hidden => HIDDEN_READABLE_M,
        };
        usual_m / ((1.0 + DIMMING_PER_RADIAN * nearness) * (1.0 + veil))
    }
}
