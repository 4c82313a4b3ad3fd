//! Published benchmarks, written from their definitions: FLaRe's regular languages (Butoi et al.,
//! 2025), the regular tasks of Delétang et al. (2023), and the word problems of small groups.

use std::hash::Hash;

use crate::machine::{BreadthFirst, Kind, Machine, NO_OUTPUT};
use crate::word::Alphabet;

/// Each name stands for its tasks.
pub(super) const SUITES: [(&str, &[&str]); 6] = [
    (
        "tomita",
        &[
            "tomita1", "tomita2", "tomita3", "tomita4", "tomita5", "tomita6", "tomita7",
        ],
    ),
    (
        "flare",
        &[
            "flare-even-pairs",
            "flare-repeat-01",
            "flare-parity",
            "flare-first",
            "flare-dyck-2-3",
            "flare-cycle-navigation",
            "flare-modular-arithmetic",
        ],
    ),
    (
        "deletang",
        &[
            "deletang-even-pairs",
            "deletang-parity",
            "deletang-cycle-navigation",
            "deletang-modular-arithmetic",
        ],
    ),
    ("groups", &["s3", "s4", "a5", "s5"]),
    ("groups-all", &["s3-all", "s4-all", "a5-all", "s5-all"]),
    (
        "deletang-all",
        &[
            "deletang-even-pairs",
            "deletang-parity",
            "deletang-cycle-navigation",
            "deletang-modular-arithmetic",
            "deletang-stack-manipulation",
            "deletang-reverse",
            "deletang-brackets",
            "deletang-solve-equation",
            "deletang-duplicate",
            "deletang-missing-duplicate",
            "deletang-odds-first",
            "deletang-binary-addition",
            "deletang-binary-multiplication",
            "deletang-square-root",
            "deletang-bucket-sort",
        ],
    ),
];

/// The machine of a task in a suite, other than Tomita's. `name` is in lower case.
pub(super) fn machine(name: &str) -> Option<Machine> {
    let over_bits = |regex| Machine::from_regex(regex, Some(&Alphabet::binary())).ok();
    match name {
        "flare-even-pairs" => over_bits("(0 | 1 | 0 .* 0 | 1 .* 1)?"),
        "flare-repeat-01" => over_bits("(01)*"),
        "flare-parity" | "deletang-parity" => over_bits("0* 1 (0 | 1 0* 1)*"),
        "flare-first" => over_bits("1 .*"),
        "flare-dyck-2-3" => Some(dyck()),
        "flare-cycle-navigation" => Some(cycle_with_answer()),
        "flare-modular-arithmetic" => Some(equation()),
        "deletang-even-pairs" => over_bits("0 .* 1 | 1 .* 0"),
        "deletang-cycle-navigation" => Some(cycle()),
        "deletang-modular-arithmetic" => Some(expression()),
        _ => match name.strip_suffix("-all") {
            Some(name) => Some(word_problem(group(name)?.outputs().names())),
            None => group(name),
        },
    }
}

/// The Moore machine of the values that `next` reaches. `None` is a sink, whose output is
/// `silence`.
fn unfold<S: Clone + Eq + Hash>(
    inputs: &[impl AsRef<str>],
    start: S,
    next: impl Fn(&S, &str) -> Option<S>,
    output: impl Fn(&S) -> String,
    silence: &str,
) -> Machine {
    let mut search = BreadthFirst::new(Some(start));
    let mut outputs = Alphabet::default();
    let mut targets = Vec::new();
    let mut emit = Vec::new();
    while let Some(value) = search.pop() {
        let name = value.as_ref().map_or(silence.to_owned(), &output);
        emit.push(outputs.intern(&name).expect("a valid symbol"));
        for input in inputs {
            let target = value.as_ref().and_then(|value| next(value, input.as_ref()));
            targets.push(search.number(target));
        }
    }
    let inputs = Alphabet::new(inputs).expect("distinct symbols");
    Machine::from_table(Kind::Moore, inputs, outputs, targets, emit).simplest()
}

fn language<S: Clone + Eq + Hash>(
    inputs: &str,
    start: S,
    next: impl Fn(&S, &str) -> Option<S>,
    accepts: impl Fn(&S) -> bool,
) -> Machine {
    let output = |value: &S| u8::from(accepts(value)).to_string();
    unfold(&Vec::from_iter(inputs.split(' ')), start, next, output, "0")
}

