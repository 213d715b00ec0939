//! Records stored column by column, so that kernels see full vectors however their lanes come and go.

use super::{F, M, Simd, U, V3};

/// Words in a column: room for a vector to overhang, and no power of two, which would put all columns in one cache set.
const STRIDE: usize = 4096 + 48;

/// Up to 4096 records of `N` words. Pushing keeps their order, so the contents never depend on the number of lanes.
pub struct Queue<const N: usize> {
    columns: Box<[[f32; STRIDE]; N]>,
    len: usize,
}

/// The first record of each vector.
#[inline(always)]
pub fn chunks<S: Simd>(len: usize) -> impl Iterator<Item = usize> {
    (0..len).step_by(S::LANES)
}

impl<S: Simd> M<S> {
    /// The lanes of the vector at `at` that hold one of `len` records.
    #[inline(always)]
    pub fn within(at: usize, len: usize) -> Self {
        U::lane_numbers().float().lt((len - at) as f32)
    }
}

impl<const N: usize> Default for Queue<N> {
    fn default() -> Self {
        Self { columns: vec![[0.0; STRIDE]; N].try_into().expect("N columns"), len: 0 }
    }
}

impl<const N: usize> Queue<N> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// For a queue whose columns are filled by [`Self::set`].
    pub fn resize(&mut self, len: usize) {
        self.len = len;
    }

    /// Empties the queue and returns its length. The records can still be read, and pushed back, in order.
    pub fn drain(&mut self) -> usize {
        std::mem::take(&mut self.len)
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, column: usize, at: usize) -> F<S> {
        F::load(&self.columns[column][at..])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, column: usize, at: usize, value: F<S>) {
        value.store(&mut self.columns[column][at..]);
    }

    /// Three columns as a vector.
    #[inline(always)]
    pub fn get3<S: Simd>(&self, column: usize, at: usize) -> V3<S> {
        V3 { x: self.get(column, at), y: self.get(column + 1, at), z: self.get(column + 2, at) }
    }

    #[inline(always)]
    pub fn set3<S: Simd>(&mut self, column: usize, at: usize, value: V3<S>) {
        self.set(column, at, value.x);
        self.set(column + 1, at, value.y);
        self.set(column + 2, at, value.z);
    }

    #[inline(always)]
    pub fn records<S: Simd>(&self, at: usize) -> [F<S>; N] {
        let mut words = [F::from(0.0); N];
        for (column, word) in words.iter_mut().enumerate() {
            *word = self.get(column, at);
        }
        words
    }

    /// Appends the lanes of the mask.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, mask: M<S>, words: [F<S>; N]) {
        if mask.any() {
            for (column, word) in words.iter().enumerate() {
                S::store_compressed(word.0, mask.0, bytemuck::cast_slice_mut(&mut self.columns[column][self.len..]));
            }
            self.len += mask.count();
        }
    }

    pub fn push_one(&mut self, record: [f32; N]) {
        self.columns.iter_mut().zip(record).for_each(|(column, word)| column[self.len] = word);
        self.len += 1;
    }

    /// Appends a copy of one record and returns its place.
    pub fn duplicate(&mut self, record: usize) -> usize {
        for column in self.columns.iter_mut() {
            column[self.len] = column[record];
        }
        self.len += 1;
        self.len - 1
    }
}

impl<const N: usize> std::ops::Index<usize> for Queue<N> {
    type Output = [f32];
    #[inline(always)]
    fn index(&self, column: usize) -> &[f32] {
        &self.columns[column]
    }
}

impl<const N: usize> std::ops::IndexMut<usize> for Queue<N> {
    #[inline(always)]
    fn index_mut(&mut self, column: usize) -> &mut [f32] {
        &mut self.columns[column]
    }
}
