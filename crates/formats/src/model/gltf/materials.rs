//! The materials and textures of a glTF file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use welkin_core::color::aces_cg_from_srgb;
use welkin_optics::material::decal::{Decal, DecalImage, Wrap};
use welkin_optics::material::{Alpha, Material};

use super::schema::{self, SpecularGlossiness, TextureInfo};
use super::{Gltf, fetch, item};
use crate::decal::{self, LIMIT};
use crate::error::{ReadError, quoted};
use crate::model::uv::{checked_transform, uv_set};
use crate::model::{MAX_EMISSION_CD_M2, ModelReader};
use crate::raster::Raster;

const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33_071;
const MIRRORED_REPEAT: u32 = 33_648;
/// The reflectance of a dielectric of index 1.5, seen square on.
const DIELECTRIC_SPECULAR: f32 = 0.04;

/// What an image's values are taken for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Usage {
    Albedo,
    Emission,
    Data,
    /// Its alpha times a factor, whose bits these are, is 1 less the roughness.
    Glossiness(u32),
}

/// Reads each material and image once.
#[derive(Default)]
pub struct Materials {
    materials: HashMap<Option<usize>, (Arc<Material>, Vec<u32>)>,
    images: HashMap<(usize, Usage), Arc<DecalImage>>,
}

impl Materials {
    /// Also returns the file's numbers for the sets of texture coordinates that it reads.
    pub fn get(
        &mut self,
        gltf: &Gltf,
        index: Option<usize>,
        reader: &mut ModelReader,
    ) -> Result<(Arc<Material>, Vec<u32>), ReadError> {
        if !self.materials.contains_key(&index) {
            let (usual, images) = (schema::Material::default(), &mut self.images);
            let source = index.map_or(Ok(&usual), |index| item(&gltf.root.materials, index, "material"))?;
            let mut builder = MaterialBuilder { gltf, images, reader, uv_sets: Vec::new() };
            self.materials.insert(index, (builder.material(source)?.into(), builder.uv_sets));
        }
        Ok(self.materials[&index].clone())
    }
}

struct MaterialBuilder<'a> {
    gltf: &'a Gltf<'a>,
    images: &'a mut HashMap<(usize, Usage), Arc<DecalImage>>,
    reader: &'a mut ModelReader,
    uv_sets: Vec<u32>,
}

fn share(value: Option<f32>) -> f32 {
    value.unwrap_or(1.0).clamp(0.0, 1.0)
}

