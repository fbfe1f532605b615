//! A value in 4-byte chunks, beside `jiter` parsing each prefix. `docs/benchmarks.md` has the figures.

use std::hint::black_box;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use jiter::{JsonValue, PartialMode};
use jmend::{Live, Options};
use serde_json::json;

const CHUNK: usize = 4;

/// A call that writes a source file, which suits `jiter` best, and a list of records.
fn documents(len: usize) -> [(&'static str, String); 2] {
    let line = "    let total = items.iter().map(|item| item.price * item.count).sum::<u64>();\n";
    let file = json!({"path": "src/total.rs", "content": line.repeat(len / (line.len() + 1))});
    let row =
        |id| json!({"id": id, "name": "Harbour light", "tags": ["coast", "red"], "open": true});
    let rows: Vec<_> = (0..len / 69).map(row).collect();
    [("file", file.to_string()), ("records", json!(rows).to_string())]
}

fn show(text: &str) -> usize {
    let (mut live, mut events) = (Live::new(Options::new()), 0);
    for chunk in text.as_bytes().chunks(CHUNK) {
        live.feed(chunk, |event| events += usize::from(black_box(Some(event)).is_some())).unwrap();
    }
    live.finish(|_| events += 1).unwrap();
    events
}

fn live(criterion: &mut Criterion) {
    for ((name, text), (_, longer)) in documents(100_000).into_iter().zip(documents(1_000_000)) {
        let mut group = criterion.benchmark_group(format!("live-{name}"));
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.bench_function("jmend-100KB", |bench| bench.iter(|| show(&text)));
        group.bench_function("jmend-1MB", |bench| bench.iter(|| show(&longer)));
        group.bench_function("jiter-100KB", |bench| {
            let parse = |end| {
                JsonValue::parse_with_config(
                    &text.as_bytes()[..end],
                    false,
                    PartialMode::TrailingStrings,
                )
            };
            bench.iter(|| {
                (CHUNK..text.len()).step_by(CHUNK).filter(|&end| parse(end).is_ok()).count()
            })
        });
        group.finish();
    }
}

criterion_group!(benches, live);
criterion_main!(benches);
