//! A trained sequence-to-sequence model, ours or fine-tuned, and its file.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::backend::Device;
use crate::error::{Result, error};
use crate::format::json::Stamp;
use crate::monitor::Progress;
use crate::network::storage;
use crate::pretrained::{FineTunedT5, T5Metadata};
use crate::random::stream;
use crate::seq2seq::{
    self, Attempt, InitialWeights, Metadata, MetadataV1, ScratchModel, Seq2SeqPlan, Seq2SeqRecord,
    Writer, stamp,
};
use crate::task::text::PromptFormat;
use crate::word::Word;

/// A model that reads a whole problem and writes its answer, with the record of its training.
pub struct Seq2SeqModel {
    network: Weights,
    pub(crate) record: Seq2SeqRecord,
}

enum Weights {
    Scratch(Box<ScratchModel>),
    FineTuned(Box<FineTunedT5>),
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

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    stamp: Stamp,
    training: Seq2SeqRecord,
    model: StoredModel,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum StoredModel {
    Pairs(Box<Metadata>),
    T5(Box<T5Metadata>),
    #[serde(rename = "transformer", skip_serializing)]
    Version1(Box<MetadataV1>),
}

impl Seq2SeqModel {
    pub(crate) fn train(plan: &Seq2SeqPlan, progress: &Progress) -> Result<Self> {
        let (network, record) = match &plan.weights {
            InitialWeights::Fresh(metadata) => {
                let (model, record) = seq2seq::train(plan, metadata, progress)?;
                (Weights::Scratch(Box::new(model)), record)
            }
            InitialWeights::Pretrained(name, format) => {
                let (model, record) = FineTunedT5::train(name, *format, &plan.fit, progress)?;
                (Weights::FineTuned(Box::new(model)), record)
            }
        };
        Ok(Self { network, record })
    }

    pub(crate) fn as_writer(&self) -> &dyn Writer {
        match &self.network {
            Weights::Scratch(model) => &**model,
            Weights::FineTuned(model) => model.as_writer(),
        }
    }

    /// The tokens and the shape of one of our own networks. `None` for a pretrained model.
    pub(crate) fn metadata(&self) -> Option<&Metadata> {
        match &self.network {
            Weights::Scratch(model) => Some(&model.metadata),
            Weights::FineTuned(_) => None,
        }
    }

    pub(crate) fn architecture(&self) -> String {
        (self.metadata()).map_or("t5".to_owned(), |metadata| metadata.shape.architecture())
    }

    pub(crate) fn parameters(&self) -> usize {
        match &self.network {
            Weights::Scratch(model) => model.weights.len(),
            Weights::FineTuned(model) => model.parameters(),
        }
    }

    /// Its task and how that is written, as `info` shows them.
    pub(crate) fn task_facts(&self) -> Value {
        match (self.as_writer().prompt_format(), self.metadata()) {
            (None, Some(metadata)) => json!({
                "task": metadata.task,
                "style": "plain",
                "blanks": metadata.blanks,
                "labels": metadata.labels,
                "alphabet": metadata.inputs,
                "outputs": metadata.outputs,
            }),
            (format, _) => json!(format),
        }
    }

    /// Hands `take` the completion of each line, up to the first that the model cannot read.
    pub(crate) fn complete(
        &self,
        lines: &[&str],
        progress: &Progress,
        mut take: impl FnMut(Completion),
    ) -> Result<()> {
        let writer = self.as_writer();
        let mut fault = Ok(());
        let (inputs, attempts) = match (&self.network, writer.prompt_format()) {
            (_, Some(format)) => in_style(writer, format, lines, &mut fault, progress)?,
            (Weights::Scratch(model), None) => in_own_tokens(model, lines, &mut fault, progress)?,
            (Weights::FineTuned(_), None) => unreachable!("a pretrained model has a style"),
        };
        let outputs = writer.own_tokens().map_or(&[][..], |[_, it]| it.names());
        let has_long_tokens = outputs.iter().any(|name| name.chars().count() > 1);
        for ((input, attempt), line) in inputs.into_iter().zip(attempts).zip(lines) {
            let as_typed = |answer: &String| match has_long_tokens || is_spaced(line) {
                true => answer.clone(),
                false => answer.replace(' ', ""),
            };
            take(Completion {
                input,
                as_typed: attempt.answer.as_ref().map(as_typed),
                written: attempt.written,
                output: attempt.answer,
            });
        }
        fault
    }

