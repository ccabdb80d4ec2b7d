//! A download as the browser describes it.

use lendtab_protocol::commands::{DownloadInfo, DownloadState};
use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    pub id: i32,
    /// The whole path; empty until Chrome, or the person in a dialog, has chosen it.
    pub filename: String,
    /// The server's name for it, where the browser has not used that.
    pub name: Option<String>,
    pub state: DownloadState,
    pub bytes_received: u64,
    /// Zero or less if it is not known.
    pub total_bytes: i64,
    pub final_url: String,
    pub mime: String,
    pub danger: String,
    pub error: Option<String>,
}

impl Item {
    /// Whether Chrome keeps the file back until the person has answered its warning.
    pub fn is_held(&self) -> bool {
        let passing = ["safe", "accepted", "allowlistedByPolicy", "deepScannedSafe"];
        let scanning = ["asyncScanning", "asyncLocalPasswordScanning"];
        let danger = self.danger.as_str();
        self.state == DownloadState::InProgress && !passing.contains(&danger) && !scanning.contains(&danger)
    }

    /// Whether every byte is there, and Chrome has neither finished nor said why not.
    pub fn awaits_release(&self) -> bool {
        let whole = self.bytes_received > 0 && self.bytes_received == self.expected_bytes();
        self.state == DownloadState::InProgress && self.danger == "safe" && whole
    }

    /// Whether Chrome has yet to decide where the file goes.
    pub fn is_unplaced(&self) -> bool {
        self.state == DownloadState::InProgress && self.filename.is_empty()
    }

    pub fn expected_bytes(&self) -> u64 {
        self.total_bytes.try_into().unwrap_or(0)
    }

    /// `naming` is all that the site said about the name.
    pub fn info(&self, naming: &str) -> DownloadInfo {
        let name = self.filename.rsplit(['/', '\\']).next().unwrap_or_default();
        DownloadInfo {
            download_id: self.id,
            suggested_filename: self.name.clone().unwrap_or_else(|| without_counter(name, naming)),
            state: self.state,
            byte_size: self.bytes_received,
            mime: Some(self.mime.clone()).filter(|mime| !mime.is_empty()),
            danger: self.danger.clone(),
            error: self.error.clone(),
            earlier: false,
        }
    }
}

/// Takes out the ` (1)` or `(1)` that the browser adds when the person's downloads folder already has the name.
fn without_counter(name: &str, naming: &str) -> String {
    let parts = name
        .rsplit_once('(')
        .and_then(|(stem, rest)| Some((stem.strip_suffix(' ').unwrap_or(stem), rest.split_once(')')?)));
    let Some((stem, (count, extension))) = parts else { return name.into() };
    let is_counter = count.parse::<u8>().is_ok() && (extension.is_empty() || extension.starts_with('.'));
    let naming = naming.replace("%28", "(").replace("%29", ")");
    let sites_own = naming.contains(&format!("({count})")) && !stem.ends_with(&format!("({count})"));
    if is_counter && !sites_own { format!("{stem}{extension}") } else { name.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_browsers_own_counter_is_dropped() {
        assert_eq!(without_counter("a (2).tar.gz", "a.tar.gz"), "a.tar.gz");
        assert_eq!(without_counter("a (1) (1).csv", "a (1).csv"), "a (1).csv");
        assert_eq!(without_counter("a (1).csv", "filename*=UTF-8''a%20%281%29.csv"), "a (1).csv");
        assert_eq!(without_counter("a(1).csv", "a.csv"), "a.csv");
        assert_eq!(without_counter("a(1).csv", "a(1).csv"), "a(1).csv");
        assert_eq!(without_counter("a (2024).csv", ""), "a (2024).csv");
        assert_eq!(without_counter("a (1) b.csv", ""), "a (1) b.csv");
    }

    #[test]
    fn an_unknown_verdict_holds_the_file() {
        let held = |danger: &str| Item { danger: danger.into(), ..Default::default() }.is_held();
        assert!(held("file") && held("uncommon") && held("somethingNew"));
        assert!(!held("safe") && !held("accepted") && !held("asyncScanning"));
    }
}
