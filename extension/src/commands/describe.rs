use lendtab_core::session::registry::{Lease, Registry, Session};
use lendtab_protocol::commands::{BrowserInfo, Describe, Description, QueueInfo, SessionInfo, SessionTab};
use lendtab_protocol::wire::{PRODUCT_VERSION, PROTOCOL_VERSION};
use lendtab_protocol::{Handle, Result};

use crate::browser::capabilities;
use crate::runtime::clock;
use crate::state::call::CallContext;
use crate::state::{activity, connection, masking, registry, tab_queue, tab_state};
use crate::user::{feed, settings};

impl Handle<Describe> for CallContext {
    async fn handle(&self, _: Describe) -> Result<Description> {
        let sessions: Vec<_> = registry::read(|registry| {
            let visible = registry.sessions().filter(|it| it.is_visible_to(&self.scope));
            visible.map(|session| session_info(registry, session)).collect()
        });
        let brand = capabilities::brand().await.unwrap_or_default();
        let browser = BrowserInfo {
            instance_id: connection::instance_id(),
            label: settings::read(|settings| settings.label.clone()),
            browser_name: brand.name,
            browser_version: brand.version,
            extension_version: PRODUCT_VERSION.into(),
            extension_protocol_version: PROTOCOL_VERSION,
            session_count: sessions.len(),
            connected_at_ms: connection::connected_at_ms(),
            #[cfg(target_arch = "wasm32")]
            worker_memory_bytes: core::arch::wasm32::memory_size(0) << 16,
            mode: if capabilities::is_headless() { "headless" } else { "headed" }.into(),
            ..Default::default()
        };
        Ok(Description { browser, sessions })
    }
}

fn session_info(registry: &Registry, session: &Session) -> SessionInfo {
    SessionInfo {
        session_id: session.id.clone(),
        browser_instance_id: connection::instance_id(),
        agent_window_id: session.window,
        created_at_ms: session.created_at_ms,
        owner: session.owner.clone(),
        agent: session.agent.clone(),
        age_secs: clock::now().saturating_sub(session.created_at_ms) / 1000,
        idle_secs: activity::quiet_for(&session.id).0 / 1000,
        tabs: registry.leases_of(&session.id).map(tab_info).collect(),
    }
}

fn tab_info(lease: &Lease) -> SessionTab {
    let (times, running) =
        tab_state::read(lease.tab, |tab| (tab.times, tab.page.map(|it| it.liveness(tab.live, false))))
            .unwrap_or_default();
    SessionTab {
        tab_id: lease.tab,
        borrowed: lease.is_borrowed(),
        note: feed::note_of(lease.tab).map(|note| masking::masked_words(&lease.session, &note)),
        queue: QueueInfo { queued: tab_queue::length(lease.tab), ..times },
        running,
    }
}
