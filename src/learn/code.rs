//! The bits that it takes to write labels down, given the state at which each occurs.

/// An adaptive code, which learns the frequencies of the labels at each site as it goes.
pub(super) struct LabelCode {
    /// For each `n`, the logarithm of the product of the first `n` denominators.
    totals: Vec<f64>,
    /// For each `n`, the logarithm of the product of one label's first `n` numerators.
    alike: Vec<f64>,
}

impl LabelCode {
    /// A code for sites whose labels mostly agree. Such a site costs little more than naming its
    /// label, and an odd one out costs about ten bits.
    pub(super) fn for_states(kinds: usize, most: usize) -> Self {
        Self::new(kinds, most, 0.2)
    }

    /// A code for up to `most` labels of `kinds` kinds, under a Dirichlet prior whose weights add
    /// up to `concentration`.
    pub(super) fn new(kinds: usize, most: usize, concentration: f64) -> Self {
        let rising = |from: f64| {
            let sums = (0..most).scan(0.0, |sum, n| {
                *sum += (from + n as f64).log2();
                Some(*sum)
            });
            [0.0].into_iter().chain(sums).collect()
        };
        Self {
            totals: rising(concentration),
            alike: rising(concentration / kinds as f64),
        }
    }

    /// The code of all the labels. Each site says how often each label occurs there.
    #[inline(always)]
    pub(super) fn of<'a>(&self, sites: impl Iterator<Item = &'a [u32]>) -> Labels {
        let mut labels = Labels::default();
        for counts in sites {
            let site = self.of_site(counts.iter().copied());
            labels.bits += site.bits;
            labels.errors += site.errors;
        }
        labels
    }

    /// The code of one site's labels, given how often each occurs.
    #[inline(always)]
    pub(super) fn of_site(&self, counts: impl Iterator<Item = u32>) -> Labels {
        let (mut total, mut most, mut saved) = (0, 0, 0.0);
        for count in counts {
            (total, most) = (total + count, most.max(count));
            saved += self.alike[count as usize];
        }
        Labels {
            bits: self.totals[total as usize] - saved,
            errors: total - most,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Labels {
    pub(super) bits: f64,
    /// How many labels differ from the commonest at their site.
    pub(super) errors: u32,
}
