//! With `NERODE_GPU` set, the models run on the GPU that was built in.

use candle_core::{IndexOp, Tensor};

use super::files::{Config, Files};
use super::language_model::Stepper;
use super::prompted::Prompted;
use super::t5::T5;
use super::text;
use crate::backend::bench::device;
use crate::monitor::Progress;
use crate::network::testing::assert_reference;
use crate::seq2seq::Prompting;
use crate::task::text::PromptFormat;

const T5S: [(&str, &str); 2] = [
    ("t5", "tests/reference/t5"),
    ("flan", "tests/reference/flan"),
];
const VOCABULARY: u32 = 86;

fn files(model: &str) -> Files<'_> {
    Files {
        model,
        progress: &*Box::leak(Box::new(Progress::silent())),
    }
}

fn t5(folder: &str) -> T5 {
    let Ok(Config::T5(config)) = files(folder).config() else {
        panic!("{folder} holds no T5")
    };
    T5 {
        weights: files(folder).weights(config.tensors(), device()).unwrap(),
        config,
    }
}

/// Feeds `tokens` in runs of `stride`, and returns the first three logits at each position.
fn logits(stepper: &mut dyn Stepper, tokens: &[Vec<u32>], stride: usize) -> Vec<f32> {
    let runs = (0..tokens[0].len()).step_by(stride).map(|start| {
        let run: Vec<_> = tokens
            .iter()
            .map(|lane| lane[start..start + stride].to_vec())
            .collect();
        stepper.logits(&run).unwrap()
    });
    let all = Tensor::cat(&runs.collect::<Vec<_>>(), 1).unwrap();
    all.i((.., .., ..3))
        .unwrap()
        .flatten_all()
        .unwrap()
        .to_vec1()
        .unwrap()
}

#[test]
fn t5_matches_pytorch_on_a_padded_batch_with_45_targets() {
    let sources = [0..140u32, 140..149].map(|range| range.map(|i| i * i % VOCABULARY).collect());
    let targets = [0..45u32, 45..90].map(|range| range.map(|i| i * 7 % VOCABULARY).collect());
    for (name, folder) in T5S {
        for stride in [45, 1] {
            assert_reference(
                name,
                &logits(&mut t5(folder).encode(&sources).unwrap(), &targets, stride),
            );
        }
    }
}

#[test]
fn llama_matches_pytorch_after_a_shared_opening() {
    let first: Vec<u32> = (0..45).map(|i| i * 7 % VOCABULARY).collect();
    let prompts = [first.clone(), [&first[..20], &[5; 25]].concat()];
    // The second has scaled positions, GELU, heads of their own size, and its weights in shards.
    for name in ["llama", "llama3"] {
        let model = files(&format!("tests/reference/{name}"))
            .model(device())
            .unwrap();
        for stride in [25, 1] {
            let (mut stepper, unfed) = model.begin(&prompts).unwrap();
            assert_reference(name, &logits(&mut *stepper, &unfed, stride));
        }
        assert_eq!(
            [1, 2, 3].map(|token| model.is_end(token)),
            [true, false, name == "llama3"]
        );
    }
}

#[test]
fn a_prompt_opens_with_bos_if_the_tokenizer_adds_one() {
    let tokens = |name: &str| {
        let prompting = Prompting {
            lm: format!("tests/reference/{name}"),
            prompt_format: PromptFormat::all(None).into_iter().next().unwrap(),
            shots: 0,
            lengths: (1, 1),
            seed: 0,
            device: device(),
        };
        Prompted::new(&prompting, &Progress::silent())
            .unwrap()
            .tokens("7")
            .unwrap()
    };
    assert_eq!(tokens("llama3"), [vec![0], tokens("llama")].concat());
}

#[test]
fn every_weight_of_t5_gets_a_gradient() {
    for (_, folder) in T5S {
        let mut model = t5(folder);
        model.weights.variables().unwrap();
        let targets = [vec![(4, true), (9, false), (1, true)], vec![(7, true)]];
        let gradients = model
            .loss(&[vec![5, 6, 7], vec![8]], &targets)
            .unwrap()
            .backward()
            .unwrap();
        for (name, weights) in &model.weights.0 {
            let size = gradients
                .get(weights)
                .map(|gradient| gradient.abs().unwrap().sum_all().unwrap());
            assert!(
                size.is_some_and(|size| size.to_scalar::<f32>().unwrap() > 1e-6),
                "{name} gets no gradient"
            );
        }
    }
}

#[test]
fn every_style_survives_a_tokenizer_like_t5s_and_a_lossy_one_is_refused() {
    let (text, json) = files(T5S[0].1).text().unwrap();
    let lossy = text::Text::parse(&json.replace("[\";\"", "[\"!\"")).unwrap();
    for prompt_format in PromptFormat::all(None) {
        text.check(&prompt_format).unwrap();
        assert_eq!(
            lossy.check(&prompt_format).is_err(),
            prompt_format.longest(2).target.contains(';')
        );
    }
}
