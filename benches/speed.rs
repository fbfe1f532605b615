//! jmend beside strict parsers and a repairer. `docs/benchmarks.md` gives the method and figures.

mod workloads;

use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{
    BatchSize, BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main,
};
use jmend::{Options, Schema};
use jmend_testkit::corpora;
use serde::de::IgnoredAny;
use serde_json::Value;
use workloads::Workload;

type Group<'c> = BenchmarkGroup<'c, WallTime>;

fn group<'c>(criterion: &'c mut Criterion, workload: &Workload) -> Group<'c> {
    let mut group = criterion.benchmark_group(workload.name);
    group.throughput(Throughput::Bytes(workload.texts.iter().map(|text| text.len() as u64).sum()));
    each(&mut group, "repair", workload, |text| jmend::repair(text).is_ok());
    group
}

fn each(group: &mut Group, name: &str, workload: &Workload, work: impl Fn(&str) -> bool) {
    let all = || workload.texts.iter().filter(|text| work(black_box(text))).count();
    group.bench_function(name, |bench| bench.iter(all));
}

/// Every parser is given bytes, as jmend is, so those that check UTF-8 do so on the clock.
fn valid(criterion: &mut Criterion) {
    for workload in workloads::valid() {
        let mut group = group(criterion, &workload);
        each(&mut group, "gate", &workload, |text| jmend::gate(text).is_ok());
        each(&mut group, "sonic-rs", &workload, |text| {
            sonic_rs::from_slice::<IgnoredAny>(text.as_bytes()).is_ok()
        });
        each(&mut group, "serde_json", &workload, |text| {
            serde_json::from_slice::<IgnoredAny>(text.as_bytes()).is_ok()
        });
        each(&mut group, "jiter", &workload, |text| {
            let mut parser = jiter::Jiter::new(text.as_bytes());
            parser.next_skip().and_then(|()| parser.finish()).is_ok()
        });

        // simd-json overwrites its input, so each run gets a copy, made off the clock.
        let (mut buffers, mut spare) =
            (simd_json::Buffers::default(), Some(simd_json::Tape::null()));
        group.bench_function("simd-json", |bench| {
            let copy =
                || Vec::from_iter(workload.texts.iter().map(|text| text.as_bytes().to_vec()));
            let fill = |inputs: &mut Vec<Vec<u8>>| {
                for input in inputs {
                    let mut tape = spare.take().unwrap().reset();
                    simd_json::fill_tape(input, &mut buffers, &mut tape).unwrap();
                    spare = Some(black_box(tape).reset());
                }
            };
            bench.iter_batched_ref(copy, fill, BatchSize::PerIteration);
        });
    }
}

fn broken(criterion: &mut Criterion) {
    for workload in workloads::broken() {
        let mut group = group(criterion, &workload);
        each(&mut group, "jsonrepair-rs", &workload, |text| {
            jsonrepair_rs::jsonrepair(text).is_ok()
        });
        if workload.name == "replies" {
            each(&mut group, "gate", &workload, |text| jmend::gate(text).is_ok());
            each(&mut group, "gate+feedback", &workload, |text| {
                jmend::gate(text).is_err_and(|error| error.feedback().is_some())
            });
        }
    }
}

fn real_calls(criterion: &mut Criterion) {
    let workload = workloads::real_calls();
    let mut group = group(criterion, &workload);
    each(&mut group, "gate", &workload, |text| jmend::gate(text).is_ok());
    each(&mut group, "serde_json::Value", &workload, |text| {
        serde_json::from_str::<Value>(text).is_ok()
    });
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
    let mut group = criterion.benchmark_group("calls-with-schemas");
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

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_millis(1500));
    targets = valid, broken, real_calls, tool_calls
}
criterion_main!(benches);
