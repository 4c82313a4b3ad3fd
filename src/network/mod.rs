//! Networks: their weights, and inference on batches of words, free of candle.
//!
//! A [`Shape`] gives a network's dimensions, and a [`Part`] names one of its tensors. A [`Runner`]
//! takes a batch of words through it, each in a *lane* of its own, and a [`Point`] is the state of
//! one lane.

pub(crate) mod aligned;
mod cell;
mod head;
mod imported;
mod inference;
pub(crate) mod lanes;
pub(crate) mod matrix;
pub(crate) mod module;
mod part;
mod point;
pub(crate) mod recurrent;
mod runner;
mod shape;
pub(crate) mod storage;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod transformer;

pub(crate) use cell::{Cell, Family, FirstOrder, HEAD_SIZE, Linear};
pub use head::Activation;
pub(crate) use head::{HeadLayer, HeadLayers, LanguageModel};
pub(crate) use matrix::squared_distance;
pub(crate) use part::Part;
pub(crate) use point::{Point, largest};
pub(crate) use runner::Runner;
pub(crate) use shape::{Shape, check_weights};
pub use transformer::positions::Positions;

use std::sync::Arc;

use crate::error::{Result, ensure};
use crate::machine::{Kind, Machine};
use crate::tape::Tapes;
use crate::word::Alphabet;
use module::Module;
use recurrent::padded_weights::PaddedWeights;
use recurrent::prepared::Prepared;

/// A trained network. It holds nothing of the task but what it can be shown: the alphabet and, for
/// a controller, its tapes and their protocol.
#[derive(Debug, Clone)]
pub struct Network {
    shape: Shape,
    inputs: Alphabet,
    outputs: Alphabet,
    /// τ, which divides the centroids' scores.
    temperature: f32,
    /// Every tensor, packed in the order of [`Shape::parts`].
    weights: Vec<f32>,
    /// The input sequences that a controller can meet. It is free on all others.
    protocol: Option<Machine>,
    /// A controller's tapes, unless they are the decimal ones.
    tapes: Option<Arc<Tapes>>,
    /// Only a second-order network has these.
    padded_weights: Option<Arc<PaddedWeights>>,
    /// Only first-order networks and linear recurrences use this.
    prepared: Prepared,
    /// Only an imported network has one.
    module: Option<Arc<Module>>,
}

/// Two networks are equal if they compute alike, whatever module they were imported from.
impl PartialEq for Network {
    fn eq(&self, other: &Self) -> bool {
        let Self {
            shape,
            inputs,
            outputs,
            temperature,
            weights,
            protocol,
            tapes,
            padded_weights: _,
            prepared: _,
            module: _,
        } = self;
        *shape == other.shape
            && *inputs == other.inputs
            && *outputs == other.outputs
            && *temperature == other.temperature
            && *weights == other.weights
            && *protocol == other.protocol
            && *tapes == other.tapes
    }
}

impl Network {
    pub(crate) fn new(
        shape: Shape,
        inputs: Alphabet,
        outputs: Alphabet,
        temperature: f32,
        weights: Vec<f32>,
    ) -> Result<Self> {
        shape.check()?;
        ensure!(
            shape.positions == Positions::Offsets,
            "an acceptor or a controller has no position scheme"
        );
        for (what, alphabet, size) in [
            ("reads", &inputs, shape.symbols),
            ("writes", &outputs, shape.classes),
        ] {
            let names = alphabet.len();
            ensure!(
                names == size,
                "the network {what} {size} symbols, but {alphabet} has {names}"
            );
        }
        ensure!(
            (1e-6..=1e6).contains(&temperature),
            "the temperature {temperature} is out of range"
        );
        assert_eq!(weights.len(), shape.size());
        shape.check_finite(&weights)?;
        Ok(Self {
            padded_weights: (shape.cell == Cell::SecondOrder)
                .then(|| Arc::new(PaddedWeights::new(&shape, &weights))),
            prepared: Prepared::default(),
            shape,
            inputs,
            outputs,
            temperature,
            weights,
            protocol: None,
            tapes: None,
            module: None,
        })
    }

    /// Sets the protocol, which a controller must have and no other network may.
    pub(crate) fn with_protocol(self, protocol: Option<&Machine>) -> Result<Self> {
        ensure!(
            self.shape.controller == protocol.is_some(),
            "a controller has a protocol, and nothing else does"
        );
        let fits = |protocol: &Machine| {
            protocol.kind() == Kind::Dfa && *protocol.alphabet() == self.inputs
        };
        ensure!(
            protocol.is_none_or(fits),
            "the protocol is not a DFA over the network's alphabet"
        );
        Ok(Self {
            protocol: protocol.cloned(),
            ..self
        })
    }

    pub(crate) fn protocol(&self) -> Option<&Machine> {
        self.protocol.as_ref()
    }

    /// Sets a controller's tapes. Its symbols must be their observations.
    pub(crate) fn with_tapes(self, tapes: Option<&Arc<Tapes>>) -> Self {
        Self {
            tapes: tapes.cloned(),
            ..self
        }
    }

    pub(crate) fn tapes(&self) -> Option<&Arc<Tapes>> {
        self.tapes.as_ref()
    }

    /// The kind of machine that the network acts as.
    pub(crate) fn kind(&self) -> Kind {
        if self.shape.controller {
            Kind::Mealy
        } else if self.outputs == Alphabet::binary() {
            Kind::Dfa
        } else {
            Kind::Moore
        }
    }

    /// Panics unless the network is second-order.
    pub(crate) fn padded_weights(&self) -> &PaddedWeights {
        self.padded_weights
            .as_ref()
            .expect("a second-order network")
    }

    /// The input symbols.
    pub fn alphabet(&self) -> &Alphabet {
        &self.inputs
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The answers that it can give.
    pub fn outputs(&self) -> &Alphabet {
        &self.outputs
    }

    pub(crate) fn temperature(&self) -> f32 {
        self.temperature
    }

    pub(crate) fn with_temperature(&self, temperature: f32) -> Self {
        Self {
            temperature,
            ..self.clone()
        }
    }

    pub(crate) fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// One tensor, row by row; empty if this network does not have it.
    pub(crate) fn part(&self, part: Part) -> &[f32] {
        &self.weights[self.shape.range(part)]
    }
}
