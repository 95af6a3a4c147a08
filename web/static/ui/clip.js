import { center, corners, diagonal, overlap } from "../view/box.js";
import { choose, chosen, element, fill, input, onChoice, onNumber, reveal } from "./dom.js";
import { tell } from "./notices.js";
import { decimalsFor, rounded, significant } from "./numbers.js";
import { addGroup, addHandle, dragAlong, lines, place } from "./overlay.js";
import { LiveValue } from "./pace.js";
import { AXES, AXIS_NAMES, extent, mainAxis, shownLayers, vector } from "./scene.js";

/** @import { Box, Scene, Vec3 } from "../protocol.js" */
/** @import { Axis, Page } from "./scene.js" */
/** @import { Tool } from "./tools.js" */

/** @typedef {{side: "min" | "max", axis: Axis}} Face */

/** @type {Face[]} */
const FACES = AXES.flatMap((axis) => [
  { side: "min", axis },
  { side: "max", axis },
]);

/** @type {(point: Vec3, axis: Axis, value: number) => Vec3} */
const withValue = (point, axis, value) => vector((other) => (other === axis ? value : point[other]));

/** @type {(box: Box, face: Face) => Vec3} */
const centreOf = (box, { side, axis }) => withValue(center(box), axis, box[side][axis]);

/** @type {(box: Box) => [Vec3, Vec3][]} */
const edgesOf = (box) =>
  corners(box).flatMap((corner) =>
    AXES.filter((axis) => corner[axis] === box.min[axis]).map(
      (axis) => /** @type {[Vec3, Vec3]} */ ([corner, withValue(corner, axis, box.max[axis])]),
    ),
  );

/**
 * Rounds a limit to what a drag can tell apart.
 * @type {(scene: Scene, value: number) => number}
 */
const tidy = (scene, value) => rounded(value, decimalsFor(diagonal(scene.bounds) / 5000));

/**
 * A box around all that is shown, with room for the outermost voxels.
 * @type {(scene: Scene) => Box}
 */
function everything(scene) {
  const { min, max } = extent(scene);
  const margin = Math.max(diagonal(scene.bounds) / 200, ...shownLayers(scene).map((layer) => layer.size ?? 0));
  return {
    min: vector((axis) => tidy(scene, min[axis] - margin)),
    max: vector((axis) => tidy(scene, max[axis] + margin)),
  };
}

/**
 * The middle of the data, at its full height, so that the box shows at once what it does.
 * @type {(scene: Scene) => Box}
 */
function firstBox(scene) {
  const { min, max } = scene.bounds;
  const margin = Math.max(diagonal(scene.bounds) / 200, scene.size);
  /** @type {(axis: Axis) => number} */
  const inset = (axis) => (axis === mainAxis(scene.up) ? 0 : (max[axis] - min[axis]) / 5) - margin;
  return {
    min: vector((axis) => tidy(scene, min[axis] + inset(axis))),
    max: vector((axis) => tidy(scene, max[axis] - inset(axis))),
  };
}

/**
 * The axes along which a box cuts into the data.
 * @type {(scene: Scene, box: Box) => Axis[]}
 */
function cutAxes(scene, box) {
  const { min, max } = extent(scene);
  return AXES.filter((axis) => box.min[axis] > min[axis] || box.max[axis] < max[axis]);
}

/**
 * A slice is a box that is thin along one axis.
 * @type {(page: Page) => Tool}
 */
