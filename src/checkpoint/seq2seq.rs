//! A trained sequence-to-sequence model, ours or fine-tuned, and its file.

use serde::{Deserialize, Serialize};

use crate::backend::Device;
use crate::error::Result;
use crate::format::json::Stamp;
use crate::monitor::Progress;
use crate::network::storage;
use crate::pretrained::FineTunedT5;
use crate::seq2seq::pairs::{self, PairMetadata, PairModel, PairPlan};
use crate::seq2seq::scratch::{self, ScratchTransformer};
use crate::seq2seq::{Generator, Seq2SeqConfig, Seq2SeqRecord, TransformerConfig, stamp};

/// Other models are still written as version 1, which earlier releases open.
const VERSION_OF_PAIRS: u32 = 2;

/// A model that reads a whole problem and writes its answer, with the record of its training.
pub struct Seq2SeqModel {
    network: Weights,
    pub(crate) record: Seq2SeqRecord,
}

enum Weights {
    Scratch(Box<ScratchTransformer>),
    FineTunedT5(Box<FineTunedT5>),
    Pairs(Box<PairModel>),
}

/// What a model makes of a line that a user typed.
pub(crate) struct Completion {
    /// The line as the model read it, with spaces between its tokens.
    pub(crate) input: String,
    /// All that it wrote, its working included.
    pub(crate) written: String,
    /// The final answer in that, with spaces between its tokens.
    pub(crate) output: Option<String>,
    /// That answer with no spaces, if the line has none between its tokens and none are needed.
    pub(crate) as_typed: Option<String>,
}

