//! Joins a list that was cut off with the reply that continues it.

use std::collections::HashSet;

use crate::gate::Options;
use crate::json::{Finder, Kind, Node, Tree, clip, quote, segments};
use crate::outcome::{Outcome, Report, Resume};
use crate::rule::Rule;
use crate::text::Slice;

/// A value whose only fault is that it stops inside a list, after at least one whole element.
pub struct CutList {
    /// Closed, and not yet repaired towards a schema: that is done once, on the joined value.
    json: String,
    resume: Resume,
}

impl CutList {
    /// `report` is on `reply`, with its schema and checks. The `options` have none.
    pub fn find(options: &Options, reply: &[u8], report: &Report) -> Option<Self> {
        let outcome = options.repair(reply).ok()?;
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
        let (kept, repeated) = alignment(&old, &new)?;
        // An element had begun, so a rest that ends without it is not the rest.
        let had_begun = old_list.children().count() > old.len();
        if had_begun && rest.is_complete() && kept + new.len() - repeated <= old.len() {
            return None;
        }

        let seam =
            kept.checked_sub(1).map_or(old_list.span().start + 1, |last| old[last].span().end);
        let mut text = self.json.part(..seam).to_owned();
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
        let own_key = path.part(path.rfind('/')?..);
        let list = Finder::new(tree).find(own_key).filter(|list| list.kind() == Kind::Array)?;
        Some((vec![root, list], own_key))
    }
}

/// Where the value stopped, unless it has a fault that a join would hide.
fn only_cut(outcome: &Outcome) -> Option<Option<Resume>> {
    let report = Report::withheld(outcome);
    report
        .objections
        .iter()
        .all(|objection| objection.rule == Rule::CutOff)
        .then_some(report.resume)
}

/// How many elements of `old` stay, and how many of `new` only repeat them.
fn alignment(old: &[Node], new: &[Node]) -> Option<(usize, usize)> {
    let repeated = overlap(old, new);
    let Some(&first) = new.first().filter(|_| repeated == 0) else {
        return Some((old.len(), repeated));
    };
    // Numbers and words repeat by chance, where a record does not.
    let evidence = |from: usize, most: usize| {
        let pairs = old[from..].iter().zip(new).take(most).filter(|(a, b)| is_same(**a, **b));
        pairs.map(|(element, _)| element.size().min(2)).sum::<usize>()
    };
    let has_last =
        || old.last().is_some_and(|&last| new.iter().any(|&element| is_same(element, last)));
    if evidence(0, usize::MAX) >= 2.max(old.len().min(new.len()) / 2)
        || evidence(0, 1) > 0 && has_last()
    {
        // The list again from its start, with changes.
        return (new.len() > old.len()).then_some((0, 0));
    }
    let is_from_inside = (0..old.len()).any(|from| evidence(from, 2) >= 2);
    let is_foreign =
        old.iter().all(|element| element.kind() == old[0].kind() && element.kind() != first.kind());
    (!is_from_inside && !is_foreign).then_some((old.len(), 0))
}

/// `"2"` is 2 here, since a schema may yet make it so.
fn is_same(left: Node, right: Node) -> bool {
    left.equals(right)
        || left.kind() != right.kind()
            && left.text().trim_matches('"') == right.text().trim_matches('"')
}

/// The most elements that both end `old` and start `new`, by Knuth, Morris and Pratt.
fn overlap(old: &[Node], new: &[Node]) -> usize {
    let mut borders = vec![0; new.len() + 1];
    let advance = |borders: &[usize], mut matched: usize, element: Node| loop {
        match new.get(matched) {
            Some(&next) if is_same(next, element) => return matched + 1,
            _ if matched == 0 => return 0,
            _ => matched = borders[matched],
        }
    };
    for index in 1..new.len() {
        borders[index + 1] = advance(&borders, borders[index], new[index]);
    }
    old.iter().fold(0, |matched, &element| advance(&borders, matched, element))
}

fn add_later_entries(old: Node, new: Node, text: &mut String) {
    let known: HashSet<_> = old.entries().map(|(segment, _)| segment).collect();
    for (segment, value) in new.entries().filter(|(segment, _)| !known.contains(segment)) {
        let key = if old.kind() == Kind::Object { quote(&segment) + ": " } else { String::new() };
        *text += &format!(", {key}{}", value.text());
    }
}
