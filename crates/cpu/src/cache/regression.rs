//! A cell's light as a linear function of the features. It is a ridge regression whose prior is the fit of the wider cells, so a
//! cell departs from those only as far as its records are believable.

use std::array::from_fn;

use welkin_core::color::Spectrum;

use super::moments::Moments;
use super::{FEATURES, Features};

/// The relative variance of one record, before any are seen, and the records that the wider cells' estimate of it is worth.
const FIRST_VARIANCE: f32 = 1.0;
const VARIANCE_RECORDS: f32 = 100.0;
/// Keeps the fit of noiseless records well posed.
const LEAST_VARIANCE: f32 = 0.01;
const LEAST_RIDGE: f32 = 5e-4;

/// Where one level has detail the next will too, with this share of its variance.
const PERSISTENCE: f32 = 0.8;
/// A departure is believed, however unlikely, once it is well past so many standard errors.
const SIGNIFICANT: f32 = 2.5;
/// For the widest cell, whose prior is no slope at all.
const FIRST_SLOPE: f32 = 60.0;
/// Slopes grow with the mean, but by no more than this from one level to the next.
const MOST_GAIN: f32 = 1.3;
/// They are also expected to change by this share of themselves, so that a dark cell can shed those of a bright one.
const SLOPE_DRIFT: f32 = 0.1;
/// Over the mean of a cell's own records or of the wider cells, whichever is less. Its own may hold one stray path.
const DARKEST_PREDICTION: f32 = 0.3;

type Slopes = [Spectrum; FEATURES];

/// The standard deviations by which a cell is expected to differ from the wider ones.
#[derive(Clone, Copy)]
pub struct Prior {
    /// Of its mean, relative to that. The fit's noise comes to about as much.
    pub departure: f32,
    /// Of each slope, over the former.
    pub slope: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Fit {
    intercept: Spectrum,
    slopes: Slopes,
    /// At its mean features, over all bands.
    mean: f32,
    /// Of its records.
    weight: f32,
    /// Of one record, relative to the mean.
    variance: f32,
    /// The square of its relative departure from the wider cells.
    detail: f32,
}

impl Fit {
    #[inline(always)]
    pub fn at(&self, features: &Features) -> Spectrum {
        (self.intercept + dot(&self.slopes, features)).map(|band| band.max(0.0))
    }

