//! Holds the catalogue to the source, and the bundled font to the catalogue.

use std::collections::BTreeSet;

use include_dir::{Dir, include_dir};
use regex::Regex;

use super::*;

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");
static LESSONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/lessons");

fn text_in(folder: &Dir) -> String {
    folder.files().filter_map(|file| file.contents_utf8().map(String::from)).chain(folder.dirs().map(text_in)).collect()
}

fn captured(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].into()).collect()
}

/// Positional ones by their numbers.
fn placeholders(text: &str) -> BTreeSet<String> {
    let numbered = (0..9).fold(text.to_string(), |text, number| text.replacen("{}", &format!("{{{number}}}"), 1));
    captured(r"\{([a-z_0-9]+)\}", &numbered)
}

#[test]
fn the_catalogue_has_exactly_the_text_of_the_source() {
    let source = Regex::new(r"\\\r?\n *").unwrap().replace_all(&text_in(&SOURCE), "").into_owned();
    let used = captured(r#"[^A-Za-z_](?:t|tr!)\([ \r\n]*"((?:[^"\\]|\\.)*)""#, &source);
    let listed = captured(r#"msgid "(.+)""#, CHINESE_CATALOGUE);
    assert_eq!(used.symmetric_difference(&listed).collect::<Vec<_>>(), [""; 0]);
    for english in listed {
        let english = english.replace(r"\n", "\n");
        assert_eq!(Language::SimplifiedChinese.translation(&english).map(placeholders), Some(placeholders(&english)));
    }
}

#[test]
fn a_thread_speaks_a_language_only_for_as_long_as_it_is_asked_to() {
    let say = || tr!("{count} task" | "{count} tasks" % 2, count = 2);
    let [own, other] = Language::SimplifiedChinese.speak(|| [say(), std::thread::spawn(say).join().unwrap()]);
    assert_eq!([own, other, say()], ["2个任务", "2 tasks", "2 tasks"]);
}

#[test]
fn the_bundled_fonts_have_every_chinese_character() {
    let text = text_in(&LESSONS) + CHINESE_CATALOGUE;
    for font in [crate::fonts::CHINESE, crate::fonts::CHINESE_BOLD] {
        let mut fonts = fontique::Collection::new(fontique::CollectionOptions { shared: false, system_fonts: false });
        let (_, faces) = fonts.register_fonts(font.to_vec().into(), None).remove(0);
        let map = faces[0].charmap_index().charmap(font).unwrap();
        let missing: String =
            text.chars().filter(|&it| ('\u{3000}'..'\u{fff0}').contains(&it) && map.map(it).is_none()).collect();
        assert_eq!(missing, "", "run scripts/subset-fonts");
    }
}
