# The sources are those of rules/releases/cuda.json.
fits:
  - with: gcc
    code: compiler
    versions: &gcc
      ">=9.0,<=9.1": "<=6"
      ">=9.2,<=10.0": "<=7"
      ">=10.1,<=10.2": "<=8"
      11.0: "<=9"
      ">=11.1,<=11.3": "<=10"
      ">=11.4,<=11.8": "<=11"
      ">=12.0,<=12.3": "<=12"
      ">=12.4,<=12.6": "<=13"
      ">=12.8,<=12.9": "<=14"
      ">=13.0,<=13.3": "<=15"
      13.4: "<=16"
    unless: [ccbin, cudahostcxx, host_compiler, allow-unsupported-compiler]
    # One that is merely installed does no harm.
    checked:
      - update-alternatives
      - "(cc|cxx|c_compiler|cxx_compiler)="
      - toolset-{version}/(enable|root)
    says: CUDA {version} does not support GCC {other}.
  - with: gcc
    code: compiler
    versions: *gcc
    where: {gcc: host compiler}
    unless: allow-unsupported-compiler
    says: CUDA {version} does not support GCC {other} as its host compiler.
  - with: clang
    code: compiler
    versions:
      11.0: "<=9"
      11.1: "<=10"
      ">=11.2,<=11.3": "<=11"
      ">=11.4,<=11.5": "<=12"
      ">=11.6,<=11.7": "<=13"
      ">=11.8,<=12.0": "<=14"
      12.1: "<=15"
      ">=12.2,<=12.3": "<=16"
      ">=12.4,<=12.5": "<=17"
      12.6: "<=18"
      ">=12.8,<=12.9": "<=19"
      13.0: "<=20"
      ">=13.1,<=13.3": "<=21"
    where: {clang: host compiler}
    unless: allow-unsupported-compiler
    says: CUDA {version} does not support Clang {other} as its host compiler.
  - with: ubuntu
    code: no-image
    built-in: images
    where: {cuda: image}
    same-artifact: true
    says: nvidia/cuda {version} has no such image for Ubuntu {other}.
  - with: sm
    code: architecture
    other-versions:
      30: ">=5.0,<=10.2"
      32: ">=5.0,<=10.2"
      35: ">=5.0,<=11.8"
      37: ">=6.5,<=11.8"
      50: ">=6.0,<=12.9"
      52: ">=6.5,<=12.9"
      53: ">=6.5,<=12.9"
      60: ">=8.0,<=12.9"
      61: ">=8.0,<=12.9"
      62: ">=8.0,<=12.9"
      70: ">=9.0,<=12.9"
      72: ">=9.0,<=12.9"  # spack leaves it open, but CUDA 13 dropped all below 75: mudler/LocalAI#9948
      75: ">=10.0"
      80: ">=11.0"
      86: ">=11.1"
      87: ">=11.4"
      89: ">=11.8"
      90: ">=11.8"  # spack says 12.0; NVIDIA's guide to Hopper says 11.8
      100: ">=12.8"
      101: ">=12.8,<=12.9"
      103: ">=12.9"
      110: ">=13.0"
      120: ">=12.8"
      121: ">=12.9"
    says: CUDA {version} cannot compile for sm_{other}.
    remedy: Take it off the list.
hazards:
  - code: driver
    raises: min_driver
    says: CUDA {new.series} needs Linux driver {new.min_driver} or newer wherever it runs.
