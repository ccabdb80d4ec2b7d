//! Starting the relay's program, and explaining why it did not answer.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::wire::Version;
use lendtab_protocol::{Error, Reason, Result};
use tokio::io::{AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::messages::{FromRelay, ToRelay};
use crate::frame::{self, Frame};

/// Holds the command line that starts the relay.
pub const VARIABLE: &str = "BSK_RELAY";
/// How long a relay may take over anything but a call.
pub const TIMEOUT: Duration = Duration::from_secs(30);
/// How long a program that has closed its output is given to exit.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_STDERR_BYTES: usize = 600;
const MAX_HELLO_BYTES: u32 = 4096;

/// A running relay, which is killed when this is dropped.
pub struct Process {
    child: Child,
    pub output: BufReader<ChildStdout>,
    stderr: JoinHandle<String>,
}

/// Runs `line` and exchanges hellos with it.
pub async fn start(line: &str) -> Result<(Process, ChildStdin)> {
    let words = shlex::split(line).unwrap_or_default();
    let (name, arguments) = words
        .split_first()
        .ok_or_else(|| failed(format!("{VARIABLE} is not a command line: check its quotes")))?;
    let cannot_start = |cause| failed(format!("cannot start the relay {}: {cause}", quote(name)));
    let mut command = Command::new(name);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.kill_on_drop(true).spawn().map_err(cannot_start)?;
    let (Some(mut input), Some(output), Some(errors)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(cannot_start(io::ErrorKind::BrokenPipe.into()));
    };
    let mut program =
        Process { child, output: BufReader::new(output), stderr: tokio::spawn(stderr_tail(errors)) };
    // If the program has ended already, reading will show it.
    _ = frame::send(&mut input, &ToRelay::Hello(Version::current())).await;
    match timeout(TIMEOUT, program.read_hello()).await {
        Ok(Some(hello)) => hello.map(|()| (program, input)),
        Ok(None) => {
            Err(failed(format!("the relay ended before it answered ({})", program.exit_report().await)))
        }
        Err(_) => Err(timed_out()),
    }
}

impl Process {
    /// `None` if the program printed nothing.
    async fn read_hello(&mut self) -> Option<Result<()>> {
        // Text would be taken for a length, and then be waited for.
        let mut start = Vec::new();
        (&mut self.output).take(5).read_to_end(&mut start).await.ok().filter(|&count| count > 0)?;
        if !matches!(start[..], [a, b, c, d, b'{'] if u32::from_ne_bytes([a, b, c, d]) <= MAX_HELLO_BYTES) {
            return Some(Err(banner(&[&start, self.output.buffer()].concat())));
        }
        Some(Frame::read(&mut start.as_slice().chain(&mut self.output)).await?.decode().and_then(
            |it| match it {
                FromRelay::Hello(_) => Ok(()),
                FromRelay::Refused(error) => Err(error),
                _ => Err(failed("the relay spoke out of turn".into())),
            },
        ))
    }

    /// Its exit status, and the end of what it wrote to standard error.
    pub async fn exit_report(mut self) -> String {
        let status = timeout(EXIT_TIMEOUT, self.child.wait()).await.ok().and_then(io::Result::ok);
        let status = status.map_or("it closed its output".into(), |status| status.to_string());
        match timeout(EXIT_TIMEOUT, self.stderr).await {
            Ok(Ok(said)) if !said.is_empty() => format!("{status}; it said {}", quote(&said)),
            _ => status,
        }
    }
}

async fn stderr_tail(mut errors: ChildStderr) -> String {
    let mut kept = Vec::new();
    while errors.read_buf(&mut kept).await.is_ok_and(|count| count > 0) {
        kept.drain(..kept.len().saturating_sub(MAX_STDERR_BYTES));
    }
    String::from_utf8_lossy(&kept).trim().into()
}

fn banner(printed: &[u8]) -> Error {
    let text = String::from_utf8_lossy(printed);
    let line = shorten(text.trim_start().lines().next().unwrap_or_default(), 120);
    failed(format!("the relay printed {} instead of its greeting", quote(&line))).with_hint(
        "Nothing but `bsk relay` may write to its standard output. Silence the remote shell's start-up files \
         for commands, and do not pass -t to ssh.",
    )
}

pub fn timed_out() -> Error {
    failed(format!("the relay did not answer within {}s", TIMEOUT.as_secs()))
}

pub fn failed(message: String) -> Error {
    Error::new(Reason::RelayFailed, message)
}
