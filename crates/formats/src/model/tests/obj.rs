use glam::{DVec3, Vec2};
use welkin_optics::material::Alpha;

use super::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn material(folder: &TempDir, statements: &str) -> Material {
    fs::write(folder.path().join("a.mtl"), format!("newmtl paint\n{statements}")).unwrap();
    let model = read_text(folder, "a.obj", &format!("mtllib a.mtl\n{SQUARE}usemtl paint\nf 1 2 3")).unwrap().0;
    Material::clone(&model.nodes[0].primitives[0].material)
}

#[test]
fn a_file_from_windows_keeps_its_material_and_its_millimetres_far_from_the_origin() {
    let folder = folder();
    let text = "\u{feff}mtllib lost.mtl My Set.MTL\r\nv 500000.001 0 0\r\nv 500001 0 0\r\nv 500001 1 0\r\nv 500000 1 0\r\n\
                vt 0 0\r\nvn -1.#IND 0 0\r\nusemtl leaf #2\r\nf 1/1/1 2/1 -2/1/ \\\r\n -1//0 # a quad\r\n";
    let library = "newmtl unused\r\nmap_Kd gone.png\r\nnewmtl leaf #2\r\n\tPr 0.25\r\nmap_kd C:\\Art\\A Leaf.PNG\r\n";
    fs::write(folder.path().join("my set.mtl"), library).unwrap();
    let (model, warnings) = read_text(&folder, "a.obj", text).unwrap();
    assert_eq!(warnings, ["`lost.mtl` is missing, so its materials are grey"]);
    let (node, (_, mesh, material)) = (&model.nodes[0], placed(&model, 0.0).remove(0));
    let first = node.matrix.transform_point3(mesh.geometry.positions[0].as_dvec3());
    assert!(first.distance(DVec3::X * 500_000.001) < 1e-5 && mesh.geometry.triangles.len() == 2);
    assert!(material.roughness == 0.25 && material.colour_map.is_some() && mesh.geometry.uvs[0][0] == Vec2::Y);
}

#[test]
fn a_concave_face_keeps_its_area_and_its_side_from_any_corner_in_any_plane() {
    let outline = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    for (first, axis, sign) in (0..48).map(|case| (case % 8, case / 8 % 3, if case < 24 { 1 } else { -1 })) {
        let vertex = |[a, b]: [i32; 2]| {
            let mut point = [0, a * sign, b];
            point.rotate_right(axis);
            format!("v {} {} {}\n", point[0], point[1], point[2])
        };
        let face: String = (0..8).map(|corner| format!(" {}", (first + corner) % 8 + 1)).collect();
        let model = read_text(&folder(), "a.obj", &format!("{}f{face}", outline.map(vertex).concat())).unwrap().0;
        let geometry = &model.nodes[0].primitives[0].mesh.geometry;
        let areas =
            (0..geometry.triangles.len()).map(|at| geometry.corners(at)).map(|[a, b, c]| (b - a).cross(c - a)[axis]);
        let areas: Vec<f32> = areas.map(|area| area * sign as f32 / 2.0).collect();
        assert!(areas.iter().sum::<f32>() == 7.0 && areas.iter().all(|&area| area >= 0.0), "{areas:?}");
    }
}

#[test]
fn smoothing_groups_give_normals_and_colours_come_in_three_ways() {
    let mesh = |text: &str| placed(&read_text(&folder(), "a.obj", text).unwrap().0, 0.0).remove(0).1;
    let roof = |second: &str| mesh(&format!("{SQUARE}v 0 0 1\ns 1\nf 1 2 4\ns {second}\nf 1 4 5")).geometry.normals[0];
    assert!(roof("1").abs_diff_eq(Vec3::new(1.0, 0.0, 1.0).normalize(), 1e-6) && roof("2") == Vec3::Z);
    let painted = [" 0.2 0.4 1\n", " 51 102 255\n", "\n#MRGB ff3366ff\n"].map(|ending| SQUARE.replace('\n', ending));
    let colours = painted.map(|vertices| mesh(&format!("{vertices}f 1 2 3")).geometry.colours[2]);
    assert!(colours[1..].iter().all(|colour| colour.abs_diff_eq(colours[0], 1e-6)) && colours[0].y < 0.15);
}

#[test]
fn no_way_to_write_opacity_makes_a_thing_vanish() {
    let folder = folder();
    for (text, opacity) in
        [("Tr 1", 1.0), ("Tr 0.25", 0.75), ("d 0.5\nTr 0", 0.5), ("d 1\nTr 1", 1.0), ("d 0", 1.0), ("d -halo 0.5", 0.5)]
    {
        assert_eq!(material(&folder, text).opacity, opacity, "{text}");
    }
    image::GrayImage::from_pixel(2, 2, [77].into()).save(folder.path().join("veil.png")).unwrap();
    assert_eq!(material(&folder, "map_d veil.png").alpha, Alpha::Blend);
    assert!(material(&folder, "map_Kd veil.png\nmap_d veil.png").opacity_map.is_none());
    let leaf = material(&folder, "map_d a leaf.png");
    assert_eq!((leaf.opacity_map.unwrap().data([Vec2::new(0.75, 0.5); 2]).z, leaf.alpha), (1.0, Alpha::Mask(0.5)));
}

#[test]
fn a_bump_map_tilts_the_normal_downhill_and_options_may_follow_its_name() {
    let folder = folder();
    image::GrayImage::from_fn(64, 64, |x, y| [(2 * x + y) as u8].into())
        .save(folder.path().join("2 ramp.png"))
        .unwrap();
    let (map, scale) = material(&folder, "bump -s 1 1 1 2 ramp.png -bm 3").normal_map.unwrap();
    let normal = map.data([Vec2::splat(0.5); 2]).truncate() * 2.0 - 1.0;
    // It rises to the right and down the image, whose green points up.
    assert!(scale == 3.0 && normal.abs_diff_eq(Vec3::new(-0.005, 0.0025, 1.0), 6e-4), "{normal}");
}

#[test]
fn each_error_names_its_line() {
    let folder = folder();
    fs::write(folder.path().join("a.mtl"), "newmtl a\n\nKd 1 x 1\nnewmtl b\nmap_Kd gone.png").unwrap();
    for (text, expected) in [
        ("f 1 2 5", "line 6: the face names vertex 5, of 4"),
        ("f 1 2 -5", "line 6: `-5`"),
        ("v 1 \\\n2 3\nv 0,5 1 1", "line 8: `0,5` has a comma"),
        ("v nan 0 0", "line 6"),
        ("surf 0 1 0 1 1 2 3 4", "line 6: free-form"),
        ("usemtl a\nf 1 2 3", "`a.mtl`: line 3: `x`"),
        ("usemtl b\nf 1 2 3", "`a.mtl`: line 5: `gone.png`"),
        ("hello", "no triangles"),
    ] {
        let problem = read_text(&folder, "a.obj", &format!("mtllib a.mtl\n{SQUARE}{text}")).unwrap_err().problem;
        assert!(problem.contains(expected), "{text}: {problem}");
    }
}
