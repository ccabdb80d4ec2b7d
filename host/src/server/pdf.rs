//! Having a PDF's text read in a process of its own, which a hostile file can take down without harm.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use lendtab_protocol::wire::ToExtension;
use lendtab_protocol::wire::pdf::{Failure, MAX_SECONDS, PdfText, Progress, READER_ARGUMENT};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::sync::Semaphore;
use tracing::warn;

use super::broker::Broker;

/// Each may take the whole allowance of memory.
const MAX_READERS: usize = 2;
/// The reader keeps to its own limit, so that it ends even if the host is killed.
const KILL_AFTER: Duration = Duration::from_secs(MAX_SECONDS + 2);
/// What Rust writes before it aborts for want of memory.
const OUT_OF_MEMORY: &str = "memory allocation of";

pub struct Readers {
    /// Found at the start: once an update has replaced this program, Linux no longer gives its path.
    program: PathBuf,
    turns: Semaphore,
}

impl Readers {
    pub fn new() -> Arc<Self> {
        let program = std::env::current_exe().unwrap_or_default();
        Arc::new(Self { program, turns: Semaphore::new(MAX_READERS) })
    }

    /// Reads a file, given in base64, and answers the extension in due course.
    pub fn spawn(self: &Arc<Self>, broker: &Arc<Broker>, id: u64, data: String) {
        let (readers, broker) = (Arc::clone(self), Arc::clone(broker));
        tokio::spawn(async move {
            let _turn = readers.turns.acquire().await;
            let mut text = PdfText::default();
            text.failure = match tokio::time::timeout(KILL_AFTER, readers.read(data, &mut text)).await {
                Ok(Ok(failure)) => failure,
                Ok(Err(cause)) => {
                    warn!("the PDF reader failed: {cause}");
                    Some(Failure::ReaderFailed)
                }
                Err(_) => Some(Failure::TimeLimit),
            };
            broker.send(ToExtension::PdfRead { id, text }).await;
        });
    }

    /// Adds to `text` for as long as the reader goes on, and gives what stopped it early.
    async fn read(&self, data: String, text: &mut PdfText) -> io::Result<Option<Failure>> {
        let mut command = Command::new(&self.program);
        command.arg(READER_ARGUMENT).env("RUST_BACKTRACE", "0").kill_on_drop(true);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut input, output), mut errors) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all(data.as_bytes()).await?;
        drop((input, data));
        let mut lines = BufReader::new(output).lines();
        while let Some(line) = lines.next_line().await? {
            match serde_json::from_str(&line) {
                Ok(Progress::Opened(summary)) => text.summary = summary,
                Ok(Progress::Page(page)) => text.pages.push(page),
                Ok(Progress::Ended(failure)) => return Ok(failure),
                Err(_) => break,
            }
        }
        let mut last_words = String::new();
        errors.read_to_string(&mut last_words).await?;
        if last_words.contains(OUT_OF_MEMORY) {
            return Ok(Some(Failure::MemoryLimit));
        }
        Err(io::Error::other(child.wait().await?.to_string()))
    }
}
