// The error that lower counts of submovements would leave in one segment, and the probability of each count.

import { Chart } from "./chart.js";
import { ERROR, FITTED } from "./colours.js";
import { byId, element } from "./dom.js";
import { largest, smallest } from "./numbers.js";
import { state, watchTrack } from "./state.js";
import { axis, dots, line, panelSuffix } from "./traces.js";

const HEIGHT = 320;
const TALLEST_SAVED = 210;
const SAVED_ASPECT = 0.5; // of the height to the width, for each channel
const SOME_FITTED = "Each dot is a fit that the search made. A count that it did not fit has none.";
const NONE_FITTED = "No other count was fitted to the whole segment. To see what one leaves, fit with --count.";

const segmentAt = ({ track, time }) => track.segments.findLast(({ start }) => start <= time) ?? track.segments[0];

function countTraces(counts, errors, chosen, tolerance) {
  const ring = { color: FITTED.color, size: 13, symbol: "circle-open", line: { width: 2 } };
  const limit = { name: "tolerance", x: [counts[0], counts.at(-1)], y: [tolerance, tolerance] };
  return [
    dots({ color: ERROR, size: 7 }, { name: "error", x: counts, y: errors, hoverinfo: "x+y" }),
    dots(ring, { name: "chosen", x: [counts[chosen]], y: [errors[chosen]] }),
    ...(tolerance ? [line({ ...FITTED, dash: "dash" }, limit)] : []),
  ];
}

/** Errors that differ widely get a logarithmic axis, with ticks at 1, 2 and 5 or at the decades. */
function errorScale(errors) {
  const ratio = largest(errors) / smallest(errors);
  if (!Number.isFinite(ratio) || ratio < 5) return { rangemode: "tozero" };
  return { type: "log", dtick: ratio < 200 ? "D2" : 1, tickformat: "~r" };
}

function countsFigure(track, segment, { width, saved }) {
  const counts = Array.from(segment.counts);
  const ticks = { tickformat: "d", range: [-0.5, segment.count + 0.5], dtick: Math.ceil((segment.count + 1) / 12) };
  const layout = {
    width,
    height: saved ? Math.min(Math.round(SAVED_ASPECT * width), TALLEST_SAVED) * track.channels.length : HEIGHT,
    margin: { l: 68, r: 10, t: 6, b: 38, autoexpand: false },
    grid: { rows: track.channels.length, columns: 1, ygap: 0.12 },
    hovermode: "x",
    xaxis: axis("submovements", { ...ticks, fixedrange: true }),
  };
  const traces = track.channels.flatMap((channel, i) => {
    const errors = Array.from(segment.errors[i]);
    const label = `RMS ${channel.errorLabel.replace("\n", " ")}`;
    layout[`yaxis${panelSuffix(i)}`] = axis(label, { ...errorScale(errors), fixedrange: true });
    const own = countTraces(counts, errors, counts.indexOf(segment.count), track.tolerances[i]);
    return own.map((trace) => ({ ...trace, yaxis: `y${panelSuffix(i)}` }));
  });
  return { traces, layout };
}

function showTrueCounts() {
  const rows = state.track.trueCounts.map(([count, probability]) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, count),
      element("td", {}, element("meter", { value: probability, ariaHidden: true })),
      element("td", {}, probability.toFixed(2)),
    ),
  );
  byId("true-counts").hidden = !rows.length;
  byId("true-counts").tBodies[0].replaceChildren(...rows);
}

export function startCounts() {
  watchTrack([], showTrueCounts);
  let segment;
  const chart = new Chart("counts", { figure: (form) => countsFigure(state.track, segment, form) });
  watchTrack(["time", "width"], (changes) => {
    if (segment === segmentAt(state) && !("width" in changes)) return;
    segment = segmentAt(state);
    const hasOthers = segment.counts.length > 1;
    for (const id of ["counts", "counts-legend", "counts-saving"]) byId(id).hidden = !hasOthers;
    if (hasOthers) chart.draw();
    const { segments } = state.track;
    const place = segments.length > 1 ? `In segment ${segments.indexOf(segment)}, where the replay is. ` : "";
    byId("counts-note").textContent = place + (hasOthers ? SOME_FITTED : NONE_FITTED);
  });
}
