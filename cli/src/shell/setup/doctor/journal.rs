//! Whether the hosts can keep journals, and have lately.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use lendtab_host::Home;
use lendtab_host::journal::{Health, health, health_without_host};
use lendtab_installers::doctor::Finding;

use crate::client::discovery::Browser;
use crate::shell::setup::hosts::is_relayed;

const NAME: &str = "journal";
const MAX_NAMED: usize = 5;

/// None if all is well.
pub async fn check(home: &Home, browsers: &[Browser], is_installed: bool) -> Option<Finding> {
    let answering = browsers.iter().filter(|it| it.described.is_ok());
    let told = join_all(answering.map(|it| health(&it.endpoint, None))).await;
    let mut told: Vec<Health> = told.into_iter().flatten().collect();
    told.extend((browsers.is_empty() && is_installed).then(|| health_without_host(home)));
    let folder = match is_relayed() {
        true => "the journals' folder".into(),
        false => home.path().join("journals").display().to_string(),
    };
    if let Some(cause) = told.iter().find_map(|it| it.obstacle.as_ref()) {
        let detail = format!("cannot write in {folder}, so traces and evidence are incomplete: {cause}");
        return Some(Finding::warn(
            NAME,
            detail,
            "Make room on its disk, or make it a folder that you can write to.",
        ));
    }
    let losses: Vec<_> = told.iter().flat_map(|it| &it.losses).collect();
    let cause = losses.first()?.cause();
    let sessions: BTreeSet<_> = losses.iter().take(MAX_NAMED).map(|loss| loss.session.as_str()).collect();
    let sessions = Vec::from_iter(sessions).join(", ");
    Some(Finding::warn(
        NAME,
        format!("steps were lost in the last day, most recently of {sessions}, in {folder}: {cause}"),
        "A new journal can be written now. Do those steps again in a new session.",
    ))
}
