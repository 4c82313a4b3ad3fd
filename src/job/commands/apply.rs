//! `apply`: a model's or a machine's answers.

use std::sync::Arc;

use serde::Serialize;

use crate::any_machine::AnyMachine;
use crate::checkpoint::{Checkpoint, Seq2SeqModel};
use crate::context::Context;
use crate::error::{Result, ensure, error};
use crate::format::Parsed;
use crate::job::input::{Identity, Input, Object};
use crate::job::settings::{DeviceChoice, ReadSettings, settings};
use crate::monitor::Monitor;
use crate::network::Network;
use crate::task::Task;
use crate::train::Model;
use crate::transducer::Transducer;
use crate::tutor::{Controller, Environment, Level, Problem, Tutor};
use crate::word::Word;

/// How many lines are answered between two looks at the monitor.
const LINES_AT_ONCE: usize = 4096;

settings! {
    /// Settings for [`apply`].
    pub struct ApplySettings {
        /// On a tape, show each observation, action and place of the cursor; in a style, all that
        /// is written.
        trace: bool;
        /// For a machine, the task on whose tapes it runs.
        task: Option<Input>;
        /// How a machine's file is read.
        read: ReadSettings;
        /// auto, cpu, cuda, cuda:N or metal [default: auto].
        device: DeviceChoice => heading("General");
    }
}

/// The answer to one word or problem.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The word or problem, with spaces between its symbols.
    pub input: String,
    /// The last output or, from a Mealy machine, all of them. `None` if a controller went wrong, a
    /// difference is below zero, a transducer has no rule, or a model wrote no answer.
    pub output: Option<String>,
    /// On a tape: `Some`, holding the steps if the setting `trace` is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Option<Vec<Step>>>,
    /// In a style, all that the model wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub written: Option<String>,
    /// The output, spaced as the problem was.
    #[serde(skip)]
    pub(crate) as_typed: Option<String>,
}

/// One step of a controller on its tape.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The place of the cursor.
    pub cursor: usize,
    /// What the controller saw there.
    pub observation: String,
    /// What it did.
    pub action: String,
}

/// Answers each word or problem with a model or a machine. An error names its line, from 1.
///
/// ```
/// let answers = nerode::job::apply("add", &["786 + 467"], &Default::default(), &())?;
/// assert_eq!(answers[0].output.as_deref(), Some("1 2 5 3"));
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn apply(
    model_or_machine: impl Into<Input>,
    lines: &[impl AsRef<str>],
    settings: &ApplySettings,
    monitor: &dyn Monitor,
) -> Result<Vec<Answer>> {
    let mut answers = Vec::with_capacity(lines.len());
    apply_each(
        &model_or_machine.into(),
        lines,
        settings,
        monitor,
        |answer| {
            answers.push(answer);
            Ok(())
        },
    )?;
    Ok(answers)
}

/// Answers each word or problem, and hands each answer to `take` in place of keeping it.
pub fn apply_each(
    input: &Input,
    lines: &[impl AsRef<str>],
    settings: &ApplySettings,
    monitor: &dyn Monitor,
    mut take: impl FnMut(Answer) -> Result<()>,
) -> Result<()> {
    let responder = Responder::new(input, settings, monitor)?;
    let progress = responder.context.progress("answering");
    let mut answers = Vec::new();
    for (done, batch) in (0..)
        .step_by(LINES_AT_ONCE)
        .zip(lines.chunks(LINES_AT_ONCE))
    {
        progress.check()?;
        progress.status(format_args!("{done} of {}", lines.len()));
        let answered = responder.answer(batch, &mut answers);
        answered.map_err(|error| error.on_line(done + answers.len() + 1))?;
        for (mut answer, line) in answers.drain(..).zip(batch) {
            if let Some(trace) = answer.trace.as_mut().filter(|_| settings.trace) {
                let steps = trace.insert(Vec::new());
                responder.trace(line.as_ref(), |step, _| {
                    steps.push(step);
                    Ok(())
                })?;
            }
            take(answer)?;
        }
    }
    Ok(())
}

/// A model or a machine that is ready to answer, for lines that come a few at a time.
pub(crate) struct Responder<'a> {
    source: Answerer,
    /// Its tapes, if it is a controller.
    tapes: Option<Environment>,
    context: Context<'a>,
}

enum Answerer {
    Machine(AnyMachine),
    Network(Arc<Model>),
    Seq2Seq(Arc<Seq2SeqModel>),
}

