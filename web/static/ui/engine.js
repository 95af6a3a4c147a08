import { create, element, listFacts, offer, write } from "./dom.js";
import { count, duration, rate, significant } from "./numbers.js";
import { LiveValue, throttled } from "./pace.js";

/** @import { Scene } from "../protocol.js" */
/** @import { Viewport } from "../view/viewport.js" */
/** @import { Fact } from "./dom.js" */
/** @import { Page } from "./scene.js" */

/** @param {Scene} scene */
function showVoxelization({ timings }) {
  const { seconds = 0, points = 0, stages = [] } = timings ?? {};
  write("status-points", rate(points, seconds));
  listFacts("voxelization", [
    ["Points", count(points)],
    ["Time", duration(seconds)],
    ["Points/s", rate(points, seconds)],
  ]);
  const rows = stages.map((stage) =>
    create(
      "li",
      {},
      create("span", {}, stage.name),
      create("span", {}, duration(stage.seconds)),
      create("progress", { className: "wide", max: seconds || 1, value: stage.seconds, ariaHidden: "true" }),
    ),
  );
  element("stages").replaceChildren(...rows);
}

/** @param {Viewport["stats"]} stats */
function showPictures({ cast, points, voxels, cellSize, framesPerSecond }) {
  if (cast) {
    const { width, height, rays, seconds } = cast;
    write("status-rays", rate(rays, seconds));
    listFacts("casting", [
      ["Pixels", `${width} × ${height}`],
      ["Rays", count(rays)],
      ["Time", duration(seconds)],
      ["Rays/s", rate(rays, seconds)],
    ]);
  }
  /** @type {Fact[]} */
  const facts = [];
  if (points > 0) facts.push(["Points drawn", count(points)]);
  if (voxels > 0) facts.push(["Voxels drawn", count(voxels)], ["Finest cell", String(significant(cellSize, 3))]);
  listFacts("drawing", [...facts, ["Frames/s", framesPerSecond > 0 ? count(framesPerSecond) : "–"]]);
}

/**
 * The device, and what was measured on it.
 * @param {Page} page
 */
export function setUpEngine({ connection, viewport }) {
  const menu = element("device", HTMLSelectElement);
  const device = new LiveValue({
    read: () => connection.scene?.device.id ?? "",
    send: (id) => connection.request("use_device", { device: id }),
    show,
  });

  function show() {
    const { scene } = connection;
    if (!scene) return;
    const devices = scene.devices.length > 0 ? scene.devices : [scene.device];
    offer(
      menu,
      devices.map(({ id, name, unusable }) => ({
        value: id,
        text: `${id} · ${name}${unusable ? ` (${unusable})` : ""}`,
        disabled: Boolean(unusable),
      })),
    );
    menu.value = device.value;
    menu.disabled = scene.role === "guest";
    const { id, backend, type, driver } = scene.device;
    write("device-facts", device.pending ? "Moving the data…" : [type, backend, driver].filter(Boolean).join(" · "));
    write("status-device", id);
    showVoxelization(scene);
  }

  connection.on("scene", show);
  menu.addEventListener("change", () => {
    device.value = menu.value;
  });
  listFacts("casting", [["Rays", "none cast yet"]]);
  viewport.addEventListener(
    "stats",
    throttled(200, () => showPictures(viewport.stats)),
  );
}
