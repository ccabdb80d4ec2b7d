//! `session export` and `session import`: tabs, notes and trace. Nothing here can read a cookie.

use lendtab_host::memory::site_of;
use lendtab_protocol::commands::{
    ExportSession, ExportedSession, Navigate, ReopenedTab, SessionExport, SessionExported, SessionImport,
    SessionImported, SessionList, TabCreate, TabList, TabScope, TabSelect, UnopenedTab,
};
use lendtab_protocol::trace::Trace;
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Code, EffectState, Error, Reason, Result, TabId};
use serde::{Deserialize, Serialize};

use crate::commands::export_file::{self, ExportFile};
use crate::commands::subcalls::Subcalls;
use crate::commands::traces::{self, MASK};

const MAX_TABS: usize = 50;
const MAX_NOTES: usize = 50;
/// It becomes one line of a journal, which must be read back whole.
const MAX_TRACE_BYTES: usize = 16 * 1024 * 1024;

#[derive(Serialize, Deserialize)]
struct SavedSession {
    #[serde(default)]
    session: String,
    #[serde(default)]
    exported_at: String,
    tabs: Vec<SavedTab>,
    /// The latest, oldest first.
    #[serde(default)]
    notes: Vec<String>,
    trace: Trace,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedTab {
    url: String,
    title: String,
    current: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl ExportFile for SavedSession {
    const KIND: &str = "lendtab-session";
    const VERSION: u32 = 1;
    const WRITER: &str = "session export";
    /// Room for a full journal, indented and saved as UTF-16.
    const MAX_BYTES: u64 = 64 * 1024 * 1024;
}

pub async fn export(
    ExportSession { file: SessionExport { out, overwrite } }: ExportSession,
    subcalls: &Subcalls,
) -> Result<ExportedSession> {
    let session = subcalls.session()?.to_owned();
    let open = subcalls.ask(TabList { scope: TabScope::Agent }).await?.tabs;
    let trace = traces::fetch_with(subcalls).await?;
    let sessions = subcalls.ask(SessionList {}).await?.0;
    let noted: Vec<_> =
        sessions.into_iter().filter(|it| it.session_id == session).flat_map(|it| it.tabs).collect();
    let pages = open.into_iter().filter(|tab| site_of(&tab.url).is_some());
    let tabs: Vec<_> = pages
        .map(|tab| {
            let note = noted.iter().find(|it| it.tab_id == tab.tab_id).and_then(|it| it.note.clone());
            SavedTab { url: tab.url, title: tab.title, current: tab.current, note }
        })
        .collect();
    let (mut notes, of_steps) = (Vec::new(), trace.steps.iter().map(|step| step.note.clone()));
    for note in
        of_steps.chain(tabs.iter().map(|tab| tab.note.clone())).chain([subcalls.scope().note]).flatten()
    {
        notes.retain(|earlier| *earlier != note);
        notes.push(note);
        notes.drain(..notes.len().saturating_sub(MAX_NOTES));
    }
    let (tab_count, note_count, step_count) = (tabs.len(), notes.len(), trace.steps.len());
    let saved =
        SavedSession { session, exported_at: format!("{:.0}", jiff::Timestamp::now()), tabs, notes, trace };
    let path = export_file::write(&saved, &out, overwrite)?.display().to_string();
    Ok(ExportedSession {
        file: SessionExported { path, tab_count, note_count, step_count },
        incomplete: saved.trace.incomplete,
    })
}

pub async fn import(SessionImport { file }: SessionImport, subcalls: &Subcalls) -> Result<SessionImported> {
    let SavedSession { tabs, mut notes, mut trace, .. } = export_file::read(&file, subcalls.caller)?;
    traces::check(&file, &mut trace)?;
    if tabs.len() > MAX_TABS {
        let message = format!("{file} has {} tabs, and the limit is {MAX_TABS}", tabs.len());
        return Err(Error::new(Reason::InvalidArgument, message).with_hint("Remove some from its \"tabs\"."));
    }
    if serde_json::to_vec(&trace).is_ok_and(|json| json.len() > MAX_TRACE_BYTES) {
        let message = format!("the trace in {file} is over the limit of {MAX_TRACE_BYTES} bytes");
        return Err(Error::new(Reason::InvalidArgument, message).with_hint("Remove some of its \"steps\"."));
    }
    traces::gap(&trace).into_iter().for_each(|gap| subcalls.note(gap.message));
    let open = subcalls.ask(TabList { scope: TabScope::Agent }).await?.tabs;
    let mut blank = open.iter().find(|tab| !tab.borrowed && tab.url == "about:blank").map(|tab| tab.tab_id);
    trace.steps.iter_mut().for_each(|step| step.imported = true);
    traces::import(&trace, &subcalls.scope(), subcalls.context).await?;

    notes.drain(..notes.len().saturating_sub(MAX_NOTES));
    let mut report =
        SessionImported { session_notes: notes, step_count: trace.steps.len(), ..Default::default() };
    for saved in tabs {
        match reopen(&saved, &mut blank, subcalls).await {
            Ok((tab_id, url)) => report.tabs.push(ReopenedTab { tab_id, url, current: saved.current }),
            Err(error) if error.reason.code() == Code::UserAborted => {
                return Err(error.with_effect(EffectState::Committed).with_data("tabs", report.tabs));
            }
            Err(Error { reason, message, .. }) => {
                report.failed.push(UnopenedTab { url: saved.url, reason, message })
            }
        }
    }
    let current = report.tabs.iter().find(|tab| tab.current).or(report.tabs.last()).map(|tab| tab.tab_id);
    report.tabs.iter_mut().for_each(|tab| tab.current = Some(tab.tab_id) == current);
    if let Some(tab) = current {
        subcalls.ask(TabSelect { tab }).await.map_err(|error| error.with_effect(EffectState::Committed))?;
    }
    Ok(report)
}

/// By the commands that an agent would use, so that site rules apply. A blank tab is used first.
async fn reopen(saved: &SavedTab, blank: &mut Option<TabId>, subcalls: &Subcalls) -> Result<(TabId, String)> {
    site_of(&saved.url).ok_or_else(|| Error::new(Reason::InvalidUrl, "it is not an http or https URL"))?;
    let url = Some(without_masked_parts(&saved.url));
    let scope = Scope { tab_id: blank.take(), note: saved.note.clone(), ..subcalls.scope() };
    let Some(tab) = scope.tab_id else {
        return subcalls
            .ask_in(scope, TabCreate { url, ..Default::default() })
            .await
            .map(|it| (it.tab_id, it.url));
    };
    let loaded = subcalls.ask_in(scope, Navigate { url, ..Default::default() }).await;
    *blank = loaded.as_ref().is_err_and(|error| error.effect_state == Some(EffectState::None)).then_some(tab);
    loaded.map(|it| (it.tab_id, it.final_url))
}

/// A token that was masked on export is better left out than sent as dots.
fn without_masked_parts(url: &str) -> String {
    let (rest, fragment) = url.split_once('#').unwrap_or((url, ""));
    let (page, query) = rest.split_once('?').unwrap_or((rest, ""));
    let kept = |sign: &str, part: &str| {
        let pairs: Vec<_> = part.split('&').filter(|pair| !pair.is_empty() && !pair.contains(MASK)).collect();
        if pairs.is_empty() { String::new() } else { format!("{sign}{}", pairs.join("&")) }
    };
    if url.contains(MASK) { [page, &kept("?", query), &kept("#", fragment)].concat() } else { url.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_masked_is_left_out() {
        assert_eq!(without_masked_parts("http://a.test/?q=1&token=•••&p=2#•••"), "http://a.test/?q=1&p=2");
        assert_eq!(without_masked_parts("http://a.test/?&q#/x?y"), "http://a.test/?&q#/x?y");
    }
}
