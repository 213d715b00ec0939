//! What goes to stderr: plain lines, or one JSON object on each.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

static IS_JSON: AtomicBool = AtomicBool::new(false);

pub fn use_json() {
    IS_JSON.store(true, Ordering::Relaxed);
}

pub fn is_json() -> bool {
    IS_JSON.load(Ordering::Relaxed)
}

/// A full or closed log must not stop a render, and there is nowhere left to report it.
pub fn write(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn note(line: impl Display) {
    if !is_json() {
        return write(line);
    }
    let line = line.to_string();
    let (event, message) =
        line.split_once(": ").filter(|(kind, _)| ["warning", "error"].contains(kind)).unwrap_or(("note", &line));
    write(json!({"event": event, "message": message}));
}
