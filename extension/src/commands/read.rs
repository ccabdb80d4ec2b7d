use std::rc::Rc;

use lendtab_core::view::{
    CaptureRequest, Miss, NodeId, Outline, Page, Paged, Pattern, Reading, RenderOptions, Rendered,
};
use lendtab_protocol::commands::{
    Find, GetHtml, Html, Inspect, Inspected, Matches, Observe, PageText, Read, Snapshot,
};
use lendtab_protocol::{Error, Handle, Query, Reason, Result};
use serde::Deserialize;
use serde_json::json;

use crate::clock;
use crate::context::OnTab;
use crate::probe::TOP_FRAME;

const PAGE_TOKENS: usize = 6000;
const MATCHES_LISTED: usize = 30;

impl Handle<Observe> for OnTab {
    async fn handle(&self, request: Observe) -> Result<PageText> {
        let Observe { interactive, viewport, diff, max_depth, .. } = request;
        let query = request.target.optional()?;
        let narrowed = query.is_some() || interactive || viewport || max_depth.is_some();
        if let Some(cursor) = &request.cursor {
            return self.resume(cursor, request.max_tokens, narrowed || diff || request.probe_hover);
        }
        if diff && narrowed {
            return Err(Error::new(
                Reason::InvalidArgument,
                "--diff compares whole pages, and takes only --max-tokens",
            ));
        }
        let max_tokens = request.max_tokens.unwrap_or(PAGE_TOKENS);
        let menus = if request.probe_hover { self.hover_menus().await? } else { vec![] };
        let (mut page, root) = self.look_at(query.as_ref()).await?;
        page.show_hover_menus(&menus);
        let outline = Rc::new(root.map_or_else(|| page.outline(), |root| page.outline_of(root)));
        let before = root.is_none().then(|| self.remember(&outline)).flatten();
        if let Some(changes) =
            before.filter(|_| diff).and_then(|before| outline.render_changes(&before, max_tokens))
        {
            return Ok(self.page_text(changes));
        }
        let options = RenderOptions { interactive, viewport, max_depth, ..Default::default() };
        Ok(self.first_page(Paged::Outline(outline, options), max_tokens))
    }
}

impl Handle<Snapshot> for OnTab {
    async fn handle(&self, Snapshot { max_tokens, max_depth }: Snapshot) -> Result<PageText> {
        let outline = Rc::new(self.look(None).await?.outline());
        self.remember(&outline);
        let options = RenderOptions { max_depth, behind_modal: true, ..Default::default() };
        Ok(self.first_page(Paged::Outline(outline, options), max_tokens.unwrap_or(0)))
    }
}

impl Handle<Read> for OnTab {
    async fn handle(&self, request: Read) -> Result<PageText> {
        let query = request.target.optional()?;
        if let Some(cursor) = &request.cursor {
            return self.resume(cursor, request.max_tokens, query.is_some());
        }
        let (mut page, root) = self.look_at(query.as_ref()).await?;
        if !request.table {
            let reading = Reading::of_markdown(&page, &page.markdown(root));
            return Ok(self.first_page(Paged::Reading(reading), request.max_tokens.unwrap_or(PAGE_TOKENS)));
        }
        let table = match page.locate_table(root) {
            Ok(table) => page.table(table),
            Err(Miss::Several(tables)) => return Err(self.ambiguous(&mut page, &"--table", &tables).await?),
            Err(_) => {
                let error = Error::new(Reason::TargetNotFound, "there is no table there");
                return Err(error.with_hint("Read it as text with `bsk read` or `bsk observe`."));
            }
        };
        // CSV has no room for a warning.
        let too_large =
            table.partial.then(|| "the table is too large: its last rows are left out".to_owned());
        page.warnings().into_iter().chain(too_large).for_each(|warning| self.call.note(warning));
        let csv = Paged::Reading(Reading::of_csv(&page, &table));
        let first = self.first_page(csv, request.max_tokens.unwrap_or(0));
        Ok(PageText { rows: first.next_cursor.is_none().then_some(table.rows), ..first })
    }
}

