//! Which searches run, on which pairs and how far.

use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use super::alignment::Alignment;
use super::beam::{self, Family, Limits, Search};
use super::contest::{Contest, Entry};
use super::corpus::{Corpus, PAIRS_FOR_A_WRONG_ONE, Pair, examples};
use super::grouping::{self, Partition};
use super::length::Code;
use super::{arithmetic, context, merging, table};
use crate::error::{Error, ErrorKind, Result, error};
use crate::monitor::Progress;
use crate::random::stream;
use crate::transducer::{Frame, REACH, Side, Transducer};
use crate::wording::counted;

/// The symbols in the pairs that the searches see: at first, and if the result is not yet perfect.
const SAMPLES: [usize; 2] = [30_000, 300_000];
/// Each round of the beam search: its width, the symbols in its pairs, and its steps in all.
const ROUNDS: [(usize, usize, usize); 3] = [
    (6, 600, 4_000_000),
    (40, 1200, 40_000_000),
    (300, 1500, 120_000_000),
];
/// The bits below which a machine is not worth a wider search for a smaller one.
const SMALL_MACHINE: f64 = 100.0;
const MOST_MERGED_STATES: usize = 64;
/// The most states × cells of a table.
const LARGEST_TABLE: usize = 100_000;

#[derive(Clone, Copy)]
pub(crate) struct TransducerConfig {
    /// Whether a rule may be a formula.
    pub(crate) arithmetic: bool,
    pub(crate) seed: u64,
}

struct Schedule<'a> {
    corpus: &'a Corpus,
    /// All pairs, in random order.
    shuffled: Vec<&'a Pair>,
    frames: Vec<Frame>,
    partitions: Vec<Partition>,
    code: Code,
    contest: Contest<'a>,
    progress: &'a Progress<'a>,
}

/// The first of `pairs` that have at most `symbols` together. Any that would pass that is skipped.
fn within<'a>(pairs: impl IntoIterator<Item = &'a Pair>, mut symbols: usize) -> Vec<&'a Pair> {
    let fits = |(input, answer): &&Pair| {
        let left = symbols.checked_sub(input.len() + answer.len() + 1);
        left.inspect(|&left| symbols = left).is_some()
    };
    pairs.into_iter().filter(fits).collect()
}

impl TransducerConfig {
    pub(super) fn search(&self, corpus: &Corpus, progress: &Progress) -> Result<Entry> {
        let mut shuffled = Vec::from_iter(&corpus.pairs);
        // The order of the rows changes nothing.
        shuffled.sort_unstable();
        shuffled.shuffle(&mut stream(self.seed, "transducer"));
        let sample = within(shuffled.iter().copied(), SAMPLES[0]);
        let mut schedule = Schedule {
            frames: corpus.frames(),
            partitions: grouping::partitions(corpus, &sample),
            code: Code {
                symbol_bits: corpus.symbol_bits,
                classes: grouping::known_classes(corpus, &sample),
            },
            contest: Contest::new(corpus),
            corpus,
            shuffled,
            progress,
        };
        if self.arithmetic {
            let enter = |transducer, bits| schedule.contest.enter(transducer, bits);
            arithmetic::search(corpus, &schedule.frames, &schedule.shuffled, enter);
        }
        schedule.run()?;
        let Contest {
            best,
            has_met_counting,
            ..
        } = schedule.contest;
        best.ok_or_else(|| self.none_found(corpus.pairs.len(), has_met_counting))
    }

    fn none_found(&self, pairs: usize, has_met_counting: bool) -> Error {
        let error = error!(
            "none found: no transducer gives nine in ten of the answers to {}. The search tried \
             machines of one pass with up to {MOST_MERGED_STATES} states, over the input and over \
             the columns of two operands; rules that see {REACH} symbols to each side; and \
             two-way and erasing machines with up to {} states{}",
            counted(pairs, "pair"),
            beam::MOST_STATES,
            if self.arithmetic {
                "; and arithmetic rules"
            } else {
                ""
            }
        );
        error.of_kind(ErrorKind::Budget).with_help(match has_met_counting {
            true => {
                "what fits the shorter inputs needs new rules for each longer one, so perhaps no \
                 finite machine computes this; `nerode train` learns a network from pairs"
            }
            false => "more pairs, or shorter ones, may help; `nerode train` learns a network from pairs",
        })
    }
}

