//! Problems, answers and tapes as text.

use super::decimal;
use super::episode::Episode;
use super::problem::Problem;
use crate::error::{Result, ensure};
use crate::tape::{Arity, Environment, Tape, Tapes};

/// The cells that a trace shows on each side of a head.
const SHOWN: isize = 3;
/// Signs that people type, or that editors put, in place of the first of the pair.
const LOOKALIKES: [(char, char); 3] = [('*', '×'), ('*', '·'), ('-', '−')];

impl Environment {
    /// Reads a problem.
    pub(crate) fn parse(&self, line: &str) -> Result<Problem> {
        if let Some(decimal) = &self.decimal {
            return decimal.parse(line);
        }
        let operands = operands_on(&self.tapes, line).or_else(|error| match line.trim() {
            "" | "ε" if self.judged_alphabet().is_some() => Ok(Vec::new()),
            _ => Err(error),
        });
        Ok(self.problem(0, operands?))
    }

    /// The gap between the symbols of the problem on `line`, by which its answer is spaced too. A
    /// space beside a sign does not count.
    pub(crate) fn gap_in(&self, line: &str) -> &'static str {
        let tapes = &self.tapes;
        let is_in_symbol = |byte: u8| {
            let symbols = tapes.operands.iter();
            let mut symbols = symbols.flat_map(|&tape| tapes.tapes[tape].symbols());
            byte.is_ascii_alphanumeric() && symbols.any(|name| name.as_bytes().contains(&byte))
        };
        let is_gap = |&[a, b, c]: &[u8; 3]| b == b' ' && is_in_symbol(c) && is_in_symbol(a);
        match line.as_bytes().array_windows().any(is_gap) {
            true => " ",
            false => "",
        }
    }

    /// Reads the symbols of an answer.
    pub(crate) fn parse_answer(&self, text: &str) -> Result<Vec<u8>> {
        let tape = &self.tapes.tapes[self.tapes.output];
        let (answer, _) = symbols_before(None, tape, &Vec::from_iter(tape.names()), text)?;
        Ok(self.trimmed(answer))
    }

    /// `answer` without the leading symbols that its tape drops.
    pub(super) fn trimmed(&self, mut answer: Vec<u8>) -> Vec<u8> {
        let tape = &self.tapes.tapes[self.tapes.output];
        if let Some(symbol) = &tape.trim {
            let before_last = &answer[..answer.len().saturating_sub(1)];
            let dropped = tape.cell(symbol).ok();
            let is_dropped = |&&cell: &&u8| Some(cell) == dropped;
            answer.drain(..before_last.iter().take_while(is_dropped).count());
        }
        answer
    }

    /// A problem as text, with `gap` between symbols.
    pub(crate) fn spell(&self, problem: &Problem, gap: &str) -> String {
        if let Some(decimal) = &self.decimal {
            return decimal.spell(problem, gap);
        }
        let tapes = &self.tapes;
        let mut parts = vec![tapes.signs[0].clone()];
        for (index, operand) in problem.operands.iter().enumerate() {
            parts.push(spell_on(&tapes.tapes[tapes.operands[index]], operand, gap));
            parts.push(tapes.signs[index + 1].clone());
        }
        parts.join(" ").trim().to_owned()
    }

    /// The symbols on an output tape, with `gap` between them.
    pub(crate) fn spell_output(&self, answer: &[u8], gap: &str) -> String {
        match self.decimal {
            Some(_) => decimal::spell(answer, gap),
            None => spell_on(&self.tapes.tapes[self.tapes.output], answer, gap),
        }
    }

    /// An answer as text. A decimal sum or difference loses its leading zeros.
    pub(crate) fn spell_answer(&self, problem: &Problem, answer: &[u8], gap: &str) -> String {
        let is_number = self.arity(problem.task) == Some(Arity::Two);
        let zeros = answer.iter().take_while(|&&digit| digit == 0 && is_number);
        let zeros = zeros.count().min(answer.len().saturating_sub(1));
        self.spell_output(&answer[zeros..], gap)
    }
}

