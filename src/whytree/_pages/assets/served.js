// Talking to the page's own server, and saying so when anything goes wrong.
"use strict";

class Trouble extends Error {
  // `kind` is "stopped", "failed" or "refused", and only the last has a message.
  constructor(kind, message = "") {
    super(message);
    this.kind = kind;
  }
}

let isReloading = false;

async function post(path, question) {
  const headers = { "Content-Type": "application/json", "X-Whytree-Run": RUN };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(question) }).catch(() => {
    throw new Trouble("stopped");
  });
  // A new server may have another table or tree. The address holds the state, and is read again.
  if (response.status === 409) {
    isReloading = true;
    return new Promise(() => location.reload());
  }
  if (response.status >= 500) throw new Trouble("failed");
  const result = await response.json();
  if (!response.ok) throw new Trouble("refused", result.error);
  return result;
}

// Results that no longer answer the controls are taken out of sight.
function showTrouble(trouble) {
  const kind = trouble && (trouble instanceof Trouble ? trouble.kind : "crashed");
  byId("trouble").hidden = !trouble;
  byId("results").hidden = Boolean(trouble);
  for (const each of ["stopped", "failed", "refused", "crashed"]) byId(each).hidden = each !== kind;
  byId("refused").textContent = byId("crashed").lastChild.textContent = trouble?.message ?? "";
}
addEventListener("error", ({ error }) => error && showTrouble(error));

function tell(message) {
  Object.assign(byId("notices"), { textContent: message, hidden: !message });
}

byId("notices").addEventListener("click", () => getSelection().isCollapsed && tell(""));

// The page's jobs run one at a time, in the order in which they were asked for.
const jobs = {
  waiting: [],
  isRunning: false,

  // A job takes the place of a waiting one with the same `key`, so a dragged slider builds no queue.
  async add(work, key) {
    if (key && this.waiting.at(-1)?.key === key) this.waiting.pop();
    this.waiting.push({ work, key });
    if (this.isRunning) return;
    byId("results").setAttribute("aria-busy", (this.isRunning = true));
    while (this.waiting.length) {
      try {
        await this.waiting.shift().work();
      } catch (trouble) {
        if (trouble instanceof Trouble) showTrouble(trouble);
        else reportError(trouble);
      }
    }
    byId("results").setAttribute("aria-busy", (this.isRunning = false));
  },
};
