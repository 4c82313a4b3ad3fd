//! The best exception to the rules so far that writes a given piece. It is grown a condition at a
//! time, by the information gain that FOIL uses.

use super::length::{Code, RULE_BITS};
use crate::transducer::{Cell, Class, Condition, REACH, Test, Write};

const MOST_CONDITIONS: usize = 5;
pub(super) const WINDOW: usize = 2 * REACH as usize + 1;

/// One cell of one input.
pub(super) struct Site {
    /// The cells around it, with its own in the middle.
    pub(super) window: [Cell; WINDOW],
    /// The piece that the alignment has here.
    pub(super) wanted: u32,
    /// The piece that the rules so far write here.
    pub(super) given: u32,
    /// How many rules apply here that come before the one being chosen.
    pub(super) overruled: u32,
}

impl Site {
    fn at(&self, offset: isize) -> Cell {
        self.window[(REACH + offset) as usize]
    }

    fn meets(&self, condition: &Condition) -> bool {
        condition.holds(&self.window, REACH as usize)
    }

    /// What a new rule that writes `piece` here would do.
    fn effect(&self, piece: u32) -> Effect {
        let (is_right, is_open) = (self.given == self.wanted, self.overruled == 0);
        Effect {
            mended: f64::from(u8::from(is_open && !is_right && self.wanted == piece)),
            broken: f64::from(u8::from(is_open && is_right && self.wanted != piece)),
        }
    }
}

/// The numbers of sites that a rule would make right, and wrong.
#[derive(Clone, Copy, Default)]
struct Effect {
    mended: f64,
    broken: f64,
}

impl Effect {
    fn plus(self, other: Self, times: f64) -> Self {
        Self {
            mended: self.mended + times * other.mended,
            broken: self.broken + times * other.broken,
        }
    }

    fn net(self) -> f64 {
        self.mended - self.broken
    }

    fn precision(self) -> f64 {
        self.mended / (self.mended + self.broken).max(1.0)
    }
}

/// Conditions, of which the first is on the cell under the head.
pub(super) type Pattern = Vec<Condition>;

fn total(sites: &[&Site], piece: u32) -> Effect {
    (sites.iter()).fold(Effect::default(), |sum, it| sum.plus(it.effect(piece), 1.0))
}

pub(super) struct Sites<'a> {
    pub(super) of_cell: Vec<Vec<Site>>,
    /// What each piece writes.
    pub(super) pieces: &'a [Vec<Write>],
    pub(super) code: &'a Code,
    /// The bits that it takes to correct one site.
    pub(super) site_bits: f64,
    /// How many sites have been looked at.
    pub(super) looks: std::cell::Cell<usize>,
}

