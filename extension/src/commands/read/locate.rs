use lendtab_core::address::origin;
use lendtab_core::view::{CaptureRequest, LocateError};
use lendtab_protocol::commands::{Locate, Located};
use lendtab_protocol::{Error, Handle, Reason, Result};

use crate::page::{capture, navigation, readiness, targets};
use crate::runtime::clock;
use crate::state::handles::OnTab;

const POLL_MS: u64 = 100;
/// For a moment, what is leaving a page may stand beside what replaces it.
const TWINS_TIMEOUT_MS: u64 = 1000;
const MISSES_LISTED: usize = 10;

impl Handle<Locate> for OnTab {
    async fn handle(&self, Locate { wanted, origin: site, may_be_gone }: Locate) -> Result<Located> {
        // A capture passes over what is hidden, unless it is asked for.
        let selector = wanted.as_ref().filter(|it| it.hidden).map(|it| it.tag.clone());
        let request = CaptureRequest { selector, ..Default::default() };
        let (mut twins_since, mut is_ready) = (None, false);
        loop {
            capture::await_document(self).await?;
            let here = self.read(|tab| origin(&tab.loading.url))?;
            if let Some(site) = site.as_ref().filter(|&site| *site != here) {
                let message = format!("the tab is on {here}, and the step was recorded on {site}");
                self.call().on_timeout(Error::new(Reason::TargetNotFound, message));
                clock::sleep(POLL_MS).await;
                continue;
            }
            let Some(wanted) = &wanted else { return Ok(Located::default()) };
            // An internal command passes no guard by itself.
            navigation::clear_page(self).await?;
            // Doing this again would forget the miss that a timeout is to report.
            if !std::mem::replace(&mut is_ready, true) {
                readiness::ensure(self).await?;
            }
            let started = clock::now();
            let mut page = capture::page_with(self, &request).await?;
            let miss = match page.relocate(wanted) {
                Ok(node) => {
                    let reference =
                        Some(format!("e{}", targets::element(self, &mut page, node).await?.reference));
                    return Ok(Located { reference, found: Some(page.descriptor(node)) });
                }
                Err(LocateError::Several(nodes)) => {
                    let error = targets::ambiguous(self, &mut page, wanted, &nodes).await?;
                    if started >= *twins_since.get_or_insert(started) + TWINS_TIMEOUT_MS {
                        return Err(error);
                    }
                    error
                }
                Err(_) if may_be_gone => return Ok(Located::default()),
                Err(_) => {
                    let near = page.near_misses(wanted).into_iter().take(MISSES_LISTED);
                    let near: Vec<_> = near.map(|node| page.describe(node)).collect();
                    let listed = if near.is_empty() { "" } else { ". The nearest are:\n" };
                    let message =
                        format!("nothing matches {wanted} on {}{listed}{}", page.url(), near.join("\n"));
                    Error::new(Reason::TargetNotFound, message).with_data("matches", near)
                }
            };
            self.call().on_timeout(miss);
            clock::sleep(POLL_MS.max(clock::now() - started).min(1000)).await;
        }
    }
}
