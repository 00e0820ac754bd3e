"use strict";
// Users' words only ever become text nodes or are painted on the canvas, so markup stays text.

const COLOURS = ["#1f5fbf", "#1c7c42", "#b3430b", "#8a3ab9", "#b0205e", "#0b7285", "#6b5b00", "#444b57"];
const DASHES = { ended: [5, 3], negated: [1, 3], uncertain: [1, 3] };
const MAX_LISTED = 200;
const MAX_ZOOM = 3.5;
// With more edges than this, their labels only appear after zooming in or searching.
const FEW_EDGES = 60;

const byId = (id) => document.getElementById(id);
const { nodes, links } = JSON.parse(byId("data").textContent);
const types = [...new Set(nodes.map((node) => node.type))];
const colourOf = (type) => COLOURS[types.indexOf(type) % COLOURS.length];
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();

const parallel = new Map();
for (const node of nodes) node.links = [];
for (const link of links) {
  const [source, target] = [nodes[link.source], nodes[link.target]];
  // The edges of a fact with more than two arguments start at that fact's own node.
  Object.assign(link, { source, target, fact: link.fact ?? source.fact });
  link.words = plain([link.fact.label, link.fact.status, ...link.fact.names].join(" "));
  source.links.push(link);
  target.links.push(link);
  // Edges between the same two nodes bend to alternate sides, ever further.
  const pair = [source.id, target.id].sort().join();
  const rank = parallel.get(pair) ?? 0;
  parallel.set(pair, rank + 1);
  link.bend = 0.4 * Math.ceil(rank / 2) * (rank % 2 ? 1 : -1) * (source.id < target.id ? 1 : -1);
}
const nodesByDegree = nodes.toSorted((a, b) => b.links.length - a.links.length);
const radius = (node) => 3 + Math.sqrt(node.links.length);

let chosenLinks = new Set();
let chosenNodes = new Set();
let hasUserMoved = false;

const graph = new ForceGraph(byId("graph"))
  .nodeLabel(() => "")
  .linkLabel(() => "")
  .nodeRelSize(1)
  .nodeVal((node) => radius(node) ** 2)
  .nodeColor((node) => colourOf(node.type) + (chosenNodes.has(node) ? "" : "22"))
  .linkColor((link) => (link.fact.status === "negated" ? "#b0205e" : "#778090") + (chosenLinks.has(link) ? "" : "22"))
  .linkLineDash((link) => DASHES[link.fact.status] ?? null)
  .linkCurvature("bend")
  .linkDirectionalArrowLength((link) => (link.fact.symmetric ? 0 : 5))
  .linkDirectionalArrowRelPos(1)
  .linkHoverPrecision(8)
  .onLinkClick((link) => choose([link]))
  .onNodeClick((node) => choose(node.links))
  .onBackgroundClick(() => search())
  .onRenderFramePost(paintLabels)
  .warmupTicks(60)
  .cooldownTicks(120)
  .onEngineTick(() => hasUserMoved || fit(0));
graph.d3Force("link").distance(80);
graph.d3Force("charge").strength(-120);
// Without a pull to the middle, the parts of a graph that aren't connected would drift apart.
graph.d3Force("gravity", (alpha) => {
  for (const node of nodes) {
    node.vx -= 0.07 * alpha * node.x;
    node.vy -= 0.07 * alpha * node.y;
  }
});

