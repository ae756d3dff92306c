// Shows one cell's evidence at a time, and steps through its story. A model's text only ever becomes text nodes.
"use strict";

/**
 * @typedef {{owner: string, controller: boolean, blocks: boolean, dangles: boolean}} OwnerLink
 * @typedef {{label: string, description: string, exists: boolean, terminating?: boolean, finalizers?: string[],
 *            owners?: OwnerLink[], belongsTo?: string[], values?: string[]}} ObjectState
 * @typedef {{objects?: ObjectState[], variables?: Record<string, string>}} Change
 * @typedef {{by: string, file?: string, line: number, text: string, number?: number, change?: Change}} Step
 * @typedef {{start: Change, steps: Step[], loopStart?: number}} Story
 * @typedef {{objects: Map<string, ObjectState>, variables: Map<string, string>}} Cluster
 */

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {Iterable<Element>} elements
 * @param {(element: Element) => boolean} isCurrent
 * @returns {void}
 */
function markCurrent(elements, isCurrent) {
  for (const element of elements) {
    if (isCurrent(element)) element.setAttribute("aria-current", "true");
    else element.removeAttribute("aria-current");
  }
}

/**
 * The cluster after the step at `index`, or at the start for -1.
 * @param {Story} story
 * @param {number} index
 * @returns {Cluster}
 */
function clusterAfter(story, index) {
  /** @type {Cluster} */
  const cluster = { objects: new Map(), variables: new Map() };
  for (const change of [story.start, ...story.steps.slice(0, index + 1).map((step) => step.change || {})]) {
    for (const object of change.objects || []) cluster.objects.set(object.label, object);
    for (const [name, value] of Object.entries(change.variables || {})) cluster.variables.set(name, value);
  }
  return cluster;
}

/**
 * Every object of the story, owners first, so that none moves from step to step.
 * @param {Story} story
 * @returns {ObjectState[]}
 */
function castOf(story) {
  const states = [story.start, ...story.steps.map((step) => step.change || {})].flatMap((each) => each.objects || []);
  /** @type {Set<string>} */
  const met = new Set();
  /** @type {ObjectState[]} */
  const cast = [];
  /** @type {(label: string) => void} */
  const add = (label) => {
    const own = states.filter((state) => state.label === label);
    if (met.has(label) || own.length === 0) return;
    met.add(label);
    for (const { owners = [], belongsTo = [] } of own) [...owners.map((link) => link.owner), ...belongsTo].forEach(add);
    cast.push({ label, description: own[0].description, exists: false });
  };
  for (const state of states) add(state.label);
  return cast;
}

/**
 * @param {OwnerLink} link
 * @returns {string}
 */
function ownerText(link) {
  const notes = [link.controller ? "controller" : link.blocks ? "blocking" : "", link.dangles ? "gone" : ""];
  return link.owner + (notes.some(Boolean) ? ` (${notes.filter(Boolean).join(", ")})` : "");
}

/**
 * @param {ObjectState} object
 * @param {boolean} changed
 * @returns {HTMLElement}
 */
function objectBox(object, changed) {
  const status = !object.exists ? "absent" : object.terminating ? "Terminating" : "";
  const tag = [status, changed ? "\u25C0 changed" : ""].filter(Boolean).join(" ");
  const title = make("div", "", make("b", "", object.label), " ", make("small", "", object.description), " ");
  title.append(make("span", "tag", tag));
  const box = make("div", `object ${status.toLowerCase()} ${changed ? "changed" : ""}`, title);
  if (!object.exists) return box;
  const owners = (object.owners || []).map(ownerText).join(", ");
  const intended = object.belongsTo ? `; should go with ${object.belongsTo.join(", ")}` : "";
  if (owners || intended) box.append(make("div", "owners", (owners ? `owned by ${owners}` : "no owner") + intended));
  for (const name of object.finalizers || []) box.append(make("div", "finalizer", `\u2691 finalizer ${name}`));
  if (object.values) box.append(make("small", "", object.values.join(", ")));
  return box;
}

