use lendtab_core::user::help::{Criteria, HelpAnswer, HelpId, HelpPrompt};
use lendtab_core::user::interventions::MAX_MESSAGE_CHARS;
use lendtab_protocol::commands::{HelpOutcome, Helped, RequestHelp};
use lendtab_protocol::text::shorten;
use lendtab_protocol::{Handle, Reason, Result, WindowId};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::tabs;
use crate::clock::{self, race, within};
use crate::conditions::Manner;
use crate::context::OnTab;
use crate::highlights::Highlights;
use crate::key_shield::{Purpose, Shield};
use crate::{attention, foreground, oversight, state};

const POLL_MS: u64 = 500;
/// A page that is slow to answer is no reason to keep the person uninformed.
const FIRST_LOOK_TIMEOUT_MS: u64 = 5000;
/// Silence is an outcome, so it must come just before the call's deadline makes it an error.
const DEADLINE_MARGIN_MS: u64 = 25;

type Ending = (HelpOutcome, Option<String>);

impl Handle<RequestHelp> for OnTab {
    async fn handle(&self, request: RequestHelp) -> Result<Helped> {
        let prompt = HelpPrompt::of(&request)?;
        let criteria = request.completion_criteria.as_deref().map(Criteria::parse).transpose()?;
        let mut highlights = Highlights::new(self, &request.targets);
        let time_left = self.call.deadline_ms.saturating_sub(clock::now() + DEADLINE_MARGIN_MS);
        let disabled =
            state::until(|state| (!state.settings.human_help).then_some(Ok((HelpOutcome::Disabled, None))));
        let asked = within(
            time_left,
            race(disabled, self.ask_for_help(prompt, criteria.unwrap_or_default(), &mut highlights)),
        );
        let (outcome, note) = asked.await.unwrap_or(Ok((HelpOutcome::TimedOut, None)))?;
        // What the polling noticed along the way is of no use now.
        self.call.notices.borrow_mut().notes.clear();
        Ok(Helped {
            outcome,
            tab_id: self.id,
            completed_by: (outcome == HelpOutcome::Completed).then(|| "system".into()),
            note,
            resolved_targets: highlights.report(),
        })
    }
}

impl OnTab {
    async fn ask_for_help(
        &self,
        prompt: HelpPrompt,
        criteria: Criteria,
        highlights: &mut Highlights,
    ) -> Result<Ending> {
        // Bad CSS is refused before the person is disturbed.
        let first_look = async {
            self.is_met(&criteria).await?;
            highlights.draw(true).await
        };
        within(FIRST_LOOK_TIMEOUT_MS, first_look).await.transpose()?;

        let mut asking = Asking::begin(self, prompt).await?;
        let answered = self.until_state(|state, _| {
            let HelpAnswer { done, note } = state.help.get(&asking.id)?.1.as_ref()?;
            let note = Some(shorten(note.trim(), MAX_MESSAGE_CHARS)).filter(|note| !note.is_empty());
            Some((if *done { HelpOutcome::Continued } else { HelpOutcome::Cancelled }, note))
        });
        let ending = race(answered, race(self.completion(criteria), highlights.keep_drawn())).await;
        asking.is_done = ending.is_ok();
        ending
    }

    async fn completion(&self, mut criteria: Criteria) -> Result<Ending> {
        loop {
            let started = clock::now();
            let is_met = self.is_met(&criteria).await?;
            if criteria.observe(is_met, clock::now()) {
                return Ok((HelpOutcome::Completed, None));
            }
            // A large page gets as much time for the person as we take to read it.
            clock::sleep(POLL_MS.max(clock::now() - started)).await;
        }
    }

    /// A page that cannot be read, such as an error page, is no reason to end the request.
    async fn is_met(&self, criteria: &Criteria) -> Result<bool> {
        let Some(contract) = &criteria.contract else { return Ok(false) };
        match self.examine(contract, Manner { lenient: true, since: None }).await {
            Err(error) if error.reason == Reason::InvalidSelector => Err(error),
            examined => Ok(examined.is_ok_and(|examined| examined.judgement.passed())),
        }
    }
}

/// A request that is before the person, who may have its window in front. However the call ends, both are undone.
struct Asking {
    id: HelpId,
    session: String,
    window: WindowId,
    /// The person has answered, or done what was asked.
    is_done: bool,
}

impl Asking {
    async fn begin(tab: &OnTab, prompt: HelpPrompt) -> Result<Self> {
        let window = tabs::get(tab.id).await?.window_id;
        foreground::before_taking().await;
        let about = format!("to ask for help: {}", prompt.title.as_ref().unwrap_or(&prompt.prompt));
        let id = state::update(|state| {
            // An answer to an earlier request must never fit this one.
            let id = clock::now().max(state.help.last_key_value().map_or(0, |(last, _)| last + 1));
            let agent = state.registry.name_in_requests(&tab.session).ok().flatten();
            let (session, expires_at_ms) = (tab.session.clone(), tab.call.deadline_ms);
            state
                .help
                .insert(id, (HelpPrompt { id, session, agent, tab: tab.id, expires_at_ms, ..prompt }, None));
            id
        });
        let (asking, tab) = (Self { id, session: tab.session.clone(), window, is_done: false }, tab.id);
        clock::uninterrupted(async move {
            if attention::person_is_idle().await {
                crate::receipts::took_focus(&asking.session, &about);
                Shield::bring_forward(&asking.session, window, Some(tab), Purpose::Help).await?;
                spawn_local(attention::offer_popup());
            } else if !foreground::has_focus(window).await && !attention::popup_is_open_in(window).await {
                tabs::update(tab, json!({ "active": true })).await?;
            }
            Ok(asking)
        })
        .await
    }
}

impl Drop for Asking {
    fn drop(&mut self) {
        state::update(|state| state.help.remove(&self.id));
        let window = self.window;
        // What they are in the midst of typing there must not land in another window.
        if !self.is_done && oversight::quiet_in_ms(&self.session) > 0 {
            return;
        }
        spawn_local(async move {
            // No window has focus while the popup is open or closing.
            if foreground::focused_window().await.is_none_or(|focused| focused == window)
                && foreground::gains_focus(window).await
                && state::read(|state| state.help.is_empty())
            {
                foreground::give_back(window).await;
            }
        });
    }
}
