//! The actions among which a search chooses. All that tapes allow would be far too many.

use crate::error::Result;
use crate::tape::{Action, Environment, Head, Layout, Level, START, Tape};
use crate::word::Alphabet;

const MOST_ACTIONS: usize = 5000;
pub(super) const MOST_OBSERVATIONS: usize = 500;
const STEPS: [&str; 3] = [">", "<", ""];

/// How the answer is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Writing {
    /// One symbol after another, so each can be checked at once. Work tapes lie idle.
    Rightwards,
    Leftwards,
    /// Anywhere, on the output and on work tapes. The answer is checked at the end.
    Freely,
}

pub(super) struct Repertoire {
    pub(super) environment: Environment,
    /// For each task of the environment.
    pub(super) writing: Vec<Writing>,
    pub(super) names: Vec<String>,
    /// For each task, what each name does.
    pub(super) actions: Vec<Vec<Action>>,
    /// The first action, unless search is to choose it. It comes after all the others.
    pub(super) opening: Option<usize>,
    /// The heads that only read. They go no further than one cell off their operand.
    pub(super) readers: Vec<usize>,
    /// Whether they make one pass together, as over the columns of a sum. They then go as far as
    /// the longest operand lets them.
    pub(super) in_step: bool,
}

impl Repertoire {
    /// The most constrained come first. One that is too large to search is left out.
    pub(super) fn all(environment: &Environment) -> Result<Vec<Self>> {
        if let Some(decimal) = &environment.decimal {
            let writing = decimal.tasks.iter().map(|(_, layout)| match layout {
                Layout::Row => Writing::Rightwards,
                Layout::Columns => Writing::Leftwards,
            });
            let (writing, names) = (Vec::from_iter(writing), decimal.action_names());
            let mut all = Vec::new();
            if writing == [Writing::Leftwards] && decimal.level == Level::Digits {
                // One pass over the columns, with a digit for each, after a step onto the first.
                let rank = |name: &String| {
                    let action = environment.action(0, name).ok()?;
                    let turns_back = action.moves.contains(&(0, 1));
                    (!turns_back)
                        .then_some((!action.halts, action.writes.is_empty() != action.halts))
                };
                let mut one_pass = names.clone();
                one_pass.retain(|name| rank(name).is_some());
                one_pass.sort_by_key(rank);
                all.push(Self {
                    opening: Some(one_pass.len() - 1),
                    ..Self::new(environment.clone(), writing.clone(), one_pass)?
                });
            }
            all.push(Self::new(environment.clone(), writing, names)?);
            return Ok(all);
        }
        let mut all = Vec::new();
        let sets = input_heads(environment);
        let operands = environment.tapes.operands.len();
        for writing in [Writing::Rightwards, Writing::Leftwards] {
            for heads in sets
                .iter()
                .filter(|it| it.len() == operands && operands > 1)
            {
                all.extend(Self::declared(environment, writing, heads, true)?);
            }
        }
        for writing in [Writing::Rightwards, Writing::Leftwards, Writing::Freely] {
            for heads in &sets {
                all.extend(Self::declared(environment, writing, heads, false)?);
            }
        }
        Ok(all)
    }

    fn new(environment: Environment, writing: Vec<Writing>, names: Vec<String>) -> Result<Self> {
        let of_task = |task| {
            names
                .iter()
                .map(|it| environment.action(task, it))
                .collect()
        };
        Ok(Self {
            actions: (0..writing.len()).map(of_task).collect::<Result<_>>()?,
            opening: None,
            readers: Vec::new(),
            in_step: false,
            environment,
            writing,
            names,
        })
    }

