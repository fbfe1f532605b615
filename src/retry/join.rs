//! Joins a list that was cut off with the reply that continues it.

use std::collections::HashSet;

use super::alignment::Alignment;
use crate::gate::Options;
use crate::json::{Finder, Kind, Node, Tree, clip, quote, segments};
use crate::outcome::{Outcome, Report, Resume};
use crate::rule::Rule;
use crate::text::Slice;

/// How much a prompt quotes of the path to the list.
const LONGEST_QUOTED_PATH: usize = 200;

/// A value whose only fault is that it stops inside a list, after at least one whole element.
pub struct CutList {
    /// The value, closed. It is repaired towards a schema only once it has been joined.
    json: String,
    resume: Resume,
}

/// A list with its rest. If the rest was cut off too, so is the `text`.
pub struct Joined {
    pub text: String,
    /// Where the rest starts in the text.
    pub seam: usize,
}

/// Where a list stands in a value.
struct Nesting<'a> {
    /// The containers from the root down to the list.
    levels: Vec<Node<'a>>,
    path: &'a str,
}

impl CutList {
    /// `report` judges `reply` with its schema and its checks, and the `options` have neither.
    pub fn find(options: &Options, reply: &[u8], report: &Report) -> Option<Self> {
        let outcome = options.repair(reply).ok()?;
        let resume = only_cut(&outcome).filter(|resume| resume.count > 0)?;
        // The rest of the list cannot mend an element that is already whole.
        let is_in_whole_element =
            |path: &str| element_at(path, &resume.path).is_some_and(|index| index < resume.count);
        let mut failures = report.objections.iter().filter(|objection| objection.rule.is_check());
        let is_sound = !failures.any(|failure| is_in_whole_element(&failure.path));
        is_sound.then(|| Self { json: outcome.into_json().into_owned(), resume })
    }

    /// The words that ask for the rest. Asking for the last element again shows where the reply picks up.
    pub fn request(&self) -> String {
        let Resume { path, count, last } = &self.resume;
        let list =
            if path.is_empty() { "the array".to_owned() } else { clip(path, LONGEST_QUOTED_PATH) };
        format!(
            "Your reply was cut off after element {count} of {list}, which is:\n{}\n\n\
             Send only the rest, as one JSON array: that element once more, then all that follow it.",
            last.as_deref().unwrap_or_default()
        )
    }

    /// `None` unless `rest` continues the list.
    pub fn join(&self, rest: &Outcome) -> Option<Joined> {
        let old_tree = Tree::new(&self.json);
        let new_tree = Tree::new(rest.json());
        let old_nesting = self.nesting(&old_tree)?;
        let new_nesting = self.nesting_of_rest(&new_tree)?;
        let old_list = *old_nesting.levels.last()?;
        let old: Vec<_> = old_list.children().take(self.resume.count).collect();
        let new = whole_elements(rest, &new_nesting)?;
        let Alignment { kept, repeated } = Alignment::of(&old, &new)?;
        let added = &new[repeated..];
        // An element had begun, so a rest that ends without it is not the rest.
        let had_begun = old_list.children().count() > old.len();
        if had_begun && rest.is_complete() && kept + added.len() <= old.len() {
            return None;
        }

        let seam = match old[..kept].last() {
            Some(last) => last.span().end,
            None => old_list.span().start + "[".len(),
        };
        let mut text = self.json.part(..seam).to_owned();
        for (index, element) in added.iter().enumerate() {
            if kept + index > 0 {
                text += ", ";
            }
            text += element.text();
        }
        if rest.is_complete() {
            close(&old_nesting, &new_nesting, &mut text);
        } else {
            text += ",";
        }
        Some(Joined { text, seam })
    }

    /// Finds a list at the path where this one was cut.
    fn nesting<'a>(&'a self, tree: &'a Tree) -> Option<Nesting<'a>> {
        let path = self.resume.path.as_str();
        let finder = Finder::new(tree);
        let mut levels = vec![tree.root()];
        for segment in segments(path) {
            levels.push(finder.child(*levels.last()?, &segment)?);
        }
        (levels.last()?.kind() == Kind::Array).then_some(Nesting { levels, path })
    }

    /// The rest may come in the whole value again, by itself, or under the list's own key.
    fn nesting_of_rest<'a>(&'a self, tree: &'a Tree) -> Option<Nesting<'a>> {
        if let Some(nesting) = self.nesting(tree) {
            return Some(nesting);
        }
        let root = tree.root();
        if root.kind() == Kind::Array {
            return Some(Nesting { levels: vec![root], path: "" });
        }
        let own_key = self.resume.path.part(self.resume.path.rfind('/')?..);
        let list = Finder::new(tree).find(own_key).filter(|list| list.kind() == Kind::Array)?;
        Some(Nesting { levels: vec![root, list], path: own_key })
    }
}

/// Where the value stopped inside a list, unless it has a fault that a join would hide.
fn only_cut(outcome: &Outcome) -> Option<Resume> {
    let report = Report::withheld(outcome);
    let is_only_cut = report.objections.iter().all(|objection| objection.rule == Rule::CutOff);
    if is_only_cut { report.resume } else { None }
}

/// The index of the element that `path` leads into: 2 for `/rows/2/name`, if the `list` is `/rows`.
fn element_at(path: &str, list: &str) -> Option<usize> {
    segments(path.strip_prefix(list)?).next()?.parse().ok()
}

/// The whole elements of the list in `rest`. `None` if it has any fault but a cut in that list.
fn whole_elements<'a>(rest: &Outcome, nesting: &Nesting<'a>) -> Option<Vec<Node<'a>>> {
    let elements = nesting.levels.last()?.children();
    if rest.is_complete() {
        return rest.verdict().is_accepted().then(|| elements.collect());
    }
    let resume = only_cut(rest).filter(|resume| resume.path == nesting.path)?;
    Some(elements.take(resume.count).collect())
}

/// Closes the list and all that holds it. A rest that is the whole value again may have more to add.
fn close(old: &Nesting, new: &Nesting, text: &mut String) {
    *text += "]";
    let is_whole_value = new.levels.len() == old.levels.len() && new.path == old.path;
    for (depth, &level) in old.levels.iter().enumerate().rev().skip(1) {
        if is_whole_value {
            add_later_entries(level, new.levels[depth], text);
        }
        *text += if level.kind() == Kind::Object { "}" } else { "]" };
    }
}

fn add_later_entries(old: Node, new: Node, text: &mut String) {
    let known: HashSet<_> = old.entries().map(|(segment, _)| segment).collect();
    for (segment, value) in new.entries().filter(|(segment, _)| !known.contains(segment)) {
        let key = if old.kind() == Kind::Object { quote(&segment) + ": " } else { String::new() };
        *text += &format!(", {key}{}", value.text());
    }
}
