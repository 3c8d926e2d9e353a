toolkit: torchaudio
versions: ">=0.2,<5"
least-numbers: 2
names: [torchaudio]
examples:
  - {text: "pip install torchaudio==0.13.1 torch==1.13.1", finds: 0.13.1}
  - {text: "pip install torchaudio-extra==0.13.1", finds: []}
