//! The default: the methods in turn, the cheapest first, until one explains the sample.

use std::ops::Range;

use rand::SeedableRng;

use super::beam::BeamSearch;
use super::fitted::Fitted;
use super::merging::{Merged, Merger};
use super::method::Strategy;
use crate::error::{ErrorKind, Result};
use crate::learn::search::pushdown::{DEEP_RUN, Described, PushdownSearch};
use crate::learn::search::{Annealer, Description};
use crate::learn::support::Support;
use crate::machine::{Kind, Machine};
use crate::monitor::Progress;
use crate::random::Rng;
use crate::sample::Sample;

/// A machine explains a sample if it and the labels take at most this share of the bits that the
/// labels take alone.
const EXPLAINED: f64 = 0.5;
/// A machine that fits every label gives way only to one that saves so many bits more.
const MARGIN: f64 = 16.0;
/// A merged machine with a state that rests on one or two words may have grown it round a wrong
/// label or a wrong merge. A machine of `MANY_STATES` has rare states anyway, up to this share.
const MOST_THIN: f64 = 0.1;
const MANY_STATES: usize = 40;
/// The least and the most noise that merging is told of, where the user has not said.
const NOISE: [f64; 2] = [0.01, 0.05];
/// With fewer symbols in all, merging is so quick that it is always tried.
const FEW_SYMBOLS: usize = 5000;
/// Merging takes long to fail on more rows than this, so it is first held to so many states.
const MANY_ROWS: usize = 1 << 17;
const QUICK_STATES: usize = 256;
/// With fewer labels, a failure to explain them says nothing, and gets no beam.
const FEW_LABELS: usize = 200;
/// Among fewer labels, none can be told to be wrong.
const FEWEST_TO_OUTVOTE: usize = 32;
/// A machine of one state with up to so many errors has found no rule: they may be the rule.
const FEW_ERRORS: u32 = 3;

/// A pushdown automaton wins if it takes less than this share of the best DFA's bits. A stack
/// is also a cheap finite memory, which a smaller gain may be due to.
const PUSHDOWN_SHARE: f64 = 0.5;
/// No pushdown automaton could win against a DFA of fewer bits.
const FEW_BITS: f64 = 50.0;
/// A DFA may stand in for a stack if it has so many states, or takes between these shares of the
/// labels' own bits. Beyond the second it has found nothing, not even the shallow words.
const LADDER_STATES: usize = 20;
const POOR: Range<f64> = 0.25..0.9;
/// A probe that has not yet found a stack is worth going on with if it errs on less than this share.
const CLOSE: f64 = 0.2;

struct Candidate {
    method: Strategy,
    machine: Machine,
    description: Description,
}

/// The methods' machines for one sample, of which the best is kept.
pub(super) struct Contest<'a> {
    /// EDSM, as the user has set it.
    merger: Merger<'a>,
    annealer: Annealer<'a>,
    progress: &'a Progress<'a>,
    rng: Rng,
    /// The bits of the labels with no machine to help.
    alone: f64,
    best: Option<Candidate>,
    /// The search for a pushdown automaton, if one may win and it has not yet been made.
    stack: Option<PushdownSearch<'a>>,
    pushdown: Option<Described>,
}

impl<'a> Contest<'a> {
    pub(super) fn new(merger: Merger<'a>, rng: Rng, progress: &'a Progress) -> Self {
        let annealer = Annealer::new(merger.sample, merger.most_states);
        Self {
            merger,
            alone: annealer.bits_alone(),
            annealer,
            progress,
            rng,
            best: None,
            stack: None,
            pushdown: None,
        }
    }

    /// Lets a pushdown automaton compete with the DFAs.
    pub(super) fn with_stack(mut self, rng: Rng) -> Self {
        self.stack = PushdownSearch::new(self.merger.sample, rng, self.progress);
        self
    }

