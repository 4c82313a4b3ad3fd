//! Initial weights.

use rand::RngExt;

use crate::network::recurrent::linear::SYMBOL_GAIN;
use crate::network::{Cell, Part, Shape};
use crate::random::Rng;

/// Uniform, as in PyTorch, except for the input weights. Only one of those acts at a time, so at
/// PyTorch's scale the symbols would barely differ.
pub(crate) fn weights(shape: &Shape, rng: &mut Rng) -> Vec<f32> {
    let mut weights = Vec::with_capacity(shape.size());
    for (part, _) in shape.parts() {
        let bound = match part {
            Part::InputWeight(_) | Part::Embedding | Part::Places | Part::Relative => 1.0,
            Part::SymbolGates(_) => 4.0 / SYMBOL_GAIN,
            Part::Coefficients => (3.0 / shape.bases as f32).sqrt(),
            Part::Bases => 0.5 / (shape.hidden as f32).sqrt(),
            _ => (shape.hidden as f32).sqrt().recip(),
        };
        weights.extend(shape.range(part).map(|_| rng.random_range(-bound..bound)));
    }
    if shape.cell == Cell::SecondOrder {
        // The symbols share nothing at first, and each has a basis to itself if there is room.
        weights[shape.range(Part::HiddenWeight(0))].fill(0.0);
        if shape.bases == shape.symbols {
            let coefficients = &mut weights[shape.range(Part::Coefficients)];
            coefficients.fill(0.0);
            for diagonal in coefficients.iter_mut().step_by(shape.bases + 1) {
                *diagonal = 1.0;
            }
        }
    }
    weights
}
