- at: 4
  code: artifact-versions
  why: artifacts cannot pass between version 4 and older versions of upload and download
  together: {actions/download-artifact: 4}

- at: 4
  code: artifact-names
  why: upload-artifact 4 takes each name only once in a run
  procedure: unique-artifact-names

# A hidden folder counts only at the end of a path or under a glob: the search starts below it.
- at: [3.2, 4.4]
  code: hidden-files
  why: upload-artifact now leaves hidden files out, even those that the path names
  if: {with.path: &hidden '^(?![!#])((.*/)?\.[\w*][^/\n]*(/?$|/[^/\n]*\*)|.*\*.*/\.\w)'}
  unless: {with.path: &everything '^(\.|\$\{\{ *github\.workspace *\}\}|\*+)[/*]*$'}
  add: {with.include-hidden-files: true}

- at: [3.2, 4.4]
  code: hidden-files
  why: upload-artifact now leaves hidden files out, and to include them here would publish .git
  if: {with.path: [*hidden, *everything]}
  unless: {with.include-hidden-files: .}
  ask: "Narrow the path, then set 'include-hidden-files: true'."
