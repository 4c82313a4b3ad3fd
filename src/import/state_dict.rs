//! The named tensors in a safetensors or PyTorch file.

use std::collections::BTreeMap;
use std::path::Path;

use candle_core::{DType, Device, Tensor, pickle, safetensors};

use crate::error::{Result, ensure, ensure_limit, error};
use crate::format::{Signature, file};
use crate::network::{Network, storage};

/// Where training scripts put the state dict in a larger checkpoint.
const USUAL_KEYS: [&str; 5] = [
    "state_dict",
    "model_state_dict",
    "model",
    "model_state",
    "net",
];
const MOST_NUMBERS: usize = 1 << 28;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Array {
    pub(super) dimensions: Vec<usize>,
    pub(super) values: Vec<f32>,
}

/// Named tensors in memory, each stored row by row.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StateDict(pub(super) BTreeMap<String, Array>);

impl StateDict {
    /// Adds a tensor, or replaces the one of that name. Its values must be finite, and as many as
    /// its dimensions say.
    pub fn insert(&mut self, name: &str, dimensions: Vec<usize>, values: Vec<f32>) -> Result<()> {
        ensure!(
            size(&dimensions) == values.len(),
            "the tensor {name} has {} values, and the dimensions {dimensions:?}",
            values.len()
        );
        ensure!(
            values.iter().all(|value| value.is_finite()),
            "the tensor {name} holds NaN or infinity"
        );
        self.0.insert(name.to_owned(), Array { dimensions, values });
        Ok(())
    }

    /// Each tensor's name, dimensions and values, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[usize], &[f32])> {
        let tensors = self.0.iter();
        tensors.map(|(name, array)| (&name[..], &array.dimensions[..], &array.values[..]))
    }

    /// Writes a safetensors file of `f32` tensors, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let named = self.iter();
        let named =
            named.map(|(name, dimensions, values)| (name.into(), dimensions.into(), values));
        file::write(path.as_ref(), storage::serialize(None, named.collect())?)
    }

    /// `key` is the entry of a larger checkpoint that holds the state dict.
    pub(crate) fn read(path: &Path, key: Option<&str>) -> Result<Self> {
        file::parse_bytes(path, |bytes| {
            let mut all = Self::default();
            for (name, tensor) in tensors(path, bytes, key)? {
                let flat = tensor
                    .to_dtype(DType::F32)
                    .and_then(|tensor| tensor.flatten_all());
                let values = flat.and_then(|flat| flat.to_vec1());
                let values =
                    values.map_err(|cause| error!("cannot read the tensor {name}: {cause}"))?;
                all.insert(&name, tensor.dims().to_vec(), values)?;
            }
            Ok(all)
        })
    }
}

impl Network {
    /// The weights, under the names that they have in a checkpoint.
    pub fn state_dict(&self) -> StateDict {
        let named = self.shape().parts().map(|(part, dimensions)| {
            let values = self.part(part).to_vec();
            (part.to_string(), Array { dimensions, values })
        });
        StateDict(named.collect())
    }

    /// The weights of an imported network, under the names and with the dimensions that they have
    /// in its PyTorch module, for `load_state_dict`. What the network does not use is as it came.
    pub fn module_state_dict(&self) -> Result<StateDict> {
        let mut tensors = StateDict::default();
        for tensor in &self.module()?.tensors {
            tensors.insert(
                &tensor.name,
                tensor.dimensions.clone(),
                tensor.values.clone(),
            )?;
        }
        Ok(tensors)
    }
}

fn size(dimensions: &[usize]) -> usize {
    dimensions.iter().fold(1, |size, &n| size.saturating_mul(n))
}

fn tensors(path: &Path, bytes: &[u8], key: Option<&str>) -> Result<Vec<(String, Tensor)>> {
    match Signature::of(bytes) {
        Some(signature) if signature.is_safetensors() => {
            let tensors = safetensors::load_buffer(bytes, &Device::Cpu);
            let damaged = |cause| error!("this is not a whole safetensors file: {cause}");
            Ok(tensors.map_err(damaged)?.into_iter().collect())
        }
        Some(Signature::PyTorch | Signature::Zip) => pytorch(path, key),
        Some(Signature::Pickle) => {
            let error = error!("this is a plain pickle, or a file from before PyTorch 1.6");
            Err(error.with_help("load it in PyTorch, then torch.save(model.state_dict(), path)"))
        }
        _ => Err(error!(
            "this is neither a safetensors file nor a PyTorch one"
        )),
    }
}

/// candle runs no code from the pickle. It finds no tensors, and no fault, in a whole model or a
/// nested checkpoint.
fn pytorch(path: &Path, key: Option<&str>) -> Result<Vec<(String, Tensor)>> {
    let damaged = |cause| error!("cannot read this PyTorch file: {cause}");
    let keys: Vec<Option<&str>> = match key {
        Some(key) => vec![Some(key)],
        None => USUAL_KEYS.into_iter().map(Some).chain([None]).collect(),
    };
    for key in keys {
        if let Ok(found @ [_, ..]) = pickle::read_pth_tensor_info(path, false, key).as_deref() {
            ensure_limit!(
                found
                    .iter()
                    .all(|info| size(info.layout.dims()) <= MOST_NUMBERS),
                "a tensor passes the limit of 1 GiB"
            );
            return pickle::read_all_with_key(path, key).map_err(damaged);
        }
    }
    // With no key to miss, a failure is the file's own.
    if let Err(cause) = pickle::read_pth_tensor_info(path, false, None) {
        use candle_core::Error::{Msg, WithBacktrace};
        // candle's own message prints the object that it met, at any length.
        if !matches!(cause, Msg(_) | WithBacktrace { .. }) {
            return Err(damaged(cause));
        }
        let error = error!(
            "this file cannot be read without running Python: it has objects such as a deque \
             beside its tensors, or a pickle protocol above 2"
        );
        return Err(error.with_help(
            "save the weights alone, with torch.save(model.state_dict(), path) and no \
             pickle_protocol, or with safetensors.torch.save_file",
        ));
    }
    if let Some(key) = key {
        let error = error!("this file holds no state dict under the key {key:?}");
        return Err(error.with_help("pass --key with the name of the state dict's entry"));
    }
    let error = error!(
        "this file holds no state dict: it is a whole pickled model, or a nested checkpoint"
    );
    Err(error.with_help(
        "torch.save(model.state_dict(), path), or name the state dict's entry with --key",
    ))
}
