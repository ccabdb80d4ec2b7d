//! Telling the client when a session first reaches a site, so that it can name the flows known there.

use lendtab_core::address::{is_web_page, origin};
use lendtab_protocol::commands::{TabBorrow, TabCreate};
use lendtab_protocol::{Request, Spec, Tool};
use serde_json::Value;

use crate::context::InSession;
use crate::state;

impl InSession {
    pub fn announce_arrival(&self, spec: &Spec, result: &Value) {
        let url = match spec.name {
            name if name == TabBorrow::SPEC.name => &result["terms"]["site"],
            name if name == TabCreate::SPEC.name => &result["url"],
            _ if spec.tool == Tool::Navigate => &result["final_url"],
            _ => &result["navigated_to"],
        };
        let is_open = |url: &&str| is_web_page(url) && self.site_barrier(url).is_none();
        let Some(site) = url.as_str().filter(is_open).map(origin) else { return };
        if state::read(|state| state.registry.session(&self.id).is_ok_and(|it| !it.sites.contains(&site))) {
            state::update_registry(|registry| {
                _ = registry.session_mut(&self.id).map(|session| session.sites.push(site.clone()));
            });
            self.call.notices.borrow_mut().arrived_at = Some(site);
        }
    }
}
