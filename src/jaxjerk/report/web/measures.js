// The overview's measures of a track. Each `name` is a key of the measures in overview.py.

export const QUALITY = [
  {
    name: "variance_explained",
    heading: "velocity explained",
    unit: "%",
    scale: 100,
    decimals: 1,
    meaning: "The share of the velocity's variance that the fit explains. Noise lowers it too, so compare like tracks.",
  },
  {
    name: "rms",
    heading: "RMS error",
    unitOf: (entry) => entry.errorUnit,
    meaning: "The root mean square distance between the kept samples and the fit.",
  },
  {
    name: "rotation_rms",
    heading: "rotation error",
    unit: "°",
    scale: 180 / Math.PI,
    meaning: "The root mean square angle between the kept samples and the fit.",
  },
  {
    name: "left_out",
    heading: "left out",
    unit: "%",
    scale: 100,
    decimals: 1,
    meaning: "The share of the samples that are missing, or that were dropped as tracking faults.",
  },
  {
    name: "travel",
    decimals: 2,
    meaning: "The submovements' summed sizes over the fitted path's length. Far above 1, they cancel each other.",
  },
];

export const COUNTS = [
  { name: "seconds", heading: "length", unit: "s", decimals: 2 },
  { name: "submovements", decimals: 0 },
  { name: "movements", decimals: 0 },
  { name: "corrections", decimals: 0 },
  { name: "ambiguous", decimals: 0, meaning: "The number of submovements that the data do not pin down." },
  {
    name: "mean_probability",
    heading: "mean probability",
    decimals: 2,
    meaning: "The mean probability that a submovement is really there, at about its time and with about its vector.",
  },
  { name: "segments", decimals: 0, meaning: "The number of unbroken parts. Jumps and long gaps split a track." },
];
