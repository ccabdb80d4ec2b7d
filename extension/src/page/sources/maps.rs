//! Fetching the source maps of a tab's scripts.

use std::collections::BTreeSet;
use std::rc::Rc;

use futures_util::future::join_all;
use lendtab_core::access::{Barrier, Cause};
use lendtab_core::inspection::scripts::{Lookup, Maps};
use lendtab_core::inspection::source_map::{Reference, SourceMap};
use lendtab_protocol::TabId;

use crate::access::gate;
use crate::browser::scripts::fetch_script_file;
use crate::state::tab_state;

const MAX_FILE_BYTES: usize = 32 << 20;
const MAX_SCRIPTS_AT_ONCE: usize = 30;

/// The maps as the server has them now.
pub async fn fetch(tab: TabId, scripts: impl Iterator<Item = &str>) -> Maps {
    gather(tab, scripts, async |url| look_up(tab, url).await).await
}

async fn gather(tab: TabId, scripts: impl Iterator<Item = &str>, find: impl AsyncFn(&str) -> Lookup) -> Maps {
    let is_worth = |url| tab_state::read(tab, |tab| tab.scripts.is_worth_mapping(&tab.loading.url, url));
    let is_open =
        |url| matches!(gate::site_barrier(tab, url), None | Some(Barrier::AskFirst(_, Cause::Unlisted)));
    let urls: BTreeSet<_> = scripts.filter(|url| is_worth(url) == Some(true)).collect();
    let urls = urls.into_iter().filter(|url| is_open(url)).take(MAX_SCRIPTS_AT_ONCE);
    Maps(join_all(urls.map(async |url| (url.to_owned(), find(url).await))).await.into_iter().collect())
}

async fn look_up(tab: TabId, url: &str) -> Lookup {
    let script = fetch_script_file(url, MAX_FILE_BYTES).await;
    let script = script.map_err(|problem| format!("the script could not be read again ({problem})"))?;
    let Some(reference) = Reference::of(url, script.source_map_header.as_deref(), &script.text)? else {
        return Ok(None);
    };
    if tab_state::read(tab, |tab| tab.scripts.is_unchanged(url, script.version.as_deref())) != Some(true) {
        return Err("the file has changed since the page loaded it; reload".into());
    }
    let map = match reference {
        Reference::Inline(data) => SourceMap::inline(url, data)?,
        Reference::File(url) => {
            SourceMap::from_file(&url, &fetch_script_file(&url, MAX_FILE_BYTES).await?.text)?
        }
    };
    Ok(Some(Rc::new(map)))
}
