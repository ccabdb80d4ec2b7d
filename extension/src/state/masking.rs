//! What hides a session's secrets.

use std::collections::BTreeMap;

use lendtab_core::secrets::{KnownSecrets, Masker};
use lendtab_core::session::registry::Lease;
use lendtab_protocol::TabId;
use lendtab_protocol::policy::Shows;

use super::{registry, tab_state};
use crate::runtime::watch::watched;

watched! {
    /// The secrets of open tabs whose lease has ended.
    static FORMER: BTreeMap<TabId, KnownSecrets>;
}

pub fn masker(session: &str, shows: Shows) -> Masker {
    registry::read(|registry| {
        tab_state::read_all(|tabs| {
            let secrets = || registry.leases_of(session).filter_map(|it| Some(&tabs.get(&it.tab)?.secrets));
            let session = registry.session(session).ok();
            // In a page's own text a cookie's value is more often a name or a place than a token.
            let stored = secrets().filter(|_| shows == Shows::ScriptData).map(|it| &it.stored);
            let known =
                secrets().map(|it| &it.fields).chain(session.map(|it| &it.filled_secrets)).chain(stored);
            let in_page = matches!(shows, Shows::Text | Shows::Markup | Shows::Picture);
            match session {
                Some(session) => Masker::with_exemptions(known, &session.ordinary_text, in_page),
                None => Masker::new(known),
            }
        })
    })
}

/// An agent's own words, as they may be shown or kept.
pub fn masked_words(session: &str, words: &str) -> String {
    masker(session, Shows::Bookkeeping).text(words).into()
}

/// Keeps what a tab's title and address may go on showing after its lease.
pub fn outlast_lease(lease: &Lease, fields: &KnownSecrets) {
    FORMER.update(|former| {
        let known = former.entry(lease.tab).or_default();
        known.add_all(fields);
        _ = registry::session(&lease.session, |session| known.add_all(&session.filled_secrets));
    });
}

/// The title or address of any tab, without the secrets of its earlier leases.
pub fn without_former(tab: TabId, text: &str) -> String {
    FORMER.read(|former| Masker::new(former.get(&tab)).text(text).into())
}

pub fn forget_tab(tab: TabId) {
    FORMER.update(|former| former.remove(&tab));
}
