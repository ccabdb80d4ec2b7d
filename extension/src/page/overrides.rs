//! Putting a tab's [`Overrides`] in force, and undoing them when its lease or the extension ends.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use lendtab_core::address::is_web_page;
use lendtab_core::tab::emulation::{
    MediaGaps, Overrides, Resized, SHEETS_NAMED, may_copy_sheet, unread_sheet,
};
use lendtab_core::tab::operations;
use lendtab_protocol::{Result, TabId, WindowId};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use super::probe;
use crate::access::gate;
use crate::browser::rules::{self, RuleSlot};
use crate::browser::scripts;
use crate::browser::tabs::frames;
use crate::browser::windows::{self, WindowState};
use crate::runtime::clock::within;
use crate::runtime::watch::watched;
use crate::state::handles::OnTab;
use crate::state::{keys, pending_notices, registry};

const FORMAT_VERSION: u32 = 1;
/// A frame that is slower still gets the word, but is not waited for.
const FRAME_TIMEOUT_MS: u64 = 2000;
/// Enough for a few style sheets that import each other.
const GAPS_TIMEOUT_MS: u64 = 8000;
const MAX_SHEETS: usize = 100;

watched! {
    static OVERRIDES: BTreeMap<TabId, Overrides>;
}

pub fn of(tab: TabId) -> Overrides {
    OVERRIDES.read(|all| all.get(&tab).cloned().unwrap_or_default())
}

/// Changes a tab's overrides, for the documents that it has now and for those to come.
pub async fn change(tab: TabId, edit: impl FnOnce(&mut Overrides)) -> Result<()> {
    let before = of(tab);
    remember(tab, edit);
    let overrides = of(tab);
    let rule = overrides.rule(tab);
    let left_behind = before.resized.filter(|_| overrides.resized.is_none());
    rules::set(RuleSlot::Overrides(tab), rule).await?;
    if let Some(resized) = left_behind {
        restore_window(resized).await;
    }
    let frames = frames::list(tab).await.unwrap_or_default();
    within(FRAME_TIMEOUT_MS, join_all(frames.iter().map(|frame| tell_frame(tab, frame.frame_id)))).await;
    Ok(())
}

/// For a change of which the page and its requests need not hear.
pub fn remember(tab: TabId, edit: impl FnOnce(&mut Overrides)) {
    let mut overrides = of(tab);
    edit(&mut overrides);
    OVERRIDES.update(|all| match overrides == Overrides::default() {
        true => all.remove(&tab),
        false => all.insert(tab, overrides),
    });
    keys::OVERRIDES.save(OVERRIDES.read(|all| json!({ "version": FORMAT_VERSION, "tabs": all })));
}

/// Fetches the style sheets of other origins for a frame, so that their media queries can be emulated too.
pub async fn supply_sheets(id: TabId, frame: i32, urls: Vec<String>) {
    let session = registry::holder(id).unwrap_or_default();
    let Ok(tab) = OnTab::outside_call(&session, id) else { return };
    let frames = frames::list(id).await.unwrap_or_default();
    let own = frames.into_iter().find(|it| it.frame_id == frame && is_web_page(&it.url)).map(|it| it.url);
    let page_url = own.or(tab.url().ok()).unwrap_or_default();
    let fetched = urls.into_iter().enumerate().map(async |(index, url)| {
        let may_fetch = index < MAX_SHEETS && may_copy_sheet(&url, &page_url) && gate::may_fetch(&tab, &url);
        let text = if may_fetch { scripts::fetch_current_style_sheet(&url).await } else { None };
        (url, text)
    });
    let sheets = join_all(fetched).await;
    for (url, _) in sheets.iter().filter(|(_, text)| text.is_none()).take(SHEETS_NAMED) {
        pending_notices::withdraw(&session, &unread_sheet(url));
        pending_notices::note(&session, unread_sheet(url));
    }
    probe::tell(id, frame, &session, &operations::SUPPLY_SHEETS.message(&sheets)).await;
}

/// What of the tab's documents does not follow its media features, once all that can has.
pub async fn media_gaps(tab: &OnTab) -> Vec<String> {
    let frames = frames::list(tab.id()).await.unwrap_or_default();
    let ask = |frame| within(GAPS_TIMEOUT_MS, probe::call(tab, frame, operations::MEDIA_GAPS, &()));
    let answers = join_all(frames.iter().map(|it| ask(it.frame_id))).await;
    let silent = frames
        .iter()
        .zip(&answers)
        .filter(|(it, answer)| is_web_page(&it.url) && !matches!(answer, Some(Ok(_))));
    let silent = Some(silent.count()).filter(|&count| count > 0);
    let gaps = Vec::from_iter(answers.into_iter().flatten().flatten());
    // The result says it, so no note need.
    for url in gaps.iter().flat_map(|it| &it.unread_sheets) {
        pending_notices::withdraw(tab.session(), &unread_sheet(url));
    }
    let silent =
        silent.map(|count| format!("media queries in {count} of the tab's documents, which did not answer"));
    MediaGaps::lines(&gaps).into_iter().chain(silent).collect()
}

/// Tells a document's hooks, which also starts the flow of its console messages.
pub async fn tell_frame(tab: TabId, frame: i32) {
    if let Some(session) = registry::holder(tab) {
        probe::tell(tab, frame, &session, &operations::SET_OVERRIDES.message(&of(tab).for_hooks())).await;
    }
}

/// How the window was before any of its tabs had a viewport set.
pub fn size_before(window: WindowId) -> Option<Resized> {
    OVERRIDES.read(|all| all.values().filter_map(|it| it.resized).find(|it| it.window == window))
}

async fn restore_window(Resized { window, width, height, maximized }: Resized) {
    if size_before(window).is_none() {
        _ = match maximized {
            true => windows::set_state(window, WindowState::Maximized).await,
            false => windows::resize(window, width.into(), height.into()).await,
        };
    }
}

/// For a tab whose lease has ended.
pub fn undo(tab: TabId) {
    if OVERRIDES.read(|all| all.contains_key(&tab)) {
        spawn_local(async move { _ = change(tab, |overrides| *overrides = Overrides::default()).await });
    }
}

/// Takes up the overrides of an earlier worker, and undoes those whose leases are gone.
pub async fn resume() -> Result<()> {
    #[derive(Deserialize)]
    struct Stored {
        version: u32,
        tabs: BTreeMap<TabId, Overrides>,
    }
    let Some(stored) = keys::OVERRIDES.load::<Stored>().await?.filter(|it| it.version == FORMAT_VERSION)
    else {
        return Ok(());
    };
    let tabs: Vec<_> = stored.tabs.keys().copied().collect();
    OVERRIDES.set(stored.tabs);
    tabs.into_iter().filter(|&tab| !registry::is_leased(tab)).for_each(undo);
    Ok(())
}
