//! Accuracy against length.

use plotters::prelude::*;

use super::figure::{Area, Drawn, FONT, Figure, LEGEND_ROW, WIDTH, label};
use super::lines::{Line, Pen, draw_lines};
use crate::error::Result;

const CHART_HEIGHT: u32 = 380;
const LEFT: i32 = 78;
/// The characters that fit in a whole row of the legend.
const ROW_LENGTH: usize = 72;

pub(crate) struct Curve {
    pub(crate) name: String,
    pub(crate) marks: Vec<Mark>,
}

/// One point of a curve.
pub(crate) struct Mark {
    pub(crate) length: usize,
    pub(crate) accuracy: f64,
    /// The edges of its band.
    pub(crate) range: (f64, f64),
}

/// Curves on a logarithmic axis of lengths.
#[derive(Default)]
pub(crate) struct Chart<'a> {
    pub(crate) title: &'a str,
    pub(crate) curves: &'a [Curve],
    /// Numbers each curve's colour and marker, where charts are to agree on them.
    pub(crate) pens: Vec<usize>,
    /// What the bands round the curves show.
    pub(crate) band: &'a str,
    /// Explains a mark in the curves' names.
    pub(crate) footnote: Option<&'a str>,
    /// The lengths that each curve was trained on. Those that all share are shaded.
    pub(crate) trained: Vec<(usize, usize)>,
    /// The lengths past them, up to this one, are shaded more lightly.
    pub(crate) validated: Option<usize>,
}

/// What the band of a single model shows.
pub(crate) const INTERVAL: &str = "95% interval";

/// An SVG plot of single models.
pub(crate) fn accuracy_by_length(
    curves: &[Curve],
    trained: impl Iterator<Item = (usize, usize)>,
    validated: Option<usize>,
) -> Result<String> {
    let chart = Chart {
        curves,
        band: INTERVAL,
        trained: trained.collect(),
        validated,
        ..Chart::default()
    };
    Ok(chart.figure()?.svg())
}

/// A logarithmic axis has no zero, so the empty word is drawn beside length 1.
fn position(length: usize) -> f64 {
    (length as f64).max(0.8)
}

/// A shaded stretch of the axis.
struct Shade {
    name: &'static str,
    from: f64,
    to: f64,
    opacity: f64,
}

