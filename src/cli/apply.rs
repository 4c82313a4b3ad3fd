use std::io::{BufRead, BufReader, Read};

use serde::ser::{Error as _, SerializeSeq};
use serde::{Serialize, Serializer};

use super::command::{Invocation, Subcommand, argument};
use super::flags;
use super::output::Output;
use crate::error::{Error, Result, ensure_limit};
use crate::job::{Answer, ApplySettings, Responder};

const LONGEST_LINE: u64 = 64 << 20;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "apply",
    about: "Answer each line of stdin with a network or a machine",
    examples: &[
        "echo 1 0 0 1 | nerode apply tomita4",
        "echo 786 + 467 | nerode apply add --trace",
    ],
    common_flags: "trace",
    arguments: |command| {
        let help = "A checkpoint, a built-in name, a grammar file or a machine file";
        command
            .arg(argument("MODEL_OR_MACHINE", help))
            .args(flags::of::<ApplySettings>())
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let settings: ApplySettings = call.settings()?;
    let responder = Responder::new(&call.input("MODEL_OR_MACHINE"), &settings, call.terminal)?;
    let mut stdin = BufReader::with_capacity(1 << 20, std::io::stdin());
    let mut answered = 0;
    let mut is_complete = true;
    loop {
        let mut lines = Vec::new();
        let read = read_batch(&mut stdin, &mut lines);
        let mut answers = Vec::new();
        let done = responder.answer(&lines, &mut answers);
        for (answer, line) in answers.iter().zip(&lines) {
            let trace = settings.trace.then_some(Trace(&responder, line));
            print(answer, trace, output)?;
            is_complete &= answer.output.is_some();
        }
        output.flush()?;
        answered += answers.len();
        done.and(read)
            .map_err(|error| error.in_file("stdin").on_line(answered + 1))?;
        if lines.is_empty() {
            return Ok(is_complete);
        }
    }
}

/// Takes whatever lines have arrived, so that a caller who waits for each answer gets it.
fn read_batch(stdin: &mut BufReader<std::io::Stdin>, lines: &mut Vec<String>) -> Result<()> {
    loop {
        let mut line = Vec::new();
        let size = stdin.take(LONGEST_LINE).read_until(b'\n', &mut line);
        if size.map_err(Error::new)? == 0 {
            return Ok(());
        }
        ensure_limit!(
            (line.len() as u64) < LONGEST_LINE,
            "the line passes the limit of {} MiB",
            LONGEST_LINE >> 20
        );
        let line = String::from_utf8(line).map_err(|_| Error::new("this is not UTF-8 text"))?;
        if line.trim_end().contains('\r') {
            return Err(Error::new("a line ends in CR alone; use LF or CRLF"));
        }
        lines.push(line.trim_start_matches('\u{feff}').to_owned());
        if !stdin.buffer().contains(&b'\n') {
            return Ok(());
        }
    }
}

/// The steps that answer a line. They are written as they are taken, and never all held.
struct Trace<'a>(&'a Responder<'a>, &'a str);

impl Serialize for Trace<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut steps = to.serialize_seq(None)?;
        let mut written = Ok(());
        let played = self.0.trace(self.1, |step, _| {
            written = steps.serialize_element(&step);
            written.as_ref().map(drop).map_err(Error::new)
        });
        written.and(played.map_err(S::Error::custom))?;
        steps.end()
    }
}

/// An [`Answer`] on a tape, with its steps.
#[derive(Serialize)]
struct Traced<'a> {
    input: &'a str,
    output: Option<&'a str>,
    trace: Trace<'a>,
}

fn print(answer: &Answer, trace: Option<Trace>, output: &mut Output) -> Result<()> {
    match (trace, &answer.written) {
        (None, _) => output.json(answer)?,
        (Some(_), Some(written)) => {
            output.result(answer, format_args!("{} = {written}", answer.input))?;
        }
        (Some(trace), None) if output.is_json() => output.json(&Traced {
            input: &answer.input,
            output: answer.output.as_deref(),
            trace,
        })?,
        (Some(Trace(responder, line)), None) => responder.trace(line, |step, tapes| {
            output.text(format_args!(
                "{}  {}/{}",
                tapes(),
                step.observation,
                step.action
            ))
        })?,
    }
    let text = answer.as_typed.as_ref().or(answer.output.as_ref());
    output.text(text.map_or("?", String::as_str))
}
