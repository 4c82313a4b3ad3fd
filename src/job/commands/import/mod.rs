//! `import`: a PyTorch network as one of ours.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::context::Context;
use crate::error::{Error, Result, error};
use crate::import::{Import, InputLayer, Nonlinearity, StateDict, Vocabulary};
use crate::job::json;
use crate::job::settings::{Symbols, settings};
use crate::monitor::Monitor;
use crate::network::{Activation, Network};
use crate::train::Model;

/// A language model's threshold, where none is given.
const THRESHOLD: f64 = 0.01;

settings! {
    /// Settings for [`import`]. The alphabet must be given.
    pub struct ImportSettings {
        /// The symbols in index order, blank for an unused index: a comma-separated list, or @FILE.
        alphabet: Option<Symbols>;
        /// The checkpoint to write.
        out: Option<PathBuf> => value("MODEL");
        /// An nn.RNN's nonlinearity.
        nonlinearity: Option<Nonlinearity>;
        /// What the weights before the recurrent module are, where their shape does not show it.
        input_layer: Option<InputLayer>;
        /// The name of the head's module, or its layers' names in order, as in fc1,fc2, where the
        /// shapes do not show them.
        head: Option<String> => value("NAME");
        /// What stands between the layers of the head: one for all, or one for each gap in turn.
        activation: Vec<Activation>;
        /// What the hidden vector goes through before the head.
        pre_activation: Option<Activation>;
        /// The name of each logit's class or, in a language model, its symbol [default: 0,1,…, or
        /// the alphabet].
        classes: Option<Symbols>;
        /// The tensor that holds a learned first hidden state, or each layer's in turn [default:
        /// found by its name].
        h0: Vec<String> => value("NAME");
        /// The tensor that holds an LSTM's first cell state, or each layer's in turn.
        c0: Vec<String> => value("NAME");
        /// The index that the module reads before each word.
        start_token: Option<usize> => value("INDEX");
        /// The head predicts the next token: accept a word if each of its steps is likely.
        language_model: bool;
        /// A step is likely if its probability is above this; implies --language-model [default:
        /// 0.01].
        threshold: Option<f64> => value("P");
        /// The index of a language model's logit for the end of a word, which must be likely too.
        end_token: Option<usize> => value("INDEX");
        /// A tensor that plays no part in the module's answer.
        unused: Vec<String> => value("NAME");
        /// A word and what PyTorch answers, as in 0110=1; the import fails if ours differs.
        probe: Vec<String> => value("WORD=ANSWER");
        /// The entry of a larger checkpoint that holds the state dict [default: the usual ones].
        key: Option<String>;
    }
}

/// What [`import`] made.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ImportResult {
    /// The network, as a model with no record of training.
    #[serde(skip)]
    pub model: Model,
    /// The file that was written.
    #[serde(rename = "model", serialize_with = "json::path")]
    pub path: Option<PathBuf>,
    /// `gru`, `lstm` or `rnn`.
    pub arch: String,
    /// Its recurrent layers.
    pub layers: usize,
    /// The units in each.
    pub hidden: usize,
    /// The linear layers of the module's head.
    pub head_layers: usize,
    /// The number of answers that it can give.
    pub classes: usize,
    /// For a language model, the probability that each step of an accepted word is above.
    pub threshold: Option<f64>,
    /// The probes that it passed.
    pub probes: usize,
}

/// Reads a classifier or a language model made of `nn.RNN`, `nn.GRU`, `nn.LSTM` or their cells from
/// a state dict, as `.pt` or safetensors.
pub fn import(
    weights: impl AsRef<Path>,
    settings: &ImportSettings,
    monitor: &dyn Monitor,
) -> Result<ImportResult> {
    let context = Context::new(monitor);
    let path = weights.as_ref();
    let tensors = StateDict::read(path, settings.key.as_deref())?;
    assemble(tensors, path, settings, &context)
}

/// Imports a network from tensors in memory.
pub fn import_state_dict(
    tensors: StateDict,
    settings: &ImportSettings,
    monitor: &dyn Monitor,
) -> Result<ImportResult> {
    assemble(
        tensors,
        Path::new("state dict"),
        settings,
        &Context::new(monitor),
    )
}

fn assemble(
    tensors: StateDict,
    place: &Path,
    settings: &ImportSettings,
    context: &Context,
) -> Result<ImportResult> {
    let Some(symbols) = names(&settings.alphabet)? else {
        return Err(error!("weights do not name their symbols: give --alphabet"));
    };
    let classes = names(&settings.classes)?;
    let threshold = settings.threshold;
    let threshold = threshold.or(settings.language_model.then_some(THRESHOLD));
    let import = Import {
        vocabulary: Vocabulary {
            symbols: &symbols,
            classes: classes.as_deref(),
            start_token: settings.start_token,
            end_token: settings.end_token,
            threshold: threshold.map(|threshold| threshold as f32),
        },
        nonlinearity: settings.nonlinearity,
        input_layer: settings.input_layer,
        head: settings.head.as_deref(),
        activations: &settings.activation,
        pre_activation: settings.pre_activation,
        h0: &settings.h0,
        c0: &settings.c0,
        unused: &settings.unused,
    };
    let in_place = |error: Error| error.in_file(place);
    let (model, doubts) = import.model(tensors).map_err(in_place)?;
    for doubt in doubts {
        context.warn(in_place(doubt));
    }
    for probe in &settings.probe {
        check_probe(model.network(), probe)?;
    }
    if let Some(path) = &settings.out {
        model.save(path)?;
    }
    let shape = *model.network().shape();
    Ok(ImportResult {
        model,
        path: settings.out.clone(),
        arch: shape.architecture(),
        layers: shape.layers,
        hidden: shape.hidden,
        head_layers: shape.head.len() + 1 - usize::from(settings.pre_activation.is_some()),
        classes: shape.classes,
        threshold,
        probes: settings.probe.len(),
    })
}

/// Unlike an alphabet, the list may have blanks.
fn names(setting: &Option<Symbols>) -> Result<Option<Vec<String>>> {
    Ok(match setting {
        Some(Symbols::List(names)) => Some(names.clone()),
        Some(file) => Some(file.alphabet()?.into()),
        None => None,
    })
}

fn check_probe(network: &Network, probe: &str) -> Result<()> {
    let outputs = network.outputs();
    let malformed = || error!("the probe {probe:?} does not end in = and one of {outputs}");
    let (word, answer) = probe.rsplit_once('=').ok_or_else(malformed)?;
    let expected = outputs.symbol(answer.trim()).ok_or_else(malformed)?;
    let word = network.alphabet().parse(word)?;
    let found = network.answers(&[&word])[0];
    if found == expected {
        return Ok(());
    }
    let word = network.alphabet().shown(&word);
    let (found, expected) = (outputs.name(found), outputs.name(expected));
    let error = error!("on {word} the imported network answers {found}, not {expected}");
    Err(error.with_help(
        "check the alphabet's order, --start-token, --nonlinearity and the activations; the head \
         must read the last hidden vector. Failing that, test the model as a black box: with \
         `nerode prove --exec` or `nerode lengths --exec`, or in Python with `nerode.from_torch`",
    ))
}
