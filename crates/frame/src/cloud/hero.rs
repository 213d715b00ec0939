//! Single clouds that a director places.

use std::sync::Arc;

use glam::{DVec2, Vec2};
use serde::Serialize;
use welkin_core::color::Rgb;
use welkin_core::math::smoothstep;

use super::solid::Solid;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hero {
    pub form: HeroForm,
    /// On the stage, at the shot's first frame.
    pub position_m: DVec2,
    /// Whether that is under its middle, and not under the middle of its base. They differ if it leans.
    pub is_centred: bool,
    /// Of its base, above the layer's.
    pub raise_m: f32,
    pub width_m: f32,
    pub height_m: f32,
    /// Along the wind.
    pub stretch: f32,
    /// Downwind, for each unit of height. `None` follows the layer's shear.
    pub lean: Option<f32>,
    /// Clockwise from above, after those two.
    pub rotation_deg: f64,
    /// From 0 at its birth to 1 when it is gone.
    pub age: f32,
    pub seed: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum HeroForm {
    /// That of the layer's genus and species.
    Usual,
    /// With how closely it holds the shape, from 0 to 1.
    Shape(Arc<Solid>, f32),
    Supercell(Storm),
    SquallLine(Storm),
    /// These three have their place and their base at a summit.
    Cap,
    Banner,
    LeeWaves,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Storm {
    /// In the southern hemisphere it is mirrored, and turns clockwise.
    pub is_southern: bool,
    /// From 0 to 1.
    pub mamma: f32,
    pub tornado: Option<Tornado>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tornado {
    /// The share of the way to the ground that the funnel has come.
    pub descent: f32,
    /// Halfway up, when it is mature.
    pub width_m: f32,
    /// From 0 to 1: a funnel, a cone, and last a rope.
    pub age: f32,
    /// On the stage, from under the wall cloud.
    pub foot_m: Vec2,
    /// Of the ground there.
    pub altitude_m: f32,
    /// Multiplies the extinction of its debris.
    pub debris: f32,
    /// Where that is thick.
    pub debris_colour: Rgb,
}

impl Hero {
    /// Upright, unturned and in its prime.
    pub fn new(position_m: DVec2, width_m: f32, height_m: f32) -> Self {
        Self {
            form: HeroForm::Usual,
            position_m,
            is_centred: false,
            raise_m: 0.0,
            width_m,
            height_m,
            stretch: 1.0,
            lean: None,
            rotation_deg: 0.0,
            age: 0.55,
            seed: 1,
        }
    }

    /// 1 in its prime, and 0 at both ends of its life.
    pub fn presence(&self) -> f32 {
        smoothstep(0.0, 0.45, self.age) * smoothstep(1.0, 0.7, self.age)
    }
}
