//! Filling a leased tab's console and network logs.

use lendtab_protocol::TabId;
use lendtab_protocol::commands::{Exchange, ExchangeKind};
use serde::Deserialize;

use crate::{clock, guard, overrides, state};

/// The part of a webRequest event that the network log keeps. Headers never come this far.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Traffic {
    method: String,
    url: String,
    status_line: String,
    content_type: String,
    error: String,
}

impl Traffic {
    pub fn record(self, tab: TabId, resource_type: &str, status: Option<u16>) {
        if guard::hides_report(tab, resource_type == "main_frame", &self.url) {
            return;
        }
        let exchange = Exchange {
            kind: if self.error.is_empty() { ExchangeKind::Response } else { ExchangeKind::Failure },
            method: self.method,
            url: self.url,
            status,
            status_text: self.status_line.splitn(3, ' ').nth(2).unwrap_or_default().into(),
            mime_type: self.content_type.split(';').next().unwrap_or_default().trim().into(),
            resource_type: resource_type.into(),
            error_text: self.error,
            timestamp: clock::now(),
            ..Default::default()
        };
        state::update_tab(tab, |tab| tab.logs.take_exchange(exchange));
    }
}

/// Takes what a frame's hooks have recorded.
pub fn on_batch(tab: TabId, json: &str) {
    let wants_bodies = overrides::of(tab).bodies;
    state::update_tab(tab, |tab| tab.logs.take_batch(json, wants_bodies, clock::now()));
}
