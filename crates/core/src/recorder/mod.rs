//! An instruction set that computes nothing, and writes down what a kernel does. So the clouds, the camera and all else
//! that is generic over [`Simd`] become WGSL from the code that the CPU runs, provided that it never looks at single lanes.
//!
//! Recording need not be fast, and inlining it would make each kernel hundreds of kilobytes.

pub mod heap;

use std::cell::RefCell;

use crate::simd::{F, M, Simd, U};
use heap::Heap;

/// A table of halves that is smaller than this gets a whole word for each, which saves a read.
const SPREAD_BYTES: usize = 4 << 20;

#[derive(Clone, Copy)]
pub struct Recorder;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Float,
    Whole,
    Mask,
}

impl Type {
    pub fn wgsl(self) -> &'static str {
        ["f32", "u32", "bool"][self as usize]
    }
}

pub enum Step {
    Number(u32),
    Argument(String, Type),
    /// WGSL with a `#` for each input, the type that it takes them as, and its own.
    Formula(&'static str, Vec<usize>, [Type; 2]),
    Both([usize; 2]),
    Select([usize; 3]),
    Loop(Loop),
    /// A word of a loop's state, by its name, once that loop has ended.
    After(usize, String),
}

/// It comes after the steps of its test and then those of its body.
pub struct Loop {
    /// The first step of each. The state is named for the test's.
    pub starts: [usize; 2],
    /// The state's first values, and then all else that it reads from outside.
    pub inputs: Vec<usize>,
    pub goes_on: usize,
    pub next: Vec<usize>,
}

impl Step {
    pub fn inputs(&self) -> &[usize] {
        match self {
            Self::Number(_) | Self::Argument(..) => &[],
            Self::Formula(_, inputs, _) | Self::Loop(Loop { inputs, .. }) => inputs,
            Self::Both(inputs) => inputs,
            Self::Select(inputs) => inputs,
            Self::After(ended, _) => std::slice::from_ref(ended),
        }
    }
}

#[derive(Default)]
pub struct Tape {
    pub steps: Vec<Step>,
    /// The masks that the kernel branched on.
    pub tested: Vec<usize>,
    /// Where its tables go.
    pub words: Heap<1>,
}

thread_local!(pub static TAPE: RefCell<Tape> = RefCell::default());

pub fn note(step: Step) -> usize {
    TAPE.with_borrow_mut(|tape| {
        tape.steps.push(step);
        tape.steps.len() - 1
    })
}

fn next_step() -> usize {
    TAPE.with_borrow(|tape| tape.steps.len())
}

/// From a loop's state: its test, the first step of its body, and the next state.
type LoopRecorder<'a> = &'a mut dyn FnMut(&[usize]) -> (usize, usize, Vec<usize>);

/// Returns the last state.
fn record_loop(first: &[usize], record: LoopRecorder) -> Vec<usize> {
    let start = next_step();
    let names = || (0..first.len()).map(|part| format!("state{start}[{part}]"));
    let own: Vec<usize> = names().map(|name| note(Step::Argument(name, Type::Whole))).collect();
    let (goes_on, body, next) = record(&own);
    let inputs = TAPE.with_borrow(|tape| {
        let read = tape.steps[start..].iter().flat_map(Step::inputs).chain(&next).chain([&goes_on]);
        first.iter().chain(read.filter(|&&input| input < start)).copied().collect()
    });
    let ended = note(Step::Loop(Loop { starts: [start, body], inputs, goes_on, next }));
    names().map(|name| note(Step::After(ended, name))).collect()
}

macro_rules! formulas {
    ($($name:ident($($input:ident),+): $takes:ident -> $gives:ident = $wgsl:literal;)+) => {$(
        #[inline(never)]
        fn $name($($input: usize),+) -> usize {
            note(Step::Formula($wgsl, vec![$($input),+], [Type::$takes, Type::$gives]))
        }
    )+};
}

impl Simd for Recorder {
    const LANES: usize = 1;
    type Register = usize;
    type Mask = usize;
    type Interleaved = Self;

    fn enable<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[inline(never)]
    fn splat(bits: u32) -> usize {
        note(Step::Number(bits))
    }

    fn load(_: &[u32]) -> usize {
        unreachable!("a recorded kernel has no lanes to fill")
    }

    fn store(_: usize, _: &mut [u32]) {
        unreachable!("a recorded kernel has no lanes to look at")
    }

