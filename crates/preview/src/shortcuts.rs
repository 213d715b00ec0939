//! The keyboard's commands, and the list of them.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};

use crate::viewport::Tool;

#[derive(Clone, Copy)]
pub enum UiCommand {
    Play,
    Step(i32),
    EarlierMark,
    LaterMark,
    SwapCamera,
    KeepCamera { is_keyed: bool },
    Expose(f32),
    Dismiss,
    Use(Tool),
    SwapTopView,
    Duplicate,
    Remove,
    Undo,
    Redo,
    Save,
    Shortcuts,
    Quit,
}

const PLAIN: Modifiers = Modifiers::NONE;

/// One with Shift comes before the same key alone, which would take it too.
const SHORTCUTS: [(Modifiers, Key, UiCommand, &str); 31] = [
    (PLAIN, Key::Space, UiCommand::Play, "Play or pause"),
    (Modifiers::SHIFT, Key::ArrowLeft, UiCommand::Step(-10), "Ten frames back"),
    (Modifiers::SHIFT, Key::ArrowRight, UiCommand::Step(10), "Ten frames on"),
    (PLAIN, Key::ArrowLeft, UiCommand::Step(-1), "A frame back"),
    (PLAIN, Key::ArrowRight, UiCommand::Step(1), "A frame on"),
    (PLAIN, Key::Home, UiCommand::Step(i32::MIN), "The first frame"),
    (PLAIN, Key::End, UiCommand::Step(i32::MAX), "The last frame"),
    (PLAIN, Key::ArrowDown, UiCommand::EarlierMark, "The keyframe or flash before"),
    (PLAIN, Key::ArrowUp, UiCommand::LaterMark, "The keyframe or flash after"),
    (PLAIN, Key::C, UiCommand::SwapCamera, "The shot's camera, or a free one"),
    (Modifiers::SHIFT, Key::K, UiCommand::KeepCamera { is_keyed: true }, "Keep the free camera as a keyframe"),
    (PLAIN, Key::K, UiCommand::KeepCamera { is_keyed: false }, "Keep the free camera as the shot's"),
    (PLAIN, Key::PageDown, UiCommand::Expose(-0.5), "Show it darker"),
    (PLAIN, Key::PageUp, UiCommand::Expose(0.5), "Show it brighter"),
    (PLAIN, Key::Escape, UiCommand::Dismiss, "Clear the CPU's region, the tool or the selection"),
    (PLAIN, Key::V, UiCommand::Use(Tool::Select), "Select, move, size and turn"),
    (PLAIN, Key::H, UiCommand::Use(Tool::Hero), "Add a hero cloud"),
    (PLAIN, Key::G, UiCommand::Use(Tool::Gap), "Open a gap"),
    (PLAIN, Key::F, UiCommand::Use(Tool::Flash), "Add a flash"),
    (PLAIN, Key::B, UiCommand::Use(Tool::PaintIn), "Paint cloud in"),
    (PLAIN, Key::X, UiCommand::Use(Tool::PaintOut), "Paint cloud out"),
    (PLAIN, Key::T, UiCommand::SwapTopView, "The top view, or the camera's"),
    (Modifiers::COMMAND, Key::D, UiCommand::Duplicate, "Duplicate the selection"),
    (PLAIN, Key::Delete, UiCommand::Remove, "Remove the selection"),
    (PLAIN, Key::Backspace, UiCommand::Remove, "The same"),
    (Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z, UiCommand::Redo, "Redo"),
    (Modifiers::COMMAND, Key::Y, UiCommand::Redo, "The same"),
    (Modifiers::COMMAND, Key::Z, UiCommand::Undo, "Undo"),
    (Modifiers::COMMAND, Key::S, UiCommand::Save, "Save"),
    (PLAIN, Key::F1, UiCommand::Shortcuts, "This list"),
    (Modifiers::COMMAND, Key::Q, UiCommand::Quit, "Close"),
];

const GESTURES: [(&str, &str); 6] = [
    ("Click", "Select, or use the tool"),
    ("Drag", "Move what is selected, or look around"),
    ("Right drag", "Look around"),
    ("W A S D, Q E", "Fly; with Shift, ten times as fast"),
    ("Scroll", "Zoom, or size the brush"),
    ("Shift+drag", "Render a region on the CPU"),
];

/// In the order in which they came. A field that is being typed in keeps its keys.
pub fn pressed(context: &egui::Context) -> Vec<UiCommand> {
    let (is_typing, mut commands) = (context.egui_wants_keyboard_input(), Vec::new());
    let command = |event: &egui::Event| {
        let &egui::Event::Key { key, modifiers, pressed: true, .. } = event else { return None };
        let shortcut =
            SHORTCUTS.iter().find(|shortcut| shortcut.1 == key && modifiers.matches_logically(shortcut.0))?;
        Some(shortcut.2).filter(|command| !is_typing || matches!(command, UiCommand::Save | UiCommand::Quit))
    };
    context.input_mut(|input| {
        input.events.retain(|event| command(event).inspect(|&found| commands.push(found)).is_none())
    });
    commands
}

pub fn list(ui: &mut egui::Ui) {
    let keys = SHORTCUTS
        .map(|(modifiers, key, _, help)| (ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)), help));
    egui::Grid::new("shortcuts").striped(true).show(ui, |ui| {
        for (input, help) in GESTURES.map(|(input, help)| (input.to_owned(), help)).into_iter().chain(keys) {
            ui.strong(input);
            ui.label(help);
            ui.end_row();
        }
    });
}
