//! The parts of a string in which a marker stands for nothing: what a patch takes out, and sketches.

use std::ops::Range;

use crate::text::Slice;

/// Each opens the text that a block looks for, up to a line of `=`.
const SEARCHES: [&str; 3] = ["<<<<<<< SEARCH", "------- SEARCH", "<<<<<<< ORIGINAL"];
const PATCH_STARTS: [&str; 4] = ["@@ ", "*** Begin Patch", "*** Update File:", "diff --git "];
const PATCH_TARGETS: [&str; 3] = ["*** Update File:", "*** Add File:", "+++ "];
const PROSE_FILES: &str = "md markdown mdx mdc txt rst adoc org qmd";
/// After so many comment lines, another is a part of them.
const LONG_COMMENT: usize = 4;
/// From a comment that trails off to the one that takes it up.
const MOST_LINES_BETWEEN: usize = 6;
const PROSE_NAMES: &str = "readme changelog contributing notes todo";

#[derive(Default)]
pub struct Layout {
    /// The lines that a patch removes, or that a block looks for.
    taken_out: Vec<Range<usize>>,
    fenced: Vec<Range<usize>>,
    /// The lines that document the code, or go on with an earlier comment.
    remarks: Vec<Range<usize>>,
    has_prose: bool,
    pub is_patch: bool,
    /// A patch or a command in it writes a file that is no prose.
    writes_source: bool,
}

impl Layout {
    pub fn of(text: &str) -> Self {
        let (mut layout, mut is_sought, mut fence, mut at) = (Self::default(), false, None, 0);
        let mut remarks = Remarks::default();
        for line in text.split_inclusive('\n') {
            let span = at..at + line.len();
            at = span.end;
            layout.remarks.extend(remarks.take(line).then(|| span.clone()));
            layout.is_patch |=
                line.trim_end() == "@@" || PATCH_STARTS.iter().any(|start| line.starts_with(start));
            is_sought = SEARCHES.iter().any(|start| line.starts_with(start))
                || is_sought && !line.starts_with("=====") && !line.starts_with(">>>>>");
            layout.writes_source |= written_file(line).is_some_and(|path| !is_prose(path));
            if is_sought || layout.is_patch && line.starts_with('-') {
                layout.taken_out.push(span);
                continue;
            }
            let line = if layout.is_patch { line.trim_start_matches('+') } else { line }.trim();
            fence = match (fence, fence_marks(line)) {
                (None, Some(marks)) => Some(marks),
                (Some(open), Some(marks)) if marks.starts_with(open) && marks == line => None,
                (Some(_), _) => {
                    layout.fenced.push(span);
                    fence
                }
                (None, None) => {
                    layout.has_prose |= line.contains(char::is_alphabetic);
                    None
                }
            };
        }
        // A search that never ends is no block.
        if is_sought {
            layout.taken_out.clear();
        }
        layout
    }

    pub fn takes_out(&self, at: usize) -> bool {
        holds(&self.taken_out, at)
    }

    pub fn is_remark(&self, at: usize) -> bool {
        holds(&self.remarks, at)
    }

    /// Whether `at` is in a fence that the text around it only shows.
    pub fn sketches(&self, at: usize) -> bool {
        self.has_prose && !self.writes_source && holds(&self.fenced, at)
    }
}

/// Follows the documentation in a source file, line by line.
#[derive(Default)]
struct Remarks {
    is_in_pod: bool,
    is_in_docstring: bool,
    /// How many comment lines stand directly before this one.
    comments: usize,
    /// For so many more lines, a comment may go on with one that trailed off.
    trailing_off: usize,
}

impl Remarks {
    /// Whether the next line is documentation, or a later part of a comment.
    fn take(&mut self, line: &str) -> bool {
        let is_remark = self.is_in_pod
            || self.is_in_docstring
            || self.comments >= LONG_COMMENT
            || self.trailing_off > 0;
        let starts = |marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
        self.is_in_pod =
            starts(&["=head", "=item", "=pod", "=over"]) || self.is_in_pod && !starts(&["=cut"]);
        self.is_in_docstring ^= line.matches(r#"""""#).count() % 2 == 1;
        let comment = ["//", "#"].iter().find_map(|marks| line.trim().strip_prefix(marks));
        self.comments = comment.map_or(0, |_| self.comments + 1);
        self.trailing_off = match comment.map(str::trim) {
            Some(words) if words.ends_with("...") && !words.starts_with("...") => {
                MOST_LINES_BETWEEN
            }
            _ => self.trailing_off.saturating_sub(1),
        };
        is_remark
    }
}

fn holds(lines: &[Range<usize>], at: usize) -> bool {
    lines.get(lines.partition_point(|line| line.end <= at)).is_some_and(|line| line.contains(&at))
}

fn fence_marks(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| "`~".contains(*mark))?;
    let (marks, label) = line.halves(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !label.contains('`')).then_some(marks)
}

/// The file that a patch's header names, or that a here-document goes into.
fn written_file(line: &str) -> Option<&str> {
    let patched = PATCH_TARGETS.iter().find_map(|start| line.strip_prefix(start));
    let redirected = || {
        let (_, file) =
            line.rsplit_once('>').filter(|_| line.starts_with("cat ") && line.contains("<<"))?;
        Some(file)
    };
    patched.or_else(redirected)?.split_whitespace().next().filter(|path| *path != "/dev/null")
}

pub fn is_prose(path: &str) -> bool {
    let name = path.trim_matches(['"', '\'']).rsplit(['/', '\\']).next().unwrap_or(path);
    let (kind, known) = match name.rsplit_once('.') {
        Some((_, extension)) => (extension, PROSE_FILES),
        None => (name, PROSE_NAMES),
    };
    crate::text::is_among(kind.as_bytes(), known) && name != "CMakeLists.txt"
}
