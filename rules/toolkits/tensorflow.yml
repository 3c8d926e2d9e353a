toolkit: tensorflow
title: TensorFlow
versions: ">=1,<3"
least-numbers: 2
aliases: [tf]
names: [tensorflow]
# Terraform is `TF` too, so this name counts only where the number agrees.
maybe-names: [tf]
qualifiers: [rocm]
spellings:
  - {text: "tensorflow/tensorflow:{dotted}", kind: image}
  - {text: "tensorflow(-cpu|-gpu|-macos|-rocm)=={dotted}", kind: requirement}
examples:
  - {text: "FROM tensorflow/tensorflow:2.16.1-gpu", finds: 2.16.1, file: Dockerfile}
  - {text: "pip install tensorflow-cpu==2.15.0 tensorflow-hub==0.16.1", finds: 2.15.0}
  - {text: "TF_VERSION=1.5.7", finds: []}
