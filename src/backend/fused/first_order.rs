//! A batch's way through a first-order recurrent network and back.

use super::backward::{self, BackwardStep, add_scaled};
use super::folded::FoldedLayout;
use super::loss;
use super::products::{Bands, History, add_outer};
use crate::backend::batch::Batch;
use crate::network::aligned::Aligned;
use crate::network::matrix::Matrix;
use crate::network::recurrent::cell::{self, ForwardStep, broadcast};
use crate::network::{Part, Shape};

#[derive(Default)]
pub(super) struct FirstOrderWorkspace {
    folded: Vec<f32>,
    folded_gradient: Aligned,
    matrices: StepMatrices,
    /// The cell's output, with noise.
    cell_output: History,
    /// What the folded matrix takes.
    carried: History,
    /// What the folded matrix gives. The activations replace it, and then their gradients do.
    rows: History,
    memory: History,
    d_cell_output: Aligned,
    d_scores: History,
    d_memory: Aligned,
}

/// The weights that each position is multiplied by. Those named `back` are transposed.
#[derive(Default)]
struct StepMatrices {
    /// The folded matrix's rows that read only the symbol, and the rest.
    by_symbol: Bands,
    recurrent: Bands,
    recurrent_back: Bands,
    centroids: Bands,
    centroids_back: Bands,
    head: Bands,
    head_back: Bands,
}

impl StepMatrices {
    fn load(&mut self, pass: &PassInputs, folded: &[f32]) {
        let layout = &pass.layout;
        let hidden = pass.shape.hidden;
        let folded = Matrix::new(folded, layout.columns);
        let by_symbol = folded.rows(0..layout.recurrent.start);
        self.by_symbol.load(by_symbol.columns(layout.symbols()));
        let recurrent = folded.rows(layout.recurrent.clone());
        self.recurrent.load(recurrent);
        self.recurrent_back
            .load(recurrent.columns(0..layout.carried).transposed());
        let centroids = Matrix::new(pass.part(Part::Centroids), hidden);
        self.centroids.load(centroids);
        self.centroids_back.load(centroids.transposed());
        if layout.head_reads_cell_output {
            let head = Matrix::new(pass.part(Part::HeadWeight), hidden);
            self.head.load(head);
            self.head_back.load(head.transposed());
        }
    }
}

/// What stays the same at every position.
struct PassInputs<'a> {
    shape: &'a Shape,
    layout: FoldedLayout,
    weights: &'a [f32],
    inverse_temperature: f32,
    batch: &'a Batch,
}

impl PassInputs<'_> {
    fn part(&self, part: Part) -> &[f32] {
        &self.weights[self.shape.range(part)]
    }
}

impl FirstOrderWorkspace {
    /// The loss, and its gradient in the order of `weights`.
    pub(super) fn run(
        &mut self,
        shape: &Shape,
        temperature: f32,
        weights: &[f32],
        batch: &Batch,
    ) -> (f32, Vec<f32>) {
        let layout = FoldedLayout::new(shape);
        layout.fold(shape, weights, &mut self.folded);
        for (history, rows) in [
            (&mut self.cell_output, shape.hidden),
            (&mut self.carried, layout.columns),
            (&mut self.rows, layout.rows()),
            (&mut self.memory, shape.memory()),
            (&mut self.d_scores, shape.centroids),
        ] {
            history.prepare(rows, batch.lanes, batch.positions);
        }
        for (buffer, size) in [
            (&mut self.folded_gradient, self.folded.len()),
            (&mut self.d_cell_output, self.cell_output.size),
            (&mut self.d_memory, self.memory.size),
        ] {
            buffer.clear(size);
        }
        let pass = PassInputs {
            shape,
            layout,
            weights,
            inverse_temperature: temperature.recip(),
            batch,
        };
        self.matrices.load(&pass, &self.folded);

        broadcast(pass.part(Part::Start), self.cell_output.at(0), batch.lanes);
        self.memory.at(0).fill(0.0);
        if shape.start_memory {
            broadcast(pass.part(Part::StartMemory), self.memory.at(0), batch.lanes);
        }
        let loss: f32 = (0..batch.positions)
            .map(|position| self.forward(&pass, position))
            .sum();

        let mut gradient = vec![0.0; weights.len()];
        for position in (0..batch.positions).rev() {
            self.backward(&pass, position, &mut gradient);
        }
        for (part, d_start) in [
            (Part::Start, &self.d_cell_output),
            (Part::StartMemory, &self.d_memory),
        ] {
            let rows = d_start.chunks(batch.lanes);
            for (out, row) in gradient[shape.range(part)].iter_mut().zip(rows) {
                *out = row.iter().sum();
            }
        }
        self.add_weight_gradients(&pass, &mut gradient);
        (loss, gradient)
    }

