use lendtab_core::access::confirmation::PendingAction;
use lendtab_core::page_tools::{self, OfferedTool, Returned, ToolJob, ToolOutcome};
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_protocol::commands::{PageToolCall, PageToolCalled, PageToolList, PageTools};
use lendtab_protocol::policy::Shows;
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result};
use serde_json::Value;

use crate::act::action::{Action, is_departure};
use crate::page::{capture, probe, secrets};
use crate::state::handles::OnTab;
use crate::state::masking;

const MAX_FAILURE_CHARS: usize = 2000;

impl Handle<PageToolList> for OnTab {
    async fn handle(&self, request: PageToolList) -> Result<PageTools> {
        capture::await_document(self).await?;
        let mut offered = offered(self).await?;
        if let Some(name) = &request.name {
            offered = vec![page_tools::find(offered, name)?];
        }
        let (tools, truncated) =
            page_tools::listing(offered, &masking::masker(self.session(), Shows::ScriptData));
        if truncated {
            self.call().note("some were cut short: `bsk page-tool list NAME` gives more of one");
        }
        self.update(|tab| tab.tool_news.mark_told(&tab.loading.url));
        Ok(PageTools { tab_id: self.id(), tools, truncated })
    }
}

impl Handle<PageToolCall> for OnTab {
    async fn handle(&self, PageToolCall { name, input, .. }: PageToolCall) -> Result<PageToolCalled> {
        let input = page_tools::parse_input(input.as_deref())?;
        let action = Action::begin(self).await?;
        self.update(|tab| tab.tool_news.mark_told(&tab.loading.url));
        page_tools::find(offered(self).await?, &name)?.check_input(&input)?;
        let pending = async || {
            let is_risky = page_tools::find(offered(self).await?, &name)?.is_risky();
            let mut pending = PendingAction::at(self.url()?).worded(&self.call().info);
            pending.is_risky = is_risky;
            Ok(pending)
        };
        action.clear_call(pending).await?;
        if action.has_left() {
            return Err(Error::new(Reason::PageChanged, "the page was replaced before the tool was called"));
        }

        self.call().effect.set(EffectState::Unknown);
        let late = format!("{} did not answer in {}", quote(&name), self.call().timeout);
        self.call().on_timeout(Error::new(Reason::DeadlineExceeded, late));
        let job = ToolJob::Call { name: name.clone(), input: Value::Object(input).to_string() };
        let outcome = match run(self, &job).await {
            Ok(ToolOutcome::Missing) => {
                let message = format!("the page has withdrawn its tool {}", quote(&name));
                return Err(Error::new(Reason::PageToolNotFound, message).with_effect(EffectState::None));
            }
            Err(error) if is_departure(&error) => {
                self.call().note("the page went away before the tool answered");
                ToolOutcome::Returned(None)
            }
            outcome => outcome?,
        };
        self.call().effect.set(EffectState::Committed);
        self.call().on_timeout(None);
        let acted = action.finish().await?;
        // The tool may have signed in.
        secrets::learn(self).await;

        let masker = masking::masker(self.session(), Shows::ScriptData);
        let failed = |why: &str| {
            let why = quote(&shorten(&masker.text(why), MAX_FAILURE_CHARS));
            let changes = acted.changes.iter().map(|changes| format!("\n{changes}")).collect::<String>();
            Err(Error::new(Reason::PageToolFailed, format!("{} failed: {why}{changes}", quote(&name))))
        };
        let returned = match outcome {
            ToolOutcome::Threw(why) => return failed(&why),
            ToolOutcome::Returned(text) => text.map(|text| Returned::read(&text, &masker)),
            ToolOutcome::Filled => {
                self.call()
                    .note("the tool only filled in its form, which is not sent until you click its button");
                None
            }
            ToolOutcome::Listed(_) | ToolOutcome::Missing => return Err(garbled()),
        };
        if let Some(Returned { value, is_error: true, .. }) = &returned {
            return failed(&value.as_str().map_or_else(|| value.to_string(), String::from));
        }
        let truncated = returned.as_ref().is_some_and(|it| it.is_cut);
        if truncated {
            self.call().note("what it returned was cut: ask the tool for less");
        }
        Ok(PageToolCalled { acted, tool: name, value: returned.map(|it| it.value), truncated })
    }
}

async fn offered(tab: &OnTab) -> Result<Vec<OfferedTool>> {
    match run(tab, &ToolJob::List).await? {
        ToolOutcome::Listed(tools) => Ok(tools),
        ToolOutcome::Threw(why) => {
            let message = format!("the page's tools could not be listed: {}", quote(&shorten(&why, 300)));
            Err(Error::new(Reason::PageToolFailed, message))
        }
        _ => Err(garbled()),
    }
}

/// The page answers in turns, so that a slow tool does not pass for a hung page.
async fn run(tab: &OnTab, job: &ToolJob) -> Result<ToolOutcome> {
    let ticket = probe::call(tab, TOP_FRAME, operations::START_TOOL_JOB, job).await?;
    loop {
        match probe::call(tab, TOP_FRAME, operations::AWAIT_TOOL_JOB, &ticket).await? {
            (false, _) => {
                return Err(Error::new(Reason::PageChanged, "the page was replaced during the command"));
            }
            (true, Some(json)) => return lendtab_core::json::parse(&json).map_err(|_| garbled()),
            (true, None) => {}
        }
    }
}

fn garbled() -> Error {
    Error::new(Reason::PageToolFailed, "the page's answer was garbled or too long")
}
