//! The agent's end: one relay for the whole process, started when first needed and again if it has died.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lendtab_protocol::wire::{HostInfo, JournalId};
use lendtab_protocol::{Error, Reason, Result};
use serde_json::value::RawValue;
use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;
use tokio::sync::{Notify, mpsc, oneshot};

use super::messages::{FromRelay, ToRelay};
use super::process::{Process, TIMEOUT, VARIABLE, failed, start, timed_out};
use crate::client::failure::Failure;
use crate::frame::{self, Frame};

static CURRENT: tokio::sync::Mutex<Option<Arc<Link>>> = tokio::sync::Mutex::const_new(None);

/// Who waits for each answer or, once the link is down, why it is.
type Waiters = Result<HashMap<u64, oneshot::Sender<FromRelay>>, String>;

pub struct Link {
    frames: mpsc::UnboundedSender<Vec<u8>>,
    last_id: AtomicU64,
    waiters: Mutex<Waiters>,
    abandoned: Notify,
}

impl Link {
    /// The link, if the environment names a relay.
    pub async fn from_env() -> Result<Option<Arc<Self>>> {
        let Some(line) = std::env::var_os(VARIABLE).filter(|line| !line.is_empty()) else { return Ok(None) };
        let mut current = CURRENT.lock().await;
        if current.as_ref().is_none_or(|link| link.waiters().is_err()) {
            let (program, input) = start(&line.to_string_lossy()).await?;
            let (frames, queued) = mpsc::unbounded_channel();
            let waiters = Mutex::new(Ok(HashMap::new()));
            let link = Arc::new(Self { frames, last_id: 0.into(), waiters, abandoned: Notify::new() });
            tokio::spawn(write(input, queued));
            tokio::spawn(Arc::clone(&link).read(program));
            *current = Some(link);
        }
        Ok(current.clone())
    }

    /// The path of each socket on the other machine.
    pub async fn sockets(&self) -> Result<Vec<String>> {
        self.lines(|id| ToRelay::Sockets { id }).await
    }

    pub async fn log(&self) -> Result<Vec<String>> {
        self.lines(|id| ToRelay::Log { id }).await
    }

    pub async fn journal(&self, journal: JournalId) -> Result<Vec<String>> {
        self.lines(|id| ToRelay::Journal { id, journal }).await
    }

    pub async fn call(
        &self,
        browser: &str,
        call: Box<RawValue>,
    ) -> Result<(HostInfo, Box<RawValue>), Failure> {
        let pending = self.send(|id| ToRelay::Call { id, browser: Some(browser.into()), call });
        match (&mut pending.map_err(Failure::Refused)?.answer).await {
            Ok(FromRelay::Reply { outcome, host, .. }) => Ok((host, outcome)),
            Ok(FromRelay::Failed { failure, .. }) => Err(failure),
            _ => Err(Failure::Lost(Error::new(Reason::ConnectionLost, self.why_down()).with_hint(
                "The next command starts the relay again. Observe the page before repeating an action.",
            ))),
        }
    }

    async fn lines(&self, request: impl FnOnce(u64) -> ToRelay) -> Result<Vec<String>> {
        match tokio::time::timeout(TIMEOUT, &mut self.send(request)?.answer).await {
            Ok(Ok(FromRelay::Lines { lines, .. })) => lines,
            Ok(_) => Err(failed(self.why_down())),
            Err(_) => {
                // A network that has gone away closes nothing.
                self.abandoned.notify_one();
                Err(timed_out())
            }
        }
    }

    fn send(&self, request: impl FnOnce(u64) -> ToRelay) -> Result<Pending<'_>> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let frame = frame::encode(&request(id))?;
        let (waiter, answer) = oneshot::channel();
        self.waiters().as_mut().map_err(|why| failed(why.clone()))?.insert(id, waiter);
        _ = self.frames.send(frame);
        Ok(Pending { link: self, id, answer })
    }

    async fn read(self: Arc<Self>, mut program: Process) {
        let problem = tokio::select! {
            ended = self.deliver(&mut program) => ended.err(),
            () = self.abandoned.notified() => Some(timed_out()),
        };
        let why = match problem {
            Some(error) => error.message,
            None => program.exit_report().await,
        };
        *self.waiters() = Err(format!("the relay ended before it answered ({why})"));
    }

    async fn deliver(&self, program: &mut Process) -> Result<()> {
        while let Some(frame) = Frame::read(&mut program.output).await {
            let message = frame.decode()?;
            let id = match message {
                FromRelay::Reply { id, .. } | FromRelay::Failed { id, .. } | FromRelay::Lines { id, .. } => {
                    id
                }
                FromRelay::Refused(error) => return Err(error),
                FromRelay::Hello(_) => continue,
            };
            if let Some(waiter) = self.take_waiter(id) {
                _ = waiter.send(message);
            }
        }
        Ok(())
    }

    fn why_down(&self) -> String {
        self.waiters().as_ref().err().map_or("the relay spoke out of turn".into(), String::clone)
    }

    fn take_waiter(&self, id: u64) -> Option<oneshot::Sender<FromRelay>> {
        self.waiters().as_mut().ok()?.remove(&id)
    }

    fn waiters(&self) -> MutexGuard<'_, Waiters> {
        self.waiters.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A task of its own, so that a caller that is cancelled never leaves half a frame.
async fn write(mut input: ChildStdin, mut queued: mpsc::UnboundedReceiver<Vec<u8>>) {
    while let Some(frame) = queued.recv().await
        && input.write_all(&frame).await.is_ok()
    {}
}

/// A request in flight. Dropping it unanswered cancels it.
struct Pending<'a> {
    link: &'a Link,
    id: u64,
    answer: oneshot::Receiver<FromRelay>,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if self.link.take_waiter(self.id).is_some()
            && let Ok(frame) = frame::encode(&ToRelay::Cancel { id: self.id })
        {
            _ = self.link.frames.send(frame);
        }
    }
}
