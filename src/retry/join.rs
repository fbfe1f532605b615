//! Joins a list that was cut off with the reply that continues it.

use std::collections::HashSet;

use crate::json::{Finder, Kind, Node, Tree, clip, quote, segments};
use crate::options::Options;
use crate::outcome::{Outcome, Report, Resume};
use crate::rule::Rule;

/// A value whose only fault is that it stops inside a list, after at least one whole element.
pub struct CutList {
    /// Closed, and not yet repaired towards a schema: that is done once, on the joined value.
    json: String,
    resume: Resume,
}

impl CutList {
    /// `report` is on `reply`, under all of the `options`.
    pub fn find(options: &Options, reply: &[u8], report: &Report) -> Option<Self> {
        let outcome = options.syntax_only().repair(reply).ok()?;
        let resume = only_cut(&outcome)?.filter(|resume| resume.count > 0)?;
        // The rest of the list cannot mend an element that is already whole.
        let is_in_whole_element = |path: &str| {
            let index = path.strip_prefix(&resume.path).and_then(|rest| segments(rest).next());
            index
                .and_then(|index| index.parse::<usize>().ok())
                .is_some_and(|index| index < resume.count)
        };
        let mut failures = report.objections.iter().filter(|objection| objection.rule.is_check());
        let is_sound = !failures.any(|failure| is_in_whole_element(&failure.path));
        is_sound.then(|| Self { json: outcome.into_json().into_owned(), resume })
    }

    /// Asking for the last element again shows where the reply picks up.
    pub fn request(&self) -> String {
        let Resume { path, count, last } = &self.resume;
        let list = if path.is_empty() { "the array".to_owned() } else { clip(path, 200) };
        format!(
            "Your reply was cut off after element {count} of {list}, which is:\n{}\n\n\
             Send only the rest, as one JSON array: that element once more, then all that follow it.",
            last.as_deref().unwrap_or_default()
        )
    }

    /// The joined text and where its seam is. If `rest` is cut off too, so is the text.
    pub fn join(&self, rest: &Outcome) -> Option<(String, usize)> {
        let (old_tree, new_tree) = (Tree::new(&self.json), Tree::new(rest.json()));
        let old_levels = self.levels(&old_tree)?;
        let (new_levels, new_path) = self.levels_of_rest(&new_tree)?;
        let whole_count = match rest.is_complete() {
            true => rest.verdict().is_accepted().then_some(usize::MAX)?,
            false => only_cut(rest)?.filter(|resume| resume.path == new_path)?.count,
        };
        let old_list = *old_levels.last()?;
        let old: Vec<_> = old_list.children().take(self.resume.count).collect();
        let new: Vec<_> = new_levels.last()?.children().take(whole_count).collect();
        let (kept, repeated) = match overlap(&old, &new) {
            0 if is_rewrite(&old, &new) => (0, 0),
            repeated => (old.len(), repeated),
        };

        let seam =
            kept.checked_sub(1).map_or(old_list.span().start + 1, |last| old[last].span().end);
        let mut text = self.json[..seam].to_owned();
        for (index, element) in new[repeated..].iter().enumerate() {
            text += if kept + index > 0 { ", " } else { "" };
            text += element.text();
        }
        if !rest.is_complete() {
            return Some((text + ",", seam));
        }
        text += "]";
        let is_whole_value = new_levels.len() == old_levels.len() && new_path == self.resume.path;
        for (depth, &level) in old_levels.iter().enumerate().rev().skip(1) {
            if is_whole_value {
                add_later_entries(level, new_levels[depth], &mut text);
            }
            text += if level.kind() == Kind::Object { "}" } else { "]" };
        }
        Some((text, seam))
    }

    /// The containers from the root down to the list.
    fn levels<'t>(&self, tree: &'t Tree) -> Option<Vec<Node<'t>>> {
        let (finder, mut levels) = (Finder::new(tree), vec![tree.root()]);
        for segment in segments(&self.resume.path) {
            levels.push(finder.child(*levels.last()?, &segment)?);
        }
        (levels.last()?.kind() == Kind::Array).then_some(levels)
    }

    /// The rest may come in the whole value again, by itself, or under the list's own key.
    fn levels_of_rest<'t>(&self, tree: &'t Tree) -> Option<(Vec<Node<'t>>, &str)> {
        let (root, path) = (tree.root(), self.resume.path.as_str());
        if let Some(levels) = self.levels(tree) {
            return Some((levels, path));
        }
        if root.kind() == Kind::Array {
            return Some((vec![root], ""));
        }
        let own_key = &path[path.rfind('/')?..];
        let list = Finder::new(tree).find(own_key).filter(|list| list.kind() == Kind::Array)?;
        Some((vec![root, list], own_key))
    }
}

/// Where the value stopped, unless it has a fault that a join would hide.
fn only_cut(outcome: &Outcome) -> Option<Option<Resume>> {
    let report = Report::without_value(outcome);
    report
        .objections
        .iter()
        .all(|objection| objection.rule == Rule::CutOff)
        .then_some(report.resume)
}

/// The most elements that both end `old` and start `new`, by Knuth, Morris and Pratt.
fn overlap(old: &[Node], new: &[Node]) -> usize {
    let mut borders = vec![0; new.len() + 1];
    let advance = |borders: &[usize], mut matched: usize, element: Node| loop {
        match new.get(matched) {
            Some(next) if next.equals(element) => return matched + 1,
            _ if matched == 0 => return 0,
            _ => matched = borders[matched],
        }
    };
    for index in 1..new.len() {
        borders[index + 1] = advance(&borders, borders[index], new[index]);
    }
    old.iter().fold(0, |matched, &element| advance(&borders, matched, element))
}

/// Whether `new` is the list from its start again, with changes. It then takes the place of `old`.
fn is_rewrite(old: &[Node], new: &[Node]) -> bool {
    let agree =
        |index: usize| old.get(index).zip(new.get(index)).is_some_and(|(a, b)| a.equals(*b));
    let reaches_last =
        || old.last().is_some_and(|last| new.iter().any(|element| element.equals(*last)));
    // Numbers and words repeat by chance, where a record does not.
    agree(0) && (old[0].size() > 1 || agree(1) || reaches_last())
}

fn add_later_entries(old: Node, new: Node, text: &mut String) {
    let known: HashSet<_> = old.entries().map(|(segment, _)| segment).collect();
    for (segment, value) in new.entries().filter(|(segment, _)| !known.contains(segment)) {
        let key = if old.kind() == Kind::Object { quote(&segment) + ": " } else { String::new() };
        *text += &format!(", {key}{}", value.text());
    }
}
