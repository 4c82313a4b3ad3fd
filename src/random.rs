//! Seeded randomness. Each use has its own stream, so no test word is ever a training word's twin.

use rand::{RngExt, SeedableRng};

/// Unlike `SmallRng`, this generator is the same on every platform.
pub(crate) type Rng = rand::rngs::Xoshiro256PlusPlus;

/// The generator for one `purpose` under the user's `seed`.
pub(crate) fn stream(seed: u64, purpose: &str) -> Rng {
    purpose
        .bytes()
        .fold(Rng::seed_from_u64(seed), |mut rng, byte| {
            Rng::seed_from_u64(rng.random::<u64>() ^ u64::from(byte))
        })
}
