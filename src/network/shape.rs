//! A network's dimensions, and where each tensor lies in its packed weights.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};

const MOST_UNITS: usize = 4096;
const MOST_SYMBOLS: usize = 65_536;
const MOST_LAYERS: usize = 16;

/// The recurrence, with PyTorch's equations and gate order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cell {
    Gru,
    Lstm,
    /// Elman's cell.
    Tanh,
    Relu,
}

impl Cell {
    pub(crate) fn gates(self) -> usize {
        match self {
            Self::Gru => 3,
            Self::Lstm => 4,
            Self::Tanh | Self::Relu => 1,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) cell: Cell,
    pub(crate) symbols: usize,
    /// Zero for one-hot input.
    pub(crate) embedding: usize,
    pub(crate) hidden: usize,
    pub(crate) layers: usize,
    pub(crate) peepholes: bool,
    /// Zero unless the network is state-regularized.
    pub(crate) centroids: usize,
    pub(crate) classes: usize,
}

/// A tensor. Those that belong to a layer hold its index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Embedding,
    InputWeight(usize),
    HiddenWeight(usize),
    InputBias(usize),
    HiddenBias(usize),
    /// The cell state's weight in the input, forget and output gates.
    Peepholes,
    Start,
    HeadWeight,
    HeadBias,
    Centroids,
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Embedding => write!(f, "embedding.weight"),
            Self::InputWeight(layer) => write!(f, "rnn.weight_ih_l{layer}"),
            Self::HiddenWeight(layer) => write!(f, "rnn.weight_hh_l{layer}"),
            Self::InputBias(layer) => write!(f, "rnn.bias_ih_l{layer}"),
            Self::HiddenBias(layer) => write!(f, "rnn.bias_hh_l{layer}"),
            Self::Peepholes => write!(f, "peepholes"),
            Self::Start => write!(f, "start"),
            Self::HeadWeight => write!(f, "head.weight"),
            Self::HeadBias => write!(f, "head.bias"),
            Self::Centroids => write!(f, "centroids"),
        }
    }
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
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (what, count, allowed) in [
            ("hidden units", self.hidden, 1..=MOST_UNITS),
            ("centroids", self.centroids, 0..=MOST_UNITS),
            ("embedding units", self.embedding, 0..=MOST_UNITS),
            ("layers", self.layers, 1..=MOST_LAYERS),
            ("input symbols", self.symbols, 1..=MOST_SYMBOLS),
            ("output symbols", self.classes, 1..=MOST_SYMBOLS),
        ] {
            let (least, most) = (allowed.start(), allowed.end());
            ensure!(
                allowed.contains(&count),
                "a network has {least} to {most} {what}, not {count}"
            );
        }
        ensure!(
            !self.peepholes || self.cell == Cell::Lstm,
            "only an LSTM has peepholes"
        );
        ensure!(
            self.layers == 1 || (self.centroids == 0 && !self.peepholes),
            "only a single layer has centroids or peepholes"
        );
        Ok(())
    }

    /// The name that `--arch` gives this kind of network.
    pub(crate) fn architecture(&self) -> String {
        let cell = match self.cell {
            Cell::Gru => "gru",
            Cell::Lstm => "lstm",
            Cell::Tanh | Cell::Relu => "rnn",
        };
        format!("{}{cell}", if self.centroids > 0 { "sr-" } else { "" })
    }

    pub(crate) fn gate_rows(&self) -> usize {
        self.cell.gates() * self.hidden
    }

    /// A GRU keeps the input's share of its candidate apart, in this many rows before the gates.
    pub(crate) fn input_only_rows(&self) -> usize {
        if self.cell == Cell::Gru {
            self.hidden
        } else {
            0
        }
    }

    /// The rows that a cell's kernel takes.
    pub(crate) fn cell_rows(&self) -> usize {
        self.input_only_rows() + self.gate_rows()
    }

    /// The cell row to which a row of the input weights adds.
    pub(crate) fn input_row(&self, row: usize) -> usize {
        (self.input_only_rows() + row) % self.gate_rows()
    }

    /// The size of one layer's cell state.
    pub(crate) fn memory(&self) -> usize {
        if self.cell == Cell::Lstm {
            self.hidden
        } else {
            0
        }
    }

    pub(crate) fn input_width(&self, layer: usize) -> usize {
        match (layer, self.embedding) {
            (0, 0) => self.symbols,
            (0, width) => width,
            _ => self.hidden,
        }
    }

    /// The tensors present, with their dimensions. Centroids come last, so that they can be appended.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (Part, Vec<usize>)> {
        self.slots()
            .filter(|(_, rows, _)| *rows > 0)
            .map(|(part, rows, columns)| (part, std::iter::once(rows).chain(columns).collect()))
    }

    pub(crate) fn range(&self, wanted: Part) -> Range<usize> {
        let mut start = 0;
        for (part, rows, columns) in self.slots() {
            let end = start + rows * columns.unwrap_or(1);
            if part == wanted {
                return start..end;
            }
            start = end;
        }
        unreachable!("{wanted} is past the last layer")
    }

    pub(crate) fn size(&self) -> usize {
        self.range(Part::Centroids).end
    }

    fn slots(&self) -> impl Iterator<Item = (Part, usize, Option<usize>)> {
        let (rows, hidden) = (self.gate_rows(), Some(self.hidden));
        let embedded = if self.embedding > 0 { self.symbols } else { 0 };
        let layers = (0..self.layers).flat_map(move |layer| {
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
        std::iter::once((Part::Embedding, embedded, Some(self.embedding)))
            .chain(layers)
            .chain([
                (Part::Peepholes, if self.peepholes { 3 } else { 0 }, hidden),
                (Part::Start, self.layers, hidden),
                (Part::HeadWeight, self.classes, hidden),
                (Part::HeadBias, self.classes, None),
                (Part::Centroids, self.centroids, hidden),
            ])
    }
}
