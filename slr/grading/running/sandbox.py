"""Where student code runs: an empty file system, with only the language put into it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ...base.errors import InputError
from .interpreters import python as python
from .interpreters import r as r
from .interpreters import search_path

PACKAGE = Path(__file__).parents[2]
SCRATCH = "/tmp"
SCRATCH_BYTES = 256 * 2**20
NOBODY = 65534
# Not all of /etc, which holds secrets.
SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/var/cache/fontconfig"]
SYSTEM += [f"/etc/{name}" for name in ("alternatives", "ld.so.cache", "fonts", "R", "matplotlibrc")]
SYSTEM += ["/etc/localtime", "/etc/timezone"]
ON_LINUX = (
    "Install bubblewrap (on Debian or Ubuntu: sudo apt install bubblewrap) on a Linux machine "
    "that allows user namespaces, which most containers do not (see docs/sandbox.md). Or pass "
    "--no-sandbox, if you trust every submission with your files and your network."
)
ON_MACOS = (
    "It needs Linux, so run slr in a virtual machine such as Lima's (brew install lima): "
    "docs/sandbox.md has the steps. Or pass --no-sandbox, if you trust every submission with your "
    "files and your network. On macOS nothing then limits its memory."
)
PROC_CURE = (
    "A container that masks parts of /proc, as Docker and Podman do, does not let bubblewrap "
    "mount a new one. Run slr outside the container, or start that with --security-opt "
    "systempaths=unconfined (Docker) or --security-opt unmask=ALL (Podman)."
)
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
APPARMOR_SIGNS = ("uid map: Permission denied", "RTM_NEWADDR: Operation not permitted")
APPARMOR_CURE = """\
Ubuntu 24.04 and later do this: AppArmor denies user namespaces to a program that has no profile.
Give bubblewrap one, and run slr again:

    echo 'abi <abi/4.0>, profile bwrap {bwrap} flags=(unconfined) {{ userns, }}' |
        sudo tee /etc/apparmor.d/bwrap
    sudo apparmor_parser -r /etc/apparmor.d/bwrap"""


def waypoints(path: Path) -> Iterator[Path]:
    """The links that a path passes through, and the folders that it leaves by `..`."""
    here = Path("/")
    for part in path.parts[1:]:
        step = here / part
        if part == "..":
            yield here
            here = here.parent
        elif step.is_symlink():
            yield step
            yield from waypoints(here / step.readlink())
            here = step.resolve()
        else:
            here = step


def file_system(needs: list[Path], private: list[Path]) -> dict[Path, list[str]]:
    """bubblewrap's words for each place, outermost first.

    Files appear only at their real paths, with the links to them made anew, so each private path
    has to be covered in just one place.
    """
    theirs = {path.resolve() for path in [*private, Path.home()] if path.exists()}
    hidden = theirs | {PACKAGE.resolve()}
    # Beside an assignment, or in a home, a module may be next week's solution.
    personal = theirs | {folder for path in theirs for folder in path.parents}
    personal |= {path.parent.resolve() for path in private}  # if the path itself is a link
    barred = personal & {folder.resolve() for folder in search_path()}
    if barred:
        needs = [p for p in needs if barred.isdisjoint([p.resolve(), p.parent.resolve()])]
    wanted = [path.absolute() for path in [*map(Path, SYSTEM), *needs] if os.path.exists(path)]
    is_shown = {path.resolve(): True for path in wanted} | dict.fromkeys(hidden, False)

    def is_in_view(path: Path) -> bool:
        return next((is_shown[folder] for folder in path.parents if folder in is_shown), False)

    places = {}
    for path in {point for need in wanted for point in waypoints(need)}:
        if not is_in_view(path):
            words = ["--symlink", os.readlink(path)] if path.is_symlink() else ["--dir"]
            places[path] = [*words, str(path)]
    for path, shown in is_shown.items():
        if shown and not is_in_view(path):
            places[path] = ["--ro-bind", str(path), str(path)]
        elif not shown and is_in_view(path):  # such as a course kept under /usr/src
            cover = ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
            places[path] = [*cover, str(path)]
    return dict(sorted(places.items()))


def confinement(needs: list[Path], private: list[Path]) -> list[str]:
    """The start of a command that can read `needs` and write only to a scratch folder."""
    places = file_system(needs, private)
    covers = [str(path) for path, words in places.items() if words[0] == "--tmpfs"]
    offered = options()
    size = ["--size", str(SCRATCH_BYTES)] if "--size" in offered else []
    return [
        *(str(shutil.which("bwrap")), "--unshare-all", "--unshare-user", "--cap-drop", "ALL"),
        *(["--disable-userns"] if "--disable-userns" in offered else []),
        *("--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"),
        *(*size, "--tmpfs", SCRATCH, *size, "--tmpfs", "/dev/shm", "--chdir", SCRATCH),
        *(word for words in places.values() for word in words),
        *(word for path in [*covers, "/dev", "/"] for word in ("--remount-ro", path)),
    ]


@cache
def options() -> str:
    """Older releases of bubblewrap lack two of the options used here."""
    return subprocess.run(["bwrap", "--help"], capture_output=True, text=True).stdout


def require_sandbox() -> None:
    if not (bwrap := shutil.which("bwrap")):
        how = ON_MACOS if sys.platform == "darwin" else ON_LINUX
        raise InputError(f"Student code runs in a sandbox, and there is none here. {how}")
    trial = subprocess.run([*confinement([], []), "true"], capture_output=True, text=True, env={})
    if trial.returncode:
        complaint = trial.stderr.strip()
        raise InputError(f"The sandbox does not start ({complaint}). {cure(complaint, bwrap)}")


def cure(complaint: str, bwrap: str) -> str:
    if "mount proc" in complaint:  # first, since a container sees its host's AppArmor switch
        return PROC_CURE
    is_restricted = APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1"
    if is_restricted or any(sign in complaint for sign in APPARMOR_SIGNS):
        return APPARMOR_CURE.format(bwrap=Path(bwrap).resolve())
    return ON_LINUX
