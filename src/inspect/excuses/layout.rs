//! The parts of a string in which a marker stands for nothing: what a patch takes out, and sketches.

use std::ops::Range;

use crate::text::{Slice, is_among};

/// Each opens the text that a block looks for.
const SEARCHES: [&str; 3] = ["<<<<<<< SEARCH", "------- SEARCH", "<<<<<<< ORIGINAL"];
const SEARCH_ENDS: [&str; 2] = ["=====", ">>>>>"];
const PATCH_STARTS: [&str; 4] = ["@@ ", "*** Begin Patch", "*** Update File:", "diff --git "];
/// Each comes before the path of a file that a patch writes.
const PATCH_TARGETS: [&str; 3] = ["*** Update File:", "*** Add File:", "+++ "];
const PROSE_EXTENSIONS: &str = "md markdown mdx mdc txt rst adoc org qmd";
/// The names of files that are prose although they have no extension.
const PROSE_NAMES: &str = "readme changelog contributing notes todo";
const SHORTEST_FENCE: usize = 3;
/// After so many comment lines, another is a part of them.
const LONG_COMMENT: usize = 4;
/// How many lines may lead from a comment that trails off to the one that takes it up.
const MOST_LINES_BETWEEN: usize = 6;

#[derive(Default)]
pub struct Layout {
    /// The lines that a patch removes, or that a block looks for.
    taken_out: Vec<Range<usize>>,
    fenced: Vec<Range<usize>>,
    /// The lines that document the code, or go on with an earlier comment.
    remarks: Vec<Range<usize>>,
    /// There are words outside the fences.
    has_prose: bool,
    pub is_patch: bool,
    /// A patch or a command in it writes a file that is no prose.
    writes_source: bool,
}

impl Layout {
    pub fn of(text: &str) -> Self {
        let mut layout = Self::default();
        let mut remarks = Remarks::default();
        let mut is_in_search = false;
        let mut open_fence = None;
        let mut at = 0;
        for line in text.split_inclusive('\n') {
            let span = at..at + line.len();
            at = span.end;
            if remarks.take(line) {
                layout.remarks.push(span.clone());
            }
            layout.is_patch |= line.trim_end() == "@@" || starts_with_any(line, &PATCH_STARTS);
            layout.writes_source |= written_file(line).is_some_and(|path| !is_prose(path));
            if starts_with_any(line, &SEARCHES) {
                is_in_search = true;
            } else if starts_with_any(line, &SEARCH_ENDS) {
                is_in_search = false;
            }
            if is_in_search || layout.is_patch && line.starts_with('-') {
                layout.taken_out.push(span);
            } else {
                layout.add_kept_line(line, span, &mut open_fence);
            }
        }
        // A search that never ends is no block.
        if is_in_search {
            layout.taken_out.clear();
        }
        layout
    }

    /// `open_fence` keeps the marks of the fence that the line leaves open.
    fn add_kept_line<'t>(
        &mut self,
        line: &'t str,
        span: Range<usize>,
        open_fence: &mut Option<&'t str>,
    ) {
        let line = if self.is_patch { line.trim_start_matches('+') } else { line };
        let line = line.trim();
        match (*open_fence, fence_marks(line)) {
            (None, Some(marks)) => *open_fence = Some(marks),
            (None, None) => self.has_prose |= line.contains(char::is_alphabetic),
            (Some(open), Some(marks)) if marks.starts_with(open) && marks == line => {
                *open_fence = None
            }
            (Some(_), _) => self.fenced.push(span),
        }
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
    /// Perl's documentation, from a line such as `=head1` to `=cut`.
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
        if starts_with_any(line, &["=head", "=item", "=pod", "=over"]) {
            self.is_in_pod = true;
        } else if line.starts_with("=cut") {
            self.is_in_pod = false;
        }
        self.is_in_docstring ^= line.matches(r#"""""#).count() % 2 == 1;
        let comment = ["//", "#"].iter().find_map(|marks| line.trim().strip_prefix(marks));
        self.comments = if comment.is_some() { self.comments + 1 } else { 0 };
        self.trailing_off = match comment.map(str::trim) {
            Some(words) if words.ends_with("...") && !words.starts_with("...") => {
                MOST_LINES_BETWEEN
            }
            _ => self.trailing_off.saturating_sub(1),
        };
        is_remark
    }
}

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

/// Whether `at` is in one of the `lines`, which are in order.
fn holds(lines: &[Range<usize>], at: usize) -> bool {
    lines.get(lines.partition_point(|line| line.end <= at)).is_some_and(|line| line.contains(&at))
}

/// The backticks or tildes of a line that opens or closes a fence.
fn fence_marks(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| "`~".contains(*mark))?;
    let (marks, label) = line.halves(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= SHORTEST_FENCE && !label.contains('`')).then_some(marks)
}

/// The file that a patch's header names, or that a here-document goes into.
fn written_file(line: &str) -> Option<&str> {
    let is_here_document = || line.starts_with("cat ") && line.contains("<<");
    let from_path = match PATCH_TARGETS.iter().find_map(|start| line.strip_prefix(start)) {
        Some(rest) => rest,
        None if is_here_document() => line.rsplit_once('>')?.1,
        None => return None,
    };
    from_path.split_whitespace().next().filter(|path| *path != "/dev/null")
}

/// Whether the file at `path` is for people to read, and no source.
pub fn is_prose(path: &str) -> bool {
    let name = path.trim_matches(['"', '\'']).rsplit(['/', '\\']).next().unwrap_or(path);
    let (kind, known) = match name.rsplit_once('.') {
        Some((_, extension)) => (extension, PROSE_EXTENSIONS),
        None => (name, PROSE_NAMES),
    };
    is_among(kind.as_bytes(), known) && name != "CMakeLists.txt"
}
