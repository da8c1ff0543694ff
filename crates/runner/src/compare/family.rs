//! All the processes that one run has started, however they detached themselves.
//!
//! A process belongs to the run if it has the run's mark in its environment, is in its process group,
//! or has a parent that belongs. Nothing else is ever measured or killed.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

const MARK: &str = "ALCON_RUN";
/// A process may fork while it is being killed, so killing is repeated up to this many times.
const KILL_ROUNDS: usize = 200;

/// Kills its processes when it is dropped.
pub(super) struct Family {
    pub leader: Child,
    mark: OsString,
    members: HashSet<Pid>,
    system: System,
}

impl Family {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let id = format!("{}-{now}-{}", std::process::id(), RUNS.fetch_add(1, Ordering::Relaxed));
        let system = System::new().map_err(|error| io::Error::other(error.to_string()))?;
        let leader = group::lead(command).env(MARK, &id).spawn()?;
        let members = HashSet::from([Pid::from_u32(leader.id())]);
        Ok(Self { leader, mark: format!("{MARK}={id}").into(), members, system })
    }

    /// Looks through all of the system's processes, and says whether any of the family is running.
    pub fn take_census(&mut self) -> bool {
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::OnlyIfNotSet);
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let running = || self.system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
        let belongs = |process: &&Process| {
            self.members.contains(&process.pid())
                || process.environ().contains(&self.mark)
                || group::contains(self.leader.id(), process.pid().as_u32())
        };
        let mut members: HashSet<Pid> = running().filter(belongs).map(Process::pid).collect();
        loop {
            let is_new_child = |process: &&Process| {
                !members.contains(&process.pid()) && process.parent().is_some_and(|parent| members.contains(&parent))
            };
            let children: Vec<Pid> = running().filter(is_new_child).map(Process::pid).collect();
            if children.is_empty() {
                self.members = members;
                return !self.members.is_empty();
            }
            members.extend(children);
        }
    }

    /// The memory that the known members hold. Address space that is only reserved does not count.
    pub fn resident_bytes(&mut self) -> u64 {
        let members: Vec<Pid> = self.members.iter().copied().collect();
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&members), true, wanted);
        self.members.retain(|&member| self.system.process(member).is_some());
        self.processes().map(Process::memory).sum()
    }

    fn processes(&self) -> impl Iterator<Item = &Process> {
        self.members.iter().filter_map(|&member| self.system.process(member))
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        for _ in 0..KILL_ROUNDS {
            if !self.take_census() {
                break;
            }
            self.processes().for_each(|process| _ = process.kill());
            std::thread::sleep(Duration::from_millis(2));
        }
        // These fail only if the leader has gone already.
        let _ = self.leader.kill();
        let _ = self.leader.wait();
    }
}

#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    /// In a group of its own, the entry's signals cannot reach us, nor the terminal's reach it.
    pub fn lead(command: &mut Command) -> &mut Command {
        let prepare = || {
            // SAFETY: both calls only set an attribute of the new process, and are safe between fork and exec.
            unsafe {
                libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
                // If we are killed outright, the entry goes too.
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            }
            Ok(())
        };
        // SAFETY: `prepare` neither allocates nor takes a lock.
        unsafe { command.process_group(0).pre_exec(prepare) }
    }

    pub fn contains(leader: u32, process: u32) -> bool {
        // SAFETY: `getpgid` takes any number, and gives -1 for an unknown process.
        unsafe { libc::getpgid(process as libc::pid_t) == leader as libc::pid_t }
    }
}

#[cfg(not(unix))]
mod group {
    use std::process::Command;

    pub fn lead(command: &mut Command) -> &mut Command {
        command
    }

    pub fn contains(_leader: u32, _process: u32) -> bool {
        false
    }
}
