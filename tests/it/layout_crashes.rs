//! Markup and styles that Blitz cannot lay out by itself. `FUZZ=N` tries N seeds.

use crate::support::run;

const DISPLAYS: &str = "block inline inline-block flex grid contents none list-item table inline-table table-row \
    table-row-group table-cell table-column table-caption";

/// Runs `page`, takes a screenshot, and returns what the page printed.
fn lay_out(page: &str) -> String {
    let run = run("a.html", page, &["--screenshot", "a.png", "--size", "300x300", "--for", "30s"]);
    assert_eq!(run.code, 0, "{page}\n{}", run.err);
    run.out
}

#[test]
fn a_replaced_element_with_display_table_keeps_its_size() {
    let page = r#"<style>img::after, progress::before { content: "" } img { width: 30px; height: 20px }</style>
        <img style="display: table"><progress style="display: table">Fallback <b>text</b></progress>
        <script>
          const progress = document.querySelector("progress");
          progress.animate({ opacity: [0, 1], transform: ["none", "scale(2)"] }, 40);
          setTimeout(() => console.log(document.images[0].offsetWidth, progress.offsetWidth, progress.attributes.length), 75);
        </script>"#;
    assert_eq!(lay_out(page), "30 160 1\n");
}

#[test]
fn a_table_may_have_a_generated_box_with_display_contents() {
    let page = r#"<style>table::before { content: "b"; display: contents }</style><table id=table></table>
        <script>console.log(table.offsetLeft)</script>"#;
    assert_eq!(lay_out(page), "8\n");
}

#[test]
fn generated_boxes_survive_moving_and_emptying_their_neighbors() {
    let page = r#"<!doctype html><style>.marked::before { content: "b"; display: grid }</style>
        <input> <ul><ul><progress class=marked><h1 class=marked></ul> <input><h1><h1><form> <pre><br></br></ul>
        <input> <span class=marked>
        <script>
          const getElement = (index) => {
            const all = document.body.querySelectorAll("*");
            return all[index % all.length];
          };
          setTimeout(() => getElement(38).before(getElement(48)), 75);
          setTimeout(() => (getElement(97).textContent = "x"), 100);
          setTimeout(() => console.log("done"), 200);
        </script>"#;
    assert_eq!(lay_out(page), "done\n");
}

#[test]
fn a_generated_box_inside_an_anonymous_block_survives_a_change_beside_it() {
    let page = r#"<style>b::after { content: "b"; display: flex }</style>
        <form id=form></form><a style="display: inline-grid; opacity: 0.5"><b></b></a>
        <script>
          setTimeout(() => form.append(document.createElement("p")), 100);
          setTimeout(() => console.log("done"), 200);
        </script>"#;
    assert_eq!(lay_out(page), "done\n");
}

#[test]
fn any_element_and_its_generated_boxes_may_have_any_display() {
    let tags = "img canvas video iframe embed svg input textarea select progress button table span br";
    let page = format!(
        r#"<style>
          @keyframes fade {{ to {{ opacity: 0.5 }} }}
          .subject {{ display: var(--own) }}
          .subject:nth-child(odd) {{ animation: fade 100s }}
          .subject::before, .subject::after {{ content: "b"; display: var(--generated) }}
        </style>
        <body><script>
          for (const tag of "{tags}".split(" ")) {{
            for (const _ of [0, 1]) {{
              const element = document.body.appendChild(document.createElement(tag));
              element.className = "subject";
              element.append("text", document.createElement("p"));
            }}
          }}
          const displays = "{DISPLAYS}".split(" ");
          const styles = displays.flatMap((own) => displays.map((generated) => `--own: ${{own}}; --generated: ${{generated}}`));
          (function applyNextStyle() {{
            document.body.style = styles.pop();
            if (styles.length > 0) return requestAnimationFrame(applyNextStyle);
            document.body.replaceChildren();
            console.log("done");
          }})();
        </script>"#
    );
    assert_eq!(lay_out(&page), "done\n");
}

#[test]
fn extreme_widths_are_clamped_until_they_change() {
    for style in ["width: 1e9px", "min-width: 2e7px", "width: 1e9%", "margin: 0 -1e9px", "padding: 0 1e9px 0 3e7px"] {
        let page = format!(
            r#"<ul id=list style="{style}"><li style="padding: 0 3px">a<li><p>b</ul>
            <script>
              const wasWide = list.offsetWidth > 1e6;
              for (const name of [...list.style]) list.style.removeProperty(name);
              console.log(wasWide, list.offsetWidth);
            </script>"#
        );
        assert_eq!(lay_out(&page), "true 284\n", "{style}");
    }
}

#[test]
fn random_markup_styles_and_mutations() {
    let seed_count = std::env::var("FUZZ").map_or(12, |count| count.parse().unwrap());
    for seed in 0..seed_count {
        let script = format!("const SEED = {seed}, ROUNDS = 120;\n{}", include_str!("../fuzz/layout.js"));
        let run = run("a.js", &script, &["--screenshot", "a.png", "--size", "300x300", "--for", "60s"]);
        assert_eq!((run.code, &*run.out), (0, "done\n"), "seed {seed}: {}", run.err);
    }
}
