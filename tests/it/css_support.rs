//! `CSS.supports`, `@supports`, and the warnings about CSS that is not implemented.

use crate::support::{Folder, in_project, run};

/// Declarations that Chromium implements. Each would change the picture of `render_declaration`.
const UNIMPLEMENTED: [(&str, &str); 9] = [
    ("columns", "2"),
    ("writing-mode", "vertical-rl"),
    ("filter", "blur(2px)"),
    ("text-shadow", "2px 2px red"),
    ("mix-blend-mode", "difference"),
    ("background-clip", "text"),
    ("transform", "rotateY(40deg)"),
    ("max-width", "min-content"),
    ("-webkit-text-stroke", "1px blue"),
];

fn extract_warnings(stderr: &str) -> Vec<&str> {
    stderr.lines().map(|line| line.strip_prefix("Unsupported CSS is ignored: ").expect(line)).collect()
}

fn render_declaration(declaration: &str) -> Vec<u8> {
    let page =
        format!("<body style='background: green'><p style='background: red; {declaration}'>{}", "word ".repeat(30));
    let directory = Folder::with(&[("a.html", &page)]);
    directory.run(&["a.html", "--screenshot", "a.png", "--size", "200x200"]);
    std::fs::read(directory.path("a.png")).unwrap()
}

/// This fails when an upgrade of Blitz implements one of them.
#[test]
fn supports_is_false_for_declarations_that_have_no_effect() {
    let unstyled = render_declaration("");
    for (property, value) in UNIMPLEMENTED {
        assert!(render_declaration(&format!("{property}: {value}")) == unstyled, "{property}");
        let script =
            format!("console.log(CSS.supports('{property}', '{value}'), CSS.supports('({property}: {value})'))");
        assert_eq!(run("a.js", &script, &[]).out, "false false\n", "{property}");
    }
}

#[test]
fn supports_and_its_at_rule_agree() {
    let conditions = [
        ("(display: grid)", true),
        ("(position: fixed)", true),
        ("(--anything: sticky)", true),
        ("(transform: translate3d(1px, 2px, 0) translateZ(0))", true),
        ("(background: url(text.png))", true),
        ("selector(a:hover > b::before)", true),
        ("not (POSITION: Sticky)", true),
        ("(filter: none) or (color: red)", true),
        ("(position: sticky)", false),
        ("(backdrop-filter: none)", false),
        ("(color: red) and (columns: 2)", false),
        ("(transform: translate3d(0, 0, 1px))", false),
        ("selector(:is(a:focus-visible))", false),
        ("(color: 1px)", false),
    ];
    for (condition, expected) in conditions {
        let page = format!(
            "<style>@media screen {{ @supports {condition} {{ p {{ width: 7px }} }} }}</style><p id=p></p>
            <script>console.log(CSS.supports('{condition}'), p.offsetWidth === 7)</script>"
        );
        let run = run("a.html", &page, &[]);
        assert_eq!((run.out, run.err), (format!("{expected} {expected}\n"), String::new()), "{condition}");
    }
}

#[test]
fn each_feature_is_named_once_with_its_location() {
    let page = r#"<!doctype html>
        <style>
          p { color: red;
              columns: 2 }
          a:has(b), a::marker { columns: 3 }
          @container (width > 0) { p { color: blue } }
        </style>
        <p id=p style="position: sticky">
        <script>
          p.offsetWidth;
          p.style.textShadow = "1px 1px red";
          p.style.accentColor = "red";
          p.style.setProperty("writing-mode", "vertical-rl");
          p.style.cssText = "text-shadow: 2px 2px red; resize: both";
          p.animate({ filter: ["none", "blur(1px)"] }, 10);
          document.querySelector(":invalid");
        </script>"#;
    let run = run("a.html", page, &[]);
    let expected = [
        "position: sticky (a.html:8)",
        "columns (a.html:4)",
        ":has (a.html:5)",
        "::marker (a.html:5)",
        "@container (a.html:6)",
        "text-shadow (a.html:11)",
        "accent-color (a.html:12)",
        "writing-mode (a.html:13)",
        "resize (a.html:14)",
        "filter (a.html:15)",
        ":invalid (a.html:16)",
    ];
    assert_eq!((run.code, extract_warnings(&run.err)), (0, expected.into()));
}

#[test]
fn linked_and_imported_style_sheets_are_checked() {
    let directory = Folder::with(&[
        (
            "a.html",
            "<link rel=stylesheet href=a.css><p id=p></p><script>onload = () => console.log(p.offsetWidth)</script>",
        ),
        ("a.css", "@import 'theme/b.css';\np { columns: 2 }"),
        ("theme/b.css", "\n\np { filter: blur(1px) }\n@supports not (position: sticky) { p { width: 7px } }"),
    ]);
    let run = directory.run(&["a.html"]);
    assert_eq!((&*run.out, extract_warnings(&run.err)), ("7\n", vec!["columns (a.css:2)", "filter (theme/b.css:3)"]));
}

#[test]
fn css_that_would_have_no_effect_in_chromium_is_not_named() {
    let page = r#"<style>
          p { filter: none; text-shadow: NONE !important; columns: initial; outline-offset: 0; cursor: pointer }
          p { display: -webkit-box; display: flex; -moz-appearance: none; unknown: 1; content: "columns: 2" }
          /* p { columns: 2 } */
          p::-moz-focus-inner { columns: 2 }
          @media print { p { columns: 2 } }
          @supports (position: sticky) { p { position: sticky } }
          @media (prefers-reduced-motion: reduce) { p { animation: none } }
        </style>
        <svg><rect style="fill: red" /></svg><p>"#;
    assert_eq!(run("a.html", page, &[]).err, "");
}

#[test]
fn lessons_and_example_pages_use_only_implemented_css() {
    let lesson_groups = std::fs::read_dir(in_project("assets/lessons")).unwrap().map(|entry| entry.unwrap().path());
    let directories = lesson_groups.filter(|path| path.is_dir()).chain([in_project("examples/pages")]);
    let files = directories.flat_map(|path| std::fs::read_dir(path).unwrap()).map(|entry| entry.unwrap().path());
    for page in files.filter(|path| path.extension().is_some_and(|extension| extension == "html")) {
        let run = Folder::with(&[]).run(&[page.to_str().unwrap(), "--for", "200ms"]);
        assert!(!run.err.contains("Unsupported CSS"), "{}: {}", page.display(), run.err);
    }
}
