//! Every command. To add one, write its arguments and reply in a file here and add its row below;
//! the build then fails until it has declared its policy and its level has a handler.

mod acted;
mod assert;
mod batch;
mod emulate;
mod evaluate;
mod files;
mod input;
mod keeping;
mod management;
mod memory;
mod navigation;
mod person;
mod pointer;
mod read;
mod receipt;
mod records;
mod screenshot;
mod scroll;
mod session;
mod tab;
mod timings;
mod traces;
mod upkeep;
mod wait;
mod window;

pub use acted::*;
pub use assert::*;
pub use batch::*;
pub use emulate::*;
pub use evaluate::*;
pub use files::*;
pub use input::*;
pub use keeping::*;
pub use management::*;
pub use memory::*;
pub use navigation::*;
pub use person::*;
pub use pointer::*;
pub use read::*;
pub use receipt::*;
pub use records::*;
pub use screenshot::*;
pub use scroll::*;
use serde_json::Value;
pub use session::*;
pub use tab::*;
pub use timings::*;
pub use traces::*;
pub use upkeep::*;
pub use wait::*;
pub use window::*;

use crate::flow::Flow;
use crate::policy::{CallInfo, Command, Policy, ResultInfo};
use crate::text::quote;
use crate::{Definition, Effect, Error, Handle, Level, Millis, Reason, Request, Result, Spec, Tool, spec};

macro_rules! commands {
    ($($level:ident by $dispatch:ident $(as $parsed:ident)? {
        $($name:literal: $request:ident -> $reply:ty, $effect:ident, $tool:ident, $seconds:literal;)*
    })*) => {
        $($(impl Request for $request {
            type Reply = $reply;
            const SPEC: Spec = Spec {
                name: $name,
                level: Level::$level,
                effect: Effect::$effect,
                tool: Tool::$tool,
                default_timeout: Millis::seconds($seconds),
            };
        })*)*

        /// Every command, for the command line and MCP.
        pub const DEFINITIONS: &[Definition] = &[$($(Definition::of::<$request>(),)*)*];

        /// The same list without the parsers and printers, which the extension does not need.
        const SPECS: &[Spec] = &[$($($request::SPEC,)*)*];

        $(
            /// Runs a command of this level with its handler.
            pub async fn $dispatch<H>(handler: &H, method: &str, params: Value) -> Result<Value>
            where
                $(H: Handle<$request>,)*
            {
                match method {
                    $($name => spec::Apart::new(spec::run::<$request>(handler, params)).await,)*
                    _ => Err(unknown(method)),
                }
            }

            typed_commands!($($parsed)? { $($name: $request,)* });
        )*
    };
}

/// The commands of a level that the extension runs, as an enum.
macro_rules! typed_commands {
    ({ $($local:tt)* }) => {};
    ($parsed:ident { $($name:literal: $request:ident,)* }) => {
        /// A command of this level, with its arguments.
        pub enum $parsed {
            $($request(Box<$request>),)*
        }

        impl $parsed {
            const POLICIES: &[(&str, Policy)] = &[$(($name, $request::POLICY),)*];

            pub fn parse(method: &str, params: &Value) -> Result<Self> {
                match method {
                    $($name => spec::decode(params).map(Self::$request),)*
                    _ => Err(unknown(method)),
                }
            }

            pub fn info(&self) -> CallInfo {
                match self {
                    $(Self::$request(request) => request.info(),)*
                }
            }

            /// Gives the result as it goes to the client, and what the stages on its way need of it.
            pub async fn run<H>(self, handler: &H) -> Result<(Value, ResultInfo)>
            where
                $(H: Handle<$request>,)*
            {
                match self {
                    $(Self::$request(request) => spec::Apart::new(spec::run_typed(handler, *request)).await,)*
                }
            }
        }
    };
}

