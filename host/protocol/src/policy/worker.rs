//! What a command declares to the rules that the extension applies to it.

use serde::{Deserialize, Serialize};

use crate::commands::{ActionResult, HelpOutcome};
use crate::{Request, TabId, Target};

/// A command that the extension runs. No rule goes by a command's name or its MCP tool: it reads these.
pub trait Command: Request<Reply: Reply> {
    const POLICY: Policy;

    fn info(&self) -> CallInfo;
}

/// Implements [`Command`], as `Type: policy, |arguments| call info;`.
macro_rules! declare {
    ($($request:ident: $policy:expr, |$it:pat_param| $info:expr;)*) => {
        $(impl $crate::policy::Command for $request {
            const POLICY: $crate::policy::Policy = $policy;

            fn info(&self) -> $crate::policy::CallInfo {
                let $it = self;
                $info
            }
        })*
    };
}
pub(crate) use declare;

/// What holds for every call of a command. Start from the kind of command that it is, such as [`Self::INPUT`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Policy {
    /// A client sends it for its own purposes. It has no line in the feed, carries no notices, and passes no
    /// guard unless its handler asks for one.
    pub is_internal: bool,
    /// The receipt lists it if its outcome is unknown, and `--once` keeps it from being repeated.
    pub is_action: bool,
    pub while_paused: WhilePaused,
    /// It waits while the person works in one of the session's tabs.
    pub yields_to_person: bool,
    /// The agent goes on in the tab that its result names.
    pub chooses_tab: bool,
    pub needs: PageNeed,
    /// False if it only leaves the page, and so works on a site that is closed to the session.
    pub uses_page: bool,
    pub runs_script: bool,
    /// The page may open popups and start downloads in answer to it.
    pub opens_popups: bool,
    /// Its result ends with a short view of the tab that it names.
    pub ends_with_view: bool,
    pub shows: Shows,
    pub journal: Journal,
    /// The argument that may hold a secret, as a JSON pointer.
    pub secret_argument: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WhilePaused {
    Runs,
    /// Refused while its own session is paused.
    Refused,
    /// Refused while any session is, so that a paused agent cannot start afresh.
    RefusedForAll,
}

/// What a command needs of the page before it runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PageNeed {
    /// It works on a page that is hung or has crashed.
    Nothing,
    /// The page must be awake, and answer.
    Answer,
    /// The same, which its own first capture will show.
    Capture,
}

/// What a result holds, which decides how it is masked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shows {
    /// What a person could read in the page.
    Text,
    /// Hidden fields and attributes too.
    Markup,
    /// Whatever the page's scripts can reach, such as cookies and storage.
    ScriptData,
    /// Pixels, of every frame.
    Picture,
    /// Nothing that was read as a page's text.
    Bookkeeping,
}

/// Whether a call becomes part of the session's trace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Journal {
    Never,
    /// If it succeeded, or may have acted.
    Step,
    /// However it ended.
    Check,
}

impl Policy {
    /// Tells about the session.
    pub const SESSION_READ: Self = Self {
        is_internal: false,
        is_action: false,
        while_paused: WhilePaused::Refused,
        yields_to_person: false,
        chooses_tab: false,
        needs: PageNeed::Nothing,
        uses_page: true,
        runs_script: false,
        opens_popups: false,
        ends_with_view: false,
        shows: Shows::Text,
        journal: Journal::Never,
        secret_argument: None,
    };
    /// Changes the session's tabs or window.
    pub const SESSION_WRITE: Self = Self { is_action: true, yields_to_person: true, ..Self::SESSION_READ };
    pub const INTERNAL: Self = Self { is_internal: true, shows: Shows::Bookkeeping, ..Self::SESSION_READ };
    /// Looks after the extension, and reaches no page.
    pub const MAINTENANCE: Self = Self { while_paused: WhilePaused::Runs, ..Self::INTERNAL };
    /// Reads the page.
    pub const PAGE_READ: Self = Self { needs: PageNeed::Capture, ..Self::SESSION_READ };
    /// Waits for the page to meet a condition.
    pub const PAGE_CHECK: Self =
        Self { needs: PageNeed::Answer, journal: Journal::Check, ..Self::SESSION_READ };
    /// Reads what the page has logged.
    pub const PAGE_LOG: Self = Self { shows: Shows::ScriptData, ..Self::SESSION_READ };
    /// Takes the tab to another page.
    pub const NAVIGATION: Self =
        Self { uses_page: false, ends_with_view: true, journal: Journal::Step, ..Self::SESSION_WRITE };
    /// Changes the page.
    pub const PAGE_WRITE: Self =
        Self { needs: PageNeed::Answer, opens_popups: true, journal: Journal::Step, ..Self::SESSION_WRITE };
    /// Uses mouse or keyboard.
    pub const INPUT: Self = Self { needs: PageNeed::Capture, ..Self::PAGE_WRITE };
}