impl<'a> Schedule<'a> {
    fn run(&mut self) -> Result<()> {
        self.by_beam(ROUNDS[0])?;
        // Another machine that is as small and fits as many pairs would compute the same function.
        if self.is_small() && self.contest.bare_bits > 20.0 * self.contest.bound {
            return Ok(());
        }
        let first = self.sample(SAMPLES[0], 0).0;
        self.by_alignment(&first, true)?;
        if first.len() < self.shuffled.len() && !self.is_settled(0) {
            // A machine that is nearly right gains from more pairs only by rare exceptions.
            let merges = !self.is_settled(self.shuffled.len() / 50);
            let best = self.contest.best.as_ref().map(|best| &best.transducer);
            let has_one_state = |it: &Transducer| it.state_count() == 1 && it.formula().is_none();
            if merges || best.is_some_and(has_one_state) {
                self.by_alignment(&self.sample(SAMPLES[1], SAMPLES[1] / 50).0, merges)?;
            }
        }
        if !self.is_small() {
            self.by_beam(ROUNDS[1])?;
        }
        if !self.is_settled(self.shuffled.len() / 50) {
            self.by_beam(ROUNDS[2])?;
        }
        Ok(())
    }

    fn is_small(&self) -> bool {
        self.contest.bound < SMALL_MACHINE && self.is_settled(0)
    }

    /// Whether the best machine has no holes, and gets at most `most_wrong` pairs wrong.
    fn is_settled(&self, most_wrong: usize) -> bool {
        let is_good =
            |best: &Entry| best.wrong.len() <= most_wrong && best.holes(self.corpus).is_empty();
        self.contest.best.as_ref().is_some_and(is_good)
    }

    /// Random pairs of at most `symbols` together. They are followed by up to `doubtful` symbols of
    /// those that the best machine gets wrong, which may show a rare rule. Also returns how many
    /// pairs may be wrong among them all.
    fn sample(&self, symbols: usize, doubtful: usize) -> (Vec<&'a Pair>, usize) {
        let mut sample = within(self.shuffled.iter().copied(), symbols);
        let trusted = sample.len() - sample.len() / PAIRS_FOR_A_WRONG_ONE;
        let wrong = self.contest.wrong().unwrap_or_default().iter();
        let mut wrong = FxHashSet::from_iter(wrong.map(|&index| &self.corpus.pairs[index]));
        sample.iter().for_each(|pair| _ = wrong.remove(pair));
        let others = self.shuffled.iter().copied();
        sample.extend(within(others.filter(|pair| wrong.remove(pair)), doubtful));
        let most_wrong = sample.len() - trusted;
        (sample, most_wrong)
    }

    fn enter(&mut self, transducer: Transducer) {
        let bits = self.code.transducer(&transducer);
        self.contest.enter(transducer, bits);
    }

