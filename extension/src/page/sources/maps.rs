//! Fetching the source maps of a tab's scripts.

use std::collections::BTreeSet;
use std::rc::Rc;

use futures_util::future::join_all;
use lendtab_core::access::{Barrier, Cause};
use lendtab_core::inspection::scripts::{Lookup, Maps, is_evaluated, is_hot_update};
use lendtab_core::inspection::source_map::{Reference, SourceMap, map_of_evaluated};
use lendtab_protocol::TabId;

use crate::access::gate;
use crate::browser::scripts::{ScriptFile, fetch_script_file};
use crate::state::tab_state;

const MAX_FILE_BYTES: usize = 32 << 20;
const MAX_SCRIPTS_AT_ONCE: usize = 30;
const CHANGED: &str = "the file has changed since the page loaded it; reload";

/// The maps for places that the page noted some time ago, and that must be right for the files as they are now.
pub async fn fetch(tab: TabId, scripts: impl Iterator<Item = &str>) -> Maps {
    gather(tab, scripts, async |url| look_up(tab, url, false).await).await
}

/// The maps as they were first found, which stay right for the running code when its files are edited.
pub async fn remembered(tab: TabId, scripts: impl Iterator<Item = &str>) -> Maps {
    let find = async |url: &str| {
        if let Some(known) = tab_state::read(tab, |tab| tab.scripts.lookup(url)).flatten() {
            return known;
        }
        let lookup = look_up(tab, url, true).await;
        tab_state::update(tab, |tab| tab.scripts.keep(url, lookup.clone()));
        lookup
    };
    gather(tab, scripts, find).await
}

async fn gather(tab: TabId, scripts: impl Iterator<Item = &str>, find: impl AsyncFn(&str) -> Lookup) -> Maps {
    let is_worth = |url| tab_state::read(tab, |tab| tab.scripts.is_worth_mapping(&tab.loading.url, url));
    let is_open =
        |url| matches!(gate::site_barrier(tab, url), None | Some(Barrier::AskFirst(_, Cause::Unlisted)));
    let urls: BTreeSet<_> = scripts.filter(|url| is_worth(url) == Some(true)).collect();
    let urls = urls.into_iter().filter(|url| is_open(url)).take(MAX_SCRIPTS_AT_ONCE);
    Maps(join_all(urls.map(async |url| (url.to_owned(), find(url).await))).await.into_iter().collect())
}

/// `is_running` if the place is in the code as it runs now, after any hot reload.
async fn look_up(tab: TabId, url: &str, is_running: bool) -> Lookup {
    if is_evaluated(url) {
        return Box::pin(look_in_bundles(tab, url, is_running)).await;
    }
    let script = fetch_script_file(url, MAX_FILE_BYTES).await;
    let script = script.map_err(|problem| format!("the script could not be read again ({problem})"))?;
    let Some(reference) = Reference::of(url, script.source_map_header.as_deref(), &script.text)? else {
        return Ok(None);
    };
    check_unchanged(tab, url, &script)?;
    let map = match reference {
        Reference::Inline(data) => SourceMap::inline(url, data)?,
        Reference::File(url) => {
            SourceMap::from_file(&url, &fetch_script_file(&url, MAX_FILE_BYTES).await?.text)?
        }
    };
    Ok(Some(Rc::new(map)))
}

async fn look_in_bundles(tab: TabId, module: &str, is_running: bool) -> Lookup {
    for url in tab_state::read(tab, |tab| tab.scripts.bundles(&tab.loading.url)).unwrap_or_default() {
        let bundle = fetch_script_file(&url, MAX_FILE_BYTES).await;
        let bundle = match bundle {
            // It may have replaced the module, so an older bundle's map will not do.
            Err(_) if is_hot_update(&url) => return Err(CHANGED.into()),
            Err(_) => continue,
            Ok(bundle) => bundle,
        };
        let Some(data) = map_of_evaluated(&bundle.text, module) else { continue };
        if is_hot_update(&url) && !is_running {
            return Err(CHANGED.into());
        }
        check_unchanged(tab, &url, &bundle)?;
        return SourceMap::inline(module, data).map(|map| Some(Rc::new(map)));
    }
    Err("the bundle has none for this module; use a devtool such as eval-source-map".into())
}

fn check_unchanged(tab: TabId, url: &str, script: &ScriptFile) -> Result<(), String> {
    let is_unchanged = tab_state::read(tab, |tab| tab.scripts.is_unchanged(url, script.version.as_deref()));
    if is_unchanged == Some(true) { Ok(()) } else { Err(CHANGED.into()) }
}
