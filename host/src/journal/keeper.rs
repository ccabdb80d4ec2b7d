//! A host's writing of journals, and the call that asks it how that has gone.
//!
//! Only the host can say: a client in a sandbox sees other mounts and has other limits.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lendtab_protocol::wire::{Answer, Call, JournalId, Outcome, Scope};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};
use tracing::warn;

use super::files;
use super::losses::{self, Loss};
use crate::Home;
use crate::client::Endpoint;
use crate::log::loggable;

const METHOD: &str = "journal-health";
const RECENT: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_UNMARKED: usize = 1000;
const TIMEOUT: Duration = Duration::from_secs(5);
/// More than some file systems keep beside a file's name.
const TRIAL_BYTES: usize = 4096;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Health {
    /// Why no journal could be written just now.
    pub obstacle: Option<String>,
    pub losses: Vec<Loss>,
}

/// Asks a host. About one journal, it tells only of a loss that no file shows. One of an earlier release has no answer.
pub async fn health(endpoint: &Endpoint, about: Option<&JournalId>) -> Option<Health> {
    let call = Call { method: METHOD.into(), scope: Scope::default(), params: json!(about) };
    let (_, outcome) = tokio::time::timeout(TIMEOUT, endpoint.call(&call)).await.ok()?.ok()?;
    serde_json::from_value(outcome.ok()?.result).ok()
}

/// What this process can tell, for when no host runs.
pub fn health_without_host(home: &Home) -> Health {
    Keeper { home: home.clone(), unmarked: Mutex::default() }.health(None)
}

pub struct Keeper {
    home: Home,
    /// The losses for which there was not even room for a mark.
    unmarked: Mutex<Vec<Loss>>,
}

impl Keeper {
    pub fn start(home: &Home) -> Self {
        _ = files::prune(home);
        Self { home: home.clone(), unmarked: Mutex::default() }
    }

    pub fn append(&self, id: &JournalId, entry: &str) {
        if let Err(cause) = files::append(&self.home, id, entry) {
            warn!("cannot write the journal of {}: {cause}", loggable(&id.session));
            let (loss, mut unmarked) = (Loss::of(id, &cause), self.unmarked());
            if !unmarked.contains(&loss) && unmarked.len() < MAX_UNMARKED {
                unmarked.push(loss);
            }
        }
        self.mark();
    }

    /// The outcome of a call, if it is for this. It goes by the first bytes, so that no other call is parsed.
    pub fn answer(&self, call: &RawValue) -> Option<Box<RawValue>> {
        call.get().strip_prefix(r#"{"method":""#)?.strip_prefix(METHOD)?.strip_prefix('"')?;
        let about = serde_json::from_value(serde_json::from_str::<Call>(call.get()).ok()?.params).ok()?;
        let outcome: Outcome = Ok(Answer { result: json!(self.health(about)), ..Answer::default() });
        to_raw_value(&outcome).ok()
    }

    fn health(&self, about: Option<JournalId>) -> Health {
        self.mark();
        let mut losses = self.unmarked().clone();
        let Some(id) = about else {
            losses.extend(losses::marked(&self.home, RECENT));
            return Health { obstacle: self.try_writing().err().map(|cause| cause.to_string()), losses };
        };
        losses.retain(|loss| loss.is_of(&id) && Some(loss.created_at_ms) >= files::latest(&self.home, &id));
        Health { obstacle: None, losses }
    }

    fn try_writing(&self) -> io::Result<()> {
        let folder = self.home.journal_folder().create()?;
        let mut trial = tempfile::tempfile_in(folder.entry(""))?;
        trial.write_all(&[b'\n'; TRIAL_BYTES])
    }

    fn mark(&self) {
        self.unmarked().retain(|loss| loss.mark(&self.home).is_err());
    }

    fn unmarked(&self) -> MutexGuard<'_, Vec<Loss>> {
        self.unmarked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use lendtab_protocol::Reason;

    use super::*;

    fn id(created_at_ms: Option<u64>, tenant: Option<&str>) -> JournalId {
        JournalId { session: "work".into(), created_at_ms, tenant: tenant.map(Into::into) }
    }

    /// Runs `work` while a file stands in the place of each of these folders.
    fn obstructed(home: &Home, folders: &[&str], work: impl FnOnce()) {
        let paths = folders.iter().map(|name| home.path().join(name));
        for path in paths.clone() {
            fs::create_dir_all(&path).unwrap();
            fs::rename(&path, path.with_extension("aside")).unwrap();
            fs::write(path, "").unwrap();
        }
        work();
        for path in paths {
            fs::remove_file(&path).unwrap();
            fs::rename(path.with_extension("aside"), path).unwrap();
        }
    }

    #[test]
    fn a_session_without_a_journal_is_neither_absent_nor_an_earlier_one() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path());
        let keeper = Keeper::start(&home);
        keeper.append(&id(Some(1), None), "1");
        obstructed(&home, &["journals"], || {
            keeper.append(&id(Some(2), None), "2");
            assert!(keeper.health(None).obstacle.is_some());
        });
        let entries = files::entries(&home, &id(None, None)).unwrap();
        assert!(entries.len() == 1 && entries[0].contains("could not be written"), "{entries:?}");
        assert_eq!(files::entries(&home, &id(Some(1), None)).unwrap(), ["1"]);
        assert_eq!(files::entries(&home, &id(None, Some("t"))).unwrap_err().reason, Reason::SessionNotFound);
        keeper.append(&id(Some(3), None), "3");
        assert_eq!(files::entries(&home, &id(None, None)).unwrap(), ["3"]);
    }

    #[test]
    fn a_loss_that_cannot_be_marked_is_told_and_marked_later() {
        let scratch = tempfile::tempdir().unwrap();
        let (home, id) = (Home::at(scratch.path()), id(Some(1), Some("t")));
        let keeper = Keeper::start(&home);
        obstructed(&home, &["journals", "run"], || {
            keeper.append(&id, "1");
            assert_eq!(keeper.health(Some(id.clone())).losses.len(), 1);
        });
        keeper.append(&id, "2");
        let entries = files::entries(&home, &id).unwrap();
        assert!(entries[0] == "2" && entries[1].contains("could not be written"), "{entries:?}");
    }
}
