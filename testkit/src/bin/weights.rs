//! Learns the search's weights from their priors, one at a time, and prints them. `make weights`
//! runs it. It is deterministic: the same code and corpora give the same weights.

use fastrand::Rng;
use jmend::__private::{Tuning, Weights};
use jmend::{Options, Outcome, Rule};
use jmend_testkit::document::Document;
use jmend_testkit::words::Words;
use jmend_testkit::{Case, corpora, damage, guessed, is_value, rows};

const SEED: u64 = 77;
const CASES_OF_A_KIND: usize = 250;
const SWEEPS: usize = 3;
const STEPS: [i32; 8] = [3, 6, 10, 15, 20, 30, 45, 60];
/// A change must win this many points, and one more for each `DRIFT` that it moves from the prior.
const LEAST_GAIN: i32 = 3;
const DRIFT: i32 = 10;
const PROJECT_CASES: [&str; 5] = [
    include_str!("../../../corpus/guesses.jsonl"),
    include_str!("../../../corpus/gate.jsonl"),
    include_str!("../../../corpus/regressions.jsonl"),
    include_str!("../../../corpus/reported-faults.jsonl"),
    include_str!("../../../corpus/reported-replies.jsonl"),
];

struct Lesson {
    text: String,
    points: i32,
    is_right: Box<dyn Fn(&Outcome) -> bool + Sync>,
    /// The latest output, which spares judging it again.
    json: Option<String>,
    earned: i32,
}

impl Lesson {
    fn new(
        text: String,
        points: i32,
        is_right: impl Fn(&Outcome) -> bool + Sync + 'static,
    ) -> Self {
        Self { text, points, is_right: Box::new(is_right), json: None, earned: 0 }
    }

    fn of(Case { text, meant }: Case, points: i32) -> Self {
        Self::new(text, points, move |outcome| is_value(outcome.json(), &meant))
    }

    /// The output and its points, if that differs from the latest.
    fn changed(&self, options: &Options) -> Option<(Option<String>, i32)> {
        let outcome = options.repair(&self.text).ok();
        let json = outcome.as_ref().map(Outcome::json);
        let earned = || self.points * i32::from(outcome.as_ref().is_some_and(&self.is_right));
        (json != self.json.as_deref()).then(|| (json.map(str::to_owned), earned()))
    }
}

fn lessons() -> Vec<Lesson> {
    let (mut rng, words, mut lessons) = (Rng::with_seed(SEED), Words::with_corpora(), Vec::new());
    for kind in damage::KINDS.iter().filter(|kind| !kind.is_held_out()) {
        lessons.extend((0..CASES_OF_A_KIND).map(|_| Lesson::of(kind.case(&mut rng, &words), 1)));
    }
    for (fault, layout) in
        rows::FAULTS.iter().flat_map(|fault| [0, 1, 2].map(|layout| (fault, layout)))
    {
        lessons.push(Lesson::of(fault.case(40, layout, &mut rng), 20));
    }
    // The prefix of a valid document must read as a cut and nothing else.
    for _ in 0..8 * CASES_OF_A_KIND {
        let text = Document::generate(&mut rng, &words).text();
        let end = (rng.usize(1..=text.len())..).find(|&end| text.is_char_boundary(end));
        let is_cut =
            |outcome: &Outcome| outcome.records().all(|record| record.rule() == Rule::CutOff);
        lessons.push(Lesson::new(text[..end.unwrap_or_default()].to_owned(), 10, is_cut));
    }
    for reply in corpora::replies() {
        lessons.extend(
            reply.label.map(|label| Lesson::of(Case { text: reply.text, meant: label.expect }, 8)),
        );
    }
    for reply in guessed::replies().into_iter().filter(|reply| !reply.is_held_out) {
        lessons.push(Lesson::new(reply.text.clone(), 4, move |outcome| {
            reply.is_right(outcome.json())
        }));
    }
    for row in PROJECT_CASES.iter().flat_map(|file| corpora::parse_rows(file.as_bytes())) {
        if let (Some(text), Some(meant), None) =
            (row["input"].as_str(), row.get("expect"), row.get("args"))
        {
            let points = if row.get("known_miss").is_some() { 4 } else { 30 };
            lessons.push(Lesson::of(Case { text: text.to_owned(), meant: meant.clone() }, points));
        }
    }
    lessons
}

fn options(weights: &Weights, index: usize, step: i32) -> Options {
    let mut weights = weights.clone();
    weights.0[index] += step;
    jmend::__private::tuned(
        Options::new(),
        Box::leak(Box::new(Tuning { weights: Some(weights), ..Tuning::DEFAULT })),
    )
}

fn update(lessons: &mut [Lesson], options: &Options) {
    for lesson in lessons {
        if let Some(changed) = lesson.changed(options) {
            (lesson.json, lesson.earned) = changed;
        }
    }
}

/// The best step for one weight in one direction, and its gain. Only the lessons that the longest
/// step changes are tried with the shorter ones.
fn best_step(lessons: &[Lesson], weights: &Weights, index: usize, sign: i32) -> (i32, i32) {
    let (now, prior) = (weights.0[index], Weights::prior().0[index]);
    // A price or a toll never becomes a reward.
    let is_cue = Weights::names().nth(index).is_some_and(|(_, kind)| kind == "cue");
    let steps = STEPS
        .map(|step| sign * step)
        .into_iter()
        .filter(|step| is_cue || now + step >= prior.min(0));
    let Some(longest) = steps.clone().next_back() else { return (0, 0) };
    let furthest = options(weights, index, longest);
    let moved = Vec::from_iter(lessons.iter().filter(|lesson| lesson.changed(&furthest).is_some()));
    let gain = |step: i32| {
        let options = options(weights, index, step);
        let won =
            moved.iter().filter_map(|lesson| Some(lesson.changed(&options)?.1 - lesson.earned));
        (won.sum::<i32>() - ((now + step - prior).abs() - (now - prior).abs()) / DRIFT, step)
    };
    steps.map(gain).max_by_key(|&(gain, step)| (gain, -step.abs())).unwrap_or_default()
}

pub fn main() {
    let (mut lessons, mut weights) = (lessons(), Weights::prior());
    update(&mut lessons, &options(&weights, 0, 0));
    let missed = |lessons: &[Lesson]| {
        lessons.iter().map(|lesson| lesson.points - lesson.earned).sum::<i32>()
    };
    eprintln!("{} lessons; the priors miss {} points", lessons.len(), missed(&lessons));
    for sweep in 1..=SWEEPS {
        for index in 0..weights.0.len() {
            let (gain, step) = std::thread::scope(|scope| {
                let up = scope.spawn(|| best_step(&lessons, &weights, index, 1));
                best_step(&lessons, &weights, index, -1).max(up.join().expect("no panic"))
            });
            if gain >= LEAST_GAIN {
                let before = missed(&lessons);
                update(&mut lessons, &options(&weights, index, step));
                weights.0[index] += if missed(&lessons) < before { step } else { 0 };
                update(&mut lessons, &options(&weights, index, 0));
            }
        }
        eprintln!("sweep {sweep} misses {} points", missed(&lessons));
    }
    print!("{weights}");
}
