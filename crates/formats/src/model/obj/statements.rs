//! The lines of an OBJ or MTL file.

use std::borrow::Cow;

use crate::error::{ReadError, quoted};

pub struct Statement<'a> {
    /// On which it starts.
    pub line: u32,
    text: Cow<'a, str>,
    keyword_end: usize,
}

/// Lines end in any way, and one that ends in a backslash goes on in the next.
pub fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines =
        (1..).zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')).map(str::trim_ascii));
    std::iter::from_fn(move || {
        let (line, first) = lines.next()?;
        let mut text = Cow::Borrowed(first);
        // A comment may end in a folder's name.
        while text.ends_with('\\') && !text.starts_with('#') {
            text.to_mut().pop();
            text.to_mut().extend([" ", lines.next().map_or("", |(_, next)| next)]);
        }
        let keyword_end = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
        Some(Statement { line, text, keyword_end })
    })
}

impl Statement<'_> {
    pub fn into_owned(self) -> Statement<'static> {
        Statement { line: self.line, text: self.text.into_owned().into(), keyword_end: self.keyword_end }
    }

    pub fn keyword(&self) -> &str {
        &self.text[..self.keyword_end]
    }

    /// All that follows the keyword. A name may hold spaces, and a `#` that is part of a word.
    pub fn rest(&self) -> &str {
        let rest = &self.text[self.keyword_end..];
        if rest.contains('#') { rest.split(" # ").next().unwrap_or(rest) } else { rest }.trim_ascii()
    }

    /// After the keyword, and up to any comment.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.rest().split('#').next().unwrap_or_default().split_ascii_whitespace()
    }

    /// The first `N`, padded with zeros, and how many of those were there.
    pub fn numbers<const N: usize>(&self, least: usize) -> Result<([f64; N], usize), ReadError> {
        let (mut numbers, mut count) = ([0.0; N], 0);
        for (number, word) in numbers.iter_mut().zip(self.rest().trim_start_matches("-halo").split_ascii_whitespace()) {
            // Microsoft's C library writes NaN as `-1.#IND00` or `-nan(ind)`.
            let is_nan = || word.contains("1.#") || word.contains("nan(");
            *number = match word.parse() {
                Ok(number) => number,
                _ if is_nan() => f64::NAN,
                _ if word.starts_with('#') => break,
                _ if word.contains(',') => {
                    return Err(ReadError::new(
                        format!("{} has a comma in it", quoted(word)),
                        "write a point for decimals",
                    ));
                }
                _ => return Err(ReadError::broken(format!("{} is no number", quoted(word)))),
            };
            count += 1;
        }
        if count < least {
            return Err(ReadError::broken(format!(
                "{} has {count} numbers, and needs {least}",
                quoted(self.keyword())
            )));
        }
        Ok((numbers, count))
    }
}
