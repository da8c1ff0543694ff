//! Reads a long list of results piece by piece on all cores, without holding its text.
//!
//! The file is cut where one object seems to end and the next to begin. The first piece starts at an entry,
//! and a piece that parses ends at one, so if all parse then every cut was right.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use rayon::prelude::*;

use super::entries::{Entries, Run};
use crate::limits::MAX_FILE_BYTES;

/// Small enough to stay in the processor's cache.
const PIECE_BYTES: usize = 1 << 19;
/// How far beyond its nominal place a cut is looked for.
const OVERLAP_BYTES: usize = 1 << 14;

/// `None` unless the file is a long list without a fault. The ordinary reader then takes it, and names the line.
pub fn read(path: &Path) -> Option<Vec<Run>> {
    let length = path.metadata().ok().filter(|file| file.len() <= MAX_FILE_BYTES)?.len() as usize;
    let count = length.saturating_sub(OVERLAP_BYTES) / PIECE_BYTES;
    if count < 2 || !read_at(path, 0, 64, &mut Vec::new())?.trim_ascii_start().starts_with(b"[") {
        return None;
    }
    let piece = |buffer: &mut Vec<u8>, index: usize| {
        let (start, is_last) = (index * PIECE_BYTES, index + 1 == count);
        let mut bytes =
            read_at(path, start, if is_last { length - start } else { PIECE_BYTES + OVERLAP_BYTES }, buffer)?;
        let from = if index == 0 { memchr::memchr(b'[', bytes)? } else { first_cut(&bytes[..OVERLAP_BYTES])? };
        bytes = match is_last {
            true => bytes.trim_ascii_end().strip_suffix(b"]")?,
            false => &bytes[..PIECE_BYTES + first_cut(&bytes[PIECE_BYTES..])?],
        };
        let entries = Entries::parse_run(str::from_utf8(bytes.get(from + 1..)?).ok()?)?;
        (entries.fault.is_none() && entries.first_unranked.is_none()).then_some(entries.run)
    };
    (0..count).into_par_iter().map_init(Vec::new, piece).collect()
}

fn read_at<'a>(path: &Path, start: usize, length: usize, buffer: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(start as u64)).ok()?;
    buffer.resize(length, 0);
    file.read_exact(buffer).ok()?;
    Some(buffer)
}

/// The first comma that stands between `}` and `{`.
fn first_cut(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b',', bytes).find(|&at| {
        bytes[..at].trim_ascii_end().ends_with(b"}") && bytes[at + 1..].trim_ascii_start().starts_with(b"{")
    })
}
