import { diagonal } from "../view/box.js";
import { clamp } from "../view/vec.js";
import { fill, input, onClick, onNumber, reveal } from "./dom.js";
import { tell } from "./notices.js";
import { significant } from "./numbers.js";
import { LiveValue } from "./pace.js";
import { extent, shownLayers } from "./scene.js";

/** @import { Page } from "./scene.js" */

const STEPS_PER_DOUBLING = 8;
/** The grid limits the size only when stray points make the data at least this many times as wide as its bulk. */
const STRAY_FACTOR = 100;

/**
 * The slider is logarithmic, with the initial size at 0.
 * @param {Page} page
 */
export function setUpVoxelSize({ connection }) {
  const slider = input("size");
  const field = input("size-value");
  const size = new LiveValue({
    read: () => connection.scene?.size ?? 0,
    send: (value) => connection.request("voxelize", { size: value }),
    show,
  });

  function show() {
    const { scene } = connection;
    if (!scene) return;
    const { initial, min, max } = scene.sizes;
    const adjustable = initial > 0 && shownLayers(scene).some((layer) => layer.kind === "cloud");
    reveal("size-section", adjustable);
    slider.disabled = !adjustable;
    if (!adjustable) return;
    /** @param {number} value */
    const stepOf = (value) => STEPS_PER_DOUBLING * Math.log2(value / initial);
    slider.min = String(Math.ceil(stepOf(min)));
    slider.max = String(Math.floor(stepOf(max)));
    slider.value = String(Math.round(stepOf(size.value)));
    slider.ariaValueText = String(size.value);
    fill(field, size.value);
    const reach = diagonal(extent(scene));
    reveal("size-note", size.value < 2 * min && reach > STRAY_FACTOR * diagonal(scene.bounds));
  }

  /** @param {number} step */
  function slideTo(step) {
    if (!connection.scene || slider.disabled) return;
    const { initial, min, max } = connection.scene.sizes;
    size.value = step === 0 ? initial : clamp(significant(initial * 2 ** (step / STEPS_PER_DOUBLING), 3), min, max);
  }

  connection.on("scene", show);
  slider.addEventListener("input", () => slideTo(slider.valueAsNumber));
  onClick("finer", () => slideTo(slider.valueAsNumber - STEPS_PER_DOUBLING / 2));
  onClick("coarser", () => slideTo(slider.valueAsNumber + STEPS_PER_DOUBLING / 2));
  onNumber(field, (value) => {
    if (value > 0) size.value = value;
    else tell("A voxel size is a number above 0.");
    show();
  });
}
