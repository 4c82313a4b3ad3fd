//! The queue between a population's members and its servers.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

use candle_core::{Error, Result};

use super::member::{GradientRequest, LossAndGradient, Member, QueuedRequest};

/// Answers each of the requests.
pub(super) type Server = Box<dyn FnMut(&[GradientRequest]) -> Result<Vec<LossAndGradient>> + Send>;

/// Each server gets a thread, which ends when the last member has left.
pub(super) fn members<'scope>(
    count: usize,
    servers: Vec<Server>,
    scope: &'scope Scope<'scope, '_>,
) -> Vec<Member> {
    let (sender, receiver) = channel();
    let queue = Arc::new(Mutex::new(receiver));
    for server in servers {
        let queue = queue.clone();
        scope.spawn(move || serve(server, &queue));
    }
    vec![Member(sender); count]
}

fn serve(mut server: Server, queue: &Mutex<Receiver<QueuedRequest>>) {
    let waiting = || -> Option<(Vec<_>, Vec<_>)> {
        let queue = queue.lock().ok()?;
        let first = queue.recv().ok()?;
        Some(std::iter::once(first).chain(queue.try_iter()).unzip())
    };
    while let Some((requests, replies)) = waiting() {
        match server(&requests) {
            Ok(answers) => {
                for (reply, answer) in replies.iter().zip(answers) {
                    _ = reply.send(Ok(answer));
                }
            }
            Err(cause) => {
                for reply in replies {
                    _ = reply.send(Err(Error::msg(&cause)));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::batch::Batch;
    use crate::network::{Cell, Shape};

    fn ask(member: &Member, weight: f32) -> Result<LossAndGradient> {
        let shape = Shape::single_layer(Cell::Tanh, 1, 1, 1);
        member.gradient(shape, &[weight], Batch::new(&[], None))
    }

    fn echo(requests: &[GradientRequest]) -> Result<Vec<LossAndGradient>> {
        let answer = |request: &GradientRequest| (0.0, request.weights.clone());
        Ok(requests.iter().map(answer).collect())
    }

    #[test]
    fn each_member_gets_its_own_answers_while_another_asks_nothing() {
        let servers = Vec::from_iter((0..3).map(|_| Box::new(echo) as Server));
        std::thread::scope(|scope| {
            let mut members = members(9, servers, scope);
            let _idle = members.pop();
            std::thread::scope(|scope| {
                for (number, member) in (0u8..).zip(&members) {
                    scope.spawn(move || {
                        for weight in
                            (0..200u8).map(|step| f32::from(step) * 8.0 + f32::from(number))
                        {
                            assert_eq!(ask(member, weight).unwrap().1, [weight]);
                        }
                    });
                }
            });
        });
    }

    #[test]
    fn a_failure_reaches_the_member_and_the_server_goes_on() {
        let server = |requests: &[GradientRequest]| match requests[0].weights[0] {
            0.0 => Err(Error::msg("out of memory")),
            _ => echo(requests),
        };
        std::thread::scope(|scope| {
            let member = members(1, vec![Box::new(server)], scope).remove(0);
            let failure = ask(&member, 0.0).unwrap_err().to_string();
            assert!(failure.contains("out of memory"), "{failure}");
            assert_eq!(ask(&member, 1.0).unwrap().1, [1.0]);
        });
    }
}
