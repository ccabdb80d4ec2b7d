//! The `memory` commands. The host keeps the flows; this side deals with sessions and files.

use std::path::Path;

use lendtab_host::Home;
use lendtab_host::memory::{Ask, ask, site_of};
use lendtab_protocol::commands::{
    Browsers, FlowForgotten, FlowSaved, Flows, FlowsExported, FlowsImported, MemoryExport, MemoryForget,
    MemoryImport, MemoryList, MemorySave, MemoryShow, SessionList,
};
use lendtab_protocol::flow::{Flow, FlowSummary, MAX_FLOWS, Provenance};
use lendtab_protocol::trace::Trace;
use lendtab_protocol::wire::PRODUCT_VERSION;
use lendtab_protocol::{Error, Reason, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::commands::export_file::{self, ExportFile};
use crate::commands::subcalls::Subcalls;
use crate::commands::traces;

#[derive(Serialize, Deserialize)]
struct SavedFlows {
    flows: Vec<Flow>,
}

impl ExportFile for SavedFlows {
    const KIND: &str = "lendtab-memory";
    const VERSION: u32 = 1;
    const WRITER: &str = "memory export";
    /// Room for a full site memory, indented and saved as UTF-16.
    const MAX_BYTES: u64 = 256 * 1024 * 1024;
}

/// Asks of the caller's own memory.
pub async fn memory<T: DeserializeOwned>(subcalls: &Subcalls, question: Ask) -> Result<T> {
    ask(&Home::from_env()?, subcalls.scope().tenant.as_deref(), question).await
}

pub async fn save(
    MemorySave { name, from, overwrite }: MemorySave,
    subcalls: &Subcalls,
) -> Result<FlowSaved> {
    let mut trace = traces::fetch_with(subcalls).await?;
    if let Some(gap) = traces::gap(&trace) {
        return Err(gap.with_hint("Do the steps again in a new session. If the journal could not be written, `bsk doctor` says what to mend first."));
    }
    if trace.steps.last().is_some_and(|step| step.imported) {
        return Err(Error::new(Reason::FlowUnproven, "the session's last step was imported, not done in it"));
    }
    if !trace.steps.is_empty() {
        traces::check_is_whole(&trace, from.unwrap_or(1) as usize)?;
    }
    from.into_iter().for_each(|from| start_at(&mut trace, from as usize));
    let summary = FlowSummary { name, provenance: provenance(subcalls).await?, ..Default::default() };
    memory(subcalls, Ask::Save { flow: Flow { summary, trace, targets: Vec::new() }.into(), overwrite }).await
}

/// Drops the steps before this one, and the pages that only they were on.
fn start_at(trace: &mut Trace, step: usize) {
    trace.steps.drain(..step.saturating_sub(1).min(trace.steps.len()));
    trace.steps.iter_mut().take(1).filter(|first| first.to.is_some()).for_each(|first| first.page.clear());
    if let Some(first) = trace.steps.first() {
        let begun_on = trace.page(&first.page).map(|page| page.url.clone());
        trace.entry.start_url = first.to.clone().or(begun_on).unwrap_or_default();
    }
    let Trace { pages, steps, .. } = trace;
    pages.retain(|page| {
        steps
            .iter()
            .any(|it| it.page == page.id || it.effect.as_ref().is_some_and(|it| it.navigated_to == page.id))
    });
}

/// A session that has stopped no longer says who ran it, or where.
async fn provenance(subcalls: &Subcalls) -> Result<Provenance> {
    let session = subcalls.session()?.to_owned();
    let mut provenance = Provenance { lendtab: PRODUCT_VERSION.into(), ..Default::default() };
    let sessions = subcalls.ask(SessionList {}).await.unwrap_or_default().0;
    if let Some(running) = sessions.into_iter().find(|it| it.session_id == session) {
        let browsers = subcalls.ask(Browsers {}).await.unwrap_or_default().0;
        let browser = browsers.into_iter().find(|it| it.instance_id == running.browser_instance_id);
        provenance.browser = browser.map(|it| format!("{} {}", it.browser_name, it.browser_version));
        provenance.agent = running.agent.or(running.owner);
    }
    subcalls.forget_notes(|_| true);
    Ok(Provenance { session, ..provenance })
}

pub async fn list(MemoryList { site }: MemoryList, subcalls: &Subcalls) -> Result<Flows> {
    let mut listed: Flows = memory(subcalls, Ask::List { thorough: true }).await?;
    if let Some(typed) = site {
        listed.flows.retain(|flow| flow.sites.iter().any(|site| is_meant(site, &typed)));
    }
    Ok(listed)
}

/// A URL means its origin, and a host means any scheme and, unless it names one, any port.
fn is_meant(site: &str, typed: &str) -> bool {
    if typed.contains("://") {
        return site_of(typed).is_some_and(|origin| origin == site);
    }
    let host = typed.split('/').next().unwrap_or_default().to_ascii_lowercase();
    let rest = site.split_once("://").and_then(|(_, authority)| authority.strip_prefix(&host));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

pub async fn show(MemoryShow { name }: MemoryShow, subcalls: &Subcalls) -> Result<Flow> {
    let mut flow: Flow = memory(subcalls, Ask::Get(name)).await?;
    traces::check(&flow.summary.name.to_string(), &mut flow.trace)?;
    Ok(flow)
}

pub async fn forget(MemoryForget { name }: MemoryForget, subcalls: &Subcalls) -> Result<FlowForgotten> {
    memory(subcalls, Ask::Forget(name)).await
}

pub async fn export(
    MemoryExport { name, out, overwrite }: MemoryExport,
    subcalls: &Subcalls,
) -> Result<FlowsExported> {
    let (exported, unreadable) = match name {
        Some(name) => (vec![name], Vec::new()),
        None => {
            let Flows { flows, unreadable } = list(MemoryList::default(), subcalls).await?;
            (flows.into_iter().map(|flow| flow.name).collect(), unreadable)
        }
    };
    if exported.is_empty() {
        return Err(Error::new(Reason::FlowNotFound, "there is no flow to export"));
    }
    let mut flows = Vec::new();
    for name in exported.iter().cloned() {
        flows.push(show(MemoryShow { name }, subcalls).await?);
    }
    let path = export_file::write(&SavedFlows { flows }, &out, overwrite)?;
    Ok(FlowsExported { path: path.display().to_string(), exported, unreadable })
}

pub async fn import(request: MemoryImport, subcalls: &Subcalls) -> Result<FlowsImported> {
    let MemoryImport { file, name, overwrite } = request;
    let SavedFlows { mut flows } = export_file::read(&file, subcalls.caller)?;
    let refuse = |count: usize, hint: String| {
        Err(Error::new(Reason::InvalidArgument, format!("{file} has {count} flows")).with_hint(hint))
    };
    match (&mut flows[..], name) {
        ([only], Some(name)) => only.summary.name = name,
        (all, Some(_)) => {
            return refuse(all.len(), "--name is for a file with one flow: export just that one.".into());
        }
        (all, None) if !(1..=MAX_FLOWS).contains(&all.len()) => {
            return refuse(all.len(), format!("Import from 1 to {MAX_FLOWS} flows."));
        }
        _ => {}
    }
    for flow in &mut flows {
        traces::check(&format!("flow {} of {file}", flow.summary.name), &mut flow.trace)?;
    }
    let file = Path::new(&file).file_name().unwrap_or_default().to_string_lossy().into_owned();
    memory(subcalls, Ask::Import { flows, file, overwrite }).await
}
