//! A model of pairs, and what it is tested on.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::accuracy::Score;
use crate::context::Context;
use crate::error::{Result, error};
use crate::format::pairs::Pairs;
use crate::job::Input;
use crate::machine::Kind;
use crate::monitor::Progress;
use crate::random::Rng;
use crate::seq2seq::pairs::{PairModel, Seen, Written};
use crate::task::pairs::{Address, Draw, PairTask, Rule, Source};
use crate::tutor::{Level, TapeSupervision};
use crate::word::{Alphabet, Word, uncut};

/// The draws after which a length is taken to have no input that is kept for tests.
const DRAWS_FOR_A_NEW_INPUT: usize = 200;
/// About so many tokens are drawn and answered at a time, to bound memory.
const TOKENS_AT_ONCE: usize = 1 << 20;

pub(crate) struct PairTest<'a> {
    model: &'a PairModel,
    supply: Supply,
}

enum Supply {
    /// A file's pairs, by the length of their inputs.
    Rows(BTreeMap<usize, Vec<Case>>),
    Rule(Rule),
}

#[derive(Clone)]
struct Case {
    input: String,
    answer: String,
    /// The input in the model's tokens, unless it has one that the model does not know.
    word: Result<Word>,
    is_new: bool,
}

/// The task that `input` gives or, with none, the one that the model was trained on.
pub(crate) fn task_of(
    model: &PairModel,
    input: Option<&Input>,
    context: &Context,
) -> Result<PairTask> {
    let read = |input: &Input| match input.pair_task(true, context)? {
        Some(task) => Ok(task),
        None => input.plainly(input.task(Level::default(), None, context)?),
    };
    let metadata = &model.metadata;
    let help = "name the task or a file of pairs with --task";
    match (input, &metadata.address) {
        (Some(input), _) => read(input),
        (None, Some(Address::Name(name))) => {
            read(&name.as_str().into()).map_err(|error| error.with_help(help))
        }
        (None, Some(Address::Machine(machine))) => Ok(PairTask::of_machine(
            metadata.task.clone(),
            machine.0.clone(),
        )),
        (None, None) => Err(error!("this model does not know its task").with_help(help)),
    }
}

/// Another file may cut the same text into shorter tokens than the model's.
fn parse(tokens: &Alphabet, text: &str) -> Result<Word> {
    let joined = |error| tokens.parse(&uncut(text)).map_err(|_| error);
    tokens.parse(text).or_else(joined)
}

impl Case {
    fn new(model: &PairModel, (input, answer): (String, String)) -> Self {
        let tokens = &model.metadata.inputs;
        let word = parse(tokens, &input);
        let was_seen = |word: &Word| model.metadata.seen.may_hold(tokens, word);
        Self {
            is_new: !word.as_ref().is_ok_and(was_seen),
            input,
            answer,
            word,
        }
    }
}

impl<'a> PairTest<'a> {
    /// Makes a note of a file's pairs that are left out, and fails if all are.
    pub(crate) fn new(model: &'a PairModel, task: &PairTask, context: &Context) -> Result<Self> {
        let name = &task.name;
        let supply = match &task.source {
            Source::Rule(rule) => Supply::Rule(rule.clone()),
            Source::File(pairs) => {
                let rows = by_length(model, pairs);
                let cases = || rows.values().flatten();
                let (left, all) = (cases().count(), pairs.len());
                if left == 0 {
                    let error = error!("training saw every input of {name}");
                    return Err(error.with_help("name a file of other pairs with --task"));
                }
                if left < all {
                    context.note_once(error!(
                        "{name}: {left} of {all} pairs are tested; the rest are repeats, or were \
                         seen in training"
                    ));
                }
                let mut unknown = cases().filter_map(|case| case.word.as_ref().err());
                if let Some(first) = unknown.next() {
                    context.warn(error!(
                        "{name}: {} inputs count as wrong, since training never saw one \
                         of their tokens: {first}",
                        1 + unknown.count()
                    ));
                }
                Supply::Rows(rows)
            }
        };
        Ok(Self { model, supply })
    }

    /// The lengths at which a file has pairs to test.
    pub(crate) fn lengths(&self) -> Option<Vec<usize>> {
        match &self.supply {
            Supply::Rows(rows) => Some(rows.keys().copied().collect()),
            Supply::Rule(_) => None,
        }
    }

    pub(crate) fn has_digits(&self) -> bool {
        matches!(self.supply, Supply::Rule(Rule::Tutor(_)))
    }

