/// Verification makes many small solvers on several threads, at which system allocators are slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // Each manager of decision diagrams would reserve a gigabyte for a worker that stays idle.
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("OXIDD_STACK_SIZE", "8388608") };
    scr::cli::main()
}
