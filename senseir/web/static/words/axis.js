// Laying years, months, days or other whole numbers along an evenly spaced axis.

import { period } from "../shared/format.js";

const MOST_COLUMNS = 62;
const DAY = 864e5;

// How a kind of value becomes a whole number and back, and how many of them may share a column.
const SCALES = [
  {
    pattern: /^-?\d{1,15}$/, position: Number, label: String,
    widths: Array.from({ length: 16 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat(),
  },
  {
    pattern: /^\d{4}-(0[1-9]|1[0-2])$/, position: (text) => text.slice(0, 4) * 12 + (text.slice(5) - 1),
    label: (at) => period(`${String(Math.floor(at / 12)).padStart(4, "0")}-${String((at % 12) + 1).padStart(2, "0")}`),
    widths: [1, 3, 6, 12, 24, 60, 120, 600, 2400],
  },
  {
    pattern: /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$/, position: (text) => Date.parse(text) / DAY,
    label: (at) => period(new Date(at * DAY).toISOString().slice(0, 10)),
    widths: [1, 7, 14, 28, 91, 365, 3650, 73000],
  },
];

const divisor = (a, b) => (b ? divisor(b, a % b) : a);

/** Return a column {start, label, rows} for every period from the first row's to the last's, or null if the values are no series. */
export function columnsOf(rows) {
  const scale = SCALES.find(({ pattern }) => rows.every(({ value }) => pattern.test(value)));
  if (!scale || rows.length < 2) return null;
  const positions = rows.map(({ value }) => scale.position(String(value)));
  const [low, high] = [Math.min(...positions), Math.max(...positions)];
  const common = Math.abs(positions.reduce(divisor));
  const grain = scale === SCALES[0] && common % 10 === 0 ? 10 : 1; // decades have no years between them
  const width = scale.widths.find((own) => own >= grain && (high - low) / own < MOST_COLUMNS);
  const first = Math.floor(low / width) * width;
  const columns = Array.from({ length: Math.floor((high - first) / width) + 1 }, (_, place) => {
    const [start, end] = [first + place * width, first + (place + 1) * width - grain].map(scale.label);
    return { start, label: start === end ? start : `${start} to ${end}`, rows: [] };
  });
  rows.forEach((row, place) => columns[Math.floor((positions[place] - first) / width)].rows.push(row));
  return columns;
}
