//! Accuracy against length.

use plotters::prelude::*;

use crate::error::{Error, Result};

/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const FONT: (&str, i32) = ("sans-serif", 17);

pub(crate) struct Curve {
    pub(crate) name: String,
    /// Length, and accuracy from 0 to 1.
    pub(crate) points: Vec<(usize, f64)>,
}

/// An SVG plot on a logarithmic axis, shaded up to the longest length that was trained on.
pub(crate) fn accuracy_by_length(curves: &[Curve], trained_to: Option<usize>) -> Result<String> {
    let mut svg = String::new();
    draw(
        SVGBackend::with_string(&mut svg, (720, 440)),
        curves,
        trained_to,
    )
    .map_err(Error::new)?;
    Ok(svg)
}

fn draw(
    backend: SVGBackend,
    curves: &[Curve],
    trained_to: Option<usize>,
) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    // A logarithmic axis has no zero, so the empty word is drawn beside length 1.
    let place = |length: usize| (length as f64).max(0.8);
    let places = || {
        curves
            .iter()
            .flat_map(|curve| &curve.points)
            .map(|&(length, _)| place(length))
    };
    let (left, right) = (
        places().fold(f64::MAX, f64::min) / 1.2,
        places().fold(1.0, f64::max) * 1.2,
    );
    let mut ticks: Vec<f64> = places().collect();
    ticks.sort_by(f64::total_cmp);
    ticks.dedup_by(|later, earlier| *later / *earlier < (right / left).powf(0.06));

    let area = backend.into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(16)
        .x_label_area_size(46)
        .y_label_area_size(62)
        .build_cartesian_2d((left..right).log_scale().with_key_points(ticks), 0.0..1.04)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .label_style(FONT)
        .x_desc("length")
        .y_desc("accuracy")
        .x_label_formatter(&|length| format!("{}", length.floor()))
        .y_label_formatter(&|accuracy| format!("{:.0}%", accuracy * 100.0))
        .draw()?;
    if let Some(end) = trained_to.map(place).filter(|&end| end > left) {
        let shade = BLACK.mix(0.08).filled();
        chart
            .draw_series([Rectangle::new([(left, 0.0), (end.min(right), 1.04)], shade)])?
            .label("training lengths")
            .legend(move |(x, y)| Rectangle::new([(x, y - 6), (x + 20, y + 6)], shade));
    }
    for (curve, colour) in curves.iter().zip(COLOURS.into_iter().cycle()) {
        let points = curve
            .points
            .iter()
            .map(|&(length, accuracy)| (place(length), accuracy));
        let line = colour.filled().stroke_width(2);
        chart
            .draw_series(LineSeries::new(points, line).point_size(3))?
            .label(&curve.name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], line));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerLeft)
        .background_style(WHITE.mix(0.85))
        .border_style(BLACK.mix(0.3))
        .label_font(FONT)
        .draw()?;
    area.present()
}