export function clipTool({ connection, viewport }) {
  const [at, slider, thickness] = [input("slice-at"), input("slice-slider"), input("slice-thickness")];
  const sliceAxis = () => /** @type {Axis} */ (Number(chosen("slice-axis")));
  /** @param {Face} face */
  const fieldOf = ({ side, axis }) => input(`clip-${side}-${axis}`);
  let slicing = false;
  let active = false;
  /** @type {Map<Axis | "box", Box>} The last box, and the last slice across each axis. */
  const earlier = new Map();
  const shape = () => (slicing ? sliceAxis() : "box");

  const clip = new LiveValue({
    read: () => connection.scene?.clip ?? null,
    send: (box) => connection.request("clip", { box }),
    show() {
      viewport.previewClip(clip.pending ? clip.value : undefined);
      show();
    },
  });

  function show() {
    const { scene } = connection;
    const box = clip.value;
    const kind = !box ? "off" : slicing ? "slice" : "box";
    choose("clip-kind", kind);
    reveal("clip-box", kind === "box");
    reveal("clip-slice", kind === "slice");
    element("tool-clip").classList.toggle("in-use", box !== null);
    draw();
    if (!box || !scene) return;
    earlier.set(shape(), box);
    for (const face of FACES) fill(fieldOf(face), box[face.side][face.axis]);
    const axis = sliceAxis();
    const middle = significant((box.min[axis] + box.max[axis]) / 2, 13);
    slider.min = String(scene.bounds.min[axis]);
    slider.max = String(scene.bounds.max[axis]);
    slider.value = String(middle);
    fill(at, middle);
    fill(thickness, significant(box.max[axis] - box.min[axis], 6));
  }

  /** @type {(middle: number, width: number) => void} */
  function slice(middle, width) {
    if (!connection.scene) return;
    if (!Number.isFinite(middle) || !(width > 0)) {
      tell("A slice needs a position, and a thickness above 0.");
      return show();
    }
    const { min, max } = everything(connection.scene);
    const axis = sliceAxis();
    clip.value = {
      min: withValue(min, axis, significant(middle - width / 2, 13)),
      max: withValue(max, axis, significant(middle + width / 2, 13)),
    };
  }

  /** @param {Scene} scene */
  function sliceMiddle(scene) {
    const [min, max] = [scene.bounds.min[sliceAxis()], scene.bounds.max[sliceAxis()]];
    slice(
      tidy(scene, (min + max) / 2),
      significant(Math.max((max - min) / 20, 2 * scene.size, diagonal(scene.bounds) / 1000), 2),
    );
  }

  /**
   * Returns whether the box stays one.
   * @type {(face: Face, value: number) => boolean}
   */
  function moveFace({ side, axis }, value) {
    if (!clip.value) return false;
    const box = { ...clip.value, [side]: withValue(clip.value[side], axis, value) };
    const valid = box.min[axis] < box.max[axis];
    if (valid) clip.value = box;
    return valid;
  }

  /** @param {string} kind */
  function start(kind) {
    const { scene } = connection;
    slicing = kind === "slice";
    const last = earlier.get(shape());
    if (kind === "off" || !scene?.model) clip.value = null;
    else if (last && overlap(last, extent(scene))) clip.value = last;
    else if (slicing) sliceMiddle(scene);
    else clip.value = firstBox(scene);
  }

  const group = addGroup("clip");
  const outline = group.appendChild(addGroup(""));
  const handles = FACES.map((face) => {
    const { side, axis } = face;
    const look = {
      id: `clip-handle-${side}-${axis}`,
      label: `${fieldOf(face).ariaLabel} of the box`,
      className: AXIS_NAMES[axis],
      radius: 7,
    };
    const handle = addHandle(viewport, group, look, () => {
      const { scene } = connection;
      if (!clip.value || !scene) return;
      const centre = centreOf(clip.value, face);
      return (from, to) =>
        moveFace(face, tidy(scene, centre[axis] + dragAlong(centre, withValue([0, 0, 0], axis, 1), from, to)));
    });
    onNumber(fieldOf(face), (value) => {
      if (moveFace(face, value)) return;
      tell(`The lowest ${AXIS_NAMES[axis]} must be a number below the highest.`);
      show();
    });
    return { face, handle };
  });

  function draw() {
    const box = active ? clip.value : null;
    /** @type {(box: Box, axis: Axis) => SVGElement} */
    const rail = (box, axis) =>
      lines(
        viewport,
        [[centreOf(box, { side: "min", axis }), centreOf(box, { side: "max", axis })]],
        `dashed ${AXIS_NAMES[axis]}`,
      );
    outline.replaceChildren(...(box ? [lines(viewport, edgesOf(box), "thin")] : []));
    if (box && !slicing) outline.append(...AXES.map((axis) => rail(box, axis)));
    for (const { face, handle } of handles) place(viewport, handle, box && !slicing ? centreOf(box, face) : null);
  }

  let lastClip = "";
  connection.on("scene", (scene) => {
    // A box from a link or from another page does not say whether it is a slice.
    if (scene.clip && !clip.pending && JSON.stringify(scene.clip) !== lastClip) {
      const axes = cutAxes(scene, scene.clip);
      slicing = axes.length === 1;
      if (slicing) choose("slice-axis", String(axes[0]));
    }
    lastClip = JSON.stringify(scene.clip);
    show();
  });
  onChoice("clip-kind", start);
  onChoice("slice-axis", () => start("slice"));
  slider.addEventListener(
    "input",
    () => connection.scene && slice(tidy(connection.scene, slider.valueAsNumber), thickness.valueAsNumber),
  );
  for (const field of [at, thickness]) onNumber(field, () => slice(at.valueAsNumber, thickness.valueAsNumber));
  return {
    open: () => clip.value ?? start("box"),
    draw(isActive) {
      active = isActive;
      draw();
    },
  };
}
