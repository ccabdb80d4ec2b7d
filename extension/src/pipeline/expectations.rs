//! `--require` and `--expect`: what must hold before an action, and after it.

use lendtab_core::condition::{assert_command, validate};
use lendtab_protocol::commands::ActionResult;
use lendtab_protocol::condition::{Condition, Predicate};
use lendtab_protocol::text::one_line;
use lendtab_protocol::{Effect, EffectState, Error, Query, Reason, Result};
use serde_json::json;

use super::handlers::Done;
use crate::page::conditions::{self, CheckOptions};
use crate::page::readiness;
use crate::state::call::CallContext;
use crate::state::handles::OnTab;

/// How long `--expect` waits, unless the command has its own timeout.
const EXPECT_TIMEOUT_MS: u64 = 5000;

pub struct Expectation(Option<Condition>);

impl Expectation {
    /// Checks what the call requires, and that what it expects makes sense.
    pub async fn require(tab: &OnTab) -> Result<Self> {
        let call = tab.call();
        if call.spec.effect != Effect::Write {
            return Ok(Self(None));
        }
        let required = Condition::parse_all(&call.scope.require)?;
        let expected = Condition::parse_all(&call.scope.expect)?;
        if required.is_some() || expected.is_some() {
            readiness::ensure(tab).await?;
        }
        if let Some(expected) = &expected {
            Box::pin(rehearse(tab, expected)).await?;
        }
        Box::pin(conditions::check_required(tab)).await?;
        Ok(Self(expected))
    }

    /// Runs the command, and then waits for what is expected of it.
    pub async fn after(self, tab: &OnTab, command: impl Future<Output = Result<Done>>) -> Result<Done> {
        let call = tab.call();
        let since =
            (call.spec.effect == Effect::Write).then(|| tab.update(|tab| tab.logs.begin_action())).flatten();
        if let Some(since) = since {
            _ = call.recheck.set(assert_command(self.0.as_ref(), since, call.scope.tab_id));
        }
        let done = command.await?;
        let Some(expected) = self.0 else { return Ok(done) };
        call.effect.set(EffectState::Committed);
        let timeout_ms = call.scope.timeout.map_or(EXPECT_TIMEOUT_MS, |_| u64::MAX);
        let headline = "what was expected did not follow";
        match Box::pin(conditions::assert_holds(tab, &expected, since, timeout_ms, headline)).await {
            Ok(_) => {
                call.notices.borrow_mut().expected = Some(expected.to_string());
                Ok(done)
            }
            Err(error) => Err(done_but(call, error, done)),
        }
    }
}

/// Finds a mistake in an expectation while nothing has been done, and has earlier errors logged as earlier.
async fn rehearse(tab: &OnTab, condition: &Condition) -> Result<()> {
    validate(condition)?;
    conditions::check_refs(tab, condition)?;
    let needs_it =
        |check| matches!(check, &Predicate::Element(Query::Selector(_), _) | &Predicate::NoConsoleErrors);
    if condition.checks().into_iter().any(needs_it) {
        conditions::examine(tab, condition, CheckOptions::default()).await?;
        tab.call().notices.borrow_mut().notes.clear();
    }
    Ok(())
}

/// An error that comes after the action, with what the action's result would have told.
fn done_but(call: &CallContext, mut error: Error, (result, info): Done) -> Error {
    let ActionResult { navigated_to, new_tabs, validation, changes, .. } = info.acted.unwrap_or_default();
    let mut lines = vec![format!("{} was done, but {}", call.spec.name, error.message)];
    lines.extend(navigated_to.map(|url| format!("navigated: {}", one_line(&url))));
    lines.extend(new_tabs.iter().map(|tab| format!("new tab: tab_id={}", tab.tab_id)));
    lines.extend(validation.iter().map(|message| format!("invalid: {}", json!(message))));
    lines.extend(call.notices.borrow().lines());
    lines.extend(changes);
    error.message = lines.join("\n");
    if let Some(recheck) = call.recheck.get().filter(|_| error.reason == Reason::AssertionFailed) {
        error = error.with_hint(format!(
            "Do not repeat it blindly. If the page is only slow, go on with `{recheck}`."
        ));
    }
    error.with_effect(EffectState::Committed).with_data("result", result)
}
