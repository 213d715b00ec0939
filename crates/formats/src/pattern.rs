//! File names with a place for the frame number.

use std::path::{Path, PathBuf};

/// No file system has longer names, so a wider token is a slip.
const MAX_DIGITS: usize = 255;

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    folder: PathBuf,
    before: String,
    /// The least number of characters in the frame number, or `None` if the name has no place for one.
    digits: Option<usize>,
    after: String,
}

impl Pattern {
    /// `folder/stem.####.extension`, whatever characters `stem` holds.
    pub fn numbered(folder: &Path, stem: &str, extension: &str) -> Self {
        Self { folder: folder.into(), before: format!("{stem}."), digits: Some(4), after: format!(".{extension}") }
    }

    /// Only the last token of the file's name counts, so that a folder may be called `take #2`.
    pub fn parse(path: &Path) -> Self {
        let folder = path.parent().unwrap_or(Path::new("")).into();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let last_token = name.char_indices().rev().find_map(|(at, _)| {
            let (before, rest) = name.split_at(at);
            let inside_a_run = before.ends_with('#') && rest.starts_with('#');
            token(rest).filter(|_| !inside_a_run).map(|(digits, after)| (before, Some(digits), after))
        });
        let (before, digits, after) = last_token.unwrap_or((&name, None, ""));
        Self { folder, before: before.into(), digits, after: after.into() }
    }

    /// For files beside these: `shot_####.exr` gives `shot.TAG_####.exr`, and `shot.exr` gives `shot.TAG.exr`.
    pub fn tagged(&self, tag: &str) -> Self {
        let stem = match self.digits {
            Some(_) => self.before.trim_end_matches(['.', '_', '-']),
            None => self.before.rsplit_once('.').map_or(&*self.before, |(stem, _)| stem),
        };
        let rest = Some(&self.before[stem.len()..]).filter(|rest| !rest.is_empty()).unwrap_or(".");
        let dot = if stem.is_empty() { "" } else { "." };
        Self { before: format!("{stem}{dot}{tag}{rest}"), ..self.clone() }
    }

    pub fn digits(&self) -> Option<usize> {
        self.digits
    }

    /// The files that are there for any frame.
    pub fn existing(&self) -> Vec<PathBuf> {
        let is_frame = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let number = name.strip_prefix(&self.before).and_then(|rest| rest.strip_suffix(&self.after));
            self.digits.is_some() && number.is_some_and(|number| number.parse::<i64>().is_ok())
        };
        let entries = Path::new(".").join(&self.folder).read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(is_frame).collect()
    }

    /// Pads as `printf` does: a minus sign takes one place, and a long number is never cut.
    pub fn path(&self, frame: i32) -> PathBuf {
        let number = self.digits.map(|digits| format!("{frame:0digits$}")).unwrap_or_default();
        self.folder.join(format!("{}{number}{}", self.before, self.after))
    }
}

/// The width of the token that `text` begins with (`####`, `%04d` or `$F4`), and the text after it.
fn token(text: &str) -> Option<(usize, &str)> {
    let (digits, after) = if text.starts_with('#') {
        let after = text.trim_start_matches('#');
        (text.len() - after.len(), after)
    } else if let Some(after) = text.strip_prefix("%d") {
        (1, after)
    } else if let Some(rest) = text.strip_prefix("%0") {
        let (digits, after) = rest.split_once('d')?;
        (digits.parse().ok()?, after)
    } else {
        let rest = text.strip_prefix("$F").filter(|rest| !rest.starts_with(char::is_alphabetic))?;
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        (rest[..rest.len() - after.len()].parse().unwrap_or(1), after)
    };
    (digits <= MAX_DIGITS).then_some((digits, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_its_digits() {
        let cases = [
            ("out/f.####.exr", 7, "out/f.0007.exr"),
            ("f.%04d.exr", 7, "f.0007.exr"),
            ("f.$F4.exr", 7, "f.0007.exr"),
            ("f.#.exr", 7, "f.7.exr"),
            ("f.%d.exr", 7, "f.7.exr"),
            ("f.$F.exr", 7, "f.7.exr"),
            ("f.####.exr", 10_000, "f.10000.exr"),
            ("f.####.exr", -5, "f.-005.exr"),
            ("take #2/été#3.##.exr", 7, "take #2/été#3.07.exr"),
        ];
        for (pattern, frame, expected) in cases {
            assert_eq!(Pattern::parse(Path::new(pattern)).path(frame), Path::new(expected), "{pattern}");
        }
    }

    #[test]
    fn look_alikes_are_not_tokens() {
        for name in ["f.exr", "####/f.exr", "100%.exr", "$FOO.exr", "%0xd.exr", "%099999d.exr"] {
            let pattern = Pattern::parse(Path::new(name));
            assert_eq!((pattern.digits(), pattern.path(1)), (None, name.into()));
        }
    }
}
