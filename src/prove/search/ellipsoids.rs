//! The search for an invariant of ellipsoids, for networks on which boxes never close.
//!
//! Each image of a region goes into a region that holds it already, or else into the nearest, which
//! grows, or else becomes a region. Large regions are few, but the network is far from linear on
//! them and they may grow without end. So the search starts again with ever smaller ones.

use std::collections::VecDeque;

use super::invariant::MAX_NUMBERS;
use super::join::join;
use crate::error::Result;
use crate::machine::{BreadthFirst, Machine, State};
use crate::monitor::Progress;
use crate::network::{Network, squared_distance};
use crate::prove::check::certificate::{Edge, EllipsoidRegion};
use crate::prove::check::claim::start_output;
use crate::prove::check::ellipsoid::{Shares, enclosure, importance, triangle};
use crate::prove::check::form::{AffineForm, dot};
use crate::prove::check::form_step::{self, PreparedForms, gives};
use crate::prove::check::{image, step};
use crate::word::Symbol;

/// The size that each attempt aims at. A size is the root of the sum of the squared semi-axes.
const SIZES: [f64; 9] = [0.7, 0.45, 0.32, 0.24, 0.18, 0.13, 0.09, 0.05, 0.02];
/// An image of any size may join a region whose centre is within this part of the size aimed at.
const NEAR: f64 = 0.2;
/// A region grows by this part of its spread more than it must, so that slow convergence ends.
const SLACK: f64 = 0.05;
/// Its thinnest semi-axis is this part of the size aimed at.
const PADDING: f64 = 0.005;
/// Errors get less room than their sum would claim, since they lie in all directions.
const ERROR_WEIGHT: f64 = 0.7;
/// The multiplications of a whole search, roughly, for each region that it may use.
const WORK_PER_REGION: usize = 1_000_000;
/// An image is charged at least this, however small the network.
const LEAST_WORK: usize = 50_000;

/// Regions that seem to be an invariant. The checker has not seen them yet.
pub(crate) fn search(
    network: &Network,
    machine: &Machine,
    max_regions: usize,
    progress: &Progress,
) -> Result<Option<Vec<EllipsoidRegion>>> {
    let shape = network.shape();
    if !form_step::applies_to(shape) {
        return Ok(None);
    }
    let dimensions = image::dimensions(shape);
    let numbers_per_region = triangle(dimensions + 1) + 8 * shape.symbols;
    let work_per_image = (dimensions * shape.size() + dimensions.pow(3)).max(LEAST_WORK);
    let mut images_left = max_regions.saturating_mul(WORK_PER_REGION) / work_per_image;
    for size in SIZES {
        let mut attempt = Attempt {
            network,
            machine,
            max_regions: max_regions.min(MAX_NUMBERS / numbers_per_region),
            size,
            regions: Vec::new(),
            features: Vec::new(),
            of_state: vec![Vec::new(); machine.state_count()],
            queue: VecDeque::new(),
            is_queued: Vec::new(),
        };
        match attempt.run(&mut images_left, progress)? {
            End::Closed => return Ok(Some(reachable(&attempt.regions))),
            End::TooWide => {}
            End::Hopeless => break,
        }
    }
    Ok(None)
}

enum End {
    Closed,
    /// Some output is no longer certain.
    TooWide,
    /// Smaller regions would do no better.
    Hopeless,
}

struct Attempt<'a> {
    network: &'a Network,
    machine: &'a Machine,
    max_regions: usize,
    size: f64,
    regions: Vec<EllipsoidRegion>,
    /// Each region's centre, in the coordinates in which distances are measured.
    features: Vec<Vec<f32>>,
    /// The regions of each state that an image may join.
    of_state: Vec<Vec<usize>>,
    /// The regions that have changed since their images were placed.
    queue: VecDeque<usize>,
    is_queued: Vec<bool>,
}

/// How an image lies against one region.
struct Fit {
    edge: Edge,
    /// The spread that the region must have to hold the image.
    needed: Vec<f64>,
    is_inside: bool,
}

