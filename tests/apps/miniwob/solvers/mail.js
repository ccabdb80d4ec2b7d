import { findRef, refs } from "../../../support/agent/refs.js";
import { until } from "../../../support/until.js";
import { parts, saying } from "./reading.js";

async function handleMail({ agent, goal, page }) {
  const [sender, rest] = parts(goal, /email by (.*?) and (.*)/);
  const thread = refs(page).find(({ name }) => name.startsWith(`${sender} `));
  const [, icon] = /click the (\w+) icon/.exec(rest) ?? [];
  if (icon) return agent("click", saying(page.slice(page.indexOf(thread.line)), `hint: ${icon}`));

  const [reply, recipient] = parts(rest, /with the text "(.*)"|that email to (.*)\./);
  const mail = await agent("click", thread.ref);
  const form = await agent("click", findRef(mail, "clickable", reply ? "Reply" : "Forward"));
  await agent("fill", findRef(form, "textbox"), "--value", reply ?? recipient);
  // Its icon has no size until the picture has loaded.
  await agent("click", await until(async () => saying(await agent("observe"), "hint: send")));
}

export default {
  "email-inbox": handleMail,
  "email-inbox-delete": handleMail,
  "email-inbox-forward": handleMail,
  "email-inbox-important": handleMail,
  "email-inbox-reply": handleMail,
  "email-inbox-star-reply": handleMail,
};
