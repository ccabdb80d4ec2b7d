//! This side of `network`, which writes the file of `--har`.

mod har;

use lendtab_host::Home;
use lendtab_protocol::commands::{HarFile, LogEntries, NetworkLog, ReadNetwork};
use lendtab_protocol::text::safe_json;
use lendtab_protocol::wire::{Outcome, Scope};
use serde_json::json;

use super::page::{destination, forward, write};
use crate::client::typed;

pub async fn read(home: &Home, request: ReadNetwork, scope: Scope) -> Outcome {
    let out = destination(request.har.as_deref())?;
    let mut answer = forward(home, request, scope).await?;
    if let Some(path) = out {
        let network: NetworkLog = typed(&answer.result)?;
        let rest = LogEntries { entries: Vec::new(), ..network.log };
        let requests = har::in_order(network.log.entries.into_iter().map(|it| it.record), network.pending);
        let path = write(path, safe_json(&format!("{:#}\n", har::archive(&requests))).as_bytes())?;
        let har = Some(HarFile { path: path.display().to_string(), requests: requests.len() });
        answer.result = json!(NetworkLog { log: rest, pending: Vec::new(), har });
    }
    Ok(answer)
}
