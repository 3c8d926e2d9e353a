- at: 3
  code: pages-versions
  why: upload-pages-artifact 3 and deploy-pages 4 work only with each other, or with newer ones
  together: {actions/deploy-pages: 4}

- at: 4
  code: pages-hidden-files
  why: upload-pages-artifact 4 leaves out hidden files, and this repository has a .well-known folder
  if: {paths: '(^|/)\.well-known/'}
  unless: {with.include-hidden-files: .}
  ask: "If the site needs it, use version 5 with 'include-hidden-files: true'."
