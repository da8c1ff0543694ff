//! One self-contained page about one or more sets of results.
//!
//! The tables and plots are static. The pictures and their boxes are data, from which a script
//! draws one page of cards at a time, so the page stays quick with thousands of images.

mod data;
mod figures;

use alcon_score::Score;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// Nothing may be fetched, whatever a name in the page holds.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
/// All the pictures of a page have at most this many pixels, which is about 25 MB of it.
const PIXELS_A_PAGE: f64 = 120e6;

/// What a page shows.
#[derive(Debug, Clone)]
pub struct Report<'a> {
    /// The heading.
    pub title: String,
    /// What the reader should know before trusting the figures.
    pub notes: Vec<String>,
    /// Each table's heading and rows, of which the first is the header.
    pub tables: Vec<(&'a str, Vec<Vec<String>>)>,
    /// The best first.
    pub entries: Vec<ReportEntry<'a>>,
    /// Every image that was scored.
    pub pictures: Vec<ReportPicture>,
}

/// One set of results.
#[derive(Debug, Clone)]
pub struct ReportEntry<'a> {
    /// What it is called.
    pub name: &'a str,
    /// Scored with [pairings](alcon_score::Options::pairings).
    pub score: &'a Score,
    /// Its mean time a picture, if it was timed.
    pub seconds: Option<f64>,
    /// One for each of the report's first pictures, or none if the results came from a file.
    pub runs: Vec<ReportRun>,
}

/// How an entry fared on one picture.
#[derive(Debug, Clone)]
pub struct ReportRun {
    /// The metric on this picture alone.
    pub score: Option<f64>,
    /// The time that it took.
    pub seconds: f64,
    /// Why it gave no result.
    pub failure: Option<String>,
}

/// One scored image.
#[derive(Debug, Clone)]
pub struct ReportPicture {
    /// What it is called on the page.
    pub title: String,
    /// Its name among the images of a [`Score`].
    pub name: String,
    /// The width and height that the boxes refer to, if they are known.
    pub size: Option<(u32, u32)>,
    /// A small copy as JPEG. Without one the boxes lie on a plain ground.
    pub jpeg: Option<Vec<u8>>,
}

impl ReportPicture {
    /// How many pixels each copy should have on a page of this many pictures.
    pub fn pixel_budget(pictures: usize) -> f64 {
        (PIXELS_A_PAGE / pictures as f64).min(1e6)
    }
}

impl Report<'_> {
    /// The whole page.
    pub fn to_html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { (self.title) }
                    @for (heading, rows) in &self.tables { h2 { (heading) } (table(rows)) }
                    ul.notes.quiet { @for note in &self.notes { li { (note) } } }
                    (figures::plots(&self.entries))
                    (self.gallery())
                    script #data type="application/json" { (PreEscaped(data::script_text(self))) }
                    script { (PreEscaped(include_str!("page.js"))) }
                }
            }
        };
        page.into_string()
    }

    fn gallery(&self) -> Markup {
        html! {
            h2 #images { "Images" }
            noscript { p { "The images are drawn by a script, which this browser does not run." } }
            form #controls {
                label hidden[self.entries.len() < 2] {
                    "Entry"
                    select name="entry" { @for (at, entry) in self.entries.iter().enumerate() { option value=(at) { (entry.name) } } }
                }
                label { "Order" select name="order" { option value="worst" { "worst first" } option value="name" { "as listed" } } }
                label { "Name" input type="search" name="filter" size="12"; }
                fieldset aria-label="Layers" {
                    label { input type="checkbox" name="truth" checked; "Truth" }
                    label { input type="checkbox" name="results" checked; "Results" }
                    label { input type="checkbox" name="errors"; "Errors only" }
                }
                (key())
            }
            div #cards {}
            nav aria-label="Pages" {
                button #previous type="button" { "Previous" }
                span #place aria-live="polite" {}
                button #next type="button" { "Next" }
            }
        }
    }
}

fn table(rows: &[Vec<String>]) -> Markup {
    html! {
        div.scroll tabindex="0" {
            table.figures {
                thead { @for row in rows.iter().take(1) { tr { @for cell in row { th scope="col" { (cell) } } } } }
                tbody { @for row in rows.iter().skip(1) { tr { @for cell in row { td { (cell) } } } } }
            }
        }
    }
}

fn key() -> Markup {
    let marks = [
        ("found", "", "found truth"),
        ("missed", "M", "missed truth"),
        ("right", "", "right result"),
        ("junk", "J", "junk"),
        ("wrong", "W", "wrong label"),
        ("ignored", "", "ignored"),
    ];
    html! {
        fieldset.quiet aria-label="Key" {
            @for (verdict, letter, meaning) in marks {
                label {
                    svg viewBox="0 0 40 25" aria-hidden="true" {
                        g class={ "box " (verdict) } {
                            rect x="3" y="3" width="34" height="19" {}
                            text x="20" y="17" font-size="13" text-anchor="middle" { (letter) }
                        }
                    }
                    (meaning)
                }
            }
        }
    }
}
