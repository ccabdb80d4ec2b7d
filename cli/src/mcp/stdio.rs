//! Standard input and output, between the client and the MCP library, so that every line gets an answer.

use std::io;

use lendtab_protocol::Result;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::Mutex;

use super::unreadable;
use crate::fs::unprinted;

/// With its line break. It is the library's own limit.
const MAX_LINE_BYTES: usize = 16 * 1024 * 1024;
const PIPE_BYTES: usize = 256 * 1024;

/// The library's transport, and the work that serves it until the library hangs up.
pub fn open() -> ((DuplexStream, DuplexStream), impl Future<Output = Result<()>>) {
    let ((requests, input), (replies, output)) =
        (tokio::io::duplex(PIPE_BYTES), tokio::io::duplex(PIPE_BYTES));
    let carrying = async move {
        let stdout = Mutex::new(tokio::io::stdout());
        let reading = async {
            read(requests, &stdout).await?;
            std::future::pending().await
        };
        let ended = tokio::select! {
            ended = reading => ended,
            ended = write(replies, &stdout) => ended,
        };
        ended.or_else(
            |cause| if cause.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(unprinted(&cause)) },
        )
    };
    ((input, output), carrying)
}

/// Fails only if a refusal cannot be printed.
async fn read(mut requests: DuplexStream, stdout: &Mutex<Stdout>) -> io::Result<()> {
    let mut stdin = BufReader::new(tokio::io::stdin());
    let mut next = async || {
        let mut line = Vec::new();
        let length = (&mut stdin).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line).await.ok()?;
        (length > 0).then_some(line)
    };
    let is_partial = |line: &[u8]| line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n");
    while let Some(line) = next().await {
        let refusal = if is_partial(&line) {
            while next().await.is_some_and(|rest| is_partial(&rest)) {}
            Some(unreadable::too_long(&line, MAX_LINE_BYTES))
        } else if line.trim_ascii().is_empty() {
            continue;
        } else {
            unreadable::refusal(&line)
        };
        match refusal {
            Some(refusal) => print(stdout, format!("{refusal}\n").as_bytes()).await?,
            None if requests.write_all(&line).await.is_err() => break,
            None => {}
        }
    }
    Ok(())
}

async fn write(replies: DuplexStream, stdout: &Mutex<Stdout>) -> io::Result<()> {
    let mut replies = BufReader::new(replies);
    loop {
        let mut line = Vec::new();
        if replies.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        print(stdout, &line).await?;
    }
}

async fn print(stdout: &Mutex<Stdout>, line: &[u8]) -> io::Result<()> {
    let mut stdout = stdout.lock().await;
    stdout.write_all(line).await?;
    stdout.flush().await
}
