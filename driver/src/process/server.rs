//! Our end of `fork-server`: a waiting process of a tool, of which each command gets a copy.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, IoSlice, Read};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::{Pid, getpid, set_child_subreaper};

use super::running::Process;
use super::{file_holding, unfinished};

const LIBRARY: &[u8] = include_bytes!(env!("FORK_SERVER"));
/// LLVM allocates small blocks by the million, and a page fault costs as much as a hundred of them.
const ALLOCATOR_SETTINGS: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.tcache_count=1000:\
    glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=134217728";

/// By program. `None` for one that cannot be served, which is then started in the usual way each time.
#[derive(Default)]
pub struct Servers(Mutex<HashMap<PathBuf, Option<Server>>>);

impl Servers {
    fn table(&self) -> MutexGuard<'_, HashMap<PathBuf, Option<Server>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Has the program begin to load, if it has not.
    pub fn preload(&self, program: &Path, scratch: &Path) {
        self.table().entry(program.to_owned()).or_insert_with(|| Server::start(program, scratch).ok());
    }

    pub fn end(&self) {
        self.table().clear();
    }

    /// Starts `command` as a child of ours, if its program has a server. The last command takes the server's place.
    pub(super) fn launch(&self, command: &Command, streams: [BorrowedFd; 3], is_last: bool) -> Option<Process> {
        let (mut table, program) = (self.table(), Path::new(command.get_program()));
        let server = table.get_mut(program)?;
        let child = server.as_mut()?.launch(command, streams, is_last).ok();
        if child.is_none() {
            *server = None;
        } else if is_last {
            // Its process is now the command's to wait for.
            table.remove(program)??.process.take();
        }
        child
    }
}

struct Server {
    process: Option<Child>,
    socket: UnixStream,
}

impl Server {
    fn start(program: &Path, scratch: &Path) -> io::Result<Self> {
        set_child_subreaper(Some(getpid()))?;
        let (socket, theirs) = UnixStream::pair()?;
        // A path in LD_PRELOAD cannot hold a space, and the cache may be where nothing can be executed.
        let library = file_holding(LIBRARY)?;
        // A tool that ignores the library, being statically linked, answers this and ends.
        let mut tool = Command::new(program);
        tool.arg("--version").env("TMPDIR", scratch);
        put_first(&mut tool, "LD_PRELOAD", &format!("/proc/self/fd/{}", library.as_raw_fd()));
        put_first(&mut tool, "GLIBC_TUNABLES", ALLOCATOR_SETTINGS);
        tool.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
        let _no_signal_meanwhile = unfinished();
        fcntl_setfd(&library, FdFlags::empty())?;
        Ok(Self { process: Some(tool.spawn()?), socket })
    }

    fn launch(
        &mut self,
        command: &Command,
        [input, output, error]: [BorrowedFd; 3],
        is_last: bool,
    ) -> io::Result<Process> {
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let arguments = file_holding(&words.flat_map(|word| [word.as_bytes(), b"\0"]).collect::<Vec<_>>().concat())?;
        let (report, reporter) = io::pipe()?;
        let files = [input, output, error, arguments.as_fd(), reporter.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(5))];
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(&files));
        sendmsg(&self.socket, &[IoSlice::new(&[is_last.into()])], &mut attached, SendFlags::NOSIGNAL)?;
        // The process number, and then word that it is our child.
        let mut answers = [[0; 4]; 2];
        self.socket.read_exact(answers.as_flattened_mut())?;
        let id = Pid::from_raw(i32::from_ne_bytes(answers[0]).max(0)).ok_or_else(|| io::Error::other("cannot fork"))?;
        Ok(Process { id, report: Some(report) })
    }
}

/// Puts `ours` before the user's entries in a list that the environment holds.
fn put_first(tool: &mut Command, variable: &str, ours: &str) {
    let mut list = OsString::from(ours);
    list.extend(std::env::var_os(variable).iter().flat_map(|others| [OsStr::new(":"), others]));
    tool.env(variable, list);
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        let _ = self.process.as_mut().map(Child::wait);
    }
}
