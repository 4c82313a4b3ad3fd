//! `generate`: examples of a task.

mod sessions;

use std::ops::RangeInclusive;

use rand::RngExt;
use serde::Serialize;

use crate::context::Context;
use crate::dataset::Labels;
use crate::error::{Result, ensure, error};
use crate::job::input::Input;
use crate::job::settings::{
    LONGEST_WORD, StyleSettings, TaskSettings, check_ranges, lengths_for, settings,
};
use crate::machine::{Kind, RandomWords};
use crate::monitor::Monitor;
use crate::probabilistic::ProbabilisticAutomaton;
use crate::random::stream;
use crate::task::context_free::LONGEST;
use crate::task::text::{Markers, Operation, Style};
use crate::task::{ContextFree, Task};
use crate::tutor::{Level, Split, TapeSupervision};

settings! {
    /// Settings for [`generate`].
    pub struct GenerateSettings {
        /// How many examples.
        count: usize = 20;
        /// A regex, in place of a task.
        task: TaskSettings;
        /// Symbols in a word, or digits in the longer operand, both ends included [default: 0..20,
        /// or longer if the machine needs it; on a tape the task's own, or 1..5].
        length: Option<RangeInclusive<usize>> => heading("Task"), range(0, LONGEST_WORD);
        /// For context-free rules, draw words by their depth of nesting, and not by their length.
        depth: Option<RangeInclusive<usize>> => heading("Task"), range(0, LONGEST as u32);
        /// Draw a machine's words as --recipe ordinary does, with the label of each prefix, or of
        /// the word alone.
        labels: Option<Labels> => heading("Task");
        /// How problems are written.
        examples: StyleSettings;
        /// The chance that a digit repeats the last; 0.1 is uniform.
        alpha: f64 = TapeSupervision::default().alpha => heading("Tapes"), range(0, 1);
        /// The same seed gives the same result.
        seed: u64 => heading("General");
    }
}

/// A word and its label, or a problem and its answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Example {
    /// With spaces between its symbols; tabs in a session, if any event holds a space or a comma.
    pub input: String,
    /// What is right for it.
    #[serde(flatten)]
    pub label: Label,
}

/// What an [`Example`] is labelled with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Label {
    /// 1 if the word is in the language, and otherwise 0.
    #[serde(rename = "label")]
    Member(u8),
    /// The last output of a Moore machine.
    #[serde(rename = "label")]
    Class(String),
    /// All the outputs of a Mealy machine, or the answer to a problem.
    #[serde(rename = "target")]
    Target(String),
    /// The label after each symbol.
    #[serde(rename = "labels")]
    Prefixes(Vec<String>),
    /// No label: the input is a session that a probabilistic automaton drew, and has these events.
    #[serde(rename = "events")]
    Events(Vec<String>),
}

/// Draws examples: labelled words, balanced and with near misses; problems and their answers; or
/// the sessions of a probabilistic automaton.
pub fn generate(
    task: impl Into<Input>,
    settings: &GenerateSettings,
    monitor: &dyn Monitor,
) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    generate_each(&task.into(), settings, monitor, |example| {
        examples.push(example);
        Ok(())
    })?;
    Ok(examples)
}

/// Draws what [`generate`] does, and hands `take` one example at a time, in constant memory.
pub fn generate_each(
    input: &Input,
    settings: &GenerateSettings,
    monitor: &dyn Monitor,
    mut take: impl FnMut(Example) -> Result<()>,
) -> Result<()> {
    check_ranges(settings)?;
    let context = Context::new(monitor);
    let &GenerateSettings {
        count, alpha, seed, ..
    } = settings;
    let input = &input.rereadable()?;
    if let (None, Ok(automaton)) = (&settings.task.regex, input.automaton()) {
        return sessions(input, &automaton, settings, &context, take);
    }
    let task = settings.task.task(input, Level::default(), &context)?;
    let lengths = lengths_for(&task, &settings.length)?;
    let is_idle = !matches!(task, Task::Tutor(_)) && settings.is_given("alpha");
    context.warn_of_ignored("--alpha", is_idle, "on a task that has no digits");
    let progress = context.progress(task.name());
    let mut take = |input, label| {
        progress.check()?;
        take(Example { input, label })
    };

    // Any other task's own examples are already an input and its answer.
    let is_own = |&style: &Style| match style {
        _ if settings.examples.markers.unwrap_or_default() != Markers::None => false,
        Style::Plain => Operation::of(&task).is_err(),
        _ => style == Style::Tutor,
    };
    let style = settings.examples.style().filter(|style| !is_own(style));
    if let Some(labels) = settings.labels {
        ensure!(
            matches!(labels, Labels::Prefix | Labels::Word),
            "generate gives --labels prefix or word"
        );
    }
    ensure!(
        settings.depth.is_none() || task.context_free().is_some(),
        "--depth is for a task with context-free rules"
    );
    if let Some(labels) = settings.labels.filter(|_| task.context_free().is_none()) {
        ensure!(style.is_none(), "--labels is not for a written style");
        return random_words(&task, labels, lengths, settings, take);
    }
    if let Some(style) = style {
        let format = settings.examples.prompt_format(&task, style)?;
        format.check_lengths(lengths.clone().into_inner())?;
        let mut rng = stream(seed, "generate");
        for _ in 0..count {
            let length = rng.random_range(lengths.clone());
            let problem = format.draw(length, alpha, Split::Any, &mut rng);
            let example = format.write(problem, &mut rng);
            take(example.prompt, Label::Target(example.target))?;
        }
        return Ok(());
    }
    match &task {
        Task::Grammar(grammar) => grammar.generate_each(count, lengths, seed, |word, accepts| {
            let input = grammar.machine().alphabet().spell(&word);
            take(input, Label::Member(accepts.into()))
        }),
        Task::ContextFree(language) => context_free_words(language, lengths, settings, take),
        Task::Transducer(transducer) => {
            let label = match task.kind() {
                Kind::Mealy => Label::Target,
                _ => Label::Class,
            };
            transducer.generate_each(count, lengths, seed, |input, text| take(input, label(text)))
        }
        Task::Tutor(tutor) => tutor.generate_each(count, lengths, alpha, seed, |input, answer| {
            take(input, Label::Target(answer))
        }),
        Task::Data(data) => {
            let error = error!(
                "{} holds examples, and no rule by which to make more",
                data.name
            );
            Err(error.with_help("generate from the machine that `nerode learn` finds"))
        }
    }
}

