import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { beforeEach, test } from "node:test";
import { movedUp, overwritten, positionAt, removed, replaced, secondsAt, stepFrom } from "../ui/tour-edits.js";
import { writeTour } from "../ui/tour-file.js";
import { bequeath, claimTour, findTour, loadTour, storeTour, tourName } from "../ui/tour-store.js";

const stop = (x, seconds = 3) => ({ pose: { eye: [x, 0, 9], target: [0, 0, 0], up: [0, 0, 1], fov: 60 }, seconds });
const stops = (...xs) => xs.map((x) => stop(x));
const order = (list) => list.map(({ pose }) => pose.eye[0]);

beforeEach(() => {
  const items = new Map();
  const value = {
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, text) => items.set(key, text),
    removeItem: (key) => items.delete(key),
  };
  Object.defineProperty(globalThis, "localStorage", { value, configurable: true });
});

test("undo puts back one stop, whatever was done since", () => {
  const [left, undo] = removed(stops(1, 2, 3, 4), 2);
  assert.deepEqual(order(left), [1, 2, 4]);
  assert.deepEqual(order(undo(stops(1, 2, 4, 5, 6, 7))), [1, 2, 3, 4, 5, 6, 7]);
  assert.deepEqual(order(undo(stops(2, 4))), [2, 3, 4]);
  assert.deepEqual(order(undo(stops(4))), [3, 4]);
  assert.deepEqual(order(removed(stops(1, 2, 1, 3), 3)[1](stops(1, 2, 1))), [1, 2, 1, 3]);
});

test("undoing a replacement or an opened file spares later stops", () => {
  const [changed, undo] = replaced(stops(1, 2), 1, stop(9));
  assert.deepEqual(order(changed), [1, 9]);
  assert.deepEqual(order(undo(stops(9, 5))), [2, 5]);
  assert.deepEqual(order(overwritten(stops(1, 2), stops(7, 8))[1](stops(7, 8, 5))), [1, 2, 5]);
});

test("views change places, and times of flight do not", () => {
  const moved = movedUp([stop(1), stop(2, 10), stop(3, 20)], 2);
  assert.deepEqual(order(moved), [1, 3, 2]);
  assert.deepEqual([moved[1].seconds, moved[2].seconds], [10, 20]);
});

test("a step goes to the stop after or before a position", () => {
  const steps = (way) => [-1, 0, 2, 2.4, 3].map((position) => stepFrom(position, way, 4));
  assert.deepEqual(steps(1), [0, 1, 3, 3, 0]);
  assert.deepEqual(steps(-1), [3, 3, 1, 2, 2]);
  const legs = [stop(1, 99), stop(2, 2), stop(3, 8)];
  assert.deepEqual(
    [0, 1, 4, 11].map((seconds) => positionAt(legs, seconds)),
    [0, 0.5, 1.25, 2],
  );
  assert.equal(secondsAt(legs, 1.25), 4);
});

test("a tour that the first release stored opens whole, wherever its layer now stands", () => {
  const text = readFileSync(
    new URL("../../../internal/render/picture/testdata/viewpoints-v1.json", import.meta.url),
    "utf8",
  );
  localStorage.setItem("voxcast tour 1 a b.las", text);
  const tour = loadTour(findTour(["other.las", "a b.las"], "run"));
  assert.deepEqual(JSON.parse(writeTour(tour)), JSON.parse(text));
});

test("a layer inherits a tour, and gets its own back in the next run", () => {
  for (const name of ["a b", "own"]) storeTour(name, { fps: 20, stops: stops(1) });
  bequeath("a b", ["bare", "own"], "run");
  assert.deepEqual([findTour(["own"], "run"), findTour(["bare"], "run")], ["a b", "a b"]);
  assert.deepEqual([findTour(["own"], "next"), findTour(["bare"], "next")], ["own", "a b"]);
  assert.equal(findTour(["stranger"], "run"), "stranger");
});

test("the browser keeps a view's projection, which a fly-through file may not hold", () => {
  const tour = { fps: 20, stops: [{ ...stop(1), orthographic: true }] };
  storeTour("a", tour);
  assert.deepEqual(loadTour("a"), tour);
  assert.doesNotMatch(writeTour(tour), /orthographic/);
});

test("files of one name have their own tours, which follow them when they are moved", () => {
  const scan = (key, x) => ({ name: "scan.las", key, bulk: { min: [x, 0, 0], max: [x + 100, 100, 10] } });
  const [north, south] = [scan("a", 0), scan("b", 500)];
  assert.equal(tourName(south), "scan.las");
  claimTour("scan.las", [north, south]);
  assert.deepEqual([north, south, scan("moved", 1), scan("a", 900)].map(tourName), [
    "scan.las",
    "scan.las/2",
    "scan.las",
    "scan.las",
  ]);
  claimTour("scan.las/2", [south]);
  assert.deepEqual([scan("moved", 501), scan("c", 900)].map(tourName), ["scan.las/2", "scan.las/3"]);
});
