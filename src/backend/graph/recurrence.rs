//! First-order and second-order recurrent networks in candle.

use candle_core::{D, DType, Result, Tensor};
use candle_nn::ops::{sigmoid, softmax};

use super::packed::Packed;
use crate::backend::batch::Batch;
use crate::network::{Cell, FirstOrder, Part};

/// One gate's weights. Each gate has its own products, since candle's backward pass through a slice
/// pads it to the whole again.
struct Gate {
    /// In the first layer, symbol × unit. A product with one-hot rows picks from these,
    /// since on a GPU the backward pass of an indexed lookup goes through the rows one by one.
    /// Higher up, it has a row for each unit below, and then one for the bias.
    input: Tensor,
    hidden: Tensor,
    /// The bias of the hidden side, for a GRU's candidate, as a matrix that takes the input too.
    /// Elsewhere it is part of `input`.
    bias: Option<Tensor>,
}

fn gates(packed: &Packed, layer: usize) -> Result<Vec<Gate>> {
    let shape = packed.shape;
    let gate = |index| {
        let rows_of = |part| {
            packed
                .part(part)?
                .narrow(0, index * shape.hidden, shape.hidden)
        };
        let as_matrix = |bias| {
            let row = rows_of(bias)?.unsqueeze(0)?;
            if layer > 0 {
                return row.pad_with_zeros(0, shape.hidden, 0);
            }
            row.broadcast_as((shape.symbols, shape.hidden))?
                .contiguous()
        };
        let mut weights = rows_of(Part::InputWeight(layer))?.t()?;
        if layer > 0 {
            weights = weights.pad_with_zeros(0, 0, 1)?;
        } else if shape.embedding > 0 {
            weights = packed
                .part(Part::Embedding)?
                .matmul(&weights.contiguous()?)?;
        }
        let input = (weights + as_matrix(Part::InputBias(layer))?)?;
        let hidden = rows_of(Part::HiddenWeight(layer))?.t()?.contiguous()?;
        let bias = as_matrix(Part::HiddenBias(layer))?;
        Ok(match (shape.cell, index) {
            (Cell::Gru, 2) => Gate {
                input,
                hidden,
                bias: Some(bias),
            },
            _ => Gate {
                input: (input + bias)?,
                hidden,
                bias: None,
            },
        })
    };
    (0..shape.cell.gates()).map(gate).collect()
}

impl Gate {
    /// What the inputs add to its sum, and what the hidden vectors add.
    fn terms(&self, inputs: &Tensor, hidden: &Tensor) -> Result<[Tensor; 2]> {
        let recurrent = hidden.matmul(&self.hidden)?;
        let input = inputs.matmul(&self.input)?;
        let recurrent = match &self.bias {
            Some(bias) => (recurrent + inputs.matmul(bias)?)?,
            None => recurrent,
        };
        Ok([input, recurrent])
    }

    fn sum(&self, inputs: &Tensor, hidden: &Tensor) -> Result<Tensor> {
        let [input, recurrent] = self.terms(inputs, hidden)?;
        input + recurrent
    }
}

/// What a second-order cell has beyond Elman's.
struct Bases {
    /// Symbol × basis.
    coefficients: Tensor,
    /// Unit × basis and unit.
    matrices: Tensor,
}

impl Bases {
    fn new(packed: &Packed) -> Result<Self> {
        Ok(Self {
            coefficients: packed.part(Part::Coefficients)?.contiguous()?,
            matrices: packed.part(Part::Bases)?.t()?.contiguous()?,
        })
    }

    /// `Σᵣ cₓᵣ Bᵣ h`, from one dense product.
    fn term(&self, symbols: &Tensor, hidden: &Tensor) -> Result<Tensor> {
        let (lanes, units) = hidden.dims2()?;
        let products = hidden.matmul(&self.matrices)?.reshape((lanes, (), units))?;
        products
            .broadcast_mul(&symbols.matmul(&self.coefficients)?.unsqueeze(2)?)?
            .sum(1)
    }
}

