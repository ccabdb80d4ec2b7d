use lendtab_protocol::commands::{Console, ConsoleMessage, LogEntries, Network, NetworkRequest};
use lendtab_protocol::{Handle, Result};

use crate::page::{logs, overrides};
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
