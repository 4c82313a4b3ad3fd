//! What the environment says about the Hugging Face hub, read as its own libraries read it.

use std::env;
use std::path::PathBuf;

/// The first of these variables that is set and not blank.
fn variable(names: &[&str]) -> Option<String> {
    let mut values = names.iter().filter_map(|name| env::var(name).ok());
    values.find(|value| !value.trim().is_empty())
}

fn is_on(names: &[&str]) -> bool {
    let is_true = |value: String| ["1", "ON", "YES", "TRUE"].contains(&&*value.to_uppercase());
    variable(names).is_some_and(is_true)
}

/// The path in the first of these variables that is set. A leading `~` is the user's folder.
fn path(names: &[&str]) -> Option<PathBuf> {
    let mut values = names.iter().filter_map(env::var_os);
    let path = PathBuf::from(values.find(|value| !value.is_empty())?);
    Some(match path.strip_prefix("~") {
        Ok(rest) => env::home_dir().unwrap_or_default().join(rest),
        Err(_) => path,
    })
}

/// The folder that holds the caches and the saved login.
pub(super) fn home() -> PathBuf {
    let usual_cache = || env::home_dir().unwrap_or_default().join(".cache");
    let cache = || path(&["XDG_CACHE_HOME"]).unwrap_or_else(usual_cache);
    path(&["HF_HOME"]).unwrap_or_else(|| cache().join("huggingface"))
}

/// Where Hugging Face's own libraries keep their downloads.
pub(super) fn library_cache() -> PathBuf {
    path(&["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"]).unwrap_or_else(|| home().join("hub"))
}

/// The variable that forbids downloads, if one does.
pub(super) fn offline() -> Option<&'static str> {
    let mut names = ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"].into_iter();
    let first = names.find(|name| variable(&[name]).is_some())?;
    is_on(&[first]).then_some(first)
}

/// The token to send to the hub: that of the environment, or else the saved login's.
#[cfg(feature = "download")]
pub(super) fn token() -> Option<String> {
    if is_on(&["HF_HUB_DISABLE_IMPLICIT_TOKEN"]) {
        return None;
    }
    let saved = || {
        let file = path(&["HF_TOKEN_PATH"]).unwrap_or_else(|| home().join("token"));
        std::fs::read_to_string(file).ok()
    };
    let token = variable(&["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"]).or_else(saved)?;
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}
