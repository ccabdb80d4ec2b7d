use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_protocol::commands::{
    Console, ConsoleMessage, LogEntries, Network, NetworkRequest, PageTimings, Timings,
};
use lendtab_protocol::{Handle, Result};

use crate::page::{capture, logs, overrides, probe};
use crate::state::handles::OnTab;

impl Handle<Console> for OnTab {
    async fn handle(
        &self,
        Console { excerpt, include_stack }: Console,
    ) -> Result<LogEntries<ConsoleMessage>> {
        logs::collect(self).await?;
        let trim = |message: &mut ConsoleMessage| message.stack_trace.retain(|_| include_stack);
        let (entries, note) = self.read(|tab| tab.logs.console.read(self.id(), &excerpt, trim))?;
        note.into_iter().for_each(|note| self.call().note(note));
        Ok(entries)
    }
}

impl Handle<Network> for OnTab {
    async fn handle(&self, Network { excerpt, bodies }: Network) -> Result<LogEntries<NetworkRequest>> {
        if bodies && !overrides::of(self.id()).bodies {
            overrides::change(self.id(), |overrides| overrides.bodies = true).await?;
            self.call().note("bodies are recorded from now on: repeat the action, then ask again");
        } else if bodies {
            logs::collect(self).await?;
        }
        let trim = |exchange: &mut NetworkRequest| {
            if !bodies {
                (exchange.request_body, exchange.response_body) = (None, None);
            }
        };
        let (entries, note) = self.read(|tab| tab.logs.network.read(self.id(), &excerpt, trim))?;
        note.into_iter().for_each(|note| self.call().note(note));
        Ok(entries)
    }
}

impl Handle<Timings> for OnTab {
    async fn handle(&self, _: Timings) -> Result<PageTimings> {
        capture::await_document(self).await?;
        Ok(PageTimings {
            tab_id: self.id(),
            ..probe::call(self, TOP_FRAME, operations::PAGE_TIMINGS, &()).await?
        })
    }
}
