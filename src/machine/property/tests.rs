use proptest::prelude::*;
use regex_automata::dfa::{Automaton, dense};
use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input, MatchKind};

use super::*;
use crate::machine::testing::{any_dfa, random_machine, seeded};
use crate::machine::{EMPTY_OUTPUT, NO_OUTPUT};
use crate::random::stream;
use crate::word::{Alphabet, Word};

fn decide(runs: &Runs, text: &str, quantifier: Quantifier) -> Result<Finding> {
    Property::new(runs, text, quantifier, false)?.decide(&Progress::silent())
}

/// Of a machine that leaves nothing open.
fn violation(machine: &Machine, text: &str, quantifier: Quantifier) -> Result<Option<Word>> {
    Ok(
        match decide(&Runs::new(machine.clone(), false), text, quantifier)? {
            Finding::Holds => None,
            Finding::Fails(word) => Some(word),
            Finding::Undecided(word) => panic!("{text} is undecided after {word:?}"),
        },
    )
}

/// `finding`, as far as words of under `length` symbols can show it.
fn below(length: usize, finding: Finding) -> Option<Finding> {
    match &finding {
        Finding::Fails(word) | Finding::Undecided(word) if word.len() >= length => None,
        _ => Some(finding),
    }
}

/// A Mealy machine over `a` and `b`, with empty replies and missing transitions.
fn partial_machine(states: usize, seed: u64) -> Machine {
    let inputs = Alphabet::new(["a", "b"]).unwrap();
    let outputs = Alphabet::new(["0", "1", EMPTY_OUTPUT, NO_OUTPUT]).unwrap();
    random_machine(Kind::Mealy, inputs, outputs, states, &mut stream(seed, ""))
}

/// The steps of `word`, written as `a0b1`, with `e` for an empty reply and `?` for none.
fn steps(machine: &Machine, word: &Word) -> String {
    let step = |(&input, output): (&u32, u32)| ["ab", "01e?"].into_iter().zip([input, output]);
    let symbols = word.iter().zip(machine.trace(word)).flat_map(step);
    symbols
        .map(|(names, at)| &names[at as usize..][..1])
        .collect()
}

/// The verdict, from trying every word of under eight symbols in turn.
fn brute_force(machine: &Machine, is_complete: bool, breaks: impl Fn(&Word) -> bool) -> Finding {
    let is_known = |word: &Word| !steps(machine, word).contains('?');
    let words = || machine.inputs.words().take(255);
    let failure = words().find(|word| is_known(word) && breaks(word));
    let doubt = words().find(|word| !is_known(word) && !is_complete);
    (failure
        .map(Finding::Fails)
        .or(doubt.map(Finding::Undecided)))
    .unwrap_or(Finding::Holds)
}

