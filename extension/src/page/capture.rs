//! Capturing every frame of a tab, and giving its controls their refs.

use std::collections::BTreeMap;

use futures_util::future::{LocalBoxFuture, join, join_all, try_join_all};
use lendtab_core::address::BLANK;
use lendtab_core::files::pdf::{is_about_pdf, shows_pdf};
use lendtab_core::tab::frames::FrameInfo;
use lendtab_core::tab::load_failures::unanswered;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::view::{Capture, CaptureRequest, Frame, NodeId, Page, Redrawn, RefBinding, Sources};
use lendtab_protocol::{Query, Reason, RefId, Result};

use super::{probe, secrets};
use crate::access::frames::{page_changed, withheld};
use crate::browser::pdfs;
use crate::browser::tabs::frames;
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;
use crate::state::{registry, tab_state};

/// A frame that takes longer is named as silent.
const FRAME_TIMEOUT_MS: u64 = 3000;

/// A way to capture the top frame.
pub type TopCapture<'a> = &'a dyn Fn() -> LocalBoxFuture<'a, Result<Capture>>;

/// The page as it is now, with whatever `query` names in it even if hidden. Waits out a navigation.
pub async fn page(tab: &OnTab, query: Option<&Query>) -> Result<Page> {
    page_with(tab, &CaptureRequest::including(query)).await
}

pub async fn page_with(tab: &OnTab, request: &CaptureRequest) -> Result<Page> {
    page_by(tab, request, &|| Box::pin(one_frame(tab, TOP_FRAME, request))).await
}

/// The page with every box measured. Its controls get no refs, since a list that is scrolled through has thousands.
pub async fn measured(tab: &OnTab, request: &CaptureRequest) -> Result<Page> {
    page_with(tab, &CaptureRequest { measures: true, ..request.clone() }).await
}

pub async fn page_by(tab: &OnTab, request: &CaptureRequest, capture_top: TopCapture<'_>) -> Result<Page> {
    loop {
        await_document(tab).await?;
        match all_frames(tab, request, capture_top).await {
            Err(error) if error.reason == Reason::PageChanged => clock::sleep(10).await,
            page => return page,
        }
    }
}

/// Waits for the tab's next page, and briefly for that to be parsed. The result says if it is still loading.
pub async fn await_document(tab: &OnTab) -> Result<()> {
    let call = tab.call();
    // The command needs time for its own work.
    let latest_ms = clock::now().midpoint(call.deadline_ms);
    loop {
        if tab.read(|tab| tab.loading.is_pending())? {
            let message =
                format!("tab {} was still waiting for its next page after {}", tab.id(), call.timeout);
            let usual = call.swap_timeout_error(Some(unanswered(message)));
            tab.until(|tab| (!tab.loading.is_pending()).then_some(())).await?;
            call.on_timeout(usual);
        }
        let wait_ms =
            tab.read(|tab| tab.loading.awaited_until_ms())?.min(latest_ms).saturating_sub(clock::now());
        if wait_ms == 0 {
            call.still_loading.set(tab.read(|tab| tab.loading.unfinished())?);
            return Ok(());
        }
        within(wait_ms, tab.until(|tab| (tab.loading.awaited_until_ms() == 0).then_some(()))).await;
    }
}

pub async fn one_frame(tab: &OnTab, frame_id: i32, request: &CaptureRequest) -> Result<Capture> {
    let ask =
        async || probe::call(tab, frame_id, operations::CAPTURE, &for_frame(tab, frame_id, request)?).await;
    match received(tab, frame_id, ask().await?) {
        Err(_) => received(tab, frame_id, ask().await?),
        capture => capture,
    }
}

/// The request as a frame gets it, which lets its probe leave out what we have.
pub fn for_frame(tab: &OnTab, frame_id: i32, request: &CaptureRequest) -> Result<CaptureRequest> {
    let (keeps, since) = (!(request.hidden || request.measures), tab.read(|tab| tab.kept.id(frame_id))?);
    Ok(CaptureRequest { frame_id, keeps, since, ..request.clone() })
}

/// The whole capture. If another has come between, this fails as a changed page does, and so is tried again.
pub fn received(tab: &OnTab, frame_id: i32, answer: Capture) -> Result<Capture> {
    let capture = tab.update(|tab| tab.kept.receive(frame_id, answer)).flatten();
    tab_state::bound_kept(tab.id());
    capture.ok_or_else(page_changed)
}

