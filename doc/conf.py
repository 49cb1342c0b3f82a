"""Sphinx settings. The build needs no network."""

import logging
import warnings
from pathlib import Path

from docutils import nodes
from sphinx import addnodes

import skembedviz

project = "skembedviz"
copyright = "the skembedviz developers"
release = skembedviz.__version__

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinx_copybutton",
    "sphinx_gallery.gen_gallery",
]
templates_path = ["_templates"]
exclude_patterns = ["_build", "_templates"]
autodoc_typehints = "none"
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"
copybutton_exclude = ".linenos, .gp, .go, .gt, .gr"  # prompts, output and tracebacks
copybutton_selector = "div:not(.sphx-glr-script-out) > div.highlight > pre"

# What UMAP and PaCMAP say of their own settings is no part of a lesson.
warnings.filterwarnings("ignore", "compatibility_layout", FutureWarning)
logging.getLogger("pacmap").setLevel(logging.ERROR)

# Web pages that examples save. They are served from the root of the site.
PAGES = Path(__file__).parent / "auto_examples" / "pages"
PAGES.mkdir(parents=True, exist_ok=True)


def embed_saved_pages(block, block_vars, gallery_conf):
    """Show, live, each web page that a block of an example has saved."""
    frames = []
    for page in Path(block_vars["src_file"]).parent.glob("*.html"):
        page.replace(PAGES / page.name)
        address = f"../../{page.name}"
        frame = f'<iframe class="live" title="An interactive map" src="{address}">'
        link = f'<p><a href="{address}">Open this map on its own</a></p>'
        frames.append(f"\n.. raw:: html\n\n   {frame}</iframe>{link}\n")
    return "".join(frames)


sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "ignore_pattern": r"quickstart\.py",
    "subsection_order": [
        f"../examples/{name}"
        for name in ("methods", "questions", "maps", "projections")
    ],
    "within_subsection_order": "FileNameSortKey",
    "backreferences_dir": "generated/backreferences",
    "doc_module": ("skembedviz",),
    "image_scrapers": ("matplotlib", embed_saved_pages),
    "image_srcset": ["2x"],
    "capture_repr": (),
    "remove_config_comments": True,
    "download_all_examples": False,
    "write_computation_times": False,
    "abort_on_example_error": True,
}
# The scraper is a function, which Sphinx cannot store between builds.
suppress_warnings = ["config.cache"]

html_theme = "pydata_sphinx_theme"
html_title = "skembedviz"
html_static_path = ["_static"]
html_extra_path = [str(PAGES)]
html_css_files = ["custom.css"]
html_js_files = ["search_excerpts.js"]
html_show_sourcelink = False
html_context = {"default_mode": "auto"}
html_sidebars = {
    name: []
    for name in (
        "index",
        "quickstart",
        "methods",
        "performance",
        "limits",
        "contributing",
    )
}
html_theme_options = {
    "header_links_before_dropdown": 8,
    "navbar_align": "left",
    "article_header_start": [],  # breadcrumbs, which a search would give as its excerpt
    # Guides and examples have no right sidebar: their code needs the width.
    "secondary_sidebar_items": {
        "*": ["page-toc"],
        "generated/*": ["page-toc"],
    },
}


def index_parameters(app, doctree):
    """Give each parameter an anchor, so that a search for it opens at its place."""
    domain = app.env.get_domain("py")
    for field in doctree.findall(nodes.field):
        owner = field.parent.parent.parent
        if field[0].astext() != "Parameters" or not isinstance(owner, addnodes.desc):
            continue
        for item in field[1][0].children:
            for name in item[0][0].astext().split(", "):
                anchor = f"{owner[0]['ids'][0]}.{name.strip('*')}"
                item[0]["ids"].append(anchor)
                domain.note_object(anchor, "data", anchor)


def setup(app):
    app.connect("doctree-read", index_parameters)
