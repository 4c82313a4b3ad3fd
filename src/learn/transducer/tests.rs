use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::*;
use crate::error::ErrorKind;
use crate::random::{Rng, stream};

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";

type Rows = Vec<(String, String)>;
type Function = fn(&str) -> String;

fn word(symbols: &str, length: usize, rng: &mut Rng) -> String {
    let symbols = Vec::from_iter(symbols.chars());
    (0..length).filter_map(|_| symbols.choose(rng)).collect()
}

fn rows(symbols: &str, count: usize, function: impl Fn(&str) -> String, rng: &mut Rng) -> Rows {
    let inputs = (0..count).map(|_| word(symbols, rng.random_range(1..=10), rng));
    inputs
        .map(|input| (input.clone(), function(&input)))
        .collect()
}

fn learn(rows: &Rows, arithmetic: bool) -> Result<Learned> {
    let column = |texts: Vec<&String>| {
        let names = texts.iter().flat_map(|text| text.matches(|_| true));
        let alphabet = Alphabet::new(std::collections::BTreeSet::from_iter(names)).unwrap();
        let words = Vec::from_iter(texts.iter().map(|text| alphabet.parse(text).unwrap()));
        (alphabet, words)
    };
    let (inputs, problems) = column(rows.iter().map(|row| &row.0).collect());
    let (outputs, answers) = column(rows.iter().map(|row| &row.1).collect());
    let pairs = problems.iter().zip(&answers).map(|(a, b)| (&a[..], &b[..]));
    let config = TransducerConfig {
        arithmetic,
        seed: 0,
    };
    config.learn(&inputs, &outputs, pairs, &Progress::silent())
}

#[track_caller]
fn assert_exact(learned: &Learned, symbols: &str, function: impl Fn(&str) -> String) {
    let mut rng = stream(0, "long inputs");
    for length in 20..100 {
        let input = word(symbols, length, &mut rng);
        assert_eq!(learned.transducer.answer(&input), Ok(function(&input)));
    }
    assert_eq!(learned.holes, Vec::<Word>::new());
}

fn without_repeats(word: &str) -> String {
    let mut letters = Vec::from_iter(word.chars());
    letters.dedup();
    letters.into_iter().collect()
}

fn sorted(word: &str) -> String {
    let mut letters = Vec::from_iter(word.chars());
    letters.sort_unstable();
    letters.into_iter().collect()
}

fn with_backspaces(word: &str) -> String {
    word.chars().fold(String::new(), |mut typed, key| {
        match key {
            '<' => drop(typed.pop()),
            _ => typed.push(key),
        }
        typed
    })
}

const FUNCTIONS: [(&str, Function); 7] = [
    (LETTERS, str::to_uppercase),
    (LETTERS, without_repeats),
    (LETTERS, |word| word.chars().rev().collect()),
    (LETTERS, |word| word.repeat(2)),
    ("abcd", |word| word.replace("ab", "x")),
    ("01234", sorted),
    ("abcdef<", with_backspaces),
];

#[test]
fn short_pairs_give_a_machine_that_is_right_on_long_inputs() {
    for (seed, (symbols, function)) in (0..).zip(FUNCTIONS) {
        let learned = learn(
            &rows(symbols, 200, function, &mut stream(seed, "test")),
            true,
        )
        .unwrap();
        assert_exact(&learned, symbols, function);
        assert!(learned.wrong.is_empty() && learned.transducer.formula().is_none());
    }
}

#[test]
fn exactly_the_wrong_pairs_are_outvoted() {
    for (seed, (symbols, function)) in (0..).zip(FUNCTIONS) {
        let mut rows = rows(symbols, 500, function, &mut stream(seed, "test"));
        let spoiled = [3, 77, 210, 499];
        spoiled
            .iter()
            .for_each(|&index| rows[index].1.insert(0, '#'));
        let learned = learn(&rows, true).unwrap();
        assert_exact(&learned, symbols, function);
        assert_eq!(learned.wrong, spoiled);
    }
}

