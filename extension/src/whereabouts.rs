//! Saying where a change was made: to the agent in its result, and to the person by a flash.

use lendtab_protocol::Whereabouts;
use serde_json::{Value, json};

use crate::context::InSession;
use crate::{chrome, clock, state};

const FLASH_EVERY_MS: u64 = 5000;

impl InSession {
    pub fn announce_change(&self, on_a_tab: bool, result: &Value) {
        let Ok((window, silent)) =
            state::read(|state| state.registry.session(&self.id).map(|it| (it.window, it.silent)))
        else {
            return;
        };
        self.call.notices.borrow_mut().whereabouts = Some(state::read(|state| Whereabouts {
            browser_instance_id: state.instance_id.clone(),
            browser_label: state.settings.label.clone(),
            agent_window_id: window,
            among_several: false,
        }));
        let changed = on_a_tab && result["changed"] != false;
        let Some(window) = window.filter(|_| changed && !silent && !self.call.scope.silent) else { return };
        let now = clock::now();
        if state::read(|state| state.flashed_at_ms.get(&window).is_none_or(|at| now >= at + FLASH_EVERY_MS)) {
            state::update(|state| state.flashed_at_ms.insert(window, now));
            chrome::send("windows.update", json!([window, { "drawAttention": true }]));
        }
    }
}
