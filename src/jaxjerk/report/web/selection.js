// The controls that name the selected submovement and step to its neighbours.

import { byId } from "./dom.js";
import { onKey } from "./keys.js";
import { goToSubmovement, select } from "./navigation.js";
import { state, watchTrack } from "./state.js";

export function describeSubmovement({ index, role, movement, probability, ambiguous, cut }) {
  const remarks = [
    !Number.isNaN(probability) && `probability ${probability.toFixed(2)}`,
    ambiguous && "ambiguous",
    cut.length && `cut at its segment's ${cut.join(" and ")}`,
  ];
  return [`#${index + 1}: ${role} in movement ${movement}`, ...remarks.filter(Boolean)].join(", ");
}

/** Without a selection, the neighbours are those of the replay's time. */
function neighbour(step) {
  const { track, selected, time } = state;
  if (selected) return track.submovements[selected.index + step];
  const { submovements } = track;
  return step > 0
    ? submovements.find(({ start }) => start >= time)
    : submovements.findLast(({ start }) => start < time);
}

export function startSelection() {
  const steps = Object.entries({ "previous-submovement": -1, "next-submovement": 1 });
  for (const [id, step] of steps) byId(id).onclick = () => neighbour(step) && goToSubmovement(neighbour(step));
  byId("unselect").onclick = () => {
    select(null);
    byId("next-submovement").focus();
  };
  onKey("Escape", () => state.selected && select(null));
  watchTrack(["selected"], () => {
    const { selected } = state;
    byId("selection").textContent = selected ? describeSubmovement(selected) : "no submovement is selected";
    byId("selection").classList.toggle("chosen", Boolean(selected));
    byId("unselect").hidden = !selected;
  });
}
