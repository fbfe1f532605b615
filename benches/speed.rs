//! jmend beside strict parsers. `docs/benchmarks.md` gives the method and figures.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use jmend::{Options, Schema};
use jmend_testkit::corpora;
use serde_json::Value;

fn valid_files(criterion: &mut Criterion) {
    for name in ["twitter", "citm_catalog", "canada"] {
        let bytes = corpora::read(&format!("speed/{name}.json"));
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Bytes(bytes.len() as u64));
        group.bench_function("repair", |bench| {
            bench.iter(|| jmend::repair(black_box(&bytes)).unwrap())
        });
        group
            .bench_function("gate", |bench| bench.iter(|| jmend::gate(black_box(&bytes)).unwrap()));

        // simd-json overwrites its input, so each run gets a copy, made off the clock.
        let mut buffers = simd_json::Buffers::new(bytes.len());
        let mut spare = Some(simd_json::Tape::null());
        group.bench_function("simd-json", |bench| {
            let fill = |input: &mut Vec<u8>| {
                let mut tape = spare.take().unwrap().reset();
                simd_json::fill_tape(input, &mut buffers, &mut tape).unwrap();
                spare = Some(black_box(tape).reset());
            };
            bench.iter_batched_ref(|| bytes.clone(), fill, BatchSize::PerIteration);
        });
        group.finish();
    }
}

fn real_replies(criterion: &mut Criterion) {
    let replies = corpora::replies();
    let mut group = criterion.benchmark_group("replies");
    group.throughput(Throughput::Bytes(replies.iter().map(|reply| reply.text.len() as u64).sum()));
    group.bench_function("repair", |bench| {
        bench.iter(|| replies.iter().filter(|reply| jmend::repair(&reply.text).is_ok()).count())
    });
    group.finish();
}

fn tool_calls(criterion: &mut Criterion) {
    let prepare = |row: &Value| {
        let options = Options::new().schema(Schema::new(&row["schema"].to_string()).unwrap());
        let validator =
            jsonschema::options().should_validate_formats(true).build(&row["schema"]).unwrap();
        (row["arguments"].to_string(), options, validator)
    };
    let calls: Vec<_> =
        corpora::rows("model-output/tool-calls.jsonl").iter().map(prepare).collect();
    let mut group = criterion.benchmark_group("calls");
    group.bench_function("gate+schema", |bench| {
        bench.iter(|| {
            assert!(calls.iter().all(|(text, options, _)| options.gate(black_box(text)).is_ok()))
        });
    });
    group.bench_function("serde+jsonschema", |bench| {
        let parse = |text: &String| serde_json::from_str::<Value>(black_box(text)).unwrap();
        bench.iter(|| {
            assert!(calls.iter().all(|(text, _, validator)| validator.is_valid(&parse(text))))
        });
    });
    group.finish();
}

criterion_group!(benches, valid_files, real_replies, tool_calls);
criterion_main!(benches);
