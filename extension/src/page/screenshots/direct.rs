//! Pictures from a browser that draws any tab on request, so that no window or tab has to move.

use futures_util::future::join_all;
use lendtab_core::files::pdf::is_about_pdf;
use lendtab_core::input::aim::Rect;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_core::tab::screenshot::Viewport;
use lendtab_protocol::{Error, Reason, Result};

use super::failed;
use crate::browser::pictures;
use crate::browser::tabs::{self, frames};
use crate::browser::windows::{self, WindowState};
use crate::page::probe;
use crate::runtime::clock::within;
use crate::state::handles::OnTab;

const CAPTURE_TIMEOUT_MS: u64 = 10_000;
/// A frame that takes longer to answer at all is hung.
const ANSWER_TIMEOUT_MS: u64 = 3000;

/// What became of the page's secret fields in a capture.
#[derive(Clone, Copy, Default)]
pub struct Covering {
    pub fields: u32,
    pub silent_frames: usize,
}

/// The viewport, once the page has had a frame in which to draw.
pub async fn viewport(tab: &OnTab) -> Result<Viewport> {
    match probe::call(tab, TOP_FRAME, operations::NEXT_FRAME, &()).await {
        Err(error) if is_about_pdf(&error) => return viewport_of_pdf(tab).await,
        drawn => drawn?,
    }
    Ok(Viewport { hidden: false, ..probe::call(tab, TOP_FRAME, operations::VIEWPORT, &()).await? })
}

/// The viewer is closed to us, so nothing makes it draw its pages while it is hidden.
async fn viewport_of_pdf(tab: &OnTab) -> Result<Viewport> {
    let shown = tabs::get(tab.id()).await?;
    if !shown.active || windows::get(shown.window_id).await?.state == WindowState::Minimized {
        let message = "no fresh picture: the tab is hidden, and the browser draws a PDF only in view";
        return Err(Error::new(Reason::WindowHidden, message)
            .with_hint("Get its text with `bsk read`, or repeat with --foreground \"REASON\"."));
    }
    let (width, height) = (shown.width.into(), shown.height.into());
    Ok(Viewport { hidden: false, shows_pdf: true, width, height, density: 1.0 })
}

/// The viewport or an area of the page, as a PNG in a data URL, with its secret fields painted over.
pub async fn capture(tab: &OnTab, area: Option<Rect>) -> Result<(String, Covering)> {
    let frames = frames::list(tab.id()).await?;
    let cover =
        |frame, on: bool| within(ANSWER_TIMEOUT_MS, probe::call(tab, frame, operations::COVER_SECRETS, &on));
    let answers = join_all(frames.iter().map(|frame| cover(frame.frame_id, true))).await;
    let (mut covering, mut covered, mut is_safe) = (Covering::default(), Vec::new(), true);
    for (frame, answer) in frames.iter().zip(answers) {
        match answer {
            Some(Ok(None)) => is_safe = false,
            Some(Ok(Some(count))) if count > 0 => {
                covering.fields += count;
                covered.push(frame.frame_id);
            }
            None => covering.silent_frames += 1,
            // It has no such field, is gone, or is the browser's own.
            Some(_) => {}
        }
    }
    let captured = if is_safe { take(tab, area).await } else { Err(bare_secret()) };
    join_all(covered.into_iter().map(|frame| cover(frame, false))).await;
    Ok((captured?, covering))
}

async fn take(tab: &OnTab, area: Option<Rect>) -> Result<String> {
    let captured = within(CAPTURE_TIMEOUT_MS, pictures::capture_tab(tab.id(), area)).await;
    captured.ok_or_else(|| failed("the browser did not answer"))?.map_err(|cause| failed(&cause.to_string()))
}

fn bare_secret() -> Error {
    failed("the page's styles keep a secret field from being painted over")
        .with_hint("Use `bsk observe`, or take the picture when the field is empty or gone.")
}

impl Covering {
    pub fn max(self, other: Self) -> Self {
        Self {
            fields: self.fields.max(other.fields),
            silent_frames: self.silent_frames.max(other.silent_frames),
        }
    }

    pub fn notes(self) -> impl Iterator<Item = &'static str> {
        let notes = [
            (self.fields > 0, "filled secret fields are blanked in the picture, not in the page"),
            (self.silent_frames > 0, "a frame did not answer, so a secret field in it may show"),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note))
    }
}
