//! The particles near the camera. Each class of size lives in a lattice of its own, which falls and blows with it
//! through the world. So any frame finds the same particles by itself, wherever the camera is.
//!
//! One ray along a particle's fall finds where it lands, which gives both the shelter and the splash. A class is drawn
//! out to a number of its own diameters, and the medium is hollowed by exactly what is drawn.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, I64Vec3, Vec3};
use rayon::prelude::*;
use welkin_core::math::{sin_cos_turns, smoothstep};
use welkin_core::sampling::{Random, key};
use welkin_optics::span::Span;

use super::particle::{Landing, SPLASH_S};
use super::sizes::Class;
use super::{Particle, ParticleScene, Precipitation, PrecipitationForm, WIND_SHARE};

/// Particles fade from this share of their reach.
const FADE: f32 = 0.6;
/// One that is narrower than this share of a pixel is left to the medium.
const FINEST_PIXELS: f32 = 0.04;
/// Of the longest lens, in diameters.
const FARTHEST: f32 = 100_000.0;
/// Smaller drops hardly splash, and splashes are seen over this share of the reach.
const SPLASHING_M: f32 = 1.3e-3;
const SPLASH_REACH: f32 = 0.55;
/// How far upwind a roof is felt.
const SHELTER_M: f32 = 300.0;
/// The most that swirls take a flake off its line.
const SWIRL_M: f32 = 0.6;

/// The side of a cell, for rain, snow and hail.
const CELL_DIAMETERS: [f64; 3] = [550.0, 220.0, 350.0];
/// Culling allows for a splash or a bounce that strays this fast.
const SPLASH_MARGIN_M_S: f32 = 0.8;

/// How many of its own diameters away a particle is still drawn.
#[derive(Clone, Copy)]
pub struct Reach(f32);

impl Reach {
    /// For about `count` particles of one form in a view.
    pub fn new(
        falling: &Precipitation,
        form: PrecipitationForm,
        count: f32,
        steradians: f32,
        pixel_radians: f32,
    ) -> Self {
        let cubed = |class: Class| class.per_m3 * class.diameter_m * class.diameter_m * class.diameter_m;
        let affordable =
            libm::cbrtf(3.0 * count / (steradians * falling.classes(form).map(cubed).sum::<f32>() + 1e-20));
        Self(affordable.min(1.0 / (FINEST_PIXELS * pixel_radians)).min(FARTHEST))
    }

    pub fn of(self, class: &Class) -> f32 {
        self.0 * class.diameter_m
    }

    /// The share of a class that is drawn as particles at a distance. The medium holds the rest.
    pub fn drawn(self, class: &Class, distance_m: f32) -> f32 {
        smoothstep(self.of(class), FADE * self.of(class), distance_m)
    }
}

struct ParticleLattice<'a, T> {
    falling: &'a Precipitation,
    around: &'a T,
    class: Class,
    reach: Reach,
    side_m: f64,
    /// Of cell 0, from the surroundings' origin.
    corner_m: DVec3,
    velocity: Vec3,
    /// Toward where it came from, as the shelter of the ground has it.
    source: Vec3,
}

impl Precipitation {
    /// Those that may be in view while the shutter is open, in an order that is always the same.
    pub fn particles(
        &self,
        form: PrecipitationForm,
        reach: Reach,
        snow_source: Vec3,
        around: &impl ParticleScene,
    ) -> Vec<Particle> {
        let of_class = |class: Class| {
            let fall = around.up().as_dvec3() * -f64::from(class.speed_m_s);
            let velocity = (fall + self.wind_m_s * WIND_SHARE).as_vec3();
            let lattice = ParticleLattice {
                falling: self,
                around,
                class,
                reach,
                side_m: f64::from(class.diameter_m) * CELL_DIAMETERS[form as usize],
                corner_m: fall * self.time_s + self.blown_m * WIND_SHARE - around.origin_m(),
                velocity,
                source: if form == PrecipitationForm::Snow { snow_source } else { -velocity.normalize() },
            };
            let mut particles = lattice.gather(false);
            if form != PrecipitationForm::Snow && class.diameter_m > SPLASHING_M {
                particles.extend(lattice.gather(true));
            }
            particles
        };
        self.classes(form).flat_map(of_class).collect()
    }
}

