- id: hypotest-validate
  name: hypotest validate
  description: Check hypotest specs for mistakes, without reading their data.
  entry: hypotest validate
  language: python
  files: (^|/)specs/.*\.ya?ml$