    /// `inputs` are the heads on the input tapes that it uses.
    fn declared(
        own: &Environment,
        writing: Writing,
        inputs: &[usize],
        in_step: bool,
    ) -> Result<Option<Self>> {
        let tapes = &own.tapes;
        let tape_of = |head: usize| tapes.heads[head].tape;
        let is_free = writing == Writing::Freely;
        if tapes.operands.contains(&tapes.output) && !is_free {
            return Ok(None);
        }
        let is_used = |head: &usize| match tape_of(*head) {
            tape if tapes.operands.contains(&tape) => inputs.contains(head),
            _ => is_free || *head == output_head(own),
        };
        let mut read = tapes.usual_reads();
        read.retain(is_used);
        let used = (0..tapes.heads.len()).filter(is_used);
        let (readers, writers): (Vec<_>, Vec<_>) =
            used.partition(|head| inputs.contains(head) && tape_of(*head) != tapes.output);

        let clause = |head: usize, deed: &str| {
            let mark = if read.contains(&head) { "?" } else { "" };
            format!("{}{deed}{mark} ", tapes.heads[head].name)
        };
        // The way from where a head starts to the other end comes first.
        let steps = |&head: &usize| match tapes.heads[head].start {
            Head::Left => STEPS.map(|step| clause(head, step)),
            Head::Right => ["<", ">", ""].map(|step| clause(head, step)),
        };
        // An action has one clause from each of these.
        let mut choices = Vec::from_iter(readers.iter().map(|head| steps(head).to_vec()));
        if in_step {
            choices = vec![vec![choices.iter().map(|steps| &steps[0][..]).collect()]];
        }
        let mut names = vec!["halt".to_owned()];
        for &head in &writers {
            let deeds = writing.deeds(tapes.under(head));
            choices.push(deeds.iter().map(|deed| clause(head, deed)).collect());
            if tape_of(head) == tapes.output {
                let is_last = |it: &&String| it.starts_with('=') && (!is_free || it.ends_with('>'));
                let last = deeds.iter().filter(is_last);
                names.extend(last.map(|deed| clause(head, deed) + "halt"));
            }
        }
        let sizes = read.iter().map(|&head| tapes.under(head).cells().count());
        if product(choices.iter().map(Vec::len)) > MOST_ACTIONS
            || product(sizes) > MOST_OBSERVATIONS
        {
            return Ok(None);
        }
        let actions = choices.iter().fold(vec![String::new()], |before, clauses| {
            let longer = |it| clauses.iter().map(move |clause| format!("{it}{clause}"));
            before.iter().flat_map(longer).collect()
        });
        // To do nothing but read is of use only at the start.
        let opening = String::from_iter(readers.iter().chain(&writers).map(|&it| clause(it, "")));
        names.extend(actions.into_iter().filter(|name| *name != opening));
        names.push(opening);
        let names = Vec::from_iter(names.iter().map(|name| name.trim_end().to_owned()));

        let mut observations = Alphabet::new([START])?;
        for cells in tapes.combinations(&read)? {
            observations.push(&tapes.observation_name(&read, &cells))?;
        }
        let environment = Environment::declared(tapes.clone(), observations)?;
        Ok(Some(Self {
            opening: Some(names.len() - 1),
            readers,
            in_step,
            ..Self::new(environment, vec![writing], names)?
        }))
    }
}

impl Writing {
    /// What a head that writes on `tape` may do.
    fn deeds(self, tape: &Tape) -> Vec<String> {
        let write = |cell, step| format!("={}{step}", tape.name_of(cell));
        let onwards = match self {
            Self::Rightwards => ">",
            Self::Leftwards => "<",
            Self::Freely => {
                let writes = tape.cells().flat_map(|it| STEPS.map(|to| write(it, to)));
                return writes.chain(STEPS.map(String::from)).collect();
            }
        };
        let writes = (0..tape.names().count() as u8).map(|cell| write(cell, onwards));
        writes.chain([String::new()]).collect()
    }
}

fn product(sizes: impl Iterator<Item = usize>) -> usize {
    sizes.fold(1, usize::saturating_mul)
}

/// The first head of the output tape.
pub(super) fn output_head(environment: &Environment) -> usize {
    let tapes = &environment.tapes;
    let head = tapes.heads.iter().position(|it| it.tape == tapes.output);
    head.expect("every tape has a head")
}

/// The sets of heads on the input tapes that are worth trying: those that start at one end, if
/// they reach every operand, and all.
fn input_heads(environment: &Environment) -> Vec<Vec<usize>> {
    let tapes = &environment.tapes;
    let mut sets = Vec::new();
    for start in [Some(Head::Left), Some(Head::Right), None] {
        let is_in = |&head: &usize| {
            let head = &tapes.heads[head];
            tapes.operands.contains(&head.tape) && start.is_none_or(|start| head.start == start)
        };
        let set = Vec::from_iter((0..tapes.heads.len()).filter(is_in));
        let is_read = |&tape: &usize| set.iter().any(|&head| tapes.heads[head].tape == tape);
        if tapes.operands.iter().all(is_read) && !sets.contains(&set) {
            sets.push(set);
        }
    }
    sets
}
