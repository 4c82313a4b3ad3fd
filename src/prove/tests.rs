//! Attempts to make the prover or the checker accept something false.

use proptest::prelude::*;
use rand::RngExt;

use super::check::certificate::Invariant;
use super::check::interval::{ALLOWANCE, Interval};
use super::check::step::{self, PreparedBox};
use super::*;
use crate::error::ErrorKind;
use crate::machine::testing::{StopAt, seeded};
use crate::machine::{Kind, NO_OUTPUT};
use crate::network::lanes::{Lanes, offsets};
use crate::network::testing::{every_shape, random_network, transformer_shapes};
use crate::network::transformer::step::{Token, step};
use crate::network::{Cell, Part, Point, Shape};
use crate::random::stream;
use crate::word::Alphabet;

fn fixture() -> Certificate {
    Certificate::load("tests/fixtures/certificate-v1.cert").unwrap()
}

fn fixtures() -> [Certificate; 2] {
    [
        fixture(),
        Certificate::load("tests/fixtures/second-order-v1.cert").unwrap(),
    ]
}

pub(super) fn with_weights(network: &Network, edit: impl FnOnce(&mut [f32])) -> Network {
    let mut weights = network.weights().to_vec();
    edit(&mut weights);
    let inputs = network.alphabet().clone();
    let outputs = network.outputs().clone();
    Network::new(
        *network.shape(),
        inputs,
        outputs,
        network.temperature(),
        weights,
    )
    .unwrap()
}

/// The coordinates that a box bounds.
pub(super) fn coordinates(network: &Network, point: &Point) -> Vec<Interval> {
    let shape = network.shape();
    let skipped = if shape.centroids > 0 { shape.hidden } else { 0 };
    point
        .mixture
        .iter()
        .chain(&point.state[skipped..])
        .map(|&value| Interval::point(value))
        .collect()
}

pub(super) fn holds(outer: &[Interval], inner: &[Interval]) -> bool {
    outer.len() == inner.len()
        && outer
            .iter()
            .zip(inner)
            .all(|(outer, &inner)| outer.contains(inner))
}

/// One unit that counts 1s, and accepts until it has seen `limit` of them.
pub(super) fn counter(cell: Cell, limit: usize) -> Network {
    let shape = Shape::single_layer(cell, 2, 1, 2);
    let mut weights = vec![0.0; shape.size()];
    let mut set = |part, values: &[f32]| weights[shape.range(part)].copy_from_slice(values);
    let step = 0.5 / limit as f32;
    match cell {
        Cell::Relu => {
            set(Part::InputWeight(0), &[0.0, step]);
            set(Part::HiddenWeight(0), &[1.0]);
        }
        Cell::Lstm => {
            set(
                Part::InputWeight(0),
                &[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0],
            );
            set(
                Part::InputBias(0),
                &[(step / 1f32.tanh()).ln(), 40.0, 0.0, 40.0],
            );
        }
        _ => {
            set(
                Part::InputWeight(0),
                &[0.0, 0.0, 40.0, -step.ln(), 0.0, 0.0],
            );
            set(Part::InputBias(0), &[0.0, 0.0, 40.0]);
        }
    }
    set(Part::HeadWeight, &[1.0, 0.0]);
    let build = |weights| {
        Network::new(shape, Alphabet::binary(), Alphabet::binary(), 1.0, weights).unwrap()
    };
    let mut last = [0.0; 2];
    build(weights.clone()).scan(&[vec![1; limit]], |_, _, runner, _| {
        last = [last[1], runner.point(0).state[0]]
    });
    weights[shape.range(Part::HeadBias)][1] = last[0].midpoint(last[1]);
    build(weights)
}

#[test]
fn a_network_that_first_fails_late_is_refuted_there() {
    let everything = Machine::from_regex("[01]*", None).unwrap();
    for cell in [Cell::Relu, Cell::Lstm, Cell::Gru] {
        for limit in [100, 1000, 100_000] {
            let network = counter(cell, limit);
            assert_eq!(
                network
                    .accepts(&[vec![1; limit - 1], vec![1; limit]])
                    .unwrap(),
                [true, false]
            );
            let proof = prove(&network, &everything, &ProveConfig::default()).unwrap();
            assert!(
                proof == Proof::Refuted(vec![1; limit]),
                "{cell:?} at {limit}"
            );
        }
    }
}

#[test]
fn a_failure_beyond_the_budget_is_unknown() {
    let config = ProveConfig {
        max_length: 5000,
        ..ProveConfig::default()
    };
    let proof = prove(
        &counter(Cell::Gru, 100_000),
        &Machine::from_regex("[01]*", None).unwrap(),
        &config,
    );
    assert!(matches!(
        proof.unwrap(),
        Proof::Unknown {
            right_to: 18,
            sampled_to: 900..=1000,
            pumped_to: 5000
        }
    ));
}

