//! Which of the application's components an element belongs to.

use lendtab_protocol::commands::ComponentSource;
use lendtab_protocol::text::shorten;
use lendtab_protocol::{Error, Reason, Result};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::scripts::{Maps, is_library};
use super::source_map::Position;
use crate::address::{origin, without_details};

const MAX_WITHIN: usize = 4;
const MAX_NAME_CHARS: usize = 80;
const MAX_FILE_CHARS: usize = 300;

/// What a framework has left on an element. The page can forge all of it.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Lineage {
    pub framework: String,
    /// The component that wrote the element, the one that wrote that, and so on. A production build has none.
    pub authors: Vec<Author>,
    pub of_ancestor: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Author {
    pub name: String,
    pub file: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
    /// The place in a script as it was served, where the framework knows no file.
    pub served: Option<Position>,
    /// The framework knows no file for it, as for any that was compiled beforehand.
    pub is_precompiled: bool,
}

impl Lineage {
    pub fn served_scripts(&self) -> impl Iterator<Item = &str> {
        self.authors.iter().filter_map(|it| Some(it.served.as_ref()?.url.as_str()))
    }

    pub fn source(self, maps: &Maps, page_url: &str) -> Result<ComponentSource> {
        let unknown = |why: String| Error::new(Reason::SourceUnknown, why);
        let framework = shorten(&self.framework, MAX_NAME_CHARS);
        if framework.is_empty() {
            return Err(unknown("React, Vue and Svelte have left no trace on this element".into()));
        }
        let authors: Vec<_> = self.authors.into_iter().map(|it| it.placed(maps, page_url)).collect();
        let is_own = |it: &Author| !it.is_precompiled && !is_library(&it.file);
        let Some(at) = authors.iter().position(is_own) else {
            return Err(unknown(format!(
                "this is a production build of {framework}, which keeps no sources"
            )));
        };
        let name = |it: &Author| Some(shorten(&it.name, MAX_NAME_CHARS)).filter(|name| !name.is_empty());
        let mut names: Vec<_> = authors[at..].iter().filter(|it| is_own(it)).map(name).collect();
        names.dedup();
        Ok(ComponentSource {
            framework,
            component: name(&authors[at]).unwrap_or_default(),
            file: shorten(&authors[at].file, MAX_FILE_CHARS),
            line: authors[at].line,
            column: authors[at].column,
            via: authors[..at].iter().rev().find_map(name),
            within: names.into_iter().skip(1).flatten().take(MAX_WITHIN).collect(),
            of_ancestor: self.of_ancestor,
        })
    }
}

impl Author {
    /// A served line is given only for a script that is known to have no map.
    fn placed(self, maps: &Maps, page_url: &str) -> Self {
        let Some(served) = &self.served else { return self };
        // A server component's place is in what the server has built, unless that keeps the source's path.
        if served.url.starts_with("about:") && !served.url.contains("/./") {
            return self;
        }
        let is_source = matches!(maps.0.get(&served.url), Some(Ok(None)));
        let place = maps.original(served).or_else(|| is_source.then(|| served.clone()));
        Self {
            file: project_path(&place.as_ref().unwrap_or(served).url, page_url),
            line: place.as_ref().map(|it| it.line),
            column: place.map(|it| it.column),
            ..self
        }
    }
}

/// As a developer would look for the file: without the server, if that is the page's.
fn project_path(url: &str, page_url: &str) -> String {
    let url = without_details(url);
    // Bundlers put a scheme and a prefix of their own before the path.
    let after = |mark| url.rsplit_once(mark).map(|(_, path)| path);
    let path = url.strip_prefix(&format!("{}/", origin(page_url))).or(after("file://")).or(after("/./"));
    percent_decode_str(path.unwrap_or(&url)).decode_utf8_lossy().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "http://localhost:5173/seeds";

    fn source(authors: &[(&str, &str)], maps: &Maps) -> Result<ComponentSource> {
        let author = |&(name, path): &(&str, &str)| {
            let served = Position { url: format!("http://localhost:5173/{path}"), line: 39, column: 2 };
            Author { name: name.into(), served: Some(served), ..Default::default() }
        };
        let authors = authors.iter().map(author).collect();
        Lineage { framework: "React".into(), authors, of_ancestor: false }.source(maps, PAGE)
    }

    #[test]
    fn a_librarys_element_is_placed_where_the_application_uses_it() {
        let authors = [
            ("Anchor", "node_modules/a.js"),
            ("Link", "node_modules/a.js"),
            ("Nav", "src/My%20Nav.js?t=1"),
            ("Routes", "node_modules/a.js"),
            ("App", "src/App.js"),
        ];
        let maps = Maps([("http://localhost:5173/src/My%20Nav.js?t=1".into(), Ok(None))].into());
        let found = source(&authors, &maps).unwrap();
        assert_eq!(found.to_string(), "Nav (src/My Nav.js:39)");
        assert_eq!((found.via.as_deref(), found.within), (Some("Link"), vec!["App".into()]));
    }

    #[test]
    fn without_its_map_a_line_is_left_out() {
        let maps = Maps([("http://localhost:5173/a.jsx".into(), Err("status 404".into()))].into());
        assert_eq!(source(&[("A", "a.jsx")], &maps).unwrap().to_string(), "A (a.jsx)");
        assert!(source(&[], &maps).unwrap_err().message.contains("production build of React"));
    }
}
