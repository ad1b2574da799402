//! fork-server: preloaded into clang or flang, it stops the tool just before `main` and forks a copy for each command.
//! Loading LLVM takes longer than most of our steps, and this way a build pays for it once.
//! Boundary: speaks only to `driver/src/process/server.rs`, over standard input.
//! Invariant: a copy is in the state of a fresh start, so it behaves as one.

use std::ffi::{c_char, c_int, c_void};
use std::fs::File;
use std::io::{IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::sync::OnceLock;

use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use rustix::stdio;

type Words = *const *const c_char;
type Main = unsafe extern "C" fn(c_int, Words, Words) -> c_int;
type Start = unsafe extern "C" fn(Main, c_int, Words, *mut c_void, *mut c_void, *mut c_void, *mut c_void) -> c_int;

static TOOL_MAIN: OnceLock<Main> = OnceLock::new();
static REPORT: OnceLock<OwnedFd> = OnceLock::new();

unsafe extern "C" {
    static environ: Words;
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

/// Has the C library run the tool's constructors, and then `serve` in place of `main`.
///
/// # Safety
/// Only the tool's entry point may call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __libc_start_main(
    main: Main,
    count: c_int,
    words: Words,
    init: *mut c_void,
    fini: *mut c_void,
    loader_fini: *mut c_void,
    stack_end: *mut c_void,
) -> c_int {
    TOOL_MAIN.get_or_init(|| main);
    // SAFETY: the next definition is the C library's, and has this type.
    unsafe {
        let start: Start = std::mem::transmute(libc::dlsym(libc::RTLD_NEXT, c"__libc_start_main".as_ptr()));
        start(serve, count, words, init, fini, loader_fini, stack_end)
    }
}

/// Runs after the destructors of all that `main` made, output streams among them. Those of LLVM's global tables take
/// milliseconds, as does the kernel to dismantle so large a process, and the next step need wait for neither.
extern "C" fn report_and_end(status: c_int, _: *mut c_void) {
    // SAFETY: null stands for every stream.
    if let (Some(report), 0) = (REPORT.get(), unsafe { libc::fflush(std::ptr::null_mut()) }) {
        let _ = rustix::io::write(report, &[status as u8]);
        // SAFETY: nothing is left to write.
        unsafe { libc::_exit(status) }
    }
}

/// `mlir::PassManager::enableVerifier`. flang has its code checked after each of some 70 passes, in a fifth of its
/// front end's time. It still checks what it first makes of the source, and clang checks the IR that comes out.
///
/// # Safety
/// Only flang may call it.
#[unsafe(export_name = "_ZN4mlir11PassManager14enableVerifierEb")]
pub unsafe extern "C" fn verify_no_pass(manager: *mut c_void, _: bool) {
    // SAFETY: the next definition is MLIR's, and has this type.
    unsafe {
        let theirs = libc::dlsym(libc::RTLD_NEXT, c"_ZN4mlir11PassManager14enableVerifierEb".as_ptr());
        std::mem::transmute::<*mut c_void, unsafe extern "C" fn(*mut c_void, bool)>(theirs)(manager, false);
    }
}

/// Returns only in a process that has run a command.
unsafe extern "C" fn serve(_: c_int, _: Words, _: Words) -> c_int {
    // SAFETY: the tool has started no thread yet.
    unsafe {
        leave_preload_list();
        while let Some((files, is_last)) = next_request() {
            if is_last {
                tell_driver(libc::getpid());
                tell_driver(0);
                return run(files);
            }
            // The middle process ends at once, so that the driver adopts the copy and can wait for it.
            match libc::fork() {
                0 => match libc::fork() {
                    0 => return run(files),
                    copy => libc::_exit(tell_driver(copy)),
                },
                -1 => break,
                middle => libc::waitpid(middle, std::ptr::null_mut(), 0),
            };
            // Until now the copy was not the driver's child.
            tell_driver(0);
        }
        libc::_exit(0)
    }
}

/// What the tool starts, such as the linker, must not become a server. The driver put this library first.
unsafe fn leave_preload_list() {
    let list = std::env::var("LD_PRELOAD").unwrap_or_default();
    // SAFETY: there is one thread.
    unsafe {
        match list.split_once(':') {
            Some((_, others)) => std::env::set_var("LD_PRELOAD", others),
            None => std::env::remove_var("LD_PRELOAD"),
        }
    }
}

fn tell_driver(number: i32) -> c_int {
    rustix::io::write(stdio::stdin(), &number.to_ne_bytes()).is_err().into()
}

/// Standard input, output and error, a file of arguments that each end with a zero byte, and a pipe for the exit
/// status. Then whether the server is to run this one itself.
fn next_request() -> Option<([OwnedFd; 5], bool)> {
    let (mut space, mut is_last) = ([MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(5))], [0]);
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    recvmsg(stdio::stdin(), &mut [IoSliceMut::new(&mut is_last)], &mut attached, RecvFlags::CMSG_CLOEXEC).ok()?;
    let RecvAncillaryMessage::ScmRights(files) = attached.drain().next()? else { return None };
    Some((files.collect::<Vec<_>>().try_into().ok()?, is_last == [1]))
}

fn run([input, output, error, arguments, report]: [OwnedFd; 5]) -> c_int {
    REPORT.get_or_init(|| report);
    let mut text = Vec::new();
    let redirected = stdio::dup2_stdin(input).and(stdio::dup2_stdout(output)).and(stdio::dup2_stderr(error));
    let (Ok(()), Ok(_), Some(main)) = (redirected, File::from(arguments).read_to_end(&mut text), TOOL_MAIN.get())
    else {
        return 1;
    };
    let words = text.leak().split_inclusive(|&byte| byte == 0).map(|word| word.as_ptr().cast());
    let words = words.chain([std::ptr::null()]).collect::<Vec<_>>().leak();
    // SAFETY: these are the arguments that the C library would pass, and they are never freed.
    unsafe {
        on_exit(report_and_end, std::ptr::null_mut());
        main(words.len() as c_int - 1, words.as_ptr(), environ)
    }
}
