//! `check`: do all of a machine's runs keep to some properties?

use serde::Serialize;

use crate::context::Context;
use crate::error::{Error, Result, error};
use crate::job::input::Input;
use crate::job::settings::{ReadSettings, settings};
use crate::machine::{Finding, Kind, Machine, Property, Quantifier, Runs};
use crate::monitor::Monitor;
use crate::word::{Alphabet, Symbol};

settings! {
    /// Settings for [`check`]. At least one property is needed.
    pub struct CheckSettings {
        /// Steps that no run may hold, as in 'logout (!login)* data/OK'. May be repeated.
        never: Vec<String> => value("REGEX");
        /// What every run must follow from its start, as in '(data/OK | !data)*'. May be repeated.
        always: Vec<String> => value("REGEX");
        /// A machine of which every run must be a run too: for DFAs, a language that includes it.
        within: Option<Input> => value("MACHINE");
        /// Only warn of a name that is no symbol of the machine.
        allow_unknown: bool;
        /// Take it that the transitions which the machine lacks cannot happen.
        assume_complete: bool;
        /// How the files are read.
        read: ReadSettings;
    }
}

/// The setting that gave a property.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PropertyKind {
    /// No run holds a match.
    Never,
    /// Every run is a match or, unless it is a DFA's, the beginning of one.
    Always,
    /// Every run is one of another machine.
    Within,
}

impl std::fmt::Display for PropertyKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Never => "never",
            Self::Always => "always",
            Self::Within => "within",
        })
    }
}

/// What [`check`] found of one property.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PropertyResult {
    /// Which setting gave it.
    pub kind: PropertyKind,
    /// Its regex, or the other machine's name.
    pub property: String,
    /// Whether every run, of any length, is known to keep to it.
    pub holds: bool,
    /// If it fails, a shortest word that breaks it, with spaces between its symbols.
    pub counterexample: Option<String>,
    /// If it cannot be decided, a shortest word whose last step the machine lacks or leaves open.
    pub undecided: Option<String>,
    /// The symbols of either word.
    pub inputs: Vec<String>,
    /// The machine's output after each of them.
    pub outputs: Vec<String>,
}

impl PropertyResult {
    fn new(kind: PropertyKind, property: String, finding: Finding, machine: &Machine) -> Self {
        let names = |alphabet: &Alphabet, word: &[Symbol]| {
            let name = |&symbol| alphabet.name(symbol).to_owned();
            word.iter().map(name).collect()
        };
        let (failing, undecided) = match &finding {
            Finding::Holds => (None, None),
            Finding::Fails(word) => (Some(&word[..]), None),
            Finding::Undecided(word) => (None, Some(&word[..])),
        };
        let inputs = failing.or(undecided).unwrap_or_default();
        Self {
            kind,
            property,
            holds: finding == Finding::Holds,
            counterexample: failing.map(|word| machine.alphabet().spell(word)),
            undecided: undecided.map(|word| machine.alphabet().spell(word)),
            inputs: names(machine.alphabet(), inputs),
            outputs: names(machine.outputs(), &Vec::from_iter(machine.trace(inputs))),
        }
    }
}

/// What [`check`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CheckResult {
    /// Whether every property holds.
    pub holds: bool,
    /// The shortest of their counterexamples, if any fails.
    pub counterexample: Option<String>,
    /// The shortest word that leaves what the machine knows, if any cannot be decided.
    pub undecided: Option<String>,
    /// Those of `never`, then of `always`, then of `within`.
    pub properties: Vec<PropertyResult>,
    #[serde(skip)]
    pub(crate) kind: Kind,
}

/// Decides exactly whether every run of a machine keeps to each property.
///
/// ```
/// use nerode::job::{self, CheckSettings, Settings};
///
/// let mut settings = CheckSettings::default();
/// settings.set("never", "000")?.set("within", "tomita7")?;
/// let result = job::check("tomita4", &settings, &())?;
/// assert!(result.properties[0].holds);
/// assert_eq!(result.counterexample.as_deref(), Some("1 0 1 0"));
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn check(
    machine: impl Into<Input>,
    settings: &CheckSettings,
    monitor: &dyn Monitor,
) -> Result<CheckResult> {
    if settings.never.is_empty() && settings.always.is_empty() && settings.within.is_none() {
        let error = error!("there is no property to check");
        return Err(error.with_help("give --never, --always or --within"));
    }
    let context = Context::new(monitor);
    let options = settings.read.options()?;
    let machine = machine.into().machine(options, &context)?;
    let runs = Runs::new(machine, settings.assume_complete);
    let machine = &runs.machine;
    let progress = context.progress("checking");
    let mut properties = Vec::new();
    for (kind, quantifier, texts) in [
        (PropertyKind::Never, Quantifier::Never, &settings.never),
        (PropertyKind::Always, Quantifier::Always, &settings.always),
    ] {
        for text in texts {
            let placed = |error: Error| error.in_file(format!("--{kind} '{text}'"));
            let property = Property::new(&runs, text, quantifier, settings.allow_unknown);
            let property = property.map_err(placed)?;
            for doubt in &property.doubts {
                context.warn(placed(doubt.clone()));
            }
            let finding = property.decide(&progress).map_err(placed)?;
            properties.push(PropertyResult::new(kind, text.clone(), finding, machine));
        }
    }
    if let Some(other) = &settings.within {
        let finding = runs.within(&other.machine(options, &context)?, &progress)?;
        let (kind, name) = (PropertyKind::Within, other.to_string());
        properties.push(PropertyResult::new(kind, name, finding, machine));
    }
    if machine.kind() == Kind::Dfa && properties.iter().all(|property| property.holds) {
        let is_accepting = |&state: &_| machine.state_output(state) == 1;
        if !machine.access_words().reached().iter().any(is_accepting) {
            context.warn(error!(
                "the DFA accepts no word, so any property holds of it"
            ));
        }
    }
    let shortest = |word: fn(&PropertyResult) -> &Option<String>| {
        let with_word = properties.iter().filter(|it| word(it).is_some());
        word(with_word.min_by_key(|it| it.inputs.len())?).clone()
    };
    Ok(CheckResult {
        holds: properties.iter().all(|property| property.holds),
        counterexample: shortest(|property| &property.counterexample),
        undecided: shortest(|property| &property.undecided),
        properties,
        kind: machine.kind(),
    })
}
