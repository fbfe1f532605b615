//! Finds calls that a model made only because it could not stop.

use std::collections::HashMap;

use super::assembler::Draft;
use crate::gate::Strictness;
use crate::rule::Rule;

/// A batch that comes so often in a row is a loop. One call is also repeated on purpose, so it takes
/// one more.
const LOOP: usize = 3;
const LONGEST_BATCH: usize = 32;

/// Faults the calls that should not have been made. `is_one_allowed` is the request's word.
pub fn fault(drafts: &mut [Draft], is_one_allowed: bool, strictness: Strictness) {
    if drafts.len() < 2 {
        return;
    }
    let mut first_places = HashMap::new();
    let places = drafts.iter().enumerate().map(|(place, draft)| {
        *first_places
            .entry((&draft.namespace, &draft.name, draft.arguments.text().0))
            .or_insert(place)
    });
    // For each call, the place of the first that is the same.
    let firsts = Vec::from_iter(places);
    let looped = looped(&firsts);
    for (place, draft) in drafts.iter_mut().enumerate().filter(|(_, draft)| !draft.name.is_empty())
    {
        // Many servers ignore the request's word, and the agents in front of them cope.
        let is_extra = place > 0 && (strictness == Strictness::Exact || firsts[place] < place);
        if is_one_allowed && is_extra {
            draft.fault(Rule::SeveralCalls, "this request allows only one call at a time");
        } else if looped[place] {
            draft.fault(Rule::LoopedCalls, "the same calls come over and over; make each once");
        }
    }
}

fn looped(firsts: &[usize]) -> Vec<bool> {
    let mut looped = vec![false; firsts.len()];
    for len in 1..=LONGEST_BATCH {
        let (times, mut run) = (if len == 1 { LOOP + 1 } else { LOOP }, 0);
        for place in len..firsts.len() {
            run = if firsts[place] == firsts[place - len] { run + 1 } else { 0 };
            looped[place] |= run + len >= times * len;
        }
    }
    looped
}
