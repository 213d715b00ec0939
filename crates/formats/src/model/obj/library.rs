//! MTL files, with their usual keys for metallic-roughness materials. Where the format is silent, Blender is followed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec3, Vec3};
use welkin_core::color::aces_cg_from_srgb;
use welkin_optics::material::{Alpha, Material};

use super::maps::{Map, Maps, Usage};
use super::statements::{Statement, statements};
use crate::error::{ReadError, quoted};
use crate::model::{MAX_EMISSION_CD_M2, ModelReader, folder};

/// The highest of Phong's exponents, which is a mirror.
const MIRROR_NS: f64 = 1000.0;

/// A material is read when a face first needs it, so the faults of one that is not used do no harm.
#[derive(Default)]
pub struct Libraries {
    /// Each with its name as written.
    files: Vec<(PathBuf, String)>,
    /// The first of each name: its file, and its statements.
    definitions: HashMap<String, (usize, Vec<Statement<'static>>)>,
    materials: HashMap<String, Arc<Material>>,
    maps: Maps,
    has_lost_one: bool,
    model_folder: PathBuf,
}

impl Libraries {
    /// Spaces part the names, or are in them.
    pub fn open(&mut self, names: &str, folder: &Path, reader: &mut ModelReader) -> Result<(), ReadError> {
        let mut ends: Vec<usize> =
            names.to_ascii_lowercase().replace(['\t', '"'], " ").match_indices(".mtl ").map(|(at, _)| at + 4).collect();
        if folder::find(folder, names).is_some() {
            ends.clear();
        }
        self.model_folder = folder.into();
        let starts = [0].into_iter().chain(ends.iter().copied());
        let names = starts.zip(ends.iter().copied().chain([names.len()])).map(|(start, end)| &names[start..end]);
        for name in names.map(|name| name.trim_matches([' ', '\t', '"'])).filter(|name| !name.is_empty()) {
            if self.files.iter().any(|(_, own)| own == name) {
                continue;
            } else if folder::find(folder, name).is_none() {
                reader.opened.push(folder.join(name));
                reader.warnings.insert((
                    format!("{} is missing, so its materials are grey", quoted(name)),
                    "put it beside the model",
                ));
                self.has_lost_one = true;
                continue;
            }
            let (bytes, path) = reader.open(folder, name).map_err(|error| error.within(quoted(name)))?;
            let (mut definitions, text) = (Vec::new(), encoding_rs::UTF_8.decode(&bytes).0);
            for statement in statements(&text) {
                if statement.keyword().eq_ignore_ascii_case("newmtl") {
                    definitions.push((statement.rest().to_string(), Vec::new()));
                } else if let Some((_, own)) = definitions.last_mut() {
                    own.push(statement.into_owned());
                }
            }
            for (name, statements) in definitions {
                self.definitions.entry(name).or_insert((self.files.len(), statements));
            }
            self.files.push((path, name.into()));
        }
        Ok(())
    }

    /// `None` if no library has it.
    pub fn material(&mut self, name: &str, reader: &mut ModelReader) -> Result<Option<Arc<Material>>, ReadError> {
        if let Some((file, statements)) = self.definitions.remove(name) {
            let (path, written) = &self.files[file];
            let mut definition = Definition {
                statements,
                folders: [path.parent().unwrap_or(path), &self.model_folder],
                maps: &mut self.maps,
                reader,
            };
            let material = definition.material().map_err(|error| error.within(quoted(written)))?;
            self.materials.insert(name.into(), material.into());
        }
        let material = self.materials.get(name).cloned();
        // Blender writes the last two for faces with no material.
        if material.is_none() && !self.has_lost_one && !["", "None", "(null)"].contains(&name) {
            let problem = format!("no library has the material {}, so it is grey", quoted(name));
            reader.warnings.insert((problem, "export the model with its materials"));
        }
        Ok(material)
    }
}

struct Definition<'a> {
    statements: Vec<Statement<'static>>,
    /// The library's and the model's.
    folders: [&'a Path; 2],
    maps: &'a mut Maps,
    reader: &'a mut ModelReader,
}

fn share(value: f64) -> f32 {
    if value > 0.0 { value.min(1.0) as f32 } else { 0.0 }
}

fn find<'a>(statements: &'a [Statement<'static>], keywords: &[&str]) -> Option<&'a Statement<'static>> {
    let last = |keyword: &&str| {
        statements.iter().rfind(|own| own.keyword().eq_ignore_ascii_case(keyword) && own.words().next().is_some())
    };
    keywords.iter().find_map(last)
}

fn on_line(statement: &Statement) -> impl Fn(ReadError) -> ReadError {
    |error| error.within(format!("line {}", statement.line))
}

impl Definition<'_> {
    fn number(&self, keyword: &str) -> Result<Option<f64>, ReadError> {
        let number = |statement: &Statement| Ok(statement.numbers::<1>(1).map_err(on_line(statement))?.0[0]);
        find(&self.statements, &[keyword]).map(number).transpose()
    }

