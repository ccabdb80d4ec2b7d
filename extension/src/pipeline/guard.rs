//! Holding a page command to the person's rules and terms, before it runs and after.

use lendtab_core::access::{Access, Barrier};
use lendtab_protocol::policy::Shows;
use lendtab_protocol::{Reason, Result};

use crate::access::{frames, gate};
use crate::page::navigation;
use crate::state::call::CallContext;
use crate::state::handles::OnTab;

pub async fn before(tab: &OnTab) -> Result<()> {
    match gate::permit(tab, access(tab)) {
        // The person is not asked for the sake of a command that would fail anyway.
        Err(refusal) if refusal.reason != Reason::ScriptsNotLent => return Err(refusal),
        _ if tab.call().policy.uses_page => {
            navigation::clear_page(tab).await?;
            gate::permit(tab, access(tab))?;
        }
        _ => {}
    }
    check_frames(tab).await
}

/// The tab may have reached a closed page meanwhile. What was read is then kept back, and what was done is told.
pub async fn after(tab: &OnTab) -> Result<()> {
    check_frames(tab).await?;
    let Some(refusal) = gate::barrier(tab.id()).as_ref().map(Barrier::error) else { return Ok(()) };
    if tab.call().policy.uses_page && access(tab) != Access::Write {
        return Err(refusal);
    }
    tab.call().note(format!("{}. {}", refusal.message, refusal.hint()));
    Ok(())
}

fn access(tab: &OnTab) -> Access {
    let CallContext { spec, policy, info, .. } = tab.call();
    Access::of_call(spec.effect, policy, &info.input)
}

async fn check_frames(tab: &OnTab) -> Result<()> {
    if tab.call().policy.shows == Shows::Picture { frames::check_all(tab.id()).await } else { Ok(()) }
}
