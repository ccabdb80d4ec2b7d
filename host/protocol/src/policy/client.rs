//! What a command declares to the rules that a client applies to it.

use clap::ArgMatches;
use serde::Deserialize;
use serde_json::Value;

use crate::commands::{AnyCommand, ConditionArgs, ScreenshotImage, Text};
use crate::{Definition, Error, Request, Result, Spec, Target, spec};

/// A command as `bsk` offers it. No rule goes by a command's name or its MCP tool: it reads these.
pub trait ClientCommand: Request + Into<AnyCommand> {
    const CLIENT_POLICY: ClientPolicy;
    /// None if a result only ever has to be printed.
    const SUMMARY: Option<fn(Self::Reply) -> Summary> = None;

    fn inputs(&mut self) -> Inputs<'_> {
        Inputs::default()
    }
}

/// Implements [`ClientCommand`], as `Type: policy, inputs = |arguments| inputs, summary = |reply| summary;`.
macro_rules! declare_client {
    ($($request:ident: $policy:expr $(, inputs = |$it:ident| $inputs:expr)? $(, summary = $summary:expr)?;)*) => {
        $(impl $crate::policy::ClientCommand for $request {
            const CLIENT_POLICY: $crate::policy::ClientPolicy = $policy;
            $(const SUMMARY: Option<fn(Self::Reply) -> $crate::policy::Summary> = Some($summary);)?

            $(fn inputs(&mut self) -> $crate::policy::Inputs<'_> {
                let $it = self;
                $inputs
            })?
        })*
    };
}
pub(crate) use declare_client;

/// What holds for every call of a command. Start from the kind of command that it is, such as [`Self::ACTION`].
#[derive(Debug, Clone, Copy)]
pub struct ClientPolicy {
    pub help: HelpGroup,
    pub flags: ScopeFlags,
    /// Its arguments that name a file or a folder. An HTTP client may pass none of them.
    pub paths: &'static [&'static str],
    /// False if it tells of all tenants, so that an HTTP client may not use it.
    pub for_tenants: bool,
    pub in_batch: InBatch,
    pub prints: Prints,
    /// It waits for the person without asking them anything, so cancelling it loses nothing.
    pub only_waits: bool,
}

/// The heading under which `bsk --help` lists a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HelpGroup {
    Sessions,
    Navigation,
    Reading,
    Acting,
    Checking,
    Tabs,
    Person,
    Debugging,
    Flows,
    Status,
    /// Part of the protocol, but in no help and no MCP tool.
    Hidden,
}

/// The flags that a command takes for its [`Scope`](crate::wire::Scope). Every command takes `--owner`.
#[derive(Debug, Clone, Copy)]
pub struct ScopeFlags {
    pub session: bool,
    /// Its own arguments that cannot go with `--session`.
    pub instead_of_session: &'static [&'static str],
    pub tab: bool,
    /// The help of `--timeout`, if it takes that.
    pub timeout: Option<&'static str>,
    pub note: bool,
    pub foreground: bool,
    /// `--dialog` and `--dialog-text`.
    pub dialog: bool,
    /// `--require`, `--expect`, `--confirm` and `--once`.
    pub safeguards: bool,
    pub evidence: bool,
    /// `--takeover` and `--silent`.
    pub takeover: bool,
}

/// Whether a command may be a step of a batch, and what that means for the changes that the batch prints.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InBatch {
    /// It never ends, has steps of its own, or begins or ends a session.
    Never,
    Step,
    /// A step that gives its target a value. That change is no news.
    SetsValue,
    /// A step that shows or loads the page afresh. Earlier changes there are out of date.
    RenewsPage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prints {
    /// Its reply, then its notices.
    Text,
    /// A path or a value that scripts capture. All else goes to standard error.
    BareValue,
    /// As text, and its JSON on one line, which is how scripts written for BrowserSkill read it.
    OneLineJson,
    /// The output of other commands. Each has been checked already, and may carry the person's own lines.
    Steps,
}

impl ScopeFlags {
    pub const NONE: Self = Self {
        session: false,
        instead_of_session: &[],
        tab: false,
        timeout: None,
        note: false,
        foreground: false,
        dialog: false,
        safeguards: false,
        evidence: false,
        takeover: false,
    };
    /// For a command that runs in the client, and makes calls in a session.
    pub const LOCAL_SESSION: Self = Self { session: true, note: true, takeover: true, ..Self::NONE };
    pub const BROWSER: Self = Self { timeout: Some("How long it may take"), takeover: true, ..Self::NONE };
    pub const SESSION: Self = Self { session: true, note: true, ..Self::BROWSER };
    pub const TAB: Self = Self { tab: true, ..Self::SESSION };
    pub const PAGE_READ: Self = Self { foreground: true, ..Self::TAB };
    pub const PAGE_WRITE: Self = Self { dialog: true, safeguards: true, evidence: true, ..Self::PAGE_READ };
}

