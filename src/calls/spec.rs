//! Writes the tools out again, for any provider. It goes back to their text, since the order of a
//! schema's keys is the order in which a model fills them in.

use serde_json::Value;

use crate::calls::field::Field;
use crate::calls::members::Members;
use crate::json::{Finder, Formatter, Tree, decode};
use crate::provider::Provider;
use crate::tools::{Entry, SCHEMAS, Tools, schema_of};

/// A tool with JSON arguments.
pub struct Function {
    /// All that its namespace says of itself.
    pub namespace: Option<Members>,
    pub name: String,
    pub schema: String,
    fields: Members,
}

impl Function {
    fn of(entry: Field, namespace: Option<Field>) -> Option<Self> {
        let (name, value) =
            (entry.get("name").label()?, serde_json::from_str::<Value>(entry.raw()).ok()?);
        let converted = schema_of(&value)?;
        let written = SCHEMAS.iter().map(|key| entry.get(key)).find(|schema| schema.exists());
        let schema = match written.map(|schema| schema.get("json").or(schema).raw()) {
            Some(text)
                if serde_json::from_str::<Value>(text).is_ok_and(|schema| schema == converted) =>
            {
                text.to_owned()
            }
            Some(_) => converted.to_string(),
            None => r#"{"type":"object","properties":{}}"#.to_owned(),
        };
        let namespace = namespace.map(|namespace| Members::of(namespace, &["tools"]));
        Some(Self { namespace, name, schema, fields: Members::of(entry, &SCHEMAS) })
    }

    pub fn namespace_name(&self) -> Option<&str> {
        self.namespace.as_ref()?.get("name")
    }

    /// Its name, its description and those of its fields that the provider `knows`. A namespace
    /// becomes a prefix, which a call's name is then read with.
    pub fn described(&self, knows: &[&str]) -> Members {
        let prefix =
            self.namespace_name().map_or(String::new(), |name| format!("{}_", decode(name)));
        self.fields
            .only(&[knows, &["description"]].concat())
            .with_text("name", &*(prefix + &self.name))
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
            match Function::of(entry, namespace.as_deref().and_then(find)) {
                Some(function) => functions.push(function),
                None => others.push(entry.raw().to_owned()),
            }
        }
        let written =
            if functions.is_empty() { Vec::new() } else { (provider.writer().tools)(&functions) };
        let entries = Vec::from_iter(written.iter().map(Members::to_json).chain(others));
        Formatter::compact().format(&format!("[{}]", entries.join(",")))
    }
}
