import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { matchLayers, readLink } from "../ui/view-link.js";

const layer = (key, visible) => ({ key, label: `${key}.las`, visible });
const shown = (open, views) => matchLayers(open, views).map(([, { visible }]) => visible);

test("an input shows again when the result that hid it is gone", () => {
  const views = [layer("input", false), layer("result", true)];
  assert.deepEqual(shown([layer("input")], views), [true]);
  assert.deepEqual(shown([layer("input"), layer("result")], views), [false, true]);
  assert.deepEqual(shown([layer("input")], views.slice(0, 1)), [false]);
});

test("a layer is known by its key, or else by its label", () => {
  const views = [layer("a", true), layer("b", false)];
  const open = [{ key: "b", label: "a.las" }, { key: "moved", label: "a.las" }, layer("c")];
  assert.deepEqual(shown(open, views), [false, true]);
});

test("a link that the first release wrote opens whole", () => {
  const link = readFileSync(new URL("../../testdata/view-link-v1.txt", import.meta.url), "utf8");
  assert.deepEqual(readLink(link.trim()), {
    data: "north é.las",
    camera: {
      eye: [500008, 3999980, 109.5],
      target: [500008, 4000008, 100],
      up: [0, 0, 1],
      fov: 45,
      width: 1,
      pixel_size: 40,
    },
    settings: { picture: "voxels", mode: "normal", navigation: "fly", edl: false, budget: 2000000 },
    scene: {
      size: 0.25,
      color: "intensity",
      up: [0, 1, 0],
      clip: { min: [500000, 4000000, 90], max: [500016, 4000016, 110] },
      sensor: { kind: "lidar", model: "vlp16", position: [500004, 4000004, 101.8], yaw: 30 },
      hidden: ["a&b.ply", "roof.obj"],
    },
    layers: [],
  });
});
