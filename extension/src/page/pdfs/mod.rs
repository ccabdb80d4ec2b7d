//! Getting the text of a PDF that a tab shows, or that is at an address. The browser closes its viewer to
//! extensions, so the file is fetched anew.

pub mod reader;

use std::rc::Rc;

use lendtab_core::access::{Access, Barrier};
use lendtab_core::address::is_web_page;
use lendtab_core::files::pdf::Fetched;
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_core::view::{Pdf, PdfFrame, secret_numbers};
use lendtab_protocol::policy::Shows;
use lendtab_protocol::wire::pdf::PdfText;
use lendtab_protocol::{Error, Reason, Result};

use self::reader::Reading;
use super::{navigation, secrets};
use crate::access::{asking, frames, gate};
use crate::browser::pdfs::{self, without_fragment};
use crate::browser::tabs;
use crate::state::handles::OnTab;
use crate::state::masking;

const MAX_REDIRECTS: usize = 10;
const UNSEEN_LOAD: &str = "fetched again from its address: if a form or a one-time link gave the one shown, this may be another file";

pub async fn shown(tab: &OnTab, frame: &PdfFrame) -> Result<Pdf> {
    let load = pdfs::load_of(tab.id(), &frame.url);
    load.iter().try_for_each(|load| load.check_repeatable())?;
    let known = tabs::frames::known(tab.id()).await?;
    let document = known.into_iter().find(|it| it.frame_id == frame.frame_id).map(|it| it.document_id);
    let text = match tab.read(|tab| tab.shown.pdf(document.as_deref()?))? {
        Some(text) => text,
        None => {
            let judged = frames::open_document(tab.id(), frame.frame_id, Access::Read, true).await?;
            let reading = Reading::new(tab);
            let request = reading.request(&frame.url);
            let fetched = request
                .send_from_frame(tab.id(), frame.frame_id, judged.or(document.clone()).as_deref())
                .await?;
            fetched.check_same(&frame.url, load.as_ref())?;
            let text = Rc::new(reading.text().await?);
            tab.update(|tab| document.map(|document| tab.shown.keep_pdf(document, text.clone())));
            text
        }
    };
    let mut pdf = masked(tab, &text, &frame.url)?;
    let is_sure = load.is_some() || !is_web_page(&frame.url);
    pdf.doubts.extend((!is_sure).then(|| UNSEEN_LOAD.into()));
    Ok(pdf)
}

pub async fn at_url(tab: &OnTab, typed: &str) -> Result<Pdf> {
    secrets::learn(tab).await;
    let reading = Reading::new(tab);
    if typed.starts_with("blob:") {
        let document = frames::open_document(tab.id(), TOP_FRAME, Access::Read, true).await?;
        match reading.request(typed).send_from_frame(tab.id(), TOP_FRAME, document.as_deref()).await? {
            Fetched::Unreachable => {
                return Err(Error::new(Reason::PdfNotFetched, "the tab's page has no such blob").with_hint(
                    "A blob URL lasts only while its page keeps it. Repeat the step that made it.",
                ));
            }
            fetched => fetched.check()?,
        }
        return masked(tab, &reading.text().await?, typed);
    }
    let page = tab.url()?;
    let on_page =
        web_sys::Url::new_with_base(typed, &page).ok().filter(|_| typed.starts_with(['/', '.', '?']));
    let mut url = navigation::checked_url(&on_page.map_or(typed.into(), |url| url.href()))?;
    for redirects in 0.. {
        clear(tab, &url).await?;
        match reading.request(&url).send_from_worker(tab.id()).await? {
            Fetched::Redirected { to } if redirects < MAX_REDIRECTS && is_web_page(&to) => url = to,
            fetched => {
                fetched.check()?;
                break;
            }
        }
    }
    let text = reading.text().await?;
    // The person may have closed the site meanwhile.
    check_barrier(tab, &url)?;
    masked(tab, &text, &url)
}

/// A request with the person's sign-in goes only where the tab itself might go, and be read.
async fn clear(tab: &OnTab, url: &str) -> Result<()> {
    if !is_web_page(url) {
        return Err(Error::new(Reason::InvalidUrl, "--url takes the web address of a PDF"));
    }
    if !matches!(gate::of_tab(tab.id(), |gate| gate.page_barrier(url)), Some(Barrier::AskFirst(..))) {
        check_barrier(tab, url)?;
    }
    // Like going there, it can change things on the site.
    if let Err(refusal) =
        gate::permit(tab, Access::Write).and(gate::of_tab(tab.id(), |gate| gate.permit(Access::Write, url)))
    {
        let frames = tabs::frames::list(tab.id()).await?;
        if !frames.iter().any(|frame| without_fragment(&frame.url) == without_fragment(url)) {
            return Err(refusal.with_hint(
                "Such a loan covers only the PDFs that the tab shows. Ask the person to open this one, or borrow the tab anew.",
            ));
        }
    }
    asking::clear_url(tab, url).await
}

fn check_barrier(tab: &OnTab, url: &str) -> Result<()> {
    match gate::of_tab(tab.id(), |gate| gate.page_barrier(url)) {
        Some(Barrier::Unlent(origin)) => {
            let message = format!("the address leads to {origin}, which the loan does not cover");
            Err(Error::new(Reason::LoanLeftSite, message)
                .with_hint("Take the tab there with `bsk navigate URL`; `bsk read` then asks the person.")
                .with_data("site", origin))
        }
        barrier => barrier.map_or(Ok(()), |barrier| Err(barrier.error())),
    }
}

fn masked(tab: &OnTab, text: &PdfText, url: &str) -> Result<Pdf> {
    let numbers = secret_numbers(text);
    tab.update(|tab| numbers.iter().for_each(|number| tab.secrets.fields.add(number)));
    Pdf::new(text, url, &masking::masker(tab.session(), Shows::Text))
}
