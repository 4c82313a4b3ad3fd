//! One file from the Hugging Face hub, over a network that may stall or fail.
//!
//! It uses `ureq` with the system's certificates, since `hf-hub` either ignores those or brings an
//! asynchronous runtime.

use std::env;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};

use super::hub_settings;
use crate::error::{Error, ErrorKind, Result, error};
use crate::format::file;
use crate::monitor::Progress;

/// How long the hub may be silent, unless `HF_HUB_DOWNLOAD_TIMEOUT` says.
const TIMEOUT: Duration = Duration::from_secs(60);
const TRIES: u32 = 4;
/// Before the second try. It doubles after each.
const PAUSE: Duration = Duration::from_millis(250);

enum Failure {
    Missing,
    /// Another try may go better.
    Transient(Error),
    Permanent(Error),
}

/// Saves `name` of `model` as `path`. Returns whether the hub has such a file.
pub(super) fn download(model: &str, name: &str, path: &Path, progress: &Progress) -> Result<bool> {
    let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    let url = format!("{}/{model}/resolve/main/{name}", hub.trim_end_matches('/'));
    let agent = agent();
    let failed = |cause: Error| cause.of_kind(ErrorKind::Io(io::ErrorKind::Other));
    let mut tries = 1;
    loop {
        let watch = |bytes: usize| {
            progress.status(format_args!(
                "downloading {name}, try {tries}, {} MB",
                bytes >> 20
            ))
        };
        watch(0);
        match attempt(&agent, &url, path, &|bytes| {
            watch(bytes);
            !progress.should_stop()
        }) {
            Ok(()) => return Ok(true),
            Err(Failure::Missing) => return Ok(false),
            _ if progress.should_stop() => {
                return Err(error!("it was interrupted").of_kind(ErrorKind::Interrupted));
            }
            Err(Failure::Permanent(cause)) => return Err(failed(cause)),
            Err(Failure::Transient(cause)) if tries == TRIES => {
                return Err(failed(error!("{cause}, in the last of {TRIES} tries")));
            }
            Err(Failure::Transient(_)) => {
                for _ in 0..1 << (tries - 1) {
                    std::thread::sleep(PAUSE);
                    progress.check()?;
                }
            }
        }
        tries += 1;
    }
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum ciphers, which public files do not need, and builds \
              far faster"
)]
fn agent() -> ureq::Agent {
    // The system's certificates are the ones that work behind a company's proxy.
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let seconds = env::var("HF_HUB_DOWNLOAD_TIMEOUT")
        .ok()
        .and_then(|text| text.parse().ok());
    let seconds = seconds.filter(|seconds| (0.001..=1e6).contains(seconds));
    let timeout = Some(seconds.map_or(TIMEOUT, Duration::from_secs_f64));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_resolve(timeout)
        .timeout_connect(timeout)
        .timeout_per_read(timeout)
        // The hub redirects a renamed model to itself, and large files to hosts that must not see
        // the token.
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .build()
        .new_agent()
}

/// `goes_on` is told how many bytes have come, and says whether to wait for more.
fn attempt(
    agent: &ureq::Agent,
    url: &str,
    path: &Path,
    goes_on: &dyn Fn(usize) -> bool,
) -> Result<(), Failure> {
    let mut request = agent.get(url);
    if let Some(token) = hub_settings::token() {
        request = request.header("Authorization", format!("Bearer {token}"));
    }
    let response = request.call().map_err(|cause| match cause {
        ureq::Error::StatusCode(404) => Failure::Missing,
        ureq::Error::StatusCode(status @ (401 | 403)) => Failure::Permanent(error!(
            "the hub refuses it (status {status}): the name may be wrong, or the model may need \
             a login or HF_TOKEN"
        )),
        ureq::Error::StatusCode(408 | 429 | 500..)
        | ureq::Error::Io(_)
        | ureq::Error::Timeout(_)
        | ureq::Error::ConnectionFailed => Failure::Transient(Error::new(cause)),
        _ => Failure::Permanent(Error::new(cause)),
    })?;
    let mut body = Body {
        reader: response.into_body().into_reader(),
        bytes: 0,
        goes_on,
        failure: None,
    };
    file::write_from(path, &mut body).map_err(|error| {
        body.failure
            .map_or(Failure::Permanent(error), Failure::Transient)
    })
}

/// Keeps the network's failures apart from the disk's.
struct Body<'a, R> {
    reader: R,
    bytes: usize,
    goes_on: &'a dyn Fn(usize) -> bool,
    failure: Option<Error>,
}

impl<R: Read> Read for Body<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self
            .reader
            .read(buffer)
            .inspect_err(|cause| self.failure = Some(Error::new(cause)))?;
        self.bytes += count;
        if !(self.goes_on)(self.bytes) {
            return Err(io::Error::other("stopped"));
        }
        Ok(count)
    }
}
