//! A network's hidden states, grouped by the states of a machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rand::seq::{IteratorRandom, SliceRandom};
use serde_json::{Value, json};

use crate::context::Context;
use crate::error::Result;
use crate::machine::{Coverage, Kind, Machine, State};
use crate::monitor::{Monitor, Progress};
use crate::network::{Cell, Network, Part, Point, squared_distance};
use crate::random::{Rng, stream};
use crate::report::components::{Plane, mean};
use crate::report::space::{Cloud, SpacePicture, Stop};
use crate::report::{Export, Figure, short};
use crate::task::usual_lengths;
use crate::word::{Symbol, Word};

/// The sample has at most this many prefixes, shared equally among the machine's states.
const SAMPLE: usize = 1500;
const FEWEST_FOR_A_STATE: usize = 4;
const WORDS: usize = 500;
/// Of a long word, this many prefixes are kept at each end, and [`MIDDLE`] at random between.
const ENDS: usize = 100;
const MIDDLE: usize = 600;
/// A ReLU network's state can overflow. Nothing is drawn farther out than this.
const FARTHEST: f32 = 1e6;

/// What a [`HiddenPoint`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PointKind {
    /// The hidden state after a sampled word.
    Sample,
    /// The mean of the samples in one state of the machine.
    Centroid,
    /// The hidden state after a prefix of the word that was given.
    Path,
}

/// One point of a [`HiddenSpace`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct HiddenPoint {
    /// What it is.
    pub kind: PointKind,
    /// A sample's word, over the network's alphabet.
    pub word: Option<Word>,
    /// The symbols read. A centroid has none.
    pub length: Option<usize>,
    /// The machine's state, which is the point's cluster.
    pub state: State,
    /// The network's output. A centroid has none.
    pub output: Option<Symbol>,
    /// Whether the machine gives another output here.
    pub is_wrong: bool,
    /// In a state-regularized network, its own centroid with the most weight.
    pub learned_centroid: Option<usize>,
    /// Each layer's hidden vector and then, in an LSTM, the tanh of each layer's cell state. In a
    /// Transformer, the vector at the last position.
    pub vector: Vec<f32>,
    /// Its coordinates along the first two principal components.
    pub position: (f64, f64),
}

/// What [`hidden_space`] found: points that can be drawn or exported.
#[derive(Debug, Clone)]
pub struct HiddenSpace {
    /// The machine, numbered as the network's symbols are.
    machine: Machine,
    points: Vec<HiddenPoint>,
    /// The positions of the network's own centroids, of those that a sample uses.
    learned: Vec<(f64, f64)>,
    /// The word as a message shows it.
    word: String,
    /// How many of a vector's numbers are hidden units, and not cell states.
    units: usize,
    explained: [f64; 2],
}

/// Runs `network` on words that cover `machine`, and groups its hidden states by the machine's
/// state. With `word`, as a rule one that refutes the network, it also follows that word.
///
/// ```
/// use nerode::{Grammar, TrainConfig, job, train};
/// let grammar = Grammar::builtin("tomita4")?;
/// let model = train(&grammar, &TrainConfig::default())?;
/// let space = job::hidden_space(model.network(), grammar.machine(), None, &())?;
/// assert!(space.points().iter().all(|point| !point.is_wrong));
/// assert!(space.svg()?.starts_with("<svg"));
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn hidden_space(
    network: &Network,
    machine: &Machine,
    word: Option<&[Symbol]>,
    monitor: &dyn Monitor,
) -> Result<HiddenSpace> {
    let progress = Progress::new(monitor, "hidden space");
    HiddenSpace::new(network, machine, word, &progress)
}

/// Writes a job's setting `space`, which [`crate::report::check_exports`] has checked.
pub(super) fn write_space(
    paths: &[PathBuf],
    network: &Network,
    machine: &Machine,
    word: Option<&[Symbol]>,
    context: &Context,
) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    let space = HiddenSpace::new(network, machine, word, &context.progress("hidden space"))?;
    paths.iter().try_for_each(|path| space.save(path))
}

impl HiddenSpace {
    fn new(
        network: &Network,
        machine: &Machine,
        word: Option<&[Symbol]>,
        progress: &Progress,
    ) -> Result<Self> {
        let machine = machine
            .reordered(network.alphabet())?
            .with_outputs(network.outputs())?;
        let mut rng = stream(0, "hidden space");
        let mut points = sample(network, &machine, &mut rng, progress)?;
        let centroids = centroids(&points);
        if let Some(word) = word {
            network.alphabet().check(word)?;
            points.extend(path(network, &machine, word, &mut rng, progress)?);
        }
        let vectors = Vec::from_iter(points.iter().map(|point| &point.vector[..]));
        let plane = Plane::fit(&vectors, progress)?;
        let learned = learned_centroids(network, &points);
        points.extend(centroids);
        for point in &mut points {
            point.position = plane.project(&point.vector);
        }
        Ok(Self {
            machine,
            points,
            learned: learned.iter().map(|vector| plane.project(vector)).collect(),
            word: word.map_or_else(String::new, |word| network.alphabet().shown(word)),
            units: units(network),
            explained: plane.explained,
        })
    }

