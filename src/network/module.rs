//! The PyTorch module that a network was imported from, and where each of its numbers went.
//!
//! An imported network's weights are always made from the module's tensors, by [`Module::packed`].
//! New weights are first written into those tensors, so the two cannot come apart.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Part, Shape};
use crate::error::{Result, ensure, error};

/// A module's tensors, and the meaning of its indices.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Module {
    pub(crate) tensors: Vec<ModuleTensor>,
    /// How many indices it reads, padding and the like included.
    pub(crate) indices: usize,
    /// The index of each of our symbols.
    pub(crate) symbols: Vec<usize>,
    /// The index that it reads before each word.
    pub(crate) start_token: Option<usize>,
    /// For each row of our head, the module's. A lone logit has none for our first row, which is
    /// zero.
    pub(crate) logits: Vec<Option<usize>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModuleTensor {
    pub(crate) name: String,
    pub(crate) dimensions: Vec<usize>,
    pub(crate) role: Role,
    /// Whether new weights leave it as it is: it is tied to another tensor, or it is the state
    /// before a start token.
    pub(crate) is_fixed: bool,
    #[serde(skip)]
    pub(crate) values: Vec<f32>,
}

/// How a module's tensor lies in ours. A `part` is the name of a [`Part`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    /// Its values lie unchanged in `part`, from `offset` on.
    Copied {
        part: String,
        offset: usize,
    },
    /// A row for each index.
    Embedding,
    /// The first layer's input weights, with a column for each index.
    OneHot,
    /// A linear layer on one-hot input, whose columns plus its bias are our embedding.
    LinearWeight,
    LinearBias,
    /// A row for each logit.
    Logits {
        part: String,
    },
    /// The module does not compute with it.
    Unused,
}

impl Role {
    pub(crate) fn copied(part: Part) -> Self {
        Self::Copied {
            part: part.to_string(),
            offset: 0,
        }
    }
}

impl ModuleTensor {
    pub(super) fn size(&self) -> usize {
        let dimensions = self.dimensions.iter();
        dimensions.fold(1, |size, &n| size.saturating_mul(n))
    }
}

/// Where the part called `name` lies in the packed weights; empty if there is none.
fn range(shape: &Shape, name: &str) -> Range<usize> {
    let found = shape.parts().find(|(part, _)| part.to_string() == name);
    found.map_or(0..0, |(part, _)| shape.range(part))
}

impl Module {
    /// Refuses a module that does not fit `shape`. All other methods rely on it.
    pub(super) fn check(&self, shape: &Shape) -> Result<()> {
        let mut read = self.symbols.iter().chain(&self.start_token);
        let logits = self.logit_count();
        ensure!(
            shape.is_importable()
                && self.symbols.len() == shape.symbols
                && read.all(|&index| index < self.indices)
                && self.logits.len() == shape.head_rows()
                && self.logits.iter().flatten().all(|&row| row < logits),
            "the record of the PyTorch module does not fit the network"
        );
        let fits = |tensor: &ModuleTensor| {
            let size = tensor.size();
            let has_per_index = |width| self.indices.checked_mul(width) == Some(size) && size > 0;
            match &tensor.role {
                Role::Copied { part, offset } => {
                    offset.saturating_add(size) <= range(shape, part).len()
                }
                Role::Embedding | Role::LinearWeight => has_per_index(shape.embedding),
                Role::OneHot => shape.embedding == 0 && has_per_index(shape.gate_rows()),
                Role::LinearBias => size == shape.embedding,
                Role::Logits { part } => {
                    size == range(shape, part).len() / shape.head_rows() * logits
                }
                Role::Unused => true,
            }
        };
        match self.tensors.iter().find(|tensor| !fits(tensor)) {
            Some(tensor) => Err(error!("the tensor {} does not fit", tensor.name)),
            None => Ok(()),
        }
    }

    pub(super) fn logit_count(&self) -> usize {
        self.logits.iter().flatten().count()
    }

