- id: hypotest-validate
  name: hypotest validate
  description: Check hypotest specs for mistakes, without reading their data.
  entry: hypotest validate --changed
  language: python
  files: (^|/)specs/|\.(dot|gv|dagitty|gml|graphml)$
  require_serial: true
