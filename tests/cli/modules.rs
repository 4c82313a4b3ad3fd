//! Verdicts on PyTorch's weights.

use nerode::StateDict;

use crate::shell::Shell;

/// Imports as `model` an LSTM with no input, whose cell states decay from `first` at three rates.
/// It accepts while the first unit is saturated and the second is not.
fn import_decaying(shell: &Shell, first: [f32; 3]) {
    let forget = [1e-4f32, 0.1, 0.5].map(|share| (share / (1.0 - share)).ln());
    let biases = [[-20.0; 3], forget, [0.0; 3], [20.0; 3]].concat();
    let mut tensors = StateDict::default();
    for (name, dimensions, values) in [
        ("lstm.weight_ih_l0", vec![12, 2], vec![0.0; 24]),
        ("lstm.weight_hh_l0", vec![12, 3], vec![0.0; 36]),
        ("lstm.bias_ih_l0", vec![12], biases),
        ("fc.weight", vec![1, 3], vec![1.0, -1.0, 0.0]),
        ("fc.bias", vec![1], vec![-0.5]),
        ("c0", vec![3], first.to_vec()),
    ] {
        tensors.insert(name, dimensions, values).unwrap();
    }
    tensors.save(shell.path("w.safetensors")).unwrap();
    shell.json("import w.safetensors --alphabet a,b --c0 c0 --out model", 0);
    shell.write("nothing.toml", "alphabet = ['a', 'b']\nregex = '[a&&b]'");
}

#[test]
fn a_huge_first_cell_state_is_refuted_where_it_shows() {
    let shell = Shell::new();
    import_decaying(&shell, [1e38, 1e7, 8.0]);
    let result = &shell.json("prove model nothing.toml", 1)[0];
    assert_eq!(result["counterexample"], "a a a a a a a a");
}

#[test]
fn a_proof_about_imported_weights_says_that_it_leaves_out_the_module() {
    let shell = Shell::new();
    import_decaying(&shell, [0.0, 0.0, 1e38]);
    for line in [
        "prove model nothing.toml",
        "harden model nothing.toml --out new",
    ] {
        let done = shell.run(line);
        assert_eq!(done.status, 0, "{}", done.stderr);
        assert!(done.stdout.contains("forward was not run"), "{line}");
    }
}
