use rand::RngExt;

use super::productions::productions;
use super::{aalpy, dot, grammar, jflap, json};
use crate::pushdown::{BOTTOM, Pushdown, Rule, StackAction};
use crate::random::stream;
use crate::word::{Alphabet, Symbol};

/// In a visibly pushdown one, the first symbol pushes, the second pops and the third does neither.
fn random(seed: u64, is_visibly: bool) -> Pushdown {
    let rng = std::cell::RefCell::new(stream(seed, "pushdown"));
    let draw = |count: u32| rng.borrow_mut().random_range(0..count);
    let (states, stack_symbols) = (1 + draw(3), 1 + draw(2));
    let rule = |_, top, input| {
        let action = match if is_visibly { input } else { draw(3) } {
            0 => StackAction::Push(1 + draw(stack_symbols) as u8),
            1 if top == BOTTOM => return None,
            1 => StackAction::Pop,
            _ => StackAction::Keep,
        };
        (draw(6) > 0).then(|| Rule {
            to: draw(states),
            action,
        })
    };
    let is_accepting = |_, top| draw(2) == 0 && (top == BOTTOM || !is_visibly);
    let alphabet = Alphabet::new(["ε", "</a>, b", "x / pop(\"y)"]).unwrap();
    Pushdown::new(
        alphabet,
        states as usize,
        stack_symbols as usize,
        rule,
        is_accepting,
    )
    .unwrap()
}

/// Whether it accepts the word of these names, of which any may be none of its symbols.
fn accepts<'a>(pushdown: &Pushdown, names: impl IntoIterator<Item = &'a str>) -> bool {
    let word: Option<Vec<_>> = names
        .into_iter()
        .map(|name| pushdown.alphabet().find(name))
        .collect();
    word.is_some_and(|word| pushdown.accepts(&word))
}

fn assert_alike(original: &Pushdown, text: &str) {
    let copy = Pushdown::parse(text).unwrap();
    let alphabet = original.alphabet();
    for word in alphabet.words().take(1000) {
        let names = word.iter().map(|&symbol| alphabet.name(symbol));
        assert_eq!(
            accepts(&copy, names),
            original.accepts(&word),
            "{word:?} in {text}"
        );
    }
}

#[test]
fn each_format_keeps_the_language() {
    let mut written = 0;
    for seed in 0..200 {
        let pushdown = random(seed, seed % 2 == 0);
        assert_eq!(Pushdown::parse(&json::write(&pushdown)).unwrap(), pushdown);
        assert_alike(&pushdown, &jflap::write(&pushdown));
        assert_alike(&pushdown, &dot::write(&pushdown));
        let is_visibly = aalpy::graph(&pushdown).is_some();
        assert!(is_visibly || seed % 2 == 1 || productions(&pushdown).is_err());
        written += usize::from(is_visibly);
    }
    assert!((60..180).contains(&written), "{written}");
}

#[test]
fn the_grammar_derives_each_accepted_word_once_and_no_other() {
    for seed in 0..200 {
        let pushdown = random(seed, false);
        let variables = productions(&pushdown).unwrap_or_default();
        // Leftmost derivations, each as the variables that it has yet to expand.
        let derivations = |word: &[Symbol]| {
            let mut open = Vec::from_iter((!variables.is_empty()).then(|| vec![0]));
            for input in word.iter().copied().map(Some).chain([None]) {
                let expand = |mut rest: Vec<u32>| {
                    let alternatives = rest
                        .pop()
                        .map_or(&[][..], |first| &variables[first as usize].1);
                    let fitting = alternatives
                        .iter()
                        .filter(|production| production.input == input);
                    Vec::from_iter(fitting.map(|it| {
                        Vec::from_iter(rest.iter().chain(it.variables.iter().rev()).copied())
                    }))
                };
                open = open.into_iter().flat_map(expand).collect();
            }
            open.iter().filter(|rest| rest.is_empty()).count()
        };
        for word in pushdown.alphabet().words().take(400) {
            assert_eq!(
                derivations(&word),
                usize::from(pushdown.accepts(&word)),
                "{seed}: {word:?}"
            );
        }
    }
}

