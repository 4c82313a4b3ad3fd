//! Sessions that are still gathering their events, which may interleave and be out of order.

use rustc_hash::FxHashMap;

use super::time::{Clock, Doubt, Time};
use crate::error::{Result, error};
use crate::word::Symbol;

/// The events of one session, in order.
pub(crate) struct Session<T> {
    /// Empty if the log does not name it.
    pub(crate) name: String,
    /// The line of its first event.
    pub(crate) line: usize,
    pub(crate) events: Vec<T>,
}

struct Stamped {
    time: Time,
    event: Symbol,
    line: usize,
}

pub(super) struct Sessions<'a> {
    pub(super) clock: Clock<'a>,
    /// The number that orders events of equal times, by their line, if a column gives one.
    pub(super) ties: FxHashMap<usize, Time>,
    /// A pause of more seconds than this parts two sessions of one name.
    pub(super) gap: Option<f64>,
    /// Whether the rows were found to go back in time, and two events of a session had one time.
    pub(super) has_turned_ties: bool,
    open: FxHashMap<Box<str>, Vec<Stamped>>,
}

/// Whether nearly all of these steps from one time to the next go back.
fn go_back(steps: impl Iterator<Item = [Time; 2]>) -> Option<bool> {
    let (mut on, mut back) = (0_usize, 0);
    for [from, to] in steps {
        on += usize::from(from < to);
        back += usize::from(from > to);
    }
    (on + back > 0).then_some(back > 9 * on)
}

impl<'a> Sessions<'a> {
    pub(super) fn new(clock: Clock<'a>, gap: Option<f64>) -> Self {
        Self {
            clock,
            ties: FxHashMap::default(),
            gap,
            has_turned_ties: false,
            open: FxHashMap::default(),
        }
    }

    pub(super) fn add(&mut self, session: &str, time: Time, line: usize, event: Symbol) {
        let stamped = Stamped { time, event, line };
        match self.open.get_mut(session) {
            Some(events) => events.push(stamped),
            None => _ = self.open.insert(session.into(), vec![stamped]),
        }
    }

    fn is_pause(&self, earlier: Time, later: Time) -> bool {
        self.gap
            .is_some_and(|gap| self.clock.pause(earlier, later) > gap)
    }

    /// Where the dates could be read in several ways, takes the first, unless another would give
    /// other sessions.
    fn settle_dates(&mut self) -> Result<()> {
        let Some((first, others)) = self.clock.readings.split_first() else {
            return Ok(());
        };
        for events in self.open.values().filter(|_| !others.is_empty()) {
            let mut places = Vec::from_iter(events.iter().map(|event| event.time));
            places.sort_by_key(|place| place.under(first));
            let steps = |reading| {
                let times = places
                    .array_windows()
                    .map(move |pair| pair.map(|place| place.under(reading)));
                times.map(|[from, to]| (from.cmp(&to), self.is_pause(from, to)))
            };
            if let Some(other) = others
                .iter()
                .position(|other| !steps(first).eq(steps(other)))
            {
                return Err(self.clock.ambiguous(other + 1));
            }
        }
        for event in self.open.values_mut().flatten() {
            event.time = event.time.under(first);
        }
        self.clock.readings.clear();
        Ok(())
    }

    /// Fails if sorting would undo an order that may be right. In a file that is out of order in
    /// other places too, its order says nothing of a change of the clocks.
    fn check_order<'e>(&self, backward: impl Iterator<Item = [&'e Stamped; 2]>) -> Result<()> {
        let (mut balance, mut first) = (0_isize, None);
        for [earlier, later] in backward {
            let doubt = self.clock.doubt(earlier.time, later.time);
            balance = balance.saturating_add(if doubt.is_some() { 1 } else { -1 });
            first = first.or(doubt.map(|_| [earlier.line, later.line]));
            if doubt == Some(Doubt::NextPeriod) {
                (balance, first) = (1, Some([earlier.line, later.line]));
                break;
            }
        }
        let Some([line, other]) = first.filter(|_| balance > 0) else {
            return Ok(());
        };
        let error = error!(
            "this time is before that on line {other}: either the rows are out of order, or a \
             new day or year has begun, or the clocks were put back"
        );
        let help = "keep the file's order with --time none; or give each time its date and its \
                    offset from UTC";
        Err(error.on_line(line).with_help(help))
    }

    /// Hands over the sessions that have paused too long by `now` or, with no such time, all of
    /// them. Events of the same time keep the file's order, or its reverse if it is newest first.
    pub(super) fn close(
        &mut self,
        now: Option<Time>,
        mut take: impl FnMut(Session<Symbol>) -> Result<()>,
    ) -> Result<()> {
        self.settle_dates()?;
        let (clock, gap) = (&self.clock, self.gap.unwrap_or(f64::INFINITY));
        let is_over = |_: &_, events: &mut Vec<Stamped>| {
            let last = events[events.len() - 1].time;
            now.is_none_or(|now| clock.pause(last, clock.near(last, now)) > gap)
        };
        let mut over = Vec::from_iter(self.open.extract_if(is_over));
        over.sort_by_cached_key(|(_, events)| events[0].line);
        for (_, events) in over.iter_mut().filter(|_| clock.is_cyclic()) {
            for index in 1..events.len() {
                events[index].time = clock.near(events[index - 1].time, events[index].time);
            }
        }
        let steps = || over.iter().flat_map(|(_, events)| events.array_windows());
        let starts = over
            .array_windows()
            .map(|[(_, a), (_, b)]| [a[0].time, b[0].time]);
        let is_newest_first = now.is_none()
            && go_back(steps().map(|[a, b]| [a.time, b.time])).or_else(|| go_back(starts))
                == Some(true);
        let steps = steps().map(|[a, b]| if is_newest_first { [a, b] } else { [b, a] });
        self.check_order(steps.filter(|[later, earlier]| { later.time } < { earlier.time }))?;
        for (name, mut events) in over {
            let rank = |line: usize| if is_newest_first { !line } else { line };
            if self.ties.is_empty() {
                events.sort_by_key(|event| (event.time, rank(event.line)));
                self.has_turned_ties |= is_newest_first
                    && events
                        .array_windows()
                        .any(|[a, b]| a.time == b.time && a.line != b.line);
            } else {
                events.sort_by_cached_key(|event| {
                    (
                        event.time,
                        self.ties.get(&event.line).copied(),
                        rank(event.line),
                    )
                });
                events
                    .iter()
                    .for_each(|event| _ = self.ties.remove(&event.line));
            }
            for run in events.chunk_by(|a, b| !self.is_pause(a.time, b.time)) {
                let events = run.iter().map(|stamped| stamped.event).collect();
                take(Session {
                    name: name.to_string(),
                    line: run[0].line,
                    events,
                })?;
            }
        }
        Ok(())
    }
}
