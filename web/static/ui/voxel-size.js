import { diagonal } from "../view/box.js";
import { clamp } from "../view/vec.js";
import { fill, input, onClick, onNumber, reveal } from "./dom.js";
import { changedLayer, changesAll, chosenLayer, onLayerChosen } from "./layer-choice.js";
import { tell } from "./notices.js";
import { significant } from "./numbers.js";
import { LiveValue } from "./pace.js";
import { shownLayers } from "./scene.js";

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
  /** All layers together start from the first cloud's size. */
  const subject = () => {
    const { scene } = connection;
    const layer = chosenLayer(scene);
    if (scene && changesAll(scene)) return shownLayers(scene).some(({ kind }) => kind === "cloud") ? scene : undefined;
    return layer?.kind === "cloud" && layer.visible ? layer : undefined;
  };
  /** @type {number | undefined} The layer that the control was last moved for. */
  let target;
  const size = new LiveValue({
    read: () => subject()?.size ?? 0,
    send: (value) => connection.request("voxelize", { size: value, layer: target }),
    show,
  });

  function show() {
    const sized = subject();
    reveal("size-section", Boolean(sized));
    slider.disabled = !sized;
    if (!sized) return;
    const { initial, min, max } = sized.sizes;
    /** @param {number} value */
    const stepOf = (value) => STEPS_PER_DOUBLING * Math.log2(value / initial);
    slider.min = String(Math.ceil(stepOf(min)));
    slider.max = String(Math.floor(stepOf(max)));
    slider.value = String(Math.round(stepOf(size.value)));
    slider.ariaValueText = String(size.value);
    fill(field, size.value);
    const hasStrays = "bulk" in sized && diagonal(sized.bounds) > STRAY_FACTOR * diagonal(sized.bulk);
    reveal("size-note", hasStrays && size.value < 2 * min);
  }

  /** @param {number} value */
  function change(value) {
    target = changedLayer(connection.scene);
    size.value = value;
  }

  /** @param {number} step */
  function slideTo(step) {
    const sized = subject();
    if (!sized) return;
    const { initial, min, max } = sized.sizes;
    change(step === 0 ? initial : clamp(significant(initial * 2 ** (step / STEPS_PER_DOUBLING), 3), min, max));
  }

  connection.on("scene", show);
  onLayerChosen(show);
  slider.addEventListener("input", () => slideTo(slider.valueAsNumber));
  onClick("finer", () => slideTo(slider.valueAsNumber - STEPS_PER_DOUBLING / 2));
  onClick("coarser", () => slideTo(slider.valueAsNumber + STEPS_PER_DOUBLING / 2));
  onNumber(field, (value) => {
    if (value > 0) change(value);
    else tell("A voxel size is a number above 0.");
    show();
  });
}