    pub(super) fn encode(&self) -> Result<Vec<u8>> {
        let header = |model| Header {
            stamp: stamp(),
            training: self.record.clone(),
            model,
        };
        match &self.network {
            Weights::Scratch(model) => {
                let header = header(StoredModel::Pairs(Box::new(model.metadata.clone())));
                storage::encode_tensors(&header, &model.metadata.shape, &model.weights)
            }
            Weights::FineTuned(model) => {
                let header = header(StoredModel::T5(Box::new(model.metadata().clone())));
                model.encode(storage::metadata(&header)?)
            }
        }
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
        let header: Header = stamp().parse(&header)?;
        let scratch = |it| {
            ScratchModel::read(it, bytes)
                .map(Box::new)
                .map(Weights::Scratch)
        };
        let network = match header.model {
            StoredModel::Pairs(metadata) => scratch(*metadata)?,
            StoredModel::Version1(metadata) => scratch(metadata.upgraded()?)?,
            StoredModel::T5(metadata) => {
                Weights::FineTuned(Box::new(FineTunedT5::decode(*metadata, bytes, device()?)?))
            }
        };
        let record = header.training;
        Ok(Some(Self { network, record }))
    }
}

/// Whether a space stands between two letters or digits.
fn is_spaced(line: &str) -> bool {
    let words = line.split_whitespace();
    (words.clone().zip(words.skip(1))).any(|(left, right)| {
        left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric)
    })
}

/// What `parse` makes of each line up to the first on which it fails, whose error goes in `fault`.
fn parsed<T>(lines: &[&str], fault: &mut Result<()>, parse: impl Fn(&str) -> Result<T>) -> Vec<T> {
    let parse = |line: &&str| parse(line).map_err(|error| *fault = Err(error)).ok();
    lines.iter().map_while(parse).collect()
}

fn in_style(
    writer: &dyn Writer,
    format: &PromptFormat,
    lines: &[&str],
    fault: &mut Result<()>,
    progress: &Progress,
) -> Result<(Vec<String>, Vec<Attempt>)> {
    let examples = parsed(lines, fault, |line| {
        let problem = format.parse(line)?;
        let digits = problem.len();
        match writer.why_too_long(digits, &[]) {
            Some(reason) => Err(error!(
                "the model cannot represent {digits} digits: {reason}"
            )),
            None => Ok(format.write(problem, &mut stream(0, "names"))),
        }
    });
    let attempts = writer.attempt(&examples, false, progress)?;
    Ok((examples.into_iter().map(|it| it.prompt).collect(), attempts))
}

fn in_own_tokens(
    model: &ScratchModel,
    lines: &[&str],
    fault: &mut Result<()>,
    progress: &Progress,
) -> Result<(Vec<String>, Vec<Attempt>)> {
    let tokens = &model.metadata.inputs;
    let inputs: Vec<Word> = parsed(lines, fault, |line| {
        let bare = || tokens.parse(line.trim_end().trim_end_matches('='));
        let input = tokens
            .parse(line)
            .or_else(|error| bare().map_err(|_| error))?;
        let count = input.len();
        match model.why_too_long(count, &[]) {
            Some(reason) => Err(error!(
                "the model cannot represent {count} tokens: {reason}"
            )),
            None => Ok(input),
        }
    });
    let spelled = inputs.iter().map(|input| tokens.spell(input)).collect();
    Ok((spelled, model.answer(inputs, progress)?))
}

impl std::fmt::Debug for Seq2SeqModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (architecture, parameters) = (self.architecture(), self.parameters());
        write!(f, "{architecture} of {parameters} weights")
    }
}
