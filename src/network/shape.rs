//! A network's dimensions, and where each tensor lies in its packed weights.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Part;
use super::cell::{Cell, Family, HEAD_SIZE};
use super::head::{HeadLayers, LanguageModel};
use super::recurrent::by_word::padded;
use super::transformer::HEADS;
use super::transformer::positions::{DEBERTA_SPAN, Positions, T5_BUCKETS, t5_buckets};
use crate::error::{Result, ensure, ensure_limit};

const MAX_WEIGHTS: usize = 250_000_000;
/// The limit on all of a second-order cell's per-symbol matrices together. Training holds two
/// copies of them.
const MAX_CELL_NUMBERS: usize = 100_000_000;
const MAX_UNITS: usize = 4096;
const MAX_SYMBOLS: usize = 65_536;
const MAX_LAYERS: usize = 16;
const MAX_DELTA_STEPS: usize = 16;
const MAX_PLACES: usize = 1 << 17;
/// A linear recurrence's readout is half as wide as it, but has a unit for each class, and at least
/// this many.
const LEAST_READOUT: usize = 32;
/// A Transformer runs one word at a time, which makes a multiplication this many times as slow.
const TRANSFORMER_COST: usize = 16;
/// With no window, all offsets from this one on share a bias.
const FARTHEST_OFFSET: usize = 15;

/// A larger network's checkpoint would pass the limit on a file, and could not be opened again.
pub(crate) fn check_weights(count: usize) -> Result<()> {
    ensure_limit!(
        count <= MAX_WEIGHTS,
        "a network that is saved has at most {MAX_WEIGHTS} weights, not {count}"
    );
    Ok(())
}

/// A network's architecture and dimensions. Its fields are stored in checkpoints by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) cell: Cell,
    /// The size of the input alphabet.
    pub(crate) symbols: usize,
    /// Zero for one-hot input.
    pub(crate) embedding: usize,
    pub(crate) hidden: usize,
    pub(crate) layers: usize,
    pub(crate) peepholes: bool,
    /// Zero unless the network is state-regularized.
    pub(crate) centroids: usize,
    /// The size of the output alphabet.
    pub(crate) classes: usize,
    /// Whether the outputs are actions. A recurrent controller's head reads the cell's output
    /// before it is mixed, so that the centroids need hold only what must be remembered.
    #[serde(default)]
    pub(crate) controller: bool,
    /// How many positions a Transformer attends to, its own included; zero for all.
    #[serde(default)]
    pub(crate) window: usize,
    /// Whether a Transformer passes a vector from each position to the next.
    #[serde(default)]
    pub(crate) carries: bool,
    #[serde(default)]
    pub(crate) positions: Positions,
    /// The rows in a table of positions, if the scheme has one.
    #[serde(default)]
    pub(crate) places: usize,
    /// The matrices from which a second-order cell makes each symbol's.
    #[serde(default)]
    pub(crate) bases: usize,
    /// The delta rule's updates for each symbol; zero in any other cell.
    #[serde(default)]
    pub(crate) delta_steps: usize,
    /// Whether the eigenvalues of a linear recurrence's step reach down to −1, and not only to 0.
    #[serde(default)]
    pub(crate) negative_eigenvalues: bool,
    /// The ReLU units that follow each linear recurrence; zero in any other cell.
    #[serde(default)]
    pub(crate) readout: usize,
    /// Whether an LSTM's cell state starts as [`Part::StartMemory`], copied exactly, and not as
    /// zero. A linear recurrence always has that part.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) start_memory: bool,
    /// The head's layers before its last. The first reads the top layer's hidden vector.
    #[serde(default, skip_serializing_if = "HeadLayers::is_empty")]
    pub(crate) head: HeadLayers,
    /// Present if the head predicts the next token. There are then two classes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) language_model: Option<LanguageModel>,
    /// Rows of the head for auxiliary targets. They follow the classes, and only training has them.
    #[serde(skip)]
    pub(crate) hints: usize,
}