impl MaterialBuilder<'_> {
    fn material(&mut self, source: &schema::Material) -> Result<Material, ReadError> {
        let (pbr, extensions) = (&source.pbr_metallic_roughness, &source.extensions);
        if extensions.transmission.transmission_texture.is_some() {
            self.reader.leave_out("the texture of KHR_materials_transmission");
        }
        if extensions.volume.attenuation_color.is_some_and(|colour| colour != [1.0; 3]) {
            self.reader.leave_out("the attenuation of KHR_materials_volume");
        }
        let mut material = match &extensions.specular_glossiness {
            Some(source) => self.of_specular_glossiness(source)?,
            None => {
                let colour_map = self.map(pbr.base_color_texture.as_ref(), Usage::Albedo)?;
                let packed = self.map(pbr.metallic_roughness_texture.as_ref(), Usage::Data)?;
                Material {
                    metallic: share(pbr.metallic_factor),
                    roughness: share(pbr.roughness_factor),
                    colour_map,
                    roughness_map: packed.clone(),
                    metal_map: packed,
                    ..coloured(pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from))
                }
            }
        };
        // The specification's index of 0 stands for an infinite one.
        material.ior = extensions.refraction.ior.map_or(1.5, |ior| if ior == 0.0 { 3.0 } else { ior.clamp(1.0, 3.0) });
        // Scans are exported unlit. Here all things take the sky's light, so they are matt.
        if extensions.unlit.is_some() {
            (material.metallic, material.roughness, material.ior) = (0.0, 1.0, 1.0);
        }
        let emission = Vec3::from(source.emissive_factor) * extensions.emission.emissive_strength.unwrap_or(1.0);
        let normal_scale = source.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0).clamp(-1e3, 1e3);
        Ok(Material {
            alpha: match source.alpha_mode.as_str() {
                "MASK" => Alpha::Mask(source.alpha_cutoff.unwrap_or(0.5)),
                "BLEND" => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            transmission: extensions.transmission.transmission_factor.clamp(0.0, 1.0),
            is_thin: extensions.volume.thickness_factor == 0.0,
            emission_cd_m2: aces_cg_from_srgb(emission.map(|own| own.max(0.0)).min(Vec3::splat(MAX_EMISSION_CD_M2)))
                .into(),
            emission_map: self.map(source.emissive_texture.as_ref(), Usage::Emission)?,
            normal_map: self.map(source.normal_texture.as_ref(), Usage::Data)?.map(|map| (map, normal_scale)),
            ..material
        })
    }

    /// It is a metal where it mirrors more than it scatters.
    fn of_specular_glossiness(&mut self, source: &SpecularGlossiness) -> Result<Material, ReadError> {
        let diffuse = source.diffuse_factor.map_or(Vec4::ONE, Vec4::from);
        let (specular, glossiness) =
            (source.specular_factor.map_or(Vec3::ONE, Vec3::from), share(source.glossiness_factor));
        let colour_map = self.map(source.diffuse_texture.as_ref(), Usage::Albedo)?;
        let roughness_map =
            self.map(source.specular_glossiness_texture.as_ref(), Usage::Glossiness(glossiness.to_bits()))?;
        if roughness_map.is_some() {
            self.reader.leave_out("the specular colour in a texture of KHR_materials_pbrSpecularGlossiness");
        }
        let is_metal =
            roughness_map.is_none() && specular.max_element() - DIELECTRIC_SPECULAR > diffuse.truncate().max_element();
        Ok(Material {
            metallic: is_metal.into(),
            roughness: if roughness_map.is_some() { 1.0 } else { 1.0 - glossiness },
            colour_map,
            roughness_map,
            ..coloured(if is_metal { specular.extend(diffuse.w) } else { diffuse })
        })
    }

    fn map(&mut self, info: Option<&TextureInfo>, usage: Usage) -> Result<Option<Decal>, ReadError> {
        let Some(info) = info else { return Ok(None) };
        let (root, transform) = (&self.gltf.root, &info.extensions.transform);
        let texture = item(&root.textures, info.index, "texture")?;
        let Some(image) = texture.extensions.webp.source.or(texture.source) else {
            self.reader.leave_out("a texture with no image that can be read");
            return Ok(None);
        };
        let uv_set = uv_set(&mut self.uv_sets, transform.tex_coord.unwrap_or(info.tex_coord))?;
        let usual = schema::Sampler::default();
        let sampler = texture.sampler.map_or(Ok(&usual), |index| item(&root.samplers, index, "sampler"))?;
        let scale = transform.scale.unwrap_or([1.0; 2]).into();
        let from_uv = checked_transform(Affine2::from_scale_angle_translation(
            scale,
            -transform.rotation,
            transform.offset.into(),
        ))?;
        Ok(Some(Decal {
            image: self.image(image, usage)?,
            wrap: [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                MIRRORED_REPEAT => Wrap::Mirror,
                CLAMP_TO_EDGE => Wrap::Clamp,
                _ => Wrap::Repeat,
            }),
            uv_set,
            from_uv,
            is_pixelated: sampler.mag_filter == NEAREST,
        }))
    }

    fn image(&mut self, index: usize, usage: Usage) -> Result<Arc<DecalImage>, ReadError> {
        if let Some(image) = self.images.get(&(index, usage)) {
            return Ok(image.clone());
        }
        let source = item(&self.gltf.root.images, index, "image")?;
        let bytes = match (&source.uri, source.buffer_view) {
            (_, Some(view)) => self.gltf.view(view)?.to_vec(),
            (Some(uri), _) => fetch(uri, self.gltf.folder, self.reader)?,
            _ => Vec::new(),
        };
        let name = source.uri.as_deref().filter(|uri| !uri.starts_with("data:"));
        let image = Raster::decode(&bytes, Path::new(name.unwrap_or_default()), LIMIT).and_then(|raster| match usage {
            Usage::Albedo => decal::colour(&raster, self.reader.space, 1.0),
            Usage::Emission => decal::colour(&raster, self.reader.space, f32::MAX),
            Usage::Data => Ok(decal::data(raster.size, raster.values())),
            Usage::Glossiness(factor) => Ok(decal::data(
                raster.size,
                raster.values().map(|own| Vec4::splat(1.0 - own.w * f32::from_bits(factor))),
            )),
        });
        let image = image.map_err(|error| error.within(name.map_or(format!("image {index}"), quoted)))?;
        Ok(self.images.entry((index, usage)).or_insert(image.into()).clone())
    }
}

fn coloured(rgba: Vec4) -> Material {
    let rgba = rgba.clamp(Vec4::ZERO, Vec4::ONE);
    Material { colour: aces_cg_from_srgb(rgba.truncate()).into(), opacity: rgba.w, ..Material::default() }
}
