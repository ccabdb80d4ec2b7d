// Passes on what the hooks say of refused calls and of files being saved.

import { onHook } from "../../runtime/hook-link.js";
import { reportToWorker } from "../../runtime/reports.js";
import { describeCaller } from "./caller.js";

const SAVE_STAGES = ["Picked", "Writing", "Saved", "Abandoned", "TooLarge"];

/** @param {import("../../messages.js").PageCall} call */
export function reportPageCall(call) {
  return reportToWorker({ Gesture: [describeCaller(), call] });
}

/** @param {unknown} value */
function briefText(value) {
  return String(value).slice(0, 300).toWellFormed();
}

onHook("refused", (told) =>
  reportPageCall({ Refused: { api: briefText(told?.api), message: briefText(told?.message) } }),
);

onHook("saving", (told) => {
  if (SAVE_STAGES.includes(told?.stage))
    reportPageCall({ Saving: { name: briefText(told.name), stage: told.stage } });
});
