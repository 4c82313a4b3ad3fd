//! `prove`: does a network equal a machine at every length?

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use crate::context::Context;
use crate::error::{Result, ensure, error};
use crate::evaluate::{OwnedTruth, Refutation, Truth, refute_black_box, refute_network};
use crate::format::file;
use crate::job::black_box::asking::{BlackBoxSettings, QuerySettings};
use crate::job::black_box::shortening::shortened;
use crate::job::comparison::tapes_difference;
use crate::job::hidden_space::{HiddenSpace, hidden_space, write_space};
use crate::job::input::{Identity, Input};
use crate::job::settings::{ProofSettings, ReadSettings, check_ranges, settings};
use crate::learn::active::{Findings, refute};
use crate::machine::Machine;
use crate::monitor::{Monitor, Progress};
use crate::network::Network;
use crate::oracle::BlackBox;
use crate::prove::{Certificate, Finding, Proof, ProveConfig, decide};
use crate::report::check_exports;
use crate::task::{ContextFree, Task};
use crate::train::Model;
use crate::word::{Alphabet, Word};

/// Over two symbols or more, there are too many words of this length to run them all.
const LONGEST_EXHAUSTED: usize = 30;
const NO_STATES: &str =
    "hidden space is drawn by a machine's states, and context-free rules have none";

settings! {
    /// Settings for [`prove`].
    pub struct ProveSettings {
        /// The certificate to write if the proof succeeds.
        out: Option<PathBuf> => value("CERT");
        /// Write the hidden states, with the drift along a refuting word, as a picture (.svg,
        /// .png) or as numbers (.csv); may be repeated.
        space: Vec<PathBuf> => value("FILE");
        /// How the machine's file is read.
        read: ReadSettings;
        /// How far to search.
        proof: ProofSettings;
        /// A model that can only be asked.
        black_box: BlackBoxSettings;
        /// How much it is asked.
        queries: QuerySettings;
        /// The same seed gives the same result.
        seed: u64 => heading("General");
    }
}

/// Whether a network equals a machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// They agree on every word.
    Proved,
    /// They differ on a known word.
    Refuted,
    /// Neither was shown.
    Unknown,
}

/// A verdict, and what it rests on.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ProofReport {
    /// The verdict.
    #[serde(rename = "proof")]
    pub verdict: Verdict,
    /// If it is proved, the evidence.
    #[serde(skip)]
    pub certificate: Option<Certificate>,
    /// If it is refuted, a word over the network's alphabet on which the two differ.
    #[serde(skip)]
    pub word: Option<Word>,
    /// If it is proved, the regions in the invariant; 0 for a Transformer.
    pub regions: Option<usize>,
    /// If it is unknown, the longest sampled word that was tested.
    pub sampled_to: Option<usize>,
    /// If it is unknown, the longest word that was tested by pumping a cycle.
    pub pumped_to: Option<usize>,
    /// Unless it is proved, a length up to which the model is right on every word.
    pub right_to: Option<usize>,
    /// If it is refuted, whether it is certain that no shorter word refutes it.
    pub shortest: Option<bool>,
}

impl From<Proof> for ProofReport {
    fn from(proof: Proof) -> Self {
        let unknown = Self {
            verdict: Verdict::Unknown,
            certificate: None,
            word: None,
            regions: None,
            sampled_to: None,
            pumped_to: None,
            right_to: None,
            shortest: None,
        };
        match proof {
            Proof::Proved(certificate) => Self {
                verdict: Verdict::Proved,
                regions: Some(certificate.region_count()),
                certificate: Some(*certificate),
                ..unknown
            },
            Proof::Refuted(word) => Self {
                verdict: Verdict::Refuted,
                word: Some(word),
                ..unknown
            },
            Proof::Unknown {
                right_to,
                sampled_to,
                pumped_to,
            } => Self {
                right_to: Some(right_to),
                sampled_to: Some(sampled_to),
                pumped_to: Some(pumped_to),
                ..unknown
            },
        }
    }
}

impl From<Finding> for ProofReport {
    fn from(finding: Finding) -> Self {
        let mut report = Self::from(finding.proof);
        if let Some(word) = &report.word {
            report.shortest = Some(finding.shortest || word.is_empty());
            report.right_to = word.len().checked_sub(1).filter(|_| finding.shortest);
        }
        report
    }
}

