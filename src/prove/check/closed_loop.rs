//! Does a controller's protocol hold all that the tape can give the machine?
//!
//! A proof covers the protocol alone, and the protocol comes from the checkpoint. It was made from
//! a tutor's moves, so a machine that moves otherwise can take the tape out of it.

use std::cmp::Reverse;

use crate::error::Result;
use crate::machine::{Kind, Machine};
use crate::network::Network;
use crate::tape::{Decimal, Environment, Layout, Level, START, decimal_protocol, protocol};

/// A protocol that `machine` needs and the network's does not cover, if there is one.
pub(crate) fn uncovered(network: &Network, machine: &Machine) -> Result<Option<Machine>> {
    let (Some(stored), Kind::Mealy) = (network.protocol(), machine.kind()) else {
        return Ok(None);
    };
    let inputs = network.alphabet();
    let mut needed = Vec::new();
    if let Some(tapes) = network.tapes() {
        let environment = Environment::declared(tapes.clone(), inputs.clone())?;
        needed.push(protocol(&machine.reordered(inputs)?, &environment));
    } else {
        for decimal in &decimal_tapes(network) {
            needed.push(decimal_protocol(&machine.reordered(&decimal.inputs)?, decimal).0);
        }
    }
    // With no tape, nothing limits what a controller may be given.
    if needed.is_empty() {
        needed.push(Machine::universal(inputs));
    }
    // The longest episodes give the search for a counterexample the most to try.
    needed.sort_by_key(|own| Reverse(own.state_count()));
    for own in needed {
        if !stored.covers(&own)? {
            return Ok(Some(own));
        }
    }
    Ok(None)
}

/// Every decimal tape that gives exactly the network's observations.
fn decimal_tapes(network: &Network) -> Vec<Decimal> {
    let mut tapes = match Decimal::of(network.alphabet(), network.outputs()) {
        // At this level a row and columns show the same, and only the actions tell them apart. The
        // network's need not be those of the task that it is said to do.
        Ok(decimal) if decimal.level == Level::Actions && decimal.tasks[0].0 == START => {
            [Layout::Row, Layout::Columns]
                .map(|layout| Decimal::new(Level::Actions, vec![(START, layout)]))
                .to_vec()
        }
        decimal => Vec::from_iter(decimal),
    };
    tapes.retain(|decimal| decimal.inputs.len() == network.alphabet().len());
    tapes
}
