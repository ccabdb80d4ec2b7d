//! Making a trace of a journal's entries.

use lendtab_protocol::DialogAnswer;
use lendtab_protocol::trace::{Op, Page, REDACTED, StepEffect, TRACE_VERSION, Trace, TraceStep};
use serde_json::{Value, json};

use super::entry::{assertions_around, read, step};
use super::variables::{self, MASK};

#[derive(Default)]
struct TraceBuilder {
    trace: Trace,
    /// Chrome's id for each of the flow's tabs.
    tabs: Vec<Value>,
    /// The tabs that an action was seen to open.
    opened: Vec<Value>,
    started_ms: u64,
}

pub fn to_trace(entries: &[Value]) -> Trace {
    let time = |entry: Option<&Value>| entry.and_then(|it| it["at_ms"].as_u64()).unwrap_or_default();
    let mut builder = TraceBuilder { started_ms: time(entries.first()), ..Default::default() };
    if entries.first().is_some_and(|first| first["command"] != "session start") {
        builder.trace.incomplete = Some("the start of the journal is gone".into());
    }
    let (imports, own): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry["command"] == "import");
    imports.into_iter().filter_map(|entry| read(&entry["trace"])).for_each(|trace| builder.import(trace));
    own.into_iter().for_each(|entry| builder.add(entry));

    let is_event = |entry: &&Value| entry["at_ms"].is_u64() && entry["command"] != "session stop";
    let mut trace = builder.trace;
    trace.version = TRACE_VERSION;
    trace.started_at = Some(timestamp(builder.started_ms));
    trace.recorded_at = timestamp(time(entries.iter().rfind(is_event)));
    if let Some(first) =
        trace.steps.iter().find(|it| !it.op.is_mocking()).filter(|_| trace.entry.start_url.is_empty())
    {
        let begins_here = !matches!(first.op, Op::Navigate | Op::TabCreate);
        let url =
            if begins_here { trace.page(&first.page).map(|it| it.url.clone()) } else { first.to.clone() };
        trace.entry.start_url = url.unwrap_or_default();
        if begins_here && trace.entry.start_url.contains(MASK) {
            trace
                .steps
                .insert(0, TraceStep { to: Some(trace.entry.start_url.clone()), ..Default::default() });
        }
    }
    for (step, id) in trace.steps.iter_mut().zip(1..) {
        step.id = id;
        mark_redacted(step);
    }
    variables::name(&mut trace);
    variables::find_quotes(&mut trace);
    trace
}

fn timestamp(ms: u64) -> String {
    jiff::Timestamp::from_millisecond(ms as i64).unwrap_or_default().to_string()
}

/// A value of which a part was masked is of no use as it is.
fn mark_redacted(step: &mut TraceStep) {
    let entered = json!([step.to, step.value, step.selection, step.contract, step.dialog_text]);
    step.redacted |= step.op != Op::RequestHelp && entered.to_string().contains(MASK);
    match step.op {
        Op::Fill | Op::Type | Op::Paste | Op::Replace | Op::MockAdd | Op::PageToolCall if step.redacted => {
            step.value = Some(REDACTED.into())
        }
        Op::Press if step.redacted && step.key.is_none() => step.key = Some(REDACTED.into()),
        _ => {}
    }
}

impl TraceBuilder {
    fn import(&mut self, earlier: Trace) {
        let first_tab = self.tabs.len();
        for mut step in earlier.steps.iter().cloned() {
            let mut moved = |id: &str| {
                earlier.page(id).map(|it| self.page(&json!(it.url), &json!(it.title))).unwrap_or_default()
            };
            step.page = moved(&step.page);
            step.effect = step.effect.map(|it| StepEffect { navigated_to: moved(&it.navigated_to) });
            (step.tab, step.at_ms) = (first_tab + step.tab.min(earlier.steps.len()), None);
            self.tabs.resize(self.tabs.len().max(step.tab + 1), Value::Null);
            self.trace.steps.push(step);
        }
        if first_tab == 0 && !earlier.steps.is_empty() {
            self.trace.entry = earlier.entry;
        }
        self.trace.purpose = self.trace.purpose.take().or(earlier.purpose);
        self.trace.incomplete = self.trace.incomplete.take().or(earlier.incomplete);
    }

