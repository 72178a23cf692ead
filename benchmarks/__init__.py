"""Speed, measured beside a baseline in the same run. See docs/operators/performance.md."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads, as the command does
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
