//! `bsk`: the command line, the MCP server and, when the browser starts it, the host.

mod batch;
mod contracts;
mod errand;
mod evidence;
mod execute;
mod files;
mod harness;
mod local;
mod mcp;
mod memory;
mod output;
mod parse;
mod portable;
mod route;
mod scope;
mod session_context;
mod setup;
mod survey;
mod tenant;
mod text_file;
mod traces;
mod transfer;

use std::process::ExitCode;

use lendtab_host::Home;
use lendtab_installers::ExtensionFiles;
use lendtab_protocol::{Error, Reason, Result};

use crate::execute::{Caller, execute};
use crate::output::Output;
use crate::parse::Action;

/// A constant would be copied into each module that uses it.
static EXTENSION: ExtensionFiles = include!(concat!(env!("OUT_DIR"), "/extension.rs"));

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let first = arguments.first().and_then(|argument| argument.to_str());
    if let Some(origin) = first.filter(|first| first.starts_with("chrome-extension://")) {
        return Output::default().finish(block_on(lendtab_host::run(origin)).map(|()| 0));
    }
    if first == Some(lendtab_host::memory::ONE_CALL_HOST) {
        return Output::default().finish(lendtab_host::memory::serve_one_call().map(|()| 0));
    }
    let invocation = match parse::parse(arguments) {
        Ok(invocation) => invocation,
        Err(usage) => {
            _ = usage.print();
            return ExitCode::from(u8::from(usage.use_stderr()));
        }
    };
    if invocation.verbosity > 0 {
        lendtab_host::log::to_stderr(invocation.verbosity);
    }
    let output = invocation.output;
    for flag in invocation.ignored {
        output.warn(&format!("--{flag} changes nothing: only the person decides, in the extension"));
    }
    output.finish(invocation.action.and_then(|action| act(action, output)))
}

/// Carries an action out, prints its result and gives the exit code.
fn act(action: Action, output: Output) -> Result<u8> {
    match action {
        Action::Call(definition, call) => {
            let answer = block_on(execute(call, Caller::Shell))?;
            output.answer(definition, &answer)?;
            Ok(execute::exit_code(&definition.spec, &answer))
        }
        Action::Mcp(mcp::Options { command: Some(mcp::Command::Token(command)), .. }) => {
            output.report(&command.run(&Home::from_env()?)?).map(|()| 0)
        }
        Action::Harness(command) => command.run(output),
        Action::Mcp(options) => block_on(mcp::serve(options)).map(|()| 0),
        Action::Relay => block_on(lendtab_host::relay::serve(Home::from_env()?)).map(|()| 0),
        Action::Setup(command) => command.run(output),
    }
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime =
        runtime.map_err(|cause| Error::new(Reason::LocalFailure, format!("cannot start: {cause}")))?;
    let outcome = runtime.block_on(work);
    // A read of standard input cannot be interrupted, so do not wait for one.
    runtime.shutdown_background();
    outcome
}
