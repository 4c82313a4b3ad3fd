//! Tapes that a task declares.

use std::collections::BTreeMap;

use super::*;
use crate::format::pairs::Pairs;
use crate::tape::{Head, Tape, Tapes};

/// Two heads on a tape that is read and written, and one on the output.
fn small_tapes() -> Tapes {
    let input = Tape::input("a", "01").also_head("z", Head::Right);
    Tapes::new([input, Tape::output("out", "01")], "").unwrap()
}

/// A tutor of two states that chooses among a few actions at random, and sometimes has none.
fn random_tutor(rng: &mut Rng) -> Tutor {
    const ACTIONS: [&str; 5] = ["a>? out=1>", "a=0 z<?", "a<? z=1?", "out=0<?", "halt"];
    let step = |_: &bool, seen: &BTreeMap<&str, &str>| {
        let action = ACTIONS[rng.random_range(0..ACTIONS.len() - usize::from(seen.is_empty()))];
        (seen.is_empty() || rng.random_ratio(5, 6)).then(|| (rng.random(), action.to_owned()))
    };
    Tutor::from_fn("random", small_tapes(), false, step).unwrap()
}

/// Its action depends on the observation alone, and is that of `tutor` in the first state that has
/// one. So it equals some tutors, and parts from the others.
fn forgetful_copy(tutor: &Tutor, protocol: &Machine) -> Network {
    let machine = &tutor.machine;
    let (inputs, outputs) = (machine.alphabet(), machine.outputs());
    let width = inputs.len();
    let shape = Shape {
        controller: true,
        ..Shape::single_layer(Cell::Tanh, width, width, outputs.len())
    };
    let mut weights = vec![0.0; shape.size()];
    for input in inputs.symbols() {
        let actions = machine
            .states()
            .map(|from| machine.step_output(from, input));
        let action = actions.max().unwrap() as usize;
        let unit = input as usize;
        weights[shape.range(Part::InputWeight(0))][unit * width + unit] = 4.0;
        weights[shape.range(Part::HeadWeight)][action * width + unit] = 4.0;
    }
    let network = Network::new(shape, inputs.clone(), outputs.clone(), 1.0, weights).unwrap();
    let network = network.with_tapes(tutor.tapes());
    network.with_protocol(Some(protocol)).unwrap()
}

#[test]
fn a_proved_network_ends_every_episode_as_its_tutor_does() {
    let mut rng = stream(0, "tutors");
    let config = crate::prove::ProveConfig {
        max_length: 0,
        ..Default::default()
    };
    let mut counts = [0; 2];
    for _ in 0..150 {
        let tutor = random_tutor(&mut rng);
        let draw = |_| tutor.random(1..=4, 0.1, Split::Any, &mut rng).unwrap();
        let problems = Vec::from_iter((0..4).map(draw));
        let ends = |controller| {
            let silent = Progress::silent();
            let played = (tutor.environment).answers(controller, &problems, &silent);
            Vec::from_iter(played.unwrap().into_iter().map(Result::ok))
        };
        for episode in tutor.episodes(&problems).unwrap() {
            assert!(tutor.protocol.accepts(&episode.inputs).unwrap());
        }
        let network = forgetful_copy(&tutor, &tutor.protocol);
        let is_proved = prove(&network, &tutor.machine, &config)
            .unwrap()
            .is_proved();
        let parts =
            ends(Controller::Network(&network)) != ends(Controller::Machine(&tutor.machine));
        assert!(!(is_proved && parts));
        counts[0] += usize::from(is_proved);
        counts[1] += usize::from(parts);
    }
    assert!(counts.iter().all(|&count| count > 5), "{counts:?}");
}

