//! The `loopscope` command.

/// Style and layout make many small allocations, which this serves faster than most systems do.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    loopscope::main()
}
