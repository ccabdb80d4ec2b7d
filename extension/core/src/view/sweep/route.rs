//! Decides where to scroll next, when to wait, and when a list has ended.

use std::collections::BTreeSet;

use super::ledger::Ledger;
use super::look::{Look, Row};
use super::moves::{Calm, Move};
use super::readiness::{Doubt, Readiness};
use super::strips;
use crate::view::grids::rows::Band;
use crate::view::tree::portion::Total;

const MAX_ROWS: usize = 100_000;
/// For a list that grows each time its end comes near.
const MAX_FEED_ROWS: usize = 2000;
const MAX_BYTES: usize = 12_000_000;
/// Before anything that scrolls, whichever end it counts from.
const START: i32 = -(1 << 30);
/// A list that has grown this often is a feed.
pub(super) const FEED_GROWTHS: u32 = 3;
/// After this many stops at which waiting changed nothing, the page's timers are no longer waited for.
const PATIENT_STOPS: u32 = 12;
const SLOW_STOPS: u32 = 3;
/// How often it goes back for rows that turn out to have been placeholders.
const MAX_RETURNS: u32 = 3;
const MIN_STEP: i32 = 4;
/// How long rows have to arrive: if nothing says that any will, and if something does.
const BRIEF_WAIT_MS: u64 = 1200;
const LONG_WAIT_MS: u64 = 5000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    End,
    RowLimit(usize),
    SizeLimit,
    TimeLimit,
    /// It would not scroll further.
    Stuck,
    /// More was still on its way.
    Loading,
}

#[derive(Debug)]
pub struct Sweep {
    pub(super) ledger: Ledger,
    pub(super) readiness: Readiness,
    /// The last look that was taken into the ledger, or else the first.
    pub(super) last: Look,
    pub(super) ending: Ending,
    pub(super) gaps: u32,
    pub(super) growths: u32,
    /// It kept growing upwards, so its first rows were never reached.
    pub(super) lacks_start: bool,
    pub(super) went_across: bool,
    max_rows: Option<usize>,
    deadline_ms: u64,
    /// Until then it may look for the top. None once that is found.
    seeks_until_ms: Option<u64>,
    added_above: i32,
    strips: Vec<Look>,
    /// Where it last asked to go, and when.
    asked: ([Option<i32>; 2], u64),
    /// The first look at this stop, if it is being waited on.
    early: Option<Look>,
    /// The end has been reached and taken in.
    is_at_end: bool,
    /// How many rows it had when it last came to an end.
    ended_with: Option<usize>,
    /// It counts from its bottom, so every other place is negative.
    is_reversed: bool,
    idle_stops: u32,
    /// At how many stops in a row waiting has changed the rows.
    slow_stops: u32,
    returns: u32,
    max_step: i32,
}

impl Sweep {
    /// `first` is the list as it was found. The first move is [`Self::TO_START`].
    pub fn new(first: Look, max_rows: Option<usize>, now_ms: u64, deadline_ms: u64) -> Self {
        Self {
            ledger: Ledger::default(),
            readiness: Readiness::new(&first),
            last: first,
            ending: Ending::End,
            gaps: 0,
            growths: 0,
            lacks_start: false,
            went_across: false,
            max_rows,
            deadline_ms,
            seeks_until_ms: Some(now_ms + deadline_ms.saturating_sub(now_ms) / 3),
            added_above: 0,
            strips: Vec::new(),
            asked: (Self::TO_START, now_ms),
            early: None,
            is_at_end: false,
            ended_with: None,
            is_reversed: false,
            idle_stops: 0,
            slow_stops: 0,
            returns: 0,
            max_step: i32::MAX,
        }
    }

    pub const TO_START: [Option<i32>; 2] = [Some(START); 2];

    pub fn added_above(&self) -> i32 {
        self.added_above
    }

    /// The page draws late, so that a look is of no use before it has settled.
    pub fn is_slow(&self) -> bool {
        self.slow_stops >= SLOW_STOPS
    }

    /// Whether the top has been found, so that what is looked at now comes in order.
    pub fn has_begun(&self) -> bool {
        self.seeks_until_ms.is_none()
    }

    /// How many rows it has, and how many there seem to be.
    pub fn progress(&self) -> (usize, Option<usize>) {
        let total = match self.last.total {
            Some(Total::Stated(total) | Total::About(total)) => Some(total.max(self.ledger.body.len())),
            _ => None,
        };
        (self.ledger.body.len(), total)
    }

    pub fn next(&mut self, look: Look, calm: Calm, now_ms: u64) -> Move {
        let is_late = now_ms >= self.deadline_ms;
        if let Some(wait) = self.wait_for_rows(&look, calm, now_ms) {
            self.early.get_or_insert(look);
            return if is_late { self.end(Ending::TimeLimit) } else { wait };
        }
        let next = if self.has_begun() { None } else { self.seek_top(&look, now_ms) };
        let next = next.unwrap_or_else(|| self.take(look, calm, now_ms));
        match next {
            Move::Done => {}
            _ if is_late => return self.end(Ending::TimeLimit),
            Move::To(to) => (self.asked, self.early) = ((to, now_ms), None),
            Move::Settle | Move::Wait => {}
        }
        next
    }

