//! PyTorch's `nn.RNN`, `nn.GRU` and `nn.LSTM` classifiers, recognised by their tensors' names and sizes.

use std::collections::BTreeMap;
use std::path::Path;

use super::Model;
use super::state_dict::{self, Array};
use crate::error::{Result, ensure, error};
use crate::network::{Cell, Network, Part, Shape};
use crate::word::Alphabet;

/// The nonlinearity of an `nn.RNN`, which its weights do not show.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Nonlinearity {
    Tanh,
    Relu,
}

pub(crate) struct Import<'a> {
    /// The symbol of each input index; a blank one marks an index that no word uses.
    pub(crate) symbols: &'a [String],
    pub(crate) nonlinearity: Option<Nonlinearity>,
    pub(crate) key: Option<&'a str>,
}

/// The tensors that have not yet been given a place.
struct Unplaced(BTreeMap<String, Array>);

impl Import<'_> {
    pub(crate) fn read(&self, path: &Path) -> Result<Model> {
        let network = self.assemble(Unplaced(state_dict::read(path, self.key)?));
        Ok(Model {
            network: network.map_err(|error| error.in_file(path))?,
            training: None,
        })
    }

    fn assemble(&self, mut tensors: Unplaced) -> Result<Network> {
        let (prefix, hidden, gates) = tensors.recurrent_module()?;
        let name = |stem: &str, layer: usize| format!("{prefix}{stem}_l{layer}");
        let layers = (0..)
            .take_while(|&layer| tensors.0.contains_key(&name("weight_hh", layer)))
            .count();
        let width = tensors
            .0
            .get(&name("weight_ih", 0))
            .and_then(|array| array.dimensions.get(1).copied());
        let width = width
            .filter(|&width| width > 0)
            .ok_or_else(|| error!("the matrix {} is missing", name("weight_ih", 0)))?;

        let (rows, mut parts) = (gates * hidden, Vec::new());
        for layer in 0..layers {
            let columns = if layer == 0 { width } else { hidden };
            parts.push((
                Part::InputWeight(layer),
                tensors.take(&name("weight_ih", layer), &[rows, columns])?,
            ));
            parts.push((
                Part::HiddenWeight(layer),
                tensors.take(&name("weight_hh", layer), &[rows, hidden])?,
            ));
            parts.push((
                Part::InputBias(layer),
                tensors.take_bias(&name("bias_ih", layer), rows)?,
            ));
            parts.push((
                Part::HiddenBias(layer),
                tensors.take_bias(&name("bias_hh", layer), rows)?,
            ));
        }
        let (head, logits) = tensors.head(hidden)?;
        parts.push((
            Part::HeadWeight,
            tensors.take(&format!("{head}weight"), &[logits, hidden])?,
        ));
        parts.push((
            Part::HeadBias,
            tensors.take_bias(&format!("{head}bias"), logits)?,
        ));
        let embedding = tensors.embedding(width)?;

        let indices = embedding
            .as_ref()
            .map_or(width, |table| table.len() / width);
        if indices != self.symbols.len() {
            let error = error!(
                "the network reads {indices} symbols, and the alphabet gives {}",
                self.symbols.len()
            );
            return Err(error.with_help("list one for each index; leave an unused one, such as padding, blank: --alphabet ,a,b"));
        }
        let used: Vec<usize> = (0..indices)
            .filter(|&index| !self.symbols[index].trim().is_empty())
            .collect();
        let alphabet = Alphabet::new(used.iter().map(|&index| &self.symbols[index]))?;
        let mut shape = Shape {
            layers,
            ..Shape::single_layer(self.cell(gates)?, used.len(), hidden, 2)
        };
        match embedding {
            Some(table) => {
                shape.embedding = width;
                parts.push((
                    Part::Embedding,
                    used.iter()
                        .flat_map(|index| &table[index * width..][..width])
                        .copied()
                        .collect(),
                ));
            }
            None => {
                parts[0].1 = parts[0]
                    .1
                    .chunks(width)
                    .flat_map(|row| used.iter().map(|&index| row[index]))
                    .collect()
            }
        }

        shape.check()?;
        let mut weights = vec![0.0; shape.size()];
        for (part, values) in parts {
            // A lone logit goes in the second row, so that it accepts when above the zero in the first.
            let end = shape.range(part).end;
            weights[end - values.len()..end].copy_from_slice(&values);
        }
        Network::new(shape, alphabet, Alphabet::binary(), 1.0, weights)
    }

    fn cell(&self, gates: usize) -> Result<Cell> {
        match (gates, self.nonlinearity) {
            (1, Some(Nonlinearity::Tanh)) => Ok(Cell::Tanh),
            (1, Some(Nonlinearity::Relu)) => Ok(Cell::Relu),
            (1, None) => Err(error!(
                "this is an nn.RNN, whose weights do not show its nonlinearity"
            )
            .with_help("pass --nonlinearity tanh (PyTorch's default) or --nonlinearity relu")),
            (3, None) => Ok(Cell::Gru),
            (4, None) => Ok(Cell::Lstm),
            (3 | 4, Some(_)) => Err(error!(
                "this is a GRU or an LSTM, and only an nn.RNN takes --nonlinearity"
            )),
            _ => Err(error!(
                "a cell of {gates} gates is no nn.RNN, nn.GRU or nn.LSTM"
            )),
        }
    }
}

