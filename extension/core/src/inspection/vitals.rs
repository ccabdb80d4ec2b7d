//! The web vitals, from the browser's own entries. One that a hidden page cannot have is never given as zero.

use lendtab_protocol::commands::{PageSpeed, PageTimings, Rating, Vital, Vitals};
use serde::Deserialize;

/// A shift this soon after input is expected. The browser does not count an agent's input as such.
const AFTER_INPUT_MS: f64 = 500.0;
/// Shifts add up while they come this close, for this long.
const BURST_GAP_MS: f64 = 1000.0;
const BURST_MS: f64 = 5000.0;
const LONG_TASK_MS: f64 = 50.0;

/// Times run from the start of the navigation.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Entries {
    #[serde(flatten)]
    pub timings: PageTimings,
    /// Such as `img.hero`.
    pub largest_element: String,
    /// When the page was first hidden, if ever.
    pub hidden_from_ms: Option<f64>,
    pub shifts: Vec<Shift>,
    pub agent_input_ms: Vec<f64>,
    /// The durations of the person's first input, and of the slow ones since.
    pub interactions_ms: Vec<f64>,
    /// Start and duration.
    pub long_tasks_ms: Vec<(f64, f64)>,
    /// The browser has no such entries, so an empty list proves nothing.
    pub lacks_shifts: bool,
    pub lacks_long_tasks: bool,
}

#[derive(Debug, Default, Deserialize)]
pub struct Shift {
    pub at_ms: f64,
    pub score: f64,
    pub element: String,
}

impl Entries {
    pub fn speed(self) -> PageSpeed {
        let vitals = Vitals { lcp: self.lcp(), cls: self.cls(), inp: self.inp(), tbt: self.tbt() };
        PageSpeed { timings: self.timings, vitals }
    }

    pub fn loaded_hidden(&self) -> bool {
        self.was_hidden_before(self.timings.first_paint_ms)
    }

    fn was_hidden_before(&self, mark: Option<u64>) -> bool {
        self.hidden_from_ms.is_some_and(|hidden| mark.is_none_or(|mark| hidden < mark as f64))
    }

    fn lcp(&self) -> Vital {
        match self.timings.largest_paint_ms {
            mark if self.was_hidden_before(mark) => missing("the page loaded hidden"),
            Some(ms) => rated(ms as f64, [2500.0, 4000.0], self.largest_element.clone()),
            None => missing("nothing is painted yet"),
        }
    }

    fn cls(&self) -> Vital {
        if self.lacks_shifts {
            return missing("this browser reports no layout shifts");
        } else if self.timings.first_paint_ms.is_none() || self.loaded_hidden() {
            return Vital { value: None, rating: None, ..self.lcp() };
        }
        let follows_input = |it: &&Shift| {
            self.agent_input_ms.iter().any(|at| (0.0..=AFTER_INPUT_MS).contains(&(it.at_ms - at)))
        };
        let mut bursts: Vec<Vec<&Shift>> = Vec::new();
        for shift in self.shifts.iter().filter(|it| !follows_input(it)) {
            let goes_on = |burst: &&mut Vec<&Shift>| {
                shift.at_ms - burst[burst.len() - 1].at_ms < BURST_GAP_MS
                    && shift.at_ms - burst[0].at_ms < BURST_MS
            };
            match bursts.last_mut().filter(goes_on) {
                Some(burst) => burst.push(shift),
                None => bursts.push(vec![shift]),
            }
        }
        let score = |burst: &[&Shift]| burst.iter().fold(0.0, |sum, it| sum + it.score);
        let worst = bursts.into_iter().max_by(|a, b| score(a).total_cmp(&score(b))).unwrap_or_default();
        let moved =
            worst.iter().max_by(|a, b| a.score.total_cmp(&b.score)).filter(|it| !it.element.is_empty());
        let score = (score(&worst) * 1000.0).round() / 1000.0;
        let moved = moved.filter(|_| score > 0.0);
        let partial = self.hidden_from_ms.map(|_| "only while the page showed".to_owned());
        let details: Vec<_> =
            moved.map(|it| format!("{} moved most", it.element)).into_iter().chain(partial).collect();
        rated(score, [0.1, 0.25], details.join("; "))
    }

    fn inp(&self) -> Vital {
        let slowest = self.interactions_ms.iter().copied().max_by(f64::total_cmp);
        slowest.map_or_else(
            || missing("only a person's input counts"),
            |ms| rated(ms, [200.0, 500.0], String::new()),
        )
    }

    fn tbt(&self) -> Vital {
        if self.lacks_long_tasks {
            return missing("this browser reports no long tasks");
        }
        // From then on, the agent's own reads are among the long tasks.
        let until = self.timings.load_ms.map_or(f64::MAX, |ms| ms as f64);
        let tasks = self.long_tasks_ms.iter().filter(|(start, _)| *start <= until);
        let blocked = tasks.fold(0.0, |sum, (_, ms)| sum + (ms - LONG_TASK_MS).max(0.0));
        rated(blocked.round(), [200.0, 600.0], "until load".into())
    }
}

fn missing(why: &str) -> Vital {
    Vital { detail: why.into(), ..Default::default() }
}

/// By the published limits of "good" and of "needs improvement".
fn rated(value: f64, [good, fair]: [f64; 2], detail: String) -> Vital {
    let rating = match () {
        () if value <= good => Rating::Good,
        () if value <= fair => Rating::NeedsImprovement,
        () => Rating::Poor,
    };
    Vital { value: Some(value), rating: Some(rating), detail }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn painted() -> Entries {
        let timings =
            PageTimings { first_paint_ms: Some(90), largest_paint_ms: Some(3000), ..Default::default() };
        Entries { timings, ..Default::default() }
    }

    #[test]
    fn the_worst_burst_of_shifts_counts_but_not_one_that_the_agent_caused() {
        let shifts = [(100.0, 0.05, "h1"), (900.0, 0.1, "main"), (2000.0, 0.12, "p"), (9100.0, 0.9, "menu")]
            .map(|(at_ms, score, element)| Shift { at_ms, score, element: element.into() });
        let entries = Entries { shifts: shifts.into(), agent_input_ms: vec![9000.0], ..painted() };
        let rows = entries.speed().vitals.rows().map(|(_, text)| text);
        assert_eq!(rows[..2], ["3000ms needs improvement", "0.15 needs improvement (main moved most)"]);
    }

    #[test]
    fn what_the_browser_cannot_measure_is_not_zero() {
        let entries = Entries { lacks_shifts: true, lacks_long_tasks: true, ..painted() };
        let Vitals { lcp, cls, tbt, .. } = entries.speed().vitals;
        assert_eq!([lcp.value, cls.value, tbt.value], [Some(3000.0), None, None]);
    }

    #[test]
    fn a_page_that_loaded_hidden_has_no_good_marks_for_it() {
        let Vitals { lcp, cls, inp, .. } = Entries { hidden_from_ms: Some(0.0), ..painted() }.speed().vitals;
        assert_eq!([lcp.value, cls.value, inp.value], [None; 3]);
    }
}