#[test]
fn a_protocol_that_leaves_out_an_observation_proves_nothing() {
    let step = |_: &(), seen: &BTreeMap<&str, &str>| {
        let action = match seen.get("a") {
            None => "a?".to_owned(),
            Some(&"_") => "halt".to_owned(),
            Some(bit) => format!("a>? out={bit}>"),
        };
        Some(((), action))
    };
    let tutor = Tutor::from_fn("copy-bits", small_tapes(), (), step).unwrap();
    let is_proved = |protocol: &Machine| {
        let network = forgetful_copy(&tutor, protocol);
        let proof = prove(&network, &tutor.machine, &Default::default());
        proof.unwrap().is_proved()
    };
    assert!(is_proved(&tutor.protocol));
    let protocol = &tutor.protocol;
    let sink = protocol.walk(protocol.start(), &[0, 0]);
    for left_out in protocol.alphabet().symbols() {
        let edge = |(_, input, next)| if input == left_out { sink } else { next };
        let labels = protocol.states().map(|state| protocol.state_output(state));
        let next = protocol.transitions().map(edge).collect();
        let inputs = protocol.alphabet().clone();
        assert!(!is_proved(&Machine::dfa(inputs, next, labels.collect())));
    }
}

#[test]
fn multiplication_is_right_on_all_short_problems_and_on_long_ones() {
    let tutor = tutor("multiply", Level::Digits);
    let problem = |a: &[u8], b: &[u8]| Problem::decimal(0, a.to_vec(), b.to_vec());
    let short = (0..10).map(|digit| vec![digit]);
    let short = Vec::from_iter(short.chain((0..100).map(|number| vec![number / 10, number % 10])));
    let mut problems = Vec::new();
    for a in &short {
        problems.extend((short.iter()).map(|b| problem(a, b)));
    }
    let mut rng = stream(0, "products");
    for (length, alpha) in [(3, 0.1), (7, 0.9), (40, 0.1), (40, 0.9)] {
        let tests = tutor.tests(length, alpha, Split::Any, &mut rng);
        problems.extend(tests.take(30).map(Result::unwrap));
    }
    let silent = Progress::silent();
    let answers = tutor.answers(&problems, &silent).unwrap();
    assert_eq!(answers, tutor.expected(&problems, &silent).unwrap());
    let number = |digits: &[u8]| BigUint::from_radix_be(digits, 10).unwrap();
    for (problem, answer) in problems.iter().zip(answers) {
        let product = number(problem.first()) * number(problem.second());
        assert_eq!(answer, product.to_radix_be(10));
    }
}

#[test]
fn with_pairs_learning_sees_only_those_and_validates_on_others() {
    for (name, sign) in [("add", '+'), ("multiply", '*')] {
        let pair = |a: u32| {
            let answer = if sign == '+' { a + 12 } else { a * 12 };
            (format!("{a} {sign} 12"), answer.to_string())
        };
        let pairs = Pairs::new((100..400).map(pair)).unwrap();
        let tutor = tutor(name, Level::Digits).with_pairs(&pairs).unwrap();
        let listed: HashSet<_> = tutor.pairs.iter().map(|pair| pair.0.clone()).collect();
        let [training, validation] = [Split::Training, Split::Validation].map(|split| {
            let mut rng = stream(0, "");
            let draw = |_| tutor.random(1..=25, 0.1, split, &mut rng).unwrap();
            HashSet::from_iter((0..3000).map(draw))
        });
        assert!(training.is_subset(&listed) && validation.is_subset(&listed));
        assert!(training.len() > 200 && training.is_disjoint(&validation));
    }
}

#[test]
fn a_rare_difference_is_shown_on_a_problem_made_from_its_word() {
    // The machine errs only after twelve 1s, which no problem of the training lengths has.
    let copier = |is_wrong: bool| {
        let step = |&ones: &u8, seen: &BTreeMap<&str, &str>| match seen.get("a") {
            None => Some((0, "a?".to_owned())),
            Some(&"_") => Some((0, "halt".to_owned())),
            Some(_) if is_wrong && ones == 12 => Some((0, "halt".to_owned())),
            Some(&"0") => Some((0, "a>? out=0>".to_owned())),
            Some(_) => Some((12.min(ones + 1), "a>? out=1>".to_owned())),
        };
        Tutor::from_fn("copy-bits", small_tapes(), 0, step).unwrap()
    };
    let tutor = copier(false);
    let difference = tutor.difference(&copier(true).machine).unwrap().unwrap();
    assert_eq!(
        tutor.spell(&difference.problem.unwrap(), ""),
        "1111111111110"
    );
}
