//! What plots share: colours, the font, and a finished SVG that can be stacked and rasterised.

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::error::{Error, Result, error};
use crate::format::graphviz;
use crate::wording::shortened;

/// Okabe and Ito's palette, which colour-blind readers can tell apart.
pub(super) const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
pub(super) const FONT: (&str, i32) = ("sans-serif", 17);
pub(super) const WIDTH: u32 = 720;
pub(super) const LEGEND_ROW: u32 = 21;
/// A PNG has this many pixels for each unit of the SVG.
const PIXELS: u32 = 2;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// A picture of a known size.
pub(crate) struct Figure {
    width: u32,
    height: u32,
    /// The elements inside the `svg` element.
    body: String,
}

impl Figure {
    /// What `draw` puts on a white area of the usual width.
    pub(super) fn plotted(height: u32, draw: impl FnOnce(&Area) -> Drawn) -> Result<Self> {
        let mut body = String::new();
        let area = SVGBackend::with_string(&mut body, (WIDTH, height)).into_drawing_area();
        let drawn = area.fill(&WHITE).and_then(|()| draw(&area));
        drawn.and_then(|()| area.present()).map_err(Error::new)?;
        drop(area);
        Ok(Self {
            width: WIDTH,
            height,
            body,
        })
    }

    /// Puts a picture from Graphviz in the box with this corner and size. It is scaled down to fit,
    /// but never up.
    pub(super) fn embed(&mut self, svg: &str, corner: (u32, u32), size: (u32, u32)) -> Result<()> {
        let parts = || {
            let (tag, inside) = svg.split_once("<svg")?.1.split_once('>')?;
            let view = tag.split_once("viewBox=\"")?.1.split_once('"')?.0;
            let width: f64 = view.split(' ').nth(2)?.parse().ok()?;
            Some((view, width, inside))
        };
        let (view, natural, inside) = parts().ok_or_else(|| error!("a picture has no size"))?;
        let width = natural.min(size.0.into());
        let x = f64::from(corner.0) + (f64::from(size.0) - width) / 2.0;
        self.body += &format!(
            "<svg x=\"{x:.1}\" y=\"{}\" width=\"{width:.1}\" height=\"{}\" viewBox=\"{view}\">\
             {inside}",
            corner.1, size.1
        );
        Ok(())
    }

    /// This figure, with `other` below it.
    pub(super) fn above(self, other: &Self) -> Self {
        Self {
            width: self.width.max(other.width),
            height: self.height + other.height,
            body: format!(
                "{}<g transform=\"translate(0 {})\">\n{}</g>\n",
                self.body, self.height, other.body
            ),
        }
    }

    fn scaled(&self, factor: u32, unit: &str) -> String {
        let Self {
            width,
            height,
            body,
        } = self;
        format!(
            "<svg width=\"{}{unit}\" height=\"{}{unit}\" viewBox=\"0 0 {width} {height}\" \
             xmlns=\"http://www.w3.org/2000/svg\">\n{body}</svg>\n",
            width * factor,
            height * factor
        )
    }

    pub(crate) fn svg(&self) -> String {
        self.scaled(1, "")
    }

    pub(crate) fn png(&self) -> Result<Vec<u8>> {
        graphviz::png(&self.scaled(PIXELS, "pt"))
    }
}

/// A user's text, short enough for a label and free of characters that XML forbids.
pub(super) fn label(text: &str, most: usize) -> String {
    shortened(text, most).replace(char::is_control, " ")
}