/// What the head reads: position and lane × unit.
pub(super) fn features(packed: &Packed, batch: &Batch) -> Result<Tensor> {
    let shape = packed.shape;
    let device = packed.weights.device();
    let read = batch.symbols.chunks(batch.lanes).take(batch.positions - 1);
    let inputs = read.map(|symbols| packed.one_hot(symbols, shape.symbols));
    let mut outputs = layer_outputs(packed, batch, 0, &inputs.collect::<Result<Vec<_>>>()?)?;
    for layer in 1..shape.layers {
        let ones = Tensor::ones((batch.lanes, 1), DType::F32, device)?;
        let with_one = |below: &Tensor| Tensor::cat(&[below, &ones], 1)?.contiguous();
        let inputs: Vec<_> = outputs[1..].iter().map(with_one).collect::<Result<_>>()?;
        outputs = layer_outputs(packed, batch, layer, &inputs)?;
    }
    Tensor::cat(&outputs, 0)
}

/// What one layer shows before it reads anything, and after each of its `inputs`.
fn layer_outputs(
    packed: &Packed,
    batch: &Batch,
    layer: usize,
    inputs: &[Tensor],
) -> Result<Vec<Tensor>> {
    let shape = packed.shape;
    let gates = gates(packed, layer)?;
    let device = packed.weights.device();
    let size = (batch.lanes, shape.hidden);
    let peepholes = shape
        .peepholes
        .then(|| packed.part(Part::Peepholes))
        .transpose()?;
    let bases = (shape.bases > 0).then(|| Bases::new(packed)).transpose()?;
    let centroids = packed.centroids()?;

    let start = packed.part(Part::Start)?.narrow(0, layer, 1)?;
    let mut cell_output = start.broadcast_as(size)?.contiguous()?;
    let mut memory = Tensor::zeros(size, DType::F32, device)?;
    if shape.start_memory {
        let start = packed.part(Part::StartMemory)?.narrow(0, layer, 1)?;
        memory = start.broadcast_as(size)?.contiguous()?;
    }
    let mut features = Vec::new();
    for position in 0..=inputs.len() {
        if batch.noise.is_some() {
            let noise = batch.noise_at(position, layer, shape.hidden);
            let noise = if bases.is_some() {
                Tensor::from_vec(noise, size, device)?
            } else {
                Tensor::from_vec(noise, (shape.hidden, batch.lanes), device)?.t()?
            };
            cell_output = (cell_output + noise)?;
        }
        let mut hidden = cell_output.clone();
        if let Some(centroids) = &centroids {
            let scores = (cell_output.matmul(&centroids.t()?)? / f64::from(packed.temperature))?;
            hidden = softmax(&scores, D::Minus1)?.matmul(centroids)?;
        }
        features.push(if shape.controller {
            cell_output.clone()
        } else {
            hidden.clone()
        });
        if let Some(input) = inputs.get(position) {
            let sums = || {
                gates
                    .iter()
                    .map(|gate| gate.sum(input, &hidden))
                    .collect::<Result<Vec<_>>>()
            };
            cell_output = match shape.cell.first_order() {
                Some(FirstOrder::Gru) => gru(&gates, input, &hidden)?,
                Some(FirstOrder::Lstm) => lstm(&sums()?, peepholes.as_ref(), &mut memory)?,
                Some(FirstOrder::Tanh) => sums()?[0].tanh()?,
                Some(FirstOrder::Relu) => sums()?[0].relu()?,
                None => {
                    let bases = bases.as_ref().expect("a second-order cell has bases");
                    (&sums()?[0] + bases.term(input, &hidden)?)?.tanh()?
                }
            };
        }
    }
    Ok(features)
}

fn gru(gates: &[Gate], inputs: &Tensor, hidden: &Tensor) -> Result<Tensor> {
    let [reset, update] = [0, 1].map(|gate| sigmoid(&gates[gate].sum(inputs, hidden)?));
    let [input, recurrent] = gates[2].terms(inputs, hidden)?;
    let candidate = (input + (reset? * recurrent)?)?.tanh()?;
    &candidate + (update? * (hidden - &candidate)?)?
}

fn lstm(sums: &[Tensor], peepholes: Option<&Tensor>, memory: &mut Tensor) -> Result<Tensor> {
    let gate = |sum: &Tensor, peephole, memory: &Tensor| match peepholes {
        Some(peepholes) => {
            sigmoid(&(sum + memory.broadcast_mul(&peepholes.narrow(0, peephole, 1)?)?)?)
        }
        None => sigmoid(sum),
    };
    let input = gate(&sums[0], 0, memory)?;
    let forget = gate(&sums[1], 1, memory)?;
    *memory = ((forget * &*memory)? + (input * sums[2].tanh()?)?)?;
    gate(&sums[3], 2, memory)? * memory.tanh()?
}
