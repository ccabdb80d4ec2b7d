//! The source maps of a tab's scripts. They are fetched again, so each must prove to be of the code that ran.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::source_map::{Position, SourceMap};
use crate::access::sites::{is_loopback, may_name};
use crate::address::{origin, without_details};

const ENDINGS: [&str; 8] = ["js", "mjs", "cjs", "jsx", "ts", "tsx", "vue", "svelte"];
const MAX_LOADS: usize = 5000;
const MAX_BUNDLES: usize = 30;
const MAX_NOTES: usize = 3;
const MAX_SCRIPTS: usize = 200;
/// About 28 bytes each.
const MAX_MAPPINGS: usize = 1_000_000;

/// What came of looking for a script's map. `Ok(None)` is a script that is its own source.
pub type Lookup = Result<Option<Rc<SourceMap>>, String>;

#[derive(Debug, Default)]
pub struct Scripts {
    /// Each script that the page has loaded, with its `ETag` or `Last-Modified`.
    versions: BTreeMap<String, Option<String>>,
    /// For each path, the address under which it was last loaded.
    latest: BTreeMap<String, String>,
    /// The page has loaded a script again under another query, as hot reloading does.
    reloads_modules: bool,
    /// The page's last scripts, oldest first.
    order: VecDeque<String>,
    maps: BTreeMap<String, Lookup>,
    /// Why each script's positions were left as they are. The log outlives the page, and so does this.
    problems: BTreeMap<String, String>,
    /// The last console entry that has been through the maps.
    pub mapped_through: u64,
    /// A task is working through the rest.
    pub is_following: bool,
}

impl Scripts {
    pub fn note_load(&mut self, url: &str, version: Option<String>) {
        self.maps.retain(|known, _| known != url && !is_evaluated(known));
        self.reloads_modules |= is_hot_update(url);
        self.order.retain(|known| known != url);
        self.order.push_back(url.into());
        self.order.drain(..self.order.len().saturating_sub(MAX_BUNDLES));
        if self.versions.len() < MAX_LOADS {
            let earlier = self.latest.insert(without_details(url), url.into());
            self.reloads_modules |= earlier.is_some_and(|earlier| earlier != url);
            self.versions.insert(url.into(), version);
        }
    }

    /// A new page may run other code from the same addresses. What it takes from memory keeps its version.
    pub fn note_new_page(&mut self) {
        (self.latest, self.order, self.maps, self.reloads_modules) = Default::default();
        if self.versions.len() >= MAX_LOADS {
            self.versions.clear();
        }
    }

    /// Whether the script that the server now has under this version has its lines where the page's has.
    pub fn is_unchanged(&self, url: &str, version: Option<&str>) -> bool {
        let is_superseded = self.latest.get(&without_details(url)).is_some_and(|latest| latest != url);
        match self.versions.get(url).and_then(Option::as_deref).zip(version) {
            Some((loaded, now)) if loaded == now => true,
            // A server that reloads modules rewrites the imports of those that it leaves alone.
            Some(_) => self.reloads_modules && !is_superseded,
            None => !is_superseded,
        }
    }

    /// Whether to fetch a script for its map. A page can name any address in a stack trace.
    /// A library's map is large, and says little.
    pub fn is_worth_mapping(&self, page_url: &str, url: &str) -> bool {
        if is_evaluated(url) {
            return is_loopback(page_url) && !is_library(url);
        }
        // An inline script has the address of its page, which may do something each time that it is fetched.
        let has_ending = without_details(url).rsplit('.').next().is_some_and(|it| ENDINGS.contains(&it));
        let is_script = has_ending || self.versions.contains_key(url);
        may_name(page_url, url) && is_script && url.starts_with("http") && !is_library(url)
    }

    /// Where an evaluated module may have come from, the latest first.
    pub fn bundles(&self, page_url: &str) -> Vec<String> {
        self.order.iter().rev().filter(|url| origin(url) == origin(page_url)).cloned().collect()
    }

