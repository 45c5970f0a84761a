// Answers the harness's approval prompts from a list, as a person at the page would, and logs them.
import { appendFileSync } from "node:fs";

export function apply(ctx, { answers, log }) {
  const remaining = [...answers];
  ctx.on("approval/request", async ({ reason }) => {
    appendFileSync(log, `${JSON.stringify(reason)}\n`);
    return remaining.shift() ?? "unavailable";
  });
}
