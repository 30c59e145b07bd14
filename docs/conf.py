"""Sphinx's settings. The source folder is the project's, so that links work here as in a clone."""

from rs_gym import __version__

project, release = "rs-gym", __version__
root_doc, include_patterns = "docs/index", ["docs/**", "CHANGELOG.md"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

myst_heading_anchors = 3
default_role = "code"
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True
napoleon_use_ivar = True
napoleon_attr_annotations = False
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"rs-gym {release}"
html_show_copyright = html_copy_source = False
