//! The installed host and the extension's files.

use std::io;

use lendtab_host::Installation;
use lendtab_protocol::wire::PRODUCT_VERSION;

use super::finding::{Finding, Repair, Status};
use crate::files::{self, shown};
use crate::layout::resolve;
use crate::{Extension, Layout, Record, programs};

const NAME: &str = "binary";

pub fn binary(layout: &Layout, extension: Extension) -> Finding {
    let host = shown(&layout.host());
    let broken = |detail: String| Finding::repairable(NAME, Status::Fail, detail, Repair::Reinstall);
    if let Err(error) = Record::read(layout) {
        return Finding::fail(NAME, &error.message, error.hint());
    }
    match programs::run(&layout.host(), "--version") {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            return broken(format!("the host {host} is missing"));
        }
        Err(cause) => return broken(format!("the host {host} does not run: {cause}")),
        // Which of the two the person wants is not for us to guess.
        Ok(version) if version != format!("bsk {PRODUCT_VERSION}") => {
            let detail = format!("the host {host} is {version}, and this is bsk {PRODUCT_VERSION}");
            return Finding::fail(
                NAME,
                detail,
                "Run `bsk install` with the newer bsk, then reload the extension.",
            );
        }
        Ok(_) => {}
    }
    if let Err(cause) = programs::check_host_starts(layout) {
        return broken(format!("the host {host} refuses to serve: {cause}"));
    }
    if let Ok(Installation { home, .. }) = Installation::read(&layout.installation())
        && resolve(&home) != resolve(layout.home.path())
    {
        return broken(format!("the host listens in {}, not in this home", shown(&home)));
    }
    if !files::holds(&layout.extension(), extension.chromium) {
        return broken(format!("the files in {} are not this bsk's extension", shown(&layout.extension())));
    }
    if !extension.is_in_xpi(layout) {
        return broken(format!("{} is not this bsk's extension", shown(&layout.xpi())));
    }
    Finding::ok(NAME, format!("the host {host} runs"))
}
