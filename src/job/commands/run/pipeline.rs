//! The steps of `run` for one task: train, extract, prove, check, and write the files.

use std::path::{Path, PathBuf};

use super::outcomes;
use crate::backend::Member;
use crate::error::{ErrorKind, Result, ensure, error};
use crate::evaluate::first_failure;
use crate::evaluate::held_out::HeldOut;
use crate::extract::{Agreement, ExtractConfig, Extraction, fidelity, search};
use crate::format::file;
use crate::job::comparison::Comparison;
use crate::learn::PassiveConfig;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::network::Network;
use crate::prove::{Finding, Proof, ProveConfig, decide};
use crate::report::{OutputFormat, check_drawable};
use crate::task::{Data, Task};
use crate::train::{Model, TrainConfig, Trainer, quick_proof};
use crate::tutor::{Supervision, TapeSupervision, Tutor};

pub(crate) struct Pipeline {
    pub(crate) train: TrainConfig,
    pub(crate) extract: ExtractConfig,
    pub(crate) prove: ProveConfig,
    pub(crate) supervision: TapeSupervision,
}

/// A network that has not yet been examined.
pub(crate) struct Trained {
    pub(crate) model: Model,
    /// What training has already found for it: its machine, and perhaps a proof.
    known: Option<(Extraction, Option<Proof>)>,
    /// What state merging makes of the same demonstrations, if they were few.
    merged: Option<Option<Machine>>,
}

pub(crate) struct Outcome {
    pub(crate) model: Model,
    pub(crate) extraction: Extraction,
    pub(crate) fidelity: Agreement,
    pub(crate) check: Check,
    /// With few demonstrations, whether state merging gets the tutor's machine from the same ones.
    pub(crate) merging_equivalent: Option<bool>,
    /// Whether the network equals the extracted machine.
    pub(crate) proof: Finding,
}

impl Pipeline {
    /// With `member`, a population finds the gradients.
    pub(crate) fn train(
        &self,
        task: &Task,
        files: Option<&RunFiles>,
        member: Option<Member>,
        progress: &Progress,
    ) -> Result<Trained> {
        let trainer = Trainer::new(task, &self.train, &self.supervision, progress)?;
        let mut last_offered = None;
        let mut accept = |network: &Network| {
            if task.context_free().is_some() {
                return Ok(true);
            }
            let (extraction, proof) = quick_proof(network, &self.extract, &self.prove, progress)?;
            let is_proved = proof.is_proved();
            last_offered = Some((network.clone(), extraction, is_proved.then_some(proof)));
            Ok(is_proved)
        };
        let model = trainer.train(member, progress, &mut accept)?;
        keep_if_stopped(&model, files, progress)?;
        let known = last_offered.filter(|(offered, ..)| offered == model.network());
        let known = known.map(|(_, extraction, proof)| (extraction, proof));
        let merged = trainer.dataset.merged();
        Ok(Trained {
            model,
            known,
            merged,
        })
    }

    /// Extracts the network's machine, tries to prove the two equal, and checks the machine.
    pub(crate) fn examine(
        &self,
        Trained {
            model,
            known,
            merged,
        }: Trained,
        task: &Task,
        files: Option<&RunFiles>,
        progress: &Progress,
    ) -> Result<Outcome> {
        let examined = self.extract_and_prove(model.network(), known, progress);
        keep_if_stopped(&model, files, progress)?;
        let (extraction, fidelity, proof) = examined?;

        // The model is written first, so that a fault in what follows does not lose it.
        if let Some(files) = files {
            files.write(&model, &extraction.machine, &proof.proof)?;
        }
        let check = self.check(&extraction.machine, model.network(), task, progress)?;
        if let Some(files) = files {
            files.write_comparison(&check)?;
        }
        let is_right = |merged: &Machine| {
            Check::new(merged, task, self.train.seed).is_ok_and(|check| check.passes())
        };
        Ok(Outcome {
            merging_equivalent: merged.map(|merged| merged.as_ref().is_some_and(is_right)),
            model,
            extraction,
            fidelity,
            check,
            proof,
        })
    }