#[test]
fn a_counterexample_is_called_shortest_only_if_all_shorter_words_were_run() {
    let everything = Machine::from_regex("[01]*", None).unwrap();
    let config = ProveConfig::default();
    for (limit, shortest) in [(2, true), (19, true), (20, false)] {
        let network = counter(Cell::Relu, limit);
        let finding = decide(&network, &everything, &config, &Progress::silent()).unwrap();
        assert_eq!(finding.proof, Proof::Refuted(vec![1; limit]));
        assert_eq!(finding.shortest, shortest, "{limit}");
    }
}

#[test]
fn running_the_short_words_finds_the_first_wrong_length() {
    let network = fixture().network;
    // The network is Tomita 4's, and each of these machines differs from it on a few words.
    for extra in ["1101000110", "00011011|1111000111", "000"] {
        let regex = format!("(1|01|001)*0{{0,2}}|{extra}");
        let machine = Machine::from_regex(&regex, None).unwrap();
        let machine = claim::specification(&network, &machine).unwrap();
        let first = extra.split('|').next().unwrap();
        let run = |length| short_words::check(&network, &machine, length, &Progress::silent());
        let before = first.len() - 1;
        assert!(matches!(run(before), Ok(ShortWords::RightTo(length)) if length == before));
        let Ok(ShortWords::Wrong(word)) = run(12) else {
            panic!("{extra} was missed");
        };
        assert_eq!(network.alphabet().spell(&word).replace(' ', ""), first);
    }
}

#[test]
fn an_unbounded_cell_state_can_be_proved() {
    let network = with_weights(&counter(Cell::Lstm, 2), |weights| {
        weights[Shape::single_layer(Cell::Lstm, 2, 1, 2).range(Part::HeadBias)][1] = 1.5;
    });
    let proof = prove(
        &network,
        &Machine::from_regex("[01]*", None).unwrap(),
        &ProveConfig::default(),
    );
    assert!(proof.unwrap().is_proved());
}

#[test]
fn a_machine_with_one_edge_changed_is_refuted_and_its_certificate_rejected() {
    for certificate in fixtures().into_iter().chain([ellipsoid_tests::fixture()]) {
        change_each_edge(certificate);
    }
}

fn change_each_edge(certificate: Certificate) {
    let network = certificate.network();
    let machine = certificate.machine();
    let labels: Vec<_> = machine
        .states()
        .map(|state| machine.state_output(state))
        .collect();
    let table: Vec<_> = machine.transitions().map(|(_, _, target)| target).collect();
    for edge in 0..table.len() {
        for target in machine.states().filter(|&target| target != table[edge]) {
            let mut table = table.clone();
            table[edge] = target;
            let changed = Machine::from_table(
                machine.kind(),
                machine.alphabet().clone(),
                machine.outputs().clone(),
                table,
                labels.clone(),
            );
            let Proof::Refuted(word) = prove(network, &changed, &ProveConfig::default()).unwrap()
            else {
                panic!("edge {edge} to {target} was not refuted");
            };
            assert_ne!(
                changed.answer(&word),
                network.outputs().name(network.answers(&[&word])[0])
            );
            let mut forged = certificate.clone();
            forged.invariant.machine = changed;
            assert!(forged.verify().is_err());
        }
    }
}

#[test]
fn a_certificate_with_false_regions_is_rejected() {
    let edits: [fn(&mut Invariant); 9] = [
        |invariant| invariant.regions.clear(),
        |invariant| drop(invariant.regions.pop()),
        |invariant| invariant.regions.swap(0, 1),
        |invariant| invariant.regions[1].next.clear(),
        |invariant| invariant.regions[1].bounds.truncate(1),
        |invariant| invariant.regions[1].state = 99,
        |invariant| invariant.regions[1].bounds[0] = (f32::NAN, f32::NAN),
        |invariant| {
            for region in &mut invariant.regions {
                region.bounds.fill((0.0, 1.0));
            }
        },
        |invariant| invariant.allowance.operation = 0.0,
    ];
    fixture().verify().unwrap();
    for (number, edit) in edits.into_iter().enumerate() {
        let mut forged = fixture();
        edit(&mut forged.invariant);
        assert!(forged.verify().is_err(), "edit {number}");
    }
    for region in 0..fixture().region_count() {
        let mut forged = fixture();
        for (low, high) in &mut forged.invariant.regions[region].bounds {
            *high = *low;
        }
        assert!(
            forged.verify().is_err(),
            "region {region} shrunk to a corner"
        );
    }
}

