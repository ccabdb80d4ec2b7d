use std::rc::Rc;

use lendtab_core::tab::operations::{self, HtmlRequest, OuterHtml, TOP_FRAME};
use lendtab_core::view::{NodeId, Outline, Page, Paged, RenderOptions, Rendered};
use lendtab_protocol::commands::{GetHtml, Html, Observe, PageText, Snapshot};
use lendtab_protocol::{Error, Handle, Query, Reason, Result};

use crate::act::hover_menus;
use crate::page::{capture, probe, targets};
use crate::runtime::clock;
use crate::state::handles::OnTab;

pub(super) const PAGE_TOKENS: usize = 6000;

impl Handle<Observe> for OnTab {
    async fn handle(&self, request: Observe) -> Result<PageText> {
        let Observe { interactive, viewport, diff, max_depth, .. } = request;
        let query = request.target.optional()?;
        let narrowed = query.is_some() || interactive || viewport || max_depth.is_some();
        if let Some(cursor) = &request.cursor {
            return resume(self, cursor, request.max_tokens, narrowed || diff || request.probe_hover);
        }
        if diff && narrowed {
            return Err(Error::new(
                Reason::InvalidArgument,
                "--diff compares whole pages, and takes only --max-tokens",
            ));
        }
        let max_tokens = request.max_tokens.unwrap_or(PAGE_TOKENS);
        let menus = if request.probe_hover { hover_menus::find(self).await? } else { vec![] };
        let (mut page, root) = capture_part(self, query.as_ref()).await?;
        page.show_hover_menus(&menus);
        let outline = root.map_or_else(|| page.outline(), |root| Rc::new(page.outline_of(root)));
        let before = root.is_none().then(|| remember(self, &outline)).flatten();
        if let Some(changes) =
            before.filter(|_| diff).and_then(|before| outline.render_changes(&before, max_tokens))
        {
            return Ok(page_text(self, changes));
        }
        let outline = if interactive { Rc::new(outline.with_rows_cut()) } else { outline };
        let options = RenderOptions { interactive, viewport, max_depth, ..Default::default() };
        Ok(first_page(self, Paged::Outline(outline, options), max_tokens))
    }
}

impl Handle<Snapshot> for OnTab {
    async fn handle(&self, Snapshot { max_tokens, max_depth }: Snapshot) -> Result<PageText> {
        let outline = capture::page(self, None).await?.outline();
        remember(self, &outline);
        let options = RenderOptions { max_depth, behind_modal: true, ..Default::default() };
        Ok(first_page(self, Paged::Outline(outline, options), max_tokens.unwrap_or(0)))
    }
}

impl Handle<GetHtml> for OnTab {
    async fn handle(&self, request: GetHtml) -> Result<Html> {
        let element = match request.target.optional()? {
            Some(query) => {
                Some(targets::resolve(self, &mut capture::page(self, Some(&query)).await?, &query).await?)
            }
            None => capture::await_document(self).await.map(|()| None)?,
        };
        let (frame, target) =
            element.map_or((TOP_FRAME, None), |element| (element.frame, Some(element.reference)));
        let OuterHtml { html, truncated, byte_size } = probe::call(
            self,
            frame,
            operations::OUTER_HTML,
            &HtmlRequest { target, max_bytes: request.max_bytes },
        )
        .await?;
        Ok(Html { tab_id: self.id(), html, truncated, byte_size, path: None })
    }
}

/// The page, and the visible element that is to be read in it.
pub(in crate::commands) async fn capture_part(
    tab: &OnTab,
    query: Option<&Query>,
) -> Result<(Page, Option<NodeId>)> {
    let mut page = capture::page(tab, query).await?;
    let root = visible_part(tab, &mut page, query).await?;
    Ok((page, root))
}

pub(super) async fn visible_part(
    tab: &OnTab,
    page: &mut Page,
    query: Option<&Query>,
) -> Result<Option<NodeId>> {
    let Some(query) = query else { return Ok(None) };
    let element = targets::resolve(tab, page, query).await?;
    if !page.is_visible(element.node) {
        return Err(Error::new(Reason::ElementNotVisible, format!("{} is not shown", element.description))
            .with_hint("Open whatever hides it, or read it with `bsk inspect` or `bsk get-html`."));
    }
    Ok(Some(element.node))
}

/// Keeps an outline for `--diff`, and gives back the one before.
fn remember(tab: &OnTab, outline: &Rc<Outline>) -> Option<Rc<Outline>> {
    tab.update(|tab| tab.shown.last.replace(outline.clone()))?
}

pub(super) fn first_page(tab: &OnTab, paged: Paged, max_tokens: usize) -> PageText {
    let outline = if let Paged::Outline(outline, _) = &paged { Some(outline.clone()) } else { None };
    let mut first =
        tab.update(|tab| tab.shown.cursors.begin(paged, max_tokens, clock::now())).unwrap_or_default();
    if let Some(outline) = outline.filter(|_| tab.call().is_printed) {
        tab.update(|tab| tab.shown.sightings.note_read(outline, std::mem::take(&mut first.lines)));
    }
    page_text(tab, first)
}

pub(super) fn resume(
    tab: &OnTab,
    cursor: &str,
    max_tokens: Option<usize>,
    has_other_options: bool,
) -> Result<PageText> {
    if has_other_options {
        return Err(Error::new(
            Reason::InvalidArgument,
            "--cursor goes on as it began, and takes only --max-tokens",
        ));
    }
    Ok(page_text(tab, tab.read(|tab| tab.shown.cursors.resume(cursor, max_tokens))??))
}

fn page_text(tab: &OnTab, Rendered { text, ref_count, truncated, next_cursor, .. }: Rendered) -> PageText {
    PageText { tab_id: tab.id(), text, ref_count, truncated, next_cursor, rows: None }
}
