//! YAML text to a tree that remembers its lines. No other module knows `serde_yaml`.
//!
//! `serde_yaml` gives no positions, but it lends out keys and strings as slices of the text, whose addresses do.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::diagnostic::{Diagnostics, Mistake, Origin, excerpt};
use super::spacing;

/// The tree's memory once aliases are expanded, which bounds an alias bomb.
const MAX_TREE_BYTES: usize = 128 << 20;
/// The parser's time grows with the square of the depth, and it looks at its own limit only afterwards.
const MAX_OPEN_BRACKETS: usize = 1000;
const TOO_LARGE: &str = "the file is too large once its aliases are expanded";

#[derive(Clone, Debug)]
pub struct YamlNode {
    /// That of the node's key or first word, or else of its parent. Text from the command line has none.
    pub line: Option<u32>,
    pub content: YamlContent,
    /// Its text with the odd spaces and quotes that were taken out, which a file's name may really have.
    pub as_typed: Option<Box<str>>,
}

#[derive(Clone, Debug)]
pub enum YamlContent {
    Empty,
    /// Numbers and booleans too: the key decides how its text is read.
    Text(String),
    List(Vec<YamlNode>),
    Map(Vec<(String, YamlNode)>),
}

impl YamlNode {
    pub fn new(content: YamlContent) -> Self {
        Self { line: None, content, as_typed: None }
    }

    pub fn from_text(text: &str) -> Self {
        Self::new(YamlContent::Text(text.into()))
    }

    pub fn get(&self, name: &str) -> Option<&YamlNode> {
        let YamlContent::Map(entries) = &self.content else { return None };
        entries.iter().find(|(key, _)| key == name).map(|(_, node)| node)
    }

    /// The node's text, where a single value such as `wanted` belongs.
    pub fn text(&self, wanted: &str) -> Result<&str, Mistake> {
        match &self.content {
            YamlContent::Text(text) => Ok(text),
            _ => Err(self.is_not(wanted)),
        }
    }

    pub fn is_not(&self, wanted: &str) -> Mistake {
        let problem = match &self.content {
            YamlContent::Empty => "there is no value".into(),
            YamlContent::Text(text) => format!("cannot read `{}`", excerpt(text)),
            YamlContent::List(items) => format!("a list of {} does not fit here", items.len()),
            YamlContent::Map(_) => "keys and values do not fit here".into(),
        };
        Mistake::new(problem, format!("write {wanted}"))
    }
}

pub fn to_text(data: &serde_json::Value) -> String {
    serde_yaml::to_string(data).expect("plain data has a form in YAML")
}

/// Parses a file's text. A syntax error gives `None`; a repeated key is reported and dropped.
pub fn parse_file(text: &str, origin: &Origin, diagnostics: &mut Diagnostics) -> Option<YamlNode> {
    parse(text, origin, true, diagnostics)
}

/// Parses a value that has no lines worth naming.
pub fn parse_value(text: &str, origin: &Origin, diagnostics: &mut Diagnostics) -> Option<YamlNode> {
    parse(text, origin, false, diagnostics)
}

fn parse(text: &str, origin: &Origin, numbered: bool, diagnostics: &mut Diagnostics) -> Option<YamlNode> {
    let text = spacing::mend_between_values(&text.replace("\r\n", "\n").replace('\r', "\n"));
    let line_ends = numbered.then(|| text.match_indices('\n').map(|(offset, _)| offset).collect());
    let source =
        ParseContext { text: &text, line_ends, bytes: Cell::new(0), origin, diagnostics: RefCell::new(diagnostics) };
    if let Some(offset) = excess_bracket(&text) {
        source.diagnostics.borrow_mut().error(&origin.at(source.line(Some(offset))), "", too_deep());
        return None;
    }
    let mut root = YamlNode::new(YamlContent::Empty);
    for document in serde_yaml::Deserializer::from_str(&text) {
        let (line, mistake) = match (NodeBuilder { source: &source, line: numbered.then_some(1) }).deserialize(document)
        {
            Ok(YamlNode { content: YamlContent::Empty, .. }) => continue,
            Ok(node) if matches!(root.content, YamlContent::Empty) => {
                root = node;
                continue;
            }
            Ok(node) => (node.line, Mistake::new("a second document starts here", "remove the `---` above it")),
            Err(error) => {
                let line = error.location().map(|location| location.line());
                (line.filter(|_| numbered).map(|line| line as u32), explain(&error, &text, line.unwrap_or(1)))
            }
        };
        source.diagnostics.borrow_mut().error(&origin.at(line), "", mistake);
        return None;
    }
    Some(root)
}

