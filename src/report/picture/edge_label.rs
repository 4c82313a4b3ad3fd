//! What is written on an edge that stands for many transitions.

use std::collections::BTreeMap;

use super::diagram::Line;
use super::marks::Mark;
use super::panel::{Bundle, Panel};
use crate::machine::{Kind, Machine, State};
use crate::tape::column_names;
use crate::word::{Alphabet, Symbol};

const LINE_WIDTH: usize = 24;
const MOST_LINES: usize = 12;
/// The most characters that are listed one by one, even if they make a range.
const MOST_LISTED: usize = 3;
/// The most lines that are written for the inputs that share a mark.
const MOST_MARKED_LINES: usize = 8;

/// The label of an edge, with its marked inputs at the top. `is_whole` says that every transition
/// from its source is drawn.
pub(super) fn lines(panel: &Panel, bundle: &Bundle, is_whole: bool) -> Vec<Line> {
    let (machine, source) = (panel.machine, bundle.source);
    let with = |mark| {
        let has_mark = |&input: &Symbol| panel.marks.on_step(source, input) == mark;
        Vec::from_iter(bundle.inputs.iter().copied().filter(has_mark))
    };
    let mut lines = Vec::new();
    for mark in [Mark::Change, Mark::Effect] {
        let inputs = with(Some(mark));
        let mut marked = grouped(machine, source, &inputs, MOST_MARKED_LINES);
        if mark == Mark::Change && machine.kind() == Kind::Mealy && !inputs.is_empty() {
            // The first stands alone, as an example of what a formula or a cut list stands for.
            let rest = grouped(machine, source, &inputs[1..], MOST_MARKED_LINES);
            marked = if marked.len() < rest.len() {
                marked
            } else {
                rest
            };
            let mut first = grouped(machine, source, &inputs[..1], 1).remove(0);
            first.text.insert_str(0, "differs: ");
            marked.insert(0, first);
        }
        lines.extend(marked.into_iter().map(|line| line.coloured(mark.colour())));
    }
    let mut unmarked = with(None);
    let is_most = is_whole && 2 * unmarked.len() > machine.alphabet().len();
    if machine.kind() != Kind::Mealy && is_most && grouped(machine, source, &unmarked, 2).len() > 1
    {
        let is_all = unmarked.len() == machine.alphabet().len();
        lines.push(Line::new(rest_of_inputs(is_all)));
        return lines;
    }
    let is_loop = source == bundle.target;
    let others = (is_whole && is_loop).then(|| take_others(machine, source, &mut unmarked));
    let all = grouped(machine, source, &bundle.inputs, MOST_LINES);
    let unmarked = grouped(machine, source, &unmarked, MOST_LINES);
    // Without the marked inputs, the rest may no longer fit a formula. Then those are shown twice.
    lines.extend(if all.len() < unmarked.len() {
        all
    } else {
        unmarked
    });
    lines.extend(others.flatten());
    lines
}

/// Replaces the inputs with the commonest output by "other inputs", if their list would be long.
fn take_others(machine: &Machine, source: State, inputs: &mut Vec<Symbol>) -> Option<Line> {
    let output = |input| machine.step_output(source, input);
    let mut widths = BTreeMap::<Symbol, usize>::new();
    for &input in inputs.iter() {
        *widths.entry(output(input)).or_default() += machine.alphabet().name(input).len() + 2;
    }
    let (commonest, width) = widths.into_iter().max_by_key(|&(_, width)| width)?;
    let count = inputs
        .iter()
        .filter(|&&input| output(input) == commonest)
        .count();
    if machine.kind() != Kind::Mealy || width <= 2 * LINE_WIDTH || count < 4 {
        return None;
    }
    let rest = inputs.iter().filter(|&&input| output(input) != commonest);
    let rest = Vec::from_iter(rest.copied());
    // A formula may already say more, in fewer lines.
    let line_count = |inputs: &[Symbol]| grouped(machine, source, inputs, usize::MAX).len();
    if line_count(&rest) + 1 >= line_count(inputs) {
        return None;
    }
    *inputs = rest;
    let is_all = count == machine.alphabet().len();
    Some(Line {
        output: Some(machine.outputs().name(commonest).to_owned()),
        ..Line::new(rest_of_inputs(is_all))
    })
}

fn rest_of_inputs(is_all: bool) -> &'static str {
    if is_all {
        "(any input)"
    } else {
        "(other inputs)"
    }
}

