"""Becomes another program, which dies with its parent and, for Postgres, is not root.

It runs as a script on the standard library alone, so that it starts in a few milliseconds.
"""

import ctypes
import os
import pwd
import signal
import sys

PR_SET_PDEATHSIG, PR_SET_SECUREBITS, PR_SET_CHILD_SUBREAPER, PR_CAP_AMBIENT = 1, 28, 36, 47
PR_CAP_AMBIENT_RAISE = 2
SECBIT_NO_SETUID_FIXUP = 1 << 2
CLONE_NEWUSER = 0x10000000
CAP_DAC_OVERRIDE = 1
CAPABILITY_VERSION = 0x20080522
NOBODY = 65534


def tethered(argv: list[str], death_signal: int, data_folder: str = "") -> list[str]:
    """The command that runs `argv` through this script, as a child of the caller."""
    return [sys.executable, "-IS", __file__, str(os.getpid()), str(int(death_signal)), data_folder, *argv]


def prctl(option: int, *arguments: int) -> None:
    _call("prctl", option, *map(ctypes.c_ulong, (*arguments, 0, 0, 0)[:4]))


def _call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def _leave_root(data_folder: str) -> None:
    """Postgres refuses to be root, yet must reach a lab that only root may enter."""
    if os.stat(data_folder).st_uid == 0:
        try:
            return _enter_user_namespace()
        except OSError:
            pass  # many containers block them
    _hand_over(data_folder)
    return _become_nobody()


def _enter_user_namespace() -> None:
    """In it, this same user goes by the number of `nobody`."""
    users, groups = (f"{NOBODY} {number} 1" for number in (os.geteuid(), os.getegid()))
    _call("unshare", CLONE_NEWUSER)
    for name, text in (("setgroups", "deny"), ("uid_map", users), ("gid_map", groups)):
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)


def _become_nobody() -> None:
    """Keeps one of root's capabilities, to pass through folders, so that no permission is loosened."""
    prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    kept = 1 << CAP_DAC_OVERRIDE
    _call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)(kept, kept, kept))
    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE)


def _hand_over(folder: str) -> None:
    if os.stat(folder).st_uid != NOBODY:
        for parent, _, files in os.walk(folder, topdown=False):
            for name in (*files, "."):
                os.chown(os.path.join(parent, name), NOBODY, NOBODY, follow_symlinks=False)


def _has_name(user: int) -> bool:
    """A container may be run under any number."""
    try:
        return bool(pwd.getpwuid(user))
    except KeyError:
        return False


def main(parent: str, death_signal: str, data_folder: str, *argv: str) -> None:
    try:
        if data_folder and os.geteuid() == 0:
            _leave_root(data_folder)
        elif data_folder and not _has_name(os.geteuid()):
            _enter_user_namespace()
    except OSError as error:
        sys.exit(f"Postgres needs a user who has a name and is not root ({error}). Be one, or set KB_URL.")
    prctl(PR_SET_PDEATHSIG, int(death_signal))  # last, because a change of user clears it
    if os.getppid() == int(parent):
        for inherited in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(inherited, signal.SIG_DFL)
        os.execv(argv[0], argv)


if __name__ == "__main__":
    main(*sys.argv[1:])
