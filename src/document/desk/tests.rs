use std::fs;

use super::*;

struct Home(tempfile::TempDir);

impl Home {
    fn with_file(bytes: &[u8]) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        fs::write(home.file(), bytes).unwrap();
        home
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("程序 one.JS")
    }

    fn state(&self, name: &str) -> PathBuf {
        self.0.path().join("state").join(name)
    }

    fn desk(&self) -> Desk {
        Desk::new(Store::in_folder(self.state("")), Document::open(&self.file()).unwrap())
    }
}

fn prepend(desk: &mut Desk, text: &str) {
    desk.document.buffer.replace(0..0, text);
}

/// Returns whether the editor took up a change.
fn watch(desk: &mut Desk) -> bool {
    (1..=3).filter(|_| desk.tend(desk.next_look).0).count() > 0
}

#[test]
fn a_file_is_saved_in_the_form_that_it_had() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let forms: [&dyn Fn(&str) -> _; 4] = [
        &|text| text.into(),
        &|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        &|text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        &|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    for form in forms {
        let home = Home::with_file(&form("'界'\n"));
        let mut desk = home.desk();
        prepend(&mut desk, "é\n");
        desk.save().unwrap();
        assert_eq!(fs::read(home.file()).unwrap(), form("é\n'界'\n"));
        assert!(!watch(&mut desk) && desk.notice.is_none() && desk.store.drafts().0.is_empty());
    }
}

#[test]
fn a_save_that_would_lose_something_is_refused() {
    let home = Home::with_file(b"'caf\xe9'");
    let mut desk = home.desk();
    prepend(&mut desk, "1;");
    assert!(desk.save().unwrap_err().to_string().contains("not UTF-8"));
    assert!(desk.save_as(&home.file()).unwrap_err().to_string().contains("not UTF-8"));
    assert_eq!(fs::read(home.file()).unwrap(), b"'caf\xe9'");
    assert!(desk.save_as(&home.0.path().join("no/such/folder.js")).is_err());

    fs::write(home.file(), "theirs").unwrap();
    desk.save().unwrap();
    assert_eq!(
        (fs::read_to_string(home.file()).unwrap(), &desk.notice),
        ("theirs".into(), &Some(Notice::ChangedOnDisk))
    );
    desk.notice = None;
    desk.save().unwrap();
    assert!(fs::read_to_string(home.file()).unwrap().starts_with("1;"));
}

#[test]
fn a_declared_encoding_survives_drafts_saves_and_reloads() {
    let home = Home::with_file(b"");
    let [page, copy] = ["page.html", "copy.html"].map(|name| home.0.path().join(name));
    let open_page = || Desk::new(Store::in_folder(home.state("")), Document::open(&page).unwrap());
    fs::write(&page, b"<meta charset=gbk>\xc4\xe3").unwrap();
    prepend(&mut open_page(), "好");

    let mut desk = open_page();
    assert_eq!(desk.document.buffer.text(), "好<meta charset=gbk>你");
    desk.save().unwrap();
    assert_eq!(fs::read(&page).unwrap(), b"\xba\xc3<meta charset=gbk>\xc4\xe3");

    fs::write(&page, b"<meta charset=windows-1252>caf\xe9").unwrap();
    assert!(watch(&mut desk));
    assert_eq!(desk.document.buffer.text(), "<meta charset=windows-1252>café");
    prepend(&mut desk, "€");
    desk.save_as(&copy).unwrap();
    assert_eq!(fs::read(&copy).unwrap(), b"\x80<meta charset=windows-1252>caf\xe9");

    prepend(&mut desk, "界");
    assert!(desk.save().unwrap_err().to_string().contains("U+754C"));
    assert_eq!(fs::read(&copy).unwrap(), b"\x80<meta charset=windows-1252>caf\xe9");
    assert!(desk.document.is_edited());
}

