//! Holds the layers of `docs/architecture.md`: a module imports nothing from a row below its own, and nothing that its
//! row must not know. Unit tests are exempt.

use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

struct Row {
    modules: &'static [&'static str],
    must_not_know: &'static [&'static [&'static str]],
}

const BACK_ENDS: &[&str] = &["crate::cpu", "crate::gpu"];
const FILES: &[&str] = &["std::fs", "std::path", "serde_yaml", "exr", "png", "image", "tempfile"];
const TERMINAL: &[&str] = &["clap", "indicatif", "print!", "println!", "eprint!", "eprintln!", "dbg!"];
#[rustfmt::skip]
const PHYSICS: &[&str] = &[
    "crate::astronomy", "crate::atmosphere", "crate::cloud", "crate::aurora", "crate::volume", "crate::precipitation",
    "crate::lightning", "crate::geometry", "crate::material", "crate::light", "crate::bake", "crate::world",
];
const ONLY_IN_SIMD: &[&str] = &["unsafe", "std::arch", "core::arch"];
/// The one exception, as (module, name): a C library cannot be called without it.
const FOREIGN_CALLS: (&str, &str) = ("oidn", "unsafe");

#[rustfmt::skip]
const ROWS: &[Row] = &[
    Row { modules: &["math", "simd", "sampling", "color", "noise", "map", "texture", "zone"], must_not_know: &[FILES, TERMINAL] },
    Row {
        modules: &[
            "moon", "stars", "environment",
            "astronomy", "atmosphere", "cloud", "aurora", "volume", "precipitation", "lightning", "geometry",
            "material", "light", "lamp", "camera",
        ],
        must_not_know: &[FILES, TERMINAL],
    },
    Row { modules: &["film", "frame", "grade", "matte"], must_not_know: &[FILES, TERMINAL] },
    Row { modules: &["bake"], must_not_know: &[FILES, TERMINAL] },
    Row { modules: &["world"], must_not_know: &[FILES, TERMINAL] },
    Row { modules: &["overlay"], must_not_know: &[FILES, TERMINAL] },
    Row { modules: &["cpu", "gpu"], must_not_know: &[BACK_ENDS, FILES, TERMINAL] },
    Row { modules: &["formats", "scene", "sequence", "weather", "oidn"], must_not_know: &[BACK_ENDS, TERMINAL] },
    Row { modules: &["job", "audio", "plot", "farm", "fuzzing"], must_not_know: &[TERMINAL] },
    Row { modules: &["cli", "preview", "api"], must_not_know: &[PHYSICS] },
];

#[test]
fn the_source_keeps_to_its_layers() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut folders, mut found, mut files) = (vec![src.clone()], Vec::new(), 0);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.strip_prefix(&src).unwrap().to_str().unwrap().replace('\\', "/");
            if path.file_stem().unwrap() == "tests" {
                continue;
            }
            if path.is_dir() {
                folders.push(path);
            } else if name.ends_with(".rs") && name != "lib.rs" && name != "main.rs" {
                found.extend(violations(&name, &fs::read_to_string(path).unwrap()));
                files += 1;
            }
        }
    }
    assert!(files > 20, "only {files} files were read");
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn each_kind_of_breach_is_caught() {
    let cases = [
        ("cloud/mod.rs", "use crate::frame::Frame;", "crate::frame"),
        ("cloud/field.rs", "use crate::{math::{lerp, job}, bake::Grid};", "crate::bake"),
        ("cloud/field.rs", "fn f() { super::super::cpu::go(); }", "crate::cpu"),
        ("cloud/mod.rs", "mod inner { use super::super::film; }", "crate::film"),
        ("math.rs", "use super::cloud;", "crate::cloud"),
        ("math.rs", "use crate::*;", "crate::*"),
        ("cpu/mod.rs", "use crate::gpu;", "crate::gpu"),
        ("scene/mod.rs", "use crate::cpu::LAYERS;", "crate::cpu"),
        ("volume/mod.rs", "use std::{fs, sync::Arc};", "std::fs"),
        ("bake/mod.rs", "fn f() { serde_yaml::from_str(text) }", "serde_yaml"),
        ("job/mod.rs", "fn f() { eprintln!(\"done\") }", "eprintln!"),
        ("cli/mod.rs", "use crate::atmosphere::Atmosphere;", "crate::atmosphere"),
        ("cpu/mod.rs", "fn f() { unsafe { g() } }", "unsafe"),
        ("job/denoise.rs", "fn f() { unsafe { g() } }", "unsafe"),
        ("oidn.rs", "use std::arch::x86_64::*;", "std::arch"),
        ("noise.rs", "use core::arch::x86_64::*;", "core::arch"),
        ("math.rs", "#[cfg(test)] mod tests; fn f() { crate::cli::go() }", "crate::cli"),
        ("utils.rs", "", "no row"),
    ];
    for (file, source, expected) in cases {
        let found = violations(file, source);
        assert!(found.len() == 1 && found[0].contains(expected), "{file} with `{source}` gave {found:?}");
    }
}

