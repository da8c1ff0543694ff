//! Phrases that many messages share.

/// A number with its noun.
///
/// ```
/// assert_eq!(alcon_boxes::counted(1, "box"), "1 box");
/// assert_eq!(alcon_boxes::counted(2, "class"), "2 classes");
/// ```
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with(['s', 'x']) => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// The first few names, quoted, and how many more there are.
///
/// ```
/// assert_eq!(alcon_boxes::listed(["a", "b"]), r#""a", "b""#);
/// ```
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 8;
    let mut names = names.into_iter();
    let shown = names.by_ref().take(SHOWN).map(|name| quoted(name.as_ref())).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A user's text in quotes, cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(80)];
    format!("{kept:?}{}", if kept.len() < text.len() { "..." } else { "" })
}