#[test]
fn a_certificate_with_weights_that_make_it_false_is_rejected() {
    for certificate in fixtures().into_iter().chain([ellipsoid_tests::fixture()]) {
        change_some_weights(certificate);
    }
}

fn change_some_weights(certificate: Certificate) {
    let machine = claim::specification(certificate.network(), certificate.machine()).unwrap();
    let mut rng = stream(0, "forgery");
    let words: Vec<Word> = certificate.network.alphabet().words().take(500).collect();
    let mut false_ones = 0;
    for _ in 0..400 {
        let network = with_weights(&certificate.network, |weights| {
            for _ in 0..4 {
                weights[rng.random_range(0..weights.len())] += rng.random_range(-9.0..9.0);
            }
        });
        let refuter = Refuter {
            network: &network,
            machine: &machine,
            progress: &Progress::silent(),
        };
        if refuter.shortest_counterexample(&words).unwrap().is_some() {
            false_ones += 1;
            assert!(
                Certificate {
                    network,
                    ..certificate.clone()
                }
                .verify()
                .is_err()
            );
        }
    }
    assert!(false_ones > 40, "{false_ones}");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn hidden_states_stay_inside_the_invariant(
        word in prop::collection::vec(0..2u32, 0..200),
        which in 0..2usize,
    ) {
        let Certificate { network, invariant } = fixtures()[which].clone();
        let mut region = &invariant.regions[0];
        network.scan(&[&word], |_, read, runner, lane| {
            if read > 0 {
                region = &invariant.regions[region.next[word[read - 1] as usize].unwrap()];
            }
            assert!(holds(&region.intervals(), &coordinates(&network, &runner.point(lane))));
        });
    }

    /// With one point the box has no width, so that the rounding bounds alone are tested.
    #[test]
    fn an_image_holds_every_real_successor(
        shape in prop::sample::select(every_shape()),
        seed: u64,
        scale in 0.2..5.0f32,
        temperature in prop::sample::select(vec![0.5, 1.0 / 1024.0]),
        words in prop::collection::vec(prop::collection::vec(0..3u32, 0..12), 1..4),
    ) {
        let network = random_network(shape, seed).with_temperature(temperature);
        let network = with_weights(&network, |weights| {
            for weight in weights {
                *weight *= scale;
            }
        });
        let start = step::start(&network).unwrap();
        prop_assert!(holds(&start.bounds, &coordinates(&network, &network.start())));
        let mut points = vec![network.start(); words.len()];
        network.scan(&words, |index, _, runner, lane| points[index] = runner.point(lane));
        let hull = |a: Vec<Interval>, b: Vec<Interval>| {
            a.into_iter().zip(b).map(|(a, b)| a.hull(b)).collect()
        };
        let boxes = points.iter().map(|point| coordinates(&network, point));
        let bounds = boxes.reduce(hull).unwrap();
        let source = PreparedBox::new(&network, &bounds).unwrap();
        for (index, successor) in network.successors(&points).iter().enumerate() {
            let image = source.after(index as u32 % 3).unwrap();
            prop_assert!(holds(&image.bounds, &coordinates(&network, successor)));
            prop_assert!(image.output.is_none_or(|output| output == successor.output));
        }
    }
}

/// The largest error of `sigmoid`, `tanh` and, relatively, of `exp` at or below zero.
#[pulp::with_simd(worst_error = pulp::Arch::new())]
#[inline(always)]
fn worst_error_with<S: pulp::Simd>(simd: S, arguments: &[f32]) -> f64 {
    let mut worst = 0.0f64;
    let mut results = [[0.0; 16]; 3];
    for at in offsets::<S>(arguments.len()) {
        let x = Lanes::load(simd, arguments, at);
        x.sigmoid().store(&mut results[0], 0);
        x.tanh().store(&mut results[1], 0);
        x.exp().store(&mut results[2], 0);
        for (lane, x) in arguments[at..at + S::F32_LANES]
            .iter()
            .map(|&x| f64::from(x))
            .enumerate()
        {
            let [sigmoid, tanh, exp] = results.map(|result| f64::from(result[lane]));
            assert!((0.0..=1.0).contains(&sigmoid) && (-1.0..=1.0).contains(&tanh));
            let exact = x.exp();
            worst = worst
                .max((sigmoid - 1.0 / (1.0 + exact.recip())).abs())
                .max((tanh - x.tanh()).abs());
            if x <= 0.0 {
                worst = worst.max(((exp - exact).abs() - ALLOWANCE.floor / 4.0) / exact);
            }
        }
    }
    worst
}

