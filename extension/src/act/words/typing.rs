//! Pressing many keys, in as few trips to the page as real timing allows.

use lendtab_core::input::control::Control;
use lendtab_core::input::key_defaults::{burst, goes_in_burst};
use lendtab_core::input::keys::Chord;
use lendtab_core::input::step::Step;
use lendtab_protocol::{Error, Modifiers, Reason, Result};

use crate::act::action::Action;
use crate::page::secrets;
use crate::runtime::clock;

const MAX_BURST_KEYS: usize = 32;
/// Kept back from the deadline, so that the error can say exactly how far the keys got.
const STOP_MARGIN_MS: u64 = 600;

impl Action<'_> {
    /// Lets the page run its short timers and a frame.
    pub async fn rest(&mut self, frame: i32, patient: bool) -> Result<()> {
        self.perform(frame, vec![Step::Rest { patient }.into()]).await.map(drop)
    }

    /// Presses each key in turn wherever focus is by then, and gives the frame that has it afterwards.
    /// `counted` follows their number in an error.
    pub async fn press_all(&mut self, mut frame: i32, chords: &[Chord], counted: &str) -> Result<i32> {
        let (call, mut done, mut field) = (self.tab.call(), 0, None);
        let progress = |done: usize, bound: &str| format!("{bound}{done} of {} {counted}", chords.len());
        let timeout = |words: String| {
            Error::new(Reason::DeadlineExceeded, format!("time ran out after {words}")).with_hint(
                "Go on from there with a longer --timeout. `bsk paste` enters a long text at once.",
            )
        };
        let is_repeat = chords.windows(2).all(|pair| pair[0] == pair[1]);
        while done < chords.len() {
            if self.has_left() {
                let bound = if self.document_gone { "at least " } else { "" };
                let after = progress(done, bound);
                return Err(Error::new(Reason::PageChanged, format!("the page was replaced after {after}")));
            }
            if done > 0 && clock::now() + STOP_MARGIN_MS > call.deadline_ms {
                return Err(timeout(progress(done, "")).with_data("done", done));
            }
            call.on_timeout(Some(timeout(progress(done, "at least "))));
            let focus;
            (frame, focus) = self.focused(frame).await?;
            if focus.secret && field.replace(focus.reference) != Some(focus.reference) {
                let text: String = chords[done..].iter().map_while(Chord::text).collect();
                secrets::note_filled(self.tab, &text, &self.page);
            }
            // The last key may lead to another page, which would take the count of a burst with it.
            let most = (chords.len() - done - 1).clamp(1, MAX_BURST_KEYS);
            let count = chords[done..].iter().take(most).take_while(|it| goes_in_burst(it, &focus)).count();
            if count > 0 {
                done += self.press_burst(&mut frame, &chords[done..done + count], &focus).await?;
            } else {
                // The person allows one press, and not its repeats.
                if done > 0 && is_repeat {
                    call.allowed_controls.borrow_mut().clear();
                }
                (frame, _) = self.press(frame, &chords[done], 0).await?;
                done += 1;
                self.rest(frame, done < chords.len()).await?;
            }
        }
        call.on_timeout(Some(timeout(progress(done, "all "))));
        Ok(frame)
    }

    /// Gives how many of the keys it got through, which is one at least.
    async fn press_burst(&mut self, frame: &mut i32, chords: &[Chord], focus: &Control) -> Result<usize> {
        self.held = Modifiers::default();
        let performed = self.perform(*frame, burst(chords, focus)).await?;
        let done = performed.keys as usize;
        if let Some(chord) = chords.get(done).filter(|_| performed.diverted) {
            self.held = chord.modifiers;
            (*frame, _) = self.finish_press(*frame, chord, focus.clone(), performed, 0).await?;
            self.rest(*frame, true).await?;
            return Ok(done + 1);
        }
        Ok(done.max(1))
    }
}
