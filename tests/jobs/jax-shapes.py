"""A jitted function gets a new length now and then."""

import jax
import jax.numpy as jnp
import numpy as np
from loop import FIXED, timed

matrix = jnp.ones((8192, 8192), jnp.bfloat16)
work = jax.jit(lambda m: (m @ m @ m @ m)[0, 0])
score = jax.jit(lambda x: jnp.tanh(x).sum())
work(matrix).block_until_ready()
score(np.ones(64, np.float32)).block_until_ready()
for step in timed():
    work(matrix).block_until_ready()
    score(np.ones(64 if FIXED else 64 + step // 20, np.float32))  # the fault
