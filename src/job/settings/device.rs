//! The value of `--device`, and what `auto` makes of it.

use super::value::{Form, Scalar};
use crate::backend::Device;
use crate::checkpoint::Checkpoint;
use crate::context::Context;
use crate::error::{Error, Result, error};
use crate::job::input::Input;

/// Where a job runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// No choice: a GPU if that suits the job. Only a build with GPU support says which it took.
    #[default]
    Unset,
    /// A GPU if there is one and the job is large enough, with a note that says which and why.
    Auto,
    /// This device, or an error if it is missing.
    Named(Device),
}

impl Scalar for DeviceChoice {
    fn form() -> Form {
        Form::Text
    }

    fn parse(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        let device = text.parse().map(Self::Named);
        device.map_err(|_| Error::new("expected auto, cpu, cuda, cuda:N or metal"))
    }
}

impl DeviceChoice {
    /// This choice, or `other` if none was made. Fails if the device that counts is missing.
    pub(crate) fn or(self, other: Self) -> Result<Self> {
        let choice = if self == Self::Unset { other } else { self };
        if let Self::Named(device) = choice {
            device.check()?;
        }
        Ok(choice)
    }

    /// The device for steps of `work` multiplications.
    pub(crate) fn for_work(self, work: usize, context: &Context) -> Result<Device> {
        if let Self::Named(device) = self {
            device.check()?;
            return Ok(device);
        }
        let (device, reason) = Device::suited_to(work);
        if self == Self::Auto || Device::BUILT.is_some() {
            context.note_once(error!("device: {device}, since {reason}"));
        }
        Ok(device)
    }

    /// For work that only our CPU kernels do.
    pub(crate) fn require_cpu(self, context: &Context) -> Result<()> {
        let device = self.for_work(0, context)?;
        if device == Device::Cpu {
            return Ok(());
        }
        let error = error!(
            "{device} trains networks and runs pretrained models, but this runs on the CPU alone"
        );
        Err(error.with_help("leave out --device: a checkpoint from any device runs here"))
    }

    /// The checkpoint that `input` gives, ready to run.
    pub(crate) fn load(self, input: &Input, context: &Context) -> Result<Checkpoint> {
        let checkpoint = input.checkpoint(&|| self.for_work(usize::MAX, context))?;
        if !matches!(&checkpoint, Checkpoint::Seq2Seq(model) if model.metadata().is_none()) {
            self.require_cpu(context)?;
        }
        Ok(checkpoint)
    }
}
