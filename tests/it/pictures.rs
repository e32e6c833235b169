//! What `--screenshot` shows.

use crate::support::Folder;

fn picture(files: &[(&str, &str)], options: &[&str]) -> image::RgbImage {
    let folder = Folder::with(files);
    let run = folder.run(&[&["a.html", "--screenshot", "a.png"], options].concat());
    assert!(run.code == 0 && run.err.lines().all(|line| line.starts_with("Unsupported CSS")), "{}", run.err);
    image::open(folder.path("a.png")).unwrap().to_rgb8()
}

#[test]
fn the_last_frame_is_written_at_the_given_size() {
    let page = "<body style='margin: 0'><div id=box style='width: 50px; height: 50px'></div>
        <script>setTimeout(() => box.style.background = 'rgb(0, 128, 0)', 500)</script>";
    let picture = picture(&[("a.html", page)], &["--size", "120x90"]);
    assert_eq!((picture.dimensions(), picture[(49, 49)].0, picture[(50, 50)].0), ((120, 90), [0, 128, 0], [255; 3]));
}

#[test]
fn style_sheets_images_canvases_and_animations_are_drawn() {
    let page =
        "<link rel=stylesheet href=a.css><img src=a.svg><canvas id=c width=10 height=10></canvas><p id=p></p><script>
        const context = c.getContext('2d');
        context.fillStyle = 'blue';
        context.fillRect(0, 0, 5, 10);
        setTimeout(() => context.drawImage(document.images[0], 5, 0), 100);
        p.animate({ background: ['white', 'black'] }, { duration: 50, fill: 'forwards' });
    </script>";
    let svg = &svg("<rect width='20' height='20' fill='red'/>");
    let css = "body { margin: 0; display: flex } body > * { width: 20px; height: 20px; margin: 0 }";
    let picture = picture(&[("a.html", page), ("a.css", css), ("a.svg", svg)], &[]);
    assert_eq!([10, 24, 36, 50].map(|x| picture[(x, 10)].0), [[255, 0, 0], [0, 0, 255], [255, 0, 0], [0, 0, 0]]);
}

#[test]
fn a_fixed_box_stays_in_place_and_under_the_pointer_when_the_page_scrolls() {
    let page = "<style>div { position: fixed; z-index: 3; inset: 0 0 auto; height: 20px } div:hover { background: blue }</style>
        <body style='height: 3000px'><div></div><script>scrollTo(0, 500)</script>";
    let picture = picture(&[("a.html", page), ("a.input", "click div")], &["--input", "a.input"]);
    assert_eq!([19, 20].map(|y| picture[(10, y)].0), [[0, 0, 255], [255; 3]]);
}

#[test]
fn closed_details_show_none_of_their_text() {
    let shot = |text| picture(&[("a.html", &format!("<details><summary>More</summary>{text}</details>After"))], &[]);
    assert!(shot("Bare text <p>and a paragraph") == shot(""));
}

#[test]
fn a_button_input_looks_like_a_button_with_its_label() {
    let shot = |page| picture(&[("a.html", page)], &[]);
    let inputs = "<style>input::before { content: 'x'; color: red }</style>
        <input type=submit> <input type=RESET> <input type=button value='a &lt; b'> <input id=late type=submit value=Old>
        <script>setTimeout(() => late.value = 'Changed', 100)</script>";
    let buttons = "<button>Submit</button> <button>Reset</button> <button>a &lt; b</button> <button>Changed</button>";
    assert!(shot(inputs) == shot(buttons));
}

#[test]
fn an_input_is_drawn_by_its_type_however_that_was_written_or_changed() {
    let shot = |types: [&str; 6], script: &str| {
        let inputs = types.map(|kind| format!("<input type={kind} value=abc checked>")).concat();
        picture(&[("a.html", &format!("{inputs}<script>setTimeout(() => {{ {script} }}, 100)</script>"))], &[])
    };
    let clean = ["text", "password", "radio", "checkbox", "text", "button"];
    assert!(shot(["TEXT", "Password", "RADIO", "CheckBox", "bogus", "BUTTON"], "") == shot(clean, ""));
    let change = format!("document.querySelectorAll('input').forEach((it, at) => it.type = {clean:?}[at])");
    assert!(shot(["range", "checkbox", "text", "button", "radio", "text"], &change) == shot(clean, ""));
}

