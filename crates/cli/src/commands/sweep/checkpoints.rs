//! The checkpoints of a sweep, and the epoch of each.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use alcon_boxes::natural_order;
use anyhow::{Context, Result, ensure};

use crate::status::Usage;
use crate::terminal;

pub struct Checkpoint {
    pub name: PathBuf,
    pub truth: PathBuf,
    pub results: PathBuf,
    /// Where its own `results.txt` and plots go, if it gets them.
    pub details: Option<PathBuf>,
}

/// The visible entries of a folder, with numbers in rising order.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = listed.with_context(|| format!("cannot read {}", folder.display()))?;
    entries.retain(|path| path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.')));
    entries.sort_by(|a, b| natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
    Ok(entries)
}

pub fn from_weights(folder: &Path, output: Option<&Path>) -> Result<(Vec<Checkpoint>, PathBuf)> {
    ensure!(!folder.is_file(), Usage("give the results of each checkpoint after the truth".into()));
    let folder = Some(folder.join("map")).filter(|map| map.is_dir()).unwrap_or(folder.into());
    let is_weight = |path: &PathBuf| {
        path.join("input").is_dir()
            || (path.is_dir() && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("weight_")))
    };
    let checkpoint = |weight: PathBuf| {
        let own = output.zip(weight.file_name()).map_or(weight.clone(), |(output, name)| output.join(name));
        let [truth, results] = ["truth", "predict"].map(|side| weight.join("input").join(side));
        Checkpoint { name: weight, truth, results, details: Some(own.join("result")) }
    };
    let checkpoints: Vec<_> = entries(&folder)?.into_iter().filter(is_weight).map(checkpoint).collect();
    ensure!(!checkpoints.is_empty(), "{}: no weight_NNNN folder is in it, and no results were given", folder.display());
    Ok((checkpoints, output.map_or_else(|| folder.join(".."), PathBuf::from)))
}

pub fn from_results(truth: &Path, results: &[PathBuf]) -> Result<Vec<Checkpoint>> {
    let inner = match results {
        [only] if only.is_dir() => {
            Some(entries(only)?).filter(|inner| !inner.is_empty() && inner.iter().all(|path| path.is_dir()))
        }
        _ => None,
    };
    let checkpoint =
        |path: PathBuf| Checkpoint { name: path.clone(), truth: truth.into(), results: path, details: None };
    Ok(inner.unwrap_or_else(|| results.into()).into_iter().map(checkpoint).collect())
}

/// The first number in the names that tells them all apart, as the 3 in `yolo8/epoch3-loss0.25`; else 1, 2, 3...
pub fn epochs(checkpoints: &[Checkpoint]) -> Vec<u32> {
    let numbers = |checkpoint: &Checkpoint| -> Vec<Option<u32>> {
        let name = checkpoint.name.to_string_lossy();
        name.split(|c: char| !c.is_ascii_digit())
            .filter(|digits| !digits.is_empty())
            .map(|digits| digits.parse().ok())
            .collect()
    };
    let numbers: Vec<_> = checkpoints.iter().map(numbers).collect();
    if let [only] = &numbers[..] {
        return vec![only.last().copied().flatten().unwrap_or(1)];
    }
    let column = |index: usize| numbers.iter().map(|own| *own.get(index)?).collect::<Option<Vec<u32>>>();
    let are_distinct = |epochs: &Vec<u32>| epochs.iter().collect::<BTreeSet<_>>().len() == epochs.len();
    (0..numbers[0].len()).filter_map(column).find(are_distinct).unwrap_or_else(|| {
        terminal::note("the names give no epochs, so the checkpoints are numbered from 1 in the order given");
        (1..).take(checkpoints.len()).collect()
    })
}
