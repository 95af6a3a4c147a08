import { add, sub } from "../view/vec.js";
import { button, element, input, onClick, press, reveal, setIcon, write } from "./dom.js";
import { chosenLayer, onLayerChosen } from "./layer-choice.js";
import { LiveValue } from "./pace.js";

/** @import { Layer, Requests, Vec3 } from "../protocol.js" */
/** @import { Page } from "./scene.js" */

/**
 * The marked layer if it is a sequence on show, or else the first that is.
 * @type {(page: Page) => Layer | undefined}
 */
function sequenceOf({ connection: { scene } }) {
  const sequences = scene?.layers.filter(({ timeline, visible }) => timeline && visible) ?? [];
  return sequences.find(({ id }) => id === chosenLayer(scene)?.id) ?? sequences[0];
}

/**
 * Carries the camera along with the sensor while its button is pressed.
 * @param {Page} page
 */
function setUpRiding(page) {
  const { connection, viewport } = page;
  /** @type {Vec3 | undefined} Where the sensor was when the camera last moved with it. */
  let carriedTo;
  const carry = () => {
    const sensor = sequenceOf(page)?.timeline?.sensor;
    if (carriedTo && sensor && String(sensor) !== String(carriedTo)) {
      const [{ camera }, shift] = [viewport, sub(sensor, carriedTo)];
      viewport.setCamera({ ...camera, eye: add(camera.eye, shift), target: add(camera.target, shift) });
      carriedTo = sensor;
    }
    press("time-ride", carriedTo !== undefined);
  };
  onClick("time-ride", () => {
    carriedTo = carriedTo ? undefined : viewport.camera.target;
    carry();
  });
  connection.on("scene", carry);
}

/**
 * The server keeps the time, so all pages show the same frame.
 * @param {Page} page
 */
export function setUpTimeline(page) {
  const { connection } = page;
  const [slider, speed] = [input("time-slider"), element("time-speed", HTMLSelectElement)];
  /** @param {Omit<Requests["play"], "layer">} wish */
  const ask = (wish) => connection.request("play", { ...wish, layer: sequenceOf(page)?.id ?? 0 });
  const place = new LiveValue({
    read: () => sequenceOf(page)?.timeline?.sought ?? 0,
    send: (frame) => ask({ frame, playing: false }),
    show,
  });

  function show() {
    const timeline = sequenceOf(page)?.timeline;
    reveal("timeline", Boolean(timeline));
    for (const id of ["time-previous", "time-play", "time-next"]) button(id).disabled = !timeline;
    if (!timeline) return;
    const { frame, frames, name, playing, sensor } = timeline;
    slider.disabled = connection.scene?.role === "guest";
    slider.max = String(frames - 1);
    slider.value = String(place.value);
    slider.ariaValueText = `Frame ${place.value + 1} of ${frames}`;
    // Figure spaces keep the slider's length as the number grows.
    write("time-count", `${String(frame + 1).padStart(String(frames).length, "\u2007")} / ${frames}`);
    write("time-name", name);
    setIcon(button("time-play"), playing ? "pause" : "play");
    button("time-play").ariaLabel = playing ? "Pause the frames" : "Play the frames";
    if (speed.dataset.shown !== String(timeline.speed)) speed.value = speed.dataset.shown = String(timeline.speed);
    reveal("time-ride", sensor !== null);
  }

  onClick("time-play", () => ask({ playing: !sequenceOf(page)?.timeline?.playing }));
  onClick("time-previous", () => ask({ step: -1, playing: false }));
  onClick("time-next", () => ask({ step: 1, playing: false }));
  slider.addEventListener("input", () => {
    place.value = slider.valueAsNumber;
  });
  speed.addEventListener("change", () => ask({ speed: Number(speed.value) }));
  connection.on("scene", show);
  onLayerChosen(show);
  setUpRiding(page);
}
