use futures_util::future::join_all;
use lendtab_core::address::is_web_page;
use lendtab_protocol::commands::{Console, Entries, Exchange, Message, Network, PageTimings, Timings};
use lendtab_protocol::{Handle, Result};

use crate::chrome::tabs;
use crate::clock::within;
use crate::context::OnTab;
use crate::probe::TOP_FRAME;
use crate::{overrides, records};

/// The log of a hung page is worth reading too.
const FRAME_TIMEOUT_MS: u64 = 1500;

impl Handle<Console> for OnTab {
    async fn handle(&self, Console { excerpt, include_stack }: Console) -> Result<Entries<Message>> {
        self.collect_records().await?;
        let trim = |message: &mut Message| message.stack_trace.retain(|_| include_stack);
        let (entries, note) = self.read(|tab| tab.logs.console.read(self.id, &excerpt, trim))?;
        note.into_iter().for_each(|note| self.call.note(note));
        Ok(entries)
    }
}

impl Handle<Network> for OnTab {
    async fn handle(&self, Network { excerpt, bodies }: Network) -> Result<Entries<Exchange>> {
        if bodies && !overrides::of(self.id).bodies {
            overrides::change(self.id, |overrides| overrides.bodies = true).await?;
            self.call.note("bodies are recorded from now on: repeat the action, then ask again");
        } else if bodies {
            self.collect_records().await?;
        }
        let trim = |exchange: &mut Exchange| {
            if !bodies {
                (exchange.request_body, exchange.response_body) = (None, None);
            }
        };
        let (entries, note) = self.read(|tab| tab.logs.network.read(self.id, &excerpt, trim))?;
        note.into_iter().for_each(|note| self.call.note(note));
        Ok(entries)
    }
}

impl Handle<Timings> for OnTab {
    async fn handle(&self, _: Timings) -> Result<PageTimings> {
        self.await_document().await?;
        Ok(PageTimings { tab_id: self.id, ..self.probe(TOP_FRAME, "pageTimings", ()).await? })
    }
}

impl OnTab {
    /// Fetches what the frames have recorded and not yet sent, and says whether all of them answered.
    pub async fn collect_records(&self) -> Result<bool> {
        let collect = async |frame: tabs::FrameInfo| {
            let batch = self.probe::<String>(frame.frame_id, "takeRecords", ()).await;
            batch.iter().for_each(|batch| records::on_batch(self.id, batch));
            // A frame that never loaded has logged nothing.
            batch.is_ok() || frame.error_occurred || !is_web_page(&frame.url)
        };
        let frames = tabs::frames(self.id).await?;
        let answers = within(FRAME_TIMEOUT_MS, join_all(frames.into_iter().map(collect))).await;
        if answers.is_none() {
            self.call.note("part of the page is not answering, so its latest entries may be missing");
        }
        Ok(answers.is_some_and(|answers| !answers.contains(&false)))
    }
}
