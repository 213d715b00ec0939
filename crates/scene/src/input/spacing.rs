//! Text pasted from a web page is spaced with characters that YAML takes for letters. A file's name may have them too.

const SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];
const INVISIBLE: [char; 2] = ['\u{200b}', '\u{feff}'];

pub fn mend(text: &str) -> String {
    text.replace(SPACES, " ").replace(INVISIBLE, "")
}

/// Leaves those that stand before a word inside a value.
pub fn mend_between_values(text: &str) -> String {
    let (mut mended, mut word) = (String::with_capacity(text.len()), String::new());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let is_syntax = || word.is_empty() || word == "-" || word.ends_with(':') || word.starts_with(['&', '!']);
        let is_inside = chars.peek().is_some_and(|next| next.is_alphanumeric() || *next == '(') && !is_syntax();
        match c {
            _ if INVISIBLE.contains(&c) && !is_inside => continue,
            _ if SPACES.contains(&c) && !is_inside => mended.push(' '),
            _ => mended.push(c),
        }
        if c.is_whitespace() || matches!(c, '[' | '{') { word.clear() } else { word.push(c) }
    }
    mended
}
