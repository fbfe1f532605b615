//! The hash of a batch's settings, under which its ledger keeps the model's replies.

use std::path::PathBuf;

use jmend::__private::Scoped;
use sha2::{Digest, Sha256};

use crate::args::{Batch, Gate};
use crate::settings;
use crate::status::Trouble;

/// Covers all that can change what the model is asked, or what becomes of its reply.
pub fn fingerprint(args: &Batch) -> Result<String, Trouble> {
    // Each field is named, so that a new flag cannot be forgotten here.
    let Gate {
        allow,
        deny,
        config: _,
        schema,
        no_coerce,
        coerce,
        source,
        locale,
        checks,
        encoding,
        max_depth,
        max_bytes,
    } = &args.gate;
    let read = |path: &Option<PathBuf>| {
        path.as_deref().map(|path| settings::read(path, &args.gate)).transpose()
    };
    let source =
        source.as_deref().map(|path| settings::read_encoded(path, &args.gate)).transpose()?;
    let files = [read(schema)?, source, read(checks)?, read(&args.retries.prompt)?];
    let coded = |Scoped { rule, scope }: &Scoped| format!("{}{scope}", rule.code());
    let [allow, deny] = [allow, deny].map(|rules| Vec::from_iter(rules.iter().map(coded)));
    let codes = (allow, deny, Vec::from_iter(coerce.iter().map(|rule| rule.code())));
    let retries = (&args.retries.retry_with, args.retries.retries, args.retries.retry_timeout);
    let mut all = serde_json::json!([
        files, codes, no_coerce, max_depth, max_bytes, args.id, args.text, retries
    ]);
    // These count only when given, so that the replies which an earlier jmend saved are still found.
    let later = [
        locale.clone(),
        encoding.map(|own| own.name().to_owned()),
        args.source_field.clone(),
        args.from.map(settings::provider),
    ];
    if later.iter().any(Option::is_some) {
        all = serde_json::json!([all, later]);
    }
    Ok(Sha256::digest(all.to_string()).iter().map(|byte| format!("{byte:02x}")).collect())
}
