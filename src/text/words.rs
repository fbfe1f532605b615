//! Looks for bytes and words from fixed lists.

/// A table, for sets that are asked about byte after byte.
pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn of(mut bytes: &[u8]) -> Self {
        let mut set = [false; 256];
        while let [byte, rest @ ..] = bytes {
            (set[*byte as usize], bytes) = (true, rest);
        }
        Self(set)
    }

    #[inline(always)]
    pub const fn contains(&self, byte: u8) -> bool {
        self.0[byte as usize]
    }
}

/// A long list of words with spaces between them. A filter turns most other words away at once.
pub struct Words {
    list: &'static str,
    filter: [u64; 32],
    /// The same by a word's first three letters.
    starts: [u64; 16],
}

impl Words {
    pub const fn of(list: &'static str) -> Self {
        let (mut filter, mut starts, mut rest) = ([0; 32], [0; 16], list.as_bytes());
        while !rest.is_empty() {
            let mut len = 0;
            while len < rest.len() && rest[len] != b' ' {
                len += 1;
            }
            let bit = Self::bit(rest.split_at(len).0);
            filter[bit / 64] |= 1 << (bit % 64);
            let bit = Self::start_bit(rest);
            starts[bit / 64] |= 1 << (bit % 64);
            rest = rest.split_at(if len < rest.len() { len + 1 } else { len }).1;
        }
        Self { list, filter, starts }
    }

    const fn bit(word: &[u8]) -> usize {
        let [first, .., last] = *word else { return 0 };
        let sample = u32::from_le_bytes([first, word[word.len() / 2], last, word.len() as u8]);
        ((sample | 0x0020_2020).wrapping_mul(0x9E37_79B1) >> 21) as usize
    }

    #[inline(always)]
    const fn start_bit(text: &[u8]) -> usize {
        let (first, second, third) = match *text {
            [first, second, third, ..] => (first, second, third),
            [first, second] => (first, second, 0),
            _ => return 0,
        };
        let third = third * third.is_ascii_alphabetic() as u8;
        let sample = u32::from_le_bytes([first, second, third, 0]);
        ((sample | 0x0020_2020).wrapping_mul(0x9E37_79B1) >> 22) as usize
    }

    /// Whether the letters that start `text` may be one of the words, in any case. It needs no
    /// search for their end.
    #[inline(always)]
    pub fn may_start(&self, text: &[u8]) -> bool {
        let bit = Self::start_bit(text);
        self.starts[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline]
    pub fn may_have(&self, word: &[u8]) -> bool {
        let bit = Self::bit(word);
        self.filter[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline]
    pub fn has(&self, word: &[u8]) -> bool {
        self.may_have(word)
            && self.list.as_bytes().split(|&byte| byte == b' ').any(|entry| entry == word)
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.list.split(' ')
    }

    pub fn position(&self, word: &str) -> Option<u64> {
        let mut entries =
            self.may_have(word.as_bytes()).then(|| (0..).zip(self.list.split(' ')))?;
        entries.find(|&(_, entry)| entry == word).map(|(index, _)| index)
    }

    #[inline]
    pub fn has_in_any_case(&self, word: &[u8]) -> bool {
        self.may_have(word) && is_among(word, self.list)
    }
}

pub fn starts_with_ignoring_case(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// Whether `word` is in the space-separated `list`, in any letter case.
#[inline]
pub fn is_among(word: &[u8], list: &str) -> bool {
    !word.is_empty()
        && list.as_bytes().split(|&byte| byte == b' ').any(|entry| entry.eq_ignore_ascii_case(word))
}
