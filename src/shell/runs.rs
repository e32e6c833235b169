//! The one or two pages that are running.

use std::sync::Arc;

use crate::error::Error;
use crate::explain::Names;
use crate::export::Recording;
use crate::inspector::{Side, Staging};
use crate::page::{Pace, Page, Recipe, Runtime, Settings, Source};

/// A page, and the text that it is running.
pub struct Run {
    pub page: Page,
    pub source: Source,
    pub runtime: Runtime,
}

impl Run {
    pub fn start(
        recipe: &Recipe,
        settings: Settings,
        notify: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let page = Page::start(recipe.clone(), settings, notify).map_err(Error::NoThread)?;
        Ok(Self { page, source: recipe.source.clone(), runtime: recipe.runtime })
    }

    pub fn recorded(Recording { source, ended, input, pictures, trace }: Recording, settings: Settings) -> Self {
        let runtime = if trace.snapshot(ended).is_node { Runtime::Node } else { Runtime::Browser };
        Self { page: Page::recorded(trace, pictures, input, ended, settings), source, runtime }
    }

    pub fn names(&self) -> Names<'_> {
        Names { trace: self.page.trace(), main_file: &self.source.file }
    }
}

/// The runs on the stage.
pub struct Runs {
    pub own: Run,
    pub pinned: Option<Run>,
    /// The one that the panels show and steer.
    pub inspected: Side,
    pub hides_page: bool,
}

impl Runs {
    pub fn start(
        own: &Recipe,
        pinned: Option<&Recipe>,
        settings: &Settings,
        notify: &Arc<dyn Fn() + Send + Sync>,
    ) -> Result<Self, Error> {
        let start = |recipe, settings| {
            let notify = notify.clone();
            Run::start(recipe, settings, move || notify())
        };
        let mut quiet = Settings { prints: false, ..settings.clone() };
        (quiet.wishes.explain, quiet.wishes.breakpoints) = Default::default();
        let mut pinned = pinned.map(|recipe| start(recipe, quiet)).transpose()?;
        let mut own = start(own, settings.clone())?;
        if let Some(pinned) = &mut pinned {
            own.page.share_memory_limit(&mut pinned.page);
        }
        Ok(Self { own, pinned, inspected: Side::Own, hides_page: false })
    }

    pub fn inspected(&self) -> &Run {
        self.pinned.as_ref().filter(|_| self.inspected == Side::Pinned).unwrap_or(&self.own)
    }

    pub fn staging(&self) -> Staging {
        match self.hides_page || [&self.own].into_iter().chain(&self.pinned).any(|run| run.runtime == Runtime::Node) {
            true => Staging::NoPage,
            false if self.pinned.is_some() => Staging::TwoPages,
            false => Staging::OnePage,
        }
    }

    pub fn other(&self) -> Option<&Run> {
        self.pinned.as_ref().map(|pinned| if self.inspected == Side::Pinned { &self.own } else { pinned })
    }

    /// In the order of [`Side::ALL`].
    pub fn pages(&self) -> impl Iterator<Item = &Page> {
        [&self.own].into_iter().chain(&self.pinned).map(|run| &run.page)
    }

    pub fn pages_mut(&mut self) -> impl Iterator<Item = &mut Page> {
        [&mut self.own].into_iter().chain(&mut self.pinned).map(|run| &mut run.page)
    }

    /// The other page waits while the inspected one does, so that the two stay level.
    pub fn keep_level(&self) {
        let (leader, Some(Run { page, .. })) = (&self.inspected().page, self.other()) else { return };
        match (leader.pace() == Pace::Running || leader.ending().is_some(), page.pace()) {
            (true, Pace::Running) | (false, Pace::Paused | Pace::Pausing) => {}
            (true, _) => page.set_pace(Pace::Running),
            (false, _) => page.set_pace(Pace::Pausing),
        }
    }
}
