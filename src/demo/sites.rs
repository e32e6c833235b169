//! Places in a demo's Rust source.

use std::cell::RefCell;
use std::panic::Location;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::text_file;
use crate::trace::{Position, Site, SiteId, Trace};

pub type Caller = &'static Location<'static>;

pub struct Sites {
    trace: Trace,
    /// By the addresses of a name and of a location. Both are static, so these tell sites apart cheaply.
    known: RefCell<FxHashMap<(*const str, *const Location<'static>), SiteId>>,
    files: RefCell<FxHashSet<Arc<str>>>,
}

impl Sites {
    pub fn new(trace: Trace) -> Self {
        Self { trace, known: RefCell::default(), files: RefCell::default() }
    }

    /// `name` is shown as it is, unless it `is_a_type`.
    #[inline]
    pub fn of(&self, name: &'static str, is_a_type: bool, caller: Caller) -> SiteId {
        let intern = || self.at(if is_a_type { function_name(name) } else { name }, position_of(caller));
        *self.known.borrow_mut().entry((name, caller)).or_insert_with(intern)
    }

    pub fn at(&self, name: &str, position: Position) -> SiteId {
        if self.files.borrow_mut().insert(position.file.clone())
            && let Some(text) = source_of(&position.file)
        {
            self.trace.add_file(position.file.clone(), text);
        }
        self.trace.intern(Site { name: name.into(), position: Some(position) })
    }
}

pub fn position_of(location: &Location) -> Position {
    Position { file: location.file().into(), line: location.line(), column: location.column() }
}

/// The compiler names files from the workspace's root, which is above the package or its built program.
pub fn find_source_file(file: &str) -> Option<PathBuf> {
    let start = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).or(std::env::current_exe().ok())?;
    start.ancestors().map(|directory| directory.join(file)).find(|path| path.is_file())
}

pub fn source_of(file: &str) -> Option<Arc<str>> {
    text_file::read(&find_source_file(file)?).ok().map(Arc::from)
}

/// A function's own name. A closure or an async body goes by the function that it is in.
fn function_name(path: &str) -> &str {
    let without_generics = path.split('<').next().unwrap_or(path);
    without_generics.rsplit("::").find(|part| !part.is_empty() && !part.starts_with('{')).unwrap_or("")
}
