//! What grouping needs to know of one object.

use std::f32::consts::TAU;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use glam::{Vec2, Vec3A};

use crate::discover::instance::Instance;
use crate::discover::layer::{luma, to_layer};
use crate::discover::mask::Mask;
use crate::discover::picture::{LAYERS, Picture};
use crate::discover::shape::RimPoint;
use crate::edges::{EdgePoint, peak_offset};
use crate::grid::point;
use crate::numbers::{median, quantile, ramp, spread};

const ANGLES: usize = 64;
const RINGS: usize = 8;
/// Lightness, two hues, and whether the place lies inside.
const CHANNELS: usize = 4;
const RIM_POINTS: usize = 40;
const PRINT_POINTS: usize = 200;
const SWATCHES: usize = 110;
const GRAIN_POINTS: usize = 260;

pub struct Portrait<'a> {
    pub instance: &'a Instance,
    /// The visible pixels that are clear of any outline.
    interior: Mask,
    /// The whole shape, hidden parts included.
    inside: Mask,
    /// The visible points of the outline, and an even sample of them.
    pub whole_rim: Vec<RimPoint>,
    pub rim: Vec<RimPoint>,
    /// Crests of the edges inside.
    pub print: Vec<EdgePoint>,
    /// How many pixels of edge each of those stands for.
    print_pitch: f32,
    /// An even sample of the interior: places, colours and gradients.
    pub swatches: Vec<(Vec2, Vec3A, Vec2)>,
    /// Places well inside, and their gradients on the first two layers.
    pub grain: Vec<(Vec2, [Vec2; 2])>,
    /// The part that holds those places.
    core: Mask,
    /// The median colour.
    pub colour: Vec3A,
    rings: Rings,
}

/// The object on circles round its centre. Each row goes round twice, so that any turn of it is a slice.
struct Rings {
    values: [[[u8; 2 * ANGLES]; CHANNELS]; RINGS],
    /// All ones where the object is not hidden.
    known: [[u8; 2 * ANGLES]; RINGS],
}

/// At most `count` of the items. Golden-ratio steps fall in with no stripe or row of print.
fn scatter<T: Copy>(items: &[T], count: usize) -> impl Iterator<Item = T> {
    let count = count.min(items.len());
    (0..count).map(move |index| {
        let place = index as f32 + (index as f32 * 0.618_034).fract();
        items[((place * items.len() as f32 / count as f32) as usize).min(items.len() - 1)]
    })
}

/// The gradients at a place on the first two layers, evened out so that faint print counts beside strong.
#[inline]
pub fn grain(picture: &Picture, at: Vec2) -> [Vec2; 2] {
    let evened = |layer: usize| {
        let edge = picture.layers[layer].edge.sample_inside(to_layer(at, layer)).unwrap_or_default();
        edge / (edge.length() + 6.0).sqrt()
    };
    [evened(0), evened(1)]
}

impl<'a> Portrait<'a> {
    pub fn new(picture: &Picture, instance: &'a Instance) -> Self {
        let (full, origin) = (picture.full(), instance.corner.as_vec2());
        let shown = instance.visible.area();
        let inset = (2 + (shown as f32 / 1000.0).sqrt() as usize).min(3);
        let insets = (0..=inset).rev().map(|steps| instance.visible.eroded(steps));
        let interior = insets.into_iter().find(|interior| 3 * interior.area() > shown).unwrap_or_default();
        let pixels: Vec<_> =
            interior.all(true).pixels().map(|(x, y)| (x + instance.corner.x, y + instance.corner.y)).collect();
        let picks = scatter(&pixels, SWATCHES);
        let swatches: Vec<_> = picks.map(|at| (point(at.0, at.1), full.colour[at], full.edge[at])).collect();
        let colour =
            Vec3A::from_array([0, 1, 2].map(|channel| median(swatches.iter().map(|swatch| swatch.1[channel]))));

        let core = interior.eroded((0.06 * (shown as f32).sqrt()) as usize);
        let core = if 4 * core.area() > shown { core } else { interior.clone() };
        let deep: Vec<_> = core.all(true).pixels().map(|(x, y)| point(x, y) + origin).collect();
        let grain = scatter(&deep, GRAIN_POINTS).map(|at| (at, grain(picture, at))).collect();
        let strong = quantile(
            &mut pixels.iter().step_by(1 + pixels.len() / 400).map(|&at| full.edge[at].length()).collect::<Vec<_>>(),
            0.97,
        );
        let floor = (2.0 * picture.edge_floor + 1.5).max(0.2 * strong);
        let print: Vec<EdgePoint> = pixels.iter().filter_map(|&(x, y)| full.edge.crest_at(x, y, floor)).collect();
        let is_shown = |rim: &RimPoint| instance.visible.nearest(rim.at - rim.outward * 1.5 - origin) == Some(true);
        let rim: Vec<RimPoint> = instance.shape.rim().filter(is_shown).collect();
        let inside = instance.shape.mask(origin, &instance.visible);
        Self {
            rings: Rings::new(picture, instance, &inside, colour),
            instance,
            interior,
            inside,
            rim: spread(&rim, RIM_POINTS).collect(),
            whole_rim: rim,
            print_pitch: (print.len() as f32 / PRINT_POINTS as f32).max(1.0),
            print: spread(&print, PRINT_POINTS).collect(),
            swatches,
            grain,
            core,
            colour,
        }
    }

