//! Reading the contracts that a call names by file, and refusing a bad one before anything is sent.

use lendtab_protocol::commands::{Assert, Conditions, RequestHelp, Wait};
use lendtab_protocol::contract::Contract;
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::wire::Call;
use lendtab_protocol::{Error, Reason, Request, Result};
use serde_json::Value;

use crate::client::typed;
use crate::fs::{read, text};

/// UTF-16, line endings and indentation make a file larger than the contract in it.
const MAX_FILE_BYTES: u64 = 8 * Contract::MOST_BYTES as u64;

/// Puts the JSON of each file in place of its name. Only with `has_stdin` may that be `-` or a pipe.
pub fn inline(call: &mut Call, has_stdin: bool) -> Result<()> {
    let inliner = Inliner { has_stdin, for_tenant: call.scope.tenant.is_some() };
    for (flag, sources) in [("--require", &mut call.scope.require), ("--expect", &mut call.scope.expect)] {
        sources.iter_mut().try_for_each(|source| inliner.inline(source, true))?;
        Contract::parse_all(sources).map_err(|error| text::blame(flag, error))?;
    }
    if [Assert::SPEC.name, Wait::SPEC.name].contains(&call.method.as_str()) {
        if let Some(Value::String(source)) = call.params.get_mut("contract") {
            inliner.inline(source, true)?;
        }
        typed::<Conditions>(&call.params)?.to_contract()?;
    } else if call.method == RequestHelp::SPEC.name
        && let Some(Value::String(source)) = call.params.get_mut("completion_criteria")
    {
        // Criteria have a key of their own, so the extension judges them.
        inliner.inline(source, false)?;
    }
    Ok(())
}

struct Inliner {
    has_stdin: bool,
    for_tenant: bool,
}

impl Inliner {
    fn inline(&self, source: &mut String, check: bool) -> Result<()> {
        if Contract::is_inline(source) {
            return Ok(());
        }
        let refuse = |reason, problem: &str| {
            Err(Error::new(reason, format!("{} {problem}", quote(&shorten(source, 80)))).with_hint(
                r#"Write a condition as text=Saved, or as JSON such as {"text":"Saved","url":"/done"}."#,
            ))
        };
        if self.for_tenant {
            return refuse(Reason::NotForTenants, "is no condition, and an HTTP client cannot name a file");
        }
        let file = (source != "-").then(|| std::fs::metadata(&source));
        if matches!(file, Some(Err(_))) {
            return refuse(Reason::InvalidArgument, "is neither a condition nor a file");
        } else if !self.has_stdin && !file.is_some_and(|file| file.is_ok_and(|file| file.is_file())) {
            return refuse(Reason::InvalidArgument, "is not an ordinary file");
        }
        let bytes = read(source, MAX_FILE_BYTES)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return refuse(Reason::InvalidArgument, &format!("is over the limit of {MAX_FILE_BYTES} bytes"));
        }
        let json: Value = text::json(source, &bytes)?;
        let inlined = json.to_string();
        if check {
            Contract::parse(&inlined).map_err(|error| text::blame(source, error))?;
        }
        // A bare string would be taken for a file's name again.
        *source = if json.is_string() { format!("[{inlined}]") } else { inlined };
        Ok(())
    }
}
