//! `upload`: the files gather in the page's frame, and then go to a file input or a drop zone.

use lendtab_core::files::picker::Picker;
use lendtab_core::input::aim::Need;
use lendtab_protocol::commands::{OfferedFile, Upload, UploadMode, Uploaded};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use super::transfers::{Open, Stage};
use crate::act::Action;
use crate::context::OnTab;
use crate::targets::Element;

impl Handle<Upload> for OnTab {
    async fn handle(&self, request: Upload) -> Result<Uploaded> {
        let size = request.checked_size()?;
        let (mut action, element) = Action::on(self, &request.target.required()?).await?;
        // Whatever can be refused now spares the transfer.
        let named: Option<Picker> = self.probe(element.frame, "pickInput", element.reference).await?;
        match &named {
            Some(picker) => picker.check(&request.offer)?,
            None => _ = action.aim(&element, Need::Hover, None).await?,
        }
        let _gathered = Gathered::receive(self, element.frame, &request, size).await?;
        match (named, request.mode) {
            (Some(_), _) => self.fill_picker(element.frame).await?,
            (None, UploadMode::Input) => action.answer_picker(&element, &request.offer).await?,
            (None, UploadMode::Drop) => action.drop_files(&element).await?,
        }
        action.report.changed = true;
        let file_names = request.offer.into_iter().map(|file| file.name).collect();
        Ok(Uploaded { acted: action.finish().await?, file_names })
    }
}

/// Files that wait in a frame. Dropping this takes them out again.
struct Gathered {
    tab: OnTab,
    frame: i32,
    transfer: String,
}

impl Gathered {
    async fn receive(tab: &OnTab, frame: i32, request: &Upload, size: u64) -> Result<Self> {
        let open = Open::new(tab, &request.transfer)?;
        let gathered = Self { tab: tab.clone(), frame, transfer: request.transfer.clone() };
        tab.probe::<()>(
            frame,
            "expectFiles",
            json!({ "transfer": request.transfer, "offer": request.offer }),
        )
        .await?;
        open.set(Stage::Receiving { frame, bytes_left: size });
        open.until(|stage| matches!(stage, Stage::Receiving { bytes_left: 0, .. }).then_some(())).await?;
        Ok(gathered)
    }
}

impl Drop for Gathered {
    fn drop(&mut self) {
        let (tab, frame, transfer) = (self.tab.clone(), self.frame, std::mem::take(&mut self.transfer));
        spawn_local(async move { _ = tab.probe::<()>(frame, "discardFiles", transfer).await });
    }
}

impl OnTab {
    async fn fill_picker(&self, frame: i32) -> Result<()> {
        self.call.effect.set(EffectState::Unknown);
        self.probe::<()>(frame, "fillPicker", ()).await?;
        self.call.effect.set(EffectState::Committed);
        Ok(())
    }

    /// The picker that the page has tried to open during this action.
    async fn opened_picker(&self, frame: i32) -> Option<Picker> {
        self.probe(frame, "openedPicker", ()).await.ok()?
    }
}

impl Action<'_> {
    async fn answer_picker(&mut self, element: &Element, files: &[OfferedFile]) -> Result<()> {
        self.click(element).await?;
        let mut picker = self.tab.opened_picker(element.frame).await;
        if picker.is_none() {
            // Some pages ask their server, or render the input, first.
            self.settle().await?;
            picker = self.tab.opened_picker(element.frame).await;
        }
        let none = || {
            let message = format!("{} was clicked, and opened no file picker", element.description);
            Error::new(Reason::FileInputNotActivated, message)
        };
        picker.ok_or_else(none)?.check(files)?;
        self.tab.fill_picker(element.frame).await
    }

    async fn drop_files(&mut self, element: &Element) -> Result<()> {
        let reach = self.aim(element, Need::Hover, None).await?;
        self.tab.call.effect.set(EffectState::Unknown);
        if !self.tab.probe::<bool>(reach.frame, "dropFiles", reach.point).await? {
            let message = format!("{} does not take dropped files", element.description);
            return Err(Error::new(Reason::DropNotAccepted, message).with_effect(EffectState::None));
        }
        self.tab.call.effect.set(EffectState::Committed);
        Ok(())
    }
}