    /// The length of edge that each point of the print stands for. A faint edge counts for less.
    pub fn print_weights(&self) -> impl Iterator<Item = f32> + '_ {
        self.print.iter().map(|edge| self.print_pitch * ramp(edge.strength, 2.0, 24.0))
    }

    /// A length of edge that even a plain object may show by accident.
    pub fn least_print(&self) -> f32 {
        12.0 + 0.8 * self.instance.shape.area.sqrt()
    }

    /// Whether the object shows at a place, clear of any outline.
    #[inline]
    pub fn shows(&self, at: Vec2) -> bool {
        self.interior.nearest(at - self.instance.corner.as_vec2()) == Some(true)
    }

    #[inline]
    pub fn shows_well(&self, at: Vec2) -> bool {
        self.core.nearest(at - self.instance.corner.as_vec2()) == Some(true)
    }

    /// Whether a place lies within the outline.
    #[inline]
    pub fn covers(&self, at: Vec2) -> bool {
        self.inside.nearest(at - self.instance.corner.as_vec2()) == Some(true)
    }

    /// A quick measure of how unlike the other object it is, at the best turn.
    pub fn rough_distance(&self, other: &Self) -> f32 {
        let costs = dispatch!(Level::new(), simd => turn_costs(simd, &self.rings, &other.rings));
        costs.into_iter().fold(f32::MAX, f32::min)
            + 25.0 * (self.instance.shape.area / other.instance.shape.area).ln().abs()
    }

    /// The turns, clockwise on screen, that may take this object onto the other: the best, and those nearly as good.
    pub fn turns_onto(&self, other: &Self) -> Vec<f32> {
        let costs = dispatch!(Level::new(), simd => turn_costs(simd, &self.rings, &other.rings));
        let beside = |turn: usize| (costs[(turn + ANGLES - 1) % ANGLES], costs[(turn + 1) % ANGLES]);
        let mut dips: Vec<usize> =
            (0..ANGLES).filter(|&turn| costs[turn] <= beside(turn).0.min(beside(turn).1)).collect();
        dips.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
        let least = dips.first().map_or(0.0, |&turn| costs[turn]);
        let angle = |turn: usize| {
            (turn as f32 + peak_offset(-beside(turn).0, -costs[turn], -beside(turn).1)) * TAU / ANGLES as f32
        };
        dips.into_iter().take(3).take_while(|&turn| costs[turn] <= 1.25 * least + 0.5).map(angle).collect()
    }
}

impl Rings {
    fn new(picture: &Picture, instance: &Instance, inside: &Mask, usual: Vec3A) -> Self {
        let (shape, origin) = (&instance.shape, instance.corner.as_vec2());
        // The spread of the outline is steadier than its farthest point.
        let spread =
            shape.rim().map(|rim| rim.at.distance_squared(shape.centre)).sum::<f32>() / shape.rim().count() as f32;
        let reach = 0.5 * (spread.sqrt() + shape.radius);
        let layer = ((reach / 14.0).log2().max(0.0) as usize).min(LAYERS - 1);
        let gain = 160.0 / (luma(usual) + 60.0);
        let mut rings = Self { values: [[[0; 2 * ANGLES]; CHANNELS]; RINGS], known: [[0; 2 * ANGLES]; RINGS] };
        for angle in 0..ANGLES {
            let direction = Vec2::from_angle(angle as f32 * TAU / ANGLES as f32) * reach;
            for ring in 0..RINGS {
                let at = shape.centre + direction * ((ring as f32 + 1.3) / (RINGS as f32 + 0.8));
                let is_inside = inside.nearest(at - origin) == Some(true);
                let is_hidden = is_inside && instance.visible.nearest(at - origin) != Some(true)
                    || picture.cover.nearest(at).is_none();
                let c = picture.layers[layer].colour.sample(to_layer(at, layer)) * gain;
                let values =
                    [0.5 * luma(c), 128.0 + 0.35 * (c.x - c.y), 128.0 + 0.35 * (c.z - 0.5 * (c.x + c.y)), 50.0];
                let values = if is_inside { values } else { [0.5 * gain * luma(usual), 128.0, 128.0, 0.0] };
                for lap in [angle, angle + ANGLES] {
                    (0..CHANNELS).for_each(|channel| rings.values[ring][channel][lap] = values[channel] as u8);
                    rings.known[ring][lap] = if is_hidden { 0 } else { u8::MAX };
                }
            }
        }
        rings
    }
}

/// For each turn, the mean difference over the places that both objects show.
#[simd]
fn turn_costs<S: Simd>(_: S, from: &Rings, to: &Rings) -> [f32; ANGLES] {
    let mut costs = [0.0; ANGLES];
    for (turn, cost) in costs.iter_mut().enumerate() {
        let (mut sums, mut counts) = ([0u16; ANGLES], [0u8; ANGLES]);
        for ring in 0..RINGS {
            let mut gaps = [0u8; ANGLES];
            for (own, other) in from.values[ring].iter().zip(&to.values[ring]) {
                let other = &other[turn..turn + ANGLES];
                (0..ANGLES).for_each(|i| gaps[i] = gaps[i].saturating_add(own[i].abs_diff(other[i])));
            }
            let known = &to.known[ring][turn..turn + ANGLES];
            for i in 0..ANGLES {
                let both = from.known[ring][i] & known[i];
                sums[i] += u16::from(gaps[i].min(60) & both);
                counts[i] += both & 1;
            }
        }
        let (sum, count) =
            (sums.iter().map(|&sum| u32::from(sum)).sum::<u32>(), counts.iter().map(|&n| u32::from(n)).sum::<u32>());
        // A turn that leaves little to compare proves little.
        *cost = (sum as f32 + 400.0) / (count as f32 + 16.0);
    }
    costs
}
