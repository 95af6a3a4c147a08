// Lines, labels and handles in the scene's coordinates, drawn as SVG over the picture.

import { add, dot, length, mix, scale, sub, unit } from "../view/vec.js";
import { createSvg, element } from "./dom.js";

/** @import { Vec3 } from "../protocol.js" */
/** @import { Viewport } from "../view/viewport.js" */

/** @typedef {{origin: Vec3, direction: Vec3}} Ray */

const ARROW_STEPS = new Map([
  ["ArrowLeft", [-8, 0]],
  ["ArrowRight", [8, 0]],
  ["ArrowUp", [0, -8]],
  ["ArrowDown", [0, 8]],
]);

/** @param {string} className */
export const addGroup = (className) =>
  element("overlay", SVGSVGElement).appendChild(createSvg("g", { class: className }));

/**
 * Draws the parts of segments that lie before the camera.
 * @type {(viewport: Viewport, segments: [Vec3, Vec3][], className?: string) => SVGElement}
 */
export function lines(viewport, segments, className = "") {
  const { eye, target } = viewport.camera;
  const sight = sub(target, eye);
  const near = length(sight) / 100;
  /** @param {Vec3} point */
  const ahead = (point) => dot(sub(point, eye), unit(sight)) - near;
  const strokes = segments.map(([a, b]) => {
    if (ahead(a) < 0 && ahead(b) < 0) return "";
    const ends = [a, b].map((end) =>
      viewport.project(ahead(end) < 0 ? mix(a, b, ahead(a) / (ahead(a) - ahead(b))) : end),
    );
    return ends.every(Boolean) ? `M${ends.join("L")}` : "";
  });
  return createSvg("path", { class: className, d: strokes.join("") });
}

/** @type {(viewport: Viewport, mark: SVGElement, point: Vec3 | null | undefined) => SVGElement} */
export function place(viewport, mark, point) {
  const pixel = point && viewport.project(point);
  mark.setAttribute("display", pixel ? "inline" : "none");
  if (pixel) mark.setAttribute("transform", `translate(${pixel})`);
  return mark;
}

/** @type {(viewport: Viewport, point: Vec3) => SVGElement} */
export const marker = (viewport, point) => place(viewport, createSvg("circle", { r: 5 }), point);

/**
 * Paints the markers, lines and labels of picks and measurements on a canvas that has the picture.
 * @param {OffscreenCanvasRenderingContext2D} context
 */
export function paintMarks(context) {
  const overlay = element("overlay", SVGSVGElement);
  const ratio = context.canvas.width / overlay.clientWidth;
  Object.assign(context, { textAlign: "center", lineCap: "round", lineJoin: "round" });
  for (const mark of overlay.querySelectorAll(".marks > :not([display=none])")) {
    if (!(mark instanceof SVGGraphicsElement)) continue;
    const { fill, stroke, strokeWidth, strokeDasharray, filter, fontWeight, fontSize, fontFamily } =
      getComputedStyle(mark);
    const font = `${fontWeight} ${fontSize} ${fontFamily}`;
    Object.assign(context, {
      fillStyle: fill,
      strokeStyle: stroke,
      lineWidth: Number.parseFloat(strokeWidth),
      filter,
      font,
    });
    context.setLineDash(strokeDasharray.match(/[\d.]+/g)?.map(Number) ?? []);
    const { e: x = 0, f: y = 0 } = mark.getCTM() ?? {};
    context.setTransform(ratio, 0, 0, ratio, ratio * x, ratio * y);
    if (mark instanceof SVGTextElement) {
      const baseline = Number(mark.getAttribute("y"));
      context.strokeText(mark.textContent, 0, baseline);
      context.fillText(mark.textContent, 0, baseline);
      continue;
    }
    const shape = new Path2D(mark.getAttribute("d") ?? "");
    if (mark instanceof SVGCircleElement) {
      shape.arc(0, 0, mark.r.baseVal.value, 0, 2 * Math.PI);
      context.fill(shape);
    }
    context.stroke(shape);
  }
}

/**
 * Adds a handle that moves by dragging or, when focused, by the arrow keys.
 * @param {Viewport} viewport
 * @param {SVGElement} group
 * @param {{id: string, label: string, className?: string, radius: number}} look
 * @param {() => ((from: Ray, to: Ray) => void) | undefined} begin Returns what follows the pointer during one drag.
 */
export function addHandle(viewport, group, { id, label, className = "", radius }, begin) {
  const handle = createSvg(
    "g",
    { id, class: `handle ${className}`, tabindex: 0, role: "button", display: "none" },
    createSvg("title", {}, label),
    createSvg("circle", { class: "reach", r: radius + 9 }),
    createSvg("circle", { r: radius }),
  );
  /** Returns what moves the handle by pixels from where it is now. */
  const grab = () => {
    const { x, y, width, height } = handle.getBoundingClientRect();
    const stage = element("stage").getBoundingClientRect();
    const [left, top] = [x + width / 2 - stage.x, y + height / 2 - stage.y];
    const follow = begin();
    return (dx = 0, dy = 0) => follow?.(viewport.ray(left, top), viewport.ray(left + dx, top + dy));
  };
  handle.onpointerdown = (down) => {
    const move = grab();
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (event) => move(event.clientX - down.clientX, event.clientY - down.clientY);
  };
  handle.onlostpointercapture = () => {
    handle.onpointermove = null;
  };
  handle.onkeydown = (event) => {
    const step = ARROW_STEPS.get(event.key);
    if (step) grab()(...step);
  };
  return group.appendChild(handle);
}

/**
 * How far a drag moves a point along a unit axis: 0 if the axis is seen end on.
 * @type {(point: Vec3, axis: Vec3, from: Ray, to: Ray) => number}
 */
export function dragAlong(point, axis, from, to) {
  const sight = unit(from.direction);
  const normal = sub(sight, scale(axis, dot(sight, axis)));
  return length(normal) < 0.02 ? 0 : dot(dragWithin(point, normal, from, to), axis);
}

/**
 * How a drag moves a point within the plane that has this normal: not at all once the pointer is past its horizon.
 * @type {(point: Vec3, normal: Vec3, from: Ray, to: Ray) => Vec3}
 */
export function dragWithin(point, normal, from, to) {
  /** @param {Ray} ray */
  const meet = ({ origin, direction }) =>
    add(origin, scale(direction, dot(sub(point, origin), normal) / dot(direction, normal)));
  return dot(from.direction, normal) * dot(to.direction, normal) > 0 ? sub(meet(to), meet(from)) : [0, 0, 0];
}
