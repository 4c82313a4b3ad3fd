//! Groups of input symbols that a rule may well treat alike.

use super::corpus::{Corpus, Pair};
use crate::learn::classes;
use crate::machine::numbered;
use crate::transducer::{Class, Frame};
use crate::word::Symbol;

/// A machine over more groups would take too long to find.
const MOST_GROUPS: u32 = 128;

/// The number of the group of each symbol or column. Groups are numbered from 0, with no gaps.
pub(super) type Partition = Vec<u32>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Digit,
    Lower,
    Upper,
    /// Punctuation, or a token of several characters. Each is a kind of its own.
    Other(Symbol),
}

fn kind(corpus: &Corpus, symbol: Symbol) -> Kind {
    match corpus.symbols.name(symbol).parse::<char>() {
        Ok(c) if c.is_numeric() => Kind::Digit,
        Ok(c) if c.is_uppercase() => Kind::Upper,
        Ok(c) if c.is_alphabetic() => Kind::Lower,
        _ => Kind::Other(symbol),
    }
}

/// For each input symbol, how many times an answer usually has it for each time that the input
/// does. `None` if there is no usual whole number.
fn multiplicities(corpus: &Corpus, pairs: &[&Pair]) -> Vec<Option<usize>> {
    let mut ratios = vec![Vec::new(); corpus.inputs as usize];
    for (input, answer) in pairs {
        let mut input = input.clone();
        input.sort_unstable();
        for run in input.chunk_by(|a, b| a == b) {
            let written = answer.iter().filter(|&&symbol| symbol == run[0]).count();
            let ratio = (written % run.len() == 0).then_some(written / run.len());
            ratios[run[0] as usize].push(ratio);
        }
    }
    let usual = |mut all: Vec<Option<usize>>| {
        all.sort_unstable();
        let median = *all.get(all.len() / 2)?;
        let count = all.iter().filter(|&&ratio| ratio == median).count();
        median.filter(|_| 10 * count >= 9 * all.len())
    };
    ratios.into_iter().map(usual).collect()
}

/// The groups of symbols that occur in like surroundings, if there are any.
fn by_surroundings(corpus: &Corpus, pairs: &[&Pair]) -> Option<Partition> {
    let inputs = pairs.iter().map(|(input, _)| &input[..]);
    Some(classes::of_words(inputs, corpus.inputs as usize)?.of)
}

/// Ways to group the input symbols. The first has one group, and the finest has one for each symbol.
pub(super) fn partitions(corpus: &Corpus, pairs: &[&Pair]) -> Vec<Partition> {
    let symbols = || 0..corpus.inputs;
    let separators = corpus.separators();
    let kinds = || symbols().map(|it| (kind(corpus, it), separators.contains(&it)));
    let fates = multiplicities(corpus, pairs);
    let coarse = [
        Some(vec![0; corpus.inputs as usize]),
        Some(numbered(kinds()).0),
        Some(numbered(fates.iter()).0),
        Some(numbered(kinds().zip(&fates)).0),
        by_surroundings(corpus, pairs),
    ];
    let finest = Vec::from_iter(symbols());
    let mut distinct = Vec::new();
    for partition in coarse.into_iter().flatten() {
        if partition != finest && !distinct.contains(&partition) {
            distinct.push(partition);
        }
    }
    distinct.push(finest);
    distinct.retain(|partition| partition.iter().all(|&group| group < MOST_GROUPS));
    distinct
}

/// Groups the columns of `frame` by which operands have ended, and by which symbol is the greater.
pub(super) fn of_columns(frame: &Frame) -> Partition {
    let key = |cell| {
        let [a, b] = frame.symbols(cell);
        frame
            .can_show(cell)
            .then_some((a.is_some(), b.is_some(), a.cmp(&b)))
    };
    numbered((0..frame.begin()).map(key)).0
}

/// The classes that are cheap to name, since the inputs alone give them: digits, letters of either
/// case or both, the five vowels, the other letters, and symbols that occur alike.
pub(super) fn known_classes(corpus: &Corpus, pairs: &[&Pair]) -> Vec<Class> {
    let class =
        |has: &dyn Fn(Symbol) -> bool| Class::from_iter((0..corpus.inputs).filter(|&it| has(it)));
    let is = |wanted: Kind, symbol| kind(corpus, symbol) == wanted;
    let is_letter = |symbol| is(Kind::Lower, symbol) || is(Kind::Upper, symbol);
    let is_vowel = |it| is_letter(it) && "aeiouAEIOU".contains(corpus.symbols.name(it));
    let mut classes = vec![
        class(&|_| true),
        class(&|it| is(Kind::Digit, it)),
        class(&|it| is(Kind::Lower, it)),
        class(&|it| is(Kind::Upper, it)),
        class(&is_letter),
        class(&is_vowel),
        class(&|it| is_letter(it) && !is_vowel(it)),
    ];
    if let Some(groups) = by_surroundings(corpus, pairs) {
        let count = groups.iter().max().map_or(0, |last| last + 1);
        classes.extend((0..count).map(|group| class(&|it| groups[it as usize] == group)));
    }
    classes.retain(|class| class.len() > 1);
    classes.sort();
    classes.dedup();
    classes
}
