import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import jaxjerk

ROOT = Path(jaxjerk.__file__).parent

# From the top down, as in docs/architecture.md. A module may import from its own layer and from those below.
LAYERS = [
    *["__init__", "__main__", "cli", "server", "experiments", "report", "study", "animation", "io"],
    *["curves", "stream"],
    *[
        "decomposition",
        "tracking",
        "runtime",
        "fit",
        "search",
        "solvers",
        "model",
        "kinematics",
        "aerospace",
        "geometry",
    ],
    *["arrays", "compiling", "devices", "fuse_options", "keywords", "recording", "origin", "paths", "files", "errors"],
    "scipy_rotation",
]


def imports_by_module():
    """Imports inside functions, and those for type checking alone, count too."""
    files = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.rglob("*.py")}
    files = {name.removesuffix(".__init__"): path for name, path in files.items()}
    graph = {}
    for module, path in files.items():
        names = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                for whole in (f"{node.module}.{alias.name}" for alias in node.names):
                    names.add(whole if whole.removeprefix("jaxjerk.") in files else node.module)
        own = {name for name in names if name.split(".")[0] == "jaxjerk"}
        graph[module] = {name.removeprefix("jaxjerk").lstrip(".") or "__init__" for name in own}
    return graph


def test_imports_point_down():
    def depth(module):
        return LAYERS.index(module.split(".")[0])

    graph = imports_by_module()
    assert "decomposition.options" in graph["decomposition.api"]
    assert [(module, used) for module in graph for used in graph[module] if depth(used) < depth(module)] == []


def test_imports_form_no_cycle():
    graph = imports_by_module()
    assert set(TopologicalSorter(graph).static_order()) == set(graph)


def test_no_folder_has_over_twenty_python_files():
    counts = Counter(path.parent for top in (ROOT, Path(__file__).parent) for path in top.rglob("*.py"))
    assert ROOT / "io/formats/general" in counts
    assert {folder: count for folder, count in counts.items() if count > 20} == {}
