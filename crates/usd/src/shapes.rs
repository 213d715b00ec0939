//! The built-in shapes.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};
use openusd::sdf;
use openusd::usd::Prim;
use welkin_formats::model::polygons::Polygons;
use welkin_frame::geometry::model::{Node, Primitive};
use welkin_frame::geometry::{Mesh, shapes};

use crate::attributes::Attributes;
use crate::{Importer, Result};

const SIDES: usize = 48;

impl Importer<'_> {
    pub fn shape(&mut self, prim: &Prim, kind: &str, material: Option<&sdf::Path>) -> Result<Node> {
        let size = |name: &str, default: f64| prim.number(name).map(|size| size.unwrap_or(default));
        let [radius, height] = if kind == "Capsule" { [0.5, 1.0] } else { [1.0, 2.0] };
        let (radius, half) = (size("radius", radius)? as f32, size("height", height)? as f32 / 2.0);
        let (mesh, scale) = match kind {
            "Cube" => (Some(shapes::CUBE.clone()), DVec3::splat(size("size", 2.0)?)),
            "Sphere" => (Some(shapes::SPHERE.clone()), DVec3::splat(2.0 * f64::from(radius))),
            "Plane" => (Some(shapes::SQUARE.clone()), DVec3::new(size("width", 2.0)?, 1.0, size("length", 2.0)?)),
            "Cone" => (revolved(&[[0.0, -half], [radius, -half], [0.0, half]].map(Vec2::from))?, DVec3::ONE),
            "Cylinder" => {
                (revolved(&[[0.0, -half], [radius, -half], [radius, half], [0.0, half]].map(Vec2::from))?, DVec3::ONE)
            }
            _ => {
                let arc = |step: usize| Vec2::from_angle(FRAC_PI_2 * step as f32 / (SIDES / 4) as f32) * radius;
                let cap = (0..=SIDES / 4).map(|step| arc(step) + Vec2::Y * half);
                (
                    revolved(&cap.clone().rev().map(|point| point.with_y(-point.y)).chain(cap).collect::<Vec<_>>())?,
                    DVec3::ONE,
                )
            }
        };
        // Ours stand along Y.
        let turn = match prim.text("axis")?.as_deref() {
            _ if kind == "Cube" => DMat3::IDENTITY,
            Some("Y") => DMat3::IDENTITY,
            Some("X") => DMat3::from_cols(DVec3::Z, DVec3::X, DVec3::Y),
            _ => DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
        };
        let material = self.bound(prim, material)?.tinted(prim)?;
        let primitives = mesh.map(|mesh| Primitive { mesh, material, deformer: None }).into_iter().collect();
        Ok(Node { matrix: DAffine3::from_mat3(turn), scale, primitives, ..Node::default() })
    }
}

/// About Y. The outline's points are a radius and a height, from the bottom up.
fn revolved(outline: &[Vec2]) -> Result<Option<Arc<Mesh>>> {
    let around = |side: usize| Vec2::from_angle(TAU * side as f32 / SIDES as f32);
    let ring = |&at: &Vec2| (0..SIDES).map(move |side| Vec3::new(at.x * around(side).y, at.y, at.x * around(side).x));
    let mut polygons = Polygons::default();
    // Each band has its own points where the outline turns sharply, which a few points always do.
    for pair in outline.windows(2) {
        let is_joined = outline.len() > 4 && !polygons.points.is_empty();
        polygons.points.extend(pair[usize::from(is_joined)..].iter().flat_map(ring));
        let low = polygons.points.len() - 2 * SIDES;
        for (side, next) in (0..SIDES).map(|side| (low + side, low + (side + 1) % SIDES)) {
            polygons.faces.push(polygons.corners.len()..polygons.corners.len() + 4);
            polygons.corners.extend([side, next, next + SIDES, side + SIDES]);
        }
    }
    polygons.check()?;
    polygons.normals = polygons.smooth_normals();
    Ok(polygons.triangulate(0..polygons.faces.len())?.map(|whole| whole.mesh))
}
