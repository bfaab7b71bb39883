// Reading the data that page.py put in the page.

import { byId } from "./dom.js";
import { clamp, indices } from "./numbers.js";

const TIME_STEP = 1e-6; // seconds to which the times of samples and segments are rounded

/** The colours, what each doubt means, and the fills of bells by their probability. The last is for none. */
export const { palette, doubtMeanings, shades } = JSON.parse(byId("vocabulary").textContent);

/** Each track's entry in the overview, as overview.py describes it. */
export const entries = JSON.parse(byId("entries").textContent).map((entry, number) => ({
  ...entry,
  number,
  labels: new Map(entry.labels),
}));

/** From the name of each label to its column in a CSV file, which differs if a measure has the same name. */
export const labelColumns = new Map(
  entries.flatMap((entry) => [...entry.labels.keys()].map((name, i) => [name, entry.labelColumns[i]])),
);

const pageIsRead = new Promise((resolve) => {
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", resolve);
  else resolve();
});

/** Return the Float64Array that `packed` in packing.py made the text from. */
async function unpack(text) {
  const binary = atob(text);
  const deflated = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) deflated[i] = binary.charCodeAt(i);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const bytes = new Uint8Array(planes.length);
  const count = planes.length / 8;
  for (let plane = 0; plane < 8; plane++) {
    for (let i = 0; i < count; i++) bytes[8 * i + plane] = planes[plane * count + i];
  }
  return new Float64Array(bytes.buffer);
}

/** A submovement's `start` and `end` are those of the part that lies within its segment. `cut` names those that moved. */
function submovementsOf({ table, segments, origin }) {
  const columns = Object.fromEntries(table.map(({ name, values }) => [name, values]));
  return indices(columns.onset.length).map((index) => {
    const [onset, duration] = [columns.onset[index] - origin, columns.duration[index]];
    const segment = segments[columns.segment[index]];
    const [start, end] = [onset, onset + duration].map((time) => clamp(time, segment.start, segment.end));
    const cut = [start > onset + TIME_STEP && "start", end < onset + duration - TIME_STEP && "end"].filter(Boolean);
    const [role, movement, ambiguous] = [columns.role[index], columns.movement[index], columns.ambiguous[index]];
    const probability = columns.probability[index];
    const shade = shades.find(({ least }) => probability >= least) ?? shades.at(-1);
    const sureness = { ambiguous: ambiguous === "True", probability, shade };
    return { index, onset, duration, start, end, cut, role, movement, ...sureness };
  });
}

function movementsOf(submovements) {
  const movements = new Map();
  for (const { movement: number, start, end } of submovements) {
    const known = movements.get(number) ?? { start, end };
    movements.set(number, { number, start: Math.min(known.start, start), end: Math.max(known.end, end) });
  }
  return [...movements.values()];
}

function faultsOf({ kinds, kind, start, end, samples }) {
  return indices(kind.length).map((i) => ({ kind: kinds[kind[i]], start: start[i], end: end[i], samples: samples[i] }));
}

/** Return an entry's track as track.py describes it, with its arrays unpacked. */
export async function loadTrack(entry) {
  await pageIsRead;
  const pending = [];
  const block = document.querySelectorAll("script.track")[entry.number];
  const track = JSON.parse(block.textContent, function (key, value) {
    if (value?.packed) pending.push(unpack(value.packed).then((array) => Object.assign(this, { [key]: array })));
    return value;
  });
  await Promise.all(pending);
  const submovements = submovementsOf(track);
  return { ...track, entry, submovements, movements: movementsOf(submovements), faults: faultsOf(track.faults) };
}