    /// The length of the shortest word that the prover finds the network to get wrong, if the task
    /// has no tape.
    pub(crate) fn failure(
        &self,
        outcome: &Outcome,
        task: &Task,
        progress: &Progress,
    ) -> Result<Option<usize>> {
        let (Some(truth), network) = (task.regular(), outcome.model.network()) else {
            return Ok(None);
        };
        // A counterexample to a wrong machine says nothing of the task, so the truth is asked.
        let config = ProveConfig {
            max_regions: 0,
            ..self.prove
        };
        let proof = match outcome.check.passes() {
            true => outcome.proof.proof.clone(),
            false => decide(network, truth, &config, progress)?.proof,
        };
        match proof {
            Proof::Refuted(word) => first_failure(network, truth, &word, progress),
            _ => Ok(None),
        }
    }

    /// On declared tapes, a controller that search found need not work as the tutor does, and its
    /// tapes need not be the task's.
    fn check(
        &self,
        machine: &Machine,
        network: &Network,
        task: &Task,
        progress: &Progress,
    ) -> Result<Check> {
        let seed = self.train.seed;
        match task {
            Task::Tutor(tutor)
                if network.tapes().is_some() && self.supervision.kind == Supervision::Outcome =>
            {
                let longest = *self.train.lengths.end();
                let marks = tutor.examine_network(network, machine, longest, seed, progress)?;
                Ok(Check::OnData {
                    wrong: marks.iter().filter(|mark| !mark.is_right).count(),
                    held_out: outcomes::held_out(&marks),
                })
            }
            Task::Data(data) => {
                let mut check = Check::new(machine, task, seed)?;
                if let Check::OnData { held_out, .. } = &mut check {
                    held_out.learn_accuracy = learn_accuracy(data, seed, progress)?;
                }
                Ok(check)
            }
            _ => Check::new(machine, task, seed),
        }
    }

    fn extract_and_prove(
        &self,
        network: &Network,
        known: Option<(Extraction, Option<Proof>)>,
        progress: &Progress,
    ) -> Result<(Extraction, Agreement, Finding)> {
        progress.check()?;
        progress.status(format_args!("extracting"));
        let (extraction, proof) = match known {
            Some(known) => known,
            None => (search(network, &self.extract, progress)?, None),
        };
        let fidelity = fidelity(network, &extraction.machine, self.extract.seed, progress)?;
        progress.status(format_args!("proving"));
        let proof = match proof {
            Some(proof) => Finding {
                proof,
                shortest: false,
            },
            None => decide(network, &extraction.machine, &self.prove, progress)?,
        };
        Ok((extraction, fidelity, proof))
    }
}

/// If the job was stopped, saves the model and fails with an error that says where.
fn keep_if_stopped(model: &Model, files: Option<&RunFiles>, progress: &Progress) -> Result<()> {
    if let Some(files) = files.filter(|_| progress.should_stop()) {
        model.save(&files.interrupted)?;
        let path = files.interrupted.display();
        let error = error!("interrupted; the best network so far is in {path}");
        return Err(error.of_kind(ErrorKind::Interrupted));
    }
    progress.check()
}

/// What `learn` gets on the words that the network was tested on. Its machine is used for nothing else.
fn learn_accuracy(data: &Data, seed: u64, progress: &Progress) -> Result<Option<f64>> {
    let (seen, Some(test)) = data.split(seed) else {
        return Ok(None);
    };
    let fitted = PassiveConfig {
        seed,
        ..Default::default()
    }
    .fit(&seen, progress);
    progress.check()?;
    let score = fitted
        .ok()
        .map(|fitted| HeldOut::new(&fitted.machine, &test));
    Ok(score.transpose()?.and_then(|score| score.test_accuracy))
}

/// The extracted machine beside what is known of its task.
pub(crate) enum Check {
    Exact(Box<Comparison>),
    OnData {
        /// The words, held out or not, on which it is wrong.
        wrong: usize,
        held_out: HeldOut,
    },
}

impl Check {
    /// `None` where there is no ground truth.
    pub(crate) fn is_equivalent(&self) -> Option<bool> {
        match self {
            Self::Exact(comparison) => Some(comparison.word.is_none()),
            Self::OnData { .. } => None,
        }
    }

