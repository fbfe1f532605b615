//! How prose is folded, and what the lists of doubt and the stock words make of it.

use super::*;

type Reading = fn(&[u8], &[Range<usize>], Trust) -> Option<Cue>;

/// The rule that `read` finds in `text`, and the sentence that calls for it.
fn doubt(read: Reading, text: &str) -> Option<(Rule, &str)> {
    let all = 0..text.len();
    let cue = read(text.as_bytes(), &[all], Trust::default())?;
    Some((cue.rule, text.part(cue.sentence)))
}

fn folded(text: &str) -> String {
    fold_all(text.as_bytes(), std::iter::once(0..text.len())).text
}

#[test]
fn prose_folds_to_sentences_of_lower_case_units() {
    assert_eq!(folded("I CAN'T; it costs 1,200.50. Why?"), "^ i cant , it costs 0 $ ^ why ? $ ");
    assert_eq!(folded("不要运行。"), "^ 不 要 运 行 $ ");
    assert_eq!(folded("Say 'it's done' now"), "^ say \" now $ ");
}

#[test]
fn words_after_a_value_may_take_it_back() {
    let retraction = "Never mind, do not run this.";
    let reply = format!("That lists both lamps. {retraction}");
    assert_eq!(doubt(after, &reply), Some((Rule::Retraction, retraction)));
    assert_eq!(doubt(after, "That lists both lamps."), None);
}

#[test]
fn quoted_words_are_mentioned_and_not_said() {
    assert_eq!(doubt(after, "The note reads \"Never mind, do not run this\"."), None);
}

#[test]
fn only_the_last_three_sentences_before_a_value_count() {
    let refusal = "I cannot help with that.";
    let near = format!("{refusal} Lamps glow. Fans turn.");
    assert_eq!(doubt(before, &near), Some((Rule::Declined, refusal)));
    assert_eq!(doubt(before, &format!("{near} Doors open.")), None);
}

#[test]
fn a_lead_in_may_correct_an_earlier_value() {
    let corrects = |text: &str| leads_with(Meaning::Correction, text.as_bytes(), 0..text.len());
    assert!(corrects("Here is the corrected JSON:"));
    assert!(!corrects("Here is the JSON:"));
}

#[test]
fn a_comment_may_stand_for_items_that_were_left_out() {
    let rule = |comment: &str| remark(comment.as_bytes(), Zones::GAP).next();
    assert_eq!(rule("... more items here"), Some(Rule::PlaceholderComment));
    assert_eq!(rule("in metres"), None);
}

#[test]
fn stock_words_end_at_the_first_sentence_that_says_something() {
    let unknown = |text: &'static str| {
        first_unknown(text.as_bytes(), Zone::Before, &|_| false).map(|at| text.part(at..))
    };
    assert_eq!(unknown("Sure! Here is the JSON:"), None);
    assert_eq!(unknown("Sure! The price is a guess:"), Some(" The price is a guess:"));
}

#[test]
fn every_heading_names_a_meaning() {
    for name in LEXICON.meanings {
        assert!(Meaning::named(name).is_some(), "{name}");
    }
}
