//! Printing results and errors.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use lendtab_protocol::policy::{Declaration, Prints};
use lendtab_protocol::text::safe_json;
use lendtab_protocol::wire::Answer;
use lendtab_protocol::{Error, Reason, Result};
use serde::Serialize;
use serde_json::{Value, json};

use crate::args;
use crate::commands::plain;
use crate::fs::{print, unprinted};

#[derive(Debug, Clone, Copy, Default)]
pub struct Output {
    pub json: bool,
    pub quiet: bool,
}

impl Output {
    pub fn answer(self, declaration: &Declaration, answer: &mut Answer) -> Result<()> {
        // JSON says it in a field of every result.
        if let Some(news) = answer.notices.take_liveness_news().filter(|_| !self.json) {
            self.aside(&format!("note: {news}"));
        }
        let is_bare = || {
            declaration.policy.prints == Prints::BareValue || (declaration.summary)(&answer.result).is_data
        };
        if !self.json && is_bare() {
            return self.bare_value(declaration, answer);
        } else if !self.json {
            return print(&plain(declaration, answer)?).map(drop);
        }
        let mut result = answer.result.clone();
        match (&mut result, json!(answer.notices)) {
            (Value::Object(fields), Value::Object(notices)) => fields.extend(notices),
            // A list has no place for them.
            _ => answer.notices.lines().iter().for_each(|line| self.aside(line)),
        }
        if declaration.policy.prints == Prints::OneLineJson {
            print_safely(&result.to_string())
        } else {
            print_json(&result)
        }
    }

    /// Prints a path or a value, and keeps all else off standard output.
    fn bare_value(self, declaration: &Declaration, answer: &Answer) -> Result<()> {
        let text = (declaration.plain)(&answer.result)?;
        let summary = (declaration.summary)(&answer.result);
        if summary.script_threw {
            _ = writeln!(io::stderr(), "{text}");
        } else {
            print(&text)?;
        }
        let output = Self { quiet: self.quiet && !summary.is_cut, ..self };
        answer.notices.lines().iter().for_each(|line| output.aside(line));
        Ok(())
    }

    /// Prints help, or a mistake in the command line, which exits with 1 in either format.
    pub fn usage(self, usage: &clap::Error) -> Result<u8> {
        if !usage.use_stderr() {
            return match usage.print().and_then(|()| io::stdout().flush()) {
                Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(unprinted(&cause)),
                _ => Ok(0),
            };
        } else if self.json {
            return Err(args::mistake(usage));
        }
        _ = usage.print();
        Ok(1)
    }

    pub fn report(self, report: &(impl Display + Serialize)) -> Result<()> {
        if self.json { print_json(report) } else { print(&report.to_string()).map(drop) }
    }

    pub fn warn(self, warning: &str) {
        self.aside(&format!("warning: {warning}"));
    }

    /// Prints the error, if there is one, and gives the process's exit code.
    pub fn finish(self, outcome: Result<u8>) -> ExitCode {
        ExitCode::from(outcome.unwrap_or_else(|error| {
            if !self.json || print_json(&error.to_json()).is_err() {
                _ = writeln!(io::stderr(), "{error}");
            }
            error.exit_code()
        }))
    }

    fn aside(self, line: &str) {
        if !self.quiet {
            _ = writeln!(io::stderr(), "{line}");
        }
    }
}

fn print_json(value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value)
        .map_err(|cause| Error::new(Reason::LocalFailure, format!("cannot print the result: {cause}")))?;
    print_safely(&json)
}

fn print_safely(json: &str) -> Result<()> {
    // JSON allows characters in strings that a terminal would obey.
    print(&safe_json(json)).map(drop)
}
