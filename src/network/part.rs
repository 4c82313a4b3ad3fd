//! The tensors that a network may have, and their names in a file.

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
    /// The matrices that a second-order cell combines, one below the other.
    Bases,
    /// Each symbol's factor for each of a second-order cell's bases.
    Coefficients,
    /// What each symbol, and then the mark that begins a word, adds to a linear recurrence's gates.
    SymbolGates(usize),
    /// What the readout of the layer below adds to those gates.
    InputGates(usize),
    /// The ReLU layer that follows a linear recurrence.
    Readout(usize),
    ReadoutBias(usize),
    /// Each layer's hidden vector before any symbol is read.
    Start,
    /// Each layer's cell state before any symbol is read, where that is not zero.
    StartMemory,
    /// A learned vector for each position.
    Places,
    /// Each head's bias for each of T5's buckets.
    Buckets,
    /// DeBERTa's vector for each offset.
    Relative,
    /// The projection of DeBERTa's vectors to queries and keys.
    RelativeQk(usize),
    /// The projection to queries, keys and values.
    Qkv(usize),
    /// Each head's bias for each offset between query and key.
    Offsets(usize),
    /// The projection of attention's output.
    Project(usize),
    /// The first layer of a block's feed-forward network.
    Expand(usize),
    ExpandBias(usize),
    /// The second layer of a block's feed-forward network.
    Contract(usize),
    /// What makes the vector that a Transformer carries to the next position.
    Carry,
    /// A layer of the head before its last.
    HeadLayerWeight(usize),
    HeadLayerBias(usize),
    /// The head's last layer, which gives the logits.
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
            Self::Bases => write!(f, "bases"),
            Self::Coefficients => write!(f, "coefficients"),
            Self::SymbolGates(layer) => write!(f, "layers.{layer}.symbols.weight"),
            Self::InputGates(layer) => write!(f, "layers.{layer}.below.weight"),
            Self::Readout(layer) => write!(f, "layers.{layer}.readout.weight"),
            Self::ReadoutBias(layer) => write!(f, "layers.{layer}.readout.bias"),
            Self::Start => write!(f, "start"),
            Self::StartMemory => write!(f, "start_memory"),
            Self::Places => write!(f, "positions.weight"),
            Self::Buckets => write!(f, "buckets"),
            Self::Relative => write!(f, "relative.weight"),
            Self::RelativeQk(layer) => write!(f, "blocks.{layer}.relative_qk.weight"),
            Self::Qkv(layer) => write!(f, "blocks.{layer}.qkv.weight"),
            Self::Offsets(layer) => write!(f, "blocks.{layer}.offsets"),
            Self::Project(layer) => write!(f, "blocks.{layer}.project.weight"),
            Self::Expand(layer) => write!(f, "blocks.{layer}.expand.weight"),
            Self::ExpandBias(layer) => write!(f, "blocks.{layer}.expand.bias"),
            Self::Contract(layer) => write!(f, "blocks.{layer}.contract.weight"),
            Self::Carry => write!(f, "carry.weight"),
            Self::HeadLayerWeight(layer) => write!(f, "head.layers.{layer}.weight"),
            Self::HeadLayerBias(layer) => write!(f, "head.layers.{layer}.bias"),
            Self::HeadWeight => write!(f, "head.weight"),
            Self::HeadBias => write!(f, "head.bias"),
            Self::Centroids => write!(f, "centroids"),
        }
    }
}
