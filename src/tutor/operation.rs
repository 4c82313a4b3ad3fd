//! What is computed on the decimal tapes, worked out with no tutor and no tape.

use serde::{Deserialize, Serialize};

use super::closed_loop::Controller;
use super::problem::Problem;
use crate::choice::choices;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::tape::{Environment, Layout, Sign};

/// Two numbers, with their sum and their difference. Each carries or borrows twice.
const EXAMPLE: [[u8; 3]; 4] = [[5, 4, 3], [2, 6, 8], [8, 1, 1], [2, 7, 5]];

choices! {
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
    #[serde(rename_all = "lowercase")]
    pub(crate) enum Operation {
        Copy = "copy",
        Reverse = "reverse",
        Add = "add",
    }
}

impl Operation {
    pub(super) fn solve(self, problem: &Problem) -> Vec<u8> {
        match self {
            Self::Copy => problem.first().to_vec(),
            Self::Reverse => problem.first().iter().rev().copied().collect(),
            Self::Add => {
                let mut sum = vec![0; problem.len() + 1];
                for number in &problem.operands {
                    for (total, digit) in sum.iter_mut().rev().zip(number.iter().rev()) {
                        *total += digit;
                    }
                }
                for place in (1..sum.len()).rev() {
                    sum[place - 1] += sum[place] / 10;
                    sum[place] %= 10;
                }
                sum.split_off(usize::from(sum[0] == 0))
            }
        }
    }
}

impl Environment {
    /// These tapes, with a plus or a minus between two numbers if `machine` adds or subtracts an
    /// example. A machine's file does not say which it does.
    pub(crate) fn with_sign_of(mut self, machine: &Machine) -> Self {
        let [first, second, sum, difference] = EXAMPLE;
        let has_columns = |&task: &usize| self.layout(task) == Some(Layout::Columns);
        let answer = (0..self.task_count()).find(has_columns).and_then(|task| {
            let problem = [Problem::decimal(task, first.into(), second.into())];
            let controller = Controller::Machine(machine);
            let played = self.play(controller, &problem, &Progress::silent(), |_, _| {});
            played.ok()?.pop()?.ok()
        });
        if let (Some(decimal), Some(answer)) = (&mut self.decimal, answer) {
            let zeros = answer.iter().take_while(|&&digit| digit == 0).count();
            let signs = [(sum, Sign::Plus), (difference, Sign::Minus)];
            let found = signs.iter().find(|(digits, _)| *digits == answer[zeros..]);
            decimal.sign = found.map(|&(_, sign)| sign);
        }
        self
    }
}
