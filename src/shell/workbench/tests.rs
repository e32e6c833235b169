//! The panels as a screen reader finds them.

use std::sync::Arc;

use egui::accesskit::{Action, Node, Role};

use super::*;
use crate::inspector::Beat;
use crate::page::Runtime;
use crate::shell::{Options, Subject};

fn waiting_for_a_timer() -> Workbench {
    let document = Document::new("a.js", "console.log('first');\nsetTimeout(function later() {}, 1e6);\n");
    let recipe = crate::web::recipe(document.manuscript(), Runtime::Browser).unwrap();
    let settings = crate::page::Settings { prints: false, ..Options::default().settings().unwrap() };
    let session = Session::start(Subject::Built(recipe), settings, None, Arc::new(|| ())).unwrap();
    let is_settled = |it: Snapshot| it.frames.presented > 0 && it.frames.wanted.is_none() && it.task().is_none();
    while !is_settled(session.page().trace().snapshot(session.page().now())) {
        std::thread::yield_now();
    }
    let workbench = Workbench::new(session, Writers::new(drop));
    workbench.context.enable_accesskit();
    workbench
}

fn nodes(workbench: &mut Workbench) -> Vec<Node> {
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, [1280.0, 800.0].into()));
    // A menu takes a pass to measure itself.
    let [.., output] = [(); 3].map(|()| {
        let input = egui::RawInput { screen_rect, ..Default::default() };
        let (mut output, _) = workbench.show(input, Pacing { hz: 60.0, beat: Beat::Timer }, &[]);
        output.textures_delta.clear();
        output
    });
    output.platform_output.accesskit_update.unwrap().nodes.into_iter().map(|(_, node)| node).collect()
}

#[test]
fn painted_text_can_be_read() {
    let nodes = nodes(&mut waiting_for_a_timer());
    for text in ["CALL STACK", "first", "later :2", "until the timer later", "Code, line 1", "console.log('first');"] {
        assert!(nodes.iter().filter_map(|node| node.value().or(node.label())).any(|it| it.contains(text)), "{text}");
    }
}

#[test]
fn whatever_takes_the_focus_has_a_role_and_a_name_in_words() {
    let keys = ["F4", "Ctrl+E", "Ctrl+F", "Ctrl+T", "F1"];
    for shortcut in crate::inspector::SHORTCUTS.iter().filter(|it| keys.contains(&it.chords[0])) {
        let mut workbench = waiting_for_a_timer();
        nodes(&mut workbench);
        workbench.obey(shortcut.command.clone());
        let focusable: Vec<_> =
            nodes(&mut workbench).into_iter().filter(|it| it.supports_action(Action::Focus)).collect();
        assert!(focusable.len() > 15);
        for node in focusable {
            let is_named = node.label().is_some_and(|name| name.contains(char::is_alphanumeric));
            assert!(is_named && node.role() != Role::Unknown, "{:?}: {node:?}", shortcut.chords);
        }
    }
}

#[test]
fn an_export_never_replaces_a_file_that_the_run_reads() {
    let directory = tempfile::tempdir().unwrap();
    let [script, data, trace] = ["a.js", "data.json", "trace.json"].map(|name| directory.path().join(name));
    std::fs::write(&script, "fetch('data.json');").unwrap();
    std::fs::write(&data, "[1]").unwrap();
    let recipe = crate::web::recipe(Document::open(&script).unwrap().manuscript(), Runtime::Browser).unwrap();
    let settings = Options::default().settings().unwrap();
    let session = Session::start(Subject::Built(recipe), settings, None, Arc::new(|| ())).unwrap();
    while session.page().ending().is_none() {
        std::thread::yield_now();
    }
    let mut workbench = Workbench::new(session, Writers::new(drop));
    for export in Export::ALL {
        for path in [&script, &data] {
            assert_eq!(workbench.obey(Command::Use(Purpose::Export(export), path.clone())), None);
        }
    }
    workbench.obey(Command::Use(Purpose::Export(Export::Trace), trace.clone()));
    drop(workbench);
    assert_eq!(std::fs::read_to_string(script).unwrap(), "fetch('data.json');");
    assert_eq!(std::fs::read_to_string(data).unwrap(), "[1]");
    assert!(trace.is_file());
}
