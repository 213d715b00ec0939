//! Meshes, with their primvars, their subsets and their moving points.

use std::sync::Arc;

use glam::{DVec4, Vec3, Vec4, Vec4Swizzles};
use openusd::sdf;
use openusd::usd::Prim;
use welkin_core::color::aces_cg_from_srgb;
use welkin_formats::model::polygons::{Polygons, Triangulated};
use welkin_formats::model::uv::flipped_uv;
use welkin_formats::quoted;
use welkin_frame::geometry::model::animation::{Channel, Easing, Property};
use welkin_frame::geometry::model::deformation::{Deformer, MorphTarget};
use welkin_frame::geometry::model::{Node, Primitive};

use crate::attributes::{self, Attributes};
use crate::prims::{binding, shared_path};
use crate::{Importer, Result, broken};

/// The points and the corners' normals at one time.
type Shape = (Vec<Vec3>, Vec<Vec3>);

fn points(vectors: &[DVec4]) -> Vec<Vec3> {
    vectors.iter().map(|point| point.xyz().as_vec3()).collect()
}

impl Importer<'_> {
    pub fn mesh(&mut self, prim: &Prim, material: Option<&sdf::Path>) -> Result<Node> {
        let key = (shared_path(prim)?, material.map(|path| shared_path(&self.stage.prim(path.clone()))).transpose()?);
        if !self.meshes.contains_key(&key) {
            let node = self.read_mesh(prim, material)?;
            self.meshes.insert(key.clone(), node);
        }
        Ok(self.meshes[&key].clone())
    }

    fn read_mesh(&mut self, prim: &Prim, material: Option<&sdf::Path>) -> Result<Node> {
        let run = |end: &mut usize, count: usize| Some(std::mem::replace(end, end.saturating_add(count))..*end);
        let mut polygons = Polygons {
            points: points(&prim.vectors("points")?),
            corners: prim.indices("faceVertexIndices")?,
            faces: prim.indices("faceVertexCounts")?.into_iter().scan(0, run).collect(),
            is_clockwise: prim.text("orientation")?.as_deref() == Some("leftHanded"),
            ..Polygons::default()
        };
        polygons.check()?;
        polygons.normals = self.normals(prim, &polygons, None)?;
        let (shapes, channels) = self.animation(prim, &mut polygons)?;

        let mut primitives = Vec::new();
        for (own, faces) in subsets(prim, polygons.faces.len())? {
            let bound = self.bound(prim, own.as_ref().or(material))?;
            // A shot may give a texture to a mesh that has none.
            let usual = bound.uv_names.is_empty().then_some("st");
            for (set, name) in bound.uv_names.iter().map(String::as_str).chain(usual).enumerate() {
                let uvs = self.primvar(prim, &format!("primvars:{name}"), &polygons, None)?;
                polygons.uvs[set] = uvs.iter().map(|uv| flipped_uv(uv.xy().as_vec2())).collect();
            }
            let colours = match &bound.colour_name {
                Some(name) => self.primvar(prim, &format!("primvars:{name}"), &polygons, None)?,
                None => Vec::new(),
            };
            let colour =
                |linear: &DVec4| aces_cg_from_srgb(linear.xyz().as_vec3().max(Vec3::ZERO).min(Vec3::ONE)).extend(1.0);
            polygons.colours = colours.iter().map(colour).collect::<Vec<Vec4>>();
            let Some(Triangulated { mesh, corners }) = polygons.triangulate(faces.into_iter())? else { continue };
            let target = |(points, normals): &Shape| MorphTarget {
                positions: corners
                    .iter()
                    .map(|&at| polygons.corners[at])
                    .map(|at| points[at] - polygons.points[at])
                    .collect(),
                normals: corners.iter().filter_map(|&at| Some(normals.get(at)? - polygons.normals.get(at)?)).collect(),
            };
            self.spend(shapes.len() * corners.len())?;
            let deformer = Deformer::new(shapes.iter().map(target).collect(), Vec::new()).map(Arc::new);
            let material = if colours.is_empty() { bound.material.clone() } else { bound.whitened() };
            primitives.push(Primitive { mesh, material, deformer });
        }
        Ok(Node { primitives, channels, ..Node::default() })
    }

    /// Each sample of the points becomes a morph target, whose weight peaks at its time.
    fn animation(&mut self, prim: &Prim, polygons: &mut Polygons) -> Result<(Vec<Shape>, Vec<Channel>)> {
        let samples = self.samples(&prim.attribute("points"))?;
        if samples.len() < 2 {
            return Ok(Default::default());
        }
        let is_rebuilt = self.samples(&prim.attribute("faceVertexIndices"))?.len() > 1;
        if is_rebuilt || samples.iter().any(|sample| sample.1.len() != polygons.points.len()) {
            self.reader.leave_out("the motion of a mesh whose faces change");
            return Ok(Default::default());
        }
        let (rest, mut shapes) = (std::mem::take(&mut polygons.points), Vec::new());
        for (time_s, vectors) in &samples {
            polygons.points = points(vectors);
            polygons.check()?;
            let normals = self.normals(prim, polygons, Some(time_s * self.time_codes_per_s))?;
            shapes.push((std::mem::take(&mut polygons.points), normals));
        }
        polygons.points = rest;
        let weight = |own: usize| {
            let near = own.saturating_sub(1)..samples.len().min(own + 2);
            let keys = near.map(|at| (samples[at].0, DVec4::splat(f64::from(at == own))));
            Channel::new(0, Property::Weight(own), Easing::Linear, keys)
        };
        Ok((shapes, (0..samples.len()).filter_map(weight).collect()))
    }

    /// A subdivision surface is drawn as its cage, with smooth shading.
    fn normals(&mut self, prim: &Prim, polygons: &Polygons, time_code: Option<f64>) -> Result<Vec<Vec3>> {
        for name in ["primvars:normals", "normals"] {
            let given = self.primvar(prim, name, polygons, time_code)?;
            if !given.is_empty() {
                return Ok(points(&given).into_iter().map(Vec3::normalize_or_zero).collect());
            }
        }
        let is_faceted = matches!(prim.text("subdivisionScheme")?.as_deref(), Some("none" | "bilinear"));
        Ok(if is_faceted { Vec::new() } else { polygons.smooth_normals() })
    }

    /// A value for each corner, or none at all.
    fn primvar(&mut self, prim: &Prim, name: &str, polygons: &Polygons, time_code: Option<f64>) -> Result<Vec<DVec4>> {
        let attribute = prim.attribute(name);
        let value = if time_code.is_some() {
            attributes::value_at(&attribute, time_code)
        } else {
            attributes::value(&attribute)
        };
        let values = value?.as_ref().map(attributes::vectors).unwrap_or_default();
        if values.is_empty() {
            return Ok(values);
        }
        let indices = prim.indices(&format!("{name}:indices"))?;
        let interpolation = attribute.get_metadata("interpolation").map_err(broken)?.and_then(attributes::text);
        let mut places = polygons.corners.clone();
        match interpolation.as_deref().unwrap_or(if name == "normals" { "vertex" } else { "constant" }) {
            "constant" => places.fill(0),
            "uniform" => polygons.faces.iter().enumerate().for_each(|(at, face)| places[face.clone()].fill(at)),
            "faceVarying" => places = (0..places.len()).collect(),
            _ => {}
        }
        let value = |at: usize| values.get(if indices.is_empty() { at } else { *indices.get(at)? }).copied();
        Ok(places.into_iter().map(value).collect::<Option<_>>().unwrap_or_else(|| {
            self.reader
                .warnings
                .insert((format!("{} has too few values, and is left out", quoted(name)), "export it again"));
            Vec::new()
        }))
    }
}

/// The faces of each subset that has a material, and then the rest, less the holes.
fn subsets(prim: &Prim, faces: usize) -> Result<Vec<(Option<sdf::Path>, Vec<usize>)>> {
    let mut is_free = vec![true; faces];
    let mut take = |wanted: Vec<usize>| -> Vec<usize> {
        wanted.into_iter().filter(|&face| is_free.get_mut(face).is_some_and(std::mem::take)).collect()
    };
    take(prim.indices("holeIndices")?);
    let mut subsets = Vec::new();
    for child in prim.children().map_err(broken)? {
        let is_subset = child.type_name().map_err(broken)?.is_some_and(|kind| kind.as_str() == "GeomSubset");
        if is_subset && let Some(material) = binding(&child)? {
            subsets.push((Some(material), take(child.indices("indices")?)));
        }
    }
    subsets.push((None, take((0..faces).collect())));
    subsets.retain(|subset| !subset.1.is_empty());
    Ok(subsets)
}
