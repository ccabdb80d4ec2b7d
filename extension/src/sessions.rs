//! Ending a session, whoever asks.

use lendtab_protocol::Error;
use lendtab_protocol::commands::{ReturnFailure, SessionsStopped};
use serde_json::json;

use crate::chrome::tabs;
use crate::clock::within;
use crate::{agent_window, attempts, dialogs, leases, loans, receipts, state};

/// A hung page or an open dialog delays its tab's closing. Stopping does not wait for that.
const CLOSE_TIMEOUT_MS: u64 = 1600;
const WAIVER_TIMEOUT_MS: u64 = 250;

/// Returns the session's borrowed tabs, closes its own, draws up its receipt, and forgets it.
pub async fn stop(id: &str, report: &mut SessionsStopped) {
    crate::recording::finish_typing(id);
    _ = state::update_registry(|registry| registry.session_mut(id).map(|session| session.stopping = true));
    let (borrowed, own): (Vec<_>, Vec<_>) = state::until(|state| {
        let at_rest = state.registry.leases_of(id).all(|lease| !lease.in_transit);
        at_rest.then(|| state.registry.leases_of(id).rev().cloned().partition(|lease| lease.home.is_some()))
    })
    .await;
    for lease in borrowed {
        match loans::send_home(lease.tab).await {
            Ok(_) => report.returned_tab_ids.push(lease.tab),
            Err(Error { reason, message, .. }) => {
                report.return_failures.push(ReturnFailure {
                    tab_id: lease.tab,
                    code: reason.code(),
                    message,
                });
            }
        }
    }
    let closing = own.iter().map(|lease| {
        within(CLOSE_TIMEOUT_MS, async {
            within(WAIVER_TIMEOUT_MS, dialogs::waive_guard(lease.tab, id)).await;
            agent_window::close_tab(id, lease.tab).await
        })
    });
    futures_util::future::join_all(closing).await;
    let left: Vec<_> = state::read(|state| state.registry.leases_of(id).map(|lease| lease.tab).collect());
    left.iter().copied().for_each(leases::release);
    // The person may have put tabs of their own in the group.
    if let Some(group) = state::read(|state| state.registry.session(id).ok()?.group) {
        for tab in tabs::query(json!({ "groupId": group })).await.unwrap_or_default() {
            _ = tabs::ungroup(tab.id).await;
        }
    }
    report.receipts.extend(receipts::draw_up(id, true).await);
    state::update_registry(|registry| registry.remove_session(id));
    attempts::forget(id);
    state::update(|state| (state.clipboards.remove(id), state.untold.remove(id)));
    report.stopped.push(id.into());
    report.unclosed_tab_ids.extend(left);
}