impl Shape {
    pub(crate) fn single_layer(cell: Cell, symbols: usize, hidden: usize, classes: usize) -> Self {
        Self {
            cell,
            symbols,
            embedding: 0,
            hidden,
            layers: 1,
            peepholes: false,
            centroids: 0,
            classes,
            controller: false,
            window: 0,
            carries: false,
            positions: Positions::default(),
            places: 0,
            bases: 0,
            delta_steps: 0,
            negative_eigenvalues: false,
            readout: match cell.is_linear() {
                true => (hidden / 2).max(classes).clamp(LEAST_READOUT, MAX_UNITS),
                false => 0,
            },
            start_memory: false,
            head: HeadLayers::default(),
            language_model: None,
            hints: 0,
        }
    }

    /// Refuses a shape that passes a limit, or whose fields do not go together.
    pub(crate) fn check(&self) -> Result<()> {
        let is_second_order = self.cell == Cell::SecondOrder;
        let is_linear = self.cell.is_linear();
        let only_if = |is_present, most| if is_present { 1..=most } else { 0..=0 };
        let bases = only_if(is_second_order, MAX_UNITS);
        let delta_steps = only_if(self.cell == Cell::Delta, MAX_DELTA_STEPS);
        let places = usize::from(self.positions.has_table())..=MAX_PLACES;
        let head = self.head.iter();
        let head = head.map(|layer| ("units in a layer of its head", layer.units, 1..=MAX_UNITS));
        let tokens = self.language_model;
        let tokens = tokens.map(|model| ("tokens", model.tokens, 1..=MAX_SYMBOLS));
        let counts = [
            ("hidden units", self.hidden, 1..=MAX_UNITS),
            ("centroids", self.centroids, 0..=MAX_UNITS),
            ("embedding units", self.embedding, 0..=MAX_UNITS),
            ("bases", self.bases, bases),
            ("delta steps", self.delta_steps, delta_steps),
            ("readout units", self.readout, only_if(is_linear, MAX_UNITS)),
            ("layers", self.layers, 1..=MAX_LAYERS),
            ("positions in its window", self.window, 0..=MAX_UNITS),
            ("positions in its table", self.places, places),
            ("input symbols", self.symbols, 1..=MAX_SYMBOLS),
            ("output symbols", self.classes, 1..=MAX_SYMBOLS),
        ];
        for (what, count, allowed) in counts.into_iter().chain(head).chain(tokens) {
            let (min, max) = allowed.into_inner();
            let problem = format_args!("a network has {min} to {max} {what}, not {count}");
            ensure!(count >= min, "{problem}");
            ensure_limit!(count <= max, "{problem}");
        }
        check_weights(self.size())?;
        ensure!(
            !self.peepholes || self.cell == Cell::Lstm,
            "only an LSTM has peepholes"
        );
        ensure!(
            !self.start_memory || self.cell == Cell::Lstm,
            "only an LSTM has a cell state"
        );
        ensure!(
            !self.is_extended() || self.is_importable(),
            "only PyTorch's recurrent networks have a deep head, a first cell state or a threshold"
        );
        if let Some(model) = self.language_model {
            ensure!(self.classes == 2, "a language model accepts or rejects");
            model.check(self.symbols)?;
        }
        ensure!(
            is_linear || !self.negative_eigenvalues,
            "only a linear recurrence has a range of eigenvalues"
        );
        ensure!(
            !is_linear || (self.centroids == 0 && self.embedding == 0),
            "a linear recurrence has no centroids and no embedding"
        );
        ensure!(
            self.cell != Cell::Delta || self.hidden.is_multiple_of(HEAD_SIZE),
            "the delta rule has heads of {HEAD_SIZE} units, so its width is a multiple of that, not {}",
            self.hidden
        );
        if is_second_order {
            ensure!(
                self.layers == 1 && self.embedding == 0,
                "a second-order network has one layer and no embedding"
            );
            ensure_limit!(
                self.symbols * self.hidden * padded(self.hidden) <= MAX_CELL_NUMBERS,
                "{} symbols, each with a matrix of {1} × {1}, \
                 pass the limit of {MAX_CELL_NUMBERS} numbers",
                self.symbols,
                self.hidden
            );
        }
        if self.cell.is_transformer() {
            ensure!(
                self.hidden.is_multiple_of(HEADS),
                "a Transformer's width is a multiple of its {HEADS} heads, not {}",
                self.hidden
            );
            ensure!(
                self.carries || self.centroids == 0,
                "a Transformer with centroids carries their mixture"
            );
            ensure!(
                self.positions != Positions::Rotary || self.hidden.is_multiple_of(2 * HEADS),
                "with rotary positions the width is a multiple of {}, not {}",
                2 * HEADS,
                self.hidden
            );
            return Ok(());
        }
        ensure!(
            self.window == 0 && !self.carries,
            "only a Transformer has a window"
        );
        ensure!(
            self.layers == 1 || (self.centroids == 0 && !self.peepholes),
            "only a single layer has centroids or peepholes"
        );
        Ok(())
    }