/// A pattern over the inputs `a` and `b` and the outputs `0` and `1`, and an ordinary regex for the
/// same steps, written as `a0b1`.
fn any_pattern() -> impl Strategy<Value = (String, String)> {
    let steps = vec![
        ("a", "a."),
        ("b/1", "b1"),
        ("*/0", ".0"),
        ("a / !0", "a[^0]"),
        ("!a/1", "a[^1]|b."),
        ("[^a/0 b/1]", "a[^0]|b[^1]"),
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
        kind in prop::sample::select(vec![Kind::Dfa, Kind::Mealy]),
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
    fn nothing_holds_past_a_missing_transition_and_an_empty_reply_is_a_step(
        (pattern, regex) in any_pattern(),
        is_complete: bool,
        seed: u64,
    ) {
        let machine = partial_machine(3, seed);
        let regex = Regex::new(&format!("^(..)*{regex}")).unwrap();
        let expected = brute_force(&machine, is_complete, |it| regex.is_match(&steps(&machine, it)));
        let found = decide(&Runs::new(machine, is_complete), &pattern, Quantifier::Never);
        if let Some(found) = below(8, found.unwrap()) {
            prop_assert_eq!(found, expected);
        }
    }

    #[test]
    fn a_partial_machine_always_keeps_to_a_pattern_as_its_words_say(
        (pattern, regex) in any_pattern(),
        is_complete: bool,
        seed: u64,
    ) {
        let machine = partial_machine(3, seed);
        let config = dense::Config::new().match_kind(MatchKind::All);
        // A DFA over all of Unicode would take long to build.
        let regex = format!("({})*", regex.replace('.', "[ab01e]").replace("[^", "[01e--"));
        let dfa = dense::Builder::new().configure(config).build(&regex).unwrap();
        let start = dfa.start_state_forward(&Input::new("").anchored(Anchored::Yes)).unwrap();
        let begins_no_match = |word: &Word| {
            let text = steps(&machine, word);
            dfa.is_dead_state(text.bytes().fold(start, |state, byte| dfa.next_state(state, byte)))
        };
        let expected = brute_force(&machine, is_complete, begins_no_match);
        let runs = Runs::new(machine, is_complete);
        match decide(&runs, &format!("({pattern})*"), Quantifier::Always) {
            Ok(found) => prop_assert!(below(8, found).is_none_or(|found| found == expected)),
            Err(_) => prop_assert!(!matches!(expected, Finding::Fails(_))),
        }
    }

    #[test]
    fn a_partial_machine_is_within_another_as_its_words_say(is_complete: bool, seeds: [u64; 2]) {
        let [one, other] = seeds.map(|seed| partial_machine(2, seed));
        for other in [&other, &one] {
            let expected = brute_force(&one, is_complete, |it| steps(&one, it) != steps(other, it));
            let found = Runs::new(one.clone(), is_complete).within(other, &Progress::silent());
            prop_assert_eq!(found.unwrap(), expected);
        }
    }

    #[test]
    fn a_moore_machines_outputs_begin_with_its_starts(seed: u64) {
        let inputs = Alphabet::new(["a", "b"]).unwrap();
        let outputs = Alphabet::new(["x", "y"]).unwrap();
        let machine = random_machine(Kind::Moore, inputs, outputs, 3, &mut stream(seed, ""));
        let text = |word: &Word| {
            let step = |end| match &word[..end] {
                [] => format!("-{}", machine.answer(&[])),
                read @ [.., last] => format!("{}{}", machine.inputs.name(*last), machine.answer(read)),
            };
            String::from_iter((0..=word.len()).map(step))
        };
        for (pattern, quantifier, breach) in [
            ("*/y", Quantifier::Never, "y"),
            ("*/y . */x", Quantifier::Never, "y...x"),
            ("*/y a", Quantifier::Never, "ya"),
            ("!a */x", Quantifier::Never, "b..x"),
            ("^b/y", Quantifier::Never, "^..by"),
            ("(*/x)*", Quantifier::Always, "y"),
            ("(a/x | b)*", Quantifier::Always, "ay"),
        ] {
            let breach = Regex::new(breach).unwrap();
            let first = machine.inputs.words().take(255).find(|word| breach.is_match(&text(word)));
            prop_assert_eq!(violation(&machine, pattern, quantifier).unwrap(), first, "{}", pattern);
        }
    }

    #[test]
    fn inclusion_fails_at_the_first_word_outside(one in any_dfa(3), other in any_dfa(2)) {
        let is_outside = |word: &Word| {
            let theirs = other.inputs.check(word).is_ok() && other.label(word) == 1;
            one.label(word) == 1 && !theirs
        };
        let first = one.inputs.words().take_while(|word| word.len() < 7).find(is_outside);
        let found = Runs::new(one.clone(), false).within(&other, &Progress::silent()).unwrap();
        let found = below(7, found).unwrap_or(Finding::Holds);
        prop_assert_eq!(found, first.map_or(Finding::Holds, Finding::Fails));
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
        let advice = error.help().unwrap_or_default();
        assert!(
            error.to_string().contains(cause) && advice.contains(help),
            "{text}: {error}; {advice}"
        );
    }
    assert!(violation(&echo(), ".* a", Quantifier::Always).is_err());
}

#[test]
fn an_open_bit_may_be_either() {
    let outputs = Alphabet::new(["00", "1-"]).unwrap();
    let machine = Machine::from_table(
        Kind::Mealy,
        Alphabet::binary(),
        outputs,
        vec![0; 2],
        vec![0, 1],
    );
    let runs = Runs::new(machine, true);
    for (text, expected) in [
        ("*/11", Finding::Undecided(vec![1])),
        ("1/!10", Finding::Undecided(vec![1])),
        ("*/\"1*\" */00", Finding::Fails(vec![1, 0])),
        ("1/00", Finding::Holds),
    ] {
        assert_eq!(
            decide(&runs, text, Quantifier::Never),
            Ok(expected),
            "{text}"
        );
    }
}