/** Paint the names and labels that fit without overlapping, the best connected first. */
function paintLabels(context, zoom) {
  const taken = [];
  const paint = (text, x, y, size, colour) => {
    const at = graph.graph2ScreenCoords(x, y);
    if (at.x < 0 || at.y < 0 || at.x > graph.width() || at.y > graph.height()) return false;
    text = text.length > 40 ? `${text.slice(0, 39)}…` : text;
    const half = 0.29 * size * text.length;
    if (taken.some((box) => Math.abs(box.x - at.x) < box.half + half && Math.abs(box.y - at.y) < 14)) return false;
    taken.push({ ...at, half });
    Object.assign(context, { font: `${size / zoom}px Helvetica, Arial, sans-serif`, fillStyle: colour });
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
    return true;
  };
  Object.assign(context, { textAlign: "center", textBaseline: "middle", strokeStyle: "#fff", lineWidth: 3 / zoom, lineJoin: "round" });
  const isClose = zoom > 0.8 || chosenLinks.size <= FEW_EDGES;
  const named = nodesByDegree.filter((node) => chosenNodes.has(node));
  for (const node of isClose ? named : named.slice(0, FEW_EDGES)) {
    // Below the node, or else above it.
    [1, -1].some((side) => paint(node.name, node.x, node.y + side * (radius(node) + 8 / zoom), 13, "#111"));
  }
  for (const link of isClose ? chosenLinks : []) {
    const { x, y } = middleOf(link);
    paint(link.label + qualifier(link.fact), x, y, 11, "#556");
  }
}

function middleOf({ source, target, bend }) {
  return {
    x: (source.x + target.x + bend * (target.y - source.y)) / 2,
    y: (source.y + target.y - bend * (target.x - source.x)) / 2,
  };
}

function qualifier({ status, time }) {
  const words = [status === "asserted" ? "" : status, time].filter(Boolean).join(", ");
  return words && ` (${words})`;
}

function fit(milliseconds) {
  const box = chosenNodes.size && graph.getGraphBbox((node) => chosenNodes.has(node));
  if (!box || Number.isNaN(box.x[0])) return;
  const [width, height] = [box.x[1] - box.x[0], box.y[1] - box.y[0]];
  graph.centerAt(box.x[0] + width / 2, box.y[0] + height / 2, milliseconds);
  graph.zoom(Math.min((0.8 * graph.width()) / width, (0.88 * graph.height()) / height, MAX_ZOOM), milliseconds);
}

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function listFact(fact, isOpen) {
  const [head, ...others] = fact.names;
  const title = [element("b", head), " ", element("em", fact.label), " ", element("b", others.join(", "))];
  const quotes = fact.sources.map((source) =>
    element(
      "blockquote",
      ...source.pieces.map((piece, number) => (number % 2 ? element("mark", piece) : piece)),
      element("cite", `${typeof source.document === "number" ? "Text " : ""}${source.document}, characters ${source.start}–${source.end}`),
    ),
  );
  const figures = element("small", `Score ${fact.score.toFixed(2)}, ${count(fact.count, "mention")}`);
  const entry = element("details", element("summary", ...title, element("i", qualifier(fact))), figures, ...quotes);
  entry.open = isOpen;
  return entry;
}

function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

/** Fade all other edges, and list the facts of these. */
function choose(chosen) {
  chosenLinks = new Set(chosen);
  chosenNodes = new Set(chosen.flatMap((link) => [link.source, link.target]));
  const facts = [...new Set(chosen.map((link) => link.fact))];
  const entities = [...chosenNodes].filter((node) => !node.fact);
  byId("summary").textContent =
    `${count(facts.length, "fact")} about ${count(entities.length, "entity", "entities")}. ` +
    (facts.length > MAX_LISTED ? `The best ${MAX_LISTED} are listed. ` : "") +
    (facts.length > 1 ? "Click an edge for its sentences." : "");
  byId("facts").replaceChildren(...facts.slice(0, MAX_LISTED).map((fact) => listFact(fact, facts.length <= 3)));
  graph.nodeColor(graph.nodeColor()); // Setting a property makes the library paint again.
}

function search() {
  const words = plain(byId("search").value).split(/\s+/);
  choose(links.filter((link) => words.every((word) => link.words.includes(word))));
}

for (const type of types) {
  byId("legend").appendChild(element("span", `● ${type}`)).style.color = colourOf(type);
}
byId("search").addEventListener("input", () => {
  search();
  fit(300);
});
for (const event of ["pointerdown", "wheel"]) {
  byId("graph").addEventListener(event, () => (hasUserMoved = true), { capture: true, passive: true });
}
new ResizeObserver(() => graph.width(byId("graph").clientWidth).height(innerHeight)).observe(byId("graph"));
search();
graph.graphData({ nodes, links });
