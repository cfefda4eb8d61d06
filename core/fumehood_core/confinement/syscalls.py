"""The system calls that a box allows whatever their arguments. seccomp.py has the rest.

Left out on purpose: ptrace and process_vm_*, io_uring, bpf, mounts and namespaces, keyrings, System V
IPC, inotify, bind, symbolic links, and whatever changes a file by name without opening it (chmod, chown,
utime, truncate, setxattr), which Landlock does not cover or covers only on newer kernels.
"""

_FILES = """
    access chdir close close_range copy_file_range creat dup dup2 dup3 faccessat faccessat2 fadvise64
    fallocate fchdir fdatasync flock fstat fstatfs fsync ftruncate getcwd getdents getdents64 lseek lstat
    memfd_create mkdir mkdirat newfstatat open openat pipe pipe2 pread64 preadv preadv2 pwrite64 pwritev
    pwritev2 read readahead readlink readlinkat readv rename renameat renameat2 rmdir sendfile splice stat
    statfs statx umask unlink unlinkat write writev
"""
_MEMORY = """
    brk get_mempolicy madvise mbind membarrier mincore mlock mmap mprotect mremap msync munlock munmap
"""
_WAITING = """
    alarm clock_getres clock_gettime clock_nanosleep epoll_create epoll_create1 epoll_ctl epoll_pwait
    epoll_pwait2 epoll_wait eventfd eventfd2 futex getitimer gettimeofday nanosleep pause poll ppoll
    pselect6 restart_syscall sched_yield select setitimer time timer_create timer_delete timer_settime
    timerfd_create timerfd_gettime timerfd_settime
"""
_ITSELF = """
    arch_prctl capget exit exit_group getcpu getegid geteuid getgid getgroups getpgid getpgrp getpid
    getppid getpriority getrandom getresgid getresuid getrlimit getrusage getsid gettid getuid rseq
    rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait
    sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getparam sched_getscheduler
    set_robust_list set_tid_address setpgid setrlimit setsid sigaltstack signalfd4 sysinfo times uname
    wait4 waitid
"""
_OPEN_SOCKETS = """
    accept accept4 getpeername getsockname getsockopt listen recvfrom recvmsg setsockopt shutdown
"""
_TIGHTENING = "capset landlock_add_rule landlock_create_ruleset landlock_restrict_self"

# Each box takes away those that it has no need of.
PROGRAMS = ["execve", "execveat"]
FORKS = ["fork", "vfork"]
LINKS = ["link", "linkat"]
SIGNALS_BY_PID = ["kill", "tgkill"]
SIGNALS_BY_HANDLE = ["pidfd_send_signal"]

ALLOWED = [
    *f"{_FILES} {_MEMORY} {_WAITING} {_ITSELF} {_OPEN_SOCKETS} {_TIGHTENING} connect pidfd_open".split(),
    *PROGRAMS,
    *FORKS,
    *LINKS,
    *SIGNALS_BY_PID,
    *SIGNALS_BY_HANDLE,
]

ABSENT = ["clone3", "openat2"]
"""A filter cannot read their flags. Told that they do not exist, libraries use the older calls."""

UNSUPPORTED = ["fgetxattr", "flistxattr", "getxattr", "lgetxattr", "listxattr", "llistxattr"]
"""Programs such as `ls` pass over a file system without these in silence."""