#[test]
fn lawful_code_passes() {
    let cases = [
        ("frame.rs", "use crate::{cloud::CloudLayer, film::Window}; pub(crate) fn f() {}"),
        ("cpu/trace.rs", "use crate::cpu::Renderer; use super::job;"),
        ("simd/mod.rs", "use std::arch::x86_64::*; fn f() { unsafe { g() } }"),
        ("oidn.rs", "fn f() { unsafe { g() } }"),
        ("math.rs", "/// Not unsafe: see crate::cli.\nconst A: &str = \"crate::job\";"),
        ("math.rs", "#[cfg(test)] mod tests { use crate::cpu; fn f() { println!() } }"),
    ];
    for (file, source) in cases {
        assert_eq!(violations(file, source), Vec::<String>::new());
    }
}

/// `file` is relative to `src`.
fn violations(file: &str, source: &str) -> Vec<String> {
    let module_path: Vec<&str> = file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
    let module = module_path[0];
    let row_of = |module: &str| ROWS.iter().position(|row| row.modules.contains(&module));
    let Some(row) = row_of(module) else {
        return vec![format!("{file}: `{module}` is in no row; add it here and to docs/architecture.md")];
    };
    let breach = |name: &String| {
        let imported = name.strip_prefix("crate::");
        let reason = if imported == Some(module) {
            return None;
        } else if imported.is_some_and(|imported| row_of(imported).is_none_or(|theirs| theirs > row)) {
            "is not in its row or above"
        } else if ROWS[row].must_not_know.iter().any(|names| names.contains(&name.as_str())) {
            "its row must not know"
        } else if module != "simd" && ONLY_IN_SIMD.contains(&name.as_str()) && (module, name.as_str()) != FOREIGN_CALLS
        {
            "belongs in `simd`"
        } else {
            return None;
        };
        Some(format!("{file} uses `{name}`, which {reason}"))
    };
    names_used(source.parse().unwrap(), module_path.len()).iter().filter_map(breach).collect()
}

/// How each path begins (`crate::cloud`, `std::fs`, `serde_yaml`), each macro called, and `unsafe`.
/// `depth` is the number of `super`s that lead from these tokens to the crate's root.
fn names_used(tokens: TokenStream, depth: usize) -> Vec<String> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let words: Vec<String> = tokens.iter().map(|token| token.to_string()).collect();
    let word = |at: usize| words.get(at).map_or("", String::as_str);
    let is_separator = |at: usize| word(at) == ":" && word(at + 1) == ":";
    let mut names = Vec::new();
    let mut in_test_item = false;
    for (at, token) in tokens.iter().enumerate() {
        if word(at).replace(' ', "") == "[cfg(test)]" {
            in_test_item = true;
        } else if in_test_item {
            in_test_item = word(at) != ";" && !word(at).starts_with('{');
        } else if let TokenTree::Group(group) = token {
            let is_module = at >= 2 && word(at - 2) == "mod";
            names.extend(names_used(group.stream(), depth + usize::from(is_module)));
        } else if word(at) == "unsafe" {
            names.push("unsafe".into());
        } else if word(at + 1) == "!" {
            names.push(format!("{}!", word(at)));
        } else if is_separator(at + 1) && !(at >= 2 && is_separator(at - 2)) {
            let supers = (0..).take_while(|step| word(at + 3 * step) == "super").count();
            let (root, next) = if supers == depth { ("crate", at + 3 * supers) } else { (word(at), at + 3) };
            if matches!(root, "crate" | "std" | "core") {
                names.extend(first_segments(&tokens[next]).iter().map(|segment| format!("{root}::{segment}")));
            } else {
                names.push(root.into());
            }
        }
    }
    names
}

/// `a` of `a`, and `a` and `c` of `{a::b, c}`.
fn first_segments(token: &TokenTree) -> Vec<String> {
    let TokenTree::Group(group) = token else { return vec![token.to_string()] };
    let tokens: Vec<TokenTree> = group.stream().into_iter().collect();
    tokens.split(|token| token.to_string() == ",").filter_map(<[_]>::first).flat_map(first_segments).collect()
}
