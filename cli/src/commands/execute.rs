//! Carrying out one call, for any front end.

use futures_util::future::BoxFuture;
use lendtab_host::Home;
use lendtab_protocol::commands::AnyCommand;
use lendtab_protocol::policy::Declaration;
use lendtab_protocol::wire::{Answer, Outcome};
use lendtab_protocol::{EffectState, Level, Result};

use super::context::{Caller, Context, Executor};
use super::{evidence, inputs, lists, local, network, page, screenshots, session, tenant, transfer};
use crate::client::{TypedCall, failed, route};

/// Runs a call here or in its browser, with the files that it reads and writes. Dropping the future cancels it.
pub async fn execute(mut call: TypedCall, caller: Caller) -> Outcome {
    let (declaration, context) = (call.declaration(), Context { caller, executor: &Nested });
    let unsent = |error| failed(&declaration.spec, error, EffectState::None);
    tenant::check(&call).map_err(unsent)?;
    if let Some(folder) = call.scope.evidence.take() {
        return evidence::on_failure(call, &folder, context).await;
    }
    inputs::read_conditions(&mut call, caller == Caller::Shell).map_err(unsent)?;
    let home = Home::from_env()?;
    inputs::read_text(&mut call, caller).map_err(unsent)?;
    let scope = call.scope.clone();
    let answer = dispatch(&home, call, context).await?;
    if let Some(path) = (declaration.summary)(&answer.result).written {
        route::add_to_receipt(&home, scope, &path).await;
    }
    Ok(answer)
}

/// Hands a command to its handler. One that the browser runs all by itself needs none here.
async fn dispatch(home: &Home, TypedCall { command, scope }: TypedCall, context: Context) -> Outcome {
    let caller = context.caller;
    match command {
        AnyCommand::SessionStart(request) => session::start(home, request, scope).await,
        AnyCommand::SessionStop(request) => session::stop(home, request, scope).await,
        AnyCommand::Upload(request) => transfer::upload(home, request, scope, caller).await,
        AnyCommand::Download(request) => transfer::download(home, request, scope, caller).await,
        AnyCommand::TakeScreenshot(request) => screenshots::take(home, request, scope, caller).await,
        AnyCommand::ReadContent(request) => lists::read(home, request, scope, caller).await,
        AnyCommand::FindInContent(request) => lists::find(home, request, scope, caller).await,
        AnyCommand::ReadNetwork(request) => network::read(home, request, scope).await,
        AnyCommand::GetHtml(request) => page::get_html(home, request, scope).await,
        AnyCommand::EvaluateCode(request) => page::evaluate(home, request, scope, caller).await,
        _ if command.declaration().spec.level == Level::Local => {
            local::run(home, command, scope, context).await
        }
        _ => page::forward(home, command, scope).await,
    }
}

struct Nested;

impl Executor for Nested {
    fn execute(&self, call: TypedCall, caller: Caller) -> BoxFuture<'static, Outcome> {
        Box::pin(execute(call, caller))
    }
}

/// The plain output of a command, followed by its notices.
pub fn plain(declaration: &Declaration, answer: &Answer) -> Result<String> {
    let mut text = (declaration.plain)(&answer.result)?;
    for line in answer.notices.lines() {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text.push_str(&line);
    }
    Ok(text)
}
