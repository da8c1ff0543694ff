//! How much two boxes overlap, and which boxes are near enough to ask.

use alcon_boxes::Rect;
use static_aabb2d_index::{StaticAABB2DIndex, StaticAABB2DIndexBuilder};

/// How a metric measures a box.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// Width is x2 − x1.
    Plain,
    /// Both corners are inside: every width and height gets 1 more, the overlap's too.
    PlusOne,
}

/// A box ready to be compared.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub corners: [f64; 4],
    pub area: f64,
    extra: f64,
}

impl Shape {
    #[inline]
    pub fn new(rect: Rect, measure: Measure) -> Self {
        let corners @ [x1, y1, x2, y2] = rect.corners();
        match measure {
            Measure::Plain => Self { corners, area: rect.area(), extra: 0.0 },
            Measure::PlusOne => Self { corners, area: (x2 - x1 + 1.0) * (y2 - y1 + 1.0), extra: 1.0 },
        }
    }

    /// The common area.
    #[inline]
    pub fn common(&self, other: &Self) -> f64 {
        // No number here is NaN, so the plain comparisons do, and they are quicker than `min` and `max`.
        let (min, max) = (|a: f64, b: f64| if a < b { a } else { b }, |a: f64, b: f64| if a > b { a } else { b });
        let (a, b) = (self.corners, other.corners);
        let side = |axis: usize| max(min(a[axis + 2], b[axis + 2]) - max(a[axis], b[axis]) + self.extra, 0.0);
        side(0) * side(1)
    }

    pub fn touches(&self, other: &Self) -> bool {
        let (a, b) = (self.corners, other.corners);
        a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3]
    }

    #[inline]
    pub fn iou(&self, other: &Self) -> f64 {
        let common = self.common(other);
        if common > 0.0 { common / (self.area + other.area - common) } else { 0.0 }
    }
}

/// Some boxes, with an R-tree if there are enough to pay for one.
pub struct Neighbours<'a> {
    pub shapes: &'a [Shape],
    tree: Option<StaticAABB2DIndex<f64>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(shapes: &'a [Shape]) -> Self {
        /// Below this, trying all is quicker.
        const TREE_FROM: usize = 64;
        let build = || {
            let mut builder = StaticAABB2DIndexBuilder::new(shapes.len());
            for &Shape { corners: [x1, y1, x2, y2], extra, .. } in shapes {
                builder.add(x1 - extra, y1 - extra, x2 + extra, y2 + extra);
            }
            builder.build().ok()
        };
        Self { shapes, tree: (shapes.len() >= TREE_FROM).then(build).flatten() }
    }

    /// Visits, in no set order, at least the boxes that touch `shape`.
    #[inline]
    pub fn near(&self, shape: &Shape, mut visit: impl FnMut(usize, &Shape)) {
        let [x1, y1, x2, y2] = shape.corners;
        match &self.tree {
            Some(tree) => tree.visit_query(x1, y1, x2, y2, &mut |index: usize| visit(index, &self.shapes[index])),
            None => self.shapes.iter().enumerate().for_each(|(index, other)| visit(index, other)),
        }
    }
}
