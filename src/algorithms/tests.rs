use std::collections::BTreeSet;

use super::*;
use crate::random::stream;

fn named(name: &str) -> &'static Algorithm {
    Algorithm::named(&format!("deletang-{name}")).unwrap()
}

#[test]
fn worked_examples_have_their_answers() {
    let examples = [
        (
            "stack-manipulation",
            "0 1 1 0 pop push1 push0",
            Some("01110"),
        ),
        ("stack-manipulation", "1 pop pop push0", Some("0")),
        ("stack-manipulation", "1 pop", Some("")),
        ("stack-manipulation", "1 pop 1", None),
        ("reverse", "0010", Some("0100")),
        ("brackets", "((1--2)*(-4))", Some("3")),
        ("brackets", "(-1-(2*4))", Some("1")),
        ("brackets", "-2", Some("3")),
        ("brackets", "(1+2", None),
        ("brackets", "1+2", None),
        ("solve-equation", "(1-(x+3))=4", Some("4")),
        ("solve-equation", "-x=1", Some("4")),
        ("solve-equation", "(x+x)=4", None),
        ("duplicate", "011", Some("011011")),
        ("missing-duplicate", "0 1 1 0 x 1 pad", Some("1")),
        ("missing-duplicate", "x 1 0 1", Some("0")),
        ("missing-duplicate", "x 1 0 0", None),
        ("odds-first", "00110", Some("01001")),
        ("binary-addition", "01001+1010", Some("11101")),
        ("binary-addition", "00+0", Some("0")),
        ("binary-addition", "01+", None),
        ("binary-multiplication", "001*01101", Some("0001101")),
        ("square-root", "100010", Some("101")),
        ("square-root", "00011", Some("001")),
        ("bucket-sort", "421302214", Some("011222344")),
    ];
    for (name, input, wanted) in examples {
        let task = named(name);
        let answer = task.answer(&task.inputs().parse(input).unwrap());
        let wanted = wanted.map(|text| task.outputs().parse(text).unwrap());
        assert_eq!(answer, wanted, "{name}: {input}");
    }
}

#[test]
fn inputs_have_the_length_asked_for_and_an_answer() {
    let mut rng = stream(0, "test");
    for task in &ALGORITHMS {
        for length in (0..=40).chain([500]) {
            let inputs = [(); 10].map(|()| task.draw(length, &mut rng));
            let answers = inputs.iter().map(|input| task.answer(input).unwrap());
            let sizes = BTreeSet::from_iter(answers.map(|answer| answer.len()));
            assert!(task.varies || sizes.len() == 1, "{}", task.name);
            assert!(
                inputs
                    .iter()
                    .all(|input| input.len() == length.max(task.shortest))
            );
        }
    }
}

#[test]
fn the_list_of_inputs_is_every_word_that_has_an_answer() {
    // The stack's generator alone leaves out problems: those with no bits, or with no actions.
    for task in &ALGORITHMS[1..] {
        let words = task.inputs().words().take_while(|word| word.len() <= 5);
        let problems = BTreeSet::from_iter(words.filter(|word| task.answer(word).is_some()));
        let listed = Vec::from_iter((0..=5).flat_map(|length| task.every(length)));
        assert_eq!(listed.len(), problems.len(), "{}", task.name);
        assert_eq!(BTreeSet::from_iter(listed), problems, "{}", task.name);
    }
    assert_eq!(named("stack-manipulation").every(3).count(), 2 * 9 + 4 * 3);
}

#[test]
fn binary_arithmetic_agrees_with_the_processor() {
    let high_first = |value: u128, &bit: &Symbol| 2 * value + u128::from(bit);
    let mut rng = stream(1, "test");
    for length in (3..=120).cycle().take(1000) {
        let task = named("square-root");
        let input = task.draw(length, &mut rng);
        let root = task.answer(&input).unwrap().iter().fold(0, high_first);
        assert_eq!(root, input.iter().fold(0, high_first).isqrt());

        let value = |bits: &[Symbol]| bits.iter().rev().fold(0, high_first);
        for name in ["binary-addition", "binary-multiplication"] {
            let input = named(name).draw(length, &mut rng);
            let operands = input.split(|&symbol| symbol == 2).map(value);
            let wanted: u128 = match name {
                "binary-addition" => operands.sum(),
                _ => operands.product(),
            };
            let answer = named(name).answer(&input).unwrap();
            assert_eq!((value(&answer), answer.last()), (wanted, Some(&1)));
        }
    }
}
