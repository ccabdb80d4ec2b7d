//! Gathering what a condition is judged by, and waiting for it to hold.

use lendtab_core::condition::{self, Evidence, Judgement, Observation, needs_page};
use lendtab_core::input::aim::AIM_TIMEOUT_MS;
use lendtab_core::tab::page_logs::Position;
use lendtab_core::view::{CaptureRequest, Page};
use lendtab_protocol::condition::{Condition, Predicate};
use lendtab_protocol::policy::Shows;
use lendtab_protocol::{Error, Query, Reason, Result};
use serde_json::json;

use super::{capture, logs, secrets};
use crate::access::gate;
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;
use crate::state::{masking, registry};

const POLL_MS: u64 = 50;
/// The verdict must come just before the call's deadline puts another error in its place.
const DEADLINE_MARGIN_MS: u64 = 25;

/// How a condition is to be judged. See [`Evidence`].
#[derive(Clone, Copy, Default)]
pub struct CheckOptions {
    pub lenient: bool,
    pub since: Option<Position>,
}

pub struct Examined {
    pub judgement: Judgement,
    /// Why the page could not be captured.
    pub unreadable: Option<Error>,
    /// What is missing from the capture.
    pub gaps: Vec<String>,
}

/// Judges a condition by the tab as it is now.
pub async fn examine(tab: &OnTab, condition: &Condition, options: CheckOptions) -> Result<Examined> {
    let checks = condition.checks();
    let reads_console = checks.contains(&&Predicate::NoConsoleErrors);
    if reads_console {
        secrets::learn(tab).await;
    }
    let reads_logs = reads_console || checks.iter().any(|it| matches!(it, Predicate::Response(_)));
    let logs_collected = !reads_logs || logs::collect(tab).await?;
    if reads_console {
        tab.update(|tab| tab.logs.note_errors_told());
        tab.read(|tab| tab.logs.unheard())?.into_iter().for_each(|limit| tab.call().note(limit));
    }

    // A capture marks the matches of one selector, and serves every other check as well.
    let (mut request, mut selectors) = (CaptureRequest::default(), Vec::new());
    for check in &checks {
        match check {
            Predicate::Element(Query::Ref(id), _) => request.refs.push(*id),
            Predicate::Element(Query::Selector(css), _) if !selectors.contains(&Some(css)) => {
                selectors.push(Some(css))
            }
            _ => {}
        }
    }
    if selectors.is_empty() {
        selectors.push(None);
    }
    let mut seen = vec![Observation::unknown(""); checks.len()];
    let (mut unreadable, mut gaps) = (None, Vec::new());
    for (round, selector) in selectors.into_iter().enumerate() {
        request.selector = selector.cloned();
        let mut page = None;
        if checks.iter().any(|check| needs_page(check)) {
            match capture::page_with(tab, &request).await {
                Ok(captured) => (gaps, page) = (captured.warnings(), Some(captured)),
                Err(error) if error.reason == Reason::PageNotScriptable || error.reason.is_off_limits() => {
                    unreadable = Some(error)
                }
                Err(error) => return Err(error),
            }
        }
        for (check, seen) in checks.iter().zip(&mut seen) {
            let is_due = match check {
                Predicate::Element(Query::Selector(css), _) => selector == Some(css),
                _ => round == 0,
            };
            if is_due {
                *seen = match unreadable.as_ref().filter(|_| needs_page(check)) {
                    Some(error) => Observation::unknown(&error.message),
                    None => see(tab, check, page.as_ref(), options, logs_collected)?,
                };
            }
        }
    }
    Ok(Examined { judgement: Judgement::of(condition, seen), unreadable, gaps })
}

