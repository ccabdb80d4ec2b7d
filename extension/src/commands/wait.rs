use lendtab_core::condition::{Condition, url_matches, url_regex, visible_match};
use lendtab_protocol::commands::{Arrived, Wait};
use lendtab_protocol::{Error, Handle, Reason, Result};

use crate::clock;
use crate::context::OnTab;

const POLL_MS: u64 = 50;

impl Handle<Wait> for OnTab {
    async fn handle(&self, request: Wait) -> Result<Arrived> {
        let (conditions, started) = (Condition::all_of(&request)?, clock::now());
        let wants_element = request.target.optional()?.is_some();
        'poll: loop {
            let (round_started, mut found) = (clock::now(), None);
            for condition in &conditions {
                if !self.holds(condition, wants_element.then_some(&mut found)).await? {
                    let unmet = self.read(|tab| condition.unmet(&tab.loading.url))?;
                    self.call.on_timeout(Error::new(
                        Reason::WaitTimeout,
                        format!("after {} {unmet}", self.call.timeout),
                    ));
                    // A large page gets as much time for itself as we take to read it.
                    clock::sleep(POLL_MS.max(clock::now() - round_started).min(1000)).await;
                    continue 'poll;
                }
            }
            return Ok(Arrived { tab_id: self.id, waited_ms: clock::now() - started, found });
        }
    }
}

impl OnTab {
    /// Whether a condition holds now. The first element that shows is described in `found`.
    pub async fn holds(&self, condition: &Condition, found: Option<&mut Option<String>>) -> Result<bool> {
        match condition {
            Condition::Url(pattern) => self.read(|tab| url_matches(&tab.loading.url, pattern)),
            Condition::UrlRegex(pattern) => {
                self.read(|tab| Ok(url_regex(pattern)?.is_match(&tab.loading.url)))?
            }
            Condition::NetworkIdle => self.read(|tab| tab.loading.is_network_idle(clock::now())),
            Condition::Lacks(query) => Ok(visible_match(&self.look(Some(query)).await?, query)?.is_none()),
            Condition::Shows(query) => {
                let mut page = self.look(Some(query)).await?;
                let Some(node) = visible_match(&page, query)? else { return Ok(false) };
                if let Some(found @ None) = found {
                    *found = Some(self.element(&mut page, node).await?.description);
                }
                Ok(true)
            }
        }
    }
}
