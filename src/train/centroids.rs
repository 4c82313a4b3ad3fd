//! Placing the centroids on the hidden states of a trained plain network.

use crate::dataset::Example;
use crate::error::Result;
use crate::extract::Clusters;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::network::matrix::add_scaled;
use crate::network::{Network, Point};
use crate::word::Symbol;

/// How hidden states are grouped, to give each group a centroid.
#[derive(Clone, Copy)]
pub(super) enum Grouping<'a> {
    /// By k-means.
    Position,
    /// By what a controller would do next. Its states lie apart mostly by the action just taken,
    /// which need not be remembered.
    Response,
    /// By the state of a machine that was learned from the network. One state may lie in many
    /// places.
    State(&'a Machine),
}

/// Up to `count` centroids that cover the hidden states which `network` reaches on `examples`.
///
/// They are scaled to one norm, so that the largest score belongs to the nearest of them.
pub(super) fn centroids(
    network: &Network,
    examples: &[Example],
    count: usize,
    grouping: Grouping,
    progress: &Progress,
) -> Result<Vec<f32>> {
    let hidden = network.shape().hidden;
    let mut visits = Vec::new();
    network.scan(examples, |index, read, runner, lane| {
        visits.push((&examples[index].inputs[..read], runner.point(lane)))
    });
    let states: Vec<Vec<f32>> = visits
        .iter()
        .map(|(_, point)| point.state[..hidden].to_vec())
        .collect();
    let centres = match (grouping, network.protocol()) {
        (Grouping::State(machine), _) => centres_by_state(machine, &visits, hidden),
        (Grouping::Response, Some(protocol)) => centres_by_response(network, protocol, &visits),
        _ => Clusters::fit(&states, count, progress)?.centres().to_vec(),
    };
    let norm = |vector: &[f32]| vector.iter().map(|x| x * x).sum::<f32>().sqrt().max(1e-6);
    let typical = states.iter().map(|state| norm(state)).sum::<f32>() / states.len() as f32;
    let rescaled = |centre: &Vec<f32>| {
        let scale = typical / norm(centre);
        centre.iter().map(|x| x * scale).collect::<Vec<_>>()
    };
    Ok(centres.iter().take(count).flat_map(rescaled).collect())
}

/// The sum of the hidden vectors in each state that is visited.
fn centres_by_state(
    machine: &Machine,
    visits: &[(&[Symbol], Point)],
    hidden: usize,
) -> Vec<Vec<f32>> {
    let mut sums = vec![None; machine.state_count()];
    for (word, point) in visits {
        let sum = &mut sums[machine.walk(machine.start(), word) as usize];
        add_scaled(
            sum.get_or_insert_with(|| vec![0.0; hidden]),
            &point.state,
            1.0,
        );
    }
    sums.into_iter().flatten().collect()
}

/// The sum of the hidden vectors in each group. A state joins the first group that answers as it
/// does wherever the protocol lets both be asked, which must be on more than just the end of the
/// tape.
fn centres_by_response(
    network: &Network,
    protocol: &Machine,
    visits: &[(&[Symbol], Point)],
) -> Vec<Vec<f32>> {
    let mut groups: Vec<(Vec<Option<Symbol>>, Vec<f32>)> = Vec::new();
    for (word, point) in visits {
        let stage = protocol.walk(protocol.start(), word);
        let respond = |(input, next): (_, Point)| {
            (protocol.step_output(stage, input) == 1).then_some(next.output)
        };
        let responses: Vec<_> = (0..)
            .zip(network.successors([point]))
            .map(respond)
            .collect();
        if responses.iter().all(Option::is_none) {
            continue;
        }
        let agrees = |known: &[Option<Symbol>]| {
            let shared = || known.iter().zip(&responses).filter_map(|(a, b)| a.zip(*b));
            shared().all(|(a, b)| a == b) && (shared().count() > 1 || known == responses)
        };
        match groups.iter_mut().find(|(known, _)| agrees(known)) {
            Some((known, sum)) => {
                for (known, response) in known.iter_mut().zip(&responses) {
                    *known = known.or(*response);
                }
                for (sum, value) in sum.iter_mut().zip(&point.state) {
                    *sum += value;
                }
            }
            None => groups.push((responses, point.state[..network.shape().hidden].to_vec())),
        }
    }
    groups.into_iter().map(|(_, sum)| sum).collect()
}
