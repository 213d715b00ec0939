//! The built-in shapes. Each is centred on the origin and one unit wide.

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3};

use super::{Geometry, Mesh};

pub static CUBE: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    let mut geometry = Geometry::default();
    for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
        add_square(&mut geometry, normal / 2.0, normal);
    }
    Mesh::new(geometry).into()
});

/// It faces +Y, and the top of its texture is toward −Z.
pub static SQUARE: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    let mut geometry = Geometry::default();
    add_square(&mut geometry, Vec3::ZERO, Vec3::Y);
    Mesh::new(geometry).into()
});

/// Its facets lie within 0.03% of the radius.
pub static SPHERE: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    const ROWS: u32 = 96;
    const COLUMNS: u32 = 2 * ROWS;
    let mut geometry = Geometry::default();
    for (row, column) in (0..=ROWS).flat_map(|row| (0..=COLUMNS).map(move |column| (row, column))) {
        let (level, up) = libm::sincosf(PI * row as f32 / ROWS as f32);
        // The seam and the poles must close exactly.
        let (x, z) = libm::sincosf(TAU * (column % COLUMNS) as f32 / COLUMNS as f32);
        let normal = Vec3::new(x, 0.0, z) * if row == ROWS { 0.0 } else { level } + Vec3::Y * up;
        geometry.positions.push(normal / 2.0);
        geometry.normals.push(normal);
        geometry.uvs[0].push(Vec2::new(column as f32 / COLUMNS as f32, row as f32 / ROWS as f32));
        if row < ROWS && column < COLUMNS {
            let (here, below) = (row * (COLUMNS + 1) + column, (row + 1) * (COLUMNS + 1) + column);
            geometry.triangles.extend([[here, below, below + 1], [here, below + 1, here + 1]]);
        }
    }
    Mesh::new(geometry).into()
});

fn add_square(geometry: &mut Geometry, centre: Vec3, normal: Vec3) {
    let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z };
    let first = geometry.positions.len() as u32;
    for uv in [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X] {
        geometry.positions.push(centre + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y));
        geometry.uvs[0].push(uv);
    }
    geometry.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
}
