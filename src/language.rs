//! The window's language. Text is written in English, and looked up in a gettext catalogue.
//!
//! [`t`] gives plain text, and [`tr!`] fills in values and chooses plurals.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::{LazyLock, Once};

use ::tr::Translator;
use rustc_hash::FxHashMap;

const CHINESE_CATALOGUE: &str = include_str!("../assets/locales/zh-CN.po");

/// By the English. Chinese has one form for every number, so a plural goes by its singular.
static CHINESE: LazyLock<FxHashMap<String, String>> = LazyLock::new(|| {
    let entries = rspolib::pofile(CHINESE_CATALOGUE).expect("the tests parse the catalogue").entries.into_iter();
    entries.filter_map(|entry| Some((entry.msgid, entry.msgstr_plural.into_iter().next().or(entry.msgstr)?))).collect()
});

thread_local! {
    /// Only the window's thread changes it. What other threads write may be read by programs, so it stays English.
    static SPOKEN: Cell<Language> = const { Cell::new(Language::English) };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    SimplifiedChinese,
}

/// The system's language tag, as in `zh-CN`.
pub fn system_tag() -> String {
    sys_locale::get_locale().unwrap_or_default()
}

/// A tag without its region or script.
pub fn primary_subtag(tag: &str) -> String {
    tag.split(['-', '_']).next().unwrap_or(tag).to_ascii_lowercase()
}

impl Language {
    pub fn of_system() -> Self {
        if primary_subtag(&system_tag()) == "zh" { Self::SimplifiedChinese } else { Self::English }
    }

    /// That of this thread.
    pub fn spoken() -> Self {
        SPOKEN.get()
    }

    /// This thread speaks it for as long as `body` runs.
    pub fn speak<T>(self, body: impl FnOnce() -> T) -> T {
        let (before, outcome) = (SPOKEN.replace(self), body());
        SPOKEN.set(before);
        outcome
    }

    fn translation(self, english: &str) -> Option<&'static str> {
        match self {
            Self::English => None,
            Self::SimplifiedChinese => CHINESE.get(english).map(String::as_str),
        }
    }
}

pub fn t(english: &str) -> &str {
    Language::spoken().translation(english).unwrap_or(english)
}

macro_rules! translate {
    ($($arguments:tt)*) => {{
        $crate::language::install();
        ::tr::tr!($($arguments)*)
    }};
}
pub(crate) use translate as tr;

/// It has to come before any `tr!`: those nest, each holding the lock that this needs.
pub fn install() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| ::tr::set_translator!(Spoken));
}

/// Leads `tr!` to the catalogue of the thread that calls it.
struct Spoken;

impl Translator for Spoken {
    fn translate<'a>(&'a self, english: &'a str, _: Option<&'a str>) -> Cow<'a, str> {
        t(english).into()
    }

    fn ntranslate<'a>(&'a self, count: u64, one: &'a str, many: &'a str, _: Option<&'a str>) -> Cow<'a, str> {
        Language::spoken().translation(one).unwrap_or(if count == 1 { one } else { many }).into()
    }
}

#[cfg(test)]
mod tests;
