//! Models that read a whole problem and write its answer: our Transformer, and pretrained ones.

mod fit;
mod generate;
mod layout;
mod own;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) use fit::{Fit, Regimen};
pub(crate) use own::Design;

use super::Monitor;
use super::pretrained::Tuned;
use crate::error::Result;
use crate::format::file;
use crate::format::json::Stamp;
use crate::network::checkpoint;
use crate::task::written::{Notation, Sheet};
pub(super) use fit::{Learner, fit};
use own::Own;

fn stamp() -> Stamp {
    Stamp::new("nerode-solver", 1)
}

/// What a model is shown of a sheet: not its target.
pub(crate) struct Question<'a> {
    pub(super) prompt: &'a str,
    /// The digits in the longer operand.
    pub(super) length: usize,
    /// The most tokens that may be written.
    pub(super) allowance: usize,
}

impl<'a> From<&'a Sheet> for Question<'a> {
    fn from(sheet: &'a Sheet) -> Self {
        Self {
            prompt: &sheet.prompt,
            length: sheet.length,
            allowance: sheet.allowance(),
        }
    }
}

/// Anything that answers written problems by free generation.
pub(crate) trait Scribe: Sync {
    fn notation(&self) -> &Notation;

    /// Why the model cannot represent problems of this length, if it cannot.
    fn beyond(&self, length: usize) -> Option<String>;

    /// How many problems of each length it can be asked in reasonable time.
    fn usual_count(&self) -> usize;

    /// What it writes after each prompt, greedily. No question may be [`Self::beyond`] it.
    fn write(&self, questions: &[Question]) -> Result<Vec<String>>;

    /// What it writes for each sheet, and whether the final answer in that is right.
    fn attempt(&self, sheets: &[Sheet]) -> Result<Vec<(String, bool)>> {
        let written = self.write(&sheets.iter().map(Question::from).collect::<Vec<_>>())?;
        let judge = |(written, sheet): (String, &Sheet)| {
            let is_right = self.notation().read(&written).as_ref() == Some(&sheet.answer);
            (written, is_right)
        };
        Ok(written.into_iter().zip(sheets).map(judge).collect())
    }
}

/// A trained model, with the record of its training.
pub(crate) struct Solver {
    network: Kind,
    pub(crate) fit: Fit,
}

enum Kind {
    Own(Own),
    Tuned(Box<Tuned>),
}

/// The model to train.
pub(crate) enum Origin {
    Fresh(Design),
    /// A name on the hub, or a folder.
    Pretrained(String),
}

#[derive(Serialize, Deserialize)]
struct Header<T> {
    #[serde(flatten)]
    stamp: Stamp,
    training: Fit,
    model: T,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Description {
    Transformer(own::Description),
    T5(super::pretrained::Description),
}

impl Solver {
    pub(crate) fn train(origin: &Origin, regimen: &Regimen, monitor: &dyn Monitor) -> Result<Self> {
        regimen.check()?;
        let (network, fit) = match origin {
            Origin::Fresh(design) => {
                own::train(design, regimen, monitor).map(|(own, fit)| (Kind::Own(own), fit))?
            }
            Origin::Pretrained(name) => Tuned::train(name, regimen, monitor)
                .map(|(tuned, fit)| (Kind::Tuned(Box::new(tuned)), fit))?,
        };
        Ok(Self { network, fit })
    }

    pub(crate) fn scribe(&self) -> &dyn Scribe {
        match &self.network {
            Kind::Own(own) => own,
            Kind::Tuned(tuned) => &**tuned,
        }
    }

    pub(crate) fn is_pretrained(&self) -> bool {
        matches!(self.network, Kind::Tuned(_))
    }

    pub(crate) fn architecture(&self) -> &'static str {
        if self.is_pretrained() {
            "t5"
        } else {
            "transformer"
        }
    }

    pub(crate) fn parameters(&self) -> usize {
        match &self.network {
            Kind::Own(own) => own.weights.len(),
            Kind::Tuned(tuned) => tuned.parameters(),
        }
    }

    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let header = |model| Header {
            stamp: stamp(),
            training: self.fit.clone(),
            model,
        };
        let bytes = match &self.network {
            Kind::Own(own) => {
                let header = header(Description::Transformer(own.about.clone()));
                checkpoint::encode_tensors(&header, &own.about.shape, &own.weights)?
            }
            Kind::Tuned(tuned) => tuned.encode(checkpoint::metadata(&header(Description::T5(
                tuned.about().clone(),
            )))?)?,
        };
        file::write(path, bytes)
    }

    /// `None` if `bytes` are a checkpoint of another kind.
    pub(super) fn decode(
        bytes: &[u8],
        device: &dyn Fn() -> Result<super::Device>,
    ) -> Result<Option<Self>> {
        let header = checkpoint::header(bytes)?;
        if !stamp().is_on(&header) {
            return Ok(None);
        }
        let Header {
            training, model, ..
        } = stamp().parse(&header)?;
        let network = match model {
            Description::Transformer(about) => Kind::Own(Own::decode(about, bytes)?),
            Description::T5(about) => {
                Kind::Tuned(Box::new(Tuned::decode(about, bytes, device()?)?))
            }
        };
        Ok(Some(Self {
            network,
            fit: training,
        }))
    }
}
