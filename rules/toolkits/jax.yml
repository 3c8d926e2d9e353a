toolkit: jax
title: JAX
versions: ">=0.1,<3"
least-numbers: 2
names: [jax, jaxlib]
spellings:
  - {text: "jax[*](==|~=|>=|<=|<|>| ==| >=){dotted}", kind: requirement}
  - {text: "jax(-|_)cuda*(==|~=|>=|<=|<|>){dotted}", kind: requirement}
examples:
  - {text: "pip install 'jax[cuda12]==0.4.30' jaxlib==0.4.30 jaxtyping==0.2.34", finds: [0.4.30, 0.4.30]}
  - {text: "pip install jax-cuda12-plugin==0.4.30", finds: 0.4.30}
  - {text: "pip install jaxtyping==0.2.34 jax-md==0.2.8", finds: []}
