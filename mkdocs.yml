site_name: jaxjerk
site_description: Decompose hand and head motion into minimum-jerk submovements, on JAX
site_dir: build/site
strict: true
use_directory_urls: false # so that the site also works from the disk, without a server
exclude_docs: hooks/
watch: [README.md, src]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # web fonts would be fetched from the network
  features: [content.code.copy, navigation.footer, navigation.indexes, navigation.sections, navigation.tabs]

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

hooks: [docs/hooks/readme.py, docs/hooks/reference.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [docs/hooks/docstrings.py]
            docstring_section_style: list
            # One line may describe several arguments, as in "unit, frame:".
            docstring_options: { warn_missing_types: false, warn_unknown_params: false }
            filters: ["!^_", "^__call__$"]
            heading_level: 1
            inherited_members: true
            line_length: 88
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true

# docs/hooks/reference.py adds the Reference tab.
nav:
  - Home: index.md
  - Manual:
      - Start: [tutorial.md, options.md]
      - Read data: [recordings.md, labels.md, tracking.md]
      - Use results: [files.md, measures.md, movements.md, report.md, figures.md]
      - Program:
          - library.md
          - refine.md
          - Whole batches on a GPU, and gradients through a fit: batches.md
          - learning.md
          - architecture.md
      - Run studies: [studies.md, cleaning.md, experiments.md, speed.md]
      - Judge it: [method.md, accuracy.md, related-work.md]
      - Drive a character: [export.md, skeletons.md, stream.md, csharp.md, protocol.md]
      - Make curves: [curves.md, smoothing.md, motions.md, aerospace.md]
      - Combine sensors: [fusion.md]
