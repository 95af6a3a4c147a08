// Reads the .npy files that `voxcast bench --save-input` writes.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

[[noreturn]] inline void fail(const std::string& message) {
  std::fprintf(stderr, "baseline: %s\n", message.c_str());
  std::_Exit(1);
}

template <typename Row>
std::vector<Row> readRows(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const size_t size = file.tellg();
  unsigned char start[10];
  if (!file.seekg(0).read(reinterpret_cast<char*>(start), sizeof start) || start[6] != 1) fail(path + " is not a version 1 .npy file");
  const size_t header = sizeof start + start[8] + 256 * start[9];
  std::vector<Row> rows((size - header) / sizeof(Row));
  if (!file.seekg(header).read(reinterpret_cast<char*>(rows.data()), rows.size() * sizeof(Row))) fail("cannot read " + path);
  return rows;
}
