//! The commands that need the window itself: dialogs, its title, and pictures of it.

use std::time::{Duration, Instant};

use image::RgbaImage;
use winit::window::Fullscreen;

use super::{AppWindow, News, title};
use crate::inspector::Command;
use crate::language::{t, tr};
use crate::shell::dialogs;
use crate::shell::film::Film;
use crate::shell::workbench::Errand;

/// How soon to see whether a GIF's writer has caught up.
const WRITER_PATIENCE: Duration = Duration::from_millis(5);

impl AppWindow {
    pub(super) fn obey(&mut self, command: Command) {
        let (name, rate) = (self.workbench.session.name(), self.workbench.session.conditions().rate);
        let splits = self.workbench.inspector.splits;
        let errand = self.workbench.obey(command);
        let session = &self.workbench.session;
        if session.name() != name {
            self.window.set_title(&title(&session.name()));
        }
        if self.workbench.inspector.splits.is_presenting != splits.is_presenting {
            self.window.set_fullscreen((!splits.is_presenting).then_some(Fullscreen::Borderless(None)));
        }
        if session.conditions().rate != rate {
            self.presenter.set_rate(session.conditions().rate);
        }
        if session.runs.staging() != self.arrangement.staging || self.workbench.inspector.splits != splits {
            self.arrange(session.runs.staging());
        }
        self.run_errand(errand);
        self.repaint_at = Some(Instant::now());
    }

    pub(super) fn run_errand(&mut self, errand: Option<Errand>) {
        match errand {
            Some(Errand::Restarted) => {
                self.film = None;
                self.window.set_title(&title(&self.workbench.session.name()));
                (self.screens, self.told) = Default::default();
                self.router.begin_run();
                self.keep_page_informed();
            }
            Some(Errand::AskForFile(request)) if !self.is_asking_for_file => {
                let proxy = self.proxy.clone();
                dialogs::ask(request, &self.window, move |answer| drop(proxy.send_event(News::Dialog(answer))));
                self.is_asking_for_file = true;
            }
            Some(Errand::Photograph(path)) => {
                let picture = self.photograph().ok_or_else(|| std::io::Error::other(t("the graphics driver failed")));
                self.workbench.writers.write(path, move |file| {
                    picture?.write_to(file, image::ImageFormat::Png).map_err(std::io::Error::other)
                });
            }
            Some(Errand::Film(path)) => {
                self.film =
                    Some(Film::begin(self.workbench.inspector.span_to_film(), path, &mut self.workbench.writers));
            }
            Some(Errand::AskForFile(_)) | None => {}
        }
    }

    /// The window as it would look with the pointer elsewhere.
    fn photograph(&mut self) -> Option<RgbaImage> {
        self.egui.egui_input_mut().events.push(egui::Event::PointerGone);
        self.workbench.inspector.hush();
        self.run_panels();
        let (panels, places, _) = self.compose();
        let stages: Vec<_> = self.screens.iter().map(|screen| &screen.layers).zip(places).collect();
        self.repaint_at = Some(Instant::now());
        self.painter.photograph(self.window.inner_size().into(), &stages, panels)
    }

    /// Returns when to be called again.
    pub(super) fn film_next(&mut self) -> Option<Instant> {
        let film = self.film.as_ref()?;
        let Some(moment) = film.next_moment() else { return Some(Instant::now() + WRITER_PATIENCE) };
        self.window.set_title(&title(&tr!("Making a GIF, {}% (Ctrl+. cancels)", film.percent_taken())));
        self.workbench.obey(Command::SeekTime(moment));
        if !self.photograph().zip(self.film.as_mut()).is_some_and(|(picture, film)| film.add(picture)) {
            self.stop_filming();
        }
        Some(Instant::now())
    }

    pub(super) fn stop_filming(&mut self) {
        if self.film.take().is_some() {
            self.window.set_title(&title(&self.workbench.session.name()));
        }
    }
}
