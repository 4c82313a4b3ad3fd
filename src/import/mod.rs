//! PyTorch's recurrent classifiers and language models, recognised by their tensors' names and
//! sizes.

mod layers;
mod recurrence;
pub(crate) mod state_dict;
mod tensors;
mod vocabulary;

use crate::choice::choices;
use crate::error::{Error, Result, ensure, error};
use crate::network::module::{Module, Role};
use crate::network::{Activation, Cell, HeadLayer, HeadLayers, Network, Part, Shape};
use crate::train::Model;
pub use layers::InputLayer;
use layers::{Wiring, WiringHints};
use recurrence::Recurrence;
pub use state_dict::StateDict;
use tensors::Tensors;
pub(crate) use vocabulary::Vocabulary;

choices! {
    /// The nonlinearity of an `nn.RNN`, which its weights do not show.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Nonlinearity {
        /// PyTorch's default
        Tanh = "tanh",
        /// The rectifier
        Relu = "relu",
    }
}

/// What the user says of a module, because its weights do not show it.
pub(crate) struct Import<'a> {
    pub(crate) vocabulary: Vocabulary<'a>,
    pub(crate) nonlinearity: Option<Nonlinearity>,
    pub(crate) input_layer: Option<InputLayer>,
    /// The names of the head's modules, separated by commas.
    pub(crate) head: Option<&'a str>,
    /// What follows each layer of the head but the last, or one for all.
    pub(crate) activations: &'a [Activation],
    /// What the hidden vector goes through before the head.
    pub(crate) pre_activation: Option<Activation>,
    /// The names of the tensors that hold the first hidden state.
    pub(crate) h0: &'a [String],
    /// The names of the tensors that hold an LSTM's first cell state.
    pub(crate) c0: &'a [String],
    /// The names of tensors that play no part.
    pub(crate) unused: &'a [String],
}

impl Import<'_> {
    /// With a warning for each thing that the shapes left open, and that a name was trusted for.
    pub(crate) fn model(&self, tensors: StateDict) -> Result<(Model, Vec<Error>)> {
        let mut doubts = Vec::new();
        let model = Model {
            network: self.assemble(Tensors::new(tensors), &mut doubts)?,
            training: None,
        };
        Ok((model, doubts))
    }

    fn assemble(&self, mut tensors: Tensors, doubts: &mut Vec<Error>) -> Result<Network> {
        let vocabulary = &self.vocabulary;
        for name in self.unused {
            tensors.place_any(name, Role::Unused)?;
        }
        let recurrence = Recurrence::place(&mut tensors)?;
        let start_memory = self.place_first_state(&mut tensors, &recurrence, doubts)?;
        let clues = WiringHints {
            input_layer: self.input_layer,
            head: self.head,
            is_head_deep: !self.activations.is_empty(),
            logits: vocabulary.classes.map(<[String]>::len),
            suits: &|indices| vocabulary.suits(indices),
        };
        let wiring = clues.wiring(&tensors, &recurrence, doubts)?;
        let (alphabet, symbols) = vocabulary.inputs(wiring.indices)?;
        let outputs = vocabulary.outputs(wiring.logits(), &symbols)?;
        let is_unnamed = vocabulary.classes.is_none() && vocabulary.threshold.is_none();
        if is_unnamed && wiring.logits() > 2 && wiring.logits() == wiring.indices {
            let doubt =
                error!("the head has a logit for each symbol, and they are taken for classes");
            doubts.push(doubt.with_help("pass --language-model, or name them with --classes"));
        }

        let cell = self.cell(recurrence.gates)?;
        let shape = Shape {
            layers: recurrence.layers,
            embedding: wiring.input.as_ref().map_or(0, |_| recurrence.width),
            start_memory,
            head: self.head_layers(&wiring, recurrence.hidden)?,
            language_model: outputs.language_model,
            ..Shape::single_layer(cell, symbols.len(), recurrence.hidden, outputs.names.len())
        };
        place_layers(&mut tensors, &wiring, &shape)?;
        let module = Module {
            tensors: tensors.placed,
            indices: wiring.indices,
            symbols,
            start_token: vocabulary.start_token,
            logits: outputs.logits,
        };
        Network::from_module(shape, alphabet, outputs.names, module)
    }

    fn cell(&self, gates: usize) -> Result<Cell> {
        match (gates, self.nonlinearity) {
            (1, Some(Nonlinearity::Tanh)) => Ok(Cell::Tanh),
            (1, Some(Nonlinearity::Relu)) => Ok(Cell::Relu),
            (1, None) => Err(error!(
                "this is an nn.RNN, whose weights do not show its nonlinearity"
            )
            .with_help("pass --nonlinearity tanh (PyTorch's default) or --nonlinearity relu")),
            (3, None) => Ok(Cell::Gru),
            (_, None) => Ok(Cell::Lstm),
            (_, Some(_)) => Err(error!(
                "this is a GRU or an LSTM, and only an nn.RNN takes --nonlinearity"
            )),
        }
    }

    /// Returns whether the cell state starts as anything but zero.
    fn place_first_state(
        &self,
        tensors: &mut Tensors,
        recurrence: &Recurrence,
        doubts: &mut Vec<Error>,
    ) -> Result<bool> {
        let [h0, c0] = if self.h0.is_empty() && self.c0.is_empty() {
            recurrence.guess_first_state(tensors, doubts)
        } else {
            [self.h0.to_vec(), self.c0.to_vec()]
        };
        ensure!(
            c0.is_empty() || recurrence.is_lstm(),
            "only an LSTM takes --c0"
        );
        let has_token = self.vocabulary.start_token.is_some();
        if self.vocabulary.threshold.is_some() && !has_token && h0.is_empty() {
            return Err(
                error!("this language model has nothing to predict the first symbol from")
                    .with_help("give the index that it reads first with --start-token"),
            );
        }
        recurrence.place_first_state(tensors, &h0, Part::Start, has_token)?;
        recurrence.place_first_state(tensors, &c0, Part::StartMemory, has_token)?;
        Ok(recurrence.is_lstm() && (has_token || !c0.is_empty()))
    }

    fn head_layers(&self, wiring: &Wiring, hidden: usize) -> Result<HeadLayers> {
        let inner = &wiring.head[..wiring.head.len() - 1];
        let given = self.activations.len();
        if given == 0 && !inner.is_empty() {
            return Err(error!(
                "the head has {} layers, and weights do not show what stands between them",
                wiring.head.len()
            )
            .with_help("pass --activation relu, tanh, sigmoid, gelu or identity"));
        }
        ensure!(
            given == 0 || !inner.is_empty(),
            "the head has one layer, so no --activation; one before it is a --pre-activation"
        );
        ensure!(
            given == 1 || given == inner.len(),
            "the head has {} layers, so it takes one --activation or {}, not {given}",
            wiring.head.len(),
            inner.len()
        );
        let before = self.pre_activation.map(|activation| (hidden, activation));
        let units = inner.iter().map(|layer| layer.rows);
        let between = units.zip(self.activations.iter().copied().cycle());
        let layers = before.into_iter().chain(between);
        Vec::from_iter(layers.map(|(units, activation)| HeadLayer { units, activation })).try_into()
    }
}

