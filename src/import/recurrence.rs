//! The recurrent layers of a state dict, and the state from which they start.

use super::tensors::{Tensors, cannot_run, stem};
use crate::error::{Error, Result, ensure, error};
use crate::network::Part;
use crate::network::module::Role;

/// The dimensions that all the layers share.
pub(super) struct Recurrence {
    pub(super) layers: usize,
    pub(super) hidden: usize,
    pub(super) gates: usize,
    /// The size of what the first layer reads.
    pub(super) width: usize,
}

impl Recurrence {
    /// Places the tensors of an `nn.GRU` or the like, of a cell, or of a numbered stack of either.
    pub(super) fn place(tensors: &mut Tensors) -> Result<Self> {
        let layers = layer_names(tensors)?;
        let name = |layer: usize, stem: &str| {
            let (prefix, suffix) = &layers[layer];
            format!("{prefix}{stem}{suffix}")
        };
        let size = |name: String| match tensors.get(&name)?.dimensions[..] {
            [rows, columns] if columns > 0 => Ok((rows, columns)),
            _ => Err(error!("the tensor {name} is no matrix")),
        };
        let (rows, hidden) = size(name(0, "weight_hh"))?;
        let (_, width) = size(name(0, "weight_ih"))?;
        let gates = rows / hidden;
        if rows % hidden != 0 || ![1, 3, 4].contains(&gates) {
            return Err(cannot_run(format_args!(
                "a cell of {rows} rows for {hidden} units is no RNN, GRU or LSTM"
            )));
        }
        for layer in 1..layers.len() {
            let sizes = [
                size(name(layer, "weight_ih"))?,
                size(name(layer, "weight_hh"))?,
            ];
            if sizes != [(rows, hidden); 2] {
                return Err(cannot_run(
                    "its recurrent layers are not a stack of one kind and size",
                ));
            }
        }
        for layer in 0..layers.len() {
            let columns = if layer == 0 { width } else { hidden };
            for (stem, columns, part) in [
                ("weight_ih", columns, Part::InputWeight(layer)),
                ("weight_hh", hidden, Part::HiddenWeight(layer)),
            ] {
                tensors.place(&name(layer, stem), &[rows, columns], Role::copied(part))?;
            }
            for (stem, part) in [
                ("bias_ih", Part::InputBias(layer)),
                ("bias_hh", Part::HiddenBias(layer)),
            ] {
                tensors.place_bias(&name(layer, stem), rows, Role::copied(part))?;
            }
        }
        Ok(Self {
            layers: layers.len(),
            hidden,
            gates,
            width,
        })
    }

    pub(super) fn is_lstm(&self) -> bool {
        self.gates == 4
    }

    /// The tensors that may be a first hidden state, and those that may be a first cell state, by
    /// their sizes and names.
    pub(super) fn guess_first_state(
        &self,
        tensors: &Tensors,
        doubts: &mut Vec<Error>,
    ) -> [Vec<String>; 2] {
        let mut found = [Vec::new(), Vec::new()];
        for (name, dimensions) in tensors.unplaced() {
            let last_word = name.rsplit('.').find(|word| !stem(word).is_empty());
            let last_word = last_word.unwrap_or_default().to_lowercase();
            let is_layer = last_word.contains("weight") || last_word.contains("bias");
            let is_first = ["0", "init", "start", "first"]
                .iter()
                .any(|word| last_word.contains(word));
            if is_layer || !is_first || dimensions.last() != Some(&self.hidden) {
                continue;
            }
            let is_memory = self.is_lstm() && sounds_like_memory(&last_word);
            if !last_word.starts_with(if is_memory { "c0" } else { "h0" }) {
                let (what, flag) = [("hidden", "--h0"), ("cell", "--c0")][usize::from(is_memory)];
                let doubt = error!("by its name, {name} is taken for the first {what} state");
                doubts.push(doubt.with_help(format_args!("name it with {flag}")));
            }
            found[usize::from(is_memory)].push(name.to_owned());
        }
        found
    }

    /// Places tensors that together hold a vector for each layer, from the first layer up.
    pub(super) fn place_first_state(
        &self,
        tensors: &mut Tensors,
        names: &[String],
        part: Part,
        is_fixed: bool,
    ) -> Result<()> {
        let mut offset = 0;
        for name in names {
            let part = part.to_string();
            let tensor = tensors.place_any(name, Role::Copied { part, offset })?;
            tensor.is_fixed = is_fixed;
            offset += tensor.values.len();
        }
        ensure!(
            names.is_empty() || offset == self.layers * self.hidden,
            "a first state has {} × {} numbers, and {} has {offset}",
            self.layers,
            self.hidden,
            names.join(" with ")
        );
        Ok(())
    }
}

/// What stands before and after `weight_hh` in the name of each layer's matrix.
fn layer_names(tensors: &Tensors) -> Result<Vec<(String, String)>> {
    let mut layers = Vec::new();
    for (name, _) in tensors.unplaced() {
        if name.ends_with("_l0_reverse") {
            return Err(cannot_run(
                "it is bidirectional, so it has no state after a prefix",
            ));
        }
        if name.ends_with("weight_hr_l0") {
            return Err(cannot_run("it has projections (proj_size)"));
        }
        if let Some(prefix) = name.strip_suffix("weight_hh") {
            layers.push((prefix.to_owned(), String::new()));
        }
        if let Some(prefix) = name.strip_suffix("weight_hh_l0") {
            let suffixes = (0..).map(|layer| format!("_l{layer}"));
            let present = suffixes.take_while(|it| tensors.has(&format!("{prefix}weight_hh{it}")));
            layers.extend(present.map(|suffix| (prefix.to_owned(), suffix)));
        }
    }
    let Some((first, _)) = layers.first() else {
        return Err(cannot_run(format_args!(
            "it has no nn.RNN, nn.GRU or nn.LSTM, nor a cell of one, among {}",
            tensors.names()
        )));
    };
    match layers.iter().find(|(other, _)| stem(other) != stem(first)) {
        Some((other, _)) => Err(cannot_run(format_args!(
            "its recurrent modules {} and {} are not numbered as a stack is",
            first.trim_end_matches('.'),
            other.trim_end_matches('.')
        ))),
        None => Ok(layers),
    }
}

fn sounds_like_memory(name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| ["c", "cx", "cell", "memory"].contains(&word))
}
