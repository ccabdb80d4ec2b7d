//! Replaying: each step finds its tab and its target afresh, and then runs as its own command would.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use lendtab_protocol::commands::{
    AS_RECORDED, ActionFacts, AnyCommand, Locate, Located, Overrides, Replay, Replayed, ReplayedStep,
    StoppedStep, TabInfo, TabList, TabScope, TabSelect,
};
use lendtab_protocol::policy::ClientCommand;
use lendtab_protocol::text::quote;
use lendtab_protocol::trace::{Descriptor, Op, Trace, TraceStep};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{EffectState, Error, Notices, Reason, Request, Result, TabId};
use serde_json::{Value, json};

use super::variables::{self, origin};
use super::{assertions, calls, file, format, overrides};
use crate::client::{TypedCall, session_of, typed};
use crate::commands::context::Context;

const TAB_POLL: Duration = Duration::from_millis(100);
/// How often a target may be drawn anew between being found and being used.
const MAX_REDRAWS: usize = 3;

pub async fn replay_file(request: Replay, scope: &Scope, context: Context) -> Result<Replayed> {
    let trace = file::load(&request.trace, scope, context.caller)
        .map_err(|error| error.with_effect(EffectState::None))?;
    replay(&trace, &request.overrides, request.from, scope, context).await
}

/// An error means that no step has run. Once one has, the report says how far it got.
pub async fn replay(
    recorded: &Trace,
    overrides: &Overrides,
    from: Option<usize>,
    scope: &Scope,
    context: Context,
) -> Result<Replayed> {
    let prepared = Player::prepare(recorded, overrides, from.unwrap_or(1), scope, context).await;
    let (mut player, recorded) = prepared.map_err(|error| error.with_effect(EffectState::None))?;
    let steps = player.trace.steps[from.unwrap_or(1) - 1..].to_vec();
    let mut report = Replayed { total: steps.len(), ..Default::default() };
    for step in player.opening(from).iter().chain(&steps) {
        // What was supplied for a redacted step may be a secret.
        let shown = recorded.steps.get(step.id.wrapping_sub(1)).filter(|it| it.redacted).unwrap_or(step);
        let (id, op, summary) = (step.id, step.op, shown.to_string());
        let skipped = step.passed == Some(false);
        let played = if skipped { Ok(()) } else { player.play(step).await };
        let found = player.found.take();
        match played {
            Ok(()) if id == 0 => {}
            Ok(()) => {
                let notices = std::mem::take(&mut player.notices);
                report.steps.push(ReplayedStep { id, op, summary, found, skipped, notices });
            }
            Err(error) => {
                let error = player.explain(error, id);
                report.failed = Some(StoppedStep { id, op, summary, found, error });
                return Ok(report);
            }
        }
    }
    report.final_url =
        player.open_tabs().await.unwrap_or_default().into_iter().find(|it| it.current).map(|it| it.url);
    if let Some(last) = report.steps.last_mut() {
        last.notices.from_person.append(&mut player.notices.from_person);
    }
    Ok(report)
}

struct Player {
    /// With the new values in it.
    trace: Trace,
    scope: Scope,
    context: Context,
    /// The session's tabs as the replay began.
    before: Vec<TabInfo>,
    /// Which tab stands for each of the flow's.
    tabs: BTreeMap<usize, TabId>,
    /// Of the step in hand.
    found: Option<Descriptor>,
    notices: Notices,
}

/// An address without what differs from one run to the next.
fn shape(url: &str) -> String {
    let path = url[origin(url).len()..].split(['?', '#']).next().unwrap_or_default();
    let parts = path.split('/').map(|part| if part.contains(char::is_numeric) { "*" } else { part });
    origin(url).to_owned() + &parts.collect::<Vec<_>>().join("/")
}

impl Player {
    /// Gives the trace as it was recorded too.
    async fn prepare(
        trace: &Trace,
        overrides: &Overrides,
        from: usize,
        scope: &Scope,
        context: Context,
    ) -> Result<(Self, Trace)> {
        let mut recorded = trace.clone();
        format::check("the trace", &mut recorded)?;
        format::check_is_whole(&recorded, from)?;
        let trace = variables::apply(&recorded, &overrides::gather(overrides, scope, context.caller)?, from)?;
        for step in trace.steps[from - 1..].iter().filter(|step| step.passed != Some(false)) {
            calls::call(step, &[], scope).map_err(|error| Error {
                message: format!("step {}: {}", step.id, error.message),
                ..error
            })?;
        }
        session_of(scope)?;
        let first = trace.steps[from - 1].tab;
        let (before, tabs, notices) = Default::default();
        let mut player = Self { trace, scope: scope.clone(), context, before, tabs, found: None, notices };
        player.before = player.open_tabs().await?;
        let current = scope.tab_id.or(player.before.iter().find(|tab| tab.current).map(|tab| tab.tab_id));
        player.tabs.extend(current.map(|tab| (first, tab)));
        player.scope.tab_id = None;
        Ok((player, recorded))
    }

