//! Saving, importing and evicting flows, and counting their replays.

use std::collections::BTreeSet;

use lendtab_protocol::commands::{FlowSaved, FlowsImported};
use lendtab_protocol::flow::{
    Flow, FlowName, FlowSummary, Import, LastReplay, MAX_FLOW_BYTES, MAX_FLOWS, TargetRecord,
};
use lendtab_protocol::text::shorten;
use lendtab_protocol::trace::{TRACE_VERSION, Trace};
use lendtab_protocol::{EffectState, Error, Reason, Result};

use super::request::Tally;
use super::store::LockedStore;

const MAX_SITES: usize = 8;

pub fn save(locked: &LockedStore, mut flow: Flow, overwrite: bool) -> Result<FlowSaved> {
    flow.summary.provenance.saved_at = now();
    prepare(&mut flow)?;
    let (name, mut others) = (&flow.summary.name, locked.store.names()?);
    if others.contains(name) && !overwrite {
        return Err(Error::new(Reason::FlowExists, format!("there is a flow named {name} already")));
    }
    locked.put(&flow)?;
    others.retain(|other| other != name);
    let excess = (others.len() + 1).saturating_sub(MAX_FLOWS);
    let retired = least_recently_used(locked, others, excess);
    retired.iter().try_for_each(|name| locked.remove(name))?;
    let variables: BTreeSet<_> = flow.trace.steps.into_iter().filter_map(|step| step.variable).collect();
    Ok(FlowSaved { flow: flow.summary, variables: variables.into_iter().collect(), retired })
}

/// Never one that cannot be read, as it may be a newer release's.
fn least_recently_used(locked: &LockedStore, names: Vec<FlowName>, count: usize) -> Vec<FlowName> {
    if count == 0 {
        return Vec::new();
    }
    let mut readable: Vec<_> = names.iter().filter_map(|name| locked.store.summary(name).ok()).collect();
    readable.sort_by(|one, other| one.last_used().cmp(other.last_used()));
    readable.into_iter().take(count).map(|summary| summary.name).collect()
}

/// Checks every flow before it writes any. Unlike a save, it removes nothing to make room.
pub fn import(locked: &LockedStore, flows: Vec<Flow>, file: &str, overwrite: bool) -> Result<FlowsImported> {
    let (present, mut seen) = (locked.store.names()?, BTreeSet::new());
    let (mut report, mut to_write) = (FlowsImported::default(), Vec::new());
    for mut flow in flows {
        let name = flow.summary.name.clone();
        if !seen.insert(name.clone()) {
            return Err(Error::new(Reason::InvalidArgument, format!("{file} has two flows named {name}"))
                .with_hint("Rename one of them in the file."));
        }
        flow.summary.imported = Some(Import { at: now(), file: shorten(file, 200) });
        prepare(&mut flow)?;
        if !present.contains(&name) {
            report.imported.push(name);
        } else if locked.store.flow(&name).is_ok_and(|here| here.trace == flow.trace) {
            report.unchanged.push(name);
            continue;
        } else {
            report.replaced.push(name);
        }
        to_write.push(flow);
    }
    if !report.replaced.is_empty() && !overwrite {
        let names: Vec<_> = report.replaced.iter().map(FlowName::to_string).collect();
        let message = format!("nothing was imported, as it would replace {}", names.join(", "));
        return Err(Error::new(Reason::FlowExists, message).with_data("names", names));
    }
    let total = present.len() + report.imported.len();
    if total > MAX_FLOWS {
        let message =
            format!("nothing was imported: that would make {total} flows, and the limit is {MAX_FLOWS}");
        return Err(Error::new(Reason::InvalidArgument, message)
            .with_hint("Make room with `bsk memory forget NAME`, or export fewer flows."));
    }
    for (done, flow) in to_write.iter().enumerate() {
        locked.put(flow).map_err(|error| match done {
            0 => error,
            _ => {
                let message =
                    format!("only {done} of {} flows were imported: {}", to_write.len(), error.message);
                Error { message, ..error }.with_effect(EffectState::Committed)
            }
        })?;
    }
    Ok(report)
}

