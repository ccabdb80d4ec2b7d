use lendtab_core::condition::visible_match;
use lendtab_protocol::commands::{Arrived, Assert, Asserted, Wait};
use lendtab_protocol::{Handle, Query, Reason, Result};

use crate::clock::{self, within};
use crate::conditions::{Examined, Manner};
use crate::context::OnTab;

impl Handle<Assert> for OnTab {
    async fn handle(&self, request: Assert) -> Result<Asserted> {
        let (contract, started) = (request.conditions.to_contract()?, clock::now());
        self.check_refs(&contract)?;
        let headline = format!("the assertion did not pass in {}", self.call.timeout);
        let checks = self.insist(&contract, None, u64::MAX, &headline).await?.findings;
        Ok(Asserted {
            tab_id: self.id,
            waited_ms: clock::now() - started,
            expected: contract.to_string(),
            checks,
        })
    }
}

impl Handle<Wait> for OnTab {
    async fn handle(&self, Wait { conditions }: Wait) -> Result<Arrived> {
        let (contract, started) = (conditions.to_contract()?, clock::now());
        let manner = Manner { lenient: true, since: None };
        let Some(Examined { judgement, gaps, .. }) = self.await_contract(&contract, manner, u64::MAX).await?
        else {
            return Err(self.call.timeout_error());
        };
        if !judgement.passed() {
            let headline = format!("still not so after {}", self.call.timeout);
            self.call.on_timeout(judgement.failure(Reason::WaitTimeout, &headline, &contract));
            return Err(self.call.timeout_error());
        }
        gaps.into_iter().for_each(|gap| self.call.note(gap));
        let waited_ms = clock::now() - started;
        let mut found = None;
        if let Some(query) = conditions.target.optional()?.filter(|_| !conditions.gone) {
            // The wait is over, whatever becomes of this.
            let time_left = self.call.deadline_ms.saturating_sub(clock::now() + 10);
            found = within(time_left, self.first_shown(&query)).await.flatten();
        }
        Ok(Arrived { tab_id: self.id, waited_ms, found })
    }
}

impl OnTab {
    /// The first visible element that answers to `query`, with a ref.
    async fn first_shown(&self, query: &Query) -> Option<String> {
        let mut page = self.look(Some(query)).await.ok()?;
        let node = visible_match(&page, query).ok()??;
        Some(self.element(&mut page, node).await.ok()?.description)
    }
}
