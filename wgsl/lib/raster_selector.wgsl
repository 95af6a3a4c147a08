// Tells the points that are of some classes, and not withheld. The kernel's parameters have a Selector called selector.
#include lib/operand_number.wgsl

// The sets have a bit for each result of byte_of.
struct Selector { classification: Field, withheld: Field, used_classes: array<vec4u, 3>, used_flags: array<vec4u, 3> }

var<storage, read> classes: array<u32>;
var<storage, read> flags: array<u32>;

// Returns the whole part of a number from 0 up to 256, and 256 for any other. A missing field counts as 0.
fn byte_of(field: Field, row: u32, contents: vec2u) -> u32 {
  if field.kind == CONSTANT { return 0u; }
  let bits = bits_of(field, row, contents);
  if (field.bytes == 1u) & (field.kind != SIGNED) { return bits.x; }
  let number = number_of(field, bits);
  return select(256u, u32(f64_to_fixed(number).whole), (number.y < 0x40700000u) | ieee_is_zero(number));
}

fn is_selected(row: u32) -> bool {
  let s = params.selector;
  let class_words = select(words_of(s.classification, row), vec2(0u), s.classification.kind == CONSTANT);
  let flag_words = select(words_of(s.withheld, row), vec2(0u), s.withheld.kind == CONSTANT);
  let c = byte_of(s.classification, row, vec2(classes[class_words.x], classes[class_words.y]));
  let f = byte_of(s.withheld, row, vec2(flags[flag_words.x], flags[flag_words.y]));
  return ((params.selector.used_classes[c >> 7u][(c >> 5u) & 3u] >> (c & 31u)) & (params.selector.used_flags[f >> 7u][(f >> 5u) & 3u] >> (f & 31u)) & 1u) != 0u;
}
