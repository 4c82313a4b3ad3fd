//! A network that stays in step with the PyTorch module that it was imported from.

use std::sync::Arc;

use super::module::Module;
use super::{Network, Part, Runner, Shape};
use crate::error::{Result, error};
use crate::word::{Alphabet, Word};

impl Network {
    /// The network that computes what `module` does.
    ///
    /// A start token is folded: our runner reads it once, in `f32`, and the state that it reaches
    /// is stored as [`Part::Start`] and [`Part::StartMemory`]. No later code need know of it.
    pub(crate) fn from_module(
        shape: Shape,
        inputs: Alphabet,
        outputs: Alphabet,
        module: Module,
    ) -> Result<Self> {
        shape.check()?;
        module.check(&shape)?;
        let mut network = Self::new(shape, inputs, outputs, 1.0, module.packed(&shape))?;
        if let Some(token) = module.start_token {
            let reads_only_the_token = Module {
                symbols: vec![token; shape.symbols],
                ..module.clone()
            };
            let before = network.undying(reads_only_the_token.packed(&shape));
            let mut runner = Runner::new(&before, 1);
            runner.step(&[0]);
            let state = runner.point(0).state;
            let (hidden, memory) = state.split_at(shape.layers * shape.hidden);
            network.weights[shape.range(Part::Start)].copy_from_slice(hidden);
            let memories = &mut network.weights[shape.range(Part::StartMemory)];
            memories.copy_from_slice(&memory[..memories.len()]);
            shape.check_finite(&network.weights)?;
        }
        network.module = Some(Arc::new(module));
        Ok(network)
    }

    /// A copy of the network with other weights, packed as [`Self::weights`] are.
    ///
    /// An imported network stays one that its module can hold, so the result's weights may not be
    /// quite those given: one that is not trainable keeps its value, and a start
    /// token is folded again, which moves the first state. So judge the result, and go on training
    /// from its weights. The cost is a few passes over the weights.
    pub(crate) fn with_weights(&self, weights: Vec<f32>) -> Result<Self> {
        let (inputs, outputs) = (self.inputs.clone(), self.outputs.clone());
        let Some(module) = &self.module else {
            let network = Self::new(self.shape, inputs, outputs, self.temperature, weights)?;
            return (network.with_tapes(self.tapes())).with_protocol(self.protocol());
        };
        assert_eq!(weights.len(), self.weights.len());
        let module = module.updated(&self.shape, &self.weights, &weights);
        Self::from_module(self.shape, inputs, outputs, module)
    }

    /// For each of [`Self::weights`], whether training may change it.
    ///
    /// All may, unless the network was imported. Then those that its module lacks may not: an
    /// absent bias, the zero row beside a lone logit, a first state that is zero or comes from a
    /// start token. Nor may an embedding and a head that are one tensor.
    #[cfg(test)]
    pub(crate) fn trainable(&self) -> Vec<bool> {
        match &self.module {
            Some(module) => module.trainable(&self.shape),
            None => vec![true; self.weights.len()],
        }
    }

    /// The logits after each word, as the module that this network was imported from orders them.
    ///
    /// Two different networks can agree on every answer that is sampled. Compare these with the
    /// module's own to be sure that it was read rightly.
    pub fn module_logits(&self, words: &[Word]) -> Result<Vec<Vec<f32>>> {
        let module = self.module()?;
        for word in words {
            self.inputs.check(word)?;
        }
        let mut all = vec![vec![0.0; module.logit_count()]; words.len()];
        let network = self.undying(self.weights.clone());
        network.scan(words, |index, read, runner, lane| {
            if read < words[index].len() {
                return;
            }
            for (logit, row) in runner.logits(lane).zip(&module.logits) {
                if let Some(row) = *row {
                    all[index][row] = logit;
                }
            }
        });
        Ok(all)
    }

    pub(crate) fn module(&self) -> Result<&Module> {
        self.module.as_deref().ok_or_else(|| {
            error!("this network has no record of a PyTorch module")
                .with_help("only `import` makes one; import the module's weights again")
        })
    }

    /// A network with `weights` that is only fit to be run. It has no dead state: a language
    /// model's tokens are taken for classes.
    fn undying(&self, weights: Vec<f32>) -> Self {
        Self {
            shape: Shape {
                classes: self.shape.head_rows(),
                language_model: None,
                ..self.shape
            },
            weights,
            ..self.clone()
        }
    }
}
