//! A network in a safetensors file, with a JSON header that says what else the file holds.

use std::collections::HashMap;
use std::sync::Arc;

use safetensors::tensor::{Dtype, SafeTensors, TensorView};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::module::{Module, ModuleTensor};
use super::{Network, Shape};
use crate::error::{Error, Result, ensure, error};
use crate::format::json::{Embedded, Stamp};
use crate::tape::{Environment, Tapes};
use crate::word::Alphabet;

/// The one metadata key. With several, the keys would be written in random order.
const KEY: &str = "nerode";

#[derive(Serialize, Deserialize)]
struct NetworkHeader<T> {
    #[serde(flatten)]
    stamp: Stamp,
    shape: Shape,
    alphabet: Alphabet,
    outputs: Alphabet,
    temperature: f32,
    protocol: Option<Embedded>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tapes: Option<Tapes>,
    /// The PyTorch module that the network was imported from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    module: Option<Module>,
    #[serde(flatten)]
    contents: T,
}

/// A safetensors file that holds `network`, and the fields of `contents` in its header.
pub(crate) fn encode(stamp: Stamp, network: &Network, contents: impl Serialize) -> Result<Vec<u8>> {
    let header = NetworkHeader {
        stamp,
        shape: network.shape,
        alphabet: network.inputs.clone(),
        outputs: network.outputs.clone(),
        temperature: network.temperature,
        protocol: network.protocol.clone().map(Embedded),
        tapes: network.tapes.as_deref().cloned(),
        module: network.module.as_deref().cloned(),
        contents,
    };
    let mut tensors = parts(&network.shape, &network.weights);
    if let Some(module) = &network.module {
        for tensor in &module.tensors {
            if !module.is_packed(&network.shape, tensor) {
                let dimensions = tensor.dimensions.clone();
                tensors.push((stored_name(tensor), dimensions, &tensor.values));
            }
        }
    }
    serialize(Some(metadata(&header)?), tensors)
}

/// A tensor's name, dimensions and values.
type Named<'a> = (String, Vec<usize>, &'a [f32]);

fn parts<'a>(shape: &Shape, weights: &'a [f32]) -> Vec<Named<'a>> {
    let named = |(part, dimensions)| (format!("{part}"), dimensions, &weights[shape.range(part)]);
    shape.parts().map(named).collect()
}

fn stored_name(tensor: &ModuleTensor) -> String {
    format!("module.{}", tensor.name)
}

pub(crate) fn encode_tensors(
    header: &impl Serialize,
    shape: &Shape,
    weights: &[f32],
) -> Result<Vec<u8>> {
    serialize(Some(metadata(header)?), parts(shape, weights))
}

pub(crate) fn serialize(
    metadata: Option<HashMap<String, String>>,
    tensors: Vec<Named>,
) -> Result<Vec<u8>> {
    let encoded = |(_, _, values): &Named| values.iter().flat_map(|it| it.to_le_bytes()).collect();
    let bytes: Vec<Vec<u8>> = tensors.iter().map(encoded).collect();
    let mut views = Vec::new();
    for ((name, dimensions, _), bytes) in tensors.into_iter().zip(&bytes) {
        let view = TensorView::new(Dtype::F32, dimensions, bytes);
        views.push((name, view.map_err(Error::new)?));
    }
    safetensors::serialize(views, metadata).map_err(Error::new)
}

/// What a safetensors file must carry for [`header`] to find `header`.
pub(crate) fn metadata(header: &impl Serialize) -> Result<HashMap<String, String>> {
    let json = serde_json::to_string(header).map_err(Error::new)?;
    Ok(HashMap::from([(KEY.to_owned(), json)]))
}

pub(crate) fn damaged(cause: safetensors::SafeTensorError) -> Error {
    error!("this is not a whole safetensors file: {cause}")
}

/// Our JSON header, unparsed.
pub(crate) fn header(bytes: &[u8]) -> Result<String> {
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let header = metadata
        .metadata()
        .as_ref()
        .and_then(|entries| entries.get(KEY));
    header.cloned().ok_or_else(|| {
        error!("nerode did not write these weights")
            .with_help("read PyTorch weights with `nerode import`")
    })
}

pub(crate) fn decode_tensors(shape: &Shape, bytes: &[u8]) -> Result<Vec<f32>> {
    shape.check()?;
    let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
    let mut weights = Vec::new();
    for (part, dimensions) in shape.parts() {
        weights.extend(values(&tensors, &part.to_string(), &dimensions)?);
    }
    shape.check_finite(&weights)?;
    Ok(weights)
}

fn values(tensors: &SafeTensors, name: &str, dimensions: &[usize]) -> Result<Vec<f32>> {
    let tensor = tensors.tensor(name).map_err(damaged)?;
    ensure!(
        tensor.dtype() == Dtype::F32 && tensor.shape() == dimensions,
        "the tensor {name} is {} {:?}, not F32 {dimensions:?}",
        tensor.dtype(),
        tensor.shape()
    );
    let (numbers, _) = tensor.data().as_chunks();
    Ok(numbers.iter().copied().map(f32::from_le_bytes).collect())
}

/// Gives the tensors of `module`, as a header describes it, their values.
fn decode_module(mut module: Module, network: &Network, bytes: &[u8]) -> Result<Module> {
    let shape = &network.shape;
    module.check(shape)?;
    let stored = SafeTensors::deserialize(bytes).map_err(damaged)?;
    for index in 0..module.tensors.len() {
        let tensor = &module.tensors[index];
        module.tensors[index].values = if module.is_packed(shape, tensor) {
            module.unpack(shape, tensor, &network.weights)
        } else {
            values(&stored, &stored_name(tensor), &tensor.dimensions)?
        };
    }
    Ok(module)
}

/// The inverse of [`encode`].
pub(crate) fn decode<T: DeserializeOwned>(stamp: &Stamp, bytes: &[u8]) -> Result<(Network, T)> {
    let NetworkHeader {
        shape,
        alphabet,
        outputs,
        temperature,
        protocol,
        tapes,
        module,
        contents,
        ..
    } = stamp.parse(&header(bytes)?)?;
    let weights = decode_tensors(&shape, bytes)?;
    let protocol = protocol.map(|Embedded(protocol)| protocol);
    let mut network = Network::new(shape, alphabet, outputs, temperature, weights)?;
    if let Some(module) = module {
        network.module = Some(Arc::new(decode_module(module, &network, bytes)?));
    }
    if let Some(tapes) = tapes {
        ensure!(shape.controller, "only a controller has tapes");
        let environment = Environment::declared(Arc::new(tapes), network.inputs.clone())?;
        network.tapes = Some(environment.tapes);
    }
    Ok((network.with_protocol(protocol.as_ref())?, contents))
}
