//! Finds in a row what it asks to have gated: its id, its reply, its source and so on.

use std::borrow::Cow;
use std::collections::HashSet;

use jmend::__private::{Formatter, segments};
use jmend::{Input, Options, Response};
use serde_json::json;

use super::providers;
use super::row::Row;
use crate::args::Batch;
use crate::diagnostics::explain;
use crate::status::Trouble;

pub struct Request<'a> {
    /// As JSON.
    pub id: &'a str,
    pub reply: Reply<'a>,
    /// The members that `--keep` adds to the accepted row, each after a comma.
    pub kept: String,
    pub options: Cow<'a, Options>,
    pub prompt: Option<Cow<'a, str>>,
    /// The row should have a source and has none, as after a scan that failed.
    pub has_lost_source: bool,
}

impl Request<'_> {
    pub fn has_source(&self) -> bool {
        self.options.source_text().is_some() && !self.has_lost_source
    }
}

pub enum Reply<'a> {
    Text(Cow<'a, str>),
    Response(Box<Response>),
}

impl Reply<'_> {
    pub fn input(&self) -> Input<'_> {
        match self {
            Self::Text(text) => Input::from(&**text),
            Self::Response(response) => Input::from(&**response),
        }
    }

    fn in_response(response: &str, options: &Options) -> Result<Self, String> {
        let response = options.read(response).map_err(|error| explain(&error))?;
        Ok(Self::Response(Box::new(response)))
    }
}

/// Which of a row's fields hold what.
pub struct Fields {
    id: Option<String>,
    text: String,
    source: String,
    kept: Vec<Kept>,
    /// `--source-field` was given, so each row must have a source.
    needs_source: bool,
    /// `--from` was given, so the text is a provider's response.
    holds_response: bool,
    /// A row's prompt is read only if the model can be asked again.
    needs_prompt: bool,
}

/// A field that `--keep` names.
struct Kept {
    field: String,
    /// The start of its member in the accepted row, such as `,"tag":`.
    member_start: String,
}

impl Fields {
    pub fn of(args: &Batch) -> Result<Self, Trouble> {
        Ok(Self {
            id: args.id.clone(),
            text: args.text.clone(),
            source: args.source_field().to_owned(),
            kept: kept(&args.keep)?,
            needs_source: args.source_field.is_some(),
            holds_response: args.from.is_some(),
            needs_prompt: args.asks_again(),
        })
    }

    /// `shared` are the options of the whole batch. It fails with why the row is unusable.
    pub fn request<'a>(&self, row: &Row<'a>, shared: &'a Options) -> Result<Request<'a>, String> {
        let source = row.string(&self.source)?.filter(|text| !text.trim().is_empty());
        // A locale that is no string is some other program's field.
        let locale = row.string("locale").ok().flatten();
        // `{"source": null}`, with no `--source` to stand in for it.
        let expects_source =
            self.needs_source || (row.has_field(&self.source) && shared.source_text().is_none());
        let has_lost_source = expects_source && source.is_none();
        let mut options = Cow::Borrowed(shared);
        if source.is_some() || locale.is_some() {
            let own = shared.clone().for_row(source.as_deref(), locale.as_deref());
            options = Cow::Owned(own.map_err(|error| error.to_string())?);
        }

        let (reply, default_id) = match self.text(row)? {
            Some(text) if self.holds_response => (Reply::in_response(&text, &options)?, "id"),
            Some(text) => (Reply::Text(text), "id"),
            None => {
                let Some(response) = providers::response(row)? else {
                    return Err(row.earlier_error().unwrap_or_else(|| lacks(&self.text, "--text")));
                };
                (Reply::in_response(&response, &options)?, providers::id_field(row).unwrap_or("id"))
            }
        };
        let id_field = self.id.as_deref().unwrap_or(default_id);
        let id = row.get(&row.own_name(id_field))?.ok_or_else(|| lacks(id_field, "--id"))?;
        let prompt = if self.needs_prompt { row.string("prompt")? } else { None };
        Ok(Request { id, reply, kept: self.kept_members(row)?, options, prompt, has_lost_source })
    }

    /// Why `request` cannot be checked, if it lacks a source. No new reply could mend that.
    pub fn source_fault(&self, request: &Request) -> Option<String> {
        if request.options.lacks_source() {
            Some(format!(
                "the checks need a source, and the row has none in {}; name its field with --source-field",
                json!(self.source)
            ))
        } else if request.has_lost_source {
            Some(format!(
                "the row has no source in {}, so its value cannot be checked",
                json!(self.source)
            ))
        } else {
            None
        }
    }

    fn text<'a>(&self, row: &Row<'a>) -> Result<Option<Cow<'a, str>>, String> {
        let name = row.own_name(&self.text);
        match row.get(&name)? {
            // A response may stand in the row as it is, and not in a string.
            Some(json) if self.holds_response && !json.starts_with('"') => Ok(Some(json.into())),
            _ => row.string(&name),
        }
    }

    fn kept_members(&self, row: &Row) -> Result<String, String> {
        let mut members = String::new();
        for Kept { field, member_start } in &self.kept {
            let value = row.get(&row.own_name(field))?.unwrap_or("null");
            members += member_start;
            members += &Formatter::compact().format(value);
        }
        Ok(members)
    }
}

fn lacks(field: &str, flag: &str) -> String {
    format!("the row has no field {}; name another with {flag}", json!(field))
}

fn kept(fields: &[String]) -> Result<Vec<Kept>, Trouble> {
    let mut names = HashSet::from(["id".to_owned(), "value".to_owned()]);
    let mut kept = Vec::new();
    for field in fields {
        // A pointer such as `/meta/tag` is kept under its last step.
        let last_step = if field.starts_with('/') { segments(field).last() } else { None };
        let name = last_step.unwrap_or_else(|| field.clone());
        let key = json!(name);
        if !names.insert(name) {
            let message = format!("--keep {field} would give the accepted row a second {key}");
            return Err(Trouble::Usage(message));
        }
        kept.push(Kept { field: field.clone(), member_start: format!(",{key}:") });
    }
    Ok(kept)
}
