import { add, clamp, dot, length, scale, sub, unit } from "../view/vec.js";
import { copyCommand } from "./copy.js";
import { choose, element, fill, input, offer, onChoice, onClick, onNumber, reveal, write } from "./dom.js";
import { tell } from "./notices.js";
import { rounded, significant } from "./numbers.js";
import { addGroup, addHandle, dragAlong, dragWithin, lines, place } from "./overlay.js";
import { LiveValue } from "./pace.js";
import { AXES, coordinateDecimals, vector } from "./scene.js";
import { aimOf, headingOf, pictureCorners, poseOf, STEEPEST, sensorOf } from "./sensor-pose.js";
import { headHeight, standAt, voxelSize } from "./sensor-stand.js";
import { aimPick } from "./tools.js";

/** @import { Scene, Vec3 } from "../protocol.js" */
/** @import { Ray } from "./overlay.js" */
/** @import { Page } from "./scene.js" */
/** @import { SensorPose } from "./sensor-pose.js" */
/** @import { Tool } from "./tools.js" */

const ARM_PIXELS = 46;
const FIRST_MODEL = "os1-64";
const ANGLES = /** @type {const} */ (["yaw", "tilt"]);

/** @param {Scene} scene */
function noteOn(scene) {
  const size = voxelSize(scene);
  const advice = "Drag the sensor, or click where it should stand. Its upper handle lifts it.";
  if (size < 3 * headHeight(scene)) return advice;
  return `${advice} It stands on voxels of ${significant(size, 3)} and sees those; smaller ones are truer.`;
}

/**
 * Drags keep the height, except in a level view, where they follow the screen.
 * @type {(point: Vec3, up: Vec3, from: Ray, to: Ray) => Vec3}
 */
function dragLevel(point, up, from, to) {
  const level = Math.abs(dot(unit(from.direction), unit(up))) < 0.1;
  return add(point, dragWithin(point, level ? from.direction : up, from, to));
}

/**
 * A virtual LiDAR or camera. Guests see its marker and cannot move it.
 * @type {(page: Page) => Tool}
 */