async fn all_frames(tab: &OnTab, request: &CaptureRequest, capture_top: TopCapture<'_>) -> Result<Page> {
    let child = |FrameInfo { frame_id, parent_frame_id, url, .. }| async move {
        let capture = match within(FRAME_TIMEOUT_MS, one_frame(tab, frame_id, request)).await {
            Some(Err(error)) if is_about_pdf(&error) => {
                pdfs::closed_viewer(tab.id(), frame_id).await.map(Capture::from)
            }
            answer => answer.and_then(Result::ok),
        };
        Frame { frame_id, parent_frame_id: Some(parent_frame_id), url, capture }
    };
    let children = async || {
        let frames = frames::list(tab.id()).await.unwrap_or_default();
        tab.update(|tab| tab.shown.frameless = frames.len() == 1);
        join_all(frames.into_iter().filter(|frame| frame.frame_id != TOP_FRAME).map(child)).await
    };
    let (top, mut frames) = if tab.read(|tab| tab.shown.frameless)? {
        let top = capture_top().await;
        let has_frames = top.as_ref().is_ok_and(|top| !top.frames.is_empty());
        (top, if has_frames { children().await } else { Vec::new() })
    } else {
        join(capture_top(), children()).await
    };
    let top = match top {
        // Chrome lets no script into a blank tab, but there is nothing in it to miss.
        Err(error)
            if error.reason == Reason::PageNotScriptable && tab.read(|tab| tab.loading.url == BLANK)? =>
        {
            tab.call().note("the tab is blank; load a page with `bsk navigate URL`");
            Capture { url: BLANK.into(), ..Default::default() }
        }
        top => top?,
    };
    if top.is_pdf() {
        return Err(shows_pdf(tab.id()));
    }
    let has_blob_frame =
        |frames: &[Frame]| frames.iter().flat_map(|it| &it.capture).any(Capture::has_blob_frame);
    // The browser does not list those, so the frames are asked themselves. They are listed from then on.
    if (top.has_blob_frame() || has_blob_frame(&frames))
        && !frames.iter().any(|it| it.url.starts_with("blob:"))
    {
        frames::forget(tab.id());
        frames = children().await;
    }
    frames.insert(
        0,
        Frame { frame_id: TOP_FRAME, parent_frame_id: None, url: top.url.clone(), capture: Some(top) },
    );
    page_of(tab, frames, request).await
}

async fn page_of(tab: &OnTab, mut frames: Vec<Frame>, request: &CaptureRequest) -> Result<Page> {
    let (sources, withheld) = (Sources::of(&frames), BTreeMap::from_iter(withheld(tab.id(), &frames)));
    let kept = tab.update(|tab| tab.kept.page(&sources)).flatten().filter(|page| page.withheld == withheld);
    secrets::mask_captures(tab, &mut frames, kept.is_none()).await?;
    let is_kept = kept.is_some();
    let mut page = kept.unwrap_or_else(|| Page::new(frames));
    (page.withheld, page.former_refs) = (withheld, tab.read(|tab| tab.shown.sightings.former_refs())?);
    if is_kept {
        return Ok(page);
    }
    if request.measures {
        let lists = page.partial_lists(None);
        return give_refs(tab, &mut page, &lists).await.map(|()| page);
    }
    pass_on_refs(tab, &mut page).await?;
    number(tab, |next_ref| page.assign_refs(next_ref)).await?;
    tab.update(|tab| {
        tab.shown.note(&page);
        tab.kept.keep(&page, sources);
    });
    tab_state::bound_kept(tab.id());
    Ok(page)
}

/// Gives refs to elements that are not controls, so that the probe or the agent can name them.
pub async fn give_refs(tab: &OnTab, page: &mut Page, nodes: &[NodeId]) -> Result<()> {
    let new: Vec<_> = nodes.iter().copied().filter(|&node| page.ref_of(node).is_none()).collect();
    number(tab, |next_ref| page.ensure_refs(new.iter().copied(), next_ref)).await?;
    if !new.is_empty() {
        tab.update(|tab| {
            tab.shown.add(page, &new);
            tab.kept.note_refs(page);
        });
    }
    Ok(())
}

/// Gives the controls that the page has only redrawn the refs that they had in the tab's last capture.
async fn pass_on_refs(tab: &OnTab, page: &mut Page) -> Result<()> {
    let (before, written) = tab.read(|tab| (tab.kept.last_page(), tab.shown.seen.target()))?;
    let frames = before.map(|before| page.redrawn_since(&before, written)).unwrap_or_default();
    let bind = async |frame: &Redrawn| probe::call(tab, frame.frame_id, operations::BIND_TWINS, frame).await;
    for (frame, granted) in frames.iter().zip(join_all(frames.iter().map(bind)).await) {
        // Without an answer they are numbered afresh, and that step reports what is wrong.
        page.inherit_refs(frame, &granted.unwrap_or_default());
    }
    Ok(())
}

/// Draws numbers from the session's counter, and has each frame's probe remember them.
async fn number(tab: &OnTab, assign: impl FnOnce(&mut RefId) -> Vec<RefBinding>) -> Result<()> {
    let mut next_ref = registry::session(tab.session(), |it| it.next_ref)?;
    let bindings = assign(&mut next_ref);
    if !bindings.is_empty() {
        registry::update_session(tab.session(), |it| it.next_ref = next_ref)?;
    }
    let bind = |binding| async move {
        let binding: &RefBinding = binding;
        match probe::call(tab, binding.frame_id, operations::BIND, binding).await {
            Err(error) if binding.frame_id == TOP_FRAME => Err(error),
            // A frame that has just gone leaves stale refs, which fail as such.
            _ => Ok(()),
        }
    };
    try_join_all(bindings.iter().map(bind)).await.map(drop)
}
