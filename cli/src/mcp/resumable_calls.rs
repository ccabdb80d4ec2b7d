//! Calls that outlast the client's timeout. They run on here, and the same call made again waits for them.

use std::sync::Mutex;
use std::time::Duration;

use futures_util::FutureExt;
use lendtab_protocol::policy::Declaration;
use lendtab_protocol::{Effect, EffectState, Error, Millis, Reason, TabId};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use super::lock::lock;
use super::results::failure;
use crate::client::{TypedCall, failed};

/// Beyond this many, the oldest is cancelled.
const MAX_CALLS: usize = 64;

#[derive(Default)]
pub struct ResumableCalls(Mutex<Vec<RunningCall>>);

/// Dropping it cancels the call.
struct RunningCall {
    declaration: &'static Declaration,
    session: Option<String>,
    tab: Option<TabId>,
    arguments: Value,
    task: JoinHandle<CallToolResult>,
}

impl Drop for RunningCall {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl ResumableCalls {
    /// Waits `timeout` for the call, which `work` carries out unless it is here from before.
    pub async fn run_or_resume(
        &self,
        call: &TypedCall,
        timeout: Duration,
        work: impl Future<Output = CallToolResult> + Send + 'static,
    ) -> CallToolResult {
        let (declaration, spec) = (call.declaration(), &call.declaration().spec);
        let (session, tab) = (call.scope.session.clone(), call.scope.tab_id);
        let arguments = json!([
            spec.name,
            call.command.params(),
            call.scope.owner,
            call.scope.require,
            call.scope.expect,
            call.scope.confirm,
            call.scope.once
        ]);
        let mut running = {
            let mut all = lock(&self.0);
            let here = |it: &RunningCall| it.session == session && it.tab == tab;
            match all.iter().position(|it| here(it) && it.arguments == arguments) {
                Some(index) => all.remove(index),
                None => {
                    // The agent has moved on, and a mere wait must not hold up its tab.
                    let only_waits = |it: &RunningCall| {
                        it.declaration.spec.effect == Effect::Read || it.declaration.policy.only_waits
                    };
                    all.retain(|it| !(here(it) && only_waits(it)) || it.task.is_finished());
                    RunningCall {
                        declaration,
                        session: session.clone(),
                        tab,
                        arguments,
                        task: tokio::spawn(work),
                    }
                }
            }
        };
        let Ok(ended) = tokio::time::timeout(timeout, &mut running.task).await else {
            let mut all = lock(&self.0);
            if all.len() == MAX_CALLS {
                all.remove(0);
            }
            all.push(running);
            let message = format!("still waiting after {}", Millis(timeout.as_millis() as u64));
            let error = Error::new(Reason::StillWaiting, message).with_hint(
                "It is still running. Repeat the same call to go on waiting; nothing is done twice.",
            );
            return failure(&failed(spec, error, EffectState::Unknown));
        };
        let mut result = ended.unwrap_or_else(|cause| {
            failure(&failed(spec, Error::new(Reason::LocalFailure, cause.to_string()), EffectState::Unknown))
        });
        result.content.extend(self.uncollected(session.as_deref()));
        result
    }

    /// What became of the session's calls that were not repeated, so that none passes for a later call's result.
    fn uncollected(&self, session: Option<&str>) -> Vec<ContentBlock> {
        let mut blocks = Vec::new();
        for mut ended in
            lock(&self.0).extract_if(.., |it| it.session.as_deref() == session && it.task.is_finished())
        {
            if let Some(Ok(result)) = tokio::task::unconstrained(&mut ended.task).now_or_never() {
                blocks.push(ContentBlock::text(format!(
                    "The earlier {} has ended:",
                    ended.declaration.spec.name
                )));
                blocks.extend(result.content);
            }
        }
        blocks
    }

    pub fn cancel_all(&self) {
        lock(&self.0).clear();
    }
}
