//! Strings whose quotes or backslashes were not escaped.

use fastrand::Rng;
use serde_json::json;

use crate::cosmetic::{single_quotes, with_raw_quotes};
use crate::document::{Document, Kind};
use crate::pick;
use crate::words::Words;

fn any_string(document: &Document, rng: &mut Rng) -> Option<usize> {
    document.find(rng, |token| token.kind == Kind::String)
}

/// Fills each `@` with a word and each `§` with a plain sentence.
fn fill(template: &str, rng: &mut Rng, words: &Words) -> Option<String> {
    let is_plain = |text: &str| (8..200).contains(&text.len()) && !text.contains(['"', '\\', '\n']);
    let mut piece = |character| match character {
        '@' => (0..50)
            .map(|_| words.key(rng))
            .find(|key| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
            .map(str::to_owned),
        '§' => words.string_where(rng, is_plain).map(str::to_owned),
        other => Some(other.to_string()),
    };
    template.chars().map(&mut piece).collect()
}

fn with_unescaped_quotes(document: &mut Document, rng: &mut Rng, text: String) -> Option<()> {
    let written = format!("\"{}\"", with_raw_quotes(&json!(text).to_string()));
    document.replace(any_string(document, rng)?, text, written)
}

fn from_templates(
    document: &mut Document,
    rng: &mut Rng,
    words: &Words,
    templates: &[&str],
) -> Option<()> {
    for _ in 0..rng.usize(1..=2) {
        let text = fill(pick(rng, templates), rng, words)?;
        with_unescaped_quotes(document, rng, text)?;
    }
    Some(())
}

pub fn quotes_in_real_text(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let text = words.string_where(rng, |text| text.contains('"'))?;
    with_unescaped_quotes(document, rng, text.to_owned())
}

pub fn quotes_in_prose(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let templates = [
        "§ They call it \"@\". §",
        "\"§\" was the reply",
        "She wrote: \"§\"",
        "\"@\"",
        "Pick \"@\", \"@\" or \"@\".",
        "The \"@\" field, the \"@\" field: both are needed",
        "\"§\", he said, \"§\"",
        "Set \"@\": it matters",
        "§ (\"@\")",
        "Is it \"@\"? §\n\n\"@\" it is.",
        "An empty \"\" is allowed",
        "the words \"@\", \"@\"",
    ];
    from_templates(document, rng, words, &templates)
}

pub fn quotes_in_code(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let templates = [
        "print(\"§\")",
        "@ = [\"@\", \"@\"]\nprint(@)",
        "if (@ == \"@\") {\n  return \"@\";\n}",
        "@.replace(\"-\", \"_\")",
        "@[\"@\"] = @.get(\"@\", \"\")",
        "git commit -m \"§\"",
        "echo \"$@\" | grep \"@\" > \"@.txt\"",
        "@ = {\"@\": \"@\", \"@\": 1}",
        "import @ from \"./@\";\nconst @ = \"@\";",
        "def @():\n    \"\"\"§\"\"\"\n    return f\"{@}\"",
        "\", \".join(@)",
    ];
    from_templates(document, rng, words, &templates)
}

pub fn quotes_in_html(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let templates = [
        "<a href=\"https://example.org/@\">§</a>",
        "<div class=\"@ @\" id=\"@\">\n  <p>§</p>\n</div>",
        "<img src=\"@.png\" alt=\"\"/>",
        "<input value=\"§\" disabled>",
        "<p style=\"color: red; margin: 0\">@</p>",
        "<?xml version=\"1.0\"?><@ n=\"2\"/>",
    ];
    from_templates(document, rng, words, &templates)
}

pub fn quotes_in_sql(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let templates = [
        "SELECT \"@\", \"@\" FROM \"@\"",
        "SELECT * FROM @ WHERE @ = \"@\" AND @ > 3;",
        "INSERT INTO \"@\" (\"@\", \"@\") VALUES (1, '@')",
        "SELECT t.\"@\" AS \"@\", COUNT(*) FROM @ t GROUP BY 1",
        "DELETE FROM @ WHERE @ IN (\"@\", \"@\")",
    ];
    from_templates(document, rng, words, &templates)
}

pub fn embedded_json(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let templates = [
        "{\"@\": \"@\"}",
        "{\"@\":\"§\",\"@\":2}",
        "[\"@\", \"@\"]",
        "{\"@\": {\"@\": [1, 2]}, \"@\": null}",
        "POST {\"@\": true} to /@",
        "[{\"@\": 1}, {\"@\": \"@\"}]",
    ];
    from_templates(document, rng, words, &templates)
}

pub fn inch_marks(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let templates = [
        "27\" @",
        "@ 3/4\"",
        "5'10\"",
        "8.5\" x 11\" @",
        "@ (15.6\"), @",
        "12\", @",
        "2\"x4\"",
        "§ 48°51'24\"N",
    ];
    from_templates(document, rng, words, &templates)
}

pub fn quotes_in_cjk(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let templates = [
        "他说\"明天见\"，然后走了",
        "所谓\"@\"就是\"名字\"",
        "\"東京\"は首都です",
        "点击\"确定\"",
        "그는 \"안녕\"이라고 말했다",
        "选项：\"甲\"、\"乙\"。",
    ];
    from_templates(document, rng, words, &templates)
}

pub fn apostrophes(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let index = any_string(document, rng)?;
    let text = words.string_where(rng, |text| text.contains('\''))?;
    single_quotes(document, rng);
    document.replace(index, text, format!("'{}'", with_raw_quotes(&json!(text).to_string())))
}

/// Writes the backslashes as they are, but line breaks as `\n`.
fn with_raw_backslashes(
    document: &mut Document,
    rng: &mut Rng,
    words: &Words,
    templates: &[&str],
) -> Option<()> {
    let text = fill(pick(rng, templates), rng, words)?;
    document.replace(
        any_string(document, rng)?,
        &*text,
        format!("\"{}\"", text.replace('\n', "\\n")),
    )
}

pub fn windows_path(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let templates = [
        r"C:\Users\@\@.txt",
        r"D:\@\@\@",
        r"C:\Program Files\@\bin\run.exe",
        r"\\server\@\@.docx",
        r"copy E:\temp\new\@.log to the share",
        r".\@\@.py",
        r"C:\Windows\@\",
        r"src\@\main.rs",
        r"%APPDATA%\@\settings.ini",
    ];
    with_raw_backslashes(document, rng, words, &templates)
}

pub fn regex(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let templates = [
        r"^\d{4}-\d{2}$",
        r"\b@\b\s+\w+",
        r"[\w.]+\.(com|org)",
        r"(\S+)\t(\d+)",
        r"@\s*=\s*\[(.*?)\]",
        r"https?:\/\/\S+",
        r"grep -E '\bTODO\b\W' *.@",
        r"\(\d{3}\) \d+",
    ];
    with_raw_backslashes(document, rng, words, &templates)
}

pub fn latex(document: &mut Document, rng: &mut Rng, words: &Words) -> Option<()> {
    let templates = [
        "§\nSo $\\frac{a}{b} \\cdot \\sqrt{2}$.\nDone.",
        "\\(x \\neq y\\)\nthen \\(x \\times y \\geq 0\\)",
        "$\\alpha + \\beta = \\theta$\n\n§",
        "\\[\\sum_{i=1}^n i\\]\nnext, \\boxed{7}",
        "$\\left(\\tan x\\right) \\to \\infty$",
        "$\\nabla f = \\rho \\vec{v} \\text{ and } \\mu$\nequal to §",
    ];
    with_raw_backslashes(document, rng, words, &templates)
}
