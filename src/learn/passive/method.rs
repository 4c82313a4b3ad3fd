//! The ways to learn from a sample.

use super::sessions::MergeTest;
use crate::choice::choices;
use crate::error::{ErrorKind, Result, error};

choices! {
    /// A way to learn from a sample.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Strategy {
        /// Try the methods, the cheapest first, and keep the best machine
        #[default]
        Auto = "auto",
        /// Search for the machine of least description length
        Mdl = "mdl",
        /// Merge states, after a beam search for the first merges
        Beam = "beam",
        /// Merge states, the pair with the most evidence first
        Edsm = "edsm",
        /// Merge states, the first pair that fits
        Rpni = "rpni",
        /// Search for the smallest machine that fits, with a SAT solver
        Sat = "sat" | "exact",
        /// For a log: merge states whose frequencies pass Hoeffding's test
        Alergia = "alergia",
        /// For a log: merge states unless their events are far likelier apart
        Likelihood = "likelihood",
    }
}

/// What a method makes of wrong labels.
#[derive(PartialEq)]
pub(super) enum Noise {
    /// It finds them by itself.
    Found,
    /// It must be told their share.
    Given,
    /// It fits every label.
    Refused,
}

impl Strategy {
    pub(super) fn noise(self) -> Noise {
        match self {
            Self::Auto | Self::Mdl => Noise::Found,
            Self::Edsm | Self::Rpni => Noise::Given,
            Self::Beam | Self::Sat | Self::Alergia | Self::Likelihood => Noise::Refused,
        }
    }

    /// The test by which it merges the states of a log. `None` unless it is for logs.
    pub(crate) fn merge_test(self) -> Option<MergeTest> {
        match self {
            Self::Alergia => Some(MergeTest::Alergia),
            Self::Likelihood => Some(MergeTest::Likelihood),
            Self::Auto | Self::Mdl | Self::Beam | Self::Edsm | Self::Rpni | Self::Sat => None,
        }
    }

    pub(crate) fn is_for_logs(self) -> bool {
        self.merge_test().is_some()
    }

    pub(super) fn check_available(self) -> Result<()> {
        if self == Self::Sat && !cfg!(feature = "sat") {
            return Err(error!("this nerode was built without the SAT solver")
                .with_help("use edsm or rpni, or build it with the feature sat")
                .of_kind(ErrorKind::Unavailable));
        }
        Ok(())
    }
}
