//! `bsk evidence` and `--evidence`: a bundle of what a session did and what its page shows.

mod assessment;
mod bundle;
mod capture;
mod report;

use std::path::Path;

use lendtab_host::Home;
use lendtab_protocol::commands::{Evidence, EvidenceSaved};
use lendtab_protocol::text::one_line;
use lendtab_protocol::wire::{Outcome, Scope};
use lendtab_protocol::{Code, EffectState, Error, Notices, Reason, Result};
use serde_json::json;

use self::capture::Capture;
use super::context::Context;
use super::subcalls::{self, Subcalls};
use crate::client::{TypedCall, failed, route, typed};
use crate::fs::folder;

pub async fn save(Evidence { out }: Evidence, subcalls: &Subcalls) -> Result<EvidenceSaved> {
    let path = folder::vacant(&out)?;
    publish(&path, &Capture::take(subcalls, None).await?)
}

/// Runs a call that has `--evidence`. Whatever becomes of the bundle, the call's own outcome stands.
pub async fn on_failure(call: TypedCall, out: &str, context: Context) -> Outcome {
    let declaration = call.declaration();
    let path = folder::usable(out).map_err(|error| failed(&declaration.spec, error, EffectState::None))?;
    let scope = call.scope.clone();
    match context.execute(call).await {
        Err(mut error) => {
            let notices = attach(&mut error, scope, context, &path).await;
            subcalls::attach(&mut error, notices);
            Err(error)
        }
        // A batch or a replay reports its failed step in its result.
        Ok(mut answer) => {
            if let Some(mut error) = (declaration.summary)(&answer.result).failed_step {
                subcalls::merge(&mut answer.notices, attach(&mut error, scope, context, &path).await);
                answer.result["failed"]["message"] = error.message.into();
                answer.result["failed"]["data"] = json!(error.data);
            }
            Ok(answer)
        }
    }
}

/// Saves a bundle and names it in the error, or says there why there is none.
async fn attach(error: &mut Error, mut scope: Scope, context: Context, folder: &Path) -> Notices {
    if !is_about_the_page(error) {
        return Notices::default();
    }
    scope.tab_id = error.data.get("tab_id").and_then(|id| typed(id).ok()).or(scope.tab_id);
    let subcalls = Subcalls::new(&scope, context);
    let captured = Capture::take(&subcalls, Some(error.clone())).await;
    let line = match captured.and_then(|capture| publish(&folder::in_or_under(folder), &capture)) {
        Ok(saved) => {
            if let Ok(home) = Home::from_env() {
                route::add_to_receipt(&home, scope, &saved.path).await;
            }
            error.data.insert("evidence".into(), saved.path.into());
            format!("evidence: {}", saved.report)
        }
        Err(cause) => {
            error.data.insert("evidence_error".into(), cause.message.as_str().into());
            format!("no evidence was saved: {}", cause.message)
        }
    };
    error.message = format!("{}\n{}", error.message, one_line(&line));
    subcalls.take_notices()
}

/// Not a mistake in the command, nor a session that is gone, nor the person saying stop.
fn is_about_the_page(error: &Error) -> bool {
    let is_mistake =
        [Reason::InvalidArgument, Reason::MissingTarget, Reason::MissingUrl, Reason::LocalFailure];
    !is_mistake.contains(&error.reason)
        && !matches!(error.reason.code(), Code::UserAborted | Code::Cancelled)
        && !capture::ends_everything(error)
}

fn publish(path: &Path, capture: &Capture) -> Result<EvidenceSaved> {
    folder::publish(path, &bundle::files(capture))?;
    Ok(EvidenceSaved {
        path: path.display().to_string(),
        report: path.join(bundle::REPORT).display().to_string(),
        verdict: capture.assessment().conclusion,
        missing: bundle::missing(capture),
    })
}
