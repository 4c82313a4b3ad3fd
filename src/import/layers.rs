//! Which of the matrices around the recurrence is the input layer, and which make up the head.

use std::collections::HashSet;

use super::recurrence::Recurrence;
use super::tensors::{Tensors, cannot_run, listed, stem};
use crate::choice::choices;
use crate::error::{Error, Result, error};

/// More matrices than this are not an input layer and a head, and their orders are not tried.
const MAX_MATRICES: usize = 8;

choices! {
    /// What stands between the symbols and the recurrent module.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum InputLayer {
        /// An nn.Embedding
        Embedding = "embedding",
        /// An nn.Linear on one-hot vectors
        Linear = "linear",
    }
}

/// An `nn.Linear` or an `nn.Embedding`.
#[derive(Clone, PartialEq)]
pub(super) struct Layer {
    /// What stands before `weight` and `bias` in its tensors' names.
    pub(super) prefix: String,
    pub(super) rows: usize,
    pub(super) columns: usize,
    has_bias: bool,
}

impl Layer {
    fn name(&self) -> &str {
        self.prefix.trim_end_matches('.')
    }

    /// Whether it is the module called `name`, or is inside that.
    fn is_in(&self, name: &str) -> bool {
        let name = name.trim().trim_end_matches("weight").trim_end_matches('.');
        self.name() == name || self.prefix.starts_with(&format!("{name}."))
    }

    fn sounds_like_embedding(&self) -> bool {
        let name = self.name().to_lowercase().replace('_', "");
        let others = ["unemb", "deemb", "out"];
        name.contains("emb") && !others.iter().any(|part| name.contains(part))
    }
}

/// One way to give every matrix a place.
pub(super) struct Wiring {
    /// None for one-hot input.
    pub(super) input: Option<(InputLayer, Layer)>,
    /// From the hidden vector to the logits. It is never empty.
    pub(super) head: Vec<Layer>,
    /// How many indices the network then reads.
    pub(super) indices: usize,
}

impl Wiring {
    pub(super) fn logits(&self) -> usize {
        self.head[self.head.len() - 1].rows
    }

    fn kind(&self) -> Option<InputLayer> {
        self.input.as_ref().map(|(kind, _)| *kind)
    }

    fn head_names(&self) -> String {
        Vec::from_iter(self.head.iter().map(Layer::name)).join(",")
    }

    /// Whether its head's biases and names are more those of a head than `other`'s.
    fn is_likelier_than(&self, other: &Self) -> bool {
        let signs = |wiring: &Self| {
            let head = &wiring.head;
            let has_biases = head.iter().all(|layer| layer.has_bias);
            [has_biases, !head.iter().any(Layer::sounds_like_embedding)]
        };
        let (ours, theirs) = (signs(self), signs(other));
        ours != theirs && ours[0] >= theirs[0] && ours[1] >= theirs[1]
    }
}

/// What the user has said of the wiring.
pub(super) struct WiringHints<'a> {
    pub(super) input_layer: Option<InputLayer>,
    /// The head's modules, in order and separated by commas.
    pub(super) head: Option<&'a str>,
    pub(super) is_head_deep: bool,
    pub(super) logits: Option<usize>,
    /// Whether the alphabet suits a network that reads so many indices.
    pub(super) suits: &'a dyn Fn(usize) -> bool,
}

impl WiringHints<'_> {
    /// The one wiring of the unplaced tensors that suits the clues best.
    pub(super) fn wiring(
        &self,
        tensors: &Tensors,
        recurrence: &Recurrence,
        doubts: &mut Vec<Error>,
    ) -> Result<Wiring> {
        let mut wirings = wirings(&layers(tensors)?, recurrence);
        if wirings.is_empty() {
            return Err(cannot_run(format_args!(
                "{} are not an input layer and a head of nn.Linear layers on {} units",
                tensors.names(),
                recurrence.hidden
            )));
        }
        if let Some(names) = self.head {
            wirings.retain(|wiring| is_named(&wiring.head, names));
            if wirings.is_empty() {
                return Err(error!("{names} is not the head of {}", tensors.names())
                    .with_help("--head names every nn.Linear of the head, in order: fc1,fc2"));
            }
        }
        if self.input_layer.is_some() {
            wirings.retain(|wiring| wiring.kind() == self.input_layer);
        }
        let Some(best) = wirings.iter().map(|wiring| self.merit(wiring)).max() else {
            return Err(error!(
                "--input-layer is given, and the network has none of that kind"
            ));
        };
        wirings.retain(|wiring| self.merit(wiring) == best);
        let wiring = likeliest(wirings, doubts)?;
        if self.input_layer.is_none() {
            check_untold_input(&wiring, tensors, doubts)?;
        }
        Ok(wiring)
    }

    /// What speaks for a wiring, weightiest first.
    fn merit(&self, wiring: &Wiring) -> [bool; 4] {
        let suits_alphabet = (self.suits)(wiring.indices);
        let is_linear = wiring.kind() == Some(InputLayer::Linear);
        [
            suits_alphabet,
            self.logits.is_none_or(|count| count == wiring.logits()),
            self.is_head_deep == (wiring.head.len() > 1) && (suits_alphabet || !is_linear),
            !is_linear,
        ]
    }
}