/// Two kinds of bracket, at most three deep. The value is the stack.
fn dyck() -> Machine {
    let next = |open: &String, symbol: &str| match symbol.split_at(1) {
        ("(", kind) => (open.len() < 3).then(|| format!("{open}{kind}")),
        (_, kind) => open.strip_suffix(kind).map(str::to_owned),
    };
    language("(0 )0 (1 )1", String::new(), next, String::is_empty)
}

/// Steps round a ring of five, and then the position.
fn cycle_with_answer() -> Machine {
    let next = |position: &Option<u8>, symbol: &str| match (symbol, (*position)?) {
        ("<", position) => Some(Some((position + 4) % 5)),
        (">", position) => Some(Some((position + 1) % 5)),
        ("=", position) => Some(Some(position)),
        (digit, position) => (digit.parse() == Ok(position)).then_some(None),
    };
    language("< > = 0 1 2 3 4", Some(0), next, Option::is_none)
}

fn cycle() -> Machine {
    let next =
        |position: &i8, step: &str| Some((position + step.parse::<i8>().ok()?).rem_euclid(5));
    unfold(&["-1", "0", "+1"], 0, next, i8::to_string, NO_OUTPUT)
}

/// `d (op d)* = d`, modulo 5, from left to right. The value is the result so far and the sign after
/// it.
fn equation() -> Machine {
    let next = |&(value, sign): &(i8, char), symbol: &str| match (sign, symbol.parse::<i8>()) {
        (' ', Err(_)) => Some((value, symbol.chars().next()?)),
        ('+', Ok(digit)) => Some(((value + digit) % 5, ' ')),
        ('-', Ok(digit)) => Some(((value + 5 - digit) % 5, ' ')),
        ('*', Ok(digit)) => Some((value * digit % 5, ' ')),
        ('=', Ok(digit)) if digit == value => Some((0, '.')),
        _ => None,
    };
    language("0 1 2 3 4 + - * =", (0, '+'), next, |&(_, sign)| {
        sign == '.'
    })
}

/// The value of `d (op d)*` modulo 5, where × binds first. It is `sum + term`, once a digit has
/// come.
fn expression() -> Machine {
    let next = |&(sum, term, has_digit): &(u8, u8, bool), symbol: &str| match (has_digit, symbol) {
        (true, "+") => Some(((sum + term) % 5, 1, false)),
        (true, "-") => Some(((sum + term) % 5, 4, false)),
        (true, "*") => Some((sum, term, false)),
        (true, _) => None,
        (false, digit) => Some((sum, term * digit.parse::<u8>().ok()? % 5, true)),
    };
    let output = |&(sum, term, has_digit): &(u8, u8, bool)| {
        if has_digit {
            ((sum + term) % 5).to_string()
        } else {
            NO_OUTPUT.to_owned()
        }
    };
    unfold(
        &["0", "1", "2", "3", "4", "+", "-", "*"],
        (0, 1, false),
        next,
        output,
        NO_OUTPUT,
    )
}

/// The word problem on two generators: a short cycle and a long one.
fn group(name: &str) -> Option<Machine> {
    Some(word_problem(&match name {
        "s3" => ["213", "231"],
        "s4" => ["2134", "2341"],
        "a5" => ["23145", "23451"],
        "s5" => ["21345", "23451"],
        _ => return None,
    }))
}

