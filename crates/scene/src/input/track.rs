//! Values that change from keyframe to keyframe.

/// A moment of shot time, as a frame and a part of a frame before or after it.
///
/// The frame is kept apart so that the whole of its shutter falls on the same side of a cut.
#[derive(Clone, Copy, Debug)]
pub struct Instant {
    pub frame: i32,
    pub offset: f64,
}

impl Instant {
    /// For reading a key that takes no track, or where any of its values will do.
    pub const ANY: Self = Self::of_frame(0);

    pub const fn of_frame(frame: i32) -> Self {
        Self { frame, offset: 0.0 }
    }

    /// Belongs to the frame before it.
    pub fn between_frames(time: f64) -> Self {
        Self { frame: time.floor() as i32, offset: time - time.floor() }
    }

    pub fn in_frames(self) -> f64 {
        f64::from(self.frame) + self.offset
    }
}

/// The way from a keyframe to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ease {
    Linear,
    Step,
    Smooth,
    /// The handles x1, y1, x2 and y2, as in CSS's `cubic-bezier`.
    Bezier([f64; 4]),
}

#[derive(Clone, Debug)]
pub struct Keyframe {
    pub frame: i32,
    pub value: Vec<f64>,
    pub ease: Ease,
}

/// A moment that comes every day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SunTime {
    pub is_sunrise: bool,
    pub offset_s: f64,
}

/// A track whose keyframes are tied to the sun. It becomes a [`Track`] once the story's clock is known.
#[derive(Clone, Debug)]
pub struct SunTiedTrack {
    pub times: Vec<SunTime>,
    /// With a keyframe for each of the times.
    pub track: Track,
}

/// Which two of a day's times a frame lies between, and its share of the way.
pub type SunInterval = ([usize; 2], f64);

impl SunTiedTrack {
    /// `frames` rise, and there is at least one.
    pub fn on_frames(&self, frames: &[i32], mut between: impl FnMut(&[SunTime], i32) -> SunInterval) -> Track {
        let (mut keyframes, limits) = (Vec::<Keyframe>::new(), self.track.limits);
        for &frame in frames {
            let ([from, to], share) = between(&self.times, frame);
            let ends = [(0, from), (1, to)].map(|(frame, at)| Keyframe { frame, ..self.track.keyframes[at].clone() });
            let leg = Track { keyframes: ends.into(), limits };
            let value = leg.components(Instant::between_frames(share));
            if matches!(&keyframes[..], [.., a, b] if a.value == value && b.value == value) {
                keyframes.pop();
            }
            let ease = if leg.keyframes[0].ease == Ease::Step { Ease::Step } else { Ease::Linear };
            keyframes.push(Keyframe { frame, value, ease });
        }
        Track { keyframes, limits }
    }
}

/// Holds its first value before its first keyframe, and its last after its last.
#[derive(Clone, Debug)]
pub struct Track {
    /// At least one, by rising frame.
    pub keyframes: Vec<Keyframe>,
    /// The key's range, which a Bézier curve might otherwise overshoot.
    pub limits: [f64; 2],
}

impl Track {
    /// At a time in frames.
    pub fn at(&self, component: usize, time: f64) -> f64 {
        self.sample(component, Instant::between_frames(time))
    }

    pub(super) fn components(&self, instant: Instant) -> Vec<f64> {
        (0..self.keyframes[0].value.len()).map(|component| self.sample(component, instant)).collect()
    }

    pub(crate) fn sample(&self, component: usize, instant: Instant) -> f64 {
        let time = instant.in_frames();
        let next = self.keyframes.partition_point(|keyframe| f64::from(keyframe.frame) <= time);
        let from = &self.keyframes[next.saturating_sub(1)];
        let Some(to) = self.keyframes.get(next).filter(|_| next > 0) else { return from.value[component] };
        let (a, b, frames) = (from.value[component], to.value[component], f64::from(to.frame - from.frame));
        let t = (time - f64::from(from.frame)) / frames;
        let value = match from.ease {
            Ease::Step if to.frame <= instant.frame => b,
            Ease::Step => a,
            Ease::Linear => a + (b - a) * t,
            Ease::Smooth => {
                let [leave, arrive] = [next - 1, next].map(|index| self.slope(index, component) * frames);
                a + (b - a) * t * t * (3.0 - 2.0 * t) + t * (1.0 - t) * (leave * (1.0 - t) - arrive * t)
            }
            Ease::Bezier(handles) => a + (b - a) * bezier(handles, t),
        };
        value.clamp(self.limits[0], self.limits[1])
    }

    /// The slope per frame at a keyframe that keeps the cubics on both sides monotone (Fritsch and Butland 1984).
    /// The curve comes to rest at the ends, at turning points and beside a step.
    fn slope(&self, index: usize, component: usize) -> f64 {
        let around = index.checked_sub(1).and_then(|first| self.keyframes.get(first..first + 3));
        let Some([before, here, after]) = around else { return 0.0 };
        let (left, right) = (f64::from(here.frame - before.frame), f64::from(after.frame - here.frame));
        let slope_in = (here.value[component] - before.value[component]) / left;
        let slope_out = (after.value[component] - here.value[component]) / right;
        if slope_in * slope_out <= 0.0 || before.ease == Ease::Step || here.ease == Ease::Step {
            return 0.0;
        }
        3.0 * (left + right) / ((left + 2.0 * right) / slope_in + (2.0 * left + right) / slope_out)
    }
}

/// The curve's y at `x`. With both handles' x in 0 to 1, x rises along the curve, so bisection finds the place.
fn bezier([x1, y1, x2, y2]: [f64; 4], x: f64) -> f64 {
    let cubic = |p1: f64, p2: f64, s: f64| 3.0 * s * (1.0 - s) * (p1 * (1.0 - s) + p2 * s) + s * s * s;
    let (mut s, mut step) = (0.0, 0.5);
    for _ in 0..50 {
        if cubic(x1, x2, s + step) <= x {
            s += step;
        }
        step *= 0.5;
    }
    cubic(y1, y2, s)
}
