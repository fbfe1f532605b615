//! The stack of open containers. It is data, never call depth, and copying it is cheap at any
//! depth, since every checkpoint and every reading in a search holds its own.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Object = 1,
    Array,
    /// Parentheses that have shown no comma yet.
    Parens,
    Tuple,
    /// Braces that are read as an array.
    Set,
    /// An object opened with `{{`.
    Doubled,
    /// A call or parentheses that leave no trace in the output.
    Wrapper,
}

impl Container {
    /// For one of `{`, `}`, `[` and `]`. Only the braces have bit 5 set.
    #[inline(always)]
    pub fn of_bracket(bracket: u8) -> Self {
        if bracket & 0x20 == 0 { Self::Array } else { Self::Object }
    }

    pub fn has_keys(self) -> bool {
        matches!(self, Self::Object | Self::Doubled)
    }

    /// What closes it in the output.
    pub fn closer(self) -> &'static str {
        match self {
            Self::Object | Self::Doubled => "}",
            Self::Wrapper => "",
            _ => "]",
        }
    }
}

/// The innermost containers, four bits each, with the innermost lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Frames(u64);

impl Frames {
    pub const EMPTY: Self = Self(0);
    const BITS_EACH: usize = 4;
    const INNERMOST: u64 = (1 << Self::BITS_EACH) - 1;
    const CAPACITY: usize = u64::BITS as usize / Self::BITS_EACH;

    /// Tells these frames from all others, for a hash.
    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// Compares above all frames with fewer than `count` containers, and no others.
    #[inline(always)]
    pub fn least_with(count: usize) -> Self {
        Self(1 << (Self::BITS_EACH * (count.clamp(1, Self::CAPACITY) - 1)))
    }

    #[inline(always)]
    pub fn push(self, container: Container) -> Self {
        Self(self.0 << Self::BITS_EACH | container as u64)
    }

    #[inline(always)]
    pub fn pop(self) -> Self {
        Self(self.0 >> Self::BITS_EACH)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn is_in(self, container: Container) -> bool {
        self.0 & Self::INNERMOST == container as u64
    }

    #[inline(always)]
    pub fn in_object(self) -> bool {
        self.is_in(Container::Object)
    }

    /// Whether the innermost container is one that strict JSON has.
    #[inline(always)]
    pub fn in_json(self) -> bool {
        self.in_object() || self.is_in(Container::Array)
    }

    #[inline]
    fn len(self) -> usize {
        (u64::BITS - self.0.leading_zeros()).div_ceil(Self::BITS_EACH as u32) as usize
    }

    #[inline]
    fn top(self) -> Option<Container> {
        use Container::*;
        const BY_CODE: [Container; 7] = [Object, Array, Parens, Tuple, Set, Doubled, Wrapper];
        BY_CODE.get(((self.0 & Self::INNERMOST) as usize).wrapping_sub(1)).copied()
    }
}

#[derive(Clone, Debug)]
pub struct Nest {
    /// Empty only when nothing is open.
    frames: Frames,
    /// The containers that did not fit in `frames`.
    outer: Option<Arc<Spilled>>,
}

#[derive(Debug)]
struct Spilled {
    nest: Nest,
    depth: usize,
}

impl Nest {
    pub const EMPTY: Self = Self { frames: Frames::EMPTY, outer: None };

    #[inline]
    pub fn top(&self) -> Option<Container> {
        self.frames.top()
    }

    #[inline]
    pub fn has_keys(&self) -> bool {
        self.frames.in_object() || self.frames.is_in(Container::Doubled)
    }

    #[inline]
    pub fn depth(&self) -> usize {
        self.outer_depth() + self.frames.len()
    }

    #[inline]
    pub fn outer_depth(&self) -> usize {
        self.outer.as_ref().map_or(0, |outer| outer.depth)
    }

    #[inline]
    pub fn push(&mut self, container: Container) {
        if self.frames.len() == Frames::CAPACITY {
            let depth = self.depth();
            let nest = std::mem::replace(self, Self::EMPTY);
            self.outer = Some(Arc::new(Spilled { nest, depth }));
        }
        self.frames = self.frames.push(container);
    }

    #[inline]
    pub fn pop(&mut self) {
        self.set_frames(self.frames.pop());
    }

    pub fn replace_top(&mut self, container: Container) {
        self.frames = self.frames.pop().push(container);
    }

    pub fn frames(&self) -> Frames {
        self.frames
    }

    #[inline]
    pub fn set_frames(&mut self, frames: Frames) {
        self.frames = frames;
        if frames.is_empty()
            && let Some(outer) = self.outer.take()
        {
            *self = outer.nest.clone();
        }
    }

    /// From the innermost outwards.
    pub fn containers(&self) -> impl Iterator<Item = Container> + use<> {
        let mut nest = self.clone();
        std::iter::from_fn(move || {
            let top = nest.top()?;
            nest.pop();
            Some(top)
        })
    }
}

impl Drop for Spilled {
    /// Unlinks the chain in a loop; the derived drop would recurse once for each link.
    fn drop(&mut self) {
        let mut next = self.nest.outer.take();
        while let Some(mut spilled) = next.and_then(Arc::into_inner) {
            next = spilled.nest.outer.take();
        }
    }
}