    /// One number is a grey.
    fn colour(&self, keyword: &str, most: f64) -> Result<Option<Vec3>, ReadError> {
        let Some(statement) = find(&self.statements, &[keyword]) else { return Ok(None) };
        let rgb = match statement.words().next() {
            Some(form @ ("spectral" | "xyz")) => {
                Err(ReadError::new(format!("`{form}` colours are not supported"), "write r g b"))
            }
            _ => {
                statement.numbers::<3>(1).map(|(rgb, count)| if count < 3 { DVec3::splat(rgb[0]) } else { rgb.into() })
            }
        };
        let rgb = rgb.map_err(on_line(statement))?.map(|value| if value > 0.0 { value.min(most) } else { 0.0 });
        Ok(Some(aces_cg_from_srgb(rgb.as_vec3())))
    }

    fn map(&mut self, keywords: &[&str], usage: Usage) -> Result<Option<Map>, ReadError> {
        let Some(statement) = find(&self.statements, keywords) else { return Ok(None) };
        self.maps.get(statement.rest(), usage, self.folders, self.reader).map_err(on_line(statement))
    }

    fn material(&mut self) -> Result<Material, ReadError> {
        for keyword in ["disp", "decal"].into_iter().filter(|keyword| find(&self.statements, &[keyword]).is_some()) {
            self.reader.leave_out(format!("a material's `{keyword}` map"));
        }
        let (usual, colour_map) = (Material::default(), self.map(&["map_Kd"], Usage::Albedo)?);
        let emission_map = self.map(&["map_Ke"], Usage::Emission)?;
        // Blender writes these two under the old keys, unless it is asked for the new.
        let roughness_map = self.map(&["map_Pr", "map_Ns"], Usage::Scalar)?;
        let metal_map = self.map(&["map_Pm", "map_refl"], Usage::Scalar)?;
        let normal_map = self.map(&["norm", "map_Kn", "map_Bump", "bump"], Usage::Relief)?;
        let is_in_colour_map = |own: &Map| colour_map.as_ref().is_some_and(|colours| colours.path == own.path);
        let mask = self.map(&["map_d"], Usage::Opacity)?;
        let is_soft = mask.as_ref().is_some_and(|mask| mask.is_soft() && (!is_in_colour_map(mask) || mask.is_alpha));
        let opacity_map = mask.filter(|mask| !is_in_colour_map(mask));

        // Some exporters write `Tr 1` for opaque, and Blender 2.7 may write `d 0`. Nobody exports what cannot be seen.
        let opacity = self.number("d")?.map(share).or(self.number("Tr")?.map(|own| 1.0 - share(own)));
        let opacity = opacity.filter(|&opacity| opacity > 0.0).unwrap_or(1.0);
        let phong = self.number("Ns")?.map(|power| 1.0 - share(power / MIRROR_NS).sqrt());
        let roughness = self.number("Pr")?.map(share).or(phong).unwrap_or(usual.roughness);
        let emission = self.colour("Ke", MAX_EMISSION_CD_M2.into())?.filter(|emission| *emission != Vec3::ZERO);
        let colour = self.colour("Kd", 1.0)?.map_or(usual.colour, Into::into);
        Ok(Material {
            colour: if colour_map.is_some() { [1.0; 3] } else { colour },
            opacity,
            alpha: if opacity < 1.0 || is_soft { Alpha::Blend } else { Alpha::Mask(0.5) },
            metallic: if metal_map.is_some() { 1.0 } else { self.number("Pm")?.map_or(0.0, share) },
            roughness: if roughness_map.is_some() { 1.0 } else { roughness },
            ior: self.number("Ni")?.map_or(usual.ior, |ior| 1.0 + 2.0 * share((ior - 1.0) / 2.0)),
            emission_cd_m2: emission.unwrap_or(Vec3::splat(emission_map.is_some().into())).into(),
            colour_map: colour_map.map(|map| map.decal),
            opacity_map: opacity_map.map(|map| map.decal),
            roughness_map: roughness_map.map(|map| map.decal),
            metal_map: metal_map.map(|map| map.decal),
            emission_map: emission_map.map(|map| map.decal),
            normal_map: normal_map.map(|map| (map.decal, map.bump_scale)),
            ..usual
        })
    }
}
