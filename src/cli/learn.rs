use std::fmt::Display;

use super::command::{Invocation, Subcommand, argument};
use super::flags::{self, required};
use super::output::{Output, shown};
use super::progress::catch_interrupts;
use crate::error::Result;
use crate::job::{
    self, Evidence, FitReport, HeldOut, LearnResult, LearnSettings, LogReport, PairReport,
};
use crate::machine::Kind;
use crate::wording::{counted, percent};

/// The most suspect lines that the terminal gets.
const SHOWN: usize = 30;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "learn",
    about: "Learn a machine from labelled words, traces, pairs or a log, or by asking a program",
    examples: &[
        "nerode learn words.csv --out learned.svg",
        "nerode learn pairs.tsv --out f.json",
        "nerode learn log.csv --unlabelled --session user --out normal.json",
        "nerode learn --exec 'python3 examples/oracle.py' --alphabet 0,1 --out learned.dot",
    ],
    common_flags: "out test unlabelled session exec alphabet reset",
    arguments: |command| {
        let help = "Words and their labels or classes, or traces in the columns input and output: \
                    a table, JSON Lines or Abbadingo. Or inputs with their answers, or a log";
        command
            .arg(
                argument("DATA", help)
                    .required(false)
                    .required_unless_present("exec"),
            )
            .args(flags::of::<LearnSettings>())
            .mut_arg("out", required)
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let settings: LearnSettings = call.settings()?;
    if !settings.unlabelled.unlabelled {
        catch_interrupts()?;
    }
    let result = job::learn(call.input("DATA"), &settings, call.terminal)?;
    output.json(&result)?;
    let path = shown(&result.path);
    let machine = format!("{path}: {}", result.learned.summary());
    match &result.evidence {
        Evidence::Log(report) => {
            print_log(&machine, report, output)?;
            Ok(true)
        }
        Evidence::Pairs(report) => {
            print_pairs(&machine, report, output)?;
            Ok(report.holes == 0)
        }
        Evidence::Queries(report) => {
            output.text(format_args!("{machine}, from {} queries", report.queries))?;
            output.text(&report.guarantee)?;
            Ok(report.passed())
        }
        Evidence::Sample(report) => {
            print_fit(&machine, &result, report, output)?;
            let is_refitted = settings.sample.test.is_none();
            let when = if is_refitted {
                ", before the refit on all"
            } else {
                ""
            };
            match report.held_out.test_accuracy.filter(|_| settings.unlabelled.unlabelled) {
                Some(share) => output.text(format_args!(
                    "{path}: accepts {} of {} held-out words{when}; nothing here tests what it rejects",
                    percent(share),
                    report.held_out.test_words
                ))?,
                None => print_held_out(path, &report.held_out, when, output)?,
            }
            print_open(&result, report, output)?;
            Ok(!report.interrupted)
        }
    }
}

fn print_pairs(machine: &str, report: &PairReport, output: &mut Output) -> Result<()> {
    output.text(format_args!(
        "{machine}, {}; right on {} of {}",
        report.shape,
        report.pairs - report.suspect_lines.len(),
        counted(report.pairs, "pair")
    ))?;
    if let Some(formula) = &report.formula {
        output
            .text("its rules are arithmetic, which is built in (--no-arithmetic turns it off):")?;
        formula
            .lines()
            .try_for_each(|line| output.text(format_args!("  {line}")))?;
    }
    print_suspects(&report.suspect_lines, output)?;
    if let (Some(count), Some(share)) = (report.test_pairs, report.test_accuracy) {
        output.text(format_args!(
            "{} right on {}",
            percent(share),
            counted(count, "test pair")
        ))?;
    }
    if report.holes == 0 {
        return output.text("no holes found; on other inputs it is untested");
    }
    let inputs = Vec::from_iter(report.open_inputs.iter().map(|input| format!("{input:?}")));
    output.text(format_args!(
        "incomplete: it has {}, where an input needs a rule that no pair supports",
        counted(report.holes, "hole")
    ))?;
    let which = if inputs.len() < report.holes {
        "the first of them"
    } else {
        "them"
    };
    output.text(format_args!(
        "answers to these would settle {which}: {}",
        inputs.join(", ")
    ))
}

