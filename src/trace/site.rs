//! Places in a program. Records hold a small id, and the words are looked up when shown.

use serde::{Deserialize, Serialize};

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// Stands for a [`Site`] in one trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SiteId(pub(super) u32);

impl SiteId {
    /// No name and no position.
    pub const UNKNOWN: Self = Self(0);
}

/// A position in a source file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    /// The file's name as the user knows it.
    pub file: Arc<str>,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The name of a function or event, with a position if it has one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    /// Empty for an anonymous function.
    pub name: Arc<str>,
    /// Absent for work that the host made up.
    pub position: Option<Position>,
}

impl Site {
    /// The name, unless it has none or only a description in brackets.
    pub(crate) fn proper_name(&self) -> Option<&str> {
        Some(&*self.name).filter(|name| !name.is_empty() && !name.starts_with('('))
    }
}

/// A program that compiles new code without end must not grow the table without end.
const MAX_SITES: usize = 1 << 18;
/// In bytes.
const LONGEST_NAME: usize = 256;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Sites {
    pub(super) by_id: Vec<Site>,
    #[serde(skip)]
    ids: FxHashMap<Site, SiteId>,
    pub files: BTreeMap<Arc<str>, Arc<str>>,
}

impl Default for Sites {
    fn default() -> Self {
        Self { by_id: vec![Site::default()], ids: FxHashMap::default(), files: BTreeMap::new() }
    }
}

impl Sites {
    pub fn intern(&mut self, mut site: Site) -> SiteId {
        if site.name.len() > LONGEST_NAME {
            site.name = format!("{}…", &site.name[..site.name.floor_char_boundary(LONGEST_NAME)]).into();
        }
        if let Some(&id) = self.ids.get(&site) {
            return id;
        }
        // Made-up names, such as those of marks, must leave room for the lines of the program.
        if self.by_id.len() >= if site.position.is_some() { MAX_SITES } else { MAX_SITES / 2 } {
            return SiteId::UNKNOWN;
        }
        let id = SiteId(self.by_id.len() as u32);
        self.by_id.push(site.clone());
        self.ids.insert(site, id);
        id
    }

    pub fn get(&self, id: SiteId) -> Site {
        self.by_id.get(id.0 as usize).cloned().unwrap_or_default()
    }
}
