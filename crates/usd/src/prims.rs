//! The walk through a stage's prims, and what each passes on to those below it.

use glam::DVec4;
use openusd::schemas::shade::MaterialBindingAPI;
use openusd::sdf::{self, Specifier};
use openusd::usd::Prim;
use welkin_formats::model::{MAX_NODES, too_many_nodes};
use welkin_formats::{ReadError, quoted};
use welkin_frame::geometry::model::Node;
use welkin_frame::geometry::model::animation::{Channel, Easing, Property};

use crate::attributes::{self, Attributes};
use crate::{Importer, Result, broken};

const DEEPEST: usize = 200;

#[derive(Clone, Default)]
pub struct Inherited {
    pub node: usize,
    pub depth: usize,
    pub is_hidden: bool,
    /// For each ancestor that comes and goes: a scale of 1 or 0.
    pub visibilities: Vec<Channel>,
    pub material: Option<sdf::Path>,
}

impl Importer<'_> {
    pub fn add_prims(&mut self) -> Result<()> {
        let root = self.stage.prim(sdf::Path::abs_root());
        self.add_children(&root, &Inherited::default())
    }

    fn add_children(&mut self, prim: &Prim, above: &Inherited) -> Result<()> {
        for child in prim.children().map_err(broken)? {
            if child.specifier().map_err(broken)? == Some(Specifier::Def) {
                self.add_prim(&child, above)?;
            }
        }
        Ok(())
    }

    pub fn add_prim(&mut self, prim: &Prim, above: &Inherited) -> Result<()> {
        if above.depth > DEEPEST {
            return Err(ReadError::new(format!("its prims nest past the limit of {DEEPEST}"), "flatten its hierarchy"));
        }
        let kind = prim.type_name().map_err(broken)?.unwrap_or_default();
        if !prim.is_active().map_err(broken)? || ["Material", "Shader", "GeomSubset"].contains(&kind.as_str()) {
            return Ok(());
        }
        let within = |error: ReadError| error.within(quoted(prim.path().as_str()));
        let own = self.inherit(prim, above).map_err(within)?;
        if kind.as_str() == "PointInstancer" {
            return self.add_instances(prim, &own);
        }
        self.add_contents(prim, &kind, &own).map_err(within)?;
        self.add_children(prim, &own)
    }

    fn inherit(&mut self, prim: &Prim, above: &Inherited) -> Result<Inherited> {
        let node = self.add_transform(prim, above.node)?;
        self.model.nodes[node].name = prim.path().name().unwrap_or_default().into();
        let mut own = Inherited { node, depth: above.depth + 1, ..above.clone() };
        own.material = binding(prim)?.or(own.material);
        own.is_hidden |= matches!(prim.text("purpose")?.as_deref(), Some("guide" | "proxy"));

        let visibility = prim.attribute("visibility");
        let is_hidden = |value: Option<sdf::Value>| value.and_then(attributes::text).as_deref() == Some("invisible");
        let key = |time_code: f64| {
            let is_hidden = is_hidden(attributes::value_at(&visibility, Some(time_code))?);
            Ok((time_code / self.time_codes_per_s, DVec4::splat(f64::from(!is_hidden))))
        };
        let keys = attributes::times(&visibility)?.into_iter().map(key).collect::<Result<Vec<_>>>()?;
        if keys.iter().any(|key| key.1 != keys[0].1) {
            own.visibilities.extend(Channel::new(0, Property::Scale, Easing::Step, keys));
        } else {
            own.is_hidden |= is_hidden(attributes::value(&visibility)?);
        }
        Ok(own)
    }

    fn add_contents(&mut self, prim: &Prim, kind: &str, own: &Inherited) -> Result<()> {
        let mut node = match kind {
            "Camera" => return self.add_camera(prim, own.node),
            _ if own.is_hidden || self.reader.cameras_only => return Ok(()),
            "Mesh" => self.mesh(prim, own.material.as_ref())?,
            "Cube" | "Sphere" | "Plane" | "Cylinder" | "Cone" | "Capsule" => {
                self.shape(prim, kind, own.material.as_ref())?
            }
            "SphereLight" | "DiskLight" | "RectLight" => self.light(prim, kind)?,
            "DistantLight" | "DomeLight" | "DomeLight_1" => {
                self.reader.warnings.insert((format!("a {kind} is left out"), "light it with the shot's own sky"));
                return Ok(());
            }
            "BasisCurves" | "NurbsCurves" | "NurbsPatch" | "Points" | "TetMesh" | "Volume" | "Skeleton"
            | "CylinderLight" | "Cylinder_1" | "Capsule_1" => {
                self.reader.leave_out(format!("a prim of the type {kind}"));
                return Ok(());
            }
            _ => return Ok(()),
        };
        node.parent = Some(own.node);
        for visibility in &own.visibilities {
            let switch = Node { parent: node.parent, channels: vec![visibility.clone()], ..Node::default() };
            node.parent = Some(self.push(switch)?);
        }
        self.push(node).map(drop)
    }

    pub fn push(&mut self, node: Node) -> Result<usize> {
        if self.model.nodes.len() >= MAX_NODES {
            return Err(too_many_nodes());
        }
        self.model.nodes.push(node);
        Ok(self.model.nodes.len() - 1)
    }
}

/// The material that is bound to the prim itself. Older files bind without the schema.
pub fn binding(prim: &Prim) -> Result<Option<sdf::Path>> {
    match MaterialBindingAPI::get(prim.stage(), prim.path().clone()).map_err(broken)? {
        Some(schema) => match schema.compute_bound_material("preview").map_err(broken)? {
            None => schema.compute_bound_material("full").map_err(broken),
            found => Ok(found),
        },
        None => Ok(prim.relationship("material:binding").targets().map_err(broken)?.into_iter().next()),
    }
}

/// It is the same for each instance of a prim.
pub fn shared_path(prim: &Prim) -> Result<String> {
    Ok(prim.prim_in_prototype().map_err(broken)?.as_ref().unwrap_or(prim).path().as_str().into())
}