    /// The name that `--arch` gives this kind of network.
    pub(crate) fn architecture(&self) -> String {
        let cell = self.cell.name();
        format!("{}{cell}", if self.centroids > 0 { "sr-" } else { "" })
    }

    /// Whether PyTorch's own recurrent modules can make this network.
    pub(super) fn is_importable(&self) -> bool {
        let is_first_order = self.cell.first_order().is_some();
        is_first_order && self.centroids == 0 && !self.peepholes && !self.controller
    }

    /// Whether it has a first cell state, a head of several layers or a language model's head,
    /// which only an imported network has.
    pub(crate) fn is_extended(&self) -> bool {
        self.start_memory || !self.head.is_empty() || self.language_model.is_some()
    }

    /// The rows of the head's last layer.
    pub(crate) fn head_rows(&self) -> usize {
        let logits = self.language_model.map(|model| model.tokens);
        logits.unwrap_or(self.classes) + self.hints
    }

    /// The size of what a layer of the head reads. The last layer's number is `head.len()`.
    pub(crate) fn head_input(&self, layer: usize) -> usize {
        let top = match self.cell.is_linear() {
            true => self.readout,
            false => self.hidden,
        };
        let below = self.head.iter().take(layer).last();
        below.map_or(top, |below| below.units)
    }

    /// The shape and the weights that are left when the head's rows for hints are dropped.
    pub(crate) fn without_hints(&self, weights: &[f32]) -> (Self, Vec<f32>) {
        let shape = Self { hints: 0, ..*self };
        let kept = |(part, _)| &weights[self.range(part)][..shape.range(part).len()];
        (shape, shape.parts().map(kept).collect::<Vec<_>>().concat())
    }

    /// The rows of all of one layer's gates.
    pub(crate) fn gate_rows(&self) -> usize {
        self.cell.gate_rows(self.hidden, self.delta_steps)
    }

    /// A GRU keeps the input's share of its candidate apart, in this many rows before the gates.
    pub(crate) fn input_only_rows(&self) -> usize {
        usize::from(self.cell.has_bypass()) * self.hidden
    }

    /// The rows that a cell's kernel takes.
    pub(crate) fn cell_rows(&self) -> usize {
        self.input_only_rows() + self.gate_rows()
    }

    /// The cell row to which a row of the input weights adds.
    pub(crate) fn input_row(&self, row: usize) -> usize {
        (self.input_only_rows() + row) % self.gate_rows()
    }

