import assert from "node:assert/strict";
import { test } from "node:test";
import { matchLayers } from "../ui/view-link.js";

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
