//! What training is shown of a task on a tape.

use super::split::Split;
use crate::choice::choices;

choices! {
    /// What training is told about a problem.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Supervision {
        /// The tutor's action at every step of real episodes; on declared tapes, the same as
        /// protocol
        #[default]
        Demonstrations = "demonstrations",
        /// Only the answer: a small controller is found by search, and the network learns from that
        Outcome = "outcome",
        /// The tutor's actions in real episodes, and never any others
        Episodes = "episodes",
        /// Also its actions on words of the protocol, which no episode need give
        Protocol = "protocol",
    }
}

/// What a learner is shown.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct TapeSupervision {
    /// The chance that a digit repeats the one before it.
    pub(crate) alpha: f64,
    /// `None` for fresh demonstrations at every step.
    pub(crate) demos: Option<usize>,
    /// Whether the learner chooses its demonstrations.
    pub(crate) ask: bool,
    #[serde(rename = "supervision")]
    pub(crate) kind: Supervision,
    /// Whether problems are split by their text. Checkpoints before version 4 lack this field.
    #[serde(default)]
    pub(crate) splits_by_text: bool,
}

impl Default for TapeSupervision {
    fn default() -> Self {
        Self {
            alpha: 0.1,
            demos: None,
            ask: false,
            kind: Supervision::default(),
            splits_by_text: true,
        }
    }
}

impl TapeSupervision {
    /// The problems that neither training nor validation saw.
    pub(crate) fn test_split(&self) -> Split {
        match self.splits_by_text {
            true => Split::Test,
            false => Split::FormerTest,
        }
    }

    /// Whether the network meets one set of demonstrations, in validation too.
    pub(crate) fn is_fixed(&self) -> bool {
        self.demos.is_some() && self.kind != Supervision::Outcome
    }
}