/// Turns the parser's complaint into the slip that most often causes it.
fn explain(error: &serde_yaml::Error, text: &str, line: usize) -> Mistake {
    let message = error.to_string();
    // The parser often stumbles one line after the slip.
    let near = || text.lines().take(line).skip(line.saturating_sub(2));
    let lacks_colon = |line: &str| {
        line.trim_start().starts_with(char::is_alphabetic) && !line.contains(": ") && !line.trim_end().ends_with(':')
    };
    let fix = if message.contains("recursion limit") {
        return too_deep();
    } else if message.contains("repetition limit") || message.contains(TOO_LARGE) {
        return Mistake::new(TOO_LARGE, "use fewer aliases or keys");
    } else if near().any(|line| line.chars().take_while(|c| c.is_whitespace()).any(|c| c == '\t')) {
        return Mistake::new("YAML does not allow a tab for indentation", "indent with spaces");
    } else if near().any(|line| line.starts_with("```")) {
        "remove the ``` lines, which are Markdown"
    } else if message.contains("unknown anchor") {
        "put the `&name` before its `*name`, or quote a value that starts with *"
    } else if message.contains("control characters") {
        "save the file as plain text in UTF-8"
    } else if message.contains("escape") || message.contains("hexadecimal") {
        "write paths with forward slashes"
    } else if message.contains("quoted scalar") {
        "close the quotes"
    } else if message.contains("flow") {
        "check the commas and closing brackets, and quote any value with a #"
    } else if near().any(lacks_colon) {
        "on this line and the one above, write `key: value` with a space after the colon"
    } else {
        "check the indentation, colons and quotes"
    };
    Mistake::new(format!("not valid YAML: {message}"), fix)
}

fn too_deep() -> Mistake {
    Mistake::new("lists or sections are nested too deeply", "remove the extra brackets")
}

/// The offset at which too many brackets are open.
fn excess_bracket(text: &str) -> Option<usize> {
    let mut open = 0_usize;
    text.bytes().position(|byte| {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        open > MAX_OPEN_BRACKETS
    })
}

struct ParseContext<'a> {
    text: &'a str,
    line_ends: Option<Vec<usize>>,
    bytes: Cell<usize>,
    origin: &'a Origin,
    diagnostics: RefCell<&'a mut Diagnostics>,
}

impl ParseContext<'_> {
    /// `None` for a string that the parser had to build, such as one with escapes.
    fn offset(&self, part: &str) -> Option<usize> {
        part.as_ptr().addr().checked_sub(self.text.as_ptr().addr()).filter(|&offset| offset < self.text.len())
    }

    fn line(&self, offset: Option<usize>) -> Option<u32> {
        let offset = offset?;
        Some(self.line_ends.as_ref()?.partition_point(|&end| end < offset) as u32 + 1)
    }

    fn spend<E: de::Error>(&self, text_bytes: usize) -> Result<(), E> {
        self.bytes.set(self.bytes.get() + size_of::<YamlNode>() + text_bytes);
        if self.bytes.get() > MAX_TREE_BYTES { Err(E::custom(TOO_LARGE)) } else { Ok(()) }
    }
}

/// Word processors curl the quotes, which YAML then keeps as part of the value.
fn without_curly_quotes(text: &str) -> &str {
    const QUOTES: [char; 5] = ['“', '”', '‘', '’', '„'];
    text.strip_prefix(QUOTES).and_then(|rest| rest.strip_suffix(QUOTES)).unwrap_or(text).trim()
}

#[derive(Clone, Copy)]
struct NodeBuilder<'s, 'a> {
    source: &'s ParseContext<'a>,
    line: Option<u32>,
}

impl NodeBuilder<'_, '_> {
    fn node<E: de::Error>(self, line: Option<u32>, content: YamlContent) -> Result<YamlNode, E> {
        self.source.spend(if let YamlContent::Text(text) = &content { text.len() } else { 0 })?;
        Ok(YamlNode { line: line.or(self.line), content, as_typed: None })
    }

    fn scalar<E: de::Error>(self, value: impl ToString) -> Result<YamlNode, E> {
        self.node(None, YamlContent::Text(value.to_string()))
    }

    fn complain(self, line: Option<u32>, key: &str, mistake: Mistake) {
        self.source.diagnostics.borrow_mut().error(&self.source.origin.at(line), key, mistake);
    }

