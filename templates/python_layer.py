"""Makes a virtual environment that has this interpreter's packages, and the workspace's code for the checkout's.

Arguments: the checkout, the workspace, and the folder to make. Writes nowhere else.
"""
import sys

sys.path[:] = [entry for entry in sys.path if entry]  # A project's own `json.py` is not to be imported here.

import json, os, re, shlex, shutil, site, sysconfig, venv
from pathlib import Path
from urllib.parse import unquote, urlparse

checkout, workspace, layer = (Path(argument).resolve() for argument in sys.argv[1:])
prefix = Path(sys.prefix).resolve()
known_sites = site.getsitepackages() + [site.getusersitepackages()]
sites = [Path(entry) for entry in sys.path if entry in known_sites and os.path.isdir(entry)]


def read(path):
    return path.read_bytes().decode("utf-8-sig", "surrogateescape") if path.is_file() else ""


def write(path, text):
    path.write_bytes(text.encode("utf-8", "surrogateescape"))


def moved(path):
    """The workspace's counterpart of a path in the checkout. The environment itself may lie there, and stays."""
    real = Path(os.path.realpath(path))
    around = [real, *real.parents]
    stays = checkout not in around or (prefix in around and checkout in prefix.parents)
    return Path(path) if stays else workspace / real.relative_to(checkout)


def moved_code(code):
    def literal(match):
        path = Path(match[2])
        return match[0] if moved(path) == path else repr(str(moved(path)))

    return re.sub(r"""(['"])((?:/|[A-Za-z]:\\)[^\n\0]{1,250}?)\1""", literal, code)


def moved_pth(file):
    lines = [line.rstrip() for line in read(file).splitlines() if line.strip() and not line.startswith("#")]
    return [moved_code(line) if re.match(r"import\s", line) else str(moved(file.parent / line)) for line in lines]


def distributions():
    for folder in sites:
        yield from folder.glob("*.*-info")
        for link in folder.glob("*.egg-link"):
            yield from (folder / read(link).partition("\n")[0].strip()).glob("*.egg-info")


def installed_files(info):
    return [line.split(",")[0] for line in read(info / "RECORD").splitlines()]


def normal(name):
    return re.sub(r"[-_.]+", "_", name).lower()


manifests = "\n".join(read(workspace / name) for name in ("pyproject.toml", "setup.cfg", "setup.py"))
project_name = re.search(r"(?:^\[(?:project|tool\.poetry|metadata)\]|\bsetup\().*?(?:^|[(,])\s*name\s*=\s*['\"]?([\w.-]+)", manifests, re.M | re.S)


def source_roots(info):
    """Where the workspace has the packages of a distribution that was installed from this project."""
    name = normal(info.stem.split("-")[0])
    url = urlparse(json.loads(read(info / "direct_url.json") or "{}").get("url", ""))
    origin = Path(unquote(url.path))
    if url.scheme == "file" and moved(origin) != origin and moved(origin).is_dir():
        project = moved(origin)
    elif project_name and name == normal(project_name[1]):
        project = workspace
    else:
        return []
    tops = {name, *read(info / "top_level.txt").split()}
    tops.update(file.split("/")[0] for file in installed_files(info) if file.endswith(".py") and file[0] != ".")
    roots = [project / folder for folder in ("src", "lib", "python", "")]
    return [root for root in roots if any((root / top).exists() or (root / f"{top}.py").exists() for top in tops)][:1]


def inherit_packages(packages, infos):
    # A folder that a .pth file lists is searched, but the .pth files in it are not run. Moved copies are.
    roots = [root for info in infos for root in source_roots(info)]
    write(packages / "00-layer.pth", "".join(f"{folder}\n" for folder in roots + sites))
    for entry in (entry for folder in sites for entry in folder.iterdir()):
        copy = packages / entry.name
        if entry.suffix == ".pth":
            write(copy, read(copy) + "".join(f"{line}\n" for line in moved_pth(entry)))
        elif os.path.lexists(copy):
            continue
        elif entry.is_symlink() and moved(entry) != entry:
            copy.symlink_to(os.path.relpath(moved(entry), packages))
        elif entry.suffix == ".py" and entry.name.startswith("_") and moved_code(read(entry)) != read(entry):
            write(copy, moved_code(read(entry)))  # An editable install's import hook.
    for info in infos:
        # `setup.py develop` keeps its metadata among the checkout's ignored files.
        if info.parent not in sites and info.is_dir() and not (packages / info.name).exists():
            shutil.copytree(info, packages / info.name)


def script_names(info):
    section = re.search(r"^\[console_scripts\]([^[]*(?:(?<!\n)\[[^[]*)*)", read(info / "entry_points.txt"), re.M)
    declared = re.findall(r"^\s*([\w.-]+)\s*=", section[1], re.M) if section else []
    return declared + [Path(file).name for file in installed_files(info) if re.match(r"(\.\./)+bin/[^/]+$", file)]


def inherit_scripts(scripts, infos):
    """A script names its interpreter, so each is written again with ours."""
    python = str(scripts / "python")
    is_plain = len(python) < 120 and " " not in python
    shebang = f"#!{python}\n" if is_plain else f"#!/bin/sh\n'''exec' {shlex.quote(python)} \"$0\" \"$@\"\n' '''\n"
    folders = [Path(site.getuserbase(), "bin")] if site.ENABLE_USER_SITE and sys.prefix == sys.base_prefix else []
    folders += [Path(sysconfig.get_path("scripts")), Path(sys.base_prefix, "bin"), Path(site.getuserbase(), "bin")]
    for name in {"pip", "pip3", *(name for info in infos for name in script_names(info))}:
        original = next((folder / name for folder in folders if (folder / name).is_file()), None)
        if not original or os.path.lexists(scripts / name):
            continue
        home = original.resolve().parent.parent
        if home != prefix and (home / "pyvenv.cfg").exists():
            continue  # It has an environment of its own, as from pipx.
        with original.open("rb") as file:
            head = re.match(rb"#!.*(python|pypy).*\n|#!/bin/sh\n'''exec'.*\n' '''\n", file.read(2000))
        if head:
            write(scripts / name, shebang + moved_code(read(original)[len(os.fsdecode(head[0])):]))
            (scripts / name).chmod(0o755)
        else:
            (scripts / name).symlink_to(original)


venv.create(layer, clear=True, symlinks=os.name != "nt")
write(layer / ".gitignore", "*\n")
infos = list(distributions())
inherit_packages(next(layer.glob("[Ll]ib/**/site-packages")), infos)
if os.name != "nt":
    inherit_scripts(layer / "bin", infos)