impl<T: ParticleScene> ParticleLattice<'_, T> {
    /// Those in the air, or else what the ones that have landed throw up.
    fn gather(&self, is_landed: bool) -> Vec<Particle> {
        let (form, half_s) = (self.class.form, 0.5 * self.falling.shutter_s);
        let since_s = if is_landed { SPLASH_S[form as usize] } else { 0.0 };
        let reach_m = self.reach.of(&self.class) * if is_landed { SPLASH_REACH } else { 1.0 };
        // A ball around all that a point of the lattice can show.
        let back = self.velocity * (-0.5 * since_s);
        let stray_m = if form == PrecipitationForm::Snow { SWIRL_M } else { SPLASH_MARGIN_M_S * since_s };
        let margin_m = self.velocity.length() * (0.5 * since_s + half_s).min(1.0) + stray_m;
        let is_near = |centre: Vec3, radius_m: f32| {
            (centre + back).length() < reach_m + radius_m + margin_m
                && self.around.may_see(centre + back, radius_m + margin_m)
        };
        let cell = |side: f32| {
            ((DVec3::splat((side * (reach_m + 2.0 * margin_m)).into()) - self.corner_m) / self.side_m).floor()
        };
        let mut cells = Vec::new();
        self.cull(cell(-1.0).as_i64vec3(), cell(1.0).as_i64vec3() + 1, &is_near, &mut cells);

        let of_cell = |&cell: &I64Vec3| {
            let mut particles = Vec::new();
            let mut emit = |particle: Particle| {
                let is_alive = particle.life_s[0] <= half_s && particle.life_s[1] >= -half_s && particle.presence > 0.0;
                particles.extend(is_alive.then_some(particle));
            };
            for particle in self.members(cell).filter(|particle| is_near(particle.at, 0.0)) {
                let particle = if form == PrecipitationForm::Snow { self.swirled(particle) } else { particle };
                let faded = |at: Vec3, reach: f32| Particle {
                    presence: particle.presence * self.reach.drawn(&self.class, at.length() / reach),
                    ..particle
                };
                match (is_landed, self.landing(&particle)) {
                    (false, None) => emit(faded(particle.at, 1.0)),
                    (false, Some(landing)) => {
                        emit(Particle { life_s: [f32::MIN, landing.time_s], ..faded(particle.at, 1.0) })
                    }
                    (true, Some(landing)) if landing.time_s > -since_s - half_s => {
                        faded(landing.at, SPLASH_REACH).splash_or_bounce(landing, self.around.up(), &mut emit);
                    }
                    (true, _) => {}
                }
            }
            particles
        };
        cells.par_iter().flat_map_iter(of_cell).collect()
    }

    fn place(&self, cells: DVec3) -> Vec3 {
        (self.corner_m + cells * self.side_m).as_vec3()
    }

    fn cull(&self, low: I64Vec3, high: I64Vec3, is_near: &dyn Fn(Vec3, f32) -> bool, cells: &mut Vec<I64Vec3>) {
        let size = high - low;
        if !is_near(self.place((low + high).as_dvec3() / 2.0), (size.as_dvec3().length() * self.side_m / 2.0) as f32) {
            return;
        }
        if size == I64Vec3::ONE {
            return cells.push(low);
        }
        let (axis, mut middle_low, mut middle_high) = (size.max_position(), low, high);
        middle_low[axis] += size[axis] / 2;
        middle_high[axis] = middle_low[axis];
        self.cull(low, middle_high, is_near, cells);
        self.cull(middle_low, high, is_near, cells);
    }

    /// Heavier weather adds particles to a cell, and leaves those that were there.
    fn members(&self, cell: I64Vec3) -> impl Iterator<Item = Particle> {
        /// The fraction of a cell's count at which its next particle starts to fade in. It is whole a tenth later.
        const ONSET: Span = Span(0.0, 0.9);
        const FADE_IN_RATE: f32 = 10.0;

        let class = self.class;
        let share = self.around.share(class.form, self.place(cell.as_dvec3() + 0.5));
        let count = class.per_m3 * share * (self.side_m * self.side_m * self.side_m) as f32;
        let home =
            key([self.falling.seed, class.form as u32, class.number, cell.x as u32, cell.y as u32, cell.z as u32]);
        (0..count.ceil() as u32).filter_map(move |rank| {
            let name = key([home, rank]);
            let mut random = Random::keyed([name]);
            let presence = ((count - rank as f32 - ONSET.sample(&mut random)) * FADE_IN_RATE).min(1.0);
            let within = Vec3::from([(); 3].map(|()| random.between(0.0, 1.0)));
            (presence > 0.0).then(|| Particle {
                form: class.form,
                name,
                diameter_m: class.diameter_at(random.between(0.0, 1.0)),
                presence,
                at: self.place(cell.as_dvec3() + within.as_dvec3()),
                velocity: self.velocity,
                acceleration: Vec3::ZERO,
                life_s: [f32::MIN, f32::MAX],
            })
        })
    }

    /// If it is before the shutter closes. Under a roof it was long ago.
    fn landing(&self, particle: &Particle) -> Option<Landing> {
        let (speed_m_s, start) = (self.velocity.length(), particle.at + self.source * SHELTER_M);
        let ahead_m =
            if particle.form == PrecipitationForm::Snow { 0.0 } else { 0.5 * self.falling.shutter_s * speed_m_s };
        let (distance_m, normal) = self.around.intersect(start, -self.source, SHELTER_M + ahead_m)?;
        Some(Landing { at: start - self.source * distance_m, normal, time_s: (distance_m - SHELTER_M) / speed_m_s })
    }

    /// A flake spirals by itself, and rides eddies that it shares with its neighbours.
    fn swirled(&self, mut flake: Particle) -> Particle {
        const CALM_STIR_M: f32 = 0.06;
        const STIR_M_PER_M_S: f32 = 0.02;
        const SPIRAL_RADIUS_M: Span = Span(0.005, 0.04);
        const SPIRAL_HZ: Span = Span(0.5, 1.6);

        /// Each has a wave vector in turns per metre, a direction of sway, and a frequency in hertz.
        const EDDIES: [(DVec3, Vec3, f64); 3] = [
            (DVec3::new(0.11, 0.07, -0.05), Vec3::new(0.1, 0.45, 0.85), 0.23),
            (DVec3::new(-0.08, 0.21, 0.19), Vec3::new(0.7, 0.1, 0.2), 0.41),
            (DVec3::new(0.37, -0.13, 0.41), Vec3::new(-0.2, 0.35, 0.3), 0.67),
        ];
        let (home_m, time_s) = (flake.at.as_dvec3() - self.corner_m, self.falling.time_s);
        let mut sway = |axis: Vec3, turns: f64, hertz: f64| {
            let (phase, rate) = (sin_cos_turns((turns + hertz * time_s).fract() as f32), TAU * hertz as f32);
            flake.at += axis * phase.x;
            flake.velocity += axis * (phase.y * rate);
            flake.acceleration -= axis * (phase.x * rate * rate);
        };
        let stir_m = (CALM_STIR_M + STIR_M_PER_M_S * self.falling.wind_m_s.length() as f32).min(SWIRL_M / PI);
        EDDIES.into_iter().for_each(|(wave, axis, hertz)| sway(axis * stir_m, home_m.dot(wave), hertz));
        let mut random = Random::keyed([flake.name, 2]);
        let (radius_m, turns, hertz) =
            (SPIRAL_RADIUS_M.sample(&mut random), random.between(0.0, 1.0), SPIRAL_HZ.sample(&mut random));
        sway(Vec3::X * radius_m, turns.into(), hertz.into());
        sway(Vec3::Z * radius_m, f64::from(turns) + 0.25, hertz.into());
        flake
    }
}

