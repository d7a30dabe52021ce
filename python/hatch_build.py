"""Compiles the engine into the wheel. The variables GOOS and GOARCH select another platform."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PLATFORM_TAGS = {
    "linux/amd64": "manylinux_2_17_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64",
    "darwin/amd64": "macosx_13_0_x86_64",
    "darwin/arm64": "macosx_13_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class EngineBuildHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        repository = Path(self.root).parent
        system, architecture = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split()
        name = "qneuron.exe" if system == "windows" else "qneuron"
        self._directory = tempfile.TemporaryDirectory()
        engine = Path(self._directory.name, name)
        if version == "editable":  # the package is imported from the source tree
            engine = Path(self.root, "src/qneuron/bin", name)
        else:
            build_data["force_include"][str(engine)] = f"qneuron/bin/{name}"
        command = ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", str(engine), "./cmd/qneuron"]
        subprocess.run(command, cwd=repository, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
        build_data["force_include"][str(repository / "LICENSE")] = "qneuron/LICENSE"
        build_data.update(pure_python=False, tag="py3-none-" + PLATFORM_TAGS[f"{system}/{architecture}"])

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._directory.cleanup()
