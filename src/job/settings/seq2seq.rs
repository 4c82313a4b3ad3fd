//! The settings that only a model which writes its answers has.

use super::table::settings;
use super::task::StyleSettings;
use super::value::LONGEST_WORD;
use crate::network::Positions;

settings! {
    /// A model that reads a whole problem and writes its answer.
    pub struct Seq2SeqSettings under "Models that write their answers" {
        /// How problems are written.
        examples: StyleSettings;
        /// How a Transformer is told where a token is [default: rotary].
        positions: Option<Positions>;
        /// In the style plain, the model reads a blank in place of each token that it has written.
        blanks: bool;
        /// The greatest length that marker names and a table of positions cover [default: 40, or
        /// 4 times the training length if more].
        reach: Option<usize> => range(0, LONGEST_WORD);
        /// Fine-tune this T5: a name on the Hugging Face hub, or a folder.
        lm: Option<String> => value("NAME_OR_DIR");
        /// The problems in a step [default: 32; 16 with --lm].
        batch: Option<usize>;
        /// Take all the steps even once the training lengths are fitted, as coupled positions do.
        all_steps: bool;
    }
}
