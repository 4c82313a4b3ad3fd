use super::command::{Invocation, Subcommand, argument};
use super::flags::{self, required};
use super::output::{Output, shown};
use crate::error::Result;
use crate::job::{self, ImportSettings};
use crate::machine::Kind;
use crate::wording::counted;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "import",
    about: "Read a PyTorch nn.RNN, nn.GRU or nn.LSTM classifier or language model",
    examples: &[
        "nerode import gru.pt --alphabet 0,1 --probe 0110=1 --out gru.safetensors",
        "nerode import lm.pt --alphabet a,b --start-token 2 --language-model --out lm.safetensors",
    ],
    common_flags: "alphabet out classes start-token probe",
    arguments: |command| {
        command
            .arg(argument("WEIGHTS", "A state dict, as .pt or safetensors"))
            .args(flags::of::<ImportSettings>())
            .mut_arg("alphabet", required)
            .mut_arg("out", required)
            .mut_arg("probe", |probe| probe.allow_hyphen_values(true))
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let result = job::import(call.path("WEIGHTS"), &call.settings()?, call.terminal)?;
    let network = result.model.network();
    let input = if network.shape().embedding > 0 {
        "embedded"
    } else {
        "one-hot"
    };
    let mut head = String::new();
    if result.head_layers > 1 {
        head += &format!(", a head of {} layers", result.head_layers);
    }
    if let Some(threshold) = result.threshold {
        head += &format!(", accepting where every step is above {threshold}");
    } else if network.kind() != Kind::Dfa {
        head += &format!(", classes {}", network.outputs());
    }
    let text = format!(
        "{}: {}, {} of {} units, {input} input over {}{head}; {} passed",
        shown(&result.path),
        result.arch,
        counted(result.layers, "layer"),
        result.hidden,
        network.alphabet(),
        counted(result.probes, "probe")
    );
    output.result(&result, text)?;
    Ok(true)
}
