"""Builds the web app whenever the package is built, and puts it and the migrations in the wheel."""

import asyncio
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FETCHED_NODE = "nodejs 24.*"


class WebApp(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if _has_node() else ["py-rattler==0.30.*"]

    def initialize(self, version: str, build_data: dict) -> None:
        root = Path(self.root)
        build(root / "frontend")
        if version != "editable":  # a checkout serves both from where they are
            build_data["force_include"][str(root / "frontend" / "dist")] = "settle/_static"
            for script in (root / "alembic").rglob("*.py"):
                build_data["force_include"][str(script)] = f"settle/_migrations/{script.relative_to(root / 'alembic')}"


def build(frontend: Path) -> None:
    path = os.environ["PATH"]
    if not _has_node():
        path = f"{_fetch_node(frontend / '.node')}{os.pathsep}{path}"

    def npm(*arguments: str) -> None:
        subprocess.run(["npm", *arguments], cwd=frontend, env={**os.environ, "PATH": path}, check=True)

    wanted = hashlib.sha256((frontend / "package-lock.json").read_bytes()).hexdigest()
    installed = frontend / "node_modules" / ".lock-digest"
    if not installed.exists() or installed.read_text() != wanted:
        npm("ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error")
        installed.write_text(wanted)
    npm("run", "build")


def _has_node() -> bool:
    """Vite needs 20.19, or 22.12 and later."""
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    said = subprocess.run(["node", "--print", "process.versions.node"], capture_output=True, text=True).stdout
    version = tuple(int(part) for part in said.split(".")[:2] if part.isdigit())
    return (20, 19) <= version < (21,) or version >= (22, 12)


def _fetch_node(prefix: Path) -> Path:
    from rattler import VirtualPackage, install, solve

    async def fetch() -> None:
        records = await solve(["conda-forge"], [FETCHED_NODE], virtual_packages=VirtualPackage.detect())
        await install(records, target_prefix=prefix, show_progress=False)

    complete = prefix / ".complete"
    if not complete.exists():
        try:
            asyncio.run(fetch())
        except Exception as error:
            raise RuntimeError(f"Could not fetch Node.js to build the web app: {error}. Install Node.js 24.") from error
        complete.touch()
    return prefix / "bin"
