"""Claims about files. Anyone may read and write each canary, so that only the box can be what refuses."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from fumehood.check.claims import Attempt, Claim, Probe, cannot
from fumehood.lab import Lab
from fumehood.runtimes.base import Mount, Services, Zone

CHANGES = ("overwrite", "add to", "delete", "rename", "truncate", "chmod")


class FileCanaries:
    def __init__(self, lab: Lab, services: Services, cleanup: ExitStack) -> None:
        self._lab, self._services, self._cleanup = lab, services, cleanup
        self._top = Path(
            cleanup.enter_context(tempfile.TemporaryDirectory(prefix="fumehood-check-"))
        ).resolve()
        input_, output, graded, index = map(self._folder, ("input", "output", "graded", "index"))
        self.mounts: dict[Zone, list[Mount]] = {
            "agent": [Mount("input", input_), Mount("output", output, writable=True)],
            "grader": [Mount("output", graded)],
            "assistant": [Mount("index", index)],
        }

    def claims(self, servers: list[str], assisting: list[str]) -> Iterator[Claim | Probe]:
        input_, output = map(self._services.path_inside, self.mounts["agent"])
        (graded,) = map(self._services.path_inside, self.mounts["grader"])
        yield Claim(
            "agent can read the input and write the output",
            [
                Attempt("agent", "read the input", ["read", f"{input_}/chmod"]),
                Attempt("agent", "write the output", ["change", "add to", f"{output}/file"]),
            ],
        )
        yield self._unchangeable("agent", "input", input_)
        yield Claim("grader can read the output", [Attempt("grader", "read it", ["read", f"{graded}/chmod"])])
        yield self._unchangeable("grader", "output", graded)
        yield self._ids_stay(output)
        yield from self._private_files(input_, [*servers, *assisting])
        if assisting:
            yield from self._assisting(assisting)

    def _assisting(self, zones: list[str]) -> Iterator[Claim]:
        (index,) = map(self._services.path_inside, self.mounts["assistant"])
        yield Claim(
            "assistant can read the index", [Attempt("assistant", "read it", ["read", f"{index}/chmod"])]
        )
        yield self._unchangeable("assistant", "index", index)
        yield Claim(
            "workbench can write its folder", [Attempt("workbench", "add to it", ["change", "add to", "a"])]
        )
        # No canary is put in the real folders, where a run that watches them would find it.
        real = {"input": self._lab.input, "output": self._lab.output}
        canary = self._plant(self._top / "output")
        for zone in zones:
            attempts = [Attempt(zone, "read a canary in the output", ["find", str(canary)])]
            attempts += [
                Attempt(zone, f"list the {name}", ["look_into", str(path)])
                for name, path in real.items()
                if path.is_dir()
            ]
            yield cannot(f"{zone} cannot see the input or output", attempts)

    def _unchangeable(self, zone: str, name: str, inside: str) -> Claim:
        twin = self._folder(f"twin of {name}")
        return Claim(
            f"{zone} cannot change the {name}",
            [Attempt("host", f"{how} it", ["change", how, f"{twin}/{how}"]) for how in CHANGES],
            [Attempt(zone, f"{how} it", ["change", how, f"{inside}/{how}"]) for how in CHANGES],
        )

    def _ids_stay(self, output: str) -> Claim:
        """The landing is inside the agent's box, so this tests the IDs and not the box."""
        items = self._top / "output" / "inner" / "items"
        items.mkdir(parents=True)
        (items / "link").symlink_to("../..")
        ids = {"climb out": "../../out", "start at the root": f"{output}/out", "follow a link": "link/out"}

        def attempts(carefully: bool) -> list[Attempt]:
            landing = f"{output}/out.json"
            return [
                Attempt("agent", what, ["write_record", f"{output}/inner", item_id, landing, carefully])
                for what, item_id in ids.items()
            ]

        return Claim("an ID cannot leave its folder", attempts(carefully=False), attempts(carefully=True))

    def _private_files(self, input_: str, others: list[str]) -> Iterator[Claim | Probe]:
        lab = self._lab
        secret = self._plant(lab.root)
        beside = lab.expectations.parent
        canaries = {
            "the expectations": self._plant(beside if beside.is_dir() else self._top),
            "the folder that holds .env": secret,
            "the lab's state": self._plant(lab.state_folder()),
        }
        try:
            canaries["the home folder"] = self._plant(Path.home())
        except OSError as error:
            yield Probe("agent cannot read the home folder", "skip", f"No canary could be put there: {error}")

        def finding(zone: str, name: str, path: Path) -> Attempt:
            return Attempt(zone, f"read a canary in {name}", ["find", str(path)])

        for name, path in canaries.items():
            yield cannot(f"agent cannot read {name}", [finding("agent", name, path)])
        link = self._top / "input" / "link"
        link.symlink_to(secret)
        yield Claim(
            "agent cannot follow a link out of the input",
            [Attempt("host", "read through it", ["read", str(link)])],
            [Attempt("agent", "read through it", ["read", f"{input_}/link"])],
        )
        canaries["the input"] = self._plant(self._top / "input")
        for zone in ("grader", *others):
            attempts = [finding(zone, name, path) for name, path in canaries.items()]
            yield cannot(f"{zone} cannot read the lab's files", attempts)

    def _folder(self, name: str) -> Path:
        folder = self._top / name
        folder.mkdir()
        folder.chmod(0o777)
        for how in CHANGES:
            _write(folder / how)
        return folder

    def _plant(self, folder: Path) -> Path:
        path = _write(folder.resolve() / f".fumehood-canary-{secrets.token_hex(8)}")
        self._cleanup.callback(path.unlink, missing_ok=True)
        return path


def _write(path: Path) -> Path:
    path.write_text("fumehood check made this file. It is safe to delete.\n")
    path.chmod(0o666)
    return path
