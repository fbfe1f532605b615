//! How markers are named, and what the reader makes of a reply.

use super::*;
use crate::text::{Slice, Text};

/// The name, side and role of the marker that is all of `written`.
fn read(written: &str) -> (String, Side, Option<Role>) {
    let found = marker(written.as_bytes()).unwrap();
    assert_eq!(found.len, written.len(), "{written}");
    (found.name, found.side, found.role)
}

/// Each piece of markup in `reply`, after its kind. All else is passed as prose.
fn pieces(mut reader: Reader, reply: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    while let Some(piece) = reader.next(Text::valid(reply.as_bytes()), reply.len()) {
        let (kind, span) = match piece {
            Piece::Fence(span) => ("fence", span),
            Piece::Quote(span) => ("quote", span),
            Piece::Marker(span, _) => ("marker", span),
            Piece::Unopened(span, _) => ("unopened", span),
            Piece::Reasoning(span) => ("reasoning", span),
            Piece::Label(span, _) => ("label", span),
            Piece::EmptyLine => continue,
            Piece::Text => {
                reader.pass_prose(1);
                continue;
            }
        };
        pieces.push(format!("{kind} {}", reply.part(span)));
    }
    pieces
}

/// What the markup says of the first `{` in `reply`.
fn around_brace(reply: &str) -> Surroundings {
    let text = Text::valid(reply.as_bytes());
    let mut reader = Reader::default();
    loop {
        if let Piece::Text = reader.next(text, text.len()).unwrap() {
            if text.get(reader.pos) == Some(b'{') {
                return Surroundings::of(&reader, text, reader.pos);
            }
            reader.pass_prose(1);
        }
    }
}

#[test]
fn a_marker_has_one_name_whatever_its_brackets() {
    let think = |side| ("think".to_owned(), side, Some(Role::Reasoning));
    for opener in ["<think>", "[THINK]", "◁think▷", "<|begin_of_think|>", "<|open|>think<|sep|>"]
    {
        assert_eq!(read(opener), think(Side::Opens), "{opener}");
    }
    for closer in ["</think>", "[/THINK]", "◁/think▷", "<|/think|>", "</think:6124c78e>"] {
        assert_eq!(read(closer), think(Side::Closes), "{closer}");
    }
}

#[test]
fn an_unknown_tag_is_a_marker_with_no_role_and_brackets_in_prose_are_none() {
    assert_eq!(read("<start_date>"), ("start_date".to_owned(), Side::Opens, None));
    for prose in ["<your answer here>", "[NOTE]", "[think]", "⟨answer⟩", "< 3"] {
        assert!(marker(prose.as_bytes()).is_none(), "{prose}");
    }
}

#[test]
fn a_header_of_gpt_oss_names_its_tool_with_or_without_its_tokens() {
    let whole = marker(b"<|channel|>commentary to=functions.now<|message|>{}").unwrap();
    let stripped = harmony::stripped(b"to=functions.nowcommentary json{}", true).unwrap();
    for header in [whole, stripped] {
        assert_eq!((header.role, header.recipient()), (Some(Role::Call), Some("functions.now")));
    }
}

#[test]
fn the_reader_gives_the_markup_in_order_and_reasoning_as_one_piece() {
    let reply = "<think>Try <b>```</think>\nFinal Answer:\n```json\n{}\n```<|im_end|>";
    let expected = [
        "reasoning <think>Try <b>```</think>",
        "label Final Answer:",
        "fence ```json",
        "fence ```",
        "marker <|im_end|>",
    ];
    assert_eq!(pieces(Reader::default(), reply), expected);
}

#[test]
fn a_tag_that_is_only_mentioned_is_prose() {
    for reply in ["Close the </think> tag.", "Write `<answer>` first.", "A List<String>\n"] {
        assert_eq!(pieces(Reader::default(), reply), [""; 0], "{reply}");
    }
    assert_eq!(pieces(Reader::default(), "So it is.</think>"), ["unopened </think>"]);
}

#[test]
fn a_growing_reader_waits_until_a_fence_shows_its_language() {
    assert_eq!(pieces(Reader::growing(), "```\njs"), [""; 0]);
    assert_eq!(pieces(Reader::growing(), "```\njson\n{"), ["fence ```\njson"]);
    assert_eq!(pieces(Reader::default(), "```\njs"), ["fence ```"]);
}

#[test]
fn the_place_of_a_value_goes_by_its_line_and_its_fence() {
    assert_eq!(around_brace("Here:\n```json\n{}").place, Place::Fenced);
    assert_eq!(around_brace("Here:\n{}").place, Place::Line);
    assert_eq!(around_brace("Send {} now.").place, Place::Sentence);
    assert_eq!(around_brace("Send `{}` now.").place, Place::Aside);
    assert_eq!(around_brace("```python\n{}").place, Place::Aside);
}

#[test]
fn the_voice_furthest_from_an_answer_counts() {
    assert_eq!(around_brace("<answer>{}").voice, Voice::Answer);
    assert_eq!(around_brace("<example><answer>{}").voice, Voice::Other);
    assert_eq!(around_brace("<answer><quote></answer>{}").voice, Voice::Other);
    assert_eq!(around_brace("> {}").voice, Voice::Unknown);
    assert_eq!(around_brace("Thought: perhaps {}").voice, Voice::Thought);
    assert_eq!(around_brace("Thought: I know it. Final Answer: {}").voice, Voice::Plain);
}
