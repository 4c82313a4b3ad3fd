use rand::RngExt;

use super::*;
use crate::format::pairs::Pairs;
use crate::random::stream;
use crate::tape::{Head, Level, Tape, Tapes};
use crate::transducer::testing::{random_input, random_transducer};

fn builtin(name: &str) -> Tutor {
    Tutor::builtin(name, Level::Digits).unwrap().unwrap()
}

fn find(task: &Tutor) -> Result<Tutor> {
    let (supervision, mut rng) = (TapeSupervision::default(), stream(0, "test"));
    find_controller(
        task,
        &supervision,
        &task.lengths,
        &mut rng,
        &Progress::silent(),
    )
}

fn of_pairs(pairs: impl Iterator<Item = (String, String)>) -> Tutor {
    Tutor::of_pairs("pairs", &Pairs::new(pairs).unwrap()).unwrap()
}

#[test]
fn what_is_found_on_short_problems_is_right_on_long_ones() {
    let names = [
        "reverse",
        "duplicate",
        "missing-duplicate",
        "stack-manipulation",
        "odds-first",
        "binary-addition",
        "bucket-sort",
    ];
    for name in names {
        let task = builtin(&format!("deletang-{name}"));
        let found = find(&task).unwrap();
        let marks = task
            .examine_on(
                &found.environment,
                &found.machine,
                20,
                0,
                &Progress::silent(),
            )
            .unwrap();
        assert_eq!(marks.len(), 500);
        assert!(
            marks.iter().all(|it| it.is_right && it.is_held_out),
            "{name}"
        );
    }
}

#[test]
fn the_examination_fails_a_controller_for_another_task() {
    let other = builtin("deletang-duplicate");
    let marks = builtin("deletang-reverse").examine_on(
        &other.environment,
        &other.machine,
        8,
        0,
        &Progress::silent(),
    );
    assert!(marks.unwrap().iter().all(|mark| !mark.is_right));
}

#[test]
fn a_sign_parts_the_operands_and_either_end_may_come_first() {
    let numbers = || (0..64).flat_map(|a| (0..64).map(move |b| (a, b)));
    let sums = || numbers().map(|(a, b)| (format!("{a:b}+{b:b}"), format!("{:b}", a + b)));
    let found = find(&of_pairs(sums())).unwrap();
    assert_eq!(found.answer("11111111 + 1").unwrap(), "1 0 0 0 0 0 0 0 0");

    let backwards = |text: String| text.chars().rev().collect();
    let low_first = sums().map(|(problem, sum)| (backwards(problem), backwards(sum)));
    let found = find(&of_pairs(low_first)).unwrap();
    assert_eq!(found.answer("11111111 + 1").unwrap(), "0 0 0 0 0 0 0 0 1");
}

#[test]
fn decimal_sums_are_found_in_a_file() {
    let mut rng = stream(0, "test");
    let mut number = || rng.random_range(0..10_000) / 10_u32.pow(rng.random_range(0..4));
    let operands = (0..5000).map(|_| (number(), number()));
    let sums = operands.map(|(a, b)| (format!("{a}+{b}"), format!("{}", a + b)));
    let found = find(&of_pairs(sums)).unwrap();
    assert_eq!(found.answer("9999786 + 467").unwrap(), "1 0 0 0 0 2 5 3");
}

#[test]
fn answers_with_no_leading_zeros_have_theirs_dropped() {
    let numbers = (0..64).flat_map(|a| (0..=a).map(move |b| (a, b)));
    let differences = numbers.map(|(a, b)| (format!("{a:b}-{b:b}"), format!("{:b}", a - b)));
    let found = find(&of_pairs(differences)).unwrap();
    assert_eq!(found.answer("10000000000 - 1111111101").unwrap(), "1 1");
}

#[test]
fn a_task_whose_answer_replaces_its_problem_is_learned() {
    let tape = Tape::input("n", "01").head(Head::Right).also_output();
    let tapes = Tapes::new([tape], "n").unwrap();
    let pairs = Pairs::new((0..200).map(|n| (format!("{n:b}"), format!("{:b}", n + 1))));
    let task = Tutor::untaught("next", tapes).unwrap();
    let found = find(&task.with_pairs(&pairs.unwrap()).unwrap()).unwrap();
    assert_eq!(found.answer("1011111111").unwrap(), "1 1 0 0 0 0 0 0 0 0");
}

#[test]
fn pairs_that_are_kept_for_tests_play_no_part_in_the_search() {
    let mut task = of_pairs((1000..3000).map(|n| (n.to_string(), n.to_string())));
    let mut spoiled = 0;
    for (problem, answer) in &mut task.pairs {
        if !Split::is_for_learning(problem) {
            answer.push(0);
            spoiled += 1;
        }
    }
    let found = find(&task).unwrap();
    let marks = task
        .examine_on(
            &found.environment,
            &found.machine,
            4,
            0,
            &Progress::silent(),
        )
        .unwrap();
    assert!(marks.iter().all(|mark| mark.is_right != mark.is_held_out));
    assert!((150..250).contains(&spoiled));
}

#[test]
fn a_search_that_fails_says_what_it_tried() {
    let error = find(&builtin("deletang-square-root")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Budget);
    assert!(error.to_string().contains("two-way"), "{error}");
}

#[test]
fn the_decimal_tutors_are_found_again() {
    for name in ["add", "subtract", "copy", "reverse"] {
        let task = builtin(name);
        let found = find(&task).unwrap();
        assert!(task.difference(&found.machine).unwrap().is_none(), "{name}");
    }
}

#[test]
fn a_controller_answers_as_its_transducer_does() {
    let (mut rng, progress) = (stream(0, "test"), Progress::silent());
    for _ in 0..300 {
        let transducer = random_transducer(&mut rng);
        let plain = transducer.without_context().unwrap();
        let tapes = placement::tapes_for(&plain).unwrap();
        let tutor = placement::on_declared_tapes("random", &tapes, &plain).unwrap();
        for _ in 0..20 {
            let input = random_input(&transducer, &mut rng);
            // An empty answer has no zero to keep, which a tape cannot tell once it is trimmed.
            let Some(answer) = transducer.run(&input).ok().filter(|it| !it.is_empty()) else {
                continue;
            };
            let problem = [tutor.parse(&transducer.symbols.spell(&input)).unwrap()];
            let given = tutor.answers(&problem, &progress).unwrap().remove(0);
            let given = tutor.environment.spell_output(&given, " ");
            assert_eq!(
                given,
                transducer.symbols.spell(&answer),
                "{transducer:?} {input:?}"
            );
        }
    }
}

#[test]
fn sums_in_a_file_are_found_on_the_decimal_tapes_too() {
    for (seed, width) in [(0, 0), (1, 0), (2, 0), (3, 3)] {
        let mut rng = stream(seed, "test");
        let mut number = || rng.random_range(0..1_000_000) / 10_u32.pow(rng.random_range(0..6));
        let operands = (0..2000).map(|_| (number(), number()));
        let sums = operands.map(|(a, b)| (format!("{a:0width$}+{b}"), format!("{}", a + b)));
        let task = builtin("add")
            .with_pairs(&Pairs::new(sums).unwrap())
            .unwrap();
        let found = find(&task).unwrap();
        assert!(task.difference(&found.machine).unwrap().is_none());
    }
}
