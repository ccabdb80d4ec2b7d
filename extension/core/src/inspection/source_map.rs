//! From a position in a script as it was served, to the one that its author wrote.

use regex_lite::Regex;
use serde::Deserialize;
use sourcemap::{DecodedMap, SourceMap as Mappings};
use url::Url;

use crate::address::origin;

/// Lines and columns count from 1, as in a stack trace.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Position {
    pub url: String,
    pub line: u32,
    pub column: u32,
}

/// Where a script keeps its map.
#[derive(Debug, PartialEq, Eq)]
pub enum Reference<'a> {
    Inline(&'a str),
    File(String),
}

impl<'a> Reference<'a> {
    /// None for a script that names no map. The `SourceMap` header wins over the last comment.
    pub fn of(script_url: &str, header: Option<&'a str>, script: &'a str) -> Result<Option<Self>, String> {
        let comments = script.lines().rev().map(str::trim).filter(|line| !line.is_empty());
        let named = |line: &'a str| {
            let (_, rest) = line.rsplit_once("//# sourceMappingURL=")?;
            // In a string, the same words are followed by a quote.
            (!rest.is_empty() && !rest.contains(['"', '\'', '`', ' '])).then_some(rest)
        };
        let Some(name) = header.or_else(|| comments.take(3).find_map(named)) else { return Ok(None) };
        if name.starts_with("data:") {
            return Ok(Some(Self::Inline(name)));
        }
        let url = Url::parse(script_url)
            .and_then(|base| base.join(name))
            .map_err(|_| "its address is not valid")?;
        // The page chooses the address, and must not steer the extension's fetch to another server.
        if origin(url.as_str()) != origin(script_url) {
            return Err(format!("it is on another server, {}", origin(url.as_str())));
        }
        Ok(Some(Self::File(url.into())))
    }
}

/// The inline map of a module that a bundle holds as a string for `eval`, under the name that stacks give it.
pub fn map_of_evaluated<'a>(bundle: &'a str, module_url: &str) -> Option<&'a str> {
    let (before, _) = bundle.rsplit_once(&format!("\\n//# sourceURL={module_url}\\n"))?;
    let (_, data) = before.rsplit_once("//# sourceMappingURL=")?;
    // Otherwise it is an earlier module's.
    (!data.contains('\\')).then_some(data)
}

#[derive(Debug)]
pub struct SourceMap {
    /// What the names of its sources are relative to.
    base: Url,
    mappings: Mappings,
}

impl SourceMap {
    pub fn inline(script_url: &str, data_url: &str) -> Result<Self, String> {
        Self::new(script_url, sourcemap::decode_data_url(data_url))
    }

    pub fn from_file(url: &str, json: &str) -> Result<Self, String> {
        Self::new(url, sourcemap::decode_slice(json.as_bytes()))
    }

    fn new(base: &str, decoded: sourcemap::Result<DecodedMap>) -> Result<Self, String> {
        let mappings = match decoded {
            Ok(DecodedMap::Regular(mappings)) => Some(mappings),
            Ok(DecodedMap::Index(sections)) => sections.flatten().ok(),
            _ => None,
        };
        let mappings = mappings.filter(|it| it.get_token_count() > 0);
        let (mut mappings, base) =
            mappings.zip(Url::parse(base).ok()).ok_or("it is not a valid source map")?;
        (0..mappings.get_source_count()).for_each(|source| mappings.set_source_contents(source, None));
        mappings.remove_names();
        Ok(Self { base, mappings })
    }

    /// How much memory it takes, in mappings.
    pub fn size(&self) -> usize {
        self.mappings.get_token_count() as usize
    }

    /// None for code that a tool has added.
    pub fn original(&self, line: u32, column: u32) -> Option<Position> {
        let line = line.checked_sub(1)?;
        let token = self.mappings.lookup_token(line, column.saturating_sub(1))?;
        // The search ends at an earlier line if this one has no mapping so far.
        let source = token.get_source().filter(|_| token.get_dst_line() == line)?;
        // The name of an evaluated module is no folder that a source could be in.
        let url = self.base.join(source).ok().filter(|_| self.base.is_special());
        Some(Position {
            url: url.map_or_else(|| source.into(), String::from),
            line: token.get_src_line().checked_add(1)?,
            column: token.get_src_col().checked_add(1)?,
        })
    }
}

