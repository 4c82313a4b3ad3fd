use proptest::prelude::*;
use rand::RngExt;

use super::lanes::{LANES, Lanes, Lookup, WithLanes, dispatch};
use super::tally::Tally;
use super::words::Words;
use super::*;
use crate::machine::testing::{random_machine, seeded};
use crate::random::{Rng, stream};
use crate::word::Word;

/// Every set of instructions that this processor has.
fn every_arch() -> Vec<pulp::Arch> {
    let mut all = vec![pulp::Arch::Scalar, pulp::Arch::new()];
    #[cfg(target_arch = "x86_64")]
    all.extend(pulp::x86::V3::try_new().map(pulp::Arch::V3));
    all.dedup_by_key(|arch| std::mem::discriminant(arch));
    all
}

fn letters(count: usize) -> Alphabet {
    Alphabet::new((0..count).map(|number| format!("s{number}"))).unwrap()
}

/// Random words of such lengths, with what `machine` says of them.
fn sample_of(
    machine: &Machine,
    count: usize,
    lengths: std::ops::Range<usize>,
    rng: &mut Rng,
) -> Sample {
    let (inputs, outputs) = (machine.alphabet().clone(), machine.outputs().clone());
    let symbols = inputs.len() as Symbol;
    let words = (0..count).map(|_| {
        let length = rng.random_range(lengths.clone());
        Word::from_iter((0..length).map(|_| rng.random_range(0..symbols)))
    });
    let labelled = |word: Word| (word.clone(), machine.label(&word));
    match machine.kind() {
        Kind::Dfa => Sample::new(
            inputs,
            words.map(labelled).map(|(word, label)| (word, label == 1)),
        ),
        Kind::Moore => Sample::of_classes(inputs, outputs, words.map(labelled)),
        Kind::Mealy => Sample::of_traces(
            inputs,
            outputs,
            words.map(|word| (word.clone(), machine.trace(&word).collect())),
        ),
    }
    .unwrap()
}

fn searched(sample: &Sample, seed: u64) -> Machine {
    let searched =
        Annealer::new(sample, 100).search(None, &mut stream(seed, ""), &Progress::silent());
    searched.unwrap()
}

struct Get<'a>(&'a [u8], [u8; LANES]);

impl WithLanes for Get<'_> {
    type Output = [u8; LANES];

    fn run<L: Lanes>(self, lanes: L) -> Self::Output {
        let mut lookup = Lookup::default();
        lookup.fill(&[7; 255], 1);
        lookup.fill(self.0, 1);
        lanes.store(lookup.get(lanes, lanes.load(self.1)))
    }
}

struct Count<'a>(&'a Table, &'a Words<'a>);

