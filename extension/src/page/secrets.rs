//! Learning which of a page's values are secret.

use futures_util::future::join_all;
use lendtab_core::secrets::TestedAttribute;
use lendtab_core::tab::frames::FrameInfo;
use lendtab_core::tab::operations;
use lendtab_core::view::{Frame, Page};
use lendtab_protocol::Result;
use lendtab_protocol::policy::Shows;

use super::probe;
use crate::access::frames::page_changed;
use crate::browser::tabs::frames;
use crate::runtime::clock::within;
use crate::state::handles::OnTab;
use crate::state::{masking, registry, tab_state};

/// A hung frame's log is worth reading too, with what was learnt of the frame before.
const FRAME_TIMEOUT_MS: u64 = 1500;

pub async fn learn(tab: &OnTab) {
    let learn = async |frame: FrameInfo| {
        if let Ok(page) = probe::call(tab, frame.frame_id, operations::PAGE_SECRETS, &()).await {
            note_fields(tab, &page.fields);
            tab.update(|tab| tab.secrets.stored.add_stored(&page));
        }
    };
    let frames = frames::list(tab.id()).await.unwrap_or_default();
    within(FRAME_TIMEOUT_MS, join_all(frames.into_iter().map(learn))).await;
}

/// Learns the secrets of fresh captures, and takes them out of each that a page is to be built from. If a selector
/// has seen one, its answer is void, and this fails as a changed page does, so that the page is captured again.
pub async fn mask_captures(tab: &OnTab, frames: &mut [Frame], is_built: bool) -> Result<()> {
    for capture in frames.iter_mut().flat_map(|frame| &mut frame.capture) {
        note_fields(tab, &capture.secrets);
        if is_built {
            note_fields(tab, &capture.mask_numbers());
        }
    }
    let mut outcome = Ok(());
    for frame in frames {
        let Some(capture) = frame.capture.as_mut().filter(|it| !it.tested.is_empty()) else { continue };
        let masker = masking::masker(tab.session(), Shows::Text);
        let misjudged = capture.tested.drain(..).filter_map(|attribute| {
            let seen_as = masker.attribute(&attribute);
            (seen_as != attribute.seen_as).then_some(TestedAttribute { seen_as, ..attribute })
        });
        let misjudged: Vec<_> = misjudged.collect();
        if !misjudged.is_empty() {
            _ = probe::call(tab, frame.frame_id, operations::MASK_ATTRIBUTES, &misjudged).await;
            outcome = Err(page_changed());
        }
    }
    outcome
}

fn note_fields(tab: &OnTab, values: &[String]) {
    for value in values {
        tab.update(|tab| tab.secrets.fields.add(value));
    }
}

/// Remembers what the agent is about to enter in a secret field, for as long as the session lasts.
/// `page` is as it was before.
pub fn note_filled(tab: &OnTab, value: &str, page: &Page) {
    tab.call().record("secret", true.into());
    let is_held = tab_state::read_all(|tabs| tabs.values().any(|tab| tab.secrets.fields.has(value)));
    _ = registry::update_session(tab.session(), |session| {
        // Where a page has had it as a secret already, its text may be an echo.
        if !is_held && !session.filled_secrets.has(value) {
            session.ordinary_text.note(value, page.visible_strings());
        }
        session.filled_secrets.add(value);
    });
}
