//! A pretrained model that is shown examples, and then writes greedily.

use std::collections::VecDeque;

use super::files::Files;
use super::language_model::{LanguageModel, failed};
use super::text::Text;
use crate::error::Result;
use crate::monitor::Progress;
use crate::random::stream;
use crate::seq2seq::{Attempt, Prompting, Seen, Writer};
use crate::task::text::{Operation, PromptFormat, TextExample};
use crate::tutor::Split;

/// A bound on the memory that attention takes, whatever a model could represent.
const MOST_TOKENS: usize = 4096;
/// A batch holds up to this many problems, and about this many tokens.
const BATCH_PROBLEMS: usize = 50;
const BATCH_TOKENS: usize = 1 << 14;
/// The most pieces into which a tokenizer is expected to cut one of our tokens, on average.
const PIECES: usize = 3;

impl Prompting {
    /// The examples in the prompt. Their lengths rise evenly to the longest.
    fn examples(&self) -> impl Iterator<Item = TextExample> {
        let (shortest, longest) = self.lengths;
        let mut rng = stream(self.seed, "examples");
        (1..=self.shots).flat_map(move |shot| {
            let length = shortest + (longest - shortest) * shot / self.shots;
            self.prompt_format
                .examples(1, (length, length), 0.1, Split::Training, &mut rng)
        })
    }
}

pub(crate) struct Prompted {
    pub(super) model: Box<dyn LanguageModel>,
    pub(super) text: Text,
    pub(super) prompt_format: PromptFormat,
    /// What comes before every question.
    pub(super) preamble: String,
    pub(super) seen: Seen,
}

impl Prompted {
    pub(crate) fn new(prompting: &Prompting, progress: &Progress) -> Result<Self> {
        let files = Files {
            model: &prompting.lm,
            progress,
        };
        let prompt_format = prompting.prompt_format;
        files.config()?;
        let (text, _) = files.text()?;
        text.check(&prompt_format)?;
        let instruction = match prompt_format.operation {
            Operation::Copy => "Copy the digits.",
            Operation::Reverse => "Reverse the digits.",
            Operation::Add => "Add the numbers.",
        };
        let shots = prompting
            .examples()
            .map(|example| format!("{} {}\n", asked(&example.prompt), example.target));
        let preamble = format!("{instruction}\n{}", shots.collect::<String>());
        Ok(Self {
            model: files.model(prompting.device)?,
            text,
            prompt_format,
            preamble,
            seen: Seen::Problems,
        })
    }

    pub(crate) fn as_writer(&self) -> &dyn Writer {
        self
    }

    pub(super) fn tokens(&self, prompt: &str) -> Result<Vec<u32>> {
        let text = format!("{}{}", self.preamble, asked(prompt));
        Ok([self.text.opening()?, self.text.encode(&text)?].concat())
    }

    fn generate(
        &self,
        examples: &[TextExample],
        prompts: &[Vec<u32>],
        progress: &Progress,
    ) -> Result<Vec<String>> {
        let (mut stepper, unfed) = self.model.begin(prompts).map_err(failed)?;
        // A lane is finished when it has nothing left to be fed.
        let mut unfed: Vec<VecDeque<u32>> = unfed.into_iter().map(Into::into).collect();
        let mut written = vec![Vec::new(); examples.len()];
        let allowances = Vec::from_iter(examples.iter().map(TextExample::allowance));
        while unfed.iter().any(|tokens| !tokens.is_empty()) {
            progress.check()?;
            let fed: Vec<Option<u32>> = unfed.iter_mut().map(VecDeque::pop_front).collect();
            let logits = stepper.logits(
                &fed.iter()
                    .map(|token| vec![token.unwrap_or(0)])
                    .collect::<Vec<_>>(),
            );
            let choices = logits
                .and_then(|logits| logits.squeeze(1)?.argmax(1)?.to_vec1::<u32>())
                .map_err(failed)?;
            for (lane, choice) in choices.into_iter().enumerate() {
                let unfed = &mut unfed[lane];
                let written = &mut written[lane];
                let room = (PIECES * allowances[lane])
                    .min(self.model.most_tokens().saturating_sub(prompts[lane].len()));
                if fed[lane].is_none()
                    || !unfed.is_empty()
                    || self.model.is_end(choice)
                    || written.len() >= room
                {
                    continue;
                }
                written.push(choice);
                let text = self.text.decode(written)?;
                if !text.trim_start().contains('\n') {
                    let reply = self
                        .prompt_format
                        .reply(&text)
                        .map(|reply| self.text.encode(&format!(" {reply}")));
                    let reply = reply.transpose()?.unwrap_or_default();
                    written.extend(&reply);
                    unfed.extend([choice].into_iter().chain(reply));
                }
            }
        }
        let first_line = |tokens: &Vec<u32>| {
            let text = self.text.decode(tokens)?;
            Ok(text.trim().lines().next().unwrap_or_default().to_owned())
        };
        written.iter().map(first_line).collect()
    }
}

fn asked(prompt: &str) -> String {
    format!("Question: {prompt}\nAnswer:")
}

impl Writer for Prompted {
    fn prompt_format(&self) -> Option<&PromptFormat> {
        Some(&self.prompt_format)
    }

    fn seen(&self) -> &Seen {
        &self.seen
    }

    fn usual_count(&self) -> usize {
        BATCH_PROBLEMS
    }

    fn why_too_long(&self, length: usize, _: &[TextExample]) -> Option<String> {
        let TextExample { prompt, target, .. } = self.prompt_format.longest(length);
        let needed = self.tokens(&prompt).ok()?.len() + self.text.encode(&target).ok()?.len();
        let most = self.model.most_tokens().min(MOST_TOKENS);
        (needed > most)
            .then(|| format!("it reads at most {most} tokens, and these problems take {needed}"))
    }

    fn attempt(
        &self,
        examples: &[TextExample],
        _: bool,
        progress: &Progress,
    ) -> Result<Vec<Attempt>> {
        let prompts = examples.iter().map(|example| self.tokens(&example.prompt));
        let prompts = prompts.collect::<Result<Vec<_>>>()?;
        let tokens = |(prompt, example): (&Vec<u32>, &TextExample)| {
            prompt.len() + PIECES * example.allowance()
        };
        let longest = prompts.iter().zip(examples).map(tokens).max();
        let size = (BATCH_TOKENS / longest.unwrap_or(1)).clamp(1, BATCH_PROBLEMS);
        let mut attempts = Vec::new();
        for (examples, prompts) in examples.chunks(size).zip(prompts.chunks(size)) {
            let written = self.generate(examples, prompts, progress)?.into_iter();
            let judge =
                |(written, example)| Attempt::in_style(&self.prompt_format, written, example);
            attempts.extend(written.zip(examples).map(judge));
        }
        Ok(attempts)
    }
}