#[cfg(unix)]
#[test]
fn saving_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = Home::with_file(b"1");
    let link = home.0.path().join("link.js");
    symlink(home.file(), &link).unwrap();
    fs::set_permissions(home.file(), fs::Permissions::from_mode(0o750)).unwrap();
    atomic_file::write(&link, b"2").unwrap();
    assert_eq!((fs::read(home.file()).unwrap(), link.is_symlink()), (b"2".into(), true));
    assert_eq!(home.file().metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_change_on_disk_is_taken_up_only_if_no_edit_is_lost() {
    let home = Home::with_file(b"one");
    let mut desk = home.desk();
    fs::write(home.file(), "second").unwrap();
    assert!(watch(&mut desk) && desk.document.buffer.text() == "second");

    prepend(&mut desk, "my ");
    fs::write(home.file(), "the third").unwrap();
    assert!(!watch(&mut desk) && desk.document.buffer.text() == "my second");
    assert_eq!(desk.notice, Some(Notice::ChangedOnDisk));
    desk.revert().unwrap();
    assert_eq!(desk.document.buffer.text(), "the third");

    fs::remove_file(home.file()).unwrap();
    assert!(!watch(&mut desk) && desk.document.is_edited());
    desk.document.buffer.undo();
    assert_eq!(desk.document.buffer.text(), "my second");
}

#[test]
fn unsaved_text_survives_other_documents_other_windows_and_quitting() {
    let home = Home::with_file(b"saved");
    let (mut first, mut second) = (home.desk(), home.desk());
    prepend(&mut first, "first ");
    prepend(&mut second, "second ");
    drop(second);
    first.take_up(Document::new("untitled.js", "")).unwrap();
    prepend(&mut first, "<p>scratch");
    assert_eq!((first.drafts.len(), first.document.name()), (2, "untitled.html".into()));
    drop(first);

    let mut desk = home.desk();
    assert_eq!((desk.document.buffer.text(), &desk.notice), ("first saved", &Some(Notice::Recovered)));
    assert_eq!(&*desk.document.saved_manuscript().text, "saved");
    assert_eq!(desk.drafts.iter().map(|draft| &draft.first_line).collect::<Vec<_>>(), ["<p>scratch", "second saved"]);
    desk.take_up_draft(&desk.drafts[1].id.clone()).unwrap();
    assert_eq!((desk.document.buffer.text(), desk.drafts.len()), ("second saved", 2));

    let without_a_file = Desk::new(desk.store.clone(), Document::new("first.js", "").standing_in());
    assert_eq!(without_a_file.document.buffer.text(), "<p>scratch");
}

#[test]
fn version_1_is_read_and_files_that_cannot_be_read_are_kept() {
    let home = Home::with_file(b"saved");
    fs::create_dir_all(home.state("drafts")).unwrap();
    let draft = r#"{"version": 1, "name": "a.js", "path": null, "base": "", "text": "kept"}"#;
    fs::write(home.state("drafts/1.json"), draft).unwrap();
    fs::write(home.state("settings.json"), r#"{"version": 1, "recent_files": ["/a.js"]}"#).unwrap();
    let desk = home.desk();
    assert_eq!((&*desk.drafts[0].first_line, &desk.recent_files[1], &desk.notice), ("kept", &"/a.js".into(), &None));

    for (text, complaint, kept_as) in [(r#"{"version": 2}"#, "newer", "json"), ("{\"vers", "damaged", "damaged")] {
        fs::write(home.state("settings.json"), text).unwrap();
        assert!(matches!(&home.desk().notice, Some(Notice::Message(message)) if message.contains(complaint)));
        assert_eq!(fs::read_to_string(home.state("settings").with_extension(kept_as)).unwrap(), text);
    }
}

#[test]
fn a_change_on_disk_is_asked_about_until_it_is_answered() {
    let home = Home::with_file(b"one");
    let mut desk = home.desk();
    prepend(&mut desk, "my ");
    fs::write(home.file(), "their text").unwrap();
    watch(&mut desk);
    for _ in 0..2 {
        drop(desk);
        desk = home.desk();
        desk.save().unwrap();
        assert_eq!(desk.notice, Some(Notice::ChangedOnDisk));
        assert_eq!(fs::read(home.file()).unwrap(), b"their text");
    }
    desk.dismiss_notice();
    drop(desk);
    assert_eq!(home.desk().notice, Some(Notice::Recovered));
}

#[test]
fn reverting_to_a_file_that_has_gone_keeps_the_text() {
    let home = Home::with_file(b"one");
    let mut desk = home.desk();
    fs::remove_file(home.file()).unwrap();
    watch(&mut desk);
    assert!(desk.revert().is_err());
    assert_eq!(desk.document.buffer.text(), "one");
}

#[test]
fn a_draft_that_another_window_discards_is_written_again() {
    let home = Home::with_file(b"one");
    let mut first = home.desk();
    prepend(&mut first, "my ");
    first.keep_draft_now().unwrap();
    home.desk().revert().unwrap();
    assert!(!first.draft.exists());
    first.tend(first.next_look);
    first.drafting.take().unwrap().join().unwrap().unwrap();
    assert!(first.draft.exists());
}

#[test]
fn an_edit_of_a_lesson_comes_back_with_it() {
    let (home, lesson) = (Home::with_file(b""), || Document::new("lesson.js", "one"));
    let mut desk = home.desk();
    desk.take_up(lesson()).unwrap();
    prepend(&mut desk, "my ");
    desk.take_up(Document::untitled()).unwrap();
    assert_eq!(desk.document.buffer.text(), "");
    desk.take_up(lesson()).unwrap();
    assert_eq!((desk.document.buffer.text(), desk.drafts.len()), ("my one", 0));
}
