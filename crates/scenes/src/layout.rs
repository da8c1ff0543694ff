//! Where the copies lie. A coarse board records which copy is on top at each place.

use crate::Layout;
use crate::dice::Dice;
use crate::geometry::{Area, Point, Pose, Tilt};
use crate::sprite::Sprite;
use crate::wear::Wear;

/// No copy is hidden more than this, which leaves room for the board's coarseness below one half.
const MOST_HIDDEN: f32 = 0.46;
/// No copy has more than this outside the picture.
const MOST_CUT: f32 = 0.35;
/// Places tried for one copy before the table counts as full.
const TRIES: usize = 400;

/// One copy on the table.
#[derive(Clone)]
pub(crate) struct Piece<'a> {
    pub label: u32,
    pub sprite: &'a Sprite,
    pub pose: Pose,
    pub wear: Wear,
}

impl Piece<'_> {
    /// How much of the artwork's point `at` the copy covers, from 0 to 1.
    pub fn alpha(&self, at: Point) -> f32 {
        let alpha = self.sprite.sample(at).alpha();
        if alpha > 0.0 { alpha * self.wear.remaining(at) } else { 0.0 }
    }

    fn radius(&self) -> f32 {
        self.sprite.radius() * self.pose.scale.x.max(self.pose.scale.y)
    }
}

/// The room that a layout has.
#[derive(Clone, Copy)]
pub(crate) struct Table {
    pub tilt: Tilt,
    /// The part of the picture where copies may lie.
    pub floor: Area,
    /// Whether copies may reach over the floor's edge.
    pub overhang: bool,
    /// Whether copies are turned at random.
    pub turned: bool,
}

/// Gives every piece a place, the lowest first. Returns false if they do not all fit.
pub(crate) fn arrange(pieces: &mut [Piece], layout: Layout, table: Table, dice: &mut Dice) -> bool {
    if pieces.is_empty() {
        return true;
    }
    let mut board = Board::new(pieces, table);
    if layout == Layout::Rows {
        return board.line_up(pieces, dice);
    }
    // A new heap or cluster starts about once in this many copies.
    let group = match layout {
        Layout::Touching => dice.between(4.0, 14.0) * (pieces.len() as f32 / 12.0).max(1.0),
        _ => dice.between(2.5, 7.0),
    };
    pieces.iter_mut().enumerate().all(|(index, piece)| {
        let joins = index > 0 && !dice.chance(1.0 / group);
        let placed = match layout {
            _ if index == 0 && table.overhang => board.put_on_edge(piece, dice),
            Layout::Heap => board.pile(piece, joins, dice),
            Layout::Touching if joins => board.push_together(piece, dice) || board.scatter(piece, 0.0, dice),
            Layout::Touching => board.scatter(piece, 0.0, dice) || board.push_together(piece, dice),
            Layout::Apart | Layout::Rows => board.scatter(piece, 3.0 + 0.03 * piece.radius(), dice),
        };
        placed.then(|| board.record(piece)).is_some()
    })
}

/// What the board knows of a copy that has its place.
struct Placed {
    center: Point,
    radius: f32,
    /// How many more of its cells may be hidden.
    allowance: f32,
}

struct Board {
    table: Table,
    cell_px: f32,
    columns: usize,
    /// One more than the index of the top copy; 0 is bare table.
    owners: Vec<u16>,
    placed: Vec<Placed>,
    /// The copies that may still have room beside them.
    frontier: Vec<usize>,
}

impl Board {
    fn new(pieces: &[Piece], table: Table) -> Self {
        let smallest =
            pieces.iter().map(|piece| piece.sprite.area.sqrt() * piece.pose.scale.x).fold(f32::MAX, f32::min);
        let cell_px = (smallest / 70.0).max(1.0);
        let [columns, rows] = [table.floor.max.x, table.floor.max.y].map(|extent| (extent / cell_px) as usize + 2);
        Self { table, cell_px, columns, owners: vec![0; columns * rows], placed: Vec::new(), frontier: Vec::new() }
    }

    fn cell(&self, pixel: Point) -> Option<usize> {
        let [column, row] = [pixel.x, pixel.y].map(|at| (at / self.cell_px + 0.5) as usize);
        self.table.floor.contains(pixel).then(|| row * self.columns + column)
    }

    /// The cells under a piece; `None` for each beyond the floor.
    fn footprint(&self, piece: &Piece) -> Vec<Option<usize>> {
        let cells = piece.pose.bounds(piece.sprite.half).grid(self.cell_px);
        let pixels = cells.map(|(column, row)| Point::new(column as f32, row as f32) * self.cell_px);
        pixels.filter(|&pixel| piece.alpha(piece.pose.art_from_image(pixel)) >= 0.5).map(|at| self.cell(at)).collect()
    }

    fn record(&mut self, piece: &Piece) {
        let footprint = self.footprint(piece);
        let cut = footprint.iter().filter(|cell| cell.is_none()).count();
        let allowance = MOST_HIDDEN * footprint.len() as f32 - cut as f32;
        self.frontier.push(self.placed.len());
        self.placed.push(Placed { center: piece.pose.center, radius: piece.radius(), allowance });
        for cell in footprint.into_iter().flatten() {
            if let Some(below) = usize::from(self.owners[cell]).checked_sub(1) {
                self.placed[below].allowance -= 1.0;
            }
            self.owners[cell] = self.placed.len() as u16;
        }
    }

    fn share_outside(&self, piece: &Piece) -> f32 {
        let outside = |point: &&Point| !self.table.floor.contains(piece.pose.image_from_art(**point));
        piece.sprite.inside.iter().filter(outside).count() as f32 / piece.sprite.inside.len() as f32
    }

