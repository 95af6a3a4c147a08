// Lists where the runs start, and nothing more.
#include lib/runs_list.wgsl

struct Params { spans: Spans }

fn with_tile(me: Thread, listed: Listed) {}
