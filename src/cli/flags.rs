//! A job's settings as flags.

use std::ffi::{OsStr, OsString};

use clap::builder::{PossibleValue, TypedValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};

use crate::error::Result;
use crate::job::Settings;
use crate::job::settings::{About, Form, describe};

/// A flag for each setting. Its id is the setting's key.
pub(super) fn of<S: Settings>() -> Vec<Arg> {
    let mut flags = Vec::new();
    describe::<S>(|about, value| {
        let flag = Arg::new(about.key)
            .long(about.flag())
            .alias(about.alias)
            .help(about.summary())
            .help_heading(Some(about.heading).filter(|heading| !heading.is_empty()));
        flags.push(taking(flag, value.form(), &about).default_values(value.shown()));
    });
    flags
}

fn taking(flag: Arg, form: Form, about: &About) -> Arg {
    let usual_name = match form {
        Form::Switch => return flag.action(ArgAction::SetTrue),
        Form::List(item) => return taking(flag, *item, about).action(ArgAction::Append),
        Form::Count => "N".to_owned(),
        Form::Range => "A..B".to_owned(),
        Form::Symbols => "A".to_owned(),
        _ => about.key.to_uppercase(),
    };
    let flag = flag
        .value_name(about.value_name.map_or(usual_name, str::to_owned))
        .value_parser(value_parser!(OsString));
    match form {
        Form::Path | Form::Input => flag.value_hint(ValueHint::AnyPath),
        // A symbol may be a minus sign.
        Form::Symbols => flag.allow_hyphen_values(true),
        Form::Choice(values) => {
            let values = values
                .iter()
                .filter_map(|(names, help)| possible_value(names, help));
            flag.value_parser(Listed(values.collect()))
        }
        _ => flag,
    }
}

/// Lists a flag's values for help and completion, and leaves it to the setting to read them.
#[derive(Clone)]
struct Listed(Vec<PossibleValue>);

impl TypedValueParser for Listed {
    type Value = OsString;

    fn parse_ref(
        &self,
        _: &Command,
        _: Option<&Arg>,
        text: &OsStr,
    ) -> Result<OsString, clap::Error> {
        Ok(text.to_owned())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().cloned()))
    }
}

pub(super) fn read<S: Settings>(matches: &ArgMatches) -> Result<S> {
    let mut keys = Vec::new();
    describe::<S>(|about, _| keys.push(about.key));
    // Defaults are only for help to show: a setting must know whether it was given.
    keys.retain(|key| matches.value_source(key) == Some(ValueSource::CommandLine));
    let mut settings = S::default();
    for key in keys {
        for text in matches.get_raw(key).into_iter().flatten() {
            settings.set(key, text)?;
        }
    }
    Ok(settings)
}

/// Makes a flag required. The library and Python can do without its setting.
pub(super) fn required(flag: Arg) -> Arg {
    flag.required(true)
}

/// Tells of a default that the command works out from its arguments.
pub(super) fn by_default(flag: Arg, default: &str) -> Arg {
    let help = flag
        .get_help()
        .map(|help| format!("{help} [default: {default}]"));
    flag.help(help.unwrap_or_default())
}

fn possible_value(names: &[&'static str], help: &'static str) -> Option<PossibleValue> {
    let (name, aliases) = names.split_first()?;
    let value = PossibleValue::new(name).aliases(aliases);
    let help = help.trim().trim_end_matches('.');
    Some(value.help(Some(help).filter(|help| !help.is_empty())))
}
