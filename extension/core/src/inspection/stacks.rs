//! Putting the positions in a console message through source maps.

use lendtab_protocol::commands::ConsoleMessage;

use super::scripts::{Maps, is_library};
use super::source_map::{Position, map_text};
use crate::access::sites::is_loopback;

/// The scripts whose maps a message needs. On the web only errors are worth a download.
pub fn scripts_in(message: &ConsoleMessage, page_url: &str) -> Vec<String> {
    let mut urls = Vec::new();
    if message.level == "error" || is_loopback(page_url) {
        map_positions(&mut message.clone(), |served| {
            urls.push(served.url.clone());
            None
        });
    }
    urls
}

impl Maps {
    /// Only once for a message: a source may have the same address as the script that was made of it.
    pub fn apply(&self, message: &mut ConsoleMessage) {
        map_positions(message, |served| self.original(served));
        // A framework throws again what it has caught, and a library throws for its caller's mistake.
        let own = message.stack_trace.iter().find(|frame| !is_library(&frame.url));
        if let Some(frame) = own.filter(|_| is_library(&message.url)) {
            (message.url, message.line, message.column) =
                (frame.url.clone(), Some(frame.line), Some(frame.column));
        }
    }
}

fn map_positions(message: &mut ConsoleMessage, mut map: impl FnMut(&Position) -> Option<Position>) {
    let served = message.line.zip(message.column).map(|(line, column)| Position {
        url: message.url.clone(),
        line,
        column,
    });
    if let Some(Position { url, line, column }) = served.and_then(|served| map(&served)) {
        (message.url, message.line, message.column) = (url, Some(line), Some(column));
    }
    for frame in &mut message.stack_trace {
        let served = Position { url: frame.url.clone(), line: frame.line, column: frame.column };
        Position { url: frame.url, line: frame.line, column: frame.column } = map(&served).unwrap_or(served);
    }
    message.text = map_text(&message.text, map);
}
