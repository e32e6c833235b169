//! The tests that use loopscope from outside. They are one program, so that it is linked once.

mod demo_input;
mod demos;
mod examples;
mod loop_rules;
mod snapshots;
mod twins;

#[cfg(feature = "web")]
mod cases;
#[cfg(feature = "web")]
mod command_line;
#[cfg(feature = "web")]
mod cost_model;
#[cfg(feature = "web")]
mod css_support;
#[cfg(feature = "web")]
mod diagnoses;
#[cfg(feature = "web")]
mod echo_server;
#[cfg(feature = "web")]
mod explaining;
#[cfg(feature = "web")]
mod exports;
#[cfg(feature = "web")]
mod fuzz;
#[cfg(feature = "web")]
mod input;
#[cfg(feature = "web")]
mod jank;
#[cfg(feature = "web")]
mod large_images;
#[cfg(feature = "web")]
mod layout_crashes;
#[cfg(feature = "web")]
mod lessons;
#[cfg(feature = "web")]
mod load_failures;
#[cfg(feature = "web")]
mod loading;
#[cfg(feature = "web")]
mod loops;
#[cfg(feature = "web")]
mod network;
#[cfg(feature = "web")]
mod pictures;
#[cfg(feature = "web")]
mod step_reasons;
#[cfg(feature = "web")]
mod support;
#[cfg(feature = "web")]
mod verdicts;
#[cfg(feature = "web")]
mod version_1;

#[cfg(all(feature = "web", target_os = "linux"))]
mod desktop;
#[cfg(all(feature = "web", target_os = "linux"))]
mod editor;
#[cfg(all(feature = "web", target_os = "linux"))]
mod file_safety;
#[cfg(all(feature = "web", target_os = "linux"))]
mod lab;
#[cfg(all(feature = "web", target_os = "linux"))]
mod limits;
#[cfg(all(feature = "web", target_os = "linux"))]
mod looks;
#[cfg(all(feature = "web", target_os = "linux"))]
mod teaching;
#[cfg(all(feature = "web", target_os = "linux"))]
mod window;
#[cfg(all(feature = "web", target_os = "linux"))]
mod window_input;
