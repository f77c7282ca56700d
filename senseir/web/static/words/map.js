// A word's contexts as points. Pointing at one shows its sentence, and a click holds it there.

import { go } from "../shared/addresses.js";
import { fill, h, svg } from "../shared/dom.js";
import { coloured, placeOf, quoted, senseTag } from "../shared/senses.js";

const [WIDTH, HEIGHT, MARGIN, RADIUS] = [480, 400, 16, 4.5];
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function stretched(values, size) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => MARGIN + (size - 2 * MARGIN) * (high > low ? (value - low) / (high - low) : 0.5));
}

const least = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best));

/** `chosen` lists the numbers of some senses or topics. The other uses are dimmed, and the arrow keys skip them. */
export function contextMap(points, senses, chosen) {
  if (!points.length) return null;
  const [xs, ys] = [stretched(points.map(({ x }) => x), WIDTH), stretched(points.map(({ y }) => y), HEIGHT)];
  const dots = points.map(({ line }, place) => ({ line, x: xs[place], y: ys[place], isLit: !chosen.length || chosen.includes(line.sense) || chosen.includes(`${line.sense}.${line.topic}`) }));
  const lit = dots.some(({ isLit }) => isLit) ? dots.filter(({ isLit }) => isLit) : dots;
  const ring = svg("circle", { class: "ring", r: 9 });
  const caption = h("figcaption", { "aria-live": "polite" });
  let picked, isHeld;

  function pick(dot, holds) {
    ring.classList.toggle("held", (isHeld = holds));
    if (dot === picked) return;
    const { line } = (picked = dot);
    ring.setAttribute("transform", `translate(${dot.x} ${dot.y})`);
    fill(caption, h("p.example", { dir: "auto" }, quoted(line)),
      h("p.facts", {}, senseTag(senses.find(({ number }) => number === line.sense) ?? line), h("a", { href: placeOf(line) }, line.title || line.id)));
  }

  function dotAt({ clientX, clientY }) {
    const at = new DOMPoint(clientX, clientY).matrixTransform(plane.getScreenCTM().inverse());
    const distance = ({ x, y }) => Math.hypot(x - at.x, y - at.y);
    const nearest = least(dots, (dot) => distance(dot) - dot.isLit * RADIUS); // a lit point wins where two overlap
    return distance(nearest) < MARGIN ? nearest : null;
  }

  function point(event) {
    if (!isHeld) pick(dotAt(event) ?? picked, false);
  }

  function click(event) {
    const dot = dotAt(event);
    if (isHeld && dot === picked) go(placeOf(dot.line));
    else pick(dot ?? picked, dot !== null);
  }

  function step(event) {
    if (event.key === "Enter") return go(placeOf(picked.line));
    if (event.key === "Escape") return pick(picked, false);
    if (!DIRECTIONS[event.key]) return;
    event.preventDefault();
    const [right, down] = DIRECTIONS[event.key];
    const ahead = ({ x, y }) => (x - picked.x) * right + (y - picked.y) * down;
    const aside = ({ x, y }) => Math.abs((x - picked.x) * down - (y - picked.y) * right);
    const candidates = lit.filter((dot) => ahead(dot) > 0);
    if (candidates.length) pick(least(candidates, (dot) => ahead(dot) + 2 * aside(dot)), true);
  }

  const plane = svg("svg", {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`, tabindex: 0, role: "application",
    "aria-label": "Map of contexts. The arrow keys move between uses, and Enter opens the document.",
    onpointermove: point, onclick: click, onkeydown: step,
  }, dots.toSorted((a, b) => a.isLit - b.isLit).map(({ x, y, line, isLit }) =>
    svg("circle", { class: isLit ? "dot" : "dot dim", cx: x, cy: y, r: RADIUS, ...coloured(line.sense) })), ring);
  pick(lit[0], false);
  return h("figure.map", {}, plane, caption);
}
