//! Why a detection or a search gave no answer.

/// Why a detection or a search gave no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The [`Cancel`](crate::Cancel) handle stopped the run.
    #[error("the run was stopped before it finished")]
    Cancelled,
    /// A mask does not cover its picture pixel for pixel.
    #[error("the mask is {}x{} but the picture is {}x{}", mask.0, mask.1, image.0, image.1)]
    MaskSize {
        /// The mask's width and height.
        mask: (u32, u32),
        /// The picture's width and height.
        image: (u32, u32),
    },
    /// The region of interest has no pixel in the picture.
    #[error("the region of interest lies outside the picture, which is {}x{}", image.0, image.1)]
    RegionOutside {
        /// The picture's width and height.
        image: (u32, u32),
    },
    /// The template has no edge to search for.
    #[error("the template is blank: it has no edges to search for")]
    BlankTemplate,
    /// The template does not fit in the picture, however it is turned.
    #[error("the template is {}x{}, larger than the picture, which is {}x{}", template.0, template.1, image.0, image.1)]
    TemplateTooLarge {
        /// The template's width and height.
        template: (u32, u32),
        /// The picture's width and height.
        image: (u32, u32),
    },
    /// An option is out of its range.
    #[error("the {option} must be {expected}")]
    BadOption {
        /// What the option sets.
        option: &'static str,
        /// The values that it takes.
        expected: &'static str,
    },
}
