//! `extract`: the machine that a network has learned.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;

use crate::any_machine::{AnyMachine, MachineClass};
use crate::context::Context;
use crate::error::{Result, error};
use crate::extract::{
    Agreement, ExtractConfig, Extraction, PushdownExtraction, StatefulModel, fidelity, search,
    search_pushdown,
};
use crate::format::file;
use crate::job::hidden_space::write_space;
use crate::job::input::Input;
use crate::job::json;
use crate::job::settings::{ExtractionSettings, WriteSettings, check_ranges, settings};
use crate::machine::{Kind, Machine};
use crate::monitor::{Monitor, Progress};
use crate::report::check_exports;
use crate::word::Word;

settings! {
    /// Settings for [`extract`].
    pub struct ExtractSettings {
        /// The machine to write, in any format that `convert` writes.
        out: Option<PathBuf> => value("FILE");
        /// Write the hidden states, coloured by the machine's state, as a picture (.svg, .png) or
        /// as numbers (.csv); may be repeated.
        space: Vec<PathBuf> => value("FILE");
        /// The method and its budget.
        extraction: ExtractionSettings;
        /// How the machine is written.
        write: WriteSettings;
        /// The same seed gives the same result.
        seed: u64 => heading("General");
    }
}

/// How an extracted machine was found, and how well it describes the network.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ExtractionReport {
    /// The states of the minimal machine.
    pub states: usize,
    /// Those before it was minimised.
    pub raw_states: usize,
    /// Its agreement with the network on fresh, longer words: the mean over the network's answers.
    pub fidelity: f64,
    /// The fidelity on words that an acceptor accepts, if any was drawn.
    pub fidelity_accepted: Option<f64>,
    /// The fidelity on words that an acceptor rejects, if any was drawn.
    pub fidelity_rejected: Option<f64>,
    /// The words put to the network in choosing the machine.
    pub queries: usize,
    /// Whether the machine passed every test. If not, the budget ran out.
    pub converged: bool,
}

impl ExtractionReport {
    /// Warns if the budget ran out for the network called `name`.
    pub(crate) fn new(
        extraction: &Extraction,
        fidelity: &Agreement,
        name: impl Display,
        context: &Context,
    ) -> Self {
        if !extraction.converged {
            let warning = error!(
                "{name}: no machine within the budget agrees with the network on every test word, \
                 so this is only the best one found"
            );
            context.warn(warning.with_help(
                "the network may slip on long words, which `nerode prove` looks for; if it may \
                 have a larger machine, raise --max-states",
            ));
        }
        let is_dfa = extraction.machine.kind() == Kind::Dfa;
        Self {
            states: extraction.machine.state_count(),
            raw_states: extraction.raw_states,
            fidelity: fidelity.balanced(),
            fidelity_accepted: fidelity.on_label(1).filter(|_| is_dfa),
            fidelity_rejected: fidelity.on_label(0).filter(|_| is_dfa),
            queries: extraction.queries,
            converged: extraction.converged,
        }
    }
}

/// What [`extract`] found.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ExtractResult {
    /// A finite machine or, if the model follows one and no small DFA, a pushdown automaton. The
    /// rest of the result is about this.
    #[serde(skip)]
    pub extracted: AnyMachine,
    /// The minimal finite machine; if the budget ran out, the best one found.
    #[serde(skip)]
    pub machine: Machine,
    /// `dfa`, `moore`, `mealy` or `pushdown`.
    pub kind: &'static str,
    /// The model answers as the pushdown automaton does on every test word of up to this length.
    pub follows_to_length: Option<usize>,
    /// The deepest stack on an accepted word among those.
    pub follows_to_depth: Option<usize>,
    /// The file that was written.
    #[serde(rename = "machine", serialize_with = "json::path")]
    pub path: Option<PathBuf>,
    /// The time of the search.
    pub seconds: f64,
    /// If a word is known on which it differs from the model, that word.
    pub counterexample: Option<String>,
    /// How it was found.
    #[serde(flatten)]
    pub extraction: ExtractionReport,
}

