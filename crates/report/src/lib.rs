//! Overlays, plots and HTML reports.

mod axis;
mod html;
mod overlay;
mod pen;
mod plots;
mod sheet;

pub use html::{Report, ReportEntry, ReportPicture, ReportRun};
pub use overlay::{DOUBTFUL_BELOW, draw_boxes, draw_objects};
pub use plots::{draw_pairs, draw_pixel_map, draw_top_detection, plot_class, plot_pr_auc, plot_sweep};
pub use sheet::draw_sheet;
