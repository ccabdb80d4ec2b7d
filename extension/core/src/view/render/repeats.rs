//! The header, sidebars and footer that an agent has just been shown, and their one line on the site's next page.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::rc::Rc;

use imara_diff::{Algorithm, Diff, InternedInput};
use lendtab_protocol::RefId;

use super::lines::{Part, is_circumstance};
use crate::address::origin;
use crate::view::tree::outline::{Line, LineKind, Outline, count, key_of};

/// How many pages are remembered, and how many lines at each end of one.
const MAX_SIGHTINGS: usize = 4;
const END_LINES: usize = 300;
/// How many of the refs that a link has had stay usable.
const MAX_FORMER_REFS: usize = 32;
/// Without a landmark, it takes this many links to make a menu.
const MIN_LINKS: usize = 3;
/// A longer line is content.
const MAX_MENU_LINE_BYTES: usize = 160;
/// How many places are tried for the start of a run, which keeps a page of equal lines cheap.
const MAX_STARTS: usize = 8;
const MAX_NAMED_LOSSES: usize = 3;

/// Whether a note is one of those that mark a menu's current item.
fn marks_current(note: &str) -> bool {
    matches!(note, "current" | "selected" | "bold") || note.starts_with("class: ")
}

impl Line {
    /// What it has in common with its like on another page.
    fn likeness(&self) -> u64 {
        key_of(self.without_notes(|note| is_circumstance(note) || marks_current(note)))
    }

    /// Two links with one name and one destination do the same, on whatever page. Two buttons may not.
    fn link(&self) -> Option<u64> {
        Some(key_of((self.identity(), self.destination?)))
    }

    fn current_marks(&self) -> Vec<&str> {
        self.notes().filter(|note| marks_current(note)).collect()
    }
}

/// The lines that one result showed, each with its likeness.
struct Sighting {
    url: String,
    lines: Vec<(u64, Line)>,
    /// The refs by which the agent knows each link.
    refs: BTreeMap<u64, Vec<RefId>>,
    is_unread: bool,
}

/// What the agent has lately been shown of a tab's pages, the latest last.
#[derive(Default)]
pub struct Sightings {
    pages: Vec<Sighting>,
    /// The last read and whether it is unread. Most are followed by another of the same page, so it is left as it is.
    latest: Option<(Rc<Outline>, Vec<usize>, bool)>,
    /// The links of the present page that answer to refs from earlier ones.
    former_refs: Rc<BTreeMap<RefId, RefId>>,
    /// Those links, as `Line::link` has them.
    folded_links: BTreeSet<u64>,
}

/// Lines of a page that one line stands for.
pub(super) struct Fold {
    /// In reading order.
    pub lines: Vec<usize>,
    pub text: String,
    /// Those of them that are printed under it all the same.
    pub kept: Vec<usize>,
}

impl Sightings {
    pub fn former_refs(&self) -> Rc<BTreeMap<RefId, RefId>> {
        self.former_refs.clone()
    }

    /// A read has printed these lines.
    pub fn note_read(&mut self, outline: Rc<Outline>, lines: Vec<usize>) {
        if self
            .latest
            .as_ref()
            .is_some_and(|(last, shown, _)| last.url != outline.url || shown.len() > lines.len())
        {
            self.settle();
        }
        self.latest = Some((outline, lines, true));
    }

    /// The agent has read every result so far.
    pub fn catch_up(&mut self) {
        self.pages.iter_mut().for_each(|page| page.is_unread = false);
        self.latest.iter_mut().for_each(|(.., is_unread)| *is_unread = false);
    }

    /// A batch goes on, and may never print what its steps have shown so far.
    pub fn forget_unread(&mut self) {
        self.pages.retain(|page| !page.is_unread);
        self.latest.take_if(|(.., is_unread)| *is_unread);
    }

