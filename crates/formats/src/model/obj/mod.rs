//! Wavefront OBJ, after Appendix B1 of the Advanced Visualizer's manual, with what later programs have added.

mod library;
mod maps;
mod meshes;
mod statements;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use glam::{DVec3, Vec2, Vec3};
use welkin_frame::geometry::model::Model;

use super::ModelReader;
use super::uv::flipped_uv;
use crate::error::{ReadError, quoted};
use library::Libraries;
use statements::{Statement, statements};

/// Stands for a corner's texture coordinates or normal, where it has none.
const ABSENT: u32 = u32::MAX;

/// What a file lists. Indices count from 0.
#[derive(Default)]
struct Obj {
    positions: Vec<DVec3>,
    /// As written, for the first so many positions.
    colours: Vec<Option<Vec3>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// Each has a position, texture coordinates and a normal.
    corners: Vec<[u32; 3]>,
    groups: Vec<Group>,
}

/// The faces of one object that have one material.
struct Group {
    name: String,
    material: Option<String>,
    faces: Vec<Face>,
}

struct Face {
    corners: Range<u32>,
    /// 0 is off.
    smoothing_group: u32,
    line: u32,
}

#[derive(Default)]
struct Parser {
    obj: Obj,
    name: String,
    material: Option<String>,
    smoothing_group: u32,
    /// Of the present object: its group for each material, and that of the present one.
    groups: HashMap<Option<String>, usize>,
    group: Option<usize>,
    /// The vertices that ZBrush's comments have painted.
    painted: usize,
}

pub fn decode(bytes: &[u8], folder: &Path, reader: &mut ModelReader) -> Result<Model, ReadError> {
    let (text, mut parser, mut libraries) =
        (encoding_rs::UTF_8.decode(bytes).0, Parser::default(), Libraries::default());
    for statement in statements(&text) {
        let read = match statement.keyword() {
            "mtllib" => libraries.open(statement.rest(), folder, reader),
            _ => parser.read(&statement, reader),
        };
        read.map_err(|error| error.within(format!("line {}", statement.line)))?;
    }
    parser.obj.check_indices()?;
    parser.obj.model(&mut libraries, reader)
}

impl Parser {
    fn read(&mut self, statement: &Statement, reader: &mut ModelReader) -> Result<(), ReadError> {
        let obj = &mut self.obj;
        match statement.keyword() {
            "v" => {
                let (numbers, count) = statement.numbers::<6>(3)?;
                if count == 6 {
                    obj.colours.resize(obj.positions.len(), None);
                    obj.colours.push(Some(DVec3::from_slice(&numbers[3..]).as_vec3()));
                }
                let position = DVec3::from_slice(&numbers);
                if !position.abs_diff_eq(DVec3::ZERO, 1e12) {
                    return Err(ReadError::broken("the position is not a number within ±1e12"));
                }
                obj.positions.push(position);
            }
            // Faces with no area leave NaN in these two.
            "vt" => {
                let ([u, v], _) = statement.numbers(1)?;
                obj.uvs.push(flipped_uv(Vec2::new(u as f32, v as f32)));
            }
            "vn" => obj.normals.push(DVec3::from(statement.numbers(3)?.0).as_vec3().normalize_or_zero()),
            "f" | "fo" => self.face(statement, reader)?,
            "o" | "g" => (self.name, self.groups, self.group) = (statement.rest().into(), HashMap::new(), None),
            "usemtl" => (self.material, self.group) = (Some(statement.rest().into()), None),
            "s" => self.smoothing_group = statement.rest().parse().unwrap_or(u32::from(statement.rest() == "on")),
            "#MRGB" => self.paint(statement.rest()),
            "p" | "l" | "curv" => reader.leave_out("a point, a line or a curve"),
            "surf" => return Err(ReadError::new("free-form surfaces are not supported", "export them as polygons")),
            keyword @ ("call" | "csh") => {
                return Err(ReadError::new(format!("`{keyword}` is not supported"), "export it as one file"));
            }
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, statement: &Statement, reader: &mut ModelReader) -> Result<(), ReadError> {
        let obj = &mut self.obj;
        let (counts, start) = ([obj.positions.len(), obj.uvs.len(), obj.normals.len()], obj.corners.len());
        for word in statement.words() {
            let mut corner = [ABSENT; 3];
            for (list, part) in word.splitn(3, '/').enumerate() {
                let index = match part.parse::<i64>() {
                    // Some programs write 0 for none.
                    _ if list > 0 && matches!(part, "" | "0") => continue,
                    Ok(index @ ..0) => index + counts[list] as i64,
                    Ok(index) => index - 1,
                    Err(_) => -1,
                };
                let unknown = || ReadError::broken(format!("{} names no vertex", quoted(word)));
                corner[list] = u32::try_from(index).ok().filter(|&index| index != ABSENT).ok_or_else(unknown)?;
            }
            obj.corners.push(corner);
        }
        if obj.corners.len() < start + 3 {
            obj.corners.truncate(start);
            reader.leave_out("a point, a line or a curve");
            return Ok(());
        }
        let group = *self.group.get_or_insert_with(|| {
            *self.groups.entry(self.material.clone()).or_insert_with_key(|material| {
                obj.groups.push(Group { name: self.name.clone(), material: material.clone(), faces: Vec::new() });
                obj.groups.len() - 1
            })
        });
        let corners = start as u32..obj.corners.len() as u32;
        obj.groups[group].faces.push(Face { corners, smoothing_group: self.smoothing_group, line: statement.line });
        Ok(())
    }

    /// ZBrush's polypaint: for each vertex in turn, a mask and a colour in eight hexadecimal digits.
    fn paint(&mut self, digits: &str) {
        let colours = &mut self.obj.colours;
        for code in
            digits.as_bytes().chunks_exact(8).map(|digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok())
        {
            colours.resize(colours.len().max(self.painted + 1), None);
            colours[self.painted] = code.map(|code| Vec3::from_slice(&code.to_be_bytes().map(f32::from)[1..]) / 255.0);
            self.painted += 1;
        }
    }
}

impl Obj {
    fn corners_of(&self, face: &Face) -> &[[u32; 3]] {
        &self.corners[face.corners.start as usize..face.corners.end as usize]
    }

    /// A face may come before its vertices.
    fn check_indices(&mut self) -> Result<(), ReadError> {
        let lists =
            [("vertex", self.positions.len()), ("texture coordinate", self.uvs.len()), ("normal", self.normals.len())];
        for (list, (what, count)) in lists.into_iter().enumerate() {
            // Some programs always write all three indices.
            if list > 0 && count == 0 {
                self.corners.iter_mut().for_each(|corner| corner[list] = ABSENT);
            }
            let faces = self.groups.iter().flat_map(|group| &group.faces);
            let indices = faces.flat_map(|face| self.corners_of(face).iter().map(|corner| (face.line, corner[list])));
            if let Some((line, index)) = indices.filter(|&(_, index)| index != ABSENT && index as usize >= count).min()
            {
                return Err(ReadError::broken(format!("line {line}: the face names {what} {}, of {count}", index + 1)));
            }
        }
        Ok(())
    }
}
