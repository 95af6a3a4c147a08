/** @import { Grid, HitMap, Scene } from "./protocol.js" */

const STEPS_PER_DOUBLING = 8;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no ${id}. Reload it.`);
  return found;
}

/** @param {Record<string, string>} texts By element id. */
function write(texts) {
  for (const [id, text] of Object.entries(texts)) element(id, HTMLElement).textContent = text;
}

/** @type {(id: string, text: string) => void} */
function writeOrHide(id, text) {
  write({ [id]: text });
  element(id, HTMLElement).hidden = !text;
}

/** @param {number} value */
const count = (value) => value.toLocaleString("en");

/** @param {number} seconds */
const duration = (seconds) => `${(1000 * seconds).toFixed(seconds < 0.1 ? 1 : 0)} ms`;

/** @param {string} text Empty to clear the notice. */
export function notify(text) {
  writeOrHide("notice", text.charAt(0).toUpperCase() + text.slice(1));
}

/** @param {"show" | "mode"} name */
export function choice(name) {
  return /** @type {HTMLInputElement} */ (document.querySelector(`[name=${name}]:checked`)).value;
}

/**
 * Sets the slider up, on a logarithmic scale with the initial size at 0.
 * @param {Scene["sizes"]} sizes
 * @param {(size: number) => void} onSize
 */
export function watchSlider({ initial, min, max }, onSize) {
  const slider = element("size", HTMLInputElement);
  slider.min = String(Math.ceil(STEPS_PER_DOUBLING * Math.log2(min / initial)));
  slider.max = String(Math.floor(STEPS_PER_DOUBLING * Math.log2(max / initial)));
  slider.value = "0";
  slider.disabled = false;
  /** @param {number} size */
  const label = (size) => {
    write({ "size-value": String(size) });
    slider.ariaValueText = String(size);
  };
  label(initial);
  slider.addEventListener("input", () => {
    const step = slider.valueAsNumber;
    const rounded = Number((initial * 2 ** (step / STEPS_PER_DOUBLING)).toPrecision(3));
    const size = step === 0 ? initial : Math.min(Math.max(rounded, min), max);
    label(size);
    onSize(size);
  });
}

/** @param {Scene} scene */
export function describeScene({ name, device, points, finite_points }) {
  document.title = name ? `${name} · Voxcast` : "Voxcast";
  element("name", HTMLElement).title = name;
  write({
    name,
    "device-id": device.id,
    device: device.name,
    points: count(points),
    skipped: count(points - finite_points),
  });
}

/** @param {Grid} grid */
export function describeGrid({ voxels, seconds, level, final }) {
  write({ voxels: count(voxels), "voxelize-time": duration(seconds) });
  if (!final) return;
  const coarser = `So many voxels are drawn ${2 ** level} times coarser. The hit map stays exact.`;
  writeOrHide("coarser", level > 0 ? coarser : "");
  notify(voxels > 0 ? "" : "There is nothing to show: this cloud has no finite points.");
}

/** @param {HitMap} hitMap */
export function describeHitMap({ width, height, seconds }) {
  write({ rays: `${width} × ${height}`, "cast-time": duration(seconds) });
}
