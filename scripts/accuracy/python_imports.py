"""Prints each import between the files under this folder, as `ast` reads it and `importlib` finds it."""

import ast
import os
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path


def find(module):
    """The file of a module, without running the packages on the way to it."""
    folders, spec = [os.getcwd()], None
    for part in module.split("."):
        spec = PathFinder.find_spec(part, folders)
        if spec is None:
            return None
        folders = list(spec.submodule_search_locations or [])
    return spec.origin and os.path.relpath(spec.origin)


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (find(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), ".".join(path.parent.parts))
            yield from (find(f"{module}.{alias.name}") or find(module) for alias in node.names)


for path in Path().rglob("*.py"):
    for target in set(imported(path)) - {None, str(path)}:
        print(f"{path} -> {target}")