// name: arguments -> reply, effect, MCP tool, default timeout in seconds
commands! {
    Local by dispatch_local {
        "status": Status -> StatusReport, Read, Status, 5;
        "browsers": Browsers -> BrowserList, Read, Status, 5;
        "logs": Logs -> LogLines, Read, Status, 5;
        "session list": SessionList -> Sessions, Read, Status, 5;
        "wait-ms": WaitMs -> Waited, Read, Wait, 300;
        "batch": Batch -> Batched, Write, Batch, 30;
        "trace": ExportTrace -> Traced, Read, Status, 30;
        "replay": Replay -> Replayed, Write, Flow, 10;
        "record start": RecordStart -> Traced, Write, Flow, 60;
        "record stop": RecordStop -> Traced, Write, Flow, 30;
        "memory list": MemoryList -> Flows, Read, Status, 30;
        "memory show": MemoryShow -> Flow, Read, Status, 30;
        "memory save": MemorySave -> FlowSaved, Write, Flow, 30;
        "memory forget": MemoryForget -> FlowForgotten, Write, Flow, 30;
        "memory export": MemoryExport -> FlowsExported, Write, Flow, 30;
        "memory import": MemoryImport -> FlowsImported, Write, Flow, 30;
        "evidence": Evidence -> EvidenceSaved, Write, Flow, 30;
        "session export": SessionExport -> SessionExported, Write, Flow, 30;
        "session import": SessionImport -> SessionImported, Write, Flow, 30;
    }
    Browser by dispatch_browser as BrowserCommand {
        "describe": Describe -> Description, Read, Internal, 5;
        "crash-worker": CrashWorker -> Description, Write, Internal, 5;
        "self-check": SelfCheck -> Health, Read, Internal, 5;
        "reload-extension": ReloadExtension -> Health, Write, Internal, 5;
        "restart-host": RestartHost -> Health, Write, Internal, 5;
        "focus-browser": FocusBrowser -> Health, Write, Internal, 5;
        "session start": SessionStart -> SessionStarted, Write, Session, 35;
        "session stop": SessionStop -> SessionsStopped, Write, Session, 30;
    }
    Session by dispatch_session as SessionCommand {
        "session receipt": SessionReceipt -> Receipt, Read, Status, 30;
        "session wrote": SessionWrote -> Piece, Read, Internal, 5;
        "tab list": TabList -> Tabs, Read, TabList, 30;
        "tab create": TabCreate -> TabCreated, Write, Tab, 30;
        "tab select": TabSelect -> TabSelected, Write, Tab, 30;
        "tab close": TabClose -> TabClosed, Write, Tab, 30;
        "tab keep": TabKeep -> TabKept, Write, Tab, 30;
        "tab borrow": TabBorrow -> TabBorrowed, Person, Borrow, 60;
        "tab return": TabReturn -> TabReturned, Write, Tab, 30;
        "inbox": Inbox -> InboxRead, Person, Person, 300;
        "window resize": WindowResize -> WindowResized, Write, Window, 30;
        "window move": WindowMove -> WindowMoved, Write, Window, 30;
        "window raise": WindowRaise -> WindowChanged, Write, Window, 30;
        "window lower": WindowLower -> WindowChanged, Write, Window, 30;
        "window alert": WindowAlert -> WindowChanged, Write, Window, 30;

        "journal-sync": JournalSync -> JournalName, Read, Internal, 30;
        "record-person": RecordPerson -> JournalName, Read, Internal, 300;
        "transfer push": TransferPush -> Piece, Write, Internal, 120;
        "transfer watch": TransferWatch -> Arriving, Read, Internal, 120;
        "transfer pull": TransferPull -> Piece, Read, Internal, 120;
        "transfer end": TransferEnd -> Piece, Write, Internal, 120;
    }
    Tab by dispatch_tab as TabCommand {
        "navigate": Navigate -> Navigated, Write, Navigate, 30;
        "navigate-back": NavigateBack -> Navigated, Write, Navigate, 15;
        "navigate-forward": NavigateForward -> Navigated, Write, Navigate, 15;
        "reload": Reload -> Navigated, Write, Navigate, 15;
        "wait-for-navigation": WaitForNavigation -> Navigated, Read, Wait, 30;
        "wait": Wait -> Arrived, Read, Wait, 30;
        "assert": Assert -> Asserted, Read, Wait, 5;
        "request-help": RequestHelp -> Helped, Person, Person, 300;

        "observe": Observe -> PageText, Read, Observe, 30;
        "snapshot": Snapshot -> PageText, Read, Observe, 30;
        "find": Find -> Matches, Read, Observe, 30;
        "read": Read -> PageText, Read, Observe, 30;
        "inspect": Inspect -> Inspected, Read, Observe, 30;
        "get-html": GetHtml -> Html, Read, Observe, 30;
        "locate": Locate -> Located, Read, Internal, 10;
        "screenshot": Screenshot -> Picture, Read, Screenshot, 120;

        "console": Console -> Entries<Message>, Read, Console, 30;
        "network": Network -> Entries<Exchange>, Read, Console, 30;
        "timings": Timings -> PageTimings, Read, Console, 30;
        "evaluate": Evaluate -> Evaluated, Write, Evaluate, 30;
        "emulate": Emulate -> Emulated, Write, Window, 30;

        "click": Click -> Pointed, Write, Pointer, 30;
        "hover": Hover -> Pointed, Write, Pointer, 30;
        "drag": Drag -> Pointed, Write, Pointer, 30;
        "wheel": Wheel -> Wheeled, Write, Pointer, 30;
        "scroll": Scroll -> Scrolled, Write, Pointer, 30;
        "scroll-to": ScrollTo -> Revealed, Write, Pointer, 30;

        "fill": Fill -> Filled, Write, Input, 30;
        "select": Select -> Selected, Write, Input, 30;
        "press": Press -> Pressed, Write, Input, 30;
        "type": Type -> Filled, Write, Input, 30;
        "check": Check -> Checked, Write, Input, 30;
        "uncheck": Uncheck -> Checked, Write, Input, 30;
        "focus": Focus -> Focused, Write, Input, 30;
        "blur": Blur -> Focused, Write, Input, 30;

        "upload": Upload -> Uploaded, Write, Files, 120;
        "download": Download -> Downloaded, Write, Files, 120;
    }
}