    fn add(&mut self, entry: &Value) {
        let command = entry["command"].as_str().unwrap_or_default();
        let place = &entry["place"];
        let tab = self.tabs.iter().position(|tab| *tab == place["tab"]);
        match command {
            "gap" => self.trace.incomplete = read(&entry["why"]),
            "record" => self.trace.purpose = read(&entry["purpose"]).filter(|it: &String| !it.is_empty()),
            // These two tell what came of the person's last step in a tab.
            "arrival" => {
                if let Some(last) = self.trace.steps.iter().rposition(|step| Some(step.tab) == tab) {
                    let navigated_to = self.page(&place["url"], &Value::Null);
                    self.trace.steps[last].effect = Some(StepEffect { navigated_to });
                }
            }
            "dialog" => {
                if let Some(last) = self.trace.steps.iter_mut().rfind(|step| Some(step.tab) == tab) {
                    (last.dialog, last.dialog_text) = (DialogAnswer::Accept, read(&entry["dialog_text"]));
                }
            }
            "tab close" if tab.is_none() => {}
            _ => {
                if let Some(step) =
                    read(&json!(command.replace([' ', '-'], "_"))).and_then(|op| step(op, entry))
                {
                    self.add_step(step, entry);
                }
            }
        }
    }

    fn add_step(&mut self, mut step: TraceStep, entry: &Value) {
        let (place, result) = (&entry["place"], &entry["result"]);
        step.at_ms = entry["at_ms"].as_u64().map(|at| at.saturating_sub(self.started_ms));
        if step.op == Op::TabCreate {
            step.tab = self.tabs.len();
            self.tabs.push(result["tab_id"].clone());
        } else if step.op.is_mocking() {
            step.tab = self.trace.steps.last().map_or(0, |last| last.tab);
        } else if place.is_null() {
            return;
        } else {
            step.tab = self.tab(place);
            step.page = self.page(&place["url"], &entry["title"]);
        }
        self.opened.extend(entry["opened"].as_array().into_iter().flatten().cloned());
        if let Some(url) =
            [&result["navigated_to"], &result["final_url"]].into_iter().find(|it| it.is_string())
        {
            step.effect = Some(StepEffect { navigated_to: self.page(url, &Value::Null) });
        }
        if entry["by_person"] == true {
            self.drop_what_it_replaces(&step);
        }
        let (before, after) = assertions_around(&mut step, entry);
        self.trace.steps.extend(before.into_iter().chain([step]).chain(after));
    }

    /// A person clicks a field before they type in it, corrects themselves, and clicks twice for a double click.
    fn drop_what_it_replaces(&mut self, step: &TraceStep) {
        let steps = &mut self.trace.steps;
        let on_same = |other: &TraceStep| {
            other.tab == step.tab && other.target == step.target && other.effect.is_none()
        };
        if step.op == Op::Fill || step.options.contains_key("count") {
            let is_click = |last: &mut TraceStep| last.op == Op::Click && on_same(last);
            while steps.pop_if(is_click).is_some() {}
        }
        if matches!(step.op, Op::Fill | Op::Select) {
            let entering = steps
                .iter()
                .rev()
                .take_while(|it| matches!(it.op, Op::Fill | Op::Select) && it.effect.is_none());
            // What was chosen may have brought up the fields after it.
            let reach = if step.op == Op::Fill { usize::MAX } else { 1 };
            if let Some(back) = entering.take(reach).position(|it| it.op == step.op && on_same(it)) {
                steps.remove(steps.len() - 1 - back);
            }
        }
    }

