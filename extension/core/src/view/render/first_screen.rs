//! The short view of a page that a command or an action has led to.

use std::fmt::Write;

use lendtab_protocol::text::quote;

use super::lines::Part;
use super::options::RenderOptions;
use super::repeats::{Fold, Sightings};
use crate::view::tree::outline::{CHARACTERS_PER_TOKEN, Line, Outline, count};

const VIEW_TOKENS: usize = 600;
/// Room kept for the lines that say what was left out.
const FOOTER_COST: usize = 80;
/// Far more lines than could be printed. A screen has this many only if they lie on top of each other.
const MAX_LINES: usize = 2000;

impl Outline {
    /// What is on screen, under the page's title. What `sightings` has of the site's menus takes a line each.
    pub fn first_screen(&self, sightings: &mut Sightings) -> String {
        let mut text = format!("@page {} (untrusted page text)\n", quote(&self.title));
        self.warnings.iter().for_each(|warning| _ = writeln!(text, "@warning {warning}"));
        let everything = self.selected_lines(&RenderOptions::default());
        let is_in_view = |&index: &usize| self.lines[index].on_screen && !self.lines[index].is_unseen_text();
        let on_screen = self.with_ancestors(everything.iter().copied().filter(is_in_view).take(MAX_LINES));
        let mut folds = sightings.folds(self, &on_screen);
        let (screen, sources) = self.folded(&on_screen, &folds);

        let all: Vec<_> = (0..screen.lines.len()).collect();
        let is_fold = |at: usize| screen.lines[at].text.starts_with('…');
        let trailing = screen.trailing(&all);
        let mut shown = all.clone();
        shown.sort_by_cached_key(|&at| match self.part(sources[at]) {
            Part::Urgent => (false, Part::Urgent),
            _ if is_fold(at) => (false, Part::Urgent),
            _ if screen.lines[at].parent.is_some_and(is_fold) => (trailing[at], Part::Main),
            part => (trailing[at], part),
        });
        let mut shown = screen.with_ancestors(shown.into_iter());
        let room = (VIEW_TOKENS * CHARACTERS_PER_TOKEN).saturating_sub(text.chars().count() + FOOTER_COST);
        shown.truncate(screen.count_fitting(&shown, &all, room));
        shown.sort_unstable();
        screen.write_lines(&mut text, &shown, &all, 0);

        let printed =
            |as_fold| shown.iter().filter(move |&&at| is_fold(at) == as_fold).map(|&at| sources[at]);
        let (heads, lines): (Vec<_>, Vec<_>) = (printed(true).collect(), printed(false).collect());
        folds.retain(|fold| heads.contains(&fold.lines[0]));
        for fold in &mut folds {
            // What differs, and found no room, is not known.
            let is_cut = |index: &usize| fold.kept.contains(index) && !lines.contains(index);
            fold.lines =
                fold.lines.iter().copied().filter(|it| *it == fold.lines[0] || !is_cut(it)).collect();
        }
        sightings.note_view(self, &lines, &folds);
        let mut is_told = vec![false; self.lines.len()];
        lines
            .iter()
            .chain(folds.iter().flat_map(|fold| &fold.lines))
            .for_each(|&index| is_told[index] = true);
        let is_worth_a_look =
            |line: &Line| !line.is_unseen_text() && !line.notes().any(|note| note == "unseen");
        let rest = everything.iter().filter(|&&it| !is_told[it] && is_worth_a_look(&self.lines[it])).count();
        if rest > 0 {
            _ = writeln!(text, "… {} more: run observe", count(rest, "line"));
        } else if shown.is_empty() {
            text.push_str("… nothing shows yet\n");
        }
        if self.front.is_some_and(|front| front.is_modal) {
            text.push_str("… this dialog blocks the page\n");
        }
        text.pop();
        text
    }

    /// These lines alone with each fold in place, and which of our lines each of them is or starts at.
    fn folded(&self, lines: &[usize], folds: &[Fold]) -> (Outline, Vec<usize>) {
        let (mut screen, mut sources) = (Outline::default(), Vec::new());
        // By depth, the line that deeper ones go under.
        let mut open: Vec<usize> = Vec::new();
        let mut push = |line: Line, source: usize| {
            open.truncate(line.depth);
            let context_line = line.context_line.and_then(|it| sources.binary_search(&it).ok());
            let context_line = context_line.filter(|&at| !screen.lines[at].text.starts_with('…'));
            screen.lines.push(Line { parent: open.last().copied(), depth: open.len(), context_line, ..line });
            open.push(sources.len());
            sources.push(source);
        };
        let (mut folds, mut at) = (folds.iter().peekable(), 0);
        while let Some(&index) = lines.get(at) {
            let depth = self.lines[index].depth;
            let Some(fold) = folds.next_if(|fold| fold.lines[0] == index) else {
                push(self.lines[index].clone(), index);
                at += 1;
                continue;
            };
            push(Line { text: fold.text.clone(), depth, ..Default::default() }, index);
            fold.kept
                .iter()
                .for_each(|&kept| push(Line { depth: depth + 1, ..self.lines[kept].clone() }, kept));
            at += fold.lines.len();
        }
        (screen, sources)
    }
}
