//! Overlays, plots and HTML reports.

mod overlay;
mod pen;
mod sheet;

pub use overlay::{DOUBTFUL_BELOW, draw_boxes, draw_objects};
pub use sheet::draw_sheet;
