// What every report has: its contents, long tables that suit a phone and paper, and its SQL.
"use strict";

for (const heading of document.querySelectorAll("h2")) {
  document.querySelector("nav").append(element("a", { href: `#${heading.id}` }, heading.textContent));
}

// On a phone, an area that scrolls by itself would trap the finger. So a table shows more on request.
const [FIRST_ROWS, MORE_ROWS] = [5, 25];
const rowLimiters = [...document.querySelectorAll(".scroll table")].map((table) => {
  const { mostPrinted, more } = document.querySelector("main").dataset;
  const button = element("button", { className: "more" });
  let nShown = table.matches(".stacks") ? FIRST_ROWS : MORE_ROWS;
  const limit = () => {
    const rows = table.querySelectorAll("tbody tr:not([hidden])");
    rows.forEach((row, at) => {
      row.classList.toggle("unprinted", at >= mostPrinted);
      row.classList.toggle("later", at >= nShown);
    });
    Object.assign(button, { hidden: rows.length <= nShown, textContent: more.replace("#", Math.min(rows.length - nShown, MORE_ROWS)) });
  };
  onPress(button, () => {
    nShown += MORE_ROWS;
    limit();
  });
  table.after(button);
  return limit;
});
const limitRows = () => rowLimiters.forEach((limit) => limit());
limitRows();

async function copySql() {
  const status = byId("copied");
  try {
    await navigator.clipboard.writeText(byId("sql").textContent);
    status.textContent = status.dataset.done;
  } catch {
    byId("whole-query").open = true;
    getSelection().selectAllChildren(byId("sql"));
    status.textContent = status.dataset.failed;
  }
}

if (byId("sql")) {
  const foldQuery = () => (byId("whole-query").open = !narrow.matches);
  narrow.addEventListener("change", foldQuery);
  foldQuery();
  onPress(byId("copy"), copySql);
  onPress(byId("download"), () => download("tree.sql", byId("sql").textContent));
}