    /// Whether any proof method applies. A Transformer needs a finite receptive field, and the
    /// checker does not follow a language model.
    pub(crate) fn is_provable(&self) -> bool {
        let is_unbounded = self.cell.is_transformer() && (self.window == 0 || self.carries);
        self.cell.is_provable() && !is_unbounded && self.language_model.is_none()
    }

    /// How many offsets have a bias of their own.
    pub(crate) fn offsets(&self) -> usize {
        if self.window == 0 {
            FARTHEST_OFFSET + 1
        } else {
            self.window
        }
    }

    /// The tensor, head × column, that holds a bias for each offset in this layer.
    pub(crate) fn biases(&self, layer: usize) -> Option<Part> {
        match self.positions {
            Positions::Offsets => Some(Part::Offsets(layer)),
            Positions::T5 => Some(Part::Buckets),
            _ => None,
        }
    }

    /// Each offset's column in that tensor. Those farther than the last share its column.
    pub(crate) fn bias_columns(&self) -> Vec<usize> {
        match self.positions {
            Positions::T5 => t5_buckets(),
            _ => (0..self.offsets()).collect(),
        }
    }

    /// The size of one layer's cell state, which in a linear recurrence is all of its state.
    pub(crate) fn memory(&self) -> usize {
        self.cell.memory_per_unit() * self.hidden
    }

    pub(crate) fn input_width(&self, layer: usize) -> usize {
        match (layer, self.embedding) {
            (0, 0) => self.symbols,
            (0, width) => width,
            _ => self.hidden,
        }
    }