#[test]
fn generated_boxes_stay_when_their_line_changes() {
    for (owner, pseudo) in [("inline-flex", "inline"), ("inline-block", "flex"), ("inline", "inline-block")] {
        let shot = |rest| {
            let style = format!("i {{ display: {owner} }} i::before, i::after {{ content: 'Q'; display: {pseudo} }}");
            picture(&[("a.html", &format!("<style>{style}</style><i></i> <i>x</i> <b id=b>{rest}"))], &[])
        };
        let changed =
            shot("0</b><script>for (const n of [1, 2, 3]) setTimeout(() => b.textContent = n, n * 100)</script>");
        assert!(changed == shot("3</b>"), "{pseudo} in {owner}");
    }
}

#[test]
fn a_box_that_returns_to_the_flow_is_painted() {
    let page = "<div><p id=box style='position: absolute; height: 50px; background: blue'></p></div>
        <script>setTimeout(() => box.style.position = 'static', 100)</script>";
    assert_eq!(picture(&[("a.html", page)], &[])[(30, 30)].0, [0, 0, 255]);
}

#[test]
fn a_box_shadow_fades_as_in_chromium() {
    let page = "<style>body { margin: 0 } div { margin: 50px; height: 100px; box-shadow: 0 0 20px }</style>
        <div></div><div style='box-shadow: inset 0 0 20px'></div>";
    let picture = picture(&[("a.html", page)], &[]);
    let in_chromium =
        [((30, 100), 248), ((40, 100), 209), ((45, 100), 169), ((55, 250), 181), ((60, 250), 219), ((70, 250), 252)];
    for (at, grey) in in_chromium {
        assert!(picture[at].0[0].abs_diff(grey) < 8, "{at:?} is {:?}", picture[at]);
    }
}

#[test]
fn svg_shows_no_file_from_outside_the_folder() {
    let elsewhere = Folder::with(&[("red.svg", &svg("<rect width='20' height='20' fill='red'/>"))]);
    let path = elsewhere.path("red.svg").display().to_string();
    let inner = format!("<rect width='20' height='20' fill='blue'/><image href='{path}' width='20' height='20'/>");
    let page = format!(
        "<body style='margin: 0; display: flex'>{inline}<img src=a.svg><div style='width: 20px; background: url(a.svg)'></div>
        {blank}{blank}<script>
            document.querySelectorAll('image')[1].setAttribute('href', '{path}');
            const text = document.querySelectorAll('svg')[2].appendChild(document.createElement('xmp'));
            text.append(`</xmp>{inner}<xmp>`);
        </script>",
        inline = svg(&inner),
        blank = svg(&inner.replace(&path, ""))
    );
    let picture = picture(&[("a.html", &page), ("a.svg", &svg(&inner))], &[]);
    assert_eq!([10, 30, 50, 70, 90].map(|x| picture[(x, 10)].0), [[0, 0, 255]; 5]);
}

#[test]
fn both_rasterisers_draw_the_same_picture() {
    let page = "<style>div { width: 90px; height: 50px; margin: 15px; border-radius: 12px; overflow: hidden }</style>
        <div style='background: linear-gradient(red, blue); border: 3px dashed'>Text that is cut off by its box</div>
        <div style='background: gold; box-shadow: 4px 4px 9px; rotate: 10deg; opacity: .6; filter: blur(4px)'></div>
        <div><canvas id=c></canvas></div>
        <script>const context = c.getContext('2d'); context.arc(30, 30, 40, 0, 5); context.fill()</script>";
    let [cpu, gpu] = ["cpu", "gpu"].map(|on| picture(&[("a.html", page)], &["--size", "150x220", "--raster", on]));
    assert!(cpu.pixels().filter(|pixel| pixel.0 != [255; 3]).count() > 10_000);
    assert!(cpu.iter().zip(gpu.iter()).all(|(a, &b)| a.abs_diff(b) <= 8));
}

#[test]
fn an_enlarged_image_keeps_its_edges_apart() {
    let page = "<body style='margin: 0'><img id=i width=100 height=20><script>
        const canvas = Object.assign(document.createElement('canvas'), { width: 2, height: 1 });
        canvas.getContext('2d').fillRect(0, 0, 1, 1);
        i.src = canvas.toDataURL();
    </script>";
    let picture = picture(&[("a.html", page)], &[]);
    assert_eq!([0, 99].map(|x| picture[(x, 10)].0), [[0; 3], [255; 3]]);
}

fn svg(content: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'>{content}</svg>")
}
