//! Rules that look at the cells on both sides, from aligned pairs.
//!
//! Each cell first gets the piece that it writes most often. Then exceptions are put in front, the
//! most useful first, for as long as one saves more bits than it costs. Since a later exception
//! changes what an earlier one is needed for, all are then revised, and the whole is repeated.

use std::collections::BinaryHeap;

use super::alignment::Alignment;
use super::exception::{Pattern, Site, Sites, WINDOW};
use super::length::Code;
use crate::error::Result;
use crate::monitor::Progress;
use crate::transducer::{Action, Class, Frame, REACH, Rule};

const ROUNDS: usize = 2;
/// The search gives up if, at the pace of its best exception, it would need so many more.
const MOST_RULES: u64 = 300;
/// It also gives up if it is still far off when so many pieces have found no exception.
const MOST_FAILURES: usize = 40;
/// The search stops once it has looked at so many sites.
const MOST_LOOKS: usize = 400_000_000;

struct Learner<'a> {
    sites: Sites<'a>,
    /// For each cell that occurs, the piece that it writes most often.
    usual: Vec<Option<u32>>,
    /// Each pattern with its piece. A later one overrules an earlier one.
    exceptions: Vec<(Pattern, u32)>,
    pairs: usize,
}

/// The rules of a machine of one state. `None` if its exceptions take more than `most_bits`.
pub(super) fn rules(
    frame: &Frame,
    alignment: &Alignment,
    code: &Code,
    most_bits: f64,
    progress: &Progress,
) -> Result<Option<Vec<Rule>>> {
    let mut learner = Learner::new(frame, alignment, code);
    let action = |piece: u32, is_at_end| {
        Action::in_one_pass(alignment.pieces[piece as usize].clone(), 0, is_at_end)
    };
    let usual = (0..)
        .zip(&learner.usual)
        .map(|(cell, piece)| piece.map(|it| action(it, cell == frame.end())));
    let usual = Rule::all_of(&Vec::from_iter(usual));
    for _ in 0..ROUNDS {
        if !learner.add_exceptions(most_bits, progress)? {
            return Ok(None);
        }
        learner.revise(progress)?;
    }
    let mut rules = Vec::new();
    for (mut pattern, piece) in learner.exceptions.into_iter().rev() {
        let under_head = pattern.remove(0).test;
        // After the end mark there is only the end mark.
        let mut ahead = pattern.iter().filter(|condition| condition.offset > 0);
        let may_end = ahead.all(|condition| condition.test.passes(frame.end(), frame.end()));
        let cells = (0..frame.begin()).chain(may_end.then_some(frame.end()));
        let cells = cells.filter(|&cell| under_head.passes(cell, cell));
        pattern.sort_by_key(|condition| condition.offset);
        // The end mark halts, so it has a rule of its own.
        for reads in Class::from_iter(cells).chunk_by(|_, &cell| cell != frame.end()) {
            rules.push(Rule {
                action: action(piece, reads == [frame.end()]),
                reads: reads.to_vec(),
                context: pattern.clone(),
            });
        }
    }
    rules.extend(usual);
    // A rule with no conditions leaves nothing of its cells to the rules after it.
    let mut is_taken = vec![false; frame.width()];
    for rule in &mut rules {
        rule.reads.retain(|&cell| !is_taken[cell as usize]);
        (rule.reads.iter()).for_each(|&cell| is_taken[cell as usize] = rule.context.is_empty());
    }
    rules.retain(|rule| !rule.reads.is_empty());
    Ok(Some(rules))
}

