//! Reads a file, and under it the chain of scenes that it names. Finds presets.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::diagnostic::{Diagnostics, Mistake, Origin};
use super::key_path::key;
use super::literal;
use super::yaml::{self, YamlContent, YamlNode};

const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_CHAIN: usize = 16;

/// Presets may name presets, so a few files could ask for very many.
const MAX_PASSES: u32 = 20_000;

/// The key that any section or list may have, to take its contents from other files.
pub const INCLUDE: &str = "include";

/// A parsed file.
pub struct SourceFile {
    pub origin: Origin,
    pub path: PathBuf,
    /// What its paths are relative to.
    pub folder: PathBuf,
    pub root: YamlNode,
}

fn library() -> PathBuf {
    let at_home = || std::env::home_dir().unwrap_or_default().join(".welkin/library");
    std::env::var_os("WELKIN_LIBRARY").map_or_else(at_home, PathBuf::from)
}

/// Where the preset that `name` stands for is. `open` are the files that are being read, after so many `passes`.
pub fn preset<'a>(
    name: &YamlNode,
    folder: &Path,
    open: impl ExactSizeIterator<Item = &'a Origin>,
    passes: u32,
) -> Result<PathBuf, Mistake> {
    if open.len() >= MAX_CHAIN || passes > MAX_PASSES {
        let problem = format!("presets lie more than {MAX_CHAIN} deep, or are more than {}", MAX_PASSES / 2);
        return Err(Mistake::new(problem, "merge some of them"));
    }
    let (name, library) = (literal::path(name, folder)?, library());
    let places = [folder, &library].map(|folder| [folder.join(&name), folder.join(format!("{name}.yaml"))]);
    let path = places.into_iter().flatten().find(|path| path.is_file()).ok_or_else(|| {
        let problem = format!("there is no {name} beside this file, or in the library {}", library.display());
        Mistake::new(problem, "check the name, or set WELKIN_LIBRARY to the folder of your presets")
    })?;
    let canonical = path.canonicalize().ok();
    if open.map(|origin| Path::new(&*origin.source).canonicalize().ok()).any(|open| open == canonical) {
        return Err(Mistake::new(format!("{} would include itself", path.display()), "remove this key"));
    }
    Ok(path)
}

/// A file and then the scenes under it, or `None` once it has said why not.
pub fn chain(path: &Path, diagnostics: &mut Diagnostics) -> Option<Vec<SourceFile>> {
    let (mut chain, text) = (Vec::new(), read(path, diagnostics)?);
    follow(path, &text, &mut chain, diagnostics).map(|()| chain)
}

pub fn read(path: &Path, diagnostics: &mut Diagnostics) -> Option<String> {
    let text =
        read_text(path).map_err(|error| Mistake::new(format!("cannot read the file: {error}"), "check the path"));
    diagnostics.check(&Origin::new(&path.to_string_lossy()), "", text)
}

/// Collects the file and the scenes under it, as far as they can be read.
pub fn follow(path: &Path, text: &str, chain: &mut Vec<SourceFile>, diagnostics: &mut Diagnostics) -> Option<()> {
    let mut seen: Vec<PathBuf> = path.canonicalize().into_iter().collect();
    chain.push(parse(path, text, diagnostics)?);
    loop {
        let source = chain.last()?;
        let Some(node) = source.root.get(key!("scene").as_str()).filter(|node| !literal::says(node, &["auto"])) else {
            return Some(());
        };
        // A value that is no path is reported with the file's other keys.
        let path = source.folder.join(literal::path(node, &source.folder).ok()?);
        let text =
            diagnostics.check(&source.origin.at(node.line), key!("scene").as_str(), read_scene(&path, &mut seen))?;
        chain.push(parse(&path, &text, diagnostics)?);
    }
}

fn read_scene(path: &Path, seen: &mut Vec<PathBuf>) -> Result<String, Mistake> {
    let unreadable = |error: io::Error| {
        let fix = "check the path, which is relative to the file that holds it";
        Mistake::new(format!("cannot read {}: {error}", path.display()), fix)
    };
    let canonical = path.canonicalize().map_err(unreadable)?;
    if seen.contains(&canonical) {
        return Err(Mistake::new(format!("{} would be its own scene", path.display()), "remove this key"));
    }
    if seen.len() >= MAX_CHAIN {
        return Err(Mistake::new(format!("more than {MAX_CHAIN} files build on one another"), "merge some of them"));
    }
    seen.push(canonical);
    read_text(path).map_err(unreadable)
}

pub fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn parse(path: &Path, text: &str, diagnostics: &mut Diagnostics) -> Option<SourceFile> {
    let origin = Origin::new(&path.to_string_lossy());
    let root = yaml::parse_file(text, &origin, diagnostics)?;
    // An empty file is more often a failed save than a wish for the defaults.
    if matches!(root.content, YamlContent::Empty) {
        diagnostics.error(&origin, "", Mistake::new("the file is empty", "write `version: 1` for the default sky"));
        return None;
    }
    // The keys of a newer format would only bury this under errors of their own.
    if let Some(YamlNode { line, content: YamlContent::Text(version), .. }) = root.get(key!("version").as_str())
        && let Ok(version @ 2..) = version.parse::<u64>()
    {
        let mistake = Mistake::new(format!("the file has format {version}, and this Welkin reads 1"), "upgrade Welkin");
        diagnostics.error(&origin.at(*line), key!("version").as_str(), mistake);
        return None;
    }
    Some(SourceFile { origin, path: path.into(), folder: path.parent().unwrap_or(path).into(), root })
}