impl ClientPolicy {
    pub const READ: Self = Self::new(HelpGroup::Reading, ScopeFlags::PAGE_READ);
    pub const CHECK: Self = Self::new(HelpGroup::Checking, ScopeFlags::PAGE_READ);
    pub const PAGE_LOG: Self = Self::new(HelpGroup::Debugging, ScopeFlags::PAGE_READ);
    pub const ACTION: Self = Self::new(HelpGroup::Acting, ScopeFlags::PAGE_WRITE);
    pub const NAVIGATION: Self =
        Self { in_batch: InBatch::RenewsPage, ..Self::new(HelpGroup::Navigation, ScopeFlags::PAGE_WRITE) };
    /// Arranges the session's tabs or window.
    pub const TABS: Self = Self::new(HelpGroup::Tabs, ScopeFlags::SESSION);

    /// A command that names no file, and that anyone may use anywhere.
    pub const fn new(help: HelpGroup, flags: ScopeFlags) -> Self {
        Self {
            help,
            flags,
            paths: &[],
            for_tenants: true,
            in_batch: InBatch::Step,
            prints: Prints::Text,
            only_waits: false,
        }
    }

    /// A command that a client sends for its own purposes.
    pub const fn internal(flags: ScopeFlags) -> Self {
        Self { in_batch: InBatch::Never, ..Self::new(HelpGroup::Hidden, flags) }
    }

    /// Whether this argument, its own or its scope's, names a file or a folder.
    pub fn is_path(&self, argument: &str) -> bool {
        self.paths.contains(&argument) || (self.flags.evidence && argument == "evidence")
    }
}

/// The arguments of one call that a client checks or reads in before it sends them.
#[derive(Default)]
pub struct Inputs<'a> {
    /// A target that must be given. The parser cannot insist, since there are several ways to give one.
    pub target: Option<&'a Target>,
    /// Text that may come from a file.
    pub text: Option<&'a mut Text>,
    /// The same under flags of the command's own, and with a limit.
    pub file_text: Option<FileText<'a>>,
    /// A condition that may come from a file.
    pub condition: Option<&'a mut ConditionArgs>,
    /// The same for completion criteria. They have a key of their own, so the extension checks them.
    pub criteria: Option<&'a mut String>,
}

pub struct FileText<'a> {
    pub text: &'a mut Option<String>,
    pub file: &'a mut Option<String>,
    pub max_bytes: usize,
}

impl<'a> Inputs<'a> {
    pub fn needing(target: impl Into<Option<&'a Target>>) -> Self {
        Self { target: target.into(), ..Default::default() }
    }
}

/// What a client needs of a result, besides its text.
#[derive(Debug, Default)]
pub struct Summary {
    /// Zero, unless part of the work failed.
    pub exit_code: u8,
    /// The step at which it stopped, which the result has as `failed`.
    pub failed_step: Option<Error>,
    /// That is a success only to a shell.
    pub script_threw: bool,
    /// Why the steps after this one must not run, though its own exit code is zero.
    pub shortfall: Option<Error>,
    /// It is printed as a bare value is, whatever its command usually prints.
    pub is_data: bool,
    /// A bare value is not whole, which even a quiet caller is told.
    pub is_cut: bool,
    /// A file that the client wrote, for the session's receipt.
    pub written: Option<String>,
    pub screenshots: Vec<ScreenshotImage>,
}

impl Summary {
    pub fn stopped_by(failed_step: Option<Error>) -> Self {
        Self {
            exit_code: failed_step.as_ref().map_or(0, Error::exit_code),
            failed_step,
            ..Default::default()
        }
    }

    pub fn wrote(path: impl Into<Option<String>>) -> Self {
        Self { written: path.into(), ..Default::default() }
    }
}

/// A [`ClientCommand`] with its types erased, for code that treats all commands alike.
#[derive(Debug, Clone, Copy)]
pub struct Declaration {
    pub spec: Spec,
    pub policy: ClientPolicy,
    /// Adds the command's help and own arguments.
    pub augment: fn(clap::Command) -> clap::Command,
    pub parse: fn(&ArgMatches) -> Result<AnyCommand>,
    /// Turns a result into plain output.
    pub plain: fn(&Value) -> Result<String>,
    pub summary: fn(&Value) -> Summary,
}

impl Declaration {
    pub(crate) const fn of<R: ClientCommand>() -> Self {
        let Definition { spec, augment, plain, .. } = Definition::of::<R>();
        Self {
            spec,
            policy: R::CLIENT_POLICY,
            augment,
            parse: |matches| R::from_arg_matches(matches).map(R::into).map_err(spec::invalid),
            plain,
            summary: |result| {
                R::SUMMARY.and_then(|of| R::Reply::deserialize(result).ok().map(of)).unwrap_or_default()
            },
        }
    }
}
