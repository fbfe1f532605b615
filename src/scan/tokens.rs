//! Checks that each token in a block may follow the one before it.

use super::numbers::Scalars;
use super::strings::Quoted;
use super::{Bookmark, Faults};
use crate::grammar::{Container, Expect, Frames};
use crate::simd::{Block, Cpu, Few, Mask};

const SPACES: Few = Few::of(b" \t\n\r");

pub struct Tokens<M> {
    pub frames: Frames,
    /// Frames that are no less than these have no room for another.
    full: Frames,
    scalars: Scalars<M>,
    scalar_bytes: M,
    // Each carry is set while the token that it waits for lies in a later block.
    item_due: M,
    value_due: M,
    item_open: M,
    colon_due: M,
    comma_due: M,
}

pub struct Seen<M> {
    pub brackets: M,
    pub commas: M,
    /// Each key with its opening quote and without its closing one.
    pub keys: M,
    pub key_quotes: M,
    /// The closer after which no JSON container is on top of the frames, if there is one.
    pub exit: Option<usize>,
}

impl<M: Mask> Tokens<M> {
    #[inline(always)]
    pub fn new(empty: M, from: Bookmark, room: usize) -> Self {
        let after_value = if from.expect == Expect::Comma { !empty } else { empty };
        Self {
            frames: from.frames,
            full: Frames::least_with(room),
            scalars: Scalars::new(empty),
            scalar_bytes: empty,
            item_due: !after_value,
            value_due: empty,
            item_open: empty,
            colon_due: empty,
            comma_due: after_value,
        }
    }

    #[inline(always)]
    pub fn next<C: Cpu<Mask = M>>(
        &mut self,
        cpu: C,
        block: C::Block,
        Quoted { quotes, inside, .. }: Quoted<M>,
        bytes: &[u8],
        at: usize,
        faults: &mut Faults<M>,
    ) -> Seen<M> {
        let outside = !(inside | quotes);
        let space = block.among(SPACES) & outside;
        let openers = block.folded(b'{') & outside;
        let closers = block.folded(b'}') & outside;
        let commas = block.equal(b',') & outside;
        let colons = block.equal(b':') & outside;
        let brackets = openers | closers;
        let scalars = outside & !(space | brackets | commas | colons);

        // `[,` and `{"a":}` are faults, and so is `[1,]`.
        let items = (openers | commas).next_past(space, &mut self.item_due);
        let values = (colons | commas).next_past(space, &mut self.value_due);
        faults.add((items | values) & (commas | colons) | values & closers);

        let quoted_items = items & quotes & inside;
        let past_items = quoted_items.plus(inside, &mut self.item_open);
        let item_ends = past_items & !inside;
        let after_quoted_items = item_ends.next_past(space, &mut self.colon_due);

        // A scalar's end is the byte after it, which may itself be the next token.
        let after_scalar_byte = scalars.shift(&mut self.scalar_bytes);
        let after_scalars = after_scalar_byte & !scalars;
        let ends = quotes & !inside | closers | after_scalars & space;
        let after_ends = ends.next_past(space & !after_scalars, &mut self.comma_due);
        // `[1 2]` is a fault.
        faults.add((after_ends | after_scalars) & !(space | commas | colons | closers));

        if !(scalars | after_scalar_byte).is_empty() {
            self.scalars.check(block, scalars, scalars & !after_scalar_byte, bytes, at, faults);
        }

        // Only this last step waits for the brackets: in an object, items are keys.
        let mut was_in_object = self.frames.in_object();
        let (changes, exit) = self.match_brackets(brackets, bytes, at, faults);
        let in_object = cpu.prefix_xor(changes, &mut was_in_object) ^ changes;
        faults.add(items & in_object & !(closers | quoted_items));
        faults.add(after_quoted_items & in_object ^ colons);
        let keys = inside & !past_items & in_object;
        let key_quotes = (quoted_items | item_ends) & in_object;
        Seen { brackets, commas, keys, key_quotes, exit }
    }

    /// Returns the brackets that lead into an object or out of one, and the exit.
    #[inline(always)]
    fn match_brackets(
        &mut self,
        brackets: M,
        bytes: &[u8],
        at: usize,
        faults: &mut Faults<M>,
    ) -> (M, Option<usize>) {
        let mut changes = M::Words::default();
        let mut exit = None;
        for bit in brackets.bits() {
            let before = self.frames;
            let bracket = bytes[at + bit];
            let fits = before.is_in(Container::of_bracket(bracket));
            let is_sound =
                std::hint::select_unpredictable(opens(bracket), before < self.full, fits);
            self.frames = after_bracket(before, bracket);
            if !(is_sound & self.frames.in_json()) {
                faults.add_at((!is_sound).then_some(at + bit));
                exit = Some(at + bit);
                break;
            }
            let is_change = before.in_object() != self.frames.in_object();
            changes.as_mut()[bit / 64 % M::WORDS] |= u64::from(is_change) << (bit % 64);
        }
        (brackets.with_words(changes), exit)
    }
}

/// `[` and `{` have bit 1, and their closers do not.
#[inline(always)]
fn opens(bracket: u8) -> bool {
    bracket & 2 != 0
}

#[inline(always)]
pub fn after_bracket(frames: Frames, bracket: u8) -> Frames {
    let deeper = frames.push(Container::of_bracket(bracket));
    std::hint::select_unpredictable(opens(bracket), deeper, frames.pop())
}
