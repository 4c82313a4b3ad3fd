//! The types that a setting may have, and how each is written as text.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use crate::choice::Choice;
use crate::error::{Error, Result, ensure, ensure_limit, error};
use crate::job::input::Input;

/// The longest word that may be asked for.
pub(crate) const LONGEST_WORD: u32 = 10_000_000;
const MOST_LENGTHS: usize = 1000;

/// What a setting takes, for a front that must describe or convert it.
#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    /// On or off.
    Switch,
    /// A whole number.
    Count,
    /// Any number.
    Number,
    /// Any text.
    Text,
    /// The name of a file or folder.
    Path,
    /// A range of lengths.
    Range,
    /// An alphabet.
    Symbols,
    /// A name, a file or an object.
    Input,
    /// One of these values, each with its names and its description.
    Choice(Vec<(&'static [&'static str], &'static str)>),
    /// Any number of these.
    List(Box<Form>),
}

/// The value of one setting.
pub trait Value {
    /// What it takes.
    fn form(&self) -> Form;

    /// Sets it or, if it is a list, adds to it.
    fn assign(&mut self, text: &OsStr) -> Result<()>;

    /// The value as text, unless it is absent or is a switch.
    fn shown(&self) -> Option<String> {
        None
    }

    /// The numbers in it, to which a range may apply.
    fn numbers(&self) -> Vec<f64> {
        Vec::new()
    }

    /// The value itself, for a front that has an object and not text.
    fn as_any(&mut self) -> &mut dyn std::any::Any;
}

/// A single value, which a setting may hold as it is or in an `Option`.
pub trait Scalar: Sized + 'static {
    /// What it takes.
    fn form() -> Form;

    /// The error says what was expected.
    fn parse(text: &str) -> Result<Self>;

    /// Reads a value that need not be Unicode, as the name of a file need not.
    fn parse_name(text: &OsStr) -> Result<Self> {
        Self::parse(unicode(text)?)
    }

    /// Text that parses to this value.
    fn show(&self) -> Option<String> {
        None
    }

    /// The number to which a range applies.
    fn number(&self) -> Option<f64> {
        None
    }
}

fn unicode(text: &OsStr) -> Result<&str> {
    text.to_str().ok_or_else(|| Error::new("expected UTF-8"))
}

impl<T: Scalar> Value for T {
    fn form(&self) -> Form {
        T::form()
    }

    fn assign(&mut self, text: &OsStr) -> Result<()> {
        *self = T::parse_name(text)?;
        Ok(())
    }

    fn shown(&self) -> Option<String> {
        self.show()
    }

    fn numbers(&self) -> Vec<f64> {
        Vec::from_iter(self.number())
    }

    fn as_any(&mut self) -> &mut dyn std::any::Any {
        self
    }
}

impl<T: Scalar> Value for Option<T> {
    fn form(&self) -> Form {
        T::form()
    }

    fn assign(&mut self, text: &OsStr) -> Result<()> {
        *self = Some(T::parse_name(text)?);
        Ok(())
    }

    fn numbers(&self) -> Vec<f64> {
        Vec::from_iter(self.as_ref().and_then(T::number))
    }

    fn as_any(&mut self) -> &mut dyn std::any::Any {
        self
    }
}

/// An item of a list.
pub trait Item: Scalar {
    /// Adds all the items that one flag's value gives.
    fn extend(list: &mut Vec<Self>, text: &OsStr) -> Result<()> {
        list.push(Self::parse_name(text)?);
        Ok(())
    }
}

impl<T: Item> Value for Vec<T> {
    fn form(&self) -> Form {
        Form::List(Box::new(T::form()))
    }

    fn assign(&mut self, text: &OsStr) -> Result<()> {
        T::extend(self, text)
    }

    fn numbers(&self) -> Vec<f64> {
        self.iter().filter_map(T::number).collect()
    }

    fn as_any(&mut self) -> &mut dyn std::any::Any {
        self
    }
}

impl Item for String {}

impl Item for PathBuf {}

impl Item for crate::network::Activation {}