    /// A weighted mean, in which each also counts by its records. Otherwise nearly empty cells would drain their neighbours' light.
    pub fn blend<'a>(fits: impl Iterator<Item = (&'a Self, f32)>) -> Option<Self> {
        let (mut mean, mut total) = (Self::default(), 0.0);
        for (fit, weight) in fits {
            let weight = weight * fit.weight + f32::MIN_POSITIVE;
            total += weight;
            let share = weight / total;
            mean = Self {
                intercept: mean.intercept.lerp(fit.intercept, share),
                slopes: from_fn(|feature| mean.slopes[feature].lerp(fit.slopes[feature], share)),
                mean: mean.mean + (fit.mean - mean.mean) * share,
                weight: total,
                variance: mean.variance + (fit.variance - mean.variance) * share,
                detail: mean.detail + (fit.detail - mean.detail) * share,
            };
        }
        (total > 0.0).then_some(mean)
    }

    pub fn new(moments: &Moments, parent: Option<Self>, prior: Prior) -> Self {
        let weight = moments.weight();
        let (observed, centre) = (moments.found / (moments.expected + 1e-30), moments.features.map(|sum| sum / weight));
        let slope = if parent.is_some() { prior.slope } else { FIRST_SLOPE };
        let parent = parent.unwrap_or(Self { intercept: observed, variance: FIRST_VARIANCE, ..Self::default() });

        // Kish's effective sample size, and the square of the mean's standard error.
        let (ratio, weight2) = (moments.ratio(), f64::from(weight) * f64::from(weight));
        let records = (weight2 / (moments.squares[2] + 1e-300)).clamp(1.0, 1e12) as f32;
        let error2 = moments.residual2() / weight2;

        // A line that was fitted to bright cells may pass below 0 in a dark one.
        let line = parent.at(&centre);
        let darkest = DARKEST_PREDICTION * observed.mean().min(parent.mean);
        let is_too_dark = line.mean() < darkest;
        let predicted = if is_too_dark { observed * (darkest / observed.mean()) } else { line };
        // The bands count as they do in `ratio`.
        let scale = f64::from((predicted * (moments.expected / weight)).mean()) + 1e-30;
        let (departure, own_error2) = ((ratio / scale - 1.0) as f32, (error2 / (scale * scale)) as f32);
        // The usual error does not depend on these records, so it shrinks bright and dark chance alike.
        let usual_error2 = parent.variance / records;
        let likely2 = prior.departure * prior.departure + PERSISTENCE * parent.detail;
        // Bessel's correction: a lone record has no residual, and must not pass for exact.
        let own_error2 = if records < 2.0 { f32::INFINITY } else { own_error2 * records / (records - 1.0) };
        let doubt = SIGNIFICANT * SIGNIFICANT * own_error2.max(usual_error2) / (departure * departure + 1e-12);
        let trust = (likely2 / (likely2 + usual_error2)).max(1.0 - doubt);
        // The eye sees blotches of hue sooner than those of brightness, so its hue is trusted less.
        let brightened = predicted * (1.0 + departure);
        let mean = predicted.lerp(brightened.lerp(observed, trust), trust);

        let gain = if is_too_dark { 1.0 } else { (mean.mean() / (predicted.mean() + 1e-30)).min(MOST_GAIN) };
        let inherited = parent.slopes.map(|slope| slope * gain);
        let ridges = inherited.map(|inherited| {
            let drift = (SLOPE_DRIFT * inherited.mean() / (mean.mean() + 1e-30)).clamp(-1e6, 1e6);
            (usual_error2 / (slope * slope * likely2 + drift * drift)).max(LEAST_RIDGE)
        });
        let (fitted, hue) = (slopes(moments, &centre, inherited, ridges), mean / (mean.mean() + 1e-30));
        // Likewise for the slopes.
        let hue_trust = likely2 / (likely2 + usual_error2);
        let slopes: Slopes = from_fn(|feature| {
            let change = fitted[feature] - inherited[feature];
            inherited[feature] + (hue * change.mean()).lerp(change, hue_trust)
        });

        let own_variance = (error2 / (ratio * ratio + 1e-300)) as f32 * records;
        let variance = (own_variance * records + parent.variance * VARIANCE_RECORDS) / (records + VARIANCE_RECORDS);
        Self {
            intercept: mean - dot(&slopes, &centre),
            slopes,
            mean: mean.mean(),
            weight,
            variance: variance.max(LEAST_VARIANCE),
            // Without the noise taken off, a stray path would win more trust at each level.
            detail: (trust * trust * (departure * departure - own_error2).max(0.0)).min(1.0),
        }
    }
}

#[inline(always)]
fn dot(slopes: &Slopes, features: &Features) -> Spectrum {
    let mut sum = Spectrum::ZERO;
    for (&slope, &feature) in slopes.iter().zip(features) {
        sum += slope * feature;
    }
    sum
}

/// Least squares about the mean features, held toward `prior`.
fn slopes(moments: &Moments, centre: &Features, prior: Slopes, ridges: Features) -> Slopes {
    let (weight, expected) = (moments.weight(), moments.expected + 1e-30);
    let covariance: [Features; FEATURES] =
        from_fn(|row| from_fn(|column| moments.feature_products[row][column] / weight - centre[row] * centre[column]));
    let unexplained = from_fn(|row| {
        (moments.found_features[row] - moments.found * centre[row]) / expected - dot(&prior, &covariance[row])
    });
    let changes = solve(covariance, ridges, unexplained);
    from_fn(|feature| prior[feature] + changes[feature])
}

/// Gaussian elimination. The matrix is positive definite once the ridges are on its diagonal, so it needs no pivoting.
fn solve(mut matrix: [Features; FEATURES], ridges: Features, mut sides: Slopes) -> Slopes {
    for pivot in 0..FEATURES {
        matrix[pivot][pivot] = matrix[pivot][pivot].max(0.0) + ridges[pivot];
        for row in pivot + 1..FEATURES {
            let factor = matrix[row][pivot] / matrix[pivot][pivot];
            matrix[row] = from_fn(|column| matrix[row][column] - factor * matrix[pivot][column]);
            sides[row] = sides[row] - sides[pivot] * factor;
        }
    }
    for row in (0..FEATURES).rev() {
        for column in row + 1..FEATURES {
            sides[row] = sides[row] - sides[column] * matrix[row][column];
        }
        sides[row] = sides[row] / matrix[row][row];
    }
    sides
}
