//! The checker: does a certificate's invariant hold? It makes one pass, and searches for nothing.
//!
//! A proof rests on this file, `image`, `mixture` and `interval`, and on nothing in the search.

use super::certificate::{Certificate, Invariant, Region};
use super::image::{self, Image, Source};
use super::interval::ALLOWANCE;
use crate::error::{Result, ensure, error};
use crate::machine::State;
use crate::word::Symbol;

impl Certificate {
    /// Rechecks the proof. An error names the first condition that fails.
    pub fn verify(&self) -> Result<()> {
        let (
            network,
            Invariant {
                machine,
                allowance,
                regions,
            },
        ) = (&self.network, &self.invariant);
        ensure!(
            *allowance == ALLOWANCE,
            "its allowance for rounding is not the one that this checker uses"
        );
        machine.require_dfa()?;
        let same_symbols =
            machine.alphabet() == network.alphabet() && machine.outputs() == network.outputs();
        ensure!(
            same_symbols,
            "its machine and its network have different alphabets"
        );

        let shape = network.shape();
        let dimensions = image::carried(shape) + shape.layers * shape.memory();
        for (index, region) in regions.iter().enumerate() {
            let is_box = region
                .bounds
                .iter()
                .all(|&(low, high)| low.is_finite() && high.is_finite() && low <= high);
            let fits = region.bounds.len() == dimensions && region.next.len() == shape.symbols;
            ensure!(
                is_box && fits && machine.states().contains(&region.state),
                "region {index} is malformed"
            );
        }

        lands(
            image::start(network),
            regions.first(),
            machine.start(),
            machine.label(&[]),
        )
        .map_err(|fault| error!("at the start, {fault}"))?;
        for (index, region) in regions.iter().enumerate() {
            let bounds = region.intervals();
            let source = Source::new(network, &bounds);
            for (symbol, &next) in (0..).zip(&region.next) {
                let image = source.as_ref().and_then(|source| source.after(symbol));
                let (state, output) = (
                    machine.next(region.state, symbol),
                    machine.step_output(region.state, symbol),
                );
                lands(image, regions.get(next), state, output).map_err(|fault| {
                    error!(
                        "from region {index} on {:?}, {fault}",
                        network.alphabet().name(symbol)
                    )
                })?;
            }
        }
        Ok(())
    }
}

/// Whether `image` gives `output` and lies within `target`, a region of `state`.
fn lands(
    image: Option<Image>,
    target: Option<&Region>,
    state: State,
    output: Symbol,
) -> Result<()> {
    let image = image.ok_or_else(|| error!("the arithmetic may overflow"))?;
    ensure!(
        image.output == Some(output),
        "the network's output may differ from the machine's"
    );
    let target = target.filter(|target| target.state == state);
    let target =
        target.ok_or_else(|| error!("the next region is not one of the machine's next state"))?;
    let inside = target
        .intervals()
        .iter()
        .zip(image.bounds)
        .all(|(outer, inner)| outer.contains(inner));
    ensure!(inside, "the hidden state may leave the invariant");
    Ok(())
}
