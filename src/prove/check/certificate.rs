//! A proof as one file: the weights, the machine and the regions.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::ellipsoid::{Ellipsoid, Shares};
use super::interval::{Allowance, Interval};
use crate::error::Result;
use crate::format::file;
use crate::format::json::{self, Stamp};
use crate::machine::{Machine, State};
use crate::network::{Network, storage};

/// Version 2 added ellipsoids, and 3 declared tapes.
fn stamp() -> Stamp {
    Stamp::new("nerode-certificate", 3)
}

/// Evidence that a network equals a machine at every length. [`Certificate::verify`] checks it.
#[derive(Debug, Clone, PartialEq)]
pub struct Certificate {
    pub(in crate::prove) network: Network,
    pub(in crate::prove) invariant: Invariant,
}

/// All of a certificate but the network.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Invariant {
    #[serde(with = "json::embedded")]
    pub(crate) machine: Machine,
    pub(crate) allowance: Allowance,
    /// The first holds the start. A Transformer has none: its windows are enumerated instead.
    pub(crate) regions: Vec<Region>,
    /// If there are any, they take the place of `regions`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) ellipsoids: Vec<EllipsoidRegion>,
}

/// A box of hidden space that belongs to one state of the machine or, for a controller, of its
/// product with the protocol.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Region {
    pub(crate) state: State,
    /// For each symbol, the region that holds this one's image; none if it leaves the protocol.
    pub(crate) next: Vec<Option<usize>>,
    pub(crate) bounds: Vec<(f32, f32)>,
}

/// An ellipsoid of hidden space that belongs to one state, with an edge for each symbol.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct EllipsoidRegion {
    pub(crate) state: State,
    pub(crate) next: Vec<Option<Edge>>,
    pub(crate) ellipsoid: Ellipsoid,
}

/// The ellipsoid that holds an image, and how the image fits into it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edge {
    pub(crate) target: usize,
    pub(crate) shares: Shares,
}

impl Region {
    pub(crate) fn intervals(&self) -> Vec<Interval> {
        self.bounds
            .iter()
            .map(|&(low, high)| Interval {
                low: low.into(),
                high: high.into(),
            })
            .collect()
    }
}

impl Certificate {
    /// The network that the proof is about.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The machine that the network is claimed to equal.
    pub fn machine(&self) -> &Machine {
        &self.invariant.machine
    }

    pub(crate) fn region_count(&self) -> usize {
        self.invariant.regions.len() + self.invariant.ellipsoids.len()
    }

    /// Writes one safetensors file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        file::write(path.as_ref(), self.to_bytes()?)
    }

    /// Reads a file that [`Certificate::save`] wrote, without checking the proof.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::parse_bytes(path.as_ref(), Self::from_bytes)
    }

    /// The contents of the file that [`Certificate::save`] writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        storage::encode(stamp(), &self.network, &self.invariant)
    }

    /// Reads what [`Certificate::to_bytes`] made, without checking the proof.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (network, invariant) = storage::decode(&stamp(), bytes)?;
        Ok(Self { network, invariant })
    }
}
