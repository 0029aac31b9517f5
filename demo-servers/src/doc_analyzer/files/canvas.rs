//! Rebuilds lines and spaces from the places of a PDF's glyphs.

use std::panic::resume_unwind;
use std::time::{Duration, Instant};

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask,
};
use kurbo::{Affine, BezPath, Point};
use unicode_normalization::UnicodeNormalization;

use crate::doc_analyzer::text::is_han;

/// Pages and forms can draw one stream any number of times, so drawing has a limit of its own.
pub(super) const MAX_STEPS: usize = 4_000_000;
/// The backstop for forms that are long but draw nothing, which steps do not count.
pub(super) const MAX_TIME: Duration = Duration::from_secs(20);
/// Glyph space has this many units to the font size.
const EM: f64 = 1000.0;

/// What a [`Canvas`] unwinds with once it has taken [`MAX_STEPS`] or [`MAX_TIME`].
pub(super) struct TooComplex;

/// A glyph's text and extent, in font sizes from the line's first glyph.
struct Letter {
    letters: String,
    left: f64,
    right: f64,
}

/// A surface that keeps only the text drawn on it.
#[derive(Default)]
pub(super) struct Canvas {
    pub(super) text: String,
    pub(super) images: usize,
    /// How many glyphs stood for no known character.
    pub(super) unmapped: usize,
    line: Vec<Letter>,
    /// From the page to the space of the line's first glyph.
    frame: Option<Affine>,
    steps: usize,
    started: Option<Instant>,
}

impl Canvas {
    fn step(&mut self) {
        self.steps += 1;
        if self.steps > MAX_STEPS
            || self.started.get_or_insert_with(Instant::now).elapsed() > MAX_TIME
        {
            // A device has no other way to stop the interpreter.
            resume_unwind(Box::new(TooComplex));
        }
    }

    fn write(&mut self, letters: String, place: Affine, width: f64) {
        // A font can map one glyph to any amount of text.
        self.steps += letters.len() / 4;
        let mut frame = *self.frame.get_or_insert_with(|| place.inverse());
        let down = (frame * (place * Point::ZERO)).y.abs() / EM;
        if down > 0.7 {
            self.end_line();
            if down > 2.5 {
                self.text.push('\n');
            }
            frame = *self.frame.insert(place.inverse());
        }
        let [left, right] = [0.0, width].map(|x| (frame * (place * Point::new(x, 0.0))).x / EM);
        self.line.push(Letter { letters, left, right });
    }

    pub(super) fn end_line(&mut self) {
        // Writers draw each font of a line in turn, so the order of drawing is not that of reading.
        self.line.sort_by(|a, b| a.left.total_cmp(&b.left));
        // Some make bold type by drawing a glyph twice.
        self.line.dedup_by(|b, a| a.letters == b.letters && b.left - a.left < 0.06);
        let mut edge = f64::INFINITY;
        for Letter { letters, left, right } in self.line.drain(..) {
            let word_gap =
                if self.text.ends_with(is_han) || letters.starts_with(is_han) { 0.6 } else { 0.15 };
            if left - edge > word_gap {
                self.text.push(' ');
            }
            edge = right;
            for c in letters.chars() {
                match c {
                    // Ligatures, and the radicals that some fonts give in place of characters.
                    '\u{fb00}'..='\u{fb06}' | '\u{2e80}'..='\u{2fdf}' => self.text.extend(c.nfkc()),
                    _ => self.text.push(c),
                }
            }
        }
        self.text.push('\n');
        self.frame = None;
    }
}

impl Device<'_> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        for glyph in run.glyphs() {
            self.step();
            let width = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let (place, width) =
                (props.transform * glyph.transform(), width.map_or(EM / 2.0, f64::from));
            match glyph.as_unicode() {
                Some(BfString::Char(c)) => self.write(c.into(), place, width),
                Some(BfString::String(letters)) => self.write(letters, place, width),
                None => self.unmapped += 1,
            }
        }
    }

    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {
        self.step();
        self.images += 1;
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {
        self.step();
    }

    fn push_clip_path(&mut self, _: &ClipPath) {
        self.step();
    }

    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'_>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.step();
    }

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}
