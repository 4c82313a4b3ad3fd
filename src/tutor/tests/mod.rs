mod declared;

use std::collections::HashSet;

use num_bigint::BigUint;
use proptest::prelude::*;

use super::difference::Difference;
use super::*;
use crate::dataset::{Dataset, Example};
use crate::extract::extract;
use crate::machine::testing::seeded;
use crate::machine::{Kind, Machine};
use crate::monitor::Progress;
use crate::network::testing::random_weights;
use crate::network::{Cell, Network, Part, Shape};
use crate::prove::prove;
use crate::random::{Rng, stream};
use crate::tape::Arity;

const DECIMAL: [&str; 5] = ["add", "copy", "reverse", "subtract", "multitask"];

fn tutor(name: &str, level: Level) -> Tutor {
    Tutor::builtin(name, level).unwrap().unwrap()
}

fn episode(tutor: &Tutor, line: &str) -> String {
    let example = tutor
        .demonstrate(&[tutor.environment.parse(line).unwrap()])
        .unwrap()
        .remove(0);
    let step = |(&seen, &action)| {
        format!(
            "{}/{}",
            tutor.machine.alphabet().name(seen),
            tutor.machine.outputs().name(action)
        )
    };
    example
        .inputs
        .iter()
        .zip(&example.targets[1..])
        .map(step)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn the_tutors_act_as_specified() {
    use Level::{Actions, Digits};
    for (name, level, line, expected) in [
        (
            "add",
            Actions,
            "11+25",
            "start/lmov end=F/add ok/lmov end=F/add ok/lmov end=T/halt",
        ),
        (
            "copy",
            Actions,
            "93",
            "start/rmov end=F/cpy ok/rmov end=F/cpy ok/rmov end=T/halt",
        ),
        (
            "reverse",
            Actions,
            "93",
            "start/rmov end=F/rmov end=F/rmov end=T/lmov end=F/cpy ok/lmov \
             end=F/cpy ok/lmov end=T/halt",
        ),
        (
            "add",
            Digits,
            "786 + 67",
            "start/lmov 6+7/3,lmov 8+6/5,lmov 7+_/8,lmov end/halt",
        ),
        (
            "add",
            Digits,
            "95 + 7",
            "start/lmov 5+7/2,lmov 9+_/0,lmov end/1,halt",
        ),
        (
            "copy",
            Digits,
            "93",
            "start/rmov 9/9,rmov 3/3,rmov end/halt",
        ),
        (
            "reverse",
            Digits,
            "93",
            "start/rmov 9/rmov 3/rmov end/lmov 3/3,lmov 9/9,lmov end/halt",
        ),
    ] {
        assert_eq!(episode(&tutor(name, level), line), expected);
    }
}

#[test]
fn a_protocol_holds_only_what_the_tutors_moves_show() {
    let reverse = tutor("reverse", Level::Digits).protocol;
    let prefixes = Machine::from_regex(
        "(start ([0-9]+ (end ([0-9]+ end?)?)?)?)?",
        Some(reverse.alphabet()),
    )
    .unwrap();
    assert_eq!(reverse, prefixes);
    assert_eq!(
        tutor("add", Level::Digits).protocol,
        tutor("subtract", Level::Digits).protocol
    );
}

/// Its recurrent weights are so weak that its machine is small, and easy to prove within the
/// protocol.
fn random_controller(tutor: &Tutor, protocol: &Machine, seed: u64) -> Network {
    let inputs = tutor.machine.alphabet();
    let outputs = tutor.machine.outputs();
    let shape = Shape {
        controller: true,
        ..Shape::single_layer(Cell::Tanh, inputs.len(), 6, outputs.len())
    };
    let mut weights = random_weights(shape, seed);
    for (part, factor) in [(Part::HiddenWeight(0), 0.01), (Part::InputWeight(0), 4.0)] {
        for weight in &mut weights[shape.range(part)] {
            *weight *= factor;
        }
    }
    Network::new(shape, inputs.clone(), outputs.clone(), 1.0, weights)
        .and_then(|network| {
            network
                .with_tapes(tutor.tapes())
                .with_protocol(Some(protocol))
        })
        .unwrap()
}

/// The network's machine within its protocol, with random actions outside it.
fn alike_within_protocol(network: &Network, rng: &mut Rng) -> Machine {
    let machine = extract(network, &Default::default()).unwrap();
    let machine = machine.with_outputs(network.outputs()).unwrap();
    let machine = machine.within(network.protocol().unwrap()).unwrap();
    let step = |(state, input, next)| {
        let random = rng.random_range(0..network.outputs().len() as u32);
        (next, machine.claim(state, input).unwrap_or(random))
    };
    let (next, emit) = machine.transitions().map(step).unzip();
    Machine::from_table(
        Kind::Mealy,
        machine.alphabet().clone(),
        network.outputs().clone(),
        next,
        emit,
    )
}

#[test]
fn whatever_is_proved_acts_as_its_machine_does_in_closed_loop() {
    let mut proved = 0;
    let mut parted = 0;
    for (name, level) in [
        ("copy", Level::Actions),
        ("add", Level::Actions),
        ("reverse", Level::Actions),
        ("reverse", Level::Digits),
    ] {
        let tutor = tutor(name, level);
        let mut rng = stream(0, "problems");
        let problems: Vec<_> = (0..20)
            .map(|_| tutor.random(1..=4, 0.1, Split::Any, &mut rng).unwrap())
            .collect();
        let moves = |controller| {
            let mut moves = vec![Vec::new(); problems.len()];
            let (_, outputs) = Controller::alphabets(controller);
            let watch = |index: usize, step: closed_loop::Step| {
                moves[index].push(outputs.name(step.action).to_owned())
            };
            tutor
                .environment
                .play(controller, &problems, &Progress::silent(), watch)
                .unwrap();
            moves
        };
        let networks: Vec<_> = (0..150)
            .map(|seed| random_controller(&tutor, &tutor.protocol, seed))
            .collect();
        let machines: Vec<_> = networks
            .iter()
            .map(|network| alike_within_protocol(network, &mut rng))
            .collect();
        for (seed, (network, machine)) in networks.iter().zip(&machines).enumerate() {
            let config = crate::prove::ProveConfig {
                max_length: 0,
                ..Default::default()
            };
            let is_proved = prove(network, machine, &config).unwrap().is_proved();
            let parts = moves(Controller::Network(network)) != moves(Controller::Machine(machine));
            assert!(!(is_proved && parts), "{name} at {level:?}, seed {seed}");
            proved += usize::from(is_proved);
            parted += usize::from(parts);
        }
    }
    assert!(
        proved > 100 && parted > 5,
        "{proved} proved, {parted} parted"
    );
}

#[test]
fn a_protocol_that_allows_too_little_proves_nothing() {
    for level in [Level::Actions, Level::Digits] {
        let tutor = tutor("add", level);
        let inputs = tutor.machine.alphabet();
        let nothing = Machine::dfa(inputs.clone(), vec![0; inputs.len()], vec![0]);
        let proof = prove(
            &random_controller(&tutor, &nothing, 0),
            &tutor.machine,
            &Default::default(),
        );
        assert_eq!(proof.unwrap().verdict(), "refuted");
    }
}

#[test]
fn alpha_is_the_chance_of_a_repeat() {
    for alpha in [0.0, 0.1, 0.9] {
        let digits = Problem::random(0, Arity::One, 20_000..=20_000, alpha, &mut stream(0, ""))
            .operands
            .remove(0);
        let repeats = digits.windows(2).filter(|pair| pair[0] == pair[1]).count();
        assert!((repeats as f64 / 20_000.0 - alpha).abs() < 0.01);
    }
}

#[test]
fn illegal_actions_and_endless_episodes_are_faults() {
    let copy = tutor("copy", Level::Digits);
    let problem = [copy.environment.parse("12").unwrap()];
    let play = |actions: [&str; 2]| {
        let width = copy.environment.inputs.len();
        let outputs = crate::word::Alphabet::new(actions).unwrap();
        let [next, emit] =
            [[1, 0], [0, 1]].map(|row| row.iter().flat_map(|&cell| vec![cell; width]).collect());
        let machine = Machine::from_table(
            Kind::Mealy,
            copy.environment.inputs.clone(),
            outputs,
            next,
            emit,
        );
        let controller = Controller::Machine(&machine);
        let answers = (copy.environment).answers(controller, &problem, &Progress::silent());
        answers.unwrap().remove(0).unwrap_err().to_string()
    };
    assert!(play(["rmov", "lmov"]).ends_with("within its limit of 64 steps"));
    assert!(play(["lmov", "rmov"]).ends_with("\"lmov\" is not legal"));
    assert!(play(["rmov", "cpy"]).ends_with("\"cpy\" is not legal"));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn tutors_agree_with_big_integers_and_keep_to_their_protocols(
        seed: u64,
        alpha in 0.0..1.0f64,
        digits: bool,
    ) {
        let level = if digits { Level::Digits } else { Level::Actions };
        let number = |digits: &[u8]| BigUint::from_radix_be(digits, 10).unwrap();
        for name in DECIMAL.into_iter().filter(|&name| digits || name != "subtract") {
            let tutor = tutor(name, level);
            let environment = &tutor.environment;
            let mut rng = stream(seed, "");
            let problems: Vec<_> = (1..20)
                .map(|n| tutor.random(1..=n * n, alpha, Split::Any, &mut rng).unwrap())
                .collect();
            let answers = tutor.answers(&problems, &Progress::silent()).unwrap();
            for (problem, answer) in problems.iter().zip(answers) {
                let listed = environment.decimal.as_ref().unwrap().tasks[problem.task].0;
                let task = if name == "multitask" { listed } else { name };
                let a = number(problem.first());
                let b = number(problem.second());
                let wrap = BigUint::from(10u8).pow(problem.len() as u32);
                match task {
                    "add" => prop_assert_eq!(number(&answer), a + b),
                    "subtract" => prop_assert_eq!(number(&answer), (a + &wrap - b) % wrap),
                    "copy" => prop_assert_eq!(&answer, problem.first()),
                    _ => prop_assert!(answer.iter().rev().eq(problem.first())),
                }
                let parsed = environment.parse(&tutor.spell(problem, " "));
                prop_assert_eq!(&parsed.unwrap(), problem);
            }
            for example in tutor.demonstrate(&problems).unwrap() {
                prop_assert!(tutor.protocol.accepts(&example.inputs).unwrap());
            }
        }
    }

    #[test]
    fn a_changed_action_is_shown_on_a_real_problem(
        name in prop::sample::select(&DECIMAL[..]),
        pick: usize,
    ) {
        let tutor = tutor(name, Level::Digits);
        let machine = &tutor.machine;
        let confined = machine.within(&tutor.protocol).unwrap();
        let word = &confined.test_words(1, 1..=6, &mut stream(pick as u64, "")).unwrap()[0];
        let (&last, before) = word.split_last().unwrap();
        let changed = (machine.walk(machine.start(), before), last);
        let classes = machine.outputs().len() as u32;
        let cell = |(state, input, target)| {
            let shift = u32::from((state, input) == changed);
            (target, (machine.step_output(state, input) + shift) % classes)
        };
        let (next, emit) = machine.transitions().map(cell).unzip();
        let inputs = machine.alphabet().clone();
        let wrong = Machine::from_table(Kind::Mealy, inputs, machine.outputs().clone(), next, emit);

        prop_assert!(tutor.difference(machine).unwrap().is_none());
        let Difference { observations, problem } = tutor.difference(&wrong).unwrap().unwrap();
        let shown = tutor.demonstrate(&[problem.unwrap()]).unwrap();
        prop_assert!(shown[0].inputs.starts_with(&observations));
        prop_assert_ne!(wrong.answer(&observations), machine.answer(&observations));
    }
}

#[test]
fn no_kind_of_supervision_shows_a_test_problem() {
    let tutor = tutor("copy", Level::Digits);
    let episodes = |examples: Vec<Example>| -> HashSet<_> {
        examples.into_iter().map(|example| example.inputs).collect()
    };
    let mut rng = stream(0, "");
    let tests: Vec<_> = tutor
        .tests(3, 0.1, Split::Test, &mut rng)
        .take(2000)
        .map(Result::unwrap)
        .collect();
    let tests = episodes(tutor.demonstrate(&tests).unwrap());
    assert!((80..120).contains(&tests.len()), "a tenth of 1,000");
    for (demos, ask) in [(None, false), (Some(200), false), (Some(200), true)] {
        let supervision = TapeSupervision {
            demos,
            ask,
            ..TapeSupervision::default()
        };
        let dataset =
            Demonstrations::new(&tutor, &supervision, 3..=3, 3, 0, &Progress::silent()).unwrap();
        let training = episodes(dataset.batch(5000, 3, &mut rng).unwrap());
        let validation = episodes(dataset.validation(&mut rng).unwrap().0);
        assert!(
            training.len() > 100 && tests.is_disjoint(&training) && tests.is_disjoint(&validation)
        );
        assert_eq!(training.is_disjoint(&validation), demos.is_none());
    }
}

#[test]
fn a_split_keeps_the_lengths_even() {
    let tutor = tutor("copy", Level::Digits);
    let mut rng = stream(0, "");
    let is_short = |_: &_| {
        tutor
            .random(1..=4, 0.1, Split::Validation, &mut rng)
            .unwrap()
            .len()
            <= 2
    };
    assert!((450..550).contains(&(0..1000).filter(is_short).count()));
}
