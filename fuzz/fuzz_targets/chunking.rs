//! Promise 5: chunkings and CPU back ends against each other.

#![no_main]

use jmend_testkit::promises;

const HORIZON: usize = jmend::__private::Tuning::DEFAULT.horizon;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    promises::check_chunked(input, input.iter().map(|&byte| 1 + usize::from(byte % 67)));

    promises::check_small(input);

    // At the real horizon, short inputs settle in one window. Now and then, white space inside the input moves the
    // rest of it onto a place where a window's walk or reading stops.
    let hash =
        input.iter().fold(0usize, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    if hash % 64 == 1 {
        let (head, rest) = input.split_at(hash / 64 % input.len());
        let stop = [HORIZON / 2, HORIZON - (64 << 10)][hash / 128 % 2];
        let gap = vec![b' '; stop - input.len() + hash / 256 % (1 + rest.len())];
        let long = [head, &gap, rest, &vec![b'\n'; HORIZON / 2 + 1]].concat();
        drop(promises::check(&long));
        promises::check_chunked(&long, [HORIZON, 1].into_iter());
    }
});