    /// The best machine that `methods` enter, if any. After a stop, it is the best so far.
    pub(super) fn winner(
        mut self,
        methods: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Option<Fitted>> {
        let ended = methods(&mut self);
        let winner = match self.is_led_by_pushdown() {
            true => self
                .pushdown
                .map(|found| Fitted::of_pushdown(found.pushdown)),
            false => self.best.map(|best| Fitted::new(best.method, best.machine)),
        };
        match ended {
            Err(error) if error.kind() != ErrorKind::Interrupted || winner.is_none() => Err(error),
            _ => Ok(winner),
        }
    }

    /// Keeps `machine` if it is the best so far, and says whether it is.
    pub(super) fn enter(&mut self, method: Strategy, machine: Option<Machine>) -> bool {
        let Some(machine) = machine else {
            return false;
        };
        let description = self.annealer.describe(&machine);
        let is_best = self.best.as_ref().is_none_or(|best| {
            let is_displacing_a_fit = best.description.errors() == 0
                && (best.method != method || description.errors() > 0);
            let errors = description.errors();
            let is_rash = errors > 0 && self.annealer.label_count() < FEWEST_TO_OUTVOTE
                || machine.state_count() == 1 && (1..=FEW_ERRORS).contains(&errors);
            let saved = description.saves_over(&best.description);
            if is_displacing_a_fit {
                saved > MARGIN && !is_rash
            } else {
                saved > 0.0
            }
        });
        if is_best {
            self.best = Some(Candidate {
                method,
                machine,
                description,
            });
        }
        is_best
    }

    fn is_explained(&self) -> bool {
        self.best
            .as_ref()
            .is_some_and(|best| best.description.bits() <= EXPLAINED * self.alone)
    }

    /// Every method that may help; the beam search only if `has_beam`.
    pub(super) fn by_any_method(&mut self, has_beam: bool) -> Result<()> {
        let sample = self.merger.sample;
        let has_labels = sample.kind != Kind::Mealy;
        let is_small = sample.rows.iter().map(|row| row.word.len()).sum::<usize>() < FEW_SYMBOLS;
        if !is_small && has_labels && overlap(sample) < 1.0 && self.annealer.applies() {
            self.by_annealing()?;
            if self.may_stand_for_a_stack() && self.probe().is_some_and(|it| it.is_deep()) {
                self.by_stack();
            }
            return self.progress.check();
        }
        // A machine with more states than this takes longer to write down than the labels do.
        let too_many =
            (1..).find(|&states: &usize| (states * states.ilog2() as usize) as f64 > self.alone);
        let full = self.merger.within(
            too_many
                .filter(|_| has_labels && !is_small)
                .unwrap_or(usize::MAX),
        );
        let quick = full.within(QUICK_STATES);
        let is_huge = sample.rows.len() > MANY_ROWS;

        let plain = self.by_merging(if is_huge { quick } else { full })?;
        if let Some(merged) = plain.as_ref().filter(|_| self.is_explained())
            && self.is_settled_by(full, merged)?
        {
            // A large machine in which every state can still accept counts nothing.
            let machine = merged.machine.as_ref().expect("it is the only candidate");
            if machine.state_count() < MANY_STATES || machine.live_states().contains(&false) {
                self.by_stack_if_promising(DEEP_RUN);
            }
            return self.progress.check();
        }
        if self.annealer.applies() && self.by_annealing_either()? {
            return Ok(());
        }
        self.by_slow_merging(full, plain, has_beam)
    }

    /// Whether `merged`, which explains the sample, needs no annealing: it is well supported, or
    /// wrong labels do not account for its rare states.
    fn is_settled_by(&mut self, full: Merger, merged: &Merged) -> Result<bool> {
        let Merger { sample, noise, .. } = full;
        // In traces, a rare output is likelier to be true than mistyped.
        if sample.kind == Kind::Mealy {
            return Ok(true);
        }
        let machine = merged.machine.as_ref().expect("it is the only candidate");
        let is_large = machine.state_count() >= MANY_STATES;
        if Support::new(machine, sample).thin_share() <= if is_large { MOST_THIN } else { 0.0 } {
            return Ok(true);
        }
        if self.despite_noise(full, NOISE[0].max(noise))? {
            return Ok(false);
        }
        if is_large && noise == 0.0 {
            self.beam_after(&full, merged.clone())?;
        }
        Ok(true)
    }

    /// The last resorts, for a sample that no machine yet both fits and explains. `plain` is EDSM's
    /// first run.
    fn by_slow_merging(
        &mut self,
        full: Merger,
        mut plain: Option<Merged>,
        has_beam: bool,
    ) -> Result<()> {
        let Merger { sample, noise, .. } = full;
        let errors = (self.best.as_ref()).map_or(u32::MAX, |best| best.description.errors());
        if errors == 0 && self.is_explained() || sample.rows.len() < FEW_LABELS {
            return Ok(());
        }
        let is_huge = sample.rows.len() > MANY_ROWS;
        let may_guess_noise = sample.kind != Kind::Mealy && noise == 0.0;
        let guessed_noise =
            (f64::from(errors) / sample.rows.len() as f64).clamp(NOISE[0], NOISE[1]);
        if may_guess_noise {
            self.despite_noise(full.within(QUICK_STATES), guessed_noise)?;
        }
        if is_huge && !self.is_explained() {
            plain = self.by_merging(full)?;
        }
        if let Some(plain) = plain.filter(|_| has_beam && may_guess_noise && !self.is_explained()) {
            self.beam_after(&full, plain)?;
        }
        // Only a large sample can bear out a large machine and wrong labels too.
        if may_guess_noise && !self.is_explained() && is_huge {
            self.despite_noise(full, guessed_noise)?;
        }
        Ok(())
    }

    /// `None` if the labels contradict each other, and `merger` allows no noise.
    fn by_merging(&mut self, merger: Merger) -> Result<Option<Merged>> {
        if merger.noise == 0.0 && merger.sample.check_consistent().is_err() {
            return Ok(None);
        }
        let merged = merger.run(self.progress)?;
        self.enter(Strategy::Edsm, merged.machine.clone());
        Ok(Some(merged))
    }

    /// Whether a smaller machine is the best, once some labels may be wrong.
    fn despite_noise(&mut self, merger: Merger, noise: f64) -> Result<bool> {
        let fitting = self
            .best
            .as_ref()
            .filter(|best| best.description.errors() == 0);
        let states = fitting.map_or(usize::MAX, |best| best.machine.state_count());
        let merger = Merger {
            noise,
            ..merger.within(states)
        };
        let machine = merger.run(self.progress)?.machine;
        let is_noisy = machine
            .as_ref()
            .is_some_and(|it| !merger.sample.is_met_by(it));
        Ok(is_noisy && self.enter(Strategy::Edsm, machine))
    }

    /// Anneals a finite machine, unless a pushdown automaton soon fits every label: to anneal a DFA
    /// for its language would take long. Says whether a pushdown automaton leads.
    fn by_annealing_either(&mut self) -> Result<bool> {
        // Where the runs are short, so is any ladder, and the DFA can be waited for.
        let is_close = self.by_stack_if_promising(LADDER_STATES);
        let fits = self
            .pushdown
            .as_ref()
            .is_some_and(|found| found.errors == 0);
        if !(fits && self.is_led_by_pushdown()) {
            self.by_annealing()?;
            if self.may_stand_for_a_stack() || is_close && self.may_count_to(DEEP_RUN) {
                self.by_stack();
            }
        }
        self.progress.check().map(|()| self.is_led_by_pushdown())
    }

    fn may_stand_for_a_stack(&self) -> bool {
        let states = self
            .best
            .as_ref()
            .map_or(0, |best| best.machine.state_count());
        states >= LADDER_STATES || POOR.contains(&(self.finite_bits() / self.alone))
    }

    /// Whether the best DFA changes its state so many times on some accepted word, as it must to
    /// follow as many pushes and pops. One that errs rules nothing out.
    fn may_count_to(&self, moves: usize) -> bool {
        let fitting = (self.best.as_ref()).filter(|best| best.description.errors() == 0);
        fitting.is_none_or(|Candidate { machine, .. }| {
            let mut accepted = self.merger.sample.rows.iter().filter(|row| row.label == 1);
            accepted.any(|row| {
                let steps = machine.path(&row.word).zip(&row.word);
                let changes = steps.filter(|&(state, &input)| machine.next(state, input) != state);
                changes.count() >= moves
            })
        })
    }

    /// The result of a short search for a pushdown automaton, unless none could win.
    fn probe(&mut self) -> Option<Described> {
        let may_win =
            self.stack.is_some() && self.finite_bits() > FEW_BITS && self.may_count_to(DEEP_RUN);
        let search = self.stack.as_mut().filter(|_| may_win);
        search.map(PushdownSearch::probe)
    }

    /// Makes a whole search if a probe finds a stack, or comes close while the DFA may count to
    /// `moves`. Returns whether it came close.
    fn by_stack_if_promising(&mut self, moves: usize) -> bool {
        let Some(probe) = self.probe() else {
            return false;
        };
        let close = 1.0..CLOSE * self.merger.sample.rows.len() as f64;
        let is_close = close.contains(&probe.errors.into());
        if probe.is_deep() || is_close && self.may_count_to(moves) {
            self.by_stack();
        }
        is_close
    }

    fn by_stack(&mut self) {
        if let Some(found) = self.stack.take().map(PushdownSearch::finish) {
            let is_allowed = found.pushdown.state_count() <= self.merger.most_states;
            self.pushdown = (is_allowed && found.is_deep()).then_some(found);
        }
    }

    /// The bits of the best finite machine and its labels.
    fn finite_bits(&self) -> f64 {
        (self.best.as_ref()).map_or(f64::INFINITY, |best| best.description.bits())
    }

    fn is_led_by_pushdown(&self) -> bool {
        let bound = PUSHDOWN_SHARE * self.finite_bits().min(self.alone);
        self.pushdown
            .as_ref()
            .is_some_and(|found| found.bits < bound)
    }

    pub(super) fn by_annealing(&mut self) -> Result<()> {
        let known = self.best.as_ref().filter(|_| self.is_explained());
        let machine = self.annealer.search(
            known.map(|best| &best.machine),
            &mut self.rng,
            self.progress,
        )?;
        self.enter(Strategy::Mdl, Some(machine));
        self.progress.check()
    }

    pub(super) fn by_beam(&mut self) -> Result<()> {
        let merger = self.merger;
        let plain = merger.run(self.progress)?;
        self.enter(Strategy::Beam, plain.machine.clone());
        self.beam_after(&merger, plain)
    }

    /// A beam's machine is often right but for a few states, which annealing then mends.
    fn beam_after(&mut self, merger: &Merger, plain: Merged) -> Result<()> {
        let (rng, progress) = (self.rng.fork(), self.progress);
        BeamSearch::new(merger, plain, rng, progress).run(|merged| {
            self.enter(Strategy::Beam, merged.machine.clone());
            if let Some(machine) = &merged.machine {
                let mended = self.annealer.mend(machine, &mut self.rng, progress);
                self.enter(
                    Strategy::Beam,
                    mended.filter(|it| merger.sample.is_met_by(it)),
                );
            }
            progress.check().map(|()| self.is_explained())
        })
    }
}

/// About how many words meet another's label when two nodes near the root merge. Each symbol of a
/// word that it shares with no other makes that so many times less likely as there are symbols.
fn overlap(sample: &Sample) -> f64 {
    let chance = (sample.inputs.len().max(2) as f64).recip();
    sample
        .tails()
        .map(|tail| chance.powi(tail.min(1000) as i32))
        .sum()
}
