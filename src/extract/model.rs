//! What extraction needs of a model.

use std::sync::LazyLock;

use crate::error::{ErrorKind, Result, error};
use crate::network::Network;
use crate::word::{Alphabet, Symbol, Word};

/// A model that reads a word one symbol at a time into a hidden state, and whose machine
/// [`extract`](crate::extract()) can find. It must always give a word the same output.
///
/// The machine is a DFA if the outputs are `0` and `1`, and otherwise a Moore machine.
///
/// ```
/// use nerode::{Alphabet, ExtractConfig, Result, StatefulModel, Symbol, extract};
///
/// /// Each `a` turns a point a third of the way round a circle.
/// struct Dial(Alphabet);
///
/// impl StatefulModel for Dial {
///     type State = f32;
///
///     fn inputs(&self) -> &Alphabet {
///         &self.0
///     }
///
///     fn start(&self) -> Result<f32> {
///         Ok(0.0)
///     }
///
///     fn step(&self, batch: &[(&f32, Symbol)]) -> Result<Vec<f32>> {
///         let turns = [std::f32::consts::TAU / 3.0, 0.0];
///         Ok(batch.iter().map(|&(angle, input)| angle + turns[input as usize]).collect())
///     }
///
///     fn output(&self, angle: &f32) -> Result<Symbol> {
///         Ok(Symbol::from(angle.cos() > 0.0))
///     }
///
///     fn features(&self, angle: &f32) -> Result<Vec<f32>> {
///         Ok(vec![angle.cos(), angle.sin()])
///     }
/// }
///
/// let found = extract(&Dial(Alphabet::new(["a", "b"])?), &ExtractConfig::default())?;
/// assert!(found.converged);
/// assert_eq!(found.machine.state_count(), 3);
/// # Ok::<(), nerode::Error>(())
/// ```
pub trait StatefulModel {
    /// All that the model remembers of the symbols that it has read.
    type State;

    /// The symbols that it reads.
    fn inputs(&self) -> &Alphabet;

    /// The names of its outputs. By default `0` and `1`.
    fn outputs(&self) -> &Alphabet {
        static BINARY: LazyLock<Alphabet> = LazyLock::new(Alphabet::binary);
        &BINARY
    }

    /// The most symbols that it can read, if there is a limit. Such a model is only asked whole
    /// words, since a walk through its hidden states may go further.
    fn longest(&self) -> Option<usize> {
        None
    }

    /// The state before any symbol is read.
    fn start(&self) -> Result<Self::State>;

    /// For each pair in `batch`, the state after reading the symbol in the state. Extraction never
    /// passes an empty batch.
    ///
    /// [`Self::output`] and [`Self::features`] are called on one state at a time. A model for which
    /// that is slow can compute them here, and keep them in the state.
    fn step(&self, batch: &[(&Self::State, Symbol)]) -> Result<Vec<Self::State>>;

    /// The output on a word that ends in `state`: from an acceptor, 1 or 0.
    fn output(&self, state: &Self::State) -> Result<Symbol>;

    /// The vector by which states are clustered, of the same length for every state.
    ///
    /// Coordinates should lie between about −1 and 1: when states are sampled, those that round to
    /// the same tenth in every coordinate count as one.
    fn features(&self, state: &Self::State) -> Result<Vec<f32>>;

    /// The output on each word. By default, one call of [`Self::step`] for each position; a model
    /// that reads whole words faster can replace that, as long as the outputs are the same.
    fn ask(&self, words: &[Word]) -> Result<Vec<Symbol>> {
        let start = self.start()?;
        let mut states: Vec<Option<Self::State>> = words.iter().map(|_| None).collect();
        let mut unfinished: Vec<usize> = (0..words.len()).collect();
        for position in 0.. {
            unfinished.retain(|&index| position < words[index].len());
            if unfinished.is_empty() {
                break;
            }
            let batch: Vec<_> = unfinished
                .iter()
                .map(|&index| {
                    (
                        states[index].as_ref().unwrap_or(&start),
                        words[index][position],
                    )
                })
                .collect();
            let successors = self.step(&batch)?;
            check_count(successors.len(), batch.len(), "states")?;
            for (&index, successor) in unfinished.iter().zip(successors) {
                states[index] = Some(successor);
            }
        }
        states
            .iter()
            .map(|state| self.output(state.as_ref().unwrap_or(&start)))
            .collect()
    }

    /// Lets extraction use the centroids and the protocol of our own networks. No part of the
    /// public API.
    #[doc(hidden)]
    fn as_network(&self) -> Option<&Network> {
        None
    }
}

/// Fails unless a model has given one result for each item of a batch.
pub(super) fn check_count(given: usize, asked: usize, what: &str) -> Result<()> {
    if given != asked {
        let error = error!("the model gave {given} {what} for a batch of {asked}");
        return Err(error.of_kind(ErrorKind::Oracle));
    }
    Ok(())
}
