//! The times in a log.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Weekday};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::error::{Error, Result, error};

const ISO: &str = "%Y-%m-%d";
/// How a date may be written. A time of day and a zone may follow any of them.
const DATES: [&str; 26] = [
    ISO,
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%y/%m/%d",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d-%m-%y",
    "%m-%d-%y",
    "%y-%m-%d",
    "%d %b %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d/%b/%Y",
    "%b %d, %Y",
    "%b %d %Y",
    "%a, %d %b %Y",
    "%a %b %d %H:%M:%S%.f %Y",
    "%b %d",
    "%y%m%d %H%M%S",
    TIMES_OF_DAY[0],
];
/// Dates that look like numbers, with their lengths.
const PACKED: [(usize, &str); 4] = [
    (8, "%Y%m%d"),
    (12, "%Y%m%d%H%M"),
    (14, "%Y%m%d%H%M%S"),
    (17, "%Y%m%d%H%M%S%f"),
];
const TIMES_OF_DAY: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p"];
const NANOSECONDS: i128 = 1_000_000_000;
const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
/// The year 2000 stands in for a year that is not written, since it has every day.
const NEW_YEAR: i64 = 946_684_800;
const YEAR: i64 = 366 * DAY;
const LEAP_DAY: i64 = 59 * DAY;

/// An event's time. It is packed, since one is kept for each event.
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

    /// A number of `units` to the second. A whole number is exact, since an `f64` cannot hold
    /// today's time in nanoseconds.
    pub(super) fn of_number(text: &str, units: i128) -> Option<Self> {
        if let Ok(whole) = text.parse::<i64>() {
            return Self::new(i128::from(whole) * (NANOSECONDS / units));
        }
        let number: f64 = text.replace(',', ".").parse().ok()?;
        Self::new((number * 1e9) as i128 / units).filter(|_| number.is_finite())
    }

    /// This time under one of the [`Clock::readings`].
    pub(super) fn under(self, reading: &[Time]) -> Self {
        reading[self.seconds as usize]
    }
}

/// What a time as it is written leaves out.
#[derive(Clone, Copy, PartialEq)]
enum Lacks {
    Nothing,
    Zone,
    /// A year or a date, so that times come round again after this many seconds.
    Period(i64),
}

/// The zone that `text` is, if it is one or is empty.
fn zone(text: &str) -> Option<Option<Offset>> {
    let text = text.trim();
    let bare = text
        .trim_end_matches("UTC")
        .trim_start_matches("UTC")
        .trim_matches(['G', 'M', 'T', 'Z', ' ']);
    if bare.is_empty() {
        return Some((!text.is_empty()).then_some(Offset::UTC));
    }
    let patterns = ["%z", "%:::z"]
        .into_iter()
        .filter(|_| bare.starts_with(['+', '-']));
    Some(
        patterns
            .into_iter()
            .find_map(|pattern| strtime::parse(pattern, bare).ok())?
            .offset(),
    )
}

/// The time of day in `text`, and its zone.
fn time_of_day(text: &str) -> Option<(jiff::civil::Time, Option<Offset>)> {
    if text.contains(',') {
        return time_of_day(&text.replace(',', "."));
    }
    TIMES_OF_DAY.iter().find_map(|pattern| {
        let (parts, used) = BrokenDownTime::parse_prefix(pattern, text).ok()?;
        Some((parts.to_time().ok()?, zone(text.get(used..)?)?))
    })
}

#[derive(Clone, Copy, PartialEq)]
enum TimeFormat<'a> {
    /// A number, of which this many units make a second.
    Number(i128),
    Pattern(&'a str),
}

