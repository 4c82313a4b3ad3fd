//! Tests of a model that writes its answers, on pairs from a file or a rule.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::accuracy::Score;
use super::tally::{Tally, Verdict};
use super::truth::Truth;
use crate::context::Context;
use crate::error::{Result, error};
use crate::format::pairs::Pairs;
use crate::machine::Kind;
use crate::seq2seq::{Seen, Writer};
use crate::task::pairs::{PairSource, PairTask, Rule, parse_tokens};
use crate::task::text::TextExample;
use crate::tutor::{Problem, Split, TapeSupervision};
use crate::word::Word;

/// The draws after which a length is taken to have no input that is kept for tests.
const DRAWS_FOR_A_NEW_INPUT: usize = 200;

pub(super) struct PairTest<'a> {
    pub(super) model: &'a dyn Writer,
    trained: (usize, usize),
    /// What draws the pairs, unless they are a file's.
    rule: Option<Rule>,
    /// A file's pairs, by the length of their inputs.
    rows: BTreeMap<usize, Vec<TextExample>>,
}

impl<'a> PairTest<'a> {
    pub(super) fn new(
        model: &'a dyn Writer,
        trained: (usize, usize),
        task: &PairTask,
        context: &Context,
    ) -> Result<Self> {
        let mut test = Self {
            model,
            trained,
            rule: None,
            rows: BTreeMap::new(),
        };
        match &task.source {
            PairSource::Rule(rule) => test.rule = Some(rule.clone()),
            PairSource::File(pairs) => test.add_rows(pairs, &task.name, context)?,
        }
        Ok(test)
    }

    /// Takes each input once, and leaves out those that the model lists as seen. Makes a note of
    /// what is left out, and fails if that is all.
    fn add_rows(&mut self, pairs: &Pairs, name: &str, context: &Context) -> Result<()> {
        let lists_seen = matches!(self.model.seen(), Seen::Digests(_));
        let mut known = FxHashSet::default();
        let mut unknown = Vec::new();
        for (pair, (input, target)) in pairs.rows.iter().zip(pairs.iter()) {
            let mut example = TextExample::new(input, target, pair.input.len());
            if !known.insert(&pair.input) || (lists_seen && !self.is_new(&example)) {
                continue;
            }
            if let Some([tokens, _]) = self.model.own_tokens() {
                match parse_tokens(tokens, &example.prompt) {
                    Ok(input) => example.length = input.len(),
                    Err(error) => unknown.push(error),
                }
            } else if let Some(format) = self.model.prompt_format() {
                example.problem = format.parse(&example.prompt).ok();
                example.length = example
                    .problem
                    .as_ref()
                    .map_or(example.length, Problem::len);
            }
            self.rows.entry(example.length).or_default().push(example);
        }
        let (left, all) = (self.rows.values().flatten().count(), pairs.len());
        if left == 0 {
            let error = error!("training saw every input of {name}");
            return Err(error.with_help("name a file of other pairs with --task"));
        }
        if left < all {
            context.note_once(error!(
                "{name}: {left} of {all} pairs are tested; the rest are repeats, or were seen in \
                 training"
            ));
        }
        if let Some(first) = unknown.first() {
            context.warn(error!(
                "{name}: {} inputs count as wrong, since training never saw one of their tokens: \
                 {first}",
                unknown.len()
            ));
        }
        Ok(())
    }

    /// The lengths at which a file has pairs to test. Empty for a rule.
    pub(super) fn file_lengths(&self) -> Vec<usize> {
        self.rows.keys().copied().collect()
    }