    pub(crate) fn passes(&self) -> bool {
        self.is_equivalent() == Some(true) || matches!(self, Self::OnData { wrong: 0, .. })
    }

    fn new(machine: &Machine, task: &Task, seed: u64) -> Result<Self> {
        if let Task::Tutor(tutor) = task
            && tutor.tapes().is_some()
        {
            return Self::on_declared_tapes(machine, tutor);
        }
        let Task::Data(data) = task else {
            let truth = task.machine().expect("only data has no ground truth");
            let comparison = Comparison::new(machine, truth)?;
            return Ok(Self::Exact(Box::new(comparison)));
        };
        let verdicts = data.sample.verdicts(machine)?;
        let (_, test) = data.split(seed);
        let held_out = test.map(|test| HeldOut::new(machine, &test));
        Ok(Self::OnData {
            wrong: verdicts.iter().filter(|&&is_right| !is_right).count(),
            held_out: held_out.transpose()?.unwrap_or_default(),
        })
    }

    /// Both machines are idle outside their protocols, so all words count.
    fn on_declared_tapes(machine: &Machine, tutor: &Tutor) -> Result<Self> {
        // The tutor's observations come first in both, so the word has the same symbols.
        let machine = tutor.aligned(machine, machine)?;
        let mut comparison = Comparison::new(&machine, &tutor.machine)?;
        if comparison.word.is_some()
            && let Some(difference) = tutor.difference(&machine)?
            && let Some(problem) = &difference.problem
        {
            comparison.problem = Some(tutor.spell(problem, " "));
            comparison.word = Some(difference.observations);
        }
        Ok(Self::Exact(Box::new(comparison)))
    }
}

/// Where one task's files go.
pub(crate) struct RunFiles {
    pub(crate) model: PathBuf,
    pub(crate) dot: PathBuf,
    pub(crate) svg: PathBuf,
    pub(crate) certificate: PathBuf,
    /// A controller beside its tutor.
    comparison: PathBuf,
    /// An interrupted run must not replace the model from which the other files were made.
    interrupted: PathBuf,
}

impl RunFiles {
    /// Checks that the files can be written, before any work is done.
    pub(crate) fn new(folder: &Path, name: &str) -> Result<Self> {
        let is_special = |c: char| c.is_control() || "/\\:".contains(c);
        ensure!(
            !name.is_empty() && !name.contains(is_special),
            "{name:?} cannot be the name of a file"
        );
        let path = |extension| {
            let path = folder.join(format!("{name}.{extension}"));
            file::check_writable(&path)?;
            Result::<PathBuf>::Ok(path)
        };
        Ok(Self {
            model: path("safetensors")?,
            dot: path("dot")?,
            svg: path("svg")?,
            certificate: path("cert")?,
            comparison: path("tutor.svg")?,
            interrupted: path("interrupted.safetensors")?,
        })
    }

    /// Saves a model that has no machine, and removes the files that were about an earlier one.
    pub(crate) fn write_alone(&self, model: &Model) -> Result<()> {
        let stale = [&self.certificate, &self.dot, &self.svg, &self.comparison];
        stale
            .into_iter()
            .try_for_each(|path| file::remove_stale(path))?;
        model.save(&self.model)
    }

    fn write(&self, model: &Model, machine: &Machine, proof: &Proof) -> Result<()> {
        model.save(&self.model)?;
        match proof {
            Proof::Proved(certificate) => certificate.save(&self.certificate)?,
            _ => file::remove_stale(&self.certificate)?,
        }
        machine.save(&self.dot)?;
        match check_drawable(machine) {
            Ok(()) => machine.save(&self.svg),
            Err(_) => file::remove_stale(&self.svg),
        }
    }

    fn write_comparison(&self, check: &Check) -> Result<()> {
        let is_drawable = |machine: &Machine| check_drawable(machine).is_ok();
        if let Check::Exact(comparison) = check
            && comparison.under_protocol
            && comparison.machines.iter().all(is_drawable)
        {
            let picture = comparison.draw(["learned", "tutor"], OutputFormat::Svg)?;
            return file::write(&self.comparison, picture);
        }
        file::remove_stale(&self.comparison)
    }
}