impl TimeFormat<'_> {
    fn read(self, text: &str) -> Option<(Time, Lacks)> {
        let pattern = match self {
            Self::Number(units) => return Some((Time::of_number(text, units)?, Lacks::Nothing)),
            Self::Pattern(pattern) => pattern,
        };
        let at = |date, (time, zone): (_, Option<Offset>), period: Option<i64>| {
            let instant = zone
                .unwrap_or(Offset::UTC)
                .to_timestamp(DateTime::from_parts(date, time))
                .ok()?;
            let lacks = period.map_or(zone.map_or(Lacks::Zone, |_| Lacks::Nothing), Lacks::Period);
            let nanoseconds = instant.subsec_nanosecond();
            let start = period.map_or(0, |_| NEW_YEAR) + i64::from(nanoseconds < 0);
            let (seconds, nanoseconds) = (
                instant.as_second() - start,
                nanoseconds.rem_euclid(1_000_000_000) as u32,
            );
            Some((
                Time {
                    seconds,
                    nanoseconds,
                },
                lacks,
            ))
        };
        if pattern == ISO
            && let Ok(pieces) = Pieces::parse(text)
        {
            return at(
                pieces.date(),
                (
                    pieces.time().unwrap_or_default(),
                    pieces.to_numeric_offset(),
                ),
                None,
            );
        }
        let new_year = Date::constant(2000, 1, 1);
        if pattern == TIMES_OF_DAY[0] {
            return at(new_year, time_of_day(text)?, Some(DAY));
        }
        let parse = |pattern: &str| {
            let (parts, used) = BrokenDownTime::parse_prefix(pattern, text).ok()?;
            let clock = match (parts.hour(), text.get(used..)?) {
                (None, rest) if let Some(zone) = zone(rest) => (Default::default(), zone),
                (None, rest) => {
                    time_of_day(rest.strip_prefix(['T', ' ', ':', ',', '_'])?.trim_start())?
                }
                (_, rest) => (parts.to_time().ok()?, zone(rest)?.or(parts.offset())),
            };
            Some((parts, clock))
        };
        let (mut parts, clock) = parse(pattern).or_else(|| {
            pattern
                .contains("%b")
                .then(|| parse(&pattern.replace("%b", "%B")))?
        })?;
        if let Some(instant) = parts.timestamp() {
            return Some((Time::new(instant.as_nanosecond())?, Lacks::Nothing));
        }
        match parts.year() {
            // `%Y` takes two digits too, for a year of the first century.
            Some(..1000) => None,
            Some(_) => at(parts.to_date().ok()?, clock, None),
            None if parts.day().is_none() => at(new_year, clock, Some(DAY)),
            None => {
                parts.set_year(Some(2000)).ok()?;
                at(parts.to_date().ok()?, clock, Some(YEAR))
            }
        }
    }
}

/// Every form that `text` may be written in.
fn forms_of(text: &str) -> Vec<TimeFormat<'static>> {
    let fits = |form: &TimeFormat| form.read(text).is_some();
    let Some(Time { seconds, .. }) = Time::of_number(text, 1) else {
        return DATES
            .map(TimeFormat::Pattern)
            .into_iter()
            .filter(fits)
            .collect();
    };
    let is_recent = text
        .get(..4)
        .is_some_and(|year| ("1970".."2100").contains(&year));
    let packed = PACKED
        .iter()
        .find(|(length, _)| is_recent && *length == text.len());
    // As seconds since 1970, 10^11 is thousands of years away, so the unit must be smaller.
    let units = [1, 1000, 1_000_000]
        .into_iter()
        .find(|units| i128::from(seconds) / units < 10_i128.pow(11));
    let packed = packed
        .map(|(_, pattern)| TimeFormat::Pattern(pattern))
        .filter(fits);
    vec![packed.unwrap_or(TimeFormat::Number(units.unwrap_or(NANOSECONDS)))]
}

/// Whether `text` fits `pattern` or, with none, is a date or a time of day, and no mere number.
pub(super) fn is_time(text: &str, pattern: Option<&str>) -> bool {
    match pattern {
        Some(pattern) => TimeFormat::Pattern(pattern).read(text).is_some(),
        None => Time::of_number(text, 1).is_none() && !forms_of(text).is_empty(),
    }
}

/// Why the file's order may be right where its times seem to go back.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    /// The times lack a date or a year, and go back far.
    NextPeriod,
    /// The times go back a little: across midnight or New Year, or in the night when clocks are put back.
    ClockChange,
}

