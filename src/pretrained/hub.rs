//! A pretrained model's files, from a folder or the Hugging Face hub.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

#[cfg(feature = "download")]
use super::download::download;
use super::hub_settings;
use crate::error::{Error, ErrorKind, Result, ensure, error};
use crate::format::{file, json};
use crate::monitor::Progress;

const FILES: &str = "config.json, tokenizer.json and model.safetensors";
const WEIGHTS: &str = "model.safetensors";
/// Says which shard holds each tensor.
const INDEX: &str = "model.safetensors.index.json";
/// Marks a name as the hub's, whatever folders there are.
const SCHEME: &str = "hf://";
/// A name that is at most this many edits from a model's folder is taken for a slip of the hand.
const MOST_TYPOS: usize = 2;
/// The owner of each family whose owner may be left out.
const OWNERS: [(&str, &str); 3] = [
    ("t5-", "google-t5"),
    ("flan-t5-", "google"),
    ("smollm", "HuggingFaceTB"),
];

/// The file `name` of `model`. What is downloaded is kept, and not asked for again.
pub(super) fn fetch(model: &str, name: &str, progress: &Progress) -> Result<PathBuf> {
    first_of(model, &[name], progress)
}

/// The one file of `model`'s weights, or all their shards.
pub(super) fn fetch_weights(model: &str, progress: &Progress) -> Result<Vec<PathBuf>> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, String>,
    }
    let path = first_of(model, &[WEIGHTS, INDEX], progress)?;
    if path.ends_with(WEIGHTS) {
        return Ok(vec![path]);
    }
    let shards = file::parse_text(&path, |text| {
        let index: Index = serde_json::from_str(text).map_err(json::located)?;
        let shards: BTreeSet<String> = index.weight_map.into_values().collect();
        if let Some(name) = shards.iter().find(|name| !is_name(name)) {
            return Err(error!("{name:?} is not the name of a file beside it"));
        }
        Ok(shards)
    })?;
    shards
        .iter()
        .map(|name| fetch(model, name, progress))
        .collect()
}

fn is_name(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_alphanumeric())
        && part
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

/// The first of `names` that is at hand or, failing that, that the hub has.
fn first_of(model: &str, names: &[&str], progress: &Progress) -> Result<PathBuf> {
    let folder = Path::new(model);
    if folder.is_dir() {
        let missing = || {
            error!("it has no {}", names[0])
                .in_file(folder)
                .with_help(format!("a model's folder holds {FILES}"))
        };
        return names
            .iter()
            .map(|name| folder.join(name))
            .find(|path| path.is_file())
            .ok_or_else(missing);
    }
    let model = name_on_the_hub(model)?;
    let (ours, theirs) = caches(&model);
    let mut kept = names.iter().flat_map(|name| {
        theirs
            .iter()
            .chain([&ours])
            .rev()
            .map(move |cache| cache.join(name))
    });
    if let Some(path) = kept.find(|path| is_whole(path)) {
        return Ok(path);
    }
    let failed = |name: &str, cause: Error| {
        error!("cannot download {name} of {model}: {cause}")
            .with_help(format!(
                "put its {FILES} in a folder, and pass that to --lm"
            ))
            .of_kind(cause.kind())
    };
    if let Some(variable) = hub_settings::offline() {
        let cause = error!("{variable} is set").of_kind(ErrorKind::Unavailable);
        return Err(failed(names[0], cause));
    }
    for name in names {
        let path = ours.join(name);
        if !download(&model, name, &path, progress).map_err(|cause| failed(name, cause))? {
            continue;
        }
        if is_whole(&path) {
            return Ok(path);
        }
        file::remove_stale(&path)?;
        let cause =
            error!("what came is not that file, but part of it or a page such as a proxy's");
        return Err(failed(
            name,
            cause.of_kind(ErrorKind::Io(io::ErrorKind::InvalidData)),
        ));
    }
    let cause = error!("the hub has no such file").of_kind(ErrorKind::Io(io::ErrorKind::NotFound));
    Err(failed(names[0], cause))
}

/// The owner and name of `model`, which is no folder. What looks like a path is refused, since the
/// names of a user's files are not the hub's business.
fn name_on_the_hub(model: &str) -> Result<String> {
    let name = model.strip_prefix(SCHEME).unwrap_or(model);
    if Path::new(model).exists() {
        let help = format!("pass the folder that holds its {FILES}");
        return Err(error!("{model} is a file, and not a model's folder").with_help(help));
    }
    ensure!(
        name.splitn(2, '/').all(is_name),
        "{model} is neither a folder nor the name of a model on the hub"
    );
    let is_its_family = |(family, _): &&(&str, _)| name.to_lowercase().starts_with(family);
    let full = match OWNERS.iter().find(is_its_family) {
        _ if name.contains('/') => name.to_owned(),
        Some((_, owner)) => format!("{owner}/{name}"),
        None => {
            let help = "a model on the hub is named with its owner, as in google/flan-t5-small";
            return Err(error!("there is no folder {name}").with_help(help));
        }
    };
    match similar_folder(name).filter(|_| name == model) {
        None => Ok(full),
        Some(folder) => Err(error!(
            "there is no folder {name}, though there is {}",
            folder.display()
        )
        .with_help(format!("for the model on the hub, write {SCHEME}{full}"))),
    }
}

/// The folder that `name` would be in, or else a model's folder whose name is nearly `name`.
fn similar_folder(name: &str) -> Option<PathBuf> {
    let (first, rest) = name.split_once('/').unwrap_or((name, ""));
    if Path::new(first).is_dir() {
        return Some(first.into());
    }
    let entries = std::fs::read_dir(".").ok()?.flatten();
    entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|other| strsim::damerau_levenshtein(other, first) <= MOST_TYPOS)
        .map(|other| Path::new(&other).join(rest))
        .find(|folder| folder.join("config.json").is_file())
}

#[cfg(not(feature = "download"))]
fn download(_model: &str, _name: &str, _path: &Path, _: &Progress) -> Result<bool> {
    Err(error!("this nerode was built without the feature download")
        .of_kind(ErrorKind::Unavailable))
}

/// Our folder for `model`, and that of Hugging Face's own libraries if they have it.
fn caches(model: &str) -> (PathBuf, Option<PathBuf>) {
    let name = model.replace('/', "--");
    let theirs = hub_settings::library_cache().join(format!("models--{name}"));
    let commit = std::fs::read_to_string(theirs.join("refs/main")).ok();
    (
        hub_settings::home().join("nerode").join(name),
        commit.map(|commit| theirs.join("snapshots").join(commit.trim())),
    )
}

/// Whether `path` holds a whole JSON object or safetensors file, as its extension says.
fn is_whole(path: &Path) -> bool {
    let check = || {
        let mut reader = BufReader::new(File::open(path).ok()?);
        if file::extension(path) == "json" {
            return serde_json::from_reader::<_, BTreeMap<String, IgnoredAny>>(reader)
                .ok()
                .map(|_| true);
        }
        let mut size = [0; 8];
        reader.read_exact(&mut size).ok()?;
        let size = u64::from_le_bytes(size);
        let header: safetensors::tensor::Metadata =
            serde_json::from_reader(reader.take(size)).ok()?;
        let data_size = path
            .metadata()
            .ok()?
            .len()
            .checked_sub(8)?
            .checked_sub(size)?;
        Some(data_size == header.data_len() as u64)
    };
    check() == Some(true)
}