    fn end(&mut self, ending: Ending) -> Move {
        self.ending = ending;
        Move::Done
    }

    fn wait_for_rows(&mut self, look: &Look, calm: Calm, now_ms: u64) -> Option<Move> {
        let mut has_changed = false;
        if let Some(early) = &self.early {
            has_changed = !early.body().map(|row| &row.cells).eq(look.body().map(|row| &row.cells));
            let is_same = |one: &Row, other: &Row| {
                if one.index.is_some() { one.index == other.index } else { one.place.0 == other.place.0 }
            };
            let pairs = early
                .body()
                .filter_map(|before| Some((before, look.body().find(|now| is_same(before, now))?)));
            self.readiness.learn(pairs.take(if has_changed { 500 } else { 0 }));
        }
        let doubt = self.readiness.doubt(look, &self.ledger);
        let is_hurried = self.idle_stops >= PATIENT_STOPS
            && doubt == Doubt::None
            && look.at[1] + look.view[1] < look.most[1];
        if calm == Calm::Fetching || (calm == Calm::Busy && !is_hurried) {
            return Some(Move::Settle);
        }
        let waited = now_ms.saturating_sub(self.asked.1);
        match doubt {
            Doubt::Strong if waited < LONG_WAIT_MS => return Some(Move::Wait),
            Doubt::Strong => self.readiness.gave_up(),
            Doubt::Fair if waited < BRIEF_WAIT_MS => return Some(Move::Wait),
            Doubt::Fair if !self.is_at_end => self.readiness.waited_in_vain(look),
            Doubt::Slight if calm == Calm::Settled && !has_changed => self.readiness.trust_cells(look),
            _ => {}
        }
        self.slow_stops = if has_changed || self.is_slow() { self.slow_stops + 1 } else { 0 };
        self.idle_stops = if has_changed { 0 } else { self.idle_stops + 1 };
        None
    }

    /// A chat loads older rows when its top is reached. None once there are no more.
    fn seek_top(&mut self, look: &Look, now_ms: u64) -> Option<Move> {
        let first = |look: &Look| look.body().find(|row| !row.is_blank()).map(|row| row.cells.clone());
        let added = look.most[1] - self.last.most[1];
        let has_grown = added > 0 && first(look) != first(&self.last);
        let was_at_top = self.last.at[1] == 0 && look.at[1] == 0 && self.added_above == 0;
        if self.seeks_until_ms.is_some_and(|until| now_ms >= until)
            || (has_grown && look.body().count() > self.max_rows.unwrap_or(MAX_FEED_ROWS))
        {
            self.lacks_start = has_grown || look.at[1] > 0;
        } else if has_grown || (look.at[1] > 0 && look.at[1] != self.last.at[1]) {
            let is_pushed_down = look.at[1] > 0 || look.room.is_none();
            self.added_above += if has_grown && is_pushed_down && look.at[1] >= 0 { added } else { 0 };
            self.last = look.clone();
            return Some(Move::To(Self::TO_START));
        } else if !was_at_top
            && !matches!(look.total, Some(Total::Stated(_)))
            && now_ms < self.asked.1 + BRIEF_WAIT_MS
        {
            return Some(Move::Wait);
        }
        (self.seeks_until_ms, self.is_reversed) = (None, look.at[1] < 0);
        self.last = Look { rows: Vec::new(), ..look.clone() };
        None
    }

    fn take(&mut self, look: Look, calm: Calm, now_ms: u64) -> Move {
        if self.is_at_end {
            return self.await_more(&look, calm, now_ms);
        }
        if let Some(left) = self.next_strip(&look) {
            self.strips.push(look);
            self.went_across = true;
            return Move::To([Some(left), None]);
        }
        self.strips.push(look);
        let look = strips::join(std::mem::take(&mut self.strips));
        let step = (look.at[1] - self.last.at[1]).min(self.max_step) / 2;
        // A list that has changed its height may have moved its rows.
        let needs_proof = look.most[1] != self.last.most[1] && step > look.view[1] / 16;
        if self.ledger.meets(&look, needs_proof) {
            self.max_step = self.max_step.saturating_add(self.max_step / 4);
        } else if step >= MIN_STEP {
            self.max_step = step;
            return self.go_down(self.last.at[1] + step);
        } else {
            (self.gaps, self.max_step) = (self.gaps + 1, i32::MAX);
        }
        let is_fixed = matches!(look.total, Some(Total::Stated(_))) && look.total == self.last.total;
        self.growths += u32::from(!is_fixed && look.most[1] > self.last.most[1] + look.view[1] / 8);
        let pairs = look.run().into_iter().filter_map(|row| Some((self.ledger.earlier(row)?, row)));
        let must_return = self.readiness.learn(pairs) && self.returns < MAX_RETURNS;
        let is_stuck = self.asked.0[1] != Some(self.last.at[1])
            && look.at[1] == self.last.at[1]
            && look.most == self.last.most;
        let is_stuck = is_stuck && !self.last.rows.is_empty() && self.asked.0 != Self::TO_START;
        self.ledger.add(&look, |row| self.readiness.is_placeholder(row));
        self.last = look;
        let was_passed =
            |(row, at): &&(Row, i32)| *at < self.last.at[1] && self.readiness.is_placeholder(row);
        if let Some(&(_, at)) = must_return.then(|| self.ledger.body.iter().find(was_passed)).flatten() {
            (self.returns, self.idle_stops) = (self.returns + 1, 0);
            return self.go_down(at);
        }
        self.go_on(is_stuck, now_ms)
    }