/// What the arguments of one call say that it is about.
#[derive(Debug, Clone, Default)]
pub struct CallInfo {
    pub wording: Wording,
    pub target: Target,
    /// One of the session's tabs that an argument names.
    pub tab: Option<TabId>,
    pub input: Input,
    /// Unlike other calls of its command, it is left out of the trace.
    pub is_no_step: bool,
}

/// How the person is told of a call. It has no room for a value or a script, so neither can reach them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Wording {
    Plain(&'static str),
    /// Followed by the target, or by "the page".
    Verb(&'static str),
    /// Followed by the target; without one, the second is said.
    VerbOr(&'static str, &'static str),
    /// The words before and after an address, and what to say if there is none.
    Address {
        url: String,
        around: [&'static str; 2],
        otherwise: &'static str,
    },
    /// With how often it is pressed.
    Key(String, u32),
    /// Followed by the name of something that is no element. A Deny remembers it as it would a control.
    Named(&'static str, String),
}

impl Wording {
    pub const CLICK: Self = Self::Verb("Click");
    pub const CHOOSE: Self = Self::Verb("Choose from");
    pub const TYPE: Self = Self::VerbOr("Type into", "Type text");
}

impl Default for Wording {
    fn default() -> Self {
        Self::Plain("")
    }
}

/// What a call is going to send to the page. Presses are guarded where they happen; this words the question
/// that `--confirm` puts beforehand.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Input {
    #[default]
    None,
    /// It moves the pointer, even if it is a read.
    Hover,
    /// With the point in its target, or in the viewport.
    Click(Option<(f64, f64)>),
    Drag(Option<(f64, f64)>),
    Key(String),
    /// Key by key. It may be a secret.
    Typed(String),
    /// As a whole. It may be a secret.
    Filled(String),
}

impl CallInfo {
    pub fn plain(words: &'static str) -> Self {
        Self::worded(Wording::Plain(words))
    }

    pub fn worded(wording: Wording) -> Self {
        Self { wording, ..Default::default() }
    }

    pub fn on(verb: &'static str, target: &Target) -> Self {
        Self::worded(Wording::Verb(verb)).at(target)
    }

    pub fn at(self, target: &Target) -> Self {
        Self { target: target.clone(), ..self }
    }

    pub fn in_tab(self, tab: impl Into<Option<TabId>>) -> Self {
        Self { tab: tab.into(), ..self }
    }

    pub fn sending(self, input: Input) -> Self {
        Self { input, ..self }
    }
}

/// The result of a [`Command`].
pub trait Reply {
    fn info(&self) -> ResultInfo;
}

/// Implements [`Reply`], as `Type, Type: |reply| result info;`.
macro_rules! declare_replies {
    ($($($reply:ty),+: |$it:pat_param| $info:expr;)*) => {
        $($(impl $crate::policy::Reply for $reply {
            fn info(&self) -> $crate::policy::ResultInfo {
                let $it = self;
                $info
            }
        })+)*
    };
}
pub(crate) use declare_replies;

/// What the stages after a handler need of its result. It is not masked.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ResultInfo {
    pub tab: Option<TabId>,
    pub ending: Ending,
    /// The session that it started, and whether that was there already.
    #[serde(skip)]
    pub started: Option<(String, bool)>,
    /// The address that it took the session to.
    #[serde(skip)]
    pub arrived_at: Option<String>,
    #[serde(skip)]
    pub acted: Option<ActionResult>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    #[default]
    Done,
    NothingChanged,
    ScriptFailed,
    Help(HelpOutcome),
}

impl ResultInfo {
    pub fn in_tab(tab: TabId) -> Self {
        Self { tab: Some(tab), ..Default::default() }
    }

    pub fn arrival(tab: TabId, url: &str) -> Self {
        Self { arrived_at: Some(url.into()), ..Self::in_tab(tab) }
    }

    pub fn of_action(acted: &ActionResult) -> Self {
        Self {
            ending: if acted.changed { Ending::Done } else { Ending::NothingChanged },
            arrived_at: acted.navigated_to.clone(),
            acted: Some(acted.clone()),
            ..Self::in_tab(acted.tab_id)
        }
    }
}
