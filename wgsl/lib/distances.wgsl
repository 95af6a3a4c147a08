// The answer for each query point: a distance, whose sign bit the kernels that decide what is inside flip.

var<storage, read_write> answers: array<u32>;

fn flip_sign(index: u32) {
  answers[index] = answers[index] ^ 0x80000000u;
}
