// The submovements in the speed plot.

import { FITTED, ROLE_COLOURS, SELECTED, SHADE, translucent } from "./colours.js";
import { shades } from "./loading.js";
import { clamp, indices } from "./numbers.js";
import { drawable } from "./samples.js";
import { describeSubmovement } from "./selection.js";
import { dots, joined, line, through } from "./traces.js";

const BEYOND_VIEW = 0.02; // the share of the view by which an outline passes its ends, so that it shows no edge there
const ROUNDING = 1e-4; // seconds, to which the address rounds a view
export const CUT = { color: FITTED.color, symbol: "line-ns", size: 9, line: { color: FITTED.color, width: 2 } };
export const CUT_KEYS = { name: "cut at a border", legendrank: 2 };

/** Return a submovement's speed in a channel at a time. */
export function bellSpeed({ bell }, channel, { index, onset, duration }, time) {
  const place = clamp((time - onset) / duration, 0, 1) * (bell.length - 1);
  const before = Math.min(Math.floor(place), bell.length - 2);
  return ((bell[before] + (place - before) * (bell[before + 1] - bell[before])) * channel.sizes[index]) / duration;
}

/** The outline covers only the part that lies within the submovement's segment and about the view. */
function outline(track, channel, submovement, [from, to]) {
  const margin = BEYOND_VIEW * (to - from);
  const [start, end] = [submovement.start, submovement.end].map((time) => clamp(time, from - margin, to + margin));
  const times = indices(track.bell.length).map((i) => start + ((end - start) * i) / (track.bell.length - 1));
  return [[start, 0], ...times.map((time) => [time, bellSpeed(track, channel, submovement, time)]), [end, 0]];
}

export function peakOf(track, channel, submovement) {
  const { onset, duration, start, end } = submovement;
  const time = clamp(onset + track.peak[0] * duration, start, end);
  return [time, bellSpeed(track, channel, submovement, time)];
}

/** Return the submovements by role and ambiguity, each group with the fields that tie its traces to the legend. */
export function roleGroups(submovements) {
  return [false, true].flatMap((ambiguous) =>
    Object.entries(ROLE_COLOURS).map(([role, color], rank) => ({
      members: submovements.filter((own) => own.role === role && own.ambiguous === ambiguous),
      color,
      ambiguous,
      keys: { name: role, kinds: ambiguous ? "ambiguous" : "", legendrank: 1 + rank / 10 },
    })),
  );
}

/** Return a trace that draws nothing, and gives the legend an entry for the ambiguous submovements of every role. */
export function ambiguousKey(submovements) {
  const points = submovements.some(({ ambiguous }) => ambiguous) ? [[null, null]] : [];
  return dots({ color: FITTED.color, symbol: "circle-open" }, { name: "ambiguous", legendrank: 2, ...through(points) });
}

/** Split a group by probability. Each part is also switched by its shade's entry in the legend. */
function byShade({ members, keys, ...rest }) {
  return shades.map((shade) => ({
    ...rest,
    shade,
    members: members.filter((own) => own.shade === shade),
    keys: { ...keys, kinds: [keys.kinds, shade.name] },
  }));
}

/** Return traces that draw nothing, and give the legend an entry for each shade that is in use. */
function shadeKeys(submovements) {
  return shades
    .filter((shade) => shade.name && submovements.some((own) => own.shade === shade))
    .map(({ name, opacity }) =>
      line(
        { color: SHADE, width: 1 },
        { name, legendrank: 1.9, ...through([[null, null]]), fillcolor: translucent(SHADE, opacity) },
      ),
    );
}

/** Return a heavy edge on each bell where its segment cuts it off. */
function cutEdges(track, channel, submovements, [from, to]) {
  const edges = submovements.flatMap((own) =>
    own.cut
      .map((border) => own[border])
      .filter((time) => time >= from - ROUNDING && time <= to + ROUNDING)
      .map((time) => [0, bellSpeed(track, channel, own, time)].map((speed) => [clamp(time, from, to), speed])),
  );
  return dots(CUT, { ...CUT_KEYS, ...joined(edges), mode: "lines+markers", line: CUT.line, cliponaxis: false });
}

export function bellTraces(track, channel, view) {
  const submovements = drawable(track.submovements, view);
  const peaksInView = (own) => {
    const [time] = peakOf(track, channel, own);
    return time >= view[0] && time <= view[1];
  };
  const groups = roleGroups(submovements).flatMap(byShade);
  const traces = groups.flatMap(({ members, color, ambiguous, shade, keys }) => [
    line(
      { color, width: 1, dash: ambiguous ? "dot" : "solid" },
      {
        ...keys,
        ...joined(members.map((own) => outline(track, channel, own, view))),
        fill: "toself",
        fillcolor: translucent(color, shade.opacity),
      },
    ),
    dots(
      { color, size: 6, symbol: ambiguous ? "circle-open" : "circle" },
      {
        ...keys,
        ...through(members.filter(peaksInView).map((own) => peakOf(track, channel, own))),
        text: members.filter(peaksInView).map(describeSubmovement),
        hoverinfo: "text",
      },
    ),
  ]);
  const keys = [...shadeKeys(submovements), ambiguousKey(submovements)];
  return [...traces, ...keys, cutEdges(track, channel, submovements, view)];
}

export function selectedBell(track, channel, selected, view) {
  const shape = through(selected ? outline(track, channel, selected, view) : []);
  return line(
    { color: SELECTED, width: 3 },
    { name: "selected", legendrank: 3, ...shape, fill: "toself", fillcolor: translucent(SELECTED, 0.4) },
  );
}