    /// For each number of `tensor` that has a place in the packed weights: that place, and its index.
    fn places(&self, shape: &Shape, tensor: &ModuleTensor) -> Vec<(usize, usize)> {
        let width = shape.embedding;
        let embedding = shape.range(Part::Embedding);
        let placed = |range: Range<usize>, index: &dyn Fn(usize) -> Option<usize>| {
            let places = range.enumerate();
            Vec::from_iter(places.filter_map(|(at, packed)| Some((packed, index(at)?))))
        };
        match &tensor.role {
            Role::Copied { part, offset } => {
                let start = range(shape, part).start + offset;
                placed(start..start + tensor.size(), &Some)
            }
            Role::Embedding => placed(embedding, &|at| {
                Some(self.symbols[at / width] * width + at % width)
            }),
            Role::LinearWeight => placed(embedding, &|at| {
                Some(at % width * self.indices + self.symbols[at / width])
            }),
            Role::OneHot => placed(shape.range(Part::InputWeight(0)), &|at| {
                Some(at / shape.symbols * self.indices + self.symbols[at % shape.symbols])
            }),
            Role::Logits { part } => {
                let range = range(shape, part);
                let width = range.len() / shape.head_rows();
                let size = width * shape.head_rows();
                placed(range.start..range.start + size, &|at| {
                    Some(self.logits[at / width]? * width + at % width)
                })
            }
            Role::LinearBias | Role::Unused => Vec::new(),
        }
    }

    /// What the module adds to the packed weight at `place`, if that is in the embedding.
    fn input_bias(&self, shape: &Shape, place: usize) -> Option<f32> {
        let bias = self.tensors.iter().find(|it| it.role == Role::LinearBias)?;
        let embedding = shape.range(Part::Embedding);
        Some(bias.values[(place - embedding.start) % shape.embedding])
    }

    /// Our weights, before any start token is read. What the module lacks is zero.
    pub(super) fn packed(&self, shape: &Shape) -> Vec<f32> {
        let mut weights = vec![0.0; shape.size()];
        if !shape.head.is_empty() {
            // An activation on the hidden vector itself is a layer whose matrix is the identity.
            // Any other first layer overwrites this.
            let first = &mut weights[shape.range(Part::HeadLayerWeight(0))];
            for weight in first.iter_mut().step_by(shape.hidden + 1) {
                *weight = 1.0;
            }
        }
        for tensor in &self.tensors {
            for (packed, index) in self.places(shape, tensor) {
                weights[packed] = tensor.values[index];
                if tensor.role == Role::LinearWeight {
                    weights[packed] += self.input_bias(shape, packed).unwrap_or(0.0);
                }
            }
        }
        weights
    }

    /// For each packed weight, whether the module can take a new value for it.
    #[cfg(test)]
    pub(super) fn trainable(&self, shape: &Shape) -> Vec<bool> {
        let mut trainable = vec![false; shape.size()];
        for tensor in self.tensors.iter().filter(|tensor| !tensor.is_fixed) {
            for (packed, _) in self.places(shape, tensor) {
                trainable[packed] = true;
            }
        }
        trainable
    }

    /// The module with each trainable weight that differs between `old` and `new` written into it.
    pub(super) fn updated(&self, shape: &Shape, old: &[f32], new: &[f32]) -> Self {
        let mut module = self.clone();
        for tensor in module.tensors.iter_mut().filter(|tensor| !tensor.is_fixed) {
            for (packed, index) in self.places(shape, tensor) {
                if new[packed] == old[packed] {
                    continue;
                }
                tensor.values[index] = new[packed];
                if tensor.role == Role::LinearWeight {
                    tensor.values[index] -= self.input_bias(shape, packed).unwrap_or(0.0);
                }
            }
        }
        module
    }

    /// Whether the packed weights hold all of `tensor` as it is, so that a file need not.
    pub(super) fn is_packed(&self, shape: &Shape, tensor: &ModuleTensor) -> bool {
        let is_altered = tensor.is_fixed || tensor.role == Role::LinearWeight;
        !is_altered && self.places(shape, tensor).len() == tensor.size()
    }

    /// The values of a tensor that [`Self::is_packed`].
    pub(super) fn unpack(&self, shape: &Shape, tensor: &ModuleTensor, weights: &[f32]) -> Vec<f32> {
        let mut values = vec![0.0; tensor.size()];
        for (packed, index) in self.places(shape, tensor) {
            values[index] = weights[packed];
        }
        values
    }
}
