import assert from "node:assert/strict";
import test from "node:test";
import { offsetOf, settingsOf, withoutDashes } from "../ui/form-settings.js";

test("an empty field sends nothing, and one that repeats sends each line", () => {
  assert.deepEqual(settingsOf({ name: "size", kind: "text" }, { text: " " }), []);
  assert.deepEqual(settingsOf({ name: "eye", kind: "text", repeats: true }, { text: "0,0,1\n\n2,2,1" }), [
    { name: "eye", text: "0,0,1" },
    { name: "eye", text: "2,2,1" },
  ]);
  assert.deepEqual(settingsOf({ name: "matrix", kind: "matrix" }, { text: "1\n2" }), [
    { name: "matrix", text: "1\n2" },
  ]);
  assert.deepEqual(settingsOf({ name: "base", kind: "data_or_number" }, { text: "3", layer: 2 }), [
    { name: "base", layer: 2 },
  ]);
});

test("only the form's own flags lose their dashes", () => {
  const fields = [{ name: "min" }, { name: "min-points" }];
  assert.equal(withoutDashes("--min-points needs --min or --memory", fields), "“min-points” needs “min” or --memory");
});

test("a fault's place counts characters, not code units", () => {
  const text = "ab\n😀cd";
  assert.equal(text[offsetOf(text, 2, 2)], "c");
  assert.equal(offsetOf(text, 1, 1), 0);
  assert.equal(offsetOf(text, 9, 9), text.length);
});