impl Attempt<'_> {
    fn run(&mut self, images_left: &mut usize, progress: &Progress) -> Result<End> {
        let network = self.network;
        let machine = self.machine;
        let start = step::start(network).map_or(Vec::new(), |start| start.bounds);
        let start: Vec<AffineForm> = start.into_iter().map(AffineForm::from).collect();
        let is_right = !start.is_empty() && gives(network, &start, start_output(machine));
        if !is_right || self.add(&start, machine.start()).is_none() {
            return Ok(End::Hopeless);
        }
        // The start is often unlike any later state, so no other joins it.
        self.of_state[machine.start() as usize].clear();
        while let Some(index) = self.queue.pop_front() {
            progress.status(format_args!("closing {} ellipsoids", self.regions.len()));
            self.is_queued[index] = false;
            let region = &self.regions[index];
            let Some(source) = PreparedForms::new(network, region.ellipsoid.forms()) else {
                return Ok(End::TooWide);
            };
            for symbol in machine.allowed(region.state) {
                progress.check()?;
                if *images_left == 0 {
                    return Ok(End::Hopeless);
                }
                *images_left -= 1;
                let Some(edge) = self.follow(index, &source, symbol) else {
                    return Ok(End::TooWide);
                };
                self.regions[index].next[symbol as usize] = Some(edge);
                if self.regions.len() > self.max_regions {
                    return Ok(End::Hopeless);
                }
            }
        }
        Ok(End::Closed)
    }

    /// Finds or makes a region that holds the image of region `index` under `symbol`.
    fn follow(&mut self, index: usize, source: &PreparedForms, symbol: Symbol) -> Option<Edge> {
        let region = &self.regions[index];
        let image = source.after(symbol)?;
        if !gives(
            self.network,
            &image,
            self.machine.claim(region.state, symbol),
        ) {
            return None;
        }
        let state = self.machine.next(region.state, symbol);
        let last = region.next[symbol as usize].and_then(|edge| self.fit(&image, edge.target));
        if let Some(last) = last.as_ref().filter(|last| last.is_inside) {
            return Some(last.edge);
        }

        let centre = centre_of(&image);
        let point = features(&centre);
        let distance =
            |&peer: &usize| (squared_distance(&self.features[peer], &point).sqrt(), peer);
        let distances = self.of_state[state as usize].iter().map(distance);
        let Some((distance, nearest)) = distances.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return self.add(&image, state);
        };
        let known = last.filter(|last| last.edge.target == nearest);
        let fit = known.or_else(|| self.fit(&image, nearest))?;
        if fit.is_inside {
            return Some(fit.edge);
        }
        let [linear, ..] = sizes(&image, &centre);
        if f64::from(distance) > (self.size - linear).max(NEAR * self.size) {
            return self.add(&image, state);
        }
        let old = &self.regions[nearest].ellipsoid;
        let padding = PADDING * self.size;
        let grown = join(&old.centre, Some(old), &fit.needed, SLACK, padding)?;
        self.regions[nearest].ellipsoid = grown;
        if !self.is_queued[nearest] {
            self.is_queued[nearest] = true;
            self.queue.push_back(nearest);
        }
        Some(fit.edge)
    }

    fn fit(&self, image: &[AffineForm], target: usize) -> Option<Fit> {
        let ellipsoid = &self.regions[target].ellipsoid;
        let shares = shares(image, &ellipsoid.centre);
        let needed = enclosure(image, &ellipsoid.centre, shares)?;
        Some(Fit {
            edge: Edge { target, shares },
            is_inside: ellipsoid.holds(&needed),
            needed,
        })
    }

    /// Makes a region of `image`.
    fn add(&mut self, image: &[AffineForm], state: State) -> Option<Edge> {
        let centre = centre_of(image);
        let shares = shares(image, &centre);
        let needed = enclosure(image, &centre, shares)?;
        let target = self.regions.len();
        self.regions.push(EllipsoidRegion {
            state,
            next: vec![None; self.network.shape().symbols],
            ellipsoid: join(&centre, None, &needed, SLACK, PADDING * self.size)?,
        });
        self.features.push(features(&centre));
        self.of_state[state as usize].push(target);
        self.is_queued.push(true);
        self.queue.push_back(target);
        Some(Edge { target, shares })
    }
}

fn centre_of(image: &[AffineForm]) -> Vec<f32> {
    image.iter().map(|form| form.centre as f32).collect()
}

/// The coordinates in which a small change counts as [`importance`] says.
fn features(centre: &[f32]) -> Vec<f32> {
    let squash = |&x: &f32| x.clamp(-1.0, 1.0) * (1.0 + x.abs().max(1.0).ln());
    centre.iter().map(squash).collect()
}

/// The sizes of an image's linear part, of its errors and of its offset from `centre`.
fn sizes(image: &[AffineForm], centre: &[f32]) -> [f64; 3] {
    let [mut linear, mut errors, mut offset] = [0.0; 3];
    for (form, &centre) in image.iter().zip(centre) {
        let scale = importance(centre);
        linear += scale * scale * dot(&form.slopes, &form.slopes);
        errors += scale * form.error;
        offset += (scale * (form.centre - f64::from(centre))).powi(2);
    }
    [linear.sqrt(), ERROR_WEIGHT * errors, offset.sqrt()]
}

/// Shares in proportion to size give the smallest enclosure.
fn shares(image: &[AffineForm], centre: &[f32]) -> Shares {
    let sizes = sizes(image, centre);
    let least = 1e-4 * sizes.iter().sum::<f64>() + 1e-20;
    Shares(sizes.map(|size| size.max(least) as f32))
}

/// The regions that the start still leads to, numbered afresh.
fn reachable(regions: &[EllipsoidRegion]) -> Vec<EllipsoidRegion> {
    let mut search = BreadthFirst::new(0);
    let mut kept = Vec::new();
    while let Some(index) = search.pop() {
        let mut region = regions[index].clone();
        for edge in region.next.iter_mut().flatten() {
            edge.target = search.number(edge.target) as usize;
        }
        kept.push(region);
    }
    kept
}
