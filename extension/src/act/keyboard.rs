//! Pressing keys wherever focus is, in whichever frame.

use lendtab_core::input::aim::Need;
use lendtab_core::input::control::{Control, ControlRequest, Kind};
use lendtab_core::input::key_defaults::{after_keydown, after_keyup};
use lendtab_core::input::keys::Chord;
use lendtab_core::input::step::{Performed, Planned, Step};
use lendtab_protocol::{Error, Modifiers, Reason, RefId, Result};
use serde::Deserialize;
use serde_json::json;

use super::Action;
use crate::targets::Element;
use crate::{clock, state};

/// More frames than Tab could pass on any page without finding a stop.
const MAX_FRAME_CROSSINGS: usize = 64;

impl Action<'_> {
    /// Moves focus to an element, or with `field` to the field that it stands for.
    pub async fn focus(&mut self, element: &Element, need: Need, field: bool) -> Result<()> {
        self.aim(element, need, None).await?;
        self.perform(element.frame, vec![Step::Focus { target: element.reference, field }.into()]).await?;
        if self.has_focus(element).await? {
            return Ok(());
        }
        Err(Error::new(Reason::TargetNotFocusable, format!("{} did not take focus", element.description)))
    }

    /// Whether focus is on the element, inside it, or on the field that it stands for.
    pub async fn has_focus(&self, element: &Element) -> Result<bool> {
        let request = ControlRequest { target: Some(element.reference), ..Default::default() };
        Ok(self.control(element.frame, request).await?.is_some_and(|control| control.focused))
    }

    /// The frame and control that have focus, looking from `frame` inwards.
    pub async fn focused(&mut self, mut frame: i32) -> Result<(i32, Control)> {
        loop {
            let control = self.control(frame, ControlRequest::default()).await?.unwrap_or_default();
            if control.kind() != Kind::Frame {
                return Ok((frame, control));
            }
            match control.reference.map(|owner| self.frame_behind(owner)) {
                Some(Some(inner)) => frame = inner,
                None if self.named_new_frames().await? => {}
                _ => return Ok((frame, control)),
            }
        }
    }

    async fn named_new_frames(&mut self) -> Result<bool> {
        let page = &self.page;
        let unnamed =
            page.nodes().any(|node| page.frame_inside(node).is_some() && page.ref_of(node).is_none());
        self.name_frames().await.map(|()| unnamed)
    }

    /// Presses and releases a key with its default action. Gives what came of the `keydown` and of the default,
    /// and the frame that has focus afterwards.
    pub async fn press(&mut self, frame: i32, chord: &Chord, hold_ms: u64) -> Result<(i32, Performed)> {
        let modifier_keys = chord.modifier_keys();
        for key in &modifier_keys {
            self.send_key(frame, key.modifiers, vec![key.event("keydown").into()]).await?;
        }
        let mut outcome = self.send_key(frame, chord.modifiers, vec![chord.event("keydown").into()]).await?;
        let (mut frame, focus) = self.focused(frame).await?;
        let mut release = vec![Planned::from(chord.event("keyup"))];
        if outcome.went_through("keydown") {
            if chord.key == "Tab" && !chord.is_shortcut() && !chord.modifiers.alt {
                frame = self.tab_from(frame, chord.modifiers.shift).await?;
            }
            let clipboard = state::read(|state| state.clipboards.get(&self.tab.session).cloned());
            let default =
                self.perform(frame, after_keydown(chord, &focus, &clipboard.unwrap_or_default())).await?;
            outcome.copied = default.copied;
            release.extend(after_keyup(chord, &focus));
        }
        if hold_ms > 0 {
            clock::sleep(hold_ms).await;
        }
        self.perform(frame, release).await?;
        for (index, key) in modifier_keys.iter().enumerate().rev() {
            let still_held =
                index.checked_sub(1).map(|before| modifier_keys[before].modifiers).unwrap_or_default();
            self.send_key(frame, still_held, vec![key.event("keyup").into()]).await?;
        }
        Ok((frame, outcome))
    }

    async fn send_key(&mut self, frame: i32, held: Modifiers, plan: Vec<Planned>) -> Result<Performed> {
        self.held = held;
        self.perform(frame, plan).await
    }

    /// Moves focus to the next tab stop, into and out of frames, and gives its frame.
    async fn tab_from(&mut self, mut frame: i32, backward: bool) -> Result<i32> {
        #[derive(Deserialize)]
        struct Moved {
            left: bool,
            frame: Option<RefId>,
        }
        self.name_frames().await?;
        let mut from_edge = false;
        for _ in 0..MAX_FRAME_CROSSINGS {
            self.watch.add(frame).await?;
            let moved: Moved = self
                .tab
                .probe(frame, "moveFocus", json!({ "backward": backward, "from_edge": from_edge }))
                .await?;
            if let Some(inner) = moved.frame.and_then(|owner| self.frame_behind(owner)) {
                (frame, from_edge) = (inner, true);
            } else if !moved.left {
                break;
            } else if let Some(owner) = self.page.frame_owner(frame) {
                let target = self.page.ref_of(owner).unwrap_or_default();
                (frame, from_edge) = (self.page.frame_of(owner), false);
                self.perform(frame, vec![Step::Focus { target, field: false }.into()]).await?;
            } else {
                // Past the last stop a real Tab goes to the toolbar, and the next one starts over.
                break;
            }
        }
        Ok(frame)
    }
}