impl ProofReport {
    /// Where a refuting word is not known to be a shortest one, looks for a shorter one, and finds
    /// up to what length every word is right.
    pub(super) fn sharpened(
        mut self,
        network: &Network,
        machine: &Machine,
        config: &ProveConfig,
        progress: &Progress,
    ) -> Result<Self> {
        let Some(word) = self.word.take_if(|_| self.shortest != Some(true)) else {
            return Ok(self);
        };
        let machine = &machine.reordered(network.alphabet())?;
        let word = shortened(network, machine, word, config.seed, progress)?;
        self.shortest = Some(word.is_empty());
        if let Some(shorter) = word.len().checked_sub(1) {
            let below = ProveConfig {
                max_regions: 0,
                max_length: shorter.min(config.max_length).min(LONGEST_EXHAUSTED),
                ..*config
            };
            let below = Self::from(decide(network, machine, &below, progress)?);
            if below.shortest == Some(true) {
                return Ok(below);
            }
            self.right_to = below.right_to;
            self.shortest = Some(below.right_to == Some(shorter));
        }
        self.word = Some(word);
        Ok(self)
    }
}

impl From<&Findings> for ProofReport {
    fn from(findings: &Findings) -> Self {
        let word = findings.fault.as_ref().map(|fault| fault.word.clone());
        let is_unknown = word.is_none();
        Self {
            verdict: if is_unknown {
                Verdict::Unknown
            } else {
                Verdict::Refuted
            },
            certificate: None,
            regions: None,
            sampled_to: is_unknown.then_some(findings.sampled_to),
            pumped_to: is_unknown.then_some(findings.pumped_to),
            right_to: findings.right_below.checked_sub(1),
            shortest: word.as_ref().map(|word| word.len() <= findings.right_below),
            word,
        }
    }
}

/// What [`prove`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ProveResult {
    /// The verdict.
    #[serde(flatten)]
    pub proof: ProofReport,
    /// The refuting word, with spaces between its symbols.
    pub counterexample: Option<String>,
    /// The model's last output on that word.
    pub output: Option<String>,
    /// The machine's.
    pub expected: Option<String>,
    /// Whether the model could only be asked, and so could not be proved.
    pub black_box: bool,
    /// The words that were put to a black box.
    pub queries: Option<usize>,
    /// A black box's longest input, if it has one. No longer word was asked.
    pub longest: Option<usize>,
    /// Against context-free rules, the least depth of nesting at which the model was seen to fail.
    pub depth: Option<usize>,
    /// Against such rules, the greatest depth that was tested.
    pub tested_depth: Option<usize>,
    /// The time of the search.
    pub seconds: f64,
    /// `None` for a black box.
    #[serde(skip)]
    pub(crate) model: Option<Arc<Model>>,
    /// In the model's symbols.
    #[serde(skip)]
    pub(crate) machine: Machine,
}

/// Proves that a network equals a machine at every length, or looks for a word on which it does
/// not. Against context-free rules, it only looks for such a word.
///
/// With the setting `exec`, and [`Input::default()`] as the model, it looks for a word on which a
/// program is wrong.
pub fn prove(
    model: impl Into<Input>,
    machine: impl Into<Input>,
    settings: &ProveSettings,
    monitor: &dyn Monitor,
) -> Result<ProveResult> {
    check_ranges(settings)?;
    let context = Context::new(monitor);
    let model = model.into();
    if let Some(command) = &settings.black_box.exec {
        ensure!(model.is_nothing(), "give a model or --exec, not both");
        let truth = settings.black_box_truth(&machine.into(), &context)?;
        let (truth, progress) = (truth.as_truth(), context.progress("testing"));
        let test = |model: &mut dyn BlackBox| settings.refute(model, truth, &progress);
        return (settings.black_box).with_program(command, truth, &progress, &context, test);
    }
    settings.black_box.warn_if_given(&context);
    settings.queries.warn_if_given(&context);
    let model = model.model()?;
    let machine = machine.into();
    if let Some(language) = machine.context_free()? {
        return settings.refute_network(model, &language, &context);
    }
    let machine = machine.claim_of(model.network(), &settings.read, &context)?;
    settings
        .out
        .as_deref()
        .map(file::check_writable)
        .transpose()?;
    check_exports(&settings.space, settings.out.as_deref())?;

    let started = Instant::now();
    let config = settings.proof.config(settings.seed);
    let network = model.network();
    let progress = context.progress("proving");
    let proof = ProofReport::from(decide(network, &machine, &config, &progress)?);
    let proof = proof.sharpened(network, &machine, &config, &progress)?;
    let seconds = started.elapsed().as_secs_f64();
    match (&proof.certificate, &settings.out) {
        (Some(certificate), Some(path)) => certificate.save(path)?,
        (None, Some(path)) => remove_other_proof(path, network, &machine, &context)?,
        (_, None) => {}
    }
    let machine = machine.reordered(network.alphabet())?;
    let word = proof.word.as_ref();
    let followed = word.map(Vec::as_slice);
    write_space(&settings.space, network, &machine, followed, &context)?;
    let output = word.map(|word| network.outputs().name(network.answers(&[word])[0]));
    Ok(ProveResult {
        output: output.map(str::to_owned),
        model: Some(model.clone()),
        ..ProveResult::new(proof, machine, seconds)
    })
}