impl<'a> Responder<'a> {
    pub(crate) fn new(
        input: &Input,
        settings: &ApplySettings,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        let context = Context::new(monitor);
        let options = settings.read.options()?;
        let (source, tapes) = match input.identify(Level::default(), options)? {
            Identity::WeightsFile(_) | Identity::Memory(Object::Checkpoint(_)) => {
                let is_given = settings.task.is_some();
                context.warn_of_ignored("--task", is_given, "on a model, which knows its tapes");
                match settings.device.load(input, &context)? {
                    Checkpoint::Model(model) => {
                        let mut tapes = Environment::of_network(model.network());
                        let record = model.training.as_ref();
                        if let Some(tutor) = record.and_then(|record| record.machine.as_ref()) {
                            tapes = tapes.map(|tapes| tapes.with_sign_of(&tutor.0));
                        }
                        (Answerer::Network(model), tapes)
                    }
                    Checkpoint::Seq2Seq(model) => (Answerer::Seq2Seq(model), None),
                }
            }
            identity => {
                settings.device.require_cpu(&context)?;
                let (machine, tapes) = machine_and_tapes(input, identity, settings, &context)?;
                (Answerer::Machine(machine), tapes)
            }
        };
        let is_plain = !matches!(source, Answerer::Seq2Seq(_)) && tapes.is_none();
        ensure!(
            !(settings.trace && is_plain),
            "--trace shows a controller on its tape, and {input} is none"
        );
        Ok(Self {
            source,
            tapes,
            context,
        })
    }

    /// The machine, unless it is a model that answers.
    pub(super) fn machine(&self) -> Option<&AnyMachine> {
        match &self.source {
            Answerer::Machine(machine) => Some(machine),
            Answerer::Network(_) | Answerer::Seq2Seq(_) => None,
        }
    }

    /// The controller and its tapes, if it has any.
    pub(super) fn on_its_tapes(&self) -> Option<(Controller<'_>, &Environment)> {
        Some((self.source.controller()?, self.tapes.as_ref()?))
    }

    /// Plays the problem on `line` again, and hands `take` each step as it comes, with a function
    /// that draws the tapes. An episode may have far more steps than memory would hold.
    pub(crate) fn trace(
        &self,
        line: &str,
        mut take: impl FnMut(Step, &dyn Fn() -> String) -> Result<()>,
    ) -> Result<()> {
        let Some((controller, tape)) = self.on_its_tapes() else {
            return Ok(());
        };
        let (observations, actions) = controller.alphabets();
        let progress = self.context.progress("answering");
        let mut taken = Ok(());
        tape.play(controller, &[tape.parse(line)?], &progress, |_, seen| {
            if taken.is_ok() {
                let step = Step {
                    cursor: seen.episode.cursor(),
                    observation: observations.name(seen.observation).to_owned(),
                    action: actions.name(seen.action).to_owned(),
                };
                taken = take(step, &|| seen.episode.picture());
            }
        })?;
        taken
    }

    /// Adds an answer, with no trace, for each line. If one cannot be read, those before it are
    /// still answered.
    pub(crate) fn answer(
        &self,
        lines: &[impl AsRef<str>],
        answers: &mut Vec<Answer>,
    ) -> Result<()> {
        let lines: Vec<&str> = lines.iter().map(AsRef::as_ref).collect();
        let controller = match &self.source {
            Answerer::Seq2Seq(model) => {
                let progress = self.context.progress("answering");
                return model.complete(&lines, &progress, |completion| {
                    answers.push(Answer {
                        input: completion.input,
                        output: completion.output,
                        trace: None,
                        as_typed: completion.as_typed,
                        written: Some(completion.written),
                    });
                });
            }
            Answerer::Machine(AnyMachine::Transducer(transducer)) => {
                let (words, fault) = parse_each(&lines, |line| transducer.parse_typed(line));
                let answer = |(word, line): (&Word, &&str)| self.transduce(transducer, word, line);
                answers.extend(words.iter().zip(&lines).map(answer));
                return fault;
            }
            Answerer::Machine(AnyMachine::Pushdown(pushdown)) => {
                let (words, fault) = parse_each(&lines, |line| pushdown.alphabet().parse(line));
                answers.extend(words.iter().map(|word| Answer {
                    input: pushdown.alphabet().spell(word),
                    output: Some(u8::from(pushdown.accepts(word)).to_string()),
                    ..Answer::default()
                }));
                return fault;
            }
            other => other.controller().expect("all others are controllers"),
        };
        let Some(tape) = &self.tapes else {
            let (words, fault) = parse_each(&lines, |line| controller.alphabets().0.parse(line));
            answers.extend(on_words(controller, &words));
            return fault;
        };
        let (problems, fault) = parse_each(&lines, |line| tape.parse(line));
        answers.extend(self.on_tape(controller, tape, &problems, &lines)?);
        fault
    }

    fn transduce(&self, transducer: &Transducer, word: &Word, line: &str) -> Answer {
        let warn = |&stuck: &_| self.context.warn(transducer.explain(stuck));
        let answer = transducer.run(word).inspect_err(warn).ok();
        Answer {
            input: transducer.alphabet().spell(word),
            output: answer.as_ref().map(|it| transducer.symbols.spell(it)),
            as_typed: answer.map(|it| transducer.spell_like(&it, line)),
            ..Answer::default()
        }
    }

