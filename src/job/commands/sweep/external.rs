//! The cell of a model that is trained and run outside nerode.

use crate::error::Result;
use crate::evaluate::{TestPlan, Truth, black_box_scores};
use crate::job::commands::prove::ProveSettings;
use crate::job::commands::train::{Batches, ExternalArch, as_black_box};
use crate::machine::NO_OUTPUT;
use crate::monitor::Progress;
use crate::oracle::BlackBox;
use crate::sweep::record::{Record, TrainingSummary, fitting_tests};
use crate::word::Word;

pub(super) struct ExternalWork {
    pub(super) arch: ExternalArch,
    pub(super) batches: Batches,
    /// The longest word in the search for a counterexample.
    pub(super) max_length: usize,
}

impl ExternalWork {
    /// Trains the model, tests it and tries to refute it, all at once since it is not saved.
    pub(super) fn run(&self, tests: &TestPlan, progress: &Progress) -> Result<Record> {
        let Self { arch, batches, .. } = self;
        let mut record = Record {
            arch: Some(arch.name.clone()),
            tests: Some(tests.clone()),
            ..Record::default()
        };
        let (mut model, trained) = match arch.is_trainable {
            true => arch
                .train(batches, progress)
                .map(|(model, result)| (model, Some(result)))?,
            false => (arch.model(batches)?, None),
        };
        let (longest, takes_empty_word) = (model.longest(), model.takes_empty_word());
        let truth = batches.truth();
        let model = &mut as_black_box(&mut *model, truth)?;
        let mut scores = |tests: &TestPlan| {
            black_box_scores(model, Truth::Machine(truth), longest, tests, progress)
        };

        if let Some(result) = trained {
            let fitted = result.validation_accuracy == 1.0
                || scores(&fitting_tests(result.lengths, Vec::new()))?[0]
                    .first_failing_length
                    .is_none();
            (record.lengths, record.recipe) = (result.lengths, Some(batches.config.recipe));
            record.training = Some(TrainingSummary {
                steps: result.steps,
                seconds: result.seconds,
                validation_accuracy: result.validation_accuracy,
                validation_length: Some(result.validation_length),
                fitted,
                ..TrainingSummary::default()
            });
        }
        record.scores = scores(tests)?;
        record
            .scores
            .retain(|score| score.length > 0 || takes_empty_word);

        // The tests have already shown where a model fails that did not fit.
        if record.is_fitted() != Some(false) {
            let mut search = ProveSettings::default();
            (search.black_box.longest, search.proof.max_length) = (longest, self.max_length);
            search.seed = batches.config.seed;
            model.forget();
            let word = search
                .refute(model, Truth::Machine(truth), progress)?
                .proof
                .word;
            // As for our networks, a word that the task gives no answer does not count.
            let has_answer = |word: &Word| truth.outputs().name(truth.label(word)) != NO_OUTPUT;
            let word = word.filter(|word| !word.is_empty() && has_answer(word));
            record.refuted_at = word.map(|word| word.len());
        }
        Ok(record)
    }
}
