//! Keeping the sessions' mocks, getting their patterns to the right pages, and answering those pages.

use futures_util::future::join_all;
use lendtab_core::access::Access;
use lendtab_core::address::is_web_page;
use lendtab_core::mocks::{HeldRequest, Mocks, Verdict};
use lendtab_core::tab::loading::OpenRequest;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_protocol::{Result, TabId};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use super::offline::is_offline;
use crate::access::gate;
use crate::browser::events::answer_held_request;
use crate::browser::rules::{self, RuleGroup};
use crate::browser::tabs::frames;
use crate::page::probe;
use crate::runtime::clock::{self, within};
use crate::runtime::watch::{self, watched};
use crate::state::{keys, outbox, registry, tab_state};

/// A frame that is slower still gets the word, but is not waited for.
const FRAME_TIMEOUT_MS: u64 = 2000;

watched! {
    static MOCKS: Mocks;
}

pub fn read<T>(read: impl FnOnce(&Mocks) -> T) -> T {
    MOCKS.read(read)
}

/// For a change that leaves the bodies as they are.
pub(super) fn update<T>(change: impl FnOnce(&mut Mocks) -> T) -> T {
    let output = MOCKS.update(change);
    keys::MOCKS.save(read(|mocks| json!(mocks)));
    output
}

pub async fn restore() -> Result<()> {
    let mut mocks: Mocks = keys::MOCKS.load().await?.unwrap_or_default();
    mocks.bodies = keys::MOCK_BODIES.load().await?.unwrap_or_default();
    MOCKS.set(mocks);
    Ok(())
}

/// Adds or removes mocks of a session, for the documents that it has now and for those to come.
pub async fn change<T>(session: &str, edit: impl FnOnce(&mut Mocks) -> Result<T>) -> Result<T> {
    let output = update(edit)?;
    keys::MOCK_BODIES.save(read(|mocks| json!(mocks.bodies)));
    announce(session).await;
    Ok(output)
}

/// For a session that has ended.
pub fn forget(session: &str) {
    if read(|mocks| mocks.of(session).next().is_some()) {
        _ = update(|mocks| mocks.clear(session, None));
        keys::MOCK_BODIES.save(read(|mocks| json!(mocks.bodies)));
        drop(set_rules());
    }
}

/// Whether the tab is its session's own: not borrowed, and not opened by one that is.
pub fn is_own(tab: TabId) -> bool {
    registry::read(|registry| registry.lease(tab).is_some_and(|it| !it.is_borrowed() && it.terms.is_none()))
}

/// Whether a mock has answered in the tab since its lease began.
pub fn has_answered(tab: TabId) -> bool {
    read(|mocks| mocks.trails.contains_key(&tab))
}

/// The session whose mocks bind this tab.
pub(super) fn mocker(tab: TabId) -> Option<String> {
    let may_script = || gate::of_tab(tab, |gate| gate.permit(Access::Script, "").is_ok());
    registry::holder(tab).filter(|_| is_own(tab) && may_script())
}

fn own_tabs(session: &str) -> Vec<TabId> {
    registry::tabs_of(session).into_iter().filter(|&tab| is_own(tab)).collect()
}

fn set_rules() -> impl Future<Output = ()> + use<> {
    let rule = |session: &String| read(|mocks| mocks.rule(session, own_tabs(session)));
    let set =
        rules::set_group(RuleGroup::Mocks, registry::session_ids(|_| true).iter().filter_map(rule).collect());
    async {
        set.await.unwrap_or_else(|error| outbox::log(format!("marking the tabs that have mocks: {error}")))
    }
}

/// For when a lease begins, ends or gains terms. The rules hold once any later change to the browser's rules does.
pub fn follow_lease(tab: TabId) {
    if !registry::is_leased(tab) && has_answered(tab) {
        update(|mocks| mocks.trails.remove(&tab));
    }
    if !read(Mocks::is_empty) {
        drop(set_rules());
    }
}

async fn announce(session: &str) {
    set_rules().await;
    let tell_tab = async |tab| {
        let frames = frames::list(tab).await.unwrap_or_default();
        join_all(frames.iter().map(|frame| tell(tab, frame.frame_id, &frame.url))).await
    };
    within(FRAME_TIMEOUT_MS, join_all(own_tabs(session).into_iter().map(tell_tab))).await;
}

async fn tell(tab: TabId, frame: i32, url: &str) {
    let Some(session) = registry::holder(tab).filter(|_| is_own(tab)) else { return };
    // A frame with no address of its own has its page's origin.
    let url = if is_web_page(url) { url.into() } else { tab_state::url(tab).unwrap_or_default() };
    let patterns = read(|mocks| mocks.patterns(&session, &url));
    probe::tell(tab, frame, &session, &operations::SET_MOCKS.message(&patterns)).await;
}

/// Tells a new document, which may have come without the patterns: from a service worker, or as a popup's first.
pub fn on_new_document(tab: TabId, frame: i32, url: &str) {
    let has_mocks = |session: &String| read(|mocks| mocks.of(session).next().is_some());
    let Some(session) = registry::holder(tab).filter(has_mocks).filter(|_| is_own(tab)) else { return };
    if frame == TOP_FRAME && read(|mocks| mocks.awaits_site(&session)) {
        update(|mocks| mocks.arrive(&session, url));
        drop(set_rules());
    }
    let url = url.to_owned();
    spawn_local(async move {
        // Two injections at once would each find the page without hooks.
        watch::until(|| {
            tab_state::read(tab, |it| !it.awaiting_probe.contains(&frame)).unwrap_or(true).then_some(())
        })
        .await;
        tell(tab, frame, &url).await
    });
}

pub fn on_held_request(tab: TabId, ticket: u32, request: &HeldRequest) {
    let session = mocker(tab).filter(|_| !is_offline(tab) && gate::site_barrier(tab, &request.url).is_none());
    let answer = session.as_ref().and_then(|it| update(|mocks| mocks.answer(it, tab, request, clock::now())));
    let Some((session, (verdict, is_used_up))) = session.zip(answer) else {
        return answer_held_request(ticket, &json!(Verdict::default()).to_string());
    };
    answer_held_request(ticket, &json!(verdict).to_string());
    spawn_local(keep_open(tab, format!("mock {ticket}"), verdict.delay));
    if is_used_up {
        spawn_local(async move { announce(&session).await });
    }
}

/// The network is not idle while a mock delays its answer.
async fn keep_open(tab: TabId, id: String, delay_ms: u64) {
    let open = OpenRequest { kind: "xmlhttprequest".into(), started_at_ms: clock::now() };
    tab_state::update(tab, |tab| tab.loading.request_started(id.clone(), open));
    clock::sleep(delay_ms).await;
    tab_state::update(tab, |tab| tab.loading.request_ended(&id, clock::now()));
}
