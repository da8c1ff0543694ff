"use strict";
// Builds the cards of one page of pictures at a time. Names reach the page only as text nodes.

const { pictures, entries, decimals } = JSON.parse(document.getElementById("data").textContent);
const controls = document.getElementById("controls");
const cards = document.getElementById("cards");
const CARDS_A_PAGE = 24;
const LETTERS = { missed: "M", junk: "J", wrong: "W" };
const WORDS = { right: "right", found: "found", missed: "missed", junk: "junk", wrong: "wrong label", ignored: "ignored" };
const enlarged = new Set();
let page = 0;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child !== null) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const count = (boxes, verdict) => boxes.filter((box) => box[0] === verdict).length;
const tally = ({ truths, results }) => [count(truths, "missed"), count(results, "junk"), count(results, "wrong")];
const scoreText = (outcome) => (outcome.score === null ? "–" : outcome.score.toFixed(decimals));

function drawBox([verdict, x1, y1, x2, y2, name, confidence], side, letterSize) {
  const frame = { x: x1, y: y1, width: Math.max(x2 - x1, 1), height: Math.max(y2 - y1, 1) };
  const about = `${side} ${name}: ${WORDS[verdict]}` + (confidence === null ? "" : `, confidence ${confidence}`);
  const size = Math.min(letterSize, Math.max(letterSize / 2, frame.height / 2));
  const letter = LETTERS[verdict] ? svg("text", { x: x1 + size / 5, y: y1 + size, "font-size": size }, LETTERS[verdict]) : null;
  return svg("g", { class: `box ${side} ${verdict}` },
    svg("title", {}, about), svg("rect", { ...frame, class: "halo" }), svg("rect", frame), letter);
}

function drawPicture(picture, { truths, results }) {
  const reach = (corner) => [...truths, ...results].reduce((most, box) => Math.max(most, 1.02 * box[corner]), 1);
  const [width, height] = picture.size ?? [reach(3), reach(4)];
  const letterSize = Math.max(width, height) / 24;
  const sides = [...truths.map((box) => [box, "truth"]), ...results.map((box) => [box, "result"])];
  // Errors come last, so that nothing covers them.
  sides.sort(([a], [b]) => (a[0] in LETTERS) - (b[0] in LETTERS));
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Boxes on ${picture.name}` },
    picture.source && svg("image", { href: picture.source, width, height, preserveAspectRatio: "none" }),
    sides.map(([box, side]) => drawBox(box, side, letterSize)));
}

function entryTable(index, chosen) {
  const row = (entry) => {
    const outcome = entry.outcomes[index];
    const time = outcome.seconds === null ? "–" : (1000 * outcome.seconds).toFixed(1);
    const cells = [scoreText(outcome), ...tally(outcome), outcome.failure === null ? time : "failed"];
    return html("tr", { class: entry === chosen ? "chosen" : "" },
      html("td", {}, entry.name), cells.map((cell) => html("td", {}, cell)));
  };
  const header = ["entry", "score", "missed", "junk", "wrong", "ms"].map((name) => html("th", {}, name));
  const rows = entries.filter((entry) => entry.outcomes[index]).map(row);
  return html("div", { class: "scroll" }, html("table", {}, html("tr", {}, header), rows));
}

function card(index, entry) {
  const outcome = entry.outcomes[index];
  const [missed, junk, wrong] = tally(outcome);
  const score = outcome.score === null ? "" : `score ${scoreText(outcome)}: `;
  const button = html("button", { type: "button", "aria-pressed": enlarged.has(index) }, "Enlarge");
  const node = html("article", { class: enlarged.has(index) ? "card large" : "card" },
    html("header", {}, html("h3", {}, pictures[index].name), button),
    drawPicture(pictures[index], outcome),
    html("p", { class: "tally" },
      `${score}${count(outcome.results, "right")} right, ${missed} missed, ${junk} junk, ${wrong} wrong label`),
    outcome.failure === null ? null : html("p", { class: "failure" }, outcome.failure),
    entries.length > 1 ? entryTable(index, entry) : null);
  button.addEventListener("click", () => {
    const isLarge = node.classList.toggle("large");
    button.setAttribute("aria-pressed", isLarge);
    enlarged[isLarge ? "add" : "delete"](index);
    node.scrollIntoView({ block: "nearest" });
  });
  return node;
}

function order(entry) {
  const wanted = controls.elements.filter.value.toLowerCase();
  const shown = [...pictures.keys()].filter((at) => entry.outcomes[at] && pictures[at].name.toLowerCase().includes(wanted));
  if (controls.elements.order.value === "name") return shown;
  const errors = entry.outcomes.map((outcome) => (outcome ? tally(outcome).reduce((a, b) => a + b) : 0));
  const score = (at) => entry.outcomes[at].score ?? Number.MAX_VALUE;
  return shown.sort((a, b) => score(a) - score(b) || errors[b] - errors[a]);
}

function showCards() {
  const entry = entries[controls.elements.entry.value];
  const shown = order(entry);
  const first = page * CARDS_A_PAGE;
  const last = Math.min(first + CARDS_A_PAGE, shown.length);
  cards.replaceChildren(...shown.slice(first, last).map((index) => card(index, entry)));
  document.getElementById("place").textContent = shown.length ? `${first + 1} to ${last} of ${shown.length}` : "no image";
  document.getElementById("previous").disabled = page === 0;
  document.getElementById("next").disabled = last === shown.length;
}

function showLayers() {
  cards.classList.toggle("no-truth", !controls.elements.truth.checked);
  cards.classList.toggle("no-results", !controls.elements.results.checked);
  cards.classList.toggle("only-errors", controls.elements.errors.checked);
}

function showFirstPage() {
  page = 0;
  showCards();
}

controls.addEventListener("submit", (event) => event.preventDefault());
controls.addEventListener("change", showLayers);
controls.elements.entry.addEventListener("change", showFirstPage);
controls.elements.order.addEventListener("change", showFirstPage);
controls.elements.filter.addEventListener("input", showFirstPage);
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  document.getElementById(id).addEventListener("click", () => {
    page += step;
    showCards();
    document.getElementById("images").scrollIntoView();
  });
}
showLayers();
showCards();
