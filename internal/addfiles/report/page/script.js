"use strict";

const plan = JSON.parse(document.getElementById("plan").textContent);
const tables = plan.tables ?? [];
const verdicts = [
  { style: "blocked", one: "blocked", many: "blocked" },
  { style: "look", one: "needs a look", many: "need a look" },
  { style: "ready", one: "ready", many: "ready" },
];
const kinds = {
  all: () => true,
  blocked: (table) => table.verdict === 0,
  look: (table) => table.verdict === 1,
  ready: (table) => table.verdict === 2,
  removes: (table) => table.work[2] > 0,
  evolves: (table) => table.evolves,
};
// Only a page of tables is in the document, and a table's details only once it is opened.
const pageSize = 100;
let chosenTopic = null;
let matches = [];

const byId = (id) => document.getElementById(id);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// Strings among the children become text, never markup.
function element(tag, style, ...children) {
  const made = document.createElement(tag);
  made.className = style;
  made.append(...children);
  return made;
}

function showTotals() {
  for (const id of ["title", "subtitle", "sentence", "remarks", "advice", "paste"]) {
    byId(id).textContent = plan[id];
  }
  byId("what-to-set").hidden = plan.paste === "";
  byId("chart").ariaLabel = plan.title;
  for (const at of [2, 1, 0].filter((at) => plan.counts[at] > 0)) {
    const count = plan.counts[at];
    const part = element("div", verdicts[at].style, `${count.toLocaleString("en")} ${count === 1 ? verdicts[at].one : verdicts[at].many}`);
    part.style.flexGrow = count;
    byId("chart").append(part);
  }
  for (const cells of plan.amounts) {
    byId("amounts").append(element("tr", "", ...cells.map((cell) => element("td", "", cell))));
  }
}

function topicOf(topic) {
  const fixes = (topic.fixes ?? []).map((fix) => element("code", "", fix));
  if (topic.tables.length === 0) {
    return element("div", "topic", element("span", ""), element("span", "", topic.text), ...fixes);
  }
  const button = element("button", "", topic.text);
  button.title = "Show these tables";
  button.addEventListener("click", () => {
    byId("filters").reset();
    choose(topic);
    byId("tables-heading").scrollIntoView();
  });
  return element("div", "topic", element("span", "count", counted(topic.tables.length, "table")), button, ...fixes);
}

function listOf(heading, items, more, noun) {
  if (!items?.length) {
    return [];
  }
  const rest = more ? [element("p", "muted", `and ${counted(more, noun)}`)] : [];
  return [element("h3", "", heading), element("ul", "", ...items.map((parts) => element("li", "", ...parts))), ...rest];
}

function detailOf(table) {
  const code = (text) => element("code", "", text);
  const schemas = table.schemas?.map((schema) => [
    `${schema.key}, ${counted(schema.files, "file")}, ${schema.reasons ? `not allowed: ${schema.reasons.join("; ")}` : "allowed"}`,
    element("br", ""),
    code(schema.columns),
  ]);
  return element(
    "div",
    "detail",
    ...(table.report ? [element("pre", "", table.report)] : []),
    ...listOf("Warnings", table.warnings?.map((text) => [text])),
    ...listOf("Errors", table.errors?.map((row) => [code(row.file), element("br", ""), `${row.code}: ${row.error}`]), table.moreErrors, "more error"),
    ...listOf("Changes to the schema", table.changes?.map((change) => [code(change)])),
    ...listOf("Schemas of the new files", schemas, table.moreSchemas, "more schema"),
  );
}

function disclosure(table, ...heading) {
  const row = element("details", "", element("summary", "", ...heading));
  row.addEventListener("toggle", () => row.append(detailOf(table)), { once: true });
  return row;
}

function rowOf(table) {
  const [addedFiles, addedRows, removedFiles, removedRows] = table.work;
  const work = [
    addedFiles > 0 && `add ${counted(addedFiles, "file")}, ${counted(addedRows, "row")}`,
    removedFiles > 0 && `remove ${counted(removedFiles, "file")}, ${counted(removedRows, "row")}`,
  ];
  const verdict = verdicts[table.verdict];
  return disclosure(
    table,
    element("span", `badge ${verdict.style}`, verdict.one),
    element("span", "name", table.name),
    element("span", "", (table.topics ?? []).join("; ")),
    element("span", "muted", work.filter(Boolean).join("; ")),
  );
}

function showMore() {
  const shown = byId("tables").childElementCount;
  byId("tables").append(...matches.slice(shown, shown + pageSize).map(rowOf));
  byId("more").hidden = shown + pageSize >= matches.length;
}

const textsIn = (value) => (typeof value === "object" ? Object.values(value ?? {}).flatMap(textsIn) : typeof value === "string" ? [value] : []);
const searchTexts = new Map();

function mentions(table, words) {
  if (words.length > 0 && !searchTexts.has(table)) {
    searchTexts.set(table, textsIn(table).join("\n").toLowerCase());
  }
  return words.every((word) => searchTexts.get(table).includes(word));
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const among = chosenTopic ? chosenTopic.tables.toSorted((a, b) => a - b).map((at) => tables[at]) : tables;
  matches = among.filter((table) => kinds[byId("kind").value](table) && mentions(table, words));
  byId("found").textContent = `${matches.length.toLocaleString("en")} of ${counted(tables.length, "table")}`;
  byId("tables").replaceChildren();
  showMore();
}

function choose(topic) {
  chosenTopic = topic;
  byId("topic").hidden = topic === null;
  byId("topic").textContent = `${topic?.text} ×`;
  filter();
}

showTotals();
for (const chapter of plan.chapters ?? []) {
  byId("chapters").append(element("h2", "", chapter.heading), element("p", "muted", chapter.meaning), ...chapter.topics.map(topicOf));
}
if (plan.outside.warnings || plan.outside.errors) {
  byId("outside").append(disclosure(plan.outside, "Warnings and errors outside the tables"));
}
byId("filters").addEventListener("input", filter);
byId("kind").addEventListener("change", filter);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("topic").addEventListener("click", () => choose(null));
byId("more").addEventListener("click", showMore);
filter();
