use serde_json::{Value, json};

use super::output::{Output, shown};
use crate::error::Result;
use crate::experiment::comparison::Comparison;
use crate::format::Source;
use crate::machine::{Kind, Machine};
use crate::task::Task;

use crate::word::Symbol;

/// Decide exactly whether two machines are equivalent
#[derive(clap::Args)]
#[command(after_help = "Example:\n  nerode compare dfa_out/tomita3.dot tomita3-anywhere")]
pub(super) struct Compare {
    /// A built-in name, a grammar file or a machine file
    #[arg(value_name = "MACHINE")]
    first: String,
    /// Another
    #[arg(value_name = "MACHINE")]
    second: String,
    /// Draw the two together, with the difference marked: .svg, .png or .pdf
    #[arg(long, value_name = "FILE")]
    out: Option<std::path::PathBuf>,
    /// The format of the files, whatever their extension
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    from: Option<Source>,
}

impl Compare {
    pub(super) fn execute(self, output: &mut Output) -> Result<bool> {
        let first = Task::find_machine(&self.first, self.from)?;
        let second = Task::find_machine(&self.second, self.from)?;
        let name = Task::tutor_name(&self.second, &second);
        let comparison = Comparison::new(&first, &second, &name)?;
        if let Some(path) = &self.out {
            comparison.draw([&self.first, &self.second], path)?;
        }
        let text = match &comparison.word {
            None if comparison.under_protocol => {
                "equivalent on everything that the tape can show".to_owned()
            }
            None => "equivalent".to_owned(),
            Some(word) => {
                let [ours, theirs] = comparison
                    .machines
                    .each_ref()
                    .map(|machine| response(machine, word));
                let place = place(&comparison, word);
                format!(
                    "not equivalent: on {place}, {} {ours} and {} {theirs}",
                    self.first, self.second
                )
            }
        };
        output.result(|| fields(&comparison), text)?;
        Ok(comparison.word.is_none())
    }
}

pub(super) fn fields(comparison: &Comparison) -> Value {
    let (machines, word) = (&comparison.machines, comparison.word.as_ref());
    json!({
        "equivalent": word.is_none(),
        "counterexample": word.map(|word| machines[0].alphabet().spell(word)),
        "outputs": word.map(|word| machines.each_ref().map(|machine| machine.answer(word))),
        "problem": comparison.problem,
    })
}

/// Where the two differ, in words.
pub(super) fn place(comparison: &Comparison, word: &[Symbol]) -> String {
    let word = shown(comparison.machines[0].alphabet(), word);
    match &comparison.problem {
        Some(problem) => format!("\"{problem}\", after seeing {word}"),
        None if comparison.under_protocol => {
            format!("{word}, which the protocol allows but no tape was found to give")
        }
        None => word,
    }
}

fn response(machine: &Machine, word: &[Symbol]) -> String {
    match (machine.kind(), machine.label(word)) {
        (Kind::Dfa, 1) => "accepts".to_owned(),
        (Kind::Dfa, _) => "rejects".to_owned(),
        (_, output) => format!("gives \"{}\"", machine.outputs().name(output)),
    }
}
