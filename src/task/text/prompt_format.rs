//! How a problem is written as a prompt and a target, and how an answer is read back.

use serde::{Deserialize, Serialize};

use super::calls::{self, LINE_END};
use super::number::Number;
use super::steps;
use super::style::{Markers, Operation, Style};
use crate::choice::Choice;
use crate::error::{Result, ensure, ensure_limit, error};
use crate::random::{Rng, stream};
use crate::tutor::Problem;
use crate::word::Alphabet;

/// Ends a prompt.
pub(crate) const EQUALS: &str = "=";
const DIGITS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// A task and a way to write it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PromptFormat {
    #[serde(rename = "task")]
    pub(crate) operation: Operation,
    pub(crate) style: Style,
    pub(crate) markers: Markers,
    /// The most digits that the stock of names covers; names are drawn from all of it. With no such
    /// limit, they start at A.
    pub(crate) reach: Option<usize>,
}

/// An input and what a model is to write for it, with spaces between their tokens.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct TextExample {
    pub(crate) prompt: String,
    pub(crate) target: String,
    /// The digits in the longer operand, or else the input's tokens.
    pub(crate) length: usize,
    /// In a style, the problem that is written.
    pub(crate) problem: Option<Problem>,
}

impl PromptFormat {
    pub(crate) fn check(&self) -> Result<()> {
        let style = self.style.name();
        let task = self.operation.name();
        let fits = match self.style {
            Style::Plain => true,
            Style::Reference => self.operation != Operation::Copy,
            Style::Tutor => true,
            _ => self.operation == Operation::Add,
        };
        if !fits {
            return Err(
                error!("{task} is not written in the style {style}").with_help(
                    "plain suits every task, reference suits reverse, and all styles suit add",
                ),
            );
        }
        ensure!(
            self.markers == Markers::None
                || !matches!(
                    self.style,
                    Style::Reversed | Style::Reference | Style::Tutor
                ),
            "markers go with plain, scratchpad, fine and calls, not with {style}"
        );
        ensure!(
            self.style != Style::Tutor,
            "the tutor acts on a tape, and writes no text"
        );
        self.reach.map_or(Ok(()), |reach| self.check_length(reach))
    }

    /// Styles that repeat the result on every line grow with the square of the length.
    pub(crate) fn most_digits(&self) -> usize {
        match self.style {
            Style::Scratchpad | Style::Fine | Style::Calls => 1000,
            _ => 10_000,
        }
    }

    pub(crate) fn check_length(&self, length: usize) -> Result<()> {
        let most = self.most_digits();
        ensure_limit!(
            length <= most,
            "the style {} writes at most {most} digits, not {length}",
            self.style.name()
        );
        Problem::check_length(length)
    }

    pub(crate) fn check_lengths(&self, (shortest, longest): (usize, usize)) -> Result<()> {
        self.check_length(shortest)?;
        self.check_length(longest)
    }

    pub(crate) fn has_names(&self) -> bool {
        self.markers != Markers::None || self.style == Style::Reference
    }

    /// Why problems of this length cannot be written, if they cannot.
    pub(crate) fn beyond(&self, length: usize) -> Option<String> {
        let reach = self
            .reach
            .filter(|&reach| self.has_names() && length > reach)?;
        Some(format!("its marker names cover {reach} digits"))
    }

    /// Reads `786 + 467` or `93315`.
    pub(crate) fn parse(&self, text: &str) -> Result<Problem> {
        let text = text.trim_end().trim_end_matches('=');
        let mut problem = Problem::parse(0, self.operation.arity(), text, &['+'])?;
        if self.operation == Operation::Add {
            for operand in &mut problem.operands {
                let zeros = operand.iter().take_while(|&&digit| digit == 0).count();
                operand.drain(..zeros.min(operand.len() - 1));
            }
        }
        self.check_length(problem.len())?;
        Ok(problem)
    }

