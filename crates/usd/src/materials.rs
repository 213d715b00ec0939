//! Networks of UsdPreviewSurface, UsdUVTexture, UsdTransform2d and primvar readers.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4, Vec4Swizzles};
use openusd::sdf::{self, Value};
use openusd::usd::{Attribute, Prim};
use welkin_core::color::aces_cg_from_srgb;
use welkin_formats::model::MAX_EMISSION_CD_M2;
use welkin_formats::model::pictures::Usage;
use welkin_formats::model::uv::{flipped_transform, uv_set};
use welkin_formats::quoted;
use welkin_optics::material::decal::{Decal, Wrap};
use welkin_optics::material::{Alpha, Material};

use crate::attributes::{self, Attributes};
use crate::prims::shared_path;
use crate::resolver::RecordingResolver;
use crate::{Importer, Result, broken};

/// Through node graphs, from an input to what feeds it.
const MOST_CONNECTIONS: usize = 32;

/// A material, and the primvars that it reads.
#[derive(Clone, Default)]
pub struct Bound {
    pub material: Arc<Material>,
    /// At most two.
    pub uv_names: Vec<String>,
    pub colour_name: Option<String>,
}

impl Bound {
    /// For a mesh whose vertices have the colour.
    pub fn whitened(&self) -> Arc<Material> {
        Arc::new(Material { colour: [1.0; 3], ..(*self.material).clone() })
    }

    /// For a shape, which has one colour all over.
    pub fn tinted(self, prim: &Prim) -> Result<Arc<Material>> {
        let colours = self.colour_name.map(|name| prim.vectors(&format!("primvars:{name}"))).transpose()?;
        Ok(match colours.unwrap_or_default().first() {
            Some(own) => Arc::new(Material { colour: colour(own.as_vec4(), 1.0), ..(*self.material).clone() }),
            None => self.material,
        })
    }
}

fn colour(linear: Vec4, most: f32) -> [f32; 3] {
    aces_cg_from_srgb(linear.xyz().max(Vec3::ZERO).min(Vec3::splat(most))).into()
}

/// What feeds an input.
enum Source {
    Value(Option<Value>),
    /// With its id, and the name of its output.
    Shader(Prim, String, String),
}

fn source(mut attribute: Attribute) -> Result<Source> {
    let mut nearest = None;
    for _ in 0..MOST_CONNECTIONS {
        nearest = attributes::value(&attribute)?.or(nearest);
        let Some(path) = attribute.connections().map_err(broken)?.into_iter().next() else { break };
        attribute = attribute.stage().attribute(path.clone());
        if let Some((id, output)) = attribute.prim().text("info:id")?.zip(path.as_str().rsplit_once(".outputs:")) {
            return Ok(Source::Shader(attribute.prim(), id, output.1.into()));
        }
    }
    Ok(Source::Value(nearest))
}

fn input(shader: &Prim, name: &str) -> Result<Source> {
    source(shader.attribute(format!("inputs:{name}")))
}

fn constant(shader: &Prim, name: &str) -> Result<Option<Value>> {
    Ok(if let Source::Value(value) = input(shader, name)? { value } else { None })
}

fn vector(shader: &Prim, name: &str, default: Vec4) -> Result<Vec4> {
    let first = constant(shader, name)?.and_then(|value| attributes::vectors(&value).first().map(|own| own.as_vec4()));
    Ok(first.filter(|vector| vector.is_finite()).unwrap_or(default))
}

fn word(shader: &Prim, name: &str) -> Result<Option<String>> {
    Ok(constant(shader, name)?.and_then(attributes::text))
}

/// How an input uses a texture.
#[derive(Clone, Copy)]
enum Role {
    Colour { most: f32 },
    Scalar,
    Normal,
}

