use lendtab_core::tab::page_logs::Query;
use lendtab_protocol::commands::{ConsoleLog, NetworkLog, ReadConsole, ReadNetwork};
use lendtab_protocol::{Handle, Result};

use crate::page::{logs, overrides};
use crate::runtime::clock;
use crate::state::handles::OnTab;
use crate::state::masking;

impl Handle<ReadConsole> for OnTab {
    async fn handle(&self, request: ReadConsole) -> Result<ConsoleLog> {
        logs::collect(self).await?;
        let (console, notes) = self.read(|tab| tab.logs.read_console(self.id(), &request))?;
        notes.into_iter().for_each(|note| self.call().note(note));
        Ok(console)
    }
}

impl Handle<ReadNetwork> for OnTab {
    async fn handle(&self, request: ReadNetwork) -> Result<NetworkLog> {
        let query = Query::new(&request)?;
        logs::collect(self).await?;
        let keeps_bodies = logs::terms(self.id()).bodies;
        let masker = masking::masker(self.session(), self.call().policy.shows);
        let (network, notes) =
            self.read(|tab| tab.logs.read_network(self.id(), &query, &masker, keeps_bodies, clock::now()))??;
        if request.wanted.bodies && !overrides::of(self.id()).bodies {
            overrides::change(self.id(), |overrides| overrides.bodies = true).await?;
            self.call().note(match keeps_bodies {
                true => "from now on, bodies are recorded on this tab's other sites too",
                false => "bodies are recorded from now on: repeat the action, then ask again",
            });
        }
        notes.into_iter().for_each(|note| self.call().note(note));
        Ok(network)
    }
}