    /// The samples, then the prefixes of the word, then the centroids.
    pub fn points(&self) -> &[HiddenPoint] {
        &self.points
    }

    /// The share of the points' variance that lies along each of the picture's axes.
    pub fn explained(&self) -> [f64; 2] {
        self.explained
    }

    /// The picture.
    pub fn svg(&self) -> Result<String> {
        Ok(self.figure()?.svg())
    }

    /// A row for each point, with the columns of [`Self::csv`].
    pub fn rows(&self) -> Vec<Value> {
        Export::rows(self)
    }

    /// The points as CSV.
    pub fn csv(&self) -> Result<String> {
        self.table()
    }

    /// Writes `.svg`, `.png` or `.csv`, as the extension says.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.export(path.as_ref())
    }

    fn of_kind(&self, kind: PointKind) -> impl Iterator<Item = &HiddenPoint> {
        self.points.iter().filter(move |point| point.kind == kind)
    }

    fn cloud(&self, centroid: &HiddenPoint) -> Cloud {
        let machine = &self.machine;
        let state = centroid.state;
        let output = || machine.outputs().name(machine.state_output(state));
        let output = match machine.kind() {
            Kind::Dfa if output() == "1" => "accepts".to_owned(),
            Kind::Dfa => "rejects".to_owned(),
            Kind::Moore => format!("/ {}", output()),
            Kind::Mealy => String::new(),
        };
        let samples = self.of_kind(PointKind::Sample);
        let of_state = samples.filter(|point| point.state == state);
        Cloud {
            state,
            name: machine.state_name(state).into_owned(),
            output,
            points: of_state.map(|point| point.position).collect(),
            centroid: centroid.position,
        }
    }

    fn stop(&self, point: &HiddenPoint) -> Stop {
        let nearest = |is_own: bool| {
            self.of_kind(PointKind::Centroid)
                .filter(|centroid| (centroid.state == point.state) == is_own)
                .map(|centroid| f64::from(squared_distance(&centroid.vector, &point.vector)).sqrt())
                .reduce(f64::min)
        };
        Stop {
            length: point.length.unwrap_or(0),
            state: point.state,
            position: point.position,
            distances: [nearest(true), nearest(false)],
            is_wrong: point.is_wrong,
        }
    }

    fn row(&self, point: &HiddenPoint) -> Value {
        let machine = &self.machine;
        let mut row = json!({
            "kind": point.kind,
            "word": point.word.as_ref().map(|word| machine.alphabet().spell(word)),
            "length": point.length,
            "state": machine.state_name(point.state),
            "output": point.output.map(|output| machine.outputs().name(output)),
            "wrong": point.output.map(|_| point.is_wrong),
            "learned_centroid": point.learned_centroid,
            "x": short(point.position.0 as f32),
            "y": short(point.position.1 as f32),
        });
        for (index, &value) in point.vector.iter().enumerate() {
            let column = match index.checked_sub(self.units) {
                Some(unit) => format!("c{unit}"),
                None => format!("h{index}"),
            };
            row[column] = short(value);
        }
        row
    }
}

impl Export for HiddenSpace {
    fn figure(&self) -> Result<Figure> {
        let centroids = self.of_kind(PointKind::Centroid);
        let path = self.of_kind(PointKind::Path);
        let picture = SpacePicture {
            clouds: centroids.map(|centroid| self.cloud(centroid)).collect(),
            learned: self.learned.clone(),
            word: self.word.clone(),
            path: path.map(|point| self.stop(point)).collect(),
            explained: self.explained,
        };
        picture.figure()
    }

    fn rows(&self) -> Vec<Value> {
        self.points.iter().map(|point| self.row(point)).collect()
    }
}

fn units(network: &Network) -> usize {
    let shape = network.shape();
    match shape.cell {
        Cell::Attention => shape.hidden,
        _ => shape.layers * shape.hidden,
    }
}

/// The network at `point`, where the machine is in `state` and has given `claimed`.
fn visited(network: &Network, point: &Point, state: State, claimed: Option<Symbol>) -> HiddenPoint {
    let shape = network.shape();
    let (hidden, rest) = point.state.split_at(units(network));
    // A cell state can grow without bound, so it goes through tanh, as it does in the cell.
    let cell_states = rest[..shape.layers * shape.memory()].iter();
    let values = hidden.iter().copied().chain(cell_states.map(|c| c.tanh()));
    let bounded = |value: f32| {
        if value.is_nan() {
            FARTHEST
        } else {
            value.clamp(-FARTHEST, FARTHEST)
        }
    };
    HiddenPoint {
        kind: PointKind::Path,
        word: None,
        length: None,
        state,
        output: Some(point.output),
        is_wrong: claimed.is_some_and(|claimed| claimed != point.output),
        learned_centroid: (shape.centroids > 0).then(|| point.centroid()),
        vector: values.map(bounded).collect(),
        position: (0.0, 0.0),
    }
}