/// Words that are drawn as tests draw them.
fn random_words(
    task: &Task,
    labels: Labels,
    lengths: RangeInclusive<usize>,
    settings: &GenerateSettings,
    mut take: impl FnMut(String, Label) -> Result<()>,
) -> Result<()> {
    /// A multiple of four keeps an acceptor's labels and near misses balanced.
    const AT_ONCE: usize = 4;
    let Some(machine) = task.regular() else {
        return Err(error!(
            "--labels is for a grammar or a machine, and {} is none",
            task.name()
        ));
    };
    let random = RandomWords::new(machine, *lengths.end())?;
    let mut rng = stream(settings.seed, "generate");
    let chunks = std::iter::repeat_with(|| random.draw(AT_ONCE, lengths.clone(), &mut rng));
    let name = |output| machine.outputs().name(output).to_owned();
    for word in chunks.flatten().take(settings.count) {
        let label = match machine.kind() {
            _ if labels == Labels::Prefix => {
                Label::Prefixes(machine.trace(&word).map(name).collect())
            }
            Kind::Dfa => Label::Member(machine.label(&word) as u8),
            Kind::Moore => Label::Class(machine.answer(&word)),
            Kind::Mealy => Label::Target(machine.answer(&word)),
        };
        take(machine.alphabet().spell(&word), label)?;
    }
    Ok(())
}

fn context_free_words(
    language: &ContextFree,
    lengths: RangeInclusive<usize>,
    settings: &GenerateSettings,
    mut take: impl FnMut(String, Label) -> Result<()>,
) -> Result<()> {
    /// The depths that are tried for one word.
    const TRIES: usize = 20;
    ensure!(
        settings.depth.is_none() || settings.length.is_none(),
        "give --length or --depth, not both"
    );
    let sampler = language.sampler(*lengths.end())?;
    let nester = language.nester()?;
    let mut rng = stream(settings.seed, "generate");
    for index in 0..settings.count {
        let (word, is_member) = match &settings.depth {
            Some(depths) => {
                let draw = |_| nester.word(index, rng.random_range(depths.clone()), &mut rng);
                let none = || error!("{} has no word of that depth", language.name());
                (0..TRIES).find_map(draw).ok_or_else(none)?
            }
            None => {
                sampler.check(&lengths)?;
                sampler.word(index, &lengths, &mut rng)
            }
        };
        let label = match settings.labels {
            Some(Labels::Prefix) => Label::Prefixes(
                language.labels(&word)[1..]
                    .iter()
                    .map(u32::to_string)
                    .collect(),
            ),
            _ => Label::Member(is_member.into()),
        };
        take(language.alphabet().spell(&word), label)?;
    }
    Ok(())
}

fn sessions(
    input: &Input,
    automaton: &ProbabilisticAutomaton,
    settings: &GenerateSettings,
    context: &Context,
    mut take: impl FnMut(Example) -> Result<()>,
) -> Result<()> {
    ensure!(
        settings.labels.is_none(),
        "a probabilistic automaton's sessions have no --labels"
    );
    let names = automaton.alphabet();
    let progress = context.progress(input);
    let mut rng = stream(settings.seed, "generate");
    // So that the lines can be read as a log again.
    let has_marks = names
        .names()
        .iter()
        .any(|name| name.contains([' ', ',', ';']));
    let joint = if has_marks { "\t" } else { " " };
    for _ in 0..settings.count {
        let lengths = settings.length.as_ref();
        let session = sessions::draw(automaton, lengths, &mut rng, &progress)?;
        let events = Vec::from_iter(session.iter().map(|&event| names.name(event).to_owned()));
        take(Example {
            input: events.join(joint),
            label: Label::Events(events),
        })?;
    }
    Ok(())
}
