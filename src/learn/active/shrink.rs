//! Making a counterexample shorter by deleting pieces of it, as delta debugging does.

use crate::error::Result;
use crate::word::Word;

/// The usual budget of [`shrink`].
pub(crate) const SHRINKING_SYMBOLS: usize = 50_000;
/// The most deletions that are tried in one batch.
const AT_ONCE: usize = 32;
/// Below this size every size of piece is tried, since only a whole turn of a cycle may go.
const SHORT_PIECE: usize = 8;

/// `find` gives the shortest counterexample that it finds by some words, if there is one. It is
/// given at most about `most_symbols` in all.
pub(crate) fn shrink(
    mut word: Word,
    most_symbols: usize,
    mut find: impl FnMut(Vec<Word>) -> Result<Option<Word>>,
) -> Result<Word> {
    let mut piece = word.len().div_ceil(2);
    let mut from = 0;
    let mut spent = 0;
    while piece > 0 && spent < most_symbols {
        let stride = if piece <= SHORT_PIECE { 1 } else { piece / 2 };
        let starts = (from..word.len()).step_by(stride).take(AT_ONCE);
        let without = |start| [&word[..start], &word[word.len().min(start + piece)..]].concat();
        let mut shorter: Vec<Word> = starts.map(without).collect();
        // Within a pumped cycle, every deletion of one size gives the same word.
        shorter.sort_unstable();
        shorter.dedup();
        spent += shorter.len() * word.len();
        from += AT_ONCE * stride;
        if let Some(found) = find(shorter)? {
            piece = piece.max(SHORT_PIECE).min(found.len());
            from = 0;
            word = found;
        } else if from >= word.len() {
            piece = if piece <= SHORT_PIECE {
                piece - 1
            } else {
                (piece / 2).max(SHORT_PIECE)
            };
            from = 0;
        }
    }
    Ok(word)
}