    /// The language or the machine whose words the pairs are, if they are any.
    pub(super) fn truth(&self) -> Option<Truth<'_>> {
        match self.rule.as_ref()? {
            Rule::Machine(machine) => Some(Truth::Machine(machine)),
            Rule::ContextFree(language) => Some(Truth::ContextFree(language)),
            _ => None,
        }
    }

    pub(super) fn has_digits(&self) -> bool {
        self.rule.as_ref().is_some_and(Rule::has_digits)
    }

    fn is_trained_length(&self, length: usize) -> bool {
        (self.trained.0..=self.trained.1).contains(&length)
    }

    /// Whether it is certain that training did not see this input.
    fn is_new(&self, example: &TextExample) -> bool {
        let seen = self.model.seen();
        match self.model.own_tokens() {
            Some([tokens, _]) => {
                !parse_tokens(tokens, &example.prompt).is_ok_and(|it| seen.may_hold(tokens, &it))
            }
            None => example.problem.as_ref().is_none_or(|problem| {
                !self.is_trained_length(problem.len()) || !seen.may_hold_problem(problem)
            }),
        }
    }

    pub(super) fn test(&self, tally: Tally) -> Result<Score> {
        let length = tally.length;
        let mut limit = None;
        if let Some(format) = self.model.prompt_format() {
            Problem::check_length(length)?;
            limit = format.check_length(length).err().map(|it| it.to_string());
        }
        if let Some(reason) = limit.or_else(|| self.model.why_too_long(length, &[])) {
            return Ok(tally.beyond(reason));
        }
        if let Some(truth) = self.truth() {
            let source = truth.words(&tally)?;
            let example = |word: &Word| {
                let answer = truth.outputs().spell(truth.answer(&truth.labels(word)));
                TextExample::new(truth.alphabet().spell(word), answer, word.len())
            };
            return self.judge(tally, |size, tally| {
                Ok(source.draw(size, tally)?.iter().map(example).collect())
            });
        }
        match &self.rule {
            Some(rule) => self.on_new_pairs(rule, tally),
            None => {
                let Some(rows) = self.rows.get(&length) else {
                    return Ok(tally.beyond("the file has no new input of that length".into()));
                };
                let mut rows = rows.iter().cloned();
                self.judge(tally, |size, _| Ok(rows.by_ref().take(size).collect()))
            }
        }
    }

    /// Tests on pairs that training cannot have seen or, if the length has none, on any.
    fn on_new_pairs(&self, rule: &Rule, tally: Tally) -> Result<Score> {
        let length = tally.length;
        let alpha = tally.alpha.unwrap_or(TapeSupervision::default().alpha);
        let draw = rule.draw(length, alpha)?;
        let split = match self.model.seen() {
            Seen::Problems if self.is_trained_length(length) => Split::Test,
            _ => Split::Any,
        };
        let mut misses = 0;
        self.judge(tally, |size, tally| {
            let mut examples = Vec::new();
            while examples.len() < size {
                tally.progress.check()?;
                let example = draw(length, split, &mut tally.rng)?;
                if misses == DRAWS_FOR_A_NEW_INPUT {
                    examples.push(example);
                } else if self.is_new(&example) {
                    examples.push(example);
                    misses = 0;
                } else {
                    misses += 1;
                }
            }
            Ok(examples)
        })
    }

    /// Scores what `next` gives, a chunk at a time, until it or the count runs out.
    fn judge(
        &self,
        mut tally: Tally,
        mut next: impl FnMut(usize, &mut Tally) -> Result<Vec<TextExample>>,
    ) -> Result<Score> {
        let scores_end = matches!(&self.rule, Some(Rule::Algorithm(algorithm)) if algorithm.varies);
        let accepts = self.truth().is_some_and(|truth| truth.kind() == Kind::Dfa);
        let format = self.model.prompt_format();
        while let Some(size) = tally.next_chunk()? {
            let examples = next(size, &mut tally)?;
            if examples.is_empty() {
                break;
            }
            if let Some(reason) = self.model.why_too_long(tally.length, &examples) {
                return Ok(tally.beyond(reason));
            }
            let attempts = self.model.attempt(&examples, scores_end, tally.progress)?;
            for (attempt, example) in attempts.into_iter().zip(examples) {
                let verdict = Verdict {
                    length: example.length,
                    is_right: attempt.is_right,
                    token_share: attempt.token_share,
                    is_new: self.is_new(&example),
                    is_member: accepts.then(|| example.target == "1"),
                    ..Verdict::default()
                };
                let answer = format.and_then(|format| format.read(&example.target));
                let answer = answer.unwrap_or_else(|| example.target.clone().into_bytes());
                tally.add(answer, verdict, || {
                    [example.prompt, example.target, attempt.written]
                });
            }
        }
        Ok(tally.finish())
    }
}
