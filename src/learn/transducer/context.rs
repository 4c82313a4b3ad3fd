//! Rules that look at the cells on both sides, from aligned pairs.
//!
//! Each cell first gets the piece that it writes most often. Then exceptions are put in front, the
//! most useful first, for as long as one saves more bits than it costs. An exception is grown a
//! condition at a time, by the information gain that FOIL uses.

use std::collections::BinaryHeap;

use super::alignment::Alignment;
use super::length::{Code, RULE_BITS};
use crate::error::Result;
use crate::monitor::Progress;
use crate::transducer::{Action, Cell, Class, Condition, Frame, REACH, Rule, Test};

/// The search gives up if, at the pace of its best exception, it would need so many more.
const MOST_RULES: u64 = 300;
const MOST_CONDITIONS: usize = 5;
/// The search stops once it has looked at every site so many times, on average.
const LOOKS_AT_A_SITE: usize = 5000;
const WINDOW: usize = 2 * REACH as usize + 1;

/// One cell of one input.
struct Site {
    /// The cells around it, with its own in the middle.
    window: [Cell; WINDOW],
    wanted: u32,
    /// The piece that the rules so far write here.
    given: u32,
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
        let is_right = self.given == self.wanted;
        Effect {
            mended: f64::from(u8::from(!is_right && self.wanted == piece)),
            broken: f64::from(u8::from(is_right && self.wanted != piece)),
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
type Pattern = Vec<Condition>;

struct Learner<'a> {
    /// The sites of each cell.
    sites: Vec<Vec<Site>>,
    alignment: &'a Alignment,
    code: &'a Code,
    /// The bits that it takes to correct one site.
    site_bits: f64,
    looks: std::cell::Cell<usize>,
}

/// The rules of a machine of one state. `None` if its exceptions take more than `most_bits`.
pub(super) fn rules(
    frame: &Frame,
    alignment: &Alignment,
    code: &Code,
    most_bits: f64,
    progress: &Progress,
) -> Result<Option<Vec<Rule>>> {
    let mut learner = Learner::new(frame, alignment, code);
    let action = |piece: u32, is_at_end| {
        Action::in_one_pass(alignment.pieces[piece as usize].clone(), 0, is_at_end)
    };
    let usual =
        |(cell, sites): (Cell, &Vec<Site>)| Some(action(sites.first()?.given, cell == frame.end()));
    let mut rules = Rule::all_of(&Vec::from_iter((0..).zip(&learner.sites).map(usual)));
    rules.reverse();
    let budget = LOOKS_AT_A_SITE * learner.sites.iter().map(Vec::len).sum::<usize>();
    let (mut bits, mut has_grown) = (0.0, true);
    while std::mem::take(&mut has_grown) {
        // A piece's saving only seldom grows, so an old figure serves as its place in the queue.
        let mut queue = learner.most_savings();
        while let Some((_, piece)) = queue.pop().filter(|_| learner.looks.get() < budget) {
            progress.check()?;
            let Some((saving, mut pattern)) = learner.exception(piece) else {
                continue;
            };
            let is_best = queue.peek().is_none_or(|&(next, _)| saving >= next);
            queue.push((saving, piece));
            if !is_best {
                continue;
            }
            bits += learner.bits(&pattern, piece);
            let missed = learner
                .sites
                .iter()
                .flatten()
                .filter(|it| it.given != it.wanted);
            let excess = missed.count().saturating_sub(alignment.traces.len() / 5);
            if bits > most_bits || excess as f64 * learner.site_bits > (MOST_RULES * saving) as f64
            {
                return Ok(None);
            }
            learner.adopt(&pattern, piece);
            has_grown = true;
            let Test::In(mut cells) = pattern.remove(0).test else {
                unreachable!("a pattern begins with a class")
            };
            pattern.sort_by_key(|condition| condition.offset);
            cells.retain(|&cell| cell != frame.begin());
            // The end mark halts, so it has a rule of its own.
            for reads in cells.chunk_by(|_, &cell| cell != frame.end()) {
                rules.push(Rule {
                    action: action(piece, reads == [frame.end()]),
                    reads: reads.to_vec(),
                    context: pattern.clone(),
                });
            }
        }
    }
    rules.reverse();
    Ok(Some(rules))
}

impl<'a> Learner<'a> {
    fn new(frame: &Frame, alignment: &'a Alignment, code: &'a Code) -> Self {
        let mut sites = Vec::from_iter((0..frame.width()).map(|_| Vec::new()));
        for trace in &alignment.traces {
            let [before, after] = [frame.begin(), frame.end()].map(|mark| [mark; REACH as usize]);
            let padded = [&before[..], &trace.cells, &after].concat();
            for (&window, &wanted) in padded.array_windows::<WINDOW>().zip(&trace.pieces) {
                let given = wanted;
                let site = Site {
                    window,
                    wanted,
                    given,
                };
                sites[site.at(0) as usize].push(site);
            }
        }
        for own in &mut sites {
            own.sort_by_key(|site| site.wanted);
            let runs = own.chunk_by(|a, b| a.wanted == b.wanted);
            let cheapness = |piece: u32| -code.writes(&alignment.pieces[piece as usize]) as i64;
            let commonest = runs.max_by_key(|run| (run.len(), cheapness(run[0].wanted)));
            let commonest = commonest.map_or(0, |run| run[0].wanted);
            own.iter_mut().for_each(|site| site.given = commonest);
        }
        let count: usize = sites.iter().map(Vec::len).sum();
        Self {
            site_bits: (count as f64).log2() + code.symbol_bits,
            code,
            looks: 0.into(),
            sites,
            alignment,
        }
    }

