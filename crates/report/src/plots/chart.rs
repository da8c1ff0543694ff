//! One line on a grid, with a title and two labelled axes.

use image::{Rgb, RgbImage, imageops};
use imageproc::drawing::{draw_antialiased_line_segment_mut, draw_filled_circle_mut};
use imageproc::pixelops::interpolate;

use crate::pen::{Area, BLACK, Lettering, WHITE, clipped};

const TEXT: Lettering = Lettering { height: 15 };
const TITLE: Lettering = Lettering { height: 19 };
const GRID: Rgb<u8> = Rgb([205; 3]);
/// Keeps a line along the end of an axis clear of the frame, in pixels.
const INSET: f64 = 10.0;

pub struct Axis<'a> {
    pub label: &'a str,
    /// The first and the last tick, in steps.
    ticks: (f64, f64),
    step: f64,
}

impl<'a> Axis<'a> {
    /// An axis with round ticks, at least `least_step` apart, that holds all the values.
    pub fn covering(label: &'a str, values: impl IntoIterator<Item = f64>, least_step: f64) -> Self {
        const MOST_STEPS: f64 = 8.0;
        let ranges = values.into_iter().map(|value| (value, value));
        let (low, high) = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let rough = if high > low { (high - low) / MOST_STEPS } else { 1.0 }.max(least_step);
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough).unwrap_or(10.0) * power;
        let first = (low / step).floor();
        Self { label, ticks: (first, (high / step).ceil().max(first + 1.0)), step }
    }

    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        let values =
            (0..=(self.ticks.1 - self.ticks.0) as u32).map(|tick| (self.ticks.0 + f64::from(tick)) * self.step);
        values.map(move |value| (value, format!("{value:.decimals$}")))
    }

    /// How many pixels along a side of `length` the value lies.
    pub fn place(&self, value: f64, length: i32) -> i32 {
        let share = (value / self.step - self.ticks.0) / (self.ticks.1 - self.ticks.0).max(1.0);
        (INSET + share * (f64::from(length) - 2.0 * INSET)).round() as i32
    }
}

pub struct Line {
    pub points: Vec<[f64; 2]>,
    pub colour: Rgb<u8>,
    pub has_dots: bool,
}

pub struct Chart<'a> {
    pub title: String,
    /// Across, then up.
    pub axes: [Axis<'a>; 2],
    pub line: Line,
    pub legend: Option<&'a str>,
    /// Dashed, where it is otherwise solid.
    pub has_faint_grid: bool,
}

impl Chart<'_> {
    pub fn draw(&self, (width, height): (u32, u32)) -> RgbImage {
        let mut canvas = RgbImage::from_pixel(width, height, WHITE);
        let frame = Area { x: 80, y: 48, width: width as i32 - 108, height: height as i32 - 106 };
        self.draw_grid(&mut canvas, frame);
        self.draw_labels(&mut canvas, frame);
        let mut pixels: Vec<_> = self.line.points.iter().map(|&point| self.pixel(point, frame)).collect();
        pixels.dedup();
        self.line.draw(&mut canvas, &pixels);
        if let Some(legend) = self.legend {
            // A precision-recall curve seldom passes the bottom left.
            let patch =
                Area { x: frame.x + 18, y: frame.y + frame.height - 46, width: TEXT.width(legend) + 50, height: 27 };
            patch.fill(&mut canvas, WHITE);
            patch.outline(&mut canvas, GRID, 1, None);
            Area { x: patch.x + 8, y: patch.y + 13, width: 28, height: 2 }.fill(&mut canvas, self.line.colour);
            TEXT.write(&mut canvas, (patch.x + 42, patch.y + 6), legend, WHITE);
        }
        canvas
    }

    fn pixel(&self, [x, y]: [f64; 2], frame: Area) -> (i32, i32) {
        (frame.x + self.axes[0].place(x, frame.width), frame.y + frame.height - self.axes[1].place(y, frame.height))
    }

    fn draw_grid(&self, canvas: &mut RgbImage, frame: Area) {
        let dash = self.has_faint_grid.then_some(4);
        for (value, text) in self.axes[0].ticks() {
            let x = frame.x + self.axes[0].place(value, frame.width);
            Area { x, width: 1, ..frame }.outline(canvas, GRID, 1, dash);
            TEXT.write(canvas, (x - TEXT.width(&text) / 2, frame.y + frame.height + 6), &text, WHITE);
        }
        for (value, text) in self.axes[1].ticks() {
            let y = frame.y + frame.height - self.axes[1].place(value, frame.height);
            Area { y, height: 1, ..frame }.outline(canvas, GRID, 1, dash);
            TEXT.write(canvas, (frame.x - 6 - TEXT.width(&text), y - TEXT.height / 2), &text, WHITE);
        }
        frame.outline(canvas, BLACK, 1, None);
    }

    fn draw_labels(&self, canvas: &mut RgbImage, frame: Area) {
        let (middle, title) = (frame.x + frame.width / 2, clipped(&self.title, frame.width as usize / 10));
        TITLE.write(canvas, (middle - TITLE.width(&title) / 2, 16), &title, WHITE);
        let [across, up] = [0, 1].map(|axis| self.axes[axis].label);
        TEXT.write(canvas, (middle - TEXT.width(across) / 2, frame.y + frame.height + 30), across, WHITE);
        let mut label = RgbImage::new(TEXT.width(up) as u32, TEXT.height as u32);
        TEXT.write(&mut label, (0, 0), up, WHITE);
        imageops::replace(
            canvas,
            &imageops::rotate270(&label),
            12,
            (frame.y + (frame.height - TEXT.width(up)) / 2).into(),
        );
    }
}

impl Line {
    fn draw(&self, canvas: &mut RgbImage, pixels: &[(i32, i32)]) {
        for ends in pixels.windows(2) {
            // Four thin lines make one that is two pixels wide.
            for (dx, dy) in [(0, 0), (1, 0), (0, -1), (1, -1)] {
                let [start, end] = [ends[0], ends[1]].map(|(x, y)| (x + dx, y + dy));
                draw_antialiased_line_segment_mut(canvas, start, end, self.colour, interpolate);
            }
        }
        for &centre in pixels.iter().filter(|_| self.has_dots || pixels.len() == 1) {
            draw_filled_circle_mut(canvas, centre, 4, self.colour);
        }
    }
}
