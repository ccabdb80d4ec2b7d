//! The PDF reader: `bsk` as the host starts it for one file. See `lendtab_protocol::wire::pdf`.

mod cells;
mod columns;
mod document;
mod glyphs;
mod lines;
mod pieces;
mod sight;
#[cfg(test)]
mod tests;

use std::alloc::System;
use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use base64::engine::general_purpose::STANDARD;
use base64::read::DecoderReader;
use cap::Cap;
use lendtab_protocol::wire::pdf::{Failure, MAX_MEMORY_BYTES, MAX_SECONDS, Progress};

/// Only the reader sets a limit. Unlike the system's own limits, this one holds on every system.
#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

/// Forms nest, and a debug build's frames are large.
const STACK_BYTES: usize = 32 << 20;

pub fn serve() -> ExitCode {
    limit_memory();
    // A panic's message could quote the file.
    std::panic::set_hook(Box::new(|_| {}));
    if read_in_time().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Going over the limit aborts the process, which must not leave the file in a core dump.
fn limit_memory() {
    _ = ALLOCATOR.set_limit(MAX_MEMORY_BYTES);
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, setrlimit};
        _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    }
}

fn read_in_time() -> io::Result<()> {
    let deadline = Instant::now() + Duration::from_secs(MAX_SECONDS);
    let mut file = Vec::new();
    DecoderReader::new(io::stdin().lock(), &STANDARD).read_to_end(&mut file)?;
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let outcome = document::read(file, &mut |progress| _ = sender.send(progress));
        _ = sender.send(Progress::Ended(outcome.err()));
    })?;
    loop {
        let progress = match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(progress) => progress,
            Err(RecvTimeoutError::Timeout) => Progress::Ended(Some(Failure::TimeLimit)),
            Err(RecvTimeoutError::Disconnected) => Progress::Ended(Some(Failure::Damaged)),
        };
        writeln!(io::stdout(), "{}", serde_json::to_string(&progress)?)?;
        if matches!(progress, Progress::Ended(_)) {
            return Ok(());
        }
    }
}
