//! The conditions that a certificate must meet.

use super::assumptions;
use super::certificate::{Certificate, Edge, EllipsoidRegion, Invariant, Region};
use super::claim::{specification, start_output};
use super::closed_loop;
use super::ellipsoid::{Shares, enclosure};
use super::form::AffineForm;
use super::form_step::{self, PreparedForms};
use super::image::{self, Image};
use super::interval::{ALLOWANCE, Interval};
use super::step::{self, PreparedBox};
use super::windows::{self, Unsettled};
use crate::error::{Result, ensure, error};
use crate::machine::{Machine, State};
use crate::monitor::Progress;
use crate::network::Network;
use crate::word::Symbol;

impl Certificate {
    /// Rechecks the proof. An error names the first condition that fails.
    pub fn verify(&self) -> Result<()> {
        self.verify_with(&Progress::silent())
    }

    /// Checks the proof, and reports to `progress`. An error of the kind `Interrupted` says nothing
    /// about the proof.
    pub(crate) fn verify_with(&self, progress: &Progress) -> Result<()> {
        let network = &self.network;
        ensure!(
            self.invariant.allowance == ALLOWANCE,
            "its allowance for rounding is not the one that this checker uses"
        );
        assumptions::check(network)?;
        check_protocol(network, self.machine())?;
        let machine = specification(network, self.machine())?;
        if !self.invariant.ellipsoids.is_empty() {
            ensure!(
                self.invariant.regions.is_empty(),
                "it has both boxes and ellipsoids"
            );
            return check_ellipsoids(network, &machine, &self.invariant.ellipsoids, progress);
        }
        if !network.shape().cell.is_transformer() {
            return check_regions(network, &machine, &self.invariant.regions, progress);
        }
        windows::check(network, &machine, progress).map_err(|unsettled| match unsettled {
            Unsettled::Doubt(word) => error!(
                "the output on {:?} may differ from the machine's",
                network.alphabet().spell(&word)
            ),
            Unsettled::Unprovable(error) | Unsettled::Failed(error) => error,
        })
    }

    /// The certificate with these boxes or these ellipsoids, if they prove that `network` equals
    /// `machine`.
    pub(in crate::prove) fn from_regions(
        network: &Network,
        machine: &Machine,
        boxes: Vec<Region>,
        ellipsoids: Vec<EllipsoidRegion>,
        progress: &Progress,
    ) -> Result<Self> {
        let mut certificate = Self::unchecked(network, machine);
        certificate.invariant.regions = boxes;
        certificate.invariant.ellipsoids = ellipsoids;
        certificate.verify_with(progress)?;
        Ok(certificate)
    }

    /// The certificate for a Transformer, if it equals `machine`.
    ///
    /// This checks what [`Self::verify`] does, but a failure keeps the word that is in doubt.
    pub(in crate::prove) fn from_windows(
        network: &Network,
        machine: &Machine,
        progress: &Progress,
    ) -> Result<Self, Unsettled> {
        assert!(network.shape().cell.is_transformer());
        let specification = specification(network, machine).map_err(Unsettled::Failed)?;
        assumptions::check(network).map_err(Unsettled::Unprovable)?;
        windows::check(network, &specification, progress)?;
        check_protocol(network, machine).map_err(Unsettled::Unprovable)?;
        Ok(Self::unchecked(network, machine))
    }

    fn unchecked(network: &Network, machine: &Machine) -> Self {
        Self {
            network: network.clone(),
            invariant: Invariant {
                machine: machine.clone(),
                allowance: ALLOWANCE,
                regions: Vec::new(),
                ellipsoids: Vec::new(),
            },
        }
    }
}

fn check_protocol(network: &Network, machine: &Machine) -> Result<()> {
    ensure!(
        closed_loop::uncovered(network, machine)?.is_none(),
        "its protocol leaves out observations that the tape can give"
    );
    Ok(())
}

