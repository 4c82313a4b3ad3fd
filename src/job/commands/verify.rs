//! `verify`: a certificate, checked against all that is known outside it.

use std::sync::Arc;

use serde::Serialize;

use crate::context::Context;
use crate::error::{Result, ensure};
use crate::job::commands::prove::Verdict;
use crate::job::comparison::{Comparison, tapes_difference};
use crate::job::input::Input;
use crate::job::settings::settings;
use crate::machine::Machine;
use crate::monitor::{Monitor, Progress};
use crate::prove::Certificate;
use crate::train::Model;

settings! {
    /// Settings for [`verify`].
    pub struct VerifySettings {
        /// Also check that the proof is about this checkpoint's network.
        model: Option<Input>;
        /// Also check that the proof's machine equals this one.
        machine: Option<Input>;
    }
}

/// What [`verify`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct VerifyResult {
    /// Proved or unknown: a false certificate does not show that its claim is false.
    #[serde(rename = "proof")]
    pub verdict: Verdict,
    /// Why the certificate is rejected, if it is.
    pub reason: Option<String>,
    /// The states of its machine.
    pub states: usize,
    /// The regions in its invariant.
    pub regions: usize,
    #[serde(skip)]
    pub(crate) certificate: Arc<Certificate>,
}

/// Rechecks a proof, with no search.
pub fn verify(
    certificate: impl Into<Input>,
    settings: &VerifySettings,
    monitor: &dyn Monitor,
) -> Result<VerifyResult> {
    let context = Context::new(monitor);
    let certificate = certificate.into().certificate()?;
    let model = settings.model.as_ref().map(Input::model).transpose()?;
    let read = |machine: &Input| machine.machine(Default::default(), &context);
    let machine = settings.machine.as_ref().map(read).transpose()?;
    let progress = context.progress("verifying");
    let checked = check(&certificate, model.as_deref(), machine.as_ref(), &progress);
    progress.check()?;
    let tapes = settings.machine.as_ref().and_then(Input::declared_tapes);
    let tapes = [certificate.network().tapes(), tapes.as_ref()];
    let other_tapes = tapes_difference(tapes, ["the certificate", "the task"]);
    let reason = (checked.err().map(|reason| reason.to_string()))
        .or(other_tapes.map(|fact| format!("it is about other tapes: {fact}")));
    Ok(VerifyResult {
        verdict: if reason.is_none() {
            Verdict::Proved
        } else {
            Verdict::Unknown
        },
        reason,
        states: certificate.machine().state_count(),
        regions: certificate.region_count(),
        certificate,
    })
}

/// Fails, with the reason, unless the proof holds and is about `model` and `machine`.
pub(super) fn check(
    certificate: &Certificate,
    model: Option<&Model>,
    machine: Option<&Machine>,
    progress: &Progress,
) -> Result<()> {
    certificate.verify_with(progress)?;
    ensure!(
        model.is_none_or(|model| model.network() == certificate.network()),
        "it is about another network"
    );
    if let Some(machine) = machine {
        let comparison = Comparison::new(certificate.machine(), machine)?;
        ensure!(comparison.word.is_none(), "it is about another machine");
    }
    Ok(())
}
