//! The operations of `page/probe.js`. Each says what it does to the page, so a loan is enforced where that is done.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use lendtab_protocol::RefId;
use lendtab_protocol::commands::{OfferedFile, StorageCleared, TransferPush};
use serde::{Deserialize, Serialize};

use super::emulation::{HookOverrides, MediaGaps};
use super::page_logs::LoadQuestion;
use super::redrawing::{FramePlace, Scene};
use super::screenshot::{Framing, FramingRequest, PagePart, Viewport};
use crate::access::Access::{self, Read, Write};
use crate::files::picker::Picker;
use crate::input::aim::{Aim, AimRequest, Need, Rect, Spot};
use crate::input::control::{Control, ControlRequest};
use crate::input::settle::Activity;
use crate::input::step::{Clipping, Performed, Plan, Point};
use crate::inspection::vitals::Entries;
use crate::mocks::HookPattern;
use crate::page_tools::ToolJob;
use crate::secrets::{PageSecrets, TestedAttribute};
use crate::user::focus::PageMode;
use crate::user::pick::PickStep;
use crate::view::audit::{AuditRequest, Measurements};
use crate::view::{Capture, CaptureRequest, Redrawn, RefBinding, SweepMove};
use crate::widgets::slider::Slider;
use crate::words::passage::{Passage, PassageRequest};
use crate::words::place::Caret;

pub const TOP_FRAME: i32 = 0;

pub struct Operation<Request, Answer> {
    name: &'static str,
    access: fn(&Request) -> Access,
    answer: PhantomData<Answer>,
}

/// An operation with its request, ready to be sent.
#[derive(Debug, Clone)]
pub struct ProbeMessage {
    pub operation: &'static str,
    pub request: String,
    pub access: Access,
}

impl<Request: Serialize, Answer> Operation<Request, Answer> {
    pub fn message(&self, request: &Request) -> ProbeMessage {
        let json = serde_json::json!(request).to_string();
        ProbeMessage { operation: self.name, request: json, access: (self.access)(request) }
    }
}

impl ProbeMessage {
    /// Going back or forward reads nothing, so it works on a page that the loan does not cover.
    pub fn uses_page(&self) -> bool {
        self.operation != TRAVERSE.name
    }
}

