//! A frame's tables, packed into one texture. A storage buffer would hold less, and a software driver reads one slowly.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// In texels.
pub const WIDTH: u32 = 8192;

/// A smaller table is copied for every frame.
const LARGE_BYTES: usize = 1 << 17;

/// Texels of `N` words. The first is left empty, so that 0 can mean none.
#[derive(Default)]
pub struct Heap<const N: usize> {
    texels: Vec<[u32; N]>,
    used: usize,
    room: usize,
    /// Where the large tables are, by their address and length: for this frame, and for the last.
    places: [FxHashMap<(usize, usize), u32>; 2],
    changed: Vec<Range<usize>>,
    /// Whether a table has found no room.
    pub has_overflowed: bool,
}

impl<const N: usize> Heap<N>
where
    [u32; N]: bytemuck::Pod,
{
    /// Large tables are known by their addresses, so those of the last frame must live until this one is packed.
    pub fn start_frame(&mut self, room_bytes: usize) {
        self.places = [FxHashMap::default(), std::mem::take(&mut self.places[0])];
        (self.used, self.room, self.has_overflowed) = (1, room_bytes / (4 * N), false);
    }

    pub fn has_room(&self, texels: usize) -> bool {
        self.used + texels <= self.room
    }

    fn claim(&mut self, texels: usize) -> Option<Range<usize>> {
        if !self.has_room(texels) {
            self.has_overflowed = true;
            return None;
        }
        let range = self.used..self.used + texels;
        self.used = range.end;
        self.texels.resize(self.texels.len().max(range.end.next_multiple_of(WIDTH as usize)), [0; N]);
        Some(range)
    }

    /// Returns the place of the first.
    pub fn push(&mut self, texels: &[[u32; N]]) -> u32 {
        let Some(range) = self.claim(texels.len()) else { return 0 };
        if self.texels[range.clone()] != *texels {
            self.texels[range.clone()].copy_from_slice(texels);
            self.changed.push(range.clone());
        }
        range.start as u32
    }

    /// The place of the texels that `fill` makes of a table.
    pub fn keep<T>(&mut self, table: &[T], texels: usize, fill: impl FnOnce(&mut [[u32; N]])) -> u32 {
        let key = Some((table.as_ptr().addr(), size_of_val(table))).filter(|key| key.1 >= LARGE_BYTES);
        let known = |places: &FxHashMap<_, u32>| places.get(&key?).copied();
        if let Some(place) = known(&self.places[0]) {
            return place;
        }
        let last = known(&self.places[1]);
        let Some(range) = self.claim(texels) else { return 0 };
        if last != Some(range.start as u32) {
            fill(&mut self.texels[range.clone()]);
            self.changed.push(range.clone());
        }
        self.places[0].extend(key.map(|key| (key, range.start as u32)));
        range.start as u32
    }

    /// Whole rows of [`WIDTH`] texels, and for each row whether it has changed since the last call.
    pub fn take_changes(&mut self) -> (&[[u32; N]], Vec<bool>) {
        let row = WIDTH as usize;
        self.texels.resize(self.texels.len().max(row), [0; N]);
        let mut is_changed = vec![false; self.texels.len() / row];
        self.changed.drain(..).for_each(|range| is_changed[range.start / row..range.end.div_ceil(row)].fill(true));
        (&self.texels, is_changed)
    }
}
