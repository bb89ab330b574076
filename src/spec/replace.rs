//! Replacing a file so that neither its content nor its protection can be lost on the way.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// Whether a path names a device, a pipe or an open descriptor, which is written to and not replaced.
pub fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|it| path.starts_with(it))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path.is_dir() {
        return Err(io::Error::other("it is a folder, not a file"));
    }
    if is_stream(path) {
        return write_to_stream(File::options().append(true).open(path)?, bytes);
    }
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let target = follow_links(&std::path::absolute(path)?)?;
    let folder = target.parent().unwrap_or(&target);
    let mut builder = tempfile::Builder::new();
    builder.prefix(".scr-");
    let mut temporary = if existing.is_some() {
        // Private at first, so that nobody can open it before it has the old file's protection.
        let temporary = builder.tempfile_in(folder)?;
        copy_access(&target, temporary.as_file())?;
        temporary
    } else {
        // Created as any new file is, so that the user's default permissions apply.
        builder.make_in(folder, |path| File::create_new(path))?
    };
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    temporary.persist(&target).map_err(|failure| failure.error)?;
    // Makes the rename durable. Not every system can sync a folder, and the file is whole anyway.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// A reader that stops early, as `head` does, has had all that it wants, so that is no error.
pub fn write_to_stream(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Gives `new` the owner, permissions, access control list and extended attributes of `old`.
#[cfg(unix)]
pub fn copy_access(old: &Path, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    const GROUP_BITS: u32 = 0o070;

    let metadata = fs::metadata(old)?;
    let mut mode = metadata.mode();
    // Only the superuser may give a file away, but a member may keep its group.
    let _ = fchown(new, Some(metadata.uid()), Some(metadata.gid()))
        .or_else(|_| fchown(new, None, Some(metadata.gid())));
    if new.metadata()?.gid() != metadata.gid() {
        // The group that it has in its place gets no more than everybody had.
        mode &= !GROUP_BITS | mode << 3;
    }
    copy_attributes(old, new)?;
    new.set_permissions(PermissionsExt::from_mode(mode))
}

/// Gives `new` the permissions of `old`.
#[cfg(not(unix))]
pub fn copy_access(old: &Path, new: &File) -> io::Result<()> {
    new.set_permissions(fs::metadata(old)?.permissions())
}

/// Linux keeps the access control list among the extended attributes.
#[cfg(unix)]
fn copy_attributes(old: &Path, new: &File) -> io::Result<()> {
    use xattr::FileExt;
    const ACCESS_LIST: &str = "system.posix_acl_access";
    /// These vouch for the old content.
    const SIGNATURES: [&str; 2] = ["security.ima", "security.evm"];

    let names = match xattr::list_deref(old) {
        Err(cause) if cause.kind() == io::ErrorKind::Unsupported => return Ok(()),
        names => names?,
    };
    // A new file inherits its folder's list, which may let in more people than the old file did.
    if new.list_xattr()?.any(|name| name == ACCESS_LIST) {
        new.remove_xattr(ACCESS_LIST)?;
    }
    for name in names.filter(|name| !SIGNATURES.iter().any(|it| name == it)) {
        let Some(value) = xattr::get_deref(old, &name)? else { continue };
        if new.get_xattr(&name)?.as_ref() != Some(&value) {
            new.set_xattr(&name, &value).map_err(|cause| {
                io::Error::other(format!(
                    "its attribute {} cannot be kept: {cause}",
                    name.display()
                ))
            })?;
        }
    }
    Ok(())
}

/// Unlike `canonicalize`, also follows a link whose target does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}
