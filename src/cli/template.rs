//! New shots, from the examples that are built in.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use welkin_formats::atomic;
use welkin_job::JobError;
use welkin_scene::input::suggest;

static EXAMPLES: [Dir; 2] = [include_dir!("$CARGO_MANIFEST_DIR/scenes"), include_dir!("$CARGO_MANIFEST_DIR/sequences")];
/// As an example names them.
const FOLDERS: [&str; 2] = ["../scenes/", "../sequences/"];
const GRID: (&str, &[u8]) = ("../data/puff.vdb", include_bytes!("../../data/puff.vdb"));

const GUIDE: &str = "\
#
# Only keys that differ from their defaults are needed. `welkin schema --reference` lists them all.
#   welkin check FILE                                          finds mistakes
#   welkin render FILE --quality draft --size 640x360 --png    gives a quick look, in out/
#   welkin preview FILE                                        opens a window, which follows this file
";
const IDEAS: [(&str, &str); 5] = [
    ("frames", "frames: 1001-1048"),
    ("render", "render: {size: [2048, 858], layers: all}"),
    ("weather", "weather: {type: light_rain}"),
    ("fog", "fog: [{type: height, visibility_m: 3000}]"),
    ("tracks", "tracks: {cloud_phase: {1001: 0, 1048: 300}}"),
];

/// Each name, with its file's text. A sequence that has a scene's name gets `_sequence` after it.
pub fn templates() -> Vec<(String, usize, &'static str)> {
    let mut all = Vec::new();
    for (folder, files) in EXAMPLES.iter().enumerate() {
        for file in files.files().filter(|file| file.path().extension().is_some_and(|ending| ending == "yaml")) {
            let name = file.path().file_stem().unwrap_or_default().display().to_string();
            let is_taken = folder > 0 && EXAMPLES[0].contains(file.path());
            all.push((
                name + if is_taken { "_sequence" } else { "" },
                folder,
                file.contents_utf8().expect("examples are text"),
            ));
        }
    }
    all.sort();
    all
}

/// The scenes that have pictures.
#[cfg(feature = "preview")]
pub fn gallery() -> Vec<welkin_preview::GallerySky> {
    static PICTURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/docs/gallery");
    const PAGE: &str = include_str!("../../docs/gallery.md");

    let sky = |(name, _, text): (String, _, _)| {
        Some(welkin_preview::GallerySky { jpeg: PICTURES.get_file(format!("{name}.jpg"))?.contents(), name, text })
    };
    let mut skies: Vec<_> = templates().into_iter().filter_map(sky).collect();
    skies.sort_by_key(|sky| PAGE.find(&format!("/{}.jpg", sky.name)));
    skies
}

/// Gathers the files that an example names, and returns its text with their new paths, which start with `prefix`.
fn relocated(text: &str, folder: usize, prefix: &str, files: &mut Vec<(String, Vec<u8>)>) -> String {
    let mut moved = text.to_owned();
    let words: Vec<&str> = text.split([' ', '\n', ',', '{', '}']).collect();
    for path in words.windows(2).filter(|pair| ["file:", "mesh:", "scene:"].contains(&pair[0])).map(|pair| pair[1]) {
        let across = |(folder, name)| Some((folder, path.strip_prefix(name)?));
        let (folder, inner) = FOLDERS.into_iter().enumerate().find_map(across).unwrap_or((folder, path));
        let bytes = if path == GRID.0 {
            GRID.1
        } else {
            EXAMPLES[folder].get_file(inner).expect("an example's files are there").contents()
        };
        let name = path.rsplit('/').next().unwrap_or(path);
        let bytes = if name.ends_with(".yaml") {
            relocated(&String::from_utf8_lossy(bytes), folder, "", files).into()
        } else {
            bytes.into()
        };
        files.push((name.into(), bytes));
        moved =
            moved.replace(&format!(": {path}"), &format!(": {}", serde_json::Value::from(format!("{prefix}{name}"))));
    }
    moved
}

/// Returns what it wrote: the shot, and then any files of its own in a folder beside it. It replaces nothing.
pub fn new_shot(name: &Path, template: &str) -> Result<Vec<PathBuf>, JobError> {
    let all = templates();
    let Some(&(_, folder, text)) = all.iter().find(|own| own.0 == template.trim_end_matches(".yaml").replace('-', "_"))
    else {
        let fix = suggest(template, &all.iter().map(|own| &*own.0).collect::<Vec<_>>());
        return Err(JobError::Usage(format!("there is no template `{template}`; {fix}")));
    };
    let is_named = name.extension().is_some_and(|ending| ending == "yaml" || ending == "yml");
    let path = if is_named { name.into() } else { name.with_added_extension("yaml") };
    let (own, mut files) = (path.with_extension("files"), Vec::new());
    let text = relocated(text, folder, &format!("{}/", own.file_name().unwrap_or_default().display()), &mut files);
    if let Some(taken) = [&path].into_iter().chain((!files.is_empty()).then_some(&own)).find(|path| path.exists()) {
        return Err(JobError::Usage(format!("{} is there already; choose another name", taken.display())));
    }
    let (about, keys) =
        text.split_at(text.split_inclusive('\n').take_while(|line| line.starts_with('#')).map(str::len).sum());
    let is_new = |(key, _): &&(&str, _)| !keys.lines().any(|line| line.starts_with(key));
    let ideas: String = IDEAS.iter().filter(is_new).map(|(_, line)| format!("# {line}\n")).collect();
    let text = format!("{about}{GUIDE}\n{keys}{}{ideas}", if ideas.is_empty() { "" } else { "\n# To try:\n" });
    files.sort();
    files.dedup();
    let files =
        [(path, text.into_bytes())].into_iter().chain(files.into_iter().map(|(name, bytes)| (own.join(name), bytes)));
    files
        .map(|(path, bytes)| {
            atomic::write(&path, &bytes).map_err(|cause| JobError::writing(&path, cause)).map(|()| path)
        })
        .collect()
}
