//! Extraction by active learning.

use super::abstraction::Abstraction;
use super::config::ExtractConfig;
use super::evidence::{Evidence, pumped};
use super::extraction::Extraction;
use super::model::StatefulModel;
use super::model_oracle::ModelOracle;
use crate::error::Result;
use crate::learn::active::conformance;
use crate::learn::active::learner::Learner;
use crate::machine::shortlex;
use crate::oracle::{Cache, Oracle};
use crate::random::stream;

pub(super) fn extract(
    oracle: &ModelOracle<impl StatefulModel>,
    config: &ExtractConfig,
) -> Result<Extraction> {
    let mut uncached = oracle;
    let cache = Cache::new(&mut uncached, oracle.longest(), oracle.progress);
    let mut learner = Learner::within(cache, config.max_states, usize::MAX)?;
    let mut abstraction = (!config.black_box)
        .then(|| Abstraction::new(oracle))
        .transpose()?;
    // Random Wp tests soon leave a protocol, so a controller also gets walks that keep to it.
    let is_sampled = !config.black_box || oracle.domain.is_some();
    let mut evidence = is_sampled
        .then(|| Evidence::new(oracle, config.seed))
        .transpose()?;
    let mut rng = stream(config.seed, "conformance");
    let mut hypotheses = Vec::new();
    let mut faults = Vec::new();
    let has_passed = loop {
        oracle.progress.check()?;
        oracle
            .progress
            .status(format_args!("extracting, {} states", learner.state_count()));
        let hypothesis = learner.hypothesis();
        if learner.is_cut_short {
            hypotheses.push(hypothesis);
            break false;
        }
        let mut word = match &mut abstraction {
            Some(abstraction) => abstraction.counterexample(&mut learner, &hypothesis)?,
            None => conformance::counterexample(&mut learner, &hypothesis, &mut rng)?,
        };
        if let (None, Some(evidence)) = (&word, &mut evidence) {
            word = evidence.challenge(&hypothesis)?.cloned();
        }
        hypotheses.push(hypothesis);
        let Some(word) = word else {
            break true;
        };
        faults.push(word.clone());
        if learner.state_count() >= config.max_states {
            break false;
        }
        // A word that the learner finds no fault with would be offered for ever.
        let answer = learner.oracle.ask(std::slice::from_ref(&word))?[0];
        if answer == learner.hypothesis().label(&word) {
            break false;
        }
        match learner.refine(&word, config.max_states) {
            Err(_) if learner.oracle.has_refused => break false,
            other => other?,
        }
    };

    let mut best = if has_passed {
        let passed = Extraction {
            queries: evidence.map_or(0, |evidence| evidence.queries()),
            ..Extraction::new(&learner.hypothesis())
        };
        pumped(oracle, passed, config.seed)?
    } else {
        // Late hypotheses model the network's mistakes, so an earlier one is often better.
        let evidence = evidence.map_or_else(|| Evidence::new(oracle, config.seed), Ok)?;
        let mut candidates = Vec::new();
        for hypothesis in &hypotheses {
            oracle.progress.check()?;
            candidates.push(Extraction::new(hypothesis));
        }
        let mut best = evidence.best(candidates)?;
        learner.oracle.ask(&faults)?;
        let mut known = learner.oracle.against(&best.machine);
        known.extend(best.counterexample);
        known.retain(|word| oracle.allows(word));
        best.counterexample = known
            .into_iter()
            .min_by(|a, b| shortlex(a).cmp(&shortlex(b)));
        best
    };
    best.queries += learner.oracle.queries();
    Ok(best)
}
