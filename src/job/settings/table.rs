//! Settings as a table of named values, so that flags, sweep files and Python all set the same
//! ones.

use std::ffi::OsStr;
use std::ops::RangeInclusive;

use super::value::Value;
use crate::error::{Error, Result, error};

/// The settings of a job. Change their fields, or set them by the names of their flags.
///
/// ```
/// use nerode::job::{RunSettings, Settings};
///
/// let mut settings = RunSettings::default();
/// settings.set("hidden", "64")?.set("length", "0..30")?;
/// assert_eq!(settings.training.hidden, Some(64));
/// assert!(settings.set("hiden", "64").is_err());
/// # Ok::<(), nerode::Error>(())
/// ```
pub trait Settings: Default + Clone + Walk {
    /// Sets the setting called `key` to what its flag would make of `value`, or adds that to a
    /// list. Dashes and underscores in `key` are alike. A switch is `true` or `false`.
    fn set(&mut self, key: &str, value: impl AsRef<OsStr>) -> Result<&mut Self> {
        let text = value.as_ref();
        change(self, key, |about, value| {
            let assigned = value.assign(text);
            assigned.map_err(|cause| about.invalid(&text.to_string_lossy(), &cause))
        })?;
        Ok(self)
    }
}

/// What users are told of one setting.
#[derive(Debug, Clone, Default)]
pub struct About {
    /// The name of its field, with underscores.
    pub key: &'static str,
    /// Its field's doc comment.
    pub help: &'static str,
    /// The part of `--help` in which it stands.
    pub heading: &'static str,
    /// What stands for its value in `--help`.
    pub value_name: Option<&'static str>,
    /// Another name for it.
    pub alias: Option<&'static str>,
    /// The numbers that it may take.
    pub range: Option<RangeInclusive<f64>>,
}

impl About {
    pub(crate) fn value(self, name: &'static str) -> Self {
        Self {
            value_name: Some(name),
            ..self
        }
    }

    pub(crate) fn heading(self, heading: &'static str) -> Self {
        Self { heading, ..self }
    }

    pub(crate) fn alias(self, alias: &'static str) -> Self {
        Self {
            alias: Some(alias),
            ..self
        }
    }

    pub(crate) fn range(self, least: impl Into<f64>, most: impl Into<f64>) -> Self {
        Self {
            range: Some(least.into()..=most.into()),
            ..self
        }
    }

    /// Its name as a flag, without the leading dashes.
    pub fn flag(&self) -> String {
        self.key.replace('_', "-")
    }

    /// The help, on one line and with no full stop.
    pub fn summary(&self) -> &'static str {
        self.help.trim().trim_end_matches('.')
    }

    fn invalid(&self, text: &str, cause: &Error) -> Error {
        error!("invalid value '{text}' for --{}: {cause}", self.flag())
    }

    fn check(&self, value: &dyn Value) -> Result<()> {
        let Some(range) = &self.range else {
            return Ok(());
        };
        match value.numbers().iter().find(|&n| !range.contains(n)) {
            Some(number) => {
                let cause = error!("expected {} to {}", range.start(), range.end());
                Err(self.invalid(&number.to_string(), &cause))
            }
            None => Ok(()),
        }
    }
}

/// One setting, or a group of them.
pub trait Walk {
    /// Calls `visit` on each setting. `about` is what the enclosing group says of this one.
    fn walk(&mut self, about: About, visit: &mut dyn FnMut(About, &mut dyn Value));

