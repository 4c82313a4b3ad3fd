//! Does a controller's protocol hold all that the tape can give the machine?
//!
//! A proof covers the protocol alone, and the protocol comes from the checkpoint. It was made from
//! a tutor's moves, so a machine that moves otherwise can take the tape out of it.

use std::cmp::Reverse;

use crate::error::Result;
use crate::machine::{Kind, Machine};
use crate::network::Network;
use crate::tape::protocols;

/// A protocol that `machine` needs and the network's does not cover, if there is one.
pub(crate) fn uncovered(network: &Network, machine: &Machine) -> Result<Option<Machine>> {
    let (Some(stored), Kind::Mealy) = (network.protocol(), machine.kind()) else {
        return Ok(None);
    };
    let inputs = network.alphabet();
    let mut needed = protocols(machine, network.tapes(), inputs, network.outputs())?;
    // With no tape, nothing limits what a controller may be given.
    if needed.is_empty() {
        needed.push(Machine::universal(inputs));
    }
    // The longest episodes give the search for a counterexample the most to try.
    needed.sort_by_key(|protocol| Reverse(protocol.state_count()));
    for protocol in needed {
        if !stored.covers(&protocol)? {
            return Ok(Some(protocol));
        }
    }
    Ok(None)
}