impl Sites<'_> {
    /// The bits of a rule that writes `piece` where `pattern` holds.
    pub(super) fn bits(&self, pattern: &Pattern, piece: u32) -> f64 {
        let conditions = pattern
            .iter()
            .map(|it| self.code.condition(it, self.of_cell.len()));
        RULE_BITS + self.code.writes(&self.pieces[piece as usize]) + conditions.sum::<f64>()
    }

    /// Calls `change` on each site where `pattern` holds.
    pub(super) fn update(&mut self, pattern: &Pattern, mut change: impl FnMut(&mut Site)) {
        for (cell, sites) in (0..).zip(&mut self.of_cell) {
            if pattern[0].test.passes(cell, cell) {
                let holds = |site: &&mut Site| pattern[1..].iter().all(|it| site.meets(it));
                sites.iter_mut().filter(holds).for_each(&mut change);
            }
        }
    }

    /// The sites that meet all of `pattern` but the condition at the place `skipped`.
    fn matches(&self, pattern: &Pattern, skipped: Option<usize>) -> Vec<&Site> {
        let mut found = Vec::new();
        for (cell, sites) in (0..).zip(&self.of_cell) {
            if skipped == Some(0) || pattern[0].test.passes(cell, cell) {
                self.looks.set(self.looks.get() + sites.len());
                let holds = |site: &Site, at| Some(at) == skipped || site.meets(&pattern[at]);
                found.extend(
                    sites
                        .iter()
                        .filter(|site| (1..pattern.len()).all(|at| holds(site, at))),
                );
            }
        }
        found
    }

    /// The pattern with which a rule that writes `piece` saves the most bits, and that saving.
    pub(super) fn exception(&self, piece: u32) -> Option<(u64, Pattern)> {
        let mended = |sites: &Vec<Site>| {
            sites
                .iter()
                .filter(|it| it.effect(piece).mended > 0.0)
                .count()
        };
        let needs = Vec::from_iter(self.of_cell.iter().map(mended));
        let cells = Class::from_iter((0..needs.len() as Cell).filter(|&it| needs[it as usize] > 0));
        // The cell that needs it most may do better alone.
        let neediest = cells
            .iter()
            .copied()
            .max_by_key(|&cell| needs[cell as usize])?;
        let seeds = (cells.len() > 1)
            .then(|| vec![neediest])
            .into_iter()
            .chain([cells]);
        let grown = seeds.filter_map(|cells| self.refitted(self.grown(piece, cells), piece));
        grown.max_by_key(|(saving, _)| *saving)
    }

    /// Adds conditions to a rule for `cells`, for as long as one makes it more precise.
    fn grown(&self, piece: u32, cells: Class) -> Pattern {
        let test = Test::In(cells);
        let mut pattern = vec![Condition { offset: 0, test }];
        let mut sites = self.matches(&pattern, None);
        while pattern.len() <= MOST_CONDITIONS {
            let before = total(&sites, piece).precision();
            let gain = |after: Effect| after.mended * (after.precision().max(1e-9) / before).log2();
            // The gain is only a guide, so it is held against a part of a condition's bits.
            let worth = |after, bits: f64| gain(after) - bits / 4.0;
            let each = (-REACH..=REACH).map(|offset| self.best(&sites, piece, offset, worth));
            let best = each.max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, condition)) = best.filter(|(worth, _)| *worth > 0.0) else {
                break;
            };
            sites.retain(|site| site.meets(&condition));
            if condition.offset == 0 {
                let cells = sites.chunk_by(|a, b| a.at(0) == b.at(0));
                pattern[0].test = Test::In(cells.map(|run| run[0].at(0)).collect());
            } else {
                pattern.push(condition);
            }
        }
        pattern
    }

    /// Chooses each condition again now that the others are known, or drops it. Also returns the
    /// bits that the rule then saves. `None` if it saves none.
    pub(super) fn refitted(&self, mut pattern: Pattern, piece: u32) -> Option<(u64, Pattern)> {
        let saving = |effect: Effect, bits: f64| effect.net() * self.site_bits - bits;
        for _ in 0..2 {
            for at in (0..pattern.len()).rev() {
                let sites = self.matches(&pattern, Some(at));
                let (with, condition) = self.best(&sites, piece, pattern[at].offset, saving);
                pattern[at] = condition;
                if at > 0 && saving(total(&sites, piece), 0.0) >= with {
                    pattern.remove(at);
                }
            }
        }
        let saved = saving(
            total(&self.matches(&pattern, None), piece),
            self.bits(&pattern, piece),
        );
        (saved >= 1.0).then_some((saved as u64, pattern))
    }

    /// The condition at `offset` that is worth the most on `sites`, with that worth. `worth` gets
    /// the effect of a rule with the condition, and the condition's bits.
    fn best(
        &self,
        sites: &[&Site],
        piece: u32,
        offset: isize,
        worth: impl Fn(Effect, f64) -> f64,
    ) -> (f64, Condition) {
        let width = self.of_cell.len();
        self.looks.set(self.looks.get() + sites.len() + width);
        let mut effects = vec![Effect::default(); width];
        let (mut all, mut same) = (Effect::default(), Effect::default());
        for site in sites {
            let (effect, cell) = (site.effect(piece), site.at(offset));
            effects[cell as usize] = effects[cell as usize].plus(effect, 1.0);
            all = all.plus(effect, 1.0);
            same = same.plus(effect, f64::from(u8::from(cell == site.at(0))));
        }
        let mut best = (f64::MIN, Test::In(Class::new()));
        let mut offer = |effect, bits: f64, test: &dyn Fn() -> Test| {
            let worth = worth(effect, bits + Code::offset(offset));
            if worth > best.0 {
                best = (worth, test());
            }
        };
        let class = |cells: &[Cell], is_in: bool| {
            let mut marks = vec![!is_in; width];
            cells.iter().for_each(|&cell| marks[cell as usize] = is_in);
            Test::In(
                (0..width as Cell)
                    .filter(|&cell| marks[cell as usize])
                    .collect(),
            )
        };
        for known in &self.code.classes {
            let add = |sum: Effect, &cell: &Cell| sum.plus(effects[cell as usize], 1.0);
            let inside = known.iter().fold(Effect::default(), add);
            offer(inside, self.code.named(), &|| class(known, true));
            if offset != 0 {
                offer(all.plus(inside, -1.0), self.code.named(), &|| {
                    class(known, false)
                });
            }
        }
        if offset != 0 {
            offer(same, Code::SAME, &|| Test::Same(true));
            offer(all.plus(same, -1.0), Code::SAME, &|| Test::Same(false));
        }
        // The cells that occur, from those where the rule does best to those where it does worst.
        let occurs =
            |&cell: &Cell| effects[cell as usize].mended + effects[cell as usize].broken > 0.0;
        let mut ranked = Vec::from_iter((0..width as Cell).filter(occurs));
        let rank = |cell: Cell| {
            let Effect { mended, broken } = effects[cell as usize];
            (broken + 0.1) / (mended + 0.1)
        };
        ranked.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
        let mut inside = Effect::default();
        for count in 1..=ranked.len() {
            let (cell, (good, bad)) = (ranked[count - 1], ranked.split_at(count));
            let effect = effects[cell as usize];
            if effect.mended == 0.0 {
                break;
            }
            inside = inside.plus(effect, 1.0);
            offer(effect, Code::listed(1, width), &|| class(&[cell], true));
            offer(inside, Code::listed(count, width), &|| class(good, true));
            offer(inside, Code::listed(bad.len(), width), &|| {
                class(bad, false)
            });
        }
        let (worth, test) = best;
        (worth, Condition { offset, test })
    }
}
