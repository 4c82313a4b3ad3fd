use super::*;
use crate::error::{Error, ErrorKind};
use crate::machine::Kind;
use crate::machine::Machine;
use crate::machine::testing::StopAt;
use crate::network::testing::{every_shape, random_network, transformer_shapes};
use crate::word::{Alphabet, Symbol, Word};
use std::f32::consts::TAU;

const METHODS: [Method; 3] = [Method::Cluster, Method::Lstar, Method::Merge];

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Fails,
    DropsAState,
    UnknownOutput,
    RaggedFeatures,
}

/// Counts `a` modulo `period`, as an angle. An acceptor accepts at zero; any other gives the count.
struct Counter {
    inputs: Alphabet,
    outputs: Alphabet,
    period: u32,
    fault: Option<Fault>,
}

impl Counter {
    fn acceptor(period: u32) -> Self {
        Self {
            inputs: Alphabet::new(["a", "b"]).unwrap(),
            outputs: Alphabet::binary(),
            period,
            fault: None,
        }
    }
}

impl StatefulModel for Counter {
    type State = f32;

    fn inputs(&self) -> &Alphabet {
        &self.inputs
    }

    fn outputs(&self) -> &Alphabet {
        &self.outputs
    }

    fn start(&self) -> Result<f32> {
        Ok(0.0)
    }

    fn step(&self, batch: &[(&f32, Symbol)]) -> Result<Vec<f32>> {
        assert!(!batch.is_empty());
        if self.fault == Some(Fault::Fails) {
            return Err(Error::new("out of memory"));
        }
        let turns = [TAU / self.period as f32, 0.0];
        let dropped = usize::from(self.fault == Some(Fault::DropsAState));
        let turned = batch
            .iter()
            .map(|&(angle, input)| angle + turns[input as usize]);
        Ok(turned.skip(dropped).collect())
    }

    fn output(&self, angle: &f32) -> Result<Symbol> {
        let count = (angle / TAU * self.period as f32).round() as u32 % self.period;
        if self.outputs.len() > 2 || self.fault == Some(Fault::UnknownOutput) {
            return Ok(count);
        }
        Ok(Symbol::from(count == 0))
    }

    fn features(&self, angle: &f32) -> Result<Vec<f32>> {
        if self.fault == Some(Fault::RaggedFeatures) && *angle > 0.0 {
            return Ok(vec![*angle]);
        }
        Ok(vec![angle.cos(), angle.sin()])
    }
}

fn by(method: Method) -> ExtractConfig {
    ExtractConfig {
        method: Some(method),
        ..ExtractConfig::default()
    }
}

#[test]
fn every_method_finds_a_counter_on_a_circle() {
    let truth = Machine::from_regex("b*(ab*ab*ab*)*", None).unwrap();
    let black_box = ExtractConfig {
        black_box: true,
        ..by(Method::Lstar)
    };
    for config in METHODS.map(by).into_iter().chain([black_box]) {
        let found = extract(&Counter::acceptor(3), &config).unwrap();
        assert!(found.converged && found.queries > 0 && found.raw_states >= 3);
        assert_eq!(found.machine.counterexample(&truth).unwrap(), None);
    }
}

#[test]
fn a_model_with_named_outputs_gives_a_moore_machine() {
    let counter = Counter {
        outputs: Alphabet::new(["zero", "one", "two"]).unwrap(),
        ..Counter::acceptor(3)
    };
    for method in METHODS {
        let machine = extract(&counter, &by(method)).unwrap().machine;
        assert_eq!((machine.kind(), machine.state_count()), (Kind::Moore, 3));
        assert_eq!(machine.outputs().name(machine.label(&[0, 1, 0])), "two");
    }
}

#[test]
fn a_spent_budget_shows() {
    for method in METHODS {
        let config = ExtractConfig {
            max_states: 2,
            ..by(method)
        };
        assert!(!extract(&Counter::acceptor(7), &config).unwrap().converged);
    }
}

#[test]
fn a_faulty_model_gives_an_error() {
    for method in METHODS {
        let error = |fault| {
            let counter = Counter {
                fault: Some(fault),
                ..Counter::acceptor(3)
            };
            extract(&counter, &by(method)).unwrap_err()
        };
        assert_eq!(error(Fault::Fails), Error::new("out of memory"));
        for fault in [
            Fault::DropsAState,
            Fault::UnknownOutput,
            Fault::RaggedFeatures,
        ] {
            assert_eq!(error(fault).kind(), ErrorKind::Oracle);
        }
    }
}

#[test]
fn a_stop_at_any_time_gives_the_interrupted_error() {
    for method in METHODS {
        for call in 0.. {
            let monitor = StopAt::new(call);
            let found = search(
                &Counter::acceptor(3),
                &by(method),
                &Progress::new(&monitor, "extracting"),
            );
            match found {
                Err(error) => assert_eq!(error.kind(), ErrorKind::Interrupted),
                Ok(found) => {
                    assert!(found.converged && call > 0 && monitor.asked.into_inner() == call);
                    break;
                }
            }
        }
    }
}

#[test]
fn a_network_answers_the_same_step_by_step_as_on_whole_words() {
    for shape in [every_shape(), transformer_shapes()].concat() {
        let network = random_network(shape, 0);
        let words: Vec<Word> = network.alphabet().words().take(20).collect();
        for (word, answer) in words.iter().zip(network.ask(&words).unwrap()) {
            let mut state = StatefulModel::start(&network).unwrap();
            for &symbol in word {
                state = network.step(&[(&state, symbol)]).unwrap().remove(0);
            }
            assert_eq!(network.output(&state).unwrap(), answer, "{shape:?}");
        }
        assert!(network.ask(&[vec![Symbol::MAX]]).is_err());
    }
}
