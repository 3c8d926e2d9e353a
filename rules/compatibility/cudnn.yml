# The sources are those of rules/releases/cudnn.json.
fits:
  - with: cuda
    code: no-build
    built-in: builds
    where: {cudnn: wheel}
    same-artifact: true
    says: cuDNN {version} has no wheel for CUDA {other}.
  - with: cuda
    code: library-build
    built-in: builds
    says: cuDNN {version} is not built for CUDA {other}.
  - with: sm
    code: architecture
    versions: {"<9.11": ">=0", ">=9.11": ">=75"}
    says: cuDNN {version} does not run on sm_{other}.
    remedy: Take it off the list.
hazards:
  - code: old-gpus
    crossing: 9.11
    says: cuDNN 9.11 and later do not run on GPUs older than sm_75.