impl Importer<'_> {
    /// With no material, a prim has its display colour.
    pub fn bound(&mut self, prim: &Prim, path: Option<&sdf::Path>) -> Result<Bound> {
        let plain = Bound { colour_name: Some("displayColor".into()), ..Bound::default() };
        let Some(material) = path.map(|path| prim.stage().prim(path.clone())) else { return Ok(plain) };
        let key = shared_path(&material)?;
        if !self.materials.contains_key(&key) {
            let bound = match source(material.attribute("outputs:surface"))? {
                Source::Shader(shader, id, _) if id == "UsdPreviewSurface" => self.preview_surface(&shader)?,
                _ => {
                    self.reader.leave_out("a material that has no UsdPreviewSurface");
                    plain
                }
            };
            self.materials.insert(key.clone(), bound);
        }
        Ok(self.materials[&key].clone())
    }

    fn preview_surface(&mut self, shader: &Prim) -> Result<Bound> {
        let mut bound = Bound::default();
        let mut read = |name, role, default: f32| self.mapped(shader, name, role, Vec4::splat(default), &mut bound);
        let (diffuse, colour_map) = read("diffuseColor", Role::Colour { most: 1.0 }, 0.18)?;
        let (emission, emission_map) = read("emissiveColor", Role::Colour { most: f32::MAX }, 0.0)?;
        let (metallic, metal_map) = read("metallic", Role::Scalar, 0.0)?;
        let (roughness, roughness_map) = read("roughness", Role::Scalar, 0.5)?;
        let (opacity, opacity_map) = read("opacity", Role::Scalar, 1.0)?;
        let (_, normal_map) = read("normal", Role::Normal, 0.0)?;
        let scalar = |name, default| vector(shader, name, Vec4::splat(default)).map(|own| own.x);
        if scalar("useSpecularWorkflow", 0.0)? > 0.0 {
            self.reader.leave_out("a material's specular colour");
        }
        let (threshold, opacity) = (scalar("opacityThreshold", 0.0)?, opacity.x.clamp(0.0, 1.0));
        // An even opacity keeps its highlights, as a pane does.
        let is_pane = threshold == 0.0 && opacity_map.is_none() && opacity < 1.0;
        let clearness = if is_pane { 1.0 - opacity } else { 0.0 };
        bound.material = Arc::new(Material {
            colour: colour(diffuse.lerp(Vec4::ONE, clearness * clearness), 1.0),
            opacity: if is_pane { 1.0 } else { opacity },
            alpha: match &opacity_map {
                _ if threshold > 0.0 => Alpha::Mask(threshold),
                Some(_) => Alpha::Blend,
                None => Alpha::Opaque,
            },
            metallic: metallic.x.clamp(0.0, 1.0),
            roughness: roughness.x.clamp(0.0, 1.0),
            ior: scalar("ior", 1.5)?.clamp(1.0, 3.0),
            transmission: clearness,
            emission_cd_m2: colour(emission, MAX_EMISSION_CD_M2),
            colour_map,
            opacity_map,
            roughness_map,
            metal_map,
            emission_map,
            normal_map: normal_map.map(|map| (map, 1.0)),
            ..Material::default()
        });
        Ok(bound)
    }

    /// An input's factor, and the map that it multiplies.
    fn mapped(
        &mut self,
        shader: &Prim,
        name: &str,
        role: Role,
        default: Vec4,
        bound: &mut Bound,
    ) -> Result<(Vec4, Option<Decal>)> {
        let Source::Shader(feeder, id, output) = input(shader, name)? else {
            return Ok((vector(shader, name, default)?, None));
        };
        if id.starts_with("UsdPrimvarReader") && name == "diffuseColor" {
            bound.colour_name = word(&feeder, "varname")?;
        } else if id != "UsdUVTexture" {
            self.reader.leave_out(format!("the shader {}", quoted(&id)));
        } else if let Some((factor, map)) = self.texture(&feeder, &output, role, bound)? {
            return Ok((factor, Some(map)));
        }
        Ok((default, None))
    }

    fn texture(
        &mut self,
        texture: &Prim,
        output: &str,
        role: Role,
        bound: &mut Bound,
    ) -> Result<Option<(Vec4, Decal)>> {
        let Some(Value::AssetPath(file)) = constant(texture, "file")? else { return Ok(None) };
        if file.is_empty() {
            return Ok(None);
        } else if file.contains("<UDIM>") {
            self.reader.leave_out("a texture in UDIM tiles");
            return Ok(None);
        }
        let (scale, bias) = (vector(texture, "scale", Vec4::ONE)?, vector(texture, "bias", Vec4::ZERO)?);
        let (factor, usage) = match role {
            Role::Colour { most } => {
                if bias.xyz() != Vec3::ZERO {
                    self.reader.leave_out("the bias of a colour's texture");
                }
                (scale, Usage::Colour { most, is_raw: word(texture, "sourceColorSpace")?.as_deref() == Some("raw") })
            }
            Role::Scalar => {
                let channel = "rgba".find(output).unwrap_or(0);
                (Vec4::ONE, Usage::Scalar(channel, [scale[channel], bias[channel]]))
            }
            // Older files leave out the usual scale and bias.
            Role::Normal if bias == Vec4::ZERO => (Vec4::ONE, Usage::Normals([Vec4::splat(2.0), Vec4::NEG_ONE])),
            Role::Normal => (Vec4::ONE, Usage::Normals([scale, bias])),
        };
        let (uv_name, transform) = coordinates(texture)?;
        let uv_set = uv_set(&mut bound.uv_names, uv_name)?;
        let wrap = |name| -> Result<Wrap> {
            Ok(match word(texture, name)?.as_deref() {
                Some("clamp" | "black") => Wrap::Clamp,
                Some("mirror") => Wrap::Mirror,
                _ => Wrap::Repeat,
            })
        };
        let image = self.pictures.get(file.resolved_path().unwrap_or(&file), usage, self.reader, |reader| {
            let Some(path) = file.resolved_path() else { return Ok(reader.open(self.folder, &file)?.0) };
            let resolver = RecordingResolver::default();
            let bytes = resolver.bytes(Path::new(path));
            reader.opened.extend(resolver.opened());
            bytes
        })?;
        let wrap = [wrap("wrapS")?, wrap("wrapT")?];
        Ok(Some((factor, Decal { wrap, uv_set, from_uv: flipped_transform(transform)?, ..Decal::new(image) })))
    }
}

/// The primvar that a texture reads, and what is done to that.
fn coordinates(texture: &Prim) -> Result<(String, Affine2)> {
    let (mut feeder, mut transform) = (input(texture, "st")?, Affine2::IDENTITY);
    if let Source::Shader(shader, id, _) = &feeder
        && id == "UsdTransform2d"
    {
        let pair = |name, default: f32| vector(shader, name, Vec4::splat(default)).map(|own| own.xy());
        let (scale, turn, shift): (Vec2, Vec2, Vec2) =
            (pair("scale", 1.0)?, pair("rotation", 0.0)?, pair("translation", 0.0)?);
        transform = Affine2::from_scale_angle_translation(scale, turn.x.to_radians(), shift);
        feeder = input(shader, "in")?;
    }
    let name = if let Source::Shader(reader, ..) = &feeder { word(reader, "varname")? } else { None };
    Ok((name.unwrap_or("st".into()), transform))
}
