//! The search for a word on which a network and a machine differ.

use rand::RngExt;
use rand::seq::IteratorRandom;

use crate::error::Result;
use crate::learn::active::shrink::shrink;
use crate::machine::pumps::{Lasso, Pumps};
use crate::machine::{Coverage, Machine, State};
use crate::monitor::Progress;
use crate::network::lanes::WIDEST;
use crate::network::{Network, Point, Runner, squared_distance};
use crate::prove::check::claim::start_output;
use crate::random::{Rng, stream};
use crate::word::{Symbol, Word};

/// One round of random testing.
struct Sampling {
    max_length: usize,
    count: usize,
}

const SHORT_WORDS: Sampling = Sampling {
    max_length: 30,
    count: 4096,
};
const MEDIUM_WORDS: Sampling = Sampling {
    max_length: 200,
    count: 1024,
};
const LONG_WORDS: Sampling = Sampling {
    max_length: 1000,
    count: 128,
};
/// A machine with this many transitions is tested on words that cover them, before any proof.
const MANY_TRANSITIONS: usize = 100;
const MAX_CYCLES: usize = 256;
/// Every cycle is pumped this far. After that, only the few that still drift most.
const PUMPED_FULLY: usize = 2048;
const DRIFTERS: usize = 16;
/// The suffixes that are tried on a pumped state, since drift may not show in its own output.
const SUFFIXES: usize = 32;
const SUFFIX_LENGTH: usize = 12;
/// Words that pump one cycle after another.
const CHAINS: Sampling = Sampling {
    max_length: 500,
    count: 1024,
};
/// The steps that shrinking may take, each on one vector of words.
const SHRINK_STEPS: usize = 100_000;

/// How a search for a counterexample ended.
pub(crate) enum Refutation {
    Counterexample(Word),
    /// There is none among the sampled and the pumped words, which reached these lengths.
    NotFound {
        sampled_to: usize,
        pumped_to: usize,
    },
}

/// Tests a network against a machine that is in the network's symbols.
pub(crate) struct Refuter<'a> {
    pub(crate) network: &'a Network,
    pub(crate) machine: &'a Machine,
    pub(crate) progress: &'a Progress<'a>,
}

/// A lasso, and how far along it the network is.
struct Pump<'a> {
    lasso: &'a Lasso,
    state: State,
    point: Point,
    /// How far one more turn of the cycle moves the state, per symbol.
    drift: f32,
}

