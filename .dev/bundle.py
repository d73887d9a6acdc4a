"""Packs a build from the conda environment, with the programs and libraries that it uses, as a
relocatable archive and as a conda package. Usage: bundle.py BUILD OUTPUT-FOLDER"""

import hashlib
import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

MOST_ARCHIVE_BYTES = 150_000_000
OLDEST_GLIBC = "2.28"
GLIBC = re.compile(r"ld-linux.*|lib(c|m|dl|rt|pthread|util)\.so\.\d+")
OPENED_BY_NAME = "libsleef.so.3"
PREFIX_MARK = "/opt/anaconda1anaconda2anaconda3"  # conda puts the environment's path in its place


def run(*command: str | Path, **more: Any) -> str:
    return str(subprocess.check_output(command, text=True, **more)).strip()


@cache
def packages_by_file(environment: Path) -> dict[Path, dict[str, Any]]:
    records = [json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json")]
    return {environment / name: record for record in records for name in record["files"]}


def licence_texts(environment: Path, package: dict[str, Any]) -> list[Path]:
    """A package keeps them among its own notes, or installs them."""
    texts = [*Path(package["link"]["source"]).glob("info/licenses/**/*"),
             *(environment / name for name in package["files"] if "share/licenses/" in name)]
    if "GCC-exception" in package["license"]:  # which comes without the GPL that it amends
        own = Path(sys.prefix)
        texts += licence_texts(own, packages_by_file(own)[own / "bin/patchelf"])
    return [text for text in texts if text.is_file()]


class Bundle:
    """Libraries get names of their own, so that they never stand in for a host program's."""

    def __init__(self, tree: Path) -> None:
        self.tools = tree / "libexec/heddle/tools"
        self.licences = tree / "share/doc/heddle/licences"
        self.libraries: set[str] = set()

    def take(self, source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
        source = source.resolve()
        environment = next(each for each in source.parents if (each / "conda-meta").is_dir())
        package = packages_by_file(environment)[source]
        folder = self.licences / f"{package['name']}-{package['version']}-{package['build']}"
        if folder.exists():
            return
        if not (texts := licence_texts(environment, package)):
            sys.exit(f"{package['name']} has no licence to go with it")
        folder.mkdir(parents=True)
        for number, text in enumerate(texts, 1):
            shutil.copy(text, folder / f"{number}-{text.name}")
        (folder / "README").write_text(
            f"From conda-forge's package {folder.name}, under {package['license']}.\n"
            "Its recipe names the source. Debug information is removed from libraries, and their\n"
            "names, their search paths and the names of Jansson's functions are changed.\n")

    def take_libraries(self, original: Path, copy: Path, search_path: str) -> None:
        found = dict(re.findall(r"(\S+) => (.+) \(0x", run("ldd", original)))
        renames: list[str] = []
        for name in run("patchelf", "--print-needed", original).split():
            if GLIBC.fullmatch(name):
                continue
            own_name = name if name == OPENED_BY_NAME else f"heddle-{name}"
            renames += ["--replace-needed", name, own_name]
            if own_name not in self.libraries:
                self.libraries.add(own_name)
                library = self.tools / "lib" / own_name
                self.take(Path(found[name]), library)
                run("strip", "--strip-debug", library)
                run("patchelf", "--set-soname", own_name, library)
                self.take_libraries(Path(found[name]), library, "$ORIGIN")
        if renames:
            run("patchelf", *renames, copy)
        run("patchelf", "--force-rpath", "--set-rpath", search_path, copy)

    def take_program(self, link: Path) -> None:
        source, copy = link.resolve(), self.tools / "bin" / link.name
        self.take(source, copy)
        self.take_libraries(source, copy, "$ORIGIN/../lib")
        (self.tools.parent / link.name).symlink_to(f"tools/bin/{link.name}")
        if link.name.startswith("clang"):
            prefix = source.parents[1]
            for header in prefix.glob("lib/clang/*/include/**/*"):
                if header.is_file():
                    self.take(header, self.tools / header.relative_to(prefix))


def rename_json_functions(private: Path, scratch: Path) -> None:
    """Their names are so common that a host's own functions would replace them."""
    library, = private.glob("tools/lib/*jansson*")
    names = re.findall(r" (json_\w+)", run("nm", "--dynamic", "--defined-only", library))
    scratch.write_text("".join(f"{name} heddle_{name}\n" for name in names))
    run("patchelf", "--rename-dynamic-symbols", scratch, library, private / "heddle",
        private / "libheddle.so")


def fill(tree: Path, build: Path) -> None:
    run("cmake", "--install", build, "--strip", "--component", "Unspecified", "--prefix", tree)
    shutil.rmtree(tree / "etc")  # it names the tree's present place
    bundle, built = Bundle(tree), build / "lib/heddle"
    for own in [built / "heddle", *built.glob("*.so")]:
        bundle.take_libraries(own, bundle.tools.parent / own.name, "$ORIGIN/tools/lib")
    for link in filter(Path.is_symlink, built.iterdir()):
        bundle.take_program(link)
    rename_json_functions(bundle.tools.parent, tree.parent / "names")


def pack(archive: Path, folder: Path, *names: str) -> None:
    run("tar", "--create", "--sort=name", "--owner=0", "--group=0", "--mode=go=u-w",
        "--use-compress-program=zstd -12 --long=27 -T0", "--file", archive, *names, cwd=folder)


def describe_for_conda(tree: Path, name: str) -> dict[str, Any]:
    path = tree / name
    entry = {"_path": name, "path_type": "softlink" if path.is_symlink() else "hardlink",
             "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
             "size_in_bytes": path.stat().st_size}
    marked = {"file_mode": "text", "prefix_placeholder": PREFIX_MARK}
    return entry | marked if name.endswith(".icd") else entry


def pack_for_conda(tree: Path, version: str, output: Path) -> Path:
    vendors = tree / "etc/OpenCL/vendors"
    vendors.mkdir(parents=True)
    (vendors / "heddle.icd").write_text(f"{PREFIX_MARK}/libexec/heddle/libheddle.so\n")
    folders = [each.name for each in tree.iterdir()]
    names = sorted(str(path.relative_to(tree)) for path in tree.rglob("*") if path.is_file())
    descriptions = {
        "paths": {"paths_version": 1, "paths": [describe_for_conda(tree, name) for name in names]},
        "index": {"name": "heddle", "version": version, "build": "0", "build_number": 0,
                  "subdir": "linux-" + platform.machine().removeprefix("x86_"),
                  "depends": [f"__glibc >={OLDEST_GLIBC}", "ocl-icd"]}}
    (tree / "info").mkdir()
    for name, description in descriptions.items():
        (tree / f"info/{name}.json").write_text(json.dumps(description))
    package = output / f"heddle-{version}-0.conda"
    with zipfile.ZipFile(package, "w") as outer:
        outer.writestr("metadata.json", json.dumps({"conda_pkg_format_version": 2}))
        for kind, members in ("pkg", folders), ("info", ["info"]):
            part = tree.parent / f"{kind}-{package.stem}.tar.zst"
            pack(part, tree, *members)
            outer.write(part, part.name)
    return package


def main(build: Path, output: Path) -> None:
    version = run(build / "heddle", "--version").split()[-1]
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        tree = Path(scratch, f"heddle-{version}")
        fill(tree, build)
        archive = output / f"{tree.name}-{platform.machine()}.tar.zst"
        pack(archive, tree.parent, tree.name)
        if archive.stat().st_size > MOST_ARCHIVE_BYTES:
            sys.exit(f"{archive} is larger than {MOST_ARCHIVE_BYTES} bytes")
        for made in archive, pack_for_conda(tree, version, output):
            print(f"{made}: {made.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
