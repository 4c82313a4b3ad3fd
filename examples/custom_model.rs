//! Extracts the machine of your own model: here, a hand-written recurrence that reads a binary
//! number and keeps its remainder modulo 5 as a point on a circle.
//!
//! `cargo run --release --example custom_model`

use std::f64::consts::TAU;

use nerode::{Alphabet, ExtractConfig, Result, StatefulModel, Symbol, extract};

const MODULUS: f64 = 5.0;

struct Remainder {
    bits: Alphabet,
}

impl StatefulModel for Remainder {
    /// An angle, in radians.
    type State = f64;

    fn inputs(&self) -> &Alphabet {
        &self.bits
    }

    fn start(&self) -> Result<f64> {
        Ok(0.0)
    }

    fn step(&self, batch: &[(&f64, Symbol)]) -> Result<Vec<f64>> {
        let next = |&(angle, bit): &(&f64, Symbol)| {
            let turned = 2.0 * angle + f64::from(bit) * TAU / MODULUS;
            // Doubling also doubles any rounding error, so the five points must attract.
            (turned - (MODULUS * turned).sin() / MODULUS) % TAU
        };
        Ok(batch.iter().map(next).collect())
    }

    /// It accepts the multiples of 5.
    fn output(&self, angle: &f64) -> Result<Symbol> {
        Ok(Symbol::from(angle.cos() > 0.9))
    }

    fn features(&self, angle: &f64) -> Result<Vec<f32>> {
        Ok(vec![angle.cos() as f32, angle.sin() as f32])
    }
}

fn main() -> Result<()> {
    let model = Remainder {
        bits: Alphabet::new(["0", "1"])?,
    };
    let found = extract(&model, &ExtractConfig::default())?;
    if !found.converged {
        println!("no machine within the budget agrees with the model; this one comes nearest");
    }
    found.machine.save("remainder.svg")?;
    println!("remainder.svg: {} states", found.machine.state_count());
    Ok(())
}
