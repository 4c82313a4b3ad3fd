//! The one reader of tables, in CSV, in JSON or in plain lines. It settles the separator, the
//! titles and the header, and then hands over the rows as they arrive. Words, pairs and logs only
//! say which column holds what.

pub(super) mod counts;
mod header;
pub(super) mod json;
mod lists;
pub(super) mod names;
mod row;
mod separator;
mod shape;

use serde_json::Value;

use super::text::{Text, is_markup};
use super::{InputFormat, ReadOptions};
use crate::error::{Result, error};
pub(super) use header::{Purpose, cells};
pub(super) use lists::unpack as unpack_lists;
pub(super) use row::{Field, Row};
pub(super) use separator::Separator;
use separator::unquoted;
use shape::LOOK_AHEAD;
pub(super) use shape::Shape;

pub(super) struct Table<'a> {
    /// For JSON, the header is the keys of the first objects.
    pub(super) shape: Shape<'a>,
    pub(super) is_json: bool,
    text: Text<'a>,
}

impl<'a> Table<'a> {
    /// `None` if `text` has no columns that could serve the purpose. A log always has some.
    pub(super) fn open(
        text: Text<'a>,
        extension: &str,
        options: &ReadOptions<'a>,
        purpose: Purpose,
    ) -> Result<Option<Self>> {
        let opening = &*text.opening;
        let is_json = match options.format {
            Some(format) => matches!(format, InputFormat::Jsonl | InputFormat::Json),
            None => json::resembles(opening),
        };
        if options.format.is_none() && is_markup(opening) {
            let error = error!("this is XML or HTML, and not a table");
            return Err(error.with_help("save its table as CSV"));
        }
        let shape = match is_json {
            true => Some(Self::shape_of_json(opening)),
            false => Shape::settle(opening, extension, options, purpose)?,
        };
        Ok(shape.map(|shape| Self {
            shape,
            is_json,
            text,
        }))
    }

    fn shape_of_json(opening: &str) -> Shape<'a> {
        let mut values = Vec::new();
        // A fault is met again, and reported, when the table is read.
        _ = json::each_value(Text::in_memory(opening), |value, _| {
            values.push(value);
            Ok(values.len() < LOOK_AHEAD)
        });
        let mut header = json::keys(&values);
        header.truncate(LOOK_AHEAD);
        let width = if header.is_empty() { 2 } else { header.len() };
        let cells = |value: &Value| {
            Vec::from_iter(
                (0..width).map(|column| Row::Json(value, &header).text(column).into_owned()),
            )
        };
        let rows = values.iter().map(cells).collect();
        Shape {
            header,
            rows,
            width,
            ..Shape::default()
        }
    }

    /// Hands over each row below the header, with its line, which any error then names.
    pub(super) fn each_row(self, mut take: impl FnMut(Row, usize) -> Result<()>) -> Result<()> {
        let Shape {
            separator,
            header,
            width,
            skipped,
            ..
        } = self.shape;
        let mut take = |row: Result<Row>, line| {
            let taken = row.and_then(|row| take(row, line));
            taken.map(|()| true).map_err(|error| error.or_on_line(line))
        };
        if self.is_json {
            return json::each_value(self.text, |value, line| {
                let row = match value {
                    Value::Array(_) => Ok(Row::Json(&value, &[])),
                    Value::Object(_) if !header.is_empty() => Ok(Row::Json(&value, &header)),
                    _ => Err(error!("expected a list, or an object with fields")),
                };
                take(row, line)
            });
        }
        separator.each_row(self.text, |record, line| {
            let cells = || record.iter().map(unquoted);
            let is_comment = record.len() < width && record[0].starts_with('#');
            // Files that were joined end to end repeat their header.
            if line <= skipped || is_comment || record.len() == header.len() && cells().eq(&header)
            {
                return Ok(true);
            }
            if record.len() > width && cells().skip(width).any(|cell| !cell.is_empty()) {
                let others = if header.is_empty() {
                    "others"
                } else {
                    "header"
                };
                let help =
                    "save the table as CSV, with quotes round a cell that holds the separator";
                let error = error!(
                    "this row has more cells than the {others}, parted by `{}`",
                    separator.name()
                );
                return take(Err(error.with_help(help)), line);
            }
            take(Ok(Row::Cells(record)), line)
        })
    }
}
