use super::*;
use crate::algorithms::ALGORITHMS;
use crate::monitor::Progress;
use crate::random::stream;
use crate::tutor::generator::cells;
use crate::word::Word;

/// Each task, and the length up to which every input is tried.
const EXHAUSTED: [(&str, usize); 11] = [
    ("deletang-stack-manipulation", 9),
    ("deletang-reverse", 13),
    ("deletang-brackets", 10),
    ("deletang-solve-equation", 11),
    ("deletang-duplicate", 13),
    ("deletang-missing-duplicate", 20),
    ("deletang-odds-first", 13),
    ("deletang-binary-addition", 12),
    ("deletang-binary-multiplication", 12),
    ("deletang-square-root", 14),
    ("deletang-bucket-sort", 6),
];

fn assert_right(task: &Algorithm, inputs: impl Iterator<Item = Word>) {
    let tutor = tutor(task.name).unwrap().unwrap();
    let inputs = Vec::from_iter(inputs);
    let problem = |input: &Word| tutor.environment.problem(0, vec![cells(input.clone())]);
    let problems = Vec::from_iter(inputs.iter().map(problem));
    let answers = tutor.answers(&problems, &Progress::silent()).unwrap();
    assert!(!answers.is_empty());
    for (input, answer) in inputs.iter().zip(answers) {
        let wanted = cells(task.answer(input).unwrap());
        assert_eq!(answer, wanted, "{}: {input:?}", task.name);
    }
}

#[test]
fn tutors_are_right_on_every_short_input() {
    for (task, (name, longest)) in ALGORITHMS.iter().zip(EXHAUSTED) {
        assert_eq!(task.name, name);
        assert_right(task, (0..=longest).flat_map(|length| task.every(length)));
    }
}

#[test]
fn tutors_are_right_on_a_sample_of_long_inputs() {
    let mut rng = stream(0, "test");
    for task in &ALGORITHMS {
        let lengths = (1..=100).cycle().take(1000).chain(101..=500).chain([2000]);
        assert_right(task, lengths.map(|length| task.draw(length, &mut rng)));
    }
}

#[test]
fn tutors_are_right_on_what_a_sample_seldom_has() {
    let [ones, zeros] = ["1 ", "0 "].map(|bit| bit.repeat(200));
    let operands = |sign| {
        let numbers = [&ones[..], &zeros, "1", "0"];
        Vec::from_iter(
            numbers
                .iter()
                .flat_map(|a| numbers.map(|b| format!("{a} {sign} {b}"))),
        )
    };
    let nested = |inner| format!("{}{inner}{}", "( 2 - ".repeat(200), " )".repeat(200));
    let pops = "pop ".repeat(201);
    let cases = [
        ("binary-addition", operands("+")),
        ("binary-multiplication", operands("*")),
        (
            "square-root",
            vec![ones.clone(), zeros.clone(), format!("1 {zeros}")],
        ),
        ("brackets", vec![nested("- 1")]),
        ("solve-equation", vec![nested("x") + " = 4"]),
        (
            "stack-manipulation",
            vec![format!("{ones}{pops}"), format!("{pops}push1 push0"), ones],
        ),
    ];
    for (name, inputs) in cases {
        let task = Algorithm::named(&format!("deletang-{name}")).unwrap();
        assert_right(
            task,
            inputs.iter().map(|it| task.inputs().parse(it).unwrap()),
        );
    }
}
