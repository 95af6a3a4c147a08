import assert from "node:assert/strict";
import { test } from "node:test";
import { axisDecimals, holds } from "../ui/scene.js";
import { readLink, writeLink } from "../ui/view-link.js";
import { lieApart, subjectOf } from "../view/subject.js";

function layerAt(id, x, width = 10) {
  const bulk = { min: [x, 0, 0], max: [x + width, width, 1] };
  const units = ["", "", ""];
  return { id, key: `k${id}`, state: "ready", visible: true, points: 9, size: 0.1, bulk, bounds: bulk, units };
}

test("a long row of tiles lies together, and a room at zero lies apart from it", () => {
  const tiles = Array.from({ length: 60 }, (_, i) => layerAt(i + 1, 7e5 + 10 * i));
  const room = layerAt(61, 0);
  assert.equal(lieApart({ layers: tiles }), false);
  assert.equal(subjectOf({ layers: [...tiles, room] }, 61).bounds, room.bulk);
  assert.equal(lieApart({ layers: [...tiles, { ...room, visible: false }] }), false);
});

test("a reading needs its layer, with data where it was taken", () => {
  const anchor = { key: "k1", point: [5, 5, 1] };
  assert.equal(holds({ layers: [layerAt(1, 0)] }, anchor), true);
  assert.equal(holds({ layers: [layerAt(2, 0)] }, anchor), false);
  assert.equal(holds({ layers: [layerAt(1, 100)] }, anchor), false);
});

test("degrees that a file does not declare keep their digits", () => {
  const layer = { ...layerAt(1, 0), bulk: { min: [-94.68, 31.03, 40], max: [-94.66, 31.05, 78] } };
  assert.deepEqual([axisDecimals(layer, 0), axisDecimals(layer, 2)], [6, 3]);
});

test("a link of the first release opens, and one with layers comes back whole", () => {
  const view = readLink(
    "#data=a.laz&eye=1,2,3&target=0,0,0&up=0,0,1&fov=60&span=0&picture=auto&mode=shaded&navigation=orbit" +
      "&edl=true&budget=2000000&size=2&color=height&vertical=0,0,1&hide=b.laz&v=1",
  );
  assert.deepEqual([view.scene.size, view.scene.hidden, view.layers], [2, ["b.laz"], []]);
  view.layers = [
    {
      key: "k",
      label: "a&b, c.laz",
      visible: false,
      size: 0,
      color: "x",
      range: [1, 2],
      up: [0, 1, 0],
      filter: { hide: [2], ranges: [] },
    },
  ];
  assert.deepEqual(readLink(`${writeLink(view)}).`), view);
  assert.throws(() => readLink(writeLink(view).replace("%22size%22%3A0", "%22size%22%3A-1")), /damaged/);
});
