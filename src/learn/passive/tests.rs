use proptest::prelude::{prop, prop_assert, prop_assert_eq, proptest};
use rand::RngExt;

use super::*;
use crate::machine::testing::{StopAt, random_machine, seeded};
use crate::random::stream;
use crate::sample::Row;
use crate::word::{Alphabet, Word};

const STRATEGIES: &[Strategy] = &[
    Strategy::Edsm,
    Strategy::Rpni,
    #[cfg(feature = "sat")]
    Strategy::Sat,
];

fn source(kind: Kind, states: usize, seed: u64) -> Machine {
    let classes = ["0", "1", "2", "3"];
    random_machine(
        kind,
        Alphabet::binary(),
        Alphabet::new(&classes[..if kind == Kind::Moore { 4 } else { 2 }]).unwrap(),
        states,
        &mut stream(seed, ""),
    )
}

fn sample(machine: &Machine, words: impl IntoIterator<Item = Word>) -> Sample {
    let is_mealy = machine.kind() == Kind::Mealy;
    let row = |word: Word| {
        let earlier = machine
            .trace(&word)
            .take(if is_mealy { word.len() - 1 } else { 0 })
            .collect();
        Row {
            label: machine.label(&word),
            earlier,
            word,
            line: 0,
        }
    };
    let mut rows: Vec<Row> = words
        .into_iter()
        .filter(|word| !(is_mealy && word.is_empty()))
        .map(row)
        .collect();
    rows.sort();
    Sample {
        kind: machine.kind(),
        inputs: Alphabet::binary(),
        outputs: machine.outputs().clone(),
        rows,
    }
}

fn config(strategy: Strategy, noise: f64) -> PassiveConfig {
    PassiveConfig {
        strategy,
        noise,
        max_states: 500,
        ..Default::default()
    }
}

fn fit(sample: &Sample, strategy: Strategy, noise: f64) -> Fitted {
    config(strategy, noise)
        .fit(sample, &Progress::silent())
        .unwrap()
}

#[test]
fn a_stop_at_any_time_gives_the_interrupted_error() {
    let tomita_4 = Machine::from_regex("(1|01|001)*0?0?", None).unwrap();
    let sample = sample(&tomita_4, Alphabet::binary().words().take(63));
    for &strategy in STRATEGIES {
        for call in 0.. {
            let monitor = StopAt::new(call);
            let fitted = config(strategy, 0.0).fit(&sample, &Progress::new(&monitor, ""));
            let Err(error) = fitted else {
                assert!(call > 1 && monitor.asked.into_inner() == call);
                break;
            };
            assert_eq!(error.kind(), ErrorKind::Interrupted);
        }
    }
}

#[test]
#[cfg(not(feature = "sat"))]
fn the_exact_search_needs_its_feature() {
    let sample = sample(&source(Kind::Dfa, 3, 0), Alphabet::binary().words().take(7));
    let fitted = config(Strategy::Sat, 0.0).fit(&sample, &Progress::silent());
    assert_eq!(fitted.err().unwrap().kind(), ErrorKind::Unavailable);
}