    fn is_on_floor(&self, piece: &Piece) -> bool {
        if self.table.overhang {
            return self.share_outside(piece) <= MOST_CUT;
        }
        let floor = self.table.floor.grown(-2.0 - piece.sprite.finish.thickness * 2.0 * piece.radius());
        piece.sprite.outline.iter().all(|&point| floor.contains(piece.pose.image_from_art(point)))
    }

    /// Whether the piece lies on the floor and at least `gap_px` from every other.
    fn is_clear(&self, piece: &Piece, gap_px: f32) -> bool {
        let bare = |pixel: Point| self.cell(pixel).is_none_or(|cell| self.owners[cell] == 0);
        let around = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)].map(|(x, y)| Point::new(x, y) * gap_px);
        let mut pixels =
            piece.sprite.inside.iter().chain(&piece.sprite.outline).map(|&at| piece.pose.image_from_art(at));
        pixels.all(|pixel| bare(pixel) && (gap_px == 0.0 || around.iter().all(|&step| bare(pixel + step))))
            && self.is_on_floor(piece)
    }

    fn put(&self, piece: &mut Piece, center: Point, dice: &mut Dice) {
        piece.pose.center = center;
        if self.table.turned {
            piece.pose.axis = dice.direction();
        }
    }

    fn anywhere(&self, dice: &mut Dice) -> Point {
        let Area { min, max } = self.table.floor;
        self.table.tilt.table_from_image(Point::new(dice.between(min.x, max.x), dice.between(min.y, max.y)))
    }

    fn put_on_edge(&self, piece: &mut Piece, dice: &mut Dice) -> bool {
        (0..10 * TRIES).any(|_| {
            self.put(piece, self.anywhere(dice), dice);
            (0.1..=MOST_CUT).contains(&self.share_outside(piece))
        })
    }

    fn scatter(&self, piece: &mut Piece, gap_px: f32, dice: &mut Dice) -> bool {
        (0..TRIES).any(|_| {
            self.put(piece, self.anywhere(dice), dice);
            self.is_clear(piece, gap_px)
        })
    }

    /// Drops the piece on or beside another, unless that hides too much of any below.
    fn pile(&self, piece: &mut Piece, joins: bool, dice: &mut Dice) -> bool {
        let radius = piece.radius();
        (0..TRIES).any(|attempt| {
            let center = if joins && attempt < TRIES / 4 {
                let other = &self.placed[dice.count(0..=self.placed.len() - 1)];
                other.center + dice.direction() * ((radius + other.radius) * dice.between(0.3, 0.8))
            } else {
                self.anywhere(dice)
            };
            self.put(piece, center, dice);
            self.is_on_floor(piece) && self.hides_little(piece)
        })
    }

    fn hides_little(&self, piece: &Piece) -> bool {
        let cells = self.footprint(piece).into_iter().flatten();
        let mut below: Vec<u16> = cells.map(|cell| self.owners[cell]).filter(|&owner| owner > 0).collect();
        below.sort_unstable();
        below.chunk_by(u16::eq).all(|run| run.len() as f32 <= self.placed[usize::from(run[0]) - 1].allowance)
    }

    /// Slides the piece towards one of the oldest copies with room beside them, until it touches.
    fn push_together(&mut self, piece: &mut Piece, dice: &mut Dice) -> bool {
        let radius = piece.radius();
        while !self.frontier.is_empty() {
            let choice = dice.count(0..=(self.frontier.len() - 1).min(3));
            let other = &self.placed[self.frontier[choice]];
            for _ in 0..24 {
                let outwards = dice.direction();
                self.put(piece, other.center + outwards * (radius + other.radius + 2.0), dice);
                if self.is_clear(piece, 0.0) {
                    self.slide(piece, outwards * -1.0, radius + other.radius);
                    return true;
                }
            }
            self.frontier.remove(choice);
        }
        false
    }

    fn slide(&self, piece: &mut Piece, direction: Point, farthest_px: f32) {
        for _ in 0..(farthest_px / self.cell_px) as usize {
            let before = piece.pose.center;
            piece.pose.center = before + direction * self.cell_px;
            if !self.is_clear(piece, 0.0) {
                piece.pose.center = before;
                return;
            }
        }
    }

    /// Sets the pieces out in a grid, side by side.
    fn line_up(&self, pieces: &mut [Piece], dice: &mut Dice) -> bool {
        let extent = |piece: &Piece| piece.sprite.half.stretched(piece.pose.scale.x, piece.pose.scale.y) * 2.0;
        let pitch = Area::around(pieces.iter().map(extent)).max * dice.pick(&[1.02, 1.02, 1.15]) + Point::new(1.0, 1.0);
        let floor = self.table.floor.size();
        let columns = (pieces.len() as f32 * floor.x / floor.y * pitch.y / pitch.x).sqrt().ceil() as usize;
        let columns = columns.min(pieces.len());
        let middle = Point::new(columns as f32 - 1.0, pieces.len().div_ceil(columns) as f32 - 1.0) * 0.5;
        let axis = Point::polar(1.0, if self.table.turned { dice.spread(0.12) } else { 0.0 });
        let origin = self.table.tilt.table_from_image(self.table.floor.center());
        pieces.iter_mut().enumerate().all(|(index, piece)| {
            let place = Point::new((index % columns) as f32, (index / columns) as f32) - middle;
            self.put(piece, origin + place.stretched(pitch.x, pitch.y).turned(axis), dice);
            // Only a round thing can lie at any angle without touching its neighbours.
            if self.table.turned && 2.0 * piece.radius() > pitch.x.min(pitch.y) {
                piece.pose.axis = axis * dice.pick(&[1.0, -1.0]);
            }
            self.is_on_floor(piece)
        })
    }
}
