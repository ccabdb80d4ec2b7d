//! Hearing what pages want a gesture for, and telling it in results.

pub mod clipboard;

use lendtab_core::gestures::clipboard::TOO_LARGE;
use lendtab_core::gestures::{Caller, Gestures, PageCall};
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_protocol::commands::ActionFacts;
use lendtab_protocol::{Effect, EffectState, Result, TabId};

use crate::access::gate;
use crate::runtime::clock;
use crate::state::handles::OnTab;
use crate::state::{registry, tab_state};

fn update(tab: TabId, change: impl FnOnce(&mut Gestures)) {
    tab_state::update(tab, |tab| change(&mut tab.gestures));
}

pub fn on_call(tab: TabId, frame: i32, caller: &Caller, call: PageCall) {
    let Some(session) = registry::holder(tab) else { return };
    if gate::hides_report(tab, frame == TOP_FRAME, &caller.origin) {
        return;
    }
    let page = clipboard::CallingPage { session: &session, tab, frame, caller };
    match call {
        PageCall::Copy { id, content } => page.copy(id, content),
        PageCall::CopyTooLarge => update(tab, |it| it.refuse(TOO_LARGE.into())),
        PageCall::Paste { id } => page.paste(id),
        PageCall::PasteCommand { was_given } => page.note_paste_command(was_given),
        PageCall::Refused { api, message } => {
            update(tab, |it| it.on_failure(caller, &api, &message, clock::now()))
        }
        PageCall::Saving { name, stage } => update(tab, |it| it.on_save(&name, stage, clock::now())),
    }
}

/// Gives the call what no result has told yet. True if there was anything.
pub async fn add_to_facts(tab: &OnTab) -> bool {
    let copied = clipboard::take_untold(tab).await;
    let (refused, notes) =
        tab.update(|tab| (tab.gestures.take_refusals(), tab.gestures.take_notes())).unwrap_or_default();
    let is_saving = tab.read(|tab| tab.gestures.has_save_note()) == Ok(true);
    let has_news = is_saving || copied.is_some() || !refused.is_empty() || !notes.is_empty();
    notes.into_iter().for_each(|note| tab.call().note(note));
    let mut facts = tab.call().facts.borrow_mut();
    facts.copied = copied.or(facts.copied.take());
    facts.refused.extend(refused);
    has_news
}

/// Runs a command. What its own report has not told, because it is no action or has failed, is told after it.
pub async fn reporting<T>(tab: &OnTab, command: impl Future<Output = Result<T>>) -> Result<T> {
    let writes = tab.call().spec.effect == Effect::Write;
    let _acting = writes.then(|| Acting::begin(tab));
    let result = command.await;
    if result.is_ok() {
        let own = tab.call().facts.take();
        Box::pin(add_to_facts(tab)).await;
        let later: ActionFacts = tab.call().facts.replace(own);
        // Only now, as `download` waits for the file.
        let save = tab.update(|tab| tab.gestures.take_save_note()).flatten();
        later.gesture_lines().into_iter().chain(save).for_each(|line| tab.call().note(line));
    } else if writes && tab.call().effect.get() != EffectState::None {
        Box::pin(add_to_facts(tab)).await;
    }
    result
}

/// While it lives, what the tab's pages ask for may be the agent's doing.
struct Acting(TabId);

impl Acting {
    fn begin(tab: &OnTab) -> Self {
        update(tab.id(), |it| it.begin_action(tab.call().policy.runs_script));
        Self(tab.id())
    }
}

impl Drop for Acting {
    fn drop(&mut self) {
        update(self.0, |it| it.end_action(clock::now()));
    }
}