impl Handle<Find> for OnTab {
    async fn handle(&self, Find { text, role, regex, limit }: Find) -> Result<Matches> {
        let text = text.unwrap_or_default();
        if text.trim().is_empty() && role.is_none() {
            return Err(Error::new(Reason::InvalidArgument, "find needs a text or a --role"));
        }
        let pattern = Pattern::new(&text, regex)?;
        let mut page = self.look(None).await?;
        page.warnings().into_iter().for_each(|warning| self.call.note(warning));
        let mut found = page.find(&pattern, role.as_deref());
        let total = found.len();
        found.truncate(if limit == Some(0) { total } else { limit.unwrap_or(MATCHES_LISTED) });
        self.give_refs(&mut page, &found.iter().map(|found| found.node).collect::<Vec<_>>()).await?;
        let matches = found.iter().map(|found| page.report(found)).collect();
        Ok(Matches { tab_id: self.id, matches, total, truncated: found.len() < total })
    }
}

impl Handle<Inspect> for OnTab {
    async fn handle(&self, request: Inspect) -> Result<Inspected> {
        let query = request.target.required()?;
        let mut page = match query {
            Query::Semantic(_) => {
                self.look_with(&CaptureRequest { hidden: true, ..Default::default() }).await?
            }
            _ => self.look(Some(&query)).await?,
        };
        let element = self.resolve(&mut page, &query).await?;
        Ok(page.inspect(element.node, self.id))
    }
}

impl Handle<GetHtml> for OnTab {
    async fn handle(&self, request: GetHtml) -> Result<Html> {
        #[derive(Deserialize)]
        struct Cut {
            html: String,
            truncated: bool,
            byte_size: usize,
        }
        let element = match request.target.optional()? {
            Some(query) => Some(self.resolve(&mut self.look(Some(&query)).await?, &query).await?),
            None => self.await_document().await.map(|()| None)?,
        };
        let (frame, target) =
            element.map_or((TOP_FRAME, None), |element| (element.frame, Some(element.reference)));
        let Cut { html, truncated, byte_size } = self
            .probe(frame, "outerHtml", json!({ "target": target, "max_bytes": request.max_bytes }))
            .await?;
        Ok(Html { tab_id: self.id, html, truncated, byte_size, path: None })
    }
}

impl OnTab {
    /// The page, and the visible element that is to be read in it.
    async fn look_at(&self, query: Option<&Query>) -> Result<(Page, Option<NodeId>)> {
        let mut page = self.look(query).await?;
        let Some(query) = query else { return Ok((page, None)) };
        let element = self.resolve(&mut page, query).await?;
        if !page.is_visible(element.node) {
            return Err(Error::new(
                Reason::ElementNotVisible,
                format!("{} is not shown", element.description),
            )
            .with_hint("Open whatever hides it, or read it with `bsk inspect` or `bsk get-html`."));
        }
        Ok((page, Some(element.node)))
    }

    /// Keeps an outline for `--diff`, and gives back the one before.
    fn remember(&self, outline: &Rc<Outline>) -> Option<Rc<Outline>> {
        self.update(|tab| tab.seen.last.replace(outline.clone()))?
    }

    fn first_page(&self, paged: Paged, max_tokens: usize) -> PageText {
        let first = self.update(|tab| tab.seen.cursors.begin(paged, max_tokens, clock::now()));
        self.page_text(first.unwrap_or_default())
    }

    fn resume(&self, cursor: &str, max_tokens: Option<usize>, has_other_options: bool) -> Result<PageText> {
        if has_other_options {
            return Err(Error::new(
                Reason::InvalidArgument,
                "--cursor goes on as it began, and takes only --max-tokens",
            ));
        }
        Ok(self.page_text(self.read(|tab| tab.seen.cursors.resume(cursor, max_tokens))??))
    }

    fn page_text(&self, Rendered { text, ref_count, truncated, next_cursor }: Rendered) -> PageText {
        PageText { tab_id: self.id, text, ref_count, truncated, next_cursor, rows: None }
    }
}
