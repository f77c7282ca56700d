// Finding the layout of plain text: which line breaks only wrap prose, and which lines make a table.

const [NARROWEST, WIDEST] = [40, 100]; // characters at which prose is wrapped
const FULL = 0.8; // of that width, which a wrapped line reaches with the next word
const MOST_BETWEEN_ROWS = 2;

const COLUMNS = /\S(?: {3,}|\t+)\S|(?:[^\s.?!] {2}\S.*){2}|\|.*\|/;
const ITEM = /^\s*(?:[-*+•>#]+|\d+[.)]|\S+:)\s/;
const CODE = /[{}=]|\w\(.*\);?\s*$|^\s*(?:#|\/\/)/;

/** Offsets count code points, as the server's do. */
function linesOf(text) {
  let start = 0;
  return text.split("\n").map((line) => {
    const [end, indent] = [start + Array.from(line).length, line.search(/\S|$/)];
    const own = { text: line, start, end, indent, size: end - start, isRow: end - start < 2 * WIDEST && COLUMNS.test(line) };
    start = end + 1;
    return own;
  });
}

/** Return the white space from each wrapped line's end to the next word, as [start, end]. */
function wraps(lines) {
  const sizes = lines.filter(({ text, isRow }) => text.trim() && !isRow).map(({ size }) => size).sort((a, b) => a - b);
  const width = sizes[Math.floor(sizes.length * 0.9)];
  if (!(width >= NARROWEST && width <= WIDEST)) return [];
  const isProse = ({ text, isRow }) => text.trim() && !isRow && !CODE.test(text);
  const breaks = lines.slice(1).map((next, place) => ({ line: lines[place], next, goesOn: /^\s*\p{Ll}/u.test(next.text) }))
    .filter(({ line, next, goesOn }) => isProse(line) && isProse(next) && !ITEM.test(next.text) && (!next.indent || (goesOn && next.indent === line.indent)));
  const isFull = ({ line, next }) => line.size + 1 + next.text.trim().search(/\s|$/) >= FULL * width;
  // Prose is wrapped in the middle of its sentences. The lines of a list, a log or a poem seldom go on so.
  if (!breaks.some((own) => own.goesOn && isFull(own)) || breaks.filter(isFull).length < breaks.length / 2) return [];
  // A first line may be short, because a dateline or a part of a long text stood before it.
  return breaks.filter((own) => isFull(own) || (own.line.start === 0 && (own.goesOn || isFull({ line: own.next, next: own.next }))))
    .map(({ line, next }) => [line.end, next.start + next.indent]);
}

function tables(lines) {
  const runs = [];
  lines.forEach(({ isRow }, place) => {
    if (!isRow) return;
    if (place - runs.at(-1)?.at(-1) <= MOST_BETWEEN_ROWS + 1) runs.at(-1).push(place);
    else runs.push([place]);
  });
  return runs.filter((rows) => rows.length > 1).map((rows) => [lines[rows[0]].start, lines[rows.at(-1)].end + 1]);
}

/** Returns {blocks, wraps}, each a list of [start, end]. The blocks are the given `code` and any tables, in order. */
export function layoutOf(text, code) {
  const lines = linesOf(text);
  const outside = (spans, others) => spans.filter(([start, end]) => !others.some(([low, high]) => low < end && start < high));
  const blocks = [...code, ...outside(tables(lines), code)].sort(([a], [b]) => a - b);
  return { blocks, wraps: outside(wraps(lines), blocks) };
}
