//! Errors and warnings about the input. Each names the file, the line, the key and the fix.

use std::fmt;
use std::sync::Arc;

/// Past this many, a file is the wrong file and the rest are only counted.
const MAX_SHOWN: usize = 100;

/// Where a value was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// A file's name, or a flag.
    pub source: Arc<str>,
    pub line: Option<u32>,
}

impl Origin {
    pub fn new(source: &str) -> Self {
        Self { source: source.into(), line: None }
    }

    pub fn at(&self, line: Option<u32>) -> Self {
        Self { source: self.source.clone(), line }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.source)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// What is wrong with a value and how to mend it, before it is tied to a place.
#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    problem: String,
    fix: String,
}

impl Mistake {
    pub(crate) fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { problem: problem.into(), fix: fix.into() }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}; {}", self.problem, self.fix)
    }
}

/// One error or warning, shown as `file:line: key: problem; fix`.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    origin: Origin,
    key: String,
    mistake: Mistake,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: ", self.origin)?;
        if !self.key.is_empty() {
            write!(f, "{}: ", excerpt(&self.key))?;
        }
        self.mistake.fmt(f)
    }
}

/// Every error in the input, one to a line.
#[derive(Debug, Default)]
pub struct InputErrors {
    shown: Vec<Diagnostic>,
    left_out: usize,
}

impl fmt::Display for InputErrors {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<String> = self.shown.iter().map(Diagnostic::to_string).collect();
        f.write_str(&lines.join("\n"))?;
        if self.left_out > 0 {
            write!(f, "\n… and {} more", self.left_out)?;
        }
        Ok(())
    }
}

impl std::error::Error for InputErrors {}

/// Collects diagnostics, so that reading can go on after an error.
#[derive(Default)]
pub struct Diagnostics {
    errors: InputErrors,
    warnings: Vec<Diagnostic>,
}

impl Diagnostics {
    pub fn error(&mut self, origin: &Origin, key: &str, mistake: Mistake) {
        if self.is_full() {
            self.errors.left_out += 1;
        } else {
            self.errors.shown.push(Diagnostic { origin: origin.clone(), key: key.into(), mistake });
        }
    }

    pub fn warn(&mut self, origin: &Origin, key: &str, mistake: Mistake) {
        if self.warnings.len() < MAX_SHOWN {
            self.warnings.push(Diagnostic { origin: origin.clone(), key: key.into(), mistake });
        }
    }

    /// Whether further errors are only counted, so that a costly fix is not worth finding.
    pub fn is_full(&self) -> bool {
        self.errors.shown.len() == MAX_SHOWN
    }

    /// Records the mistake, if there is one.
    pub fn check<T>(&mut self, origin: &Origin, key: &str, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|mistake| self.error(origin, key, mistake)).ok()
    }

    /// Returns the warnings if there are no errors.
    pub fn finish(mut self) -> Result<Vec<Diagnostic>, InputErrors> {
        self.errors.shown.sort_by_key(|error| (error.origin.source.clone(), error.origin.line));
        if self.errors.shown.is_empty() { Ok(self.warnings) } else { Err(self.errors) }
    }
}

/// The user's text, cut to fit on one line of a message.
pub fn excerpt(text: &str) -> String {
    let mut short: String = text.chars().take(80).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(80).is_some() {
        short.push('…');
    }
    short
}

/// The candidate that `typed` is most likely a slip for. One that only lacks its plural or its unit, as `base` for `base_m`, wins.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = excerpt(typed).to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let lacks_unit = candidate.strip_prefix(&typed).is_some_and(|rest| rest.starts_with('_') || rest == "s");
        strsim::jaro_winkler(&typed, &candidate) + f64::from(lacks_unit)
    };
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.filter(|(score, _)| *score > 0.82).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// The fix for a word that is not among `words`.
pub fn suggest(typed: &str, words: &[&str]) -> String {
    match nearest(typed, words.iter().copied()) {
        Some(word) => format!("did you mean {word}?"),
        None if words.len() == 1 => format!("write {}", words[0]),
        None => format!("use one of {}", words.join(", ")),
    }
}
