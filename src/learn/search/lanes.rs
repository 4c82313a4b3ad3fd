//! Looking up 64 bytes at once in a table of up to 255, with the processor's byte shuffle.
//!
//! A state fits in a byte, so one lookup steps 64 words. Most moves are dropped after those first 64.

/// How many words are run side by side.
pub(super) const LANES: usize = 64;
/// A byte for each of those words.
pub(super) type Bytes = [u8; LANES];
/// An index at which every [`Lookup`] holds 0. It is also the most entries that one may have.
pub(super) const PADDING: u8 = u8::MAX;

/// The entries that one shuffle can choose among.
const PIECE: usize = 16;
/// The pieces that an index with its top bit clear can reach.
const PIECES_IN_HALF: usize = 8;

/// The vector instructions that a [`Lookup`] needs.
pub(super) trait Lanes: Copy {
    /// Holds [`Bytes`] in registers.
    type Vector: pulp::bytemuck::Pod;

    /// `piece[index % 16]` in each lane, or 0 where the index has its top bit set.
    fn shuffle(self, piece: [u8; PIECE], indices: Self::Vector) -> Self::Vector;
    fn xor(self, one: Self::Vector, other: Self::Vector) -> Self::Vector;
    /// Adds unsigned bytes, and stops at 255.
    fn saturating_add(self, one: Self::Vector, other: Self::Vector) -> Self::Vector;
    /// Subtracts signed bytes, and stops at −128.
    fn saturating_sub(self, one: Self::Vector, other: Self::Vector) -> Self::Vector;

    /// How often `byte` occurs in up to 255 vectors.
    #[inline(always)]
    fn occurrences(self, vectors: &[Bytes], byte: u8) -> u32 {
        let mut counts = [0_u8; LANES];
        for vector in vectors {
            for lane in 0..LANES {
                counts[lane] += u8::from(vector[lane] == byte);
            }
        }
        let mut sum = 0;
        for count in counts {
            sum += u32::from(count);
        }
        sum
    }

    #[inline(always)]
    fn load(self, bytes: Bytes) -> Self::Vector {
        pulp::bytemuck::cast(bytes)
    }

    #[inline(always)]
    fn store(self, vector: Self::Vector) -> Bytes {
        pulp::bytemuck::cast(vector)
    }
}

/// Work that is compiled once for each set of instructions. `run` must be `#[inline(always)]`.
pub(super) trait WithLanes {
    type Output;

    fn run<L: Lanes>(self, lanes: L) -> Self::Output;
}

/// Does `work` with the instructions of `arch`. All give the same result.
pub(super) fn dispatch<W: WithLanes>(arch: pulp::Arch, work: W) -> W::Output {
    macro_rules! with {
        ($simd:ident) => {
            $simd.vectorize(
                #[inline(always)]
                || work.run($simd),
            )
        };
    }
    match arch {
        #[cfg(target_arch = "x86_64")]
        pulp::Arch::V4(simd) => with!(simd),
        #[cfg(target_arch = "x86_64")]
        pulp::Arch::V3(simd) => with!(simd),
        #[cfg(target_arch = "aarch64")]
        pulp::Arch::Neon(simd) => with!(simd),
        _ => work.run(pulp::Scalar),
    }
}

/// A table of bytes, cut into pieces of 16.
///
/// An index is lowered by 16 from piece to piece, so it picks an entry from each piece up to its
/// own, and 0 from the rest. Each piece is stored as its difference from the one before, so those
/// entries add up, by exclusive or, to the one that is wanted.
#[derive(Default)]
pub(super) struct Lookup {
    pieces: [[u8; PIECE]; 2 * PIECES_IN_HALF],
    count: usize,
}

impl Lookup {
    /// Makes this the table of `entries`, each multiplied by `factor`.
    #[inline(always)]
    pub(super) fn fill(&mut self, entries: &[u8], factor: u8) {
        // The last entry of the upper half is what `PADDING` finds, so it stays 0.
        let is_upper = entries.len() > PIECE * PIECES_IN_HALF;
        self.count = (entries.len() + usize::from(is_upper)).div_ceil(PIECE);
        self.pieces[self.count - 1] = [0; PIECE];
        for (stored, entry) in self.pieces.as_flattened_mut().iter_mut().zip(entries) {
            *stored = entry * factor;
        }
        for piece in (1..self.count).rev().filter(|&at| at != PIECES_IN_HALF) {
            let before = self.pieces[piece - 1];
            self.pieces[piece] = std::array::from_fn(|at| self.pieces[piece][at] ^ before[at]);
        }
    }

