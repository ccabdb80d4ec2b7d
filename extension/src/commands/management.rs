use lendtab_protocol::commands::{
    BrowserInfo, CrashWorker, Describe, Description, QueueInfo, SessionInfo, SessionTab,
};
use lendtab_protocol::wire::{PRODUCT_VERSION, PROTOCOL_VERSION};
use lendtab_protocol::{Handle, Result};
use serde::Deserialize;

use crate::chrome::bridge;
use crate::context::Running;
use crate::{clock, secrets, state};

impl Handle<Describe> for Running {
    async fn handle(&self, _: Describe) -> Result<Description> {
        let Brand { brand, version } = browser_brand().unwrap_or_default();
        let now = clock::now();
        Ok(state::read(|state| {
            let sessions =
                state.registry.sessions().filter(|it| it.is_visible_to(&self.scope)).map(|session| {
                    SessionInfo {
                        session_id: session.id.clone(),
                        browser_instance_id: state.instance_id.clone(),
                        agent_window_id: session.window,
                        created_at_ms: session.created_at_ms,
                        owner: session.owner.clone(),
                        agent: session.agent.clone(),
                        age_secs: now.saturating_sub(session.created_at_ms) / 1000,
                        idle_secs: state.activity.get(&session.id).map_or(0, |it| it.quiet_for(now).0 / 1000),
                        tabs: (state.registry.leases_of(&session.id))
                            .map(|lease| SessionTab {
                                tab_id: lease.tab,
                                borrowed: lease.home.is_some(),
                                note: state
                                    .feed
                                    .note_of(lease.tab)
                                    .map(|note| secrets::masked_words(&session.id, note)),
                                queue: QueueInfo {
                                    queued: state.queues.length(lease.tab),
                                    ..state.tabs.get(&lease.tab).map(|tab| tab.times).unwrap_or_default()
                                },
                                running: state
                                    .tabs
                                    .get(&lease.tab)
                                    .and_then(|tab| Some(tab.page?.rung(tab.live, false))),
                            })
                            .collect(),
                    }
                });
            let sessions: Vec<_> = sessions.collect();
            let browser = BrowserInfo {
                instance_id: state.instance_id.clone(),
                label: state.settings.label.clone(),
                browser_name: brand,
                browser_version: version,
                extension_version: PRODUCT_VERSION.into(),
                extension_protocol_version: PROTOCOL_VERSION,
                session_count: sessions.len(),
                connected_at_ms: state.connected_at_ms,
                #[cfg(target_arch = "wasm32")]
                worker_memory_bytes: core::arch::wasm32::memory_size(0) << 16,
                mode: if bridge::is_headless() { "headless" } else { "headed" }.into(),
                ..Default::default()
            };
            Description { browser, sessions }
        }))
    }
}

impl Handle<CrashWorker> for Running {
    async fn handle(&self, _: CrashWorker) -> Result<Description> {
        panic!("`bsk crash-worker` asked for it")
    }
}

#[derive(Default, Deserialize)]
struct Brand {
    brand: String,
    version: String,
}

/// The most specific of the browser's brands: every one of them also calls itself Chromium.
fn browser_brand() -> Option<Brand> {
    let path = ["navigator", "userAgentData", "brands"];
    let brands = path
        .iter()
        .try_fold(js_sys::global().into(), |owner, name| js_sys::Reflect::get(&owner, &(*name).into()));
    let json = js_sys::JSON::stringify(&brands.ok()?).ok()?.as_string()?;
    let brands = lendtab_core::json::parse::<Vec<Brand>>(&json).ok()?.into_iter();
    brands.filter(|it| !it.brand.contains("Brand")).min_by_key(|it| it.brand == "Chromium")
}