/// Symbols of several characters are always spaced.
fn spell_on(tape: &Tape, cells: &[u8], gap: &str) -> String {
    let names = Vec::from_iter(tape.names());
    let is_long = names.iter().any(|name| name.chars().count() > 1);
    let gap = if is_long { " " } else { gap };
    let mut text = String::with_capacity(cells.len() * (1 + gap.len()));
    for &cell in cells {
        text.extend(names[usize::from(cell)].chars().chain(gap.chars()));
    }
    text.truncate(text.len().saturating_sub(gap.len()));
    text
}

/// What stands before the first operand and after the last may be left out.
fn operands_on(tapes: &Tapes, line: &str) -> Result<Vec<Vec<u8>>> {
    ensure!(!line.trim().is_empty(), "there is no problem on this line");
    let mut rest = after(&tapes.signs[0], line).unwrap_or(line);
    let mut operands = Vec::new();
    for (&tape, sign) in tapes.operands.iter().zip(&tapes.signs[1..]) {
        let tape = &tapes.tapes[tape];
        let names = Vec::from_iter(tape.symbols().iter().map(|name| &name[..]));
        let sign = Some(&sign[..]).filter(|sign| !sign.is_empty());
        let (operand, left) = symbols_before(sign, tape, &names, rest).map_err(|error| {
            let symbols = names.join(" ");
            error.with_help(format!(
                "its symbols are {symbols}, and a problem is written {}",
                tapes.problem
            ))
        })?;
        ensure!(
            !operand.is_empty(),
            "the operand {} is missing: a problem is written {}",
            tape.name,
            tapes.problem
        );
        operands.push(operand);
        rest = left;
    }
    ensure!(
        rest.trim().is_empty(),
        "there is more on this line than {}",
        tapes.problem
    );
    Ok(operands)
}

/// The symbols of `text` up to `sign` or the end, and what follows. The longest of `names` wins.
fn symbols_before<'a>(
    sign: Option<&str>,
    tape: &Tape,
    names: &[&str],
    mut text: &'a str,
) -> Result<(Vec<u8>, &'a str)> {
    let mut cells = Vec::new();
    loop {
        text = text.trim_start();
        let found = (0..)
            .zip(names)
            .filter(|(_, name)| text.starts_with(**name));
        if let Some((cell, name)) = found.max_by_key(|(_, name)| name.len()) {
            cells.push(cell);
            text = &text[name.len()..];
        } else if let Some(rest) = sign.and_then(|sign| after(sign, text)) {
            return Ok((cells, rest));
        } else if let Some(first) = text.chars().next() {
            let is_long = names.iter().any(|name| name.chars().count() > 1);
            let word = text.split_whitespace().next().filter(|_| is_long);
            let unknown = word.unwrap_or(&text[..first.len_utf8()]);
            return Err(tape.lacks(unknown, names.iter().copied()));
        } else {
            return Ok((cells, text));
        }
    }
}

/// What follows `sign`, if `text` begins with it. Spaces do not count.
fn after<'a>(sign: &str, mut text: &'a str) -> Option<&'a str> {
    for wanted in sign.chars().filter(|c| !c.is_whitespace()) {
        let is_it = |c: char| c == wanted || LOOKALIKES.contains(&(wanted, c));
        text = text.trim_start().strip_prefix(is_it)?;
    }
    Some(text)
}

impl Episode<'_> {
    /// The cells near each head, with brackets round the one that it is on.
    pub(crate) fn picture(&self) -> String {
        if let Some(arity) = self.arity() {
            return self.decimal_picture(arity);
        }
        let tapes = &self.environment.tapes;
        let near = |head: usize| {
            let tape = tapes.under(head);
            let width = tape.names().map(|name| name.chars().count()).max();
            let width = width
                .filter(|&width| width > 1)
                .map_or(1, |width| width + 1);
            let cell = |offset| {
                let name = tape.name_of(self.beside(head, offset));
                match offset {
                    0 => format!("[{name:^width$}]"),
                    _ => format!("{name:^width$}"),
                }
            };
            let cells = String::from_iter((-SHOWN..=SHOWN).map(cell));
            format!("{} {cells}", tapes.heads[head].name)
        };
        Vec::from_iter((0..tapes.heads.len()).map(near)).join("  ")
    }
}
