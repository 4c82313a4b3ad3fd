//! A transducer learned from pairs, and how a file of pairs is told from one of labelled words.

use std::time::Instant;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::context::Context;
use crate::error::{Error, Result, error};
use crate::evaluate::mistakes;
use crate::format::pairs::{Pair, Pairs};
use crate::format::words::Words;
use crate::format::{Contents, ReadOptions};
use crate::job::input::{Identity, Input, Object};
use crate::job::settings::settings;
use crate::learn::transducer::{Learned, TransducerConfig};
use crate::machine::Kind;
use crate::sample::Sample;
use crate::tape::Level;
use crate::transducer::Transducer;
use crate::word::Alphabet;

/// How many inputs are offered for the holes.
const OPEN_INPUTS: usize = 20;

settings! {
    /// How a transducer is learned from pairs.
    pub struct PairSettings under "From pairs" {
        /// Learn every rule from the pairs, and try no arithmetic formula.
        no_arithmetic: bool;
    }
}

/// How a transducer fits the pairs that it was learned from.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct PairReport {
    /// The rows in the data.
    pub pairs: usize,
    /// How the machine reads and writes, such as "one pass from the right".
    pub shape: String,
    /// Its number of rules.
    pub rules: usize,
    /// Whether its rules come from a formula, which is knowledge that the pairs did not give.
    pub arithmetic: bool,
    /// That formula, in words.
    pub formula: Option<String>,
    /// The description length of the machine and of the pairs that it gets wrong.
    pub bits: f64,
    /// The rows on which it is wrong, in order: lines of a file, or counted from 1.
    pub suspect_lines: Vec<usize>,
    /// The rules that an input like those of the pairs can need, and that no pair supports.
    pub holes: usize,
    /// Inputs whose answers would settle holes, the shortest first: one for each, up to 20.
    pub open_inputs: Vec<String>,
    /// The pairs in the setting `test`.
    pub test_pairs: Option<usize>,
    /// The share of them that it gets right.
    pub test_accuracy: Option<f64>,
    /// The time of the search.
    pub seconds: f64,
}

/// What the data of `learn` turn out to be.
pub(super) enum Data {
    Words(Box<Words>),
    Pairs(Box<(Transducer, PairReport)>),
}

pub(super) struct Request<'a> {
    pub(super) settings: &'a PairSettings,
    /// Whether the user has said that the rows are pairs.
    pub(super) are_pairs: bool,
    pub(super) options: ReadOptions<'a>,
    pub(super) test: Option<&'a Input>,
    pub(super) seed: u64,
}