    fn store_compressed(a: usize, _: usize, to: &mut [u32]) {
        Self::store(a, to);
    }

    #[inline(never)]
    fn gather<T: bytemuck::Pod>(table: &[T], index: usize) -> usize {
        let bytes: &[u8] = bytemuck::cast_slice(table);
        let is_packed = size_of::<T>() == 2 && bytes.len() >= SPREAD_BYTES;
        let place = TAPE.with_borrow_mut(|tape| match size_of::<T>() {
            2 if !is_packed => tape.words.keep(table, table.len(), |words| {
                words
                    .iter_mut()
                    .zip(bytes.windows(4).step_by(2))
                    .for_each(|(word, bytes)| *word = bytemuck::pod_read_unaligned(bytes));
            }),
            _ => tape.words.keep(table, bytes.len().div_ceil(4), |words| {
                bytemuck::cast_slice_mut(words)[..bytes.len()].copy_from_slice(bytes);
            }),
        });
        let wgsl = if is_packed { "halves(#, #)" } else { "word(# + #)" };
        note(Step::Formula(wgsl, vec![Self::splat(place), index], [Type::Whole; 2]))
    }

    #[inline(never)]
    fn select(mask: usize, a: usize, b: usize) -> usize {
        note(Step::Select([mask, a, b]))
    }

    #[inline(never)]
    fn mask_and(a: usize, b: usize) -> usize {
        note(Step::Both([a, b]))
    }

    /// A kernel's result is the same whichever way it branches, so the way that does all the work is right for any lane.
    #[inline(never)]
    fn mask_bits(a: usize) -> u32 {
        TAPE.with_borrow_mut(|tape| tape.tested.push(a));
        1
    }

    fn repeat<const N: usize>(
        state: [F<Self>; N],
        goes_on: impl Fn([F<Self>; N]) -> M<Self>,
        step: impl Fn([F<Self>; N]) -> [F<Self>; N],
    ) -> [F<Self>; N] {
        let ended = record_loop(&state.map(|first| first.0), &mut |own| {
            let own = std::array::from_fn(|part| F(own[part]));
            let goes_on = goes_on(own).0;
            (goes_on, next_step(), step(own).map(|next| next.0).into())
        });
        std::array::from_fn(|part| F(ended[part]))
    }

    fn fold_rows<const K: usize, const N: usize>(
        rows: &[[f32; K]],
        state: [F<Self>; N],
        wants: impl Fn([F<Self>; K]) -> M<Self>,
        step: impl Fn([F<Self>; N], [F<Self>; K]) -> [F<Self>; N],
    ) -> [F<Self>; N] {
        let (table, first) = (rows.as_flattened(), state.iter().map(|first| first.0).chain([Self::splat(0)]));
        let ended = record_loop(&first.collect::<Vec<_>>(), &mut |own| {
            let at = U::<Self>(own[N]);
            let row = || std::array::from_fn(|column| F::gather(table, at + column as u32));
            let goes_on = at.float().lt(table.len() as f32) & wants(row());
            let body = next_step();
            let next = step(std::array::from_fn(|part| F(own[part])), row());
            (goes_on.0, body, next.iter().map(|next| next.0).chain([(at + K as u32).0]).collect())
        });
        std::array::from_fn(|part| F(ended[part]))
    }

    formulas! {
        add(a, b): Float -> Float = "# + #";
        sub(a, b): Float -> Float = "# - #";
        mul(a, b): Float -> Float = "# * #";
        div(a, b): Float -> Float = "# / #";
        min(a, b): Float -> Float = "min(#, #)";
        max(a, b): Float -> Float = "max(#, #)";
        sqrt(a): Float -> Float = "sqrt(#)";
        floor(a): Float -> Float = "floor(#)";
        to_int(a): Float -> Whole = "u32(i32(#))";
        to_float(a): Whole -> Float = "f32(i32(#))";
        less(a, b): Float -> Mask = "(#) < (#)";
        int_add(a, b): Whole -> Whole = "# + #";
        int_mul(a, b): Whole -> Whole = "# * #";
        and(a, b): Whole -> Whole = "# & #";
        xor(a, b): Whole -> Whole = "# ^ #";
        shift_left(a, by): Whole -> Whole = "# << #";
        shift_right(a, by): Whole -> Whole = "# >> #";
        equal(a, b): Whole -> Mask = "# == #";
        mask_or(a, b): Mask -> Mask = "# | #";
        mask_not(a): Mask -> Mask = "!#";
    }
}