/// What the named command declares.
pub fn spec_of(method: &str) -> Result<Spec> {
    SPECS.iter().find(|spec| spec.name == method).copied().ok_or_else(|| unknown(method))
}

/// The name and policy of each command that the extension runs.
pub fn policies() -> impl Iterator<Item = (&'static str, Policy)> {
    [BrowserCommand::POLICIES, SessionCommand::POLICIES, TabCommand::POLICIES].into_iter().flatten().copied()
}

pub fn policy_of(method: &str) -> Result<Policy> {
    policies().find(|(name, _)| *name == method).map(|(_, policy)| policy).ok_or_else(|| unknown(method))
}

fn unknown(method: &str) -> Error {
    Error::new(Reason::UnknownMethod, format!("there is no command {} here", quote(method)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_writes_never_share_a_tool() {
        let reads = |spec: &Spec| spec.effect == Effect::Read;
        for one in SPECS.iter().filter(|spec| spec.tool != Tool::Internal) {
            for other in SPECS.iter().filter(|spec| spec.tool == one.tool) {
                assert_eq!(reads(one), reads(other), "{} and {}", one.name, other.name);
            }
        }
    }

    #[test]
    fn a_policy_agrees_with_the_effect() {
        for (name, policy) in policies() {
            let Spec { level, effect, .. } = spec_of(name).unwrap();
            if effect == Effect::Read {
                let Policy { is_action, yields_to_person, runs_script, opens_popups, .. } = policy;
                assert!(!(is_action || yields_to_person || runs_script || opens_popups), "{name}");
            } else if (level, effect) == (Level::Tab, Effect::Write) {
                assert!(policy.is_action && policy.yields_to_person && !policy.is_internal, "{name}");
                assert_eq!(policy.journal, crate::policy::Journal::Step, "{name}");
            }
        }
    }

    #[test]
    fn every_command_has_help_and_consistent_arguments() {
        for definition in DEFINITIONS {
            let command = (definition.augment)(clap::Command::new(definition.spec.name));
            assert!(command.get_about().is_some(), "{}", definition.spec.name);
            command.debug_assert();
        }
    }
}
