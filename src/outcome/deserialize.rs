//! Gives the value as a Rust type, and reports a mismatch as a schema error is reported.

use serde::Deserialize;
use serde_path_to_error::Segment;

use super::{Error, Outcome, Report};
use crate::inspect::Finding;
use crate::json::{Finder, Tree};

impl Outcome<'_> {
    /// The value as a `T`, through `serde_json`. A failure has a report, with a path and feedback.
    pub fn deserialize<'de, T: Deserialize<'de>>(&'de self) -> Result<T, Error> {
        let mut json = serde_json::Deserializer::from_str(&self.json);
        serde_path_to_error::deserialize(&mut json).map_err(|error| self.mismatch(error))
    }

    #[cold]
    fn mismatch(&self, error: serde_path_to_error::Error<serde_json::Error>) -> Error {
        let steps = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(index.to_string()),
            Segment::Map { key } | Segment::Enum { variant: key } => Some(key.clone()),
            Segment::Unknown => None,
        });
        // serde_json ends its message with a position in the repaired text, which the model never saw.
        let placed = error.inner().to_string();
        let message = placed.rsplit_once(" at line ").map_or(&*placed, |(message, _)| message);
        let tree = Tree::new(&self.json);
        let mut judged = self.clone();
        judged.add_findings([Finding::on_path(&Finder::new(&tree), steps, message)]);
        Error::deserialize(error.into_inner(), Report::withheld(&judged))
    }
}
