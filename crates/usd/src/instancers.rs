//! Point instancers: a copy of a prototype's nodes at each point.

use std::collections::HashSet;

use glam::{DVec3, DVec4, Vec4Swizzles};
use openusd::usd::Prim;
use welkin_formats::model::{MAX_NODES, too_many_nodes};
use welkin_formats::{ReadError, quoted};
use welkin_frame::geometry::model::Node;
use welkin_frame::geometry::model::animation::Property;

use crate::attributes::{Attributes, Sample, channel};
use crate::prims::Inherited;
use crate::{Importer, Result, broken};

impl Importer<'_> {
    pub fn add_instances(&mut self, prim: &Prim, own: &Inherited) -> Result<()> {
        let (first, cameras, mut prototypes) = (self.model.nodes.len(), self.model.cameras.len(), Vec::new());
        for path in prim.relationship("prototypes").targets().map_err(broken)? {
            self.add_prim(&self.stage.prim(path), own)?;
            prototypes.push(self.model.nodes.split_off(first));
        }
        self.model.cameras.truncate(cameras);
        let chosen = prim.indices("protoIndices")?.into_iter().map(|index| prototypes.get(index));
        let chosen: Vec<_> = chosen.collect::<Option<_>>().ok_or_else(|| {
            ReadError::broken("it names a prototype that is not there").within(quoted(prim.path().as_str()))
        })?;
        if first + chosen.iter().map(|nodes| 1 + nodes.len()).sum::<usize>() > MAX_NODES {
            return Err(too_many_nodes());
        }

        let mut per_instance = |name: &str| self.per_instance(prim, name, chosen.len());
        let (places, scales, precise) =
            (per_instance("positions")?, per_instance("scales")?, per_instance("orientationsf")?);
        let turns = if precise.is_empty() { per_instance("orientations")? } else { precise };
        let (ids, hidden) = (prim.indices("ids")?, HashSet::<usize>::from_iter(prim.indices("invisibleIds")?));
        for (at, prototype) in
            chosen.into_iter().enumerate().filter(|(at, _)| !hidden.contains(ids.get(*at).unwrap_or(at)))
        {
            let rest = |samples: &[Sample]| samples.first().map(|sample| sample.1[at]);
            let keyed = [(Property::Translation, &places), (Property::Rotation, &turns), (Property::Scale, &scales)];
            let instance = self.push(Node {
                parent: Some(own.node),
                translation: rest(&places).map_or(DVec3::ZERO, |place| place.xyz()),
                rotation: rest(&turns).unwrap_or(DVec4::W),
                scale: rest(&scales).map_or(DVec3::ONE, |scale| scale.xyz()),
                channels: keyed
                    .into_iter()
                    .filter_map(|(property, all)| channel(property, all, |all| all[at]))
                    .collect(),
                ..Node::default()
            })?;
            let renumbered = |parent: usize| if parent < first { instance } else { parent - first + instance + 1 };
            self.model
                .nodes
                .extend(prototype.iter().map(|node| Node { parent: node.parent.map(renumbered), ..node.clone() }));
        }
        Ok(())
    }

    /// The samples that have a value for each instance.
    fn per_instance(&mut self, prim: &Prim, name: &str, count: usize) -> Result<Vec<Sample>> {
        let mut samples = self.samples(&prim.attribute(name))?;
        if samples.iter().any(|sample| sample.1.len() != count) {
            self.reader.leave_out("a change in the number of a point instancer's instances");
            samples.retain(|sample| sample.1.len() == count);
        }
        Ok(samples)
    }
}
