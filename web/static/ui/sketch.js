import { add } from "../view/vec.js";
import { button, onClick } from "./dom.js";
import { chooseLayer } from "./layer-choice.js";
import { offerUndo, tell } from "./notices.js";
import { addGroup, addHandle, dragWithin, place } from "./overlay.js";
import { anchorOf, holds } from "./scene.js";
import { NOTHING_THERE } from "./tools.js";

/** @import { Hit, Vec3 } from "../protocol.js" */
/** @import { Anchor, Page } from "./scene.js" */

/** The server's limit. */
const MOST_VERTICES = 256;

/** A line or an outline. Each click adds a point, and each point can be dragged. Its buttons are NAME-undo and NAME-clear. */
export class Sketch {
  /** @type {Vec3[]} */
  #vertices = [];
  /** @type {Anchor | undefined} */
  #anchor;
  /** @type {SVGElement[]} */
  #handles = [];
  #group = addGroup("sketch");
  #page;
  #name;
  #changed;

  /**
   * @param {Page} page
   * @param {string} name
   * @param {() => void} changed
   */
  constructor(page, name, changed) {
    this.#page = page;
    this.#name = name;
    this.#changed = changed;
    onClick(`${name}-undo`, () => this.#keep(this.#vertices.slice(0, -1)));
    onClick(`${name}-clear`, () => {
      const [vertices, anchor] = [this.#vertices, this.#anchor];
      this.#keep([]);
      offerUndo("Drawing cleared.", () => {
        this.#anchor = anchor;
        this.#keep(vertices);
      });
    });
  }

  /** There are none while the layer that it was begun on is hidden or gone. */
  get vertices() {
    const { scene } = this.#page.connection;
    return scene && this.#anchor && holds(scene, this.#anchor) ? this.#vertices : [];
  }

  /** @param {Hit | null} hit */
  add(hit) {
    const { scene } = this.#page.connection;
    const { vertices } = this;
    if (!hit || !scene) return tell(NOTHING_THERE);
    if (vertices.length === MOST_VERTICES) return tell(`A drawing has at most ${MOST_VERTICES} points.`);
    if (vertices.length === 0) {
      this.#anchor = anchorOf(scene, hit);
      chooseLayer(hit.layer);
    }
    if (String(vertices.at(-1)) !== String(hit.point)) this.#keep([...vertices, hit.point]);
  }

  /** @param {boolean} active Whether its points can be dragged. */
  draw(active) {
    const { vertices } = this;
    for (const handle of this.#handles.splice(vertices.length)) handle.remove();
    for (const [i, vertex] of vertices.entries()) {
      place(this.#page.viewport, this.#handles[i] ?? this.#addHandle(i), active ? vertex : null);
    }
    for (const action of ["undo", "clear"]) button(`${this.#name}-${action}`).disabled = vertices.length === 0;
  }

  /** @param {number} i */
  #addHandle(i) {
    const { connection, viewport } = this.#page;
    const look = { id: `${this.#name}-point-${i}`, label: `Point ${i + 1}`, radius: 5 };
    this.#handles[i] = addHandle(viewport, this.#group, look, () => {
      const [start, up] = [this.#vertices[i], connection.scene?.up];
      if (!start || !up) return undefined;
      return (from, to) => this.#keep(this.#vertices.with(i, add(start, dragWithin(start, up, from, to))));
    });
    return this.#handles[i];
  }

  /** @param {Vec3[]} vertices */
  #keep(vertices) {
    this.#vertices = vertices;
    this.#changed();
  }
}
