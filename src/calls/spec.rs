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
    /// All that its namespace says of itself.
    pub namespace: Option<Members>,
    pub name: String,
    portable_name: String,
    pub schema: String,
    fields: Members,
}

impl Function {
    fn of(entry: Field, namespace: Option<Field>, tools: &Tools) -> Option<Self> {
        let (name, value) =
            (entry.get("name").label()?, serde_json::from_str::<Value>(entry.raw()).ok()?);
        let converted = schema_of(&value)?;
        let written = SCHEMAS.iter().map(|key| entry.get(key)).find(|schema| schema.exists());
        let is_as_converted =
            |text: &&str| serde_json::from_str::<Value>(text).is_ok_and(|it| it == converted);
        let schema = match written.map(|schema| schema.get("json").or(schema).raw()) {
            Some(text) if is_as_converted(&text) => of_object(text, &converted),
            Some(_) => of_object(&converted.to_string(), &converted),
            None => ANY_OBJECT.to_owned(),
        };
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

    /// Its name, its description and those of its fields that the provider `knows`. A name that the
    /// provider does not take, or one in a namespace, becomes another, which a call is then read by.
    pub fn described(&self, knows: &[&str], takes: fn(&str) -> bool) -> Members {
        let is_kept = self.namespace.is_none() && takes(&self.name);
        let name = if is_kept { &self.name } else { &self.portable_name };
        self.fields.only(&[knows, &["description"]].concat()).with_text("name", &**name)
    }
}

/// What most providers take as a name.
pub fn is_plain_name(name: &str) -> bool {
    names::is_made_of(name, "")
}

/// `text`, which is `schema`, with the type that providers require of arguments.
fn of_object(text: &str, schema: &Value) -> String {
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
        let (mut functions, mut others) = (Vec::new(), Vec::new());
        for Entry { pointer, namespace, .. } in self.entries() {
            let Some(entry) = find(pointer) else { continue };
            match Function::of(entry, namespace.as_deref().and_then(find), self) {
                Some(function) => functions.push(function),
                None if entry.get("functionDeclarations").exists() => {
                    let beside = Members::of(entry, &["functionDeclarations"]);
                    others.extend((!beside.is_empty()).then(|| beside.to_json()));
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