/// Checks that `regions` hold the start, are closed under every symbol, and fix every output.
fn check_regions(
    network: &Network,
    machine: &Machine,
    regions: &[Region],
    progress: &Progress,
) -> Result<()> {
    let shape = network.shape();
    let dimensions = image::dimensions(shape);
    for (index, region) in regions.iter().enumerate() {
        let is_box = region
            .bounds
            .iter()
            .all(|&(low, high)| low.is_finite() && high.is_finite() && low <= high);
        let fits = region.bounds.len() == dimensions && region.next.len() == shape.symbols;
        ensure!(
            is_box && fits && machine.states().contains(&region.state),
            "region {index} is malformed"
        );
    }

    let start = step::start(network);
    check_image(
        start,
        regions.first(),
        machine.start(),
        start_output(machine),
    )
    .map_err(|fault| error!("at the start, {fault}"))?;
    for (index, region) in regions.iter().enumerate() {
        progress.status(format_args!("checking region {index} of {}", regions.len()));
        let bounds = region.intervals();
        let source = PreparedBox::new(network, &bounds);
        for symbol in machine.allowed(region.state) {
            progress.check()?;
            let target = region.next[symbol as usize].and_then(|next| regions.get(next));
            let image = source.as_ref().and_then(|source| source.after(symbol));
            let state = machine.next(region.state, symbol);
            let output = machine.claim(region.state, symbol);
            check_image(image, target, state, output).map_err(|fault| {
                let name = network.alphabet().name(symbol);
                error!("from region {index} on {name:?}, {fault}")
            })?;
        }
    }
    Ok(())
}

/// Checks that `image` gives `output` and lies within `target`, a region of `state`.
fn check_image(
    image: Option<Image>,
    target: Option<&Region>,
    state: State,
    output: Option<Symbol>,
) -> Result<()> {
    let image = image.ok_or_else(|| error!("the arithmetic may overflow"))?;
    ensure!(
        image.gives(output),
        "the network's output may differ from the machine's"
    );
    let target = target
        .filter(|target| target.state == state)
        .ok_or_else(|| error!("the next region is not one of the machine's next state"))?;
    let outer = target.intervals();
    let holds = |(outer, &inner): (&Interval, _)| outer.contains(inner);
    let inside = outer.len() == image.bounds.len() && outer.iter().zip(&image.bounds).all(holds);
    ensure!(inside, "the hidden state may leave the invariant");
    Ok(())
}

/// Checks that the ellipsoids hold the start, are closed under every symbol, and give the
/// machine's outputs.
fn check_ellipsoids(
    network: &Network,
    machine: &Machine,
    regions: &[EllipsoidRegion],
    progress: &Progress,
) -> Result<()> {
    let shape = network.shape();
    ensure!(
        form_step::applies_to(shape),
        "ellipsoids cannot bound this kind of network"
    );
    for (index, region) in regions.iter().enumerate() {
        ensure!(
            region.ellipsoid.is_well_formed(image::dimensions(shape))
                && region.next.len() == shape.symbols
                && machine.states().contains(&region.state),
            "region {index} is malformed"
        );
    }

    let check_image = |image: Option<Vec<AffineForm>>, edge: Option<Edge>, state, output| {
        let image = image.ok_or_else(|| error!("the arithmetic may overflow"))?;
        ensure!(
            form_step::gives(network, &image, output),
            "the network's output may differ from the machine's"
        );
        let (target, shares) = edge
            .and_then(|edge| Some((regions.get(edge.target)?, edge.shares)))
            .filter(|(target, _)| target.state == state)
            .ok_or_else(|| error!("the next region is not one of the machine's next state"))?;
        let needed = enclosure(&image, &target.ellipsoid.centre, shares);
        ensure!(
            needed.is_some_and(|needed| target.ellipsoid.holds(&needed)),
            "the hidden state may leave the invariant"
        );
        Ok(())
    };
    let start =
        step::start(network).map(|start| start.bounds.into_iter().map(AffineForm::from).collect());
    let first = Edge {
        target: 0,
        shares: Shares([1.0; 3]),
    };
    check_image(start, Some(first), machine.start(), start_output(machine))
        .map_err(|fault| error!("at the start, {fault}"))?;
    for (index, region) in regions.iter().enumerate() {
        progress.status(format_args!("checking region {index} of {}", regions.len()));
        let source = PreparedForms::new(network, region.ellipsoid.forms());
        for symbol in machine.allowed(region.state) {
            progress.check()?;
            let image = source.as_ref().and_then(|source| source.after(symbol));
            let state = machine.next(region.state, symbol);
            let output = machine.claim(region.state, symbol);
            check_image(image, region.next[symbol as usize], state, output).map_err(|fault| {
                let name = network.alphabet().name(symbol);
                error!("from region {index} on {name:?}, {fault}")
            })?;
        }
    }
    Ok(())
}
