//! Finds calls that a model made only because it could not stop.

use std::collections::HashMap;

use super::assembler::Draft;
use crate::gate::Strictness;
use crate::rule::Rule;

/// A batch that comes so often in a row is a loop.
const LOOP_OF_BATCH: usize = 3;
/// One call is also repeated on purpose, so it takes more.
const LOOP_OF_ONE: usize = 4;
/// The most calls in a batch whose repeats are looked for.
const LONGEST_BATCH: usize = 32;

/// Faults the calls that should not have been made. The request says whether only one is allowed.
pub fn fault(drafts: &mut [Draft], is_one_allowed: bool, strictness: Strictness) {
    if drafts.len() < 2 {
        return;
    }
    let firsts = first_places(drafts);
    let looped = looped(&firsts);
    for (place, draft) in drafts.iter_mut().enumerate() {
        if draft.name.is_empty() {
            continue;
        }
        let is_repeat = firsts[place] < place;
        // Many servers send several calls all the same, and the agents in front of them cope.
        let is_extra = place > 0 && (strictness == Strictness::Exact || is_repeat);
        if is_one_allowed && is_extra {
            draft.fault(Rule::SeveralCalls, "this request allows only one call at a time");
        } else if looped[place] {
            draft.fault(Rule::LoopedCalls, "the same calls come over and over; make each once");
        }
    }
}

/// For each call, the place of the first that is the same.
fn first_places(drafts: &[Draft]) -> Vec<usize> {
    let mut seen = HashMap::new();
    let firsts = drafts.iter().enumerate().map(|(place, draft)| {
        let call = (&draft.namespace, &draft.name, draft.arguments.text());
        *seen.entry(call).or_insert(place)
    });
    firsts.collect()
}

/// For each call, whether it completes a loop or goes on with one.
fn looped(firsts: &[usize]) -> Vec<bool> {
    let mut looped = vec![false; firsts.len()];
    for batch_len in 1..=LONGEST_BATCH {
        let times = if batch_len == 1 { LOOP_OF_ONE } else { LOOP_OF_BATCH };
        // How many calls in a row are the same as the one a batch before.
        let mut run = 0;
        for place in batch_len..firsts.len() {
            run = if firsts[place] == firsts[place - batch_len] { run + 1 } else { 0 };
            looped[place] |= run + batch_len >= times * batch_len;
        }
    }
    looped
}