/// Extracts the machine that a network has learned, and scores it on fresh words.
pub fn extract(
    model: impl Into<Input>,
    settings: &ExtractSettings,
    monitor: &dyn Monitor,
) -> Result<ExtractResult> {
    let context = Context::new(monitor);
    let input = model.into();
    let model = input.model()?;
    check_exports(&settings.space, settings.out.as_deref())?;
    let network = model.network();
    let has_centroids = network.shape().centroids > 0 && !network.shape().cell.is_transformer();
    let find = |config: &ExtractConfig, progress: &Progress| {
        Found::in_model(network, settings, config, progress)
    };
    let result = settings.extract_by(find, &input, has_centroids, &context)?;
    write_space(&settings.space, network, &result.machine, None, &context)?;
    Ok(result)
}

/// What a search gave, and the time of the search alone.
pub(crate) struct Found {
    pub(crate) extraction: Extraction,
    pub(crate) fidelity: Agreement,
    pub(crate) pushdown: Option<PushdownExtraction>,
    pub(crate) seconds: f64,
}

impl Found {
    pub(crate) fn in_model(
        model: &impl StatefulModel,
        settings: &ExtractSettings,
        config: &ExtractConfig,
        progress: &Progress,
    ) -> Result<Self> {
        let started = Instant::now();
        let extraction = search(model, config, progress)?;
        let ask = |words: &[Word]| Ok(model.ask(words)?.iter().map(|&it| it == 1).collect());
        Ok(Self {
            pushdown: settings.pushdown(&extraction, ask, model.longest(), progress)?,
            seconds: started.elapsed().as_secs_f64(),
            fidelity: fidelity(model, &extraction.machine, config.seed, progress)?,
            extraction,
        })
    }
}

impl ExtractSettings {
    /// The pushdown automaton of an acceptor that no DFA within the budget agrees with, if it has
    /// one, and `out` can hold it. `ask` says which words the model accepts.
    pub(crate) fn pushdown(
        &self,
        finite: &Extraction,
        ask: impl FnMut(&[Word]) -> Result<Vec<bool>>,
        longest: Option<usize>,
        progress: &Progress,
    ) -> Result<Option<PushdownExtraction>> {
        let is_writable = self
            .write
            .check_for(MachineClass::Pushdown, self.out.as_deref())
            .is_ok();
        if finite.converged || finite.machine.kind() != Kind::Dfa || !is_writable {
            return Ok(None);
        }
        search_pushdown(ask, finite.machine.alphabet(), longest, self.seed, progress)
    }

    /// Runs `find` on the model called `name`, and writes its machine.
    pub(crate) fn extract_by(
        &self,
        find: impl FnOnce(&ExtractConfig, &Progress) -> Result<Found>,
        name: impl Display,
        has_centroids: bool,
        context: &Context,
    ) -> Result<ExtractResult> {
        check_ranges(self)?;
        let out = self.out.as_deref();
        self.write.check(out)?;
        let config = self.extraction.config(self.seed, has_centroids, context)?;
        let Found {
            extraction,
            fidelity,
            pushdown,
            seconds,
        } = find(&config, &context.progress("extracting"))?;
        let follows_to = pushdown.as_ref().map(|found| (found.length, found.depth));
        let mut out = out.map(Path::to_owned);
        let (extracted, counterexample, report): (AnyMachine, _, _) = match pushdown {
            Some(found) => {
                let states = found.pushdown.state_count();
                let fidelity = Agreement::between(found.answers);
                let report = ExtractionReport {
                    states,
                    raw_states: states,
                    fidelity: fidelity.balanced(),
                    fidelity_accepted: fidelity.on_label(1),
                    fidelity_rejected: fidelity.on_label(0),
                    queries: extraction.queries + found.queries,
                    converged: found.counterexample.is_none(),
                };
                let word =
                    (found.counterexample).map(|word| found.pushdown.alphabet().spell(&word));
                (found.pushdown.into(), word, report)
            }
            None => {
                if !extraction.converged {
                    out = out.map(|out| file::sparing(&out, "unfinished"));
                }
                let report = ExtractionReport::new(&extraction, &fidelity, name, context);
                let word = extraction.spelled_counterexample();
                (extraction.machine.clone().into(), word, report)
            }
        };
        Ok(ExtractResult {
            path: (self.write).write(&extracted, &Default::default(), out.as_deref(), context)?,
            seconds,
            counterexample,
            extraction: report,
            kind: extracted.kind(),
            extracted,
            machine: extraction.machine,
            follows_to_length: follows_to.map(|(length, _)| length),
            follows_to_depth: follows_to.map(|(_, depth)| depth),
        })
    }
}
