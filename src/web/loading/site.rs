//! Where a page's bytes come from, and the rules on what it may read. All of this blocks.
//!
//! A page is served from its own folder at a made-up origin. So no URL can name a file above that
//! folder, and a page never learns where on the disk it is.

use std::hash::BuildHasher;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use percent_encoding::percent_decode_str;
use url::Url;

use super::http::{self, MAX_BODY};
use super::messages::{Request, Response};
use crate::page::{Host, LoadMonitor};
use crate::web::dom::INVALID_URL;
use crate::web::events::USE_NODE;

const HOST: &str = "page.localhost";

#[derive(Clone)]
pub struct Site {
    /// With its links resolved. The built-in example has none.
    folder: Option<PathBuf>,
    main_file: Arc<str>,
    pub network: Arc<AtomicBool>,
    pub monitor: LoadMonitor,
}

/// The URL of a file in the page's folder.
pub fn url_of(file: &str) -> Url {
    let mut url = Url::parse(&format!("http://{HOST}/")).expect("the origin is a valid URL");
    url.path_segments_mut().into_iter().for_each(|mut path| _ = path.extend(file.split('/')));
    url
}

pub fn is_page_origin(url: &Url) -> bool {
    url.scheme() == "http" && url.host_str() == Some(HOST) && url.port().is_none()
}

/// What to call a URL in messages and positions: a file of the page's goes by its path.
pub fn name_of(url: &Url) -> String {
    if is_page_origin(url) {
        percent_decode_str(&url[url::Position::BeforePath..url::Position::AfterQuery][1..]).decode_utf8_lossy().into()
    } else if url.scheme() == "data" {
        format!("data:{:x}", rustc_hash::FxBuildHasher.hash_one(url.as_str()))
    } else {
        url.to_string()
    }
}

/// The path that a URL of the page's origin names, relative to its directory.
pub fn get_relative_path(url: &Url) -> String {
    percent_decode_str(url.path().trim_start_matches('/')).decode_utf8_lossy().into()
}

/// Whether `relative` is a dotfile or is inside one. Package managers keep modules in such directories, so those
/// below `node_modules` do not count.
pub fn is_dotfile(relative: &Path) -> bool {
    let names = relative.components().map(Component::as_os_str);
    names.take_while(|name| *name != "node_modules").any(|name| name.as_encoded_bytes().starts_with(b"."))
}

impl Site {
    /// `main_file` is the name of the program, in `directory`.
    pub fn new(host: &Host, directory: Option<PathBuf>, main_file: Arc<str>) -> Self {
        let monitor = host.load_monitor.clone();
        if let Some(directory) = &directory {
            monitor.record_input(&directory.join(&*main_file));
        }
        Self { folder: directory, main_file, network: host.network.clone(), monitor }
    }

    /// Answers one request, with `origin` as its `Origin` header. An error is a sentence on the cause.
    pub fn send(&self, request: &Request, origin: Option<&str>) -> Result<Response, String> {
        match request.url.scheme() {
            "http" if is_page_origin(&request.url) => self.read_file(&request.url),
            "http" | "https" if self.network.load(Ordering::Relaxed) => http::send(request, origin),
            "http" | "https" => Err(
                "the network is off. Start loopscope with --allow-net, or switch Network on under Knobs in the window."
                    .into(),
            ),
            "data" => {
                let data = data_url::DataUrl::process(request.url.as_str()).map_err(|error| format!("{error}."))?;
                let (body, _) = data.decode_to_vec().map_err(|error| format!("{error}."))?;
                Ok(Response::ok(&data.mime_type().to_string(), body.into()))
            }
            "node" => Err(format!("a browser has no such module. {USE_NODE}")),
            _ if request.url.as_str() == INVALID_URL => Err("a style sheet's URL is malformed.".into()),
            scheme => Err(format!("a page cannot load {scheme}: URLs. It may read only the files in its own folder.")),
        }
    }

    /// Where a path within the folder really is, if there is anything there that the page may see.
    pub fn locate(&self, relative: &str) -> Result<Option<PathBuf>, String> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let refuse = || "a page may read only the files in its own folder.".to_owned();
        // An escaped slash can still spell `..`, and whether a file exists out there is not the page's business.
        if !Path::new(relative).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(refuse());
        }
        if self.is_hidden(relative) {
            return Ok(None);
        }
        match folder.join(relative).canonicalize() {
            Ok(path) if path.starts_with(folder) => Ok(Some(path)),
            Ok(_) => Err(refuse()),
            Err(_) => Ok(None),
        }
    }

    /// Whether `relative` is a dotfile or a symbolic link to one. The main file is never hidden.
    pub fn is_hidden(&self, relative: &str) -> bool {
        let Some(directory) = self.folder.as_ref().filter(|_| relative != &*self.main_file) else { return false };
        is_dotfile(Path::new(relative))
            || directory
                .join(relative)
                .canonicalize()
                .is_ok_and(|path| path.strip_prefix(directory).is_ok_and(is_dotfile))
    }

    /// Protects the file that `url` names from the run's outputs, even if the run ends before it is read.
    pub fn record_request(&self, url: &Url) {
        if let Some(directory) = self.folder.as_ref().filter(|_| is_page_origin(url)) {
            let relative = get_relative_path(url);
            if !is_dotfile(Path::new(&relative)) && Path::new(&relative).is_relative() {
                self.monitor.record_input(&directory.join(relative));
            }
        }
    }

    /// Reads a file that [`Self::locate`] has found.
    pub fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.monitor.record_input(path);
        if path.metadata()?.len() > MAX_BODY {
            return Err(std::io::Error::other(format!("it is larger than the limit of {} MB", MAX_BODY >> 20)));
        }
        std::fs::read(path)
    }

    fn read_file(&self, url: &Url) -> Result<Response, String> {
        let relative = get_relative_path(url);
        let Some(path) = self.locate(&relative)?.filter(|path| path.is_file()) else {
            return Ok(Response { status: 404, status_text: "Not Found".into(), ..Default::default() });
        };
        let body = self.read(&path).map_err(|error| format!("{error}."))?;
        Ok(Response::ok(&get_content_type(Path::new(&relative)), body.into()))
    }
}

fn get_content_type(path: &Path) -> String {
    // mime_guess does not know this extension.
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cjs")) {
        return "text/javascript".into();
    }
    mime_guess::from_path(path).first_or_text_plain().to_string()
}
