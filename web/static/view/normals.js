import { cross, dot, length, scale, sub, unit } from "./vec.js";

/** @import { Mesh, Vec3 } from "../protocol.js" */

/** A vertex is on a crease if one of its faces leans from their mean by an angle of a smaller cosine. */
const SMOOTH_COSINE = Math.cos(Math.PI / 6);

/** @type {(values: Float32Array, index: number) => Vec3} */
const triple = (values, index) => [values[3 * index] ?? 0, values[3 * index + 1] ?? 0, values[3 * index + 2] ?? 0];

/**
 * Returns each vertex's unit normal, or zero where the surface has a crease.
 * @param {Mesh["arrays"]} mesh
 */
export function vertexNormals({ position, triangle }) {
  const faces = new Float32Array(triangle.length);
  for (let first = 0; first < triangle.length; first += 3) {
    /** @param {number} i */
    const corner = (i) => triple(position, triangle[first + i] ?? 0);
    const a = corner(0);
    faces.set(cross(sub(corner(1), a), sub(corner(2), a)), first);
  }
  const normals = new Float32Array(position.length);
  triangle.forEach((vertex, i) => {
    for (let axis = 0; axis < 3; axis++) {
      normals[3 * vertex + axis] = (normals[3 * vertex + axis] ?? 0) + (faces[i - (i % 3) + axis] ?? 0);
    }
  });
  for (let first = 0; first < normals.length; first += 3) {
    const sum = triple(normals, first / 3);
    normals.set(scale(sum, 1 / (length(sum) || 1)), first);
  }
  triangle.forEach((vertex, i) => {
    if (dot(triple(normals, vertex), unit(triple(faces, Math.floor(i / 3)))) < SMOOTH_COSINE) {
      normals.fill(0, 3 * vertex, 3 * vertex + 3);
    }
  });
  return normals;
}
