//! Learning which values are secret, and masking all that goes to a client.

use futures_util::future::join_all;
use lendtab_core::secrets::{Known, Masker, PageSecrets, TestedAttribute};
use lendtab_core::session::registry::Lease;
use lendtab_core::view::{Frame, Page};
use lendtab_protocol::commands::GetHtml;
use lendtab_protocol::wire::Outcome;
use lendtab_protocol::{Request, Result, Spec, TabId, Tool};
use serde_json::Value;

use crate::chrome::tabs;
use crate::clock::within;
use crate::context::{OnTab, Running};
use crate::guard;
use crate::probe::page_changed;
use crate::state::{self, State};

/// A hung frame's log is worth reading too, with what was learnt of the frame before.
const FRAME_TIMEOUT_MS: u64 = 1500;

/// What a tab's pages have held since its lease began. Logs outlive the page that wrote them.
#[derive(Default)]
pub struct TabSecrets {
    fields: Known,
    stored: Known,
}

/// Every result and error of every command passes here.
pub fn censor(spec: &Spec, call: &Running, outcome: &mut Outcome) {
    let session = call.scope.session.as_deref().unwrap_or_default();
    guard::withhold_addresses(session, outcome);
    masker(session, spec.tool).outcome(outcome);
}

/// What hides a session's secrets in the results of `tool`.
pub fn masker(session: &str, tool: Tool) -> Masker {
    state::read(|state| {
        let tabs = || state.registry.leases_of(session).filter_map(|lease| state.tabs.get(&lease.tab));
        let session = state.registry.session(session).ok();
        // In a page's own text a cookie's value is more often a name or a place than a token.
        let stored = tabs().filter(|_| shows_scripts_data(tool)).map(|tab| &tab.secrets.stored);
        let known =
            tabs().map(|tab| &tab.secrets.fields).chain(session.map(|it| &it.filled_secrets)).chain(stored);
        match session {
            Some(session) => Masker::sparing(
                known,
                &session.ordinary_text,
                !shows_scripts_data(tool) && tool != Tool::Internal,
            ),
            None => Masker::new(known),
        }
    })
}

/// Keeps what a tab's title and address may go on showing after its lease.
pub fn outlast_lease(state: &mut State, lease: &Lease, secrets: TabSecrets) {
    let known = state.former_secrets.entry(lease.tab).or_default();
    known.add_all(&secrets.fields);
    state.registry.session(&lease.session).into_iter().for_each(|it| known.add_all(&it.filled_secrets));
}

/// The title or address of any tab, without the secrets of its earlier leases.
pub fn without_former(tab: TabId, text: &str) -> String {
    state::read(|state| Masker::new(state.former_secrets.get(&tab)).text(text).into())
}

/// An agent's own words, as they may be shown or kept.
pub fn masked_words(session: &str, words: &str) -> String {
    masker(session, Tool::Internal).text(words).into()
}

fn shows_scripts_data(tool: Tool) -> bool {
    matches!(tool, Tool::Evaluate | Tool::Console)
}

impl OnTab {
    /// Runs a command, first learning the page's secrets if its result may quote them unseen.
    pub async fn learning_secrets(
        &self,
        spec: &Spec,
        command: impl Future<Output = Result<Value>>,
    ) -> Result<Value> {
        if shows_scripts_data(spec.tool) || spec.name == GetHtml::SPEC.name {
            self.learn_secrets().await;
        }
        let result = command.await;
        // The script may have signed in.
        if spec.tool == Tool::Evaluate {
            self.learn_secrets().await;
        }
        result
    }

    pub async fn learn_secrets(&self) {
        let learn = async |frame: tabs::FrameInfo| {
            if let Ok(page) = self.probe::<PageSecrets>(frame.frame_id, "pageSecrets", ()).await {
                self.note_secret_fields(&page.fields);
                self.update(|tab| tab.secrets.stored.add_stored(&page));
            }
        };
        let frames = tabs::frames(self.id).await.unwrap_or_default();
        within(FRAME_TIMEOUT_MS, join_all(frames.into_iter().map(learn))).await;
    }

    /// Takes secrets out of fresh captures and learns them. If a selector has seen one, its answer is void, and
    /// this fails as a changed page does, so that the look is taken again.
    pub async fn mask_captures(&self, frames: &mut [Frame]) -> Result<()> {
        for capture in frames.iter_mut().flat_map(|frame| &mut frame.capture) {
            self.note_secret_fields(&capture.secrets);
            self.note_secret_fields(&capture.mask_numbers());
        }
        let mut outcome = Ok(());
        for frame in frames {
            let Some(capture) = frame.capture.as_mut().filter(|it| !it.tested.is_empty()) else { continue };
            let masker = masker(&self.session, Tool::Observe);
            let misjudged = capture.tested.drain(..).filter_map(|attribute| {
                let seen_as = masker.attribute(&attribute);
                (seen_as != attribute.seen_as).then_some(TestedAttribute { seen_as, ..attribute })
            });
            let misjudged: Vec<_> = misjudged.collect();
            if !misjudged.is_empty() {
                _ = self.probe::<()>(frame.frame_id, "maskAttributes", misjudged).await;
                outcome = Err(page_changed());
            }
        }
        outcome
    }

    fn note_secret_fields(&self, values: &[String]) {
        for value in values {
            self.update(|tab| tab.secrets.fields.add(value));
        }
    }

    /// Remembers what the agent is about to enter in a secret field, for as long as the session lasts.
    /// `page` is as it was before.
    pub fn note_filled_secret(&self, value: &str, page: &Page) {
        self.call.jot("secret", true.into());
        let is_held = state::read(|state| state.tabs.values().any(|tab| tab.secrets.fields.has(value)));
        state::update_registry(|registry| {
            let Ok(session) = registry.session_mut(&self.session) else { return };
            // Where a page has had it as a secret already, its text may be an echo.
            if !is_held && !session.filled_secrets.has(value) {
                session.ordinary_text.note(value, page.shown_texts());
            }
            session.filled_secrets.add(value);
        });
    }
}
