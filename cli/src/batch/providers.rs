//! Rows that are lines of a provider's batch output.

use std::borrow::Cow;

use serde_json::json;

use super::row::Row;

/// The field that names a row for OpenAI and Anthropic.
const CUSTOM_ID: &str = "custom_id";
const GEMINI_ID: &str = "key";
const BEDROCK_ID: &str = "recordId";

/// A response, or an error in the form of one. `Err` says why the row cannot be read.
type Found<'a> = Result<Option<Cow<'a, str>>, String>;

/// The field that names the row, if it is such a line. Those of Vertex have none.
pub fn id_field(row: &Row) -> Option<&'static str> {
    let has = |name: &str| row.get(name) != Ok(None);
    if has(CUSTOM_ID) {
        Some(CUSTOM_ID)
    } else if has(GEMINI_ID) && (has("response") || has("error")) {
        Some(GEMINI_ID)
    } else if has(BEDROCK_ID) {
        Some(BEDROCK_ID)
    } else {
        None
    }
}

/// The response in the row, if it is such a line.
pub fn response<'a>(row: &Row<'a>) -> Found<'a> {
    let is_vertex = row.get("request")?.is_some() && row.get("response")?.is_some();
    let id_field = id_field(row);
    if id_field == Some(CUSTOM_ID) {
        return of_openai_or_anthropic(row);
    }
    let error = row.get("error")?;
    let status = row.get("status")?;
    if id_field.is_none() && !is_vertex {
        return Ok(None);
    }
    if let Some(error) = error {
        return failed(error);
    }
    // Vertex reports a success as `""` or `{}`.
    if is_vertex
        && let Some(status) = status
        && status.len() > "{}".len()
    {
        return failed(status);
    }
    Ok(row.get("response")?.or(row.get("modelOutput")?).map(Cow::from))
}

/// OpenAI's line has a `response`, and Anthropic's a `result`.
fn of_openai_or_anthropic<'a>(row: &Row<'a>) -> Found<'a> {
    let response = row.inner("response").unwrap_or_default();
    let result = row.inner("result").unwrap_or_default();
    let status = response.get("status_code")?;
    let error = row.get("error")?;
    let result_type = result.string("type")?;
    if let Some(error) = error {
        return failed(error);
    }
    if let Some(status) = status
        && status != "200"
    {
        let body = response.inner("body").unwrap_or_default();
        return match body.get("error")? {
            Some(error) => failed(error),
            None => failed(&json!(format!("HTTP status {status}")).to_string()),
        };
    }
    match result_type.as_deref() {
        None => Ok(response.get("body")?.map(Cow::from)),
        Some("succeeded") => Ok(result.get("message")?.map(Cow::from)),
        Some(kind) => match result.inner("error")?.get("error")?.or(result.get("error")?) {
            Some(error) => failed(error),
            None => failed(&json!(format!("the request has the result {kind}")).to_string()),
        },
    }
}

/// The response that a provider gives for `error`, which is JSON.
fn failed(error: &str) -> Found<'static> {
    Ok(Some(format!(r#"{{"error":{error}}}"#).into()))
}
