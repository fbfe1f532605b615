//! What a request asks for, and the request that asks again.

use serde_json::value::RawValue;

use super::Policy;
use super::text::Hold;
use super::verdict::STAND_IN;
use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::gate::Options;
use crate::json::Tree;
use crate::tools::{CHANGES, SETTINGS, Tools, token_limit};

const HISTORIES: [&str; 2] = ["messages", "input"];

pub struct Asked {
    /// For its calls.
    pub options: Options,
    /// If it asks for JSON, the options for that.
    pub json: Option<Options>,
    /// Other services have these paths too.
    pub names_model: bool,
    /// It lists OpenAI's old `functions`.
    pub is_legacy: bool,
    pub can_be_repeated: bool,
    /// How many stand-ins its history ends in.
    pub stand_ins: usize,
}

pub fn parse(body: &[u8]) -> Option<Tree<'_>> {
    let body = body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body);
    serde_json::from_slice::<&RawValue>(body).ok().map(|json| Tree::new(json.get()))
}

impl Asked {
    /// A body that is not JSON asks for nothing, and the server will say so.
    pub fn of(body: &[u8], policy: &Policy, warnings: &mut Vec<String>) -> Self {
        let tree = parse(body).unwrap_or_else(|| Tree::new("null"));
        let request = Field::new(tree.root());
        let history = Vec::from_iter(HISTORIES.iter().flat_map(|key| request.get(key).items()));
        let tools = definitions(request, &history).and_then(|json| policy.tools(json, warnings));
        let is_queued = request.get("background").is_true();
        // The answer to a queued request comes on another path.
        let format = json_format(request).filter(|_| !is_queued || request.get("stream").is_true());
        let mut options = policy.settings.options.clone().messages(body);
        let json = format.map(|format| {
            let schema = format.get("json_schema").get("schema").or(format.get("schema"));
            let schema = schema.exists().then(|| policy.schema(schema.raw().to_owned(), warnings));
            schema.flatten().into_iter().fold(options.clone(), Options::schema)
        });
        options.calls.in_text &= tools.as_ref().is_some_and(Tools::allows_some);
        options.calls.tools = tools;
        let numbers =
            request.members().filter_map(|(key, value)| Some((key.str(), value.index()?)));
        options.calls.token_limit = token_limit(&numbers.collect());
        Self {
            names_model: request.get("model").exists(),
            is_legacy: request.get("functions").exists() && !request.get("tools").exists(),
            // A conversation that the server keeps would get the input twice, and a stream has
            // already named the response that the next request will point to.
            can_be_repeated: !(is_queued
                || request.get("conversation").exists()
                || request.get("previous_response_id").exists() && request.get("stream").is_true()),
            stand_ins: stand_ins(&history),
            options,
            json,
        }
    }

    pub fn expects_nothing(&self) -> bool {
        self.options.calls.tools.is_none() && self.json.is_none()
    }

    pub fn hold(&self) -> Hold {
        let calls = &self.options.calls;
        match &calls.tools {
            tools if self.json.is_some() => Hold::All(tools.clone()),
            Some(tools) if calls.in_text => Hold::Calls(tools.clone()),
            _ => Hold::Nothing,
        }
    }
}

/// Only the parts of a request that concern its tools, which an agent sends the same each time.
fn definitions(request: Field, history: &[Field]) -> Option<String> {
    let parts = history.iter().flat_map(|&item| item.get("content").items().chain([item]));
    let changes = parts.filter(|part| CHANGES.contains(&&*part.get("type").str()));
    let changes = Vec::from_iter(changes.map(|change| Members::of(change, &["id", "call_id"])));
    let present = SETTINGS.iter().filter(|key| request.get(key).exists());
    let settings =
        present.fold(Members::default(), |all, key| all.with(key, request.get(key).raw()));
    (!settings.is_empty() || !changes.is_empty())
        .then(|| settings.with_list("input", changes).to_json())
}

fn json_format(request: Field) -> Option<Field> {
    let formats = [
        request.get("response_format"),
        request.get("text").get("format"),
        request.get("output_config").get("format"),
        request.get("output_format"),
    ];
    formats.into_iter().find(|format| format.get("type").str().starts_with("json"))
}

/// Counts back to any other call, or to new words from the user.
fn stand_ins(history: &[Field]) -> usize {
    let mut count = 0;
    for &item in history.iter().rev() {
        let parts = || item.get("content").items().chain([item]);
        let is_result = |part: Field| part.get("type").str() == "tool_result";
        if item.get("role").str() == "user" && !parts().any(is_result) {
            break;
        }
        let blocks = parts()
            .filter(|part| ["tool_use", "function_call"].contains(&&*part.get("type").str()));
        let functions = item.get("tool_calls").items().map(|call| call.get("function"));
        for call in
            blocks.chain(functions).chain([item.get("function_call")]).filter(|call| call.exists())
        {
            let (name, arguments) =
                (call.get("name").str(), call.get("arguments").or(call.get("input")));
            // OpenCode files a call to an unknown tool under this name.
            if !(name.starts_with(STAND_IN)
                || name == "invalid" && arguments.raw().contains(STAND_IN))
            {
                return count;
            }
            count += 1;
        }
    }
    count
}

/// `body` with more messages at the end of its history. All else keeps its value.
pub fn with_messages(body: &[u8], messages: &[String]) -> Option<Vec<u8>> {
    let tree = parse(body)?;
    let request = Field::new(tree.root());
    let key = HISTORIES.into_iter().find(|key| request.get(key).exists())?;
    let history = request.get(key);
    let prompt = history
        .is_string()
        .then(|| object("role", "user").with("content", history.raw()).to_json());
    let all = prompt.as_deref().into_iter().chain(history.items().map(Field::raw));
    let all = Vec::from_iter(all.chain(messages.iter().map(String::as_str))).join(",");
    // The order of the keys stays, since a server's cache may depend on it.
    let members = tree.root().members().map(|(name, value)| match Field::new(name).is_key(key) {
        true => format!("{}:[{all}]", name.text()),
        false => format!("{}:{}", name.text(), value.text()),
    });
    Some(format!("{{{}}}", Vec::from_iter(members).join(",")).into_bytes())
}