/**
 * Objects in a column, each over two rows of a grid, so that an edge can run from the middle of one to the middle of
 * another with nothing measured.
 * @param {ObjectState[]} objects
 * @param {(label: string) => boolean} hasChanged
 * @returns {HTMLElement}
 */
function ownershipGraph(objects, hasChanged) {
  const graph = make("div", "graph");
  /** @type {Map<string, number>} */
  const columns = new Map();
  objects.forEach((object, row) => {
    const box = objectBox(object, hasChanged(object.label));
    box.style.gridRow = `${2 * row + 1} / span 2`;
    graph.append(box);
    const links = (object.owners || []).map((link) => [link.owner, link.dangles ? "dangling" : ""]);
    const intended = (object.belongsTo || []).filter((owner) => !links.some(([label]) => label === owner));
    for (const [owner, style] of [...links, ...intended.map((label) => [label, "intended"])]) {
      const ownerRow = objects.findIndex((each) => each.label === owner);
      if (ownerRow < 0 || ownerRow === row) continue;
      if (!columns.has(owner + style)) columns.set(owner + style, columns.size);
      const edge = make("div", `edge ${style} ${ownerRow > row ? "down" : ""}`);
      edge.style.gridRow = `${2 * Math.min(row, ownerRow) + 2} / ${2 * Math.max(row, ownerRow) + 2}`;
      edge.style.gridColumn = `${-4 - Number(columns.get(owner + style))} / -2`;
      graph.append(edge);
    }
  });
  graph.style.gridTemplateColumns = `repeat(${Math.max(columns.size, 3) + 1}, 0.55rem) minmax(0, 1fr)`;
  return graph;
}

/**
 * @param {Element[]} lines
 * @param {number} line
 * @returns {HTMLElement}
 */
function excerpt(lines, line) {
  const size = 13;
  const first = Math.max(0, Math.min(line - 7, lines.length - size));
  const list = make("ol", "source", ...lines.slice(first, first + size).map((each) => each.cloneNode(true)));
  list.style.counterReset = `line ${first}`;
  markCurrent(list.children, (each) => each === list.children[line - 1 - first]);
  return list;
}

class Stepper {
  /**
   * @param {Element} section
   * @param {Element} data
   */
  constructor(section, data) {
    this.section = section;
    /** @type {Story} */
    this.story = JSON.parse(String(data.textContent));
    this.cast = castOf(this.story);
    this.files = [...(section.closest("article") || document).querySelectorAll("section > .source")];
    this.index = -1;
    this.everyStep = document.createElement("input");
    this.everyStep.type = "checkbox";
    this.everyStep.addEventListener("change", () => this.move(0));
    this.back = this.button("\u2190 Back", -1);
    this.next = this.button("Next \u2192", 1);
    this.caption = make("p", "caption");
    this.caption.setAttribute("aria-live", "polite");
    this.panes = make("div", "panes");
    const controls = make("div", "controls", this.button("Start", -Infinity), this.back, this.next);
    controls.append(this.button("End", Infinity), make("label", "", this.everyStep, " every step"));
    controls.append(make("small", "", "Keys: \u2190 \u2192 Home End"));
    this.panel = make("div", "stepper", controls, this.caption, this.panes);
    data.replaceWith(this.panel);
    section.classList.add("stepped");
    for (const row of section.querySelectorAll(".step")) {
      row.addEventListener("click", () => this.show(Number(row.getAttribute("data-step"))));
    }
    this.move(0);
  }

  /**
   * @param {string} label
   * @param {number} distance
   * @returns {HTMLElement}
   */
  button(label, distance) {
    const button = make("button", "", label);
    button.addEventListener("click", () => this.move(distance));
    return button;
  }

  /** @returns {number[]} The start, and the steps that are on show. */
  stops() {
    const { steps } = this.story;
    return [-1, ...[...steps.keys()].filter((index) => this.everyStep.checked || steps[index].number)];
  }

  /**
   * @param {number} distance
   * @returns {void}
   */
  move(distance) {
    const stops = this.stops();
    const place = stops.filter((stop) => stop <= this.index).length - 1;
    this.show(stops[Math.max(0, Math.min(place + distance, stops.length - 1))]);
  }

