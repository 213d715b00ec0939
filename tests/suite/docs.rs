//! Follows each page of the manual in a folder of its own: every YAML block is rendered, every command is run, and every link is followed.
//!
//! A block that starts `# NAME.yaml` or `# Add to NAME.yaml` goes to that file, for the commands after it. Renders are cut down to a few
//! pixels of one frame.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use rayon::prelude::*;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::common::{BINARY, Checked, ROOT};

/// What the pages take for the reader's own files.
const TEXTS: [(&str, &str); 7] = [
    ("shot.usd", SET),
    ("shot.yaml", "frames: 1001-1100\nclouds: [{type: flat}]"),
    ("bay.yaml", "water: {type: lake}"),
    ("stage.yaml", "ground: {albedo: 0.2}"),
    ("dusk.yaml", "time_of_day: \"19:00\""),
    ("looks/drizzle.yaml", "intensity: 0.45"),
    ("looks/high.yaml", "clouds: [{type: flat}]"),
];
/// A floor and a tower.
const SET: &str = r#"#usda 1.0
def Xform "Yard" {
    def Cube "Floor" {}
    def Cube "Tower" {}
}
"#;
const COPIES: [(&str, &str); 7] = [
    ("paint.png", "scenes/maps/painted_clouds.png"),
    ("plate.1001.png", "scenes/maps/band.png"),
    ("ring.obj", "scenes/models/ring.obj"),
    ("barn.glb", "tests/imports/packed.glb"),
    ("track.fbx", "tests/imports/lens.fbx"),
    ("cloud.0001.vdb", "data/puff.vdb"),
    ("fire.vdb", "scenes/grids/fireball.vdb"),
];
/// These install Welkin or a library, or run this test.
const OTHER_PROGRAMS: [&str; 2] = ["cargo", "micromamba"];
/// Words in the messages of commands that were right, but need what this machine may lack.
const OPTIONAL: [&str; 5] = ["no display", "GPU", "ffmpeg", "Open Image Denoise", "ocioconvert"];

fn docs() -> impl Iterator<Item = PathBuf> {
    WalkDir::new(Path::new(ROOT).join("docs")).into_iter().map(|entry| entry.unwrap().into_path())
}

fn pages() -> Vec<PathBuf> {
    let top = ["README.md", "CHANGELOG.md"].map(|name| Path::new(ROOT).join(name));
    docs().filter(|path| path.extension().is_some_and(|ending| ending == "md")).chain(top).collect()
}

/// The text of each element that `label` gives a label, with that.
fn elements(page: &Path, label: fn(&Tag) -> Option<String>) -> Vec<(String, String)> {
    let (text, mut found, mut open) = (fs::read_to_string(page).unwrap(), Vec::new(), None::<(String, String, TagEnd)>);
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match (event, &mut open) {
            (Event::Start(tag), None) => open = label(&tag).map(|label| (label, String::new(), tag.to_end())),
            (Event::Text(text) | Event::Code(text), Some(open)) => open.1 += &text,
            (Event::End(end), _) => found.extend(open.take_if(|open| open.2 == end).map(|open| (open.0, open.1))),
            _ => {}
        }
    }
    found
}

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("looks")).unwrap();
    for (name, text) in TEXTS {
        fs::write(path(name), text).unwrap();
    }
    for (name, source) in COPIES {
        fs::copy(Path::new(ROOT).join(source), path(name)).unwrap();
    }
    let format =
        hound::WavSpec { channels: 1, sample_rate: 8000, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut sound = hound::WavWriter::create(path("crickets.wav"), format).unwrap();
    (0..8000_i16).for_each(|at| sound.write_sample(at % 100).unwrap());
    sound.finalize().unwrap();
    folder
}