    /// The tensors present, with their dimensions. Centroids come last, so that they can be
    /// appended.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (Part, Vec<usize>)> {
        self.slots()
            .filter(|(_, rows, _)| *rows > 0)
            .map(|(part, rows, columns)| (part, std::iter::once(rows).chain(columns).collect()))
    }

    pub(crate) fn dimensions(&self, wanted: Part) -> Vec<usize> {
        let found = self.parts().find(|(part, _)| *part == wanted);
        found.expect("a part that is present").1
    }

    /// Where a tensor lies in the packed weights. It is empty if the tensor is absent.
    pub(crate) fn range(&self, wanted: Part) -> Range<usize> {
        let mut start = 0;
        let found = self.slots().find_map(|(part, rows, columns)| {
            let range = start..start + rows * columns.unwrap_or(1);
            start = range.end;
            (part == wanted).then_some(range)
        });
        found.expect("a part of this kind of network")
    }

    /// Refuses weights that would make every answer meaningless.
    pub(crate) fn check_finite(&self, weights: &[f32]) -> Result<()> {
        for (part, _) in self.parts() {
            let finite = weights[self.range(part)]
                .iter()
                .all(|weight| weight.is_finite());
            ensure!(finite, "the tensor {part} holds NaN or infinity");
        }
        Ok(())
    }

    /// The number of weights.
    pub(crate) fn size(&self) -> usize {
        self.range(Part::Centroids).end
    }

    /// The time that one symbol of one word takes in inference, counted in multiplications.
    pub(crate) fn step_cost(&self) -> usize {
        match self.cell.family() {
            Family::FirstOrder(_) | Family::SecondOrder => self.size(),
            // Each delta step takes two products with the state, and the query one.
            Family::Linear(_) => {
                self.size() + self.layers * self.memory() * (2 * self.delta_steps + 1)
            }
            Family::Transformer => TRANSFORMER_COST * self.size(),
        }
    }

    /// About how many numbers training keeps of a word of `length` symbols, for the backward pass.
    pub(crate) fn activations(&self, length: usize) -> usize {
        let in_a_layer = match self.cell.family() {
            Family::FirstOrder(_) | Family::SecondOrder => 0,
            Family::Linear(_) => self.gate_rows() + self.memory() + 2 * self.readout,
            Family::Transformer => 60 * self.hidden + 60 * length,
        };
        (7 * self.hidden + self.centroids + self.symbols + self.layers * in_a_layer) * length
    }

    /// Every tensor that this kind of network could have, with its rows and columns.
    fn slots(&self) -> impl Iterator<Item = (Part, usize, Option<usize>)> {
        let rows = self.gate_rows();
        let width = self.hidden;
        let hidden = Some(self.hidden);
        let (nonlinear_layers, linear_layers, blocks) = match self.cell.family() {
            Family::FirstOrder(_) | Family::SecondOrder => (self.layers, 0, 0),
            Family::Linear(_) => (0, self.layers, 0),
            Family::Transformer => (0, 0, self.layers),
        };
        let only = |scheme, rows| if self.positions == scheme { rows } else { 0 };
        let offsets = only(Positions::Offsets, HEADS);
        let relative = only(Positions::Deberta, 2);
        let embedding = match (blocks > 0, self.embedding) {
            // The symbols, the mark that begins a word, and a controller's actions.
            (true, _) => (
                Part::Embedding,
                self.symbols + 1 + usize::from(self.controller) * self.classes,
                hidden,
            ),
            (false, 0) => (Part::Embedding, 0, None),
            (false, columns) => (Part::Embedding, self.symbols, Some(columns)),
        };
        let cells = (0..nonlinear_layers).flat_map(move |layer| {
            [
                (
                    Part::InputWeight(layer),
                    rows,
                    Some(self.input_width(layer)),
                ),
                (Part::HiddenWeight(layer), rows, hidden),
                (Part::InputBias(layer), rows, None),
                (Part::HiddenBias(layer), rows, None),
            ]
        });
        let recurrences = (0..linear_layers).flat_map(move |layer| {
            [
                (Part::SymbolGates(layer), rows, Some(self.symbols + 1)),
                (
                    Part::InputGates(layer),
                    layer.min(1) * rows,
                    Some(self.readout),
                ),
                (Part::Readout(layer), self.readout, hidden),
                (Part::ReadoutBias(layer), self.readout, None),
            ]
        });
        let blocks = (0..blocks).flat_map(move |layer| {
            [
                (Part::Qkv(layer), 3 * width, hidden),
                (Part::Offsets(layer), offsets, Some(self.offsets())),
                (Part::RelativeQk(layer), relative * width, hidden),
                (Part::Project(layer), width, hidden),
                (Part::Expand(layer), 4 * width, hidden),
                (Part::ExpandBias(layer), 4 * width, None),
                (Part::Contract(layer), width, Some(4 * width)),
            ]
        });
        let head_layers = self.head.iter().enumerate().flat_map(|(index, layer)| {
            let columns = Some(self.head_input(index));
            [
                (Part::HeadLayerWeight(index), layer.units, columns),
                (Part::HeadLayerBias(index), layer.units, None),
            ]
        });
        let head_input = Some(self.head_input(self.head.len()));
        let start_memories = if self.start_memory {
            self.layers
        } else {
            linear_layers
        };
        std::iter::once(embedding)
            .chain(cells)
            .chain(recurrences)
            .chain(blocks)
            .chain([
                (Part::Places, self.places, hidden),
                (Part::Buckets, only(Positions::T5, HEADS), Some(T5_BUCKETS)),
                (Part::Relative, relative * DEBERTA_SPAN, hidden),
                (Part::Peepholes, if self.peepholes { 3 } else { 0 }, hidden),
                (Part::Bases, self.bases * width, hidden),
                (
                    Part::Coefficients,
                    self.bases.min(1) * self.symbols,
                    Some(self.bases),
                ),
                (Part::Start, nonlinear_layers, hidden),
                (Part::Carry, if self.carries { width } else { 0 }, hidden),
                (Part::HeadWeight, self.head_rows(), head_input),
                (Part::HeadBias, self.head_rows(), None),
            ])
            .chain(head_layers)
            .chain([
                (Part::StartMemory, start_memories, Some(self.memory())),
                (Part::Centroids, self.centroids, hidden),
            ])
    }
}
