//! `read --all` and `find --scroll`, which scroll through a list that the page draws a part at a time.

use lendtab_core::view::{CaptureRequest, LocateError, NodeId, Page, Paged, Pattern, ReadOutput, Subject};
use lendtab_protocol::commands::{PageText, ReadProgress, Reading, RowsRead};
use lendtab_protocol::{Error, Handle, Query, Reason, Result};

use super::observe::{first_page, visible_part};
use super::sweeping::{Sight, Stop, SweptList};
use crate::page::{capture, targets};
use crate::state::handles::{InSession, OnTab};
use crate::state::{registry, tab_state};

pub(super) struct WholeList {
    pub as_csv: bool,
    pub max_rows: Option<usize>,
    pub max_tokens: usize,
}

pub(super) async fn read_all(tab: &OnTab, query: Option<&Query>, wanted: WholeList) -> Result<Reading> {
    let WholeList { as_csv, max_rows, max_tokens } = wanted;
    let mut page = capture::measured(tab, &CaptureRequest::including(query)).await?;
    let root = visible_part(tab, &mut page, query).await?;
    let list = match page.locate_list(root, as_csv) {
        Ok(list) => list,
        Err(LocateError::Several(lists)) => {
            return Err(targets::ambiguous(tab, &mut page, &"--all", &lists).await?);
        }
        Err(_) => {
            let error =
                Error::new(Reason::TargetNotFound, "there is no list or table there to scroll through");
            return Err(error.with_hint("Read it as it is with `bsk read`."));
        }
    };
    let (mut swept, first) = SweptList::new(tab, &mut page, Subject { list, as_csv }, root).await?;
    let Stop { sweep, last, at_top } = swept.run(first, max_rows, &|_, _| false).await?;
    swept.put_back().await;

    let Sight { page, holders } = at_top.unwrap_or(last);
    let gathered = sweep.finish();
    let (root, list) = (swept.root_in(&page), swept.find_in(&page));
    let others = page.partial_lists_read(root).into_iter().filter(|&other| !as_csv && Some(other) != list);
    let lacks: Vec<_> =
        gathered.shortfalls.iter().cloned().chain(others.filter_map(|id| page.portion_warning(id))).collect();
    let pdfs = (!as_csv && !page.pdfs(root).is_empty())
        .then(|| "PDFs are left out: `bsk read` gives them".to_owned());
    let lacks: Vec<_> = lacks.into_iter().chain(pdfs).collect();
    let mut reading = match as_csv {
        true => ReadOutput::of_csv(&page, &gathered.table),
        false if gathered.is_all_drawn => ReadOutput::of_markdown(&page, &page.markdown(root)),
        false => ReadOutput::of_markdown(&page, &page.markdown_with(root, &holders, gathered.lines())),
    };
    if as_csv {
        page.warnings().into_iter().chain(lacks).for_each(|warning| tab.call().note(warning));
    } else {
        lacks.iter().for_each(|warning| reading.leave_out(warning));
    }
    let first = first_page(tab, Paged::ReadOutput(reading), max_tokens);
    let rows = (as_csv && first.next_cursor.is_none()).then_some(gathered.table.rows);
    Ok(Reading { page: PageText { rows, ..first }, row_count: Some(gathered.row_count), path: None })
}

/// Scrolls each long list until a row matches, and leaves that one there. Gives what was left unsearched.
pub(super) async fn scroll_to_match(
    tab: &OnTab,
    pattern: &Pattern,
    role: Option<&str>,
) -> Result<Vec<String>> {
    let first_match = |page: &Page, list: NodeId| page.first_match_in(list, pattern, role);
    let mut page = capture::measured(tab, &CaptureRequest::default()).await?;
    let mut lists = page.partial_lists(None);
    // A list that seems whole may be a feed, which has more only once it is scrolled.
    if lists.is_empty() && page.find(pattern, role).is_empty() {
        lists.extend(page.locate_list(None, false));
    }
    let mut sweeps = Vec::new();
    for list in lists {
        sweeps.push(SweptList::new(tab, &mut page, Subject { list, as_csv: false }, None).await?);
    }
    let mut unsearched = Vec::new();
    for (mut swept, first) in sweeps {
        let Stop { sweep, last: Sight { page, .. }, .. } =
            swept.run(first, None, &|page, list| first_match(page, list).is_some()).await?;
        if let Some((list, found)) =
            swept.find_in(&page).and_then(|list| Some((list, first_match(&page, list)?)))
        {
            swept.stay_at(&page, list, found).await?;
            return Ok(vec!["scrolled to the first match: rows further down were not searched".into()]);
        }
        swept.put_back().await;
        unsearched.extend(sweep.shortfalls().into_iter().map(|why| why.replace(": raise --max-rows", "")));
    }
    Ok(unsearched)
}

impl Handle<ReadProgress> for InSession {
    async fn handle(&self, _: ReadProgress) -> Result<RowsRead> {
        let asked = |tab: &_| self.call().scope.tab_id.is_none_or(|it| it == *tab);
        let mut tabs = registry::tabs_of(self.id()).into_iter().filter(asked);
        let (rows, total) =
            tabs.find_map(|tab| tab_state::read(tab, |it| it.swept_rows)?).unwrap_or_default();
        Ok(RowsRead { rows, total })
    }
}
