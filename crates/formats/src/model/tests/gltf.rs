use base64::Engine;
use glam::{Vec2, Vec3Swizzles};
use serde_json::{Value, json};
use welkin_core::sampling::Random;
use welkin_frame::geometry::model::ModelCamera;
use welkin_optics::material::Alpha;

use super::*;

fn middle(points: &[Vec3]) -> Vec3 {
    let [low, high] = points.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], &p| [low.min(p), high.max(p)]);
    (low + high) / 2.0
}

/// A textured triangle, twice, under a parent that rises by 2 in two seconds.
fn document() -> Value {
    let mut document = json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_sheen", "KHR_materials_ior"],
        "buffers": [], "bufferViews": [], "accessors": [],
        "images": [{"uri": "a%20leaf.png"}],
        "textures": [{"source": 0}],
        "materials": [{"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "nodes": [{"children": [1, 2]}, {"mesh": 0}, {"mesh": 0, "translation": [5, 0, 0]}],
        "animations": [{"samplers": [{"input": 2, "output": 3}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
    });
    floats(&mut document, 3, &[0., 0., 0., 1., 0., 0., 0., 1., 0.]);
    floats(&mut document, 2, &[0., 0., 1., 0., 0., 1.]);
    floats(&mut document, 1, &[0., 2.]);
    floats(&mut document, 3, &[0., 0., 0., 0., 2., 0.]);
    document
}

/// Adds an accessor, and returns its index.
fn accessor(document: &mut Value, bytes: &[u8], mut keys: Value) -> usize {
    let index = document["accessors"].as_array().unwrap().len();
    let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
    keys["bufferView"] = index.into();
    let view = json!({"buffer": index, "byteLength": bytes.len()});
    for (list, item) in [("buffers", json!({"uri": uri})), ("bufferViews", view), ("accessors", keys)] {
        document[list].as_array_mut().unwrap().push(item);
    }
    index
}

fn floats(document: &mut Value, width: usize, numbers: &[f32]) -> usize {
    let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
    let keys = json!({"componentType": 5126, "type": shape, "count": numbers.len() / width});
    accessor(document, bytemuck::cast_slice(numbers), keys)
}

fn model(document: &Value) -> Model {
    read_text(&folder(), "a.gltf", &document.to_string()).unwrap().0
}

#[test]
fn it_keeps_its_instances_animation_and_mask_and_names_what_it_leaves_out() {
    let (model, warnings) = read_text(&folder(), "a.GLTF", &format!("\u{feff}{}", document())).unwrap();
    assert_eq!(warnings, ["the extension `KHR_materials_sheen` is left out"]);
    let meshes = placed(&model, 0.5);
    assert!(Arc::ptr_eq(&meshes[0].1, &meshes[1].1));
    assert_eq!(meshes[0].0[0] + meshes[1].0[0], Vec3::new(5.0, 1.0, 0.0));
    let alphas = [0.25, 0.75].map(|u| meshes[0].2.colour_map.as_ref().unwrap().colour([Vec2::new(u, 0.5); 2]).w);
    assert_eq!((meshes[0].2.alpha, alphas), (Alpha::Mask(0.5), [0.0, 1.0]));
}

#[test]
fn morph_targets_come_before_a_skin_of_more_than_four_joints() {
    let mut file = document();
    let offsets = floats(&mut file, 3, &[0., 0., 0., 0., 0., 0., 0., 0., 4.]);
    let bytes = |keys: Value| json!({"componentType": 5121, "type": "VEC4", "count": 3, "normalized": keys});
    let joints = [0, 1].map(|joint| accessor(&mut file, &[joint; 12], bytes(false.into())));
    let weights = [51, 204].map(|weight| accessor(&mut file, &[weight, 0, 0, 0].repeat(3), bytes(true.into())));
    let attributes = json!({"POSITION": 0, "JOINTS_0": joints[0], "WEIGHTS_0": weights[0], "JOINTS_1": joints[1], "WEIGHTS_1": weights[1]});
    file["meshes"][0] =
        json!({"weights": [0.5], "primitives": [{"attributes": attributes, "targets": [{"POSITION": offsets}]}]});
    // The second joint is outside the scene, and the mesh's own scale must not count.
    file["nodes"] = json!([{}, {"scale": [1, 1, 2]}, {"mesh": 0, "skin": 0, "scale": [9, 9, 9]}]);
    (file["skins"], file["scenes"]) = (json!([{"joints": [0, 1]}]), json!([{}, {"nodes": [0, 2]}]));
    let tip = placed(&model(&file), 2.0)[0].0[2];
    assert!(tip.abs_diff_eq(Vec3::new(0.0, 1.0 + 0.2 * 2.0, 2.0 * (0.2 + 0.8 * 2.0)), 1e-5), "{tip}");
}

#[test]
fn instances_visibility_and_a_second_set_of_coordinates_are_read() {
    let mut file = document();
    let (places, uvs) = (floats(&mut file, 3, &[0., 0., 1., 0., 0., 2.]), floats(&mut file, 2, &[0.5; 6]));
    file["nodes"][1]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
    file["nodes"][2]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
    file["materials"][0]["emissiveTexture"] = json!({"index": 0, "texCoord": 3});
    file["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_3"] = uvs.into();
    let model = model(&file);
    let meshes = placed(&model, 0.0);
    assert_eq!(
        meshes.iter().map(|mesh| mesh.0[0].xz()).collect::<Vec<_>>(),
        [Vec2::new(5.0, 1.0), Vec2::new(5.0, 2.0)]
    );
    assert_eq!(meshes[0].1.geometry.uvs[meshes[0].2.emission_map.as_ref().unwrap().uv_set][0], Vec2::splat(0.5));
}

#[test]
fn a_broken_file_says_what_is_wrong() {
    let folder = folder();
    for (pointer, value, expected) in [
        ("/images/0/uri", json!("gone.png"), "gone.png"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("/accessors/0/count", json!(900), "accessor 0"),
        ("/accessors/0", json!({"type": "VEC3", "count": 1_u64 << 40}), "far more"),
        ("/nodes/0/children", json!([1, 1]), "two parents"),
        ("/animations/0/samplers/0/output", json!(0), "do not match"),
        ("", json!({"extensionsRequired": ["EXT_meshopt_compression"]}), "EXT_meshopt_compression"),
        ("", json!({"asset": {"version": "1.0"}, "nodes": {}}), "glTF 1.0"),
    ] {
        let mut document = document();
        *document.pointer_mut(pointer).unwrap() = value;
        let problem = read_text(&folder, "a.gltf", &document.to_string()).unwrap_err().problem;
        assert!(problem.contains(expected), "{pointer}: {problem}");
    }
}

#[test]
fn no_change_to_its_numbers_or_names_panics() {
    let (folder, text, mut random, mut refused) = (folder(), document().to_string(), Random::keyed([6]), 0);
    for _ in 0..4000 {
        let mut bytes = text.clone().into_bytes();
        let at = random.between(0.0, bytes.len() as f32 - 1.0) as usize;
        let at = (at..bytes.len())
            .find(|&at| bytes[at].is_ascii_digit())
            .filter(|_| random.between(0.0, 1.0) < 0.6)
            .unwrap_or(at);
        bytes[at] = b'0' + random.between(0.0, 9.9) as u8;
        match read_text(&folder, "a.gltf", str::from_utf8(&bytes).unwrap()) {
            Ok((model, _)) => drop(placed(&model, 1.0)),
            Err(_) => refused += 1,
        }
    }
    assert!((1000..3900).contains(&refused), "{refused} were refused");
}

#[test]
#[ignore = "needs the Khronos sample models, in the folder that WELKIN_GLTF_SAMPLES names"]
fn the_khronos_samples_import_as_their_authors_meant() {
    let sample = |name: &str| {
        ModelReader::default().read(&Path::new(&std::env::var("WELKIN_GLTF_SAMPLES").unwrap()).join(name)).unwrap()
    };

    // The inner box rises, flips and sinks. The rotation ends first, and holds.
    let boxes = sample("BoxAnimated.glb");
    let start = placed(&boxes, 0.0);
    let inner = (0..2).find(|&i| placed(&boxes, 1.0)[i].0 != start[i].0).unwrap();
    let (risen, ended) = (placed(&boxes, 1.8).remove(inner).0, placed(&boxes, 4.0).remove(inner).0);
    assert!(
        middle(&risen).y > 2.0
            && middle(&ended).length() < 0.01
            && placed(&boxes, 1.8)[1 - inner].0 == start[1 - inner].0
    );
    assert!(ended.iter().zip(&start[inner].0).all(|(after, before)| (after.y + before.y).abs() < 0.01));

    let cube = sample("BoxInterleaved.glb");
    let geometry = &cube.nodes.iter().flat_map(|node| &node.primitives).next().unwrap().mesh.geometry;
    assert_eq!(geometry.triangles.len(), 12);
    assert!(geometry.positions.iter().zip(&geometry.normals).all(|(p, normal)| (p.dot(*normal) - 0.5).abs() < 1e-6));

    let square = sample("Cameras.gltf");
    assert!(placed(&square, 0.0)[0].0.iter().any(|corner| corner.z < -0.7));
    let sights: Vec<_> = square.cameras.iter().filter_map(|&node| square.nodes[node].camera).collect();
    assert_eq!(sights, [ModelCamera::Perspective { radians: 0.7 }, ModelCamera::Orthographic { height_m: 2.0 }]);

    // Each arrow's tip is the vertex that is farthest from its pivot.
    let arrows = sample("OrientationTest.glb");
    let (meshes, mut pairs) = (placed(&arrows, 0.0), 0);
    for (a, b) in (0..meshes.len()).flat_map(|a| (0..meshes.len()).map(move |b| (a, b))) {
        let length = |i: usize| (meshes[i].1.bounds[1] - meshes[i].1.bounds[0]).max_element();
        if meshes[a].2.colour == meshes[b].2.colour && length(a) > length(b) {
            let across = Vec3::ONE - Vec3::AXES[middle(&meshes[a].0).abs().max_position()];
            let tip = meshes[a].0.iter().map(|p| *p * across).max_by(|p, q| p.length().total_cmp(&q.length())).unwrap();
            assert!(tip.normalize().dot((middle(&meshes[b].0) * across).normalize()) > 0.995, "arrow {a}");
            pairs += 1;
        }
    }
    assert_eq!(pairs, 6);

    let strip = sample("SimpleSparseAccessor.gltf");
    assert_eq!(placed(&strip, 0.0)[0].0.iter().filter(|p| p.y > 1.5).count(), 3);

    // It faces −Z, so its right is −X.
    let squares = sample("TextureCoordinateTest/TextureCoordinateTest.gltf");
    let textured: Vec<_> = placed(&squares, 0.0).into_iter().filter(|mesh| mesh.2.colour_map.is_some()).collect();
    assert_eq!(textured.len(), 4);
    for (points, mesh, _) in textured {
        for (point, uv) in points.iter().zip(&mesh.geometry.uvs[0]) {
            assert_eq!((point.xy() * Vec2::NEG_ONE).signum(), (*uv - 0.5).signum());
            let along = (point.xy() - middle(&points).xy()) * Vec2::NEG_ONE;
            assert_eq!(
                along.signum(),
                (*uv - mesh.geometry.uvs[0].iter().sum::<Vec2>() / mesh.geometry.uvs[0].len() as f32).signum()
            );
        }
    }
}
