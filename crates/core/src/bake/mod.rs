//! Tables and grids that are made before tracing, and kept for as long as their inputs stay the same.

pub mod pages;
pub mod plane;

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use crate::nan::NanCount;
use crate::simd::{F, Simd, U};

/// Where some of a frame's time and memory went.
#[derive(Clone, Debug)]
pub struct Stage {
    pub name: &'static str,
    pub seconds: f64,
    pub bytes: usize,
}

pub trait Bake: Any + Send + Sync {
    const NAME: &'static str;
    fn bytes(&self) -> usize;
}

/// The bakes of the latest frame.
#[derive(Default)]
pub struct Store {
    entries: Vec<Entry>,
    pub stages: Vec<Stage>,
    pub nans: NanCount,
}

struct Entry {
    inputs: blake3::Hash,
    bake: Arc<dyn Any + Send + Sync>,
    in_use: bool,
}

impl Store {
    /// `inputs` must hold everything that `make` reads.
    pub fn get<B: Bake>(&mut self, inputs: &impl Serialize, make: impl FnOnce() -> B) -> Arc<B> {
        let inputs = key::<B>(inputs);
        let start = Instant::now();
        let place = self.entries.iter().position(|entry| entry.inputs == inputs).unwrap_or_else(|| {
            self.entries.push(Entry { inputs, bake: Arc::new(make()), in_use: true });
            self.entries.len() - 1
        });
        self.entries[place].in_use = true;
        let bake = self.entries[place].bake.clone().downcast::<B>().expect("the name is part of the key");
        self.stages.push(Stage { name: B::NAME, seconds: start.elapsed().as_secs_f64(), bytes: bake.bytes() });
        bake
    }

    /// Drops whatever has not been asked for since the last call.
    pub fn start_frame(&mut self) {
        self.stages.clear();
        self.entries.retain_mut(|entry| std::mem::take(&mut entry.in_use));
    }

    /// Like [`Self::start_frame`], for a long run of frames that each ask for little. Nothing is dropped until many are kept.
    pub fn start_query(&mut self) {
        const MANY: usize = 24;

        self.stages.clear();
        let count = self.entries.len();
        if count > MANY && self.entries.iter().all(|entry| entry.in_use) || count > 2 * MANY {
            self.start_frame();
        }
    }

    /// Drops at once the bakes of one kind that are not among `wanted`, where two frames' worth would be too much.
    pub fn keep_only<B: Bake>(&mut self, wanted: impl Iterator<Item = impl Serialize>) {
        let wanted: Vec<_> = wanted.map(|inputs| key::<B>(&inputs)).collect();
        self.entries.retain(|entry| !entry.bake.is::<B>() || wanted.contains(&entry.inputs));
    }
}

fn key<B: Bake>(inputs: &impl Serialize) -> blake3::Hash {
    blake3::hash(&serde_json::to_vec(&(B::NAME, inputs)).expect("inputs are plain data"))
}

/// Interpolates between the two halves of a gathered word.
#[inline(always)]
pub fn between<S: Simd>(pair: U<S>, t: F<S>) -> F<S> {
    (pair & 0xffff).float().lerp((pair >> 16).float(), t)
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Bake for u32 {
        const NAME: &'static str = "number";
        fn bytes(&self) -> usize {
            4
        }
    }

    #[test]
    fn a_bake_lasts_while_frames_ask_for_it() {
        let mut store = Store::default();
        assert_eq!(*store.get(&"a", || 1_u32), 1);
        store.start_frame();
        assert_eq!((*store.get(&"a", || 2_u32), *store.get(&"b", || 3_u32)), (1, 3));
        store.start_frame();
        store.start_frame();
        assert_eq!(*store.get(&"a", || 4_u32), 4);
        store.get(&"b", || 5_u32);
        store.keep_only::<u32>(["b"].iter());
        assert_eq!((*store.get(&"a", || 6_u32), *store.get(&"b", || 7_u32)), (6, 5));
    }
}