impl Chart<'_> {
    pub(crate) fn figure(&self) -> Result<Figure> {
        // Curves may fall anywhere, so the legend has its own room below the chart.
        let notes = 1 + self.shades().len() + self.footnote.iter().len();
        let rows = self.curves.len().div_ceil(self.columns()) + notes;
        Figure::plotted(CHART_HEIGHT + LEGEND_ROW * rows as u32 + 8, |area| {
            let (top, bottom) = area.split_vertically(CHART_HEIGHT);
            self.draw_chart(&top)?;
            self.draw_legend(&bottom)
        })
    }

    fn positions(&self) -> impl Iterator<Item = f64> {
        let marks = self.curves.iter().flat_map(|curve| &curve.marks);
        marks.map(|mark| position(mark.length))
    }

    /// The ends of the axis.
    fn extent(&self) -> (f64, f64) {
        let least = self.positions().reduce(f64::min).unwrap_or(1.0);
        (least / 1.2, self.positions().fold(1.0, f64::max) * 1.2)
    }

    fn shades(&self) -> Vec<Shade> {
        let shared = (self.trained.iter().copied())
            .reduce(|(shortest, longest), (low, high)| (shortest.max(low), longest.min(high)));
        let Some((shortest, longest)) = shared.filter(|(shortest, longest)| shortest <= longest)
        else {
            return Vec::new();
        };
        let (left, right) = self.extent();
        let shade = |name, from: f64, longest, opacity| Shade {
            name,
            from: from.max(left),
            to: (position(longest) * 1.04).min(right),
            opacity,
        };
        let training = shade("training lengths", position(shortest) / 1.2, longest, 0.1);
        let validation = self.validated.map(|validated| {
            let name = "validation lengths, which helped to pick the network";
            shade(name, position(longest) * 1.04, validated, 0.04)
        });
        let shades = [training].into_iter().chain(validation);
        shades.filter(|shade| shade.from < shade.to).collect()
    }

    fn pen(&self, index: usize) -> Pen {
        Pen(self.pens.get(index).copied().unwrap_or(index))
    }

    fn draw_chart(&self, area: &Area) -> Drawn {
        let (left, right) = self.extent();
        let mut ticks: Vec<f64> = self.positions().collect();
        ticks.sort_by(f64::total_cmp);
        // Each digit of a label takes about 2% of the axis.
        ticks.dedup_by(|later, earlier| {
            let digits = later.log10().floor() + 1.5;
            *later / *earlier < (right / left).powf(0.018 * digits)
        });
        let mut builder = ChartBuilder::on(area);
        if !self.title.is_empty() {
            builder.caption(label(self.title, ROW_LENGTH), ("sans-serif", 19));
        }
        let lengths = (left..right).log_scale().with_key_points(ticks);
        let mut chart = builder
            .margin(16)
            .x_label_area_size(46)
            .y_label_area_size(62)
            .build_cartesian_2d(lengths, -0.03..1.04)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_labels(40)
            .label_style(FONT)
            .x_desc("length")
            .y_desc("accuracy")
            .x_label_formatter(&|length| format!("{}", length.floor()))
            .y_label_formatter(&|accuracy| format!("{:.0}%", accuracy * 100.0))
            .draw()?;
        chart.draw_series(self.shades().iter().map(|shade| {
            let corners = [(shade.from, -0.03), (shade.to, 1.04)];
            Rectangle::new(corners, BLACK.mix(shade.opacity).filled())
        }))?;
        let mut lines = Vec::new();
        for (index, curve) in self.curves.iter().enumerate() {
            let along = |height: fn(&Mark) -> f64| {
                let point = |mark: &Mark| (position(mark.length), height(mark));
                let points = curve.marks.iter().map(point);
                points.map(|point| chart.backend_coord(&point)).collect()
            };
            lines.push(Line {
                pen: self.pen(index),
                points: along(|mark| mark.accuracy),
                low: along(|mark| mark.range.0),
                high: along(|mark| mark.range.1),
            });
        }
        draw_lines(area, &lines)
    }

    fn columns(&self) -> usize {
        let lengths = self.curves.iter().map(|curve| curve.name.chars().count());
        let is_narrow = lengths.max().unwrap_or(0) + 6 <= ROW_LENGTH / 2;
        if is_narrow && self.curves.len() > 3 {
            2
        } else {
            1
        }
    }

    fn draw_legend(&self, area: &Area) -> Drawn {
        let rows = self.curves.len().div_ceil(self.columns());
        let corner = |row: usize, column: usize| {
            let x = LEFT + column as i32 * (WIDTH as i32 - LEFT) / 2;
            (x, row as i32 * LEGEND_ROW as i32 + 10)
        };
        let write = |text: &str, (x, y)| {
            area.draw(&Text::new(label(text, ROW_LENGTH), (x + 32, y - 6), FONT))
        };
        for (index, curve) in self.curves.iter().enumerate() {
            let (x, y) = corner(index % rows, index / rows);
            self.pen(index).stroke(area, (x, y), (x + 24, y))?;
            self.pen(index).marker(area, (x + 12, y))?;
            write(&curve.name, (x, y))?;
        }
        let band = (format!("band: {}", self.band), self.pen(0).band());
        let shades = self.shades().into_iter();
        let shades = shades.map(|shade| (shade.name.into(), BLACK.mix(shade.opacity).filled()));
        for (row, (name, style)) in (rows..).zip([band].into_iter().chain(shades)) {
            let (x, y) = corner(row, 0);
            area.draw(&Rectangle::new([(x, y - 6), (x + 24, y + 6)], style))?;
            write(&name, (x, y))?;
        }
        if let Some(footnote) = self.footnote {
            write(footnote, corner(rows + 1 + self.shades().len(), 0))?;
        }
        Ok(())
    }
}