#[cfg(test)]
mod tests {
    use super::super::Solids;
    use super::*;

    /// Level ground at y = 0, under a roof that covers x > 0 at y = 3.
    struct Yard(DVec3);

    impl ParticleScene for Yard {
        fn may_see(&self, _: Vec3, _: f32) -> bool {
            true
        }
        fn share(&self, _: PrecipitationForm, _: Vec3) -> f32 {
            1.0
        }
    }

    impl Solids for Yard {
        fn origin_m(&self) -> DVec3 {
            self.0
        }
        fn up(&self) -> Vec3 {
            Vec3::Y
        }
        fn intersect(&self, origin: Vec3, direction: Vec3, limit_m: f32) -> Option<(f32, Vec3)> {
            let down_to = |y: f32| (y - self.0.y as f32 - origin.y) / direction.y;
            let is_roofed = (origin + direction * down_to(3.0)).x > 0.0;
            Some((down_to(if is_roofed { 3.0 } else { 0.0 }), Vec3::Y)).filter(|hit| hit.0 < limit_m)
        }
    }

    fn particles(form: PrecipitationForm, rate_mm_h: f32, time_s: f64, origin_m: DVec3) -> Vec<Particle> {
        let falling = Precipitation { rates_mm_h: [rate_mm_h; 3], density: 1.0, time_s, ..Default::default() };
        falling.particles(
            form,
            Reach(if form == PrecipitationForm::Snow { 500.0 } else { 2500.0 }),
            Vec3::Y,
            &Yard(origin_m),
        )
    }

