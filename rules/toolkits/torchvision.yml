toolkit: torchvision
versions: ">=0.2,<5"
least-numbers: 2
names: [torchvision]
examples:
  - {text: "pip install torchvision==0.13.1 torch==1.13.1", finds: 0.13.1}
  - {text: "pip install torchvision-extra==0.13.1", finds: []}