/// Removes a certificate at `path` that would pass for the proof that has just failed. One that is
/// about this very network and machine stays, and so does any other kind of file.
fn remove_other_proof(
    path: &Path,
    network: &Network,
    machine: &Machine,
    context: &Context,
) -> Result<()> {
    let Ok(old) = file::parse_own_bytes(path, Certificate::from_bytes) else {
        return Ok(());
    };
    if old.network() != network || old.machine().counterexample(machine) != Ok(None) {
        file::remove_stale(path)?;
        context.note(error!("this certificate was of another proof, and is removed").in_file(path));
    }
    Ok(())
}

impl Input {
    /// The context-free language that this names, if it is one.
    fn context_free(&self) -> Result<Option<Arc<ContextFree>>> {
        let task = match self.identify(Default::default(), Default::default())? {
            Identity::BuiltIn(task) => task,
            Identity::GrammarFile(path) => Task::load_grammar(path)?,
            _ => return Ok(None),
        };
        Ok(task.context_free().cloned())
    }

    /// The machine that `network` is to equal. Fails if this is a task on other tapes than its own.
    pub(super) fn claim_of(
        &self,
        network: &Network,
        read: &ReadSettings,
        context: &Context,
    ) -> Result<Machine> {
        let machine = self.machine(read.options()?, context)?;
        let tapes = self.declared_tapes();
        match tapes_difference(
            [network.tapes(), tapes.as_ref()],
            ["the model", &self.to_string()],
        ) {
            Some(fact) => Err(error!("the model is not for this task's tapes: {fact}")),
            None => Ok(machine),
        }
    }
}

impl ProveResult {
    /// The network's hidden states, grouped by the machine's, with the drift along the refuting
    /// word if there is one. A black box has none, and gives an error.
    pub fn hidden_space(&self, monitor: &dyn Monitor) -> Result<HiddenSpace> {
        let model = self.model.as_ref();
        let model = model.ok_or_else(|| error!("a black box shows no hidden state"))?;
        ensure!(self.tested_depth.is_none(), "{NO_STATES}");
        let word = self.proof.word.as_deref();
        hidden_space(model.network(), &self.machine, word, monitor)
    }

    /// With nothing yet on the model.
    fn new(proof: ProofReport, machine: Machine, seconds: f64) -> Self {
        let word = proof.word.as_ref();
        Self {
            counterexample: word.map(|word| machine.alphabet().spell(word)),
            output: None,
            expected: word.map(|word| machine.outputs().name(machine.label(word)).to_owned()),
            black_box: false,
            queries: None,
            longest: None,
            depth: None,
            tested_depth: None,
            proof,
            seconds,
            model: None,
            machine,
        }
    }

