//! Path splitting, which tames the droplets' forward peak in unbiased paths. A path that happens to point at the sun gathers thousands of
//! times the usual light at its next vertex. So vertices also send out branches that are aimed near the sun on
//! purpose, and the balance heuristic (Veach and Guibas, SIGGRAPH 1995) shares the throughput between the two.

use std::f32::consts::PI;

use glam::Vec3;
use welkin_core::math::planet;
use welkin_core::simd::{F, M, Simd, V3};
use welkin_trace::kind;

use super::scatter::{phase_of, survival};
use super::{
    COLUMNS, DEPTH, DIRECTION, Integrator, KIND, PIXEL_KEY, POSITION, PathState, PathTracer, STATE, Stream, THROUGHPUT,
};

/// The chance of a branch at a vertex of full throughput.
const BRANCHING: f32 = 0.1;
/// More for each 1/sr of its phase function toward the sun. A path that already points near it has little throughput left, but
/// without branches of its own it could still turn into the peak, and gather hundreds of times the usual light.
const AIMED_BRANCHING: f32 = 2.5;
/// On the ground that the camera sees, where the peak is most of the light at the edge of a shadow.
const SEEN_BRANCHING: f32 = 1.0;

/// The chance that a path's next vertex is sunlit, roughly.
const SUNLIT: f32 = 0.25;

impl PathTracer {
    /// Returns the throughput of the paths that go on along `onward`, and their importance in Russian roulette. `toward` is the key light, and
    /// the kind of vertex whose peak aims at it.
    #[inline(always)]
    pub(super) fn split_sunward<S: Simd>(
        &mut self,
        integrator: &Integrator,
        at: usize,
        live: M<S>,
        onward: V3<S>,
        toward: Option<(Vec3, u32)>,
    ) -> (F<S>, F<S>) {
        let throughput = self.pool.get(THROUGHPUT, at);
        let Some((sun, peaked)) = toward else {
            return (throughput, throughput);
        };
        let (phases, kinds, sampler) =
            (&integrator.world.phases, self.pool.get(KIND, at).bits(), self.sampler::<S>(at));
        let (phase, incoming) = (phase_of(kinds, 0.into()), self.pool.get3::<S>(DIRECTION, at));
        let (in_medium, on_ground) = (kind::is_medium(kinds), kinds.eq(kind::GROUND));
        // The set's surfaces have already drawn their own directions.
        let may_branch = in_medium | !on_ground | F::from(f32::from(integrator.world.set.is_none())).gt(0.0);
        let aim = phases.eval(phase, incoming.dot(sun)).when(!on_ground, 0.0);
        let chance = (throughput.min(1.0) * (aim * AIMED_BRANCHING + BRANCHING)).min(1.0);
        let chance = F::from(SEEN_BRANCHING).when(on_ground & sampler.is_first(), chance);
        let (peak, up) = (
            phase_of(kinds.when(in_medium, peaked), 0.into()),
            planet::from_centre(self.pool.get3::<S>(POSITION, at)).normalize(),
        );

        let mut random = sampler.random(Stream::Sunward);
        let (sin, cos) = phases.sample(peak, random.unit());
        let aimed = V3::from(sun).deflected(sin, cos, random.unit());
        let mut shares = [(throughput, throughput); 2];
        for (share, direction) in shares.iter_mut().zip([onward, aimed]) {
            let own =
                (up.dot(direction).max(0.0) * (1.0 / PI)).when(on_ground, phases.eval(phase, incoming.dot(direction)));
            let sunward = phases.eval(peak, direction.dot(sun));
            let shared = throughput * own / (own + chance * sunward);
            *share = (
                shared.when(may_branch, throughput),
                (shared * (sunward * (4.0 * PI * SUNLIT) + 1.0)).when(may_branch, throughput),
            );
        }

        let survival_probability = survival(shares[1].1);
        let branches = live & may_branch & random.unit().lt(chance * survival_probability);
        if branches.any() {
            let mut path = self.pool.records::<S>(at);
            [path[DIRECTION], path[DIRECTION + 1], path[DIRECTION + 2]] = [aimed.x, aimed.y, aimed.z];
            [path[THROUGHPUT], path[DEPTH], path[PIXEL_KEY]] =
                [shares[1].0 / survival_probability, sampler.depth + 1.0, random.bits().as_float()];
            let mut columns = [[0.0; welkin_core::simd::MAX_LANES]; COLUMNS];
            for (column, word) in columns.iter_mut().zip(path) {
                word.store(column);
            }
            branches.lanes().for_each(|lane| self.add_branch(std::array::from_fn(|column| columns[column][lane])));
        }
        shares[0]
    }

    fn add_branch(&mut self, mut path: [f32; COLUMNS]) {
        let (parent, first_branch) = (path[STATE].to_bits(), self.states.len() - self.branches.len());
        let root = (parent as usize).checked_sub(first_branch).map_or(parent, |branch| self.branches[branch][0]);
        path[STATE] = f32::from_bits(self.states.len() as u32);
        let PathState { throughput, owes_sky_light, .. } = self.states[parent as usize];
        self.states.push(PathState { throughput, owes_sky_light, ..PathState::default() });
        if !self.surface_states.is_empty() {
            self.surface_states.push(Default::default());
        }
        self.branches.push([root, path[PIXEL_KEY].to_bits()]);
        self.waiting.push(path);
    }

    /// Adds the branches' light to their samples', in an order that the pool's comings and goings do not change.
    pub(super) fn merge_branches(&mut self) {
        let first_branch = self.states.len() - self.branches.len();
        let mut order: Vec<_> = self.branches.drain(..).zip(first_branch..).collect();
        order.sort_unstable();
        for ([root, _], branch) in order {
            let light = self.states[branch].radiance[1];
            self.states[root as usize].radiance[1] += light;
        }
        self.states.truncate(first_branch);
    }
}