impl<'a> Learner<'a> {
    fn new(frame: &Frame, alignment: &'a Alignment, code: &'a Code) -> Self {
        let mut of_cell = Vec::from_iter((0..frame.width()).map(|_| Vec::new()));
        for trace in &alignment.traces {
            let [before, after] = [frame.begin(), frame.end()].map(|mark| [mark; REACH as usize]);
            let padded = [&before[..], &trace.cells, &after].concat();
            for (&window, &wanted) in padded.array_windows::<WINDOW>().zip(&trace.pieces) {
                let site = Site {
                    window,
                    wanted,
                    given: wanted,
                    overruled: 0,
                };
                of_cell[window[REACH as usize] as usize].push(site);
            }
        }
        let commonest = |sites: &mut Vec<Site>| {
            sites.sort_by_key(|site| site.wanted);
            let runs = sites.chunk_by(|a, b| a.wanted == b.wanted);
            let cheapness = |piece: u32| -code.writes(&alignment.pieces[piece as usize]) as i64;
            Some(runs.max_by_key(|run| (run.len(), cheapness(run[0].wanted)))?[0].wanted)
        };
        let usual = of_cell.iter_mut().map(commonest).collect();
        let count: usize = of_cell.iter().map(Vec::len).sum();
        let sites = Sites {
            site_bits: (count as f64).log2() + code.symbol_bits,
            pieces: &alignment.pieces,
            looks: 0.into(),
            of_cell,
            code,
        };
        let mut learner = Self {
            sites,
            usual,
            exceptions: Vec::new(),
            pairs: alignment.traces.len(),
        };
        learner.take_exceptions();
        learner
    }

    /// Goes back to the usual pieces, and returns the exceptions that there were.
    fn take_exceptions(&mut self) -> Vec<(Pattern, u32)> {
        for (sites, usual) in self.sites.of_cell.iter_mut().zip(&self.usual) {
            sites
                .iter_mut()
                .for_each(|site| site.given = usual.unwrap_or_default());
        }
        std::mem::take(&mut self.exceptions)
    }

    fn adopt(&mut self, pattern: Pattern, piece: u32) {
        self.sites.update(&pattern, |site| site.given = piece);
        self.exceptions.push((pattern, piece));
    }

    /// For each piece, the number of sites that want it and do not get it.
    fn missed(&self) -> Vec<usize> {
        let mut missed = vec![0; self.sites.pieces.len()];
        for site in self.sites.of_cell.iter().flatten() {
            missed[site.wanted as usize] += usize::from(site.given != site.wanted);
        }
        missed
    }

    /// Adds every exception that pays. Returns false if they would take more than `most_bits`, or
    /// are too weak to get most pairs right.
    fn add_exceptions(&mut self, most_bits: f64, progress: &Progress) -> Result<bool> {
        let site_bits = self.sites.site_bits;
        let bits_of = |count: usize| (count as f64 * site_bits) as u64;
        // A piece's saving only seldom grows, so an old figure serves as its place in the queue.
        let repeated = self
            .missed()
            .into_iter()
            .zip(0..)
            .filter(|&(count, _)| count > 1);
        let mut queue =
            BinaryHeap::from_iter(repeated.map(|(count, piece)| (bits_of(count), piece)));
        let (mut bits, mut failures) = (0.0, 0);
        while let Some((_, piece)) = queue.pop().filter(|_| self.sites.looks.get() < MOST_LOOKS) {
            progress.check()?;
            let Some((saving, pattern)) = self.sites.exception(piece) else {
                failures += 1;
                if failures == MOST_FAILURES && !self.is_close() {
                    break;
                }
                continue;
            };
            let is_best = queue.peek().is_none_or(|&(next, _)| saving >= next);
            queue.push((saving, piece));
            if is_best {
                bits += self.sites.bits(&pattern, piece);
                let excess = self
                    .missed()
                    .iter()
                    .sum::<usize>()
                    .saturating_sub(self.pairs / 5);
                if bits > most_bits || bits_of(excess) > MOST_RULES * saving {
                    return Ok(false);
                }
                self.adopt(pattern, piece);
            }
        }
        Ok(self.is_close())
    }

    /// Whether the rules miss no more sites than there are pairs.
    fn is_close(&self) -> bool {
        self.missed().iter().sum::<usize>() <= self.pairs
    }

    /// Chooses each exception again for the sites that no later one takes, or drops it.
    fn revise(&mut self, progress: &Progress) -> Result<()> {
        let old = self.take_exceptions();
        for (pattern, _) in &old {
            self.sites.update(pattern, |site| site.overruled += 1);
        }
        for (pattern, piece) in old {
            progress.check()?;
            self.sites.update(&pattern, |site| site.overruled -= 1);
            let fresh = self.sites.exception(piece);
            let options = fresh.into_iter().chain(self.sites.refitted(pattern, piece));
            if let Some((_, pattern)) = options.max_by_key(|(saving, _)| *saving) {
                self.adopt(pattern, piece);
            }
        }
        Ok(())
    }
}
