//! The output of a head of any depth, on affine forms.

use super::form::AffineForm;
use crate::network::{Activation, Network, Part};
use crate::word::Symbol;

/// The class whose logit is strictly the largest for every hidden vector in `top`.
pub(super) fn certain_output(network: &Network, top: &[AffineForm]) -> Option<Symbol> {
    let linear = |weight, bias, below: &[AffineForm]| {
        let terms = below.len() + 1;
        AffineForm::linear(network.part(weight), network.part(bias), below, terms)
    };
    let mut below = top.to_vec();
    for (index, layer) in network.shape().head.iter().enumerate() {
        let activation = match layer.activation {
            Activation::Relu => AffineForm::relu,
            Activation::Tanh => AffineForm::tanh,
            Activation::Sigmoid => AffineForm::sigmoid,
            Activation::Gelu => AffineForm::gelu,
            Activation::Identity => AffineForm::clone,
        };
        let weight = Part::HeadLayerWeight(index);
        let sums = linear(weight, Part::HeadLayerBias(index), &below)?;
        below = sums.iter().map(activation).collect();
    }
    let mut logits = linear(Part::HeadWeight, Part::HeadBias, &below)?;
    let best = (0..logits.len()).max_by(|&a, &b| logits[a].centre.total_cmp(&logits[b].centre))?;
    let leader = logits.swap_remove(best);
    let is_behind = |other| leader.clone().plus(-1.0, other).range().low > 0.0;
    logits.iter().all(is_behind).then_some(best as Symbol)
}