/// How a model is asked.
pub(crate) enum Writer<'a> {
    /// About copy, reverse or add, in a style.
    Styled(&'a dyn Generator),
    /// In the tokens of its own task.
    Pairs(&'a PairModel),
}

/// All that is settled before training.
pub(crate) enum Seq2SeqPlan {
    Styled(InitialWeights, Seq2SeqConfig),
    Pairs(Box<PairPlan>),
}

/// The model to train.
pub(crate) enum InitialWeights {
    Fresh(TransformerConfig),
    /// A name on the hub, or a folder.
    Pretrained(String),
}

#[derive(Serialize, Deserialize)]
struct Header<T> {
    #[serde(flatten)]
    stamp: Stamp,
    training: Seq2SeqRecord,
    model: T,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Metadata {
    Transformer(scratch::TransformerMetadata),
    T5(crate::pretrained::T5Metadata),
    Pairs(PairMetadata),
}

impl Seq2SeqModel {
    pub(crate) fn train(plan: &Seq2SeqPlan, progress: &Progress) -> Result<Self> {
        let (network, record) = match plan {
            Seq2SeqPlan::Styled(InitialWeights::Fresh(design), config) => {
                scratch::train(design, config, progress)
                    .map(|(ours, fit)| (Weights::Scratch(Box::new(ours)), fit))?
            }
            Seq2SeqPlan::Styled(InitialWeights::Pretrained(name), config) => {
                config.check()?;
                FineTunedT5::train(name, config, progress)
                    .map(|(tuned, fit)| (Weights::FineTunedT5(Box::new(tuned)), fit))?
            }
            Seq2SeqPlan::Pairs(plan) => pairs::train(plan, progress)
                .map(|(model, fit)| (Weights::Pairs(Box::new(model)), fit))?,
        };
        Ok(Self { network, record })
    }

    pub(crate) fn writer(&self) -> Writer<'_> {
        match &self.network {
            Weights::Scratch(own) => Writer::Styled(&**own),
            Weights::FineTunedT5(tuned) => Writer::Styled(&**tuned),
            Weights::Pairs(model) => Writer::Pairs(model),
        }
    }

    /// Hands `take` the completion of each line, up to the first that the model cannot read.
    pub(crate) fn complete(
        &self,
        lines: &[&str],
        progress: &Progress,
        mut take: impl FnMut(Completion),
    ) -> Result<()> {
        for line in lines {
            take(match self.writer() {
                Writer::Pairs(model) => {
                    let input = [model.parse(line)?];
                    let written = model.answer(&input, progress)?.remove(0);
                    let (answer, outputs) = (written.answer(), &model.metadata.outputs);
                    Completion {
                        input: model.metadata.inputs.spell(&input[0]),
                        written: outputs.spell(answer.unwrap_or(&written.tokens)),
                        output: answer.map(|answer| outputs.spell(answer)),
                        as_typed: answer.map(|answer| model.spell_like(answer, line)),
                    }
                }
                Writer::Styled(generator) => {
                    let format = generator.prompt_format();
                    let problem = format.parse(line)?;
                    let length = problem.len();
                    if let Some(reason) = generator.beyond(length) {
                        let cause = format!("the model cannot represent {length} digits: {reason}");
                        return Err(crate::error::Error::new(cause));
                    }
                    let example = [format.write(&problem, &mut crate::random::stream(0, "names"))];
                    let (written, _) = generator.evaluate(&example, progress)?.remove(0);
                    let digits = format.read(&written);
                    let spelled = |gap| digits.as_ref().map(|it| crate::tutor::spell(it, gap));
                    let is_gap = |[a, b, c]: &[u8; 3]| {
                        *b == b' ' && a.is_ascii_digit() && c.is_ascii_digit()
                    };
                    let is_spaced = line.as_bytes().array_windows().any(is_gap);
                    Completion {
                        input: example[0].prompt.clone(),
                        output: spelled(" "),
                        as_typed: spelled(if is_spaced { " " } else { "" }),
                        written,
                    }
                }
            });
        }
        Ok(())
    }

    pub(crate) fn is_pretrained(&self) -> bool {
        matches!(self.network, Weights::FineTunedT5(_))
    }

    pub(crate) fn architecture(&self) -> String {
        match &self.network {
            Weights::Scratch(own) => own.metadata.shape.architecture(),
            Weights::FineTunedT5(_) => "t5".to_owned(),
            Weights::Pairs(model) => model.metadata.shape.architecture(),
        }
    }

    pub(crate) fn parameters(&self) -> usize {
        match &self.network {
            Weights::Scratch(own) => own.weights.len(),
            Weights::FineTunedT5(tuned) => tuned.parameters(),
            Weights::Pairs(model) => model.weights.len(),
        }
    }

    pub(super) fn encode(&self) -> Result<Vec<u8>> {
        let header = |model| Header {
            stamp: stamp(),
            training: self.record.clone(),
            model,
        };
        let bytes = match &self.network {
            Weights::Scratch(own) => {
                let header = header(Metadata::Transformer(own.metadata.clone()));
                storage::encode_tensors(&header, &own.metadata.shape, &own.weights)?
            }
            Weights::FineTunedT5(tuned) => tuned.encode(storage::metadata(&header(
                Metadata::T5(tuned.metadata().clone()),
            ))?)?,
            Weights::Pairs(model) => {
                let header = Header {
                    stamp: stamp().at_least(VERSION_OF_PAIRS),
                    ..header(Metadata::Pairs(model.metadata.clone()))
                };
                storage::encode_tensors(&header, &model.metadata.shape, &model.weights)?
            }
        };
        Ok(bytes)
    }

    /// `None` if `bytes` are a checkpoint of another kind.
    pub(super) fn decode(
        bytes: &[u8],
        device: &dyn Fn() -> Result<Device>,
    ) -> Result<Option<Self>> {
        let header = storage::header(bytes)?;
        if !stamp().is_on(&header) {
            return Ok(None);
        }
        let Header {
            training, model, ..
        } = stamp().at_least(VERSION_OF_PAIRS).parse(&header)?;
        let network = match model {
            Metadata::Transformer(metadata) => {
                Weights::Scratch(Box::new(ScratchTransformer::decode(metadata, bytes)?))
            }
            Metadata::T5(metadata) => {
                Weights::FineTunedT5(Box::new(FineTunedT5::decode(metadata, bytes, device()?)?))
            }
            Metadata::Pairs(metadata) => {
                Weights::Pairs(Box::new(PairModel::decode(metadata, bytes)?))
            }
        };
        Ok(Some(Self {
            network,
            record: training,
        }))
    }
}

impl std::fmt::Debug for Seq2SeqModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} of {} weights",
            self.architecture(),
            self.parameters()
        )
    }
}
