//! Writes a file so that an interruption never loses its contents, and keeps its owner, links and permissions.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::Error;

/// Linux's limit on a chain of symbolic links.
const MAX_LINK_DEPTH: usize = 40;

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_with(path, |file| file.write_all(bytes))
}

/// For text that is written in small pieces.
pub fn write_buffered(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    write_with(path, |file| {
        let mut out = BufWriter::new(file);
        fill(&mut out).and_then(|()| out.flush())
    })
}

pub fn write_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Error> {
    replace(path, fill).map_err(|cause| Error::Write { path: path.into(), cause })
}

/// The absolute path of the file that writing to `path` changes or creates, with every symbolic link resolved.
pub fn resolve_destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINK_DEPTH {
        let (directory, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
        let directory = directory.canonicalize()?;
        match path.read_link() {
            Ok(target) => path = directory.join(target),
            Err(_) => return Ok(directory.join(name)),
        }
    }
    path.canonicalize()
}

fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let existing = path.metadata().ok();
    // A pipe or a device, such as standard output, is written to and not replaced.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fill(&mut File::options().write(true).open(path)?);
    }
    let path = resolve_destination(path)?;
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // Made as any file is, since a temporary one would be private to its owner.
    let sibling = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| File::create_new(path));
    let (mut staged, can_rename) = match (sibling, existing) {
        (Ok(staged), Some(existing)) => {
            let can_rename = adopt_identity(staged.as_file(), &existing);
            staged.as_file().set_permissions(existing.permissions())?;
            (staged, can_rename)
        }
        // A writable file may be in a directory that is not.
        (Err(error), Some(_)) if error.kind() == io::ErrorKind::PermissionDenied => (NamedTempFile::new()?, false),
        (sibling, _) => (sibling?, true),
    };
    fill(staged.as_file_mut())?;
    staged.as_file().sync_all()?;
    if can_rename {
        staged.persist(&path).map(drop).map_err(|failure| failure.error)
    } else {
        overwrite_in_place(&path, staged)
    }
}

/// Gives `staged` the owner and group of `existing`. Returns whether renaming it over `existing` then loses nothing.
#[cfg(unix)]
fn adopt_identity(staged: &File, existing: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    existing.nlink() == 1 && fchown(staged, Some(existing.uid()), Some(existing.gid())).is_ok()
}

/// The standard library can neither count links nor set an owner here.
#[cfg(not(unix))]
fn adopt_identity(_: &File, _: &Metadata) -> bool {
    false
}

/// Copies `staged` into the file at `path`. `staged` stays on disk until that is complete, and for good if it fails.
fn overwrite_in_place(path: &Path, mut staged: NamedTempFile) -> io::Result<()> {
    let mut destination = fs::OpenOptions::new().write(true).open(path)?;
    if let Err(error) = copy_contents(staged.as_file_mut(), &mut destination) {
        staged.disable_cleanup(true);
        let message = format!("{}; the new contents are in {}", error.kind(), staged.path().display());
        return Err(io::Error::new(error.kind(), message));
    }
    Ok(())
}

fn copy_contents(source: &mut File, destination: &mut File) -> io::Result<()> {
    source.rewind()?;
    let length = io::copy(source, destination)?;
    destination.set_len(length)?;
    destination.sync_all()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{MetadataExt, chown, symlink};

    use super::*;

    #[test]
    fn hard_links_share_the_new_contents() {
        let directory = tempfile::tempdir().unwrap();
        let [file, link] = ["a.js", "b.js"].map(|name| directory.path().join(name));
        fs::write(&file, "first").unwrap();
        fs::hard_link(&file, &link).unwrap();
        for contents in ["a longer text", "short"] {
            write(&file, contents.as_bytes()).unwrap();
            assert_eq!(fs::read_to_string(&link).unwrap(), contents);
        }
        let failed = write_with(&file, |out| out.write_all(b"partial").and(Err(io::ErrorKind::StorageFull.into())));
        assert!(failed.is_err());
        assert_eq!(fs::read_to_string(&link).unwrap(), "short");
        assert_eq!(directory.path().read_dir().unwrap().count(), 2);
    }

    #[test]
    fn the_owner_and_group_are_kept() {
        let directory = tempfile::tempdir().unwrap();
        let file = directory.path().join("a.js");
        fs::write(&file, "first").unwrap();
        // Only root can give a file away. Any other user checks their own file.
        if file.metadata().unwrap().uid() == 0 {
            chown(&file, Some(1234), Some(5678)).unwrap();
        }
        let get_owner = || file.metadata().map(|metadata| (metadata.uid(), metadata.gid())).unwrap();
        let expected = get_owner();
        write(&file, b"second").unwrap();
        assert_eq!(get_owner(), expected);
        assert_eq!(fs::read_to_string(&file).unwrap(), "second");
    }

    #[test]
    fn a_dangling_symbolic_link_is_written_through() {
        let directory = tempfile::tempdir().unwrap();
        let link = directory.path().join("link.json");
        symlink("target.json", &link).unwrap();
        write(&link, b"{}").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(directory.path().join("target.json")).unwrap(), "{}");
    }
}
