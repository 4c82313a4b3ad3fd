//! A transducer in words, for people to read.

use super::frame::{Cell, Side};
use super::rule::{Condition, Rule, Step, Test, Write};
use super::run::Transducer;
use crate::word::Symbol;

impl Transducer {
    /// How it reads its input and writes its answer, such as "one pass from the right".
    pub fn shape(&self) -> String {
        let frame = &self.frame;
        let passes = match self.is_one_pass() {
            true => "one pass",
            false => "a two-way head",
        };
        let mut text = format!("{passes} from the {}", frame.reads_from.name());
        if let Some(operands) = frame.operands {
            let sign = self.symbols.name(operands.sign);
            text += &format!(" over the columns of a {sign} b");
            if operands.repeats {
                text += ", with b in each";
            }
        }
        if frame.writes_from != frame.reads_from {
            text += &format!(", writing from the {}", frame.writes_from.name());
        }
        if let Some((side, zero)) = frame.trim {
            let zero = self.symbols.name(zero);
            text += &format!(", dropping {zero}s on the {}", side.name());
        }
        text
    }

    /// A symbol's name, a column such as `7+_`, or `<start>` and `<end>` for the two ends.
    pub(crate) fn cell_name(&self, cell: Cell) -> String {
        let frame = &self.frame;
        if cell >= frame.begin() {
            let is_left = (cell == frame.begin()) == (frame.reads_from == Side::Left);
            return if is_left { "<start>" } else { "<end>" }.to_owned();
        }
        let name = |symbol: Option<Symbol>| symbol.map_or("_", |it| self.symbols.name(it));
        let [a, b] = frame.symbols(cell).map(name);
        match frame.operands {
            Some(operands) => format!("{a}{}{b}", self.symbols.name(operands.sign)),
            None => a.to_owned(),
        }
    }

    /// Lists the members of `class` or, if that is shorter, those of `all` that it lacks.
    fn class_name(&self, class: &[Cell], all: &[Cell]) -> String {
        let list = |cells: &[Cell]| {
            let names = Vec::from_iter(cells.iter().map(|&cell| self.cell_name(cell)));
            match &names[..] {
                [name] => name.clone(),
                _ => format!("{{{}}}", names.join(" ")),
            }
        };
        let mut others = all.to_vec();
        others.retain(|cell| class.binary_search(cell).is_err());
        let is_within = others.len() + class.len() == all.len();
        match others.len() {
            0 if is_within && class.len() > 1 => "any".to_owned(),
            count if is_within && count + 2 < class.len() => format!("not {}", list(&others)),
            _ => list(class),
        }
    }

    fn condition_name(&self, condition: &Condition) -> String {
        let place = match self.frame.reads_from {
            Side::Left => condition.offset,
            Side::Right => -condition.offset,
        };
        let test = match &condition.test {
            Test::Same(true) => "the same".to_owned(),
            Test::Same(false) => "not the same".to_owned(),
            Test::In(class) => {
                let (begin, end) = (self.frame.begin(), self.frame.end());
                let unseen = if condition.offset < 0 { end } else { begin };
                let seen = |cell: &Cell| *cell != unseen;
                let class = Vec::from_iter(class.iter().copied().filter(seen));
                self.class_name(&class, &Vec::from_iter((0..=end).filter(seen)))
            }
        };
        format!("{place:+} is {test}")
    }

    /// A rule with no word of its next state, such as `y if +1 is <end> / i e`. A machine with
    /// a two-way head also has its move.
    pub(crate) fn rule_name(&self, rule: &Rule) -> String {
        let frame = &self.frame;
        let all = Vec::from_iter((0..frame.begin()).filter(|&cell| frame.can_show(cell)));
        let mut text = self.class_name(&rule.reads, &all);
        for (index, condition) in rule.context.iter().enumerate() {
            text += if index == 0 { " if " } else { " and " };
            text += &self.condition_name(condition);
        }
        let mut writes = Vec::from_iter(rule.action.writes.iter().map(|write| match *write {
            Write::Symbol(symbol) => self.symbols.name(symbol),
            Write::Copy(_) if frame.operands.is_none() => "copy",
            Write::Copy(operand) => ["copy-a", "copy-b"][operand],
            Write::Erase => "erase",
        }));
        frame.writes_from.orient(&mut writes);
        if writes.is_empty() {
            writes.push("ε");
        }
        let step = match (rule.action.step, frame.reads_from) {
            _ if self.is_one_pass() => "",
            (Step::Halt, _) => "",
            (Step::Forward, Side::Left) | (Step::Back, Side::Right) => " →",
            _ => " ←",
        };
        format!("{text} / {}{step}", writes.join(" "))
    }

    /// Its formula or, if it has none, a line for each rule.
    pub fn listing(&self) -> Vec<String> {
        if let Some(formula) = &self.formula {
            return formula.lines().map(str::to_owned).collect();
        }
        let line = |state: usize, rule: &Rule| {
            let (name, next) = (self.rule_name(rule), rule.action.next as usize);
            let then = match rule.action.step {
                Step::Halt => ", then halt".to_owned(),
                _ if next == state => String::new(),
                _ => format!(", then q{next}"),
            };
            match self.states.len() {
                1 => format!("{name}{then}"),
                _ => format!("q{state}: {name}{then}"),
            }
        };
        let states = self.states.iter().enumerate();
        let lines = states.flat_map(|(state, rules)| rules.iter().map(move |it| line(state, it)));
        lines.collect()
    }
}
