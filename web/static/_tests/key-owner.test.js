import assert from "node:assert/strict";
import { test } from "node:test";
import { givesUp } from "../ui/key-owner.js";

test("a control gives up a clicker's keys, and those that it cannot type", () => {
  const keys = ["PageDown", "PageUp", "1", "-", "e", "h", "]", " ", "ArrowDown", "Tab", "Backspace"];
  const given = (control) => keys.filter((key) => givesUp(control, key)).join();
  assert.equal(given("menu"), "PageDown,PageUp,1,-,e,h,]");
  assert.equal(given("number"), "PageDown,PageUp,h,]");
  assert.equal(given("text"), "PageDown,PageUp");
  assert.equal(given("other"), "PageDown,PageUp");
});
