// Shows the overview or one session, as the address says, and sorts and filters the overview.
// Each entry of the history keeps its sort and filter, and a new entry takes those of the last.
addEventListener("DOMContentLoaded", () => {
  "use strict";
  const overview = document.getElementById("overview");
  const body = overview.querySelector("tbody");
  if (!body) return;
  const rows = [...body.rows];
  const headings = [...overview.querySelectorAll("th")];
  const filters = overview.querySelector(".filters");
  const [search, menu, tally] = filters.children;
  const sources = new Map([...document.querySelectorAll("[data-session]")].map((each) => [each.dataset.session, each]));
  const sessions = new Map();
  const reportTitle = document.title;
  let shown = overview;
  let list = { words: "", problem: "", column: -1, order: null };

  function build(anchor) {
    const template = document.createElement("template");
    template.innerHTML = sources.get(anchor).textContent; // Markup that was escaped when the report was written.
    return template.content.querySelector(".session");
  }

  function sessionFor(address) {
    const anchor = address.replace(/-[cdmn]\d[\d.]*$/, "");
    if (sources.has(anchor) && !sessions.has(anchor)) {
      sessions.set(anchor, build(anchor));
      sources.get(anchor).after(sessions.get(anchor));
    }
    return sessions.get(anchor);
  }

  function route() {
    const view = sessionFor(location.hash.slice(1)) ?? overview;
    shown.hidden = true;
    view.hidden = false;
    shown = view;
    document.getElementById("way-back").hidden = view === overview;
    document.title = view === overview ? reportTitle : `${view.dataset.title} \u00b7 AgentScore`;
    arrange(history.state?.list);
  }

  function arrange(changes) {
    const before = list;
    list = { ...list, ...changes };
    history.replaceState({ ...history.state, list }, "");
    if (list.column !== before.column || list.order !== before.order) sort();
    if (list.words !== before.words || list.problem !== before.problem) filter();
  }

  function sort() {
    const heading = headings[list.column];
    const sign = list.order === "ascending" ? 1 : -1;
    const compare = heading?.dataset.numbers ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    const keyed = rows.map((row) => {
      const cell = row.cells[list.column];
      return { row, key: cell?.dataset.value ?? cell?.textContent ?? "" };
    });
    // What has no value comes last in either order.
    keyed.sort((a, b) => (a.key === "") - (b.key === "") || sign * compare(a.key, b.key));
    for (const other of headings) other.ariaSort = other === heading ? list.order : null;
    body.replaceChildren();
    for (const { row } of keyed) body.append(row);
  }

  function filter() {
    if (search.value !== list.words) search.value = list.words;
    menu.value = list.problem;
    const words = list.words.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = `${row.cells[0].textContent} ${row.dataset.words}`.toLowerCase();
      row.hidden = !row.dataset.problems.includes(menu.value) || !words.every((word) => text.includes(word));
    }
    const kept = rows.filter((row) => !row.hidden).length;
    tally.value = kept < rows.length ? [kept, rows.length].map((n) => n.toLocaleString("en")).join(" of ") : "";
  }

  // On paper the list is followed by its sessions' problems, and the calls that those rest on.
  function addDigest() {
    const digest = Object.assign(document.createElement("div"), { className: "digest" });
    for (const row of [...body.rows].filter((row) => !row.hidden && row.dataset.problems)) {
      const session = build(row.querySelector("a").hash.slice(1));
      session.replaceChildren(...session.querySelectorAll(":scope > .headline, .findings.troubled, .accused"));
      for (const each of [session, ...session.querySelectorAll("[id]")]) each.removeAttribute("id");
      for (const fold of session.querySelectorAll(".printed, .rest")) fold.open = true;
      digest.append(session);
    }
    overview.after(digest);
  }

  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => {
      const reversed = { ascending: "descending", descending: "ascending" }[heading.ariaSort];
      arrange({ column, order: reversed ?? heading.dataset.numbers ?? "ascending" });
    });
    heading.append(button);
  });
  filters.hidden = false;
  filters.addEventListener("input", () => arrange({ words: search.value, problem: menu.value }));
  addEventListener("beforeprint", () => shown === overview && addDigest());
  addEventListener("afterprint", () => document.querySelector(".digest")?.remove());
  addEventListener("popstate", route);
  route();
});
