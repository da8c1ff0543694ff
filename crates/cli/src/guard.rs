//! Checks output paths before the long work.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Knows a command's inputs, and admits each output that can be written without harm.
pub struct Guard {
    inputs: HashSet<PathBuf>,
    outputs: HashSet<PathBuf>,
    writable_folders: HashSet<PathBuf>,
}

impl Guard {
    /// A folder among the `inputs` stands for the files that are in it now.
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let inputs = inputs.into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect();
        Self { inputs, outputs: HashSet::new(), writable_folders: HashSet::new() }
    }

    /// Admits a file whose folder can be written to, and which is neither an input nor another output.
    pub fn file(&mut self, path: &Path) -> Result<()> {
        self.admit_file(path).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Creates a folder for outputs. Each file for it still has to be admitted.
    pub fn folder(&mut self, path: &Path) -> Result<()> {
        let context = || format!("cannot write into the folder {}", path.display());
        ensure!(!path.is_file(), "{}: it is a file", context());
        fs::create_dir_all(path).with_context(context)?;
        self.try_writing_in(path).map(drop).with_context(context)
    }

    fn admit_file(&mut self, path: &Path) -> Result<()> {
        ensure!(!path.is_dir(), "it is a folder");
        if path.exists() && !path.is_file() {
            // A device or a pipe, such as /dev/null, holds nothing to lose.
            return Ok(());
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        let folder = self.try_writing_in(folder)?;
        let real_path = match fs::canonicalize(path) {
            Ok(existing) => {
                let in_input_folder =
                    [Some(&*folder), existing.parent()].into_iter().flatten().any(|f| self.is_input(f));
                // An earlier report may lie among the inputs, but no command reads one.
                let is_report = existing.extension().is_some_and(|extension| extension == "html");
                ensure!(!self.is_input(&existing) && (is_report || !in_input_folder), "it is one of the inputs");
                existing
            }
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                folder.join(path.file_name().context("it names no file")?)
            }
            Err(error) => return Err(error.into()),
        };
        ensure!(self.outputs.insert(real_path), "two outputs have this name");
        Ok(())
    }

    fn is_input(&self, real_path: &Path) -> bool {
        self.inputs.contains(real_path)
    }

    /// Gives the folder's real path.
    fn try_writing_in(&mut self, folder: &Path) -> Result<PathBuf> {
        let folder = fs::canonicalize(folder)?;
        if !self.writable_folders.contains(&folder) {
            tempfile::tempfile_in(&folder)?;
            self.writable_folders.insert(folder.clone());
        }
        Ok(folder)
    }
}