    /// From the cell's output at `position` to the next. Returns this position's share of the loss.
    fn forward(&mut self, pass: &PassInputs, position: usize) -> f32 {
        let PassInputs {
            shape,
            layout,
            batch,
            ..
        } = pass;
        let lanes = batch.lanes;
        let matrices = &self.matrices;
        let cell_output = self.cell_output.at(position);
        if let Some(noise) = &batch.noise {
            add_scaled(noise.at(position), noise.deviation, cell_output);
        }
        let carried = self.carried.at(position);
        let (state, one_hot) = carried.split_at_mut(layout.carried * lanes);
        if shape.centroids > 0 {
            matrices.centroids.times(cell_output, state, lanes);
            cell::softmax(state, lanes, pass.inverse_temperature);
        } else {
            state.copy_from_slice(cell_output);
        }
        one_hot.fill(0.0);
        for (lane, &symbol) in batch.symbols[position * lanes..][..lanes]
            .iter()
            .enumerate()
        {
            one_hot[symbol as usize * lanes + lane] = 1.0;
        }

        let rows = self.rows.at(position);
        matrices.by_symbol.times(one_hot, rows, lanes);
        let recurrent = &mut rows[layout.recurrent.start * lanes..];
        matrices.recurrent.times(carried, recurrent, lanes);

        let (cell_rows, rest) = rows.split_at_mut(layout.logits.start * lanes);
        let (logits, hidden_rows) = rest.split_at_mut(shape.head_rows() * lanes);
        if layout.head_reads_cell_output {
            matrices.head.add_times(cell_output, logits, lanes);
        }
        if position + 1 < batch.positions {
            let (memory_before, memory) = self.memory.pair(position);
            memory.copy_from_slice(memory_before);
            let step = ForwardStep {
                peepholes: pass.part(Part::Peepholes),
                hidden: if shape.centroids > 0 {
                    hidden_rows
                } else {
                    carried
                },
                memory,
                out: self.cell_output.at(position + 1),
                lanes,
            };
            cell::forward(shape.cell, cell_rows, step);
        }
        let here = position * lanes..(position + 1) * lanes;
        let states = batch.states.get(here.clone()).unwrap_or_default();
        loss::mean_share(logits, batch, &batch.targets[here], states)
    }

    /// From the gradient of the cell's output after `position` to that at it.
    fn backward(&mut self, pass: &PassInputs, position: usize, gradient: &mut [f32]) {
        let PassInputs {
            shape,
            layout,
            batch,
            ..
        } = pass;
        let lanes = batch.lanes;
        let matrices = &self.matrices;
        let rows = self.rows.at(position);
        let cell_output = self.cell_output.at(position);
        let mut has_bypass = false;
        if position + 1 < batch.positions {
            let (cell_rows, hidden_rows) = rows.split_at_mut(layout.hidden.start * lanes);
            let step = BackwardStep {
                cell_output: &self.d_cell_output,
                hidden: if shape.centroids > 0 {
                    hidden_rows
                } else {
                    cell_output
                },
                memories: [self.memory.get(position), self.memory.get(position + 1)],
                memory: &mut self.d_memory,
                peepholes: pass.part(Part::Peepholes),
                peephole_gradient: &mut gradient[shape.range(Part::Peepholes)],
                lanes,
            };
            backward::cell(shape.cell, cell_rows, step);
            has_bypass = shape.cell.has_bypass();
        } else {
            // After the last symbol, only the logits matter.
            rows[..layout.logits.start * lanes].fill(0.0);
            rows[layout.logits.end * lanes..].fill(0.0);
        }

        let recurrent = &rows[layout.recurrent.start * lanes..];
        let d_cell_output = &mut self.d_cell_output;
        if shape.centroids > 0 {
            let d_scores = self.d_scores.at(position);
            matrices.recurrent_back.times(recurrent, d_scores, lanes);
            let mixture = &self.carried.at(position)[..d_scores.len()];
            backward::softmax(mixture, d_scores, lanes, pass.inverse_temperature);
            matrices
                .centroids_back
                .times(d_scores, d_cell_output, lanes);
            if layout.head_reads_cell_output {
                let d_logits = &rows[layout.logits.start * lanes..];
                matrices.head_back.add_times(d_logits, d_cell_output, lanes);
            }
        } else {
            matrices
                .recurrent_back
                .times(recurrent, d_cell_output, lanes);
            if has_bypass {
                add_scaled(cell_output, 1.0, d_cell_output);
            }
        }
    }

    /// Each matrix's gradient, from what it took and the gradient of what it gave.
    fn add_weight_gradients(&mut self, pass: &PassInputs, gradient: &mut [f32]) {
        let PassInputs { shape, layout, .. } = pass;
        let (by_symbol, recurrent) = self
            .folded_gradient
            .split_at_mut(layout.recurrent.start * layout.columns);
        add_outer(
            self.rows.features(layout.recurrent.clone()),
            self.carried.features(0..layout.columns),
            recurrent,
            layout.columns,
        );
        add_outer(
            self.rows.features(0..layout.recurrent.start),
            self.carried.features(layout.symbols()),
            by_symbol.get_mut(layout.carried..).unwrap_or_default(),
            layout.columns,
        );
        let mut add_from_cell_output = |given, part| {
            let out = &mut gradient[shape.range(part)];
            add_outer(
                given,
                self.cell_output.features(0..shape.hidden),
                out,
                shape.hidden,
            );
        };
        add_from_cell_output(self.d_scores.features(0..shape.centroids), Part::Centroids);
        if layout.head_reads_cell_output {
            add_from_cell_output(self.rows.features(layout.logits.clone()), Part::HeadWeight);
        }
        layout.unfold(shape, pass.weights, &self.folded_gradient, gradient);
    }
}
