import ast
import graphlib

from helpers import ROOT

FOLDERS = {"rs_gym": ".", "rs_agents": "agents", "rs_train": "train", "rs_cli": "train"}


def imports():
    """Each module's imports of ours, those inside functions included."""
    trees = {
        ".".join(path.relative_to(ROOT / folder).with_suffix("").parts).removesuffix(
            ".__init__"
        ): ast.parse(path.read_text("utf-8"))
        for package, folder in FOLDERS.items()
        for path in (ROOT / folder / package).rglob("*.py")
    }
    return {
        module: {
            next(found for found in (f"{node.module}.{name.name}", node.module) if found in trees)
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom) and node.module in trees
            for name in node.names
        }
        for module, tree in trees.items()
    }


def test_imports_run_one_way_and_in_no_circle():
    graph, layers = imports(), list(FOLDERS)
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(graph) > 100
    for module, imported in graph.items():
        highest = max((layers.index(name.split(".")[0]) for name in imported), default=0)
        assert highest <= layers.index(module.split(".")[0]), module