    #[inline(always)]
    pub(super) fn get<L: Lanes>(&self, lanes: L, indices: L::Vector) -> L::Vector {
        let (lower, upper) = self.pieces[..self.count].split_at(self.count.min(PIECES_IN_HALF));
        let found = in_half(lanes, lower, indices);
        if upper.is_empty() {
            return found;
        }
        let flipped = lanes.xor(indices, lanes.load([0x80; LANES]));
        lanes.xor(found, in_half(lanes, upper, flipped))
    }
}

#[inline(always)]
fn in_half<L: Lanes>(lanes: L, pieces: &[[u8; PIECE]], mut indices: L::Vector) -> L::Vector {
    let mut found = lanes.load([0; LANES]);
    for &piece in pieces {
        found = lanes.xor(found, lanes.shuffle(piece, indices));
        indices = lanes.saturating_sub(indices, lanes.load([PIECE as u8; LANES]));
    }
    found
}

/// Implements [`Lanes`] from what each operation does to one register, given the lanes' numbers.
macro_rules! lanes {
    (
        $simd:ty, [$register:ty; $($at:literal),+], |$this:ident, $one:ident, $other:ident|
        shuffle: $shuffle:expr, xor: $xor:expr, add: $add:expr, sub: $sub:expr
    ) => {
        impl Lanes for $simd {
            type Vector = [$register; [$($at),+].len()];

            #[inline(always)]
            fn shuffle(self, $one: [u8; PIECE], indices: Self::Vector) -> Self::Vector {
                let $this = self;
                [$({ let $other = indices[$at]; pulp::cast!($shuffle) }),+]
            }

            lanes!(@each xor, [$($at),+], $this, $one, $other, $xor);
            lanes!(@each saturating_add, [$($at),+], $this, $one, $other, $add);
            lanes!(@each saturating_sub, [$($at),+], $this, $one, $other, $sub);
        }
    };
    (@each $name:ident, [$($at:literal),+], $this:ident, $one:ident, $other:ident, $body:expr) => {
        #[inline(always)]
        fn $name(self, one: Self::Vector, other: Self::Vector) -> Self::Vector {
            let $this = self;
            [$({
                let ($one, $other) = (pulp::cast!(one[$at]), pulp::cast!(other[$at]));
                pulp::cast!($body)
            }),+]
        }
    };
}

#[cfg(target_arch = "x86_64")]
lanes!(pulp::x86::V4, [pulp::u8x64; 0], |simd, one, other|
    shuffle: simd.avx512bw._mm512_shuffle_epi8(
        simd.avx512f._mm512_broadcast_i32x4(pulp::cast!(one)),
        pulp::cast!(other),
    ),
    xor: simd.avx512f._mm512_xor_si512(one, other),
    add: simd.avx512bw._mm512_adds_epu8(one, other),
    sub: simd.avx512bw._mm512_subs_epi8(one, other)
);

#[cfg(target_arch = "x86_64")]
lanes!(pulp::x86::V3, [pulp::u8x32; 0, 1], |simd, one, other|
    shuffle: simd.avx2._mm256_shuffle_epi8(
        simd.avx2._mm256_broadcastsi128_si256(pulp::cast!(one)),
        pulp::cast!(other),
    ),
    xor: simd.avx2._mm256_xor_si256(one, other),
    add: simd.avx2._mm256_adds_epu8(one, other),
    sub: simd.avx2._mm256_subs_epi8(one, other)
);

// NEON's shuffle gives 0 for any index past 15, so bits 4 to 6 are cleared first.
#[cfg(target_arch = "aarch64")]
lanes!(pulp::aarch64::Neon, [pulp::u8x16; 0, 1, 2, 3], |simd, one, other|
    shuffle: simd.neon.vqtbl1q_u8(
        pulp::cast!(one),
        simd.neon.vandq_u8(pulp::cast!(other), simd.neon.vdupq_n_u8(0x8f)),
    ),
    xor: simd.neon.veorq_u8(one, other),
    add: simd.neon.vqaddq_u8(one, other),
    sub: simd.neon.vqsubq_s8(one, other)
);

impl Lanes for pulp::Scalar {
    type Vector = Bytes;

    fn shuffle(self, piece: [u8; PIECE], indices: Bytes) -> Bytes {
        indices.map(|index| piece[usize::from(index) % PIECE] * u8::from(index < 0x80))
    }

    fn xor(self, one: Bytes, other: Bytes) -> Bytes {
        std::array::from_fn(|at| one[at] ^ other[at])
    }

    fn saturating_add(self, one: Bytes, other: Bytes) -> Bytes {
        std::array::from_fn(|at| one[at].saturating_add(other[at]))
    }

    fn saturating_sub(self, one: Bytes, other: Bytes) -> Bytes {
        std::array::from_fn(|at| (one[at] as i8).saturating_sub(other[at] as i8) as u8)
    }
}