fn activations_keep_to_the_allowance(stride: usize) {
    let mut magnitudes = (0..=f32::MAX.to_bits())
        .step_by(stride)
        .map(f32::from_bits)
        .peekable();
    let mut worst = 0.0f64;
    while magnitudes.peek().is_some() {
        let mut arguments: Vec<f32> = magnitudes
            .by_ref()
            .take(4096)
            .flat_map(|x| [x, -x])
            .collect();
        arguments.resize(8192, 0.0);
        // Scalar code has no fused multiply-add, so it rounds differently.
        worst = worst
            .max(worst_error(&arguments))
            .max(worst_error_with(pulp::Scalar::new(), &arguments));
    }
    println!("the worst error is {worst:e}");
    assert!(worst < ALLOWANCE.function / 2.0);
}

#[test]
fn activations_keep_to_the_allowance_on_a_sample() {
    activations_keep_to_the_allowance(1009);
}

#[test]
#[ignore = "takes minutes"]
fn activations_keep_to_the_allowance_on_every_float() {
    activations_keep_to_the_allowance(1);
}

#[test]
fn a_transformer_on_intervals_holds_the_transformer_on_floats() {
    let mut bounded = 0;
    for (seed, shape) in (0..30).zip(transformer_shapes().into_iter().cycle()) {
        let network = random_network(shape, seed);
        let mut rng = stream(seed, "tokens");
        let mut floats = Vec::new();
        let mut intervals = Vec::new();
        for _ in 0..10 {
            let token = Token {
                symbol: Some(rng.random_range(0..3)),
                action: shape.controller.then_some(1),
            };
            let exact: Vec<_> = step::<f32>(&network, &mut floats, token, &[])
                .into_iter()
                .map(Interval::point)
                .collect();
            let bounds = step::<Interval>(&network, &mut intervals, token, &[]);
            let has_given_up = bounds.iter().all(|bound| bound.low.is_nan());
            assert!(has_given_up || holds(&bounds, &exact), "{shape:?}");
            bounded += usize::from(!has_given_up);
        }
    }
    assert!(bounded > 200, "{bounded}");
}

#[test]
fn a_controllers_certificate_with_one_action_changed_is_rejected() {
    for name in ["controller", "transformer"] {
        let certificate = Certificate::load(format!("tests/fixtures/{name}-v1.cert")).unwrap();
        let machine = certificate.machine();
        let acts = |&(state, input, _): &_| {
            machine.outputs().name(machine.step_output(state, input)) != NO_OUTPUT
        };
        for changed in machine.transitions().filter(acts) {
            let cell = |edge @ (state, input, target)| {
                (
                    target,
                    machine.step_output(state, input) ^ u32::from(edge == changed),
                )
            };
            let (next, emit) = machine.transitions().map(cell).unzip();
            let mut outputs = machine.outputs().clone();
            outputs.intern("spare").unwrap();
            let mut forged = certificate.clone();
            forged.invariant.machine =
                Machine::from_table(Kind::Mealy, machine.alphabet().clone(), outputs, next, emit);
            assert!(forged.verify().is_err(), "{name}: {changed:?}");
        }
    }
}

#[test]
fn a_certificate_survives_being_turned_into_bytes() {
    let bytes = fixture().to_bytes().unwrap();
    assert_eq!(Certificate::from_bytes(&bytes).unwrap(), fixture());
}

/// Stops `work` at points all through it, and expects an interruption every time.
pub(super) fn assert_stoppable<T>(work: impl Fn(&Progress) -> Result<T>) {
    let run = |limit| {
        let monitor = StopAt::new(limit);
        let error = work(&Progress::new(&monitor, "test")).err();
        (error.map(|error| error.kind()), monitor.asked.into_inner())
    };
    let (error, questions) = run(usize::MAX);
    assert_eq!(error, None);
    for eighth in 0..=8 {
        let limit = (questions - 1) * eighth / 8;
        assert_eq!(run(limit).0, Some(ErrorKind::Interrupted), "at {limit}");
    }
}

#[test]
fn a_stopped_proof_refutation_or_check_gives_no_verdict() {
    let config = ProveConfig::default();
    let transformer = Certificate::load("tests/fixtures/transformer-v1.cert").unwrap();
    for certificate in [fixture(), transformer] {
        assert_stoppable(|progress| certificate.verify_with(progress));
    }
    let proved = fixture();
    assert_stoppable(|progress| prove_with(proved.network(), proved.machine(), &config, progress));
    let network = counter(Cell::Gru, 1000);
    let everything = Machine::from_regex("[01]*", None).unwrap();
    assert_stoppable(|progress| prove_with(&network, &everything, &config, progress));
}
