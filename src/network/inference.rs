//! Running a network on words, and one step from given states.
//!
//! A word's answer does not depend on its batch: every batch is padded to 16 words, so each sum is
//! taken in one order. Up to four words are multiplied without that padding, in the same order.

use super::{Network, Point, Runner};
use crate::error::{Result, ensure};
use crate::machine::Kind;
use crate::monitor::Progress;
use crate::word::{Symbol, Word};

/// This many words go through the network together.
const BATCH: usize = 64;

impl Network {
    /// Whether the network accepts each word. A word's answer does not depend on its batch.
    pub fn accepts(&self, words: &[Word]) -> Result<Vec<bool>> {
        ensure!(
            !self.shape.controller,
            "this network is a controller, not an acceptor"
        );
        ensure!(
            self.kind() == Kind::Dfa,
            "this network answers with one of {}, so it is no acceptor",
            self.outputs
        );
        let answers = self.classify(words)?;
        Ok(answers.into_iter().map(|answer| answer == 1).collect())
    }

    /// The last output on each word, as a symbol of [`Self::outputs`].
    pub fn classify(&self, words: &[Word]) -> Result<Vec<Symbol>> {
        for word in words {
            self.inputs.check(word)?;
        }
        Ok(self.answers(words))
    }

    /// The last output on each word. The words must be over the alphabet, which is not checked.
    pub(crate) fn answers<W: AsRef<[Symbol]>>(&self, words: &[W]) -> Vec<Symbol> {
        let mut answers = vec![0; words.len()];
        self.scan(words, |index, read, runner, lane| {
            if read == words[index].as_ref().len() {
                answers[index] = runner.output(lane);
            }
        });
        answers
    }

    /// Calls `visit(word index, symbols read, runner, lane)` at every prefix of every word.
    pub(crate) fn scan<W: AsRef<[Symbol]>>(
        &self,
        words: &[W],
        visit: impl FnMut(usize, usize, &Runner, usize),
    ) {
        self.scan_with(words, &Progress::silent(), visit)
            .expect("nothing stops it");
    }

    /// Calls `visit` at every prefix of every word, unless `progress` stops it between two symbols.
    pub(crate) fn scan_with<W: AsRef<[Symbol]>>(
        &self,
        words: &[W],
        progress: &Progress,
        mut visit: impl FnMut(usize, usize, &Runner, usize),
    ) -> Result<()> {
        let word = |index: usize| words[index].as_ref();
        let mut order: Vec<usize> = (0..words.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(word(index).len()));
        let mut runner = Runner::new(self, words.len().min(BATCH));
        let mut symbols = Vec::new();
        for batch in order.chunks(BATCH) {
            runner.reset();
            let mut running = batch;
            for read in 0.. {
                for (lane, &index) in running.iter().enumerate() {
                    visit(index, read, &runner, lane);
                }
                running = &running[..running.partition_point(|&index| word(index).len() > read)];
                if running.is_empty() {
                    break;
                }
                progress.check()?;
                symbols.clear();
                symbols.extend(running.iter().map(|&index| word(index)[read]));
                runner.step(&symbols);
            }
        }
        Ok(())
    }

    /// Where the network is before it reads anything.
    pub(crate) fn start(&self) -> Point {
        Runner::new(self, 1).point(0)
    }

    /// Where each symbol leads from each point: one row per point.
    pub(crate) fn successors<'p>(&self, points: impl IntoIterator<Item = &'p Point>) -> Vec<Point> {
        self.successors_with(points, &Progress::silent())
            .expect("nothing stops it")
    }

    /// Where each symbol leads from each point, unless `progress` stops it between two batches.
    pub(crate) fn successors_with<'p>(
        &self,
        points: impl IntoIterator<Item = &'p Point>,
        progress: &Progress,
    ) -> Result<Vec<Point>> {
        let moves = points
            .into_iter()
            .flat_map(|point| self.inputs.symbols().map(move |a| (point, a)));
        self.steps(moves, progress)
    }

    /// Where each of these symbols leads from its point, unless `progress` stops it.
    pub(crate) fn steps<'p>(
        &self,
        moves: impl Iterator<Item = (&'p Point, Symbol)>,
        progress: &Progress,
    ) -> Result<Vec<Point>> {
        let (points, symbols): (Vec<_>, Vec<_>) = moves.unzip();
        let mut runner = Runner::new(self, points.len().min(BATCH));
        let mut successors = Vec::with_capacity(points.len());
        for (points, symbols) in points.chunks(BATCH).zip(symbols.chunks(BATCH)) {
            progress.check()?;
            for (lane, point) in points.iter().enumerate() {
                runner.resume(lane, point);
            }
            runner.step(symbols);
            successors.extend((0..points.len()).map(|lane| runner.point(lane)));
        }
        Ok(successors)
    }
}