#[test]
fn one_trace_of_a_counter_takes_work_in_the_square_of_its_length() {
    let length = 600;
    let tick = Alphabet::new(["a"]).unwrap();
    let progress = Progress::silent();
    let next = (1..=length as u32)
        .map(|state| state % length as u32)
        .collect();
    let emit = (1..=length)
        .map(|count| u32::from(count == length))
        .collect();
    let counter = Machine::from_table(Kind::Mealy, tick.clone(), Alphabet::binary(), next, emit);
    let trace = Sample {
        inputs: tick.clone(),
        ..sample(&counter, [vec![0; length]])
    };
    for is_greedy in [false, true] {
        let mut tree = PartialMachine::of_sample(&trace, 0.0, &progress).unwrap();
        assert!(tree.settle(is_greedy, length, &progress, &|_| {}).unwrap());
        assert_eq!(
            tree.machine(&tick, &trace.outputs)
                .counterexample(&counter)
                .unwrap(),
            None
        );
        // Walking to the end for each pair of states would take a sixth of the cube.
        assert!(tree.work < 5 * length * length, "{}", tree.work);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_strategy_fits_sparse_words_and_the_search_needs_no_more_states_than_their_source(
        kind in prop::sample::select(vec![Kind::Dfa, Kind::Moore, Kind::Mealy]),
        seed: u64,
        words in prop::collection::vec(prop::collection::vec(0..2u32, 0..9), 1..30),
    ) {
        let source = source(kind, 5, seed);
        let sample = sample(&source, words);
        for &strategy in STRATEGIES {
            let Fitted { machine, at_least, .. } = fit(&sample, strategy, 0.0);
            prop_assert!(!sample.verdicts(&machine).unwrap().contains(&false));
            if strategy == Strategy::Sat {
                prop_assert_eq!(at_least, Some(machine.state_count()));
                prop_assert!(machine.state_count() <= source.minimised().state_count());
            }
        }
    }

    #[test]
    fn all_short_words_give_the_source_back(
        kind in prop::sample::select(vec![Kind::Dfa, Kind::Moore, Kind::Mealy]),
        seed: u64,
    ) {
        let source = source(kind, 4, seed);
        let sample = sample(&source, Alphabet::binary().words().take(511));
        for &strategy in STRATEGIES.iter().chain(&[Strategy::Auto]) {
            let machine = fit(&sample, strategy, 0.0).machine;
            prop_assert_eq!(machine.counterexample(&source).unwrap(), None);
        }
    }

    #[test]
    fn folding_keeps_all_behaviour_within_a_protocol(seed: u64, states in 1..8usize) {
        let bits = Alphabet::binary();
        let protocol = Machine::from_regex("(1|01)*0?", None).unwrap();
        let confined = source(Kind::Mealy, states, seed).within(&protocol).unwrap().minimised();
        let partial = PartialMachine::of_machine(&confined);
        let folded = partial.merged(&bits, &bits, 200, &Progress::silent());
        let folded = folded.unwrap().unwrap().within(&protocol).unwrap();
        prop_assert_eq!(folded.counterexample(&confined).unwrap(), None);
    }

    #[test]
    fn one_wrong_label_in_a_hundred_leaves_tomita_4_as_it_is(seed: u64) {
        let truth = Machine::from_regex("(1|01|001)*0?0?", None).unwrap();
        let mut sample = sample(&truth, Alphabet::binary().words().take(2047));
        let mut rng = stream(seed, "");
        for row in &mut sample.rows {
            row.label ^= u32::from(rng.random_bool(0.01));
        }
        for strategy in [Strategy::Edsm, Strategy::Rpni] {
            let machine = fit(&sample, strategy, 0.01).machine;
            prop_assert_eq!(machine.counterexample(&truth).unwrap(), None);
        }
    }
}

/// Distinct random words of up to 15 bits, as the Abbadingo competition drew them.
fn sparse_words(count: usize, seed: u64) -> impl Iterator<Item = Word> {
    let numbers = rand::seq::index::sample(&mut stream(seed, "words"), (1 << 16) - 1, count);
    let bits = |number: usize| {
        (0..number.ilog2())
            .map(|bit| (number >> bit & 1) as u32)
            .collect()
    };
    numbers.into_iter().map(move |number| bits(number + 1))
}

#[test]
fn the_beam_finds_machines_that_edsm_misses() {
    let right = |machine: &Machine, test: &Sample| {
        let verdicts = test.verdicts(machine).unwrap();
        verdicts.iter().filter(|&&is_right| is_right).count()
    };
    let mut missed = 0;
    for seed in 0..4 {
        let source = source(Kind::Dfa, 60, seed);
        let [train, test] =
            [(1800, 0), (1000, 1)].map(|(count, seed)| sample(&source, sparse_words(count, seed)));
        if right(&fit(&train, Strategy::Edsm, 0.0).machine, &test) < 900 {
            missed += 1;
            let beam = fit(&train, Strategy::Beam, 0.0).machine;
            assert_eq!(right(&beam, &train), train.rows.len());
            assert!(right(&beam, &test) > 970, "seed {seed}");
        }
    }
    assert!(missed > 0);
}

#[test]
fn a_stopped_search_gives_its_best_machine_so_far() {
    let parity = Machine::from_regex("0*(10*10*)*", None).unwrap();
    let sample = sample(&parity, sparse_words(1000, 0));
    let monitor = StopAt::new(100);
    let fitted = config(Strategy::Mdl, 0.0).fit(&sample, &Progress::new(&monitor, ""));
    assert_eq!(
        fitted.unwrap().machine.counterexample(&parity).unwrap(),
        None
    );
    assert!((100..120).contains(&monitor.asked.into_inner()));
}