/// `Err` holds what it said. A warning from `check` counts as a failure.
fn welkin(folder: &Path, words: &[String]) -> Result<String, String> {
    let mut command = Command::new(BINARY);
    command.args(words).current_dir(folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let output = command.checked();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let is_excused = match output.status.code() {
        Some(1) => OPTIONAL.iter().any(|words| stderr.contains(words)) || stdout.contains("missing"),
        Some(2) => stderr.contains("this build has no"),
        _ => output.status.success() && (words[0] != "check" || !stderr.contains("warning")),
    };
    if is_excused { Ok(stdout) } else { Err(format!("welkin {}\n{stdout}{stderr}", words.join(" "))) }
}

/// As `check` gives it.
fn first_frame(folder: &Path, file: &str) -> Result<String, String> {
    let summary = welkin(folder, &["check".into(), file.into()])?;
    let frame = summary.split_once("\nframe ").and_then(|(_, rest)| rest.split_once(':'));
    Ok(frame.map_or("1", |(number, _)| number).into())
}

/// The same command, with little to render and nothing to submit.
fn cut_down(folder: &Path, mut words: Vec<String>) -> Vec<String> {
    let mut passed_on = words.split_off(words.iter().position(|word| word == "--").unwrap_or(words.len()));
    let has = |flag: &str| words.iter().any(|word| word == flag);
    let mut flags = Vec::new();
    if ["render", "verify", "farm"].contains(&words[0].as_str()) {
        // At this size `reference` is the quickest, as it fills no caches.
        let quality = if has("gpu") { "draft" } else { "reference" };
        flags.extend(
            [("--size", "16x8"), ("--samples", "1"), ("--quality", quality)].map(|flag| (flag.0, flag.1.to_owned())),
        );
    }
    if !has("--frames") && !has("--contact-sheet") && (!flags.is_empty() || has("export")) {
        let file = words.iter().find(|word| word.ends_with(".yaml"));
        flags.push(("--frames", file.and_then(|file| first_frame(folder, file).ok()).unwrap_or("1".into())));
    }
    if let Some(frames) = words.iter().skip_while(|word| *word != "--frames").nth(1) {
        flags.push(("--frames", frames.chars().take_while(char::is_ascii_digit).collect()));
    }
    if has("map") {
        flags.push(("--pixels", "16".into()));
    }
    if has("slurm") {
        words.push("--dry-run".into());
    }
    for (flag, value) in flags {
        match words.iter().position(|word| word == flag) {
            Some(at) => words[at + 1] = value,
            None => words.extend([flag.into(), value]),
        }
    }
    words.append(&mut passed_on);
    words
}

fn run_line(folder: &Path, line: &str) -> Result<(), String> {
    let words = shlex::split(line).ok_or(format!("a shell cannot read {line}"))?;
    match words.iter().position(|word| !word.contains('=')).map(|at| words.split_at(at + 1)) {
        None => Ok(()),
        Some(([.., program], _)) if OTHER_PROGRAMS.contains(&program.as_str()) => Ok(()),
        Some(([.., program], words)) if program == "welkin" => {
            welkin(folder, &cut_down(folder, words.into())).map(drop)
        }
        _ => Err(format!("{line} is no command of ours")),
    }
}

fn run_block(folder: &Path, language: &str, text: &str) -> Result<(), String> {
    match language {
        "yaml" => {
            let label = text.lines().next().and_then(|line| line.strip_prefix("# "));
            let Some(label) = label.filter(|label| label.ends_with(".yaml")) else {
                fs::write(folder.join("block.yaml"), text).unwrap();
                let frame = first_frame(folder, "block.yaml")?;
                return run_line(folder, &format!("welkin render block.yaml --force --frames {frame}"));
            };
            let name = label.trim_start_matches("Add to ");
            let before = if name == label { String::new() } else { fs::read_to_string(folder.join(name)).unwrap() };
            fs::write(folder.join(name), before + text).unwrap();
            run_line(folder, &format!("welkin check {name}"))
        }
        "sh" => text.lines().try_for_each(|line| run_line(folder, line)),
        "console" => {
            text.lines().filter_map(|line| line.strip_prefix("$ ")).try_for_each(|line| run_line(folder, line))
        }
        "text" => Ok(()),
        _ => Err(format!("a block of `{language}` cannot be run")),
    }
}

#[test]
fn every_yaml_block_and_every_command_runs() {
    let follow = |page: PathBuf| {
        let blocks = elements(&page, |tag| match tag {
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) => Some(language.to_string()),
            _ => None,
        });
        let folder = folder();
        let run = |(language, text): &(String, String)| {
            run_block(folder.path(), language, text).map_err(|said| format!("{}:\n{text}{said}", page.display()))
        };
        blocks.iter().map(run).collect::<Vec<_>>()
    };
    let results: Vec<_> = pages().into_par_iter().flat_map(follow).collect();
    let failures: Vec<_> = results.iter().filter_map(|result| result.clone().err()).collect();
    assert!(results.len() > 60 && failures.is_empty(), "of {} blocks:\n{}", results.len(), failures.join("\n"));
}

#[test]
fn a_wrong_block_is_noticed() {
    let blocks = [
        ("yaml", "clouds: [{type: cumulos}]"),
        ("yaml", "clouds: []\nstars: {luminance_cd_m2: 1}"),
        ("sh", "welkin render shot.yaml --pngs"),
        ("console", "$ welkin probe absent.yaml"),
        ("yml", "frames: 1"),
    ];
    assert!(blocks.iter().all(|(language, text)| run_block(folder().path(), language, text).is_err()));
}

#[test]
fn every_link_leads_somewhere_and_every_picture_is_shown() {
    // As GitHub makes them.
    let anchor = |(_, heading): (String, String)| {
        heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    let (mut broken, mut reached) = (Vec::new(), Vec::new());
    for page in pages() {
        for event in Parser::new_ext(&fs::read_to_string(&page).unwrap(), Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url: link, .. } | Tag::Image { dest_url: link, .. }) = event else {
                continue;
            };
            let (file, part) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.canonicalize() } else { page.with_file_name(file).canonicalize() };
            let headings = |target: &Path| elements(target, |tag| matches!(tag, Tag::Heading { .. }).then(String::new));
            match target {
                _ if link.starts_with("http") => {}
                Ok(target) if part.is_empty() || headings(&target).into_iter().map(anchor).any(|own| own == part) => {
                    reached.push(target)
                }
                _ => broken.push(format!("{}: {link}", page.display())),
            }
        }
    }
    let unused = docs().filter(|path| path.is_file() && !reached.contains(&path.canonicalize().unwrap()));
    broken.extend(unused.map(|path| format!("nothing leads to {}", path.display())));
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
