// The table of a track's submovements.

import { ROLE_COLOURS } from "./colours.js";
import { saveCsv, trackColumns } from "./csv.js";
import { byId, element } from "./dom.js";
import { fileName } from "./download.js";
import { onKey } from "./keys.js";
import { goToSubmovement } from "./navigation.js";
import { decimalsFor } from "./numbers.js";
import { within } from "./samples.js";
import { leaveRow } from "./sight.js";
import { sorted } from "./sorting.js";
import { state, watchTrack } from "./state.js";
import { Table } from "./table.js";

const PAGE_SIZE = 15;
const SIZES = ["amplitude", "peak_speed", "angle", "peak_angular_speed"];
const LEADING = ["movement", "role", "onset", "duration", "probability", ...SIZES];
const SURENESS = ["probability", "expected_count"]; // A result from before jaxjerk 0.3 has neither.
const WORDS = { True: "yes", False: "no" };

let sort = null;

const NUMBER_COLUMN = {
  name: "number",
  heading: "#",
  value: ({ index }) => index,
  cell: ({ index, role, ambiguous }) => [
    `${index + 1} `,
    element("span", { style: `color: ${ROLE_COLOURS[role]}` }, ambiguous ? "○" : "●"),
  ],
};

/** A value is as precise as its standard error, if it has one. */
function numberCell(value, error, decimals) {
  if (Number.isNaN(value)) return [];
  const usual = decimals ?? decimalsFor(value, 4);
  if (error === undefined || Number.isNaN(error)) return [value.toFixed(usual)];
  const shown = error > 0 && error < Infinity ? Math.max(decimalsFor(error, 2), decimals ?? 0) : usual;
  return [value.toFixed(shown), element("span", { className: "note" }, ` ± ${error.toFixed(shown)}`)];
}

function columnOf({ name, unit, scale, origin, decimals, values }, table) {
  const heading = name.replaceAll("_", " ");
  if (Array.isArray(values)) {
    const word = ({ index }) => WORDS[values[index]] ?? values[index];
    return { name, heading, text: true, value: word, cell: (row) => [word(row)] };
  }
  const errors = table.find((other) => other.name === `${name}_se`)?.values;
  const value = ({ index }) => scale * (values[index] - origin);
  return {
    name,
    heading,
    unit,
    value,
    cell: (row) => numberCell(value(row), errors && scale * errors[row.index], decimals),
  };
}

const borders = ({ cut }) => cut.join(" and ");
const CUT_COLUMN = { name: "cut", heading: "cut at", text: true, value: borders, cell: (row) => [borders(row)] };

function columnsOf({ table, segments, submovements }) {
  const rank = ({ name }) => (LEADING.includes(name) ? LEADING.indexOf(name) : LEADING.length);
  const isKnown = submovements.some(({ shade }) => shade.name);
  const idle = [...(segments.length > 1 ? [] : ["segment"]), ...(isKnown ? [] : SURENESS)];
  const shown = table.filter(({ name }) => !name.endsWith("_se") && !idle.includes(name));
  const columns = shown.sort((a, b) => rank(a) - rank(b)).map((column) => columnOf(column, table));
  if (submovements.some(borders)) columns.splice(LEADING.indexOf("probability"), 0, CUT_COLUMN);
  return [NUMBER_COLUMN, ...columns];
}

const isLimitedToView = () => byId("only-view").checked || state.printing;

function listed() {
  const { track, view } = state;
  return sorted(isLimitedToView() ? within(track.submovements, view) : track.submovements, columnsOf(track), sort);
}

function save() {
  const { entry, table } = state.track;
  const own = table.map(({ name, values }) => [name, ({ index }) => values[index]]);
  const columns = [...trackColumns([...entry.labels.keys()], () => entry), ...own, ["unit", () => entry.unit]];
  saveCsv(fileName(entry.title, "submovements.csv"), columns, listed());
}

function noteOn(rows) {
  const [start, end] = state.view.map((time) => time.toFixed(3));
  const scope = isLimitedToView() ? `from ${start} s to ${end} s` : "in the whole track";
  if (!rows.length) return `There are none ${scope}.`;
  return `${rows.length} ${scope}, ± one standard error. ○ marks an ambiguous one, which the data do not pin down.`;
}

export function startSubmovementTable() {
  const draw = (revealIn) => {
    const rows = listed();
    table.show({ columns: columnsOf(state.track), rows, sort, marked: state.selected, reveal: revealIn(rows) });
    byId("submovements-note").textContent = noteOn(rows);
  };
  const selectedOrFirst = (rows) => Math.max(rows.indexOf(state.selected), 0);
  const onSort = (chosen) => {
    sort = chosen;
    draw(() => 0);
  };
  const onChoose = (submovement, event) => {
    goToSubmovement(submovement);
    leaveRow(event);
  };
  const table = new Table(byId("submovements"), { label: "Submovements", pageSize: PAGE_SIZE, onSort, onChoose });
  onKey("t", () => state.track && table.focus());
  byId("only-view").onchange = () => draw(selectedOrFirst);
  byId("submovements-csv").onclick = save;
  watchTrack(["selected", "view", "printing"], (changes) => {
    if ("track" in changes || changes.selected || (changes.view && isLimitedToView())) draw(selectedOrFirst);
    else if (!changes.view) draw(() => -1);
  });
}
