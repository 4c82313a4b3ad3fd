use std::collections::{BTreeSet, HashMap};

use rand::RngExt;

use super::language::ContextFree;
use super::rules::Part;
use crate::random::{Rng, stream};
use crate::word::Word;

fn parse(rules: &str) -> ContextFree {
    ContextFree::parse("test", rules, 1, None).unwrap()
}

fn built_in() -> impl Iterator<Item = ContextFree> {
    let entries = std::fs::read_dir("grammars/context-free").unwrap();
    entries.map(|entry| {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let file: toml::Table = toml::from_str(&text).unwrap();
        let [name, rules] = ["name", "rules"].map(|key| file[key].as_str().unwrap());
        ContextFree::parse(name, rules, 1, None).unwrap()
    })
}

/// Whether `pairs` are balanced in `word`, whatever stands between them.
fn is_balanced(word: &[&str], pairs: &[(&str, &str)]) -> bool {
    let mut awaited = Vec::new();
    word.iter().all(|token| {
        awaited.extend(pairs.iter().find(|it| it.0 == *token).map(|it| it.1));
        !pairs.iter().any(|it| it.1 == *token) || awaited.pop() == Some(token)
    }) && awaited.is_empty()
}

/// Membership, straight from each language's definition.
fn definition(name: &str, word: &[&str]) -> bool {
    const BRACKETS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("{", "}"), ("<", ">")];
    const TAGS: [(&str, &str); 3] = [("<a>", "</a>"), ("<b>", "</b>"), ("<p>", "</p>")];
    let count = |token| word.iter().filter(|it| **it == token).count();
    let (a, b, text) = (count("a"), count("b"), word.concat());
    let (front, back) = word.split_at(word.len() / 2);
    let all_in = |part: &[&str], tokens: &str| part.iter().all(|it| tokens.contains(it));
    let is_halved = !word.is_empty() && front.len() == back.len();
    let is_palindrome = word.iter().eq(word.iter().rev());
    let has_brackets = is_balanced(word, &BRACKETS);
    match name {
        "anbn" => a > 0 && word.is_sorted() && b == a,
        "anb2n" => a > 0 && word.is_sorted() && b == 2 * a,
        "anbmcnm" => a > 0 && b > 0 && word.is_sorted() && count("c") == a + b,
        "dyck-1" | "dyck-2" | "dyck-4" => has_brackets,
        "marked-reversal" => is_palindrome && count("#") == 1,
        "palindromes" => is_palindrome,
        "majority" => count("1") > count("0"),
        "nested-tags" => {
            let is_closed = |end| is_balanced(&word[..end], &TAGS);
            word.len() > 1 && is_closed(word.len()) && !(1..word.len()).any(is_closed)
        }
        "small-json" => {
            let json = word.join(" ").replace("val", "1").replace("key", "\"\"");
            let keys = word.windows(2).filter(|it| it == &["key", ":"]).count();
            keys == count("key") && serde_json::from_str::<serde_json::Value>(&json).is_ok()
        }
        "vpa-l2" => is_halved && all_in(front, "ab") && all_in(back, "cd"),
        "vpa-l3" => a > 0 && text == "ab".repeat(a) + &"cd".repeat(a),
        "vpa-l9" => is_halved && has_brackets && all_in(front, "(["),
        "vpa-l10" | "vpa-l11" => !word.is_empty() && has_brackets,
        "vpa-l12" => {
            !word.is_empty() && has_brackets && !text.replace("abc", "d").contains(['a', 'b', 'c'])
        }
        "vpa-odd" => is_halved && has_brackets && all_in(front, "(") && front.len() % 2 == 1,
        _ => panic!("{name} has no definition to be tested against"),
    }
}

#[test]
fn each_built_in_language_matches_its_definition() {
    let mut rng = stream(0, "");
    for language in built_in() {
        let (name, alphabet) = (language.name(), language.alphabet());
        let is_member = |word: &Word| {
            definition(
                name,
                &Vec::from_iter(word.iter().map(|&it| alphabet.name(it))),
            )
        };
        for word in alphabet.words().take(5000) {
            assert_eq!(
                language.accepts(&word),
                is_member(&word),
                "{name}: {word:?}"
            );
        }
        let sampler = language.sampler(100).unwrap();
        let nester = language.nester().unwrap();
        for index in 0..64 {
            let (word, label) = sampler.word(index, &(20..=100), &mut rng);
            assert!((20..=100).contains(&word.len()));
            assert_eq!([label, is_member(&word)], [index % 2 == 0; 2], "{name}");
            assert_eq!(language.accepts(&word), label, "{name}");
            let depth = 2 + index / 2;
            let (word, label) = nester.word(index, depth, &mut rng).expect(name);
            assert_eq!(label, is_member(&word), "{name}");
            assert!(index % 2 == 1 || (label && language.depth(&word) == depth));
        }
    }
}

/// Rules that may be empty, ambiguous, left recursive, cyclic or useless.
fn random_rules(rng: &mut Rng) -> String {
    let parts = ["S", "A", "B", "'a'", "'b'"];
    let mut alternative = || {
        let length = rng.random_range(0..4);
        Vec::from_iter((0..length).map(|_| parts[rng.random_range(0..5)])).join(" ")
    };
    let rule = |left| format!("{left} -> {} | {}\n", alternative(), alternative());
    String::from_iter(["S", "A", "B", "S"].map(rule))
}