    #[test]
    fn drops_are_as_many_as_marshall_and_palmer_counted() {
        for rate_mm_h in [4.0, 40.0] {
            let drops = particles(PrecipitationForm::Rain, rate_mm_h, 7.0, DVec3::Y * 100.0);
            for (low_mm, high_mm, radius_m) in [(0.84, 1.41, 1.2), (1.41, 2.38, 2.1), (2.38, 4.0, 3.5)] {
                let is_counted = |drop: &&Particle| {
                    (low_mm..high_mm).contains(&(drop.diameter_m * 1e3)) && drop.at.length() < radius_m
                };
                let found: f32 = drops.iter().filter(is_counted).map(|drop| drop.presence).sum();
                let expected = |rate_mm_h: f32| {
                    let slope = 4.1 * libm::powf(rate_mm_h, -0.21);
                    let per_m3 = 8000.0 / slope * (libm::expf(-slope * low_mm) - libm::expf(-slope * high_mm));
                    per_m3 * 4.0 / 3.0 * PI * radius_m * radius_m * radius_m
                };
                let misses = |rate_mm_h: f32| (found - expected(rate_mm_h)).abs() > 3.0 * found.sqrt();
                assert!(!misses(rate_mm_h) && misses(1.5 * rate_mm_h), "{found} against {}", expected(rate_mm_h));
            }
        }
    }

    #[test]
    fn a_particle_carries_on_in_the_next_frame_wherever_the_camera_goes() {
        let (first_m, second_m) = (DVec3::new(5e5, 100.0, 0.0), DVec3::new(5e5 + 0.3, 100.1, 0.2));
        for form in PrecipitationForm::ALL {
            let (before, after) = (particles(form, 10.0, 9000.0, first_m), particles(form, 11.0, 9000.04, second_m));
            let mut near: Vec<_> =
                before.iter().filter(|particle| particle.presence == 1.0 && particle.diameter_m > 2e-3).collect();
            near.sort_by(|a, b| a.at.length().total_cmp(&b.at.length()));
            for particle in &near[..20] {
                let later = after.iter().find(|later| later.name == particle.name).expect("it is still there");
                assert!(
                    (later.at + (second_m - first_m).as_vec3()).distance(particle.position(0.04)) < 1e-3,
                    "{form:?}"
                );
            }
        }
    }

    #[test]
    fn nothing_is_under_the_roof_and_what_lands_leaps_up_again() {
        for form in PrecipitationForm::ALL {
            let all = particles(form, 20.0, 1.0, DVec3::Y);
            let is_under = |particle: &Particle| particle.at.y < -1.001 || particle.at.x > 1.5 && particle.at.y < 1.99;
            assert!(
                !all.iter().any(is_under) && all.iter().any(|particle| particle.at.x < -1.0 && particle.at.y < 0.0)
            );
            let rising: Vec<_> =
                all.iter().filter(|particle| particle.velocity.y > 0.3 && particle.at.x < -1.0).collect();
            assert_eq!(rising.is_empty(), form == PrecipitationForm::Snow);
            assert!(form == PrecipitationForm::Hail || rising.iter().all(|particle| particle.at.y < -0.7));
        }
    }
}
