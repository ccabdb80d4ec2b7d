//! Assertions and waits, as `expect` calls that retry.

use lendtab_protocol::Query;
use lendtab_protocol::commands::Assert;
use lendtab_protocol::condition::{Condition, ElementPredicate, Predicate, ResponsePattern};
use lendtab_protocol::text::quote;
use lendtab_protocol::trace::{Op, TraceStep};

use super::locators;
use super::writer::{Translated, Writer, indented, object, option};
use crate::client::typed;
use crate::commands::traces::{assertions, calls};

const WAIT_TIMEOUT_MS: u64 = 30_000;

/// How long a step may take, if that is not Playwright's usual five seconds.
pub fn timeout_ms(step: &TraceStep) -> Option<u64> {
    let given = option(step, calls::TIMEOUT).as_u64().map(|ms| ms.min(3_600_000));
    given.or((step.op == Op::Wait).then_some(WAIT_TIMEOUT_MS)).filter(|&ms| ms > 5000)
}

struct Check<'a, 'w> {
    writer: &'a mut Writer<'w>,
    step: &'a TraceStep,
    /// `expect`, with the step's timeout.
    expect: String,
}

pub fn translate(writer: &mut Writer, step: &TraceStep) -> Translated<Vec<String>> {
    let configured = timeout_ms(step).map(|ms| format!(".configure({{ timeout: {ms} }})"));
    let mut check = Check { writer, step, expect: format!("expect{}", configured.unwrap_or_default()) };
    // A ref stands for the subject of its number.
    let refs: Vec<_> = (0..step.subjects.len()).map(|index| Some(format!("e{index}"))).collect();
    let read = |_| typed::<Assert>(&assertions::params(step, &refs)?)?.conditions.to_condition();
    let condition = step.contract.as_ref().map(read).transpose().map_err(|error| error.message)?;
    let mut lines = condition.as_ref().map(|it| check.condition(it, true)).transpose()?.unwrap_or_default();
    if let Some(ms) = option(step, "stable").as_u64() {
        let watched = match condition {
            Some(Condition::Check(Predicate::Element(query, _))) => check.locator(&query)?,
            _ => format!("{}.locator(\"body\")", check.writer.page()),
        };
        lines.push(format!("await stillFor({watched}, {ms});"));
    }
    Ok(lines)
}

impl Check<'_, '_> {
    /// The lines that pass if `condition` is as `holds` says.
    fn condition(&mut self, condition: &Condition, holds: bool) -> Translated<Vec<String>> {
        let (parts, needs_all) = match condition {
            Condition::Not(inner) => return self.condition(inner, !holds),
            Condition::Check(predicate) => {
                return Ok(vec![format!("await {};", self.predicate(predicate, holds)?)]);
            }
            Condition::All(parts) => (parts, holds),
            Condition::Any(parts) => (parts, !holds),
        };
        let parts = parts.iter().map(|part| self.condition(part, holds)).collect::<Translated<Vec<_>>>()?;
        if needs_all {
            return Ok(parts.concat());
        }
        let attempt = |lines| [vec!["(async () => {".into()], indented(lines), vec!["})(),".into()]].concat();
        let attempts = indented(parts.into_iter().flat_map(attempt).collect());
        Ok([vec!["await Promise.any([".into()], attempts, vec!["]);".into()]].concat())
    }

    fn predicate(&mut self, predicate: &Predicate, holds: bool) -> Translated {
        let (page, expect, not) = (self.writer.page(), self.expect.clone(), if holds { "" } else { ".not" });
        let has_url = |pattern: String| format!("{expect}({page}){not}.toHaveURL({pattern})");
        // An action's `--expect` counts only what the action led to.
        let previous = self.writer.trace.steps.get(self.step.id.wrapping_sub(2));
        let is_expected = self.step.page.is_empty()
            && previous
                .is_some_and(|it| it.at_ms == self.step.at_ms && !matches!(it.op, Op::Assert | Op::Wait));
        let of_action = ("ofAction", is_expected.then(|| "true".into()));
        Ok(match predicate {
            Predicate::Text(text) => {
                let text = self.writer.text(text);
                format!("{expect}.poll(() => showsText({page}, {text})).toBe({holds})")
            }
            Predicate::Url(pattern) => has_url(format!("urlPart({})", self.writer.url_pattern(pattern))),
            Predicate::UrlContains(part) => has_url(format!("holding([{}])", self.writer.url_pattern(part))),
            Predicate::UrlMatches(pattern) => has_url(format!("new RegExp({})", self.writer.text(pattern))),
            Predicate::Title(part) => {
                format!("{expect}({page}){not}.toHaveTitle(holding([{}], \"i\"))", self.writer.text(part))
            }
            Predicate::Response(ResponsePattern { method, url, status }) => {
                let wanted = object([
                    ("method", method.as_deref().map(quote)),
                    ("url", Some(self.writer.url_pattern(url))),
                    ("status", status.as_deref().map(quote)),
                    of_action,
                ]);
                format!("{expect}.poll(() => log.hasResponse({})).toBe({holds})", wanted.unwrap_or_default())
            }
            Predicate::NoConsoleErrors => {
                // An error that is still on its way would otherwise be missed.
                let errors = format!("log.errors({})", object([of_action]).unwrap_or_default());
                format!(
                    "{expect}.poll(() => {page}.waitForTimeout(300).then(() => {errors})){not}.toEqual([])"
                )
            }
            Predicate::NetworkIdle if holds => format!("{page}.waitForLoadState(\"networkidle\")"),
            Predicate::NetworkIdle => return Err("Playwright cannot tell that the network is busy".into()),
            Predicate::Element(query, quality) => self.element(query, quality, holds)?,
        })
    }

