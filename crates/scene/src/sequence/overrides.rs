//! What the command line changes about a file.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use welkin_frame::Quality;
use welkin_frame::film::Window;

use crate::input::{Diagnostics, Document, Instant, KeyPath, Mistake, Origin, key, parse_frames};

/// Each wins over the files. The named ones also win over `set`.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// Chooses the frames to render, and changes none of them.
    pub frames: Option<String>,
    /// Each is `dotted.key=YAML`. They are applied in order, and replace any track on their key.
    pub set: Vec<String>,
    pub size: Option<[u32; 2]>,
    pub crop: Option<Window>,
    pub quality: Option<Quality>,
    pub samples: Option<u32>,
    pub seed: Option<u32>,
    /// `all`, or names with commas between them.
    pub layers: Option<String>,
    pub is_deep: bool,
    pub out: Option<String>,
    /// Sets the date and the time of day to this moment, in whole seconds.
    pub now: Option<Timestamp>,
}

impl Overrides {
    /// The flags that say all this again, but for the frames and the present time.
    pub fn flags(&self) -> Vec<String> {
        let crop = self.crop.map(|Window { x, y, width, height }| format!("{x},{y},{width},{height}"));
        let named = self.render_keys().map(|(key, text)| (key.as_str(), text));
        let named = named.into_iter().chain([("crop", crop), ("out", self.out.clone())]);
        let set = self.set.iter().map(|assignment| format!("--set={assignment}"));
        set.chain(named.filter_map(|(name, text)| Some(format!("--{name}={}", text?))))
            .chain(self.is_deep.then(|| "--deep".into()))
            .collect()
    }

    /// Each has a flag of the same name.
    fn render_keys(&self) -> [(KeyPath, Option<String>); 5] {
        [
            (key!(Render, "size"), self.size.map(|[width, height]| format!("{width}x{height}"))),
            (key!(Render, "quality"), self.quality.map(|quality| format!("{quality:?}").to_lowercase())),
            (key!(Render, "samples"), self.samples.map(|samples| samples.to_string())),
            (key!(Render, "seed"), self.seed.map(|seed| seed.to_string())),
            (key!(Render, "layers"), self.layers.clone()),
        ]
    }

    pub(super) fn apply(&self, document: &mut Document, diagnostics: &mut Diagnostics) {
        for assignment in &self.set {
            document.apply_set(assignment, diagnostics);
        }
        if self.is_deep {
            document.apply_flag("--deep", key!("render.deep").as_str(), "true", diagnostics);
        }
        for (name, text) in self.render_keys() {
            if let Some(text) = text {
                document.apply_flag(&format!("--{name}"), &format!("render.{name}"), &text, diagnostics);
            }
        }
    }

    /// Comes after [`Self::apply`], which may change the time zone. Returns the assignments that it made.
    pub(super) fn apply_now(&self, document: &mut Document, diagnostics: &mut Diagnostics) -> Vec<String> {
        let Some(now) = self.now else { return Vec::new() };
        let zone: TimeZone = document.root().get(key!("location.time_zone")).read(Instant::ANY);
        let local = now.to_zoned_datetime(zone.clone());
        let mut formats = vec![(key!("location.date"), "%Y-%m-%d"), (key!("time_of_day"), "%H:%M:%S")];
        // When the clocks go back, a reading alone would name two moments.
        if zone.to_ambiguous_timestamp(local.datetime()).is_ambiguous() {
            formats.push((key!("location.time_zone"), "UTC%:z"));
        }
        let assignments: Vec<String> =
            formats.into_iter().map(|(key, format)| format!("{key}={}", local.strftime(format))).collect();
        assignments.iter().for_each(|assignment| document.apply_set(assignment, diagnostics));
        assignments
    }

    pub(super) fn frames(&self, diagnostics: &mut Diagnostics) -> Option<Arc<[i32]>> {
        diagnostics.check(&Origin::new("--frames"), "", parse_frames(self.frames.as_ref()?)).map(Arc::from)
    }

    /// The data window of an image of this size, from the corner of its overscan.
    pub(super) fn window(
        &self,
        [width, height]: [u32; 2],
        [left, top]: [u32; 2],
        diagnostics: &mut Diagnostics,
    ) -> Window {
        let Some(window) = self.crop else {
            return Window { x: 0, y: 0, width: width + 2 * left, height: height + 2 * top };
        };
        let fits = |start: u32, length: u32, side: u32| length > 0 && start.saturating_add(length) <= side;
        if !(fits(window.x, window.width, width) && fits(window.y, window.height, height)) {
            let Window { x, y, width: across, height: down } = window;
            let problem = format!("{x},{y},{across},{down} is not a part of the {width}x{height} image");
            let mistake = Mistake::new(problem, "give X,Y,WIDTH,HEIGHT in pixels from the top left");
            diagnostics.error(&Origin::new("--crop"), "", mistake);
        }
        Window { x: window.x.saturating_add(left), y: window.y.saturating_add(top), ..window }
    }
}