#[test]
fn the_first_version_opens_and_becomes_a_grammar() {
    let brackets = Pushdown::load("tests/fixtures/pushdown-1.json").unwrap();
    assert!(accepts(&brackets, ["(", "(", ")", ")"]) && !accepts(&brackets, ["(", ")", ")"]));
    let file: toml::Table = grammar::write(&brackets).unwrap().parse().unwrap();
    assert_eq!(
        file["rules"].as_str(),
        Some("S -> '(' N1 S |\nN1 -> '(' N1 N1 | ')'\n")
    );
}

#[test]
fn the_first_versions_of_dot_and_jflap_open() {
    let load = |name| Pushdown::load(format!("tests/fixtures/{name}")).unwrap();
    let brackets = load("visibly-pushdown-v1.dot");
    assert!(accepts(&brackets, ["(", "(", ")", ")"]) && !accepts(&brackets, ["(", "(", ")"]));
    for twice in ["pushdown-v1.dot", "pushdown-v1.jff"].map(load) {
        assert!(accepts(&twice, ["a", "a", "b", "b", "b", "b"]));
        assert!(!accepts(&twice, ["a", "a", "b", "b", "b"]));
    }
}

/// A JFLAP file that starts in state 0, with moves written as `from,read,pop,push,to`.
fn from_jflap(finals: &[u32], moves: &str) -> crate::error::Result<Pushdown> {
    let mut text = "<structure><type>pda</type><automaton>".to_owned();
    for state in 0..4 {
        let initial = if state == 0 { "<initial/>" } else { "" };
        let last = if finals.contains(&state) {
            "<final/>"
        } else {
            ""
        };
        text += &format!("<state id=\"{state}\">{initial}{last}</state>");
    }
    for step in moves.split(' ') {
        let tags = ["from", "read", "pop", "push", "to"]
            .iter()
            .zip(step.split(','));
        let parts = String::from_iter(tags.map(|(tag, text)| format!("<{tag}>{text}</{tag}>")));
        text += &format!("\n<transition>{parts}</transition>");
    }
    Pushdown::parse(&(text + "</automaton></structure>"))
}

#[test]
fn the_usual_moves_at_the_bottom_are_read() {
    for (finals, moves, least) in [
        (&[0, 3][..], "0,,,$,1 1,a,,x,1 1,b,x,,2 2,b,x,,2 2,,$,,3", 0),
        (&[3], "0,,Z,$Z,1 1,a,,x,1 1,b,x,,2 2,b,x,,2 2,,$,,3", 1),
        (&[2], "0,a,Z,aZ,0 0,a,a,aa,0 0,b,a,,1 1,b,a,,1 1,,Z,Z,2", 1),
    ] {
        let pushdown = from_jflap(finals, moves).unwrap();
        for word in pushdown.alphabet().words().take(500) {
            let text = pushdown.alphabet().spell(&word).replace(' ', "");
            let half = word.len() / 2;
            let is_member = half >= least && text == "a".repeat(half) + &"b".repeat(half);
            assert_eq!(pushdown.accepts(&word), is_member, "{text} in {moves}");
        }
    }
}

#[test]
fn what_a_rule_cannot_do_is_refused_on_its_line() {
    for (moves, cause) in [
        ("0,a,,x,0 0,,,,1 1,b,x,,1", "line 3: a move reads no symbol"),
        ("0,a,,x,0 0,a,x,,0", "line 3: one state has two moves"),
        ("0,a,Z,xxZ,0", "line 2: a move replaces"),
        ("0,a,xx,,0", "only one symbol"),
        ("0,a,Z,,0", "takes off Z"),
        ("0,a,Z,ZZ,0", "pushes Z"),
        ("0,a,,,9", "does not exist"),
    ] {
        let message = from_jflap(&[1], moves).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(from_jflap(&[], "0,a,,,0").is_err());
}
