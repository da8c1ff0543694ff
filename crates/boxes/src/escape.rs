//! Keeping users' names and labels mere text.

use std::borrow::Cow;

/// Text for a CSV cell: an apostrophe goes before anything that a spreadsheet would run as a formula.
///
/// ```
/// assert_eq!(alcon_boxes::spreadsheet_text("=1+1"), "'=1+1");
/// ```
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`spreadsheet_text`].
pub(crate) fn from_spreadsheet_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

fn is_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// A name from an annotation file as a file name that stays inside its folder, on every system.
///
/// ```
/// assert_eq!(alcon_boxes::safe_file_name("../up"), "_._up");
/// ```
pub fn safe_file_name(name: &str) -> String {
    /// Leaves room for a suffix within the usual 255 bytes.
    const MAX_BYTES: usize = 230;
    let is_unsafe = |at: usize, c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c) || (at == 0 && c == '.');
    let kept = name[..name.floor_char_boundary(MAX_BYTES)].char_indices();
    let safe: String = kept.map(|(at, c)| if is_unsafe(at, c) { '_' } else { c }).collect();
    if safe.is_empty() { "_".into() } else { safe }
}
