//! A way in for the fuzzer. No part of the public API.

use std::path::Path;

use crate::backend::Device;
use crate::checkpoint::Checkpoint;
use crate::choice::Choice;
use crate::error::{Error, Result};
use crate::format;
use crate::format::symbol_table::SymbolTable;
use crate::format::{InputFormat, ReadOptions, parse_machine, words};
use crate::learn::{PassiveConfig, Strategy};
use crate::monitor::Progress;
use crate::prove::Certificate;
use crate::report::OutputFormat;
use crate::sweep::grid::Grid;
use crate::task::Grammar;
use crate::task::text::{Markers, Operation, PromptFormat, Style};

/// Gives `bytes` to the reader of this name, and uses what it makes of them. Nothing may panic.
pub fn fuzz_reader(reader: &str, bytes: &[u8]) -> Result<()> {
    match reader {
        "checkpoint" => return checkpoint(bytes),
        "certificate" => return Certificate::from_bytes(bytes)?.verify(),
        _ => {}
    }
    let text = str::from_utf8(bytes).map_err(Error::new)?;
    match reader {
        "grammar" => Grammar::parse(text, "fuzz").map(drop),
        "pairs" => crate::format::pairs::Pairs::parse(text)?.check_consistent(),
        "task" => crate::tape::Tapes::parse(text).map(drop),
        "log" => {
            let log = crate::sample::Log::parse(text)?;
            let learned = crate::job::learn(log.clone(), &Default::default(), &())?;
            let automaton = learned.automaton.expect("a log gives one");
            crate::job::score(automaton, log, &Default::default(), &()).map(drop)
        }
        "automaton" => {
            let automaton = crate::probabilistic::ProbabilisticAutomaton::parse(text)?;
            let log = crate::sample::Log::new([automaton.alphabet().names()])?;
            crate::job::score(automaton, log, &Default::default(), &()).map(drop)
        }
        "sweep" => Grid::parse(text).map(drop),
        "written" => {
            let calls = PromptFormat {
                operation: Operation::Add,
                style: Style::Calls,
                markers: Markers::Ordered,
                reach: None,
            };
            let _ = (calls.reply(text), calls.read(text));
            calls.parse(text).map(drop)
        }
        "symbols" => SymbolTable::parse(text, Path::new("fuzz")).map(drop),
        "property" => crate::machine::fuzz_property(text),
        "flat" => {
            format::check_flat_dot(text);
            Ok(())
        }
        "guess" => machine_or_words(text, InputFormat::guess(Path::new(""), text)),
        format => machine_or_words(
            text,
            InputFormat::named(format).expect("the name of a reader"),
        ),
    }
}

fn machine_or_words(text: &str, format: InputFormat) -> Result<()> {
    if format.holds_words() {
        let options = ReadOptions {
            format: Some(format),
            ..ReadOptions::default()
        };
        let sample = words::parse(text, options, None)?.sample;
        let config = PassiveConfig {
            strategy: Strategy::Edsm,
            max_states: 50,
            ..Default::default()
        };
        config.check(&sample)?;
        assert!(
            !sample
                .verdicts(&config.fit(&sample, &Progress::silent())?.machine)?
                .contains(&false)
        );
        return Ok(());
    }
    let machine = parse_machine(text, format, None)?.machine;
    let json = OutputFormat::Json.render(&machine.minimised(), Default::default())?;
    let again = parse_machine(&String::from_utf8_lossy(&json), InputFormat::Json, None)
        .expect("what we wrote");
    assert_eq!(again.machine.counterexample(&machine), Ok(None));
    Ok(())
}

fn checkpoint(bytes: &[u8]) -> Result<()> {
    match Checkpoint::decode(bytes, &|| Ok(Device::Cpu))? {
        Checkpoint::Model(model) => drop(model.network().answers(&[[0, 0]])),
        Checkpoint::Seq2Seq(model) => {
            let tokens = model.as_writer().own_tokens();
            let first = tokens.and_then(|[inputs, _]| inputs.names().first());
            for line in [first.map_or("1", String::as_str), "1+1"] {
                _ = model.complete(&[line], &Progress::silent(), drop);
            }
        }
    }
    Ok(())
}
