//! As much of glTF's JSON as is used. Whatever else a file holds is passed over.

use std::collections::BTreeMap;

use serde::Deserialize;

/// Declares structs whose fields have glTF's names in snake case, and may all be left out.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),+ $(,)? })+) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$attribute])* pub $field: $type,)+
        }
    )+};
}

/// From a semantic to an accessor.
pub type Attributes = BTreeMap<String, usize>;

objects! {
    Root {
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: RootExtensions,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        cameras: Vec<Camera>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
    }
    Versioned { asset: Asset }
    Asset { version: String }
    RootExtensions { #[serde(rename = "KHR_lights_punctual")] punctual: Lights }
    Lights { lights: Vec<Light> }
    Light { r#type: String, color: Option<[f32; 3]>, intensity: Option<f32>, spot: Spot }
    Spot { inner_cone_angle: f32, outer_cone_angle: Option<f32> }

    Scene { nodes: Vec<usize> }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        weights: Option<Vec<f64>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: NodeLight,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
    }
    NodeLight { light: Option<usize> }
    Visibility { visible: Option<bool> }
    Instancing { attributes: Attributes }
    Camera { r#type: String, perspective: Option<Perspective>, orthographic: Option<Orthographic> }
    Perspective { yfov: f64 }
    Orthographic { ymag: f64 }

    Mesh { primitives: Vec<Primitive>, weights: Vec<f64> }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        mode: Option<u32>,
        material: Option<usize>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco> }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32> }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }

    Animation { name: String, channels: Vec<Channel>, samplers: Vec<AnimationSampler> }
    Channel { sampler: usize, target: Target }
    Target { node: Option<usize>, path: String, extensions: TargetExtensions }
    TargetExtensions { #[serde(rename = "KHR_animation_pointer")] pointer: Option<Pointer> }
    Pointer { pointer: String }
    AnimationSampler { input: usize, output: usize, interpolation: Option<String> }

    Material {
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_emissive_strength")] emission: EmissiveStrength,
        #[serde(rename = "KHR_materials_ior")] refraction: Ior,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_volume")] volume: Volume,
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<SpecularGlossiness>,
    }
    EmissiveStrength { emissive_strength: Option<f32> }
    Ior { ior: Option<f32> }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureInfo> }
    Volume { thickness_factor: f32, attenuation_color: Option<[f32; 3]> }
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureInfo>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureInfo>,
    }
    TextureInfo { index: usize, tex_coord: u32, scale: Option<f32>, extensions: TextureInfoExtensions }
    TextureInfoExtensions { #[serde(rename = "KHR_texture_transform")] transform: TextureTransform }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<u32> }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions }
    TextureExtensions { #[serde(rename = "EXT_texture_webp")] webp: TextureSource }
    TextureSource { source: Option<usize> }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32 }
    Image { uri: Option<String>, buffer_view: Option<usize> }

    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparseList, values: SparseList }
    SparseList { buffer_view: usize, byte_offset: usize, component_type: u32 }
    BufferView { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize }
    Buffer { uri: Option<String> }
}
