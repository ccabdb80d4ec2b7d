use lendtab_core::tab::page_logs::Query;
use lendtab_protocol::commands::{ConsoleLog, NetworkLog, ReadConsole, ReadNetwork};
use lendtab_protocol::{Handle, Result};

use crate::page::{logs, overrides, sources};
use crate::runtime::clock;
use crate::state::handles::OnTab;
use crate::state::masking;

impl Handle<ReadConsole> for OnTab {
    async fn handle(&self, request: ReadConsole) -> Result<ConsoleLog> {
        logs::collect(self).await?;
        Box::pin(sources::console::catch_up(self.id())).await;
        let (console, mut notes) = self.read(|tab| tab.logs.read_console(self.id(), &request))?;
        self.update(|tab| tab.logs.note_errors_told());
        let messages = console.log.entries.iter().map(|it| &it.record.message).filter(|it| it.line.is_some());
        let urls = messages.flat_map(|it| it.stack_trace.iter().map(|frame| &frame.url).chain([&it.url]));
        notes.extend(self.read(|tab| tab.scripts.notes(urls.map(String::as_str)))?);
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