    fn settle(&mut self) {
        if let Some((outline, lines, is_unread)) = self.latest.take() {
            self.add(&outline, &lines, BTreeMap::new(), is_unread);
        }
    }

    fn add(
        &mut self,
        outline: &Outline,
        lines: &[usize],
        mut refs: BTreeMap<u64, Vec<RefId>>,
        is_unread: bool,
    ) {
        let is_near_end = |&(at, _): &(usize, _)| at < END_LINES || at + END_LINES >= lines.len();
        let lines = lines.iter().enumerate().filter(is_near_end).map(|(_, &index)| &outline.lines[index]);
        let lines: Vec<_> =
            lines.filter(|line| !line.is_unseen_text()).map(|it| (it.likeness(), it.clone())).collect();
        for (link, reference) in lines.iter().filter_map(|(_, line)| line.link().zip(line.reference)) {
            refs.entry(link).or_default().push(reference);
        }
        if self.pages.len() == MAX_SIGHTINGS {
            self.pages.remove(0);
        }
        self.pages.push(Sighting { url: outline.url.clone(), lines, refs, is_unread });
    }

    /// A view has printed `shown` and `folds`. The links in those go on answering to the refs that they had.
    pub(super) fn note_view(&mut self, outline: &Outline, shown: &[usize], folds: &[Fold]) {
        let (mut former, mut refs) = (BTreeMap::new(), BTreeMap::new());
        // That includes the part of a long menu that is off screen.
        let whole = |fold: &Fold| {
            fold.lines[0]..fold.lines.iter().map(|&it| outline.subtree(it).end).max().unwrap_or(0)
        };
        // So does a menu that was folded on the last page, though this one has no room to say so.
        let was_folded = |line: &&Line| line.link().is_some_and(|link| self.folded_links.contains(&link));
        let others = outline.lines.iter().filter(was_folded);
        for line in folds.iter().flat_map(whole).map(|index| &outline.lines[index]).chain(others) {
            let Some((link, now)) = line.link().zip(line.reference) else { continue };
            let known = self.of_site(outline).filter_map(|page| page.refs.get(&link)).flatten();
            let mut known = Vec::from_iter(BTreeSet::from_iter(known.copied()));
            // The first is the one that was printed. Of the others, an agent is likeliest to hold the latest.
            known.drain(
                known.len().min(1)..known.len().saturating_sub(MAX_FORMER_REFS).max(known.len().min(1)),
            );
            known.iter().for_each(|&old| _ = former.entry(old).or_insert(now));
            refs.insert(link, known);
        }
        (self.former_refs, self.folded_links) = (Rc::new(former), refs.keys().copied().collect());
        let lines: BTreeSet<_> =
            shown.iter().chain(folds.iter().flat_map(|fold| &fold.lines)).copied().collect();
        self.add(outline, &Vec::from_iter(lines), refs, true);
    }

    fn of_site(&self, outline: &Outline) -> impl Iterator<Item = &Sighting> {
        let site = origin(&outline.url);
        self.pages.iter().rev().filter(move |page| origin(&page.url) == site)
    }

    /// The stretches among `lines`, which are on screen, that need not be printed again.
    pub(super) fn folds(&mut self, outline: &Outline, lines: &[usize]) -> Vec<Fold> {
        self.settle();
        let pages: Vec<_> = self.of_site(outline).collect();
        if pages.is_empty() {
            return Vec::new();
        }
        let likenesses = lines.iter().map(|&index| outline.lines[index].likeness()).collect();
        let finder = Finder { outline, lines, likenesses, pages };
        let (mut folds, mut at, mut in_content) = (Vec::new(), 0, false);
        while let Some(&index) = lines.get(at) {
            let (line, part) = (&outline.lines[index], outline.part(index));
            in_content |= part == Part::Main && line.kind == LineKind::Heading;
            let fold = match part {
                Part::Urgent => None,
                _ if line.is_landmark() => finder.landmark(at),
                Part::Main if in_content => None,
                _ => finder.run(at),
            };
            at += fold.as_ref().map_or(1, |fold| fold.lines.len());
            folds.extend(fold);
        }
        // Then they are the page's content.
        if folds.iter().map(|fold| fold.lines.len()).sum::<usize>() == lines.len() {
            folds.clear();
        }
        folds
    }
}

