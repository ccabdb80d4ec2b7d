//! What a session's assertions add up to. It never says more than they do.

use lendtab_protocol::commands::Conclusion;
use lendtab_protocol::trace::{Op, Trace, TraceStep};

pub struct Assessment {
    pub conclusion: Conclusion,
    /// One sentence.
    pub reason: String,
}

/// Those that this session checked itself.
pub fn assertions(trace: &Trace) -> Vec<&TraceStep> {
    trace.steps.iter().filter(|step| step.op == Op::Assert && !step.imported).collect()
}

pub fn passed(step: &TraceStep) -> bool {
    step.passed == Some(true)
}

impl Assessment {
    pub fn of(trace: Option<&Trace>, has_failure: bool) -> Self {
        let assessment = |conclusion, reason: String| Self { conclusion, reason };
        if has_failure {
            return assessment(Conclusion::Failed, "This was saved because a command failed.".into());
        }
        let Some(trace) = trace else {
            return assessment(Conclusion::Unchecked, "The session's assertions could not be read.".into());
        };
        if let Some(why) = &trace.incomplete {
            return assessment(
                Conclusion::Incomplete,
                format!("Steps and assertions may be missing: {why}."),
            );
        }
        let all = assertions(trace);
        let Some(last) = all.last() else {
            return assessment(Conclusion::Unchecked, "The session made no assertion.".into());
        };
        let is_made_good = |step: &TraceStep| {
            all.iter().any(|it| it.id > step.id && passed(it) && it.contract == step.contract)
        };
        let failed: Vec<_> = all.iter().filter(|step| !passed(step)).collect();
        let standing = failed.iter().filter(|step| !is_made_good(step)).count();
        let since = trace
            .steps
            .iter()
            .filter(|step| step.id > last.id && !matches!(step.op, Op::Wait | Op::MockClear))
            .count();
        let mocked = all.iter().filter(|step| passed(step) && step.rests_on_mocks()).count();
        if !passed(last) {
            assessment(Conclusion::Failed, format!("The last assertion, at step {}, did not hold.", last.id))
        } else if since > 0 {
            assessment(
                Conclusion::Unchecked,
                format!("{} followed the last assertion.", counted(since, "step")),
            )
        } else if standing > 0 {
            let earlier = counted(standing, "earlier one");
            assessment(Conclusion::Mixed, format!("The last assertion held, but {earlier} did not."))
        } else if mocked > 0 {
            let reason = format!(
                "Every assertion held, but {mocked} of {} had mocks in place of the real server.",
                all.len()
            );
            assessment(Conclusion::PassedWithMocks, reason)
        } else if !failed.is_empty() {
            assessment(Conclusion::Passed, "Every assertion held, though not all at the first try.".into())
        } else if all.len() == 1 {
            assessment(Conclusion::Passed, "The session's one assertion held.".into())
        } else {
            assessment(Conclusion::Passed, format!("All {} assertions held.", all.len()))
        }
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A capital is an assertion that held, its small letter the same one failing, `!` an imported one, `.` a click.
    fn conclusion(steps: &str) -> Conclusion {
        let step = |(c, id): (char, usize)| TraceStep {
            id,
            op: if c == '.' { Op::Click } else { Op::Assert },
            contract: Some(c.to_lowercase().to_string().into()),
            passed: Some(!c.is_lowercase()),
            imported: c == '!',
            ..TraceStep::default()
        };
        let trace = Trace { steps: steps.chars().zip(1..).map(step).collect(), ..Trace::default() };
        Assessment::of(Some(&trace), false).conclusion
    }

    #[test]
    fn only_a_session_that_ends_with_every_claim_made_good_has_passed() {
        use Conclusion::*;
        let cases =
            [(".A", Passed), ("a.A", Passed), ("a.B", Mixed), ("AaB", Mixed), ("Ab", Failed), ("a.", Failed)];
        for (steps, expected) in
            cases.into_iter().chain(["", ".", "A.", ".!"].map(|steps| (steps, Unchecked)))
        {
            assert_eq!(conclusion(steps), expected, "{steps}");
        }
    }
}
