//! What a page may read, and what happens to nodes that it lets go of.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::support::{Folder, run};

const TRY_EACH: &str =
    "for (const url of URLS) console.log(await fetch(url).then((r) => r.ok ? r.text() : r.status, (e) => e.name));";

#[cfg(unix)]
#[test]
fn a_page_reads_only_below_its_own_folder() {
    let folder = Folder::with(&[("secret.txt", "secret"), ("site/data/my file.txt", "inside")]);
    std::os::unix::fs::symlink(folder.path("secret.txt"), folder.path("site/link.txt")).unwrap();
    let absolute = format!("file://{}", folder.path("secret.txt").display());
    let urls = ["data/my file.txt", "../secret.txt", "%2e%2e%2fsecret.txt", "link.txt", &absolute];
    folder.write("site/a.js", TRY_EACH.replace("URLS", &format!("{urls:?}")).as_bytes());
    assert_eq!(folder.run(&["site/a.js"]).out, "inside\n404\nTypeError\nTypeError\nTypeError\n");
}

#[test]
fn the_network_is_off_until_it_is_allowed() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let page = TRY_EACH.replace("URLS", &format!("['http://{}/']", server.local_addr().unwrap()));

    let refused = run("a.js", &page, &[]);
    assert!(refused.out == "TypeError\n" && refused.err.contains("--allow-net"), "{}", refused.err);
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err(), "the page connected");

    server.set_nonblocking(false).unwrap();
    std::thread::spawn(move || {
        for mut connection in server.incoming().take(2).map(Result::unwrap) {
            BufReader::new(&connection).lines().map(Result::unwrap).find(String::is_empty);
            let response = b"HTTP/1.1 200 OK\r\naccess-control-allow-origin: *\r\ncontent-length: 5\r\n\r\nhello";
            connection.write_all(response).unwrap();
        }
    });
    for clock in ["virtual", "real"] {
        assert_eq!(run("a.js", &page, &["--allow-net", "--clock", clock]).out, "hello\n");
    }
}

#[test]
fn a_large_photo_is_decoded_off_the_page_thread() {
    let directory = Folder::with(&[("icon.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='1' height='1'/>")]);
    let mut random = fastrand::Rng::with_seed(1);
    let photo = image::RgbImage::from_fn(4000, 3000, |_, _| [200, random.u8(..64), random.u8(..64)].into());
    photo.save(directory.path("photo.jpg")).unwrap();
    let page = "<!doctype html>
        <img src=photo.jpg width=300 onload='console.log(this.naturalWidth)'>
        <img src=icon.svg onload='console.log(this.naturalWidth)'>
        <div style='position: absolute; inset: 300px 0 0; background: url(photo.jpg?background)'></div>
        <script>
          const image = new Image();
          image.src = 'photo.jpg?decode';
          image.decode().then(() => console.log('decoded', image.naturalHeight));
        </script>";
    directory.write("photo.html", page.as_bytes());

    // Decoding on the page's thread misses the budget in every run, and a busy machine only in some.
    let mut runs = (0..5).map(|_| directory.run(&["photo.html", "--clock", "real", "--budget", "task=50ms"]));
    let run = runs.find(|run| run.code == 0).expect("each of 5 runs missed the budget");
    assert_eq!(run.out.lines().count(), 3, "{}", run.err);
    // On the virtual clock loads finish in the order of their requests, however long each takes to decode.
    let run = directory.run(&["photo.html", "--screenshot", "screenshot.png"]);
    assert_eq!(run.out, "4000\n1\ndecoded 3000\n", "{}", run.err);
    let [red, green, ..] = image::open(directory.path("screenshot.png")).unwrap().to_rgba8().get_pixel(400, 500).0;
    assert!(red > 150 && green < 100, "the background is missing: red {red}, green {green}");
}

#[test]
fn nodes_that_a_script_holds_survive_and_the_others_are_freed() {
    let page = "
        const make = (text) => {
            const parent = document.createElement('div');
            parent.innerHTML = `<b>${text}</b>`;
            parent.onclick = () => console.log('clicked', parent.textContent);
            return parent.firstChild;
        };
        const [held, dropped] = [make('held'), new WeakRef(make('dropped'))];
        let rounds = 0;
        (function churn() {
            for (let i = 0; i < 2000; i++) document.body.replaceChildren(make(i).parentNode);
            if (++rounds < 6) return requestAnimationFrame(churn);
            held.click();
            console.log(dropped.deref());
        })();";
    let run = run("a.js", page, &[]);
    assert_eq!((&*run.out, &*run.err), ("clicked held\nundefined\n", ""));
}
