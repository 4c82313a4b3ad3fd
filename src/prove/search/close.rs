//! A fixed-point iteration with widening: grow a box round each anchor until no image leaves them.

use std::collections::VecDeque;

use super::cover::Anchor;
use crate::error::Result;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::network::{Cell, Network};
use crate::prove::check::assumptions::largest_memory;
use crate::prove::check::certificate::Region;
use crate::prove::check::claim::start_output;
use crate::prove::check::image::{self, Image};
use crate::prove::check::interval::Interval;
use crate::prove::check::step::{self, PreparedBox};

/// A cover gets this many visits, and [`VISITS_PER_REGION`] more for each region. To visit a region
/// is to find its image under every symbol.
pub(super) const MIN_VISITS: usize = 2000;
const VISITS_PER_REGION: usize = 40;
/// A cell state that still grows after this many visits is taken to be unbounded.
const RUNAWAY_VISITS: usize = 32;
/// A box of mixture weights takes this many times as long to visit as one of hidden units.
const MIXTURE_COST: usize = 4;
/// A visit is charged to the budget once for every this many symbols.
const SYMBOLS_PER_VISIT: usize = 8;

/// The regions, if they stop growing within `budget` while every output is still certain.
pub(super) fn close(
    network: &Network,
    machine: &Machine,
    anchors: Vec<Anchor>,
    budget: &mut usize,
    progress: &Progress,
) -> Result<Option<Vec<Region>>> {
    let mut regions: Vec<Region> = anchors
        .into_iter()
        .map(|Anchor { state, next, .. }| Region {
            state,
            next,
            bounds: Vec::new(),
        })
        .collect();
    let count = regions.len();
    let shape = network.shape();
    let carried = image::carried(shape);
    let largest = largest_memory(network);
    let cost = if shape.centroids == 0 {
        shape.symbols.div_ceil(SYMBOLS_PER_VISIT)
    } else if shape.cell == Cell::SecondOrder {
        // A second-order network has many boxes, which stop growing at once or never.
        1
    } else {
        MIXTURE_COST * shape.symbols.div_ceil(SYMBOLS_PER_VISIT)
    };
    let certain = |image: Option<Image>, output| image.filter(|image| image.gives(output));
    let Some(start) = certain(step::start(network), start_output(machine)) else {
        return Ok(None);
    };
    widen(&mut regions[0], &start.bounds, 0, carried, largest);
    let mut visits = vec![0; count];
    let mut is_queued = vec![false; count];
    let mut queue = VecDeque::from([0]);
    for visit in 0..MIN_VISITS + VISITS_PER_REGION * count {
        let Some(index) = queue.pop_front() else {
            return Ok(Some(regions));
        };
        *budget = budget.saturating_sub(cost);
        if *budget == 0 {
            return Ok(None);
        }
        if visit.is_multiple_of(16) {
            progress.status(format_args!("closing {count} regions: visit {visit}"));
        }
        is_queued[index] = false;
        visits[index] += 1;
        let state = regions[index].state;
        let bounds = regions[index].intervals();
        let Some(source) = PreparedBox::new(network, &bounds) else {
            return Ok(None);
        };
        for symbol in machine.allowed(state) {
            progress.check()?;
            let image = certain(source.after(symbol), machine.claim(state, symbol));
            let (Some(image), Some(target)) = (image, regions[index].next[symbol as usize]) else {
                return Ok(None);
            };
            let region = &mut regions[target];
            let grew = widen(region, &image.bounds, visits[target], carried, largest);
            if grew && !is_queued[target] {
                is_queued[target] = true;
                queue.push_back(target);
            }
        }
    }
    Ok(None)
}

/// Grows `region` to hold `image`, and says whether it had to.
///
/// It grows a little further than it must, the more so the more often it has been visited, so that
/// slow convergence ends.
fn widen(
    region: &mut Region,
    image: &[Interval],
    visits: usize,
    carried: usize,
    largest_memory: f64,
) -> bool {
    let outward = |low: f64, high: f64| {
        let (low, high) = ((low as f32).next_down(), (high as f32).next_up());
        (low.max(f32::MIN), high.min(f32::MAX))
    };
    if region.bounds.is_empty() {
        region.bounds = image.iter().map(|new| outward(new.low, new.high)).collect();
        return true;
    }
    let mut grew = false;
    for (index, (old, &new)) in region.intervals().into_iter().zip(image).enumerate() {
        if old.contains(new) {
            continue;
        }
        let both = old.hull(new);
        let momentum = (visits as f64 / 8.0 - 1.0).max(0.0);
        // A cell state that counts never converges: doubling takes it to its limit.
        let runaway = f64::from(index >= carried && visits > RUNAWAY_VISITS);
        let margin = |old: f64, new: f64| {
            0.01 * (both.high - both.low).min(1.0)
                + momentum * (new - old).abs()
                + runaway * new.abs()
        };
        let limit = if index < carried {
            f64::from(f32::MAX)
        } else {
            largest_memory
        };
        let (low, high) = outward(
            (both.low - margin(old.low, both.low)).max(-limit),
            (both.high + margin(old.high, both.high)).min(limit),
        );
        let bounds = &mut region.bounds[index];
        if new.low < old.low {
            bounds.0 = low;
        }
        if new.high > old.high {
            bounds.1 = high;
        }
        grew = true;
    }
    grew
}
