//! Comments typed into the file by hand, each tied to the line that it stood by.

/// The comments of the header, of an entry or of a row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comments(Vec<Comment>);

/// One comment, or the attributes at the top of the file.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Comment {
    pub line: Line,
    /// Whether it follows the line's text, rather than standing above it.
    pub trailing: bool,
    /// With its `//` or `/* */`.
    pub text: String,
}

/// One of the lines on which the comment's owner is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Line {
    First,
    Field(&'static str),
    EndOfList(&'static str),
    Last,
    BelowLast,
}

impl Comments {
    /// Takes the comments of an earlier version of their owner, unless it has its own.
    pub fn inherit(&mut self, earlier: &Comments) {
        if self.0.is_empty() {
            self.0.clone_from(&earlier.0);
        }
    }

    /// Adds those of the other's comments that it does not have.
    pub(super) fn adopt(&mut self, other: &Comments) {
        for comment in &other.0 {
            if !self.0.contains(comment) {
                self.push(comment.clone());
            }
        }
    }

    pub(super) fn push(&mut self, comment: Comment) {
        // Kept sorted, so that the order of fields in a file does not affect equality.
        let key = |comment: &Comment| (comment.line, comment.trailing);
        let index = self.0.partition_point(|other| key(other) <= key(&comment));
        self.0.insert(index, comment);
    }

    pub(super) fn at(&self, line: Line, trailing: bool) -> impl Iterator<Item = &str> {
        let here = move |comment: &&Comment| comment.line == line && comment.trailing == trailing;
        self.0.iter().filter(here).map(|comment| comment.text.as_str())
    }

    /// Whether any stands by the field `key`, which must then be written even if it is empty.
    pub(super) fn mention(&self, key: &'static str) -> bool {
        self.0.iter().any(|it| it.line == Line::Field(key) || it.line == Line::EndOfList(key))
    }
}
