"""The parts that the pages are made of. Only this package and the pages know Streamlit."""

import os

# As in the command, and before NumPy loads, for those who start with `streamlit run`.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
