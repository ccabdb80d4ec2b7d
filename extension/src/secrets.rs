//! Learning which values are secret, and masking all that goes to a client.

use futures_util::future::join_all;
use lendtab_core::secrets::{Known, Masker, PageSecrets};
use lendtab_protocol::commands::GetHtml;
use lendtab_protocol::wire::Outcome;
use lendtab_protocol::{Request, Result, Spec, Tool};
use serde_json::Value;

use crate::chrome::tabs;
use crate::clock::within;
use crate::context::{OnTab, Running};
use crate::{guard, state};

/// A hung frame's log is worth reading too, with what was learnt of the frame before.
const FRAME_PATIENCE_MS: u64 = 1500;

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
        let filled = state.registry.session(session).map(|session| &session.filled_secrets);
        // In a page's own text a cookie's value is more often a name or a place than a token.
        let stored = tabs().filter(|_| shows_scripts_data(tool)).map(|tab| &tab.secrets.stored);
        Masker::new(tabs().map(|tab| &tab.secrets.fields).chain(filled).chain(stored))
    })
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
        within(FRAME_PATIENCE_MS, join_all(frames.into_iter().map(learn))).await;
    }

    pub fn note_secret_fields(&self, values: &[String]) {
        for value in values {
            self.update(|tab| tab.secrets.fields.add(value));
        }
    }

    /// Remembers what the agent is about to enter in a secret field, for as long as the session lasts.
    pub fn note_filled_secret(&self, value: &str) {
        self.call.jot("secret", true.into());
        state::update_registry(|registry| {
            _ = registry.session_mut(&self.session).map(|session| session.filled_secrets.add(value));
        });
    }
}