    /// Adds the entries of a `<<` key's maps that the map does not have itself.
    fn merge(self, entries: &mut Vec<(String, YamlNode)>, shared: YamlNode) {
        let mut known: HashSet<String> = entries.iter().map(|(key, _)| key.clone()).collect();
        let maps = if let YamlContent::List(maps) = shared.content { maps } else { vec![shared] };
        for map in maps {
            match map.content {
                YamlContent::Map(more) => entries.extend(more.into_iter().filter(|(key, _)| known.insert(key.clone()))),
                _ => self.complain(map.line, "<<", map.is_not("the alias of a section, as in `<<: *layer`")),
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for NodeBuilder<'_, '_> {
    type Value = YamlNode;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<YamlNode, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for NodeBuilder<'_, '_> {
    type Value = YamlNode;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value with no `!` tag")
    }

    fn visit_unit<E: de::Error>(self) -> Result<YamlNode, E> {
        self.node(None, YamlContent::Empty)
    }

    fn visit_none<E: de::Error>(self) -> Result<YamlNode, E> {
        self.visit_unit()
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<YamlNode, E> {
        self.scalar(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<YamlNode, E> {
        self.scalar(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<YamlNode, E> {
        self.scalar(value)
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<YamlNode, E> {
        self.scalar(value)
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<YamlNode, E> {
        self.scalar(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<YamlNode, E> {
        self.scalar(value)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<YamlNode, E> {
        let mended = without_curly_quotes(&spacing::mend(text)).to_string();
        self.source.spend(text.len())?;
        let as_typed = (mended != text).then(|| text.into());
        Ok(YamlNode { as_typed, ..self.node(self.source.line(self.source.offset(text)), YamlContent::Text(mended))? })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<YamlNode, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
        }
        self.node(None, YamlContent::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<YamlNode, A::Error> {
        let mut entries: Vec<(String, YamlNode)> = Vec::new();
        let (mut lines, mut shared) = (HashMap::new(), None);
        while let Some((key, offset)) = map.next_key_seed(KeyReader(self.source))? {
            let line = self.source.line(offset).or(self.line);
            let node = YamlNode { line, ..map.next_value_seed(NodeBuilder { line, ..self })? };
            // Between braces, the comma of `0,4` ends the value. Joined again, it is refused as a decimal comma.
            if let (YamlContent::Empty, Some((_, YamlNode { content: YamlContent::Text(before), .. }))) =
                (&node.content, entries.last_mut())
                && key.starts_with(|c: char| c.is_ascii_digit())
                && offset.is_some_and(|offset| self.source.text[..offset].ends_with(','))
            {
                before.extend([",", &key]);
            } else if let Some(first) = lines.insert(key.clone(), line) {
                let place = first.map_or(String::new(), |line| format!(", first on line {line}"));
                self.complain(line, &key, Mistake::new(format!("given twice{place}"), "keep one of them"));
            } else if key == "<<" {
                shared = Some(node);
            } else {
                entries.push((key, node));
            }
        }
        let line = entries.first().and_then(|(_, node)| node.line);
        if let Some(shared) = shared {
            self.merge(&mut entries, shared);
        }
        self.node(line, YamlContent::Map(entries))
    }
}

/// Reads a key as it was written, even a number, with its offset in the text.
struct KeyReader<'s, 'a>(&'s ParseContext<'a>);

impl<'de> DeserializeSeed<'de> for KeyReader<'_, '_> {
    type Value = (String, Option<usize>);

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyReader<'_, '_> {
    type Value = (String, Option<usize>);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the name of a key")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        self.0.spend(text.len())?;
        Ok((without_curly_quotes(&spacing::mend(text)).into(), self.0.offset(text)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// This fails if `serde_yaml` stops lending out slices of the text.
    #[test]
    fn a_node_has_the_line_of_its_key_or_its_word_or_else_its_parents() {
        let text = "# é\r\nsame: same\r\n\r\nlist:\n  - same\n  - \"built\\tanew\"\n  - same:\n      7\n";
        let root = parse_file(text, &Origin::new("a.yaml"), &mut Diagnostics::default()).unwrap();
        assert_eq!(["same", "list"].map(|name| root.get(name).unwrap().line), [Some(2), Some(4)]);
        let YamlContent::List(items) = &root.get("list").unwrap().content else { panic!("{root:?}") };
        assert_eq!(items.iter().map(|item| item.line).collect::<Vec<_>>(), [Some(5), Some(4), Some(7)]);
    }
}