    /// Where to look for the columns that this stop still lacks.
    fn next_strip(&self, look: &Look) -> Option<i32> {
        let (left, first) = (look.at[0], self.strips.first().unwrap_or(look));
        let has_moved = self.strips.last().is_none_or(|before| before.at[0] < left);
        let right_end = if first.at[0] < 0 { 0 } else { look.most[0] };
        let keys = self.strips.iter().chain([look]).flat_map(|it| it.body().flat_map(|row| &row.cells));
        let count = keys.map(|cell| cell.0).collect::<BTreeSet<_>>().len();
        if !look.is_placed && look.stated_columns.is_some_and(|stated| count >= stated) {
            return None;
        }
        // The last column goes no further than the middle, as pinned ones may take up much of the view.
        let half = (look.view[0] / 2).max(MIN_STEP);
        (first.lacks_columns && has_moved && left < right_end).then(|| left + half.max(look.last_edge - half))
    }

    fn go_on(&mut self, is_stuck: bool, now_ms: u64) -> Move {
        let limit =
            self.max_rows.unwrap_or(if self.growths >= FEED_GROWTHS { MAX_FEED_ROWS } else { MAX_ROWS });
        let (count, look) = (self.ledger.body.len(), &self.last);
        if count > limit {
            return self.end(Ending::RowLimit(limit));
        } else if self.ledger.bytes > MAX_BYTES {
            return self.end(Ending::SizeLimit);
        }
        let (run, top, height) = (look.run(), look.at[1], look.view[1]);
        let end = run.last().map(|row| row.place.1).filter(|&end| end != 0);
        let is_bottom = top >= self.bottom(look) - 1;
        let ends_in_view = self.ended_with != Some(count)
            && self.unmet_total().is_none()
            && end.is_some_and(|end| end < top + height && look.room.is_none_or(|room| room.1 <= end + 2));
        if is_stuck && top < self.bottom(look) - height / 2 {
            return self.end(Ending::Stuck);
        } else if is_bottom || is_stuck || ends_in_view {
            let is_whole = matches!(look.total, Some(Total::Stated(_)))
                && self.unmet_total().is_none()
                && self.growths == 0;
            if is_whole || self.ended_with.replace(count) == Some(count) {
                return self.end(Ending::End);
            }
            (self.is_at_end, self.asked.1) = (true, now_ms);
            return Move::Wait;
        }
        // As far as leaves two rows to know the place by, but past no row that may load only when it is near.
        let suspect =
            run.iter().enumerate().filter(|(_, row)| row.place.1 > top + height).find(|&(at, row)| {
                let is_apart = at > 0 && row.place.0 - run[at - 1].place.1 > height / 2;
                is_apart || self.readiness.is_suspect(row, run.get(at + 1).copied())
            });
        let next = suspect.map_or(run.len(), |(at, _)| at).saturating_sub(2);
        let reach = run.get(next).filter(|_| end.is_some()).map_or(height * 3 / 4, |row| row.place.0 - top);
        self.go_down(top + reach.max(height / 2).min(self.max_step).max(MIN_STEP))
    }

    /// A feed loads more when the end of its rows shows, or else at the very bottom.
    fn await_more(&mut self, look: &Look, calm: Calm, now_ms: u64) -> Move {
        let last_row = |look: &Look| look.run().last().map(|row| (row.index, row.place.1));
        if look.most[1] > self.last.most[1] + 2 || last_row(look) > last_row(&self.last) {
            self.is_at_end = false;
            return self.go_down(self.last.at[1]);
        }
        let patience = if self.growths > 0 { 2 * BRIEF_WAIT_MS } else { BRIEF_WAIT_MS };
        if now_ms < self.asked.1 + patience {
            Move::Wait
        } else if look.at[1] < self.bottom(look) - 1 && self.asked.0[1] != Some(-START) {
            Move::To([None, Some(-START)])
        } else {
            self.end(if look.is_busy || calm == Calm::Stalled { Ending::Loading } else { Ending::End })
        }
    }

    fn bottom(&self, look: &Look) -> i32 {
        if self.is_reversed { 0 } else { look.most[1] }
    }

    /// How many rows the list says that it has, if that is more than have been found.
    pub(super) fn unmet_total(&self) -> Option<usize> {
        let fixed = self.ledger.fixed.iter().filter(|row| row.band != Band::Header).count();
        let Some(Total::Stated(total)) = self.last.total else { return None };
        (total > self.ledger.body.len() + fixed).then_some(total)
    }

    fn go_down(&self, top: i32) -> Move {
        Move::To([self.went_across.then_some(START), Some(top)])
    }
}
