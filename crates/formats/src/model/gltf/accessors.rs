//! The numbers in a glTF file's buffers, of whatever type they are stored as.

use super::schema::SparseList;
use super::{Gltf, item};
use crate::error::ReadError;

const BYTE: u32 = 5120;
const UNSIGNED_BYTE: u32 = 5121;
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const INT: u32 = 5124;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// Elements of `width` numbers each.
#[derive(Default)]
pub struct Elements {
    pub width: usize,
    pub numbers: Vec<f32>,
}

impl Elements {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.numbers.chunks_exact(self.width.max(1))
    }
}

fn component_bytes(component_type: u32) -> Option<usize> {
    match component_type {
        BYTE | UNSIGNED_BYTE => Some(1),
        SHORT | UNSIGNED_SHORT => Some(2),
        INT | UNSIGNED_INT | FLOAT => Some(4),
        _ => None,
    }
}

fn component(component_type: u32, bytes: &[u8]) -> f64 {
    match (component_type, bytes) {
        (BYTE, &[a]) => (a as i8).into(),
        (SHORT, &[a, b]) => i16::from_le_bytes([a, b]).into(),
        (INT, &[a, b, c, d]) => i32::from_le_bytes([a, b, c, d]).into(),
        (FLOAT, &[a, b, c, d]) => f32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.iter().rfold(0_u32, |high, &byte| high << 8 | u32::from(byte)).into(),
    }
}

/// Takes a normalised integer to a share of its type's range.
pub fn normalise(component_type: u32, number: &mut f32) {
    let largest: f32 = match component_type {
        BYTE => i8::MAX.into(),
        UNSIGNED_BYTE => u8::MAX.into(),
        SHORT => i16::MAX.into(),
        UNSIGNED_SHORT => u16::MAX.into(),
        _ => return,
    };
    *number = (*number / largest).max(-1.0);
}

impl Gltf<'_> {
    pub fn view(&self, index: usize) -> Result<&[u8], ReadError> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let rest = item(&self.buffers, view.buffer, "buffer")?.get(view.byte_offset..);
        let problem = || ReadError::broken(format!("buffer view {index} does not fit in its buffer"));
        rest.and_then(|rest| rest.get(..view.byte_length)).ok_or_else(problem)
    }

    pub fn spend(&self, numbers: usize) -> Result<(), ReadError> {
        let problem =
            || ReadError::new("it would unpack to far more than its buffers hold", "split it, or export it again");
        self.numbers_left.set(self.numbers_left.get().checked_sub(numbers).ok_or_else(problem)?);
        Ok(())
    }

    /// Each element has one of these widths.
    pub fn elements(&self, index: usize, widths: &[usize]) -> Result<Elements, ReadError> {
        let (width, mut numbers) = self.numbers(index, widths, |number| number as f32)?;
        let accessor = &self.root.accessors[index];
        if accessor.normalized {
            numbers.iter_mut().for_each(|number| normalise(accessor.component_type, number));
        }
        Ok(Elements { width, numbers })
    }

    pub fn indices(&self, index: usize) -> Result<Vec<u32>, ReadError> {
        Ok(self.numbers(index, &[1], |number| number as u32)?.1)
    }

    fn numbers<T: Copy>(
        &self,
        index: usize,
        widths: &[usize],
        cast: fn(f64) -> T,
    ) -> Result<(usize, Vec<T>), ReadError> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let misfit =
            || ReadError::broken(format!("accessor {index} has the wrong type, or does not fit in its buffer"));
        let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let shape = shapes.into_iter().find(|(name, width)| *name == accessor.r#type && widths.contains(width));
        let (_, width) = shape.ok_or_else(misfit)?;
        self.spend(accessor.count.saturating_mul(width))?;

        let list =
            |&SparseList { buffer_view, byte_offset, component_type }: &SparseList, count: usize, width: usize| {
                let (bytes, size) = (self.view(buffer_view)?, component_bytes(component_type).ok_or_else(misfit)?);
                let stride = self.root.buffer_views[buffer_view].byte_stride.max(size * width);
                let length =
                    count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size * width));
                let bytes = bytes.get(byte_offset..).and_then(|rest| rest.get(..length)).ok_or_else(misfit)?;
                let components = bytes.chunks(stride).flat_map(move |element| element[..size * width].chunks(size));
                Ok::<_, ReadError>(components.map(move |bytes| component(component_type, bytes)))
            };
        let (byte_offset, component_type) = (accessor.byte_offset, accessor.component_type);
        let mut numbers = vec![cast(0.0); accessor.count * width];
        if let Some(buffer_view) = accessor.buffer_view {
            let stored = list(&SparseList { buffer_view, byte_offset, component_type }, accessor.count, width)?;
            stored.enumerate().for_each(|(at, number)| numbers[at] = cast(number));
        }
        if let Some(sparse) = &accessor.sparse {
            self.spend(sparse.count.saturating_mul(width))?;
            let mut values = list(&SparseList { component_type, ..sparse.values }, sparse.count, width)?;
            for element in list(&sparse.indices, sparse.count, 1)? {
                let places = numbers.chunks_mut(width).nth(element as usize).ok_or_else(misfit)?;
                places.iter_mut().zip(&mut values).for_each(|(place, value)| *place = cast(value));
            }
        }
        Ok((width, numbers))
    }
}