/// Words that reach every state or, for a controller, every one that its tape can bring it to.
fn covering_words(network: &Network, machine: &Machine, rng: &mut Rng) -> Result<Vec<Word>> {
    let minimal = machine.minimised();
    let lengths = usual_lengths(&minimal);
    let lengths = 0..=2 * lengths.end();
    let count = WORDS.max(FEWEST_FOR_A_STATE * minimal.state_count().min(SAMPLE));
    if let Some(protocol) = network.protocol() {
        return machine.within(protocol)?.test_words(count, lengths, rng);
    }
    let coverage = Coverage::new(&minimal)?;
    Ok((0..count).map(|_| coverage.word(&lengths, rng)).collect())
}

/// Most words end in a few states, such as a sink, so each state gets an equal share.
fn sample(
    network: &Network,
    machine: &Machine,
    rng: &mut Rng,
    progress: &Progress,
) -> Result<Vec<HiddenPoint>> {
    let words = covering_words(network, machine, rng)?;
    let mut prefixes = BTreeMap::<State, BTreeSet<&[Symbol]>>::new();
    for word in &words {
        progress.check()?;
        for (length, state) in machine.path(word).enumerate() {
            prefixes.entry(state).or_default().insert(&word[..length]);
        }
    }
    let share = (SAMPLE / prefixes.len()).max(FEWEST_FOR_A_STATE);
    let draw = |prefixes: BTreeSet<_>| prefixes.into_iter().sample(rng, share);
    let mut chosen: Vec<&[Symbol]> = prefixes.into_values().flat_map(draw).collect();
    chosen.shuffle(rng);
    chosen.truncate(FEWEST_FOR_A_STATE * SAMPLE);

    let mut points = Vec::new();
    network.scan_with(&chosen, progress, |index, read, runner, lane| {
        let word = chosen[index];
        if read == word.len() {
            let state = machine.walk(machine.start(), word);
            let claimed = machine.output_after(machine.start(), word);
            points.push(HiddenPoint {
                kind: PointKind::Sample,
                word: Some(word.to_vec()),
                length: Some(read),
                ..visited(network, &runner.point(lane), state, claimed)
            });
        }
    })?;
    points.sort_by(|a, b| (a.length, &a.word).cmp(&(b.length, &b.word)));
    Ok(points)
}

/// A long word is thinned at random, since a fixed stride could keep in step with its cycle.
fn path(
    network: &Network,
    machine: &Machine,
    word: &[Symbol],
    rng: &mut Rng,
    progress: &Progress,
) -> Result<Vec<HiddenPoint>> {
    let middle = ENDS..word.len().saturating_sub(ENDS);
    let kept = BTreeSet::from_iter(middle.clone().sample(rng, MIDDLE));
    let states = Vec::from_iter(machine.path(word));
    let mut points = Vec::new();
    network.scan_with(&[word], progress, |_, read, runner, lane| {
        if !middle.contains(&read) || kept.contains(&read) {
            let before = read.saturating_sub(1);
            let claimed = machine.output_after(states[before], &word[before..read]);
            points.push(HiddenPoint {
                length: Some(read),
                ..visited(network, &runner.point(lane), states[read], claimed)
            });
        }
    })?;
    Ok(points)
}

/// The mean vector of each group of `points`.
fn means<K: Ord>(
    points: &[HiddenPoint],
    group: impl Fn(&HiddenPoint) -> Option<K>,
) -> impl Iterator<Item = (K, Vec<f32>)> {
    let mut groups = BTreeMap::<K, Vec<&[f32]>>::new();
    for point in points {
        if let Some(key) = group(point) {
            groups.entry(key).or_default().push(&point.vector);
        }
    }
    groups.into_iter().map(|(key, group)| (key, mean(&group)))
}

fn centroids(samples: &[HiddenPoint]) -> Vec<HiddenPoint> {
    let centroid = |(state, vector)| HiddenPoint {
        kind: PointKind::Centroid,
        word: None,
        length: None,
        state,
        output: None,
        is_wrong: false,
        learned_centroid: None,
        vector,
        position: (0.0, 0.0),
    };
    let by_state = means(samples, |point| Some(point.state));
    by_state.map(centroid).collect()
}

/// An LSTM's centroid has no cell state, so it is given the mean of those that are met with it.
fn learned_centroids(network: &Network, points: &[HiddenPoint]) -> Vec<Vec<f32>> {
    let width = network.shape().hidden;
    let vector = |(index, mut vector): (usize, Vec<f32>)| {
        vector[..width].copy_from_slice(&network.part(Part::Centroids)[index * width..][..width]);
        vector
    };
    let by_centroid = means(points, |point| point.learned_centroid);
    by_centroid.map(vector).collect()
}