/// Reads the times of one log, in the forms that fit all of them.
pub(super) struct Clock<'a> {
    /// The form that the user gave, or else the one to take if the first time fits it.
    pattern: Option<&'a str>,
    is_told: bool,
    forms: Vec<TimeFormat<'a>>,
    /// If the first time fits several forms, every time in each form that still fits.
    pub(super) readings: Vec<Vec<Time>>,
    first: String,
    lacks: Lacks,
    has_leap_day: bool,
}

impl<'a> Clock<'a> {
    /// Both patterns are as for `strptime`.
    pub(super) fn new(told: Option<&'a str>, usual: Option<&'a str>) -> Self {
        Self {
            pattern: told.or(usual),
            is_told: told.is_some(),
            forms: Vec::new(),
            readings: Vec::new(),
            first: String::new(),
            lacks: Lacks::Nothing,
            has_leap_day: false,
        }
    }

    /// While there are [`Self::readings`], the result is only a place in them.
    pub(super) fn read(&mut self, text: &str) -> Result<Time> {
        if self.forms.is_empty() {
            let given = self
                .pattern
                .map(TimeFormat::Pattern)
                .filter(|form| self.is_told || form.read(text).is_some());
            self.forms = given.map_or_else(|| forms_of(text), |form| vec![form]);
            self.readings.resize(
                if self.forms.len() > 1 {
                    self.forms.len()
                } else {
                    0
                },
                Vec::new(),
            );
            self.first = text.to_owned();
        }
        loop {
            let form = *self.forms.first().ok_or_else(|| self.unreadable(text))?;
            let Some((time, lacks)) = form.read(text) else {
                self.forms.remove(0);
                self.readings.drain(..self.readings.len().min(1));
                continue;
            };
            self.lacks = lacks;
            self.has_leap_day |= (LEAP_DAY..LEAP_DAY + DAY).contains(&{ time.seconds });
            let Some((first, _)) = self.readings.split_first_mut() else {
                return Ok(time);
            };
            first.push(time);
            let seconds = first.len() as i64 - 1;
            for index in (1..self.forms.len()).rev() {
                match self.forms[index].read(text) {
                    Some((time, _)) => self.readings[index].push(time),
                    None => drop((self.forms.remove(index), self.readings.remove(index))),
                }
            }
            return Ok(Time {
                seconds,
                nanoseconds: 0,
            });
        }
    }

