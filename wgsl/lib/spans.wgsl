// A segment tree over the sorted triangles, which gives the union of any range's boxes in logarithmic time. Nodes get
// their boxes from it, so no workgroup has to see another's writes.
// Of n triangles, entry n + i is triangle i, and entry i below n combines entries 2i and 2i + 1.

struct Span { first: vec4f, second: vec4f }

var<storage, read_write> spans: array<vec4f>;

fn load_span(entry: u32) -> Span {
  return Span(spans[2u * entry], spans[2u * entry + 1u]);
}

fn store_span(entry: u32, span: Span) {
  spans[2u * entry] = span.first;
  spans[2u * entry + 1u] = span.second;
}

fn combine(a: Span, b: Span) -> Span {
  return Span(min(a.first, b.first), max(a.second, b.second));
}

// Combines the triangles from first to last, both included.
fn span_of(first: u32, last: u32, count: u32) -> Span {
  var span = load_span(count + last);
  for (var range = vec2(first, last) + count; range.x < range.y; range = vec2(range.x + 1u, range.y) / 2u) {
    if (range.x & 1u) == 1u { span = combine(span, load_span(range.x)); }
    if (range.y & 1u) == 1u { span = combine(span, load_span(range.y - 1u)); }
  }
  return span;
}
