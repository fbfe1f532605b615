//! Prints the cases of the law of the doors, for the tests of Python and JavaScript.

fn main() {
    jmend_testkit::doors::cases().for_each(|case| println!("{case}"));
}
