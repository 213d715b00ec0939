//! Sphere, disk and rectangle lights, as lamps of the same intensity.

use std::f64::consts::PI;

use glam::{DVec4, Vec3};
use openusd::usd::Prim;
use welkin_frame::geometry::model::animation::Property;
use welkin_frame::geometry::model::{Node, PunctualLight};
use welkin_optics::lamp::LampShape;

use crate::attributes::{Attributes, channel};
use crate::{Importer, Result};

impl Importer<'_> {
    pub fn light(&mut self, prim: &Prim, kind: &str) -> Result<Node> {
        let input = |name: &str, default: f64| prim.number(&format!("inputs:{name}")).map(|own| own.unwrap_or(default));
        let (radius, is_sphere) = (input("radius", 0.5)?, kind == "SphereLight");
        // As seen along its axis. One that is normalised is dimmed by its whole surface.
        let area = match kind {
            _ if input("normalize", 0.0)? > 0.0 => 1.0 / if is_sphere { 4.0 } else { 1.0 },
            "RectLight" => input("width", 1.0)? * input("height", 1.0)?,
            _ => PI * radius * radius,
        };
        let cd_per_nit = area * self.unit_m * self.unit_m * libm::exp2(input("exposure", 0.0)?);
        let beam = match prim.number("inputs:shaping:cone:angle")?.filter(|&degrees| degrees < 90.0) {
            Some(degrees) => {
                let inner = 1.0 - input("shaping:cone:softness", 0.0)?.clamp(0.0, 1.0);
                let [edge, full] = [1.0, inner].map(|share| libm::cos(degrees.max(0.5).to_radians() * share) as f32);
                LampShape::Spot([edge, full.max(edge + 1e-6)])
            }
            None if is_sphere => LampShape::Point,
            None => LampShape::Area,
        };
        if input("enableColorTemperature", 0.0)? > 0.0 {
            self.reader.leave_out("a light's colour temperature");
        }
        let intensity_cd = (input("intensity", 1.0)? * cd_per_nit) as f32;
        let (intensities, colours) =
            (self.samples(&prim.attribute("inputs:intensity"))?, self.samples(&prim.attribute("inputs:color"))?);
        let colour = colours.first().map_or(Vec3::ONE, |first| first.1[0].truncate().as_vec3());
        let channels = [
            channel(Property::Intensity, &intensities, |nits| DVec4::splat(nits[0].x * cd_per_nit)),
            channel(Property::Colour, &colours, |colour| colour[0]),
        ];
        let light = Some(PunctualLight { beam, intensity_cd, colour });
        Ok(Node { light, channels: channels.into_iter().flatten().collect(), ..Node::default() })
    }
}