    /// The pieces that are missed twice or more, each with the bits that mending all would save.
    fn most_savings(&self) -> BinaryHeap<(u64, u32)> {
        let mut missed = vec![0; self.alignment.pieces.len()];
        for site in self.sites.iter().flatten() {
            missed[site.wanted as usize] += u64::from(site.given != site.wanted);
        }
        let repeated = missed.into_iter().zip(0..).filter(|&(count, _)| count > 1);
        repeated
            .map(|(count, piece)| (count * self.site_bits as u64, piece))
            .collect()
    }

    fn bits(&self, pattern: &Pattern, piece: u32) -> f64 {
        let conditions = pattern
            .iter()
            .map(|it| self.code.condition(it, self.sites.len()));
        RULE_BITS
            + self.code.writes(&self.alignment.pieces[piece as usize])
            + conditions.sum::<f64>()
    }

    fn adopt(&mut self, pattern: &Pattern, piece: u32) {
        for site in self.sites.iter_mut().flatten() {
            if pattern.iter().all(|condition| site.meets(condition)) {
                site.given = piece;
            }
        }
    }

    /// The sites that meet all of `pattern` but the condition at the place `skipped`.
    fn matches(&self, pattern: &Pattern, skipped: Option<usize>) -> Vec<&Site> {
        let mut found = Vec::new();
        for (cell, sites) in (0..).zip(&self.sites) {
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
    fn exception(&self, piece: u32) -> Option<(u64, Pattern)> {
        let needs = |&cell: &Cell| {
            self.sites[cell as usize]
                .iter()
                .any(|it| it.effect(piece).mended > 0.0)
        };
        let cells = Class::from_iter((0..self.sites.len() as Cell).filter(needs));
        // The cell that needs it most may do better alone.
        let need = |&&cell: &&Cell| {
            self.sites[cell as usize]
                .iter()
                .filter(|it| it.effect(piece).mended > 0.0)
                .count()
        };
        let alone = cells.iter().max_by_key(need).filter(|_| cells.len() > 1);
        let grown = alone
            .map(|&cell| vec![cell])
            .into_iter()
            .chain([cells.clone()])
            .filter_map(|cells| self.grow(piece, cells));
        grown.max_by_key(|(saving, _)| *saving)
    }

    fn grow(&self, piece: u32, cells: Class) -> Option<(u64, Pattern)> {
        let mut pattern = vec![Condition {
            offset: 0,
            test: Test::In(cells),
        }];
        let effect = |sites: &[&Site]| {
            (sites.iter()).fold(Effect::default(), |sum, it| sum.plus(it.effect(piece), 1.0))
        };
        let mut sites = self.matches(&pattern, None);
        while pattern.len() <= MOST_CONDITIONS {
            let before = effect(&sites).precision();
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
        // Each condition is chosen again now that the others are known, or is dropped.
        let saving = |effect: Effect, bits: f64| effect.net() * self.site_bits - bits;
        for _ in 0..2 {
            for at in (0..pattern.len()).rev() {
                let sites = self.matches(&pattern, Some(at));
                let (with, condition) = self.best(&sites, piece, pattern[at].offset, saving);
                pattern[at] = condition;
                if at > 0 && saving(effect(&sites), 0.0) >= with {
                    pattern.remove(at);
                }
            }
        }
        let saved = saving(
            effect(&self.matches(&pattern, None)),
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
        let width = self.sites.len();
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
            let own = effects[cell as usize];
            if own.mended == 0.0 {
                break;
            }
            inside = inside.plus(own, 1.0);
            offer(own, Code::listed(1, width), &|| class(&[cell], true));
            offer(inside, Code::listed(count, width), &|| class(good, true));
            offer(inside, Code::listed(bad.len(), width), &|| {
                class(bad, false)
            });
        }
        let (worth, test) = best;
        (worth, Condition { offset, test })
    }
}