/// `text` with each `URL:line:column` in it as `map` gives it. Pages log stack traces as text, too.
pub fn map_text(text: &str, mut map: impl FnMut(&Position) -> Option<Position>) -> String {
    thread_local!(static PLACE: Regex = Regex::new(r"(https?://[^\s()]+):(\d+):(\d+)").unwrap());
    if !text.contains("://") {
        return text.into();
    }
    let change = |found: &regex_lite::Captures| {
        let position = found[2].parse().ok().zip(found[3].parse().ok());
        let original =
            position.and_then(|(line, column)| map(&Position { url: found[1].into(), line, column }));
        original.map_or(found[0].into(), |Position { url, line, column }| format!("{url}:{line}:{column}"))
    };
    PLACE.with(|place| place.replace_all(text, change).into_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SCRIPT: &str = "http://localhost:5173/src/App.jsx?t=1";

    fn with_mappings(mappings: &str) -> Result<SourceMap, String> {
        let json = serde_json::json!({ "version": 3, "sources": ["../lib/a.ts"], "mappings": mappings });
        SourceMap::from_file(SCRIPT, &json.to_string())
    }

    #[test]
    fn a_position_maps_only_by_its_own_line() {
        let map = with_mappings(";;AAMA,IAAI;").unwrap();
        let at = |line, column| Some(Position { url: "http://localhost:5173/lib/a.ts".into(), line, column });
        assert_eq!([map.original(3, 1), map.original(3, 9)], [at(7, 1), at(7, 5)]);
        assert_eq!([map.original(0, 0), map.original(1, 1), map.original(4, 1)], [None, None, None]);
        let text =
            map_text("at f (http://a/b.js:3:9)\nat http://a/b.js:4:1", |it| map.original(it.line, it.column));
        assert_eq!(text, "at f (http://localhost:5173/lib/a.ts:7:5)\nat http://a/b.js:4:1");
    }

    #[test]
    fn the_last_comment_names_the_map_and_only_on_the_same_server() {
        let file = |name: &str| Ok(Some(Reference::File(format!("http://localhost:5173/src/{name}"))));
        let two = "//# sourceMappingURL=a.map\nrun();//# sourceMappingURL=b.map\r\n\r\n";
        assert_eq!(Reference::of(SCRIPT, None, two), file("b.map"));
        assert_eq!(Reference::of(SCRIPT, Some("c.map"), two), file("c.map"));
        assert_eq!(Reference::of(SCRIPT, None, "css += '//# sourceMappingURL=' + name;"), Ok(None));
        assert!(
            Reference::of(SCRIPT, Some("//localhost:22/a.map"), "").unwrap_err().contains("another server")
        );
    }

    #[test]
    fn a_host_with_capitals_and_accents_or_a_direction_mark_is_refused() {
        for name in ["//BüCHER.test/a.map", "//xn--a-ygn.test/a.map", "//a\u{200f}.test/a.map"] {
            assert!(Reference::of(SCRIPT, Some(name), "").is_err());
        }
    }

    #[test]
    fn an_evaluated_module_has_only_the_map_that_is_next_to_its_name() {
        let bundle = r#"eval("a();\n//# sourceMappingURL=data:A\n//# sourceURL=x:///a\n"); eval("b();\n//# sourceURL=x:///b\n")"#;
        assert_eq!(
            ["x:///a", "x:///b", "x:///c"].map(|url| map_of_evaluated(bundle, url)),
            [Some("data:A"), None, None]
        );
    }

    #[test]
    fn a_page_in_place_of_a_map_is_no_map() {
        assert!(SourceMap::from_file(SCRIPT, "<!doctype html>").is_err());
        assert!(SourceMap::from_file(SCRIPT, "{}").is_err());
    }

    #[test]
    fn a_section_with_a_negative_column_keeps_its_other_mappings() {
        let map = serde_json::json!({ "version": 3, "sources": ["a.ts"], "mappings": "AAAA,F;AACA" });
        let sections = serde_json::json!([{ "offset": { "line": 4, "column": 2 }, "map": map }]);
        let json = serde_json::json!({ "version": 3, "sections": sections }).to_string();
        assert_eq!(SourceMap::from_file(SCRIPT, &json).unwrap().original(6, 1).map(|it| it.line), Some(2));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_mappings_cause_a_panic(mappings in "[A-Za-z0-9+/,;]{0,40}", line in 0..4_u32, column: u32) {
            if let Some(found) = with_mappings(&mappings).ok().and_then(|map| map.original(line, column)) {
                prop_assert!(found.line > 0 && found.column > 0);
            }
        }
    }
}
