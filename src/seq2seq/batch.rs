//! Pairs as a batch for one training step.

use rand::RngExt;

use super::metadata::Metadata;
use crate::backend::batch::Batch;
use crate::dataset::{Example, UNLABELLED};
use crate::network::Positions;
use crate::random::Rng;
use crate::task::pairs::Rule;
use crate::word::{Symbol, Word};

impl Metadata {
    /// With a `classifier`, each prefix of an input has that rule's label too.
    ///
    /// Coupled positions start at a random row, and problems whose rows do not meet share a
    /// sequence. Otherwise rows far apart in the table would never compete for attention, and
    /// could come to look alike.
    pub(super) fn batch(
        &self,
        pairs: &[(Word, Word)],
        classifier: Option<&Rule>,
        rng: &mut Rng,
    ) -> Batch {
        let examples =
            (pairs.iter()).map(|(input, target)| self.example(input, target, classifier));
        if !self.shape.positions.has_table() {
            return Batch::new(&Vec::from_iter(examples), None);
        }
        let is_coupled = self.shape.positions == Positions::Coupled;
        let mut sequences: Vec<Example> = Vec::new();
        let mut all_rows: Vec<Vec<u32>> = Vec::new();
        for (example, (input, _)) in examples.zip(pairs) {
            let places = self.places(input, |spare| rng.random_range(0..=spare));
            let rows = Vec::from_iter((0..example.targets.len()).map(|index| places.at(index)));
            let is_clear_of =
                |other| other == 0 || rows[1..].iter().all(|it| it.abs_diff(other) > 1);
            let last = sequences.last_mut().zip(all_rows.last_mut());
            match last.filter(|(_, taken)| is_coupled && taken.iter().copied().all(is_clear_of)) {
                Some((sequence, taken)) => {
                    sequence.inputs.push(self.blank());
                    sequence.inputs.extend(example.inputs);
                    sequence.targets.extend(example.targets);
                    taken.extend(rows);
                }
                None => {
                    sequences.push(example);
                    all_rows.push(rows);
                }
            }
        }
        Batch::new(&sequences, None).with_places(&all_rows)
    }

    /// No loss is taken on the input, nor on what a style's runtime writes.
    fn example(&self, input: &[Symbol], target: &[Symbol], classifier: Option<&Rule>) -> Example {
        let mut inputs = self.prompt(input);
        let labels = classifier.and_then(|rule| rule.prefix_labels(input));
        let mut targets = labels.unwrap_or_else(|| vec![UNLABELLED; inputs.len()]);
        inputs.extend(target.iter().map(|&token| self.after(token)));
        match &self.prompt_format {
            Some(format) => {
                let names = target.iter().map(|&token| self.outputs.name(token));
                let label = |(&token, (_, is_own))| if is_own { token } else { UNLABELLED };
                targets.extend(target.iter().zip(format.authored(names)).map(label));
            }
            None => targets.extend(target),
        }
        targets.push(self.outputs.len() as Symbol);
        Example { inputs, targets }
    }
}
