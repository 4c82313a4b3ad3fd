use proptest::prelude::*;
use regex_automata::meta::Regex;

use super::*;
use crate::machine::testing::{any_dfa, random_machine, seeded};
use crate::random::stream;
use crate::word::Alphabet;

fn violation(machine: &Machine, text: &str, quantifier: Quantifier) -> Result<Option<Word>> {
    Property::new(machine, text, quantifier, false)?.violation(&Progress::silent())
}

/// A pattern over the inputs `a` and `b` and the outputs `0` and `1`, and an ordinary regex for the
/// same steps, written as `a0b1`.
fn any_pattern() -> impl Strategy<Value = (String, String)> {
    let steps = vec![
        ("a", "a."),
        ("b/1", "b1"),
        ("*/0", ".0"),
        ("a / !0", "a1"),
        ("!a/1", "a0|b."),
        ("[^a/0 b/1]", "a1|b0"),
        ("(a|b)/(1)", ".1"),
        (".", ".."),
    ];
    let step = prop::sample::select(steps).prop_map(|(a, b)| (a.to_owned(), format!("({b})")));
    step.prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), inner, 0..4).prop_map(|((a, x), (b, y), form)| match form {
            0 => (format!("({a}|{b})"), format!("({x}|{y})")),
            1 => (format!("({a})* {b}"), format!("({x})*{y}")),
            2 => (format!("{a} ({b}){{1,2}}"), format!("{x}({y}){{1,2}}")),
            _ => (format!("{a} {b}"), format!("{x}{y}")),
        })
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_violation_is_the_first_run_that_a_regex_finds(
        (pattern, regex) in any_pattern(),
        kind in prop::sample::select(vec![Kind::Dfa, Kind::Moore, Kind::Mealy]),
        seed: u64,
    ) {
        let inputs = Alphabet::new(["a", "b"]).unwrap();
        let machine = random_machine(kind, inputs, Alphabet::binary(), 3, &mut stream(seed, ""));
        let first = |regex: String, is_wanted: bool| {
            let regex = Regex::new(&regex).unwrap();
            machine.inputs.words().take(255).find(|word| {
                let steps = word.iter().zip(machine.trace(word));
                let text: String = steps
                    .map(|(&input, output)| format!("{}{output}", machine.inputs.name(input)))
                    .collect();
                (kind != Kind::Dfa || machine.label(word) == 1) && regex.is_match(&text) == is_wanted
            })
        };
        let found = |quantifier| {
            let word = violation(&machine, &pattern, quantifier).unwrap();
            word.filter(|word| word.len() < 8)
        };
        prop_assert_eq!(found(Quantifier::Never), first(format!("^(..)*{regex}"), true));
        if kind == Kind::Dfa {
            prop_assert_eq!(found(Quantifier::Always), first(format!("^{regex}$"), false));
        }
    }

    #[test]
    fn inclusion_fails_at_the_first_word_outside(one in any_dfa(3), other in any_dfa(2)) {
        let is_outside = |word: &Word| {
            let theirs = other.inputs.check(word).is_ok() && other.label(word) == 1;
            one.label(word) == 1 && !theirs
        };
        let first = one.inputs.words().take_while(|word| word.len() < 7).find(is_outside);
        let found = one.run_outside(&other, &Progress::silent()).unwrap();
        prop_assert_eq!(found.filter(|word| word.len() < 7), first);
    }

    #[test]
    fn no_text_panics(text in r#"([ab*/|!().^$'"+?\[\]é ]|\+é\(1\)|\{1,?2?\}){0,12}"#) {
        let _ = violation(&echo(), &text, Quantifier::Never);
    }
}

const NAMES: [&str; 7] = [
    "ACK",
    "ACK+PSH(V,V,1)",
    "GET /a b",
    "+OK",
    "*",
    "c1_Closed__c2_Ack",
    "a",
];

/// Answers each input with itself.
fn echo() -> Machine {
    let names = || Alphabet::new(NAMES).unwrap();
    Machine::from_table(Kind::Mealy, names(), names(), vec![0; 7], (0..7).collect())
}

#[test]
fn symbols_are_written_as_they_are() {
    for (text, expected) in [
        ("ACK+PSH(V,V,1)+ ACK+", &[1, 0][..]),
        ("(ACK+PSH(V,V,1)){2}", &[1, 1]),
        ("GET  /a b/GET /a b +OK/+OK", &[2, 3]),
        ("'*' */\"*Closed*\"", &[4, 5]),
        ("\"ACK*\"/!ACK", &[1]),
        ("^*/a a/* ./[ACK +OK]$", &[6, 6, 0]),
        ("(!ACK)/!(a|\"ACK*\")", &[2]),
    ] {
        let found = violation(&echo(), text, Quantifier::Never);
        assert_eq!(found, Ok(Some(expected.to_vec())), "{text}");
    }
}

#[test]
fn a_run_need_only_begin_a_match() {
    let always = |text| violation(&echo(), text, Quantifier::Always);
    assert_eq!(always("(. !a)*"), Ok(Some(vec![0, 6])));
    assert_eq!(always("((a/a | !a){3})*"), Ok(None));
}

#[test]
fn what_could_pass_unmeant_is_refused() {
    let deep = "(".repeat(1000);
    for (text, cause, help) in [
        ("c1_Closd__c2_Ack", "no input", "mean c1_Closed__c2_Ack?"),
        ("a/c1_*", "no output \"c1_\"", "\"c1_*\", in quotes"),
        ("a/\"*Open*\"", "no output", "the outputs are"),
        ("a/*Closed", "a step is expected", "in quotes"),
        ("a * ACK", "a step is expected", ".* any number"),
        ("ACKa", "no input \"ACKa\"", "mean ACK?"),
        ("(a a)/ACK", "only single steps", ""),
        ("a ^ a", "any machine", "no sequence"),
        ("(a", "`)` is missing", ""),
        ("a{2,1}", "a count", ""),
        (" ", "empty", ""),
        ("a .{30}", "limit", ""),
        (&deep, "limit", ""),
    ] {
        let error = violation(&echo(), text, Quantifier::Never).unwrap_err();
        let said = error.help().unwrap_or_default();
        assert!(
            error.to_string().contains(cause) && said.contains(help),
            "{text}: {error}; {said}"
        );
    }
    assert!(violation(&echo(), ".* a", Quantifier::Always).is_err());
}