export function sensorTool({ connection, viewport }) {
  const model = element("sensor-model", HTMLSelectElement);
  const range = input("sensor-range");
  const sensor = new LiveValue({
    read: () => connection.scene?.sensor ?? null,
    send: (value) => connection.request("sensor", { sensor: value }),
    show,
  });
  const currentPose = () => (sensor.value && connection.scene ? poseOf(sensor.value, connection.scene.up) : undefined);

  /** @param {Partial<SensorPose>} change */
  function adjust(change, pose = currentPose()) {
    const { scene } = connection;
    if (!pose || !scene) return;
    const { position, ...rest } = { ...pose, ...change };
    const tidy = vector((axis) => rounded(position[axis], coordinateDecimals(scene)));
    sensor.value = sensorOf({ ...rest, position: tidy }, scene.up, model.value);
  }

  /**
   * Puts a new sensor on what is in the middle of the picture.
   * @param {SensorPose["kind"]} kind
   */
  async function start(kind) {
    const { scene } = connection;
    if (!scene?.model) return show();
    if (sensor.value) return adjust({ kind });
    const { eye, target, width, height } = viewport.camera;
    const hit = await aimPick({ connection, viewport }, width / 2, height / 2, true)();
    adjust(
      {},
      {
        kind,
        position: await standAt({ connection, viewport }, scene, hit),
        yaw: Math.round(headingOf(sub(target, eye), scene.up)),
        tilt: 0,
      },
    );
  }

  function show() {
    const pose = currentPose();
    choose("sensor-kind", pose?.kind ?? "off");
    reveal("sensor-fields", Boolean(pose));
    element("tool-sensor").classList.toggle("in-use", Boolean(pose));
    draw();
    if (!pose) return;
    element("sensor-fields").dataset.kind = pose.kind;
    if (sensor.value?.kind === "lidar") model.value = sensor.value.model;
    if (connection.scene) write("sensor-note", noteOn(connection.scene));
    for (const angle of ANGLES) {
      input(`sensor-${angle}`).value = String(pose[angle]);
      fill(input(`sensor-${angle}-value`), pose[angle]);
    }
    fill(range, pose.range ?? "");
    for (const axis of AXES) fill(input(`sensor-${axis}`), pose.position[axis]);
  }

  const group = addGroup("sensor");
  const outline = group.appendChild(addGroup(""));
  /** @type {(id: string, label: string, radius: number, move: (position: Vec3, up: Vec3, from: Ray, to: Ray) => Vec3) => SVGElement} */
  const handle = (id, label, radius, move) =>
    addHandle(viewport, group, { id, label, radius }, () => {
      const [pose, scene] = [currentPose(), connection.scene];
      if (!pose || scene?.role !== "presenter") return;
      return (from, to) => adjust({ position: move(pose.position, unit(scene.up), from, to) });
    });
  const lift = handle("sensor-lift", "Lift the sensor", 6, (position, up, from, to) =>
    add(position, scale(up, dragAlong(position, up, from, to))),
  );
  const body = handle("sensor-handle", "Move the sensor", 10, dragLevel);

  function draw() {
    const [pose, scene] = [currentPose(), connection.scene];
    place(viewport, body, pose?.position);
    if (!pose || !scene) {
      place(viewport, lift, null);
      return outline.replaceChildren();
    }
    const { eye, target, pixel_size } = viewport.camera;
    const { position } = pose;
    const arm =
      ARM_PIXELS * viewport.unitsPerPixel() * (pixel_size ? 1 : length(sub(position, eye)) / length(sub(target, eye)));
    const top = add(position, scale(unit(scene.up), arm));
    const ends =
      pose.kind === "camera"
        ? pictureCorners(pose, scene.up, 1.5 * arm)
        : [add(position, scale(aimOf(pose, scene.up), arm))];
    /** @type {[Vec3, Vec3][]} */
    const segments = ends.flatMap((end, i) => [
      [position, end],
      [end, ends.at(i - 1) ?? end],
    ]);
    const movable = scene.role === "presenter";
    outline.replaceChildren(lines(viewport, segments), lines(viewport, movable ? [[position, top]] : [], "dashed"));
    place(viewport, lift, movable ? top : null);
  }

  connection.on("scene", ({ lidars }) => {
    const first = model.length === 0;
    offer(
      model,
      lidars.map((name) => ({ value: name, text: name.toUpperCase() })),
    );
    if (first && lidars.includes(FIRST_MODEL)) model.value = FIRST_MODEL;
    show();
  });
  onChoice("sensor-kind", async (kind) => {
    if (kind === "lidar" || kind === "camera") await start(kind);
    else sensor.value = null;
  });
  model.addEventListener("change", () => adjust({}));
  for (const angle of ANGLES) {
    const slider = input(`sensor-${angle}`);
    slider.addEventListener("input", () => adjust({ [angle]: slider.valueAsNumber }));
    onNumber(input(`sensor-${angle}-value`), (degrees) => {
      if (!Number.isFinite(degrees)) return show();
      if (angle === "tilt") adjust({ tilt: clamp(degrees, -STEEPEST, STEEPEST) });
      else adjust({ yaw: rounded(Math.abs(degrees) > 180 ? degrees - 360 * Math.round(degrees / 360) : degrees, 3) });
    });
  }
  onNumber(range, (value) => {
    if (!(value <= 0)) return adjust({ range: value || undefined });
    tell("A range is a number above 0. Leave it empty for the model's own.");
    show();
  });
  connection.on("sweep", ({ max_range }) => {
    if (max_range) range.placeholder = String(rounded(max_range, 1));
  });
  for (const axis of AXES) {
    onNumber(input(`sensor-${axis}`), (value) =>
      Number.isFinite(value) ? adjust({ position: vector((each) => input(`sensor-${each}`).valueAsNumber) }) : show(),
    );
  }
  onClick("sensor-command", () => copyCommand({ connection, viewport }, "sensor"));
  return {
    open: () => sensor.value ?? start("lidar"),
    async tap(hit) {
      const { scene } = connection;
      if (hit && scene) adjust({ position: await standAt({ connection, viewport }, scene, hit) });
    },
    draw,
  };
}
