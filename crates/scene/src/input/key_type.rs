//! The types that a key can have, and the macros that turn one description into a table row and a typed field.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use welkin_core::color::Rgb;

use super::key::{Kind, Presence};
use super::slot::{KeySlot, KeyType, Value};
use super::track::Instant;

/// Declares a struct whose fields are keys. Each is `name: Type = "default as YAML", rule(…), …;` under its help,
/// where the rules are methods of `Key`. The compiler flags a field that nothing reads, so no key can be ignored.
macro_rules! section {
    ($section:ident {
        $($(#[doc = $help:literal])+ $field:ident: $type:ty $(= $default:literal)? $(, $rule:ident($($arg:expr),*))*;)+
    }) => {
        pub struct $section {
            $($(#[doc = $help])+ pub $field: $type,)+
        }

        impl $crate::input::slot::KeyType for $section {
            const KIND: $crate::input::key::Kind = $crate::input::key::Kind::Section(&[$(
                $crate::input::key::Key::new(
                    stringify!($field),
                    concat!($($help),+),
                    <$type as $crate::input::slot::KeyType>::KIND,
                    <$type as $crate::input::slot::KeyType>::PRESENCE,
                )
                    $(.with_default($default))? $(.$rule($($arg),*))*
            ),+]);

            fn read(slot: &$crate::input::KeySlot, instant: $crate::input::Instant) -> Self {
                let mut slots = slot.children().iter();
                Self { $($field: slots.next().expect("a section has a slot for each key").read(instant)),+ }
            }
        }

        const _: () = $crate::input::key_path::check_rivals(<$section as $crate::input::slot::KeyType>::KIND);
    };
}

/// Gives each variant of an enum its word.
macro_rules! choice {
    ($choice:ident { $($word:literal => $variant:ident),+ $(,)? }) => {
        impl $crate::input::slot::KeyType for $choice {
            const KIND: $crate::input::key::Kind = $crate::input::key::Kind::Choice(&[$($word),+]);

            fn read(slot: &$crate::input::KeySlot, instant: $crate::input::Instant) -> Self {
                [$(Self::$variant),+][slot.number(0, instant) as usize]
            }
        }
    };
}

pub(super) use {choice, section};

macro_rules! numeric {
    ($($type:ty, $kind:ident, |$component:ident| $read:expr;)+) => {$(
        impl KeyType for $type {
            const KIND: Kind = Kind::$kind;

            fn read(slot: &KeySlot, instant: Instant) -> Self {
                let $component = |index: usize| slot.number(index, instant);
                $read
            }
        }
    )+};
}

/// Hundredths of an hour on the local clock, from the midnight that starts the date.
pub struct TimeOfDay;

/// Hundredths of an hour on the clock, on any day.
#[derive(Clone, Copy)]
pub struct ClockTime(pub f64);

/// Frames per second, as a fraction.
#[derive(Clone, Copy)]
pub struct Rate(pub u32, pub u32);

/// Factors along x, y and z.
pub struct Scale(pub DVec3);

/// Stands for the `tracks` key, whose tracks are held by the keys that they drive.
pub struct Tracks;

numeric! {
    f64, Number, |c| c(0);
    f32, Number, |c| c(0) as f32;
    u32, Whole, |c| c(0).round() as u32;
    i32, Whole, |c| c(0).round() as i32;
    DVec3, Vector, |c| DVec3::new(c(0), c(1), c(2));
    DVec2, Place, |c| DVec2::new(c(0), c(1));
    Scale, Scale, |c| Scale(DVec3::new(c(0), c(1), c(2)));
    Rgb, Colour, |c| [0, 1, 2].map(|index| c(index) as f32);
    [DVec3; 2], Corners, |c| [0, 3].map(|x| DVec3::new(c(x), c(x + 1), c(x + 2)));
    [u32; 2], Size, |c| [c(0) as u32, c(1) as u32];
    Rate, Rate, |c| Rate(c(0) as u32, c(1) as u32);
    TimeOfDay, TimeOfDay, |_c| TimeOfDay;
    ClockTime, TimeOfDay, |c| ClockTime(c(0));
    bool, Switch, |c| c(0) != 0.0;
    Tracks, Tracks, |_c| Tracks;
}

/// The corners of a closed shape on the ground.
pub struct Polygon(pub Vec<Vec2>);

impl KeyType for Polygon {
    const KIND: Kind = Kind::Outline;

    fn read(slot: &KeySlot, _: Instant) -> Self {
        let Value::Numbers(numbers) = &slot.value else { unreachable!("a slot holds its key's kind") };
        Self(numbers.chunks(2).map(|corner| DVec2::from_slice(corner).as_vec2()).collect())
    }
}

/// The points that a brush has passed through.
pub struct Line(pub Vec<Vec2>);

impl KeyType for Line {
    const KIND: Kind = Kind::Line;

    fn read(slot: &KeySlot, instant: Instant) -> Self {
        Self(Polygon::read(slot, instant).0)
    }
}

/// The points of an open line.
pub struct Polyline(pub Vec<DVec3>);

impl KeyType for Polyline {
    const KIND: Kind = Kind::Polyline;

    fn read(slot: &KeySlot, _: Instant) -> Self {
        let Value::Numbers(numbers) = &slot.value else { unreachable!("a slot holds its key's kind") };
        Self(numbers.chunks(3).map(DVec3::from_slice).collect())
    }
}

macro_rules! stored {
    ($($type:ty, $kind:ident;)+) => {$(
        impl KeyType for $type {
            const KIND: Kind = Kind::$kind;

            fn read(slot: &KeySlot, _: Instant) -> Self {
                let Value::$kind(value) = &slot.value else { unreachable!("a slot holds its key's kind") };
                Self::clone(value)
            }
        }
    )+};
}

stored! {
    PathBuf, Path;
    String, Text;
    Date, Date;
    TimeZone, Zone;
    Arc<[i32]>, Frames;
}

impl<T: KeyType> KeyType for Option<T> {
    const KIND: Kind = T::KIND;
    const PRESENCE: Presence = Presence::Optional;

    fn read(slot: &KeySlot, instant: Instant) -> Self {
        slot.has_value().then(|| slot.read(instant))
    }
}

/// A section that is there unless the file says `none`.
pub struct OrNone<T>(pub Option<T>);

impl<T: KeyType> KeyType for OrNone<T> {
    const KIND: Kind = T::KIND;
    const PRESENCE: Presence = Presence::Removable;

    fn read(slot: &KeySlot, instant: Instant) -> Self {
        Self(slot.read(instant))
    }
}

impl<T: KeyType> KeyType for Vec<T> {
    const KIND: Kind = match T::KIND {
        Kind::Section(keys) => Kind::List(keys),
        Kind::Choice(words) => Kind::Names(words),
        _ => panic!("a list holds sections or choices"),
    };

    fn read(slot: &KeySlot, instant: Instant) -> Self {
        slot.children().iter().map(|item| item.read(instant)).collect()
    }
}