    pub fn lookup(&self, url: &str) -> Option<Lookup> {
        self.maps.get(url).cloned()
    }

    pub fn keep(&mut self, url: &str, lookup: Lookup) {
        let size = |it: &Lookup| it.as_ref().ok().and_then(Option::as_ref).map_or(0, |map| map.size());
        if self.maps.len() >= MAX_SCRIPTS || self.maps.values().map(size).sum::<usize>() > MAX_MAPPINGS {
            self.maps.clear();
        }
        match &lookup {
            Err(why) if self.problems.len() < MAX_SCRIPTS => self.problems.insert(url.into(), why.clone()),
            _ => self.problems.remove(url),
        };
        self.maps.insert(url.into(), lookup);
    }

    /// A note for the first few of these scripts whose positions are not those of their sources.
    pub fn notes<'a>(&self, urls: impl Iterator<Item = &'a str>) -> Vec<String> {
        let troubled: BTreeMap<_, _> = urls.filter_map(|url| self.problems.get_key_value(url)).collect();
        let note =
            |(url, why): (&String, &String)| format!("lines are as served, since {}", problem(url, why));
        troubled.into_iter().take(MAX_NOTES).map(note).collect()
    }
}

/// Whether it names a module that a development bundle runs with `eval`, and so no file.
pub fn is_evaluated(url: &str) -> bool {
    url.starts_with("webpack-internal:") || url.starts_with("webpack:")
}

/// Whether a script replaces modules of such a bundle, which keep their names.
pub fn is_hot_update(url: &str) -> bool {
    without_details(url).ends_with(".hot-update.js")
}

/// Whether a file is a package's, and not the application's own.
pub fn is_library(file: &str) -> bool {
    file.split(['/', '\\']).any(|folder| folder == "node_modules")
}

fn problem(url: &str, why: &str) -> String {
    format!("the source map of {} is of no use: {why}", without_details(url))
}

/// The maps that one command has looked for.
#[derive(Debug, Default)]
pub struct Maps(pub BTreeMap<String, Lookup>);

impl Maps {
    pub fn original(&self, served: &Position) -> Option<Position> {
        self.0.get(&served.url)?.as_ref().ok()?.as_ref()?.original(served.line, served.column)
    }

    /// What to say of each script whose map could not be used.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|(url, lookup)| Some(problem(url, lookup.as_ref().err()?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_that_was_edited_after_it_loaded_is_not_the_one_that_ran() {
        let mut scripts = Scripts::default();
        for name in ["a", "b"] {
            scripts.note_load(&format!("http://localhost/{name}.js"), Some("1".into()));
        }
        let unchanged = |scripts: &Scripts, name, version| {
            scripts.is_unchanged(&format!("http://localhost/{name}"), Some(version))
        };
        assert!(unchanged(&scripts, "a.js", "1") && !unchanged(&scripts, "a.js", "2"));
        scripts.note_load("http://localhost/a.js?t=9", Some("2".into()));
        assert!(!unchanged(&scripts, "a.js", "2") && unchanged(&scripts, "a.js?t=9", "2"));
        assert!(unchanged(&scripts, "b.js", "imports rewritten"));
        scripts.note_new_page();
        assert!(!unchanged(&scripts, "b.js", "2"));
    }

    #[test]
    fn a_page_on_the_web_cannot_point_at_this_machine() {
        let is_worth_mapping = |page, script| Scripts::default().is_worth_mapping(page, script);
        assert!(is_worth_mapping("http://localhost:3000/", "http://127.0.0.1:5173/a.js"));
        assert!(is_worth_mapping("https://example.com/", "https://cdn.example.org/a.js"));
        for script in
            ["http://localhost/a.js", "https://example.com/?a", "blob:https://example.com/1", "eval"]
        {
            assert!(!is_worth_mapping("https://example.com/", script), "{script}");
        }
    }
}
