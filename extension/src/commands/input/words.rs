use lendtab_core::input::reaction::CaretNews;
use lendtab_core::input::step::Clipping;
use lendtab_core::tab::operations;
use lendtab_core::words::search::check_words;
use lendtab_protocol::commands::{Fill, FillField, Filled, Paste, SelectText, TextSelected};
use lendtab_protocol::{Error, Handle, Reason, Result};
use serde_json::json;

use super::fill::checked_value;
use crate::act::action::Action;
use crate::act::words::Sought;
use crate::page::{probe, secrets};
use crate::state::handles::OnTab;

impl Handle<SelectText> for OnTab {
    async fn handle(&self, request: SelectText) -> Result<TextSelected> {
        check_words("--text", &request.text)?;
        let sought = Sought { words: &request.text, nth: request.nth, to_change: false };
        let (mut action, found) = Action::on_words(self, request.target.optional()?, sought).await?;
        let readable = action.select_found(&found, request.caret).await?;
        Ok(TextSelected::new(action.into_report(readable).await?, found.matches))
    }
}

impl Handle<FillField> for OnTab {
    async fn handle(&self, request: FillField) -> Result<Filled> {
        let Some(old) = &request.replace else { return Handle::<Fill>::handle(self, request.fill).await };
        check_words("--replace", old)?;
        let new = checked_value(request.fill.text.value)?;
        let sought = Sought { words: old, nth: request.nth, to_change: true };
        let (action, found) = Action::on_words(self, request.fill.target.optional()?, sought).await?;
        action.replace_found(found, &new).await
    }
}

impl Handle<Paste> for OnTab {
    async fn handle(&self, request: Paste) -> Result<Filled> {
        let has_value = request.text.value.is_some();
        let value = checked_value(request.text.value)?;
        let (text, html) = match request.html.map(|html| checked_value(Some(html))).transpose()? {
            Some(html) if html.is_empty() => (None, Some(value)),
            html => (has_value.then_some(value), html),
        };
        let Some(whole) = html.as_ref().or(text.as_ref()).filter(|it| !it.is_empty()) else {
            return Err(Error::new(Reason::InvalidArgument, "there is nothing to paste")
                .with_hint("Pass --value TEXT, --value-file FILE or --html HTML."));
        };
        // The journal looks for secrets and long texts in the value alone.
        self.call()
            .record("params", json!({ "text": { "value": whole }, "html": html.as_ref().map(|_| "") }));

        let (mut action, element) = Action::maybe_on(self, request.target.optional()?).await?;
        let (frame, focus) = action.focus_for_keys(element.as_ref()).await?;
        let mut content = match &html {
            Some(html) => probe::call(self, frame, operations::CLIPPING_OF_HTML, html).await?,
            None => Clipping::default(),
        };
        content.text = text.unwrap_or(content.text);
        if focus.secret {
            secrets::note_filled(self, &content.text, &action.page);
        }
        action.reaction.caret_news = CaretNews::UnlessAtEnd;
        action.paste(frame, &focus, content).await
    }
}