    /// The way to the first page, unless the first step goes there, or the person lent a tab that shows it.
    fn opening(&self, from: Option<usize>) -> Option<TraceStep> {
        let (first, url) =
            (self.trace.steps.iter().find(|it| !it.op.is_mocking())?, &self.trace.entry.start_url);
        let here = self.before.iter().find(|it| Some(&it.tab_id) == self.tabs.get(&first.tab));
        let is_there = here.is_some_and(|tab| tab.borrowed && tab.url == *url);
        let is_needed =
            from.is_none() && !matches!(first.op, Op::Navigate | Op::TabCreate) && !url.is_empty();
        (is_needed && !is_there).then(|| TraceStep {
            to: Some(url.clone()),
            tab: first.tab,
            ..Default::default()
        })
    }

    async fn play(&mut self, step: &TraceStep) -> Result<()> {
        if step.op.is_mocking() {
            return self.run(step, &[], self.scope.clone()).await.map(drop);
        }
        if step.op == Op::TabCreate || (step.op == Op::Navigate && self.tabs.is_empty()) {
            let scope = Scope { tab_id: None, ..self.scope.clone() };
            let created = self.run(&TraceStep { op: Op::TabCreate, ..step.clone() }, &[], scope).await?;
            self.scope.tab_id = typed(&created["tab_id"])?;
            self.tabs.extend(self.scope.tab_id.map(|tab| (step.tab, tab)));
            return Ok(());
        }
        self.turn_to(step).await.map_err(|error| error.with_effect(EffectState::None))?;
        let mut redraws = 0;
        let result = loop {
            let refs = self.find_targets(step).await.map_err(|error| error.with_effect(EffectState::None))?;
            match self.run(step, &refs, self.scope.clone()).await {
                Err(Error {
                    reason: Reason::RefNotFound | Reason::RefChanged,
                    effect_state: Some(EffectState::None),
                    ..
                }) if redraws < MAX_REDRAWS => redraws += 1,
                Err(error) if failed_alike(step, &error) => {
                    self.notices.notes.push(format!("{AS_RECORDED}{}", error.message));
                    return Ok(());
                }
                result => break result?,
            }
        };
        self.judge(step, &result)
    }

    /// Some commands succeed without having done what the flow needs.
    fn judge(&mut self, step: &TraceStep, result: &Value) -> Result<()> {
        if step.op == Op::RequestHelp && !calls::was_helped(result) {
            let message =
                format!("the person's help is needed here, and the outcome was {}", result["outcome"]);
            return Err(Error::new(Reason::CallCancelled, message).with_hint("Tell them what you need."));
        }
        if step.op == Op::Evaluate && result["ok"] == false {
            let message = format!("the script threw {}", result["error"]);
            if step.failed != Some(calls::thrown()) {
                return Err(Error::new(Reason::BrowserError, message)
                    .with_hint("Observe the page, and mend the script in the trace.")
                    .with_effect(EffectState::Committed));
            }
            self.notices.notes.push(format!("{AS_RECORDED}{message}"));
        }
        let expected = step.effect.as_ref().and_then(|effect| self.trace.page(&effect.navigated_to));
        let arrived = result["navigated_to"].as_str().or(result["final_url"].as_str());
        if let Some((expected, arrived)) =
            expected.zip(arrived).filter(|(page, url)| shape(&page.url) != shape(url))
        {
            self.notices.notes.push(format!("it led to {arrived}, and when recorded to {}", expected.url));
        }
        let complaints = result["validation"].as_array().into_iter().flatten().filter_map(Value::as_str);
        self.notices.notes.extend(complaints.map(|message| format!("invalid: {}", quote(message))));
        self.notices.notes.extend(typed::<ActionFacts>(result).unwrap_or_default().failure_lines());
        self.notices.notes.extend(result["path"].as_str().map(|path| format!("saved {path}")));
        Ok(())
    }

    async fn find_targets(&mut self, step: &TraceStep) -> Result<Vec<Option<String>>> {
        use Op::*;
        let mut refs = Vec::new();
        match step.op {
            Navigate | NavigateBack | NavigateForward | Reload | TabClose | Emulate | RequestHelp | Find => {}
            Assert | Wait => {
                for (index, subject) in step.subjects.iter().enumerate() {
                    let may_be_gone = assertions::expects_absence(step, index);
                    refs.push(
                        self.locate(Locate { wanted: Some(subject.clone()), origin: None, may_be_gone })
                            .await?
                            .reference,
                    );
                }
            }
            _ => {
                let site = self.trace.page(&step.page).map(|page| origin(&page.url).to_owned());
                for wanted in std::iter::once(step.target.clone()).chain(step.onto.clone().map(Some)) {
                    let Located { reference, found } =
                        self.locate(Locate { wanted, origin: site.clone(), may_be_gone: false }).await?;
                    self.found = if refs.is_empty() { found } else { self.found.take() };
                    refs.push(reference);
                }
            }
        }
        Ok(refs)
    }

