const PAGE = 25;
const filters = byId("filters");
const fields = filters.elements;
const dialog = byId("case");
const view = { rows: data.cases, page: 0, open: null };

function armsDisagree(cells) {
  const rates = cells.filter((cell) => cell.scored).map((cell) => cell.passes / cell.scored);
  return new Set(rates).size > 1;
}

/** The outcome and the finding must be those of one arm: the chosen one, or else any. */
function matches(row, { text, tag, arm, outcome, finding, disagree }) {
  const cells = row.cells.map(readCell);
  const fits = (cell) =>
    (!outcome || cell.outcomes.includes(outcome)) && (!finding || cell.findings.includes(finding));
  const texts = [row.name, ...(row.questions ?? [row.preview]).map((place) => pool[place])];
  return (
    texts.join("\n").toLowerCase().includes(text.trim().toLowerCase()) &&
    (!tag || pool[row.tags].includes(tag)) &&
    (!disagree || armsDisagree(cells)) &&
    (arm ? [cells[arm]] : cells).some(fits)
  );
}

function resultCell(place, tokens) {
  const cell = readCell(place);
  const spent = !cell.outcomes.includes("not run") && make("small", "", counted(tokens));
  const findings = cell.findings.map((kind) => make("small", "finding", kind));
  return make("td", "", outcome(cell), spent, findings);
}

function caseRow(row) {
  const link = Object.assign(make("a", "", row.name), { href: `#case=${row.number}` });
  const tags = pool[row.tags].map((tag) => make("span", "tag", tag));
  const about = make("th", "", link, tags, make("small", "preview", pool[row.preview]));
  about.scope = "row";
  return make("tr", "", about, row.cells.map((cell, arm) => resultCell(cell, row.tokens[arm])));
}

function showPage(page) {
  const [start, all] = [page * PAGE, view.rows.length];
  const rows = view.rows.slice(start, start + PAGE);
  const arms = data.arms.map((_, arm) => make("th", "", armName(arm)));
  const head = make("thead", "", make("tr", "", make("th", "", "case"), arms));
  byId("case-table").replaceChildren(head, make("tbody", "", rows.map(caseRow)));
  const range = `${counted(start + 1)} to ${counted(start + rows.length)} of ${counted(all)}`;
  byId("count").textContent = all ? `Cases ${range}` : "No case matches.";
  byId("earlier").disabled = page === 0;
  byId("later").disabled = start + PAGE >= all;
  view.page = page;
}

function applyFilters() {
  const wanted = { text: "", ...Object.fromEntries(new FormData(filters)) };
  view.rows = data.cases.filter((row) => matches(row, wanted));
  showPage(0);
}

function offer(select, values) {
  for (const value of [...new Set(values)].sort()) select.add(new Option(value, value));
  select.disabled = select.length === 1;
}

function offerChoices() {
  const cells = [...new Set(data.cases.flatMap((row) => row.cells))].map(readCell);
  offer(fields.tag, data.cases.flatMap((row) => pool[row.tags]));
  offer(fields.outcome, cells.flatMap((cell) => cell.outcomes));
  offer(fields.finding, cells.flatMap((cell) => cell.findings));
  data.arms.forEach(([name], arm) => fields.arm.add(new Option(name, arm)));
}

function neighbour(offset) {
  const rows = view.rows.includes(view.open) ? view.rows : data.cases;
  return rows[rows.indexOf(view.open) + offset];
}

function openCase(row, repeat) {
  view.open = row;
  showRound(row, repeat);
  byId("case-before").disabled = !neighbour(-1);
  byId("case-after").disabled = !neighbour(1);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function listFinding(address) {
  filters.reset();
  for (const name of ["arm", "finding"]) fields[name].value = address.get(name) ?? "";
  applyFilters();
  location.replace("#cases");
}

/** The address names the open case, so that it can be sent to someone and Back closes it. */
function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const row = data.cases.find((row) => `${row.number}` === address.get("case"));
  if (row) return openCase(row, address.get("repeat"));
  dialog.close();
  if (address.has("finding")) listFinding(address);
}

function forgetCase() {
  const [file, address] = location.href.split("#");
  if (!dialog.open && address?.startsWith("case=")) history.replaceState(null, "", file);
}

function turnPage(by) {
  showPage(view.page + by);
  filters.scrollIntoView({ block: "nearest" });
}

const goTo = (row, more = "") => location.replace(`#case=${row.number}${more}`);
const on = (id, event, act) => byId(id).addEventListener(event, act);

on("filters", "input", applyFilters);
on("filters", "submit", (event) => event.preventDefault());
// The event comes before the fields are cleared.
on("filters", "reset", () => setTimeout(applyFilters));
on("earlier", "click", () => turnPage(-1));
on("later", "click", () => turnPage(1));
on("case-before", "click", () => goTo(neighbour(-1)));
on("case-after", "click", () => goTo(neighbour(1)));
on("repeat", "change", (event) => goTo(view.open, `&repeat=${event.target.value}`));
on("close", "click", () => dialog.close());
on("case", "close", forgetCase);
addEventListener("hashchange", followAddress);
addEventListener("beforeprint", () => {
  for (const more of document.querySelectorAll(".more")) more.open = true;
});

offerChoices();
applyFilters();
followAddress();
