//! The window's swap chain, kept usable through resizes and losses.

use std::sync::Arc;

use winit::window::Window;

use crate::error::Error;
use crate::offscreen;

pub struct Surface {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Whether the driver renders on the CPU.
    pub is_software: bool,
    instance: wgpu::Instance,
    window: Arc<Window>,
    /// Absent only between losing one and making the next.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
}

impl Surface {
    pub fn new(window: Arc<Window>) -> Result<Self, Error> {
        offscreen::backends()
            .into_iter()
            .find_map(|backends| Self::on(backends, window.clone()))
            .ok_or(Error::NoGraphicsDriver)
    }

    fn on(backends: wgpu::Backends, window: Arc<Window>) -> Option<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone()));
        let flags = wgpu::InstanceFlags::empty().with_env();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..descriptor });
        let surface = instance.create_surface(window.clone()).ok()?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).ok()?;
        let (device, queue) = pollster::block_on(adapter.request_device(&offscreen::descriptor_for(&adapter))).ok()?;

        let mut config = surface.get_default_config(&adapter, 1, 1)?;
        let formats = surface.get_capabilities(&adapter).formats;
        config.format = egui_wgpu::preferred_framebuffer_format(&formats).ok()?;
        config.present_mode = wgpu::PresentMode::Fifo;
        config.desired_maximum_frame_latency = 1;
        let is_software = offscreen::is_software(&adapter);
        if is_software {
            config.usage |= surface.get_capabilities(&adapter).usages & wgpu::TextureUsages::COPY_DST;
        }
        Some(Self { device, queue, is_software, instance, window, surface: Some(surface), config, configured: false })
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.config.format
    }

    pub fn is_configured(&self) -> bool {
        self.configured
    }

    pub fn waits_for_display(&self) -> bool {
        self.config.present_mode == wgpu::PresentMode::Fifo
    }

    /// A rate above the display's can be kept only by not waiting for it.
    pub fn set_waits_for_display(&mut self, waits: bool) {
        self.configured &= self.waits_for_display() == waits;
        self.config.present_mode = if waits { wgpu::PresentMode::Fifo } else { wgpu::PresentMode::AutoNoVsync };
    }

    /// The window has a new size.
    pub fn resized(&mut self) {
        self.configured = false;
    }

    /// The next image to draw on, or `None` if this refresh has to be skipped.
    pub fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        if self.surface.is_none() {
            self.surface = self.instance.create_surface(self.window.clone()).ok();
        }
        let surface = self.surface.as_ref()?;
        // A window that is closing or changing size under us makes these calls fail; that is no bug.
        let errors = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        if !self.configured {
            (self.config.width, self.config.height) = self.window_size();
            surface.configure(&self.device, &self.config);
            self.configured = true;
        }
        let failed = pollster::block_on(errors.pop()).is_some();
        let outcome = if failed { wgpu::CurrentSurfaceTexture::Lost } else { surface.get_current_texture() };
        self.recover(outcome)
    }

    /// An image was acquired and will not be presented, which only a new swap chain makes good.
    pub fn discard(&mut self, image: wgpu::SurfaceTexture) {
        drop(image);
        self.configured = false;
    }

    fn window_size(&self) -> (u32, u32) {
        let (size, largest) = (self.window.inner_size(), self.device.limits().max_texture_dimension_2d);
        (size.width.clamp(1, largest), size.height.clamp(1, largest))
    }

    fn recover(&mut self, outcome: wgpu::CurrentSurfaceTexture) -> Option<wgpu::SurfaceTexture> {
        use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Outdated, Suboptimal, Success, Timeout, Validation};
        self.configured &= matches!(outcome, Success(_) | Timeout | Occluded);
        match outcome {
            Success(image) | Suboptimal(image) => return Some(image),
            Lost | Validation => self.surface = None,
            Timeout | Occluded | Outdated => {}
        }
        None
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use wgpu::CurrentSurfaceTexture::{Lost, Outdated, Timeout};
    use winit::event_loop::EventLoop;
    use winit::platform::x11::EventLoopBuilderExtX11;

    use super::*;

    /// winit finds its display in the environment, so the test runs itself again inside one.
    #[test]
    fn presenting_resumes_after_the_surface_is_lost() {
        if std::env::var_os("INSIDE_XVFB").is_none() {
            let mut again = std::process::Command::new("xvfb-run");
            again.arg("-a").arg(std::env::current_exe().unwrap()).arg("presenting_resumes").env("INSIDE_XVFB", "1");
            let output = again.output().expect("this test needs Xvfb, which scripts/test installs");
            return assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
        }
        let event_loop = EventLoop::builder().with_x11().with_any_thread(true).build().unwrap();
        #[expect(deprecated, reason = "the test runs no event loop")]
        let window = event_loop.create_window(Window::default_attributes()).unwrap();
        let mut surface = Surface::new(Arc::new(window)).unwrap();
        for failure in [Timeout, Lost, Outdated, Lost] {
            assert!(surface.recover(failure).is_none());
            let image = surface.acquire().expect("the next refresh gets an image");
            surface.queue.present(image);
        }
    }
}
