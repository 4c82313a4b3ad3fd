//! A certificate, checked against all that is known outside it.

use super::comparison::Comparison;
use crate::error::{Result, ensure};
use crate::machine::Machine;
use crate::network::Network;
use crate::prove::Certificate;
use crate::task::tape::Tutor;

/// Fails, with the reason, unless the proof holds and is about `network` and `machine`.
pub(crate) fn verify(
    certificate: &Certificate,
    network: Option<&Network>,
    machine: Option<&Machine>,
) -> Result<()> {
    certificate.verify()?;
    ensure!(
        network.is_none_or(|network| network == certificate.network()),
        "it is about another network"
    );
    // Otherwise a narrow protocol would make any claim true.
    if let (Some(protocol), Ok(tutor)) = (
        certificate.network().protocol(),
        Tutor::new("", certificate.machine()),
    ) {
        ensure!(
            protocol.covers(&tutor.protocol)?,
            "its protocol leaves out observations that the tape can give"
        );
    }
    if let Some(machine) = machine {
        ensure!(
            Comparison::new(certificate.machine(), machine, "")?
                .word
                .is_none(),
            "it is about another machine"
        );
    }
    Ok(())
}
