//! Materials. The library gives Lambert, Phong and each program's physical materials one set of parameters.

use glam::{Affine2, Vec3};
use ufbx::{MaterialMap, ShaderType};
use welkin_core::color::aces_cg_from_srgb;
use welkin_formats::model::MAX_EMISSION_CD_M2;
use welkin_formats::model::pictures::Usage;
use welkin_formats::model::uv::{flipped_transform, uv_set};
use welkin_optics::material::decal::{Decal, Wrap};
use welkin_optics::material::{Alpha, Material};

use crate::{Importer, Result, numbers};

fn scalar(map: &MaterialMap) -> Option<f32> {
    Some(numbers::length(map.value_vec4.x) as f32).filter(|_| map.has_value)
}

fn linear(map: &MaterialMap) -> Option<Vec3> {
    let value = map.value_vec4;
    Some(Vec3::from([value.x, value.y, value.z].map(|part| numbers::length(part) as f32))).filter(|_| map.has_value)
}

impl Importer<'_> {
    /// Also returns the names of the sets of texture coordinates that it reads.
    pub fn material(&mut self, source: &ufbx::Material) -> Result<(Material, Vec<String>)> {
        let (pbr, usual, mut uv_names) = (&source.pbr, Material::default(), Vec::new());
        let mut map = |own: &MaterialMap, usage| self.map(own, usage, &mut uv_names);
        let plain = Usage::Scalar(0, [1.0, 0.0]);
        let colour_map = map(&pbr.base_color, Usage::Colour { most: 1.0, is_raw: false })?;
        let emission_map = map(&pbr.emission_color, Usage::Colour { most: f32::MAX, is_raw: false })?;
        let metal_map = map(&pbr.metalness, plain)?;
        let roughness_map = map(&pbr.roughness, plain)?.or(map(&pbr.glossiness, Usage::Scalar(0, [-1.0, 1.0]))?);
        let normal_map = map(&pbr.normal_map, Usage::Relief)?;
        // Lambert and Phong have only a transparency, which exporters fill in each their own way. Its map is a cut-out.
        let is_classic =
            matches!(source.shader_type, ShaderType::FbxLambert | ShaderType::FbxPhong | ShaderType::Unknown);
        let cut_out =
            if is_classic && pbr.opacity.texture.is_none() { &source.fbx.transparency_color } else { &pbr.opacity };
        let file = |own: &MaterialMap| own.texture.as_ref().map(|texture| texture.file_index);
        let usage = match file(cut_out) == file(&pbr.base_color) {
            true => Usage::Scalar(3, [1.0, 0.0]),
            false => Usage::Opacity { is_inverted: !std::ptr::eq(cut_out, &pbr.opacity) },
        };
        let opacity_map = map(cut_out, usage)?;
        let opacity = match ufbx::find_prop(&source.element.props, "Opacity") {
            Some(own) if is_classic => Some(numbers::length(own.value_vec4.x) as f32),
            _ => scalar(&pbr.opacity),
        };

        let share = |value: Option<f32>, map: &Option<Decal>, usual: f32| {
            if map.is_some() { 1.0 } else { value.unwrap_or(usual).clamp(0.0, 1.0) }
        };
        let colour = |own: &MaterialMap, factor: &MaterialMap, map: &Option<Decal>, usual: Vec3, most: f32| {
            let linear = if map.is_some() { Vec3::ONE } else { linear(own).unwrap_or(usual) };
            aces_cg_from_srgb((linear * scalar(factor).unwrap_or(1.0)).clamp(Vec3::ZERO, Vec3::splat(most))).into()
        };
        let opacity = share(opacity, &opacity_map, 1.0);
        let material = Material {
            colour: colour(&pbr.base_color, &pbr.base_factor, &colour_map, usual.colour.into(), 1.0),
            emission_cd_m2: colour(
                &pbr.emission_color,
                &pbr.emission_factor,
                &emission_map,
                Vec3::ZERO,
                MAX_EMISSION_CD_M2,
            ),
            opacity,
            alpha: if opacity < 1.0 || opacity_map.is_some() { Alpha::Blend } else { Alpha::Opaque },
            metallic: share(scalar(&pbr.metalness), &metal_map, 0.0),
            roughness: share(scalar(&pbr.roughness), &roughness_map, usual.roughness),
            ior: scalar(&pbr.specular_ior).unwrap_or(usual.ior).clamp(1.0, 3.0),
            transmission: share(scalar(&pbr.transmission_factor).filter(|_| !is_classic), &None, 0.0),
            normal_map: normal_map.map(|map| (map, 1.0)),
            colour_map,
            opacity_map,
            roughness_map,
            metal_map,
            emission_map,
            ..usual
        };
        Ok((material, uv_names))
    }

    /// Of layered textures, only the first counts.
    fn map(&mut self, source: &MaterialMap, usage: Usage, uv_names: &mut Vec<String>) -> Result<Option<Decal>> {
        let files = source.texture.as_ref().filter(|_| source.texture_enabled).map(|own| &own.file_textures);
        let Some(texture) = files.and_then(|files| files.first()) else { return Ok(None) };
        let Some(name) =
            [&texture.relative_filename, &texture.absolute_filename].into_iter().find(|name| !name.is_empty())
        else {
            return Ok(None);
        };
        let uv_set = uv_set(uv_names, texture.uv_set.to_string())?;
        let image = self.pictures.get(name, usage, self.reader, |reader| match &*texture.content {
            [] => Ok(reader.open(self.folder, name)?.0),
            embedded => Ok(embedded.to_vec()),
        })?;
        let matrix = numbers::matrix(texture.texture_to_uv);
        let [x, y, shift] =
            [matrix.x_axis, matrix.y_axis, matrix.translation].map(|column| column.truncate().as_vec2());
        let wrap = [texture.wrap_u, texture.wrap_v]
            .map(|own| if own == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        Ok(Some(Decal {
            wrap,
            uv_set,
            from_uv: flipped_transform(Affine2::from_cols(x, y, shift))?,
            ..Decal::new(image)
        }))
    }
}
