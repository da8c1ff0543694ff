//! Which files of a folder are its annotations.

use std::fs;
use std::path::{Path, PathBuf};

use crate::syntax::has_extension;
use crate::{Error, Role, counted, listed};

/// Where labelImg and our own exports keep the names of YOLO's classes.
pub const NAMES_FILE: &str = "classes.txt";
/// Files that data sets keep beside their annotations.
const COMPANIONS: &[&str] = &[NAMES_FILE, "predefined_classes.txt", "license.txt", "licence.txt", "sizes.csv"];
const KINDS: [&[&str]; 4] = [&["txt"], &["xml"], &["json", "jsonl", "ndjson"], &["csv", "tsv"]];

/// The annotation files directly in a folder, by name. Of several kinds, the most numerous is taken.
pub fn annotation_files(folder: &Path, role: Role, notes: &mut Vec<String>) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|cause| Error::Read { path: folder.into(), cause })?;
    files.retain(|path| {
        let name = name(path).to_lowercase();
        let is_readme = name.split('.').next() == Some("readme");
        !name.starts_with('.') && !is_readme && !COMPANIONS.contains(&name.as_str())
    });
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));

    // The contest's layout keeps pictures, truth and often results in one folder.
    let (truths, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|path| name(path).to_lowercase().ends_with("_groundtruth.txt"));
    let mut kinds = KINDS.map(|kind| others.iter().filter(|path| has_extension(path, kind)).collect::<Vec<_>>());
    kinds.sort_by_key(|files| std::cmp::Reverse(files.len()));
    let [most, second, ..] = &kinds;
    if !truths.is_empty() && (role != Role::Results || most.is_empty()) {
        return Ok(truths);
    }
    if most.is_empty() && !others.is_empty() {
        let found = listed(others.iter().map(|path| name(path)));
        return Err(Error::invalid(folder, format!("no annotation file lies directly in this folder, only {found}")));
    }
    if !second.is_empty() {
        if second.len() == most.len() {
            let examples = listed([name(most[0]), name(second[0])]);
            return Err(Error::invalid(folder, format!("it holds annotations of two kinds, such as {examples}")));
        }
        let left: Vec<_> = kinds[1..].iter().flatten().map(|path| name(path)).collect();
        notes.push(format!("left out {} of another kind: {}", counted(left.len(), "file"), listed(left)));
    }
    Ok(most.iter().map(|&path| path.clone()).collect())
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
