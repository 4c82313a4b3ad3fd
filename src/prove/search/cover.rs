//! A finite graph that covers a network's reachable states: the skeleton of an invariant.

use std::collections::VecDeque;

use crate::error::Result;
use crate::machine::{Machine, SearchTree, State};
use crate::monitor::Progress;
use crate::network::{Network, Point, Shape};
use crate::prove::check::claim::start_output;
use crate::word::{Symbol, Word};

/// Cell states beyond this magnitude count as equal.
const MEMORY_RANGE: f32 = 8.0;
/// About this many successors are computed together.
const SUCCESSORS_AT_ONCE: usize = 1024;

/// A state that the network really reaches, standing for those near it.
pub(super) struct Anchor {
    pub(super) state: State,
    /// For each symbol, the anchor that it leads to; none if it leaves the protocol.
    pub(super) next: Vec<Option<usize>>,
    features: Vec<f32>,
}

pub(super) enum Cover {
    Complete(Vec<Anchor>),
    /// The network and the machine differ on this word.
    Mismatch(Word),
    TooLarge,
}

/// Explores breadth-first. A successor joins the nearest anchor of its machine state that is within
/// `radius` in every coordinate, or else becomes an anchor.
pub(super) fn cover(
    network: &Network,
    machine: &Machine,
    radius: f32,
    max_anchors: usize,
    progress: &Progress,
) -> Result<Cover> {
    let start = network.start();
    if start_output(machine).is_some_and(|claimed| start.output != claimed) {
        return Ok(Cover::Mismatch(Word::new()));
    }
    let shape = network.shape();
    let mut anchors = vec![Anchor {
        state: machine.start(),
        next: Vec::new(),
        features: features(shape, &start),
    }];
    let mut origins = SearchTree::new(());
    let mut of_state = vec![Vec::new(); machine.state_count()];
    // The start is often unlike any later state, so no other joins it.
    let mut frontier = VecDeque::from([start]);
    let symbols = network.alphabet().len();
    let mut expanded = 0;
    while !frontier.is_empty() {
        progress.status(format_args!(
            "covering the reachable states: {} regions",
            anchors.len()
        ));
        let count = frontier.len().min((SUCCESSORS_AT_ONCE / symbols).max(1));
        let sources: Vec<Point> = frontier.drain(..count).collect();
        let successors = network.successors_with(&sources, progress)?;
        for (offset, point) in successors.into_iter().enumerate() {
            progress.check()?;
            let source = expanded + offset / symbols;
            let symbol = (offset % symbols) as Symbol;
            let Some(claimed) = machine.claim(anchors[source].state, symbol) else {
                anchors[source].next.push(None);
                continue;
            };
            if point.output != claimed {
                return Ok(Cover::Mismatch(origins.word(source, Some(symbol))));
            }
            let state = machine.next(anchors[source].state, symbol);
            let features = features(shape, &point);
            let peers = &mut of_state[state as usize];
            let target = nearest(&anchors, peers, &features, radius).unwrap_or_else(|| {
                peers.push(anchors.len());
                anchors.push(Anchor {
                    state,
                    next: Vec::new(),
                    features,
                });
                origins.add(source, symbol, ());
                frontier.push_back(point);
                anchors.len() - 1
            });
            anchors[source].next.push(Some(target));
            if anchors.len() > max_anchors {
                return Ok(Cover::TooLarge);
            }
        }
        expanded += sources.len();
    }
    Ok(Cover::Complete(anchors))
}

/// The coordinates in which distances between states are measured.
fn features(shape: &Shape, point: &Point) -> Vec<f32> {
    let (hidden, memory) = point.state.split_at(shape.layers * shape.hidden);
    let carried = if shape.centroids > 0 {
        &point.mixture
    } else {
        hidden
    };
    // A cell state may grow without bound, and matters less and less as it does.
    let squashed = memory
        .iter()
        .map(|value| value.clamp(-MEMORY_RANGE, MEMORY_RANGE).asinh());
    carried.iter().copied().chain(squashed).collect()
}

/// The nearest of the anchors `among`, by the largest gap in any coordinate, if within `radius`.
fn nearest(
    anchors: &[Anchor],
    among: &[usize],
    features: &[f32],
    mut radius: f32,
) -> Option<usize> {
    let mut nearest = None;
    for &index in among {
        let mut gaps = anchors[index]
            .features
            .iter()
            .zip(features)
            .map(|(a, b)| (a - b).abs());
        if let Some(distance) = gaps.try_fold(0.0f32, |widest, gap| {
            (gap < radius).then(|| widest.max(gap))
        }) {
            nearest = Some(index);
            radius = distance;
        }
    }
    nearest
}
