//! Reading files. The program's folder is `/app`, so it never learns where on the disk it is.

use std::cell::OnceCell;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::rc::Rc;
use std::time::UNIX_EPOCH;

use super::coded;
use super::requests::request;
use crate::event_loop::Cost;
use crate::explain::words;
use crate::web::bindings::{Call, Interface, Realm, ToJs};
use crate::web::engine::{Result, ScriptText, Value};
use crate::web::loading::{Loader, Site};

pub const ROOT: &str = "/app";

#[derive(Default)]
struct Main(OnceCell<ScriptText>);

pub fn set_main(realm: &Realm, main: ScriptText) {
    realm.shared.get::<Main>().0.get_or_init(|| main);
}

pub fn main(realm: &Realm) -> Option<ScriptText> {
    realm.shared.get::<Main>().0.get().cloned()
}

/// What a program can see of the disk. Its main file is the text that was run, saved or not.
pub struct Folder {
    site: Option<Site>,
    main: Option<ScriptText>,
}

pub struct Stat {
    pub is_directory: bool,
    size: u64,
    modified_ms: f64,
}

impl Folder {
    pub fn of(realm: &Realm) -> Self {
        Self { site: realm.shared.get::<Loader>().site.get().cloned(), main: main(realm) }
    }

    /// `path` is absolute, with no `.` or `..` in it.
    pub fn relative(path: &str) -> Option<&str> {
        path.strip_prefix(ROOT).and_then(|rest| rest.strip_prefix('/').or(rest.is_empty().then_some("")))
    }

    fn locate(&self, path: &str) -> io::Result<std::path::PathBuf> {
        let relative = Self::relative(path).ok_or(ErrorKind::PermissionDenied)?;
        let found = self
            .site
            .as_ref()
            .map_or(Ok(None), |site| site.locate(relative))
            .map_err(|_| ErrorKind::PermissionDenied)?;
        // Opening a pipe or a device could block for good.
        Ok(found.filter(|path| path.is_file() || path.is_dir()).ok_or(ErrorKind::NotFound)?)
    }

    fn main_at(&self, path: &str) -> Option<&str> {
        self.main.as_ref().filter(|main| Self::relative(path) == Some(&main.file)).map(ScriptText::text)
    }

    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if let Some(text) = self.main_at(path) {
            return Ok(text.into());
        }
        let file = self.locate(path)?;
        self.site.as_ref().ok_or(ErrorKind::NotFound)?.read(&file)
    }

    pub fn stat(&self, path: &str) -> io::Result<Stat> {
        if let Some(text) = self.main_at(path).filter(|_| self.locate(path).is_err()) {
            return Ok(Stat { is_directory: false, size: text.len() as u64, modified_ms: 0.0 });
        }
        let about = self.locate(path)?.metadata()?;
        let modified_ms = about.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1e3;
        Ok(Stat { is_directory: about.is_dir(), size: about.len(), modified_ms })
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let entries = self.locate(path)?.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into()));
        let mut names = entries.collect::<io::Result<Vec<String>>>()?;
        if let Some((site, directory)) = self.site.as_ref().zip(Self::relative(path)) {
            names.retain(|name| !site.is_hidden(&Path::new(directory).join(name).to_string_lossy()));
        }
        names.sort();
        Ok(names)
    }
}

fn describe(realm: &Rc<Realm>, error: &io::Error, call: &str, path: &str) -> rquickjs::Error {
    let (code, cause) = match error.kind() {
        ErrorKind::NotFound => ("ENOENT", "no such file or directory".into()),
        ErrorKind::PermissionDenied => ("EACCES", "a program may read only the files in its own folder".into()),
        ErrorKind::IsADirectory => ("EISDIR", "illegal operation on a directory".into()),
        ErrorKind::NotADirectory => ("ENOTDIR", "not a directory".into()),
        _ => ("EIO", error.to_string()),
    };
    let error = realm.reason(coded(realm, "Error", code, &format!("{code}: {cause}, {call} '{path}'")));
    error
        .as_object()
        .inspect(|error| _ = realm.attempt(error.set("syscall", call).and_then(|()| error.set("path", path))));
    realm.ctx.throw(error)
}

/// The arguments are the system call, the absolute path, the path as it was given, and perhaps a callback.
fn operation<T: Send + 'static>(
    work: fn(&Folder, &str) -> io::Result<T>,
    convert: fn(&Rc<Realm>, T) -> Result<Value>,
) -> impl Fn(&Call) -> Result<Value> {
    move |call| {
        let (folder, verb, path, given) = (Folder::of(call), call.string(0)?, call.string(1)?, call.string(2)?);
        let name = format!("{verb} {}", words::file_name(&path));
        request(
            call,
            (&name, Cost::Io),
            call.optional(3),
            move || work(&folder, &path),
            move |realm, outcome| convert(realm, outcome.map_err(|error| describe(realm, &error, &verb, &given))?),
        )
    }
}

pub fn install(binding: &Interface) -> Result<()> {
    let stat = |realm: &Rc<Realm>, Stat { is_directory, size, modified_ms }| {
        vec![is_directory.to_js(realm)?, size.to_js(realm)?, modified_ms.to_js(realm)?].to_js(realm)
    };
    binding
        .value("root", ROOT)?
        .method("read", 3, operation(Folder::read, |realm, bytes| realm.array_buffer(bytes)))?
        .method("stat", 3, operation(Folder::stat, stat))?
        .method("list", 3, operation(Folder::list, |realm, names| names.to_js(realm)))?;
    Ok(())
}
