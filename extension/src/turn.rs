//! A call's place in its tab's queue.

use lendtab_core::tab::queue::{self, Ticket};
use lendtab_protocol::{Error, Reason, Result, TabId};

use crate::context::OnTab;
use crate::{clock, state};

/// Given up when dropped.
pub struct Turn {
    tab: TabId,
    ticket: Ticket,
    joined_ms: u64,
    began_ms: Option<u64>,
}

impl Turn {
    pub async fn take(tab: &OnTab) -> Result<Self> {
        let ticket = state::update(|state| state.queues.join(tab.id))?;
        let mut turn = Self { tab: tab.id, ticket, joined_ms: clock::now(), began_ms: None };
        let message = format!("earlier commands kept tab {} busy for all of {}", tab.id, tab.call.timeout);
        tab.call.on_timeout(Error::new(Reason::DeadlineExceeded, message));
        tab.until_state(|state, _| state.queues.is_first(ticket).then_some(())).await?;
        tab.call.on_timeout(None);
        turn.began_ms = Some(clock::now());
        Ok(turn)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        state::update(|state| state.queues.leave(self.ticket));
        if let Some(began) = self.began_ms {
            let (waited, ran) = (began.saturating_sub(self.joined_ms), clock::now().saturating_sub(began));
            state::update_tab(self.tab, |tab| queue::record(&mut tab.times, waited, ran));
        }
    }
}
