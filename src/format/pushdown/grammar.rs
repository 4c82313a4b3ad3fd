//! A pushdown automaton's language as a grammar file, whose `rules` are in NLTK's notation.

use serde::Serialize;

use super::productions::{Production, productions};
use crate::error::{Error, Result, error};
use crate::machine::State;
use crate::pushdown::Pushdown;

/// The first version of grammar files that has `rules`.
const VERSION: u32 = 2;

#[derive(Serialize)]
struct GrammarFile<'a> {
    version: u32,
    alphabet: &'a [String],
    rules: String,
}

fn variable(number: State) -> String {
    match number {
        0 => "S".to_owned(),
        _ => format!("N{number}"),
    }
}

/// NLTK has no escapes, so a symbol stands in the kind of quote that it does not hold.
fn terminal(name: &str) -> Result<String> {
    let quote = ['\'', '"'].into_iter().find(|&quote| !name.contains(quote));
    let quote = quote.ok_or_else(|| {
        error!("the symbol {name} has both kinds of quote, which no rule can hold")
    })?;
    Ok(format!("{quote}{name}{quote}"))
}

pub(crate) fn write(pushdown: &Pushdown) -> Result<String> {
    let alphabet = pushdown.alphabet();
    let side = |production: &Production| {
        let input = production.input.map(|input| terminal(alphabet.name(input)));
        let variables = production.variables.iter().copied().map(variable);
        Ok(Vec::from_iter(input.transpose()?.into_iter().chain(variables)).join(" "))
    };
    let mut rules = String::new();
    for (number, (_, mut alternatives)) in (0..).zip(productions(pushdown)?) {
        // The empty word is written as nothing, which reads best after the last bar.
        alternatives.sort_by_key(|production| production.input.is_none());
        let sides = alternatives.iter().map(side).collect::<Result<Vec<_>>>()?;
        rules += format!("{} -> {}", variable(number), sides.join(" | ")).trim_end();
        rules += "\n";
    }
    let file = GrammarFile {
        version: VERSION,
        alphabet: alphabet.names(),
        rules,
    };
    toml::to_string(&file).map_err(Error::new)
}
