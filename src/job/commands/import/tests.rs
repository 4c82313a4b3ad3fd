//! `tests/write_pytorch_fixtures.py` had PyTorch write these weights and logits.

use std::path::PathBuf;

use rand::RngExt;
use serde_json::{Value, json};

use super::{ImportSettings, import_state_dict};
use crate::import::StateDict;
use crate::job::settings::Settings;
use crate::network::{Network, Part};
use crate::random::stream;
use crate::train::Model;

struct Fixture {
    name: String,
    tensors: StateDict,
    settings: ImportSettings,
    /// After every tenth word that is not empty, for those networks that have them.
    logits: Vec<Vec<f32>>,
}

impl Fixture {
    fn new(file: &str, facts: &Value) -> Self {
        let mut settings = ImportSettings::default();
        for (key, value) in facts["settings"].as_object().unwrap() {
            let values = value.as_array().cloned();
            for value in values.unwrap_or_else(|| vec![value.clone()]) {
                let text = value.as_str().map_or(value.to_string(), str::to_owned);
                settings.set(key, text).unwrap();
            }
        }
        Self {
            name: file.to_owned(),
            tensors: StateDict::read(&path(file), None).unwrap(),
            settings,
            logits: serde_json::from_value(facts["logits"].clone()).unwrap_or_default(),
        }
    }

    fn import(&self, tensors: &StateDict) -> Model {
        let imported = import_state_dict(tensors.clone(), &self.settings, &());
        imported.unwrap().model
    }
}

fn path(file: &str) -> PathBuf {
    PathBuf::from_iter([env!("CARGO_MANIFEST_DIR"), "tests/pytorch", file])
}

fn fixtures() -> Vec<Fixture> {
    let kinds: Value = serde_json::from_slice(&std::fs::read(path("kinds.json")).unwrap()).unwrap();
    let kinds = kinds.as_object().unwrap().iter();
    let kinds = kinds.map(|(name, facts)| Fixture::new(&format!("{name}.safetensors"), facts));
    let plain = |file, alphabet| Fixture::new(file, &json!({"settings": {"alphabet": alphabet}}));
    let plain = [
        plain("gru.pt", "a,,c"),
        plain("lstm-padded.pt", ",a,b,c"),
        plain("lstm-nested.pt", "a,b,c"),
    ];
    kinds.chain(plain).collect()
}

/// Every weight is moved, whether it may be or not.
fn shaken(network: &Network) -> Vec<f32> {
    let mut rng = stream(0, "shake");
    let weights = network.weights().iter();
    Vec::from_iter(weights.map(|weight| weight + rng.random_range(0.1..0.2)))
}

#[test]
fn the_logits_are_those_of_pytorch() {
    let mut compared = 0;
    for fixture in fixtures() {
        let network = fixture.import(&fixture.tensors).network;
        let words = network.alphabet().words().skip(1).step_by(10);
        let words = Vec::from_iter(words.take(fixture.logits.len()));
        let ours = network.module_logits(&words).unwrap().concat();
        let theirs = fixture.logits.concat();
        assert_eq!(ours.len(), theirs.len(), "{}", fixture.name);
        for (ours, theirs) in ours.iter().zip(theirs) {
            assert!((ours - theirs).abs() < 2e-5, "{}", fixture.name);
            compared += 1;
        }
    }
    assert!(compared > 100);
}

#[test]
fn a_checkpoint_gives_back_the_tensors_that_went_in() {
    for fixture in fixtures() {
        let model = fixture.import(&fixture.tensors);
        let read = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(read, model, "{}", fixture.name);
        assert_eq!(read.network.module_state_dict().unwrap(), fixture.tensors);
        let same = read.network.with_weights(read.network.weights().to_vec());
        assert_eq!(same.unwrap(), model.network, "{}", fixture.name);
    }
}

#[test]
fn new_weights_go_back_into_a_module_that_is_the_same_network() {
    for fixture in fixtures() {
        let name = &fixture.name;
        let old = fixture.import(&fixture.tensors).network;
        let wanted = shaken(&old);
        let new = old.with_weights(wanted.clone()).unwrap();
        let tensors = new.module_state_dict().unwrap();
        assert_eq!(fixture.import(&tensors).network, new, "{name}");

        let starts = [Part::Start, Part::StartMemory].map(|part| old.shape().range(part));
        for (at, is_trainable) in old.trainable().into_iter().enumerate() {
            let is_start = starts.iter().any(|range| range.contains(&at));
            let found = new.weights()[at];
            if is_trainable {
                assert!((found - wanted[at]).abs() < 1e-6, "{name}");
            } else if !is_start || fixture.settings.start_token.is_none() {
                assert_eq!(found, old.weights()[at], "{name}");
            }
        }
        assert!(old.trainable()[old.shape().range(Part::HiddenWeight(0)).start]);
        if name.starts_with("lstm-model") {
            let values = |wanted| tensors.iter().find(|it| it.0 == wanted).unwrap().2;
            assert_eq!(values("embed.weight"), values("head.weight"));
        }
    }
}

#[test]
fn a_damaged_record_of_the_module_is_an_error() {
    for fixture in fixtures() {
        let bytes = fixture.import(&fixture.tensors).to_bytes().unwrap();
        let end = 8 + usize::from(u16::from_le_bytes([bytes[0], bytes[1]]));
        let mut refused = 0;
        for at in (8..end).filter(|&at| bytes[at].is_ascii_digit()) {
            for digit in [b'0', b'9'] {
                let mut damaged = bytes.clone();
                damaged[at] = digit;
                let Ok(Model { network, .. }) = Model::from_bytes(&damaged) else {
                    refused += 1;
                    continue;
                };
                network.with_weights(shaken(&network)).unwrap();
                network.module_logits(&[vec![0]]).unwrap();
            }
        }
        assert!(refused > 0);
    }
}
