use std::io::{BufRead, BufReader};
use std::path::Path;

use serde_json::json;

use super::output::Output;
use crate::error::{Error, Result};
use crate::format::Source;
use crate::machine::Machine;
use crate::network::{Network, checkpoint};
use crate::task::Grammar;
use crate::train::Model;
use crate::word::{Alphabet, Word};

/// Answer each line of stdin with a network or a machine
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 1 0 0 1 | nerode apply tomita4")]
pub(super) struct Apply {
    /// A checkpoint, a built-in name, a grammar file or a machine file
    #[arg(value_name = "MODEL_OR_MACHINE")]
    subject: String,
    /// The machine file's format, whatever its extension
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    from: Option<Source>,
}

enum Subject {
    Network(Network),
    Machine(Machine),
}

impl Subject {
    fn alphabet(&self) -> &Alphabet {
        match self {
            Self::Network(network) => network.alphabet(),
            Self::Machine(machine) => machine.alphabet(),
        }
    }

    /// Answers the words, and forgets them.
    fn answer(&self, words: &mut Vec<Word>, output: &mut Output) -> Result<()> {
        let answers: Vec<String> = match self {
            Self::Network(network) => network
                .answers(words)
                .iter()
                .map(|&answer| network.outputs().name(answer).to_owned())
                .collect(),
            Self::Machine(machine) => words.iter().map(|word| machine.answer(word)).collect(),
        };
        for (word, answer) in words.drain(..).zip(answers) {
            output.result(
                || json!({ "input": self.alphabet().spell(&word), "output": answer }),
                &answer,
            )?;
        }
        output.flush()
    }
}

impl Apply {
    pub(super) fn execute(self, output: &mut Output) -> Result<bool> {
        let is_model = Grammar::builtin(&self.subject).is_err()
            && checkpoint::is_one(Path::new(&self.subject));
        let subject = match is_model {
            true => Subject::Network(Model::load(&self.subject)?.network),
            false => Subject::Machine(Grammar::find_machine(&self.subject, self.from)?),
        };
        let mut stdin = BufReader::with_capacity(1 << 20, std::io::stdin());
        let (mut line, mut words) = (String::new(), Vec::new());
        for number in 1.. {
            line.clear();
            let word = match stdin.read_line(&mut line) {
                Ok(0) => break,
                Ok(_) => subject
                    .alphabet()
                    .parse(line.trim_start_matches('\u{feff}')),
                Err(cause) => Err(Error::new(cause)),
            };
            match word {
                Ok(word) => words.push(word),
                Err(error) => {
                    subject.answer(&mut words, output)?;
                    return Err(error.in_file("stdin").on_line(number));
                }
            }
            // A batch is whatever has arrived, so a caller who waits for each answer gets it.
            if !stdin.buffer().contains(&b'\n') {
                subject.answer(&mut words, output)?;
            }
        }
        Ok(true)
    }
}