struct Finder<'a> {
    outline: &'a Outline,
    lines: &'a [usize],
    likenesses: Vec<u64>,
    pages: Vec<&'a Sighting>,
}

impl<'a> Finder<'a> {
    fn line(&self, at: usize) -> &'a Line {
        &self.outline.lines[self.lines[at]]
    }

    /// Each earlier page from a line on that is like the one `at`.
    fn starts(&self, at: usize) -> impl Iterator<Item = (&'a Sighting, &'a [(u64, Line)])> {
        let likeness = self.likenesses[at];
        self.pages.iter().flat_map(move |&page| {
            let places = (0..page.lines.len()).filter(move |&place| page.lines[place].0 == likeness);
            places.take(MAX_STARTS).map(move |place| (page, &page.lines[place..]))
        })
    }

    fn keeps_ref(&self, line: &Line) -> bool {
        line.link().is_some_and(|link| self.pages.iter().any(|page| page.refs.contains_key(&link)))
    }

    /// The landmark `at`, if most of it is as in one that was shown.
    fn landmark(&self, at: usize) -> Option<Fold> {
        let end = self.outline.subtree(self.lines[at]).end;
        let new = &self.likenesses[at..self.lines.partition_point(|&index| index < end)];
        let compare = |(_, from): (_, &'a [(u64, Line)])| {
            let inner = from[1..].iter().take_while(|(_, line)| line.depth > from[0].1.depth);
            let old = from[..1].iter().chain(inner).filter(|(it, line)| line.on_screen || new.contains(it));
            let old: Vec<_> = old.collect();
            let mut input = InternedInput::default();
            input.update_before(old.iter().map(|(likeness, _)| *likeness));
            input.update_after(new.iter().copied());
            let diff = Diff::compute(Algorithm::Myers, &input);
            let mut same = (0..old.len()).filter(|&it| !diff.is_removed(it as u32)).map(|it| &old[it].1);
            let earlier: Vec<_> =
                (0..new.len()).map(|it| if diff.is_added(it as u32) { None } else { same.next() }).collect();
            // A line that another has replaced goes without saying.
            let shrunk = diff.hunks().filter(|hunk| hunk.before.len() > hunk.after.len());
            let lost: Vec<_> = shrunk.flat_map(|hunk| hunk.before).map(|it| &old[it as usize].1).collect();
            let differences = diff.count_additions().max(diff.count_removals()) as usize;
            (2 * differences < new.len()).then_some((differences, earlier, lost))
        };
        let (_, earlier, mut lost) = self.starts(at).filter_map(compare).min_by_key(|it| it.0)?;
        let mostly = if earlier.iter().any(Option::is_none) { " mostly" } else { "" };
        let mut text = format!("… {}{mostly} as before", self.line(at).identity());
        lost.retain(|old| (at..at + new.len()).all(|at| self.line(at).identity() != old.identity()));
        let named = lost.iter().take(MAX_NAMED_LOSSES).map(|line| line.identity().to_owned());
        let more = lost.len().checked_sub(MAX_NAMED_LOSSES).filter(|&more| more > 0);
        let losses: Vec<_> = named.chain(more.map(|more| format!("{more} more"))).collect();
        if !losses.is_empty() {
            _ = write!(text, " but without {}", losses.join(", "));
        }
        self.fold(at, &earlier, text)
    }

    /// The longest run from `at` that another page had line for line, if it is mostly links.
    fn run(&self, at: usize) -> Option<Fold> {
        let (outline, depth) = (self.outline, self.line(at).depth);
        let is_table = |index: usize| matches!(outline.lines[index].role(), "table" | "grid" | "treegrid");
        let may_fold = |at: usize| {
            let line = self.line(at);
            line.depth >= depth
                && line.text.len() <= MAX_MENU_LINE_BYTES
                && line.role() != "main"
                && !line.notes().any(|note| note == "h1")
                && outline.part(self.lines[at]) != Part::Urgent
                && !outline.lineage(self.lines[at]).any(is_table)
        };
        let follow = |(_, from): (_, &'a [(u64, Line)])| {
            let mut old = from.iter();
            let next = |at: usize| {
                let found = old.find(|(it, line)| line.on_screen || *it == self.likenesses[at])?;
                (found.0 == self.likenesses[at] && may_fold(at)).then_some(&found.1)
            };
            (at..self.lines.len()).map_while(next).map(Some).collect::<Vec<_>>()
        };
        let is_other = |page: &Sighting| page.url.split('#').next() != outline.url.split('#').next();
        let mut earlier =
            self.starts(at).filter(|(page, _)| is_other(page)).map(follow).max_by_key(Vec::len)?;
        // What follows must not be left without the line that it stands under.
        while !earlier.is_empty()
            && at + earlier.len() < self.lines.len()
            && self.line(at + earlier.len()).depth > depth
        {
            earlier.pop();
        }
        let lines = || (at..at + earlier.len()).map(|at| self.line(at));
        let links = lines().filter(|line| self.keeps_ref(line)).count();
        if links < MIN_LINKS || 2 * links < lines().filter(|line| line.kind != LineKind::Group).count() {
            return None;
        }
        let (first, last) = (lines().next()?.identity(), lines().next_back()?.identity());
        self.fold(
            at,
            &earlier,
            format!("… {} from {first} to {last} as before", count(earlier.len(), "line")),
        )
    }

    /// Folds the lines from `at`, given what each was `earlier`, unless that would save under a fifth.
    fn fold(&self, at: usize, earlier: &[Option<&Line>], mut text: String) -> Option<Fold> {
        let lines = &self.lines[at..at + earlier.len()];
        let pairs =
            || lines.iter().zip(earlier).map(|(&index, &old)| (index, &self.outline.lines[index], old));
        let is_remarked = |line: &Line, old: &Line| line.current_marks() != old.current_marks();
        let is_now_current =
            |line: &Line, old: &Line| is_remarked(line, old) && !line.current_marks().is_empty();
        let has_new_current = pairs().any(|(_, line, old)| old.is_some_and(|old| is_now_current(line, old)));
        let (mut kept, mut renewed, mut has_links) = (Vec::new(), Vec::new(), false);
        for (index, line, old) in pairs() {
            // The new current item implies that the old one is not.
            let is_news =
                |old| if has_new_current { is_now_current(line, old) } else { is_remarked(line, old) };
            // A search box is often the next thing wanted.
            if old.is_none_or(is_news) || matches!(line.role(), "textbox" | "searchbox" | "combobox") {
                kept.push(index);
            } else if self.keeps_ref(line) {
                has_links = true;
            } else if let Some(reference) = line.reference {
                let label =
                    line.without_notes(|note| !note.starts_with("ctx: ") && !note.starts_with("hint: "));
                renewed.push(format!("@e{reference} {label}"));
            }
        }
        if has_links {
            text.push_str(", links keep their refs");
        }
        if !renewed.is_empty() {
            _ = write!(text, "; now {}", renewed.join(", "));
        }
        let cost = |lines: &[usize]| -> usize {
            lines
                .iter()
                .map(|&index| &self.outline.lines[index])
                .map(|it| it.indent() + it.text.len() + 3)
                .sum()
        };
        (5 * (text.len() + cost(&kept)) < 4 * cost(lines)).then(|| Fold { lines: lines.to_vec(), text, kept })
    }
}
