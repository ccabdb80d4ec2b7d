//! The first screen of the page that an action led to.

use std::collections::BTreeSet;
use std::fmt::Write;

use lendtab_protocol::RefId;
use lendtab_protocol::text::quote;

use super::options::RenderOptions;
use crate::view::distil::outline::{CHARACTERS_PER_TOKEN, Line, LineKind, Outline, count};

/// Room kept for the lines that say what was left out.
const FOOTER_COST: usize = 110;
/// Leaving out fewer repeated lines would save less than saying so costs.
const MIN_REPEATED: usize = 4;

impl Outline {
    /// What is on screen, under the page's title. It leaves out the site's header, menus and footer as far as
    /// they are those of the page `before`, but not the control `used` there, which may be wanted again.
    pub fn first_screen(&self, before: &Outline, used: Option<RefId>, max_tokens: usize) -> String {
        let mut text = format!("@page {} (untrusted page text)\n", quote(&self.title));
        let everything = self.selected_lines(&RenderOptions::default());
        let on_screen = self.selected_lines(&RenderOptions { viewport: true, ..Default::default() });
        let mut shown = self.without_repeats(&on_screen, before, used);
        let repeated = on_screen.len() - shown.len();
        let room = (max_tokens * CHARACTERS_PER_TOKEN).saturating_sub(text.chars().count() + FOOTER_COST);
        if self.count_fitting(&shown, &shown, room) < shown.len() {
            let main = shown.iter().position(|&index| self.lines[index].role() == "main");
            let (above, from) = shown.split_at(main.unwrap_or(0));
            let mut ordered = self.with_ancestors(from.iter().chain(above).copied());
            ordered.truncate(self.count_fitting(&ordered, &shown, room));
            ordered.sort_unstable();
            shown = ordered;
        }
        self.write_lines(&mut text, &shown, &shown, 0);
        if repeated > 0 {
            _ = writeln!(text, "… {} of navigation as on the page before", count(repeated, "line"));
        }
        let rest = everything.len() - shown.len() - repeated;
        if rest > 0 {
            _ = writeln!(text, "… {} more: run observe", count(rest, "line"));
        }
        text.pop();
        text
    }

    fn without_repeats(&self, lines: &[usize], before: &Outline, used: Option<RefId>) -> Vec<usize> {
        let old = (0..before.lines.len()).filter(|&index| before.is_boilerplate(index));
        let old =
            old.map(|index| &before.lines[index]).filter(|line| used.is_none() || line.reference != used);
        let old: BTreeSet<_> = old.map(Line::text_without_ref).collect();
        let is_new = |&index: &usize| {
            let line = &self.lines[index];
            // A search box is often the next thing wanted.
            matches!(line.role(), "textbox" | "searchbox" | "combobox")
                || !(self.is_boilerplate(index) && old.contains(line.text_without_ref()))
        };
        let kept = self.with_ancestors(lines.iter().copied().filter(is_new));
        if lines.len() - kept.len() < MIN_REPEATED || kept.is_empty() { lines.to_vec() } else { kept }
    }

    /// Whether a line is, or stands under, a landmark that is not part of the page's own content or a dialog.
    fn is_boilerplate(&self, index: usize) -> bool {
        let lineage = std::iter::once(index).chain(self.ancestors(index)).map(|index| &self.lines[index]);
        let mut found = false;
        for line in lineage.filter(|line| line.kind == LineKind::Group) {
            match line.role() {
                "main" | "dialog" | "alertdialog" | "alert" | "status" => return false,
                role => found |= matches!(role, "banner" | "navigation" | "complementary" | "contentinfo"),
            }
        }
        found
    }
}

impl Line {
    /// What it says apart from its ref, and from a context, which depends on the rest of the page.
    fn text_without_ref(&self) -> &str {
        let said = self.reference.and_then(|_| self.text.split_once(' ')).map_or(&*self.text, |(_, it)| it);
        let context = said.rfind(" [ctx: ").filter(|&at| said[at..].find(']') == Some(said.len() - at - 1));
        &said[..context.unwrap_or(said.len())]
    }

    fn role(&self) -> &str {
        self.text_without_ref().split(' ').next().unwrap_or_default()
    }
}