#[test]
fn random_machines_of_one_pass_are_recovered() {
    for seed in 0..10 {
        let mut rng = stream(seed, "test");
        let mut transition = |_| (rng.random_range(0..5), word("xyz", 1, &mut rng));
        let table: [(usize, String); 15] = std::array::from_fn(&mut transition);
        let function = |input: &str| {
            let step = |state: &mut usize, letter: u8| {
                let (next, output) = &table[3 * *state + usize::from(letter - b'a')];
                *state = *next;
                Some(&output[..])
            };
            String::from_iter(input.bytes().scan(0, step))
        };
        let learned = learn(&rows("abc", 400, function, &mut rng), true).unwrap();
        assert_exact(&learned, "abc", function);
    }
}

#[test]
fn the_order_of_the_pairs_changes_nothing() {
    let mut rng = stream(0, "test");
    let mut rows = rows("abcd", 40, |word| word.replace("ab", "x"), &mut rng);
    let first = learn(&rows, true).unwrap().transducer;
    rows.shuffle(&mut rng);
    assert_eq!(learn(&rows, true).unwrap().transducer, first);
}

fn in_base(number: u128, base: u32) -> String {
    let digit = char::from_digit((number % u128::from(base)) as u32, base).unwrap();
    match number / u128::from(base) {
        0 => digit.to_string(),
        rest => format!("{}{digit}", in_base(rest, base)),
    }
}

fn sums(base: u32, count: usize, longest: u32, rng: &mut Rng) -> Rows {
    let mut number = || {
        let digits = rng.random_range(1..=longest);
        rng.random_range(0..u128::from(base).pow(digits))
    };
    let row = |(a, b)| {
        (
            format!("{}+{}", in_base(a, base), in_base(b, base)),
            in_base(a + b, base),
        )
    };
    (0..count).map(|_| row((number(), number()))).collect()
}

#[test]
fn twenty_sums_give_their_formula_in_every_base() {
    for base in 2..=10 {
        let mut rng = stream(base.into(), "test");
        let learned = learn(&sums(base, 20, 8, &mut rng), true).unwrap();
        assert!(learned.transducer.formula().unwrap().contains("a + b + c"));
        for (problem, sum) in sums(base, 50, 35, &mut rng) {
            assert_eq!(learned.transducer.answer(&problem), Ok(sum));
        }
    }
}

#[test]
fn a_difference_drops_its_leading_zeros_though_no_pair_has_any_to_drop() {
    let row = |it: u32| {
        (
            format!("{}-{}", 5000 + 137 * it, 31 * it),
            (5000 + 106 * it).to_string(),
        )
    };
    let learned = learn(&(0..20).map(row).collect(), true).unwrap();
    assert_eq!(learned.transducer.answer("1003-998").unwrap(), "5");
}

#[test]
fn answers_to_the_open_inputs_fill_the_holes() {
    let mut rng = stream(0, "test");
    let mut rows = sums(10, 700, 4, &mut rng);
    let learned = learn(&rows, false).unwrap();
    assert!(learned.transducer.formula().is_none() && !learned.holes.is_empty());
    for input in &learned.holes {
        assert!(learned.transducer.run(input).is_err());
        let problem = learned.transducer.spell_input(input);
        let sum: u128 = problem
            .split('+')
            .map(|it| it.parse::<u128>().unwrap())
            .sum();
        rows.push((problem, sum.to_string()));
    }
    assert!(learn(&rows, false).unwrap().holes.len() < learned.holes.len());
}

#[test]
fn a_machine_with_no_holes_answers_every_sum() {
    let mut whole = 0;
    for (seed, count) in (0..8).zip([60, 100, 200, 400].into_iter().cycle()) {
        let mut rng = stream(seed, "test");
        let learned = learn(&sums(3, count, 6, &mut rng), false).unwrap();
        let answers = |(problem, _): &(String, String)| learned.transducer.answer(problem).is_ok();
        assert!(!learned.holes.is_empty() || sums(3, 300, 30, &mut rng).iter().all(answers));
        whole += usize::from(learned.holes.is_empty());
    }
    assert!(whole > 2);
}

#[test]
fn a_function_that_counts_is_refused() {
    let run_lengths: Function = |word| {
        let runs = word.as_bytes().chunk_by(|a, b| a == b);
        runs.map(|run| format!("{}{}", run[0] as char, run.len()))
            .collect()
    };
    for function in [run_lengths, |word| word.len().to_string()] {
        let error = learn(&rows("ab", 300, function, &mut stream(0, "test")), true).err();
        assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::Budget));
    }
}
