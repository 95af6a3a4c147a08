import { dot, length } from "../view/vec.js";
import { button, choose, element, input, onChoice, onClick, press, reveal, write } from "./dom.js";
import { changedLayer, onLayerChosen } from "./layer-choice.js";
import { tell } from "./notices.js";
import { compact, significant } from "./numbers.js";
import { AXIS_NAMES, mainAxis } from "./scene.js";

/** @import { Vec3 } from "../protocol.js" */
/** @import { Settings } from "../view/viewport.js" */
/** @import { Page } from "./scene.js" */

const PICTURE_NOTES = {
  points: "The scan's own points, finer as you zoom in.",
  voxels: "A cube for each cell of the grid that holds a point.",
  auto: "Rays that the engine casts into the voxels and meshes.",
};

/**
 * The controls of how this page draws and moves.
 * @param {Page} page
 */
export function setUpDisplay({ connection, viewport }) {
  const edl = input("edl");
  const budget = input("budget");
  const quick = input("quick");
  const points = /** @type {HTMLInputElement} */ (element("picture").querySelector("[value=points]"));

  const show = () => {
    const { settings, picture } = viewport;
    const choice = picture === "engine" ? "auto" : picture;
    choose("picture", choice);
    document.body.dataset.picture = picture;
    points.disabled = !viewport.hasClouds;
    write("picture-note", PICTURE_NOTES[choice]);
    for (const id of ["mode", "quick-row"]) reveal(id, choice === "auto");
    quick.checked = picture !== "engine";
    choose("mode", settings.mode);
    edl.checked = settings.edl;
    edl.disabled = budget.disabled = picture === "engine";
    write("budget-name", picture === "points" ? "Point budget" : "Voxel budget");
    budget.value = String(Math.log10(settings.budget));
    budget.ariaValueText = compact(settings.budget);
    write("budget-value", compact(settings.budget));
    press("orthographic", settings.orthographic);
    press("fly", settings.navigation === "fly");
  };
  show();
  viewport.addEventListener("settings", show);
  connection.on("scene", show);

  onChoice("picture", (picture) => viewport.configure({ picture: /** @type {Settings["picture"]} */ (picture) }));
  onChoice("mode", (mode) => viewport.configure({ mode: /** @type {Settings["mode"]} */ (mode) }));
  quick.addEventListener("change", () => viewport.configure({ picture: quick.checked ? "auto" : "engine" }));
  edl.addEventListener("change", () => viewport.configure({ edl: edl.checked }));
  budget.addEventListener("input", () => viewport.configure({ budget: significant(10 ** budget.valueAsNumber, 2) }));

  onClick("frame", () => viewport.frame());
  for (const side of /** @type {const} */ (["top", "front", "side"]))
    onClick(`look-${side}`, () => viewport.look(side));
  onClick("orthographic", () => viewport.configure({ orthographic: !viewport.settings.orthographic }));
  onClick("fly", () => {
    const flying = viewport.settings.navigation !== "fly";
    viewport.configure({ navigation: flying ? "fly" : "orbit" });
    if (flying) tell("Drag to look around. W, A, S and D move; Q and E sink and rise. The wheel sets the speed.");
  });

  /** @type {Vec3[]} Data with another up of its own, such as a depth camera's, adds that. */
  const ups = [
    [0, 0, 1],
    [0, 1, 0],
  ];
  let current = 0;
  const showUp = () => {
    const up = (viewport.subject ?? connection.scene)?.up ?? [0, 0, 1];
    current = ups.findIndex((known) => dot(known, up) > 0.999);
    if (current < 0 && length(up) > 0) current = ups.push(up) - 1;
    const axis = mainAxis(up);
    write("up-name", `${up[axis] < 0 ? "−" : ""}${AXIS_NAMES[axis].toUpperCase()} up`);
    button("up").disabled = !connection.scene?.model;
  };
  connection.on("scene", showUp);
  onLayerChosen(showUp);
  onClick("up", () => {
    const up = ups[(current + 1) % ups.length] ?? [0, 0, 1];
    return connection.request("orient", { up, layer: changedLayer(connection.scene) });
  });
}
