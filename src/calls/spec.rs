//! Writes the tools out again, for any provider. It goes back to their text, since the order of a
//! schema's keys is the order in which a model fills them in.

use serde_json::Value;

use crate::calls::field::Field;
use crate::calls::members::Members;
use crate::json::{Finder, Formatter, Tree};
use crate::provider::Provider;
use crate::tools::{Entry, SCHEMAS, Tools, names, schema_of};

const ANY_OBJECT: &str = r#"{"type":"object","properties":{}}"#;

/// A tool with JSON arguments.
pub struct Function {
    /// The members of its namespace, apart from the list of tools.
    pub namespace: Option<Members>,
    pub name: String,
    portable_name: String,
    pub schema: String,
    fields: Members,
}

impl Function {
    fn of(entry: Field, namespace: Option<Field>, tools: &Tools) -> Option<Self> {
        let name = entry.get("name").label()?;
        let schema = schema_text(entry)?;
        let group = namespace.and_then(|namespace| namespace.get("name").label());
        let portable_name =
            tools.find(group.as_deref(), &name).map(|found| found.tool.portable_name.clone());
        let is_undescribed = entry.get("description").str().trim().is_empty();
        let fields = Members::of(entry, &SCHEMAS);
        Some(Self {
            namespace: namespace.map(|namespace| Members::of(namespace, &["tools"])),
            portable_name: portable_name.unwrap_or_else(|| names::portable(&name)),
            name,
            schema,
            fields: if is_undescribed { fields.without("description") } else { fields },
        })
    }

    pub fn namespace_name(&self) -> Option<&str> {
        self.namespace.as_ref()?.get("name")
    }

    /// Its name, its description and its `known_fields`. A name that the provider does not take, or
    /// one in a namespace, becomes the portable one, which a call is then read by.
    pub fn described(&self, known_fields: &[&str], takes_name: fn(&str) -> bool) -> Members {
        let is_kept = self.namespace.is_none() && takes_name(&self.name);
        let name = if is_kept { &self.name } else { &self.portable_name };
        self.fields.only(&[known_fields, &["description"]].concat()).with_text("name", &**name)
    }
}

/// What most providers take as a name.
pub fn is_plain_name(name: &str) -> bool {
    names::is_made_of(name, "")
}

/// The schema of a tool's arguments, in the text that it was given in unless it had to be converted.
fn schema_text(entry: Field) -> Option<String> {
    let converted = schema_of(&serde_json::from_str(entry.raw()).ok()?)?;
    let Some(written) = SCHEMAS.iter().map(|key| entry.get(key)).find(|schema| schema.exists())
    else {
        return Some(ANY_OBJECT.to_owned());
    };
    // Bedrock wraps a schema in `{"json": ...}`.
    let text = written.get("json").or(written).raw();
    if serde_json::from_str::<Value>(text).is_ok_and(|schema| schema == converted) {
        Some(with_object_type(text, &converted))
    } else {
        Some(with_object_type(&converted.to_string(), &converted))
    }
}

/// `text`, which is `schema`, with the type that providers require of arguments.
fn with_object_type(text: &str, schema: &Value) -> String {
    match (schema.as_object(), text.strip_prefix('{')) {
        (Some(members), _) if members.contains_key("type") => text.to_owned(),
        (Some(members), Some(rest)) if !members.is_empty() => {
            format!(r#"{{"type":"object",{rest}"#)
        }
        _ => ANY_OBJECT.to_owned(),
    }
}

impl Tools {
    /// The list of tools to send to `provider`, as JSON. A tool that some provider describes or runs
    /// itself is passed on as it was given, after the others.
    ///
    /// ```
    /// let tools = jmend::Tools::new(r#"[{"name": "ls", "inputSchema": {"type": "object"}}]"#)?;
    /// let list = tools.spec(jmend::Provider::Anthropic);
    /// assert_eq!(list, r#"[{"input_schema":{"type":"object"},"name":"ls"}]"#);
    /// # Ok::<(), jmend::SetupError>(())
    /// ```
    pub fn spec(&self, provider: Provider) -> String {
        let json = crate::engine::syntax::repair(self.definition())
            .map(|outcome| outcome.into_json())
            .unwrap_or_default();
        let tree = Tree::new(&json);
        let finder = Finder::new(&tree);
        let find = |pointer: &str| finder.find(pointer).map(Field::new);
        let mut functions = Vec::new();
        let mut others = Vec::new();
        for Entry { pointer, namespace, .. } in self.entries() {
            let Some(entry) = find(pointer) else { continue };
            match Function::of(entry, namespace.as_deref().and_then(find), self) {
                Some(function) => functions.push(function),
                None if entry.get("functionDeclarations").exists() => {
                    let beside = Members::of(entry, &["functionDeclarations"]);
                    if !beside.is_empty() {
                        others.push(beside.to_json());
                    }
                }
                None => others.push(entry.raw().to_owned()),
            }
        }
        let written =
            if functions.is_empty() { Vec::new() } else { (provider.writer().tools)(&functions) };
        let entries = Vec::from_iter(written.iter().map(Members::to_json).chain(others));
        Formatter::compact().format(&format!("[{}]", entries.join(",")))
    }
}
