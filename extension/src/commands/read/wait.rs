use lendtab_core::condition::{start_of, visible_match};
use lendtab_protocol::commands::{AssertSince, Asserted, ConditionMet, WaitSince};
use lendtab_protocol::{Handle, Query, Reason, Result};

use crate::page::conditions::{self, CheckOptions, Examined};
use crate::page::{capture, targets};
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;

impl Handle<AssertSince> for OnTab {
    async fn handle(&self, request: AssertSince) -> Result<Asserted> {
        let (condition, started) = (request.conditions.to_condition()?, clock::now());
        conditions::check_refs(self, &condition)?;
        let since = start_of(request.start, &condition, self.read(|tab| tab.logs.position())?)?;
        let headline = format!("the assertion did not pass in {}", self.call().timeout);
        let checks = conditions::assert_holds(self, &condition, since, u64::MAX, &headline).await?.findings;
        Ok(Asserted {
            tab_id: self.id(),
            waited_ms: clock::now() - started,
            expected: condition.to_string(),
            checks,
        })
    }
}

impl Handle<WaitSince> for OnTab {
    async fn handle(&self, WaitSince { conditions, start }: WaitSince) -> Result<ConditionMet> {
        let (condition, started) = (conditions.to_condition()?, clock::now());
        let since = start_of(start, &condition, self.read(|tab| tab.logs.position())?)?;
        let options = CheckOptions { lenient: true, since };
        let Some(Examined { judgement, gaps, .. }) =
            conditions::await_condition(self, &condition, options, u64::MAX).await?
        else {
            return Err(self.call().timeout_error());
        };
        if !judgement.passed() {
            let headline = format!("still not so after {}", self.call().timeout);
            self.call().on_timeout(judgement.failure(Reason::WaitTimeout, &headline, &condition));
            return Err(self.call().timeout_error());
        }
        gaps.into_iter().for_each(|gap| self.call().note(gap));
        let waited_ms = clock::now() - started;
        let mut found = None;
        if let Some(query) = conditions.target.optional()?.filter(|_| !conditions.gone) {
            // The wait is over, whatever becomes of this.
            let time_left = self.call().deadline_ms.saturating_sub(clock::now() + 10);
            found = within(time_left, first_shown(self, &query)).await.flatten();
        }
        Ok(ConditionMet { tab_id: self.id(), waited_ms, found })
    }
}

/// The first visible element that answers to `query`, with a ref.
async fn first_shown(tab: &OnTab, query: &Query) -> Option<String> {
    let mut page = capture::page(tab, Some(query)).await.ok()?;
    let node = visible_match(&page, query).ok()??;
    Some(targets::element(tab, &mut page, node).await.ok()?.description)
}
