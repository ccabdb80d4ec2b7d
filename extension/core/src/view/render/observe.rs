//! Prints an outline in the `@vom 1` grammar.

use std::fmt::Write;

use lendtab_protocol::text::{quote, shorten};

use super::options::{FOOTER_COST, MARGIN, RenderOptions, Rendered, UNTRUSTED};
use crate::view::tree::outline::{CHARACTERS_PER_TOKEN, Outline, count, scroll_position};

/// After this many links in a row have named one host, further ones say only `[→]`.
const HOST_REPEATS: usize = 2;

impl Outline {
    pub fn render(&self, options: &RenderOptions) -> Rendered {
        let chosen = self.selected_lines(options);
        let mut text = self.header(options);
        let (mut shown, mut rest) = (chosen.clone(), Vec::new());
        let budget =
            options.max_tokens.map_or(usize::MAX, |tokens| tokens.saturating_mul(CHARACTERS_PER_TOKEN));
        if options.max_tokens.is_some() || options.offset > 0 {
            shown = self.by_priority(&chosen).split_off(options.offset.min(chosen.len()));
            let frame = text.chars().count() + self.layer_cost() + FOOTER_COST;
            rest = shown.split_off(self.count_fitting(&shown, &chosen, budget.saturating_sub(frame)));
            shown.sort_unstable();
        }
        self.write_layers(&mut text, &shown, &chosen, options);

        let deeper = self.lines_below_max_depth(options, chosen.len());
        if deeper > 0 {
            _ = writeln!(text, "@warning {} deeper than --max-depth", count(deeper, "line"));
        }
        let next_cursor =
            (!rest.is_empty()).then(|| format!("{}-{}", options.cursor_name, options.offset + shown.len()));
        if let Some(cursor) = &next_cursor {
            let (lines, refs) = (count(rest.len(), "line"), count(self.refs_among(&rest), "ref"));
            _ = writeln!(
                text,
                "@more observe --cursor {cursor}; {lines} with {refs} left out. Or narrow with find or --selector."
            );
        }
        text.pop();
        Rendered {
            text,
            ref_count: self.refs_among(&shown),
            truncated: !rest.is_empty() || deeper > 0 || self.partial,
            next_cursor,
            lines: shown,
        }
    }

    fn lines_below_max_depth(&self, options: &RenderOptions, chosen: usize) -> usize {
        let unlimited = || self.selected_lines(&RenderOptions { max_depth: None, ..options.clone() }).len();
        options.max_depth.map_or(0, |_| unlimited() - chosen)
    }

    fn refs_among(&self, lines: &[usize]) -> usize {
        lines.iter().filter(|&&index| self.lines[index].reference.is_some()).count()
    }

    fn header(&self, options: &RenderOptions) -> String {
        let [width, height] = self.viewport;
        let layers = 1 + usize::from(self.front.is_some());
        let mut text = format!("@vom 1\n@view {width}x{height}\n@layers {layers} focus=L1\n");
        _ = write!(text, "@url {}", quote(&shorten(&self.url, 200)));
        let scroll = scroll_position(self.scroll);
        if !scroll.is_empty() {
            _ = write!(text, " [scroll {scroll}]");
        }
        text.extend(["\n", UNTRUSTED, "\n"]);
        self.warnings.iter().for_each(|warning| _ = writeln!(text, "@warning {warning}"));
        if options.offset > 0 {
            _ = writeln!(text, "@continued after {}", count(options.offset, "line"));
        }
        text
    }

    /// At most what the lines that head the layers take.
    fn layer_cost(&self) -> usize {
        self.title.chars().count() + if self.front.is_some() { 130 } else { 26 }
    }

    fn write_layers(&self, text: &mut String, shown: &[usize], chosen: &[usize], options: &RenderOptions) {
        let front_lines = self.front.map_or(0, |front| front.lines);
        let (in_front, in_page) = shown.split_at(shown.partition_point(|&index| index < front_lines));
        let title = quote(&self.title);
        let mut layer = 1;
        if let Some(front) = self.front {
            _ = writeln!(text, "L1 {} cover={}%", if front.is_modal { "modal" } else { "mask" }, front.cover);
            self.write_lines(text, in_front, chosen, 0);
            if front.is_modal && !options.behind_modal {
                let behind: Vec<_> = (front_lines..self.lines.len()).collect();
                let (lines, refs) = (count(behind.len(), "line"), count(self.refs_among(&behind), "ref"));
                _ = writeln!(text, "L2 page {title} is blocked: {lines} with {refs}, which snapshot lists");
                return;
            }
            layer = 2;
        }
        _ = writeln!(text, "L{layer} page");
        if options.offset == 0 {
            _ = writeln!(text, "  RootWebArea {title}");
        }
        // Later pages go on from where the last one stopped, which is no gap.
        let start = in_page.first().filter(|_| options.offset > 0).unwrap_or(&front_lines);
        self.write_lines(text, in_page, chosen, *start);
    }

    pub(crate) fn write_lines(&self, text: &mut String, shown: &[usize], chosen: &[usize], start: usize) {
        let mut next = chosen.partition_point(|&index| index < start);
        let (mut last_host, mut repeats) = ("", 0);
        for &index in shown {
            let skipped = chosen[next..].iter().take_while(|&&other| other < index).count();
            if skipped > 0 {
                _ = writeln!(text, "{MARGIN}… {}", count(skipped, "line"));
            }
            next += skipped + 1;
            let line = &self.lines[index];
            text.push_str(MARGIN);
            text.extend(std::iter::repeat_n("  ", line.indent() / 2));
            let host = &line.text[line.host.clone()];
            if !host.is_empty() {
                repeats = if std::mem::replace(&mut last_host, host) == host { repeats + 1 } else { 0 };
            }
            let is_printed = |other| shown.binary_search(&other).is_ok();
            text.extend([&*line.text_without(repeats >= HOST_REPEATS, is_printed), "\n"]);
        }
    }
}