    fn by_beam(&mut self, (width, symbols, steps): (usize, usize, usize)) -> Result<()> {
        self.progress
            .status(format_args!("searching small machines, {width} at a time"));
        let (corpus, code) = (self.corpus, self.code.clone());
        // Long pairs are taken in some number too.
        let twenty = self
            .shuffled
            .iter()
            .take(20)
            .map(|(input, answer)| input.len() + answer.len());
        let symbols = twenty.sum::<usize>().clamp(symbols, SAMPLES[0]);
        let samples = [
            self.sample(symbols, symbols / 4),
            self.sample(SAMPLES[0], symbols),
        ];
        let mut spaces = Vec::new();
        let untrimmed = self.frames.iter().filter(|frame| frame.trim.is_none());
        let frames = Vec::from_iter(untrimmed.map(|it| {
            (
                *it,
                samples.each_ref().map(|sample| examples(it, &sample.0)),
            )
        }));
        for (frame, examples) in &frames {
            if frame.operands.is_some() {
                spaces.push((
                    *frame,
                    examples,
                    Family::OnePass,
                    grouping::of_columns(frame),
                ));
                continue;
            }
            for family in [Family::OnePass, Family::TwoWay, Family::Stack] {
                spaces.extend(
                    self.partitions
                        .iter()
                        .map(|it| (*frame, examples, family, it.clone())),
                );
            }
        }
        // A machine over few groups is found soonest, and then bounds the other searches.
        spaces.sort_by_key(|(.., partition)| partition.iter().max().copied());
        let mut steps_left = steps;
        for (index, (frame, [few, many], family, partition)) in spaces.iter().enumerate() {
            self.progress.check()?;
            // Most searches end early, so each may take several times its share of the steps.
            let limits = |width, wrong| Limits {
                steps: steps_left / (spaces.len() - index).div_ceil(4),
                machine_bits: self.contest.bound,
                width,
                wrong,
            };
            let mut search = Search::new(corpus, &code, *frame, *family, partition);
            let is_found = search.extend(few, limits(width, samples[0].1));
            let spent = search.steps;
            // The other pairs fill in the transitions that the few do not take.
            let rest = Limits {
                steps: ROUNDS[0].2,
                ..limits(2, samples[1].1)
            };
            if is_found && search.extend(many, rest) {
                let group_of = |cell| search.group_of(cell);
                self.enter(table::supported(
                    corpus,
                    *frame,
                    search.table(),
                    group_of,
                    &samples[1].0,
                ));
            }
            steps_left = steps_left.saturating_sub(spent);
        }
        Ok(())
    }

    /// Tries rules with context and, if it `merges`, state merging.
    fn by_alignment(&mut self, pairs: &[&Pair], merges: bool) -> Result<()> {
        self.progress
            .status(format_args!("aligning {} pairs", pairs.len()));
        let few = &pairs[..pairs.len().min(100)];
        for side in Side::BOTH
            .into_iter()
            .filter(|&it| merges || it == Side::Left)
        {
            // A few pairs show whether the answer runs with the input or against it.
            let frames = self.corpus.plain_frames().into_iter();
            let frames = frames.filter(|frame| frame.reads_from == side);
            let align = |frame: &Frame, pairs| {
                Alignment::learned(frame, &examples(frame, pairs), &self.code)
            };
            let tried = frames.map(|frame| (align(&frame, few).1, frame));
            let best = tried.min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, frame)) = best.filter(|(bits, _)| *bits < 0.8 * self.code.symbol_bits) {
                self.generalise(frame, &align(&frame, pairs).0, pairs, merges)?;
            }
        }
        for frame in self.frames.clone() {
            if let Some(alignment) = Alignment::steady(&frame, &examples(&frame, pairs)) {
                self.generalise(frame, &alignment, pairs, merges)?;
            }
        }
        Ok(())
    }

    fn generalise(
        &mut self,
        frame: Frame,
        alignment: &Alignment,
        pairs: &[&Pair],
        merges: bool,
    ) -> Result<()> {
        self.progress.check()?;
        if frame.reads_from == Side::Left && frame.operands.is_none() && frame.trim.is_none() {
            let rules = context::rules(
                &frame,
                alignment,
                &self.code,
                self.contest.bound,
                self.progress,
            )?;
            if let Some(rules) = rules {
                self.enter(Transducer::new(
                    self.corpus.symbols.clone(),
                    frame,
                    vec![rules],
                ));
            }
        }
        if !merges {
            return Ok(());
        }
        // A state takes some twenty bits at the least.
        let affordable = (self.contest.bound / 20.0) as usize;
        let most_states = MOST_MERGED_STATES
            .min(affordable)
            .min(LARGEST_TABLE / frame.width());
        for found in merging::tables(&frame, alignment, most_states, self.progress)? {
            self.enter(table::supported(
                self.corpus,
                frame,
                found,
                |cell| cell,
                pairs,
            ));
        }
        Ok(())
    }
}
