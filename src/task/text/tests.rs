use std::collections::HashSet;

use num_bigint::BigUint;
use proptest::prelude::*;

use super::*;
use crate::choice::Choice;
use crate::machine::testing::seeded;
use crate::random::stream;
use crate::tutor::Split;

impl PromptFormat {
    pub(crate) fn all(reach: Option<usize>) -> Vec<Self> {
        let mut all = Vec::new();
        for operation in Operation::all() {
            for style in Style::all() {
                let markers = Markers::all();
                all.extend(markers.map(|markers| Self {
                    operation,
                    style,
                    markers,
                    reach,
                }));
            }
        }
        all.retain(|prompt_format| prompt_format.check().is_ok());
        all
    }
}

fn sum(style: Style, markers: Markers) -> PromptFormat {
    PromptFormat {
        operation: Operation::Add,
        style,
        markers,
        reach: None,
    }
}

fn written(prompt_format: PromptFormat, problem: &str) -> String {
    let example = prompt_format.write(prompt_format.parse(problem).unwrap(), &mut stream(0, ""));
    format!("{} => {}", example.prompt, example.target)
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_style_reads_back_to_the_right_answer_within_its_vocabulary(
        prompt_format in prop::sample::select(PromptFormat::all(Some(70))),
        length in prop_oneof![1..4usize, 1..=70usize],
        alpha in 0.0..=1.0,
        seed: u64,
    ) {
        let mut rng = stream(seed, "");
        let problem = prompt_format.draw(length, alpha, Split::Any, &mut rng);
        let example = prompt_format.write(problem.clone(), &mut rng);
        let number = |digits| BigUint::from_radix_be(digits, 10).unwrap();
        let expected = match prompt_format.operation {
            Operation::Copy => problem.first().to_vec(),
            Operation::Reverse => problem.first().iter().rev().copied().collect(),
            Operation::Add => (number(problem.first()) + number(problem.second())).to_radix_be(10),
        };
        prop_assert_eq!(prompt_format.read(&example.target), Some(expected));
        let vocabulary = prompt_format.vocabulary();
        let tokens = |example: &TextExample| format!("{} {}", example.prompt, example.target);
        for token in tokens(&example).split(' ') {
            prop_assert!(vocabulary.symbol(token).is_some(), "{token}");
        }
        let size = |example| tokens(example).split(' ').count();
        let longest = prompt_format.longest(length);
        prop_assert!(size(&example) <= size(&longest));
    }
}

#[test]
fn each_style_looks_as_documented() {
    for (style, expected) in [
        (Style::Plain, "9 5 + 7 => 1 0 2"),
        (Style::Reversed, "9 5 + 0 7 => 2 0 1"),
        (
            Style::Scratchpad,
            "9 5 + 7 => <scratch> 9 + , 2 C: 1 ; , 0 2 C: 1 </scratch> 1 0 2",
        ),
        (
            Style::Fine,
            "9 5 + 7 => [ 9 , 5 ] [ 7 ] ; 5 + 7 + 0 = 1 2 carry 1 step 2 combine 2 ; \
            9 + 0 + 1 = 1 0 carry 1 step 0 combine 0 2 ; answer 1 0 2",
        ),
        (
            Style::Reference,
            "S[B] 9 S[A] 5 + T[B] 0 T[A] 7 => S[A] 5 + T[A] 7 + Z[A] 0 = R[A] 2 , Z[B] 1 ; \
            S[B] 9 + T[B] 0 + Z[B] 1 = R[B] 0 , Z[C] 1 ; answer Z[C] 1 R[B] 0 R[A] 2",
        ),
    ] {
        assert_eq!(written(sum(style, Markers::None), "95+7"), expected);
    }
    assert_eq!(
        written(sum(Style::Calls, Markers::Ordered), "5+7"),
        "B 5 + B 7 => call convert ( B 5 ) return [ B 5 ] ; call convert ( B 7 ) return [ B 7 ] ; \
         call add ( B 5 , B 7 , 0 ) return 1 , B 2 ; call combine ( B 2 , ) return B 2 ; \
         call combine ( A 1 , B 2 ) return A 1 B 2 ; answer A 1 B 2"
    );
    let copy = PromptFormat {
        operation: Operation::Copy,
        ..sum(Style::Plain, Markers::Ordered)
    };
    assert_eq!(written(copy, "222"), "A 2 B 2 C 2 => A 2 B 2 C 2");
}

#[test]
fn names_are_distinct_and_do_not_run_out() {
    for markers in [Markers::Ordered, Markers::Random] {
        let names = sum(Style::Plain, markers).names(800, &mut stream(0, ""));
        assert_eq!(names.iter().collect::<HashSet<_>>().len(), 801);
    }
}

#[test]
fn the_runtime_uses_the_arguments_that_the_model_wrote() {
    let calls = sum(Style::Calls, Markers::None);
    for (written, reply) in [
        (
            "call add ( 1 , 1 , 0 ) return 0 , 2 ; call add ( 9 , 8 , 7 )",
            Some("return 2 , 4 ;"),
        ),
        ("call combine(4,56)", Some("return 4 5 6 ;")),
        ("call add ( 9 , 8 )", Some("return error ;")),
        ("call convert ( é1 )", Some("return error ;")),
        ("call add ( 9 , 8", None),
    ] {
        assert_eq!(calls.reply(written).as_deref(), reply);
    }
    let own = calls
        .authored("call convert ( 5 ) return [ 5 ] ; answer 5".split(' '))
        .filter(|(_, is_own)| *is_own);
    assert_eq!(
        own.map(|(token, _)| token).collect::<Vec<_>>().join(" "),
        "call convert ( 5 ) answer 5"
    );
}

#[test]
fn test_problems_are_never_training_problems() {
    let prompt_format = sum(Style::Plain, Markers::None);
    let mut rng = stream(0, "");
    let prompts = |split| -> HashSet<_> {
        prompt_format
            .examples(20_000, (2, 2), 0.1, split, &mut rng)
            .into_iter()
            .map(|example| example.prompt)
            .collect()
    };
    let [training, validation, test] =
        [Split::Training, Split::Validation, Split::Test].map(prompts);
    assert!(
        test.is_disjoint(&training)
            && test.is_disjoint(&validation)
            && validation.is_disjoint(&training)
    );
    assert!(
        (850..1150).contains(&test.len()),
        "a tenth of 9,900, not {}",
        test.len()
    );
}
