//! The thread that reads, changes and saves the file, and hears when an editor has saved it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use notify::Watcher;

use crate::edited_file::EditedFile;
use crate::messages::{EventSender, LoaderCommand, UiEvent};
use crate::shot::LoadedShot;

/// An editor saves in several steps.
const SETTLING: Duration = Duration::from_millis(80);
/// After so long without an edit, the changes are copied against a crash.
const PAUSE: Duration = Duration::from_millis(500);

/// As the watcher will name them: by their true folders, and through any link.
fn watched(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let in_true_folder =
        || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    in_true_folder().into_iter().chain(path.canonicalize())
}

/// Returns where changes that were not saved are kept, if they are.
pub fn run(
    mut edited: EditedFile,
    first: &LoadedShot,
    (sender, commands): (Sender<LoaderCommand>, Receiver<LoaderCommand>),
    events: &EventSender,
) -> Option<PathBuf> {
    let hear = move |event: notify::Result<notify::Event>| {
        event
            .into_iter()
            .filter(|event| !event.kind.is_access())
            .for_each(|event| drop(sender.send(LoaderCommand::FilesChanged(event.paths))));
    };
    let (mut watcher, mut files) = (notify::recommended_watcher(hear), BTreeSet::new());
    let mut watch = |shot: &LoadedShot, files: &mut BTreeSet<PathBuf>| {
        let named: BTreeSet<PathBuf> =
            shot.sequence.input_paths().into_iter().chain([shot.source.path.clone()]).collect();
        // An editor puts a new file in the old one's place, which only its folder sees.
        for file in named.iter().flat_map(|file| watched(file)).filter(|file| files.insert(file.clone())) {
            let folder = file.parent().unwrap_or(&file);
            let watching = watcher.as_mut().map_err(|error| error.to_string());
            if let Err(error) = watching.and_then(|watcher| {
                watcher.watch(folder, notify::RecursiveMode::NonRecursive).map_err(|error| error.to_string())
            }) {
                events.send(UiEvent::Notice(format!("{} will not be reloaded by itself: {error}", file.display())));
            }
        }
    };
    watch(first, &mut files);
    let (mut is_broken, mut is_kept) = (false, true);
    loop {
        edited.notices.drain(..).for_each(|notice| events.send(UiEvent::Notice(notice)));
        let command = match commands.recv_timeout(if is_kept { Duration::MAX } else { PAUSE }) {
            Ok(command) => command,
            Err(RecvTimeoutError::Timeout) => {
                edited.update_recovery(true);
                is_kept = true;
                continue;
            }
            Err(RecvTimeoutError::Disconnected) => return edited.recovery,
        };
        let mut is_due = false;
        for command in [command].into_iter().chain(commands.try_iter()) {
            is_kept &= matches!(command, LoaderCommand::FilesChanged(_));
            match command {
                LoaderCommand::Quit { keeps_changes } => {
                    edited.update_recovery(keeps_changes);
                    return edited.recovery;
                }
                // Any file beside them may be the one that a broken shot lacks.
                LoaderCommand::FilesChanged(paths) if !is_broken && !paths.iter().any(|path| files.contains(path)) => {
                    continue;
                }
                LoaderCommand::FilesChanged(_) if !is_due => std::thread::sleep(SETTLING),
                LoaderCommand::FilesChanged(_) => {}
                LoaderCommand::Edit(edits, gesture) => edited.add(edits, gesture),
                LoaderCommand::Undo => edited.undo(),
                LoaderCommand::Redo => edited.redo(),
                LoaderCommand::Save => {
                    let outcome = edited.save().err().unwrap_or_else(|| format!("saved {}", edited.path.display()));
                    edited.notices.push(outcome);
                }
            }
            is_due = true;
        }
        if is_due {
            let shot = edited.load();
            shot.iter().for_each(|shot| watch(shot, &mut files));
            is_broken = shot.is_err();
            events.send(UiEvent::Loaded(shot, edited.state()));
        }
    }
}

#[test]
fn a_models_own_files_are_watched() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("set")).unwrap();
    write("shot.yaml", "objects: [{file: set/roof.obj}]");
    write("set/roof.obj", "mtllib roof.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl tin\nf 1 2 3\n");
    write("set/roof.mtl", "newmtl tin\nKd 0.1 0.1 0.1\n");
    let mut edited = EditedFile::new(Some(&folder.path().join("shot.yaml")), Default::default());
    let (first, (sender, commands), (heard, events)) =
        (edited.load().unwrap(), std::sync::mpsc::channel(), std::sync::mpsc::channel());
    let (ends, heard) = ((sender.clone(), commands), EventSender { sender: heard, context: Default::default() });
    let loader = std::thread::spawn(move || run(edited, &first, ends, &heard));
    let grey = || match events.recv_timeout(Duration::from_secs(30)) {
        Ok(UiEvent::Loaded(Ok(shot), _)) => shot.sequence.frame(1).set.parts[0].material.colour[0],
        _ => panic!("it was not reloaded"),
    };
    // Its answer shows that it is watching.
    sender.send(LoaderCommand::Undo).unwrap();
    let before = grey();
    write("set/roof.mtl", "newmtl tin\nKd 0.9 0.9 0.9\n");
    assert!(grey() > 2.0 * before);
    sender.send(LoaderCommand::Quit { keeps_changes: true }).unwrap();
    assert_eq!(loader.join().unwrap(), None);
}
