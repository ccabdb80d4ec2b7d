//! The log that all the hosts of one home share. It never holds what a call or its outcome says.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};

use lendtab_protocol::text::{one_line, shorten};
use tracing::Level;

use crate::Home;

const CURRENT: &str = "host.log";
const PREVIOUS: &str = "host.log.1";
/// The current file becomes the previous one at this size.
const MAX_FILE_BYTES: u64 = 1024 * 1024;
const MAX_MESSAGE_CHARS: usize = 2000;

/// Sends this process's events to the home's log. Events that cannot be written are dropped.
pub(crate) fn to_file(home: Home) {
    let format = tracing_subscriber::fmt().with_target(false).log_internal_errors(false);
    format.with_writer(move || Appender(home.clone())).init();
}

/// Sends this process's events to standard error, for `--verbose`.
pub fn to_stderr(verbosity: u8) {
    let level = if verbosity > 1 { Level::TRACE } else { Level::DEBUG };
    let format = tracing_subscriber::fmt().with_target(false).log_internal_errors(false);
    format.with_max_level(level).with_writer(io::stderr).init();
}

/// Another program's text, as one line of bounded length.
pub(crate) fn loggable(message: &str) -> String {
    one_line(&shorten(message, MAX_MESSAGE_CHARS))
}

/// Opens the file for each event: they are rare, and another host may have rotated it since the last.
struct Appender(Home);

impl Write for Appender {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let folder = self.0.log_folder().create()?;
        if fs::symlink_metadata(folder.entry(CURRENT)).is_ok_and(|file| file.len() >= MAX_FILE_BYTES) {
            fs::rename(folder.entry(CURRENT), folder.entry(PREVIOUS))?;
        }
        folder.file(CURRENT, OpenOptions::new().append(true).create(true))?.write(event)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether a host could add to the log.
pub fn check_writable(home: &Home) -> io::Result<()> {
    Appender(home.clone()).write(b"").map(drop)
}

/// Every whole line that is still kept, oldest first.
pub(crate) fn lines(home: &Home) -> io::Result<Vec<String>> {
    let mut text = Vec::new();
    for name in [PREVIOUS, CURRENT] {
        match home.log_folder().open().and_then(|folder| folder.file(name, OpenOptions::new().read(true))) {
            Ok(file) => _ = file.take(2 * MAX_FILE_BYTES).read_to_end(&mut text)?,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => return Err(cause),
        }
    }
    let text = String::from_utf8_lossy(&text);
    Ok(text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')).map(String::from).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_rotates_and_keeps_its_newest_lines() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path());
        for number in 0..3000 {
            Appender(home.clone()).write_all(format!("{number:01023}\n").as_bytes()).unwrap();
        }
        let kept: Vec<u32> = lines(&home).unwrap().iter().map(|line| line.parse().unwrap()).collect();
        assert_eq!(kept, (1024..3000).collect::<Vec<_>>());
    }

    #[cfg(unix)]
    #[test]
    fn no_link_in_the_home_is_followed() {
        use std::os::unix::fs::symlink;
        let scratch = tempfile::tempdir().unwrap();
        let outside = scratch.path().join("outside");
        fs::create_dir(&outside).unwrap();
        fs::write(outside.join(CURRENT), "mine\n").unwrap();
        let [folder, soft, hard] = ["folder", "soft", "hard"].map(|name| Home::at(scratch.path().join(name)));
        folder.create().unwrap();
        symlink(&outside, folder.log_folder().path()).unwrap();
        symlink(outside.join(CURRENT), soft.log_folder().create().unwrap().entry(CURRENT)).unwrap();
        fs::hard_link(outside.join(CURRENT), hard.log_folder().create().unwrap().entry(CURRENT)).unwrap();

        for home in [folder, soft, hard] {
            assert!(Appender(home.clone()).write_all(b"event\n").is_err());
            assert!(lines(&home).is_err());
        }
        assert_eq!(fs::read_to_string(outside.join(CURRENT)).unwrap(), "mine\n");
    }
}
