//! A pretrained model's files, from a folder or the Hugging Face hub.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

use crate::error::{Result, ensure, error};
use crate::format::file;
use crate::train::Monitor;

const FILES: &str = "config.json, tokenizer.json and model.safetensors";
const PATIENCE: Duration = Duration::from_secs(60);
/// The owner of each family whose owner may be left out.
const OWNERS: [(&str, &str); 3] = [
    ("t5-", "google-t5"),
    ("flan-t5-", "google"),
    ("smollm", "HuggingFaceTB"),
];

/// The file `name` of `model`. What is downloaded is kept, and not asked for again.
pub(super) fn fetch(model: &str, name: &str, monitor: &dyn Monitor) -> Result<PathBuf> {
    let folder = Path::new(model);
    if folder.is_dir() {
        let missing = || {
            error!("it has no {name}")
                .in_file(folder)
                .with_help(format!("a model's folder holds {FILES}"))
        };
        return Some(folder.join(name))
            .filter(|path| path.is_file())
            .ok_or_else(missing);
    }
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    ensure!(
        model.splitn(2, '/').all(is_name),
        "{model} is neither a folder nor the name of a model on the hub"
    );
    let owner = OWNERS
        .iter()
        .find(|(family, _)| !model.contains('/') && model.to_lowercase().starts_with(family));
    let model = owner.map_or_else(|| model.to_owned(), |(_, owner)| format!("{owner}/{model}"));
    let home = env::var_os("HF_HOME").map_or_else(
        || {
            env::home_dir()
                .unwrap_or_default()
                .join(".cache/huggingface")
        },
        PathBuf::from,
    );
    let path = home
        .join("nerode")
        .join(model.replace('/', "--"))
        .join(name);
    if !path.is_file() {
        monitor.progress(format_args!("downloading {name}"));
        download(&model, name, &path).map_err(|cause| {
            error!("cannot download {name} of {model}: {cause}").with_help(format!(
                "put its {FILES} in a folder, and pass that to --lm"
            ))
        })?;
    }
    Ok(path)
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum ciphers, which public files do not need, and builds far faster"
)]
fn download(model: &str, name: &str, path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    // The system's certificates are the ones that work behind a company's proxy.
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let settings = ureq::Agent::config_builder().tls_config(tls.build());
    let agent = settings
        .timeout_connect(Some(PATIENCE))
        .timeout_recv_response(Some(5 * PATIENCE))
        .build()
        .new_agent();
    let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    let mut request = agent.get(format!(
        "{}/{model}/resolve/main/{name}",
        hub.trim_end_matches('/')
    ));
    if let Ok(token) = env::var("HF_TOKEN") {
        request = request.header("Authorization", format!("Bearer {token}"));
    }
    Ok(file::write_from(
        path,
        request.call()?.into_body().into_reader(),
    )?)
}