/// Places the tensors of the input layer and of the head.
fn place_layers(tensors: &mut Tensors, wiring: &Wiring, shape: &Shape) -> Result<()> {
    let (last, inner) = wiring.head.split_last().expect("a head has a layer");
    let logits = |part: Part| Role::Logits {
        part: part.to_string(),
    };
    let mut roles = vec![(last, logits(Part::HeadWeight), logits(Part::HeadBias))];
    for (index, layer) in (shape.head.len() - inner.len()..).zip(inner) {
        let weight = Role::copied(Part::HeadLayerWeight(index));
        roles.push((layer, weight, Role::copied(Part::HeadLayerBias(index))));
    }
    match &wiring.input {
        Some((InputLayer::Embedding, layer)) => roles.push((layer, Role::Embedding, Role::Unused)),
        Some((InputLayer::Linear, layer)) => {
            roles.push((layer, Role::LinearWeight, Role::LinearBias))
        }
        None => {
            let first = Role::copied(Part::InputWeight(0));
            for tensor in tensors.placed.iter_mut().filter(|it| it.role == first) {
                tensor.role = Role::OneHot;
            }
        }
    }
    for (layer, weight, bias) in roles {
        tensors.place_any(&format!("{}weight", layer.prefix), weight)?;
        tensors.place_bias(&format!("{}bias", layer.prefix), layer.rows, bias)?;
    }
    fix_tied(tensors, &logits(Part::HeadWeight));
    Ok(())
}

/// An embedding that equals the head is one tensor under two names, which cannot take two values.
fn fix_tied(tensors: &mut Tensors, head: &Role) {
    let mut pair = tensors.placed.iter_mut();
    let mut next = || pair.find(|it| it.role == *head || it.role == Role::Embedding);
    if let (Some(one), Some(other)) = (next(), next())
        && one.values == other.values
    {
        one.is_fixed = true;
        other.is_fixed = true;
    }
}
