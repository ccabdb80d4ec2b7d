//! Commands on one tab run in order; different tabs run at once.

use std::collections::{BTreeMap, VecDeque};

use lendtab_protocol::commands::QueueInfo;
use lendtab_protocol::{Error, Reason, Result, TabId};

const CAPACITY: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    tab: TabId,
    number: u64,
}

#[derive(Debug, Default)]
pub struct TabQueues {
    waiting: BTreeMap<TabId, VecDeque<Ticket>>,
    issued: u64,
}

impl TabQueues {
    pub fn join(&mut self, tab: TabId) -> Result<Ticket> {
        let queue = self.waiting.entry(tab).or_default();
        if queue.len() >= CAPACITY {
            return Err(Error::new(
                Reason::QueueFull,
                format!("{CAPACITY} commands are waiting for tab {tab}"),
            ));
        }
        self.issued += 1;
        let ticket = Ticket { tab, number: self.issued };
        queue.push_back(ticket);
        Ok(ticket)
    }

    pub fn length(&self, tab: TabId) -> usize {
        self.waiting.get(&tab).map_or(0, VecDeque::len)
    }

    pub fn is_first(&self, ticket: Ticket) -> bool {
        self.waiting.get(&ticket.tab).and_then(VecDeque::front) == Some(&ticket)
    }

    pub fn leave(&mut self, ticket: Ticket) {
        self.waiting.entry(ticket.tab).or_default().retain(|&other| other != ticket);
        self.waiting.retain(|_, queue| !queue.is_empty());
    }
}

/// Adds a finished command to a tab's figures.
pub fn record(times: &mut QueueInfo, waited_ms: u64, ran_ms: u64) {
    times.completed += 1;
    times.total_wait_ms += waited_ms;
    times.max_wait_ms = times.max_wait_ms.max(waited_ms);
    times.total_run_ms += ran_ms;
    times.max_run_ms = times.max_run_ms.max(ran_ms);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tab_serves_in_order_and_holds_up_no_other() {
        let mut queues = TabQueues::default();
        let tickets: Vec<_> = (0..CAPACITY).map(|_| queues.join(1).unwrap()).collect();
        assert_eq!(queues.join(1).unwrap_err().reason, Reason::QueueFull);
        let elsewhere = queues.join(2).unwrap();
        assert!(queues.is_first(elsewhere));
        queues.leave(tickets[1]);
        assert!(!queues.is_first(tickets[2]));
        queues.leave(tickets[0]);
        assert!(queues.is_first(tickets[2]));
    }
}