pub fn count(
    locked: &LockedStore,
    Tally { name, mut trace, failed_step, targets }: Tally,
) -> Result<FlowSummary> {
    let mut flow = locked.store.flow(&name)?;
    super::store::number_steps(&mut trace);
    if flow.trace != trace {
        return Err(Error::new(Reason::FlowNotFound, format!("{name} was replaced during the replay")));
    }
    let summary = &mut flow.summary;
    let tally = if failed_step.is_some() { &mut summary.failures } else { &mut summary.successes };
    *tally = tally.saturating_add(1);
    summary.last_replay = Some(LastReplay { at: now(), failed_step });
    for (step, was_found) in targets {
        flow.targets.iter_mut().filter(|it| it.step == step).for_each(|it| it.count(was_found));
    }
    locked.put(&flow).map(|()| flow.summary)
}

/// Refuses what is no flow, and works out afresh whatever follows from its trace.
fn prepare(flow: &mut Flow) -> Result<()> {
    let Flow { summary, targets, trace } = flow;
    let name = summary.name.clone();
    if trace.version > TRACE_VERSION {
        let message = format!("{name} has a trace of version {}, newer than {TRACE_VERSION}", trace.version);
        return Err(
            Error::new(Reason::InvalidArgument, message).with_hint("Update bsk, then run `bsk install`.")
        );
    }
    if !trace.ends_in_passed_assertion() {
        let ending = match trace.steps.last() {
            None => "it has no steps".into(),
            Some(step) if step.passed == Some(false) => "its last assertion failed".into(),
            Some(step) => format!("its last step is {step}"),
        };
        let message = format!("{name} does not end in a passed assertion: {ending}");
        return Err(Error::new(Reason::FlowUnproven, message));
    }
    super::store::number_steps(trace);
    summary.step_count = trace.steps.len();
    summary.sites.clear();
    for site in urls(trace).filter_map(site_of) {
        if !summary.sites.contains(&site) && summary.sites.len() < MAX_SITES {
            summary.sites.push(site);
        }
    }
    let known =
        |step| targets.iter().find(|it| it.step == step && (0.0..=1.0).contains(&it.confidence)).cloned();
    let aimed = trace.steps.iter().filter(|step| step.target.is_some());
    *targets = aimed.map(|step| known(step.id).unwrap_or(TargetRecord::untried(step.id))).collect();
    let bytes = serde_json::to_vec(flow).map_or(usize::MAX, |json| json.len());
    if bytes > MAX_FLOW_BYTES {
        let message = format!("{name} has {bytes} bytes, and the limit for a flow is {MAX_FLOW_BYTES}");
        return Err(Error::new(Reason::InvalidArgument, message).with_hint(
            "Keep fewer steps with `bsk memory save NAME --from STEP`, or keep it as a trace file.",
        ));
    }
    Ok(())
}

/// Where the flow goes. The page that a `navigate` leaves behind is no part of it.
fn urls(trace: &Trace) -> impl Iterator<Item = &str> {
    let url_of = |page: &str| trace.page(page).map(|page| &page.url);
    let of_steps = trace.steps.iter().flat_map(move |step| {
        [
            step.to.as_ref().or(url_of(&step.page)),
            step.effect.as_ref().and_then(|it| url_of(&it.navigated_to)),
        ]
    });
    [&trace.entry.start_url].into_iter().chain(of_steps.flatten()).map(String::as_str)
}

/// The origin of a web page's URL.
pub fn site_of(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://").filter(|(scheme, _)| ["http", "https"].contains(scheme))?;
    let host = rest.split(['/', '\\', '?', '#']).next()?.rsplit('@').next()?;
    let is_plain = host.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:[]".contains(c));
    (is_plain && (1..=260).contains(&host.len())).then(|| format!("{scheme}://{}", host.to_ascii_lowercase()))
}

fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