#[cfg(test)]
mod tests {
    use crate::format::json::Stamp;
    use crate::network::testing::{
        every_shape, extended_shapes, linear_shapes, random_network, transformer_shapes,
    };
    use crate::network::{Network, Shape, storage};
    use crate::word::Word;

    #[test]
    fn a_word_reaches_the_same_bits_alone_in_a_batch_and_step_by_step() {
        for shape in [
            every_shape(),
            extended_shapes(),
            linear_shapes(),
            transformer_shapes(),
        ]
        .concat()
        {
            let network = random_network(shape, 0);
            let words: Vec<_> = network.alphabet().words().take(150).collect();
            let mut batched = vec![network.start(); words.len()];
            network.scan(&words, |index, _, runner, lane| {
                batched[index] = runner.point(lane)
            });
            for (word, batched) in words.iter().zip(&batched).step_by(7) {
                let step = |point, &a: &u32| network.successors([&point]).swap_remove(a as usize);
                assert_eq!(
                    &word.iter().fold(network.start(), step),
                    batched,
                    "{shape:?}"
                );
            }
        }
    }

    #[test]
    fn a_wide_network_reaches_the_same_bits_on_a_few_words_as_on_many() {
        let shapes = [every_shape(), extended_shapes()].concat();
        let is_first_order = |shape: &Shape| shape.cell.first_order().is_some();
        let wide = shapes.into_iter().filter(is_first_order);
        let wide = wide.zip([48, 67, 130, 515].into_iter().cycle());
        let linear = linear_shapes().into_iter().map(|shape| Shape {
            readout: shape.readout + 50,
            ..shape
        });
        for (shape, hidden) in wide.chain(linear.zip([56, 520].into_iter().cycle())) {
            let network = random_network(Shape { hidden, ..shape }, 0);
            let words: Vec<_> = network.alphabet().words().skip(13).take(20).collect();
            let points = |words: &[Word]| {
                let mut points = vec![network.start(); words.len()];
                network.scan(words, |index, _, runner, lane| {
                    points[index] = runner.point(lane)
                });
                points
            };
            let many = points(&words);
            for few in 1..=5 {
                assert!(points(&words[..few]) == many[..few], "{few} of {shape:?}");
            }
        }
    }

    #[test]
    fn a_language_model_dies_into_one_point_and_stays_there() {
        for shape in extended_shapes() {
            if shape.language_model.is_none() {
                continue;
            }
            let network = random_network(shape, 0);
            let mut points = vec![network.start()];
            for _ in 0..4 {
                points = network.successors(&points);
            }
            points.retain(|point| point.state.last() == Some(&1.0));
            assert!((1..81).contains(&points.len()), "{shape:?}");
            let dead = &points[0];
            assert_eq!(dead.output, 0);
            let successors = network.successors([dead]);
            assert!(points.iter().chain(&successors).all(|point| point == dead));
        }
    }

    #[test]
    fn every_network_is_read_back_as_it_was_stored() {
        let shapes = [every_shape(), extended_shapes(), linear_shapes()].concat();
        for shape in shapes.into_iter().filter(|shape| !shape.controller) {
            let network = random_network(shape, 0);
            let stamp = Stamp::new("test", 1);
            let bytes = storage::encode(stamp.clone(), &network, ()).unwrap();
            let (read, ()): (Network, _) = storage::decode(&stamp, &bytes).unwrap();
            assert_eq!(read, network);
        }
    }
}
