//! Writing a file so that a kill or a full disk leaves the earlier one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::Error;

/// A file that takes its place only when [`commit`](Self::commit) is called. Dropped before that, it leaves nothing.
///
/// Creating it before the long work also proves that the path can be written.
#[derive(Debug)]
pub struct AtomicFile {
    writer: BufWriter<File>,
    /// `None` for a device or a pipe, such as `/dev/stdout`, which cannot be replaced.
    scratch: Option<TempPath>,
    path: PathBuf,
}

impl AtomicFile {
    /// Starts a file, and creates the folders that lead to it.
    pub fn create(path: &Path) -> Result<Self, Error> {
        Self::open(path).map_err(|cause| Error::Write { path: path.into(), cause })
    }

    fn open(path: &Path) -> io::Result<Self> {
        let earlier = fs::metadata(path).ok();
        if is_stream(path) {
            let stream = File::options().append(true).open(path)?;
            return Ok(Self { writer: BufWriter::new(stream), scratch: None, path: path.into() });
        }
        if earlier.as_ref().is_some_and(|earlier| earlier.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        // A link stays a link: the file behind it is replaced.
        let path = if earlier.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        // `create_new` gives the usual permissions, where a temporary file would be private.
        let scratch = tempfile::Builder::new().prefix(".alcon-").make_in(folder, |path| File::create_new(path))?;
        let (file, scratch) = scratch.into_parts();
        if let Some(earlier) = earlier {
            file.set_permissions(earlier.permissions())?;
        }
        Ok(Self { writer: BufWriter::new(file), scratch: Some(scratch), path })
    }

    /// Puts the finished file in its place.
    pub fn commit(self) -> Result<(), Error> {
        let Self { mut writer, scratch, path } = self;
        let flushed = writer.flush();
        drop(writer);
        let placed = flushed.and_then(|()| scratch.map_or(Ok(()), |scratch| Ok(scratch.persist(&path)?)));
        placed.map_err(|cause| Error::Write { path, cause })
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// `/dev/stdout` may lead to a file, which is the shell's and may hold earlier output.
fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|stream| path.starts_with(stream))
        || (path.exists() && !path.is_file())
}

/// Writes a whole file through an [`AtomicFile`].
pub fn write_atomically(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(bytes.as_ref()).map_err(|cause| Error::Write { path: path.into(), cause })?;
    file.commit()
}