/// Every word of up to `longest` symbols, found by applying the rules until nothing is new.
fn all_words(language: &ContextFree, longest: usize) -> BTreeSet<Word> {
    let mut words = vec![BTreeSet::<Word>::new(); language.rules.is_nullable.len()];
    loop {
        let before = words.clone();
        for rule in &language.rules.rules {
            let mut found = BTreeSet::from([Word::new()]);
            for part in &rule.right {
                let ends = match *part {
                    Part::Terminal(terminal) => &BTreeSet::from([vec![terminal]]),
                    Part::Nonterminal(nonterminal) => &before[nonterminal],
                };
                let joined = found.iter().flat_map(|start| {
                    let fitting = ends.iter().filter(|end| start.len() + end.len() <= longest);
                    fitting.map(|end| [&start[..], end].concat())
                });
                found = joined.collect();
            }
            words[rule.left].extend(found);
        }
        if words == before {
            return words.swap_remove(language.rules.start);
        }
    }
}

#[test]
fn the_parser_and_the_samplers_agree_with_brute_force_on_any_grammar() {
    let mut rng = stream(0, "");
    let mut tested = 0;
    for _ in 0..300 {
        let rules = random_rules(&mut rng);
        let Ok(language) = ContextFree::parse("test", &rules, 1, None) else {
            continue;
        };
        tested += 1;
        let members = all_words(&language, 5);
        for word in language.alphabet().words().take_while(|it| it.len() <= 5) {
            let labels = (0..=word.len()).map(|end| u32::from(members.contains(&word[..end])));
            assert_eq!(
                language.labels(&word),
                Word::from_iter(labels),
                "{rules}{word:?}"
            );
        }
        let sampler = language.sampler(5).unwrap();
        let lengths = BTreeSet::from_iter(members.iter().map(Vec::len));
        assert!(lengths.iter().eq(sampler.lengths(&(0..=5))), "{rules}");
        let nester = language.nester().unwrap();
        for index in (0..8).filter(|_| !lengths.is_empty()) {
            let (word, label) = sampler.word(index, &(0..=5), &mut rng);
            assert_eq!(label, members.contains(&word), "{rules}{word:?}");
        }
        if let Some((word, label)) = nester.word(0, 3, &mut rng) {
            assert!(label && language.accepts(&word) && language.depth(&word) == 3);
        }
    }
    assert!(tested > 200);
}

#[test]
fn an_unambiguous_grammars_words_are_drawn_uniformly() {
    let dyck = parse("S -> '(' S ')' S |");
    let sampler = dyck.sampler(8).unwrap();
    let mut rng = stream(0, "");
    let mut tally = HashMap::new();
    for _ in 0..14_000 {
        *tally
            .entry(sampler.word(0, &(8..=8), &mut rng))
            .or_insert(0) += 1;
    }
    assert_eq!(tally.len(), 14);
    assert!(tally.values().all(|count| (880..1120).contains(count)));
}

#[test]
fn depth_is_that_of_the_brackets_however_the_grammar_is_written() {
    for rules in [
        "S -> '(' S ')' S | ''",
        "S -> S '(' S ')' |",
        "S -> S S | '(' S ')' | '(' ')'",
    ] {
        let dyck = parse(rules);
        for (word, depth) in [("", 0), ("()()()", 1), ("(()(()))()", 3), ("(())))(((", 2)] {
            let word = dyck.alphabet().parse(word).unwrap();
            assert_eq!(dyck.depth(&word), depth, "{rules}: {word:?}");
        }
        let deep = dyck.nester().unwrap().word(0, 2000, &mut stream(0, ""));
        assert!(dyck.accepts(&deep.unwrap().0));
    }
    let regular = parse("S -> 'a' 'b' S | 'c'");
    assert!(
        regular
            .nester()
            .unwrap()
            .word(0, 5, &mut stream(0, ""))
            .is_none()
    );
}

#[test]
fn nltks_notation_is_read() {
    let text = "# A comment.\n%start S\nNP->\"it's\" | 'the' N/x # another\nS → NP \\\n 'runs'\n\
                N/x -> '#'\n  | 'big dog'";
    let language = parse(text);
    for (sentence, is_member) in [
        ("it's runs", true),
        ("the big dog runs", true),
        ("the #", false),
    ] {
        let word = language.alphabet().parse(sentence).unwrap();
        assert_eq!(language.accepts(&word), is_member, "{sentence}");
    }
}

#[test]
fn faults_name_their_line() {
    for (rules, expected) in [
        (
            "S -> 'a' T\nT -> U",
            "line 8: the nonterminal U has no rule",
        ),
        ("\nS -> 'a' S", "line 8: the grammar has no words"),
        ("S -> ( S )", "line 7: '(' cannot stand here"),
        ("S -> 'a", "line 7: a quote is not closed"),
        ("S -> 'a'\nS T -> 'b'", "line 8: a rule begins with one"),
        ("S -> 'a' [0.5]", "line 7: '[' cannot stand here"),
        ("S ->", "line 7: the grammar has no terminal"),
        ("", "line 7: there is no rule"),
    ] {
        let fault = ContextFree::parse("", rules, 7, None).unwrap_err();
        assert!(fault.to_string().starts_with(expected), "{fault}");
    }
}
