//! Attempts to make affine forms or the check of ellipsoids accept something false.

use proptest::prelude::*;
use rand::RngExt;

use super::check::certificate::{EllipsoidRegion, Invariant};
use super::check::ellipsoid::{Ellipsoid, Shares, enclosure, triangle};
use super::check::form::{AffineForm, dot};
use super::check::form_step::{self, PreparedForms, gives};
use super::check::interval::Interval;
use super::check::step::{self, PreparedBox};
use super::tests::{assert_stoppable, counter, with_weights};
use super::*;
use crate::machine::testing::seeded;
use crate::network::testing::{every_shape, extended_shapes, random_network};
use crate::network::{Cell, Point, Shape};
use crate::random::stream;

pub(super) fn fixture() -> Certificate {
    Certificate::load("tests/fixtures/ellipsoids-v2.cert").unwrap()
}

fn shapes() -> Vec<Shape> {
    let mut shapes = [every_shape(), extended_shapes()].concat();
    shapes.retain(form_step::applies_to);
    shapes
}

/// The `u` at which `ellipsoid` gives `state`.
fn position(ellipsoid: &Ellipsoid, state: &[f32]) -> Vec<f64> {
    let mut u = Vec::new();
    for (form, &value) in ellipsoid.forms().iter().zip(state) {
        let rest = f64::from(value) - form.centre - dot(&form.slopes, &u);
        u.push(rest / form.slopes[u.len()]);
    }
    u
}

fn first_edge(invariant: &mut Invariant) -> &mut check::certificate::Edge {
    invariant.ellipsoids[1].next[0].as_mut().unwrap()
}

fn scale(region: &mut EllipsoidRegion, factor: f32) {
    for entry in &mut region.ellipsoid.factor {
        *entry *= factor;
    }
}

#[test]
fn a_certificate_with_false_ellipsoids_is_rejected() {
    let edits: [fn(&mut Invariant); 14] = [
        |invariant| invariant.ellipsoids.clear(),
        |invariant| drop(invariant.ellipsoids.pop()),
        |invariant| invariant.ellipsoids.swap(0, 1),
        |invariant| invariant.ellipsoids[0].ellipsoid.centre[0] += 0.1,
        |invariant| invariant.ellipsoids[1].next.clear(),
        |invariant| invariant.ellipsoids[1].next[0] = None,
        |invariant| invariant.ellipsoids[1].state = 99,
        |invariant| invariant.ellipsoids[1].ellipsoid.factor.truncate(1),
        |invariant| invariant.ellipsoids[1].ellipsoid.centre[0] = f32::NAN,
        |invariant| scale(&mut invariant.ellipsoids[1], 0.0),
        |invariant| {
            invariant
                .ellipsoids
                .iter_mut()
                .for_each(|it| scale(it, 1e3))
        },
        |invariant| first_edge(invariant).shares = Shares([-1.0, -1.0, 3.0]),
        |invariant| first_edge(invariant).shares = Shares([f32::INFINITY; 3]),
        |invariant| first_edge(invariant).shares = Shares([0.0; 3]),
    ];
    fixture().verify().unwrap();
    for (number, edit) in edits.into_iter().enumerate() {
        let mut forged = fixture();
        edit(&mut forged.invariant);
        assert!(forged.verify().is_err(), "edit {number}");
    }
    for region in 1..fixture().region_count() {
        let mut forged = fixture();
        scale(&mut forged.invariant.ellipsoids[region], 1e-6);
        assert!(forged.verify().is_err(), "region {region} shrunk");
    }
}

#[test]
fn ellipsoids_prove_what_boxes_cannot_and_can_be_stopped() {
    let certificate = fixture();
    let network = certificate.network();
    let machine = claim::specification(network, certificate.machine()).unwrap();
    let config = |max_length| ProveConfig {
        max_length,
        max_regions: 500,
        ..ProveConfig::default()
    };
    assert!(!prove(network, &machine, &config(0)).unwrap().is_proved());
    assert!(prove(network, &machine, &config(10)).unwrap().is_proved());
    assert_stoppable(|progress| ellipsoids::search(network, &machine, 500, progress));
    assert_stoppable(|progress| certificate.verify_with(progress));
}

