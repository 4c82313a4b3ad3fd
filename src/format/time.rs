//! The times in a log.

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::error::{Error, Result, error};

/// What is read beside numbers and ISO 8601. None can be taken for another, as 01/02/2024 could.
const PATTERNS: [&str; 11] = [
    "%d %b %Y %H:%M:%S%.f",
    "%Y/%m/%d %H:%M:%S%.f",
    "%Y-%m-%d %H:%M:%S%.f %z",
    "%Y-%m-%d %H:%M:%S%.f %:z",
    "%d.%m.%Y %H:%M:%S%.f",
    "%d/%b/%Y:%H:%M:%S %z",
    "%a, %d %b %Y %H:%M:%S %z",
    "%a %b %d %H:%M:%S%.f %Y",
    "%b %d %H:%M:%S%.f",
    "%y%m%d %H%M%S",
    "%H:%M:%S%.f",
];
const NANOSECONDS: i128 = 1_000_000_000;
/// Stands in for a year that is not written. It has every day.
const LEAP_YEAR: i16 = 2000;

/// Packed, since one is kept for each event.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
pub(super) struct Time {
    seconds: i64,
    nanoseconds: u32,
}

impl Time {
    fn new(nanoseconds: i128) -> Option<Self> {
        Some(Self {
            seconds: nanoseconds.div_euclid(NANOSECONDS).try_into().ok()?,
            nanoseconds: nanoseconds.rem_euclid(NANOSECONDS) as u32,
        })
    }

    /// In seconds.
    pub(super) fn since(self, earlier: Self) -> f64 {
        let fraction = f64::from(self.nanoseconds) - f64::from(earlier.nanoseconds);
        self.seconds.saturating_sub(earlier.seconds) as f64 + fraction / 1e9
    }
}

#[derive(Clone, Copy)]
enum Form<'a> {
    /// So many of its units make a second.
    Number(i128),
    Iso,
    Pattern(&'a str),
}

impl Form<'_> {
    fn read(self, text: &str) -> Option<Time> {
        let at = |time: DateTime, offset: Option<Offset>| {
            let instant = offset.unwrap_or(Offset::UTC).to_timestamp(time).ok()?;
            Time::new(instant.as_nanosecond())
        };
        match self {
            Self::Number(units) => Time::new(billionths(text)? / units),
            Self::Iso => {
                let Ok(pieces) = Pieces::parse(text) else {
                    // Spreadsheets write an hour with no leading zero.
                    return Self::Pattern("%Y-%m-%d %H:%M:%S%.f").read(text);
                };
                let time = DateTime::from_parts(pieces.date(), pieces.time().unwrap_or_default());
                at(time, pieces.to_numeric_offset())
            }
            Self::Pattern(pattern) => {
                let mut parts = strtime::parse(pattern, text).ok()?;
                if let Ok(instant) = parts.to_timestamp() {
                    return Time::new(instant.as_nanosecond());
                }
                parts.set_year(parts.year().or(Some(LEAP_YEAR))).ok()?;
                let date = match parts.to_date() {
                    Err(_) if parts.day().is_none() => Date::default(),
                    date => date.ok()?,
                };
                at(
                    DateTime::from_parts(date, parts.to_time().ok()?),
                    parts.offset(),
                )
            }
        }
    }
}

/// A whole number is exact, since an `f64` cannot hold today's time in nanoseconds.
fn billionths(text: &str) -> Option<i128> {
    if let Ok(whole) = text.parse::<i64>() {
        return Some(i128::from(whole) * NANOSECONDS);
    }
    let number: f64 = text.replace(',', ".").parse().ok()?;
    number.is_finite().then_some((number * 1e9) as i128)
}

/// Reads the times of one log. The first settles how they are written.
pub(super) struct Clock<'a> {
    form: Option<Form<'a>>,
    first: Option<String>,
}

impl<'a> Clock<'a> {
    /// `pattern` is as for `strptime`.
    pub(super) fn new(pattern: Option<&'a str>) -> Self {
        Self {
            form: pattern.map(Form::Pattern),
            first: None,
        }
    }

    pub(super) fn read(&mut self, text: &str) -> Result<Time> {
        let text = text.trim();
        let bare = text.trim_end_matches(" UTC").trim_end_matches(" GMT");
        if self.form.is_none() {
            self.form = form_of(bare);
            self.first = self.form.map(|_| text.to_owned());
        }
        let time = self
            .form
            .and_then(|form| form.read(bare).or_else(|| form.read(text)));
        time.ok_or_else(|| self.unreadable(text))
    }

    fn unreadable(&self, text: &str) -> Error {
        const MOST_SHOWN: usize = 60;
        let shown: String = text.chars().take(MOST_SHOWN).collect();
        let is_slashed = text.find('/').is_some_and(|at| at <= 2);
        let error = match (self.form, &self.first) {
            _ if text.is_empty() => error!("this event has no time"),
            (_, Some(first)) => error!("{shown:?} is no time, or not written as {first:?} is"),
            (Some(Form::Pattern(pattern)), _) => {
                error!("the time {shown:?} does not fit {pattern}")
            }
            _ if is_slashed => error!("the time {shown:?} may have its day or its month first"),
            _ => error!("the time {shown:?} cannot be read"),
        };
        error.with_help(
            "give its form, as in --time-format '%d/%m/%Y %H:%M:%S'; or name another column with \
             --time; or keep the file's order with --time none",
        )
    }
}

fn form_of(text: &str) -> Option<Form<'static>> {
    if let Some(number) = billionths(text) {
        // As seconds since 1970, 10^11 is thousands of years away, so the unit must be smaller.
        let is_plausible = |units: &i128| number / NANOSECONDS / units < 10_i128.pow(11);
        let units = [1, 1000, 1_000_000].into_iter().find(is_plausible);
        return Some(Form::Number(units.unwrap_or(NANOSECONDS)));
    }
    let mut forms = [Form::Iso].into_iter().chain(PATTERNS.map(Form::Pattern));
    forms.find(|form| form.read(text).is_some())
}

/// Whether `text` is a date or a time of day, and no mere number.
pub(super) fn is_time(text: &str) -> bool {
    text.contains(['-', ':']) && matches!(form_of(text), Some(Form::Iso | Form::Pattern(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_gives_the_seconds_between_two_times() {
        for (earlier, later, seconds) in [
            ("9", "10,5", 1.5),
            ("1700000000000", "1700000000250", 0.25),
            ("1700000000000000001", "1700000000000000002", 1e-9),
            ("2024-03-01T12:00:00+02:00", "2024-03-01 10:00:01Z", 1.0),
            ("2024-03-01 12:00:00,500", "2024-03-02 UTC", 43199.5),
            ("2024/03/01 12:00:00", "2024/03/01 12:00:00.5", 0.5),
            ("31.01.2024 23:59:59", "01.02.2024 00:00:00", 1.0),
            (
                "10/Oct/2000:13:55:36 -0700",
                "10/Oct/2000:20:55:38 +0000",
                2.0,
            ),
            ("Feb 29 23:59:59", "Mar  1 00:00:02", 3.0),
            ("081109 235959", "081110 000003", 4.0),
            ("4 Mar 2025 23:59:59", "5 Mar 2025 00:00:00", 1.0),
            ("9:59:59", "10:00:04", 5.0),
        ] {
            let mut clock = Clock::new(None);
            let [earlier, later] = [earlier, later].map(|text| clock.read(text).unwrap());
            assert!(earlier < later);
            assert_eq!(later.since(earlier), seconds);
        }
    }
}
