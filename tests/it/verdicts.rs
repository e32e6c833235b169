//! A budget fails on work that is slow, and on work that was not measured.

use crate::support::{Folder, Run, run};

/// The manual's recipe for CI.
const CI_OPTIONS: [&str; 6] = ["--input", "click.input", "--for", "5s", "--budget", "dropped=0,task=50ms,inp=200ms"];

pub fn create_click_page(script: &str) -> Folder {
    let html = format!("<!doctype html><button id=go>Go</button><p id=out></p><script>\n{script}\n</script>");
    Folder::with(&[("a.html", &html), ("click.input", "wait 500\nclick #go\nwait 300")])
}

fn run_ci_recipe(script: &str) -> Run {
    create_click_page(script).run(&[&["a.html"], &CI_OPTIONS[..]].concat())
}

/// A page that draws `shape_count` large blurred circles in each of `frame_count` frames.
pub fn create_shadow_page(shape_count: u32, frame_count: u32) -> String {
    format!(
        "<!doctype html><canvas id=canvas width=800 height=600></canvas><script>
        const context = canvas.getContext('2d');
        let frameCount = 0;
        requestAnimationFrame(function draw() {{
          context.clearRect(0, 0, 800, 600);
          Object.assign(context, {{ shadowBlur: 60, shadowColor: 'red' }});
          for (let index = 0; index < {shape_count}; index++) {{
            context.beginPath();
            context.arc(400 + index, 300, 200, 0, 7);
            context.fill();
          }}
          if (++frameCount < {frame_count}) requestAnimationFrame(draw);
        }});
        </script>"
    )
}

#[test]
fn a_click_that_is_slow_in_built_ins_misses_the_budget() {
    let create_script = |round_count: u32| {
        format!(
            "const data = JSON.stringify(Array.from({{ length: 20000 }}, (_, id) => ({{ id, name: 'row', tags: ['a'] }})));
            go.onclick = () => {{
              for (let round = 0; round < {round_count}; round++) JSON.stringify(JSON.parse(data));
              go.textContent = 'done';
            }};"
        )
    };
    let slow = run_ci_recipe(&create_script(20));
    assert!(slow.code == 4 && slow.err.contains("The longest task") && slow.err.contains("JSON.parse"), "{}", slow.err);
    let fast = run_ci_recipe(&create_script(1));
    assert_eq!((fast.code, fast.err.as_str()), (0, ""));
}

#[test]
fn a_slow_raster_misses_the_budget_on_both_clocks() {
    for clock in ["virtual", "real"] {
        let options = ["--clock", clock, "--for", "1s", "--budget", "dropped=0"];
        let result = run("a.html", &create_shadow_page(300, 30), &options);
        assert!(result.code == 4 && result.err.contains("paint and raster took"), "{clock}: {}", result.err);
    }
}

#[test]
fn the_raster_of_the_last_frame_is_counted() {
    for clock in ["virtual", "real"] {
        let result = run("a.html", &create_shadow_page(100, 1), &["--clock", clock, "--budget", "frame=30ms"]);
        assert!(result.code == 4 && result.err.contains("Frame time"), "{clock}: {}", result.err);
    }
}

#[test]
fn frames_that_paint_nothing_do_not_hide_a_slow_raster() {
    let ticker = "<script>requestAnimationFrame(function tick() { requestAnimationFrame(tick); });</script>";
    let html = create_shadow_page(100, 1).replace("requestAnimationFrame(function draw", "setTimeout(function draw");
    let html = html.replace("});\n        </script>", "}, 200);</script>") + ticker;
    for clock in ["virtual", "real"] {
        let result = run("a.html", &html, &["--clock", clock, "--for", "1500ms", "--budget", "dropped=5"]);
        assert!(result.code == 4 && result.err.contains("paint and raster took"), "{clock}: {}", result.err);
    }
}

#[test]
fn a_budget_with_nothing_to_measure_fails() {
    for (file, budget, reason) in [
        ("a.js", "inp=200ms", "no interaction"),
        ("a.js", "lateness=5ms", "no timer ran"),
        ("a.cjs", "frame=16ms", "no frame"),
        ("a.cjs", "dropped=0", "no frame"),
    ] {
        let result = run(file, "console.log('done');", &["--budget", budget]);
        assert!(result.code == 4 && result.err.contains(reason), "{budget}: {}", result.err);
    }
}

#[test]
fn an_ordinary_animation_passes() {
    let result = run_ci_recipe(
        "out.innerHTML = '<span style=\"box-shadow: 0 2px 8px gray; border-radius: 4px\">word</span> '.repeat(200);
        go.onclick = () => requestAnimationFrame(function move(time) {
          go.style.marginLeft = `${time % 100}px`;
          requestAnimationFrame(move);
        });",
    );
    assert_eq!((result.code, result.err.as_str()), (0, ""));
}
