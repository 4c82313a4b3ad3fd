//! Our JSON format for transducers.

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure, ensure_limit, error};
use crate::format::json::Stamp;
use crate::machine::State;
use crate::transducer::{
    Action, Cell, Class, Condition, Frame, Operands, REACH, Rule, Side, Step, Test, Transducer,
    Write,
};
use crate::word::{Alphabet, Symbol};

const FORMAT: &str = "nerode-transducer";
const VERSION: u32 = 1;
/// The most states × cells that are read.
const MOST_TRANSITIONS: usize = 10_000_000;

#[derive(Serialize, Deserialize)]
struct JsonTransducer {
    alphabet: Alphabet,
    /// The symbols that only answers have.
    outputs: Alphabet,
    #[serde(skip_serializing_if = "Option::is_none")]
    operands: Option<JsonOperands>,
    reads_from: Side,
    writes_from: Side,
    #[serde(skip_serializing_if = "Option::is_none")]
    trim: Option<JsonTrim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<String>,
    /// The rules of each state. The start comes first.
    states: Vec<Vec<JsonRule>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JsonOperands {
    sign: String,
    repeats: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JsonTrim {
    side: Side,
    symbol: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JsonRule {
    reads: Vec<JsonCell>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    context: Vec<JsonCondition>,
    writes: Vec<JsonWrite>,
    step: Step,
    next: State,
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a symbol, a column, or a mark: begin or end"
)]
enum JsonCell {
    Symbol(String),
    Column([Option<String>; 2]),
    Mark { mark: Mark },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mark {
    Begin,
    End,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected an offset, and one_of or same")]
enum JsonCondition {
    In {
        offset: isize,
        one_of: Vec<JsonCell>,
    },
    Same {
        offset: isize,
        same: bool,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a symbol, or a do: copy, copy_second or erase"
)]
enum JsonWrite {
    Symbol(String),
    Other { r#do: Operation },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Operation {
    Copy,
    CopySecond,
    Erase,
}

pub(crate) fn resembles(text: &str) -> bool {
    text.trim_start().starts_with('{') && text.contains(&format!("\"{FORMAT}\""))
}

pub(crate) fn write(transducer: &Transducer) -> String {
    let Transducer { symbols, frame, .. } = transducer;
    let name = |symbol: Symbol| symbols.name(symbol).to_owned();
    let cell = |&cell: &Cell| match () {
        _ if cell == frame.begin() => JsonCell::Mark { mark: Mark::Begin },
        _ if cell == frame.end() => JsonCell::Mark { mark: Mark::End },
        _ if frame.operands.is_none() => JsonCell::Symbol(name(cell)),
        _ => JsonCell::Column(frame.symbols(cell).map(|it| it.map(name))),
    };
    let condition = |&Condition { offset, ref test }: &Condition| match test {
        Test::In(class) => JsonCondition::In {
            offset,
            one_of: class.iter().map(cell).collect(),
        },
        &Test::Same(same) => JsonCondition::Same { offset, same },
    };
    let write = |&write: &Write| {
        let operation = match write {
            Write::Symbol(symbol) => return JsonWrite::Symbol(name(symbol)),
            Write::Copy(0) => Operation::Copy,
            Write::Copy(_) => Operation::CopySecond,
            Write::Erase => Operation::Erase,
        };
        JsonWrite::Other { r#do: operation }
    };
    let rule = |rule: &Rule| JsonRule {
        reads: rule.reads.iter().map(cell).collect(),
        context: rule.context.iter().map(condition).collect(),
        writes: rule.action.writes.iter().map(write).collect(),
        step: rule.action.step,
        next: rule.action.next,
    };
    let states = transducer.states.iter();
    Stamp::new(FORMAT, VERSION).write(&JsonTransducer {
        alphabet: transducer.alphabet().clone(),
        outputs: Alphabet::new(&symbols.names()[frame.inputs as usize..])
            .expect("distinct symbols"),
        operands: frame.operands.map(|it| JsonOperands {
            sign: name(it.sign),
            repeats: it.repeats,
        }),
        reads_from: frame.reads_from,
        writes_from: frame.writes_from,
        trim: frame.trim.map(|(side, symbol)| JsonTrim {
            symbol: name(symbol),
            side,
        }),
        formula: transducer.formula.clone(),
        states: states
            .map(|rules| rules.iter().map(rule).collect())
            .collect(),
    })
}

pub(super) fn parse(text: &str) -> Result<Transducer> {
    let json: JsonTransducer = Stamp::new(FORMAT, VERSION).parse(text)?;
    let symbols = json.alphabet.union(&json.outputs);
    let mut frame = Frame {
        inputs: json.alphabet.len() as u32,
        operands: None,
        reads_from: json.reads_from,
        writes_from: json.writes_from,
        trim: None,
    };
    if let Some(JsonOperands { sign, repeats }) = json.operands {
        ensure_limit!(
            frame.inputs <= Operands::MOST_SYMBOLS,
            "operands have at most {} symbols",
            Operands::MOST_SYMBOLS
        );
        let sign = symbol(&json.alphabet, &sign)?;
        frame.operands = Some(Operands { sign, repeats });
    }
    if let Some(trim) = json.trim {
        frame.trim = Some((trim.side, symbol(&symbols, &trim.symbol)?));
    }
    ensure!(!json.states.is_empty(), "there is no state");
    ensure_limit!(
        json.states.len() * frame.width() <= MOST_TRANSITIONS,
        "its states × symbols pass the limit of {MOST_TRANSITIONS}"
    );
    let reader = Reader {
        inputs: &json.alphabet,
        symbols: &symbols,
        states: json.states.len(),
        frame,
    };
    let state = |(state, rules): (usize, &Vec<JsonRule>)| {
        let rules = rules.iter().map(|rule| reader.rule(rule));
        Result::from_iter(rules).map_err(|cause| error!("in state q{state}, {cause}"))
    };
    let states = json
        .states
        .iter()
        .enumerate()
        .map(state)
        .collect::<Result<_>>()?;
    let mut transducer = Transducer::new(symbols, frame, states);
    transducer.formula = json.formula;
    Ok(transducer)
}

fn symbol(alphabet: &Alphabet, name: &str) -> Result<Symbol> {
    let found = alphabet.find(name);
    found.ok_or_else(|| error!("{name:?} is not in the alphabet {alphabet}"))
}

struct Reader<'a> {
    inputs: &'a Alphabet,
    symbols: &'a Alphabet,
    frame: Frame,
    states: usize,
}

impl Reader<'_> {
    fn class(&self, cells: &[JsonCell]) -> Result<Class> {
        let cell = |cell: &JsonCell| match (cell, self.frame.operands) {
            (JsonCell::Mark { mark: Mark::Begin }, _) => Ok(self.frame.begin()),
            (JsonCell::Mark { mark: Mark::End }, _) => Ok(self.frame.end()),
            (JsonCell::Symbol(name), None) => symbol(self.inputs, name),
            (JsonCell::Column(names), Some(_)) => {
                let find = |name: &Option<String>| name.as_ref().map(|it| symbol(self.inputs, it));
                let [a, b] = names.each_ref().map(|name| find(name).transpose());
                Ok(self.frame.column([a?, b?]))
            }
            _ => Err(error!(
                "a rule reads columns if there are operands, and otherwise symbols"
            )),
        };
        let mut class = cells.iter().map(cell).collect::<Result<Class>>()?;
        class.sort_unstable();
        class.dedup();
        Ok(class)
    }

    fn condition(&self, condition: &JsonCondition) -> Result<Condition> {
        let (offset, test) = match condition {
            JsonCondition::In { offset, one_of } => (*offset, Test::In(self.class(one_of)?)),
            JsonCondition::Same { offset, same } => (*offset, Test::Same(*same)),
        };
        ensure!(
            offset != 0 && (-REACH..=REACH).contains(&offset),
            "an offset lies between -{REACH} and {REACH}, and is not 0"
        );
        Ok(Condition { offset, test })
    }

    fn rule(&self, rule: &JsonRule) -> Result<Rule> {
        let JsonRule { step, next, .. } = *rule;
        ensure!(
            (next as usize) < self.states,
            "a rule leads to q{next}, and there is no such state"
        );
        let write = |write: &JsonWrite| match write {
            JsonWrite::Symbol(name) => symbol(self.symbols, name).map(Write::Symbol),
            JsonWrite::Other { r#do } => Ok(match r#do {
                Operation::Copy => Write::Copy(0),
                Operation::CopySecond => Write::Copy(1),
                Operation::Erase => Write::Erase,
            }),
        };
        let writes = rule.writes.iter().map(write).collect::<Result<_>>()?;
        Ok(Rule {
            reads: self.class(&rule.reads)?,
            context: Result::from_iter(rule.context.iter().map(|it| self.condition(it)))?,
            action: Action { writes, step, next },
        })
    }
}

#[test]
fn a_transducer_is_read_as_it_was_written() {
    let mut rng = crate::random::stream(0, "test");
    for _ in 0..200 {
        let transducer = crate::transducer::testing::random_transducer(&mut rng);
        assert_eq!(parse(&write(&transducer)), Ok(transducer));
    }
}
