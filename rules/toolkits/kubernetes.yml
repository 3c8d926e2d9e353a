toolkit: kubernetes
title: Kubernetes
versions: ">=1.10,<2"
least-numbers: 2
aliases: [k8s]
names: [kubernetes, k8s]
# These are released with it, but a project may keep them a release apart.
maybe-names: [kubectl, kubeadm, kubelet]
spellings:
  - {text: "kindest/node:v{dotted}", kind: image}
examples:
  - {text: "kind create cluster --image kindest/node:v1.30.4", finds: 1.30.4}
  - {text: "K8S_VERSION=1.29.4", finds: 1.29.4}
  - {text: "pip install kubernetes==28.1.0", finds: []}
  - {text: "get https://github.com/kubernetes-sigs/cri-tools/releases/download/v1.30.0/a.tgz", finds: []}
  - {text: "docker pull registry.k8s.io/ingress-nginx/controller:v1.11.2", finds: []}
