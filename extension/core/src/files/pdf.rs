//! Judging what came back when a PDF was fetched.

use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::wire::pdf::{CONTENT_TYPE, MAX_FILE_BYTES};
use lendtab_protocol::{Error, Reason, Result, TabId};
use serde::Deserialize;

const ASK_HINT: &str =
    "Ask the person to save it from the viewer, or use the site's own download with `bsk download`.";

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Fetched {
    /// To the host.
    Sent {
        size: u64,
    },
    Redirected {
        #[serde(default)]
        to: String,
    },
    Refused {
        status: u16,
    },
    NotPdf {
        #[serde(rename = "type")]
        content_type: String,
    },
    /// The tab has a sign-in of its own, which no request of ours can use for this address.
    InContainer,
    TooLarge,
    TooSlow,
    Unreachable,
}

/// How a tab got a PDF that it shows.
#[derive(Debug, Clone, Deserialize)]
pub struct PdfLoad {
    pub method: String,
    pub size: Option<u64>,
}

/// A frame that shows a PDF in a viewer where no script of ours can run.
#[derive(Debug, Deserialize)]
pub struct ClosedViewer {
    pub url: String,
    /// Its place in `parent.frames`.
    pub index: Option<u32>,
    pub size: [i32; 2],
}

/// For a command that needs a page, in a tab that shows a PDF.
pub fn shows_pdf(tab: TabId) -> Error {
    Error::new(Reason::PageNotScriptable, pdf_note(tab))
        .with_hint("Read it with `bsk read` or `bsk find TEXT`, with no target. Its viewer has no refs.")
        .with_data("content_type", CONTENT_TYPE)
}

pub fn pdf_note(tab: TabId) -> String {
    format!("tab {tab} shows a PDF: `bsk read` gives its text")
}

pub fn is_about_pdf(error: &Error) -> bool {
    error.reason == Reason::PageNotScriptable
        && error.data.get("content_type").is_some_and(|it| it == CONTENT_TYPE)
}

fn not_again(why: &str) -> Error {
    Error::new(Reason::PdfNotFetched, format!("the PDF that is shown cannot be fetched again: {why}"))
        .with_hint(format!("{ASK_HINT} `bsk read --url URL` reads whatever its address gives now."))
}

impl PdfLoad {
    /// Sending a form again could do its work again, and its address alone gives something else.
    pub fn check_repeatable(&self) -> Result<()> {
        if self.method == "GET" {
            Ok(())
        } else {
            Err(not_again(&format!("it was the answer to a {}", self.method)))
        }
    }
}

impl Fetched {
    /// For an address that the agent named.
    pub fn check(&self) -> Result<()> {
        let failed = |message: String| Error::new(Reason::PdfNotFetched, message);
        Err(match self {
            Self::Sent { .. } => return Ok(()),
            Self::Redirected { .. } => {
                failed("the address redirects without end, or to no web address".into())
            }
            Self::Refused { status } => {
                failed(format!("the server answered {status}")).with_data("status", status)
            }
            Self::NotPdf { content_type } if content_type == CONTENT_TYPE => Error::new(
                Reason::PdfUnreadable,
                "the file is sent as a PDF, but is damaged, empty or no PDF at all",
            )
            .with_data("cause", "damaged"),
            Self::NotPdf { content_type } => Error::new(
                Reason::NotAPdf,
                format!("the address gives {}, not a PDF", quote(&shorten(content_type, 60))),
            ),
            Self::InContainer => {
                failed("the tab is in a container, whose sign-in only its own pages can use".into())
                    .with_hint(
                        "Go to a page of the PDF's site and use `bsk read --url URL` with its final address.",
                    )
            }
            Self::TooLarge => Error::new(
                Reason::PdfUnreadable,
                format!("the PDF is over the limit of {} MiB", MAX_FILE_BYTES >> 20),
            )
            .with_data("cause", "too_large"),
            Self::TooSlow => Error::new(Reason::DeadlineExceeded, "the PDF did not arrive in time")
                .with_hint("Allow longer with --timeout."),
            Self::Unreachable => failed("the request failed, or broke off".into()),
        })
    }

    /// For the address of a PDF that is shown, where any other answer is another file.
    pub fn check_same(&self, url: &str, load: Option<&PdfLoad>) -> Result<()> {
        let now = |what: String| {
            Err(not_again(&format!("its address now {what}, as a one-time link or a form's does")))
        };
        match self {
            Self::Sent { size } => match load.and_then(|load| load.size).filter(|shown| shown != size) {
                Some(shown) => now(format!("gives another file, of {size} bytes and not {shown}")),
                None => Ok(()),
            },
            Self::Redirected { .. } => now("redirects".into()),
            Self::Refused { status } => now(format!("answers {status}")),
            Self::NotPdf { content_type } if content_type != CONTENT_TYPE => now("gives no PDF".into()),
            Self::Unreachable if url.starts_with("blob:") => {
                Err(not_again("its blob URL was revoked, or ended with the page that made it")
                    .with_hint(ASK_HINT))
            }
            _ => self.check(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_file_does_not_pass_for_the_one_shown() {
        let load = |size| PdfLoad { method: "GET".into(), size };
        let same = |fetched: Fetched, size| {
            fetched.check_same("https://a.test/", Some(&load(size))).map_err(|it| it.reason)
        };
        assert_eq!(same(Fetched::Sent { size: 9 }, Some(9)), Ok(()));
        assert_eq!(same(Fetched::Sent { size: 9 }, None), Ok(()));
        assert_eq!(same(Fetched::Sent { size: 8 }, Some(9)), Err(Reason::PdfNotFetched));
        assert_eq!(
            same(Fetched::NotPdf { content_type: "text/html".into() }, None),
            Err(Reason::PdfNotFetched)
        );
        assert_eq!(same(Fetched::TooLarge, None), Err(Reason::PdfUnreadable));
        assert!(PdfLoad { method: "POST".into(), size: None }.check_repeatable().is_err());
    }
}