    /// Of all that answer to the query in part.
    fn locator(&mut self, query: &Query) -> Translated {
        let subject =
            if let Query::Ref(index) = query { self.step.subjects.get(*index as usize) } else { None };
        match subject {
            Some(subject) => locators::of(self.writer, subject),
            None => locators::of_query(self.writer, query, false),
        }
    }

    /// Of those that answer best.
    fn best_locator(&mut self, query: &Query) -> Translated {
        let partial = self.locator(query)?;
        let whole = locators::of_query(self.writer, query, true).ok().filter(|whole| *whole != partial);
        Ok(whole.map_or(partial.clone(), |whole| format!("(await preferring({whole}, {partial}))")))
    }

    fn element(&mut self, query: &Query, quality: &ElementPredicate, holds: bool) -> Translated {
        let (expect, not) = (self.expect.clone(), if holds { "" } else { ".not" });
        let is_counted = matches!(quality, ElementPredicate::Shows | ElementPredicate::Count(..));
        // Playwright looks in the top frame only, where it would find none of another frame's.
        let steps = &self.writer.trace.steps;
        let has_frames = steps.iter().filter_map(|step| step.target.as_ref()).any(|it| !it.frame.is_empty());
        let passes_on_none = !holds || matches!(quality, ElementPredicate::Count(0, _));
        if is_counted && passes_on_none && has_frames && !matches!(query, Query::Ref(_)) {
            return Err("it is about an element that may be in any frame".into());
        }
        let target = if *quality == ElementPredicate::Shows {
            self.locator(query)?
        } else {
            self.best_locator(query)?
        };
        let shown = format!("{target}.filter({{ visible: true }})");
        let content = format!("{expect}.poll(async () => contentOf({target})){not}");
        Ok(match quality {
            ElementPredicate::Shows if holds => format!("{expect}({shown}.first()).toBeVisible()"),
            ElementPredicate::Shows => format!("{expect}({shown}).toHaveCount(0)"),
            ElementPredicate::Count(least, Some(most)) if least == most => {
                format!("{expect}({shown}){not}.toHaveCount({least})")
            }
            ElementPredicate::Count(least, most) => {
                let most = most.map(|most| format!(" && count <= {most}")).unwrap_or_default();
                format!(
                    "{expect}.poll(async () => {shown}.count().then((count) => count >= {least}{most})).toBe({holds})"
                )
            }
            ElementPredicate::Value(value) => {
                let plain = value.split_whitespace().collect::<Vec<_>>().join(" ");
                format!("{content}.toBe({})", self.writer.text(&plain))
            }
            ElementPredicate::Contains(part) => {
                let plain = part.split_whitespace().collect::<Vec<_>>().join(" ");
                format!("{content}.toMatch(holding([{}], \"i\"))", self.writer.text(&plain))
            }
            ElementPredicate::State(state) => match state_matcher(state) {
                Some(matcher) => format!("{expect}({target}){not}.{matcher}"),
                None => {
                    let css = quote(state_selector(state).ok_or(format!("Playwright has no state {state}"))?);
                    format!(
                        "{expect}.poll(async () => {target}.evaluate((it, css) => it.matches(css), {css})).toBe({holds})"
                    )
                }
            },
        })
    }
}

fn state_matcher(state: &str) -> Option<&'static str> {
    Some(match state {
        "enabled" => "toBeEnabled()",
        "disabled" => "toBeDisabled()",
        "checked" => "toBeChecked()",
        "unchecked" => "toBeChecked({ checked: false })",
        "mixed" => "toBeChecked({ indeterminate: true })",
        "focused" => "toBeFocused()",
        _ => return None,
    })
}

fn state_selector(state: &str) -> Option<&'static str> {
    Some(match state {
        "selected" => "[aria-selected=true], option:checked",
        "pressed" => "[aria-pressed=true]",
        "expanded" => "[aria-expanded=true], details[open] > summary",
        "collapsed" => "[aria-expanded=false], details:not([open]) > summary",
        "current" => "[aria-current]:not([aria-current=false])",
        "readonly" => "[readonly], [aria-readonly=true]",
        "required" => ":required, [aria-required=true]",
        "invalid" => ":invalid, [aria-invalid]:not([aria-invalid=false])",
        "busy" => "[aria-busy=true]",
        _ => return None,
    })
}