    /// What the search `found`, for a model whose symbols are `inputs`.
    fn of_refutation(
        found: Refutation,
        language: &ContextFree,
        inputs: &Alphabet,
        started: Instant,
    ) -> Result<Self> {
        let matched = language.alphabet().matched_with(inputs)?;
        let (word, depth) = found.failure.unzip();
        let is_unknown = word.is_none();
        let is_member = word.as_ref().map(|word| language.accepts(word));
        let proof = ProofReport {
            verdict: if is_unknown {
                Verdict::Unknown
            } else {
                Verdict::Refuted
            },
            certificate: None,
            regions: None,
            sampled_to: is_unknown.then_some(found.sampled_to),
            pumped_to: is_unknown.then_some(found.pumped_to),
            right_to: found.right_to,
            shortest: (word.as_ref())
                .map(|word| word.len() <= found.right_to.map_or(0, |it| it + 1)),
            word: word.map(|word| word.iter().map(|&it| matched[it as usize]).collect()),
        };
        let label = |is_member: bool| u8::from(is_member).to_string();
        let seconds = started.elapsed().as_secs_f64();
        Ok(Self {
            expected: is_member.map(label),
            output: found.output,
            depth,
            tested_depth: Some(found.tested_depth),
            ..Self::new(proof, Machine::universal(inputs), seconds)
        })
    }
}

impl ProveSettings {
    fn refute_network(
        &self,
        model: Arc<Model>,
        language: &ContextFree,
        context: &Context,
    ) -> Result<ProveResult> {
        ensure!(self.space.is_empty(), "{NO_STATES}: leave out --space");
        let place = "against context-free rules, which are never proved";
        context.warn_of_ignored("--out", self.out.is_some(), place);
        context.warn_of_ignored("--max-regions", self.proof.is_given("max_regions"), place);
        let network = model.network();
        let (started, progress) = (Instant::now(), context.progress("testing"));
        let found = refute_network(
            network,
            language,
            self.proof.max_length,
            self.seed,
            &progress,
        )?;
        // A controller's own symbols are what it sees on its tapes.
        let inputs = match network.protocol() {
            Some(_) => language.alphabet(),
            None => network.alphabet(),
        };
        let result = ProveResult::of_refutation(found, language, inputs, started)?;
        let model = Some(model);
        Ok(ProveResult { model, ..result })
    }

    /// What a black box is to equal, once the settings are checked.
    pub(crate) fn black_box_truth(&self, machine: &Input, context: &Context) -> Result<OwnedTruth> {
        check_ranges(self)?;
        ensure!(
            !machine.is_nothing(),
            "name the machine that the program should equal"
        );
        ensure!(
            self.space.is_empty(),
            "a black box shows no hidden state, so leave out --space"
        );
        let is_bounded = self.proof.is_given("max_regions");
        for (flag, is_given) in [("--out", self.out.is_some()), ("--max-regions", is_bounded)] {
            context.warn_of_ignored(flag, is_given, "on a black box, which is never proved");
        }
        if let Some(language) = machine.context_free()? {
            return Ok(OwnedTruth::ContextFree(language));
        }
        let mut machine = machine.machine(self.read.options()?, context)?;
        if self.black_box.exec.is_some() {
            machine = machine.silent_where_missing();
        }
        Ok(OwnedTruth::Machine(machine.simplest().into()))
    }

    pub(crate) fn refute(
        &self,
        model: &mut dyn BlackBox,
        truth: Truth,
        progress: &Progress,
    ) -> Result<ProveResult> {
        let started = Instant::now();
        let longest = self.black_box.longest;
        let budget = self.queries.budget(longest, self.proof.max_length);
        let machine = match truth {
            Truth::Machine(machine) => machine.reordered(model.inputs())?.minimised(),
            Truth::ContextFree(language) => {
                let found = refute_black_box(model, language, budget, self.seed, progress)?;
                return Ok(ProveResult {
                    black_box: true,
                    queries: Some(found.queries),
                    longest,
                    ..ProveResult::of_refutation(found, language, model.inputs(), started)?
                });
            }
        };
        let findings = refute(model, &machine, budget, self.seed, progress)?;
        let seconds = started.elapsed().as_secs_f64();
        let fault = findings.fault.as_ref();
        Ok(ProveResult {
            output: fault.map(|fault| model.outputs().name(fault.output).to_owned()),
            black_box: true,
            queries: Some(findings.queries),
            longest,
            ..ProveResult::new(ProofReport::from(&findings), machine, seconds)
        })
    }
}