    fn on_tape(
        &self,
        controller: Controller,
        tape: &Environment,
        problems: &[Problem],
        lines: &[&str],
    ) -> Result<Vec<Answer>> {
        let progress = self.context.progress("answering");
        let results = tape.answers(controller, problems, &progress)?;
        let mut answers = Vec::new();
        for (index, result) in results.into_iter().enumerate() {
            let problem = &problems[index];
            if let Err(failure) = &result {
                self.context.warn(failure.clone());
            }
            let is_below_zero = tape.is_below_zero(problem);
            if is_below_zero {
                let warning =
                    error!("the first number is the smaller, and a tape has no minus sign");
                self.context
                    .warn(warning.with_help("swap the two, and negate the answer"));
            }
            let digits = result.as_ref().ok().filter(|_| !is_below_zero);
            let spelled = |gap| digits.map(|digits| tape.spell_answer(problem, digits, gap));
            answers.push(Answer {
                input: tape.spell(problem, " "),
                output: spelled(" "),
                trace: Some(None),
                written: None,
                as_typed: spelled(tape.gap_in(lines[index])),
            });
        }
        Ok(answers)
    }
}

impl Answerer {
    fn controller(&self) -> Option<Controller<'_>> {
        match self {
            Self::Machine(AnyMachine::Finite(machine)) => Some(Controller::Machine(machine)),
            Self::Network(model) => Some(Controller::Network(model.network())),
            Self::Seq2Seq(_) | Self::Machine(_) => None,
        }
    }
}

/// The machine that `input` gives and, if it is a controller, its tapes.
fn machine_and_tapes(
    input: &Input,
    identity: Identity,
    settings: &ApplySettings,
    context: &Context,
) -> Result<(AnyMachine, Option<Environment>)> {
    let on_its_tapes = |tutor: Tutor| {
        tutor.check_given()?;
        Ok((tutor.machine.into(), Some(tutor.environment)))
    };
    if let (Identity::BuiltIn(Task::Tutor(tutor)) | Identity::Tutor(tutor), None) =
        (identity, &settings.task)
    {
        return on_its_tapes(*tutor);
    }
    let machine = match input.parsed(settings.read.options()?)? {
        Parsed::Other(other @ (AnyMachine::Transducer(_) | AnyMachine::Pushdown(_)), _) => {
            let place = format_args!("on a {}", other.class().noun());
            context.warn_of_ignored("--task", settings.task.is_some(), place);
            return Ok((other, None));
        }
        parsed => input.finite(parsed, context)?.machine,
    };
    if let Some(task) = &settings.task {
        let Task::Tutor(tutor) = task.task(Level::default(), None, context)? else {
            return Err(error!("--task names a task on a tape, and {task} is none"));
        };
        let taught = tutor.with_machine(&machine);
        return on_its_tapes(taught.map_err(|error| error.in_file(input.place()))?);
    }
    let Ok(tapes) = Environment::of(machine.alphabet(), machine.outputs()) else {
        return Ok((machine.into(), None));
    };
    let machine = machine.widened(&tapes.inputs)?;
    let tapes = tapes.with_sign_of(&machine);
    Ok((machine.into(), Some(tapes)))
}

/// What the lines say, up to the first that cannot be read; and why that cannot.
fn parse_each<T>(lines: &[&str], parse: impl Fn(&str) -> Result<T>) -> (Vec<T>, Result<()>) {
    let mut parsed = Vec::with_capacity(lines.len());
    for line in lines {
        match parse(line) {
            Ok(item) => parsed.push(item),
            Err(error) => return (parsed, Err(error)),
        }
    }
    (parsed, Ok(()))
}

fn on_words(controller: Controller, words: &[Word]) -> impl Iterator<Item = Answer> {
    let (inputs, outputs) = controller.alphabets();
    let texts: Vec<String> = match controller {
        Controller::Machine(machine) => words.iter().map(|word| machine.answer(word)).collect(),
        Controller::Network(network) => {
            let traces = network_outputs(network, words);
            traces.iter().map(|trace| outputs.spell(trace)).collect()
        }
    };
    words.iter().zip(texts).map(|(word, text)| Answer {
        input: inputs.spell(word),
        output: Some(text),
        ..Answer::default()
    })
}

/// The last output on each word or, from a network that acts as a Mealy machine, all of them.
fn network_outputs(network: &Network, words: &[Word]) -> Vec<Word> {
    let is_mealy = network.protocol().is_some();
    let mut traces = vec![Word::new(); words.len()];
    network.scan(words, |index, read, runner, lane| {
        let is_wanted = if is_mealy {
            read > 0
        } else {
            read == words[index].len()
        };
        if is_wanted {
            traces[index].push(runner.output(lane));
        }
    });
    traces
}
