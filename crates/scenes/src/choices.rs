//! The named choices of a scene.

/// Declares an enum whose variants have names, for the command line and for file names.
macro_rules! named_choices {
    ($(#[doc = $doc:literal])* $choice:ident { $(#[doc = $summary:literal] $variant:ident = $name:literal,)* }) => {
        $(#[doc = $doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $choice {
            $(#[doc = $summary] $variant,)*
        }

        impl $choice {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in lower case.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// A description in one line.
            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary.trim(),)*
                }
            }
        }
    };
}

named_choices! {
    /// The contest level that a scene follows. It sets the defaults of every other choice.
    Level {
        /// Two kinds pasted apart on a patterned ground; copies differ only in rotation.
        One = "1",
        /// Two kinds photographed apart on white, with shadows, uneven light, blur and noise.
        Two = "2",
        /// Several kinds photographed in heaps on white; some copies are dirty or torn.
        Three = "3",
    }
}

named_choices! {
    /// What the objects are. Each family is hard in its own way.
    Family {
        /// Picture cards that share their frame.
        Card = "card",
        /// Coins in relief, some with a hole.
        Coin = "coin",
        /// Irregular, textured figures.
        Cutout = "cutout",
        /// Tricolours, often the same colours in another order.
        Flag = "flag",
        /// White pages of text.
        Page = "page",
        /// Shapes without texture, with holes and mirror images.
        Plain = "plain",
        /// Prints that themselves show repeated figures.
        Poster = "poster",
        /// Long tools, shiny or partly clear.
        Thin = "thin",
        /// Game tiles that differ in one sign of two.
        Tile = "tile",
        /// Look-alikes from several families.
        Mixed = "mixed",
        /// Pale, matt tablets.
        Tablet = "tablet",
        /// Two-tone capsules.
        Capsule = "capsule",
        /// Glossy sweets that differ only in colour.
        Sweet = "sweet",
        /// Plastic discs that differ only in colour or size.
        Token = "token",
        /// Thick tiles with letters that are easy to confuse.
        Letter = "letter",
        /// Black gears, clips and washers.
        Part = "part",
        /// Things of any outline, surface and material.
        Oddment = "oddment",
    }
}

impl Family {
    /// The families that contest-like scenes draw from.
    pub const CONTEST: &[Self] = Self::ALL.split_at(10).0;

    /// The families that photograph-like scenes draw from.
    pub const PHOTO: &[Self] = {
        use Family::*;
        &[Tablet, Capsule, Sweet, Token, Letter, Coin, Part, Card]
    };
}

named_choices! {
    /// What the objects lie on.
    Ground {
        /// A white sheet.
        White = "white",
        /// Grained wood, sometimes in planks.
        Wood = "wood",
        /// Woven cloth with folds, sometimes checked.
        Cloth = "cloth",
        /// Blotches of two colours.
        Mottled = "mottled",
        /// Nearly black felt.
        Dark = "dark",
        /// A speckled worktop.
        Speckled = "speckled",
        /// A tray whose rim is in the picture.
        Tray = "tray",
        /// A table whose edge is in the picture.
        Edge = "edge",
        /// A light table: pure white, without shadows.
        Backlit = "backlit",
        /// A drawing of hills and stars, for use with a mask.
        Landscape = "landscape",
    }
}

named_choices! {
    /// How the objects lie.
    Layout {
        /// No two touch.
        Apart = "apart",
        /// In heaps, where a copy may be half hidden.
        Heap = "heap",
        /// In dense clusters, touching without overlap.
        Touching = "touching",
        /// Side by side in regular rows.
        Rows = "rows",
    }
}