/// The product so far. A permutation is written as the images of 1, 2, …, and the first symbol acts
/// first.
fn word_problem(permutations: &[impl AsRef<str>]) -> Machine {
    let identity = "12345"[..permutations[0].as_ref().len()].to_owned();
    let then = |product: &String, symbol: &str| {
        let image = |digit: u8| char::from(symbol.as_bytes()[usize::from(digit - b'1')]);
        Some(product.bytes().map(image).collect())
    };
    unfold(permutations, identity, then, String::clone, NO_OUTPUT)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algorithms::ALGORITHMS;
    use crate::task::Task;

    #[test]
    fn deletangs_whole_suite_has_its_regular_tasks_and_the_algorithms() {
        let mut names = Task::expand("deletang");
        assert_eq!(names.len(), 4);
        names.extend(ALGORITHMS.iter().map(|task| task.name.to_owned()));
        assert_eq!(Task::expand("deletang-all"), names);
    }

    #[test]
    fn each_task_has_its_size_and_answers() {
        let tasks = [
            (
                "flare-even-pairs",
                5,
                2,
                [("", "1"), ("0 1 1 0", "1"), ("0 0 1", "0")],
            ),
            (
                "flare-repeat-01",
                3,
                2,
                [("", "1"), ("0 1 0 1", "1"), ("1 0", "0")],
            ),
            (
                "flare-parity",
                2,
                2,
                [("", "0"), ("1 0 1 1", "1"), ("1 0 1", "0")],
            ),
            (
                "flare-first",
                3,
                2,
                [("", "0"), ("1 0 0", "1"), ("0 1", "0")],
            ),
            (
                "flare-dyck-2-3",
                16,
                4,
                [
                    ("(0 (1 (0 )0 )1 )0", "1"),
                    ("(0 )1", "0"),
                    ("(0 (0 (0 (0 )0 )0 )0 )0", "0"),
                ],
            ),
            (
                "flare-cycle-navigation",
                7,
                8,
                [("< = < 3", "1"), ("> 0", "0"), ("0 0", "0")],
            ),
            (
                "flare-modular-arithmetic",
                25,
                9,
                [
                    ("1 + 2 * 3 = 4", "1"),
                    ("1 + 2 * 3 = 2", "0"),
                    ("0 - 1 = 4", "1"),
                ],
            ),
            (
                "deletang-even-pairs",
                5,
                2,
                [("0", "0"), ("0 0 1", "1"), ("1 0 1", "0")],
            ),
            (
                "deletang-parity",
                2,
                2,
                [("0", "0"), ("1 1 1", "1"), ("1 0 1", "0")],
            ),
            (
                "deletang-cycle-navigation",
                5,
                3,
                [("", "0"), ("-1 0 -1", "3"), ("+1 +1 -1", "1")],
            ),
            (
                "deletang-modular-arithmetic",
                51,
                8,
                [
                    ("1 + 2 * 3", "2"),
                    ("1 - 2 * 4 - 1", "2"),
                    ("1 +", NO_OUTPUT),
                ],
            ),
            (
                "s3",
                6,
                2,
                [("", "123"), ("213 231", "321"), ("231 213", "132")],
            ),
            (
                "s4",
                24,
                2,
                [
                    ("2134 2134", "1234"),
                    ("2341 2341", "3412"),
                    ("2134 2341", "3241"),
                ],
            ),
            (
                "a5",
                60,
                2,
                [
                    ("23145 23145", "31245"),
                    ("23451 23451", "34512"),
                    ("23145 23451", "34251"),
                ],
            ),
            (
                "s5",
                120,
                2,
                [("", "12345"), ("21345", "21345"), ("21345 23451", "32451")],
            ),
            (
                "s3-all",
                6,
                6,
                [("123", "123"), ("321 321", "123"), ("132 321", "312")],
            ),
            (
                "s4-all",
                24,
                24,
                [
                    ("1234", "1234"),
                    ("4321 2143", "3412"),
                    ("2341 4123", "1234"),
                ],
            ),
            (
                "a5-all",
                60,
                60,
                [
                    ("12345", "12345"),
                    ("21435 21435", "12345"),
                    ("23451 51234", "12345"),
                ],
            ),
            (
                "s5-all",
                120,
                120,
                [
                    ("54321", "54321"),
                    ("54321 21345", "54312"),
                    ("21345 54321", "45321"),
                ],
            ),
        ];
        let listed = SUITES[1..5].iter().flat_map(|(_, names)| names.iter());
        assert!(listed.eq(tasks.iter().map(|(name, ..)| name)));
        for (name, states, symbols, examples) in tasks {
            let machine = machine(name).unwrap();
            assert_eq!(
                (machine.state_count(), machine.alphabet().len()),
                (states, symbols),
                "{name}"
            );
            for (word, answer) in examples {
                assert_eq!(
                    machine.answer(&machine.alphabet().parse(word).unwrap()),
                    answer,
                    "{name}: {word}"
                );
            }
        }
    }
}
