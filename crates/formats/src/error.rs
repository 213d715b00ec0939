//! Why a model or an image cannot be read, and the reading of a whole file.

use std::path::Path;

pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// The message leaves out the file's own path: the caller knows how the user spelt it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{problem}")]
pub struct ReadError {
    pub problem: String,
    pub fix: String,
}

impl ReadError {
    pub fn new(problem: impl ToString, fix: impl ToString) -> Self {
        Self { problem: problem.to_string().trim_end().trim_end_matches('.').into(), fix: fix.to_string() }
    }

    pub fn broken(problem: impl ToString) -> Self {
        Self::new(problem, "export it again")
    }

    pub fn missing(problem: impl ToString) -> Self {
        Self::new(problem, "check the path, which is relative to the file that names it")
    }

    pub fn within(self, place: impl std::fmt::Display) -> Self {
        Self { problem: format!("{place}: {}", self.problem), ..self }
    }
}

/// Some of a file's own text, made fit for a message.
pub fn quoted(text: &str) -> String {
    const MOST_CHARS: usize = 80;
    let shown = text.chars().take(MOST_CHARS).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
    format!("`{}`", shown.collect::<String>())
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, ReadError> {
    let metadata = path.metadata().map_err(ReadError::missing)?;
    if !metadata.is_file() {
        return Err(ReadError::missing("it is not a file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(ReadError::new(format!("it is past the limit of {} GiB", MAX_FILE_BYTES >> 30), "make it smaller"));
    }
    std::fs::read(path).map_err(ReadError::missing)
}