    /// `problem` must not be [`Self::beyond`] this format. `rng` picks the names.
    pub(crate) fn write(&self, problem: Problem, rng: &mut Rng) -> TextExample {
        let names = self.names(problem.len(), rng);
        let [first, second] =
            [problem.first(), problem.second()].map(|digits| Number::new(digits, &names));
        let columns = steps::columns(&first, &second, &names);
        let answer = match self.operation {
            Operation::Copy => first.clone(),
            Operation::Reverse => first.reversed(),
            Operation::Add => steps::total(&columns, &names),
        };
        let question = match self.operation {
            Operation::Add => format!("{first} + {second}"),
            _ => first.to_string(),
        };
        let (prompt, target) = match self.style {
            Style::Plain | Style::Tutor => (question, answer.to_string()),
            Style::Reversed => (steps::padded(&columns), answer.reversed().to_string()),
            Style::Scratchpad => (
                question,
                steps::scratchpad(&first, &second, &columns, &answer),
            ),
            Style::Fine => (question, steps::fine(&first, &second, &columns, &answer)),
            Style::Calls => (question, calls::write(&first, &second, &columns, &answer)),
            Style::Reference if self.operation == Operation::Add => {
                steps::referenced_sum(&columns, &names)
            }
            Style::Reference => steps::referenced_reversal(&first),
        };
        TextExample {
            prompt,
            target: target.split_whitespace().collect::<Vec<_>>().join(" "),
            length: problem.len(),
            problem: Some(problem),
        }
    }

    /// The final answer in what a model wrote, most significant digit first.
    pub(crate) fn read(&self, written: &str) -> Option<Vec<u8>> {
        let last = match self.style {
            Style::Scratchpad => written.rsplit_once("</scratch>")?.1,
            Style::Fine | Style::Calls | Style::Reference => written.rsplit_once("answer")?.1,
            Style::Plain | Style::Reversed | Style::Tutor => written,
        };
        // A pretrained model may run digits together, or leave no space after a name.
        let is_filler = |c: char| {
            c.is_whitespace() || (self.has_names() && (c.is_ascii_uppercase() || "[]".contains(c)))
        };
        let digits = last.chars().filter(|&c| !is_filler(c));
        let mut digits: Vec<u8> = digits
            .map(|c| Some(c.to_digit(10)? as u8))
            .collect::<Option<_>>()?;
        match (self.style, self.operation) {
            (Style::Reversed, _) => digits.reverse(),
            // The last carry is listed even if it is zero.
            (Style::Reference, Operation::Add) if digits.first() == Some(&0) => {
                digits.remove(0);
            }
            _ => {}
        }
        (!digits.is_empty()).then_some(digits)
    }

    /// What the runtime writes next, if `written` ends in a call.
    pub(crate) fn reply(&self, written: &str) -> Option<String> {
        (self.style == Style::Calls)
            .then(|| calls::execute(written))
            .flatten()
    }

    /// Each token of a target, with whether the model writes it, and not the runtime.
    pub(crate) fn authored<'a>(
        &self,
        tokens: impl Iterator<Item = &'a str>,
    ) -> impl Iterator<Item = (&'a str, bool)> {
        tokens.scan(true, |is_models, token| {
            let authored = *is_models;
            *is_models = token == LINE_END || (authored && token != calls::CLOSE);
            Some((token, authored))
        })
    }

    /// The longest example of this length.
    pub(crate) fn longest(&self, length: usize) -> TextExample {
        let nines = vec![9; length];
        let second = (self.operation == Operation::Add).then(|| nines.clone());
        let problem = Problem::decimal(0, nines, second.unwrap_or_default());
        self.write(problem, &mut stream(0, "names"))
    }

    /// Every token that a problem within reach may need.
    pub(crate) fn vocabulary(&self) -> Alphabet {
        let TextExample { prompt, target, .. } = self.longest(2.min(self.reach.unwrap_or(2)));
        let words = prompt
            .split(' ')
            .chain(target.split(' '))
            .chain([",", calls::FAILURE]);
        let is_named = |word: &&str| {
            word.ends_with(|c: char| c.is_ascii_uppercase()) || word.contains('[') && word.len() > 1
        };
        let words = DIGITS
            .into_iter()
            .chain(words.filter(|word| !is_named(word)));
        let mut vocabulary = Alphabet::default();
        let names = self.name_tokens();
        for token in words
            .chain(names.iter().map(String::as_str))
            .chain([EQUALS])
        {
            vocabulary.intern(token).expect("a valid symbol");
        }
        vocabulary
    }
}

impl TextExample {
    /// An example in no style.
    pub(crate) fn new(prompt: String, target: String, length: usize) -> Self {
        Self {
            prompt,
            target,
            length,
            problem: None,
        }
    }

    /// The most tokens that a model may write: room for the target, and for some detours.
    pub(crate) fn allowance(&self) -> usize {
        self.target.split(' ').count() * 5 / 4 + 8
    }
}
