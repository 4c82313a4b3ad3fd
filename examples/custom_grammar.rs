//! Trains a network on a language of your own, extracts its machine, and proves it right.
//!
//! `cargo run --release --example custom_grammar`

use nerode::{
    Alphabet, ExtractConfig, Grammar, Machine, ProveConfig, TrainConfig, extract, prove, train,
};

fn main() -> nerode::Result<()> {
    let calls = Alphabet::new(["open", "read", "close"])?;
    let grammar = Grammar::new(
        "files",
        &Machine::from_regex("(open read* close)*", Some(&calls))?,
    )?;

    let mut config = TrainConfig::default();
    config.until_proved = true;
    let model = train(&grammar, &config)?;
    let machine = extract(model.network(), &ExtractConfig::default())?;
    match machine.counterexample(grammar.machine())? {
        None => println!(
            "the machine of {} states equals the grammar",
            machine.state_count()
        ),
        Some(word) => println!("they differ on \"{}\"", machine.alphabet().spell(&word)),
    }
    let proof = prove(model.network(), &machine, &ProveConfig::default())?;
    println!(
        "the network is proved equal to it at every length: {}",
        proof.is_proved()
    );
    Ok(())
}
