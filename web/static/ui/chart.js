import { fitChart, ticks } from "./chart-scale.js";
import { element, input, write } from "./dom.js";
import { count, decimalsFor, exactly, significant } from "./numbers.js";
import { amountIn } from "./units.js";

/** @import { Profile } from "../protocol.js" */
/** @import { Units } from "./units.js" */

/** @typedef {{station: number, height: number}} Dot */

const MARGIN = { left: 56, right: 14, top: 6, bottom: 20 };

/** @type {(channel: number) => number} Dark points would not show on the dark chart. */
const lightened = (channel) => Math.round(48 + 0.81 * channel);

/** A profile as seen from the side. Pointing at it reads the nearest point. */
export class Chart {
  /** @type {Dot | undefined} */
  pointed;
  /** @type {{profile: Profile, units: Units} | undefined} */
  #shown;
  /** @type {(dot: Dot) => [number, number]} */
  #pixelOf = () => [0, 0];
  #canvas = element("chart", HTMLCanvasElement);

  /** @param {() => void} pointed */
  constructor(pointed) {
    new ResizeObserver(() => this.#paint()).observe(this.#canvas);
    input("profile-true").addEventListener("change", () => this.#paint());
    /** @param {Dot | undefined} dot */
    const point = (dot) => {
      this.#point(dot);
      pointed();
    };
    this.#canvas.onpointermove = this.#canvas.onpointerdown = (at) => point(this.#nearest(at.offsetX, at.offsetY));
    this.#canvas.onpointerleave = ({ pointerType }) => pointerType === "mouse" && point(undefined);
  }

  /** @type {(profile: Profile | undefined, units: Units) => void} */
  show(profile, units) {
    if (profile === this.#shown?.profile) return;
    this.#shown = profile && { profile, units };
    element("profile-plate").hidden = !profile;
    this.#paint();
  }

  /** @returns {Generator<Dot>} */
  *#dots() {
    const { arrays, low = 0 } = this.#shown?.profile ?? {};
    for (let i = 0; arrays && i < arrays.dot.length; i += 2) {
      yield { station: arrays.dot[i] ?? 0, height: low + (arrays.dot[i + 1] ?? 0) };
    }
  }

  /** @type {(x: number, y: number) => Dot | undefined} */
  #nearest(x, y) {
    let [nearest, least] = [/** @type {Dot | undefined} */ (undefined), Infinity];
    for (const dot of this.#dots()) {
      const [left, top] = this.#pixelOf(dot);
      if (Math.hypot(left - x, top - y) < least) [nearest, least] = [dot, Math.hypot(left - x, top - y)];
    }
    return nearest;
  }

  /** @param {Dot | undefined} dot */
  #point(dot) {
    this.pointed = dot;
    const ring = element("chart-ring");
    ring.hidden = !dot;
    if (!this.#shown) return;
    const { profile, units } = this.#shown;
    const decimals = Math.max(2, decimalsFor((profile.stations.at(-1) ?? 0) / 1e4));
    /** @param {number} value */
    const height = (value) => amountIn(value.toFixed(decimals), units.height);
    if (!dot) return write("chart-reading", `Heights ${profile.low.toFixed(decimals)} to ${height(profile.high)}`);
    ring.style.translate = this.#pixelOf(dot)
      .map((pixels) => `${pixels}px`)
      .join(" ");
    write("chart-reading", `Height ${height(dot.height)} at ${amountIn(dot.station.toFixed(decimals), units.across)}`);
  }

  #paint() {
    this.#point(undefined);
    const [canvas, context] = [this.#canvas, this.#canvas.getContext("2d")];
    const room = {
      width: canvas.clientWidth - MARGIN.left - MARGIN.right,
      height: canvas.clientHeight - MARGIN.top - MARGIN.bottom,
    };
    if (!this.#shown || !context || room.width <= 0) return;
    const { profile, units } = this.#shown;
    const length = profile.stations.at(-1) ?? 0;
    const fit = fitChart({ ...profile, length, heightScale: units.heightScale }, room, input("profile-true").checked);
    this.#pixelOf = ({ station, height }) => [
      MARGIN.left + station * fit.along,
      MARGIN.top + (fit.top - height) * fit.upward,
    ];
    Object.assign(canvas, {
      width: canvas.clientWidth * devicePixelRatio,
      height: canvas.clientHeight * devicePixelRatio,
    });
    context.scale(devicePixelRatio, devicePixelRatio);
    this.#paintAxes(context, profile.stations, fit, units);

    const { color } = profile.arrays;
    const side = profile.points < 2 * room.width ? 3 : 2;
    let at = 0;
    for (const dot of this.#dots()) {
      const [x, y] = this.#pixelOf(dot);
      context.fillStyle = `rgb(${Array.from(color.subarray(at, at + 3), lightened)})`;
      context.fillRect(x - side / 2, y - side / 2, side, side);
      at += 4;
    }
    const drawn = color.length / 4;
    const thinned = drawn < profile.points ? `, ${count(drawn)} drawn` : "";
    const stretched = significant(fit.stretch, 2) === 1 ? "true scale" : `heights ×${significant(fit.stretch, 2)}`;
    write("chart-facts", `${exactly(profile.points, "point")}${thinned} · ${stretched}`);
  }

  /** @type {(context: CanvasRenderingContext2D, stations: number[], heights: {bottom: number, top: number}, units: Units) => void} */
  #paintAxes(context, stations, { bottom, top }, units) {
    const style = getComputedStyle(this.#canvas);
    const length = stations.at(-1) ?? 0;
    const [right, foot] = this.#pixelOf({ station: length, height: bottom });
    /** @type {(color: string, ...box: [number, number, number, number]) => void} */
    const rule = (color, ...box) => {
      context.fillStyle = style.getPropertyValue(color);
      context.fillRect(...box);
      context.fillStyle = style.getPropertyValue("--muted");
    };
    Object.assign(context, { font: `11px ${style.fontFamily}`, textAlign: "right", textBaseline: "middle" });
    for (const { value, text } of ticks(bottom, top, (foot - MARGIN.top) / 22)) {
      const [, y] = this.#pixelOf({ station: 0, height: value });
      rule("--line", MARGIN.left, Math.round(y), right - MARGIN.left, 1);
      context.fillText(`${text} ${units.height}`, MARGIN.left - 4, y, MARGIN.left - 4);
    }
    context.textAlign = "center";
    for (const { value, text } of ticks(0, length, (right - MARGIN.left) / 60)) {
      const [x] = this.#pixelOf({ station: value, height: 0 });
      rule("--line", Math.round(x), MARGIN.top, 1, foot - MARGIN.top);
      const label = `${text} ${units.across}`;
      context.fillText(label, Math.min(x, this.#canvas.clientWidth - context.measureText(label).width / 2), foot + 12);
    }
    for (const station of stations) {
      rule("--accent", Math.round(this.#pixelOf({ station, height: 0 })[0]), foot - 6, 1, 8);
    }
  }
}
