- at: 4
  code: pages-versions
  why: upload-pages-artifact 3 and deploy-pages 4 work only with each other, or with newer ones
  together: {actions/upload-pages-artifact: 3}