    /// Records that the user gave the setting called `key`.
    fn mark_given(&mut self, _key: &'static str) {}
}

impl<T: Value> Walk for T {
    fn walk(&mut self, about: About, visit: &mut dyn FnMut(About, &mut dyn Value)) {
        visit(about, self);
    }
}

/// Calls `visit` on each setting, with its default value.
pub fn describe<S: Settings>(mut visit: impl FnMut(About, &dyn Value)) {
    S::default().walk(About::default(), &mut |about, value| visit(about, value));
}

/// Applies `assign` to the setting called `key`, and checks its range.
pub fn change(
    settings: &mut impl Settings,
    key: &str,
    assign: impl FnOnce(&About, &mut dyn Value) -> Result<()>,
) -> Result<()> {
    let wanted = key.replace('-', "_");
    let mut assign = Some(assign);
    let mut result = None;
    let mut flags = Vec::new();
    settings.walk(About::default(), &mut |about, value| {
        let is_meant = about.key == wanted || about.alias == Some(&wanted);
        if let Some(assign) = assign.take_if(|_| is_meant) {
            let assigned = assign(&about, value).and_then(|()| about.check(value));
            result = Some(assigned.map(|()| about.key));
        }
        flags.push(about.key);
    });
    settings.mark_given(result.unwrap_or_else(|| Err(unknown(key, &wanted, &flags)))?);
    Ok(())
}

fn unknown(key: &str, wanted: &str, known: &[&str]) -> Error {
    let error = error!("there is no setting {key}");
    let likeness = |name: &str| strsim::jaro(name, wanted);
    let nearest = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|name| likeness(name) > 0.7) {
        Some(name) => error.with_help(format_args!("did you mean {name}?")),
        None => error.with_help(format_args!("the settings are {}", known.join(", "))),
    }
}

/// Fails if a number is out of its range, as it can be where a field was set directly.
pub(crate) fn check_ranges(settings: &impl Settings) -> Result<()> {
    let mut result = Ok(());
    settings
        .clone()
        .walk(About::default(), &mut |about, value| {
            if result.is_ok() {
                result = about.check(value);
            }
        });
    result
}

/// Declares a group of settings, and its heading in `--help`.
///
/// A field is written `name: Type = default => about;`, and the last two parts may be left out.
/// `about` is a list of calls on [`About`]. A field's doc comment is its help.
macro_rules! settings {
    (
        $(#[$meta:meta])*
        pub struct $name:ident $(under $heading:literal)? {
            $(
                $(#[doc = $help:literal])+
                $field:ident: $type:ty $(= $default:expr)?
                $(=> $($method:ident($($argument:expr),*)),+)?;
            )*
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone)]
        #[non_exhaustive]
        #[allow(rustdoc::broken_intra_doc_links, reason = "help puts defaults in brackets")]
        pub struct $name {
            $($(#[doc = $help])+ pub $field: $type,)*
            /// The settings that were given by name: by a flag, a sweep file, Python or `set`.
            pub(crate) given: Vec<&'static str>,
        }

        impl $name {
            /// Whether the user gave the field called `key` by name, even with its default value.
            #[allow(dead_code, reason = "not every group needs to know")]
            pub(crate) fn is_given(&self, key: &str) -> bool {
                assert!([$(stringify!($field)),*].contains(&key), "there is no field {key}");
                self.given.contains(&key)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    $($field: None$(.or(Some($default)))?.unwrap_or_default(),)*
                    given: Vec::new(),
                }
            }
        }

        impl $crate::job::settings::Walk for $name {
            fn walk(
                &mut self,
                _: $crate::job::settings::About,
                visit: &mut dyn FnMut(
                    $crate::job::settings::About,
                    &mut dyn $crate::job::settings::Value,
                ),
            ) {
                let group = $crate::job::settings::About::default()$(.heading($heading))?;
                $(
                    let about = $crate::job::settings::About {
                        key: stringify!($field),
                        help: concat!($($help),+),
                        ..group.clone()
                    };
                    self.$field.walk(about$($(.$method($($argument),*))+)?, visit);
                )*
            }

            fn mark_given(&mut self, key: &'static str) {
                self.given.push(key);
                $(self.$field.mark_given(key);)*
            }
        }

        impl $crate::job::settings::Settings for $name {}
    };
}

pub(crate) use settings;
