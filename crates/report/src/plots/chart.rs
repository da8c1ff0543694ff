//! One line on a grid, with a title and two labelled axes.

use image::{Rgb, RgbImage, imageops};
use imageproc::drawing::{draw_antialiased_line_segment_mut, draw_filled_circle_mut};
use imageproc::pixelops::interpolate;

use crate::axis::Axis;
use crate::pen::{Area, BLACK, Lettering, WHITE, clipped};

const TEXT: Lettering = Lettering { height: 15 };
const TITLE: Lettering = Lettering { height: 19 };
const GRID: Rgb<u8> = Rgb([205; 3]);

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
