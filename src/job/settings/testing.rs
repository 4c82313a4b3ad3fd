//! How a model is tested at each length.

use super::table::settings;
use super::value::LONGEST_WORD;
use crate::evaluate::TestPlan;
use crate::tutor::TapeSupervision;

settings! {
    /// The lengths at which a model is tested, and on what.
    pub struct TestSettings under "Test" {
        /// The lengths to test, as in 5,10,100 or 1..8 [default: 10,30,100,300,1000; in a style,
        /// around the training lengths; those of a file of pairs].
        at: Vec<usize> => value("N,N"), range(0, LONGEST_WORD);
        /// For context-free rules, take --at as depths of nesting [default: 1,2,5,10,20,50,100].
        by_depth: bool;
        /// Inputs at each length [default: 500; 50 for a pretrained model; all of a file's].
        count: Option<usize> => range(1, LONGEST_WORD);
        /// The chances that a digit repeats the last [default: 0.1, which is uniform].
        alpha: Vec<f64> => value("P,P"), range(0, 1);
        /// A length fails if its accuracy is below this.
        pass: f64 = 1.0 => value("SHARE"), range(0, 1);
    }
}

impl TestSettings {
    pub(crate) fn plan(&self, seed: u64) -> TestPlan {
        let mut at = self.at.clone();
        at.sort_unstable();
        at.dedup();
        let mut alpha = self.alpha.clone();
        if alpha.is_empty() {
            alpha.push(TapeSupervision::default().alpha);
        }
        TestPlan {
            at,
            by_depth: self.by_depth,
            count: self.count,
            alpha,
            pass: self.pass,
            seed,
        }
    }
}
