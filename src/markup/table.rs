//! Every marker that jmend knows. A new model's markers are new words in these rows.
//!
//! A name stands without its brackets and bars, in lower case, with `_` for `-` and `▁`. One that is
//! in no row is tried again without its `begin`, `start` or `end`.

use crate::text::{Words, count, is_space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Answer,
    Reasoning,
    /// Someone else, or something that the writer only shows.
    Speaker,
    Call,
    /// One part of a call.
    Argument,
    /// Markup that says nothing about the text.
    Padding,
}

/// How much of the text a marker speaks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Up to its closer.
    Element,
    /// Up to the next turn.
    Turn,
    /// Up to the next turn, with the role of the word that follows it.
    Header,
    EndOfTurn,
    Nothing,
}

use Reach::*;
use Role::*;

#[rustfmt::skip]
static MARKERS: [(Role, Reach, Words); 12] = [
    (Answer, Element, Words::of(
        "answer final_answer final output json result response reply solution box text message")),
    (Answer, Turn, Words::of("assistant model im_assistant chatbot_token")),
    (Reasoning, Element, Words::of(
        "reflection analysis inner_monologue monologue deliberation plan planning cot channel inner \
        思考 思维 推理 생각 gedanken réflexion pensamiento pensamento размышления")),
    (Speaker, Element, Words::of(
        "!__ example examples sample draft del strike error warning stderr stdout log quote \
        blockquote user human system context document input observation inst available_tools \
        previous old original bad wrong incorrect rejected 草稿 示例 例 下書き 예시 초안 entwurf \
        beispiel brouillon exemple borrador ejemplo rascunho exemplo черновик пример")),
    (Speaker, Turn, Words::of(
        "user human system tool ipython function developer observation environment im_user \
        im_system user_token system_token")),
    (Call, Element, Words::of(
        "tool_call tool_calls toolcall tool_use tool_request tools function_call function_calls \
        functioncall function invoke call calls action python tool_calls_section \
        toolcalls longcat_tool_call zyphra_tool_call iquest_tool_call dots_function_call")),
    (Argument, Element, Words::of(
        "parameter param argument arg_key arg_value param_key param_value longcat_arg_key longcat_arg_value")),
    (Call, Turn, Words::of("python_tag tool_call tool_calls function_call plugin tool_sep tool_call_argument_begin")),
    (Padding, Element, Words::of("details summary pre code")),
    (Padding, Header, Words::of(
        "im_start start_of_turn turn start_header_id header_start start_of_role")),
    (Padding, EndOfTurn, Words::of(
        "im_end end_of_turn eot_id eom_id eot eom eos end call return endoftext end_of_text \
        end_of_sentence end_of_document end_of_msg end_of_turn_token")),
    (Padding, Nothing, Words::of(
        "s bos pad unk br hr start begin_of_text startoftext begin_of_sentence start_of_turn_token \
        end_header_id end_header header_end end_of_role im_sep im_middle sep constrain message args call_id \
        no_think nothink")),
];

/// A name that holds one of these is reasoning, in whatever shape.
const REASONING_STEMS: [&str; 4] = ["think", "thought", "reason", "scratch"];
/// A name with one of these and one of `RESULT_STEMS` is what a tool gave back.
const TOOL_STEMS: [&str; 4] = ["tool", "function", "search", "call"];
const RESULT_STEMS: [&str; 4] = ["response", "result", "output", "error"];
/// A name that is in no row, and holds one of these, may belong to a call.
const CALL_STEMS: [&str; 5] = ["tool", "function", "call", "invoke", "action"];

/// Attributes that only name or classify what a tag or a fence holds.
static NAMING: Words =
    Words::of("id index name title file filename path type format lang language class");

/// The words that start a line of a transcript or of ReAct, before a colon.
#[rustfmt::skip]
const LABELS: [(Role, &str); 5] = [
    (Answer, "final answer|answer|assistant|ai|response|output|助手|最终答案|回答|답변|antwort|réponse|\
        respuesta|resposta|ответ|here is my response|here's my response"),
    (Call, "action|action input|action_input"),
    (Reasoning, "thought|思考|생각|gedanke|pensée|pensamiento|pensamento|мысль"),
    (Speaker, "observation|user|human|system|tool|tool response|tool result|tool output|观察|用户|観察|\
        ユーザー|관찰|사용자|beobachtung|benutzer|nutzer|utilisateur|usuario|usuário|наблюдение|пользователь"),
    // Granite's reasoning. Unlike a thought of ReAct, no call that follows it is meant.
    (Speaker, "here is my thought process|here's my thought process"),
];

/// For the fuzzers' dictionary.
pub fn marker_names() -> impl Iterator<Item = &'static str> {
    MARKERS.iter().flat_map(|(.., names)| names.iter())
}

/// For the fuzzers' dictionary.
pub fn label_words() -> impl Iterator<Item = &'static str> {
    LABELS.iter().flat_map(|(_, labels)| labels.split('|'))
}

/// The first row that has this name, and a reach that `admits` accepts.
pub fn find(name: &str, admits: impl Fn(Reach) -> bool) -> Option<(Role, Reach)> {
    let mut rows = MARKERS.iter().filter(|(_, reach, _)| admits(*reach));
    rows.find(|(.., names)| names.has(name.as_bytes())).map(|&(role, reach, _)| (role, reach))
}

/// The role of a name that is in no row, if its parts tell.
pub fn role_by_stem(name: &str) -> Option<Role> {
    if holds(name, &REASONING_STEMS) {
        return Some(Reasoning);
    }
    (holds(name, &TOOL_STEMS) && holds(name, &RESULT_STEMS)).then_some(Speaker)
}

/// Whether these attributes may say something of the value, as `status="rejected"` does.
pub fn has_words(attributes: &[u8]) -> bool {
    let mut pairs = attributes.split(|&byte| is_space(byte)).filter(|pair| !pair.is_empty());
    pairs.any(|pair| !NAMING.has(&pair[..count(pair, |byte| byte != b'=')]))
}

pub fn suggests_call(name: &str) -> bool {
    holds(name, &CALL_STEMS)
}

pub fn label_role(words: &str) -> Option<Role> {
    let row = LABELS.iter().find(|(_, labels)| {
        // The search for a substring is quick, and turns most words away.
        labels.contains(words) && labels.split('|').any(|label| label == words)
    });
    row.map(|&(role, _)| role)
}

fn holds(name: &str, stems: &[&str]) -> bool {
    stems.iter().any(|stem| name.contains(stem))
}
