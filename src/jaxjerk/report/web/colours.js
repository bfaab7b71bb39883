// The colours and line styles that the panels share. palette.py gives each colour its one meaning.

import { palette } from "./loading.js";

export const RECORDED = { color: palette.recorded, width: 3 };
export const FITTED = { color: palette.fitted, width: 1.2 };
export const { selected: SELECTED, error: ERROR, fault: FAULT, shade: SHADE, roles: ROLE_COLOURS } = palette;
export const FAINT = "#5b646e";
export const GRID = "#e3e6ea";

/** Faults share a colour, and each kind has a symbol of Plotly's. */
export const FAULT_SYMBOLS = {
  missing: "diamond",
  outlier: "x",
  "repeated frame": "triangle-down",
  frozen: "square",
  gap: "square-open",
  jump: "triangle-up",
  "repeated stamp": "diamond-open",
};

export function translucent(colour, opacity = 0.25) {
  return (
    colour +
    Math.round(255 * opacity)
      .toString(16)
      .padStart(2, "0")
  );
}