/// At most `most` lines for `inputs` from `source`: wrapped, and in a Mealy machine grouped by
/// output.
fn grouped(machine: &Machine, source: State, inputs: &[Symbol], most: usize) -> Vec<Line> {
    let output = |input| {
        (machine.kind() == Kind::Mealy)
            .then(|| machine.outputs().name(machine.step_output(source, input)))
    };
    let mut steps: Vec<Step> = inputs
        .iter()
        .map(|&input| (machine.alphabet().name(input), output(input)))
        .collect();
    let formula = take_columns(&mut steps).or_else(|| take_digits(&mut steps));

    let mut groups: BTreeMap<Option<&str>, Vec<&str>> = BTreeMap::new();
    for (input, output) in steps {
        groups.entry(output).or_default().push(input);
    }
    let mut lines = Vec::from_iter(formula.map(Line::new));
    for (output, names) in groups {
        let names = with_ranges(machine.alphabet(), names);
        let mut line = names[0].clone();
        for name in &names[1..] {
            if line.chars().count() + name.chars().count() > LINE_WIDTH {
                let full = std::mem::replace(&mut line, name.clone());
                lines.push(Line::new(full + ","));
            } else {
                line = format!("{line}, {name}");
            }
        }
        lines.push(Line {
            output: output.map(str::to_owned),
            ..Line::new(line)
        });
    }
    if lines.len() > most {
        lines.truncate(most - 1);
        lines.push(Line::new(format!("… {} inputs in all", inputs.len())));
    }
    lines
}

/// The names, with a run of characters such as `a`, `b`, `c`, `d` written as `a–d`. A few are only
/// listed.
fn with_ranges(alphabet: &Alphabet, names: Vec<&str>) -> Vec<String> {
    let symbols = Vec::from_iter(names.iter().filter_map(|name| alphabet.symbol(name)));
    let range = |[first, last]: [char; 2]| match first == last {
        true => first.to_string(),
        false => format!("{first}–{last}"),
    };
    match alphabet
        .ranges(&symbols)
        .filter(|_| names.len() > MOST_LISTED)
    {
        Some(ranges) => ranges.into_iter().map(range).collect(),
        None => names.into_iter().map(str::to_owned).collect(),
    }
}

/// An input and its output.
type Step<'a> = (&'a str, Option<&'a str>);

/// The digits of a tape's column such as `7+_`, in which a blank counts as 0.
fn column(name: &str) -> Option<(i32, i32)> {
    let digit = |text: &str| {
        if text == "_" {
            Some(0)
        } else {
            text.parse().ok().filter(|_| text.len() == 1)
        }
    };
    let (a, b) = name.split_once('+')?;
    Some((digit(a)?, digit(b)?))
}

/// The digits of a column, and the output on it.
type ColumnStep<'a> = ((i32, i32), &'a str);

/// Replaces the columns by a formula, if one says exactly which they are and what each writes.
fn take_columns(steps: &mut Vec<Step>) -> Option<String> {
    let columns: Vec<ColumnStep> = steps
        .iter()
        .filter_map(|&(input, output)| Some((column(input)?, output?)))
        .collect();
    let formula = [1, -1]
        .into_iter()
        .flat_map(|sign| [0, 1, -1].map(|carry| (sign, carry)))
        .find_map(|(sign, carry)| column_formula(&columns, sign, carry))?;
    steps.retain(|(input, _)| column(input).is_none());
    Some(formula)
}

/// The formula for `columns`, if they are all the columns with `a + sign × b` in some range, and
/// each writes that value plus `carry`, modulo 10, with one and the same command.
fn column_formula(columns: &[ColumnStep], sign: i32, carry: i32) -> Option<String> {
    let (_, first_output) = columns.first()?;
    let (_, command) = first_output.split_once(',')?;
    let value = |(a, b): (i32, i32)| a + sign * b;
    let least = columns.iter().map(|&(digits, _)| value(digits)).min()?;
    let most = columns.iter().map(|&(digits, _)| value(digits)).max()?;
    let all_values: Vec<i32> = column_names()
        .filter_map(|name| column(&name))
        .map(value)
        .collect();
    let in_range = all_values
        .iter()
        .filter(|value| (least..=most).contains(*value));
    let fits = |&(digits, output): &ColumnStep| {
        output == format!("{},{command}", (value(digits) + carry).rem_euclid(10))
    };
    if in_range.count() != columns.len() || !columns.iter().all(fits) {
        return None;
    }
    let term = if sign > 0 { "a + b" } else { "a − b" };
    let condition = if all_values.iter().min() == Some(&least) {
        format!("{term} ≤ {most}")
    } else if all_values.iter().max() == Some(&most) {
        format!("{term} ≥ {least}")
    } else {
        format!("{least} ≤ {term} ≤ {most}")
    };
    let condition = condition.replace('-', "−");
    let carry = match carry {
        0 => "",
        1 => " + 1",
        _ => " − 1",
    };
    Some(format!("{condition} / ({term}{carry}) mod 10,{command}"))
}

/// Replaces the ten digits by `d`, if each writes itself.
fn take_digits(steps: &mut Vec<Step>) -> Option<String> {
    let command = |&(input, output): &Step<'_>| {
        let is_digit = input.len() == 1 && input.parse::<u8>().is_ok();
        Some(
            output
                .filter(|_| is_digit)?
                .strip_prefix(input)?
                .strip_prefix(',')?
                .to_owned(),
        )
    };
    let commands: Vec<String> = steps.iter().filter_map(command).collect();
    let first = commands
        .first()
        .filter(|first| commands.len() == 10 && commands.iter().all(|command| command == *first))?;
    steps.retain(|step| command(step).is_none());
    Some(format!("digit d / d,{first}"))
}