/// The unplaced tensors, which must all belong to layers.
fn layers(tensors: &Tensors) -> Result<Vec<Layer>> {
    let mut others = tensors.unplaced();
    let mut layers = Vec::new();
    for &(name, dimensions) in &others {
        if let (Some(prefix), &[rows @ (1..), columns @ (1..)]) =
            (name.strip_suffix("weight"), dimensions)
        {
            layers.push(Layer {
                prefix: prefix.to_owned(),
                rows,
                columns,
                has_bias: tensors.has(&format!("{prefix}bias")),
            });
        }
    }
    if layers.len() <= MAX_MATRICES {
        others.retain(|(name, _)| {
            let prefix = name.strip_suffix("weight").or(name.strip_suffix("bias"));
            !layers.iter().any(|layer| Some(&*layer.prefix) == prefix)
        });
    }
    if others.is_empty() {
        return Ok(layers);
    }
    let error = cannot_run(format_args!(
        "beside an input layer, recurrent layers and a head of nn.Linear layers, it has {}",
        listed(&others)
    ));
    let help = format!(
        "name a first state with --h0 or --c0, and a tensor that plays no part with --unused; \
         failing that, {}",
        error.help().unwrap_or_default()
    );
    Err(error.with_help(help))
}

/// Every wiring that the dimensions allow.
fn wirings(layers: &[Layer], recurrence: &Recurrence) -> Vec<Wiring> {
    let width = recurrence.width;
    let mut inputs = vec![(None, width)];
    for layer in layers {
        if layer.columns == width && !layer.has_bias {
            inputs.push((Some((InputLayer::Embedding, layer.clone())), layer.rows));
        }
        if layer.rows == width {
            inputs.push((Some((InputLayer::Linear, layer.clone())), layer.columns));
        }
    }
    let mut wirings = Vec::new();
    for (input, indices) in inputs {
        let is_input = |layer: &Layer| input.as_ref().is_some_and(|(_, it)| it == layer);
        let rest = Vec::from_iter(layers.iter().filter(|layer| !is_input(layer)).cloned());
        let heads = chains(&rest, recurrence.hidden).into_iter();
        wirings.extend(heads.filter(|head| !head.is_empty()).map(|head| Wiring {
            input: input.clone(),
            head,
            indices,
        }));
    }
    wirings
}

/// The orders of all of `layers` in which each reads the one before, and the first `width` units.
fn chains(layers: &[Layer], width: usize) -> Vec<Vec<Layer>> {
    if layers.is_empty() {
        return vec![Vec::new()];
    }
    let mut found = Vec::new();
    for (index, first) in layers.iter().enumerate() {
        if first.columns == width {
            let rest = [&layers[..index], &layers[index + 1..]].concat();
            for mut chain in chains(&rest, first.rows) {
                chain.insert(0, first.clone());
                found.push(chain);
            }
        }
    }
    found
}

/// Whether `names` lists the modules of `head` in order. One name may cover several layers.
fn is_named(head: &[Layer], names: &str) -> bool {
    let mut rest = head;
    for name in names.split(',') {
        let covered = rest.iter().take_while(|layer| layer.is_in(name)).count();
        if covered == 0 {
            return false;
        }
        rest = &rest[covered..];
    }
    rest.is_empty()
}

/// Chooses among wirings that the clues do not tell apart, by their names and biases.
fn likeliest(mut wirings: Vec<Wiring>, doubts: &mut Vec<Error>) -> Result<Wiring> {
    // Layers that are numbered are used in order, and that order was found first.
    let mut seen = HashSet::new();
    wirings.retain(|wiring| {
        let input = wiring.input.as_ref().map(|(_, layer)| layer.prefix.clone());
        seen.insert((input, stem(&wiring.head_names())))
    });
    let [one, other, ..] = &wirings[..] else {
        return Ok(wirings.swap_remove(0));
    };
    let doubt = format!(
        "{} and {} could each be the head",
        one.head_names(),
        other.head_names()
    );
    let help = "name it with --head";
    let beats_the_rest = |wiring: &Wiring| {
        let beaten = wirings.iter().filter(|it| wiring.is_likelier_than(it));
        beaten.count() == wirings.len() - 1
    };
    let Some(winner) = wirings.iter().position(beats_the_rest) else {
        return Err(Error::new(doubt).with_help(help));
    };
    let wiring = wirings.swap_remove(winner);
    let taken = wiring.head_names();
    doubts.push(error!("{doubt}, and {taken} is taken for it").with_help(help));
    Ok(wiring)
}

/// An input layer is taken for an embedding only where it can be nothing else, or is named as one.
fn check_untold_input(wiring: &Wiring, tensors: &Tensors, doubts: &mut Vec<Error>) -> Result<()> {
    let Some((kind, layer)) = &wiring.input else {
        return Ok(());
    };
    let name = layer.name();
    if *kind == InputLayer::Linear {
        return Err(
            error!("{name} is neither an nn.Embedding nor part of the head")
                .with_help("if that is an nn.Linear on one-hot input, pass --input-layer linear"),
        );
    }
    let size = layer.rows;
    let values = &tensors.get(&format!("{}weight", layer.prefix))?.values;
    let is_mirrored = |at: usize| values[at] == values[at % size * size + at / size];
    if layer.columns != size || (0..values.len()).all(is_mirrored) {
        return Ok(());
    }
    let doubt =
        format!("{name} is square, so it may be an nn.Embedding or an nn.Linear without bias");
    let help = "pass --input-layer embedding or --input-layer linear";
    if !layer.sounds_like_embedding() {
        return Err(Error::new(doubt).with_help(help));
    }
    doubts.push(error!("{doubt}; by its name, it is taken for an embedding").with_help(help));
    Ok(())
}
