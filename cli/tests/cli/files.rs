//! Reading files as users save them, and replacing files safely.

use std::fs;

use crate::{CUT, jmend, jmend_in};

#[test]
fn a_byte_order_mark_selects_the_encoding() {
    let text = "\u{FEFF}{\"é\": \"🌿\"}";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.as_bytes(), &little, &big] {
        for args in ["", "--for-execution", "--lines"] {
            assert_eq!(jmend(args, bytes).stdout.trim_end(), "{\"é\": \"🌿\"}");
        }
    }
}

#[test]
fn damaged_utf16_is_an_error_not_a_replacement() {
    let ran = jmend("--for-execution", *b"\xFF\xFE\"\0\x3C\xD8\"\0");
    ran.assert_fails(2, "UTF-16LE");
}

#[test]
fn an_unreadable_file_is_named() {
    for name in ["missing.txt", "examples"] {
        jmend(name, "").assert_fails(2, name);
    }
}

#[test]
fn a_failure_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.json");
    fs::write(&out, "old").unwrap();
    let streamed_then_too_deep = format!("[{}{}", "1,".repeat(1 << 20), "[".repeat(2000));
    for (args, input, code) in
        [("", "words", 3), ("--for-execution", CUT, 5), ("", &*streamed_then_too_deep, 6)]
    {
        assert_eq!(jmend_in(folder.path(), &format!("-o out.json {args}"), input).code, code);
        assert_eq!(fs::read_to_string(&out).unwrap(), "old");
    }
    assert_eq!(jmend_in(folder.path(), "-o out.json", "[1,]").result(), (0, ""));
    assert_eq!(fs::read_to_string(&out).unwrap(), "[1]");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(jmend_in(folder.path(), "-o nowhere/out.json", "[1]").code, 2);
}

#[test]
fn in_place_never_writes_a_guess() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.json");
    let cases = [
        ("", "{a: 1}\n", 0, "{\"a\": 1}\n"),
        ("", CUT, 5, CUT),
        ("--lines", "[1,]\n[2\n", 5, "[1,]\n[2\n"),
    ];
    for (args, before, code, after) in cases {
        fs::write(&file, before).unwrap();
        assert_eq!(
            jmend_in(folder.path(), &format!("--in-place a.json {args}"), "").result(),
            (code, "")
        );
        assert_eq!(fs::read_to_string(&file).unwrap(), after);
    }
    assert_eq!(jmend("--in-place", "[1]").code, 2);
}

#[cfg(unix)]
#[test]
fn in_place_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.json");
    let link = folder.path().join("link.json");
    fs::write(&file, "[1,]").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    assert_eq!(jmend_in(folder.path(), "--in-place link.json", "").code, 0);
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&file).unwrap(), "[1]");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}
