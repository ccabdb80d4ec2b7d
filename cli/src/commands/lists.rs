//! This side of `read` and `find`: the file to write, and the progress of a scroll through a long list.

use std::convert::Infallible;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lendtab_host::Home;
use lendtab_protocol::Millis;
use lendtab_protocol::commands::{AnyCommand, FindInContent, ReadContent, ReadProgress, Reading, RowsRead};
use lendtab_protocol::wire::{Outcome, Scope};
use serde_json::json;

use super::context::Caller;
use super::page::{destination, forward, write};
use crate::client::{TypedCall, route, typed};

/// Less than the two minutes after which many agents end a command.
const SCROLLING_TIMEOUT: Millis = Millis::seconds(100);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

pub async fn read(home: &Home, request: ReadContent, scope: Scope, caller: Caller) -> Outcome {
    let out = destination(request.out.as_deref())?;
    let (all, command) = (request.all, AnyCommand::from(request));
    let plain = command.declaration().plain;
    let mut answer = match all {
        true => scrolling(home, command, scope, caller).await?,
        false => forward(home, command, scope).await?,
    };
    if let Some(path) = out {
        let mut reading: Reading = typed(&answer.result)?;
        let text = plain(&answer.result)?;
        // The file has these lines, and the agent may never open it.
        let header = text.lines().take_while(|line| line.starts_with('@') && reading.page.rows.is_none());
        let warnings = header.filter_map(|line| line.strip_prefix("@warning ")).map(String::from);
        let rest =
            reading.page.next_cursor.as_ref().map(|cursor| format!("the rest comes with --cursor {cursor}"));
        let count = reading.row_count.map(|count| format!("rows written: {count}"));
        answer.notices.notes.extend(warnings.chain(rest).chain(count));
        reading.path = Some(write(path, format!("{text}\n").as_bytes())?.display().to_string());
        (reading.page.text, reading.page.rows) = Default::default();
        answer.result = json!(reading);
    }
    Ok(answer)
}

pub async fn find(home: &Home, request: FindInContent, scope: Scope, caller: Caller) -> Outcome {
    match request.scroll {
        true => scrolling(home, request.into(), scope, caller).await,
        false => forward(home, request, scope).await,
    }
}

async fn scrolling(home: &Home, command: AnyCommand, mut scope: Scope, caller: Caller) -> Outcome {
    scope.timeout.get_or_insert(SCROLLING_TIMEOUT);
    // The bar draws itself only if standard error is a terminal.
    let bar = if caller == Caller::Shell { ProgressBar::no_length() } else { ProgressBar::hidden() };
    let bar = bar.with_finish(ProgressFinish::AndClear);
    let Scope { session, tab_id, owner, tenant, .. } = scope.clone();
    tokio::select! {
        outcome = forward(home, command, scope) => outcome,
        never = show_progress(home, Scope { session, tab_id, owner, tenant, ..Scope::default() }, &bar), if !bar.is_hidden() => match never {},
    }
}

async fn show_progress(home: &Home, scope: Scope, bar: &ProgressBar) -> Infallible {
    loop {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        let answer = route::send(home, TypedCall::new(ReadProgress {}, scope.clone())).await;
        let Ok(RowsRead { rows: rows @ 1.., total }) = answer.and_then(|answer| typed(&answer.result)) else {
            continue;
        };
        let template =
            if total.is_some() { "scrolling {wide_bar} {pos}/{len} rows" } else { "scrolling: {pos} rows" };
        bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        bar.update(|state| {
            state.set_len(total.unwrap_or(rows) as u64);
            state.set_pos(rows as u64);
        });
    }
}
