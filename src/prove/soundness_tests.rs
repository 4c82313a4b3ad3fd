//! "Proved" against brute force, on networks whose numbers are as extreme as `f32` allows.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::check::step::{self, PreparedBox};
use super::tests::{coordinates, holds, with_weights};
use super::*;
use crate::machine::Kind;
use crate::network::testing::{every_shape, extended_shapes, random_network, transformer_shapes};
use crate::network::{Cell, Part, Shape};
use crate::random::{Rng, stream};
use crate::word::Alphabet;

const MAGNITUDES: [f32; 9] = [1e-42, 1e-20, 8.0, 1e3, 1e7, 4e7, 1e20, 1e38, f32::MAX];

/// An LSTM with no input, whose three cell states decay from `first` at different rates. It accepts
/// while the first unit is saturated and the second is not.
fn decaying(first: [f32; 3]) -> Network {
    let shape = Shape {
        start_memory: true,
        ..Shape::single_layer(Cell::Lstm, 2, 3, 2)
    };
    let mut weights = vec![0.0; shape.size()];
    let mut set = |part, values: &[f32]| weights[shape.range(part)].copy_from_slice(values);
    let forget = [1e-4f32, 0.1, 0.5].map(|share| (share / (1.0 - share)).ln());
    let biases = [[-20.0; 3], forget, [0.0; 3], [20.0; 3]];
    set(Part::InputBias(0), biases.as_flattened());
    set(Part::HeadWeight, &[0.0, 0.0, 0.0, 1.0, -1.0, 0.0]);
    set(Part::HeadBias, &[0.0, -0.5]);
    set(Part::StartMemory, &first);
    Network::new(shape, Alphabet::binary(), Alphabet::binary(), 1.0, weights).unwrap()
}

/// The machine that gives `output` on every word.
fn constant(network: &Network, output: u32) -> Machine {
    let (inputs, outputs) = (network.alphabet().clone(), network.outputs().clone());
    let next = vec![0; inputs.len()];
    Machine::from_table(network.kind(), inputs, outputs, next, vec![output])
}

#[test]
fn a_first_cell_state_of_any_size_is_followed() {
    let config = ProveConfig::default();
    let nothing = constant(&decaying([0.0; 3]), 0);
    for huge in [1e38, f32::MAX] {
        let proof = prove(&decaying([huge, 1e7, 8.0]), &nothing, &config).unwrap();
        assert_eq!(proof, Proof::Refuted(vec![0; 8]));
        let harmless = decaying([0.0, 0.0, huge]);
        assert!(prove(&harmless, &nothing, &config).unwrap().is_proved());
    }
    let Proof::Proved(mut forged) = prove(&decaying([3e7, 1e7, 8.0]), &nothing, &config).unwrap()
    else {
        panic!("the first unit decays before the second");
    };
    forged.network = decaying([1e38, 1e7, 8.0]);
    forged.invariant.regions[0].bounds[3].1 = f32::MAX;
    assert!(forged.verify().is_err());
}

#[test]
fn a_temperature_at_which_scores_may_overflow_is_never_proved() {
    let mut certificate = Certificate::load("tests/fixtures/second-order-v1.cert").unwrap();
    certificate.network = certificate.network.with_temperature(1e-7);
    let refusal = certificate.verify().unwrap_err();
    assert!(refusal.to_string().contains("temperature"), "{refusal}");
}

/// Every kind of acceptor and classifier that can be proved.
fn shapes() -> Vec<Shape> {
    let windowed = Shape {
        window: 2,
        ..transformer_shapes()[0]
    };
    let mut shapes = [every_shape(), extended_shapes(), vec![windowed]].concat();
    shapes.retain(|shape| shape.is_provable() && !shape.controller);
    shapes
}