macro_rules! operations {
    ($($(#[$doc:meta])* $constant:ident = $name:ident($request:ty) -> $answer:ty, $access:expr;)*) => {
        $($(#[$doc])* pub const $constant: Operation<$request, $answer> =
            Operation { name: stringify!($name), access: $access, answer: PhantomData };)*

        #[cfg(test)]
        const NAMES: &[&str] = &[$(stringify!($name),)*];
    };
}

// A read changes nothing that the page can act on, or only undoes what we did.
// Scrolling writes: a list may mark as read whatever comes into view.
operations! {
    CAPTURE = capture(CaptureRequest) -> Capture, |_| Read;
    BIND = bind(RefBinding) -> bool, |_| Read;
    BIND_TWINS = bindTwins(Redrawn) -> Vec<RefId>, |_| Read;
    MASK_ATTRIBUTES = maskAttributes(Vec<TestedAttribute>) -> (), |_| Read;
    OUTER_HTML = outerHtml(HtmlRequest) -> OuterHtml, |_| Read;
    PAGE_SECRETS = pageSecrets(()) -> PageSecrets, |_| Read;
    PAGE_MODE = pageMode(()) -> PageMode, |_| Read;
    TAKE_PAGE_LOGS = takePageLogs(()) -> String, |_| Read;
    ANSWER_ABOUT_LOAD = answerAboutLoad(LoadQuestion) -> bool, |_| Read;
    NEXT_FRAME = nextFrame(()) -> (), |_| Read;
    SET_OVERRIDES = setOverrides(HookOverrides) -> (), |_| Read;
    /// Takes the address of each style sheet that the frame has asked for, with its text if that could be fetched.
    SUPPLY_SHEETS = supplySheets(Vec<(String, Option<String>)>) -> (), |_| Read;
    MEDIA_GAPS = mediaGaps(()) -> MediaGaps, |_| Read;
    /// A page that thinks it is seen may mark things as read.
    SEEM_IN_FRONT = seemInFront(bool) -> (), |&it| if it { Write } else { Read };
    /// Answers whether there is any history.
    TRAVERSE = traverse(i32) -> bool, |_| Write;

    PAGE_TIMINGS = pageTimings(()) -> Entries, |_| Read;
    /// Answers with none if the capture is too old.
    MEASURE_FOR_AUDIT = measureForAudit(AuditRequest) -> Option<Measurements>, |_| Read;
    /// Leaves out what is no property. These three answer with none if the element has gone.
    COMPUTED_STYLES = computedStyles((RefId, Vec<String>)) -> Option<BTreeMap<String, String>>, |_| Read;
    /// Answers with the JSON of a `Lineage`.
    LINEAGE_OF = lineageOf(RefId) -> Option<String>, |_| Read;
    /// Leaves an element for the next script that the agent runs in the frame.
    PASS_ELEMENT = passElement(RefId) -> Option<Passed>, |_| Access::Script;

    AIM = aim(AimRequest) -> Aim, |it| if it.need == Need::Position { Read } else { Write };
    SPOT_AT = spotAt(Option<Point>) -> Spot, |_| Write;
    READ_CONTROL = readControl(ControlRequest) -> Option<Control>, |_| Read;
    /// The first is the target's own, or the page's.
    READ_PASSAGES = readPassages(PassageRequest) -> Vec<Passage>, |_| Read;
    /// Answers only if the caret has moved since watching began.
    READ_CARET = readCaret(()) -> Option<Caret>, |_| Read;
    /// Takes a target and a stretch of its passage, and answers with a point on those words, from the target's corner.
    /// It scrolls the target to them if need be.
    POINT_IN_PASSAGE = pointInPassage((RefId, u32, u32)) -> Option<Point>, |_| Write;
    /// Takes markup, and answers with what a person's paste of it would hold.
    CLIPPING_OF_HTML = clippingOfHtml(String) -> Clipping, |_| Read;
    READ_SLIDER = readSlider(RefId) -> Option<Slider>, |_| Read;
    INPUT_RECEIVERS = inputReceivers((Option<Point>, Option<RefId>)) -> Reached, |_| Write;
    PERFORM = perform(Plan) -> Performed, |_| Write;
    MOVE_FOCUS = moveFocus(FocusMove) -> FocusMoved, |_| Write;
    /// Answers with a selector for them, and with where the pointer rests.
    MARK_HOVER_TRIGGERS = markHoverTriggers(()) -> (String, Option<Point>), |_| Write;
    UNMARK_HOVER_TRIGGERS = unmarkHoverTriggers(()) -> (), |_| Write;

    /// Answers with the list's left, top, most left and most top, unless it has left the page.
    SWEEP_TO = sweepTo(SweepMove) -> Option<[i32; 4]>, |_| Write;
    /// Takes whether to put the list back.
    END_SWEEP = endSweep(bool) -> (), |_| Read;

    /// Answers with the addresses of the style sheets that the frame may not read.
    WATCH_ACTIVITY = watchActivity(()) -> Vec<String>, |_| Read;
    CAPTURE_AND_WATCH = captureAndWatch(CaptureRequest) -> (Capture, Vec<String>), |_| Read;
    /// Takes a sheet's address and text.
    ADOPT_STYLE_SHEET = adoptStyleSheet((String, String)) -> (), |_| Read;
    READ_ACTIVITY = readActivity(()) -> Activity, |_| Read;
    /// Captures only a page that is at rest.
    READ_ACTIVITY_AND_CAPTURE = readActivityAndCapture(CaptureRequest) -> (Activity, Option<Capture>), |_| Read;
    STOP_WATCHING = stopWatching(()) -> (), |_| Read;

    START_RECORDING = startRecording(CaptureRequest) -> (), |_| Read;
    SHIELD_KEYS = shieldKeys(bool) -> (), |_| Read;
    PICK = pick(PickStep) -> (), |_| Read;
    /// Takes a capture, and answers with the number in it of the element that the person has chosen.
    PICKED_NODE = pickedNode(u32) -> Option<u32>, |_| Read;
    /// Answers whether the element is still there.
    HIGHLIGHT = highlight(Highlight) -> bool, |it| if it.reveal { Write } else { Read };
    REMOVE_HIGHLIGHT = removeHighlight(RefId) -> (), |_| Read;
    /// With none, dialogs are dismissed again.
    ANSWER_DIALOGS = answerDialogs(Option<DialogReply>) -> (), |_| Read;
    /// Takes whether to leave even if the page objects.
    MAY_LEAVE = mayLeave(bool) -> (), |_| Read;
    /// Takes a call's id, the origin that made it, and none for a refusal.
    ANSWER_CLIPBOARD = answerClipboard((u32, String, Option<Clipping>)) -> (), |_| Read;

    SET_MOCKS = setMocks(Vec<HookPattern>) -> (), |_| Read;
    /// Takes the origin that was judged, and answers with none if the page has another.
    CLEAR_STORAGE = clearStorage(String) -> Option<StorageCleared>, |_| Access::Script;
    /// Answers with a ticket.
    START_TOOL_JOB = startToolJob(ToolJob) -> String, |it| if matches!(it, ToolJob::List) { Read } else { Write };
    /// Answers whether this document has that job, and with the JSON of its outcome if it ends within a moment.
    AWAIT_TOOL_JOB = awaitToolJob(String) -> (bool, Option<String>), |_| Read;

    PICK_INPUT = pickInput(RefId) -> Option<Picker>, |_| Write;
    OPENED_PICKER = openedPicker(()) -> Option<Picker>, |_| Write;
    EXPECT_FILES = expectFiles(ExpectedFiles) -> (), |_| Write;
    /// Answers with the bytes kept, or with none if the page expects no such transfer.
    STORE_PIECE = storePiece(TransferPush) -> Option<u64>, |_| Write;
    DISCARD_FILES = discardFiles(String) -> (), |_| Read;
    FILL_PICKER = fillPicker(()) -> (), |_| Write;
    /// Answers whether the page took them.
    DROP_FILES = dropFiles(Point) -> bool, |_| Write;
    FOLLOW_DOWNLOAD_LINK = followDownloadLink(String) -> (), |_| Write;

    VIEWPORT = viewport(()) -> Viewport, |_| Read;
    POSITION_FOR_SCREENSHOT = positionForScreenshot(FramingRequest) -> Option<Framing>, |it| if it.row.is_some() { Write } else { Read };
    RESTORE_AFTER_SCREENSHOT = restoreAfterScreenshot(()) -> (), |_| Read;
    /// Takes an element, or none for the page. None if it is all in view, or only scrolling can show it.
    PART_OF_PAGE = partOfPage(Option<RefId>) -> Option<PagePart>, |_| Read;
    /// Paints over each secret field that has a value, or stops. Gives their number, or none if one resists.
    COVER_SECRETS = coverSecrets(bool) -> Option<u32>, |_| Read;
    UNCOVERED_REFS = uncoveredRefs(Vec<RefId>) -> Vec<RefId>, |_| Read;
    /// Takes the part of the viewport that shows, if not all of it does.
    DESCRIBE_SCENE = describeScene(Option<Rect>) -> Scene, |_| Read;
    FRAME_PLACE = framePlace(()) -> FramePlace, |_| Read;
    /// Takes the address and text of some style sheets, and answers with the addresses of those that it still needs.
    READ_FONT_SHEETS = readFontSheets(Vec<(String, String)>) -> Vec<String>, |_| Read;
}

/// The elements round a press, innermost first, and the button of the form that Enter would submit.
pub type Reached = (Vec<RefId>, Option<RefId>);

#[derive(Serialize)]
pub struct HtmlRequest {
    pub target: Option<RefId>,
    pub max_bytes: usize,
}

#[derive(Deserialize)]
pub struct OuterHtml {
    pub html: String,
    pub truncated: bool,
    pub byte_size: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Passed {
    Done,
    /// The page's own scripts could not reach it either.
    OtherOrigin,
    ClosedRoot,
    NoHooks,
}

#[derive(Serialize)]
pub struct FocusMove {
    pub backward: bool,
    pub from_edge: bool,
}

#[derive(Deserialize)]
pub struct FocusMoved {
    /// There was no further stop in the frame.
    pub left: bool,
    /// The next stop is this frame element.
    pub frame: Option<RefId>,
}

#[derive(Serialize)]
pub struct Highlight {
    pub target: RefId,
    /// Scroll it into view.
    pub reveal: bool,
}

#[derive(Serialize)]
pub struct DialogReply {
    /// What to enter in a `prompt`.
    pub text: Option<String>,
}

#[derive(Serialize)]
pub struct ExpectedFiles {
    pub transfer: String,
    pub offer: Vec<OfferedFile>,
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn whatever_scrolls_writes() {
        let aim = |need| AIM.message(&AimRequest::new(1, need)).access;
        assert_eq!([Need::Position, Need::Sight].map(aim), [Read, Write]);
        let framing = |row| {
            POSITION_FOR_SCREENSHOT
                .message(&FramingRequest { target: None, through: false, row, end: 9.0 })
                .access
        };
        assert_eq!([None, Some(0.0)].map(framing), [Read, Write]);
        let highlight = |reveal| HIGHLIGHT.message(&Highlight { target: 1, reveal }).access;
        assert_eq!([false, true].map(highlight), [Read, Write]);
        assert_eq!(CAPTURE.message(&CaptureRequest::default()).access, Read);
    }

    #[test]
    fn the_probe_has_these_operations_and_no_other() {
        let script = include_str!("../../../page/probe.js");
        let table = script.split_once("const OPERATIONS = {").unwrap().1.split_once("\n};").unwrap().0;
        let key = regex_lite::Regex::new(r"(?m)^  (?:async )?(\w+)").unwrap();
        let found: BTreeSet<_> = key.captures_iter(table).map(|it| it.get(1).unwrap().as_str()).collect();
        assert_eq!(found, NAMES.iter().copied().collect());
    }
}