#[test]
fn no_ellipsoids_are_found_for_a_network_that_fails_late() {
    let everything = Machine::from_regex("[01]*", None).unwrap();
    for cell in [Cell::Relu, Cell::Lstm, Cell::Gru] {
        for limit in [100, 100_000] {
            let network = counter(cell, limit);
            let machine = claim::specification(&network, &everything).unwrap();
            let found = ellipsoids::search(&network, &machine, 1000, &Progress::silent());
            assert!(found.unwrap().is_none(), "{cell:?} at {limit}");
        }
    }
}

#[test]
fn a_language_model_is_never_proved() {
    let mut shapes = extended_shapes();
    shapes.retain(|shape| shape.language_model.is_some());
    for shape in shapes {
        assert!(!shape.is_provable() && !form_step::applies_to(&shape));
    }
}

#[test]
fn an_ellipsoid_holds_an_image_only_if_its_three_parts_fit_together() {
    let unit_disc = Ellipsoid {
        centre: vec![0.0; 2],
        factor: vec![1.0, 0.0, 1.0],
    };
    let holds = |error| {
        let far = AffineForm {
            centre: 0.3,
            slopes: vec![0.3, 0.4],
            error,
        };
        let image = [far, AffineForm::default()];
        unit_disc.holds(&enclosure(&image, &unit_disc.centre, Shares([5.0, 2.0, 3.0])).unwrap())
    };
    assert!(holds(0.199) && !holds(0.201));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn hidden_states_stay_inside_the_ellipsoids(word in prop::collection::vec(0..2u32, 0..200)) {
        let Certificate { network, invariant } = fixture();
        let mut region = &invariant.ellipsoids[0];
        network.scan(&[&word], |_, read, runner, lane| {
            if read > 0 {
                let edge = region.next[word[read - 1] as usize].unwrap();
                region = &invariant.ellipsoids[edge.target];
            }
            let u = position(&region.ellipsoid, &runner.point(lane).state);
            assert!(dot(&u, &u) <= 1.0);
        });
    }

    /// At the smallest radius, the rounding bounds alone are tested.
    #[test]
    fn forms_hold_every_real_successor(
        shape in prop::sample::select(shapes()),
        seed: u64,
        scale in 0.2..5.0f32,
        radius in prop::sample::select(vec![1e-6, 0.003, 0.1, 1.0f32]),
    ) {
        let network = with_weights(&random_network(shape, seed), |weights| {
            weights.iter_mut().for_each(|weight| *weight *= scale);
        });
        let points = |state: &[f32]| Vec::from_iter(state.iter().map(|&x| Interval::point(x)));
        let start = network.start();
        prop_assert_eq!(step::start(&network).unwrap().bounds, points(&start.state));

        let mut rng = stream(seed, "ellipsoid");
        let centre = network.successors([&start]).swap_remove(0).state;
        let size = centre.len();
        let entry = |_| rng.random_range(-0.3..0.3) * radius;
        let mut factor: Vec<f32> = (0..triangle(size)).map(entry).collect();
        for row in 0..size {
            factor[triangle(row) + row] = radius;
        }
        let ellipsoid = Ellipsoid { centre, factor };
        let source = PreparedForms::new(&network, ellipsoid.forms()).unwrap();
        let images = [0, 1, 2].map(|symbol| source.after(symbol).unwrap());
        // A form is furthest from its line where the line is steepest, so those points are tried.
        for steepest in &images[0] {
            let length = dot(&steepest.slopes, &steepest.slopes).sqrt().max(1e-300);
            let along = rng.random_range(-1.2..1.2f64).clamp(-0.999, 0.999) / length;
            let at = |form: &AffineForm| form.centre + along * dot(&form.slopes, &steepest.slopes);
            let state: Vec<f32> = ellipsoid.forms().iter().map(|form| at(form) as f32).collect();
            let u = position(&ellipsoid, &state);
            if dot(&u, &u) > 1.0 {
                continue;
            }
            let bounds = points(&state);
            let boxed = PreparedBox::new(&network, &bounds).unwrap();
            let successors = network.successors([&Point { state, ..start.clone() }]);
            for (symbol, (image, successor)) in (0..).zip(images.iter().zip(successors)) {
                for (form, &value) in image.iter().zip(&successor.state) {
                    let line = form.centre + dot(&form.slopes, &u);
                    prop_assert!((f64::from(value) - line).abs() <= form.error);
                }
                for class in (0..shape.classes as u32).filter(|&class| class != successor.output) {
                    prop_assert!(!gives(&network, image, Some(class)));
                    prop_assert!(!boxed.after(symbol).unwrap().gives(Some(class)));
                }
            }
        }
    }
}