    /// Adds up to `count` pairs of its length to `score`.
    pub(crate) fn run(
        &self,
        score: &mut Score,
        count: usize,
        rng: &mut Rng,
        progress: &Progress,
    ) -> Result<()> {
        let length = score.length;
        let mut tally = Tally::default();
        score.beyond = self.model.beyond(length, 0);
        score.held_out = true;
        match &self.supply {
            _ if score.beyond.is_some() => {}
            Supply::Rows(rows) => match rows.get(&length) {
                Some(rows) => {
                    self.judge(&rows[..count.min(rows.len())], score, &mut tally, progress)?
                }
                None => score.beyond = Some("the file has no new input of that length".to_owned()),
            },
            Supply::Rule(rule) => {
                let alpha = score.alpha.unwrap_or(TapeSupervision::default().alpha);
                let draw = rule.draw(length, alpha)?;
                let mut is_picky = matches!(self.model.metadata.seen, Seen::SplitUpTo(_));
                while score.count < count && score.beyond.is_none() {
                    let size = (TOKENS_AT_ONCE / (length + 1)).clamp(1, count - score.count);
                    let cases = (0..size).map(|_| {
                        progress.check()?;
                        self.drawn(&draw, length, &mut is_picky, rng)
                    });
                    let cases = cases.collect::<Result<Vec<_>>>()?;
                    self.judge(&cases, score, &mut tally, progress)?;
                }
            }
        }
        if let Some(reason) = score.beyond.take() {
            *score = Score::new(length, score.alpha);
            score.beyond = Some(reason);
            return Ok(());
        }
        score.token_accuracy = Some(tally.token_shares / score.count as f64);
        if matches!(&self.supply, Supply::Rule(Rule::Machine(own)) if own.kind() == Kind::Dfa) {
            let share = |(right, all): (usize, usize)| (all > 0).then(|| right as f64 / all as f64);
            [score.accuracy_rejected, score.accuracy_accepted] = tally.by_label.map(share);
        }
        Ok(())
    }

    /// While `is_picky`, a pair that training cannot have seen. It stops being so if none is found.
    fn drawn(
        &self,
        draw: &Draw,
        length: usize,
        is_picky: &mut bool,
        rng: &mut Rng,
    ) -> Result<Case> {
        for _ in 0..DRAWS_FOR_A_NEW_INPUT {
            let case = Case::new(self.model, draw(length, rng)?);
            if case.is_new || !*is_picky {
                return Ok(case);
            }
        }
        *is_picky = false;
        Ok(Case::new(self.model, draw(length, rng)?))
    }

    fn judge(
        &self,
        cases: &[Case],
        score: &mut Score,
        tally: &mut Tally,
        progress: &Progress,
    ) -> Result<()> {
        let Score { count, length, .. } = score;
        progress.status(format_args!("{count} inputs tested at length {length}"));
        let outputs = &self.model.metadata.outputs;
        let answers = cases.iter().map(|case| parse(outputs, &case.answer).ok());
        let answers = Vec::from_iter(answers);
        let questions = cases.iter().zip(&answers).filter_map(|(case, answer)| {
            let length = answer.as_ref().map_or(case.answer.len(), Vec::len);
            Some((case.word.as_deref().ok()?, length))
        });
        let beyond = |(input, answer): (&[_], _)| self.model.beyond(input.len(), answer);
        score.beyond = questions.clone().find_map(beyond);
        if score.beyond.is_some() {
            return Ok(());
        }
        let scores_end = matches!(&self.supply, Supply::Rule(Rule::Algorithm(own)) if own.varies);
        let mut attempts = self.model.attempt(questions.clone(), progress)?.into_iter();
        for (case, answer) in cases.iter().zip(&answers) {
            let written = case
                .word
                .as_ref()
                .map(|_| attempts.next().unwrap_or_default());
            let both = written.as_ref().ok().zip(answer.as_ref());
            let is_right = both.is_some_and(|(written, answer)| written.answer() == Some(answer));
            tally.token_shares += both.map_or(0.0, |(written, answer)| {
                written.share_right(answer, scores_end)
            });
            let (right, all) = &mut tally.by_label[usize::from(case.answer == "1")];
            *right += usize::from(is_right);
            *all += 1;
            score.held_out &= case.is_new;
            score.add(is_right, || {
                let output = match &written {
                    Ok(written) => shown(written, outputs),
                    Err(unknown) => format!("none: {unknown}"),
                };
                [case.input.clone(), case.answer.clone(), output]
            });
        }
        Ok(())
    }
}

#[derive(Default)]
struct Tally {
    /// The sum, over pairs, of the share of the answer's tokens that are right.
    token_shares: f64,
    /// For an acceptor's two labels, the words that are right and all the words.
    by_label: [(usize, usize); 2],
}

fn shown(written: &Written, outputs: &Alphabet) -> String {
    match written.answer() {
        Some(answer) => outputs.spell(answer),
        None => format!("{} …", outputs.spell(&written.tokens)),
    }
}

/// Each input once. A model that lists what it saw is not asked that again.
fn by_length(model: &PairModel, pairs: &Pairs) -> BTreeMap<usize, Vec<Case>> {
    let lists_seen = matches!(model.metadata.seen, Seen::Digests(_));
    let mut known = FxHashSet::default();
    let mut rows: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (pair, texts) in pairs.rows.iter().zip(pairs.iter()) {
        let case = Case::new(model, texts);
        if known.insert(&pair.input) && (case.is_new || !lists_seen) {
            let length = case.word.as_ref().map_or(pair.input.len(), Vec::len);
            rows.entry(length).or_default().push(case);
        }
    }
    rows
}
