//! `read` and `find`, on a page, on the PDFs in it, or on a PDF alone.

use lendtab_core::files::pdf::is_about_pdf;
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_core::view::{LocateError, NodeId, Page, Paged, Pattern, Pdf, PdfFrame, ReadOutput, parse_pages};
use lendtab_protocol::commands::{Find, FindInContent, Matches, PageText, Read, ReadContent, Reading};
use lendtab_protocol::{Error, Handle, Query, Reason, Result};

use super::lists::{WholeList, read_all, scroll_to_match};
use super::observe::{PAGE_TOKENS, capture_part, first_page, resume};
use crate::browser::tabs;
use crate::page::{capture, pdfs, targets};
use crate::state::handles::OnTab;

const MATCHES_LISTED: usize = 30;
/// Of those in one page, unless one is named.
const MAX_PDFS_READ: usize = 4;
const MAX_LISTS_NAMED: usize = 5;

enum Content {
    /// With the element that was named.
    Page(Box<Page>, Option<NodeId>),
    Pdf(Pdf),
}

impl Handle<ReadContent> for OnTab {
    async fn handle(&self, request: ReadContent) -> Result<Reading> {
        let ReadContent { mut read, url, pages, all, max_rows, out } = request;
        read.max_tokens = read.max_tokens.or((all || out.is_some()).then_some(0));
        if max_rows.is_some() && !all {
            return Err(invalid("--max-rows goes with --all"));
        } else if max_rows == Some(0) {
            return Err(invalid("--max-rows must be at least 1"));
        } else if !all {
            let page = self.read_as_it_is(read, url, pages).await?;
            return Ok(Reading { page, ..Default::default() });
        } else if url.is_some() || pages.is_some() || read.cursor.is_some() {
            return Err(invalid(
                "--all scrolls through a list in the page, and takes no --url, --pages or --cursor",
            ));
        }
        let wanted = WholeList { as_csv: read.table, max_rows, max_tokens: read.max_tokens.unwrap_or(0) };
        Box::pin(read_all(self, read.target.optional()?.as_ref(), wanted)).await
    }
}

impl OnTab {
    async fn read_as_it_is(
        &self,
        read: Read,
        url: Option<String>,
        pages: Option<String>,
    ) -> Result<PageText> {
        let Read { target, table, max_tokens, cursor } = read;
        let query = target.optional()?;
        if let Some(cursor) = &cursor {
            return resume(self, cursor, max_tokens, query.is_some() || url.is_some() || pages.is_some());
        }
        let pages = pages.as_deref().map(parse_pages).transpose()?;
        let mut content = content(self, query.as_ref(), url.as_deref()).await?;
        if let (Content::Page(page, root), Some(_)) = (&content, &pages) {
            let [(node, frame)] = &page.pdfs(*root)[..] else {
                return Err(invalid("--pages is for one PDF").with_hint("Name it by its ref, or with --url."));
            };
            content = Content::Pdf(held_pdf(self, page, *node, frame).await?);
        }
        let reading = match content {
            Content::Page(mut page, root) if table => {
                return read_table(self, &mut page, root, max_tokens).await;
            }
            Content::Pdf(_) if table => {
                return Err(invalid("a PDF has no table to give as CSV")
                    .with_hint("Leave out --table: each row comes on a line, with | between its cells."));
            }
            Content::Pdf(mut pdf) => {
                pages.map_or(Ok(()), |pages| pdf.keep_pages(pages))?;
                pdf.reading()
            }
            Content::Page(page, root) => {
                let mut reading = ReadOutput::of_markdown(&page, &page.markdown(root));
                let lists =
                    page.partial_lists_read(root).into_iter().filter_map(|list| page.portion_warning(list));
                lists.take(MAX_LISTS_NAMED).for_each(|warning| reading.leave_out(&warning));
                for pdf in pdfs_in(self, &page, root).await {
                    match pdf {
                        Ok(pdf) => pdf.append_to(&mut reading),
                        Err(warning) => reading.leave_out(&warning),
                    }
                }
                reading
            }
        };
        Ok(first_page(self, Paged::ReadOutput(reading), max_tokens.unwrap_or(PAGE_TOKENS)))
    }
}

