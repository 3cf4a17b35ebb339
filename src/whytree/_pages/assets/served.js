// Talking to the page's own server, and saying so when that goes wrong.
"use strict";

class Trouble extends Error {
  // `kind` is "stopped", "failed" or "refused", and only the last has a message.
  constructor(kind, message = "") {
    super(message);
    this.kind = kind;
  }
}

async function post(path, question) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(question) };
  const response = await fetch(path, request).catch(() => {
    throw new Trouble("stopped");
  });
  if (response.status >= 500) throw new Trouble("failed");
  const result = await response.json();
  if (!response.ok) throw new Trouble("refused", result.error);
  return result;
}

// Results that no longer answer the controls are taken out of sight.
function showTrouble(trouble) {
  if (trouble && !(trouble instanceof Trouble)) throw trouble;
  byId("trouble").hidden = !trouble;
  byId("results").hidden = Boolean(trouble);
  for (const kind of ["stopped", "failed", "refused"]) byId(kind).hidden = kind !== trouble?.kind;
  byId("refused").textContent = trouble?.message ?? "";
}

// Gives a function that runs `work` for the latest state only, so a dragged slider builds no queue.
// `work` is told how to find out whether its answer is still wanted.
function latestOnly(work) {
  let [isRunning, isOutdated] = [false, false];
  return async function update() {
    isOutdated = true;
    if (isRunning) return;
    isRunning = true;
    byId("results").setAttribute("aria-busy", true);
    while (isOutdated) {
      isOutdated = false;
      await work(() => !isOutdated).catch(showTrouble);
    }
    isRunning = false;
    byId("results").setAttribute("aria-busy", false);
  };
}