impl Request<'_> {
    /// Reads `data` and, if they are pairs, learns from them. `check` is called before any search.
    /// `None` if the data are neither text nor pairs.
    pub(super) fn read(
        &self,
        data: &Input,
        check: impl Fn() -> Result<()>,
        context: &Context,
    ) -> Result<Option<Data>> {
        let learn = |pairs: &Pairs| {
            check().map_err(|error| with_other_readings(error, pairs))?;
            context.note_all(&pairs.notes, data.place());
            let started = Instant::now();
            let learned = self.search(pairs, context);
            let learned =
                learned.map_err(|error| with_other_readings(error, pairs).in_file(data.place()))?;
            self.report(learned, pairs, started, context).map(Some)
        };
        let words = match data.identify(Level::default(), self.options) {
            Ok(Identity::Memory(Object::Pairs(pairs))) => return learn(pairs),
            Ok(Identity::Text) => match data.contents(self.options, None) {
                Ok((_, Contents::Pairs(pairs))) => return learn(&pairs),
                Ok((_, Contents::Words(words))) => Some(words),
                Ok((_, Contents::Machine(_))) | Err(_) => None,
            },
            Ok(Identity::Memory(Object::Sample(sample))) if self.are_pairs => {
                return learn(&Pairs::of_sample(sample));
            }
            _ if self.are_pairs => None,
            _ => return Ok(None),
        };
        if self.are_pairs {
            return learn(&*data.read_pairs()?);
        }
        let sample = words.as_ref().map(|words| &words.sample);
        if let Some(traces) = sample.filter(|sample| sample.kind == Kind::Mealy) {
            if let Some(found) = self.in_place_of_traces(traces, context)? {
                check()?;
                let note = error!("the rows are read as pairs, and not as traces");
                context.note(
                    note.with_help("for a Mealy machine, pass --kind mealy")
                        .in_file(data.place()),
                );
                return Ok(Some(found));
            }
        } else if sample.is_none_or(|it| it.kind == Kind::Moore && it.outputs.len() > 4)
            && let Ok(pairs) = data.read_pairs()
            && are_written(&pairs)
        {
            return learn(&pairs);
        }
        Ok(words.map(Data::Words))
    }

    /// Answers as long as their inputs are read as traces. They are pairs after all if they
    /// contradict each other as traces and a transducer fits them, or if they are too few to fill
    /// a table over their digits and a formula fits them.
    fn in_place_of_traces(&self, traces: &Sample, context: &Context) -> Result<Option<Data>> {
        let are_digits = |it: &Alphabet| it.names().iter().all(|name| name.parse::<u8>().is_ok());
        let digits = traces.inputs.len();
        let are_few = digits > 2
            && traces.rows.len() < 20 * digits * digits
            && are_digits(&traces.inputs)
            && are_digits(&traces.outputs)
            && !self.settings.no_arithmetic;
        let contradict = traces.check_consistent().is_err();
        if !contradict && !are_few {
            return Ok(None);
        }
        let (pairs, started) = (Pairs::of_sample(traces), Instant::now());
        let learned = self.search(&pairs, context).ok();
        context.progress("learning").check()?;
        let learned = learned.filter(|it| contradict || it.transducer.formula().is_some());
        learned
            .map(|it| self.report(it, &pairs, started, context))
            .transpose()
    }

    fn search(&self, pairs: &Pairs, context: &Context) -> Result<Learned> {
        let config = TransducerConfig {
            arithmetic: !self.settings.no_arithmetic,
            seed: self.seed,
        };
        let words = pairs.rows.iter().map(|it| (&it.input[..], &it.output[..]));
        config.learn(
            &pairs.inputs,
            &pairs.outputs,
            words,
            &context.progress("learning"),
        )
    }

    fn report(
        &self,
        learned: Learned,
        pairs: &Pairs,
        started: Instant,
        context: &Context,
    ) -> Result<Data> {
        let seconds = started.elapsed().as_secs_f64();
        let transducer = learned.transducer;
        let mut suspect_lines = Vec::from_iter(learned.wrong.iter().map(|&at| pairs.rows[at].line));
        suspect_lines.sort_unstable();
        let open = learned.holes.iter().take(OPEN_INPUTS);
        let score = |test: &Input| -> Result<(usize, f64)> {
            let (pairs, progress) = (test.pairs(context)?, context.progress("grading"));
            let wrong = mistakes::of_transducer(&transducer, &pairs, &progress)?.len();
            let count = pairs.rows.len();
            Ok((count, (count - wrong) as f64 / count as f64))
        };
        let test = self.test.map(score).transpose()?;
        let report = PairReport {
            pairs: pairs.len(),
            shape: transducer.shape(),
            rules: transducer.rule_count(),
            arithmetic: transducer.formula().is_some(),
            formula: transducer.formula().map(str::to_owned),
            bits: learned.bits,
            holes: learned.holes.len(),
            open_inputs: open.map(|input| transducer.spell_input(input)).collect(),
            test_pairs: test.map(|(count, _)| count),
            test_accuracy: test.map(|(_, share)| share),
            suspect_lines,
            seconds,
        };
        Ok(Data::Pairs(Box::new((transducer, report))))
    }
}

/// Adds to the help of `error` how to have the pairs read as classes or as traces.
fn with_other_readings(error: Error, pairs: &Pairs) -> Error {
    let Some(help) = error.help().map(str::to_owned) else {
        return error;
    };
    let mut rows = pairs.rows.iter();
    let traces = match rows.all(|pair| pair.input.len() == pair.output.len()) {
        true => "; if they are traces, --kind mealy",
        false => "",
    };
    error.with_help(format!(
        "{help}. If the answers are classes, pass --kind moore{traces}"
    ))
}

/// Whether the answers are strings to write, and not labels: they get longer as the inputs do, or
/// they are many and most of them differ.
fn are_written(pairs: &Pairs) -> bool {
    let mut rows = Vec::from_iter(&pairs.rows);
    rows.sort_by_key(|pair| pair.input.len());
    let (short, long) = (&rows[..rows.len() / 2], &rows[rows.len().div_ceil(2)..]);
    let symbols = |rows: &[&Pair]| rows.iter().map(|pair| pair.output.len()).sum::<usize>();
    let distinct = FxHashSet::from_iter(rows.iter().map(|pair| &pair.output)).len();
    let is_score = |name: &String| name == "." || name.parse::<u8>().is_ok();
    let are_scores =
        pairs.outputs.symbol(".").is_some() && pairs.outputs.names().iter().all(is_score);
    let grow = symbols(long) > symbols(short) + short.len();
    !are_scores && (grow && distinct > 2 || 2 * distinct > rows.len().max(16))
}