    /// The one pattern that fits every time, if there is one.
    pub(super) fn pattern(&self) -> Option<&'a str> {
        match self.forms[..] {
            [TimeFormat::Pattern(pattern)] => Some(pattern),
            _ => None,
        }
    }

    /// The error for a log that the first of the readings and the one at `other` order differently.
    pub(super) fn ambiguous(&self, other: usize) -> Error {
        let [first, second] = [0, other].map(|index| match self.forms[index] {
            TimeFormat::Pattern(pattern) => pattern,
            TimeFormat::Number(_) => "%s",
        });
        error!(
            "the time {:?} may be written as {first} or as {second}, and so may all the others",
            self.first
        )
        .with_help(format_args!(
            "pass --time-format '{first}' or --time-format '{second}'"
        ))
    }

    fn unreadable(&self, text: &str) -> Error {
        let (shown, first) = (format!("{text:.60}"), &self.first);
        let error = match self.pattern {
            _ if text.is_empty() => error!("this event has no time"),
            _ if first != text => {
                error!("{shown:?} is no time, or not written as {first:?} and the others are")
            }
            Some(pattern) if self.is_told => error!("the time {shown:?} does not fit {pattern}"),
            _ => error!("the time {shown:?} cannot be read"),
        };
        error.with_help(
            "give its form, as in --time-format '%d/%m/%Y %H:%M:%S'; or name another column with \
             --time; or keep the file's order with --time none",
        )
    }

    /// Whether times come round again, and so need [`Self::near`].
    pub(super) fn is_cyclic(&self) -> bool {
        matches!(self.lacks, Lacks::Period(_))
    }

    /// `time` on the day or in the year of `before`, or on the one beside it if that is far nearer.
    pub(super) fn near(&self, before: Time, mut time: Time) -> Time {
        if let Lacks::Period(period) = self.lacks {
            time.seconds += before.seconds.div_euclid(period) * period;
            let step = time.seconds - before.seconds;
            time.seconds -= i64::from(4 * step.abs() > 3 * period) * step.signum() * period;
        }
        time
    }

    /// In seconds. A year that is not written has a 29 February only if some event is on it.
    pub(super) fn pause(&self, earlier: Time, later: Time) -> f64 {
        let leap_days = |time: Time| (time.seconds - LEAP_DAY).div_euclid(YEAR);
        let has_none = self.lacks == Lacks::Period(YEAR) && !self.has_leap_day;
        let skipped = if has_none {
            (leap_days(later) - leap_days(earlier)) * DAY
        } else {
            0
        };
        let fraction = f64::from(later.nanoseconds) - f64::from(earlier.nanoseconds);
        (later.seconds.saturating_sub(earlier.seconds) - skipped) as f64 + fraction / 1e9
    }

    /// Why an event at `earlier` may in truth have followed one at `later`, as the file has it.
    pub(super) fn doubt(&self, earlier: Time, later: Time) -> Option<Doubt> {
        let step = later.seconds.saturating_sub(earlier.seconds);
        let start = match self.lacks {
            Lacks::Nothing => return None,
            Lacks::Zone => 0,
            Lacks::Period(period) if step > period / 24 => return Some(Doubt::NextPeriod),
            Lacks::Period(period)
                if step > 60
                    && earlier.seconds.div_euclid(period) != later.seconds.div_euclid(period) =>
            {
                return Some(Doubt::ClockChange);
            }
            Lacks::Period(period) => NEW_YEAR - earlier.seconds.div_euclid(period) * period,
        };
        let time = Offset::UTC.to_datetime(Timestamp::from_second(start + earlier.seconds).ok()?);
        // Europe and North America put their clocks back on the first of these Sundays, and the
        // south on the second.
        let is_the_day = matches!(
            (time.month(), time.day()),
            (10, 25..) | (11, ..=7) | (4, ..=7)
        ) && (self.is_cyclic() || time.weekday() == Weekday::Sunday);
        let may_repeat = step <= HOUR && (1..=3).contains(&time.hour());
        (may_repeat && (is_the_day || self.lacks == Lacks::Period(DAY)))
            .then_some(Doubt::ClockChange)
    }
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
            ("20240301120000", "20240301120100", 60.0),
            ("20240229", "20240301", 86400.0),
            ("2024-03-01T12:00:00+02:00", "2024-03-01 10:00:01Z", 1.0),
            ("2024-03-01 12:00:00,500", "2024-03-02 UTC", 43199.5),
            ("2024-03-01 9:00:00 +0100", "2024-03-01 8:01 GMT", 60.0),
            ("2024/03/01", "2024/03/01 0:00:00.5", 0.5),
            ("31.01.2024 23:59", "01.02.2024 00:00:01", 61.0),
            ("1/28/24 11:59 AM", "1/28/24 1:00 PM", 3660.0),
            (
                "10/Oct/2000:13:55:36 -0700",
                "10/Oct/2000:20:55:38 +0000",
                2.0,
            ),
            ("Feb 29 23:59:59", "Mar  1 00:00:02", 3.0),
            ("Feb 28 23:59:59", "Mar  1 00:00:02", 3.0),
            ("Dec 31 23:59:59", "Jan  1 00:00:02", 3.0),
            ("081109 235959", "081110 000003", 4.0),
            ("30 April 2025 23:59:59", "1 May 2025", 1.0),
            ("9:59:59", "10:00:04", 5.0),
            ("23:59", "00:01", 120.0),
        ] {
            let mut clock = Clock::new(None, None);
            let [first, second] = [earlier, later].map(|text| clock.read(text).unwrap());
            assert_eq!(
                clock.pause(first, clock.near(first, second)),
                seconds,
                "{earlier}"
            );
        }
    }
}
