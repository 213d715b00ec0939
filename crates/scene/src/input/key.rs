//! How a key is described: its kind, its default, its range and its help.

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Number,
    Whole,
    Vector,
    /// On the ground, as x and z.
    Place,
    /// A factor for each axis, or one for all.
    Scale,
    Colour,
    /// The lowest and the highest corner of a box.
    Corners,
    /// Places on the ground, in order.
    Outline,
    /// Points in space, in order.
    Polyline,
    /// Points in a plane, in order.
    Line,
    Size,
    TimeOfDay,
    /// True or false.
    Switch,
    Choice(&'static [&'static str]),
    /// Any of these words, or `all`.
    Names(&'static [&'static str]),
    Path,
    Text,
    Date,
    Zone,
    Frames,
    Rate,
    Section(&'static [Key]),
    /// Each item is a section. The key's `max` limits their number.
    List(&'static [Key]),
    Tracks,
}

/// What it means to leave a key out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    /// It takes its default.
    Always,
    /// It has no value, which `auto` also says, and for a section `none`.
    Optional,
    /// It takes its default, and `none` removes it.
    Removable,
}

#[derive(Clone, Copy, Debug)]
pub struct Key {
    /// The field's name, which may be escaped: see [`Self::name`].
    field: &'static str,
    help: &'static str,
    pub kind: Kind,
    pub(super) presence: Presence,
    /// As YAML.
    pub(super) default: Option<&'static str>,
    /// Inclusive, for each component.
    pub min: f64,
    pub max: f64,
    /// Keys of the same section that say the same thing in another way.
    pub(super) rivals: &'static [&'static str],
    pub is_bearing: bool,
    is_fixed: bool,
}

impl Key {
    pub(crate) const fn new(field: &'static str, help: &'static str, kind: Kind, presence: Presence) -> Self {
        let (min, max) = (f64::NEG_INFINITY, f64::INFINITY);
        Self { field, help, kind, presence, default: None, min, max, rivals: &[], is_bearing: false, is_fixed: false }
    }

    pub(crate) const fn with_default(self, yaml: &'static str) -> Self {
        Self { default: Some(yaml), ..self }
    }

    pub(crate) const fn range(self, min: f64, max: f64) -> Self {
        Self { min, max, ..self }
    }

    /// The most items that a list may have.
    pub(crate) const fn at_most(self, items: u32) -> Self {
        self.range(0.0, items as f64)
    }

    /// An angle around the compass, which a track may wind through many turns.
    pub(crate) const fn bearing(self) -> Self {
        Self { is_bearing: true, ..self.range(-36_000.0, 36_000.0) }
    }

    /// The same for the whole sequence, so it takes no track.
    pub(crate) const fn fixed(self) -> Self {
        Self { is_fixed: true, ..self }
    }

    /// One side of a pair is enough to declare.
    pub(crate) const fn instead_of(self, rivals: &'static [&'static str]) -> Self {
        Self { rivals, ..self }
    }

    pub const fn name(&self) -> &'static str {
        match self.field.as_bytes() {
            [b'r', b'#', ..] => self.field.split_at(2).1,
            [b'_', ..] => self.field.split_at(1).1,
            _ => self.field,
        }
    }

    pub fn help(&self) -> &'static str {
        self.help.trim()
    }

    pub(crate) fn excludes(&self, other: &Key) -> bool {
        self.rivals.contains(&other.name()) || other.rivals.contains(&self.name())
    }

    pub fn is_trackable(&self) -> bool {
        use Kind::*;
        !self.is_fixed && matches!(self.kind, Number | Whole | Vector | Place | Scale | Colour | Corners | TimeOfDay)
    }

    /// The keys of a section, or of each item of a list.
    pub fn children(&self) -> &'static [Key] {
        match self.kind {
            Kind::Section(keys) | Kind::List(keys) => keys,
            _ => &[],
        }
    }
}

/// Describes one item of a list.
pub(super) fn item_key(list: &Key, keys: &'static [Key]) -> Key {
    let mut item = *list;
    (item.kind, item.presence) = (Kind::Section(keys), Presence::Always);
    item
}

/// Every key below `keys`, with its dotted path. `item` follows the name of a list.
pub fn all_paths(keys: &'static [Key], item: &str) -> Vec<(String, &'static Key)> {
    let with_children = |key: &'static Key| {
        let parent = format!("{}{}", key.name(), if matches!(key.kind, Kind::List(_)) { item } else { "" });
        let children = all_paths(key.children(), item).into_iter();
        let children = children.map(move |(path, child)| (format!("{parent}.{path}"), child));
        std::iter::once((key.name().to_owned(), key)).chain(children)
    };
    keys.iter().flat_map(with_children).collect()
}