fn see(
    tab: &OnTab,
    check: &Predicate,
    page: Option<&Page>,
    options: CheckOptions,
    logs_collected: bool,
) -> Result<Observation> {
    if let Some(barrier) = gate::barrier(tab.id()) {
        return Ok(Observation::unknown(barrier.error().message));
    }
    let is_log = matches!(check, Predicate::NoConsoleErrors | Predicate::Response(_));
    let masker = &masking::masker(tab.session(), if is_log { Shows::ScriptData } else { Shows::Text });
    tab.read(|tab| {
        let (url, network_idle) = (&tab.loading.url, tab.loading.is_network_idle(clock::now()));
        let CheckOptions { lenient, since } = options;
        Evidence { masker, url, network_idle, logs: &tab.logs, since, logs_collected, lenient }
            .see(check, page)
    })?
}

/// Examines until the condition passes, `timeout_ms` are over or the call's time is. Gives the last result,
/// if there was time for one. A wait ends at once on a page that cannot be read.
pub async fn await_condition(
    tab: &OnTab,
    condition: &Condition,
    options: CheckOptions,
    timeout_ms: u64,
) -> Result<Option<Examined>> {
    condition::validate(condition)?;
    let (give_up_at, mut last) = (clock::now().saturating_add(timeout_ms), None);
    let poll = async {
        loop {
            let started = clock::now();
            let examined = last.insert(examine(tab, condition, options).await?);
            if examined.judgement.passed() || started >= give_up_at {
                return Ok(());
            } else if let Some(error) = examined.unreadable.take().filter(|_| options.lenient) {
                return Err(error);
            }
            // A large page gets as much time for itself as we take to read it.
            clock::sleep(POLL_MS.max(clock::now() - started).min(1000)).await;
        }
    };
    let noted = tab.call().notices.borrow().notes.len();
    let time_left = tab.call().deadline_ms.saturating_sub(clock::now() + DEADLINE_MARGIN_MS);
    within(time_left, Box::pin(poll)).await.transpose()?;
    // Each round makes the same remarks.
    tab.call().notices.borrow_mut().notes.truncate(noted + 1);
    Ok(last)
}

/// [`await_condition`] for an assertion, which fails as `assertion_failed` under `headline`.
pub async fn assert_holds(
    tab: &OnTab,
    condition: &Condition,
    since: Option<Position>,
    timeout_ms: u64,
    headline: &str,
) -> Result<Judgement> {
    let examined =
        await_condition(tab, condition, CheckOptions { lenient: false, since }, timeout_ms).await?;
    let judgement = examined.map(|it| it.judgement).unwrap_or_else(|| {
        let unread = Observation::unknown(format!("the page was not read within {}", tab.call().timeout));
        Judgement::of(condition, vec![unread; condition.checks().len()])
    });
    tab.call().record("checks", json!(judgement.findings));
    if judgement.passed() {
        return Ok(judgement);
    }
    Err(judgement.failure(Reason::AssertionFailed, headline, condition).with_data("tab_id", tab.id()))
}

/// Refuses a ref that the session was never given, whose absence would prove nothing.
pub fn check_refs(tab: &OnTab, condition: &Condition) -> Result<()> {
    let next_ref = registry::read(|registry| registry.session(tab.session()).map(|it| it.next_ref))?;
    condition.checks().into_iter().try_for_each(|check| match check {
        Predicate::Element(Query::Ref(id), _) if *id >= next_ref => {
            Err(Error::new(Reason::RefNotFound, format!("there has been no @e{id} in this session")))
        }
        _ => Ok(()),
    })
}

/// Checks the call's `--require`.
pub async fn check_required(tab: &OnTab) -> Result<()> {
    let call = tab.call();
    let Some(condition) = &Condition::parse_all(&call.scope.require)? else { return Ok(()) };
    check_refs(tab, condition)?;
    let headline = format!("{} was not done, as what it requires does not hold", call.spec.name);
    assert_holds(tab, condition, None, AIM_TIMEOUT_MS, &headline).await?;
    let checks = call.entry.borrow_mut()["checks"].take();
    call.record("required_checks", checks);
    Ok(())
}