impl Handle<FindInContent> for OnTab {
    async fn handle(&self, FindInContent { find, url, scroll }: FindInContent) -> Result<Matches> {
        let Find { text, role, regex, limit } = find;
        let text = text.unwrap_or_default();
        if text.trim().is_empty() && role.is_none() {
            return Err(invalid("find needs a text or a --role"));
        }
        let pattern = Pattern::new(&text, regex)?;
        let limit = if limit == Some(0) { usize::MAX } else { limit.unwrap_or(MATCHES_LISTED) };
        let mut result = Matches { tab_id: self.id(), ..Default::default() };
        let mut unsearched = match (scroll, &url) {
            (true, Some(_)) => return Err(invalid("--scroll is for a list in the page, and takes no --url")),
            (true, None) => Box::pin(scroll_to_match(self, &pattern, role.as_deref())).await?,
            (false, _) => Vec::new(),
        };
        let pdfs = match content(self, None, url.as_deref()).await? {
            Content::Pdf(_) if role.is_some() => {
                return Err(invalid("a PDF has no roles").with_hint("Search it by text alone."));
            }
            Content::Pdf(pdf) => vec![Ok(pdf)],
            Content::Page(mut page, _) => {
                page.warnings().into_iter().for_each(|warning| self.call().note(warning));
                let lists = page.unsearched().filter(|_| !scroll);
                unsearched
                    .extend(lists.map(|lists| format!("{lists}: add --scroll to look through the rest")));
                let mut found = page.find(&pattern, role.as_deref());
                result.total = found.len();
                found.truncate(limit);
                let nodes: Vec<_> = found.iter().map(|found| found.node).collect();
                capture::give_refs(self, &mut page, &nodes).await?;
                result.matches = found.iter().map(|found| page.report(found)).collect();
                if role.is_some() { Vec::new() } else { pdfs_in(self, &page, None).await }
            }
        };
        for pdf in pdfs {
            let Ok(pdf) = pdf.map_err(|warning| self.call().note(warning)) else { continue };
            pdf.warnings().into_iter().for_each(|warning| self.call().note(warning));
            let (matches, total) = pdf.find(&pattern, limit - result.matches.len());
            result.matches.extend(matches);
            result.total += total;
        }
        unsearched.iter().for_each(|note| self.call().note(note));
        Ok(Matches { truncated: result.matches.len() < result.total || !unsearched.is_empty(), ..result })
    }
}

fn invalid(message: &str) -> Error {
    Error::new(Reason::InvalidArgument, message)
}

async fn content(tab: &OnTab, query: Option<&Query>, url: Option<&str>) -> Result<Content> {
    match (query, url) {
        (Some(_), Some(_)) => return Err(invalid("pass either a target or --url")),
        (None, Some(url)) => return Box::pin(pdfs::at_url(tab, url)).await.map(Content::Pdf),
        _ => {}
    }
    let (page, root) = match capture_part(tab, query).await {
        Err(error) if query.is_none() && is_about_pdf(&error) => {
            let frame = PdfFrame { frame_id: TOP_FRAME, url: tabs::get(tab.id()).await?.url };
            return Box::pin(pdfs::shown(tab, &frame)).await.map(Content::Pdf);
        }
        captured => captured?,
    };
    match page.pdfs(root).into_iter().find(|(node, _)| Some(*node) == root) {
        Some((node, frame)) => held_pdf(tab, &page, node, &frame).await.map(Content::Pdf),
        None => Ok(Content::Page(Box::new(page), root)),
    }
}

async fn held_pdf(tab: &OnTab, page: &Page, holder: NodeId, frame: &PdfFrame) -> Result<Pdf> {
    let mut pdf = Box::pin(pdfs::shown(tab, frame)).await?;
    pdf.doubts.extend((!page.is_seen(holder)).then(|| "all of the text is unseen, as its frame is".into()));
    Ok(pdf)
}

/// Each PDF in a page, or a warning that says why it is left out.
async fn pdfs_in(tab: &OnTab, page: &Page, root: Option<NodeId>) -> Vec<Result<Pdf, String>> {
    let mut all = Vec::new();
    for (index, (node, frame)) in page.pdfs(root).into_iter().enumerate() {
        let holder = page.ref_of(node);
        let name = format!("e{}", holder.unwrap_or_default());
        if index >= MAX_PDFS_READ {
            all.push(Err(format!("the PDF {name} is left out: `bsk read {name}` gives it")));
            continue;
        }
        let read = held_pdf(tab, page, node, &frame).await.map(|mut pdf| {
            pdf.holder = holder;
            pdf
        });
        all.push(read.map_err(|error| format!("{name} is left out: {}", error.message)));
    }
    all
}

async fn read_table(
    tab: &OnTab,
    page: &mut Page,
    root: Option<NodeId>,
    max_tokens: Option<usize>,
) -> Result<PageText> {
    let (mut table, portion) = match page.locate_table(root) {
        Ok(table) => (page.table(table), page.portion_warning(table)),
        Err(LocateError::Several(tables)) => {
            return Err(targets::ambiguous(tab, page, &"--table", &tables).await?);
        }
        Err(_) => {
            let error = Error::new(Reason::TargetNotFound, "there is no table there");
            return Err(error.with_hint("Read it as text with `bsk read` or `bsk observe`."));
        }
    };
    // CSV has no room for a warning.
    let too_large = table.partial.then(|| "the table is too large: its last rows are left out".to_owned());
    table.partial |= portion.is_some();
    page.warnings().into_iter().chain(too_large).chain(portion).for_each(|warning| tab.call().note(warning));
    let first = first_page(tab, Paged::ReadOutput(ReadOutput::of_csv(page, &table)), max_tokens.unwrap_or(0));
    Ok(PageText { rows: first.next_cursor.is_none().then_some(table.rows), ..first })
}
