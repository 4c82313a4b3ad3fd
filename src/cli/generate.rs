use serde_json::json;

use super::flags::{LengthFlag, RegexFlags, SeedFlag};
use super::output::Output;
use crate::error::Result;

/// Write labelled words: balanced, with near misses
#[derive(clap::Args)]
#[command(after_help = "Example:\n  nerode generate tomita7 --count 10 --length 5..12")]
pub(super) struct Generate {
    /// A built-in name, a grammar file or a machine file
    task: Option<String>,
    /// How many words
    #[arg(long, value_name = "N", default_value_t = 20)]
    count: usize,
    #[command(flatten)]
    regex: RegexFlags,
    #[command(flatten)]
    length: LengthFlag,
    #[command(flatten)]
    seed: SeedFlag,
}

impl Generate {
    pub(super) fn execute(self, output: &mut Output) -> Result<bool> {
        let grammar = self.regex.grammar(self.task.as_deref())?;
        let mut header = Some("input\tlabel");
        grammar.generate_each(
            self.count,
            self.length.length,
            self.seed.seed,
            |word, label| {
                header.take().map_or(Ok(()), |header| output.text(header))?;
                let (input, label) = (grammar.machine().alphabet().spell(&word), u8::from(label));
                output.result(
                    || json!({ "input": input, "label": label }),
                    format_args!("{input}\t{label}"),
                )
            },
        )?;
        Ok(true)
    }
}