  /**
   * @param {number} index
   * @returns {void}
   */
  show(index) {
    this.index = index;
    const stops = this.stops();
    const step = index < 0 ? null : this.story.steps[index];
    this.section.classList.toggle("every-step", this.everyStep.checked);
    this.back.setAttribute("aria-disabled", String(index < 0));
    this.next.setAttribute("aria-disabled", String(index === stops[stops.length - 1]));
    markCurrent(this.section.querySelectorAll(".step"), (row) => row.getAttribute("data-step") === String(index));

    const last = this.story.steps.filter((each) => each.number).length;
    const inLoop = this.story.loopStart !== undefined && index >= this.story.loopStart;
    const title = !step ? "At the start" : step.number ? `After step ${step.number} of ${last}` : "After a folded step";
    this.caption.replaceChildren(make("b", "", `${title}${inLoop ? ", in the loop" : ""}. `));
    if (step) this.caption.append(`${step.by}: ${step.text}`);

    const cluster = clusterAfter(this.story, index);
    const changed = (step && step.change && step.change.objects) || [];
    const objects = this.cast.map((object) => cluster.objects.get(object.label) || object);
    const graph = ownershipGraph(objects, (label) => changed.some((object) => object.label === label));
    const variables = [...cluster.variables].map(([name, value]) => `${name} = ${value}`).join(", ");
    const line = step ? step.line : 0;
    const file = (step && step.file) || null;
    const listing = this.files.find((each) => each.getAttribute("data-file") === file);
    const code = excerpt(listing ? [...listing.children] : [], line);
    this.panes.replaceChildren(
      make("div", "", make("h4", "", "On the API server; arrows point to owners"), graph, make("code", "", variables)),
      make("div", "code", make("h4", "", `${file || "The model"}${line ? `, line ${line}` : ""}`), code));
  }
}

/** @returns {void} */
function start() {
  /** @type {Map<Element, Stepper>} */
  const steppers = new Map();
  /** @type {(section: Element) => void} */
  const prepare = (section) => {
    const data = section.querySelector("script");
    if (data) steppers.set(section, new Stepper(section, data));
  };
  /** @type {(section: Element) => void} */
  const choose = (section) => {
    for (const other of document.querySelectorAll(".chosen")) other.classList.remove("chosen");
    section.classList.add("chosen");
    markCurrent(document.querySelectorAll(".matrix a"), (link) => link.getAttribute("href") === `#${section.id}`);
    prepare(section);
  };
  /** @type {() => void} */
  const follow = () => {
    const section = document.getElementById(location.hash.slice(1));
    if (!section || !section.matches(".evidence")) return;
    choose(section);
    section.scrollIntoView();
    section.focus({ preventScroll: true });
  };

  const cited = [...document.querySelectorAll(".conclusion a")].map((link) => String(link.getAttribute("href")));
  const firstStory = cited.map((id) => document.querySelector(`${id} > script`)).find(Boolean);
  if (firstStory && firstStory.parentElement) choose(firstStory.parentElement);
  follow();
  window.addEventListener("hashchange", follow);
  window.addEventListener("beforeprint", () => {
    document.querySelectorAll(".cited, .standing").forEach(prepare);
    for (const stepper of steppers.values()) if (stepper.index < 0) stepper.move(Infinity);
  });
  document.addEventListener("keydown", (event) => {
    const distances = new Map([["ArrowLeft", -1], ["ArrowRight", 1], ["Home", -Infinity], ["End", Infinity]]);
    const distance = distances.get(event.key);
    const stepper = steppers.get(document.querySelector(".chosen") || document.body);
    if (!stepper || !distance || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // Elsewhere on the page, the keys keep their usual meaning.
    const { top, bottom } = stepper.section.getBoundingClientRect();
    if (bottom < 0 || top > window.innerHeight) return;
    event.preventDefault();
    stepper.move(distance);
    stepper.panel.scrollIntoView({ block: "nearest" });
  });
}

start();
