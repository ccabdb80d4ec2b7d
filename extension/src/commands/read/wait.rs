use lendtab_core::condition::stable::{self, Look, Stillness};
use lendtab_core::condition::{start_of, visible_match};
use lendtab_protocol::commands::{AssertSince, Asserted, ConditionMet, WaitSince};
use lendtab_protocol::condition::Condition;
use lendtab_protocol::policy::Shows;
use lendtab_protocol::{Handle, Millis, Query, Reason, Result};

use crate::page::conditions::{self, CheckOptions, Examined};
use crate::page::{capture, targets};
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;
use crate::state::masking;

const STILLNESS_POLL_MS: u64 = 100;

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
    async fn handle(&self, request: WaitSince) -> Result<ConditionMet> {
        let (condition, started) = (request.condition()?, clock::now());
        let WaitSince { conditions, start, stable } = request;
        let position = self.read(|tab| tab.logs.position())?;
        let since = condition.as_ref().map(|it| start_of(start, it, position)).transpose()?.flatten();
        let options = CheckOptions { lenient: true, since };
        let gaps = match (stable, &condition) {
            (Some(length), _) => Box::pin(await_stillness(self, length, condition.as_ref(), options)).await?,
            (None, Some(condition)) => await_passing(self, condition, options).await?,
            (None, None) => Vec::new(),
        };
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

/// Gives what was missing from the page when the condition held.
async fn await_passing(tab: &OnTab, condition: &Condition, options: CheckOptions) -> Result<Vec<String>> {
    let Some(Examined { judgement, gaps, .. }) =
        conditions::await_condition(tab, condition, options, u64::MAX).await?
    else {
        return Err(tab.call().timeout_error());
    };
    if !judgement.passed() {
        let headline = format!("still not so after {}", tab.call().timeout);
        tab.call().on_timeout(judgement.failure(Reason::WaitTimeout, &headline, condition));
        return Err(tab.call().timeout_error());
    }
    Ok(gaps)
}

/// Waits until the condition has held, and the page or the condition's target has stayed the same, for `length`.
async fn await_stillness(
    tab: &OnTab,
    length: Millis,
    condition: Option<&Condition>,
    options: CheckOptions,
) -> Result<Vec<String>> {
    let (mut stillness, query) =
        (Stillness::new(length, tab.call().timeout)?, condition.and_then(stable::watched));
    let noted = tab.call().notices.borrow().notes.len();
    loop {
        // Each round makes the same remarks.
        tab.call().notices.borrow_mut().notes.truncate(noted);
        let started = clock::now();
        if let Some(condition) = condition
            && !conditions::await_condition(tab, condition, options, 0)
                .await?
                .is_some_and(|it| it.judgement.passed())
        {
            await_passing(tab, condition, options).await?;
            stillness.interrupt(clock::now());
        }
        let looked = clock::now();
        let page = capture::page(tab, query).await?;
        if stillness.see(Look::at(&page, query)?, (looked, clock::now())) {
            if !stillness.has_changed() {
                tab.call().note("it did not change during the wait");
            }
            return Ok(page.warnings());
        }
        let masker = masking::masker(tab.session(), Shows::Text);
        tab.call().on_timeout(stillness.timeout(|text| masker.text(text).into()));
        // A large page gets as much time for itself as we take to read it.
        clock::sleep((clock::now() - started).clamp(STILLNESS_POLL_MS, 500)).await;
    }
}

/// The first visible element that answers to `query`, with a ref.
async fn first_shown(tab: &OnTab, query: &Query) -> Option<String> {
    let mut page = capture::page(tab, Some(query)).await.ok()?;
    let node = visible_match(&page, query).ok()??;
    Some(targets::element(tab, &mut page, node).await.ok()?.description)
}
