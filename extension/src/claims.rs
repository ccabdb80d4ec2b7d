//! What must hold before an action, and after it.

use lendtab_core::condition;
use lendtab_core::input::aim::AIM_TIMEOUT_MS;
use lendtab_protocol::contract::{Check, Contract};
use lendtab_protocol::text::one_line;
use lendtab_protocol::{Effect, EffectState, Error, Query, Reason, Result, Spec};
use serde_json::Value;

use crate::calls::run_on_tab;
use crate::conditions::Manner;
use crate::context::OnTab;

/// How long `--expect` waits, unless the command has its own timeout.
const EXPECT_TIMEOUT_MS: u64 = 5000;

impl OnTab {
    /// Runs a page command between its `--require` and its `--expect`, with the person's consent if it needs it.
    pub async fn with_claims(&self, spec: &Spec, mut params: Value) -> Result<Value> {
        if spec.effect != Effect::Write {
            return Box::pin(run_on_tab(self, spec, params)).await;
        }
        let required = Contract::parse_all(&self.call.scope.require)?;
        let expected = Contract::parse_all(&self.call.scope.expect)?;
        if required.is_some() || expected.is_some() {
            self.make_ready(spec.tool).await?;
        }
        if let Some(expected) = &expected {
            Box::pin(self.rehearse(expected)).await?;
        }
        Box::pin(self.require()).await?;
        Box::pin(self.confirm(spec, &mut params)).await?;
        let since = self.update(|tab| tab.logs.begin_action());
        let result = Box::pin(run_on_tab(self, spec, params)).await?;
        let Some(expected) = expected else { return Ok(result) };

        self.call.effect.set(EffectState::Committed);
        let patience = self.call.scope.timeout.map_or(EXPECT_TIMEOUT_MS, |_| u64::MAX);
        match Box::pin(self.insist(&expected, since, patience, "what was expected did not follow")).await {
            Ok(_) => {
                self.call.notices.borrow_mut().expected = Some(expected.to_string());
                Ok(result)
            }
            Err(error) => Err(self.done_but(error, result)),
        }
    }

    /// Checks the call's `--require`.
    pub async fn require(&self) -> Result<()> {
        let Some(contract) = &Contract::parse_all(&self.call.scope.require)? else { return Ok(()) };
        self.check_refs(contract)?;
        let headline = format!("{} was not done, as what it requires does not hold", self.call.name);
        self.insist(contract, None, AIM_TIMEOUT_MS, &headline).await?;
        let checks = self.call.jotted.borrow_mut()["checks"].take();
        self.call.jot("required_checks", checks);
        Ok(())
    }

    /// Finds a mistake in an expectation while nothing has been done, and has earlier errors logged as earlier.
    async fn rehearse(&self, contract: &Contract) -> Result<()> {
        condition::validate(contract)?;
        self.check_refs(contract)?;
        let needs_it =
            |check| matches!(check, &Check::Element(Query::Selector(_), _) | &Check::NoConsoleErrors);
        if contract.checks().into_iter().any(needs_it) {
            self.examine(contract, Manner::default()).await?;
            self.call.notices.borrow_mut().notes.clear();
        }
        Ok(())
    }

    /// An error that comes after the action, with what the action's result would have told.
    fn done_but(&self, mut error: Error, result: Value) -> Error {
        let mut lines = vec![format!("{} was done, but {}", self.call.name, error.message)];
        lines.extend(result["navigated_to"].as_str().map(|url| format!("navigated: {}", one_line(url))));
        let list = |key| result[key].as_array().into_iter().flatten();
        lines.extend(list("new_tabs").map(|tab| format!("new tab: tab_id={}", tab["tab_id"])));
        lines.extend(list("validation").map(|message| format!("invalid: {message}")));
        lines.extend(self.call.notices.borrow().lines());
        lines.extend(result["changes"].as_str().map(String::from));
        error.message = lines.join("\n");
        if error.reason == Reason::AssertionFailed {
            error = error
                .with_hint("Do not repeat it blindly. If the page is only slow, go on with `bsk assert`.");
        }
        error.with_effect(EffectState::Committed).with_data("result", result)
    }
}
