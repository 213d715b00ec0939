mod gltf;
mod obj;

use std::fs;

use glam::Vec3;
use tempfile::TempDir;
use welkin_frame::geometry::model::animation::Playback;
use welkin_frame::geometry::model::deformation::posed_mesh;
use welkin_optics::material::Material;

use super::*;

/// Each mesh with its vertices in the model's space, with all clips at one time.
fn placed(model: &Model, time_s: f64) -> Vec<(Vec<Vec3>, Arc<Mesh>, &Material)> {
    let poses = [(); 3].map(|()| model.pose(Playback(vec![Some(time_s); model.clips.len()])));
    let mut all = Vec::new();
    for (node, primitive) in
        (0..).zip(&model.nodes).flat_map(|(at, node)| node.primitives.iter().map(move |own| (at, own)))
    {
        let (mesh, place) = (posed_mesh(&poses, node, primitive), poses[1].model_from_mesh(node, primitive));
        let points = mesh.geometry.positions.iter().map(|p| place.transform_point3(p.as_dvec3()).as_vec3()).collect();
        all.push((points, mesh, &*primitive.material));
    }
    all
}

/// With an image that is clear on its left and red on its right.
fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    let leaf = image::RgbaImage::from_fn(2, 1, |x, _| [255, 0, 0, 255 * x as u8].into());
    leaf.save(folder.path().join("a leaf.png")).unwrap();
    folder
}

/// Also returns the warnings.
fn read_text(folder: &TempDir, name: &str, text: &str) -> Result<(Model, Vec<String>), ReadError> {
    let mut reader = ModelReader::default();
    let model = reader.decode(text.as_bytes(), &folder.path().join(name))?;
    Ok((model, reader.warnings.into_iter().map(|warning| warning.0).collect()))
}