    /// Makes the step's tab current, first waiting for the page to open it if it is new.
    async fn turn_to(&mut self, step: &TraceStep) -> Result<()> {
        let tab = match self.tabs.get(&step.tab) {
            Some(&tab) => tab,
            None => self.await_new_tab(step).await?,
        };
        self.tabs.insert(step.tab, tab);
        if self.scope.tab_id != Some(tab) {
            self.scope.tab_id = None;
            self.ask(TabSelect { tab }).await?;
            self.scope.tab_id = Some(tab);
        }
        Ok(())
    }

    async fn await_new_tab(&mut self, step: &TraceStep) -> Result<TabId> {
        let timeout = self.scope.timeout.unwrap_or(Replay::SPEC.default_timeout);
        let give_up = Instant::now() + Duration::from_millis(timeout.0);
        let url = self.trace.page(&step.page).map(|page| page.url.clone()).unwrap_or_default();
        loop {
            let mut new = self.open_tabs().await?;
            let is_known =
                |id| self.tabs.values().any(|&tab| tab == id) || self.before.iter().any(|it| it.tab_id == id);
            new.retain(|tab| !tab.borrowed && !is_known(tab.tab_id));
            let fitting =
                |fits: &dyn Fn(&str) -> bool| Vec::from_iter(new.iter().filter(|tab| fits(&tab.url)));
            let ranks =
                [fitting(&|it| it == url), fitting(&|it| shape(it) == shape(&url)), fitting(&|_| true)];
            let best = ranks.into_iter().find(|tabs| !tabs.is_empty()).unwrap_or_default();
            // A tab that is still loading may yet turn out to be the one.
            let is_settled = new.len() == 1 || new.iter().all(|tab| tab.url.starts_with("http"));
            match best[..] {
                [only] if is_settled => return Ok(only.tab_id),
                _ if Instant::now() < give_up => tokio::time::sleep(TAB_POLL).await,
                [] => {
                    return Err(Error::new(
                        Reason::TabNotFound,
                        format!("no tab opened for {url} in {timeout}"),
                    ));
                }
                _ => {
                    let matches: Vec<_> =
                        best.iter().map(|tab| format!("tab {} {}", tab.tab_id, tab.url)).collect();
                    let message =
                        format!("{} new tabs could stand for {url}:\n{}", best.len(), matches.join("\n"));
                    return Err(Error::new(Reason::AmbiguousTarget, message).with_data("matches", matches));
                }
            }
        }
    }

    async fn open_tabs(&mut self) -> Result<Vec<TabInfo>> {
        Ok(self.ask(TabList { scope: TabScope::Agent }).await?.tabs)
    }

    async fn run(&mut self, step: &TraceStep, refs: &[Option<String>], scope: Scope) -> Result<Value> {
        let call = calls::call(step, refs, &scope)?;
        // A trace's options are any JSON until here.
        let command = AnyCommand::parse(&call.method, &call.params);
        let command = command.map_err(|error| error.with_effect(EffectState::None))?;
        self.send(TypedCall::new(command, call.scope)).await
    }

    /// Only this waits for as long as the replay's `--timeout` says.
    async fn locate(&mut self, request: Locate) -> Result<Located> {
        typed(&self.send(TypedCall::new(request, Scope { note: None, ..self.scope.clone() })).await?)
    }

    async fn ask<R: ClientCommand>(&mut self, request: R) -> Result<R::Reply> {
        let scope = Scope { note: None, timeout: None, ..self.scope.clone() };
        typed(&self.send(TypedCall::new(request, scope)).await?)
    }

    /// Keeps the notices that the caller would miss.
    async fn send(&mut self, call: TypedCall) -> Result<Value> {
        let mut answer = self.context.execute(call).await?;
        self.notices.from_person.append(&mut answer.notices.from_person);
        self.notices.downloads.append(&mut answer.notices.downloads);
        self.notices.absorb(answer.notices);
        Ok(answer.result)
    }

    fn explain(&mut self, mut error: Error, id: usize) -> Error {
        if !self.notices.from_person.is_empty() {
            let mut all = std::mem::take(&mut self.notices.from_person);
            all.extend(
                error.data.get("from_person").and_then(|it| typed::<Vec<_>>(it).ok()).unwrap_or_default(),
            );
            error.pass_on(all);
        }
        let hint = match error.reason {
            Reason::TargetNotFound | Reason::AmbiguousTarget | Reason::TabNotFound
                if id < self.trace.steps.len() =>
            {
                format!("Observe the page and do this step yourself, then go on with --from {}.", id + 1)
            }
            Reason::TargetNotFound | Reason::AmbiguousTarget => {
                "Observe the page and do this last step yourself.".into()
            }
            _ => error.hint().to_owned(),
        };
        error.with_hint(hint)
    }
}

/// Whether the step has failed just as it did when the flow went on regardless.
fn failed_alike(step: &TraceStep, error: &Error) -> bool {
    let acted = error.effect_state.is_some_and(|state| state != EffectState::None);
    acted && step.failed.as_ref().is_some_and(|failure| json!(error.reason) == failure.reason)
}
