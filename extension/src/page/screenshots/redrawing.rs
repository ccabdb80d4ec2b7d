//! Redrawing a tab from its live documents, for when the browser draws nothing.

use futures_util::future::join_all;
use lendtab_core::input::aim::Rect;
use lendtab_core::tab::frames::FrameInfo;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::tab::redrawing::{FramePlace, Gap, GapKind, Picture, RedrawRequest, Scene};
use lendtab_protocol::{Error, Result};

use super::failed;
use crate::access::gate;
use crate::browser::tabs::frames;
use crate::browser::{pictures, scripts};
use crate::page::probe;
use crate::runtime::clock::within;
use crate::state::handles::OnTab;

/// A frame that takes longer to answer at all is hung.
const ANSWER_TIMEOUT_MS: u64 = 2000;
const DRAWING_TIMEOUT_MS: u64 = 20_000;
/// How deep one style sheet's imports are followed in search of a font.
const MAX_IMPORT_DEPTH: usize = 4;

pub async fn viewport(tab: &OnTab) -> Result<Picture> {
    let frames = frames::list(tab.id()).await.unwrap_or_default();
    within(DRAWING_TIMEOUT_MS, redraw(tab, &frames, TOP_FRAME, None))
        .await
        .unwrap_or_else(|| Err(failed("redrawing the page took more than 20 s")))
}

async fn redraw(tab: &OnTab, frames: &[FrameInfo], frame: i32, visible: Option<Rect>) -> Result<Picture> {
    supply_font_sheets(tab, frame).await?;
    let Scene { drawing, foreign, frames: openings, mut gaps } =
        probe::call(tab, frame, operations::DESCRIBE_SCENE, &visible).await?;
    let drawing = drawing.ok_or_else(|| {
        failed("too much is in view to redraw it: the limits are 20,000 elements and 40 MB of pictures")
            .with_hint("Make the window smaller, or repeat with --foreground \"REASON\".")
    })?;
    let places = if openings.is_empty() { Vec::new() } else { places_in(tab, frames, frame).await };
    let inner = openings.iter().map(async |opening| {
        Box::pin(redraw(tab, frames, opening.find(&places)?, Some(opening.visible))).await.ok()
    });
    let mut pictures = Vec::new();
    for (opening, inner) in openings.iter().zip(join_all(inner).await) {
        match &inner {
            Some(inner) => gaps.extend(inner.gaps.iter().map(|gap| opening.outer(gap.clone()))),
            None => gaps.push(Gap { kind: GapKind::Frame, rect: opening.rect, name: None }),
        }
        pictures.push(inner.map(|inner| inner.picture));
    }
    let fetchable = foreign.into_iter().filter(|url| gate::may_fetch(tab, url)).collect();
    let request = RedrawRequest { drawing, fetchable, frames: pictures };
    let mut redrawn = pictures::redraw(request).await.map_err(|cause| failed(&Error::from(cause).message))?;
    redrawn.gaps.append(&mut gaps);
    Ok(redrawn)
}

async fn places_in(tab: &OnTab, frames: &[FrameInfo], parent: i32) -> Vec<(i32, FramePlace)> {
    let asked = frames.iter().filter(|it| it.parent_frame_id == parent).map(async |it| {
        let place = within(ANSWER_TIMEOUT_MS, probe::call(tab, it.frame_id, operations::FRAME_PLACE, &()));
        Some((it.frame_id, place.await?.ok()?))
    });
    join_all(asked).await.into_iter().flatten().collect()
}

/// A font's address may stand in a style sheet that the frame's origin may not read.
async fn supply_font_sheets(tab: &OnTab, frame: i32) -> Result<()> {
    let mut sheets = Vec::new();
    for _ in 0..=MAX_IMPORT_DEPTH {
        let wanted = probe::call(tab, frame, operations::READ_FONT_SHEETS, &sheets).await?;
        if wanted.is_empty() {
            break;
        }
        let fetched = wanted.into_iter().map(async |url| {
            let text = if gate::may_fetch(tab, &url) { scripts::fetch_style_sheet(&url).await } else { None };
            (url, text.unwrap_or_default())
        });
        sheets = join_all(fetched).await;
    }
    Ok(())
}
