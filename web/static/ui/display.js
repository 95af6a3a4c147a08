import { dot, length } from "../view/vec.js";
import { choose, input, onChoice, onClick, press, write } from "./dom.js";
import { tell } from "./notices.js";
import { compact, significant } from "./numbers.js";
import { AXIS_NAMES, mainAxis } from "./scene.js";

/** @import { Vec3 } from "../protocol.js" */
/** @import { Settings } from "../view/viewport.js" */
/** @import { Page } from "./scene.js" */

const PICTURE_NOTES = {
  auto: "Voxels as you move, the hit map at rest.",
  voxels: "Voxels alone, drawn by this browser.",
  engine: "Hit maps alone, cast by the engine.",
};

/**
 * The controls of how this page draws and moves.
 * @param {Page} page
 */
export function setUpDisplay({ connection, viewport }) {
  const edl = input("edl");
  const budget = input("budget");

  const show = () => {
    const { settings } = viewport;
    choose("picture", settings.picture);
    write("picture-note", PICTURE_NOTES[settings.picture]);
    choose("mode", settings.mode);
    edl.checked = settings.edl;
    edl.disabled = budget.disabled = settings.picture === "engine";
    budget.value = String(Math.log10(settings.budget));
    budget.ariaValueText = compact(settings.budget);
    write("budget-value", compact(settings.budget));
    press("orthographic", settings.orthographic);
    press("fly", settings.navigation === "fly");
  };
  show();
  viewport.addEventListener("settings", show);

  onChoice("picture", (picture) => viewport.configure({ picture: /** @type {Settings["picture"]} */ (picture) }));
  onChoice("mode", (mode) => {
    // A mode is a hit map's, so choosing one asks for hit maps.
    const { picture } = viewport.settings;
    viewport.configure({
      mode: /** @type {Settings["mode"]} */ (mode),
      picture: picture === "voxels" ? "auto" : picture,
    });
  });
  edl.addEventListener("change", () => viewport.configure({ edl: edl.checked }));
  budget.addEventListener("input", () => viewport.configure({ budget: significant(10 ** budget.valueAsNumber, 2) }));

  onClick("frame", () => viewport.frame());
  for (const side of /** @type {const} */ (["top", "front", "side"]))
    onClick(`look-${side}`, () => viewport.look(side));
  onClick("orthographic", () => viewport.configure({ orthographic: !viewport.settings.orthographic }));
  onClick("fly", () => {
    const flying = viewport.settings.navigation !== "fly";
    viewport.configure({ navigation: flying ? "fly" : "orbit" });
    if (flying) tell("Drag to look around. W, A, S and D move; Q and E sink and rise.");
  });

  /** @type {Vec3[]} Data with another up of its own, such as a depth camera's, adds that. */
  const ups = [
    [0, 0, 1],
    [0, 1, 0],
  ];
  let current = 0;
  connection.on("scene", ({ up }) => {
    current = ups.findIndex((known) => dot(known, up) > 0.999);
    if (current < 0 && length(up) > 0) current = ups.push(up) - 1;
    const axis = mainAxis(up);
    write("up-name", `${up[axis] < 0 ? "−" : ""}${AXIS_NAMES[axis].toUpperCase()} up`);
  });
  onClick("up", () => connection.request("orient", { up: ups[(current + 1) % ups.length] ?? [0, 0, 1] }));
}
