//! Many small recurrent networks, trained as one batched model.
//!
//! Each network keeps its own schedule on its own thread. When all have asked for a gradient, the
//! last to ask finds them together, in one pass for each shape.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use candle_core::Var;

use super::batch::Batch;
use super::optimiser::TEMPERATURE;
use super::{Device, plain};
use crate::error::Result;
use crate::network::Shape;

/// Each member is a thread.
const MOST_MEMBERS: usize = 256;

struct Request {
    shape: Shape,
    weights: Vec<f32>,
    batch: Batch,
}

/// A loss and its gradient.
type Answer = (f32, Vec<f32>);

#[derive(Default)]
struct Round {
    members: usize,
    /// By member, so that a round does not depend on who came first.
    requests: BTreeMap<usize, Request>,
    answers: BTreeMap<usize, Result<Answer, String>>,
}

struct Population {
    device: candle_core::Device,
    round: Mutex<Round>,
    answered: Condvar,
}

/// One network's place in a population. The others wait for it until every copy is dropped.
#[derive(Clone)]
pub(crate) struct Member(Arc<Seat>);

struct Seat {
    population: Arc<Population>,
    number: usize,
}

/// Does all the jobs side by side, each with a place in a population on `device`.
pub(crate) fn as_population<J: Sync, T: Send>(
    jobs: &[J],
    device: Device,
    work: impl Fn(&J, Member) -> T + Sync,
) -> Result<Vec<T>> {
    let (device, work, mut results) = (device.open()?, &work, Vec::new());
    for jobs in jobs.chunks(MOST_MEMBERS) {
        let round = Mutex::new(Round {
            members: jobs.len(),
            ..Round::default()
        });
        let population = Arc::new(Population {
            device: device.clone(),
            round,
            answered: Condvar::new(),
        });
        let member = |number| {
            Member(Arc::new(Seat {
                population: population.clone(),
                number,
            }))
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = jobs
                .iter()
                .zip((0..).map(member))
                .map(|(job, member)| scope.spawn(move || work(job, member)))
                .collect();
            results.extend(threads.into_iter().map(|thread| {
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }));
        });
    }
    Ok(results)
}

impl Member {
    pub(super) fn gradient(
        &self,
        shape: Shape,
        weights: &[f32],
        batch: Batch,
    ) -> candle_core::Result<Answer> {
        let Seat { population, number } = &*self.0;
        let mut round = population.lock();
        round.requests.insert(
            *number,
            Request {
                shape,
                weights: weights.to_vec(),
                batch,
            },
        );
        population.answer_if_all_wait(&mut round);
        let mut round = population
            .answered
            .wait_while(round, |round| !round.answers.contains_key(number))
            .expect("no pass panics");
        round
            .answers
            .remove(number)
            .expect("it was waited for")
            .map_err(candle_core::Error::msg)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut round = self.population.lock();
        round.members -= 1;
        self.population.answer_if_all_wait(&mut round);
    }
}

impl Population {
    fn lock(&self) -> MutexGuard<'_, Round> {
        self.round.lock().expect("no pass panics")
    }

    fn answer_if_all_wait(&self, round: &mut Round) {
        if round.requests.len() < round.members {
            return;
        }
        let mut waiting = Vec::from_iter(std::mem::take(&mut round.requests));
        let kind = |request: &Request| {
            (
                Shape {
                    centroids: request.shape.centroids.min(1),
                    ..request.shape
                },
                request.batch.lanes,
            )
        };
        while let Some(first) = waiting.first().map(|(_, request)| kind(request)) {
            let (numbers, alike): (Vec<_>, Vec<_>) = waiting
                .extract_if(.., |(_, request)| kind(request) == first)
                .unzip();
            match self.answers(&alike) {
                Ok(answers) => round
                    .answers
                    .extend(numbers.into_iter().zip(answers.into_iter().map(Ok))),
                Err(cause) => round.answers.extend(
                    numbers
                        .into_iter()
                        .map(|number| (number, Err(cause.to_string()))),
                ),
            }
        }
        self.answered.notify_all();
    }

    /// Centroids come last among the weights, so a network with fewer is padded at its end.
    fn answers(&self, alike: &[Request]) -> candle_core::Result<Vec<Answer>> {
        let shape = alike
            .iter()
            .map(|request| request.shape)
            .max_by_key(|shape| shape.centroids)
            .expect("one request at least");
        let mut rows = vec![0.0; alike.len() * shape.size()];
        for (row, request) in rows.chunks_mut(shape.size()).zip(alike) {
            row[..request.weights.len()].copy_from_slice(&request.weights);
        }
        let weights = Var::from_vec(rows, (alike.len(), shape.size()), &self.device)?;
        let members: Vec<_> = alike
            .iter()
            .map(|request| (&request.batch, request.shape.centroids))
            .collect();
        let losses = plain::losses(&shape, TEMPERATURE, &weights, &members)?;
        let mut gradients: Vec<Vec<f32>> = losses
            .sum_all()?
            .backward()?
            .get(&weights)
            .expect("the losses depend on the weights")
            .to_vec2()?;
        gradients
            .iter_mut()
            .zip(alike)
            .for_each(|(gradient, request)| gradient.truncate(request.weights.len()));
        Ok(losses.to_vec1()?.into_iter().zip(gradients).collect())
    }
}
