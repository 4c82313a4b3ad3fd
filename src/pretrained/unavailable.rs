//! Stand-ins that can never be made, for a build without the feature `pretrained`.

use std::collections::HashMap;

use crate::backend::Device;
use crate::error::{ErrorKind, Result, error};
use crate::monitor::Progress;
use crate::seq2seq::{FitConfig, Prompting, Seq2SeqRecord, Writer};
use crate::task::text::PromptFormat;

pub(crate) type T5Metadata = serde_json::Value;
pub(crate) type Prompted = FineTunedT5;

/// No such model can be made.
pub(crate) enum FineTunedT5 {}

fn unavailable<T>() -> Result<T> {
    let error = error!("this build has no pretrained models").of_kind(ErrorKind::Unavailable);
    Err(error.with_help("build nerode with the feature `pretrained`"))
}

impl FineTunedT5 {
    pub(crate) fn new(_: &Prompting, _: &Progress) -> Result<Self> {
        unavailable()
    }

    pub(crate) fn train(
        _: &str,
        _: PromptFormat,
        _: &FitConfig,
        _: &Progress,
    ) -> Result<(Self, Seq2SeqRecord)> {
        unavailable()
    }

    pub(crate) fn decode(_: T5Metadata, _: &[u8], _: Device) -> Result<Self> {
        unavailable()
    }

    pub(crate) fn as_writer(&self) -> &dyn Writer {
        match *self {}
    }

    pub(crate) fn metadata(&self) -> &T5Metadata {
        match *self {}
    }

    pub(crate) fn parameters(&self) -> usize {
        match *self {}
    }

    pub(crate) fn encode(&self, _: HashMap<String, String>) -> Result<Vec<u8>> {
        match *self {}
    }
}
