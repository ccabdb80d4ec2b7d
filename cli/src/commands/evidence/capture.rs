//! Gathering a bundle's parts with ordinary reads, none of which takes focus.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use lendtab_protocol::commands::{
    Console, LogEntries, LogEntry, LogRange, LoggedMessage, LoggedRequest, MAX_RECORD_CHARS, Network,
    PageSpeed, PendingRequest, PictureSource, ReadConsole, ReadNetwork, ReadTimings, Snapshot, TabInfo,
    TabList, TabScope, TakeScreenshot,
};
use lendtab_protocol::policy::ClientCommand;
use lendtab_protocol::trace::Trace;
use lendtab_protocol::{Code, Error, Millis, Reason, Result};

use super::assessment::Assessment;
use crate::commands::subcalls::Subcalls;
use crate::commands::traces;

const PART_TIMEOUT: Millis = Millis::seconds(15);
const ENTRIES_PER_READ: usize = 200;
/// Enough for all that a tab keeps, and an end to a page that never stops logging.
const READS_PER_LOG: usize = 4;

/// Each part, or why it is missing.
pub struct Capture {
    pub at: Timestamp,
    pub session: String,
    pub tab: Option<TabInfo>,
    /// The failure for which the bundle is saved.
    pub failure: Option<Error>,
    pub trace: Result<Trace>,
    pub snapshot: Result<String>,
    /// A PNG.
    pub screenshot: Result<Vec<u8>>,
    /// How it differs from the browser's own picture, if it is redrawn.
    pub redrawn: Option<String>,
    pub timings: Result<PageSpeed>,
    pub console: Result<Vec<LogEntry<LoggedMessage>>>,
    pub network: Result<Vec<LogEntry<LoggedRequest>>>,
    pub pending: Vec<PendingRequest>,
    /// What the reads said of their own limits.
    pub notes: Vec<String>,
}

impl Capture {
    /// Fails only if there is nothing to show.
    pub async fn take(subcalls: &Subcalls, failure: Option<Error>) -> Result<Self> {
        let (at, session) = (Timestamp::now(), subcalls.session()?.to_owned());
        let trace = traces::fetch_with(subcalls).await;
        if let Err(error) = &trace
            && ends_everything(error)
        {
            return Err(error.clone());
        }
        let mut reader = PartReader { subcalls, tab: None, obstacle: None };
        reader.tab = reader.find_tab().await;
        let snapshot = reader.read(Snapshot::default()).await.map(|page| page.text);
        let taken = reader.read(TakeScreenshot::default()).await;
        let redrawn = taken
            .as_ref()
            .ok()
            .filter(|it| it.source == PictureSource::Redrawn)
            .map(|it| it.redrawing_note());
        let screenshot = taken.and_then(|taken| {
            let png = taken.image.data.and_then(|data| STANDARD.decode(data).ok());
            png.ok_or_else(|| Error::new(Reason::ScreenshotCaptureFailed, "no picture came back"))
        });
        let timings = reader.read(ReadTimings::default()).await;
        // The logs of a hung page are kept outside it.
        reader.obstacle.take_if(|error| error.reason == Reason::PageUnresponsive);
        let console = |excerpt| ReadConsole::from(Console { excerpt, include_stack: true });
        let console = reader.log(console, |read| read.log).await;
        let mut pending = Vec::new();
        let network = |excerpt| ReadNetwork::from(Network { excerpt, bodies: false });
        let network = reader.log(network, |read| {
            pending = read.pending;
            read.log
        });
        let network = network.await;
        if let (Err(_), Err(error), Err(_)) = (&trace, &snapshot, &network) {
            return Err(error.clone());
        }
        subcalls.forget_notes(|note| note.contains("--since"));
        let (tab, notes) = (reader.tab, subcalls.notes());
        Ok(Self {
            at,
            session,
            tab,
            failure,
            trace,
            snapshot,
            screenshot,
            redrawn,
            timings,
            console,
            network,
            pending,
            notes,
        })
    }

    /// Why the trace lacks steps, if it does.
    pub fn gap(&self) -> Option<Error> {
        traces::gap(self.trace.as_ref().ok()?)
    }

    pub fn assessment(&self) -> Assessment {
        Assessment::of(self.trace.as_ref().ok(), self.failure.is_some())
    }
}

/// Whether the caller has no such session to read from.
pub fn ends_everything(error: &Error) -> bool {
    use Reason::*;
    matches!(error.reason, SessionRequired | SessionNotFound | SessionOwnedByAnotherThread | NoBrowser)
}

struct PartReader<'a> {
    subcalls: &'a Subcalls,
    /// Chosen once, so that every part is of the same tab.
    tab: Option<TabInfo>,
    /// A failure that the next read would only repeat, after another wait or another question to the person.
    obstacle: Option<Error>,
}

impl PartReader<'_> {
    async fn find_tab(&mut self) -> Option<TabInfo> {
        let wanted = self.subcalls.scope().tab_id;
        let tabs = self.read(TabList { scope: TabScope::Agent }).await.ok()?.tabs;
        tabs.into_iter().find(|tab| wanted.map_or(tab.current, |id| id == tab.tab_id))
    }

    async fn read<R: ClientCommand>(&mut self, request: R) -> Result<R::Reply> {
        self.obstacle.clone().map_or(Ok(()), Err)?;
        let mut scope = self.subcalls.scope();
        scope.tab_id = self.tab.as_ref().map(|tab| tab.tab_id).or(scope.tab_id);
        scope.timeout = Some(PART_TIMEOUT);
        self.subcalls.ask_in(scope, request).await.inspect_err(|error| {
            let stays = matches!(error.reason, Reason::PageUnresponsive | Reason::ConfirmationTimeout)
                || matches!(error.reason.code(), Code::UserAborted | Code::Cancelled)
                || ends_everything(error);
            self.obstacle = stays.then(|| error.clone());
        })
    }

    async fn log<T, R: ClientCommand>(
        &mut self,
        request: fn(LogRange) -> R,
        mut entries_of: impl FnMut(R::Reply) -> LogEntries<T>,
    ) -> Result<Vec<LogEntry<T>>> {
        let (mut entries, mut since) = (Vec::new(), 0);
        let (limit, max_text_chars) = (Some(ENTRIES_PER_READ as u32), Some(MAX_RECORD_CHARS as u32));
        for _ in 0..READS_PER_LOG {
            let read =
                entries_of(self.read(request(LogRange { since: Some(since), limit, max_text_chars })).await?);
            let is_last = read.entries.len() < ENTRIES_PER_READ;
            since = read.next_since;
            entries.extend(read.entries);
            if is_last {
                break;
            }
        }
        Ok(entries)
    }
}