impl Item for f64 {
    fn extend(list: &mut Vec<Self>, text: &OsStr) -> Result<()> {
        for item in unicode(text)?.split(',') {
            list.push(Self::parse(item)?);
        }
        Ok(())
    }
}

/// Lengths, as in `5,10,20..25`.
impl Item for usize {
    fn extend(list: &mut Vec<Self>, text: &OsStr) -> Result<()> {
        for item in unicode(text)?.split(',') {
            list.extend(RangeInclusive::parse(item)?.take(MOST_LENGTHS + 1));
            ensure_limit!(
                list.len() <= MOST_LENGTHS,
                "it names at most {MOST_LENGTHS} lengths"
            );
        }
        Ok(())
    }
}

macro_rules! numbers {
    ($form:expr, $expected:literal: $($type:ty),*) => {$(
        impl Scalar for $type {
            fn form() -> Form {
                $form
            }

            fn parse(text: &str) -> Result<Self> {
                text.trim().parse().map_err(|_| Error::new($expected))
            }

            fn show(&self) -> Option<String> {
                Some(self.to_string())
            }

            fn number(&self) -> Option<f64> {
                Some(*self as f64)
            }
        }
    )*};
}

numbers!(Form::Count, "expected a whole number, not below 0": usize, u64);
numbers!(Form::Number, "expected a number": f32, f64);

impl Scalar for bool {
    fn form() -> Form {
        Form::Switch
    }

    fn parse(text: &str) -> Result<Self> {
        let value = text.to_lowercase().parse();
        value.map_err(|_| Error::new("expected true or false"))
    }
}

impl Scalar for String {
    fn form() -> Form {
        Form::Text
    }

    fn parse(text: &str) -> Result<Self> {
        Ok(text.to_owned())
    }
}

impl Scalar for PathBuf {
    fn form() -> Form {
        Form::Path
    }

    fn parse(text: &str) -> Result<Self> {
        Self::parse_name(text.as_ref())
    }

    fn parse_name(text: &OsStr) -> Result<Self> {
        ensure!(!text.is_empty(), "expected the name of a file or folder");
        Ok(text.into())
    }
}

impl Scalar for Input {
    fn form() -> Form {
        Form::Input
    }

    fn parse(text: &str) -> Result<Self> {
        Ok(text.into())
    }

    fn parse_name(text: &OsStr) -> Result<Self> {
        Ok(text.into())
    }
}

impl Scalar for Duration {
    fn form() -> Form {
        Form::Number
    }

    fn parse(text: &str) -> Result<Self> {
        Self::try_from_secs_f64(f64::parse(text)?).map_err(|_| Error::new("expected seconds"))
    }

    fn show(&self) -> Option<String> {
        self.as_secs_f64().show()
    }

    fn number(&self) -> Option<f64> {
        Some(self.as_secs_f64())
    }
}

impl Scalar for RangeInclusive<usize> {
    fn form() -> Form {
        Form::Range
    }

    fn parse(text: &str) -> Result<Self> {
        let (shortest, longest) = text.split_once("..").unwrap_or((text, text));
        let range = length(shortest)?..=length(longest.trim_start_matches('='))?;
        ensure!(!range.is_empty(), "the shorter length comes first");
        Ok(range)
    }

    fn number(&self) -> Option<f64> {
        Some(*self.end() as f64)
    }
}

fn length(text: &str) -> Result<usize> {
    let length = usize::parse(text).map_err(|_| error!("{text:?} is not a length"))?;
    ensure_limit!(
        length <= LONGEST_WORD as usize,
        "the longest allowed is {LONGEST_WORD}"
    );
    Ok(length)
}

impl<T: Choice> Scalar for T {
    fn form() -> Form {
        let rows = T::TABLE.iter().filter(|(_, names, _)| !names.is_empty());
        Form::Choice(rows.map(|&(_, names, help)| (names, help)).collect())
    }

    fn parse(text: &str) -> Result<Self> {
        T::named(text).ok_or_else(|| {
            let names: Vec<_> = T::all().map(T::name).collect();
            error!("expected one of {}", names.join(", "))
        })
    }

    fn show(&self) -> Option<String> {
        Some(self.name().to_owned())
    }
}