fn print_log(automaton: &str, report: &LogReport, output: &mut Output) -> Result<()> {
    let [sessions, events] = [
        counted(report.sessions, "session"),
        counted(report.events, "event"),
    ];
    output.text(format_args!(
        "{automaton}, from {sessions} of {events} in all"
    ))?;
    let choice = match report.candidates {
        0 | 1 => String::new(),
        count => format!(", the best of {count} on held-out sessions"),
    };
    output.text(format_args!(
        "merged by {} at significance {}{}{choice}",
        report.method,
        report.significance,
        if report.by_classes {
            ", on classes of events"
        } else {
            ""
        }
    ))?;
    let Some(perplexity) = report.perplexity else {
        return Ok(());
    };
    let ngrams = report
        .ngram_perplexities
        .iter()
        .map(|perplexity| format!("{perplexity:.3}"));
    output.text(format_args!(
        "perplexity {perplexity:.3} on {}; n-grams of 1 to 4 events get {}",
        counted(report.test_sessions, "held-out session"),
        Vec::from_iter(ngrams).join(", ")
    ))
}

fn print_fit(
    machine: &str,
    result: &LearnResult,
    report: &FitReport,
    output: &mut Output,
) -> Result<()> {
    let suspects = &report.suspect_lines;
    let right = report.words - suspects.len();
    let noun = if result.kind == Kind::Mealy {
        "traces"
    } else {
        "words"
    };
    output.text(format_args!(
        "{machine}, right on {right} of {} {noun}, by {}",
        report.words, report.method
    ))?;
    if report.interrupted {
        output.text("the search was interrupted, and this is its best machine so far")?;
    }
    if report.at_least == Some(result.states) {
        output.text("no smaller machine fits them")?;
    }
    print_suspects(suspects, output)
}

fn print_suspects(suspects: &[usize], output: &mut Output) -> Result<()> {
    if !suspects.is_empty() {
        let lines: Vec<_> = suspects.iter().take(SHOWN).map(usize::to_string).collect();
        let more = if suspects.len() > SHOWN {
            ", … (--json gives all)"
        } else {
            ""
        };
        output.text(format_args!("suspect lines: {}{more}", lines.join(", ")))?;
    }
    Ok(())
}

/// What the data leave open, if anything.
fn print_open(result: &LearnResult, report: &FitReport, output: &mut Output) -> Result<()> {
    let (unused, thin) = (report.unused_transitions, report.thin_transitions);
    if unused + thin == 0 {
        return Ok(());
    }
    output.text(format_args!(
        "of its {}, no word takes {unused}, and only one or two words take {thin}",
        counted(report.transitions, "transition")
    ))?;
    if report.open_words.is_empty() {
        return Ok(());
    }
    let alphabet = result.machine.alphabet();
    let shown = |word: &String| Ok(alphabet.shown(&alphabet.parse(word)?));
    let words = report
        .open_words
        .iter()
        .map(shown)
        .collect::<Result<Vec<_>>>()?;
    output.text(format_args!(
        "labels for these would settle the most: {}",
        words.join(", ")
    ))
}

pub(super) fn print_held_out(
    name: impl Display,
    score: &HeldOut,
    when: &str,
    output: &mut Output,
) -> Result<()> {
    let (Some(ours), Some(majority)) = (score.test_accuracy, score.majority_accuracy) else {
        return Ok(());
    };
    let learn = score
        .learn_accuracy
        .map(|share| format!(", and `nerode learn` {}", percent(share)));
    output.text(format_args!(
        "{name}: {} right on {} held-out words{when}; the majority label gets {}{}",
        percent(ours),
        score.test_words,
        percent(majority),
        learn.unwrap_or_default()
    ))
}
