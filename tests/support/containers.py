"""Labs of containers. `.ci/docker-setup` makes the base image where there is no registry."""

import os
import subprocess

from fumehood.runtimes.compose.project import Project
from support.lab import Lab

TEST_BASE = "fumehood-test-base"


class ContainerLab(Lab):
    @classmethod
    def make(cls, root, model=None):
        lab = super().make(root, model)
        lab.settings.save({"RUNTIME": "compose", "MODE": "kb"})
        if lab.docker("images", "--quiet", TEST_BASE):
            lab.settings.save({"BASE_IMAGE": TEST_BASE, "BUILD_NETWORK": "host"})
        return lab

    @property
    def project(self):
        return Project(self.settings.lab)

    def start(self, *arguments, **variables):
        engine = {name: value for name, value in os.environ.items() if name.startswith("DOCKER_")}
        return super().start(*arguments, **engine, **variables)

    def succeed(self, *arguments, **variables):
        done = self.fumehood(*arguments, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def docker(self, *arguments):
        return subprocess.check_output(["docker", *arguments], text=True).strip()

    def edit(self, old, new):
        file = self.root / "compose.yaml"
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new, 1))

    def erase(self):
        self.succeed("clean", "--yes")
        assert self.project.listed("volume", "ls") == self.project.listed("network", "ls") == []
