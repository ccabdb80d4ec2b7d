//! `upload`: the files gather in the page's frame, and then go to a file input or a drop zone.

use lendtab_core::files::picker::Picker;
use lendtab_core::input::aim::Need;
use lendtab_core::tab::operations::{self, ExpectedFiles};
use lendtab_protocol::commands::{OfferedFile, Upload, UploadMode, Uploaded};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result};
use wasm_bindgen_futures::spawn_local;

use super::transfers::{Open, Stage};
use crate::act::action::Action;
use crate::page::probe;
use crate::page::targets::Element;
use crate::state::handles::OnTab;

impl Handle<Upload> for OnTab {
    async fn handle(&self, request: Upload) -> Result<Uploaded> {
        let size = request.checked_size()?;
        let (mut action, element) = Action::on(self, &request.target.required()?).await?;
        // Whatever can be refused now spares the transfer.
        let named: Option<Picker> =
            probe::call(self, element.frame, operations::PICK_INPUT, &element.reference).await?;
        match &named {
            Some(picker) => picker.check(&request.offer)?,
            None => _ = action.aim(&element, Need::Hover, None).await?,
        }
        let _gathered = Gathered::receive(self, element.frame, &request, size).await?;
        match (named, request.mode) {
            (Some(_), _) => fill_picker(self, element.frame).await?,
            (None, UploadMode::Input) => answer_picker(&mut action, &element, &request.offer).await?,
            (None, UploadMode::Drop) => drop_files(&mut action, &element).await?,
        }
        action.report.changed = true;
        let readable = action.capture_again(None).await?;
        // Many pages empty the input once they have taken its files, so that is no refusal.
        action.note_read_back(action.reaction.files_held as usize == request.offer.len());
        let file_names = request.offer.into_iter().map(|file| file.name).collect();
        Ok(Uploaded { acted: action.into_report(readable).await?, file_names })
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
        probe::call(
            tab,
            frame,
            operations::EXPECT_FILES,
            &ExpectedFiles { transfer: request.transfer.clone(), offer: request.offer.clone() },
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
        spawn_local(async move { _ = probe::call(&tab, frame, operations::DISCARD_FILES, &transfer).await });
    }
}

async fn fill_picker(tab: &OnTab, frame: i32) -> Result<()> {
    tab.call().effect.set(EffectState::Unknown);
    probe::call(tab, frame, operations::FILL_PICKER, &()).await?;
    tab.call().effect.set(EffectState::Committed);
    Ok(())
}

/// The picker that the page has tried to open during this action.
async fn opened_picker(tab: &OnTab, frame: i32) -> Option<Picker> {
    probe::call(tab, frame, operations::OPENED_PICKER, &()).await.ok()?
}

async fn answer_picker(action: &mut Action<'_>, element: &Element, files: &[OfferedFile]) -> Result<()> {
    action.click(element).await?;
    let mut picker = opened_picker(action.tab, element.frame).await;
    if picker.is_none() {
        // Some pages ask their server, or render the input, first.
        action.settle().await?;
        picker = opened_picker(action.tab, element.frame).await;
    }
    let none = || {
        let message = format!("{} was clicked, and opened no file picker", element.description);
        Error::new(Reason::FileInputNotActivated, message)
    };
    picker.ok_or_else(none)?.check(files)?;
    fill_picker(action.tab, element.frame).await
}

async fn drop_files(action: &mut Action<'_>, element: &Element) -> Result<()> {
    let reach = action.aim(element, Need::Hover, None).await?;
    action.tab.call().effect.set(EffectState::Unknown);
    if !probe::call(action.tab, reach.frame, operations::DROP_FILES, &reach.point).await? {
        let message = format!("{} does not take dropped files", element.description);
        return Err(Error::new(Reason::DropNotAccepted, message).with_effect(EffectState::None));
    }
    action.tab.call().effect.set(EffectState::Committed);
    Ok(())
}