impl Refuter<'_> {
    /// Tries random words, and then pumps the machine's cycles.
    pub(crate) fn search(&self, max_length: usize, seed: u64) -> Result<Refutation> {
        let mut rng = stream(seed, "refute");
        let shape = self.network.shape();
        // A Transformer's steps are slow, and with no window each is slower than the last.
        let max_length = match shape.cell.is_transformer() {
            false => max_length,
            true if shape.window == 0 => max_length.min(PUMPED_FULLY / 8),
            true => max_length.min(PUMPED_FULLY),
        };
        if max_length == 0 {
            return Ok(Refutation::NotFound {
                sampled_to: 0,
                pumped_to: 0,
            });
        }
        let mut sampled_to = 0;
        for sampling in [SHORT_WORDS, MEDIUM_WORDS, LONG_WORDS] {
            let longest = sampling.max_length.min(max_length);
            self.progress
                .status(format_args!("testing words of up to {longest} symbols"));
            let Ok(words) = self
                .machine
                .test_words(sampling.count, 0..=longest, &mut rng)
            else {
                break;
            };
            if let Some(word) = self.shortest_counterexample(&words)? {
                return Ok(Refutation::Counterexample(word));
            }
            sampled_to = words.iter().map(Vec::len).fold(sampled_to, usize::max);
        }
        self.pump(max_length, sampled_to, &mut rng)
    }

    /// Tries words that cover the transitions. Where there are many, that is far quicker than the
    /// search for an invariant.
    pub(crate) fn try_transitions(&self, max_length: usize, seed: u64) -> Result<Option<Word>> {
        let minimal = self.machine.minimised();
        let Ok(coverage) = Coverage::new(&minimal) else {
            return Ok(None);
        };
        let transitions = minimal.state_count() * minimal.alphabet().len();
        if transitions < MANY_TRANSITIONS || max_length == 0 {
            return Ok(None);
        }
        self.progress
            .status(format_args!("testing {transitions} transitions"));
        let longest = coverage
            .length_needed()
            .clamp(SHORT_WORDS.max_length, MEDIUM_WORDS.max_length);
        let lengths = 0..=longest.min(max_length);
        let mut rng = stream(seed, "transitions");
        let words = (0..SHORT_WORDS.count).map(|_| coverage.word(&lengths, &mut rng));
        self.shortest_counterexample(&Vec::from_iter(words))
    }

    /// Steps the machine, and says whether it claims something other than `output`.
    fn differs(&self, state: &mut State, input: Symbol, output: Symbol) -> bool {
        let claimed = self.machine.claim(*state, input);
        *state = self.machine.next(*state, input);
        claimed.is_some_and(|claimed| claimed != output)
    }

    /// A random input that keeps within the protocol, if any does.
    fn random_input(&self, state: State, rng: &mut Rng) -> Symbol {
        let any = rng.random_range(self.machine.alphabet().symbols());
        match self.machine.claim(state, any) {
            Some(_) => any,
            None => self.machine.allowed(state).choose(rng).unwrap_or(0),
        }
    }

    /// The shortest prefix of any of `words` on which the two differ, run from the start.
    pub(crate) fn shortest_counterexample(&self, words: &[Word]) -> Result<Option<Word>> {
        let mut states = vec![self.machine.start(); words.len()];
        let mut best: Option<(usize, usize)> = None;
        self.network
            .scan_with(words, self.progress, |index, read, runner, lane| {
                let is_wrong = match read.checked_sub(1) {
                    Some(last) => {
                        self.differs(&mut states[index], words[index][last], runner.output(lane))
                    }
                    None => start_output(self.machine)
                        .is_some_and(|claimed| claimed != runner.output(lane)),
                };
                if is_wrong && best.is_none_or(|(shortest, _)| read < shortest) {
                    best = Some((read, index));
                }
            })?;
        Ok(best.map(|(read, index)| words[index][..read].to_vec()))
    }

    /// Deletes ever smaller pieces of a counterexample, while what is left is still one.
    pub(crate) fn shrink(&self, word: Word) -> Result<Word> {
        self.progress.status(format_args!(
            "shrinking a counterexample of {} symbols",
            word.len()
        ));
        // A step costs as much for one word as for a vector of them, so steps are what is counted.
        let mut steps = 0;
        shrink(word, WIDEST * SHRINK_STEPS, |words| {
            steps += words.len().div_ceil(WIDEST) * words.first().map_or(0, Vec::len);
            if steps > SHRINK_STEPS {
                return Ok(None);
            }
            self.shortest_counterexample(&words)
        })
    }

    /// Repeats cycles of the machine, doubling the length each round.
    /// If it finds nothing, it passes `sampled_to` on in its result.
    fn pump(&self, max_length: usize, sampled_to: usize, rng: &mut Rng) -> Result<Refutation> {
        let words = Pumps::new(self.machine);
        let lassos = words.lassos(MAX_CYCLES, rng, self.progress)?;
        let start = self.network.start();
        let mut pumps = Vec::from_iter(lassos.iter().map(|lasso| Pump {
            lasso,
            state: self.machine.start(),
            point: start.clone(),
            drift: 0.0,
        }));
        let mut length = 0;
        while !pumps.is_empty() && length < max_length {
            let goal = (2 * length).max(32).min(max_length);
            self.progress.status(format_args!(
                "pumping {} cycles to length {goal}",
                pumps.len()
            ));
            let mut runner = Runner::new(self.network, pumps.len());
            for (lane, pump) in pumps.iter().enumerate() {
                runner.resume(lane, &pump.point);
            }
            for position in length..goal {
                self.progress.check()?;
                let symbols: Word = pumps
                    .iter()
                    .map(|pump| pump.lasso.symbol(position))
                    .collect();
                runner.step(&symbols);
                for (lane, pump) in pumps.iter_mut().enumerate() {
                    if self.differs(&mut pump.state, symbols[lane], runner.output(lane)) {
                        return Ok(Refutation::Counterexample(pump.lasso.word(position + 1)));
                    }
                }
            }
            length = goal;
            for (lane, pump) in pumps.iter_mut().enumerate() {
                pump.point = runner.point(lane);
            }
            if let Some(word) = self.try_suffixes(&pumps, length, rng)? {
                return Ok(Refutation::Counterexample(word));
            }
            if length >= PUMPED_FULLY {
                self.keep_drifters(&mut pumps, length)?;
            }
        }
        if !self.network.shape().cell.is_transformer() {
            self.progress
                .status(format_args!("pumping one cycle after another"));
            let longest = max_length.min(CHAINS.max_length);
            let chains = words.chains(&lassos, CHAINS.count, longest, rng, self.progress)?;
            if let Some(word) = self.shortest_counterexample(&chains)? {
                return Ok(Refutation::Counterexample(word));
            }
        }
        Ok(Refutation::NotFound {
            sampled_to,
            pumped_to: length,
        })
    }

    /// Tries random suffixes after each pumped word.
    fn try_suffixes(&self, pumps: &[Pump], length: usize, rng: &mut Rng) -> Result<Option<Word>> {
        let mut runner = Runner::new(self.network, SUFFIXES);
        for pump in pumps {
            let mut walks = vec![(pump.state, Word::new()); SUFFIXES];
            for lane in 0..SUFFIXES {
                runner.resume(lane, &pump.point);
            }
            for _ in 0..SUFFIX_LENGTH {
                self.progress.check()?;
                let symbols: Word = walks
                    .iter()
                    .map(|&(state, _)| self.random_input(state, rng))
                    .collect();
                runner.step(&symbols);
                for (lane, (state, suffix)) in walks.iter_mut().enumerate() {
                    suffix.push(symbols[lane]);
                    if self.differs(state, symbols[lane], runner.output(lane)) {
                        return Ok(Some([&pump.lasso.word(length), &suffix[..]].concat()));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Keeps the pumps that one more turn of their cycle moves furthest. One that it does not move
    /// at all will never show anything new.
    fn keep_drifters(&self, pumps: &mut Vec<Pump>, length: usize) -> Result<()> {
        let mut runner = Runner::new(self.network, 1);
        for pump in pumps.iter_mut() {
            runner.resume(0, &pump.point);
            for position in length..length + pump.lasso.cycle.len() {
                self.progress.check()?;
                runner.step(&[pump.lasso.symbol(position)]);
            }
            pump.drift = squared_distance(&runner.point(0).state, &pump.point.state)
                / pump.lasso.cycle.len() as f32;
        }
        pumps.retain(|pump| pump.drift > 0.0);
        pumps.sort_by(|a, b| b.drift.total_cmp(&a.drift));
        pumps.truncate(DRIFTERS);
        Ok(())
    }
}