/// A random network in which one tensor has some extreme numbers. That is often a first state.
fn extreme_network(shape: Shape, seed: u64, rng: &mut Rng) -> Network {
    let mut parts = Vec::from_iter(shape.parts().map(|(part, _)| part));
    if rng.random_bool(0.5) && shape.cell != Cell::Attention {
        parts.retain(|part| matches!(part, Part::Start | Part::StartMemory));
    }
    let range = shape.range(*parts.choose(rng).unwrap());
    let scale = *[0.3, 1.0, 4.0].choose(rng).unwrap();
    with_weights(&random_network(shape, seed), |weights| {
        weights.iter_mut().for_each(|weight| *weight *= scale);
        for _ in 0..rng.random_range(0..4) {
            let weight = &mut weights[rng.random_range(range.clone())];
            *weight = MAGNITUDES.choose(rng).unwrap().copysign(*weight);
        }
    })
}

#[test]
fn the_boxes_along_a_word_hold_its_states_however_extreme_the_weights() {
    let mut steps = 0;
    for (seed, shape) in (0..600).zip(shapes().into_iter().cycle()) {
        if shape.cell == Cell::Attention {
            continue;
        }
        let mut rng = stream(seed, "extremes");
        let network = extreme_network(shape, seed, &mut rng);
        let (mut point, mut image) = (network.start(), step::start(&network));
        for _ in 0..6 {
            let Some(known) = image else { break };
            assert!(
                holds(&known.bounds, &coordinates(&network, &point)),
                "{seed}"
            );
            assert!(known.output.is_none_or(|it| it == point.output), "{seed}");
            let symbol = rng.random_range(0..3);
            point = network.successors([&point]).swap_remove(symbol as usize);
            image = PreparedBox::new(&network, &known.bounds).and_then(|it| it.after(symbol));
            steps += 1;
        }
    }
    assert!(steps > 2000, "{steps}");
}

/// The machine that knows `network` on the words of up to `length` symbols, and then keeps its
/// last answer for ever. It is right on some networks, and wrong only on longer words on others.
fn guess(network: &Network, length: usize) -> Machine {
    let inputs = network.alphabet().clone();
    let words = Vec::from_iter(inputs.words().take_while(|word| word.len() <= length));
    let children = |(state, word): (usize, &Word)| {
        let is_leaf = word.len() == length;
        (0..3).map(move |symbol| if is_leaf { state } else { 3 * state + 1 + symbol } as u32)
    };
    let next = words.iter().enumerate().flat_map(children).collect();
    let outputs = network.outputs().clone();
    assert_ne!(network.kind(), Kind::Mealy);
    Machine::from_table(
        network.kind(),
        inputs,
        outputs,
        next,
        network.answers(&words),
    )
    .minimised()
}

#[test]
fn every_verdict_agrees_with_brute_force() {
    let (mut proved, mut refuted) = (0, 0);
    for (seed, shape) in (0..300).zip(shapes().into_iter().cycle()) {
        let mut rng = stream(seed, "verdicts");
        let network = extreme_network(shape, seed, &mut rng);
        let machine = guess(&network, rng.random_range(0..3));
        let alphabet = network.alphabet();
        let mut words = Vec::from_iter(alphabet.words().take_while(|word| word.len() <= 5));
        // A slow decay or drift shows on a short piece that is repeated many times.
        let pumped = Vec::from_iter(words[1..13].iter().map(|piece| piece.repeat(60)));
        let is_wrong = |word: &[u32], output| machine.label(word) != output;
        words.extend(pumped);
        let mut first_wrong = usize::MAX;
        network.scan(&words, |index, read, runner, lane| {
            if is_wrong(&words[index][..read], runner.output(lane)) {
                first_wrong = first_wrong.min(read);
            }
        });
        // Ellipsoids are slow, and are searched for only with a length.
        let config = ProveConfig {
            max_regions: 20,
            max_length: if seed % 4 == 0 { 5 } else { 0 },
            seed,
        };
        match prove(&network, &machine, &config).unwrap() {
            Proof::Proved(certificate) => {
                assert_eq!(first_wrong, usize::MAX, "{seed}: {shape:?}");
                certificate.verify().unwrap();
                proved += 1;
            }
            Proof::Refuted(word) => {
                assert!(is_wrong(&word, network.answers(&[&word])[0]), "{seed}");
                refuted += 1;
            }
            Proof::Unknown { right_to, .. } => assert!(first_wrong > right_to, "{seed}"),
        }
    }
    assert!(proved > 30 && refuted > 30, "{proved} and {refuted}");
}
