import assert from "node:assert/strict";
import { test } from "node:test";
import { headHeight } from "../ui/sensor-stand.js";

test("a person's height is in the data's own unit, and less beside a small thing", () => {
  const heightOn = (width, unit) =>
    headHeight({
      bounds: { min: [0, 0, 0], max: [width, 0, 0] },
      layers: [{ state: "ready", visible: true, units: [unit, unit, ""] }],
    });
  assert.deepEqual(
    [heightOn(900, "metre"), heightOn(900, ""), heightOn(900, "US survey foot"), heightOn(2, "")],
    [1.7, 1.7, 5.6, 0.5],
  );
});
