//! Accuracy against length.

use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::figure::{Area, Drawn, FONT, Figure, LEGEND_ROW, WIDTH, label};
use super::lines::{Line, Pen, draw_lines};
use crate::error::Result;

const CHART_HEIGHT: u32 = 380;
const PANEL_HEIGHT: u32 = 270;
const LEFT: i32 = 78;
/// The characters that fit in a whole row of the legend.
const ROW_LENGTH: usize = 72;

#[derive(Clone)]
pub(crate) struct Curve {
    pub(crate) name: String,
    pub(crate) marks: Vec<Mark>,
}

/// One point of a curve.
#[derive(Clone)]
pub(crate) struct Mark {
    /// Its length or, if `is_depth`, its depth.
    pub(crate) length: usize,
    pub(crate) is_depth: bool,
    pub(crate) accuracy: f64,
    /// The edges of its band.
    pub(crate) range: (f64, f64),
    /// The accuracy of always giving the commonest answer.
    pub(crate) majority: Option<f64>,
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

/// One figure of small charts, two to a row, above one legend. Curves of one name share a pen.
pub(crate) fn panels(mut charts: Vec<Chart>) -> Result<Figure> {
    let mut curves: Vec<Curve> = Vec::new();
    for chart in &mut charts {
        for curve in chart.curves {
            let known = curves.iter().position(|known| known.name == curve.name);
            chart.pens.push(known.unwrap_or(curves.len()));
            if known.is_none() {
                curves.push(curve.clone());
            }
        }
    }
    let shadiest = charts.iter().max_by_key(|chart| chart.shades().len());
    let shades = shadiest.map(Chart::shades).unwrap_or_default();
    let legend = Chart {
        curves: &curves,
        band: shadiest.map_or("", |chart| chart.band),
        ..Chart::default()
    };
    let rows = charts.len().div_ceil(2);
    let height = PANEL_HEIGHT * rows as u32;
    Figure::plotted(height + legend.legend_height(&shades), |area| {
        let (top, bottom) = area.split_vertically(height);
        for (chart, panel) in charts.iter().zip(top.split_evenly((rows, 2))) {
            chart.draw_chart(&panel)?;
        }
        legend.draw_legend(&bottom, &shades)
    })
}

/// A logarithmic axis has no zero, so the empty word is drawn beside length 1.
fn position(length: usize) -> f64 {
    (length as f64).max(0.8)
}

fn majority_style() -> ShapeStyle {
    BLACK.mix(0.55).stroke_width(1)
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
        let shades = self.shades();
        Figure::plotted(CHART_HEIGHT + self.legend_height(&shades), |area| {
            let (top, bottom) = area.split_vertically(CHART_HEIGHT);
            self.draw_chart(&top)?;
            self.draw_legend(&bottom, &shades)
        })
    }

    /// Curves may fall anywhere, so the legend has its own room below the chart.
    fn legend_height(&self, shades: &[Shade]) -> u32 {
        let notes =
            1 + shades.len() + usize::from(self.has_majority()) + self.footnote.iter().len();
        LEGEND_ROW * (self.curves.len().div_ceil(self.columns()) + notes) as u32 + 8
    }

    /// The accuracy of the majority answer along each curve. Curves of one task share theirs.
    fn majorities(&self) -> Vec<Vec<(f64, f64)>> {
        let mut lines = Vec::new();
        for curve in self.curves {
            let point = |mark: &Mark| Some((position(mark.length), mark.majority?));
            let line = Vec::from_iter(curve.marks.iter().filter_map(point));
            if !line.is_empty() && !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines
    }

    fn has_majority(&self) -> bool {
        !self.majorities().is_empty()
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

    fn is_by_depth(&self) -> bool {
        let mut marks = self.curves.iter().flat_map(|curve| &curve.marks);
        marks.any(|mark| mark.is_depth)
    }

    fn shades(&self) -> Vec<Shade> {
        let shared = (self.trained.iter().copied())
            .reduce(|(shortest, longest), (low, high)| (shortest.max(low), longest.min(high)));
        let Some((shortest, longest)) =
            shared.filter(|(shortest, longest)| shortest <= longest && !self.is_by_depth())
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
        // Each digit of a label takes about 11 pixels, and the margins 110.
        let digit = 11.0 / f64::from(area.dim_in_pixel().0 - 110);
        ticks.dedup_by(|later, earlier| {
            let digits = later.log10().floor() + 1.5;
            *later / *earlier < (right / left).powf(digit * digits)
        });
        let mut builder = ChartBuilder::on(area);
        if !self.title.is_empty() {
            builder.caption(
                label(
                    self.title,
                    ROW_LENGTH * area.dim_in_pixel().0 as usize / WIDTH as usize,
                ),
                ("sans-serif", 19),
            );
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
            .y_labels(area.dim_in_pixel().1 as usize / 34)
            .label_style(FONT)
            .x_desc(if self.is_by_depth() {
                "depth"
            } else {
                "length"
            })
            .y_desc("accuracy")
            .x_label_formatter(&|length| format!("{}", length.floor()))
            .y_label_formatter(&|accuracy| format!("{:.0}%", accuracy * 100.0))
            .draw()?;
        chart.draw_series(self.shades().iter().map(|shade| {
            let corners = [(shade.from, -0.03), (shade.to, 1.04)];
            Rectangle::new(corners, BLACK.mix(shade.opacity).filled())
        }))?;
        for mut line in self.majorities() {
            if let [(length, share)] = line[..] {
                line = vec![(length / 1.1, share), (length * 1.1, share)];
            }
            chart.draw_series([DashedPathElement::new(line, 4, 4, majority_style())])?;
        }
        let (left, top) = area.get_base_pixel();
        let mut lines = Vec::new();
        for (index, curve) in self.curves.iter().enumerate() {
            let along = |height: fn(&Mark) -> f64| {
                let point = |mark: &Mark| (position(mark.length), height(mark));
                let points = curve.marks.iter().map(point);
                let pixels = points.map(|point| chart.backend_coord(&point));
                pixels.map(|(x, y)| (x - left, y - top)).collect()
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

    fn draw_legend(&self, area: &Area, shades: &[Shade]) -> Drawn {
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
        let mut row = rows + 1 + shades.len();
        let shades = shades
            .iter()
            .map(|shade| (shade.name.into(), BLACK.mix(shade.opacity).filled()));
        for (row, (name, style)) in (rows..).zip([band].into_iter().chain(shades)) {
            let (x, y) = corner(row, 0);
            area.draw(&Rectangle::new([(x, y - 6), (x + 24, y + 6)], style))?;
            write(&name, (x, y))?;
        }
        if self.has_majority() {
            let (x, y) = corner(row, 0);
            area.draw(&DashedPathElement::new(
                [(x, y), (x + 24, y)],
                4,
                4,
                majority_style(),
            ))?;
            write("majority: always giving the commonest answer", (x, y))?;
            row += 1;
        }
        if let Some(footnote) = self.footnote {
            write(footnote, corner(row, 0))?;
        }
        Ok(())
    }
}
