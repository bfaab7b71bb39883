// A Plotly chart with a legend that the keyboard can reach and that wraps, and buttons that save it.

import { byId, element } from "./dom.js";
import { offerPicture } from "./pictures.js";
import { state } from "./state.js";
import { swatchOf } from "./swatches.js";
import { FONT, PRINT_FONT } from "./traces.js";

const CONFIG = {
  displayModeBar: false,
  showTips: false,
  scrollZoom: false,
  doubleClick: false,
  showAxisDragHandles: false,
};

export function plot(id, { traces, layout }, config) {
  byId(id).style.height = `${layout.height}px`;
  Plotly.react(id, traces, { font: FONT, showlegend: false, ...layout }, { ...CONFIG, ...config });
}

/** Return the first trace of each name that has points, in the legend's order. */
function keysOf(traces) {
  const named = traces.filter(({ name, x }) => name && x.length);
  return named
    .filter(({ name }, i) => named.findIndex((other) => other.name === name) === i)
    .sort((a, b) => (a.legendrank ?? 0) - (b.legendrank ?? 0));
}

/**
 * A trace is drawn unless its name, or one of its further `kinds`, is hidden. Plotly's own `meta` cannot hold those,
 * since it would make templates of the axes' titles, which hold users' text.
 */
export class Chart {
  #hidden = new Set();
  #id;
  #options;

  /**
   * `figure({ width, isShown, saved })` returns { traces, layout }. Its traces include the hidden ones, for
   * the legend, but it gives those no room. If its x is time, it also returns `againstTime`.
   */
  constructor(id, options) {
    this.#id = id;
    this.#options = options;
    offerPicture(id, (settings) => this.#picture(settings));
  }

  isShown = ({ name, kinds }) => ![name, kinds].flat().some((key) => this.#hidden.has(key));

  draw() {
    this.drawn = this.#options.figure({ width: byId(this.#id).clientWidth, isShown: this.isShown });
    plot(this.#id, { ...this.drawn, traces: this.#visible(this.drawn) }, this.#options.config);
    const legend = byId(`${this.#id}-legend`);
    const focused = legend.contains(document.activeElement) && document.activeElement.name;
    legend.replaceChildren(...keysOf(this.drawn.traces).map((trace) => this.#key(trace)));
    [...legend.children].find(({ name }) => name === focused)?.focus();
  }

  /** Plotly drops an axis that has no trace, so each keeps an empty one. */
  #visible({ traces, layout }) {
    const axes = Object.keys(layout).filter((key) => key.startsWith("yaxis"));
    const blanks = axes.map((key) => ({ x: [null], y: [null], yaxis: key.replace("axis", "") }));
    return [...traces.filter((trace) => trace.x.length && this.isShown(trace)), ...blanks];
  }

  #key(trace) {
    const { name } = trace;
    const onclick = () => {
      if (!this.#hidden.delete(name)) this.#hidden.add(name);
      this.draw();
    };
    return element("button", { name, onclick, ariaPressed: !this.#hidden.has(name) }, swatchOf(trace), name);
  }

  async #picture({ width, fromStart }) {
    const figure = this.#options.figure({ width, isShown: this.isShown, saved: true });
    const [data, layout] = [this.#visible(figure), { ...figure.layout, font: PRINT_FONT, showlegend: false }];
    if (fromStart && figure.againstTime) countFromStart(data, layout);
    const url = await Plotly.toImage({ data, layout }, { format: "svg", width, height: layout.height });
    const text = decodeURIComponent(url.slice(url.indexOf(",") + 1));
    return { drawing: new DOMParser().parseFromString(text, "image/svg+xml").documentElement, keys: keysOf(data) };
  }
}

function countFromStart(traces, layout) {
  const since = (time) => (time === null ? time : time - state.track.whole[0]);
  for (const trace of traces) trace.x = trace.x.map(since);
  const title = { ...layout.xaxis.title, text: "time from the start (s)" };
  layout.xaxis = { ...layout.xaxis, range: layout.xaxis.range.map(since), title };
}