impl Unplaced {
    /// The recurrent module's prefix, hidden size and number of gates.
    fn recurrent_module(&self) -> Result<(String, usize, usize)> {
        for (mark, what) in [
            (
                "_l0_reverse",
                "is bidirectional, so it has no state after a prefix",
            ),
            ("weight_hr_l0", "has projections (proj_size)"),
        ] {
            ensure!(
                !self.0.keys().any(|name| name.ends_with(mark)),
                "cannot run this network: it {what}"
            );
        }
        let modules: Vec<_> = self
            .0
            .iter()
            .filter_map(|(name, array)| {
                Some((name.strip_suffix("weight_hh_l0")?, &array.dimensions[..]))
            })
            .collect();
        match modules[..] {
            [(prefix, &[rows, hidden])] if hidden > 0 => {
                Ok((prefix.to_owned(), hidden, rows / hidden))
            }
            _ => Err(error!(
                "expected one nn.RNN, nn.GRU or nn.LSTM, with a weight_hh_l0, among {}",
                self.names()
            )),
        }
    }

    /// The prefix of the `nn.Linear` head, and its number of logits.
    fn head(&self, hidden: usize) -> Result<(String, usize)> {
        let mut heads: Vec<(&str, usize)> = Vec::new();
        for (name, array) in &self.0 {
            if let (Some(prefix), &[logits @ (1 | 2), columns]) =
                (name.strip_suffix("weight"), &array.dimensions[..])
                && columns == hidden
            {
                heads.push((prefix, logits));
            }
        }
        // An embedding of two symbols can have the very size of a head, but it has no bias.
        let has_bias = |prefix: &str| self.0.contains_key(&format!("{prefix}bias"));
        if heads.len() > 1 {
            let any_bias = heads.iter().any(|(prefix, _)| has_bias(prefix));
            heads.retain(|(prefix, _)| {
                if any_bias {
                    has_bias(prefix)
                } else {
                    !prefix.to_lowercase().contains("emb")
                }
            });
        }
        match heads[..] {
            [(prefix, logits)] => Ok((prefix.to_owned(), logits)),
            _ => Err(error!(
                "expected one nn.Linear head from {hidden} units to one or two logits, among {}",
                self.names()
            )),
        }
    }

    /// The embedding table, which must be all that is left.
    fn embedding(mut self, width: usize) -> Result<Option<Vec<f32>>> {
        let is_table =
            |array: &Array| matches!(array.dimensions[..], [_, columns] if columns == width);
        let name = self
            .0
            .iter()
            .find(|(name, array)| name.ends_with("weight") && is_table(array));
        let name = name
            .map(|(name, _)| name.clone())
            .filter(|name| !self.0.contains_key(&name.replace("weight", "bias")));
        let table = name.and_then(|name| self.0.remove(&name));
        ensure!(
            self.0.is_empty(),
            "cannot run this network: beside an embedding, a recurrent module and a linear head, it has {}",
            self.names()
        );
        Ok(table.map(|array| array.values))
    }

    fn take(&mut self, name: &str, dimensions: &[usize]) -> Result<Vec<f32>> {
        let array = self
            .0
            .remove(name)
            .ok_or_else(|| error!("the tensor {name} is missing"))?;
        ensure!(
            array.dimensions == dimensions,
            "the tensor {name} is {:?}, not {dimensions:?}",
            array.dimensions
        );
        Ok(array.values)
    }

    /// A module made with `bias=False` has none.
    fn take_bias(&mut self, name: &str, size: usize) -> Result<Vec<f32>> {
        if self.0.contains_key(name) {
            self.take(name, &[size])
        } else {
            Ok(Vec::new())
        }
    }

    fn names(&self) -> String {
        let names = self
            .0
            .iter()
            .take(12)
            .map(|(name, array)| format!("{name} {:?}", array.dimensions));
        format!("{{{}}}", names.collect::<Vec<_>>().join(", "))
    }
}
