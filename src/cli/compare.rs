use serde_json::json;

use super::output::{Output, shown};
use crate::error::Result;
use crate::format::Source;
use crate::machine::Kind;
use crate::task::Grammar;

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
    /// The format of the files, whatever their extension
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    from: Option<Source>,
}

impl Compare {
    pub(super) fn execute(self, output: &mut Output) -> Result<bool> {
        let first = Grammar::find_machine(&self.first, self.from)?;
        let second = Grammar::find_machine(&self.second, self.from)?;
        let Some(word) = first.counterexample(&second)? else {
            output.result(
                || json!({ "equivalent": true, "counterexample": null }),
                "equivalent",
            )?;
            return Ok(true);
        };
        let their_symbol = first.alphabet().matched_with(second.alphabet())?;
        let theirs: Vec<_> = word
            .iter()
            .map(|&symbol| their_symbol[symbol as usize])
            .collect();
        let answers = [first.answer(&word), second.answer(&theirs)];
        let [ours, theirs] =
            [(&first, &answers[0]), (&second, &answers[1])].map(|(machine, answer)| {
                match (machine.kind(), answer.as_str()) {
                    (Kind::Dfa, "1") => "accepts".to_owned(),
                    (Kind::Dfa, _) => "rejects".to_owned(),
                    _ => format!("gives \"{answer}\""),
                }
            });
        output.result(
            || json!({ "equivalent": false, "counterexample": first.alphabet().spell(&word), "outputs": answers }),
            format_args!(
                "not equivalent: on {}, {} {ours} and {} {theirs}",
                shown(first.alphabet(), &word),
                self.first,
                self.second
            ),
        )?;
        Ok(false)
    }
}