    fn tab(&mut self, place: &Value) -> usize {
        if let Some(known) = self.tabs.iter().position(|tab| *tab == place["tab"]) {
            return known;
        }
        let tab = self.tabs.len();
        // No step opens a borrowed tab. One of the session's own on the same page stands in for it.
        if tab > 0 && place["popup"] != true && !self.opened.contains(&place["tab"]) {
            self.trace.steps.push(TraceStep {
                op: Op::TabCreate,
                tab,
                to: read(&place["url"]),
                ..Default::default()
            });
        }
        self.tabs.push(place["tab"].clone());
        tab
    }

    /// The id of the page at `url`.
    fn page(&mut self, url: &Value, title: &Value) -> String {
        let Some(url) = url.as_str().filter(|url| url.starts_with("http")) else { return String::new() };
        let pages = &mut self.trace.pages;
        let index = pages.iter().rposition(|page| page.url == url).unwrap_or_else(|| {
            pages.push(Page { id: format!("p{}", pages.len() + 1), url: url.into(), title: None });
            pages.len() - 1
        });
        let page = &mut pages[index];
        page.title = page.title.take().or(read(title).filter(|title: &String| !title.is_empty()));
        page.id.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn did(command: &str, name: &str, more: Value) -> Value {
        let mut entry =
            json!({ "command": command, "place": { "tab": 7, "url": "http://a.test/" }, "by_person": true });
        entry["target"] = json!({ "role": "textbox", "name": name });
        entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        entry
    }

    fn typed(name: &str, value: &str) -> Value {
        did("fill", name, json!({ "params": { "text": { "value": value } } }))
    }

    fn trace_of(entries: &[Value]) -> Trace {
        to_trace(&[&[json!({ "command": "session start" })], entries].concat())
    }

    #[test]
    fn a_persons_clicks_and_corrections_become_one_step_each() {
        let click = |name| did("click", name, json!({}));
        let double = did("click", "C", json!({ "params": { "count": 2 } }));
        let trace = trace_of(&[
            click("A"),
            typed("A", "x"),
            typed("B", "y"),
            click("A"),
            typed("A", "z"),
            click("C"),
            click("C"),
            double,
        ]);
        let steps: Vec<_> =
            trace.steps.iter().map(|it| (it.op, it.value.as_deref(), it.variable.as_deref())).collect();
        assert_eq!(
            steps,
            [(Op::Fill, Some("y"), Some("b")), (Op::Fill, Some("z"), Some("a")), (Op::Click, None, None)]
        );
        assert_eq!(
            (&*trace.entry.start_url, &trace.steps[2].options["count"]),
            ("http://a.test/", &json!(2))
        );
    }

    #[test]
    fn a_partly_masked_value_is_left_out_whole() {
        let step = &trace_of(&[typed("Note", "card •••")]).steps[0];
        assert_eq!((step.redacted, step.value.as_deref()), (true, Some(REDACTED)));
    }

    #[test]
    fn a_borrowed_tab_is_opened_and_a_popup_is_not() {
        let on = |tab, popup| {
            did("click", "A", json!({ "place": { "tab": tab, "url": "http://b.test/", "popup": popup } }))
        };
        let steps = trace_of(&[on(1, false), on(2, true), on(3, false)]).steps;
        let steps: Vec<_> = steps.iter().map(|it| (it.op, it.tab)).collect();
        assert_eq!(steps, [(Op::Click, 0), (Op::Click, 1), (Op::TabCreate, 2), (Op::Click, 2)]);
    }

    #[test]
    fn imported_steps_come_first_and_a_gap_is_told() {
        let earlier = trace_of(&[typed("A", "x")]);
        let trace = trace_of(&[typed("B", "y"), json!({ "command": "import", "trace": earlier })]);
        let steps: Vec<_> = trace.steps.iter().map(|it| (it.op, it.tab)).collect();
        assert_eq!((steps, trace.incomplete), (vec![(Op::Fill, 0), (Op::TabCreate, 1), (Op::Fill, 1)], None));
        assert!(to_trace(&[typed("A", "x")]).incomplete.is_some());
    }
}
