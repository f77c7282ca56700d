// Finding the layout of plain text: which line breaks only wrap prose, and which lines make a table.

const [NARROWEST, WIDEST] = [40, 100]; // characters at which prose is wrapped
const FULL = 0.8; // of that width, which a wrapped line reaches with the next word
const MOST_CODE = 0.05; // the share of lines like statements, above which a text is a program
const MOST_BETWEEN_ROWS = 2;

const COLUMNS = /\S(?: {3,}|\t+)\S|(?:[^\s.?!] {2}\S.*){2}|\|.*\|/;
const ITEM = /^\s*(?:[-*+•>#]+|\d+[.)]|\S+:)\s/;
const STATEMENT = /[{}=]|\w\(.*\)[;:]?\s*$|"""|^\s*\/\//;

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
function wraps(allLines) {
  const lines = allLines.filter(({ text, isRow }) => !isRow && /[\p{L}\p{N}]/u.test(text));
  const width = lines.map(({ size }) => size).sort((a, b) => a - b)[Math.floor(lines.length * 0.9)];
  const isProgram = lines.filter(({ text }) => STATEMENT.test(text)).length > MOST_CODE * lines.length;
  if (isProgram || !(width >= NARROWEST && width <= WIDEST)) return [];
  const breaks = lines.slice(1).map((next, place) => ({ line: lines[place], next, goesOn: /^\s*\p{Ll}/u.test(next.text) }))
    .filter(({ line, next }) => next.start === line.end + 1 && !line.text.startsWith("#") && !ITEM.test(next.text))
    .filter(({ line, next, goesOn }) => !next.indent || (goesOn && next.indent === line.indent));
  const isFull = ({ line, next }) => line.size + 1 + next.text.trim().search(/\s|$/) >= FULL * width;
  // A first line may be short, because a dateline or a part of a long text stood before it.
  const isCutShort = ({ line, next, goesOn }) => line.start === 0 && (goesOn || next.size >= FULL * width);
  const wrapped = breaks.filter((own) => isFull(own) || isCutShort(own));
  // Prose is wrapped in the middle of its sentences. The lines of a list, a log or a poem seldom go on so.
  if (!wrapped.some(({ goesOn }) => goesOn) || wrapped.length < breaks.length / 2) return [];
  return wrapped.map(({ line, next }) => [line.end, next.start + next.indent]);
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
  return { blocks, wraps: wraps(lines.filter(({ start, end }) => outside([[start, end]], blocks).length)) };
}
