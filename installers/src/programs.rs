//! Other programs on this machine.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use lendtab_protocol::text::{one_line, shorten};
use lendtab_protocol::wire::HOST_NAME;

const PATIENCE: Duration = Duration::from_secs(20);

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| {
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&file) & 0o111 == 0 {
            return false;
        }
        file.is_file()
    })
}

/// What the shell would run by this name.
pub fn on_path(name: &str) -> Option<PathBuf> {
    which::which_global(name).ok()
}

/// Each program of this name on PATH, but for those that depend on the current folder.
pub fn all_on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    which::which_all_global(name).into_iter().flatten().filter(|path| path.is_absolute())
}

/// Whether this is some release of ours, as other tools have a `bsk` too. It is read, not run.
pub fn is_lendtab(path: &Path) -> bool {
    fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(HOST_NAME))
}

/// What a program that should end at once prints, or why it failed.
pub fn ask(program: &Path, argument: &str) -> io::Result<String> {
    let mut command = Command::new(program);
    let mut child =
        command.arg(argument).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > PATIENCE {
            child.kill()?;
            child.wait()?;
            return Err(io::Error::other("it does not answer"));
        }
        thread::sleep(Duration::from_millis(2));
    }
    let output = child.wait_with_output()?;
    match output.status.success() {
        true => Ok(complaint(&output.stdout)),
        false => Err(io::Error::other(format!("{}: {}", output.status, complaint(&output.stderr)))),
    }
}

/// A program's output as one short line.
pub fn complaint(output: &[u8]) -> String {
    one_line(&shorten(String::from_utf8_lossy(output).trim(), 400))
}
