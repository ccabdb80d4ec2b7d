//! Running a page command's handler, inside all that its policy says it needs.

use futures_util::future::{OptionFuture, join};
use lendtab_protocol::Result;
use lendtab_protocol::commands::TabCommand;
use lendtab_protocol::policy::{PageNeed, ResultInfo, Shows};
use serde_json::Value;

use crate::access::popup_grants::PopupGrant;
use crate::act::gestures;
use crate::page::dialogs::{self, DialogAnswers};
use crate::page::highlights::HiddenHighlights;
use crate::page::screenshots::live;
use crate::page::{navigation, readiness, secrets};
use crate::session::foreground::Foreground;
use crate::session::{download_tracking, popups};
use crate::state::handles::OnTab;

/// A result as it goes to the client, and what the stages need of it.
pub type Done = (Value, ResultInfo);

pub async fn on_tab(tab: &OnTab, command: TabCommand) -> Result<Done> {
    Box::pin(command.run(tab)).await
}

/// With the window in front, if the call asks for that.
pub async fn prepared(tab: &OnTab, command: TabCommand) -> Result<Done> {
    Box::pin(live::extend_to(tab)).await;
    let front = Foreground::for_command(tab).await?;
    let result = navigation::unless_sign_in(tab, Box::pin(with_needs(tab, command)).await);
    if result.is_ok() {
        readiness::report_loading(tab);
        readiness::report_liveness(tab, front.as_ref().is_some_and(|front| !front.has_ended()));
    }
    match front {
        Some(front) => front.end(tab, result).await,
        None => result,
    }
}

async fn with_needs(tab: &OnTab, command: TabCommand) -> Result<Done> {
    let policy = tab.call().policy;
    readiness::ensure_for_command(tab).await?;
    let popup_grant = policy.opens_popups.then(|| PopupGrant::claim(tab)).flatten();
    let _hidden =
        OptionFuture::from((policy.shows == Shows::Picture).then(|| HiddenHighlights::in_tab(tab))).await;
    let _answers = DialogAnswers::set(tab).await?;
    let command = Box::pin(download_tracking::reporting(tab, learning_secrets(tab, command)));
    let mut command = Box::pin(gestures::reporting(tab, command));
    let grant = OptionFuture::from(popup_grant.as_ref().map(PopupGrant::grant));
    // The browser can grant while the page is busy with the first capture.
    let result = if policy.needs == PageNeed::Capture {
        join(&mut command, grant).await.0
    } else {
        grant.await;
        command.await
    };
    popups::await_focus_handback(tab).await;
    if result.is_ok() {
        dialogs::report(tab)?;
    }
    result
}

/// First learns the page's secrets, if the result may quote some that no capture has seen.
async fn learning_secrets(tab: &OnTab, command: TabCommand) -> Result<Done> {
    let policy = tab.call().policy;
    if matches!(policy.shows, Shows::ScriptData | Shows::Markup) {
        secrets::learn(tab).await;
    }
    let result = on_tab(tab, command).await;
    // The script may have signed in.
    if policy.runs_script {
        secrets::learn(tab).await;
    }
    result
}