impl WithLanes for Count<'_> {
    type Output = Vec<u32>;

    fn run<L: Lanes>(self, lanes: L) -> Vec<u32> {
        let Self(table, words) = self;
        let class = |symbol: u8| *table.class_of.get(usize::from(symbol)).unwrap_or(&PADDING);
        let classes = Vec::from_iter(words.symbols.iter().map(|symbols| symbols.map(class)));
        let mut tally = Tally::default();
        tally.begin(table, words);
        tally.add(lanes, words, 0..1, &classes);
        tally.add(lanes, words, 1..words.blocks.len(), &classes);
        tally.sites().flatten().copied().collect()
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_lookup_gives_each_entry_and_zero_for_padding(entries in prop::collection::vec(any::<u8>(), 1..256), seed: u64) {
        let mut rng = stream(seed, "");
        let mut indices = [(); LANES].map(|()| rng.random_range(0..entries.len()) as u8);
        indices[5] = PADDING;
        let expected = indices.map(|index| *entries.get(usize::from(index)).unwrap_or(&0));
        for arch in every_arch() {
            prop_assert_eq!(dispatch(arch, Get(&entries, indices)), expected);
        }
    }

    #[test]
    fn words_side_by_side_are_counted_as_one_at_a_time(
        kind in prop::sample::select(vec![Kind::Dfa, Kind::Moore, Kind::Mealy]),
        states in 1..90_usize,
        symbols in 1..7_usize,
        seed: u64,
    ) {
        let rng = &mut stream(seed, "");
        let outputs = if kind == Kind::Dfa { Alphabet::binary() } else { letters(3) };
        let machine = random_machine(kind, letters(symbols), outputs, states, rng);
        let sample = sample_of(&machine, 300, 0..12, rng);
        let annealer = Annealer::new(&sample, 100);
        let mut table = Table::default();
        table.tidy_from(&Table::of_machine(&machine, &annealer.originals).unwrap());
        let (examples, width) = (annealer.examples(rng), sample.outputs.len());
        let words = Words::new(&examples, width, kind == Kind::Mealy, rng);
        for arch in every_arch() {
            prop_assert_eq!(dispatch(arch, Count(&table, &words)), annealer.sites_of(&table).dense(width));
        }
        prop_assert_eq!(annealer.describe(&machine).errors(), 0);
    }

    #[test]
    fn the_saving_is_that_of_counting_the_accepted_words(states in 1..6_usize, seed: u64) {
        let machine = random_machine(Kind::Dfa, letters(3), Alphabet::binary(), states, &mut stream(seed, ""));
        let words = Vec::from_iter(machine.alphabet().words().take_while(|word| word.len() <= 5));
        let labelled = words.iter().map(|word| (word.clone(), machine.label(word) == 1));
        let sample = Sample::new(letters(3), labelled).unwrap();
        let mut expected = 0.0;
        for (length, label) in (0..=5).flat_map(|length| [(length, 0), (length, 1)]) {
            let alike = |word: &&Word| word.len() == length && machine.label(word) == label;
            let count = words.iter().filter(alike).count().max(1) as f64;
            let is_there = words.iter().any(|word| alike(&word));
            let bits = (3_f64.powi(length as i32) / count).log2() - [5.0, 0.0][label as usize];
            expected += f64::from(is_there) * count * bits.max(0.0);
        }
        let saving = Annealer::new(&sample, 100).describe(&machine).bits.saving.bits;
        prop_assert!((saving - expected).abs() < 0.01, "{saving} and {expected}");
    }
}

#[test]
fn each_kind_of_machine_is_found_from_long_words_with_wrong_labels() {
    for (seed, kind) in (0..).zip([Kind::Moore, Kind::Mealy]) {
        let rng = &mut stream(seed, "");
        let source = random_machine(kind, letters(3), letters(3), 4, rng);
        let count = if kind == Kind::Mealy { 60 } else { 600 };
        let mut sample = sample_of(&source, count, 1..20, rng);
        for row in sample.rows.iter_mut().step_by(20) {
            row.label = (row.label + 1) % 3;
        }
        assert_eq!(
            searched(&sample, 0).counterexample(&source).unwrap(),
            None,
            "{kind}"
        );
    }
    let source =
        Machine::from_regex(".*abca.*", Some(&Alphabet::new(["a", "b", "c"]).unwrap())).unwrap();
    let mut sample = sample_of(&source, 1000, 20..30, &mut stream(0, ""));
    sample
        .rows
        .iter_mut()
        .step_by(20)
        .for_each(|row| row.label ^= 1);
    assert_eq!(searched(&sample, 0).counterexample(&source).unwrap(), None);
}

#[test]
fn the_result_depends_on_neither_the_threads_nor_the_instructions() {
    let rng = &mut stream(0, "");
    let source = random_machine(Kind::Dfa, letters(4), Alphabet::binary(), 12, rng);
    let sample = sample_of(&source, 40, 3..9, rng);
    let (annealer, progress) = (Annealer::new(&sample, 100), Progress::silent());
    let examples = annealer.examples(rng);
    let found = |arch, threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| {
            let mut search = annealer.stages(&examples, GOAL.times(0.3, 1.0, 1.0), &progress);
            search.arch = arch;
            let blank = [Table::one_state(vec![0; 4])];
            search.run(&blank[0], &blank, &mut stream(1, "")).table
        })
    };
    let first = found(pulp::Arch::new(), 1);
    assert!(first.states > 2);
    for arch in every_arch() {
        assert_eq!(found(arch, 3), first);
    }
}
