// The speed plot, and the controls that move the view.

import { bellSpeed, peakOf } from "./bells.js";
import { Chart } from "./chart.js";
import { byId, pointerIn } from "./dom.js";
import { select, showTime, showView } from "./navigation.js";
import { around, cheapest } from "./numbers.js";
import { drawable, within } from "./samples.js";
import { MARGIN, speedFigure } from "./speed-figure.js";
import { state, watchTrack } from "./state.js";
import { lengthOf } from "./views.js";

const REACH = 7; // pixels within which a click hits a bell's peak
const DOUBLE_TAP = 300; // milliseconds
const PAGE = 0.8; // the share of the view by which the arrows move it

/** Return the time at a pixel of a chart that shows a view between the speed plot's margins. */
export const timeAt = (x, width, view) => view[0] + (lengthOf(view) * (x - MARGIN.l)) / (width - MARGIN.l - MARGIN.r);

/** Return the submovement whose peak is at the pointer, or else the lowest whose bell covers it. */
function submovementAt(chart, time, y) {
  const { track, view } = state;
  const panel = chart.drawn.panels.find(
    ({ channel, bottom, height }) => channel && y <= bottom && y >= bottom - height,
  );
  if (!panel) return undefined;
  const isShown = ({ role, ambiguous, shade }) =>
    chart.isShown({ name: role, kinds: [ambiguous && "ambiguous", shade.name] });
  const shown = drawable(track.submovements, view).filter(isShown);
  const pixelsAbove = (speed) => y - panel.bottom + (speed / panel.top) * panel.height;
  const pixelsASecond = (chart.drawn.layout.width - MARGIN.l - MARGIN.r) / lengthOf(view);
  const nearPeak = cheapest(shown, (own) => {
    const [peakTime, speed] = peakOf(track, panel.channel, own);
    const distance = Math.hypot((peakTime - time) * pixelsASecond, pixelsAbove(speed));
    return distance <= REACH ? distance : NaN;
  });
  const covering = cheapest(within(shown, [time, time]), (own) => {
    const above = pixelsAbove(bellSpeed(track, panel.channel, own, time));
    return above >= 0 ? above : NaN;
  });
  return nearPeak ?? covering;
}

function clicked(chart, event) {
  const [x, y] = pointerIn(byId("speed"), event);
  const time = timeAt(x, chart.drawn.layout.width, state.view);
  const submovement = submovementAt(chart, time, y);
  if (submovement) select(submovement, time);
  else showTime(time);
}

/** A browser counts the clicks of a mouse, but not the taps of a finger. */
const isDoubleTap = (first, second) =>
  first && second.timeStamp - first.timeStamp < DOUBLE_TAP && Math.abs(second.clientX - first.clientX) <= REACH;

/** The chart holds only what its view needs, so a zoom in it becomes a new view. */
function followPlotly(chart) {
  byId("speed").on("plotly_relayout", (change) => {
    if ("xaxis.range[0]" in change) showView([change["xaxis.range[0]"], change["xaxis.range[1]"]]);
  });
  let presses = []; // the last two, each with what the page showed then
  const pressed = ({ timeStamp, clientX }) => {
    presses = [presses.at(-1), { timeStamp, clientX, selected: state.selected, time: state.time }];
  };
  byId("speed").addEventListener("pointerdown", pressed, { capture: true });
  // Plotly sends a click of its own when a press was no drag. The browser's click would also end a drag.
  byId("speed").onclick = (event) => {
    if (event.isTrusted) return;
    if (event.detail < 2 && !isDoubleTap(...presses)) return clicked(chart, event);
    const { selected, time } = presses[0] ?? state; // The first click may have selected a bell.
    showView(state.track.whole, { selected, time, newStep: selected === state.selected });
  };
}

/** The cursor is an overlay, since redrawing the chart for every frame would be slow. */
function drawCursor() {
  const share = (state.time - state.view[0]) / lengthOf(state.view);
  Object.assign(byId("cursor").style, {
    left: `calc(${MARGIN.l}px + ${share} * (100% - ${MARGIN.l + MARGIN.r}px))`,
    top: `${MARGIN.t}px`,
    bottom: `${MARGIN.b}px`,
  });
}

function note() {
  const { track, view } = state;
  const count = within(track.submovements, view).length;
  return count > drawable(track.submovements, view).length
    ? `${count} submovements are in the view: zoom in to see each.`
    : "Click a bell to select it. Drag to zoom, and double-click for the whole.";
}

export function startSpeed() {
  const chart = new Chart("speed", { figure: (form) => speedFigure(state, form) });
  const moves = {
    earlier: ({ view }) => view.map((time) => time - PAGE * lengthOf(view)),
    later: ({ view }) => view.map((time) => time + PAGE * lengthOf(view)),
    closer: ({ view, time }) => around(time > view[0] ? time : (view[0] + view[1]) / 2, lengthOf(view) / 2),
    wider: ({ view }) => around((view[0] + view[1]) / 2, 2 * lengthOf(view)),
    whole: ({ track }) => track.whole,
  };
  for (const [id, moved] of Object.entries(moves)) byId(id).onclick = () => showView(moved(state));
  watchTrack(["view", "selected", "width"], () => {
    const isFirst = !chart.drawn;
    chart.draw();
    if (isFirst) followPlotly(chart);
    byId("speed-note").textContent = note();
  });
  watchTrack(["view", "time"], drawCursor);
}
