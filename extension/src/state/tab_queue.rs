//! A call's place in its tab's queue.

use lendtab_core::tab::queue::{self, TabQueues, Ticket};
use lendtab_protocol::{Error, Reason, Result, TabId};

use super::handles::OnTab;
use super::tab_state;
use crate::runtime::clock;
use crate::runtime::watch::watched;

watched! {
    static QUEUES: TabQueues;
}

pub fn length(tab: TabId) -> usize {
    QUEUES.read(|queues| queues.length(tab))
}

/// Given up when dropped.
pub struct QueuePlace {
    tab: TabId,
    ticket: Ticket,
    joined_ms: u64,
    began_ms: Option<u64>,
}

/// Waits until the commands before this one have ended.
pub async fn reach_front(tab: &OnTab) -> Result<QueuePlace> {
    let ticket = QUEUES.update(|queues| queues.join(tab.id()))?;
    let mut place = QueuePlace { tab: tab.id(), ticket, joined_ms: clock::now(), began_ms: None };
    let message = format!("earlier commands kept tab {} busy for all of {}", tab.id(), tab.call().timeout);
    tab.call().on_timeout(Error::new(Reason::DeadlineExceeded, message));
    tab.until(|_| QUEUES.read(|queues| queues.is_first(ticket)).then_some(())).await?;
    tab.call().on_timeout(None);
    place.began_ms = Some(clock::now());
    Ok(place)
}

impl Drop for QueuePlace {
    fn drop(&mut self) {
        QUEUES.update(|queues| queues.leave(self.ticket));
        if let Some(began) = self.began_ms {
            let (waited, ran) = (began.saturating_sub(self.joined_ms), clock::now().saturating_sub(began));
            tab_state::update(self.tab, |tab| queue::record(&mut tab.times, waited, ran));
        }
    }
}
